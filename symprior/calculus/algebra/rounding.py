"""Floors and ceilings: comparisons with them, and the values that they pass through.

For a whole n, ⌊u⌋ ≥ n exactly when u ≥ n, and ⌈u⌉ ≥ n exactly when u > n - 1. Every other
comparison of a floor or a ceiling with a constant follows from these.
"""

from collections.abc import Collection

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation
from symprior.core.building import bare
from symprior.core.domain import Domain, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import linear, subexpressions
from symprior.core.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, negated
from symprior.core.typed_form import typed

_MOST_LEVELS = 40  # that are gone through one by one


class TooManyJumpsError(UndecidedError):
    def __init__(self, step: Expr) -> None:
        super().__init__(step)
        self.step = step

    def __str__(self) -> str:
        return f"{typed(self.step)} has too many jumps on this range."


def roundings(expr: Basic, x: Symbol) -> list[Expr]:
    """The floors and ceilings that vary with x, innermost first."""
    if not expr.has(sp.floor, sp.ceiling):
        return []
    steps = [step for step in subexpressions(expr, sp.floor, sp.ceiling) if x in free(step)]
    return sorted(steps, key=lambda step: len(step.atoms(sp.floor, sp.ceiling)))


def levels(step: Expr, extremes: list[Expr]) -> range:
    """The whole numbers from the least to the greatest of these values of a step's argument."""
    values = [bare(value) for value in extremes]
    if all(value.is_number and value.is_finite for value in values):
        least = int(sp.ceiling(sp.Min(*values)))
        most = int(sp.floor(sp.Max(*values)))
        if most - least <= _MOST_LEVELS:
            return range(least, most + 1)
    raise TooManyJumpsError(step)


def without_idle_roundings(expr: Basic, domain: Domain) -> Basic:
    """expr with no floor or ceiling of what is whole already."""
    steps = subexpressions(expr, sp.floor, sp.ceiling)
    return expr.xreplace({step: step.args[0] for step in steps if domain.is_integer(step.args[0])})


def unrounded(expr: Basic, variables: Collection[Symbol], domain: Domain) -> Basic:
    """expr with each comparison such as ⌊u⌋ = 2 written as one of u itself: 2 ≤ u < 3."""
    if not expr.has(sp.floor, sp.ceiling):
        return expr
    expr = without_idle_roundings(expr, domain)
    changes = {}
    for test in subexpressions(expr, sp.Rel):
        steps = [step for x in variables for step in roundings(test, x)]
        if not steps:
            continue
        plain = _without_step(test, steps[-1], variables, domain)
        if plain is not None:
            changes[test] = unrounded(plain, variables, domain)
    return expr.xreplace(changes)


def _without_step(
    test: Relational, step: Expr, variables: Collection[Symbol], domain: Domain
) -> Boolean | None:
    """The test in terms of the step's argument, if it is linear in the step."""
    difference, wanted = as_signs(test)
    whole = sp.Dummy("n", real=True)
    line = linear(difference.xreplace({step: whole}), whole)
    if not line or any(free(part) & {*variables} for part in line):
        return None
    intercept, slope = line
    if domain.signs(slope) == POSITIVE:
        return _against_level(step, -intercept / slope, wanted, domain)
    if domain.signs(slope) == NEGATIVE:
        return _against_level(step, -intercept / slope, negated(wanted), domain)
    return None


def _against_level(step: Expr, level: Expr, signs: int, domain: Domain) -> Boolean:
    """Where step - level has one of these signs."""
    (u,) = step.args

    def at_least(n: Expr) -> Boolean:
        if isinstance(step, sp.floor):
            return u >= n
        return u > n - 1

    if domain.is_integer(level):
        floor = ceiling = level
    else:
        floor, ceiling = sp.floor(level), sp.ceiling(level)
    if signs == POSITIVE:
        return at_least(floor + 1)
    if signs == NONNEGATIVE:
        return at_least(ceiling)
    if signs == NEGATIVE:
        return ~at_least(ceiling)
    if signs == NONPOSITIVE:
        return ~at_least(floor + 1)
    equal = sp.And(sp.Eq(floor, level), at_least(level)) & ~at_least(level + 1)
    if signs == ZERO:
        return equal
    return negation(equal)
