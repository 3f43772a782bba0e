"""The part of a density that is worth seeing, and a view that keeps what the axes already show."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sympy import S

from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.evaluation.precise.point import Point

if TYPE_CHECKING:
    from symprior.results.distribution import Distribution

Window = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    law: "Distribution"
    label: str = ""

    @property
    def is_scaled(self) -> bool:
        """Whether its height means nothing, so that it is drawn to fit."""
        return not self.law.model.normalised and self.law.propriety != S.true


def ends(where: Range) -> Window:
    """An end that moves with another variable counts as infinite."""
    lower = -math.inf if free(where.lower) else float(Point({})(where.lower))
    upper = math.inf if free(where.upper) else float(Point({})(where.upper))
    return lower, upper


def window_of_law(law: "Distribution") -> Window:
    lower, upper = ends(law.model.domain[law.model.variables[0]])
    levels = [0.0005, 0.05, 0.25, 0.75, 0.95, 0.9995]
    low, early, first, third, late, high = law.quantile(levels)
    if third > first:  # a heavy tail would squeeze the body to a spike
        reach = 6 * (third - first)
        low = max(low, min(first - reach, early - 0.05 * (late - early)))
        high = min(high, max(third + reach, late + 0.05 * (late - early)))
    if not law.model.domain[law.model.variables[0]].integer:  # room for a peak at the edge
        low, high = low - 0.02 * (high - low), high + 0.02 * (high - low)
    margin = (high - low) / 2
    return lower if low - lower < margin else low, upper if upper - high < margin else high


def window_of_range(where: Range) -> Window:
    """For a density that has no quantiles."""
    lower, upper = ends(where)
    if math.isinf(lower):
        return (-5.0, 5.0) if math.isinf(upper) else (upper - 5, upper)
    if math.isinf(upper):
        return lower, lower + (10 if where.integer else 5) * max(1, abs(lower))
    return lower, upper


def hull(*windows: Window) -> Window:
    return min(map(min, windows)), max(map(max, windows))


def shown(ax: Any, axis: str) -> Window | None:
    """The view along "x" or "y", if these axes, or any that share it, hold a drawing."""
    siblings = getattr(ax, f"get_shared_{axis}_axes")().get_siblings(ax)
    if not any(sibling.has_data() for sibling in siblings):
        return None
    return hull(getattr(ax, f"get_{axis}lim")())


def view(ax: Any, axis: str, wanted: Window) -> Window:
    """Limits that the user has set stay. Others grow to hold what is wanted."""
    if not getattr(ax, f"get_autoscale{axis}_on")():
        return hull(getattr(ax, f"get_{axis}lim")())
    return hull(wanted, shown(ax, axis) or wanted)


def set_view(ax: Any, axis: str, limits: Window) -> None:
    if getattr(ax, f"get_autoscale{axis}_on")():
        getattr(ax, f"set_{axis}lim")(*limits, auto=None)
