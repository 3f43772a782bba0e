"""Draws a density of two variables, by contours that enclose given shares of its mass."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sympy import Symbol

from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.parts import is_open, split
from symprior.evaluation.floats.lambdified import Function
from symprior.printing.styles import Latex
from symprior.results.plots.curve import Curve
from symprior.results.plots.views import set_view, view
from symprior.results.plots.windows import Window, widened, window_of_law, window_of_range

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHARES = [0.1, 0.3, 0.5, 0.7, 0.9, 0.97]  # of the mass in view, that each contour encloses
_POINTS = 200  # along each axis
_POINTS_OF_AN_INTEGRAL = 40
_PLURALS = {"color": "colors", "linestyle": "linestyles", "linewidth": "linewidths"}
CONTOUR_KEYWORDS = ("cmap", *_PLURALS.values())  # which a line does not take


class _Surface(NamedTuple):
    across: np.ndarray
    up: np.ndarray
    heights: np.ndarray  # as shares of the greatest


def draw_contours(curve: Curve, ax: Axes, style: Mapping[str, Any]) -> None:
    model = curve.law.model
    windows = [_window(curve, x) for x in model.variables]
    limits = [view(ax, axis, window) for axis, window in zip("xy", windows, strict=True)]
    surface = _surface(model, windows)
    _draw(ax, surface, _levels(surface.heights, curve.is_scaled), style)
    for axis, x, shown in zip("xy", model.variables, limits, strict=True):
        set_view(ax, axis, shown)
        if not getattr(ax, f"get_{axis}label")():
            getattr(ax, f"set_{axis}label")(f"${Latex().symbol(x.name)}$")
    if style.get("label"):
        ax.legend(frameon=False)


def _window(curve: Curve, x: Symbol) -> Window:
    """With a margin, in which a contour can close along an edge of the support."""
    if curve.is_scaled:
        return widened(window_of_range(curve.law.model.domain[x]))
    return widened(window_of_law(curve.law.marginal(x.name)))


def _surface(model: Model, windows: list[Window]) -> _Surface:
    # The constant does not move a contour, and may be a slow integral.
    _, kernel = split(model.density, *model.variables)
    count = _POINTS_OF_AN_INTEGRAL if is_open(kernel) else _POINTS
    across, up = np.meshgrid(*(np.linspace(*window, count) for window in windows))
    logs = Function(kernel, model.domain, model.variables, density=True, log=True)(across, up)
    finite = logs[np.isfinite(logs)]
    if not finite.size:
        raise UndecidedError(
            "The density is 0 at every point of the plot. Plot a marginal instead."
        )
    heights = np.exp(np.minimum(np.nan_to_num(logs, nan=-np.inf) - finite.max(), 0))
    return _Surface(across, up, heights)


def _levels(heights: np.ndarray, is_scaled: bool) -> np.ndarray:
    """Without a finite mass, the contours enclose shares of the area instead."""
    falling = np.sort(heights[heights > 0])[::-1]
    enclosed = np.cumsum(np.ones_like(falling) if is_scaled else falling)
    levels = falling[np.searchsorted(enclosed, np.multiply(_SHARES, enclosed[-1]))]
    return np.unique(levels * (1 - 1e-9))  # just below a plateau, to outline it


def _draw(ax: Axes, surface: _Surface, levels: np.ndarray, style: Mapping[str, Any]) -> None:
    # An empty line takes the next colour, and stands for the contours in a legend.
    of_line = {key: value for key, value in style.items() if key not in CONTOUR_KEYWORDS}
    (line,) = ax.plot([], [], **of_line)
    options: dict[str, Any] = {
        plural: [getattr(line, f"get_{key}")()] for key, plural in _PLURALS.items()
    }
    options |= {key: style[key] for key in ("alpha", "zorder", *CONTOUR_KEYWORDS) if key in style}
    if "cmap" in options:
        del options["colors"]
    contours = ax.contour(*surface, levels, **options)
    colours = np.asarray(contours.get_edgecolor())
    line.set_color(colours[0])
