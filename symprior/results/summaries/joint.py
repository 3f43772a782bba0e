"""Draws and modes of a density in several variables, one variable after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.polynomial import legendre
from sympy import Expr, Symbol

from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, free
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.gauss import DOUBLE, inner_integral
from symprior.evaluation.arrays.mesh import refined
from symprior.evaluation.arrays.pieces import Log, Rows, divide
from symprior.evaluation.arrays.samples import Samples
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.rows import PointRows
from symprior.results.summaries.table import inverted

_NODES, _WEIGHTS = legendre.leggauss(12)
_TO_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, 11)).T
_CARE = replace(DOUBLE, bend=2, negligible=1e-9, cells=600)
_ROWS = 1500


class _Drawn(Samples):
    """Values of the earlier variables, as the rows of the next one's density."""

    def __init__(self, values: dict[Symbol, Array]) -> None:
        self.count, self.integer = len(next(iter(values.values()))), False
        self._values, self._logs = dict(values), {}
        self._constants = PointRows([Point({}, 15)])

    def varies(self, expr: Expr) -> bool:
        return bool(free(expr))

    def slope(self, expr: Expr) -> None:
        return None

    def parts(self, expr: Expr) -> list[Expr]:
        return list(expr.args)

    def _given(self, expr: Expr) -> Array:
        return self._constants.value(expr)

    def _given_log(self, expr: Expr) -> Log:
        return self._constants.log(expr)

    def observations(self, node: Aggregate) -> list[tuple[Rows, Array]]:
        raise UndecidedError("Give the sample's values.")


@np.errstate(all="ignore")
def conditional_draws(
    f: Expr, model: Model, x: Symbol, earlier: dict[Symbol, Array], uniforms: Array
) -> Array:
    """A draw of x from the kernel f, for each value of the earlier variables."""
    found = np.empty(len(uniforms))
    for start in range(0, len(uniforms), _ROWS):
        part = slice(start, start + _ROWS)
        rows = _Drawn({y: values[part] for y, values in earlier.items()})
        found[part] = _draws(f, model, x, rows, uniforms[part])
    return found


def _draws(f: Expr, model: Model, x: Symbol, rows: Rows, uniforms: Array) -> Array:
    limit = (x, model.domain[x].lower, model.domain[x].upper, False)
    pieces = divide(rows, f, limit, partial(inner_integral, care=DOUBLE))
    mesh = refined(pieces, f, _CARE)
    if mesh.failed.any():
        raise UndecidedError(f"The density of {x}, given the others, could not be resolved.")
    cells = mesh.cells.chosen(mesh.matters).cut(2)
    piece, low, high = cells.chosen(np.argsort(pieces.row[cells.piece], kind="stable"))
    row, t = pieces.row[piece], (low + high)[:, None] / 2 + (high - low)[:, None] / 2 * _NODES
    logs = Samples(pieces, np.repeat(piece, len(_NODES)), t.ravel()).log(f).log
    heights = np.nan_to_num(np.exp(np.reshape(logs + t.ravel(), t.shape) - mesh.scale[row, None]))
    areas = heights @ _WEIGHTS
    masses = areas * (high - low)
    masses /= np.bincount(row, masses)[row]
    ends, wanted = np.cumsum(masses), np.arange(rows.count) + uniforms
    first, last = (np.searchsorted(row, np.arange(rows.count), side) for side in ("left", "right"))
    cell = np.clip(np.searchsorted(ends, wanted), first, last - 1)
    shares = legendre.legint(heights[cell] @ _TO_COEFFICIENTS, lbnd=-1, axis=1) / areas[cell, None]
    position = inverted(shares, np.clip(1 - (ends[cell] - wanted) / masses[cell], 0, 1))
    drawn = (low + high)[cell] / 2 + (high - low)[cell] / 2 * position
    return Samples(pieces, piece[cell], drawn).value(x)


@np.errstate(all="ignore")
def summit(log_density: Callable[..., Array], draws: Sequence[Array]) -> tuple[float, ...]:
    """The top of the peak on which the highest of the draws lies."""
    from scipy.optimize import minimize  # slow to import

    start = np.array(draws)[:, np.nanargmax(log_density(*draws))]
    scales = np.ptp(np.quantile(draws, [0.25, 0.75], axis=1), axis=0)

    def depth(step: Array) -> float:
        return -float(np.nan_to_num(log_density(*(start + step * scales)), nan=-np.inf))

    simplex = np.vstack([np.zeros(len(start)), 0.2 * np.eye(len(start))])
    options = {"xatol": 1e-8, "fatol": 1e-11, "initial_simplex": simplex, "maxfev": 3000}
    found = minimize(depth, simplex[0], method="Nelder-Mead", options=options)
    if not found.success:
        raise UndecidedError("No mode was found: the density may have no highest point.")
    return tuple((start + found.x * scales).tolist())
