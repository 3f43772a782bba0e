"""The points at which a condition is tried, and whether a point is of moderate scale.

A wrong condition is most often wrong on its boundary, which no seeded point would hit. So each
comparison in it is solved for a symbol, which is then put on that value and to either side of it.
The seeded points come from the ranges alone, and can show a boundary that the condition lacks.
"""

import random
from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import substitute
from symprior.core.domain import Domain, as_signs, sample_size
from symprior.core.nodes import free
from symprior.core.parts import linear, subexpressions
from symprior.core.steps import Step
from symprior.core.symbols import is_indexed
from symprior.evaluation.points.draws import Values, admits, draws
from symprior.evaluation.points.probes import probes

_BESIDE = sp.Rational(1, 4)


class _Boundary(NamedTuple):
    """symbol = value."""

    symbol: Symbol
    value: Expr


def is_moderate(values: Values, span: int = 1000) -> bool:
    """Whether each value, and its distance from a whole number, is 0 or within a span of 1."""
    return all(_is_moderate(value, span) for value in values.values())


def _is_moderate(value: Expr | tuple[Expr, ...], span: int) -> bool:
    if isinstance(value, tuple):
        return all(_is_moderate(observation, span) for observation in value)
    if not isinstance(value, sp.Rational):
        return True
    from_whole = min(value.p % value.q, -value.p % value.q)
    is_nearly_whole = 0 < span * from_whole < value.q
    return not is_nearly_whole and abs(value.p) <= span * value.q


def near_boundaries(step: Step, symbols: sp.Tuple, count: int) -> Iterator[Values]:
    """Seeded points, and points on and beside each boundary of the condition and each pair."""
    bases = list(islice(draws(step.domain, symbols, step.conditions, wide=True), 2 * count))
    awkward = islice(probes(step.domain, symbols, step.conditions), 1, 6 * count, 2)
    bases += islice(filter(is_moderate, awkward), 2 * count)
    yield from bases
    groups = _groups_of_boundaries(step)
    for group in random.Random(0).sample(groups, min(len(groups), 4 * min(count, 3))):
        # One boundary may hide another, so a single one is tried from several points.
        starts = 2 * min(count, 2) if len(group) == 1 else 1
        for base, sides in product(bases[:starts], product((-1, 0, 1), repeat=len(group))):
            values = dict(base)
            for boundary, side in zip(group, sides, strict=True):
                values[boundary.symbol] = _beside(boundary, side, values, step.domain)
            if admits(step.domain, values, step.conditions):
                yield values


def _groups_of_boundaries(step: Step) -> list[tuple[_Boundary, ...]]:
    """Each boundary alone, and each two that are solved for different symbols."""
    tests = subexpressions(sp.Tuple(step.expression), sp.Rel)
    solved = [_solved(test, step.domain) for test in tests]
    singles = [(boundary,) for ways in solved for boundary in ways]
    pairs = [
        (first, second)
        for ways in combinations(solved, 2)
        for first, second in product(*ways)
        if first.symbol != second.symbol
    ]
    return [*singles, *pairs]


def _solved(test: sp.Rel, domain: Domain) -> list[_Boundary]:
    """Its boundary, for up to two of the symbols in which it is linear. Whole numbers come last."""
    difference, _ = as_signs(test)
    symbols = reversed(domain.ordered(free(difference)))
    movable = [x for x in symbols if x not in domain.definitions and not is_indexed(x)]
    statistics = free(difference) & domain.definitions.keys()
    if statistics and sample_size(domain) is not None:  # they are sums over a sample of that size
        movable = [x for x in movable if x not in free(sample_size(domain))]
    ways = []
    for x in sorted(movable, key=lambda x: domain[x].integer):
        if line := linear(difference, x):
            intercept, slope = line
            ways.append(_Boundary(x, -intercept / slope))
    return ways[:2]


def _beside(boundary: _Boundary, side: int, values: Values, domain: Domain) -> Expr:
    plain = {
        x: value
        for x, value in values.items()
        if not isinstance(value, tuple) and x not in domain.definitions
    }
    step = S.One if domain[boundary.symbol].integer else _BESIDE
    return substitute(boundary.value, plain) + side * step
