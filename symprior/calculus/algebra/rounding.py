"""Floors and ceilings: comparisons with them, and the values that they pass through."""

from collections.abc import Collection
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.domain import Domain, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.expressions import bare, linear, subexpressions, typed
from symprior.core.nodes import free
from symprior.core.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, negated

_MOST_LEVELS = 40  # that are gone through one by one


class TooManyJumpsError(UndecidedError):
    def __init__(self, step: Expr) -> None:
        super().__init__(step)
        self.step = step

    def __str__(self) -> str:
        return f"{typed(self.step)} has too many jumps on this range."


def roundings(expr: Any, x: Symbol) -> list[Expr]:
    """The floors and ceilings that vary with x, innermost first."""
    if not expr.has(sp.floor, sp.ceiling):
        return []
    steps = [step for step in subexpressions(expr, sp.floor, sp.ceiling) if x in free(step)]
    return sorted(steps, key=lambda step: len(step.atoms(sp.floor, sp.ceiling)))


def levels(step: Expr, extremes: list[Expr]) -> range:
    """The whole numbers from the least to the greatest of these values of a step's argument."""
    values = [bare(value) for value in extremes]
    if all(value.is_number and value.is_finite for value in values):
        least, most = int(sp.ceiling(sp.Min(*values))), int(sp.floor(sp.Max(*values)))
        if most - least <= _MOST_LEVELS:
            return range(least, most + 1)
    raise TooManyJumpsError(step)


def without_idle_roundings(expr: Any, domain: Domain) -> Any:
    """expr with no floor or ceiling of what is whole already."""
    steps = subexpressions(expr, sp.floor, sp.ceiling)
    return expr.xreplace({step: step.args[0] for step in steps if domain.is_integer(step.args[0])})


def unrounded(expr: Any, variables: Collection[Symbol], domain: Domain) -> Any:
    """expr with each comparison such as ⌊u⌋ = 2 written as one of u itself: 2 ≤ u < 3."""
    if not expr.has(sp.floor, sp.ceiling):
        return expr
    expr, changes = without_idle_roundings(expr, domain), {}
    for test in subexpressions(expr, sp.Rel):
        steps = [step for x in variables for step in roundings(test, x)]
        plain = _of_argument(test, steps[-1], variables, domain) if steps else None
        if plain is not None:
            changes[test] = unrounded(plain, variables, domain)
    return expr.xreplace(changes)


def _of_argument(test: Any, step: Expr, variables: Collection[Symbol], domain: Domain) -> Any:
    difference, wanted = as_signs(test)
    whole = sp.Dummy("n", real=True)
    line = linear(difference.xreplace({step: whole}), whole)
    if not line or any(free(part) & {*variables} for part in line):
        return None
    slope = domain.signs(line[1])
    if slope not in (NEGATIVE, POSITIVE):
        return None
    inner, level = step.args[0], -line[0] / line[1]
    wanted = wanted if slope == POSITIVE else negated(wanted)
    is_whole = domain.is_integer(level)
    above = level + 1 if is_whole else sp.floor(level) + 1  # the least whole number above it
    reaching = level if is_whole else sp.ceiling(level)

    def at_least(n: Expr) -> Any:
        return inner >= n if isinstance(step, sp.floor) else inner > n - 1

    equal = sp.And(S.true if is_whole else sp.Eq(sp.floor(level), level), at_least(level))
    equal &= ~at_least(level + 1)
    return {
        POSITIVE: at_least(above),
        NONNEGATIVE: at_least(reaching),
        NEGATIVE: ~at_least(reaching),
        NONPOSITIVE: ~at_least(above),
        ZERO: equal,
    }.get(wanted, sp.to_nnf(~equal, simplify=False))
