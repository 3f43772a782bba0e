"""Interval arithmetic on arrays, with the slope beside the value. NaN stands for any number."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from symprior.evaluation.arrays.functions import Array


@dataclass(slots=True)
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
        ends = [self.low] if self.low is self.high else [self.low, self.high]
        others = [other.low] if other.low is other.high else [other.low, other.high]
        return Interval.around(*(a * b for a in ends for b in others))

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
        return Interval(np.log(np.minimum(self.low, 1e308)), np.log(self.high + 5e-324))

    def where(self, chosen: Array, other: "Interval") -> "Interval":
        return Interval(
            np.where(chosen, self.low, other.low), np.where(chosen, self.high, other.high)
        )

    def unless(self, unknown: Array) -> "Interval":
        return UNKNOWN.where(unknown, self) if np.any(unknown) else self


def exactly(value: Array) -> Interval:
    return Interval(value, value)


ZERO, UNKNOWN = exactly(np.float64(0)), exactly(np.float64("nan"))


@dataclass(slots=True)
class Jet:
    """Bounds on a function over a cell, and on its slope, which is unknown across a jump."""

    range: Interval
    slope: Interval

    def __add__(self, other: "Jet") -> "Jet":
        return Jet(self.range + other.range, self.slope + other.slope)

    def __neg__(self) -> "Jet":
        return Jet(-self.range, -self.slope)

    def __mul__(self, other: "Jet") -> "Jet":
        if other.slope is ZERO:
            return Jet(self.range * other.range, self.slope * other.range)
        if self.slope is ZERO:
            return other * self
        return Jet(self.range * other.range, self.slope * other.range + self.range * other.slope)

    def exp(self) -> "Jet":
        size = self.range.exp()
        return Jet(size, size * self.slope)

    def log(self) -> "Jet":
        """log|f|."""
        return Jet(abs(self.range).log(), self.slope * self.range.reciprocal())

    def where(self, chosen: Array, other: "Jet") -> "Jet":
        return Jet(self.range.where(chosen, other.range), self.slope.where(chosen, other.slope))
