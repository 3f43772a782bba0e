"""One domain for the symbols and the statistics of both models."""

from collections.abc import Collection
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Series, Total, free
from symprior.core.ranges import Range


def clashing_statistics(one: Domain, zero: Domain) -> list[Symbol]:
    """The names that mean one statistic in the first model, and another in the second."""
    shared = [x for x in zero.definitions if x in one.definitions]
    return [x for x in shared if one.definitions[x] != zero.definitions[x]]


def common_ground(one: Assumptions, zero: Assumptions, unknowns: Collection[Symbol]) -> Assumptions:
    """Where both results hold. The unknowns are integrated out, so they keep only their names."""
    first, second = (_without_ties(each.domain, unknowns) for each in (one, zero))
    ranges = dict(first.ranges)
    tests = []
    for x, where in second.ranges.items():
        own = ranges.get(x, Range())
        if own == Range():
            ranges[x] = where
        elif own != where and x not in first.definitions:
            ranges[x] = replace(own, integer=own.integer or where.integer)
            tests += where.conditions(x)
    facts = tuple(dict.fromkeys((*first.facts, *second.facts)))
    domain = Domain(ranges, facts, {**first.definitions, **second.definitions})
    conditions = one.conditions & zero.conditions
    if domain.truth(sp.And(*tests, conditions)) is False:
        raise NotationError(
            "No value of the symbols suits both models, so they have no common formula. Pass data, "
            "or widen the ranges."
        )
    narrower = [test for test in tests if not domain.truth(test)]
    return Assumptions(domain.assuming(sp.And(*narrower, conditions)), conditions)


def _without_ties(domain: Domain, unknowns: Collection[Symbol]) -> Domain:
    ranges = {x: Range() if x in unknowns else where for x, where in domain.ranges.items()}
    facts = tuple(fact for fact in domain.facts if free(fact[0]).isdisjoint(unknowns))
    return replace(domain, ranges=ranges, facts=facts)


def about_the_means(domain: Domain) -> dict[Symbol, Expr]:
    """Σ t = n t̄ and Σ t² = S + n t̄², where one model has the sums and the other t̄ and S."""
    names = {definition: x for x, definition in domain.definitions.items()}
    sums = {}
    for definition, mean in names.items():
        for total in definition.atoms(Total):
            t, n = total.body, total.size
            if definition != total / n:
                continue
            if total in names:
                sums[names[total]] = n * mean
            spread = names.get(Series(Total((t - mean) ** 2, n)))
            if spread and Total(t**2, n) in names:
                sums[names[Total(t**2, n)]] = spread + n * mean**2
    return sums
