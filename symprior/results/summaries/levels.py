"""Modes, and regions of highest density: the sets {x : f(x) ≥ c}, with point masses first."""

from collections.abc import Callable

import numpy as np

from symprior.evaluation.arrays.functions import Array
from symprior.results.summaries.table import Table

Region = list[tuple[float, float]]

_FLAT = 1e-9  # heights whose logarithms are so near are the same
_POSITIONS = np.linspace(0, 1, 9)


class Profile:
    """The density between places on which it is monotone, from left to right."""

    def __init__(self, table: Table) -> None:
        self.table = table
        t = table.start[:, None] + (table.end - table.start)[:, None] * _POSITIONS
        cell = np.repeat(np.arange(len(t)), len(_POSITIONS) - 1)
        start, end = t[:, :-1].ravel(), t[:, 1:].ravel()
        rises = [self._slope(cell, place) > 0 for place in (start, end)]
        (turning,) = np.nonzero(rises[0] != rises[1])
        turns = _zeros(lambda t: self._slope(cell[turning], t), start[turning], end[turning])
        self.cell = np.insert(cell, turning + 1, cell[turning])
        self.start, self.end = np.insert(start, turning + 1, turns), np.insert(end, turning, turns)
        self.heights = np.array([table.height(self.cell, t) for t in (self.start, self.end)])
        self.places = np.array([self._x(self.cell, t) for t in (self.start, self.end)])
        self._reach_anchors()

    def _slope(self, cell: Array, t: Array) -> Array:
        return self.table.curves.log(self.table.span[cell], t, 1) - 1

    def _x(self, cell: Array, t: Array) -> Array:
        return self.table.curves.x(self.table.span[cell], t)

    def _reach_anchors(self) -> None:
        """Next to an anchor, a stretch with no mass to speak of was left out."""
        table, curves = self.table, self.table.curves
        piece = table.piece[self.cell]
        width = np.ptp(table.quantile(np.array([0.25, 0.75])))
        self.at_anchor = np.zeros(self.heights.shape, bool)
        for own in (np.flatnonzero(piece == k) for k in np.unique(piece)):
            side, k = (0, own[0]) if curves.way[piece[own[0]]] > 0 else (1, own[-1])
            anchor = curves.anchor[piece[k]]
            if not table.integer and abs(self.places[side, k] - anchor) <= 1e-12 * width:
                self.places[side, k], self.at_anchor[side, k] = anchor, True

    def summit(self) -> float:
        best = np.unravel_index(np.argmax(self.heights), self.heights.shape)
        is_level = self.heights >= self.heights[best] - 1e-12 * max(1, abs(self.heights[best]))
        anchors = self.places[is_level & self.at_anchor]
        return float(anchors.min() if len(anchors) else self.places[best])

    def above(self, level: float) -> Region:
        is_high = self.heights >= level
        (crossed,) = np.nonzero(is_high[0] != is_high[1])
        cell, places = self.cell[crossed], self.places.copy()
        t = _zeros(
            lambda t: self.table.height(cell, t) - level, self.start[crossed], self.end[crossed]
        )
        places[is_high[0, crossed].astype(int), crossed] = self._x(cell, t)
        lows, highs = places[:, is_high.any(axis=0)]
        return merged(lows, highs, gap=0.0)


def _zeros(function: Callable[[Array], Array], start: Array, end: Array) -> Array:
    """A zero between each start and end, by false position with the Illinois rule."""
    first, last = function(start), function(end)
    for _ in range(60):
        is_done = (np.abs(end - start) <= 4e-16 * np.abs(end)) | (np.abs(last) < 1e-14)
        if is_done.all():
            break
        middle = np.where(is_done, end, end - last * (end - start) / (last - first))
        value = function(middle)
        has_crossed = value * last < 0
        start, first = np.where(has_crossed, end, start), np.where(has_crossed, last, first / 2)
        end, last = middle, value
    return end


