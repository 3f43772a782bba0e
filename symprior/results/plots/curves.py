"""Draws densities of one variable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symprior.core.expressions import substitute
from symprior.evaluation.floats.lambdified import Function
from symprior.evaluation.precise.point import Point
from symprior.printing.styles import Latex
from symprior.results.plots.windows import (
    Curve,
    Window,
    hull,
    set_view,
    shown,
    view,
    window_of_law,
    window_of_range,
)

Marks = Sequence[tuple[float, str]]

_STYLES = {"prior": "--", "before": "--", "likelihood": ":"}
_TRACE = "symprior_trace"  # the attribute under which a line keeps what it shows


@dataclass
class _Trace:
    """A line's density, so that the line can go on when a later plot widens the view."""

    curve: Curve
    shift: float
    fill: Any = None

    def extend(self, line: Any, limits: Window) -> None:
        grid, heights = line.get_data()
        beyond = _grid([limits])
        beyond = beyond[(beyond < grid[0]) | (beyond > grid[-1])]
        if not beyond.size:
            return
        grid = np.concatenate([grid, beyond])
        heights = np.concatenate([heights, _heights(_logs(self.curve, beyond), self.shift)])
        order = np.argsort(grid)
        line.set_data(grid[order], heights[order])
        if self.fill is not None and self.fill.axes is not None:
            self.fill.remove()
            self.fill = _fill(line)


def draw_curves(
    curves: Sequence[Curve], ax: Any, marks: Marks, name: str, style: Mapping[str, Any]
) -> None:
    """The last curve is the subject: it sets the view, and takes the style."""
    subject, model = curves[-1], curves[-1].law.model
    (x,) = model.variables
    where = model.domain[x]
    earlier_height = shown(ax, "y")
    atoms = [
        (float(a), f"mass {float(Point({})(substitute(model.density, {x: a}))):.3g}")
        for a in where.atoms
    ]
    near, wanted = _windows(curves, shown(ax, "x"), marks)
    margin = 0.02 * (wanted[1] - wanted[0] or 1) if where.integer or atoms else 0
    limits = view(ax, "x", (wanted[0] - margin, wanted[1] + margin))
    grid = _grid([wanted, near])
    if where.integer:
        grid = np.unique(grid.round())
    else:
        grid = np.setdiff1d(np.union1d(grid, _body(subject, wanted)), [a for a, _ in atoms])
    logs = [_logs(curve, grid) for curve in curves]
    peaks = [_peak(curve, grid, log) for curve, log in zip(curves, logs, strict=True)]
    shifts = _shifts(curves, peaks, earlier_height)
    for curve, log, shift in zip(curves, logs, shifts, strict=True):
        label = f"{curve.label} (scaled)" if curve.is_scaled and curve.label else curve.label
        options = {"label": label, **(style if curve is subject else {})}
        if where.integer:
            _draw_masses(ax, grid, _heights(log, shift), options)
        else:
            options.setdefault("linestyle", _STYLES.get(curve.label, "-"))
            (line,) = ax.plot(grid, _heights(log, shift), **options)
            setattr(line, _TRACE, _Trace(curve, shift, _fill(line) if curve is subject else None))
    for line in ax.lines:
        if hasattr(line, _TRACE):
            getattr(line, _TRACE).extend(line, limits)
    _draw_marks(ax, [*marks, *atoms], limits)
    highest = min(max(np.add(peaks, shifts)), peaks[-1] + shifts[-1] + 1.5)
    top = (1.12 + 0.1 * min(len(marks), 5)) * np.exp(highest)
    bottom = min(ax.get_ylim()) if ax.get_yscale() == "log" else 0
    ax.set_ylim(hull((bottom, top), earlier_height or (bottom, top)))
    set_view(ax, "x", limits)
    _label(ax, subject, name)
    if len(curves) > 1 or style.get("label"):
        ax.legend(frameon=False)


def _windows(
    curves: Sequence[Curve], earlier: Window | None, marks: Marks
) -> tuple[Window, Window]:
    """The subject's own, and a wider one with the marks and some of the other curves."""
    *context, subject = curves
    model = subject.law.model
    if subject.is_scaled:
        near = earlier or window_of_range(model.domain[model.variables[0]])
    else:
        near = window_of_law(subject.law)
    reach = 1.5 * (near[1] - near[0])
    windows = [near, *((place, place) for place, _ in marks)]
    for curve in context:
        if not curve.is_scaled:
            low, high = np.clip(window_of_law(curve.law), near[0] - reach, near[1] + reach)
            windows.append((low, high))
    return near, hull(*windows)


