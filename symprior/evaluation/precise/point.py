"""The value of an expression at a point, to a stated number of digits.

An operation that loses digits (a sum that cancels, a logarithm near 1, a huge exponent) is done
again at a twin point of twice the precision. Every context is private to its thread.
"""

import math
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.domain import as_signs
from symprior.core.expressions import is_open
from symprior.core.nodes import (
    Aggregate,
    DataSum,
    Factors,
    Largest,
    Numeral,
    Partial,
    Product,
    Raised,
    Series,
    Shown,
    Smallest,
    Total,
    bound,
    free,
)
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.core.symbols import Index, Indexed
from symprior.evaluation.arrays.observed import total as total_in_floats
from symprior.evaluation.arrays.pieces import Log
from symprior.evaluation.precise import integrals
from symprior.evaluation.precise.cuts import Offset
from symprior.evaluation.precise.quadrature import Estimate
from symprior.special.additions import Phi
from symprior.special.certified import MOST_BITS, NoValueError, Number
from symprior.special.record import ODD, Record
from symprior.special.table import RECORDS, SHIFTED_GAMMAS, record_of

_GUARD = 48  # bits carried beyond the digits asked for
_SLACK = 16  # bits that one operation may lose
_CONSTANTS = {
    sp.pi: "pi",
    sp.E: "e",
    sp.EulerGamma: "euler",
    sp.Catalan: "catalan",
    sp.oo: "inf",
    -sp.oo: "ninf",
}
_threads = threading.local()


def context(bits: int) -> Any:
    contexts: dict[int, Any] = _threads.__dict__.setdefault("contexts", {})
    if bits not in contexts or contexts[bits].prec != bits:
        contexts[bits] = mpmath.mp.clone()
        contexts[bits].prec = bits
    return contexts[bits]


def _magnitude(x: Number) -> float:
    """About log₂|x|."""
    _, mantissa, exponent, bits = x._mpf_
    return exponent + bits if mantissa else float("inf") if bits else -float("inf")


@lru_cache(maxsize=20_000)
def _ceiling(expr: Basic) -> int:
    """The most bits worth spending to tell this expression from zero."""
    if is_open(expr) or expr.has(DataSum):
        return 0
    cheap = all(f.func in (sp.exp, sp.log, sp.Abs) for f in expr.atoms(sp.Function))
    return 4000 if cheap else 500


