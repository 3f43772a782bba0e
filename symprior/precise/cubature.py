"""Integrals in two or three variables, in floats on a doubly exponential product grid.

This gives some ten digits in a fraction of the time that nested mpmath quadrature takes. It suits
integrands of ordinary scale, and says so when it does not settle.
"""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from scipy import special
from sympy import Expr, Symbol

from symprior.core.nodes import Factors, Phi, Series, Shown, free
from symprior.precise.quadrature import NoValueError

if TYPE_CHECKING:
    from symprior.precise.point import Point

Cuts = dict[Symbol, tuple[Expr, ...]]  # where to divide each range, in terms of outer variables

_NODES = 2_500_000
_SAME_NAME = {"exp": np, "log": np, "sin": np, "cos": np, "tan": np, "sinh": np, "cosh": np,
    "tanh": np, "sign": np,
              "gamma": special, "erf": special, "erfc": special, "beta": special}  # fmt: skip
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(sp, name): getattr(module, name) for name, module in _SAME_NAME.items()},
    **dict.fromkeys((sp.Add, Series), lambda *parts: reduce(np.add, parts)),
    **dict.fromkeys((sp.Mul, Factors), lambda *parts: reduce(np.multiply, parts)),
    sp.Max: lambda *parts: reduce(np.maximum, parts),
    sp.Min: lambda *parts: reduce(np.minimum, parts),
    sp.Pow: np.power,
    sp.Abs: np.abs,
    sp.atan: np.arctan,
    Phi: special.ndtr,
}


class _Arrays:
    def __init__(self, point: "Point", columns: dict[Symbol, Any]) -> None:
        self.point, self.columns, self.known = point, columns, dict[Expr, Any](columns)

    def __call__(self, expr: Expr) -> Any:
        if expr not in self.known:
            if free(expr).isdisjoint(self.columns):
                self.known[expr] = np.float64(float(self.point(expr)))
            elif isinstance(expr, Shown):
                return self(expr.body)
            elif expr.func in _FUNCTIONS:
                self.known[expr] = _FUNCTIONS[expr.func](*map(self, expr.args))
            else:
                raise NoValueError(f"no float version of {expr.func.__name__}")
        return self.known[expr]


def _axis(lower: Any, upper: Any, step: float) -> tuple[Any, Any, Any]:
    """Nodes and weights along a last axis, and which nodes lie too far out to matter."""
    s = np.arange(-4, 4 + step / 2, step)
    t, speed = np.pi / 2 * np.sinh(s), np.pi / 2 * np.cosh(s) * step
    lower, upper = np.asarray(lower)[..., None], np.asarray(upper)[..., None]
    if np.all(np.isfinite(lower) & np.isfinite(upper)):
        length, share = upper - lower, special.expit(-2 * np.abs(t))
        return (
            np.where(t < 0, lower + length * share, upper - length * share),
            2 * length * share * (1 - share) * speed,
            share < 1e-13,
        )
    end, way = (lower, 1) if np.all(np.isfinite(lower)) else (upper, -1)
    return end + way * np.exp(t), np.exp(t) * speed + 0 * end, np.abs(t) > 30


def _grid(
    point: "Point", weight: Expr, limits: tuple[Any, ...], cuts: Cuts, step: float
) -> tuple[_Arrays, Any, Any]:
    """The nodes that carry weight, those weights, and which nodes are far out."""
    columns: dict[Symbol, Any] = {}
    weights, far = np.ones(1), np.zeros(1, bool)
    for x, lower, upper, _, _ in limits:
        at = _Arrays(point, columns)
        inner = [at(cut) for cut in cuts.get(x, ())]
        inner += [0.0] * bool(lower.is_infinite and upper.is_infinite and (columns or not inner))
        within = np.broadcast_arrays(*(np.clip(cut, at(lower), at(upper)) for cut in inner))
        pieces = [
            np.broadcast_arrays(*_axis(a, b, step), weights[:, None])[:3]
            for a, b in pairwise([at(lower), *np.sort(within, axis=0), at(upper)])
        ]
        if sum(piece[0].size for piece in pieces) > _NODES:
            raise NoValueError("the grid is too large")
        nodes, widths, outer = (
            np.concatenate(parts, axis=1) for parts in zip(*pieces, strict=True)
        )
        columns = {
            **{y: np.repeat(values, nodes.shape[1]) for y, values in columns.items()},
            x: nodes.ravel(),
        }
        weights, far = (weights[:, None] * widths).ravel(), (far[:, None] | outer).ravel()
    weights = weights * _Arrays(point, columns)(weight)
    # Overflow against underflow gives NaN in tails that hold nothing. Were they to hold something,
    # the edge of the lost part would move with the step, and the sums would not settle.
    weights = np.where(np.isfinite(weights), weights, 0)
    kept = np.abs(weights) > 1e-60 * np.abs(weights).max()
    return (
        _Arrays(point, {x: values[kept] for x, values in columns.items()}),
        weights[kept],
        far[kept],
    )


def cubature(
    point: "Point", body: Expr, weight: Expr, limits: tuple[Any, ...], cuts: Cuts
) -> tuple[float, float]:
    """The integral of body · weight, and of its absolute value."""
    tolerance, previous = max(10.0**-point.digits, 1e-11), np.nan
    with np.errstate(all="ignore"):
        for step in (1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64):
            key = ("cubature", weight, limits, tuple(cuts.items()), step)
            if key not in point.memo:
                point.memo[key] = _grid(point, weight, limits, cuts, step)
            arrays, weights, far = point.memo[key]
            terms = _Arrays(point, arrays.columns)(body) * weights
            terms = np.where(np.isfinite(terms) | ~far, terms, 0)
            value, mass = float(terms.sum()), float(np.abs(terms).sum())
            if (
                abs(value - previous) < tolerance**0.8 * mass
                and np.abs(terms[far]).sum() < 10 * tolerance * mass
            ):
                return value, mass
            previous = value
    raise NoValueError("the integral does not settle")
