"""The normal law that stands in for a posterior."""

from dataclasses import dataclass, replace

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.building import power
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import guarded_methods
from symprior.core.model import Model
from symprior.core.nodes import Label, free
from symprior.core.parts import size
from symprior.core.ranges import Range
from symprior.families.members import Member, member_of
from symprior.results.distribution import Distribution
from symprior.results.finite_moments import MEAN, SD, Statistic
from symprior.results.requirements import require_numerical
from symprior.special.rounding import Array
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.estimation.solution import Solution, neat


@guarded_methods
@dataclass(frozen=True, eq=False, repr=False)
class NormalLaw(Distribution):
    """Its moments are its parameters: for several scalars, a column and a matrix."""

    def _exported(self, statistic: Statistic) -> Expr:
        mean, spread = self.params.values()
        if statistic is MEAN:
            return mean
        if len(self.model.variables) == 1:
            return spread if statistic is SD else spread**2
        return spread.diagonal().T.applyfunc(sp.sqrt) if statistic is SD else spread

    def _marginal(self, x: Symbol) -> Distribution:
        if len(self.model.variables) == 1:
            return self
        assert self.member is not None
        k = self.model.variables.index(x)
        mean, covariance = self.member.params.values()
        domain = self.model.domain.without(set(self.model.variables) - {x})
        return _of_one(x, mean[k], covariance[k, k], domain, self.model.conventions)

    def _mode(self) -> float | tuple[float, ...]:
        first, *others = self._in_floats()[0].tolist()
        return (first, *others) if others else first

    def _draws(self, count: int, generator: np.random.Generator) -> Array:
        if len(self.model.variables) == 1:
            return super()._draws(count, generator)
        mean, covariance = self._in_floats()
        steps = generator.standard_normal((count, len(mean)))
        return mean + steps @ np.linalg.cholesky(covariance).T

    def _in_floats(self) -> tuple[Array, Array]:
        for x in self.model.variables:
            require_numerical(self._marginal(x).model)
        mean, spread = (np.array(value, float) for value in self.params.values())
        return mean.ravel(), spread


def normal_at(solution: Solution, conventions: Conventions) -> Distribution:
    """Its variables range over the whole line, whatever their ranges in the model."""
    assert solution.variance is not None and solution.curvature is not None
    assert solution.determinant is not None
    variables = list(solution.point)
    domain = _freed(solution.assumptions.domain, variables)
    mean = sp.ImmutableMatrix(list(solution.point.values()))
    covariance = solution.variance
    if len(variables) == 1:
        return _of_one(variables[0], mean[0], covariance[0], domain, conventions)
    gaps = sp.ImmutableMatrix(variables) - as_fractions(mean)
    curvature = as_fractions(solution.curvature)
    places = [(j, k) for j in range(len(variables)) for k in range(j, len(variables))]
    square = sp.Add(*(sp.Mul(2 - (j == k), curvature[j, k], gaps[j], gaps[k]) for j, k in places))
    constant = power(2 * sp.pi, -S(len(variables)) / 2)
    density = constant * as_fractions(power(solution.determinant, -S.Half)) * sp.exp(-square / 2)
    params = {"mean": mean, "cov": covariance}
    member = Member(
        "MultivariateNormal", params, Label.of("MultivariateNormal", params.values()), density
    )
    model = replace(Model.of(variables, density, domain, normalised=True), conventions=conventions)
    return NormalLaw(model, S.true, member)


def _of_one(
    x: Symbol, mean: Expr, variance: Expr, domain: Domain, conventions: Conventions
) -> Distribution:
    spread = sp.sqrt(variance) if variance.is_Float else power(variance, S.Half)
    if free(spread):
        spread = min(spread, neat(spread, domain), key=size)
    member = member_of("Normal", list(map(as_fractions, (mean, spread))), x, conventions.keyword)
    member = replace(member, params=dict(zip(member.params, (mean, spread), strict=True)))
    assert member.density is not None
    model = replace(Model.of([x], member.density, domain, normalised=True), conventions=conventions)
    return NormalLaw(model.stated_as(distributed_as(member, [x]), family="Normal"), S.true, member)


def _freed(domain: Domain, variables: list[Symbol]) -> Domain:
    facts = tuple(fact for fact in domain.facts if free(fact[0]).isdisjoint(variables))
    return replace(domain, facts=facts).with_ranges(dict.fromkeys(variables, Range()))


def as_fractions(formula: Basic) -> Basic:
    """The engine computes with exact numbers only."""
    return formula.xreplace({each: sp.Rational(str(each)) for each in formula.atoms(sp.Float)})
