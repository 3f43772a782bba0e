"""Modes, and regions of highest density.

Of all the sets with a given mass, the shortest is a level set R(c) = {x : log f(x) ≥ c}: trading
any part of it for a lower one of the same mass would take more length. The mass outside R(c)
rises with c, so Brent's method finds the level. There are three exceptions.

- Point masses have no length, so they are taken first, from the heaviest down.
- For whole numbers the mass moves in steps, and the region is the least R(c) that holds enough.
- Where the density is flat at the level, the mass jumps. Any part of that plateau will do, and it
  is filled from the left.
"""

from collections.abc import Callable

import numpy as np

from symprior.results.summaries.profile import Profile, Region, merged
from symprior.results.summaries.table import Table
from symprior.special.rounding import Array

_SAME_WEIGHT = 1e-13  # points whose logarithms are so near tie for the mode
_WEIGHT_DIGITS = 12  # to which the masses of points are compared and added
_LEVEL_ERROR = 1e-12
_MASS_ERROR = 1e-9  # relative to the lesser of the masses inside and outside
_FLAT = 1e-9  # heights whose logarithms are so near are on one plateau


def mode(table: Table) -> float:
    """The highest point, or the heaviest point mass if there is one."""
    points = table.points
    if table.integer:
        places = points.places
        if len(table.spread):
            below_summit = np.floor(Profile(table).summit())
            places = np.append(places, [below_summit, below_summit + 1])
        return _heaviest(places, table.log_density(places))
    if len(points):
        return _heaviest(points.places, points.logs)
    return Profile(table).summit()


def _heaviest(places: Array, logs: Array) -> float:
    return float(places[logs >= logs.max() - _SAME_WEIGHT].min())


def region(table: Table, mass: float) -> Region:
    """The region of highest density that holds this mass."""
    points = table.points
    by_weight = np.argsort(-np.round(points.logs, _WEIGHT_DIGITS), kind="stable")
    held = np.cumsum(np.exp(points.logs[by_weight]))
    falling_short = np.searchsorted(held, mass * (1 - 10.0**-_WEIGHT_DIGITS))
    atoms_are_enough = not table.integer and falling_short < len(points)
    if atoms_are_enough or not len(table.spread):
        places = points.places[by_weight[: falling_short + 1]]
        return merged(places, places, table.integer)
    return _LevelSets(table).holding(mass)


class _LevelSets:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.profile = Profile(table)

    def at(self, level: float) -> Region:
        lows, highs = _ends(self.profile.above(level))
        places = self.table.points.places
        if self.table.integer:
            lows, highs = np.ceil(lows), np.floor(highs)
            places = places[self.table.points.logs >= level]
        return merged(np.append(lows, places), np.append(highs, places), self.table.integer)

    def mass_outside(self, region: Region) -> float:
        """From the gaps, which keeps its digits when the region holds nearly all."""
        if not region:
            return 1.0
        lows, highs = _ends(region)
        before = self._mass_before(lows)
        gaps = before[1:] - self.table.tail(highs[:-1], above=False)
        after = self.table.tail(highs[-1:], above=True)
        return float(before[0] + gaps.sum() + after[0])

    def _mass_before(self, x: Array) -> Array:
        """P(X < x)."""
        table = self.table
        if table.integer:
            return table.tail(x - 1, above=False)
        is_atom = np.isin(x, table.points.places)
        mass_at_x = np.where(is_atom, np.exp(table.log_density(x)), 0)
        return table.tail(x, above=False) - mass_at_x

    def holding(self, mass: float) -> Region:
        outside = 1 - mass
        heights = np.append(self.profile.heights, self.table.points.logs)
        level = self._solved(
            self.at, outside, heights.min() - 1, heights.max() + 1, xtol=_LEVEL_ERROR, maxiter=500
        )
        region = self.at(level)
        excess = self.mass_outside(region) - outside
        if self.table.integer:
            if excess > 0:  # the level lies just on the wrong side of a step
                return self.at(level - 3 * _LEVEL_ERROR)
            return region
        if abs(excess) < _MASS_ERROR * min(mass, outside):
            return region
        return self._on_a_plateau(level, outside)

    def _on_a_plateau(self, level: float, outside: float) -> Region:
        inner, outer = self.at(level + _FLAT), self.at(level - _FLAT)
        if inner and self.mass_outside(inner) <= outside:
            return inner

        def filled(end: float) -> Region:
            up_to_end = [(low, min(high, end)) for low, high in outer if low < end]
            return merged(*_ends(inner + up_to_end))

        (first, _), (_, last) = outer[0], outer[-1]
        return filled(self._solved(filled, outside, first, last, xtol=1e-14 * (last - first)))

    def _solved(
        self,
        regions: Callable[[float], Region],
        outside: float,
        low: float,
        high: float,
        **options: float,
    ) -> float:
        """The argument, between low and high, whose region leaves this mass outside."""
        from scipy.optimize import brentq  # slow to import

        return brentq(lambda a: self.mass_outside(regions(a)) - outside, low, high, **options)


def _ends(region: Region) -> tuple[Array, Array]:
    lows, highs = np.reshape(region, (-1, 2)).T
    return lows, highs
