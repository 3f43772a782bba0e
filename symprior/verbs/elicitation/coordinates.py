"""A coordinate t on the whole line for each parameter, so that equal steps suit every scale.

    the line   unit · t
    (a, ∞)     a + eᵗ
    (-∞, b)    b - e⁻ᵗ
    (a, b)     a + (b - a)/(1 + e⁻ᵗ)

Where the beliefs lie far from 0 for their spread, a location is measured from one of them. The
numbers that the beliefs mention also suggest where a search should start, and how far it must go.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, S, Symbol

from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.evaluation.floats.evaluator import Floats
from symprior.syntax.numbers import number
from symprior.verbs.elicitation.beliefs import Belief, as_float, deviations_of, places_of, width_of
from symprior.verbs.elicitation.candidates import Candidates, Values
from symprior.verbs.elicitation.solver import Array

FAR = 1000  # spreads from 0, beyond which a place loses too many digits

_ZERO = 1e-13  # a coordinate on the line that is 0, but for the solver's error
_ROUND = 1e-11  # the same, relative to a value of six digits
_NUDGE = 0.1  # of a coordinate, to see how far its parameter moves


class _Grid(NamedTuple):
    step: float
    reach: float  # beyond the guesses


_FINE = _Grid(step=0.5, reach=26.0)
_COARSE = _Grid(step=1.0, reach=10.0)


class Frame(NamedTuple):
    """Where the beliefs lie, and on what scale."""

    origin: Expr  # 0, unless they are far from it and the family can follow them
    places: list[float]  # from that origin
    spread: float


def frame_of(beliefs: Sequence[Belief], family: Candidates) -> Frame:
    places = places_of(beliefs) or [S.Zero]
    distance = abs(as_float(places[0]))
    if deviations := deviations_of(beliefs):
        spread = deviations[0]
    else:
        spread = width_of(places) or distance or 1.0
    if distance > FAR * spread and family.locations:
        return Frame(places[0], [as_float(place - places[0]) for place in places], spread)
    return Frame(S.Zero, [as_float(place) for place in places], spread)


class Coordinates:
    """`is_slow` says that each point costs a quadrature, so that few should be tried."""

    def __init__(self, family: Candidates, frame: Frame, is_slow: bool) -> None:
        domain = family.prior.domain
        self.parameters = family.parameters
        self.is_slow = is_slow
        self.constants: dict[Expr, Any] = {}  # that every evaluation shares
        self.origins: Values = {}
        if frame.origin != 0:
            self.origins = dict.fromkeys(family.locations, frame.origin)
        self.ranges = {p: domain[p] for p in self.parameters}
        # The numbers that end a range are not measured from the origin, so `Misses` tests them.
        self.ranges |= {p: Range() for p in self.origins if not domain[p].symbols}
        self.units = dict.fromkeys(self.parameters, 1.0)
        for p, where in self.ranges.items():
            if where.is_line and (domain[family.variable].is_line or p in family.locations):
                self.units[p] = frame.spread
        self.guesses = [self._guesses(p, frame) for p in self.parameters]

    def _guesses(self, p: Symbol, frame: Frame) -> list[float]:
        """Coordinates to start from, on the scales that the beliefs mention."""
        where = self.ranges[p]
        if where.is_line:
            return _guesses_on_the_line(frame, self.units[p])
        if where.lower.is_infinite or where.upper.is_infinite:
            return _guesses_of_a_logarithm(frame, self.is_slow)
        return [-2.0, 0.0, 2.0]

    def axes(self) -> list[Array]:
        """Coordinates to scan: close together around the guesses, and then far beyond them."""
        step, reach = _COARSE if self.is_slow else _FINE
        axes = []
        for where, guesses in zip(self.ranges.values(), self.guesses, strict=True):
            if where.is_line:
                close = np.add.outer(guesses, step * np.arange(-4, 5)).ravel()
                beyond = np.sinh(np.arange(step, reach, 2 * step))
            else:
                close = np.arange(guesses[0] - 4 * step, guesses[-1] + 5 * step, step)
                beyond = np.arange(6 * step, reach, 2 * step)
            axis = np.concatenate([guesses[0] - beyond, close, guesses[-1] + beyond])
            axes.append(np.unique(np.round(2 * axis / step) * step / 2))
        return axes

    def columns(self, points: Array) -> dict[Symbol, Array]:
        """Each parameter, measured from its origin, at a row of coordinates for each point."""
        columns: dict[Symbol, Array] = {}
        for (p, where), t in zip(self.ranges.items(), points.T, strict=True):
            if where.is_line:
                columns[p] = self.units[p] * t
            elif where.upper.is_infinite:
                columns[p] = self._end(where.lower, columns) + np.exp(t)
            elif where.lower.is_infinite:
                columns[p] = self._end(where.upper, columns) - np.exp(-t)
            else:
                lower, upper = self._end(where.lower, columns), self._end(where.upper, columns)
                columns[p] = _between(lower, upper, t)
        return columns

    def _end(self, end: Expr, earlier: dict[Symbol, Array]) -> Array | float:
        if free(end):
            return Floats(earlier, self.constants).value(end).value
        return as_float(end)

    def values_at(self, point: Array) -> Values:
        """The parameters, each measured from its origin."""
        values = {}
        for (p, column), t in zip(self.columns(point[None]).items(), point, strict=True):
            if self.ranges[p].is_line and abs(t) <= _ZERO:
                values[p] = S.Zero
            else:
                values[p] = _as_rational(float(column[0]))
        return values

    def scales_at(self, point: Array) -> dict[Symbol, float]:
        """How far each parameter moves for a unit of its coordinate."""
        columns = self.columns(np.vstack([point, point + _NUDGE * np.eye(len(point))]))
        return {
            p: (1 / _NUDGE) * abs(float(column[k] - column[0]))
            for k, (p, column) in enumerate(columns.items(), 1)
        }

    def absolute(self, values: Values) -> Values:
        """The parameters, measured from 0."""
        return values | {p: values[p] + origin for p, origin in self.origins.items()}


def _between(lower: Array | float, upper: Array | float, t: Array) -> Array:
    """The logistic function, from the nearer end, so that the distance to it keeps its digits."""
    from_below = lower + (upper - lower) / (1 + np.exp(-t))
    from_above = upper - (upper - lower) / (1 + np.exp(t))
    return np.where(t < 0, from_below, from_above)


def _guesses_on_the_line(frame: Frame, unit: float) -> list[float]:
    """A location lies among the places, or below them, or it is that of their logarithms."""
    places = frame.places
    guesses = {0.0, *(place / unit for place in (*places, min(places) - frame.spread))}
    if unit == 1:
        guesses |= {math.log(place) for place in places if place > 0}
    return sorted(guesses)


def _guesses_of_a_logarithm(frame: Frame, is_slow: bool) -> list[float]:
    """A positive parameter may be a shape, a scale, a rate, a variance or a precision."""
    _, places, spread = frame
    scales = (*places, spread, *(1 - place for place in places if 0.9 < place < 1))
    tries = {0.3, 1.5, 6.0, *(abs(scale) ** k for scale in scales if scale for k in (1, -1))}
    if not is_slow:
        least = min(map(abs, places)) / 2 or 1
        tries |= {spread**2, spread**-2, 0.03, 40.0, least, 3 * spread}
    one_for_each_octave = {round(1.5 * math.log(v)): math.log(v) for v in sorted(tries)}
    return sorted(one_for_each_octave.values())


def _as_rational(value: float) -> Expr:
    """A value that is round to within the solver's error is meant to be round."""
    if not math.isfinite(value):
        return S.Zero
    short = float(f"{value:.6g}")
    if abs(short - value) <= _ROUND * abs(value):
        return number(repr(short))
    return number(repr(value))
