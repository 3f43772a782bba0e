"""An integrand at many places, as values or, where those would overflow, as logarithms."""

import operator
from collections.abc import Callable
from functools import reduce
from types import ModuleType
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.core.nodes import Aggregate, DataSum, Largest, Product, Smallest, Total, free
from symprior.evaluation.arrays.functions import BY_LOGARITHM, IN_FLOATS, ROUNDED, Array
from symprior.evaluation.arrays.pieces import Log, Pieces, Rows, gathered
from symprior.evaluation.arrays.trees import (
    POWERS,
    PRODUCTS,
    SUMS,
    difference,
    grouped,
    plain,
    slope_of,
)

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_IN_LOGARITHMS = (*POWERS, sp.exp, sp.Integral, sp.Sum, Product, *BY_LOGARITHM)
_COMBINED: dict[Any, tuple[Any, float]] = {
    Total: (np.add, 0.0),
    Largest: (np.maximum, -np.inf),
    Smallest: (np.minimum, np.inf),
}


def added(a: Log, b: Log) -> Log:
    """a + b, with all the digits of 1 + ε and of 1 - exp(ε)."""
    top, gap = np.maximum(a.log, b.log), -np.abs(a.log - b.log)
    gap = np.where(np.isinf(top), -np.inf, gap)
    agree, share = a.sign * b.sign, np.exp(gap)
    if np.all(agree > 0):
        return Log(a.sign, top + np.log1p(share))
    close = (agree < 0) & (share > 0.5)
    change = np.asarray(np.log1p(agree * share))
    change[close] = np.log(-np.expm1(np.broadcast_to(gap, close.shape)[close]))
    return Log(np.where(a.log >= b.log, a.sign, b.sign), top + change)


def times(a: Array, b: Array) -> Array:
    """a · b, where 0 · ∞ is 0, as in the logarithm of 0⁰."""
    product = a * b
    if np.isnan(product).any():
        return np.where((a == 0) | (b == 0), 0.0, product)
    return product


