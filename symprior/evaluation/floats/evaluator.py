"""Expressions on float64 arrays, each value with a running bound on its error.

The bound e counts units of rounding (2^-53) to first order. Each operation passes on the errors of
its arguments, and adds its own:

    a + b      e(a) + e(b) + |a + b|
    a · b      |b| e(a) + |a| e(b) + |a b|
    aⁿ         |n aⁿ⁻¹| e(a) + 2|aⁿ|
    log|a|     e(a)/|a| + |log|a||
    exp(l)     exp(l) (e(l) + 2)

The rules for other functions are in their records. A formula that could overflow on the way (see
`is_wide`) is evaluated through the logarithms of its factors.

Where the bound is too large, or not a number, the caller recomputes that element in mpmath. So a
rule here may give up, but must not understate.
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from symprior.core.nodes import Shown, free
from symprior.core.parts import split
from symprior.evaluation.precise.point import Point
from symprior.evaluation.walk import COMPARISONS, Walk, first_that_holds
from symprior.special import in_scipy
from symprior.special.certified import NoValueError
from symprior.special.record import InFloats
from symprior.special.rounding import UNDERFLOW, UNIT, Array, Value
from symprior.special.table import kinds, record_of

_NEAR_ONE = 0.999
_LARGEST_BITS = 990  # of a rational's size, that a float is sure to hold
_TAME_POWER = 4  # up to which a power of a moderate number is moderate
_UNKNOWN = Value(np.float64("nan"), np.nan)
_WIDE = (sp.exp, *kinds(lambda record: record.gamma_factors or record.floats.scale))


class BoundedLog(NamedTuple):
    sign: Array
    log: Array
    error: Array  # absolute in the logarithm, so relative in the value


class Truth(NamedTuple):
    holds: Array
    doubt: Array  # rounding may have decided it


@lru_cache(maxsize=5000)
def is_wide(expr: Expr) -> bool:
    """Whether the value can leave the range of a float when its logarithm would not."""
    if expr.is_Mul or expr.is_Add:
        return any(map(is_wide, expr.args))
    if expr.is_Pow:
        is_tame = expr.exp.is_Rational and abs(expr.exp) <= _TAME_POWER
        return not is_tame or is_wide(expr.base)
    return expr.func in _WIDE


class Floats(Walk[Value, BoundedLog, Truth]):
    """One evaluation, at exact inputs. `constants` outlives it, and holds the values of numbers."""

    def __init__(self, inputs: dict[Symbol, Array], constants: dict[Expr, BoundedLog]) -> None:
        super().__init__({x: Value(v, 0.0) for x, v in inputs.items()}, {})
        self.constants = constants

    def _value(self, expr: Expr) -> Value:
        if expr.is_Rational and expr.p.bit_length() - expr.q.bit_length() < _LARGEST_BITS:
            return _rational(expr.p, expr.q)
        if isinstance(expr, Shown):
            return self.value(expr.body)
        if isinstance(expr, sp.Piecewise):
            return Value(*self._chosen(expr, self.value))
        if not free(expr):
            return _exponential(self.log(expr))
        if expr.is_Add:
            return _sum(list(map(self.value, expr.args)))
        if isinstance(expr, sp.log):
            inner = self.log(expr.args[0])
            return Value(np.where(inner.sign > 0, inner.log, np.nan), inner.error)
        if is_wide(expr):
            return _exponential(self.log(expr))
        if expr.is_Mul:
            return _product(list(map(self.value, expr.args)))
        if expr.is_Pow:
            return _power(self.value(expr.base), float(expr.exp))
        record = record_of(expr.func)
        if record is None:
            return _UNKNOWN
        return self._call(record.floats, expr.args)

    def _log(self, expr: Expr) -> BoundedLog:
        if not free(expr):
            if expr not in self.constants:
                self.constants[expr] = _log_of_number(expr)
            return self.constants[expr]
        if isinstance(expr, Shown):
            return self.log(expr.body)
        if expr.is_Mul:
            return _log_of_product(list(map(self.log, _factors(expr))))
        if isinstance(expr, sp.exp):
            return BoundedLog(1.0, *self.value(expr.args[0]))
        if expr.is_Pow:
            return _log_of_power(self.log(expr.base), self.value(expr.exp))
        record = record_of(expr.func)
        if record and record.gamma_factors:
            factors = record.gamma_factors(*expr.args)
            return _log_of_product([_log_gamma(self.value(z), way) for z, way in factors])
        if record and record.floats.scale:
            tame = _logarithm(self._call(record.floats, expr.args))
            return _log_of_product([tame, self.log(record.floats.scale(*expr.args))])
        if isinstance(expr, sp.Piecewise):
            return BoundedLog(*self._chosen(expr, self.log))
        if expr.is_Add and is_wide(expr):
            return _log_of_sum(list(map(self.log, expr.args)))
        return _logarithm(self.value(expr))

    def _call(self, floats: InFloats, args: tuple[Expr, ...]) -> Value:
        """The function's value, over its scale if it has one."""
        if floats.bounded is None:
            return _UNKNOWN
        values = list(map(self.value, args))
        if floats.bounded_near_one and np.all(values[-1].value > _NEAR_ONE):
            # There the distance from 1 has more digits.
            return floats.bounded_near_one(*values[:-1], self.value(1 - args[-1]))
        return floats.bounded(*values)

    def _chosen(self, cases: sp.Piecewise, evaluate: Callable[[Expr], tuple]) -> list[Array]:
        """The fields of the chosen case. The last, the error, is unknown if the choice is."""
        truths, doubts = zip(*(self.holds(test) for _, test in cases.args), strict=True)
        by_field = zip(*(evaluate(branch) for branch, _ in cases.args), strict=True)
        *fields, error = (first_that_holds(truths, options) for options in by_field)
        return [*fields, np.where(reduce(np.logical_or, doubts), np.nan, error)]

    def _compared(self, test: Relational) -> Truth:
        left, right = self.value(test.lhs), self.value(test.rhs)
        holds = COMPARISONS[test.rel_op](left.value, right.value)
        error = left.error + right.error
        if not np.any(error):
            return Truth(holds, False)
        return Truth(holds, ~(np.abs(left.value - right.value) >= UNIT * error))

    def _joined(self, join: np.ufunc, parts: list[Truth]) -> Truth:
        truths, doubts = zip(*parts, strict=True)
        return Truth(reduce(join, truths), reduce(np.logical_or, doubts))

    def _everywhere(self, truth: np.bool_) -> Truth:
        return Truth(truth, False)


