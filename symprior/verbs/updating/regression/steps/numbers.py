"""Writes what the data make of a regression's statistics and laws, in decimals."""

from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr

from symprior.core.digits import rounded
from symprior.core.nodes import Statement, free
from symprior.evaluation.precise.point import Point
from symprior.families.members import Member
from symprior.verbs.updating.regression.laws import Outcome

_DIGITS = 6
_PLAIN_WHOLE_DIGITS = 3  # of a mean, beyond which it is an offset
_MOST_DIGITS = 20
_PLACES = 10**4  # a decimal that ends within these is given exactly


def values_of(outcome: Outcome) -> list[Statement]:
    """Of the size, and of each name that the data make a number."""
    fit = outcome.fit
    digits = _digits_for(outcome)
    statements = []
    for x in (*free(fit.size), *(name.symbol for name in fit.names)):
        value = outcome.value(x)
        if not free(value):
            decimal = _decimal(value, digits)
            statements.append(Statement.of(x, "≈" if decimal.is_Float else "=", decimal))
    return statements


def in_decimals(outcome: Outcome, member: Member) -> Member:
    member = outcome.member(member)
    return replace(member, label=_with_decimals(member.label, _digits_for(outcome)))


def _digits_for(outcome: Outcome) -> int:
    """Where the x are timestamps, α̂ + β̂x cancels as many digits as their offset has."""
    definitions = outcome.fit.assumptions.domain.definitions
    means = [outcome.value(x) for x, definition in definitions.items() if definition.is_Mul]
    whole = [len(str(int(abs(Point({})(mean))))) for mean in means if not free(mean)]
    offset = max(0, max(whole, default=0) - _PLAIN_WHOLE_DIGITS)
    return min(_DIGITS + offset, _MOST_DIGITS)


def _with_decimals(formula: Basic, digits: int) -> Basic:
    """With each number that is hard to read rounded. Exponents stay."""
    if isinstance(formula, Expr) and formula.is_number:
        return _decimal(formula, digits)
    if formula.is_Pow:
        return sp.Pow(_with_decimals(formula.base, digits), formula.exp)
    if formula.is_Add or formula.is_Mul:
        others, numbers = sp.sift(formula.args, lambda part: bool(free(part)), binary=True)
        number = _decimal(formula.func(*numbers), digits)
        return formula.func(number, *(_with_decimals(part, digits) for part in others))
    if not formula.args:
        return formula
    return formula.func(*(_with_decimals(part, digits) for part in formula.args))


def _decimal(value: Expr, digits: int) -> Expr:
    if value.is_Rational and _PLACES % value.q == 0:
        return value
    return rounded(Point({}, 2 * digits)(value), digits)