class Samples:
    """The places anchor ± eᵗ on the given pieces. It can be the `Rows` of an inner integral."""

    def __init__(self, pieces: Pieces, piece: Array, t: Array) -> None:
        self.pieces, self.piece, self.t = pieces, piece, t
        self.x, self.row, self.count = pieces.x, pieces.row[piece], len(t)
        self.way, self.integer = pieces.way[piece], pieces.integer
        self.offset = self.way * (np.rint(np.exp(t)) if pieces.integer else np.exp(t))
        self._values: dict[Expr, Array] = {}
        self._logs: dict[Expr, Log] = {}

    def value(self, expr: Expr) -> Array:
        if expr not in self._values:
            if self.varies(expr):
                self._values[expr] = self._value(plain(expr))
            else:
                self._values[expr] = self._given(expr)
        return self._values[expr]

    def log(self, expr: Expr) -> Log:
        if expr not in self._logs:
            if self.varies(expr):
                self._logs[expr] = self._log(plain(expr))
            else:
                self._logs[expr] = self._given_log(expr)
        return self._logs[expr]

    @property
    def over_data(self) -> ModuleType:
        from symprior.evaluation.arrays import observed

        return observed

    def varies(self, expr: Any) -> bool:
        return self.x in free(expr)

    def slope(self, expr: Expr) -> Expr | None:
        return slope_of(expr, self.x)

    def parts(self, expr: Expr) -> list[Expr]:
        return grouped(expr, self.x)

    def _given(self, expr: Expr) -> Array:
        return gathered(self.pieces.rows.value(expr), self.row)

    def _given_log(self, expr: Expr) -> Log:
        sign, log = self.pieces.rows.log(expr)
        return Log(gathered(sign, self.row), gathered(log, self.row))

    def _arguments(self, node: DataSum) -> list[tuple[Array, Log]]:
        return [(self.value(argument), self.log(argument)) for argument in node.args[1:]]

    def noise(self, expr: Expr) -> Array:
        """About how far rounding can move log|expr|."""
        node = plain(expr) if self.varies(expr) else sp.S.One
        if isinstance(node, PRODUCTS):
            return reduce(np.add, map(self.noise, self.parts(node)))
        if isinstance(node, POWERS):
            return times(np.abs(self.value(node.args[1])), self.noise(node.args[0]))
        if isinstance(node, sp.Piecewise):
            return self._chosen(node, self.noise)
        if isinstance(node, sp.exp) and node.args[0].is_Add:
            return 4e-16 * reduce(np.add, (np.abs(self.value(t)) for t in node.args[0].args))
        log = self.log(expr).log
        if isinstance(node, SUMS) and self.slope(node) is None:
            shares = [self.noise(t) * np.exp(self.log(t).log - log) for t in self.parts(node)]
            return np.nan_to_num(reduce(np.add, shares), posinf=0)
        is_rounded = node.func in ROUNDED
        return 4e-16 * (np.where(np.isinf(log), 0, np.abs(log)) + is_rounded)

    def observations(self, node: Aggregate) -> list[tuple[Rows, Array]]:
        return [
            (Samples(self.pieces.with_rows(rows), self.piece, self.t), gathered(present, self.row))
            for rows, present in self.pieces.rows.observations(node)
        ]

    def holds(self, test: Any) -> Array:
        if test.is_Relational:
            gap = difference(test.lhs, test.rhs)
            value = self.value(gap)
            if self.integer:  # √9 = 3 must not be lost to rounding
                value = np.where(np.abs(value) < 1e-14 * np.abs(self.value(test.lhs)), 0, value)
            elif not np.all(np.abs(value) > 0):
                is_line = self.slope(gap) is not None
                is_lost = (value == 0) & (is_line or self.value(test.lhs) == 0) | np.isnan(value)
                sign, log = self.log(gap)
                value = np.where(is_lost, sign * (log > -np.inf), value)
            return COMPARISONS[test.rel_op](value, 0)
        if isinstance(test, sp.And | sp.Or):
            join = np.logical_and if isinstance(test, sp.And) else np.logical_or
            return reduce(join, map(self.holds, test.args))
        return self.holds(test.to_nnf(simplify=False)) if test.args else np.bool_(bool(test))

    def _value(self, expr: Any) -> Array:
        if not self.varies(expr):
            return self.value(expr)
        if (slope := self.slope(expr)) is not None:
            return self.pieces.base(expr)[0][self.piece] + times(self.value(slope), self.offset)
        if isinstance(expr, SUMS):
            return reduce(np.add, map(self.value, self.parts(expr)))
        if isinstance(expr, PRODUCTS):
            product = reduce(np.multiply, map(self.value, self.parts(expr)))
            if np.isfinite(product).all():
                return product
            return np.where(np.isfinite(product), product, self._exponential(expr))
        if isinstance(expr, POWERS) and expr.args[1] in (2, 3, 4):
            return reduce(np.multiply, [self.value(expr.args[0])] * int(expr.args[1]))
        if isinstance(expr, _IN_LOGARITHMS):
            return self._exponential(expr)
        if isinstance(expr, sp.log):
            sign, log = self.log(expr.args[0])
            return log if np.all(sign >= 0) else np.where(sign >= 0, log, np.nan)
        if isinstance(expr, sp.Piecewise):
            return self._chosen(expr, self.value)
        if isinstance(expr, sp.sign) and not self.integer:  # a tiny value may underflow
            sign, log = self.log(expr.args[0])
            return sign * (log > -np.inf)
        if isinstance(expr, DataSum):
            return self.over_data.total(expr.terms, self._arguments(expr))
        if isinstance(expr, Aggregate):
            join, neutral = _COMBINED[type(expr)]
            each = self.observations(expr)
            return reduce(
                join, (np.where(n, rows.value(expr.args[0]), neutral) for rows, n in each)
            )
        floats = IN_FLOATS.get(expr.func)
        if floats and floats.value:
            return floats.value(*map(self.value, expr.args))
        return np.full(self.count, np.nan)

    def _exponential(self, expr: Expr) -> Array:
        sign, log = self.log(expr)
        return sign * np.exp(log)

    def _log(self, expr: Any) -> Log:
        if not self.varies(expr):
            return self.log(expr)
        slope = self.slope(expr)
        if slope is not None and not self.integer:
            base, step = self.pieces.base(expr)[1], self.log(slope)
            moved = Log(step.sign * self.way, step.log + self.t)
            if np.all(base.log == -np.inf):
                return moved
            return added(Log(base.sign[self.piece], base.log[self.piece]), moved)
        if isinstance(expr, SUMS) and slope is None:
            return reduce(added, map(self.log, self.parts(expr)))
        if isinstance(expr, PRODUCTS):
            return _product(list(map(self.log, self.parts(expr))))
        if isinstance(expr, sp.exp):
            return Log(1.0, self.value(expr.args[0]))
        if isinstance(expr, POWERS):
            (sign, log), exponent = self.log(expr.args[0]), self.value(expr.args[1])
            if np.all(sign >= 0):
                return Log(1.0, times(exponent, log))
            sign = np.where(sign < 0, (-1.0) ** exponent, 1.0)
            return Log(sign, np.where(np.isnan(sign), np.nan, times(exponent, log)))
        if isinstance(expr, sp.Abs):
            return Log(1.0, self.log(expr.args[0]).log)
        if isinstance(expr, sp.Piecewise):
            sign = self._chosen(expr, lambda branch: self.log(branch).sign)
            return Log(sign, self._chosen(expr, lambda branch: self.log(branch).log))
        if isinstance(expr, sp.Integral | sp.Sum):
            return self.pieces.inner_integral(self, expr)
        if isinstance(expr, DataSum):
            return self.over_data.log_total(expr.terms, self._arguments(expr), self.value(expr))
        if isinstance(expr, Product):
            each = [(rows.log(expr.args[0]), n) for rows, n in self.observations(expr)]
            return _product([Log(np.where(n, f.sign, 1), np.where(n, f.log, 0)) for f, n in each])
        floats = IN_FLOATS.get(expr.func)
        if floats and floats.log:
            arguments = list(map(self.value, expr.args))
            sign = floats.sign(*arguments) if floats.sign else 1.0
            return Log(sign, floats.log(*arguments))
        value = self.value(expr)
        return Log(np.sign(value), np.log(np.abs(value)))

    def _chosen(self, expr: sp.Piecewise, evaluate: Callable[[Expr], Array]) -> Array:
        chosen: Array = np.nan
        for branch, test in reversed(expr.args):
            chosen = np.where(self.holds(test), evaluate(branch), chosen)
        return chosen


def _product(factors: list[Log]) -> Log:
    sign = reduce(np.multiply, (factor.sign for factor in factors))
    log = reduce(np.add, (factor.log for factor in factors))
    if np.isnan(log).any():  # outside the support, the other factors need not be real
        zero = reduce(np.logical_or, (factor.log == -np.inf for factor in factors))
        pole = reduce(np.logical_or, (factor.log == np.inf for factor in factors))
        return Log(np.where(zero, 1.0, sign), np.where(zero & ~pole, -np.inf, log))
    return Log(sign, log)
