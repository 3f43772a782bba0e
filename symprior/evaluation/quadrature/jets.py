"""Bounds on a function over a cell, together with bounds on its slope.

This is forward differentiation in interval arithmetic: g(f) has the range g(F) and the slope g'(F)
· F', where F and F' bound f and its slope. A constant has the very object `ZERO` as its slope,
which spares its share of the work.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import add

import numpy as np
import sympy as sp

from symprior.evaluation.quadrature.intervals import ZERO, Interval, exactly
from symprior.special.record import Record
from symprior.special.rounding import Array

_STEP = 1e-6  # of a central difference, as a share of the argument
_DOMINANT = 700  # a term that leads by so much in the logarithm is the whole sum


@dataclass(slots=True, eq=False, repr=False)
class Jet:
    range: Interval
    slope: Interval  # unknown across a jump

    @staticmethod
    def constant(values: Array) -> "Jet":
        return Jet(exactly(values), ZERO)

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

    def __abs__(self) -> "Jet":
        turned = self.slope.where(self.range.low > 0, -self.slope)
        return Jet(abs(self.range), turned.unless(self.range.holds_zero))

    def __pow__(self, n: int) -> "Jet":
        rate = exactly(np.float64(n)) * _whole_power(self.range, n - 1)
        return Jet(_whole_power(self.range, n), rate * self.slope)

    def exp(self) -> "Jet":
        size = self.range.exp()
        return Jet(size, size * self.slope)

    def log(self) -> "Jet":
        """log|f|."""
        return Jet(abs(self.range).log(), self.slope * self.range.reciprocal())

    def where(self, chosen: Array, other: "Jet") -> "Jet":
        return Jet(self.range.where(chosen, other.range), self.slope.where(chosen, other.slope))


def _whole_power(base: Interval, n: int) -> Interval:
    if n % 2 == 0:
        base = abs(base)
    power = Interval(base.low ** abs(n), base.high ** abs(n))
    if n < 0:
        return power.reciprocal()
    return power


def larger(a: Jet, b: Jet) -> Jet:
    size = Interval(np.maximum(a.range.low, b.range.low), np.maximum(a.range.high, b.range.high))
    second = b.slope.unless(~np.greater_equal(b.range.low, a.range.high))
    return Jet(size, a.slope.where(a.range.low >= b.range.high, second))


def circular(function: type, angle: Jet) -> Jet:
    """sin, cos or tan."""
    sine = _sine(angle.range)
    cosine = _sine(angle.range + exactly(np.pi / 2))
    if function is sp.sin:
        return Jet(sine, cosine * angle.slope)
    if function is sp.cos:
        return Jet(cosine, -sine * angle.slope)
    tangent = Interval(np.tan(angle.range.low), np.tan(angle.range.high))
    return Jet(tangent.unless(cosine.holds_zero), (cosine * cosine).reciprocal() * angle.slope)


def _sine(angle: Interval) -> Interval:
    def reaches(phase: float) -> Array:
        first, last = ((end - phase) / (2 * np.pi) for end in (angle.low, angle.high))
        return ~np.greater(np.ceil(first), last)

    ends = Interval.around(np.sin(angle.low), np.sin(angle.high))
    low = np.where(reaches(-np.pi / 2), -1, ends.low)
    high = np.where(reaches(np.pi / 2), 1, ends.high)
    return Interval(low, high)


def by_corners(function: Callable[..., Array], record: Record, arguments: list[Jet]) -> Jet:
    """A function with at most one turn in each argument has its extremes at the ends or there."""
    corners = list(product(*(_extremes(a, record.floats.turning_point) for a in arguments)))
    size = Interval.around(*(function(*corner) for corner in corners))
    slope = ZERO
    for k, argument in enumerate(arguments):
        if argument.slope is not ZERO:
            rates = [_rate(function, corner, k) for corner in corners]
            slope = slope + Interval.around(*rates) * argument.slope
    if record.first_pole is None:
        return Jet(size, slope)
    last = arguments[-1].range
    has_pole = np.ceil(last.low) <= np.minimum(last.high, record.first_pole)
    return Jet(Interval(size.low, np.inf).where(has_pole, size), slope.unless(has_pole))


def _extremes(argument: Jet, turn: float) -> list[Array]:
    low, high = argument.range.low, argument.range.high
    if argument.slope is ZERO:
        return [low]
    return [low, np.clip(turn, low, high), high]


def _rate(function: Callable[..., Array], arguments: tuple[Array, ...], k: int) -> Array:
    """The derivative in argument k."""
    step = _STEP * np.where(arguments[k] == 0, 1, np.abs(arguments[k]))
    before, after = (
        function(*arguments[:k], arguments[k] + move, *arguments[k + 1 :]) for move in (-step, step)
    )
    return (after - before) / (2 * step)


def log_of_product(logs: list[Jet]) -> Jet:
    """A factor that is 0 on a whole cell settles it, whatever the others are."""
    total = reduce(add, logs)
    zero = reduce(np.logical_or, (log.range.high == -np.inf for log in logs))
    if np.any(zero):
        return Jet.constant(-np.inf).where(zero, total)
    return total


def log_of_positive_sum(a: Jet, b: Jet) -> Jet:
    """The slope of log(eᵃ + eᵇ) is an average of theirs, weighted by their shares."""
    size = Interval(
        np.logaddexp(a.range.low, b.range.low), np.logaddexp(a.range.high, b.range.high)
    )

    def average(log_odds: Array) -> Interval:
        first, second = (exactly(1 / (1 + np.exp(way * log_odds))) for way in (-1, 1))
        return first * a.slope + second * b.slope

    lead = a.range + -b.range
    slope = a.slope.where(lead.low > _DOMINANT, average(lead.low) | average(lead.high))
    return Jet(size, b.slope.where(lead.high < -_DOMINANT, slope))


def log_of_one_plus(w: Jet) -> Jet:
    low, high = w.range.low, w.range.high
    size = Interval(np.log1p(low), np.log1p(high))
    return Jet(size, w.slope * Interval(1 / (1 + high), 1 / (1 + low)))
