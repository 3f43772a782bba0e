"""A formula at each of many observations, as balls that hold its true values."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, Symbol

from symprior.core.nodes import free
from symprior.data.decimals import Array, Decimals, exact
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, as_ball
from symprior.special.table import RECORDS

# A function with an order is left to mpmath: FLINT can take minutes, and cannot be interrupted.
_FUNCTIONS: dict[Any, Callable[..., arb]] = {
    function: record.balls.value
    for function, record in RECORDS.items()
    if record.balls.value and (record.counts == (1,) or record.gamma_factors)
}
_ARITHMETIC = {sp.Add: np.add, sp.Mul: np.multiply, sp.Pow: np.power}


class Balls:
    """One block of rows. FLINT's precision must be `bits` while it is in use."""

    def __init__(
        self, columns: Mapping[Symbol, Array], decimals: Mapping[Symbol, Decimals], bits: int
    ) -> None:
        self._columns, self._digits = columns, bits * 3 // 10
        self._length = len(next(iter(columns.values())))
        self._known: dict[Expr, Array] = {}
        for y, numbers in decimals.items():
            multiples, unit = numbers.as_multiples()
            self._known[y] = multiples * (arb(unit.numerator) / unit.denominator)

    def folded(self, expr: Expr, operation: Any, counts: Array | None) -> arb:
        """The sum (np.add) or product (np.multiply) over the rows, each `counts` times."""
        values = np.broadcast_to(self._values(expr), self._length)
        found = _fold(values, operation, counts)
        if found.is_finite():
            return found
        # A ball across the end of a function's domain has no value, though its row may have one.
        mended = [v if v.is_finite() else self._at_row(expr, k) for k, v in enumerate(values)]
        return _fold(np.array(mended), operation, counts)

    def _values(self, expr: Expr) -> Array:
        if expr not in self._known:
            self._known[expr] = self._computed(expr)
        return self._known[expr]

    def _computed(self, expr: Expr) -> Array:
        if expr.is_Rational:
            return np.array([arb(expr.p) / expr.q])
        if not free(expr):
            return np.array([self._at_row(expr, 0)])
        if expr.is_Pow and expr.exp == -1:
            return arb(1) / self._values(expr.base)
        if expr.is_Pow and expr.exp == 2:
            return self._values(expr.base) * self._values(expr.base)
        if expr.func in _ARITHMETIC:
            return reduce(_ARITHMETIC[expr.func], map(self._values, expr.args))
        if expr.func in _FUNCTIONS:
            each = np.frompyfunc(_FUNCTIONS[expr.func], len(expr.args), 1)
            return each(*map(self._values, expr.args))
        return np.array([self._at_row(expr, k) for k in range(self._length)])

    def _at_row(self, expr: Expr, k: int) -> arb:
        """By mpmath, which is slow, and whose error is taken on trust."""
        point = Point({y: exact(self._columns[y][k]) for y in free(expr)}, self._digits)
        try:
            value = point(expr)
        except NoValueError:
            return arb.nan()
        if not point.ctx.isfinite(value):
            return arb.nan()
        return as_ball(value) * (1 + arb(0, 1) / 10**self._digits)


def _fold(values: Array, operation: Any, counts: Array | None) -> arb:
    if counts is not None:
        repeats = counts.astype(object)
        values = values * repeats if operation is np.add else values**repeats
    return operation.reduce(values)
