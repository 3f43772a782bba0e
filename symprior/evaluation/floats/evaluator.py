"""Expressions on float64 arrays, each value with a bound on its error.

A product is evaluated through the logarithms of its factors, so nothing overflows on the way. The
bound counts units of rounding (2^-53) to first order. Where it is too large, or not a number, the
caller recomputes that element in mpmath: so a rule here may give up, but must not understate.
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from scipy import special
from sympy import Expr, Symbol

from symprior.core.expressions import split
from symprior.core.nodes import Shown, free
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.special.record import InFloats
from symprior.special.rounding import UNDERFLOW, UNIT, Array, Value
from symprior.special.table import kinds, record_of

_NEAR_ONE = 0.999
_UNKNOWN = Value(np.float64("nan"), np.nan)
_WIDE = (sp.exp, *kinds(lambda record: record.gamma_factors or record.floats.scale))


class Log(NamedTuple):
    sign: Array
    log: Array
    error: Array  # absolute in the logarithm, so relative in the value


@lru_cache(maxsize=5000)
def _factors(product: Expr) -> list[Expr]:
    """With the numbers as one factor, whose logarithm mpmath finds without cancellation."""
    constant, rest = split(product, *free(product))
    return [f for f in (constant, *sp.Mul.make_args(rest)) if f != 1]


@lru_cache(maxsize=5000)
def is_wide(expr: Expr) -> bool:
    """Whether the value can leave the range of a float when its logarithm would not."""
    if expr.is_Mul or expr.is_Add:
        return any(map(is_wide, expr.args))
    if expr.is_Pow:
        return not (expr.exp.is_Rational and abs(expr.exp) <= 4) or is_wide(expr.base)
    return expr.func in _WIDE


class Floats:
    """One evaluation. `constants` outlives it, and holds the values of numbers."""

    def __init__(self, inputs: dict[Symbol, Array], constants: dict[Expr, Log]) -> None:
        self.values: dict[Expr, Value] = {x: Value(v, 0.0) for x, v in inputs.items()}
        self.logs: dict[Expr, Log] = {}
        self.constants = constants

    def value(self, expr: Expr) -> Value:
        if expr not in self.values:
            self.values[expr] = self._value(expr)
        return self.values[expr]

    def log(self, expr: Expr) -> Log:
        if expr not in self.logs:
            self.logs[expr] = self._log(expr)
        return self.logs[expr]

    def holds(self, test: Any) -> tuple[Array, Array]:
        """Where a condition holds, and where rounding leaves that in doubt."""
        if test.is_Relational:
            left, right = self.value(test.lhs), self.value(test.rhs)
            error = left.error + right.error
            doubt = ~(np.abs(left.value - right.value) >= UNIT * error) if np.any(error) else False
            return _COMPARISONS[test.rel_op](left.value, right.value), doubt
        if not test.args:
            return np.bool_(bool(test)), False
        if not isinstance(test, sp.And | sp.Or):
            return self.holds(sp.to_nnf(test, simplify=False))
        truths, doubts = zip(*map(self.holds, test.args), strict=True)
        return reduce(
            np.logical_and if isinstance(test, sp.And) else np.logical_or, truths
        ), reduce(np.logical_or, doubts)

    def _value(self, expr: Any) -> Value:
        if expr.is_Rational and expr.p.bit_length() - expr.q.bit_length() < 990:
            exact = expr.q & (expr.q - 1) == 0 and abs(expr.p) < 2**53 and expr.q < 2**1000
            return Value(
                np.float64(expr.p / expr.q), 0.0 if exact else abs(expr.p / expr.q) + UNDERFLOW
            )
        if isinstance(expr, Shown):
            return self.value(expr.body)
        if expr.is_Add and free(expr):
            parts = sorted(map(self.value, expr.args), key=lambda part: np.ndim(part.value))
            total, error = parts[0]
            for part in parts[1:]:
                total = total + part.value
                error = error + part.error + np.abs(total)
            return Value(total, error)
        if isinstance(expr, sp.log) and free(expr):
            inner = self.log(expr.args[0])
            return Value(np.where(inner.sign > 0, inner.log, np.nan), inner.error)
        if isinstance(expr, sp.Piecewise):
            return Value(*self._chosen(expr, self.value))
        if not free(expr) or is_wide(expr):
            sign, log, error = self.log(expr)
            size = np.exp(log)
            return Value(
                sign * size, np.where(log == -np.inf, 0 * error, size * (error + 2) + UNDERFLOW)
            )
        if expr.is_Mul:
            parts = sorted(map(self.value, expr.args), key=lambda part: np.ndim(part.value))
            product, error = parts[0]
            for part in parts[1:]:
                error = error * np.abs(part.value) + (
                    np.abs(product) * part.error if np.ndim(part.error) or part.error else 0
                )
                product = product * part.value
                error = error + np.abs(product) + UNDERFLOW
            return Value(product, error)
        if expr.is_Pow:
            base, n = self.value(expr.base), float(expr.exp)
            value = base.value**n
            spread = (
                np.abs(n * base.value ** (n - 1)) * base.error
                if np.ndim(base.error) or base.error
                else 0
            )
            return Value(value, spread + 2 * np.abs(value) + UNDERFLOW)
        record = record_of(expr.func)
        return self._call(record.floats, expr.args) if record else _UNKNOWN

    def _call(self, floats: InFloats, args: tuple[Expr, ...]) -> Value:
        """The function's value, over its scale if it has one."""
        if floats.bounded is None:
            return _UNKNOWN
        values = list(map(self.value, args))
        if floats.bounded_near_one and np.all(values[-1].value > _NEAR_ONE):
            # There the distance from 1 has more digits.
            return floats.bounded_near_one(*values[:-1], self.value(1 - args[-1]))
        return floats.bounded(*values)

    def _chosen(self, expr: sp.Piecewise, evaluate: Callable[[Expr], Any]) -> list[Array]:
        truths, doubts = zip(*(self.holds(test) for _, test in expr.args), strict=True)
        fields = [
            np.select(truths, options, np.nan)
            for options in zip(*(evaluate(v) for v, _ in expr.args), strict=True)
        ]
        return [
            *fields[:-1],
            np.where(np.logical_or.reduce(np.broadcast_arrays(*doubts)), np.nan, fields[-1]),
        ]

    def _constant(self, expr: Expr) -> Log:
        if expr not in self.constants:
            point = Point({}, 20)
            try:
                log = float(point.log(expr))
                self.constants[expr] = Log(
                    float(point.ctx.sign(point(expr))),
                    np.float64(log),
                    abs(log) if expr != 0 else 0.0,
                )
            except NoValueError:
                self.constants[expr] = Log(1.0, np.float64("nan"), np.nan)
        return self.constants[expr]

    def _log(self, expr: Any) -> Log:
        if not free(expr):
            return self._constant(expr)
        if isinstance(expr, Shown):
            return self.log(expr.body)
        if expr.is_Mul:
            return _product(list(map(self.log, _factors(expr))))
        if isinstance(expr, sp.exp):
            return Log(1.0, *self.value(expr.args[0]))
        if expr.is_Pow:
            base, exponent = self.log(expr.base), self.value(expr.exp)
            log = exponent.value * base.log
            error = np.abs(exponent.value) * base.error + np.abs(base.log) * (
                exponent.error + np.abs(exponent.value)
            )
            negative = np.any(base.sign < 0)
            return Log(base.sign**exponent.value if negative else 1.0, log, error)
        record = record_of(expr.func)
        if record and record.gamma_factors:
            factors = record.gamma_factors(*expr.args)
            return _product([self._log_gamma(z, way) for z, way in factors])
        if record and record.floats.scale:
            tame = _logged(self._call(record.floats, expr.args))
            return _product([tame, self.log(record.floats.scale(*expr.args))])
        if isinstance(expr, sp.Piecewise):
            return Log(*self._chosen(expr, self.log))
        if expr.is_Add and is_wide(expr):
            return self._log_sum(expr)
        return _logged(self.value(expr))

    def _log_gamma(self, z: Expr, way: int) -> Log:
        x, error = self.value(z)
        log = special.gammaln(x)
        spread = 4 * np.abs(log) + 8
        if np.ndim(error) or error:  # |ψ(x)| x is below |log Γ(x)| + x + 1
            spread = spread + error / x * (np.abs(log) + x + 1)
        return Log(1.0, way * log, spread if np.all(x > 0) else np.where(x > 0, spread, np.nan))

    def _log_sum(self, expr: Expr) -> Log:
        parts = [self.log(term) for term in expr.args]
        top = np.maximum.reduce(np.broadcast_arrays(*(part.log for part in parts)))
        shares = [np.exp(part.log - top) for part in parts]
        total = sum(part.sign * share for part, share in zip(parts, shares, strict=True))
        spread = sum(
            np.where(share == 0, 0 * part.error, share * (part.error + top - part.log + 2))
            for part, share in zip(parts, shares, strict=True)
        )
        return Log(
            np.sign(total), top + np.log(np.abs(total)), spread / np.abs(total) + np.abs(top)
        )


def _logged(found: Value) -> Log:
    value, error = found
    positive = np.all(value > 0)
    size = value if positive else np.abs(value)
    log = np.log(size)
    return Log(
        1.0 if positive else np.sign(value),
        log,
        np.abs(log) + (error / size if np.ndim(error) or error else 0),
    )


def _product(parts: list[Log]) -> Log:
    """Each term's error is at least its size, so doubling covers the rounding of the sum."""
    (sign, log, error), *rest = sorted(parts, key=lambda part: np.ndim(part.log))
    for part in rest:
        sign, log, error = sign * part.sign, log + part.log, error + part.error
    return Log(sign, log, 2 * error + 1)


_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}
