"""The part of a distribution that is spread over small cells, with what follows by adding them up.

Gauss's rule gives the mass of a cell, and `polynomials` the share of it up to any place. Masses
are added from each end, as logarithms, so that both tails keep their relative accuracy.

A long run of whole numbers counts as a density too. By the Euler-Maclaurin formula, the mass at k
is the integral of f - f''/24 from k - 1/2 to k + 1/2, and so over a run

    Σ g(k) = ∫ g - [g']/24.

With x = anchor ± eᵗ and L = log f as a function of t, f''/f = (L'' - L' + L'²) e^(-2t).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from symprior.results.summaries.curves import Curves
from symprior.results.summaries.cutting import RULE, SmallCells
from symprior.results.summaries.polynomials import position_of, value_at
from symprior.special.rounding import Array

_AT_END = 1e-9  # a position so little beyond a cell is still in it
_FAR = 30  # in t, beyond which a step of 1 is too small to need a correction


class Running(NamedTuple):
    """For each k up to the number of items, the logarithm of the mass on each side."""

    below: Array  # before item k
    above: Array  # from item k on

    @staticmethod
    def of(logs: Array) -> "Running":
        below = np.logaddexp.accumulate(np.append(-np.inf, logs))
        above = np.logaddexp.accumulate(np.append(-np.inf, logs[::-1]))[::-1]
        return Running(below, above)


def weighed(curves: Curves, cells: SmallCells, integer: bool) -> tuple[Array, Array]:
    """The logarithm of each cell's mass, and the series of its own distribution function."""
    span = cells.span[:, None]
    t = cells.nodes
    logs = curves.log(span, t)
    if integer:
        slope = curves.slope(span, t)
        bend = curves.log(span, t, derivative=2)
        logs = logs + np.log1p(-(bend - slope + slope**2) * np.exp(-2 * t) / 24)
    top = logs.max(axis=1, initial=-np.inf)
    heights = np.exp(logs - top[:, None])
    areas = RULE.areas(heights)
    return top + np.log(areas * cells.width / 2), RULE.shares(heights, areas)


class Spread:
    """Cells in the order of x. `logs` and `shares` are from `weighed`."""

    def __init__(
        self, curves: Curves, cells: SmallCells, logs: Array, shares: Array, log_mass: float
    ) -> None:
        self.curves, self.cells, self.shares = curves, cells, shares
        self.log_mass = log_mass  # of the whole distribution, by which all is divided
        self.logs = logs - log_mass
        self.running = Running.of(self.logs)
        self.piece = curves.spans.piece[cells.span]

    def __len__(self) -> int:
        return len(self.logs)

    def x(self, cell: Array, t: Array) -> Array:
        return self.curves.x(self.cells.span[cell], t)

    def height(self, cell: Array, t: Array) -> Array:
        """log f."""
        return self.curves.log(self.cells.span[cell], t) - t - self.log_mass

    def slope(self, cell: Array, t: Array) -> Array:
        """The derivative of log f in t."""
        return self.curves.slope(self.cells.span[cell], t)

    def _t(self, cell: Array, position: Array) -> Array:
        start, end = self.cells.start[cell], self.cells.end[cell]
        return start + (position + 1) / 2 * (end - start)

    def _locate(self, x: Array) -> tuple[Array, Array]:
        """The last cell that starts below each x, or -1, and the position, which may exceed 1."""
        _, start, end = self.cells
        cell = np.full(x.shape, -1)
        position = np.ones(x.shape)
        pieces, firsts, counts = np.unique(self.piece, return_index=True, return_counts=True)
        for first, count, piece in sorted(zip(firsts, counts, pieces, strict=True)):
            way = self.curves.way[piece]
            t = np.log(np.maximum(way * (x - self.curves.anchor[piece]), 0))
            started = np.searchsorted(way * start[first : first + count], way * t)
            last = first + started - 1
            within_last = 2 * (t - start[last]) / (end[last] - start[last]) - 1
            cell = np.where(started > 0, last, cell)
            position = np.where(started > 0, within_last, position)
        return cell, position

    def log_density(self, x: Array) -> Array:
        """-∞ where there is no cell."""
        if not len(self):
            return np.full(x.shape, -np.inf)
        cell, position = self._locate(x)
        is_inside = (cell >= 0) & (position <= 1 + _AT_END)
        return np.where(is_inside, self.height(cell, self._t(cell, position)), -np.inf)

    def tail(self, x: Array, above: bool) -> Array:
        """The mass below x, or above it."""
        if not len(self):
            return np.zeros(x.shape)
        cell, position = self._locate(x)
        share = np.clip(value_at(self.shares[cell], np.clip(position, -1, 1)), 0, 1)
        share = np.where(position >= 1, 1, share)
        mass = np.where(cell >= 0, np.exp(self.logs[cell]), 0)
        if above:
            return np.exp(self.running.above[cell + 1]) + mass * (1 - share)
        return np.exp(self.running.below[np.maximum(cell, 0)]) + mass * share

    def cell_with_tail(self, mass: Array, above: bool) -> Array:
        """The first cell with at least this mass up to its end, or at most this mass beyond."""
        wanted = np.log(np.maximum(mass, 0))
        if above:
            cell = np.searchsorted(-self.running.above[1:], -wanted)
        else:
            cell = np.searchsorted(self.running.below[1:], wanted)
        return np.minimum(cell, len(self) - 1)

    def place_with_tail(self, cell: Array, mass: Array, above: bool) -> Array:
        """The x in each cell that comes nearest to having this mass below it, or above it."""
        own = self.logs[cell]
        wanted = np.exp(np.log(np.maximum(mass, 0)) - own)  # in units of the cell's mass
        if above:
            share = 1 - (wanted - np.exp(self.running.above[cell + 1] - own))
        else:
            share = wanted - np.exp(self.running.below[cell] - own)
        position = position_of(self.shares[cell], np.clip(share, 0, 1))
        return self.x(cell, self._t(cell, position))

    def quadrature(self, origin: float) -> tuple[Array, Array]:
        """The nodes x - origin, and the logarithms of their weights, with a row for each cell."""
        span = self.cells.span[:, None]
        t = self.cells.nodes
        logs = self.curves.log(span, t) - self.log_mass
        logs = logs + np.log(RULE.weights * self.cells.width[:, None] / 2)
        return self.curves.x(span, t, origin), logs

    def sum_less_integral(self, body: Callable[[Array], Array]) -> float:
        """-[g']/24 over each run of cells, for g = body f, with g' as a difference of two terms."""
        if not len(self):
            return 0.0
        span, start, end = self.cells
        left, right = self.curves.x(span, start), self.curves.x(span, end)
        is_break = np.abs(left[1:] - right[:-1]) > 0.25 + 1e-12 * np.abs(left[1:])
        is_first = np.append(True, is_break)
        is_last = np.append(is_break, True)
        total = 0.0
        for is_edge, t, sign in ((is_first, start, 1), (is_last, end, -1)):
            cell = np.flatnonzero(is_edge & (t < _FAR))
            way = self.curves.way[self.piece[cell]]
            edge = self.x(cell, t[cell])
            for step in (-1, 1):
                height = self.height(cell, np.log(np.exp(t[cell]) + way * step / 2))
                total += sign * step / 24 * np.sum(body(edge + step / 2) * np.exp(height))
        return total
