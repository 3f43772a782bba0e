"""Cuts the spans of a density's series into cells, on each of which one Gauss rule is enough.

A cell is halved until the logarithm of the density changes little across it, and is close to a
cubic there. The density itself, its exponential, is then close to a polynomial of the rule's order.

The whole number k stands for the interval from k - 1/2 to k + 1/2, so their cells end at halves.
"""

from typing import NamedTuple

import numpy as np

from symprior.core.errors import UndecidedError
from symprior.evaluation.quadrature.mesh import whole
from symprior.results.summaries.coordinates import across, consecutive
from symprior.results.summaries.curves import UNRESOLVED, Curves
from symprior.results.summaries.polynomials import GaussRule
from symprior.special.rounding import Array

RULE = GaussRule(16)

_MOST_CHANGE = 2.0  # of the logarithm over a cell
_MOST_BEND = 2e-3  # the sum of its Legendre coefficients beyond the cubic
_FARTHEST = 750  # in t, beyond which eᵗ is 0 or ∞ as a float
_THINNEST = 1e-14  # relative to t
_MOST_CELLS = 100_000
_LISTED = 1000  # a cell with fewer whole numbers is taken term by term


class SmallCells(NamedTuple):
    span: Array
    start: Array  # in t
    end: Array

    def chosen(self, which: Array) -> "SmallCells":
        return SmallCells(*(field[which] for field in self))

    @property
    def nodes(self) -> Array:
        """t at the nodes of the rule, with a row for each cell."""
        return across(self.start, self.end, RULE.nodes)

    @property
    def width(self) -> Array:
        return np.abs(self.end - self.start)

    @property
    def length(self) -> Array:
        """In x."""
        return np.abs(np.exp(self.end) - np.exp(self.start))

    @property
    def is_short(self) -> Array:
        """Whether its whole numbers are few enough to list."""
        return self.length < _LISTED


def small_cells(curves: Curves, integer: bool) -> SmallCells:
    """The spans cut small, in the order of x. Each cell starts at its left end."""
    waiting = SmallCells(np.arange(len(curves.coefficients)), curves.spans.low, curves.spans.high)
    done = []
    while True:
        is_small = _is_small(curves, waiting)
        if integer:
            is_small |= waiting.is_short
        done.append(waiting.chosen(is_small))
        waiting = waiting.chosen(~is_small)
        if not len(waiting.span):
            return _in_order(curves, _joined(done), integer)
        if len(waiting.span) > _MOST_CELLS:
            raise UndecidedError(UNRESOLVED)
        waiting = _halved(waiting, integer)


def terms_in(curves: Curves, cells: SmallCells) -> tuple[Array, Array]:
    """The whole numbers in these cells, with the logarithms of their masses."""
    first = np.ceil(np.exp(np.minimum(cells.start, cells.end)))
    lengths = np.rint(cells.length).astype(int)
    span = np.repeat(cells.span, lengths)
    t = np.log(consecutive(first, lengths))
    return np.rint(curves.x(span, t)), curves.log(span, t) - t


def _is_small(curves: Curves, cells: SmallCells) -> Array:
    logs = curves.log(cells.span[:, None], cells.nodes)
    change = np.abs(np.diff(logs)).sum(axis=1)
    bend = np.abs(RULE.coefficients(logs)[:, 4:]).sum(axis=1)
    is_smooth = (change < _MOST_CHANGE) & (bend < _MOST_BEND)
    # Moments multiply the density by x, so that must change little too.
    is_wide = (cells.width > _MOST_CHANGE) & (np.abs(cells.start + cells.end) / 2 < _FARTHEST)
    is_thin = cells.width < _THINNEST * np.maximum(np.abs(cells.start), 1)
    return (is_smooth & ~is_wide) | is_thin


def _halved(cells: SmallCells, integer: bool) -> SmallCells:
    middle = (cells.start + cells.end) / 2
    if integer:
        middle = whole(middle)
    return _joined([cells._replace(end=middle), cells._replace(start=middle)])


def _joined(parts: list[SmallCells]) -> SmallCells:
    return SmallCells(*map(np.concatenate, zip(*parts, strict=True)))


def _in_order(curves: Curves, cells: SmallCells, integer: bool) -> SmallCells:
    """From cells that run away from their anchors."""
    span, near, far = cells
    if integer:  # a cell holds the distances above its near end, up to its far one
        near, far = np.logaddexp([near, far], np.log(0.5))
    piece = curves.spans.piece[span]
    way = curves.way[piece]
    turned = SmallCells(span, np.where(way > 0, near, far), np.where(way > 0, far, near))
    return turned.chosen(np.lexsort((way * near, way, curves.anchor[piece])))
