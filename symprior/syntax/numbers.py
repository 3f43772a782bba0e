"""Numbers as typed, and the limits on their size."""

import math
from decimal import Decimal

import sympy as sp
from sympy import Expr

from symprior.core import limits
from symprior.core.building import bare, power
from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.syntax.trees import Tree

_MOST_BITS = 3.4 * limits.DIGITS
_MOST_BITS_OF_A_POWER = 5 * limits.DIGITS  # by an estimate that errs upwards
_LARGEST_LOGARITHM = 1e12
_TOO_LONG = f"This number has more than {limits.DIGITS} digits."


def number(text: str) -> sp.Rational:
    """A decimal, as the exact rational that it spells."""
    if "/" in text:  # from a sign such as ½
        return sp.Rational(text)
    exponent = text.lower().partition("e")[2]
    if len(text) > limits.DIGITS or abs(int(exponent or 0)) > limits.DIGITS:
        raise NotationError(f"{text[:20]} has more than {limits.DIGITS} digits.")
    return sp.Rational(*Decimal(text).as_integer_ratio())


def raised(base: Expr, exponent: Expr, tree: Tree) -> Expr:
    """The power. One of numbers is refused before it is computed, if it would be too long."""
    base, exponent = bare(base), bare(exponent)
    if base.is_Rational and exponent.is_Rational and abs(base) not in (0, 1):
        if abs(exponent) * _bits(base) > _MOST_BITS_OF_A_POWER:
            raise tree.error(_TOO_LONG)
        if exponent.is_Integer:
            return base**exponent
    return power(base, exponent)


def require_workable(value: Expr, tree: Tree) -> None:
    """Its coefficient must not be too long. If it is a constant, it must be a real of some size."""
    coefficient, _ = value.as_coeff_Mul()
    if coefficient.is_Rational and _bits(coefficient) > _MOST_BITS:
        raise tree.error(_TOO_LONG)
    if not value.args or free(value) or is_open(value):
        return
    try:
        logarithm = Point({}, 10).log(value)
    except NoValueError:
        raise tree.error("This is not a real number that can be computed.") from None
    if _LARGEST_LOGARITHM < abs(logarithm) < math.inf:
        raise tree.error("This number is too large or too small to work with.")


def _bits(rational: sp.Rational) -> int:
    return int(max(abs(rational.p), rational.q).bit_length())