def _grid(windows: Sequence[Window]) -> Any:
    """It stops just short of the ends, where there may be a pole."""
    low, high = hull(*windows)
    grid = np.concatenate([np.linspace(*window, 301) for window in windows])
    return np.unique(np.clip(grid, low + (high - low) * 1e-4, high - (high - low) * 1e-4))


def _body(curve: Curve, window: Window) -> Any:
    """Points where the mass is, since an even grid can step over a narrow peak."""
    if curve.is_scaled:
        return []
    points = curve.law.quantile(np.linspace(0.02, 0.98, 25))
    inner = _grid([window])
    return points[(inner[0] < points) & (points < inner[-1])]


def _logs(curve: Curve, grid: Any) -> Any:
    model = curve.law.model
    if curve.is_scaled:
        return Function(model.density, model.domain, model.variables, density=True, log=True)(grid)
    with np.errstate(divide="ignore"):
        return np.log(curve.law.pdf(grid))


def _heights(logs: Any, shift: float) -> Any:
    return np.exp(np.minimum(logs + shift, 700))


def _peak(curve: Curve, grid: Any, logs: Any) -> float:
    """The logarithm of the height worth showing: a pole is cut off."""
    finite = logs[np.isfinite(logs)]
    if not finite.size:
        return 0.0
    cut = float(np.quantile(finite, 0.95)) + 0.4
    is_integer = curve.law.model.domain[curve.law.model.variables[0]].integer
    if is_integer or finite.max() < cut + 0.3 or not _has_pole(curve, grid, logs):
        return float(finite.max())
    return cut


def _has_pole(curve: Curve, grid: Any, logs: Any) -> bool:
    """Whether the highest point goes on rising as one looks closer."""
    tops = []
    for _ in range(6):
        k = int(np.nanargmax(logs))
        tops.append(logs[k])
        step = np.diff(grid[max(k - 1, 0) : k + 2]).max()
        grid = np.linspace(grid[k] - step, grid[k] + step, 21)
        logs = _logs(curve, grid)
    return bool(np.isposinf(tops[-1]) or tops[-1] > tops[2] + 0.1)


def _shifts(curves: Sequence[Curve], peaks: list[float], earlier: Window | None) -> list[float]:
    """What to add to each logarithm, so that a curve with no scale of its own fits the others."""
    height = peaks[-1]
    if curves[-1].is_scaled and earlier and earlier[1] > 0:
        height = np.log(earlier[1]) - 0.35
    context = zip(curves[:-1], peaks, strict=False)
    shifts = [height - peak - 0.35 if curve.is_scaled else 0.0 for curve, peak in context]
    return [*shifts, height - peaks[-1]]


def _fill(line: Any) -> Any:
    opacity = 0.12 * (1 if line.get_alpha() is None else line.get_alpha())
    return line.axes.fill_between(
        *line.get_data(), color=line.get_color(), alpha=opacity, linewidth=0
    )


def _draw_masses(ax: Any, grid: Any, heights: Any, options: Mapping[str, Any]) -> None:
    dots = {"marker": "o", "linestyle": "none", "markersize": 4 if len(grid) < 80 else 1.5}
    (line,) = ax.plot(grid, heights, **{**dots, **options})
    ax.vlines(grid, 0, heights, color=line.get_color(), alpha=0.4)
    if ax.get_xscale() == "linear":
        ax.locator_params(axis="x", integer=True)


def _draw_marks(ax: Any, marks: Marks, limits: Window) -> None:
    for k, (place, words) in enumerate(sorted(marks), start=len(ax.texts)):
        ax.axvline(place, color="0.35", linewidth=0.8, linestyle="--")
        is_right = place > (limits[0] + 3 * limits[1]) / 4
        ax.annotate(
            words,
            (place, 0.96 - 0.08 * (k % 5)),
            xycoords=("data", "axes fraction"),
            xytext=(-4 if is_right else 4, 0),
            textcoords="offset points",
            ha="right" if is_right else "left",
            va="top",
            fontsize=9,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )


def _label(ax: Any, subject: Curve, name: str) -> None:
    """Labels that are there stay, but one more variable joins a list of variables."""
    (x,) = subject.law.model.variables
    label, earlier = f"{name} ${Latex().symbol(x.name)}$".strip(), ax.get_xlabel()
    if not earlier:
        ax.set_xlabel(label)
    elif earlier.startswith("$") and label not in earlier:
        ax.set_xlabel(f"{earlier}, {label}")
    if not ax.get_ylabel():
        kind = "probability" if subject.law.model.domain[x].integer else "density"
        ax.set_ylabel(f"{kind}, up to a constant" if subject.is_scaled else kind)