@lru_cache(maxsize=5000)
def _factors(product: Expr) -> list[Expr]:
    """With the numbers as one factor, whose logarithm mpmath finds without cancellation."""
    constant, rest = split(product, *free(product))
    return [f for f in (constant, *sp.Mul.make_args(rest)) if f != 1]


def _is_exact(x: Value) -> bool:
    """As the inputs are, which spares a pass over the array."""
    return not np.ndim(x.error) and not x.error


def _rational(p: int, q: int) -> Value:
    is_power_of_two = q & (q - 1) == 0
    if is_power_of_two and abs(p) < 2**53 and q < 2**1000:
        return Value(np.float64(p / q), 0.0)
    return Value(np.float64(p / q), abs(p / q) + UNDERFLOW)


def _sum(terms: list[Value]) -> Value:
    """The lone numbers come first, here and in products, as they cost next to nothing."""
    (total, error), *rest = sorted(terms, key=lambda term: np.ndim(term.value))
    for term in rest:
        total = total + term.value
        error = error + term.error + np.abs(total)
    return Value(total, error)


def _product(factors: list[Value]) -> Value:
    (product, error), *rest = sorted(factors, key=lambda factor: np.ndim(factor.value))
    for factor in rest:
        error = error * np.abs(factor.value)
        if not _is_exact(factor):
            error = error + np.abs(product) * factor.error
        product = product * factor.value
        error = error + np.abs(product) + UNDERFLOW
    return Value(product, error)


def _power(base: Value, n: float) -> Value:
    value = base.value**n
    error = 2 * np.abs(value)
    if not _is_exact(base):
        error = error + np.abs(n * base.value ** (n - 1)) * base.error
    return Value(value, error + UNDERFLOW)


def _exponential(x: BoundedLog) -> Value:
    size = np.exp(x.log)
    error = np.where(x.log == -np.inf, 0 * x.error, size * (x.error + 2) + UNDERFLOW)
    return Value(x.sign * size, error)


def _logarithm(x: Value) -> BoundedLog:
    if np.all(x.value > 0):
        sign, size = 1.0, x.value
    else:
        sign, size = np.sign(x.value), np.abs(x.value)
    log = np.log(size)
    if _is_exact(x):
        return BoundedLog(sign, log, np.abs(log))
    return BoundedLog(sign, log, np.abs(log) + x.error / size)


def _log_of_number(number: Expr) -> BoundedLog:
    point = Point({}, 20)
    try:
        log = np.float64(point.log(number))
        sign = float(point.ctx.sign(point(number)))
    except NoValueError:
        return BoundedLog(1.0, np.float64("nan"), np.nan)
    if number == 0:
        return BoundedLog(sign, log, 0.0)
    return BoundedLog(sign, log, abs(log))


def _log_of_product(factors: list[BoundedLog]) -> BoundedLog:
    """Each term's error is at least its size, so doubling covers the rounding of the sum."""
    (sign, log, error), *rest = sorted(factors, key=lambda factor: np.ndim(factor.log))
    for factor in rest:
        sign = sign * factor.sign
        log = log + factor.log
        error = error + factor.error
    return BoundedLog(sign, log, 2 * error + 1)


def _log_of_power(base: BoundedLog, exponent: Value) -> BoundedLog:
    size = np.abs(exponent.value)
    error = size * base.error + np.abs(base.log) * (exponent.error + size)
    sign = base.sign**exponent.value if np.any(base.sign < 0) else 1.0
    return BoundedLog(sign, exponent.value * base.log, error)


def _log_of_sum(terms: list[BoundedLog]) -> BoundedLog:
    """The terms are taken as shares of the largest, and each one's error counts by its share."""
    top = np.maximum.reduce(np.broadcast_arrays(*(term.log for term in terms)))
    total, spread = 0, 0
    for sign, log, error in terms:
        share = np.exp(log - top)
        total = total + sign * share
        spread = spread + np.where(share == 0, 0 * error, share * (error + top - log + 2))
    size = np.abs(total)
    return BoundedLog(np.sign(total), top + np.log(size), spread / size + np.abs(top))


def _log_gamma(z: Value, way: int) -> BoundedLog:
    """Of Γ(z)^way, for a positive z."""
    x = z.value
    log = in_scipy.gammaln(x)
    error = 4 * np.abs(log) + 8
    if not _is_exact(z):  # |ψ(x)| x is below |log Γ(x)| + x + 1
        error = error + z.error / x * (np.abs(log) + x + 1)
    if not np.all(x > 0):
        error = np.where(x > 0, error, np.nan)
    return BoundedLog(1.0, way * log, error)
