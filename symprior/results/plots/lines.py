"""Draws densities of one variable."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from symprior.core.building import substitute
from symprior.evaluation.precise.point import Point
from symprior.printing.styles import Latex
from symprior.results.plots.curve import Curve, rough_quantiles
from symprior.results.plots.heights import height_to_show, log_heights, peak_of, shifted, shifts_of
from symprior.results.plots.views import set_view, shown, view
from symprior.results.plots.windows import (
    MARGIN,
    Window,
    hull,
    widened,
    window_of_law,
    window_of_range,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.lines import Line2D

Marks = Sequence[tuple[float, str]]

_TRACE = "symprior_trace"  # the attribute under which a line keeps what it shows
_POINTS = 301  # across a window
_INSET = 1e-4  # of a grid from the ends of its window, as a share of the width
_CONTEXT = 1.5  # how far the other curves may widen the subject's window, in its widths
_ROWS_OF_MARKS = 5
_MANY_DOTS = 80


@dataclass
class _Trace:
    """A line's density, so that the line can go on when a later plot widens the view."""

    curve: Curve
    shift: float
    fill: PolyCollection | None = None

    def extend(self, ax: Axes, line: Line2D, limits: Window) -> None:
        grid, heights = map(np.asarray, line.get_data())
        beyond = _even_grid([limits])
        beyond = beyond[(beyond < grid[0]) | (beyond > grid[-1])]
        if not beyond.size:
            return
        grid = np.concatenate([grid, beyond])
        heights = np.concatenate([heights, shifted(log_heights(self.curve, beyond), self.shift)])
        order = np.argsort(grid)
        line.set_data(grid[order], heights[order])
        if self.fill is not None and self.fill.axes is not None:
            self.fill.remove()
            self.fill = _fill(ax, line)


def draw_curves(
    curves: Sequence[Curve], ax: Axes, marks: Marks, name: str, style: Mapping[str, Any]
) -> None:
    """The last curve is the subject: it sets the view, and takes the style."""
    subject = curves[-1]
    earlier_heights = shown(ax, "y")
    near = _own_window(subject, shown(ax, "x"))
    wanted = _with_context(near, curves[:-1], marks)
    limits = view(ax, "x", _with_room_for_masses(subject, wanted))

    grid = _grid(subject, wanted, near)
    logs = [log_heights(curve, grid) for curve in curves]
    peaks = [peak_of(curve, grid, log) for curve, log in zip(curves, logs, strict=True)]
    shifts = shifts_of(curves, peaks, earlier_heights)

    for curve, log, shift in zip(curves, logs, shifts, strict=True):
        options: dict[str, Any] = {"label": _legend_entry(curve)}
        if curve is subject:
            options.update(style)
        if subject.support.integer:
            _draw_masses(ax, grid, shifted(log, shift), options)
        else:
            options.setdefault("linestyle", curve.linestyle)
            (line,) = ax.plot(grid, shifted(log, shift), **options)
            fill = _fill(ax, line) if curve is subject else None
            setattr(line, _TRACE, _Trace(curve, shift, fill))
    _extend_lines(ax, limits)
    _draw_marks(ax, [*marks, *_point_masses(subject)], limits)

    _set_heights(ax, height_to_show(peaks, shifts), len(marks), earlier_heights)
    set_view(ax, "x", limits)
    _label(ax, subject, name)
    if len(curves) > 1 or style.get("label"):
        ax.legend(frameon=False)


def _own_window(subject: Curve, earlier: Window | None) -> Window:
    if subject.is_scaled:
        return earlier or window_of_range(subject.support)
    return window_of_law(subject.law)


def _with_context(near: Window, context: Sequence[Curve], marks: Marks) -> Window:
    """A wider window, with the marks and some of the other curves."""
    furthest = widened(near, _CONTEXT)
    windows = [near, *((place, place) for place, _ in marks)]
    for curve in context:
        if not curve.is_scaled:
            low, high = np.clip(window_of_law(curve.law), *furthest)
            windows.append((low, high))
    return hull(*windows)


def _with_room_for_masses(subject: Curve, window: Window) -> Window:
    """A mass at an end of the window would lie on the frame."""
    if not (subject.support.integer or subject.support.atoms):
        return window
    low, high = window
    if low == high:
        return low - MARGIN, high + MARGIN
    return widened(window)


