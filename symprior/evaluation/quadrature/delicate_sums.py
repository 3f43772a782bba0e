"""A sum whose terms cancel, at places where floats have lost it.

The rows can work it out at any one place, but slowly. On a piece, log|sum| is mostly a smooth
function of t, so it is found at a few fixed nodes of each stretch, and read off a Chebyshev series.
A stretch on which that series has not converged, as round a zero, is taken place by place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from numpy.polynomial import chebyshev
from sympy import Expr

from symprior.core.nodes import free
from symprior.evaluation.quadrature.anchored_pieces import Pieces, Place
from symprior.special.rounding import Array

_NODES = chebyshev.chebpts1(14)
_WIDTH = 2.0  # of a stretch, in t
_DEEP = 32.0  # from this |t| on, each stretch is twice as wide as the one before
_DEEPEST = 2.0**12
_CONVERGED = 1e-14  # the last coefficients, as a share of the first
_STEADY = 1e-11  # a slope in t that is so near a whole number has settled on it

AtPlace = Callable[[float], tuple[float, float]]


def mended(total: Expr, pieces: Pieces, piece: Array, t: Array) -> tuple[Array, Array]:
    """The sign of the sum at these places, and the logarithm of its size."""
    sign, log = np.full((2, len(t)), np.nan)
    is_alone = free(sp.Tuple(total, *pieces.anchors)) <= {pieces.x}
    kinds = 2 * pieces.anchor[piece] + (pieces.way[piece] > 0) if is_alone else piece
    for kind in np.unique(kinds):
        here = np.flatnonzero(kinds == kind)
        sign[here], log[here] = _on_a_piece(_at_place(total, pieces, piece[here[0]]), t[here])
    return sign, log


def _at_place(total: Expr, pieces: Pieces, k: int) -> AtPlace:
    def at(t: float) -> tuple[float, float]:
        place = Place(pieces.anchors[pieces.anchor[k]], int(pieces.way[k]), float(t))
        return pieces.rows.precisely(total, pieces.row[k], pieces.x, place)

    return at


def _on_a_piece(at: AtPlace, t: Array) -> tuple[Array, Array]:
    sign, log = np.full((2, len(t)), np.nan)
    depth = np.abs(t)
    widths = np.where(depth < _DEEP, _WIDTH, np.exp2(np.floor(np.log2(np.maximum(depth, 1)))))
    starts = np.floor(t / widths) * widths
    for start, width in {*zip(starts, widths, strict=True)}:
        here = (starts == start) & (widths == width)
        found: Any = _as_a_power(at, t[here]) if width > _WIDTH else None
        if found is None and width < _DEEPEST:
            found = _by_series(at, start, width, t[here]) or np.array(list(map(at, t[here]))).T
        if found is not None:
            sign[here], log[here] = found
    return sign, log


def _as_a_power(at: AtPlace, t: Array) -> tuple[float, Array] | None:
    """Far out, a sum that has become a whole power of the distance stays that power."""
    way = np.sign(t[0])
    (sign, last), (_, before) = at(way * _DEEP), at(way * (_DEEP - 1))
    order = np.rint(last - before)
    if not abs(last - before - order) < _STEADY:
        return None
    return sign, last + order * (np.abs(t) - _DEEP)


def _by_series(at: AtPlace, start: float, width: float, t: Array) -> tuple[float, Array] | None:
    signs, logs = np.array([at(start + width * (node + 1) / 2) for node in _NODES]).T
    if np.ptp(signs) != 0 or not np.isfinite(logs).all():
        return None
    series = chebyshev.chebfit(_NODES, logs, len(_NODES) - 1)
    if np.abs(series[-2:]).max() > _CONVERGED * max(1, abs(series[0])):
        return None
    return signs[0], chebyshev.chebval(2 * (t - start) / width - 1, series)
