"""Bayes' theorem and the predictive, point by point, inside and outside the claimed support."""

from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.definitions import POINTS, Definition
from symprior.core.model import Model
from symprior.core.nodes import DataSum, Factors, Product
from symprior.core.parts import is_open, split
from symprior.core.records import record
from symprior.data.meaning.decimals import exact
from symprior.data.meaning.observations import Data
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.point import Point
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    average,
    claimed,
    copies,
    ends_of,
    has_finite_mass,
    has_mass_one,
    mass,
    on_support,
    renamed,
    with_copies,
)
from symprior.verbs.updating.definitions.observations import Observations
from symprior.verbs.updating.definitions.statistics import Summarised
from symprior.verbs.updating.likelihood.data import DataLikelihood
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.update import Update

Names = dict[Symbol, Symbol]

_VALUES = 5_000_000  # observations times points, beyond which fewer points are taken
_FEWEST_POINTS = 4
_POINTS_FOR_PROPRIETY = 8


@record
class Bayes:
    """The inputs of an update as they were read, and the kernel that it calls integrable."""

    prior: Model
    model: Model  # of one observation
    size: Expr | None  # of a symbolic sample
    data: Data | Summarised | None
    kernel: Expr

    @staticmethod
    def of(update: Update) -> "Bayes":
        prior = update.problem.prior
        likelihood = update.likelihood
        kernel = update.kernel.formula
        if isinstance(likelihood, SampleLikelihood):
            return Bayes(prior, likelihood.as_read, likelihood.size, None, kernel)
        if not isinstance(likelihood, DataLikelihood):
            return Bayes(prior, update.problem.model, None, None, kernel)
        symbolic, source = likelihood.symbolic, likelihood.source
        if isinstance(source, Data):
            return Bayes(prior, symbolic.as_read, None, source, kernel)
        summarised = Summarised(symbolic, likelihood.values, source)
        return Bayes(prior, symbolic.as_read, None, summarised, kernel)

    def definitions(
        self, posterior: Model, evidence: Expr | None, conditions: Boolean
    ) -> list[Definition]:
        domain = posterior.domain
        definitions = self.proportional(posterior, evidence, conditions)
        if not _divides_by_its_integral(posterior):
            definitions.append(has_mass_one(posterior, domain, conditions))
        is_closed = not (is_open(self.kernel) or self.kernel.has(DataSum))
        if len(posterior.variables) == 1 and posterior.parameters and is_closed:
            finite = has_finite_mass(
                posterior.with_density(self.kernel), S.true, domain, conditions
            )
            definitions.append(replace(finite, points=_POINTS_FOR_PROPRIETY, refutes_only=True))
        return definitions

    def proportional(
        self, posterior: Model, evidence: Expr | None, conditions: Boolean
    ) -> list[Definition]:
        """That the posterior is a multiple of prior × likelihood."""
        definitions = [self._theorem(posterior, evidence, conditions)]
        if isinstance(self.data, Summarised):
            definitions.append(self.data.sufficiency(self.prior))
        return definitions

    def _theorem(self, posterior: Model, evidence: Expr | None, conditions: Boolean) -> Definition:
        """Without an evidence, the unknown constant is cancelled between two points."""
        prior = self.prior
        unknowns = self.prior.variables
        domain = posterior.domain.with_ranges({x: prior.domain[x] for x in unknowns})
        first = sp.Dummy("L", real=True)  # stands in for the likelihood of the data
        likelihood = self._symbolic_likelihood() if self.data is None else first
        joint = on_support(prior, Factors(prior.density, likelihood))
        stated = on_support(posterior)
        theorem = Definition(
            "prior × likelihood = evidence × posterior",
            joint,
            stated,
            domain,
            conditions,
            variables=unknowns,
            ends=ends_of(posterior),
        )
        if evidence is not None:
            theorem = replace(theorem, result=Factors(stated, evidence, mass(prior)))
            return self._with_data(theorem, {first: {}})
        constant, kernel = split(posterior.density, *unknowns)
        if is_open(constant):
            stated = on_support(posterior, kernel)
        names = copies(unknowns, domain)
        second = sp.Dummy("L", real=True)
        theorem = replace(
            theorem,
            meaning=Factors(joint, renamed(stated, names)),
            result=Factors(renamed(joint, {**names, first: second}), stated),
            domain=with_copies(domain, posterior.domain, names),
            variables=(*unknowns, *names.values()),
        )
        return self._with_data(theorem, {first: {}, second: names})

    def _symbolic_likelihood(self) -> Expr:
        if self.size is None:
            return on_support(self.model)
        return Product(on_support(self.model), self.size)

    def _with_data(self, theorem: Definition, stand_ins: dict[Symbol, Names]) -> Definition:
        """Each stand-in is the likelihood of the data, at the unknowns under its names for them."""
        if self.data is None:
            return theorem
        sample: Observations | Summarised
        if isinstance(self.data, Summarised):
            sample = self.data
            points = POINTS
        else:
            sample = Observations(on_support(self.model), self.data)
            affordable = _VALUES // len(self.data) // len(stand_ins)
            points = min(POINTS, max(_FEWEST_POINTS, affordable))
        return replace(
            theorem,
            supplied={x: partial(_likelihood, sample, names) for x, names in stand_ins.items()},
            uses=tuple(theorem.domain.ordered(sample.symbols)),
            numbers=tuple(map(exact, sample.scales())),
            points=points,
        )


def _likelihood(sample: Observations | Summarised, names: Names, point: Point) -> Estimate:
    moved = {x: point.values[name] for x, name in names.items()}
    return sample.likelihood(Point({**point.values, **moved}, point.digits))


def _divides_by_its_integral(law: Model) -> bool:
    """Whether the mass is 1 by its very form, so that a second quadrature would say nothing."""
    constant, kernel = split(law.density, *law.variables)
    total = 1 / constant
    if not (isinstance(total, sp.Integral) and total.function == kernel):
        return False
    ranges = [(x, law.domain[x]) for x in law.variables]
    is_plain = not any(r.atoms or r.integer or r.symbols for _, r in ranges)
    whole = {(x, r.lower, r.upper) for x, r in ranges}
    return is_plain and {tuple(limit) for limit in total.limits} == whole


def of_posterior(bayes: Bayes, derivation: Derivation) -> list[Definition]:
    evidence = derivation.extras.get("marginal likelihood")
    return bayes.definitions(claimed(derivation), evidence, derivation.work.conditions)


def of_update(
    bayes: Bayes, posterior: Model, conditions: Boolean, _: Derivation
) -> list[Definition]:
    """The posterior that a predictive rests on."""
    return bayes.definitions(posterior, None, conditions)


def of_predictive(model: Model, belief: Model, derivation: Derivation) -> list[Definition]:
    """`belief` is the prior as it was read, or a posterior that has its own definition."""
    work = derivation.work
    stated = claimed(derivation)
    return [
        Definition(
            "the average of the likelihood",
            average(on_support(model), belief),
            on_support(stated),
            work.domain,
            work.conditions,
            variables=stated.variables,
            ends=ends_of(stated),
        )
    ]
