"""Points as the rows of a float integral: all that is outside it is worked out in mpmath."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sympy import Expr

from symprior.core.nodes import Aggregate, bound, free
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.gauss import Totals
from symprior.evaluation.arrays.pieces import Log, Rows
from symprior.evaluation.precise.quadrature import Estimate
from symprior.special.certified import NoValueError

if TYPE_CHECKING:
    from symprior.evaluation.precise.point import Point


class PointRows:
    def __init__(self, points: Sequence["Point"]) -> None:
        self.points, self.count = points, len(points)
        self._known: dict[Expr, Array] = {}
        self._observations: dict[Aggregate, list[tuple[Rows, Array]]] = {}

    def value(self, expr: Expr) -> Array:
        return self._fields(expr)[0]

    def log(self, expr: Expr) -> Log:
        _, sign, log = self._fields(expr)
        return Log(sign, log)

    def observations(self, node: Aggregate) -> list[tuple[Rows, Array]]:
        if node not in self._observations:
            sizes = np.array([int(point(node.args[1])) for point in self.points])
            self._observations[node] = [
                (PointRows([_observation(point, node, k) for point in self.points]), k < sizes)
                for k in range(sizes.max())
            ]
        return self._observations[node]

    def _fields(self, expr: Expr) -> Array:
        if expr not in self._known:
            if free(expr) or expr.has(Aggregate):
                self._known[expr] = np.array([_floats(point, expr) for point in self.points]).T
            else:
                self._known[expr] = np.array(_floats(self.points[0], expr))
        return self._known[expr]


def estimates(totals: Totals, points: Sequence["Point"]) -> list[list[Estimate | None]]:
    """For each body, the integral at each point, or None where floats did not settle."""
    sizes = [point.ctx.exp(scale) for point, scale in zip(points, totals.scale, strict=True)]
    return [
        [
            Estimate(size * value, size * mass, tolerance) if math.isfinite(value) else None
            for size, value, mass, tolerance in zip(
                sizes, values, masses, totals.tolerance.tolist(), strict=True
            )
        ]
        for values, masses in zip(totals.value.tolist(), totals.mass.tolist(), strict=True)
    ]


def _observation(point: "Point", node: Aggregate, k: int) -> "Point":
    return point.at({y: point.raw(y)[min(k, len(point.raw(y)) - 1)] for y in bound(node)})


def _floats(point: "Point", expr: Expr) -> tuple[float, float, float]:
    """The value, its sign, and the logarithm of its size."""
    try:
        number = point(expr)
    except NoValueError:
        return math.nan, math.nan, math.nan
    value = float(number)
    if 1e-300 < abs(value) < 0.999 or 1.001 < abs(value) < 1e300:
        log = math.log(abs(value))
    else:
        log = float(point.ctx.ln(abs(number)))
    return value, math.copysign(1, value), log
