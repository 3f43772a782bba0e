"""Factors of polynomials over the rationals, found quickly or not at all.

If p = a + b·g has degree one in a generator g, every proper factor of it divides both a and b. So
one gcd does the work of a factorisation, and most sums in statistics are of that kind. A polynomial
that is too large is left whole, which is only a longer spelling of the same value.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Rational
from sympy.polys.rings import PolyElement, PolyRing

_HIGHEST_DEGREE = 40
_MOST_TERMS = 400
_MOST_TERMS_IN_GENERAL = 120  # where no generator has degree one


class Factored(NamedTuple):
    """number · Π factor^times. Each factor has whole coefficients with no common divisor."""

    number: Rational
    factors: list[tuple[PolyElement, int]]


def factored(coefficients: Mapping[tuple[int, ...], Rational]) -> Factored:
    """The polynomial is given as {the degree in each generator: coefficient}."""
    count = len(next(iter(coefficients)))
    return _factored(_ring(count).from_dict(coefficients))


@lru_cache(maxsize=100)
def _ring(count: int) -> PolyRing:
    return PolyRing([f"g{k}" for k in range(count)], sp.QQ)


@lru_cache(maxsize=20_000)
def _factored(polynomial: PolyElement) -> Factored:
    content, polynomial = polynomial.primitive()
    if polynomial.is_ground:
        return Factored(sp.QQ.to_sympy(content * polynomial.LC), [])
    number = sp.QQ.to_sympy(content)
    whole = Factored(number, [(polynomial, 1)])
    degrees = polynomial.degrees()
    if max(degrees) > _HIGHEST_DEGREE or len(polynomial) > _MOST_TERMS:
        return whole
    if 1 in degrees:
        a, b = (polynomial.coeff_wrt(degrees.index(1), k) for k in (0, 1))
        if len(a) < 2 or len(b) < 2:
            return whole
        shared = a.gcd(b)
        if shared.is_ground:
            return whole
        first = _factored(shared)
        second = _factored(polynomial.quo(shared))
        return Factored(number * first.number * second.number, first.factors + second.factors)
    if len(polynomial) > _MOST_TERMS_IN_GENERAL:
        return whole
    scale, factors = polynomial.factor_list()
    primitives = []
    for factor, times in factors:
        content, primitive = factor.primitive()
        scale *= content**times
        primitives.append((primitive, times))
    return Factored(number * sp.QQ.to_sympy(scale), primitives)
