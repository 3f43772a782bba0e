"""The part of a density that is worth seeing."""

import math

import numpy as np
from sympy import Expr

from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.evaluation.precise.point import Point
from symprior.results.plots.curve import Plottable, rough_quantiles

Window = tuple[float, float]

MARGIN = 0.02  # of a window's width
_LEVELS = np.array([0.0005, 0.05, 0.25, 0.75, 0.95, 0.9995])
_REACH = 6  # beyond a quartile, in distances between the quartiles
_WIDTH = 5.0  # beside an end, or on each side of 0, where a density has no scale


def hull(*windows: Window) -> Window:
    return min(map(min, windows)), max(map(max, windows))


def widened(window: Window, share: float = MARGIN) -> Window:
    low, high = window
    margin = share * (high - low)
    return low - margin, high + margin


def window_of_law(law: Plottable) -> Window:
    where = law.model.domain[law.model.variables[0]]
    lower, upper = _ends(where)
    low, high = _bulk(law)
    if not where.integer:  # room for a peak at the edge
        low, high = widened((low, high))
    # An end of the support that is near is shown.
    near = (high - low) / 2
    if low - lower < near:
        low = lower
    if upper - high < near:
        high = upper
    return low, high


def _bulk(law: Plottable) -> Window:
    """Nearly all of the mass, but for a heavy tail, which would squeeze the body to a spike."""
    low, early, first_quartile, third_quartile, late, high = rough_quantiles(law, _LEVELS)
    if third_quartile > first_quartile:
        reach = _REACH * (third_quartile - first_quartile)
        body = hull((first_quartile - reach, third_quartile + reach), widened((early, late), 0.05))
        return max(low, body[0]), min(high, body[1])
    return low, high


def window_of_range(where: Range) -> Window:
    """For a density that has no quantiles."""
    lower, upper = _ends(where)
    if math.isinf(lower) and math.isinf(upper):
        return -_WIDTH, _WIDTH
    if math.isinf(lower):
        return upper - _WIDTH, upper
    if math.isinf(upper):
        width = 2 * _WIDTH if where.integer else _WIDTH
        return lower, lower + width * max(1, abs(lower))
    return lower, upper


def _ends(where: Range) -> Window:
    """An end that moves with another variable counts as infinite."""
    return _number(where.lower, -math.inf), _number(where.upper, math.inf)


def _number(end: Expr, otherwise: float) -> float:
    if free(end):
        return otherwise
    return float(Point({})(end))
