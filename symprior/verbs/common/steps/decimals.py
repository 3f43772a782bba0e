"""Ends a chain of steps on a decimal, where the exact value is hard to read."""

import sympy as sp
from sympy import Basic, Expr

from symprior.checking.nesting import depth
from symprior.core.digits import rounded
from symprior.core.domain import Domain
from symprior.core.nodes import Numeral, free
from symprior.core.parts import size
from symprior.core.steps import Link, Part, Work, without_repeats
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.verbs.common.steps.rounding import DIGITS, USUAL, Rounding, digits_of

_LARGEST_PLAIN = 1e12  # a larger number is easier to read with an exponent
_LONGEST_FRACTION = 6  # the size of one that is printed before its decimal
_LONGEST_SUM = 30  # and of a sum of long or rounded numbers


def state_number(work: Work, left: Basic, *links: Link, rounding: Rounding = USUAL) -> Expr | None:
    """Write a chain, and end it on a decimal if its value needs one. Return that decimal."""
    *earlier, last = without_repeats(links)
    value = last.expression
    decimal = _decimal(value, work.domain, rounding) if _is_too_long(value) else None
    if decimal is not None:  # only the check sees the exact value
        work.audit(earlier[-1].expression if earlier else left, value, last.reason)
        work.chain(left, *earlier, Link(decimal, last.reason, "≈"))
        return decimal
    work.chain(left, *earlier, last)
    return then_decimal(work, value, rounding)


def then_decimal(work: Work, value: Expr, rounding: Rounding = USUAL) -> Expr | None:
    """Continue a chain that has this value with its decimal, if it needs one. Return that."""
    value = work.domain.resolve(value)
    if _is_plain(value):
        return None
    decimal = _decimal(value, work.domain, rounding)
    if decimal is not None:
        work.then(decimal, "by quadrature" if value.has(sp.Integral) else "", relation="≈")
    return decimal


def state_decimal(
    work: Work, left: Basic, value: Expr, reason: Part, rounding: Rounding = USUAL
) -> Expr | None:
    """Write left ≈ decimal without the exact value, if that is a number. Return the decimal."""
    decimal = _decimal(value, work.domain, rounding)
    if decimal is not None:
        work.state(left, decimal, reason, relation="≈")
    return decimal


def _is_too_long(value: Expr) -> bool:
    if value.is_Rational:
        return size(value) > _LONGEST_FRACTION and not _is_plain(value)
    return value.is_Add and value.has(sp.Float, Numeral) and size(value) > _LONGEST_SUM


def _is_plain(value: Expr) -> bool:
    """Whether it is a short decimal already."""
    return bool(value.is_Rational and 10**DIGITS % value.q == 0 and abs(value) < _LARGEST_PLAIN)


def _decimal(value: Expr, domain: Domain, rounding: Rounding) -> Expr | None:
    value = domain.resolve(value)
    if free(value):
        return None
    digits = 8 if depth(value) > 1 else 15  # nested integrals are dear
    try:
        number = Point({}, digits)(value)
    except NoValueError:
        return None
    if rounding == USUAL or not number:
        return rounded(number, DIGITS)
    return rounded(number, min(digits_of(number, rounding), digits - 1))
