"""What a penalised-complexity prior means, given the divergence."""

from dataclasses import replace

import sympy as sp

from symprior.checking.definitions import Definition
from symprior.core.nodes import Partial, indicator
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    claimed,
    has_mass_one,
)
from symprior.verbs.complexity.penalised import Penalised, within_reach

_INTEGRALS = 3  # points: beside the base d′ is 0/0, and so they need mpmath


def of_penalised(prior: Penalised, derivation: Derivation) -> list[Definition]:
    """The density is the slope of the exponential's mass up to the distance, and has mass 1.

    That mass could be 1 only for a monotone distance with the stated reach.
    """
    model, distance = claimed(derivation), prior.distance
    theta, rate = distance.theta, prior.rate.value
    domain, conditions = distance.assumptions.domain, distance.assumptions.conditions
    reached = 1 - sp.exp(-rate * sp.sqrt(distance.square))
    definitions = []
    for side in distance.sides:
        share = reached / within_reach(side, rate) / len(distance.sides)
        slope = sp.Abs(Partial(share, theta), evaluate=False)
        there = distance.on(side)
        definitions.append(Definition("the density", slope, model.density, there, conditions))
    integrals = [has_mass_one(model, domain, conditions)]
    if fit := prior.rate.fit:
        stated = model.expectation(indicator(fit.belief.event))
        integrals.append(Definition("the belief", stated, fit.belief.chance, domain, conditions))
    # A tail such as exp(-√log θ) is beyond quadrature.
    return definitions + [replace(d, points=_INTEGRALS, refutes_only=True) for d in integrals]
