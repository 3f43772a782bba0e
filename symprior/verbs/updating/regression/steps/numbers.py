"""Writes what the data make of a regression's statistics and laws, in decimals."""

from dataclasses import replace

import sympy as sp

from symprior.core.nodes import Statement, free
from symprior.evaluation.precise.point import Point
from symprior.families.members import Member
from symprior.verbs.common.steps.rounding import (
    DIGITS,
    Rounding,
    decimal_of,
    is_exactly,
    rounding_of,
    with_decimals,
)
from symprior.verbs.updating.regression.laws import Outcome

_PLAIN_WHOLE_DIGITS = 3  # of a mean, beyond which it is an offset


def values_of(outcome: Outcome) -> list[Statement]:
    """Of the size, and of each name that the data make a number."""
    fit = outcome.fit
    rounding = _rounding_for(outcome)
    statements = []
    for x in (*free(fit.size), *(name.symbol for name in fit.names)):
        value = outcome.value(x)
        if not free(value):
            decimal = decimal_of(value, rounding)
            statements.append(Statement.of(x, "=" if is_exactly(decimal, value) else "≈", decimal))
    return statements


def in_decimals(outcome: Outcome, member: Member) -> Member:
    member = outcome.member(member)
    return replace(member, label=with_decimals(member.label, _rounding_for(outcome)))


def _rounding_for(outcome: Outcome) -> Rounding:
    """Where the x are timestamps, α̂ + β̂x cancels as many digits as their offset has."""
    definitions = outcome.fit.assumptions.domain.definitions
    means = [outcome.value(x) for x, definition in definitions.items() if definition.is_Mul]
    whole = [len(str(int(abs(Point({})(mean))))) for mean in means if not free(mean)]
    offset = max(0, max(whole, default=0) - _PLAIN_WHOLE_DIGITS)
    values = [outcome.value(name.symbol) for name in outcome.fit.names]
    roots = [sp.sqrt(abs(value)) for value in values if not free(value)]  # of sums of squares
    return Rounding(DIGITS + offset, rounding_of(roots).places + 1)
