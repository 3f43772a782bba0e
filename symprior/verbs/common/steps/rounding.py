"""How a page rounds its numbers, so that a location keeps the places that its spread needs."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr

from symprior.core.building import bare
from symprior.core.digits import rounded
from symprior.core.nodes import Numeral, Shown, free
from symprior.core.parts import is_open
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number

DIGITS = 6
_MOST_DIGITS = 20
_OF_A_SPREAD = 3  # the digits to which a location is given, from the first of its spread
_PLACES = 10**4  # a decimal that ends within these is given exactly
_SMALL_FRACTION = 12  # a denominator up to which a fraction is easier to read than its decimal
_NEAR_ONE = 0.01


class Rounding(NamedTuple):
    """A number gets at least these significant digits, and at least these decimal places."""

    digits: int = DIGITS
    places: int = -_MOST_DIGITS


USUAL = Rounding()


def rounding_of(spreads: Iterable[Expr], formulas: Iterable[Basic] = ()) -> Rounding:
    """Any number in the formulas may be a variance or a precision."""
    logs = _logs_of(spreads)
    numbers = (n for formula in formulas for n in formula.atoms(sp.Rational, Numeral))
    logs += [-abs(log) / 2 for log in _logs_of(numbers)]
    if not logs:
        return USUAL
    return Rounding(places=_OF_A_SPREAD - math.ceil(min(logs)))


def _logs_of(numbers: Iterable[Expr]) -> list[float]:
    values = filter(None, map(_approximately, numbers))
    return [float(value.context.log10(abs(value))) for value in values]


def _approximately(number: Expr, digits: int = 15) -> Number | None:
    if free(number) or is_open(number) or not number.is_number:
        return None
    try:
        value = Point({}, digits)(number)
    except NoValueError:
        return None
    return value if value.context.isfinite(value) else None


def decimal_of(number: Expr, rounding: Rounding) -> Expr:
    """The number itself, if it is easy to read."""
    plain = bare(number)
    if plain.is_Rational and (_PLACES % plain.q == 0 or plain.q <= _SMALL_FRACTION):
        return number
    value = None if plain.is_Float else _approximately(number, 2 * _MOST_DIGITS)
    if not value:
        return number
    most = digits_of(value, rounding)
    for digits in range(1, most) if plain.is_Rational else ():
        if sp.Rational(value.context.nstr(value, digits)) == plain:  # it needs no padding
            return rounded(value, digits)
    return rounded(value, most)


def digits_of(value: Number, rounding: Rounding) -> int:
    """Beside 1, it is the distance from 1 that counts."""
    log10 = value.context.log10
    digits = max(rounding.digits, math.floor(log10(abs(value))) + 1 + rounding.places)
    if 0 < abs(1 - value) < _NEAR_ONE:
        digits = max(digits, _OF_A_SPREAD - math.floor(log10(abs(1 - value))))
    return min(digits, _MOST_DIGITS)


def is_exactly(decimal: Expr, number: Expr) -> bool:
    return bool(
        decimal == number or (decimal.is_Float and sp.Rational(str(decimal)) == bare(number))
    )


def with_decimals(formula: Basic, rounding: Rounding) -> Basic:
    """With each number that is hard to read rounded. Whole and simple exponents stay."""
    if isinstance(formula, Expr) and formula.is_number:
        return decimal_of(formula, rounding)
    if formula.is_Add or formula.is_Mul:
        others, numbers = sp.sift(formula.args, lambda part: not part.is_number, binary=True)
        number = decimal_of(formula.func(*numbers), rounding)
        return formula.func(number, *(with_decimals(part, rounding) for part in others))
    if not formula.args:
        return formula
    return formula.func(*(with_decimals(part, rounding) for part in formula.args))


def shown_in_decimals(formula: Expr, rounding: Rounding) -> Expr:
    """It prints rounded, and keeps its value."""
    appearance = with_decimals(formula, rounding)
    return formula if appearance == formula else Shown(appearance, formula)
