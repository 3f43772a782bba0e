"""What a penalised-complexity prior means, given the divergence."""

import sympy as sp
from sympy import S

from symprior.checking.definitions import Definition
from symprior.core.nodes import Expectation, indicator
from symprior.core.ranges import Range
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    claimed,
    copies,
    has_mass_one,
    renamed,
)
from symprior.verbs.divergences.penalised import Penalised, within_reach


def of_penalised(prior: Penalised, derivation: Derivation) -> list[Definition]:
    """Between the base and any θ′, the prior has the exponential's mass up to the distance of θ′."""
    model, distance = claimed(derivation), prior.distance
    theta, base, rate = distance.theta, distance.base.value, prior.rate.value
    domain, conditions = distance.assumptions.domain, distance.assumptions.conditions
    definitions = [has_mass_one(model, domain, conditions)]
    names = copies([theta], domain)
    reached = 1 - sp.exp(-rate * sp.sqrt(renamed(distance.square, names)))
    for side in distance.sides:
        between = Range(*(base, names[theta])[:: side.way])
        held = Expectation(S.One, model.density, between.limit(theta))
        share = reached / within_reach(side, rate) / len(distance.sides)
        there = domain.with_ranges({names[theta]: side.where})
        definitions.append(Definition("the mass up to a distance", held, share, there, conditions))
    if fit := prior.rate.fit:
        stated = model.expectation(indicator(fit.belief.event))
        definitions.append(Definition("the belief", stated, fit.belief.chance, domain, conditions))
    return definitions
