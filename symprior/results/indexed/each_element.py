"""A density for every value of its index at once, in floats.

Each method gives None where it has no quick way, or where floats fail. The caller then takes the
elements one by one, and so gets either the value or the proper refusal.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from sympy import S

from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.evaluation.floats.elements import Elements, IndexRows
from symprior.families.variants import Change
from symprior.results.finite_moments import MEAN, Statistic
from symprior.results.indexed.cases import Case

Array = np.ndarray
_MOST_CELLS = 2 * 10**7  # of a table of chances
_INVERSION = 1e-7  # the relative error in a probability at which a quantile is still trusted


@record
class EachElement:
    cases: tuple[Case, ...]
    values: Elements
    rows: IndexRows

    def _by_case(self) -> Iterator[tuple[Case, Array, IndexRows]]:
        for case in self.cases:
            if case.test == S.true:
                yield case, np.arange(self.rows.count), self.rows
            elif len(places := np.flatnonzero(self.values(case.test, self.rows))):
                yield case, places, self.rows.at(places)

    @np.errstate(all="ignore")
    def draws(self, count: int, generator: Generator) -> Array | None:
        """A row for each draw, and a column for each element."""
        draws = np.empty((count, self.rows.count))
        for case, places, rows in self._by_case():
            if case.peer is not None:
                own = self._from_scipy(case, rows, count, generator)
            elif (table := self._table(case, rows)) is not None:
                own = table.draws(count, generator)
            else:
                return None
            if not np.all(np.isfinite(own)):
                return None
            draws[:, places] = own
        return draws

    def _from_scipy(self, case: Case, rows: IndexRows, count: int, generator: Generator) -> Array:
        from scipy import stats  # slow to import

        peer, variant = case.peer, case.variant
        assert peer is not None
        family = getattr(stats, peer.name)
        arguments = [self.values(value, rows) for value in peer.arguments]
        for k in peer.counts:
            arguments[k] = arguments[k].astype(np.int64)
        keywords = {word: self.values(value, rows) for word, value in peer.keywords.items()}
        shape = (count, rows.count)
        limits = {end: self.values(v, rows) for end, v in variant.limits.items()} if variant else {}
        if variant and variant.change is Change.TRUNCATED:
            return _truncated(family, arguments, keywords, limits, generator.random(shape))
        try:
            draws = family.rvs(*arguments, **keywords, size=shape, random_state=generator)
        except ValueError:  # an argument is at an end of its range, or beyond NumPy's generators
            return np.full(shape, np.nan)
        if variant and variant.change is Change.ROOT:
            return np.sqrt(draws)
        return draws + limits.get("shift", 0.0)

    def _table(self, case: Case, rows: IndexRows) -> "_Table | None":
        """For a variable with the same finite range in every row."""
        x, *others = case.model.variables
        where = case.model.domain[x]
        if others or not where.integer or where.length.is_infinite or is_open(case.kernel.density):
            return None
        lowest, highest = self.values(where.lower, rows), self.values(where.upper, rows)
        width = highest[0] - lowest[0] + 1
        if np.ptp(lowest) or np.ptp(highest) or not 0 < width * rows.count <= _MOST_CELLS:
            return None
        points = np.arange(lowest[0], highest[0] + 1)
        cells = rows.at(np.repeat(np.arange(rows.count), len(points)))
        cells = cells.having(x, np.tile(points, rows.count))
        logs = self.values(case.kernel.density, cells, log=True)
        logs = logs.reshape(rows.count, len(points))
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        if not np.all(np.isfinite(weights)):
            return None
        return _Table(points, weights / weights.sum(axis=1, keepdims=True))

    @np.errstate(all="ignore")
    def statistic(self, statistic: Statistic) -> Array | None:
        values = np.empty(self.rows.count)
        for case, places, rows in self._by_case():
            if (table := self._table(case, rows)) is not None:
                values[places] = table.moment(statistic) ** float(statistic.power)
            elif (moment := case.moment(statistic)) and np.all(self.values(moment.condition, rows)):
                values[places] = self.values(moment.value, rows)
            else:
                return None
        return values if np.all(np.isfinite(values)) else None

    @np.errstate(all="ignore")
    def pdf(self, points: Array) -> Array | None:
        """One point for each row."""
        heights = np.zeros(self.rows.count)
        for case, places, rows in self._by_case():
            (x,) = case.model.variables
            if (table := self._table(case, rows)) is not None:
                heights[places] = np.sum(table.chances * (table.points == points[places, None]), 1)
                continue
            where = case.model.domain[x]
            at_points = rows.having(x, points[places])
            is_inside = np.all([self.values(t, at_points) for t in where.interior.conditions(x)])
            is_whole = not where.integer or np.all(points % 1 == 0)
            if is_open(case.model.density) or not (is_inside and is_whole):
                return None
            heights[places] = self.values(case.model.density, at_points)
        return heights if np.all(np.isfinite(heights) & np.isfinite(points)) else None


@record
class _Table:
    points: Array
    chances: Array  # a row for each element

    def draws(self, count: int, generator: Generator) -> Array:
        below = np.cumsum(self.chances, axis=1)
        levels = generator.random((count, len(below))) * below[:, -1]
        if len(below) == 1:
            return self.points[np.searchsorted(below[0], levels, side="right")]
        return self.points[sum(levels >= column for column in below.T)]

    def moment(self, statistic: Statistic) -> Array:
        mean = self.chances @ self.points
        if statistic == MEAN:
            return mean
        return np.sum(self.chances * (self.points - mean[:, None]) ** 2, axis=1)


def _truncated(
    family: Any,
    arguments: list[Array],
    keywords: dict[str, Array],
    limits: dict[str, Array],
    levels: Array,
) -> Array:
    """By inversion, from whichever tail keeps its digits. NaN where the inverse does not hold."""

    def call(method: str, values: Array | float) -> Array:
        return getattr(family, method)(values, *arguments, **keywords)

    is_discrete = hasattr(family, "pmf")
    lower = limits.get("lower", -np.inf) - is_discrete
    upper = limits.get("upper", np.inf)
    is_high = call("cdf", lower) > 0.5
    draws = np.empty(levels.shape)
    for tail, inverse, chosen in (("sf", "isf", is_high), ("cdf", "ppf", ~is_high)):
        first, last = call(tail, lower), call(tail, upper)
        wanted = first + levels * (last - first)
        own = call(inverse, wanted)
        is_right = np.abs(call(tail, own) - wanted) <= _INVERSION * np.abs(last - first)
        is_right = (is_right | is_discrete) & (own > lower) & (own <= upper)
        draws = np.where(chosen, np.where(is_right, own, np.nan), draws)
    return draws
