"""What an observed float means: the decimal that it prints as, so that 0.1 is 1/10.

A float that needs 16 or 17 digits may instead be a simple fraction, such as 1/3. `exact` is the
definition, and `Decimals` finds the same numbers for a whole array at once.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy as sp

Array = Any
_DENOMINATOR = 1000  # the largest of a simple fraction
_FRACTIONS_BELOW = 1000  # larger floats are so far apart that some would be fractions by chance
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
    if mantissa >= 10**15 and abs(value) < _FRACTIONS_BELOW:
        simple = Fraction(value).limit_denominator(_DENOMINATOR)
        if float(simple) == value:
            return simple.numerator, simple.denominator, 0
    return -mantissa if negative else mantissa, 1, int(exponent)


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
        long = np.flatnonzero((numerators % 100 != 0) & (sizes < _FRACTIONS_BELOW))
        for places, tops, bottoms in _simple_fractions(sizes, long):
            numerators[places], denominators[places], exponents[places] = tops, bottoms, 0
        if np.any(unsure):
            distinct, which = np.unique(sizes[unsure], return_inverse=True)
            parts = np.array([_parts(size) for size in distinct.tolist()])[which]
            numerators[unsure], denominators[unsure], exponents[unsure] = parts.T
        return Decimals(np.where(values < 0, -numerators, numerators), denominators, exponents)

    def as_multiples(self) -> tuple[Array, Fraction]:
        """An array of Python integers, and the unit that they are multiples of."""
        least, most = int(self.exponents.min()), int(self.exponents.max())
        multiples, common = self.numerators.astype(object), 1
        if most > least:
            powers = np.array([10**k for k in range(most - least + 1)], dtype=object)
            multiples *= powers[self.exponents - least]
        if np.any(self.denominators > 1):
            common = math.lcm(*np.unique(self.denominators).tolist())
            multiples *= common // self.denominators.astype(object)
        return multiples, Fraction(10) ** least / common


def _shortest(sizes: Array) -> tuple[Array, Array, Array]:
    """17-digit mantissas with their exponents, and where a tie or an extreme leaves them unsure."""
    unsure = ~((sizes > 10.0**-_REACH) & (sizes < 10.0**_REACH))
    sizes = np.where(unsure, 1.5, sizes)
    unsure |= np.frexp(sizes)[0] == 0.5  # the next float below is nearer than the next above
    exponents = np.floor(np.log10(sizes)).astype(np.int16) - 16
    high, low = _powers_of_ten()[:, _REACH + 17 - exponents]
    scaled, remainder = _exact_product(sizes, high)
    remainder += sizes * low
    whole = scaled.astype(np.int64) + np.floor(remainder).astype(np.int64)
    remainder -= np.floor(remainder)
    unsure |= (whole < 10**16) | (whole >= 10**17)
    half_gap = np.spacing(sizes) / 2 * high
    mantissas, tied = whole, unsure
    for step in (1, 10, 100):  # 17, 16 and 15 digits: the last that rounds to the float wins
        below = whole % step
        excess = below + remainder
        distance = np.minimum(excess, step - excess)
        fits = distance < half_gap
        mantissas = np.where(fits, whole - below + step * (excess > step / 2), mantissas)
        tied = np.where(fits, np.abs(excess - step / 2) < _MARGIN, tied)
        unsure |= np.abs(distance - half_gap) < _MARGIN
    return mantissas, exponents, unsure | tied


@cache
def _powers_of_ten() -> Array:
    """Each as a float and what that float leaves over."""
    powers = [Fraction(10) ** k for k in range(-_REACH - 17, _REACH + 18)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in powers]).T


def _exact_product(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded product and its error, by Dekker's method."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(x: Array) -> tuple[Array, Array]:
    spread = x * (2**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _simple_fractions(sizes: Array, places: Array) -> list[tuple[Array, Array, Array]]:
    """Those of the places that hold one, with its two parts, by continued fractions."""
    found = []
    rest = sizes[places]
    bottom, earlier = np.ones(len(places)), np.zeros(len(places))
    while len(places):
        with np.errstate(divide="ignore", over="ignore"):
            rest = 1 / (rest - np.floor(rest))
            bottom, earlier = np.floor(rest) * bottom + earlier, bottom
        small = np.flatnonzero(bottom <= _DENOMINATOR)
        places, rest, bottom, earlier = places[small], rest[small], bottom[small], earlier[small]
        top = np.rint(sizes[places] * bottom)
        hit = top / bottom == sizes[places]
        found.append((places[hit], top[hit], bottom[hit]))
    return found