class Point:
    """Values for symbols: numbers, expressions in the other symbols, or tuples for a sample."""

    def __init__(
        self,
        values: Mapping[Symbol, Any],
        digits: int = 20,
        parent: "Point | None" = None,
        bits: int | None = None,
    ) -> None:
        self.values, self.digits, self.parent = values, digits, parent
        self.bits: int = bits or (parent.bits if parent else int(digits * 3.33) + _GUARD)
        self.ctx: Any = parent.ctx if parent and parent.bits == self.bits else context(self.bits)
        self.memo: dict[Any, Any] = {}
        self.root: Point = parent.root if parent else self
        self.cancelled = 0.0  # digits lost between integrals, which no twin point can restore

    def at(self, values: Mapping[Symbol, Any]) -> "Point":
        return Point(values, self.digits, self)

    def with_digits(self, digits: int) -> "Point":
        return Point(self.values, digits, self.parent and self.parent.with_digits(digits))

    @property
    def finer(self) -> "Point":
        if "finer" not in self.memo:
            parent = self.parent and self.parent.finer
            self.memo["finer"] = Point(self.values, self.digits, parent, 2 * self.bits)
        return self.memo["finer"]

    def __call__(self, expr: Basic) -> Number:
        found = self.memo.get(expr)
        if found is None:
            if self.parent and free(expr).isdisjoint(self.values):
                found = self.parent(expr)
            else:
                try:
                    found = _RULES.get(type(expr), Point._other)(self, expr)
                except (
                    ZeroDivisionError,
                    ValueError,
                    OverflowError,
                    mpmath.libmp.NoConvergence,
                ) as error:
                    raise NoValueError(str(error) or "division by zero") from None
                if type(found) is not self.ctx.mpf or found._mpf_ == mpmath.libmp.fnan:
                    raise NoValueError("not a real number")
            self.memo[expr] = found
        elif isinstance(found, NoValueError):  # put there by one who has tried already
            raise NoValueError(*found.args)
        return found

    def holds(self, condition: Any) -> bool:
        if condition.is_Relational:
            difference, wanted = _as_signs(condition)
            value = self(difference)
            return bool(wanted & (POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO))
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self.holds, condition.args))
        if isinstance(condition, sp.ITE):
            return self.holds(condition.args[1 if self.holds(condition.args[0]) else 2])
        return (
            not self.holds(condition.args[0]) if isinstance(condition, sp.Not) else bool(condition)
        )

    def log(self, expr: Expr) -> Number:
        """log|expr|, also where the value itself is beyond reach, as exp(-exp(1000)) is."""
        return self(_log_form(expr))

    def raw(self, x: Symbol) -> Any:
        """What was given for x."""
        if x in self.values:
            return self.values[x]
        if self.parent is None:
            raise NoValueError(f"{x} has no value")
        return self.parent.raw(x)

    def _extremity(self) -> float:
        """How far from 1 the given values are, in bits: cancellation can go that much deeper."""
        given = [
            v.offset if isinstance(v, Offset) else self(x)
            for x, v in self.values.items()
            if not isinstance(v, Basic) or v.is_Number
        ]
        own = max((abs(_magnitude(v)) for v in given if v and self.ctx.isfinite(v)), default=0)
        return max(own, self.parent._extremity() if self.parent else 0)

    def _again(self, expr: Expr, otherwise: Number) -> Number:
        ceiling = _ceiling(expr)
        if ceiling and self.bits < min(
            ceiling + 4 * self.digits + 5 * self._extremity(), 8 * ceiling
        ):
            return self.ctx.mpf(self.finer(expr))
        return otherwise

    def _symbol(self, x: Symbol) -> Number:
        value = self.raw(x)
        if isinstance(value, Offset):
            return (self.parent or self)(value.anchor) + value.offset
        if isinstance(value, tuple):
            value = value[0]
        return self(value) if isinstance(value, Basic) else self.ctx.mpf(value)

    def _sum(self, expr: Expr) -> Number:
        terms = [self(a) for a in expr.args]
        total = terms[0] + terms[1] if len(terms) == 2 else self.ctx.fsum(terms)
        lost = max(map(_magnitude, terms)) - _magnitude(total)
        if not lost > _SLACK:
            return total
        if pair := _exponential_minus_one(expr):
            return self(pair[0]) * self.ctx.expm1(self(pair[1]))
        if (tails := self._by_small_tails(expr)) is not None:
            return self(tails)
        if not _ceiling(expr):
            self.root.cancelled = max(self.root.cancelled, min(lost, self.bits) / 3.33)
        trusted = self.bits - _SLACK if _ceiling(expr) else self.digits * 3.0
        if self.bits - lost >= self.digits * 3.33 + _GUARD - _SLACK:
            return total
        total = self._again(expr, total if lost < trusted else self.ctx.zero)
        if not total and max(map(_magnitude, terms)) > 1e5:
            raise NoValueError("overflow")  # no precision in reach would show what is left
        return total

    def _by_small_tails(self, total: Expr) -> Expr | None:
        """The sum with each Φ(z) near 1 as 1 - Φ(-z), so that the ones cancel exactly."""
        terms, has_changed = [], False
        for term in total.args:
            weight, call = term.as_coeff_Mul()
            record = record_of(call.func)
            if record and record.as_phi:
                constant, scale, slope = record.as_phi
                z = slope * call.args[0]
                if self(z) > 1:
                    constant, scale, z = constant + scale, -scale, -z
                if constant and self(z) < -1:
                    term, has_changed = weight * constant + weight * scale * Phi(z), True
            terms.append(term)
        return sp.Add(*terms) if has_changed else None

    def _product(self, expr: Expr) -> Number:
        product = self(expr.args[0])
        for factor in expr.args[1:]:
            product *= self(factor)
        return product

    def _power(self, expr: Expr) -> Number:
        if _is_at_pole(expr.base, self) and self(expr.exp) < 0:
            return self.ctx.zero  # 1/Γ has zeros there
        base, exponent = self(expr.base), self(expr.exp)
        if _magnitude(exponent) > _SLACK and base > 0:
            return self(
                sp.exp(Factors(expr.exp, sp.log(expr.base, evaluate=False)), evaluate=False)
            )
        return base**exponent

    def _logarithm(self, expr: Expr) -> Number:
        if _is_at_pole(expr.args[0], self):
            return self.ctx.inf
        value = self.ctx.ln(self(expr.args[0]))
        if type(value) is self.ctx.mpf and _magnitude(value) < -_SLACK:
            return self.ctx.log1p(self(expr.args[0] - 1))
        return value

    def _piecewise(self, expr: Expr) -> Number:
        return next((self(value) for value, test in expr.args if self.holds(test)), self.ctx.nan)

    def _derivative(self, expr: Expr) -> Number:
        """Central differences, with a step so small that only rounding matters."""
        body, *variables = expr.args
        if is_open(body):
            wide = self.with_digits(self.digits * (len(variables) + 1))
        else:
            wide = self.finer if len(variables) == 1 else self.finer.finer
        corners = [(wide.ctx.one, dict.fromkeys(variables, wide.ctx.zero))]
        for x in variables:
            step = (abs(wide(x)) or 1) * wide.ctx.mpf(10) ** -(self.digits // 2 + 4)
            corners = [
                (way * weight / (2 * step), {**moves, x: moves[x] + way * step})
                for weight, moves in corners
                for way in (-1, 1)
            ]
        terms = [
            weight * wide.at({x: Offset(x, move) for x, move in moves.items()})(body)
            for weight, moves in corners
        ]
        total = wide.ctx.fsum(terms)
        noise = max(map(_magnitude, terms)) - (wide.bits - _GUARD)
        if is_open(body):
            noise = max(map(_magnitude, terms)) - 3 * wide.digits
        if noise > -math.inf:
            size = self.ctx.ldexp(1, int(noise))
            self.memo["estimate", expr] = Estimate(self.ctx.mpf(total), size, 1.0)
        return self.ctx.mpf(total if _magnitude(total) > noise else 0)

    def _aggregate(self, expr: Aggregate) -> Number:
        observed = bound(expr)
        if not observed:
            body, size = map(self, expr.args)
            if isinstance(expr, Product):
                return body**size
            return size * body if isinstance(expr, Total) else body
        rows = zip(*map(self.raw, observed), strict=True)
        values = [self.at(dict(zip(observed, row, strict=True)))(expr.args[0]) for row in rows]
        return {Total: self.ctx.fsum, Product: self.ctx.fprod, Largest: max, Smallest: min}[
            type(expr)
        ](values)

    def _data_sum(self, expr: DataSum) -> Number:
        """In floats, where those have the digits: mpmath takes a second for 10,000 terms."""
        terms, arguments = expr.terms, [self(a) for a in expr.args[1:]]
        if self.digits <= integrals.FLOAT_DIGITS and all(
            abs(_magnitude(a or self.ctx.one)) < 900 for a in arguments
        ):
            with np.errstate(all="ignore"):
                floats = [
                    (v, Log(np.sign(v), np.log(np.abs(v)))) for v in map(np.float64, arguments)
                ]
                (value,) = total_in_floats(terms, floats)
            if 1e-280 < abs(value) < 1e280:
                return self.ctx.mpf(value)
        inner = self.at(dict(zip(terms.parameters, arguments, strict=True)))
        return self.ctx.fsum(count * inner.at(row)(terms.body) for row, count in terms.rows())

    def _other(self, expr: Any) -> Number:
        if expr.is_Rational:
            return self.ctx.mpf(expr.p) / expr.q
        if expr.is_Float:
            return self.ctx.make_mpf(expr._mpf_)
        if expr in _CONSTANTS:
            return +getattr(self.ctx, _CONSTANTS[expr])
        record = record_of(expr.func)
        if record is None:
            raise NoValueError(f"cannot evaluate {expr.func.__name__}")
        return self._call(record, expr)

    def _call(self, record: Record, call: Expr) -> Number:
        """Its value here, or at the finer point if the rounding of its arguments would show."""
        rules = record.mpmath
        args = [self(a) for a in call.args]
        needed = self.digits * 3.33 + _GUARD - _SLACK
        if rules.growth:
            lost = max(map(_magnitude, args)) * rules.growth
            if MOST_BITS < lost < math.inf:
                if call.func is sp.exp and args[0] < 0:
                    return self.ctx.zero
                raise NoValueError("overflow")
            if self.bits - lost < needed and lost < MOST_BITS and _ceiling(call):
                return self.ctx.mpf(self.finer(call))
        if rules.is_steep_at_one and self.bits + _magnitude(abs(args[-1]) - 1) < needed:
            finer = self._again(call, None)
            if finer is not None:
                return finer
        value = rules.value(self.ctx, *args)
        if rules.cancels_at_zeros and type(value) is self.ctx.mpf and args[0]:
            # An odd function is as small as a small argument, with nothing lost.
            expected = min(0, _magnitude(args[0])) if record.parity == ODD else 0
            if self.bits - 2 * abs(_magnitude(value) - expected) < needed - _SLACK:
                return self._again(call, value)
        return value


def _is_at_pole(call: Expr, point: Point) -> bool:
    if not isinstance(call, SHIFTED_GAMMAS):
        return False
    argument = point(call.args[0])
    return bool(argument <= RECORDS[call.func].first_pole and point.ctx.isint(argument))


def _log_gamma(point: Point, expr: Expr) -> Number:
    argument = point(expr.args[0])
    if argument <= 0 and point.ctx.isint(argument):
        return point.ctx.inf
    return point.ctx.re(point.ctx.loggamma(argument))


_as_signs = lru_cache(maxsize=10_000)(as_signs)


@lru_cache(maxsize=10_000)
def _exponential_minus_one(expr: Expr) -> tuple[Expr, Expr] | None:
    """(c, z) if expr is c(exp(z) - 1)."""
    if expr.is_Add and len(expr.args) == 2:
        constant, rest = expr.as_coeff_Add()
        term = -rest / constant if constant else rest
        if constant and isinstance(term, sp.exp):
            return -constant, term.args[0]
        if constant and term.is_Pow and not term.exp.is_Integer:
            return -constant, Factors(term.exp, sp.log(term.base, evaluate=False))
    return None


@lru_cache(maxsize=20_000)
def _log_form(expr: Expr) -> Expr:
    if isinstance(expr, Shown):
        return _log_form(expr.body)
    if isinstance(expr, sp.Mul | Factors):
        return Series(*map(_log_form, expr.args))
    if isinstance(expr, sp.exp):
        return expr.args[0]
    if isinstance(expr, sp.Pow | Raised):
        return _LogPower(expr.args[1], _log_form(expr.args[0]))
    if isinstance(expr, SHIFTED_GAMMAS):
        return _LogGamma(expr.args[0] - RECORDS[expr.func].first_pole)
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((_log_form(v), test) for v, test in expr.args), evaluate=False)
    return _LogAbs(expr)


