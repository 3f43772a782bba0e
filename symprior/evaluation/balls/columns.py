"""A formula at each of many rows, as an array of balls.

Arithmetic and the quick functions are applied to whole columns, which spares a walk over the tree
for each row. Any other node is left to `Balls`, a row at a time. What that cannot give to full
precision is left to mpmath, and so is a function with an order.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, Symbol

from symprior.core.nodes import free
from symprior.evaluation.balls.evaluator import Balls, UndefinedError, UnsureError
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, as_ball
from symprior.special.rounding import Array
from symprior.special.table import RECORDS, kinds

_SLACK = 16  # bits that a row's ball may lose

# On a function with an order, FLINT loses digits, can take minutes, and cannot be interrupted.
_BY_SERIES = kinds(lambda record: record.balls.is_by_series)
_QUICK: dict[type, Callable[..., arb | None]] = {
    function: record.balls.value
    for function, record in RECORDS.items()
    if record.balls.value and (record.counts == (1,) or record.gamma_factors)
}
_ARITHMETIC = {sp.Add: np.add, sp.Mul: np.multiply, sp.Pow: np.power}


class BallColumns:
    """FLINT's precision must be `bits` while it is in use. `exact(y, k)` is y at row k."""

    def __init__(
        self,
        columns: Mapping[Symbol, Array],
        exact: Callable[[Symbol, int], sp.Rational],
        count: int,
        bits: int,
    ) -> None:
        self._known: dict[Expr, Array] = dict(columns)
        self._exact = exact
        self._count = count
        self._bits = bits

    def folded(self, expr: Expr, operation: np.ufunc, counts: Array | None) -> arb:
        """The sum (np.add) or product (np.multiply) over the rows, each `counts` times."""
        values = np.broadcast_to(self._values(expr), self._count)
        total = _fold(values, operation, counts)
        if total.is_finite():
            return total
        # A ball across the end of a function's domain has no value, though its row may have one.
        mended = [v if v.is_finite() else self._at_row(expr, k) for k, v in enumerate(values)]
        return _fold(np.array(mended), operation, counts)

    def _values(self, expr: Expr) -> Array:
        if expr not in self._known:
            self._known[expr] = self._computed(expr)
        return self._known[expr]

    def _computed(self, expr: Expr) -> Array:
        if not free(expr):
            return np.array([self._at_row(expr, 0)])
        if expr.is_Pow and expr.exp == -1:
            return arb(1) / self._values(expr.base)
        if expr.is_Pow and expr.exp == 2:
            return self._values(expr.base) * self._values(expr.base)
        if expr.func in _ARITHMETIC:
            return reduce(_ARITHMETIC[expr.func], map(self._values, expr.args))
        if expr.func in _QUICK:
            each = np.frompyfunc(_QUICK[expr.func], len(expr.args), 1)
            return each(*map(self._values, expr.args))
        return np.array([self._at_row(expr, k) for k in range(self._count)])

    def _at_row(self, expr: Expr, k: int) -> arb:
        row = {y: self._exact(y, k) for y in free(expr)}
        if not isinstance(expr, _BY_SERIES):
            with suppress(UnsureError, UndefinedError):
                ball = arb(Balls(row)(expr))
                if ball.rel_accuracy_bits() >= self._bits - _SLACK:
                    return ball
        return _by_mpmath(expr, Point(row, self._bits * 3 // 10))


def _by_mpmath(expr: Expr, point: Point) -> arb:
    """It is slow, and its error is taken on trust."""
    try:
        value = point(expr)
    except NoValueError:
        return arb.nan()
    if not point.ctx.isfinite(value):
        return arb.nan()
    return as_ball(value) * (1 + arb(0, 1) / 10**point.digits)


def _fold(values: Array, operation: np.ufunc, counts: Array | None) -> arb:
    if counts is None:
        return operation.reduce(values)
    repeats = counts.astype(object)
    if operation is np.add:
        return np.add.reduce(values * repeats)
    return np.multiply.reduce(values**repeats)
