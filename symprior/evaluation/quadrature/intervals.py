"""Interval arithmetic on arrays. An end that is NaN stands for any number.

`a & b` is the intersection, and `a | b` the smallest interval that holds both. The bounds only
guide a search, so they are not rounded outwards.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from symprior.special.rounding import Array

_LARGEST_FLOAT = 1e308
_SMALLEST_FLOAT = 5e-324


@dataclass(slots=True, eq=False, repr=False)
class Interval:
    low: Array
    high: Array

    @staticmethod
    def around(*values: Array) -> "Interval":
        return Interval(reduce(np.minimum, values), reduce(np.maximum, values))

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __mul__(self, other: "Interval") -> "Interval":
        others = other._ends()
        return Interval.around(*(a * b for a in self._ends() for b in others))

    def _ends(self) -> tuple[Array, ...]:
        if self.low is self.high:
            return (self.low,)
        return self.low, self.high

    def __abs__(self) -> "Interval":
        least = np.maximum(np.maximum(self.low, -self.high), 0)
        return Interval(least, np.maximum(-self.low, self.high))

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    def __or__(self, other: "Interval") -> "Interval":
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    @property
    def holds_zero(self) -> Array:
        return ~((self.low > 0) | (self.high < 0))

    def reciprocal(self) -> "Interval":
        return Interval(1 / self.high, 1 / self.low).unless(self.holds_zero)

    def exp(self) -> "Interval":
        return Interval(np.exp(self.low), np.exp(self.high))

    def log(self) -> "Interval":
        """Of a size that may have overflowed or underflowed."""
        low = np.minimum(self.low, _LARGEST_FLOAT)
        return Interval(np.log(low), np.log(self.high + _SMALLEST_FLOAT))

    def where(self, chosen: Array, other: "Interval") -> "Interval":
        """This one where `chosen`, and the other elsewhere."""
        return Interval(
            np.where(chosen, self.low, other.low), np.where(chosen, self.high, other.high)
        )

    def unless(self, unknown: Array) -> "Interval":
        if np.any(unknown):
            return UNKNOWN.where(unknown, self)
        return self


def exactly(value: Array) -> Interval:
    return Interval(value, value)


ZERO = exactly(np.float64(0))
UNKNOWN = exactly(np.float64("nan"))
