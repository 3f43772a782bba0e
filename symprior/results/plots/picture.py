"""What a result shows when it is plotted, and the keywords that a plot takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle
from types import ModuleType
from typing import TYPE_CHECKING, Any

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.evaluation.floats.lambdified import argument_name
from symprior.results.plots.contours import CONTOUR_KEYWORDS, draw_contours
from symprior.results.plots.curve import Curve
from symprior.results.plots.lines import draw_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CONTEXT_STYLES = ("--", ":")  # of the curves before the subject, in their order


@record
class Picture:
    """The last curve is the subject. `marks` are labelled places on the axis that `name` names."""

    curves: tuple[Curve, ...]
    marks: tuple[tuple[float, str], ...] = ()
    name: str = ""

    def draw(self, ax: Axes | None, keywords: Mapping[str, Any]) -> Axes:
        """`keywords` hold values for the subject's symbols, and matplotlib's own for its line."""
        pyplot = _pyplot()
        subject = self.curves[-1]
        values, style = _values_and_style(keywords, subject.law.model)
        subject = replace(subject, law=subject.law.given(**values))
        _require_drawable(subject.law.model)
        is_joint = len(subject.law.model.variables) == 2
        if ax is None:
            inches = (6.4, 4.8) if is_joint else (6.4, 3.8)
            ax = pyplot.figure(figsize=inches, layout="constrained").subplots()
        elif not isinstance(ax, pyplot.Axes):
            raise NotationError(f"ax must be one set of matplotlib axes, not {type(ax).__name__}.")
        if is_joint:
            draw_contours(subject, ax, style)
        elif "label" in style:  # one of several to compare, so it stands alone
            draw_curves([subject], ax, (), self.name, style)
        else:
            draw_curves([*self._context(values), subject], ax, self.marks, self.name, style)
        ax.spines[["top", "right"]].set_visible(False)
        return ax

    def _context(self, values: Mapping[str, Any]) -> list[Curve]:
        """The other curves, but for those that still hold a symbol."""
        curves = [
            replace(_given(curve, values), linestyle=linestyle)
            for curve, linestyle in zip(self.curves[:-1], cycle(_CONTEXT_STYLES))
        ]
        return [curve for curve in curves if not curve.law.model.parameters]


def _pyplot() -> ModuleType:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise UndecidedError(
            "Plots need matplotlib. Install it with: pip install matplotlib"
        ) from None
    return pyplot


def _values_and_style(
    keywords: Mapping[str, Any], model: Model
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A symbol that still needs a value wins over a keyword of matplotlib, such as alpha or c."""
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    symbols = set(map(argument_name, model.parameters))
    values = {}
    style = {}
    for_contours = {}
    for key, value in keywords.items():
        if key in symbols:
            values[key] = value
        elif key in CONTOUR_KEYWORDS and len(model.variables) == 2:
            for_contours[key] = value
        elif hasattr(Line2D, f"set_{key}") and not key.endswith("data"):
            style[key] = value
        else:
            values[key] = value
    try:
        style = normalize_kwargs(style, Line2D)
        Line2D([], []).set(**style)
    except (TypeError, ValueError) as error:
        raise NotationError(f"matplotlib does not take this style: {error}") from None
    return values, style | for_contours


def _require_drawable(model: Model) -> None:
    is_joint = len(model.variables) > 1
    ranges = [model.domain[x] for x in model.variables]
    has_masses = any(where.integer or where.atoms for where in ranges)
    if len(ranges) > 2 or model.image_of or (is_joint and has_masses):
        raise NotationError(
            "A plot needs one variable, on an interval or on whole numbers, or two continuous "
            "ones. Plot a marginal instead."
        )
    if model.parameters:
        raise NotationError(
            f"A plot needs numbers, but {typed(model.parameters[0])} is a symbol. Give data, or "
            "values for the symbols."
        )


def _given(curve: Curve, values: Mapping[str, Any]) -> Curve:
    """A prior does not know the sample's statistics, so it takes only the values that it knows."""
    if not curve.law.model.parameters:
        return curve
    known = {name for x in curve.law.model.domain.ranges for name in (x.name, argument_name(x))}
    return replace(curve, law=curve.law.given(**{k: v for k, v in values.items() if k in known}))
