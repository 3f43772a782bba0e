"""Points as the rows of a float integral: all that is outside it is worked out in mpmath."""

import math
from collections.abc import Sequence

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.core.nodes import Aggregate, bound, free
from symprior.evaluation.precise.base import BasePoint, Offset
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.quadrature.anchored_pieces import Place, Rows
from symprior.evaluation.quadrature.gauss import Totals
from symprior.evaluation.quadrature.signed_logs import Log
from symprior.special.certified import NoValueError
from symprior.special.rounding import Array


class PointRows:
    def __init__(self, points: Sequence[BasePoint]) -> None:
        self.points = points
        self.count = len(points)
        self._known: dict[Expr, Array] = {}
        self._at_places: dict[tuple[Expr, int, Place], tuple[float, float]] = {}
        self._observations: dict[Aggregate, list[tuple[Rows, Array]]] = {}

    def value(self, expr: Expr) -> Array:
        return self._fields(expr)[0]

    def log(self, expr: Expr) -> Log:
        _, sign, log = self._fields(expr)
        return Log(sign, log)

    def observations(self, node: Aggregate) -> list[tuple[Rows, Array]]:
        if node not in self._observations:
            sizes = np.array([int(point(node.size)) for point in self.points])
            self._observations[node] = [
                (PointRows([_observation(point, node, k) for point in self.points]), k < sizes)
                for k in range(sizes.max())
            ]
        return self._observations[node]

    def precisely(self, expr: Expr, row: int, x: Symbol, place: Place) -> tuple[float, float]:
        if free(sp.Tuple(expr, place.anchor)) <= {x}:
            row = 0
        if (expr, row, place) not in self._at_places:
            point = self.points[row]
            there = point.at({x: Offset(place.anchor, place.way * point.ctx.exp(place.t))})
            self._at_places[expr, row, place] = _floats(there, expr)[1:]
        return self._at_places[expr, row, place]

    def _fields(self, expr: Expr) -> Array:
        if expr not in self._known:
            if free(expr) or expr.has(Aggregate):
                self._known[expr] = np.array([_floats(point, expr) for point in self.points]).T
            else:
                self._known[expr] = np.array(_floats(self.points[0], expr))
        return self._known[expr]


def estimates(totals: Totals, points: Sequence[BasePoint]) -> list[list[Estimate | None]]:
    """For each body, the integral at each point, or None where floats did not settle."""
    sizes = [point.ctx.exp(scale) for point, scale in zip(points, totals.scale, strict=True)]
    tolerances = totals.tolerance.tolist()

    def estimate(k: int, value: float, mass: float) -> Estimate | None:
        if not math.isfinite(value):
            return None
        return Estimate(sizes[k] * value, sizes[k] * mass, tolerances[k])

    return [
        list(map(estimate, range(len(points)), values, masses))
        for values, masses in zip(totals.value.tolist(), totals.mass.tolist(), strict=True)
    ]


def _observation(point: BasePoint, node: Aggregate, k: int) -> BasePoint:
    """A shorter sample repeats its last one."""
    return point.at({y: point.raw(y)[min(k, len(point.raw(y)) - 1)] for y in bound(node)})


def _floats(point: BasePoint, expr: Expr) -> tuple[float, float, float]:
    """The value, its sign, and the logarithm of its size."""
    try:
        number = point(expr)
    except NoValueError:
        return math.nan, math.nan, math.nan
    value = float(number)
    if 1e-300 < abs(value) < 0.999 or 1.001 < abs(value) < 1e300:
        log = math.log(abs(value))
    else:  # the float has lost digits of the logarithm
        log = float(point.ctx.ln(abs(number)))
    return value, math.copysign(1, value), log
