"""Draws a density of two variables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy import Symbol

from symprior.core.errors import UndecidedError
from symprior.core.expressions import is_open, split
from symprior.evaluation.floats.lambdified import Function
from symprior.printing.styles import Latex
from symprior.results.plots.windows import (
    Curve,
    Window,
    set_view,
    view,
    window_of_law,
    window_of_range,
)

_SHARES = [0.1, 0.3, 0.5, 0.7, 0.9, 0.97]  # of the mass in view, that each contour encloses
_PLURALS = {"color": "colors", "linestyle": "linestyles", "linewidth": "linewidths"}
_SHARED = ("alpha", "zorder", "cmap", *_PLURALS.values())


def draw_contours(curve: Curve, ax: Any, style: Mapping[str, Any]) -> None:
    model = curve.law.model
    windows = [_window(curve, x) for x in model.variables]
    limits = [view(ax, axis, window) for axis, window in zip("xy", windows, strict=True)]
    # The constant does not move a contour, and may be a slow integral.
    kernel = split(model.density, *model.variables)[1]
    count = 40 if is_open(kernel) else 200
    across, up = np.meshgrid(*(np.linspace(*window, count) for window in windows))
    logs = Function(kernel, model.domain, model.variables, density=True, log=True)(across, up)
    finite = logs[np.isfinite(logs)]
    if not finite.size:
        raise UndecidedError(
            "The density is 0 at every point of the plot. Plot a marginal instead."
        )
    heights = np.exp(np.minimum(np.nan_to_num(logs, nan=-np.inf) - finite.max(), 0))
    # An empty line takes the next colour, and stands for the contours in a legend.
    of_line = {k: v for k, v in style.items() if k not in ("cmap", *_PLURALS.values())}
    (line,) = ax.plot([], [], **of_line)
    options = {plural: [getattr(line, f"get_{key}")()] for key, plural in _PLURALS.items()}
    options |= {key: value for key, value in style.items() if key in _SHARED}
    if "cmap" in options:
        del options["colors"]
    contours = ax.contour(across, up, heights, _levels(heights, curve.is_scaled), **options)
    line.set_color(contours.get_edgecolor()[0])
    for axis, x, shown in zip("xy", model.variables, limits, strict=True):
        set_view(ax, axis, shown)
        if not getattr(ax, f"get_{axis}label")():
            ax.set(**{f"{axis}label": f"${Latex().symbol(x.name)}$"})
    if style.get("label"):
        ax.legend(frameon=False)


def _window(curve: Curve, x: Symbol) -> Window:
    """With a margin, in which a contour can close along an edge of the support."""
    if curve.is_scaled:
        low, high = window_of_range(curve.law.model.domain[x])
    else:
        low, high = window_of_law(curve.law.marginal(x.name))
    margin = 0.02 * (high - low)
    return low - margin, high + margin


def _levels(heights: Any, is_scaled: bool) -> Any:
    """Without a finite mass, the contours enclose shares of the area instead."""
    falling = np.sort(heights[heights > 0])[::-1]
    enclosed = np.cumsum(np.ones_like(falling) if is_scaled else falling)
    levels = falling[np.searchsorted(enclosed, np.multiply(_SHARES, enclosed[-1]))]
    return np.unique(levels * (1 - 1e-9))  # just below a plateau, to outline it
