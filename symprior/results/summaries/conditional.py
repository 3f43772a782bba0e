"""Draws of one variable given the others, by inverting many distribution functions at once.

Each draw of the earlier variables is a row, with a density of its own for x. One mesh covers all
the rows, and Gauss's rule gives the mass of each cell. With each row's masses scaled to add up to
1, and the rows laid end to end, row k's draw is where the running total reaches k + u, for a
uniform u. One search finds the cells, and `polynomials` the places within them.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.core.errors import UndecidedError
from symprior.core.nodes import Aggregate, free
from symprior.core.ranges import Range
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.point_rows import PointRows
from symprior.evaluation.quadrature.anchored_pieces import Place, Rows
from symprior.evaluation.quadrature.gauss import DOUBLE
from symprior.evaluation.quadrature.integrands import plain
from symprior.evaluation.quadrature.mesh import refined
from symprior.evaluation.quadrature.samples import Samples
from symprior.evaluation.quadrature.signed_logs import Log
from symprior.results.summaries.coordinates import across, pieces_of
from symprior.results.summaries.polynomials import GaussRule, position_of
from symprior.special.rounding import Array

_RULE = GaussRule(12)
_CARE = replace(DOUBLE, bend=2, negligible=1e-9, cells=600)
_ROWS = 1500  # at a time, to keep the arrays small


@np.errstate(all="ignore")
def conditional_draws(
    f: Expr, x: Symbol, where: Range, earlier: Mapping[Symbol, Array], uniforms: Array
) -> Array:
    """A draw of a continuous x from the kernel f, for each value of the earlier variables."""
    draws = np.empty(len(uniforms))
    for start in range(0, len(uniforms), _ROWS):
        block = slice(start, start + _ROWS)
        rows = _Drawn({y: values[block] for y, values in earlier.items()})
        draws[block] = _quantiles(f, x, where, rows, uniforms[block])
    return draws


def _quantiles(f: Expr, x: Symbol, where: Range, rows: Rows, uniforms: Array) -> Array:
    pieces = pieces_of(f, x, where, rows, DOUBLE)
    mesh = refined(pieces, f, _CARE)
    if mesh.failed.any():
        raise UndecidedError(f"The density of {x}, given the others, could not be resolved.")
    cells = mesh.cells.chosen(mesh.matters).cut(2)
    piece, low, high = cells.chosen(np.argsort(pieces.row[cells.piece], kind="stable"))
    row = pieces.row[piece]

    t = across(low, high, _RULE.nodes)
    samples = Samples(pieces, np.repeat(piece, len(_RULE.nodes)), t.ravel())
    logs = np.reshape(samples.log(f).log + samples.t, t.shape)
    heights = np.nan_to_num(np.exp(logs - mesh.scale[row, None]))
    areas = _RULE.areas(heights)

    cell, share = _reached(row, areas * (high - low), uniforms)
    position = position_of(_RULE.shares(heights[cell], areas[cell]), share)
    drawn = (low + high)[cell] / 2 + (high - low)[cell] / 2 * position
    return Samples(pieces, piece[cell], drawn).value(x)


def _reached(row: Array, masses: Array, uniforms: Array) -> tuple[Array, Array]:
    """For each row, the cell in which its uniform falls, and the share of that cell before it."""
    masses = masses / np.bincount(row, masses)[row]
    totals = np.cumsum(masses)
    rows = np.arange(len(uniforms))
    wanted = rows + uniforms
    first = np.searchsorted(row, rows, side="left")
    last = np.searchsorted(row, rows, side="right") - 1
    cell = np.clip(np.searchsorted(totals, wanted), first, last)  # as the totals are rounded
    return cell, np.clip(1 - (totals[cell] - wanted) / masses[cell], 0, 1)


class _Drawn(Samples):
    """Values of the earlier variables, as the rows of the next one's density."""

    def __init__(self, values: dict[Symbol, Array]) -> None:
        self.count = len(next(iter(values.values())))
        self.integer = False
        self.values = dict(values)
        self.logs = {}
        self._mended = {}
        self._constants = PointRows([Point({}, 15)])

    def varies(self, expr: Expr) -> bool:
        return bool(free(expr))

    def plain(self, expr: Expr) -> Expr:
        return plain(expr)

    def slope(self, expr: Expr) -> None:
        return None

    def parts(self, expr: Expr) -> list[Expr]:
        return list(expr.args)

    def _given(self, expr: Expr) -> Array:
        return self._constants.value(expr)

    def _given_log(self, expr: Expr) -> Log:
        return self._constants.log(expr)

    def _is_delicate(self, node: Expr) -> bool:
        return False

    def precisely(self, expr: Expr, row: int, x: Symbol, place: Place) -> tuple[float, float]:
        if free(sp.Tuple(expr, place.anchor)) <= {x}:
            return self._constants.precisely(expr, 0, x, place)
        return np.nan, np.nan

    def observations(self, node: Aggregate) -> list[tuple[Rows, Array]]:
        raise UndecidedError("Give the sample's values.")
