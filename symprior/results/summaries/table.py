"""A distribution as the masses of small cells and of single points, which add up to 1.

Its distribution function is F = S + P. The part S, of `spread`, is continuous, and P steps at each
point: an atom, or a whole number that is listed. The quantile of q is the least x with F(x) ≥ q.
Let k be the first point that has F(k) ≥ q, and p the mass of the points before it. The quantile is
then the lesser of k and the x with S(x) = q - p.

Above the median, the same is done with the mass above x, as 1 - q would lose its digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symprior.results.summaries.curves import Curves
from symprior.results.summaries.cutting import small_cells, terms_in
from symprior.results.summaries.spread import Running, Spread, weighed
from symprior.special import in_scipy
from symprior.special.rounding import Array

_TIE = 1e-11  # a probability so near to a step of the cdf is on it
_SHORTFALL = 1e-9  # relative to the mass wanted, beyond which it is not rounding
_ROUNDING = 1e-13  # relative, of a sum of masses
_FAINT = 12  # in the logarithm: so near to its depth, a table is giving out


class Points:
    """Places in rising order, with the logarithms of their masses."""

    def __init__(self, places: Array, logs: Array) -> None:
        self.places, self.logs = places, logs
        self._running = Running.of(logs)

    def __len__(self) -> int:
        return len(self.places)

    def tail(self, count: Array, above: bool) -> Array:
        """The mass of the first so many, or of the others."""
        logs = self._running.above if above else self._running.below
        return np.exp(logs[count])


class Average(NamedTuple):
    value: float
    faint: float  # the share of E|body| that lies where the table gives out


@dataclass
class Table:
    spread: Spread
    points: Points
    integer: bool

    @staticmethod
    def of(curves: Curves, integer: bool, atoms: Array, atom_logs: Array) -> "Table":
        cells = small_cells(curves, integer)
        listed = [(atoms, atom_logs - curves.scale), (curves.terms, curves.term_logs)]
        if integer:
            listed.append(terms_in(curves, cells.chosen(cells.is_short)))
            cells = cells.chosen(~cells.is_short)
        cell_logs, shares = weighed(curves, cells, integer)

        places, point_logs = map(np.concatenate, zip(*listed, strict=True))
        order = np.argsort(places)
        order = order[point_logs[order] > -np.inf]

        log_mass = float(in_scipy.logsumexp(np.append(cell_logs, point_logs[order])))
        spread = Spread(curves, cells, cell_logs, shares, log_mass)
        return Table(spread, Points(places[order], point_logs[order] - log_mass), integer)

    def log_density(self, x: Array) -> Array:
        """Of the mass at a point, and of the density elsewhere. -∞ where there is neither."""
        logs = self.spread.log_density(x)
        points = self.points
        if not len(points):
            return logs
        nearest = np.minimum(np.searchsorted(points.places, x), len(points) - 1)
        return np.where(points.places[nearest] == x, points.logs[nearest], logs)

    def tail(self, x: Array, above: bool) -> Array:
        """P(X ≤ x), or P(X > x)."""
        on_points = self.points.tail(np.searchsorted(self.points.places, x, side="right"), above)
        if self.integer:
            x = np.floor(x) + 0.5
        return on_points + self.spread.tail(x, above)

    def quantile(self, q: Array) -> Array:
        """The least x with P(X ≤ x) ≥ q."""
        x = np.empty(q.shape)
        is_upper = q > 0.5
        x[~is_upper] = self.with_tail(q[~is_upper], above=False)
        x[is_upper] = self.with_tail(1 - q[is_upper], above=True)
        return x

    def interquartile_range(self) -> float:
        return np.ptp(self.quantile(np.array([0.25, 0.75])))

    def with_tail(self, mass: Array, above: bool, tie: float = _TIE) -> Array:
        """The least x with at least this mass up to it, or at most this mass above it."""
        way = -1 if above else 1  # so that way · tail rises with x
        eased = mass * (1 - way * tie)
        if not len(self.points):
            return self._spread_with_tail(mass, eased, above)
        places = self.points.places
        falling_short = np.searchsorted(way * self.tail(places, above), way * eased)
        if not len(self.spread):
            return places[np.minimum(falling_short, len(places) - 1)]

        next_point = np.append(places, np.inf)[falling_short]
        on_points = self.points.tail(falling_short, above)
        between = self._spread_with_tail(mass - on_points, eased - on_points, above)
        is_short = way * self.tail(between, above) < way * eased - _SHORTFALL * mass
        # Beyond the end of the spread, even a slight shortfall is not rounding.
        wanted = eased - on_points
        spare = wanted if above else np.exp(self.spread.running.below[-1]) - wanted
        is_short |= spare < -_ROUNDING * mass
        needs_point = is_short & (falling_short < len(places))
        return np.where(needs_point, next_point, np.fmin(between, next_point))

    def _spread_with_tail(self, mass: Array, eased: Array, above: bool) -> Array:
        """The eased mass settles a tie: before a gap between cells, or at a whole number."""
        cell = self.spread.cell_with_tail(eased, above)
        if self.integer:
            return np.ceil(self.spread.place_with_tail(cell, eased, above) - 0.5)
        return self.spread.place_with_tail(cell, mass, above)

    def average(self, body: Callable[[Array], Array], origin: float) -> Average:
        """E[body(X - origin)]."""
        spread, points = self.spread, self.points
        nodes, node_logs = spread.quadrature(origin)
        values = body(np.append(nodes, points.places - origin))
        logs = np.append(node_logs, points.logs)
        parts = np.sign(values) * np.exp(logs + np.log(np.abs(values)))
        total = parts.sum()
        if self.integer:
            total += spread.sum_less_integral(lambda x: body(x - origin))

        cell_heights = spread.logs - np.log(spread.cells.width)
        heights = np.append(np.repeat(cell_heights, nodes.shape[1]), points.logs)
        is_faint = heights < _FAINT - spread.curves.depth
        faint = np.abs(parts[is_faint]).sum() / (np.abs(parts).sum() or 1)
        return Average(float(total), float(faint))
