"""The value of a formula at a point: a rational, or a ball that is certain to hold it.

Two balls that do not overlap prove that two values differ, however little. An integral or an
infinite sum is the exception: its radius is only what the quadrature claims.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Expr, Symbol

from symprior.calculus.algebra.recurrences import is_zero
from symprior.core.domain import Domain, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.expressions import substitute
from symprior.core.nodes import (
    Aggregate,
    Factors,
    Largest,
    Numeral,
    Product,
    Raised,
    Series,
    Shown,
    Smallest,
    Total,
    bound,
    free,
)
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.core.symbols import Index, Indexed
from symprior.evaluation.points.draws import Values
from symprior.special.record import Record
from symprior.special.table import RECORDS, SHIFTED_GAMMAS, record_of

Ball = Any  # an fmpq or an arb

_MOST_BITS = 60_000  # of a rational, beyond which a ball is quicker
_MOST_TERMS = 6000  # of one sum
_LARGEST_SHAPE = 20_000  # beyond it flint can take minutes, and cannot be interrupted
_MOST_WORK = 20_000  # terms of all the sums at a point


class UnsureError(Exception):
    """No value at this precision, although there may be one."""


class UndefinedError(Exception):
    """There is certainly no real value, because the part `culprit` has the value that it has."""

    def __init__(self, culprit: Expr, value: Ball, is_pole: bool) -> None:
        self.culprit, self.value, self.is_pole = culprit, value, is_pole

    def __str__(self) -> str:
        return "undefined" if self.is_pole else "not a real number"


_CONSTANTS = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
}


def whole(value: Ball) -> int | None:
    if isinstance(value, fmpq) and value.q == 1:
        return int(value.p)
    return None


def magnitude(value: Ball) -> int:
    """About log₂|value|, and 0 for 0."""
    mantissa, exponent = arb(value).abs_upper().man_exp()
    return int(exponent) + int(mantissa).bit_length()


class Balls:
    """Values at one point, to flint's current precision. `approximate` takes what flint cannot."""

    def __init__(
        self,
        values: Values,
        approximate: Callable[[Expr, Values], arb],
        parent: "Balls | None" = None,
    ) -> None:
        self.values, self.approximate = values, approximate
        self.root: Balls = parent.root if parent else self
        self.memo: dict[Basic, Ball] = {}
        self.span = 0  # bits between 1 and the largest or smallest value on the way
        self.terms = 0
        self.is_blurred = False  # an integral or a sum was cut off where quadrature cannot see it

    def at(self, values: Values) -> "Balls":
        return Balls({**self.values, **values}, self.approximate, self)

    def __call__(self, expr: Basic) -> Ball:
        if expr not in self.memo:
            value = _RULES.get(type(expr), Balls._other)(self, expr)
            if isinstance(value, fmpq):
                if value.height_bits() > _MOST_BITS:
                    value = arb(value)
            elif not value.is_finite():
                raise UnsureError
            elif value.is_zero():
                value = fmpq(0)
            if value != 0:
                self.root.span = max(self.root.span, abs(magnitude(value)))
            self.memo[expr] = value
        return self.memo[expr]

    def sharp(self, expr: Expr) -> Ball:
        """The value, as a whole number if algebra shows that it is one, as sin(π) is."""
        value = self(expr)
        nearest = value.unique_fmpz() if isinstance(value, arb) else None
        if nearest is None or any(isinstance(v, tuple) for v in self.values.values()):
            return value
        with suppress(UndecidedError, ArithmeticError):
            if is_zero(substitute(expr, self.values) - int(nearest), Domain()):
                return fmpq(nearest)
        return value

    def sign(self, expr: Expr) -> int:
        if expr.is_infinite:
            return 1 if expr is sp.oo else -1
        value = self.sharp(expr)
        if value > 0 or value < 0:
            return 1 if value > 0 else -1
        if isinstance(value, arb):
            raise UnsureError
        return 0

    def holds(self, condition: Any) -> bool:
        if condition.is_Relational:
            difference, wanted = as_signs(condition)
            return bool(wanted & (ZERO, POSITIVE, NEGATIVE)[self.sign(difference)])
        if isinstance(condition, sp.And):
            return all(map(self.holds, condition.args))
        if isinstance(condition, sp.Or):
            return any(map(self.holds, condition.args))
        if isinstance(condition, sp.Not):
            return not self.holds(condition.args[0])
        if isinstance(condition, sp.ITE):
            return self.holds(condition.args[1 if self.holds(condition.args[0]) else 2])
        return bool(condition)

    def _symbol(self, x: Symbol) -> Ball:
        value = self.values[x]
        return self(value[0] if isinstance(value, tuple) else value)

    def _add(self, expr: Expr) -> Ball:
        return sum(map(self, expr.args), fmpq(0))

    def _multiply(self, expr: Expr) -> Ball:
        return _product(list(map(self, expr.args)))

    def _power(self, expr: Expr) -> Ball:
        base, exponent = expr.args
        times = whole(self(exponent))
        if times is not None and times < 0 and isinstance(base, SHIFTED_GAMMAS):
            ((argument, first_pole),) = RECORDS[base.func].rows_of_poles(*base.args)
            place = whole(self(argument))
            if place is not None and place <= first_pole:
                return fmpq(0)  # 1/Γ is an entire function
        value = self(base)
        if times is not None and times >= 0:
            return _whole_power(value, times)
        sign = self.sign(base)
        if sign == 0:
            if self.sign(exponent) < 0:
                raise UndefinedError(base, fmpq(0), is_pole=True)
            return fmpq(int(self.sign(exponent) == 0))
        if sign < 0:
            times = whole(self.sharp(exponent))
        if times is not None:
            return _whole_power(value, times)
        if sign > 0:
            return fmpq(1) if value == 1 else arb(value) ** arb(self(exponent))
        if isinstance(self(exponent), arb) and self(exponent).contains_integer():
            raise UnsureError
        raise UndefinedError(base, value, is_pole=False)

    def _rounded(self, expr: Expr) -> Ball:
        value = self.sharp(expr.args[0])
        rounded = value.floor() if isinstance(expr, sp.floor) else value.ceil()
        if isinstance(rounded, arb):
            rounded = rounded.unique_fmpz() if magnitude(rounded) < _MOST_BITS else None
        if rounded is None:
            raise UnsureError
        return fmpq(rounded)

    def _piecewise(self, expr: Expr) -> Ball:
        for value, test in expr.args:
            if self.holds(test):
                return self(value)
        raise UnsureError

    def _by_quadrature(self, expr: sp.Integral | sp.Sum) -> Ball:
        value = self.approximate(expr, self.values)
        if self is self.root and len(expr.limits) == 1 and not free(expr):
            x, *ends = expr.limits[0]
            for end in (end for end in ends if not end.is_infinite):
                with suppress(UndefinedError, UnsureError):
                    edge = abs(self.at({x: end})(expr.function))
                    self.is_blurred = self.is_blurred or 0 < edge < value.rad()
        return value

    def _sum(self, expr: sp.Sum) -> Ball:
        *inner, (k, lower, upper) = expr.limits
        if lower.is_infinite or upper.is_infinite:
            return fmpq(0) if self._has_no_terms(expr) else self.approximate(expr, self.values)
        first, last = whole(self(lower)), whole(self(upper))
        if first is None or last is None or last - first > _MOST_TERMS:
            return self._by_quadrature(expr)
        self.root.terms += max(0, last - first)
        if self.root.terms > _MOST_WORK:
            raise UnsureError
        body = sp.Sum(expr.function, *inner) if inner else expr.function
        total = fmpq(0)
        for index in range(first, last + 1):
            try:
                total += self.at({k: sp.Integer(index)})(body)
            except UndefinedError as error:
                error.culprit = substitute(error.culprit, {k: index})
                raise
        return total

    def _has_no_terms(self, expr: sp.Sum) -> bool:
        """Whether every term is 0 here, as those of a power series are at 0."""
        known = {s: self.values[s] for s in free(expr)}
        if len(expr.limits) != 1 or 0 not in known.values():
            return False
        k, lower, upper = expr.limits[0]
        if any(isinstance(v, tuple) for v in known.values()):
            return False
        with suppress(UndecidedError, ArithmeticError):
            domain = Domain({k: Range(lower, upper, True).substitute(known)})
            return is_zero(substitute(expr.function, known), domain)
        return False

    def _aggregate(self, expr: Aggregate) -> Ball:
        observed = bound(expr)
        if not observed:
            return self.approximate(expr, self.values)
        rows = zip(*(self.root.values[y] for y in observed), strict=True)
        values = [self.at(dict(zip(observed, row, strict=True)))(expr.args[0]) for row in rows]
        if isinstance(expr, Largest | Smallest):
            return _extreme(values, largest=isinstance(expr, Largest))
        return _product(values) if isinstance(expr, Product) else sum(values, fmpq(0))

    def _other(self, expr: Any) -> Ball:
        if expr.is_Rational:
            return fmpq(expr.p, expr.q)
        if expr.is_Float:
            return self(sp.Rational(expr)) * arb(1, arb(2) ** (4 - expr._prec))
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]()
        if expr in (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            raise UndefinedError(sp.S.Zero, fmpq(0), is_pole=expr is not sp.I)
        record = record_of(expr.func)
        if record is None:
            return self.approximate(expr, self.values)
        return self._call(record, expr)

    def _call(self, record: Record, call: Expr) -> Ball:
        function, is_by_series, exact = record.balls
        if function is None:
            return self.approximate(call, self.values)
        args = [self(a) for a in call.args]
        if exact and all(isinstance(a, fmpq) for a in args):
            rational = exact(*args)
            if rational is not None:
                return rational
        if is_by_series and any(abs(a) > _LARGEST_SHAPE for a in args[:-1]):
            return self.approximate(call, self.values)
        value = function(*map(arb, args))
        if value.is_finite():
            return value
        self._require_defined(record, call.args)
        return function(*(arb(self.sharp(a)) for a in call.args))

    def _require_defined(self, record: Record, args: tuple[Expr, ...]) -> None:
        """Raise UndefinedError if that is why the call has no finite value."""
        if record.real_between:
            (z,) = args
            for margin, is_closed in record.real_between.margins(z):
                room = self.sign(margin)
                if room < 0 or (room == 0 and not is_closed):
                    raise UndefinedError(z, self.sharp(z), is_pole=room == 0)
        elif record.poles:
            for gap in record.poles(*args):
                if self.sign(gap) == 0:
                    raise UndefinedError(gap, fmpq(0), is_pole=True)
        for argument, first_pole in record.rows_of_poles(*args):
            place = whole(self.sharp(argument))
            if place is not None and place <= first_pole:
                raise UndefinedError(argument, fmpq(place), is_pole=True)


def _product(values: list[Ball]) -> Ball:
    product = fmpq(1)
    for value in values:
        product = product * value
    return product


def _whole_power(base: Ball, times: int) -> Ball:
    if isinstance(base, fmpq):
        if base in (0, 1, -1):
            return base ** (times and 2 - times % 2)
        if base.height_bits() * abs(times) <= _MOST_BITS:
            return base**times
    if isinstance(base, arb) and base.contains(0):
        return arb(0, base.abs_upper() ** times) if times else fmpq(1)
    return arb(base) ** times


def _extreme(values: list[Ball], largest: bool) -> Ball:
    best = values[0]
    for value in values[1:]:
        if value >= best:
            best = value if largest else best
        elif value < best:
            best = best if largest else value
        else:
            best = arb(best).union(arb(value))
    return best


_RULES: dict[Any, Callable[[Balls, Any], Ball]] = {
    Symbol: Balls._symbol,
    Indexed: Balls._symbol,
    Index: Balls._symbol,
    sp.Dummy: Balls._symbol,
    sp.Add: Balls._add,
    Series: Balls._add,
    sp.Mul: Balls._multiply,
    Factors: Balls._multiply,
    sp.Pow: Balls._power,
    Raised: Balls._power,
    sp.floor: Balls._rounded,
    sp.ceiling: Balls._rounded,
    sp.Piecewise: Balls._piecewise,
    sp.Sum: Balls._sum,
    sp.Integral: Balls._by_quadrature,
    sp.Abs: lambda balls, expr: abs(balls(expr.args[0])),
    sp.sign: lambda balls, expr: fmpq(balls.sign(expr.args[0])),
    sp.Max: lambda balls, expr: _extreme(list(map(balls, expr.args)), largest=True),
    sp.Min: lambda balls, expr: _extreme(list(map(balls, expr.args)), largest=False),
    Numeral: lambda balls, expr: balls(expr.value),
    Shown: lambda balls, expr: balls(expr.body),
    **dict.fromkeys((Total, Product, Largest, Smallest), Balls._aggregate),
}
