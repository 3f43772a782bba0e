"""A density as segments on which it is monotone, and so its summit and its level sets.

Each cell of a table is cut into eight segments, and once more wherever the slope of log f changes
sign across one. The highest point is then an end of a segment. A level c is crossed at most once
in each segment, so {x : log f(x) ≥ c} takes one zero for each segment whose ends lie either side.
"""

from collections.abc import Callable

import numpy as np

from symprior.results.summaries.table import Table
from symprior.special.rounding import Array

Region = list[tuple[float, float]]

_LEFT, _RIGHT = 0, 1
_CUTS = np.linspace(0, 1, 9)
_NEXT_TO = 1e-12  # a distance from an anchor, relative to the interquartile range
_LEVEL = 1e-12  # logarithms of heights that are so near, relative to their size, are the same
_TOUCHING = 2e-14  # a gap, relative to its place, that only rounding has opened
_MOST_STEPS = 60


class Profile:
    """The segments from left to right. `heights` and `places` have a row for each end."""

    def __init__(self, table: Table) -> None:
        self.spread = table.spread
        self.cell, self.start, self.end = self._segments()
        ends = (self.start, self.end)
        self.heights = np.array([self.spread.height(self.cell, t) for t in ends])
        self.places = np.array([self.spread.x(self.cell, t) for t in ends])
        self.is_at_anchor = np.zeros(self.places.shape, bool)
        if not table.integer:
            self._reach_anchors(within=_NEXT_TO * table.interquartile_range())

    def _segments(self) -> tuple[Array, Array, Array]:
        """The cell of each, and t at its start and its end."""
        cells, slope = self.spread.cells, self.spread.slope
        t = cells.start[:, None] + (cells.end - cells.start)[:, None] * _CUTS
        cell = np.repeat(np.arange(len(t)), len(_CUTS) - 1)
        start, end = t[:, :-1].ravel(), t[:, 1:].ravel()
        turning = np.flatnonzero((slope(cell, start) > 0) != (slope(cell, end) > 0))
        turns = _zeros(lambda t: slope(cell[turning], t), start[turning], end[turning])
        return (
            np.insert(cell, turning + 1, cell[turning]),
            np.insert(start, turning + 1, turns),
            np.insert(end, turning, turns),
        )

    def _reach_anchors(self, within: float) -> None:
        """Next to an anchor, a stretch with no mass to speak of was left out."""
        curves = self.spread.curves
        pieces = self.spread.piece[self.cell]
        for piece in np.unique(pieces):
            own = np.flatnonzero(pieces == piece)
            nearest = (_LEFT, own[0]) if curves.way[piece] > 0 else (_RIGHT, own[-1])
            if abs(self.places[nearest] - curves.anchor[piece]) <= within:
                self.places[nearest] = curves.anchor[piece]
                self.is_at_anchor[nearest] = True

    def summit(self) -> float:
        """Where the density is highest. An anchor wins a tie."""
        best = np.argmax(self.heights)
        top = self.heights.flat[best]
        is_level = self.heights >= top - _LEVEL * max(1, abs(top))
        anchors = self.places[is_level & self.is_at_anchor]
        if len(anchors):
            return float(anchors.min())
        return float(self.places.flat[best])

    def above(self, level: float) -> Region:
        """Where log f ≥ level."""
        is_high = self.heights >= level
        crossed = np.flatnonzero(is_high[_LEFT] != is_high[_RIGHT])
        cell = self.cell[crossed]

        def excess(t: Array) -> Array:
            return self.spread.height(cell, t) - level

        crossings = _zeros(excess, self.start[crossed], self.end[crossed])
        low_end = np.where(is_high[_LEFT, crossed], _RIGHT, _LEFT)
        places = self.places.copy()
        places[low_end, crossed] = self.spread.x(cell, crossings)
        lows, highs = places[:, is_high.any(axis=0)]
        return merged(lows, highs)


def merged(lows: Array, highs: Array, integer: bool = False) -> Region:
    """The union of these intervals. For whole numbers, those that are 1 apart touch."""
    if not len(lows):
        return []
    order = np.argsort(lows, kind="stable")
    lows = lows[order]
    highs = np.maximum.accumulate(highs[order])
    step = 1.0 if integer else 0.0
    is_break = lows[1:] - highs[:-1] > step + _TOUCHING * np.abs(lows[1:])
    is_first = np.append(True, is_break)
    is_last = np.append(is_break, True)
    return list(zip(lows[is_first].tolist(), highs[is_last].tolist(), strict=True))


def _zeros(function: Callable[[Array], Array], a: Array, b: Array) -> Array:
    """A zero between each a and b, by false position with the Illinois rule."""
    at_a, at_b = function(a), function(b)
    for _ in range(_MOST_STEPS):
        is_done = (np.abs(b - a) <= 4e-16 * np.abs(b)) | (np.abs(at_b) < 1e-14)
        if is_done.all():
            break
        c = np.where(is_done, b, b - at_b * (b - a) / (at_b - at_a))
        at_c = function(c)
        has_crossed = at_c * at_b < 0
        a = np.where(has_crossed, b, a)
        at_a = np.where(has_crossed, at_b, at_a / 2)
        b, at_b = c, at_c
    return b
