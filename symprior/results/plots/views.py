"""Limits for the axes that keep what they already show, and what the user has set."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symprior.results.plots.windows import Window, hull

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def shown(ax: Axes, axis: str) -> Window | None:
    """The view along "x" or "y", if these axes, or any that share it, hold a drawing."""
    siblings = getattr(ax, f"get_shared_{axis}_axes")().get_siblings(ax)
    if not any(sibling.has_data() for sibling in siblings):
        return None
    return _limits(ax, axis)


def view(ax: Axes, axis: str, wanted: Window) -> Window:
    """Limits that the user has set stay. Others grow to hold what is wanted."""
    if _is_set_by_the_user(ax, axis):
        return _limits(ax, axis)
    return hull(wanted, shown(ax, axis) or wanted)


def set_view(ax: Axes, axis: str, limits: Window) -> None:
    if not _is_set_by_the_user(ax, axis):
        getattr(ax, f"set_{axis}lim")(*limits, auto=None)


def _limits(ax: Axes, axis: str) -> Window:
    """In rising order, even on an inverted axis."""
    return hull(getattr(ax, f"get_{axis}lim")())


def _is_set_by_the_user(ax: Axes, axis: str) -> bool:
    return not getattr(ax, f"get_autoscale{axis}_on")()
