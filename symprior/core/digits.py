"""Numbers as digits. By default, Python refuses to write out more than 4,300 of them."""

import math
from typing import Any

import sympy as sp
from sympy import Basic, Expr

from symprior.core.nodes import Numeral

_MOST_BITS = 14_000  # a little under 4,300 digits
_QUICK_BITS = 2000  # of a number that is quick to write out


def digit_count(whole: int) -> int:
    """The number of decimal digits. For a very long number it may be one too many."""
    if whole.bit_length() < _QUICK_BITS:
        return len(str(abs(whole)))
    return math.ceil(whole.bit_length() * math.log10(2))


def is_too_long(number: sp.Rational) -> bool:
    return bool(max(number.p.bit_length(), number.q.bit_length()) > _MOST_BITS)


def shortened(expr: Any, digits: int = 50) -> Any:
    """The same expression, with floats for the rationals that `str` would refuse."""
    if not isinstance(expr, Basic):
        return expr
    floats = {}
    for atom in expr.atoms(sp.Rational, Numeral):
        number = atom.value if isinstance(atom, Numeral) else atom
        if is_too_long(number):
            floats[atom] = number.evalf(digits)
    if floats:
        return expr.xreplace(floats)
    return expr


def rounded(value: Any, digits: int = 6) -> Expr:
    """A float or an mpmath number, as a decimal with this many digits."""
    if isinstance(value, float):
        return sp.Float(f"{value:.{digits - 1}e}", digits)
    return sp.Float(value.context.nstr(value, digits), digits)
