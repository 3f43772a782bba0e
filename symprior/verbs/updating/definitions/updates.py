"""Bayes' theorem and the predictive, point by point, inside and outside the claimed support."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import POINTS, Definition
from symprior.core.domain import sample_size
from symprior.core.expressions import is_open, split
from symprior.core.model import Model
from symprior.core.nodes import DataSum, Factors, Product, free
from symprior.data.decimals import exact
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
from symprior.verbs.updating.likelihood import Likelihood, Reduction

_VALUES = 20_000_000  # observations times points, beyond which fewer points are taken


@dataclass(frozen=True)
class Bayes:
    """The inputs of an update, as they were read."""

    model: Model
    prior: Model
    likelihood: Likelihood  # only its sample and its data or statistics are used

    def definitions(
        self, posterior: Model, evidence: Expr | None, kernel: Expr, conditions: Any
    ) -> list[Definition]:
        domain = posterior.domain
        found = [self._theorem(posterior, evidence, conditions)]
        if self.likelihood.reduction and self.likelihood.sample:
            summarised = Summarised(self.likelihood.reduction)
            found.append(summarised.sufficiency(self.likelihood.sample, self.prior))
        if not _divides_by_its_integral(posterior):
            found.append(has_mass_one(posterior, domain, conditions))
        if (
            len(posterior.variables) == 1
            and posterior.parameters
            and not (is_open(kernel) or kernel.has(DataSum))
        ):
            finite = has_finite_mass(posterior.with_density(kernel), S.true, domain, conditions)
            found.append(replace(finite, points=8, refutes_only=True))
        return found

    def _theorem(self, posterior: Model, evidence: Expr | None, conditions: Any) -> Definition:
        """Without an evidence, the unknown constant is cancelled between two points."""
        prior, unknowns = self.prior, self.prior.variables
        domain = posterior.domain.with_ranges({x: prior.domain[x] for x in unknowns})
        data = self.likelihood.data or self.likelihood.reduction
        stand_in = sp.Dummy("L", real=True)
        joint = on_support(prior, Factors(prior.density, stand_in if data else self._likelihood()))
        stated = on_support(posterior)
        found = Definition(
            "prior × likelihood = evidence × posterior",
            joint,
            stated if evidence is None else Factors(stated, evidence, mass(prior)),
            domain,
            conditions,
            variables=unknowns,
            ends=ends_of(posterior),
        )
        names = copies(unknowns, domain) if evidence is None else {}
        stand_ins: dict[Symbol, dict[Symbol, Symbol]] = {stand_in: {}}
        if names:
            second = sp.Dummy("L", real=True)
            stand_ins[second] = names
            found = replace(
                found,
                meaning=Factors(joint, renamed(stated, names)),
                result=Factors(renamed(joint, {**names, stand_in: second}), stated),
                domain=with_copies(domain, posterior.domain, names),
                variables=(*unknowns, *names.values()),
            )
        return self._with_data(found, stand_ins) if data else found

    def _likelihood(self) -> Expr:
        sample = self.likelihood.sample
        if sample is None:
            return on_support(self.model)
        return Product(on_support(sample), sample_size(sample.domain))

    def _with_data(
        self, definition: Definition, stand_ins: dict[Symbol, dict[Symbol, Symbol]]
    ) -> Definition:
        sample, data = self.likelihood.sample, self.likelihood.data
        observations: Observations | Summarised
        if sample and data:
            observations = Observations(on_support(sample), data)
            summaries = [number for column in data.columns.values() for number in _scales(column)]
            points = min(POINTS, max(4, _VALUES // len(data) // len(stand_ins) // 4))
        else:
            assert self.likelihood.reduction
            observations = Summarised(self.likelihood.reduction)
            summaries, points = _scales_of(self.likelihood.reduction), POINTS

        def at(names: dict[Symbol, Symbol]) -> Any:
            def likelihood(point: Point) -> Any:
                moved = {x: point.values[name] for x, name in names.items()}
                return observations.likelihood(Point({**point.values, **moved}, point.digits))

            return likelihood

        return replace(
            definition,
            supplied={x: at(names) for x, names in stand_ins.items()},
            uses=tuple(definition.domain.ordered(observations.symbols)),
            numbers=tuple(map(exact, summaries)),
            points=points,
        )


def _divides_by_its_integral(law: Model) -> bool:
    """Whether the mass is 1 by its very form, so that a second quadrature would say nothing."""
    constant, kernel = split(law.density, *law.variables)
    total = 1 / constant
    if not (isinstance(total, sp.Integral) and total.function == kernel):
        return False
    ranges = [(x, law.domain[x]) for x in law.variables]
    is_plain = not any(r.atoms or r.integer or r.symbols for _, r in ranges)
    return is_plain and {tuple(limit) for limit in total.limits} == {
        (x, r.lower, r.upper) for x, r in ranges
    }


def _scales(column: np.ndarray) -> list[float]:
    """Numbers near which a location, a scale or a rate is likely to lie."""
    with np.errstate(all="ignore"):
        mean, variance = np.mean(column), np.var(column)
        found = [column.min(), column.max(), mean, 1 / mean, variance, 1 / variance, variance**0.5]
    return [number for number in found if np.isfinite(number)]


def _scales_of(reduction: Reduction) -> list[float]:
    size = float(reduction.values.get(sample_size(reduction.domain), 1))
    values = [float(Point({})(value)) for value in reduction.values.values() if not free(value)]
    means = [value / size for value in values if value]
    return [*values, *means, *(1 / mean for mean in means), *(abs(mean) ** 0.5 for mean in means)]


def of_posterior(bayes: Bayes, kernel: Expr, derivation: Derivation) -> list[Definition]:
    evidence = derivation.extras.get("marginal likelihood")
    return bayes.definitions(claimed(derivation), evidence, kernel, derivation.work.conditions)


def of_update(
    bayes: Bayes, posterior: Model, kernel: Expr, conditions: Any, _: Derivation
) -> list[Definition]:
    """The posterior that a predictive rests on."""
    return bayes.definitions(posterior, None, kernel, conditions)


def of_predictive(model: Model, belief: Model, derivation: Derivation) -> list[Definition]:
    """`belief` is the prior as it was read, or a posterior that has its own definition."""
    work, stated = derivation.work, claimed(derivation)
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
