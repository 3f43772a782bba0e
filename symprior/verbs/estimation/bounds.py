"""The highest summits of a height in one unknown, by interval bounds.

The range is cut into cells, of which two reach its ends. A cell is dropped if the height stays far
below the best summit on it, or if its slope keeps one sign. The others are halved until the height
is level on them. Climbs from what is left then find the summits, and the bounds on those cells
show that no point is higher.
"""

import numpy as np
import sympy as sp
from sympy import S

from symprior.calculus.algebra.normal_form import normal
from symprior.core.nodes import DataSum, Terms, Total
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.signs import ANY, NEGATIVE, POSITIVE
from symprior.data.meaning.decimals import exact
from symprior.evaluation.quadrature.data_sums import bounds_of_total
from symprior.evaluation.quadrature.intervals import Interval, exactly
from symprior.evaluation.quadrature.jets import Jet
from symprior.special.rounding import Array
from symprior.verbs.estimation.climbing import Climb, climb
from symprior.verbs.estimation.profile import is_elementary
from symprior.verbs.estimation.search import DEPTH, TIE
from symprior.verbs.estimation.surface import ScalarSurface

_MOST_ROUNDS = 80
_MOST_CELLS = 3000
_MOST_CLIMBS = 20  # from the highest of the cells
_REACH = 4.0 ** np.arange(11)  # of the first cuts, in standard deviations
_WIDEST = 25.0  # of those, in a logarithmic coordinate


@np.errstate(all="ignore")
def all_climbs(surface: ScalarSurface, best: Climb) -> list[Climb] | None:
    """Climbs that include the global maximum. None if the bounds do not settle."""
    if len(surface.unknowns) > 1 or not is_elementary(surface.stage.height, *surface.unknowns):
        return None  # the bounds on other functions are only estimates
    if surface.constraints != S.true or best.edges:
        return None
    level = _level_cells(surface, best)
    if level is None:
        return None
    low, high, tops = level[:, np.argsort(level[0])]
    is_first = np.r_[True, low[1:] > high[:-1]][: len(low)]  # of a run of cells that touch
    starts = low[is_first][np.argsort(-tops[is_first])][:_MOST_CLIMBS]
    climbs = [best, *(climb(surface, surface.chart, np.array([t])) for t in starts)]
    highest = max(each.height for each in climbs)
    return climbs if tops.max(initial=-np.inf) < highest + TIE else None


def _level_cells(surface: ScalarSurface, best: Climb) -> Array | None:
    """The cells that may hold a summit, as rows: their two ends, and a bound on the height."""
    assert best.spreads is not None
    reach = best.spreads[0] * _REACH
    if surface.chart.has_an_end[0]:
        reach = np.unique(np.minimum(reach, _WIDEST))
    cuts = np.r_[-np.inf, best.t[0] - reach[::-1], best.t[0] + reach, np.inf]
    low, high = cuts[:-1], cuts[1:]
    kept = []
    for _ in range(_MOST_ROUNDS):
        is_end = np.isinf(low) | np.isinf(high)
        middle = np.where(np.isinf(low), 2 * high - best.t[0], (low + high) / 2)
        middle = np.where(np.isinf(high), 2 * low - best.t[0], middle)
        top, rise, slope = _bounds(surface, low, middle, high)
        is_dropped = np.where(
            is_end, top < best.height - TIE, (top < best.height - DEPTH) | ~slope.holds_zero
        )
        for k in np.flatnonzero(is_end & ~is_dropped):
            is_dropped[k] = _falls_to_its_end(surface, low[k], high[k], slope.low[k], slope.high[k])
        is_level = ~is_dropped & ~is_end & (rise < TIE / 10)
        kept.append(np.array([low, high, top])[:, is_level])
        is_open_cell = ~(is_dropped | is_level)
        low, middle, high = low[is_open_cell], middle[is_open_cell], high[is_open_cell]
        if not len(low):
            return np.hstack(kept)
        if len(low) > _MOST_CELLS or np.any((middle <= low) | (middle >= high)):
            return None
        low, high = np.r_[low, middle], np.r_[middle, high]
    return None


def _bounds(
    surface: ScalarSurface, low: Array, middle: Array, high: Array
) -> tuple[Array, Array, Interval]:
    """The most that the height may be, the most above its middle, and the range of its slope."""
    first, centre, last = (surface.chart.place(t) for t in (low, middle, high))
    whole = _enclosure(surface, Interval(first, last))
    rise = (whole.slope * Interval(first - centre, last - centre)).high
    at_centre = _enclosure(surface, Interval(centre, centre.copy())).range.high
    return np.fmin(whole.range.high, at_centre + rise), rise, whole.slope


def _enclosure(surface: ScalarSurface, cells: Interval) -> Jet:
    """The sums over the data come first, and then the formula around them, as a sum of one term."""
    (x,) = surface.unknowns
    count = len(cells.low)
    line = Jet(cells, exactly(np.ones(count)))
    sums = subexpressions(surface.formula, DataSum)
    jets = [line, *(bounds_of_total(s.terms, [(line, line.log())], count) for s in sums)]
    names = {node: sp.Dummy(real=True) for node in sums}
    outer = Terms(surface.formula.xreplace(names), (x, *names.values()), {}, np.ones(1), ANY)
    return bounds_of_total(outer, [(jet, jet.log()) for jet in jets], count)


def _falls_to_its_end(
    surface: ScalarSurface, low: float, high: float, least: float, most: float
) -> bool:
    """Intervals lose ∞ - ∞ there, which the rules for signs may not."""
    is_lower = bool(np.isinf(low))
    if (least > 0) if is_lower else (most < 0):
        return True
    (x,) = surface.unknowns
    stage = surface.stage
    (cut,) = surface.chart.place(np.array([high if is_lower else low]))
    if stage.height.has(Total) or not surface.chart.lower[0] < cut < surface.chart.upper[0]:
        return False
    where = stage.domain[x]
    tail = Range(where.lower, exact(cut)) if is_lower else Range(exact(cut), where.upper)
    domain = stage.domain.with_ranges({x: tail})
    return domain.signs(normal(stage.score(x), domain)) == (POSITIVE if is_lower else NEGATIVE)
