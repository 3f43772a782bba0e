"""Pictures of densities. matplotlib is imported only when one is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import substitute, typed
from symprior.numeric.function import Function
from symprior.precise.point import Point
from symprior.printing.styles import Latex

if TYPE_CHECKING:
    from symprior.distribution import Distribution

_STYLES = {"prior": "--", "before": "--", "likelihood": ":"}


@dataclass(frozen=True)
class Curve:
    law: "Distribution"
    label: str = ""

    @property
    def is_scaled(self) -> bool:
        """Whether its height means nothing, so that it is drawn to fit."""
        return not self.law.model.normalised


def _axes(ax: Any) -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise UndecidedError(
            "Plots need matplotlib. Install it with: pip install matplotlib"
        ) from None
    return ax or pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")[1]


def _window(law: "Distribution") -> tuple[float, float]:
    """The part of the support that is worth seeing."""
    where = law.model.domain[law.model.variables[0]]
    lower, upper = float(Point({})(where.lower)), float(Point({})(where.upper))
    if not law.model.normalised:
        start = lower if np.isfinite(lower) else upper - 5 if np.isfinite(upper) else -5.0
        return start, upper if np.isfinite(upper) else start + (
            10 if where.integer or where.is_line else 5
        ) * max(1, abs(lower) if np.isfinite(lower) else 1)
    low, first, third, high = law.quantile([0.0005, 0.25, 0.75, 0.9995])
    if third > first:  # a heavy tail would squeeze the body to a spike
        low, high = max(low, first - 6 * (third - first)), min(high, third + 6 * (third - first))
    margin = (high - low) / 2
    return lower if low - lower < margin else low, upper if upper - high < margin else high


def draw(
    curves: Sequence[Curve], ax: Any = None, marks: Sequence[tuple[float, str]] = (), name: str = ""
) -> Any:
    """The last curve is the subject, and sets the view. `marks` are labelled places on the axis."""
    model = curves[-1].law.model
    if len(model.variables) > 1 or model.image_of:
        raise NotationError(
            "A plot needs one variable, on an interval or on whole numbers. Plot a marginal "
            "instead."
        )
    if symbols := [p for curve in curves for p in curve.law.model.parameters]:
        raise NotationError(
            f"A plot needs numbers, but {typed(symbols[0])} is a symbol. Give data, or values "
            "for the symbols."
        )
    ax, (x,) = _axes(ax), model.variables
    integer = model.domain[x].integer
    low, high = near = _window(curves[-1].law)
    for other in (_window(c.law) for c in curves[:-1] if not c.is_scaled):
        reach = 1.5 * (near[1] - near[0])
        low, high = (
            min(low, max(other[0], near[0] - reach)),
            max(high, min(other[1], near[1] + reach)),
        )
    low, high = min([low, *(m for m, _ in marks)]), max([high, *(m for m, _ in marks)])
    grid = np.unique(np.concatenate([np.linspace(low, high, 301), np.linspace(*near, 201)]))
    grid = (
        np.unique(grid.round())
        if integer
        else np.clip(grid, low + (high - low) * 1e-4, high - (high - low) * 1e-4)
    )
    logs = [
        Function(c.law.model.density, c.law.model.domain, [x], density=True, log=True)(grid)
        for c in curves
    ]
    peaks = [_peak(log, integer) for log in logs]
    shifts = [
        0.0 if not c.is_scaled else peaks[-1] - peak - 0.35 * (c is not curves[-1])
        for c, peak in zip(curves, peaks, strict=True)
    ]
    for curve, log, shift in zip(curves, logs, shifts, strict=True):
        label = curve.label + " (scaled)" * (curve.is_scaled and bool(curve.label))
        heights = np.exp(np.minimum(log + shift, 700))
        if integer:
            (line,) = ax.plot(
                grid, heights, "o", markersize=4 if len(grid) < 80 else 1.5, label=label
            )
            ax.vlines(grid, 0, heights, color=line.get_color(), alpha=0.4)
            ax.xaxis.get_major_locator().set_params(integer=True)
        else:
            (line,) = ax.plot(grid, heights, _STYLES.get(curve.label, "-"), label=label)
            ax.fill_between(
                grid,
                heights,
                color=line.get_color(),
                alpha=0.12 * (curve is curves[-1]),
                linewidth=0,
            )
    top = (1.12 + 0.1 * min(len(marks), 5)) * np.exp(
        min(max(p + s for p, s in zip(peaks, shifts, strict=True)), peaks[-1] + 1.5)
    )
    atoms = [
        (float(a), f"mass {float(Point({})(substitute(model.density, {x: a}))):.3g}")
        for a in model.domain[x].atoms
    ]
    for k, (place, words) in enumerate(sorted((*marks, *atoms))):
        ax.axvline(place, color="0.35", linewidth=0.8, linestyle="--")
        right = place > (low + 3 * high) / 4
        ax.annotate(
            words,
            (place, 0.96 - 0.08 * (k % 5)),
            xycoords=("data", "axes fraction"),
            xytext=(-4 if right else 4, 0),
            textcoords="offset points",
            ha="right" if right else "left",
            va="top",
            fontsize=9,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )
    kind = "probability" if integer else "density"
    ax.set(
        xlabel=f"{name} ${Latex().symbol(x.name)}$".strip(),
        ylabel=kind + ", up to a constant" * curves[-1].is_scaled,
        ylim=(0, top),
    )
    margin = 0.02 * (high - low or 1) * bool(integer or atoms)
    ax.set_xlim(low - margin, high + margin)
    ax.spines[["top", "right"]].set_visible(False)
    if len(curves) > 1:
        ax.legend(frameon=False)
    return ax


def _peak(log: Any, integer: bool) -> float:
    """The logarithm of the height worth showing: a pole is cut off."""
    finite = log[np.isfinite(log)]
    if not finite.size:
        return 0.0
    most = float(np.quantile(finite, 0.95))
    return (
        float(finite.max())
        if integer
        or finite.max() < most + 0.7
        or (2 < np.argmax(finite) < finite.size - 3 and np.sort(finite)[-3] > finite.max() - 0.1)
        else most + 0.4
    )
