"""What an observed float means: the decimal that it prints as, so that 0.1 is 1/10.

A float that needs 16 or 17 digits may instead be a simple fraction, such as 1/3. `exact` is the
definition, and `Decimals` finds the same numbers for a whole array at once.

For that, each float x is scaled to x·10^(-e) in [10¹⁶, 10¹⁷). The product is held as a pair of
floats (Dekker's method), which gives its whole part and its remainder. A decimal of 17, 16 or 15
digits is a multiple of 1, 10 or 100 there, and it rounds to x if it lies within half the gap
between x and the next float. Decimals of 15 digits are further apart than floats are, so a shorter
one that rounds to x is that one without its trailing zeros. The few floats that this leaves in
doubt go through the definition.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import sympy as sp

from symprior.evaluation.floats.exact_errors import product_and_error

Array = np.ndarray

_DENOMINATOR = 1000  # the largest of a simple fraction
_FRACTIONS_BELOW = 1000  # larger floats are so far apart that some would be fractions by chance
_SHORT = 10**15  # mantissas below this have at most 15 digits, and are taken as typed
_REACH = 280  # powers of ten within which the arithmetic on pairs of floats cannot overflow
_MARGIN = 1e-9  # in units of the 17th digit, and far above the error of that arithmetic


def exact(value: float) -> sp.Rational:
    """The shortest decimal that rounds to this float, or a simple fraction that does."""
    numerator, denominator, exponent = _parts(float(value))
    return sp.Rational(numerator, denominator) * sp.Integer(10) ** exponent


def _parts(value: float) -> tuple[int, int, int]:
    """(p, q, e) for the number (p/q)·10^e."""
    negative, digits, exponent = Decimal(repr(value)).as_tuple()
    mantissa = int("".join(map(str, digits)))
    if mantissa >= _SHORT and abs(value) < _FRACTIONS_BELOW:
        simple = Fraction(value).limit_denominator(_DENOMINATOR)
        if float(simple) == value:
            return simple.numerator, simple.denominator, 0
    if negative:
        mantissa = -mantissa
    return mantissa, 1, int(exponent)


@dataclass
class Decimals:
    """The numbers (numerators/denominators)·10^exponents, in arrays of machine integers."""

    numerators: Array
    denominators: Array
    exponents: Array

    @staticmethod
    def of(values: Array) -> "Decimals":
        denominators = np.ones(len(values), np.int16)
        if np.all((values == np.rint(values)) & (np.abs(values) < 2**53)):
            return Decimals(values.astype(np.int64), denominators, np.zeros_like(denominators))
        sizes = np.abs(values)
        numerators, exponents, unsure = _shortest(sizes)
        is_long = numerators % 100 != 0  # it needs the 16th or the 17th digit
        candidates = np.flatnonzero(is_long & (sizes < _FRACTIONS_BELOW))
        for places, tops, bottoms in _simple_fractions(sizes, candidates):
            numerators[places] = tops
            denominators[places] = bottoms
            exponents[places] = 0
        if np.any(unsure):
            distinct, which = np.unique(sizes[unsure], return_inverse=True)
            parts = np.array([_parts(size) for size in distinct.tolist()])[which]
            numerators[unsure], denominators[unsure], exponents[unsure] = parts.T
        return Decimals(np.where(values < 0, -numerators, numerators), denominators, exponents)

    def as_multiples(self) -> tuple[Array, Fraction]:
        """An array of Python integers, and the unit that they are multiples of."""
        least, most = int(self.exponents.min()), int(self.exponents.max())
        multiples = self.numerators.astype(object)
        common = 1
        if most > least:
            powers = np.array([10**k for k in range(most - least + 1)], dtype=object)
            multiples *= powers[self.exponents - least]
        if np.any(self.denominators > 1):
            common = math.lcm(*np.unique(self.denominators).tolist())
            multiples *= common // self.denominators.astype(object)
        return multiples, Fraction(10) ** least / common


class _Shortest(NamedTuple):
    mantissas: Array  # of 17 digits, with trailing zeros where fewer are enough
    exponents: Array
    unsure: Array  # for a tie or an extreme size


def _shortest(sizes: Array) -> _Shortest:
    unsure = ~((sizes > 10.0**-_REACH) & (sizes < 10.0**_REACH))
    sizes = np.where(unsure, 1.5, sizes)  # any size will do, that cannot overflow
    unsure |= np.frexp(sizes)[0] == 0.5  # the next float below is nearer than the next above
    exponents = np.floor(np.log10(sizes)).astype(np.int16) - 16
    high, low = _powers_of_ten()[:, _REACH + 17 - exponents]
    scaled, remainder = product_and_error(sizes, high)
    remainder += sizes * low
    whole = scaled.astype(np.int64) + np.floor(remainder).astype(np.int64)
    remainder -= np.floor(remainder)
    unsure |= (whole < 10**16) | (whole >= 10**17)
    half_gap = np.spacing(sizes) / 2 * high
    mantissas = whole
    tied = np.zeros_like(unsure)
    for step in (1, 10, 100):  # 17, 16 and 15 digits: the last that rounds to the float wins
        below = whole % step
        excess = below + remainder
        distance = np.minimum(excess, step - excess)
        fits = distance < half_gap
        rounds_up = excess > step / 2
        mantissas = np.where(fits, whole - below + step * rounds_up, mantissas)
        tied = np.where(fits, np.abs(excess - step / 2) < _MARGIN, tied)
        unsure |= np.abs(distance - half_gap) < _MARGIN
    return _Shortest(mantissas, exponents, unsure | tied)


@cache
def _powers_of_ten() -> Array:
    """Each as a float and what that float leaves over."""
    powers = [Fraction(10) ** k for k in range(-_REACH - 17, _REACH + 18)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in powers]).T


def _simple_fractions(sizes: Array, places: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Those of the places that hold one, with its numerator and denominator.

    So close a fraction is a convergent of the continued fraction [a₀; a₁, a₂, ...], and their
    denominators are qₖ = aₖ qₖ₋₁ + qₖ₋₂.
    """
    rest = sizes[places]
    bottom = np.ones(len(places))
    earlier = np.zeros(len(places))
    while len(places):
        with np.errstate(divide="ignore", over="ignore"):
            rest = 1 / (rest - np.floor(rest))
            bottom, earlier = np.floor(rest) * bottom + earlier, bottom
        small = np.flatnonzero(bottom <= _DENOMINATOR)
        places, rest, bottom, earlier = (each[small] for each in (places, rest, bottom, earlier))
        top = np.rint(sizes[places] * bottom)
        hit = top / bottom == sizes[places]
        yield places[hit], top[hit], bottom[hit]