def merged(lows: Array, highs: Array, gap: float) -> Region:
    """Intervals that touch, or are at most `gap` apart, as one."""
    if not len(lows):
        return []
    order = np.argsort(lows, kind="stable")
    lows, highs = lows[order], np.maximum.accumulate(highs[order])
    is_first = np.append(True, lows[1:] - highs[:-1] > gap + 2e-14 * np.abs(lows[1:]))
    is_last = np.append(is_first[1:], True)
    return list(zip(lows[is_first].tolist(), highs[is_last].tolist(), strict=True))


def mode(table: Table) -> float:
    """The heaviest point mass, if there is one."""
    if len(table.points) and not table.integer:
        return _heaviest(table.points, table.point_logs)
    if not table.integer:
        return Profile(table).summit()
    places = table.points
    if len(table.span):
        places = np.append(places, np.floor(Profile(table).summit()) + np.arange(2))
    return _heaviest(places, table.log_density(places))


def _heaviest(places: Array, logs: Array) -> float:
    return float(places[logs >= logs.max() - 1e-13].min())


def region(table: Table, mass: float) -> Region:
    by_weight = np.argsort(-np.round(table.point_logs, 12), kind="stable")
    held = np.cumsum(np.exp(table.point_logs[by_weight]))
    is_enough = len(held) and held[-1] >= mass * (1 - 1e-12)
    if not len(table.span) or (is_enough and not table.integer):
        points = table.points[by_weight[: np.searchsorted(held, mass * (1 - 1e-12)) + 1]]
        return merged(points, points, gap=float(table.integer))
    return _Search(table).holding(mass)


class _Search:
    def __init__(self, table: Table) -> None:
        self.table, self.profile = table, Profile(table)

    def at(self, level: float) -> Region:
        table = self.table
        lows, highs = np.reshape(self.profile.above(level), (-1, 2)).T
        points = table.points
        if table.integer:
            lows, highs = np.ceil(lows), np.floor(highs)
            points = points[table.point_logs >= level]
        return merged(np.append(lows, points), np.append(highs, points), float(table.integer))

    def mass_outside(self, found: Region) -> float:
        """From the gaps, which keeps its digits when the region holds nearly all."""
        if not found:
            return 1.0
        table, (lows, highs) = self.table, np.transpose(found)
        below = table.tail(lows, above=False) - np.isin(lows, table.points) * self._mass_at(lows)
        if table.integer:
            below = table.tail(lows - 1, above=False)
        gaps = below[1:] - table.tail(highs[:-1], above=False)
        return float(below[0] + gaps.sum() + table.tail(highs[-1:], above=True)[0])

    def _mass_at(self, places: Array) -> Array:
        return np.exp(np.minimum(self.table.log_density(places), 0))

    def holding(self, mass: float) -> Region:
        from scipy.optimize import brentq  # slow to import

        heights = np.append(self.profile.heights, self.table.point_logs)
        level = brentq(
            lambda level: self.mass_outside(self.at(level)) - (1 - mass),
            heights.min() - 1,
            heights.max() + 1,
            xtol=1e-12,
            maxiter=500,
        )
        found = self.at(level)
        if self.table.integer:
            return found if self.mass_outside(found) <= 1 - mass else self.at(level - 3e-12)
        if abs(self.mass_outside(found) - (1 - mass)) < 1e-9 * min(mass, 1 - mass):
            return found
        return self._on_a_plateau(self.at(level + _FLAT), self.at(level - _FLAT), mass)

    def _on_a_plateau(self, inner: Region, outer: Region, mass: float) -> Region:
        """Where the density is flat at the level, any part of it will do: it is filled in turn."""
        from scipy.optimize import brentq

        def filled(end: float) -> Region:
            parts = [*inner, *((low, min(high, end)) for low, high in outer if low < end)]
            lows, highs = np.reshape(parts, (-1, 2)).T
            return merged(lows, highs, gap=0.0)

        first, last = outer[0][0], outer[-1][1]
        if inner and self.mass_outside(inner) <= 1 - mass:
            return inner
        end = brentq(
            lambda end: self.mass_outside(filled(end)) - (1 - mass),
            first,
            last,
            xtol=1e-14 * (last - first),
        )
        return filled(end)