class _LogPower(Factors):
    """exponent · log(base), which is 0 when the exponent is."""


class _LogGamma(Factors):
    pass


class _LogAbs(Factors):
    pass


def _log_abs(point: Point, expr: Expr) -> Number:
    inner = expr.args[0]
    record = record_of(inner.func)
    if record and record.mpmath.far_log:
        far = record.mpmath.far_log(point.ctx, *map(point, inner.args))
        if far is not None:
            return far
    value = point(inner)
    if value > 0 and abs(value - 1) < 1e-4:
        return point(sp.log(inner, evaluate=False))
    if not value and inner.is_Add and inner.has(sp.exp):  # each term may have underflowed
        logs = [point.log(term) for term in inner.args]
        if max(logs) < -1e100:
            return max(logs)
    return point.ctx.ln(abs(value))


_RULES: dict[Any, Callable[[Point, Any], Number]] = {
    Symbol: Point._symbol,
    Indexed: Point._symbol,
    Index: Point._symbol,
    sp.Dummy: Point._symbol,
    sp.Add: Point._sum,
    Series: Point._sum,
    sp.Mul: Point._product,
    Factors: Point._product,
    sp.Pow: Point._power,
    sp.log: Point._logarithm,
    sp.Piecewise: Point._piecewise,
    Partial: Point._derivative,
    DataSum: Point._data_sum,
    Raised: lambda point, expr: point(sp.Pow(*expr.args, evaluate=False)),
    Numeral: lambda point, expr: point(expr.value),
    Shown: lambda point, expr: point(expr.body),
    _LogPower: lambda point, expr: point(expr.args[0]) and point._product(expr),
    _LogGamma: _log_gamma,
    _LogAbs: _log_abs,
    **dict.fromkeys((Total, Product, Largest, Smallest), Point._aggregate),
    **integrals.RULES,
}
