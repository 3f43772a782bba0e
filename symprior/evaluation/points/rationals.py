"""Exact arithmetic at a point, which is far quicker than SymPy's and never rounds."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy import Basic, Symbol

from symprior.core.nodes import Factors, Numeral, Series

_MOST_BITS = 100_000  # of a power

_OPERATIONS: dict[Any, Callable[[list[Fraction]], Fraction | int]] = {
    sp.Add: sum,
    Series: sum,
    sp.Mul: math.prod,
    Factors: math.prod,
    sp.Max: max,
    sp.Min: min,
    sp.Abs: lambda args: abs(args[0]),
    sp.sign: lambda args: (args[0] > 0) - (args[0] < 0),
    sp.floor: lambda args: math.floor(args[0]),
    sp.ceiling: lambda args: math.ceil(args[0]),
}


def rational(expr: Any, values: Mapping[Symbol, Any]) -> Fraction | None:
    """The value, if plain arithmetic on rationals gives it."""
    if not isinstance(expr, Basic):
        return None
    if expr.is_Rational:
        return Fraction(expr.p, expr.q)
    if isinstance(expr, Symbol):
        return rational(values.get(expr), values)
    if isinstance(expr, Numeral):
        return rational(expr.value, values)
    if not expr.is_Pow and expr.func not in _OPERATIONS:
        return None
    args = []
    for arg in expr.args:
        value = rational(arg, values)
        if value is None:
            return None
        args.append(value)
    if expr.is_Pow:
        return _power(*args)
    return Fraction(_OPERATIONS[expr.func](args))


def _power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if exponent.denominator != 1 or (base == 0 and exponent < 0):
        return None
    bits = (base.numerator * base.denominator).bit_length() - 1
    if bits * abs(exponent) > _MOST_BITS:
        return None
    return base**exponent.numerator
