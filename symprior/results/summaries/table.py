"""A density as the masses of small cells and of single points, with what follows by adding them up.

A cell is so small that the density changes by a modest factor across it. Gauss's rule then gives
its mass, and the polynomial through the same nodes gives the mass of any part. Masses are added
from each end, as logarithms, so that both tails keep their relative accuracy.

A long run of whole numbers counts as a density too: by the Euler-Maclaurin formula, the mass at k
is the integral of f - f''/24 from k - 1/2 to k + 1/2.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from scipy.special import logsumexp

from symprior.core.errors import UndecidedError
from symprior.evaluation.arrays.functions import Array
from symprior.results.summaries.curves import Curves

_ORDER = 16
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_TO_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, _ORDER - 1)).T
_MOST_CHANGE = 2.0  # of the logarithm over a cell
_MOST_CELLS = 100_000
_LISTED = 1000  # a cell with no more whole numbers is taken term by term
_TIE = 1e-11  # a probability so near to a step of the cdf is on it


@dataclass
class Table:
    """The cells and the points are each in the order of x. The masses add up to 1."""

    curves: Curves
    integer: bool
    span: Array  # of each cell
    start: Array  # t at its left end
    end: Array
    cell_logs: Array
    shares: Array  # Legendre coefficients of its cdf, for a position from -1 to 1
    points: Array
    point_logs: Array
    log_mass: float  # by which the curves have to be divided

    @staticmethod
    def of(curves: Curves, integer: bool, atoms: Array, atom_logs: Array) -> "Table":
        span, start, end = _cells(curves, integer)
        points = [(atoms, atom_logs - curves.scale), (curves.terms, curves.term_logs)]
        if integer:
            is_short = np.abs(np.exp(end) - np.exp(start)) < _LISTED
            points.append(_terms(curves, span[is_short], start[is_short], end[is_short]))
            span, start, end = span[~is_short], start[~is_short], end[~is_short]
        logs = _log_weights(curves, integer, span[:, None], _at(start, end, _NODES))
        top = logs.max(axis=1, initial=-np.inf)
        heights = np.exp(logs - top[:, None])
        areas = heights @ _WEIGHTS
        shares = legendre.legint(heights @ _TO_COEFFICIENTS, lbnd=-1, axis=1) / areas[:, None]
        cell_logs = top + np.log(areas * np.abs(end - start) / 2)
        places, point_logs = map(np.concatenate, zip(*points, strict=True))
        order = np.argsort(places)
        order = order[point_logs[order] > -np.inf]
        total = float(logsumexp(np.append(cell_logs, point_logs[order])))
        return Table(
            curves, integer, span, start, end, cell_logs - total, shares, places[order],
            point_logs[order] - total, total,
        )  # fmt: skip

    def __post_init__(self) -> None:
        self.piece = self.curves.spans.piece[self.span]
        self.left, self.right = (self.curves.x(self.span, t) for t in (self.start, self.end))
        self._cells_below, self._cells_above = _running(self.cell_logs)
        self._points_below, self._points_above = _running(self.point_logs)

    def locate(self, x: Array) -> tuple[Array, Array]:
        """The last cell that starts below each x, or -1, and how far it has come: up to ±1."""
        cell, position = np.full(x.shape, -1), np.ones(x.shape)
        pieces, firsts = np.unique(self.piece, return_index=True)
        for first, piece in sorted(zip(firsts, pieces, strict=True)):
            own = slice(first, first + np.count_nonzero(self.piece == piece))
            way = self.curves.way[piece]
            t = np.log(np.maximum(way * (x - self.curves.anchor[piece]), 0))
            count = np.searchsorted(way * self.start[own], way * t)
            here = first + count - 1
            moved = 2 * (t - self.start[here]) / (self.end[here] - self.start[here]) - 1
            cell, position = np.where(count > 0, here, cell), np.where(count > 0, moved, position)
        return cell, position

    def tail(self, x: Array, above: bool) -> Array:
        """P(X ≤ x), or P(X > x)."""
        count = np.searchsorted(self.points, x, side="right")
        on_points = np.exp((self._points_above if above else self._points_below)[count])
        return on_points + self._on_cells(np.floor(x) + 0.5 if self.integer else x, above)

    def _on_cells(self, x: Array, above: bool) -> Array:
        if not len(self.span):
            return np.zeros(x.shape)
        cell, position = self.locate(x)
        share = np.clip(_series(self.shares[cell], np.clip(position, -1, 1)), 0, 1)
        share = np.where(position >= 1, 1, share)
        mass = np.where(cell >= 0, np.exp(self.cell_logs[cell]), 0)
        if above:
            return np.exp(self._cells_above[cell + 1]) + mass * (1 - share)
        return np.exp(self._cells_below[np.maximum(cell, 0)]) + mass * share

    def log_density(self, x: Array) -> Array:
        """Between the points of mass, or for whole numbers at them. -∞ where there is no cell."""
        logs = np.full(x.shape, -np.inf)
        if len(self.span):
            cell, position = self.locate(x)
            t = self.start[cell] + (position + 1) / 2 * (self.end[cell] - self.start[cell])
            is_inside = (cell >= 0) & (position <= 1 + 1e-9)
            logs = np.where(is_inside, self.height(cell, t), logs)
        if len(self.points):
            nearest = np.minimum(np.searchsorted(self.points, x), len(self.points) - 1)
            logs = np.where(self.points[nearest] == x, self.point_logs[nearest], logs)
        return logs

    def height(self, cell: Array, t: Array) -> Array:
        """log f."""
        return self.curves.log(self.span[cell], t) - t - self.log_mass

    def quantile(self, q: Array) -> Array:
        """The least x with P(X ≤ x) ≥ q."""
        found = np.empty(q.shape)
        for above in (False, True):
            chosen = (q > 0.5) == above
            found[chosen] = self.with_tail(np.where(above, 1 - q, q)[chosen], above)
        return found

    def with_tail(self, mass: Array, above: bool) -> Array:
        """The least x with at least this mass up to it, or at most this mass above it."""
        way = -1 if above else 1
        eased = mass * (1 - way * _TIE)
        if not len(self.points):
            return self._on_cells_with(mass, eased, above)
        reached = way * self.tail(self.points, above)
        count = np.searchsorted(reached, way * eased)  # of the points that fall short
        on_points = np.exp((self._points_above if above else self._points_below)[count])
        following = np.append(self.points, np.inf if len(self.span) else self.points[-1])[count]
        if not len(self.span):
            return following
        between = self._on_cells_with(mass - on_points, eased - on_points, above)
        is_short = way * self.tail(between, above) < way * eased - 1e-9 * mass
        return np.where(
            is_short & (count < len(self.points)), following, np.fmin(between, following)
        )

    def _on_cells_with(self, mass: Array, eased: Array, above: bool) -> Array:
        wanted = np.log(np.maximum(eased, 0))
        if above:
            cell = np.searchsorted(-self._cells_above[1:], -wanted)
        else:
            cell = np.searchsorted(self._cells_below[1:], wanted)
        cell = np.minimum(cell, len(self.span) - 1)
        outer = self._cells_above[cell + 1] if above else self._cells_below[cell]
        own = self.cell_logs[cell]
        share = np.exp(np.log(np.maximum(eased if self.integer else mass, 0)) - own)
        share = share - np.exp(outer - own)
        position = inverted(self.shares[cell], np.clip(1 - share if above else share, 0, 1))
        t = self.start[cell] + (position + 1) / 2 * (self.end[cell] - self.start[cell])
        x = self.curves.x(self.span[cell], t)
        return np.ceil(x - 0.5) if self.integer else x

    def average(self, body: Callable[[Array], Array], origin: float) -> tuple[float, float]:
        """E[body(X - origin)], and the share of its size that lies where the table gives out."""
        t = _at(self.start, self.end, _NODES)
        logs = self.curves.log(self.span[:, None], t) - self.log_mass
        logs = logs + np.log(_WEIGHTS * np.abs(self.end - self.start)[:, None] / 2)
        places = np.append(self.curves.x(self.span[:, None], t, origin), self.points - origin)
        logs = np.append(logs, self.point_logs)
        values = body(places)
        parts = np.sign(values) * np.exp(logs + np.log(np.abs(values)))
        heights = self.cell_logs - np.log(np.abs(self.end - self.start))
        is_faint = np.append(np.repeat(heights, _ORDER), self.point_logs) < 12 - self.curves.depth
        faint = np.abs(parts[is_faint]).sum()
        return float(parts.sum() + self._at_ends_of_runs(lambda x: body(x - origin))), float(
            faint / (np.abs(parts).sum() or 1)
        )

    def _at_ends_of_runs(self, body: Callable[[Array], Array]) -> float:
        """Σ g(k) = ∫ g - [g']/24 over each run, with g' as the difference of two terms."""
        if not (self.integer and len(self.span)):
            return 0.0
        is_break = np.abs(self.left[1:] - self.right[:-1]) > 0.25 + 1e-12 * np.abs(self.left[1:])
        firsts, lasts, total = np.append(True, is_break), np.append(is_break, True), 0.0
        for cells, t, sign in ((firsts, self.start, 1), (lasts, self.end, -1)):
            cell = np.flatnonzero(cells & (t < 30))
            way, edge = self.curves.way[self.piece[cell]], self.curves.x(self.span[cell], t[cell])
            for step in (-1, 1):
                height = self.height(cell, np.log(np.exp(t[cell]) + way * step / 2))
                total += sign * step / 24 * np.sum(body(edge + step / 2) * np.exp(height))
        return total


def inverted(shares: Array, wanted: Array) -> Array:
    """The position from -1 to 1 at which each rising Legendre series has the wanted value."""
    slopes = legendre.legder(shares, axis=-1)
    low, high, position = np.full(wanted.shape, -1.0), np.ones(wanted.shape), 2 * wanted - 1
    for _ in range(60):
        excess = _series(shares, position) - wanted
        low, high = np.where(excess < 0, position, low), np.where(excess > 0, position, high)
        step = position - excess / _series(slopes, position)
        step = np.where((step >= low) & (step <= high), step, (low + high) / 2)
        position, moved = step, np.abs(step - position).max(initial=0)
        if moved < 1e-10:
            break
    return position


def _series(coefficients: Array, position: Array) -> Array:
    return legendre.legval(position, np.moveaxis(coefficients, -1, 0), tensor=False)


def _running(logs: Array) -> tuple[Array, Array]:
    """The logarithm of the mass before each item, and of that from it on."""
    below = np.logaddexp.accumulate(np.append(-np.inf, logs))
    return below, np.logaddexp.accumulate(np.append(-np.inf, logs[::-1]))[::-1]


def _at(start: Array, end: Array, positions: Array) -> Array:
    return (start + end)[:, None] / 2 + (end - start)[:, None] / 2 * positions


def _cells(curves: Curves, integer: bool) -> tuple[Array, Array, Array]:
    """The spans cut small, from left to right."""
    span, low, high = np.arange(len(curves.coefficients)), curves.spans.low, curves.spans.high
    done = []
    while True:
        logs = curves.log(span[:, None], _at(low, high, _NODES))
        change = np.abs(np.diff(logs)).sum(axis=1)
        bend = np.abs((logs @ _TO_COEFFICIENTS)[:, 4:]).sum(axis=1)
        is_wide = (high - low > _MOST_CHANGE) & (np.abs(low + high) < 1500)  # for x itself
        is_small = (change < _MOST_CHANGE) & (bend < 2e-3) & ~is_wide
        is_small |= high - low < 1e-14 * np.maximum(np.abs(low), 1)
        if integer:
            is_small |= np.exp(high) - np.exp(low) < _LISTED
        done.append((span[is_small], low[is_small], high[is_small]))
        span, low, high = span[~is_small], low[~is_small], high[~is_small]
        if not len(span):
            break
        if len(span) > _MOST_CELLS:
            raise UndecidedError("The density could not be resolved numerically.")
        middle = (low + high) / 2
        if integer:
            middle = np.where(middle < 30, np.log(np.rint(np.exp(middle))), middle)
        span, low, high = np.tile(span, 2), np.append(low, middle), np.append(middle, high)
    span, low, high = map(np.concatenate, zip(*done, strict=True))
    if integer:  # a cell holds the distances above its lower end, up to its upper one
        low, high = np.logaddexp(low, np.log(0.5)), np.logaddexp(high, np.log(0.5))
    piece = curves.spans.piece[span]
    way = curves.way[piece]
    order = np.lexsort((way * low, way, curves.anchor[piece]))
    return span[order], np.where(way > 0, low, high)[order], np.where(way > 0, high, low)[order]


def _terms(curves: Curves, span: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The whole numbers in these cells, with the logarithms of their masses."""
    first = np.ceil(np.exp(np.minimum(start, end)))
    lengths = np.rint(np.abs(np.exp(end) - np.exp(start))).astype(int)
    within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    span, t = np.repeat(span, lengths), np.log(np.repeat(first, lengths) + within)
    return np.rint(curves.x(span, t)), curves.log(span, t) - t


def _log_weights(curves: Curves, integer: bool, span: Array, t: Array) -> Array:
    logs = curves.log(span, t)
    if not integer:
        return logs
    slope, bend = curves.log(span, t, 1) - 1, curves.log(span, t, 2)
    return logs + np.log1p(-(bend - slope + slope**2) * np.exp(-2 * t) / 24)