def _grid(subject: Curve, wanted: Window, near: Window) -> np.ndarray:
    grid = _even_grid([wanted, near])
    if subject.support.integer:
        return np.unique(grid.round())
    atoms = [float(atom) for atom in subject.support.atoms]
    return np.setdiff1d(np.union1d(grid, _body(subject, wanted)), atoms)


def _even_grid(windows: Sequence[Window]) -> np.ndarray:
    """It stops just short of the ends, where there may be a pole."""
    grid = np.concatenate([np.linspace(*window, _POINTS) for window in windows])
    return np.unique(np.clip(grid, *widened(hull(*windows), -_INSET)))


def _body(curve: Curve, window: Window) -> np.ndarray:
    """Points where the mass is, since an even grid can step over a narrow peak."""
    if curve.is_scaled:
        return np.empty(0)
    points = rough_quantiles(curve.law, np.linspace(0.02, 0.98, 25))
    inner = _even_grid([window])
    return points[(inner[0] < points) & (points < inner[-1])]


def _legend_entry(curve: Curve) -> str:
    if curve.is_scaled and curve.label:
        return f"{curve.label} (scaled)"
    return curve.label


def _fill(ax: Axes, line: Line2D) -> PolyCollection:
    opacity = 0.12
    if (alpha := line.get_alpha()) is not None:
        opacity *= alpha
    return ax.fill_between(*line.get_data(), color=line.get_color(), alpha=opacity, linewidth=0)


def _extend_lines(ax: Axes, limits: Window) -> None:
    for line in ax.lines:
        if hasattr(line, _TRACE):
            getattr(line, _TRACE).extend(ax, line, limits)


def _draw_masses(
    ax: Axes, grid: np.ndarray, heights: np.ndarray, options: Mapping[str, Any]
) -> None:
    size = 4 if len(grid) < _MANY_DOTS else 1.5
    dots = {"marker": "o", "linestyle": "none", "markersize": size, **options}
    (line,) = ax.plot(grid, heights, **dots)
    ax.vlines(grid, 0, heights, color=line.get_color(), alpha=0.4)
    if ax.get_xscale() == "linear":
        ax.locator_params(axis="x", integer=True)


def _point_masses(curve: Curve) -> Marks:
    marks = []
    for atom in curve.support.atoms:
        mass = Point({})(substitute(curve.law.model.density, {curve.variable: atom}))
        marks.append((float(atom), f"mass {float(mass):.3g}"))
    return marks


def _draw_marks(ax: Axes, marks: Marks, limits: Window) -> None:
    """Their words stand in rows below the top, so that neighbours do not overlap."""
    low, high = limits
    for k, (place, words) in enumerate(sorted(marks), start=len(ax.texts)):
        ax.axvline(place, color="0.35", linewidth=0.8, linestyle="--")
        is_in_last_quarter = place > (low + 3 * high) / 4
        alignment, offset = ("right", -4) if is_in_last_quarter else ("left", 4)
        ax.annotate(
            words,
            (place, 0.96 - 0.08 * (k % _ROWS_OF_MARKS)),
            xycoords=("data", "axes fraction"),
            xytext=(offset, 0),
            textcoords="offset points",
            ha=alignment,
            va="top",
            fontsize=9,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )


def _set_heights(ax: Axes, highest: float, marks: int, earlier: Window | None) -> None:
    """With room above the curves for the words of the marks."""
    top = (1.12 + 0.1 * min(marks, _ROWS_OF_MARKS)) * highest
    bottom = min(ax.get_ylim()) if ax.get_yscale() == "log" else 0
    ax.set_ylim(hull((bottom, top), earlier or (bottom, top)))


def _label(ax: Axes, subject: Curve, name: str) -> None:
    """Labels that are there stay, but one more variable joins a list of variables."""
    label = f"{name} ${Latex().symbol(subject.variable.name)}$".strip()
    earlier = ax.get_xlabel()
    if not earlier:
        ax.set_xlabel(label)
    elif earlier.startswith("$") and label not in earlier:
        ax.set_xlabel(f"{earlier}, {label}")
    if not ax.get_ylabel():
        kind = "probability" if subject.support.integer else "density"
        if subject.is_scaled:
            kind += ", up to a constant"
        ax.set_ylabel(kind)
