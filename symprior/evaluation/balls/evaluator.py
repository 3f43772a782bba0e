"""The value of a formula at a point: a rational, or a ball that is certain to hold it.

Arithmetic stays in rationals while it can. Beyond that, FLINT's ball arithmetic carries a midpoint
and a radius that covers every rounding. So two balls that do not overlap prove that two values
differ, however little. An integral or an infinite sum is the exception: its radius is only what the
quadrature claims.

A ball can show that a number is not 0, but never that it is. So whatever hangs on a sign or a whole
number (a case, a floor, a pole) has three outcomes: a value, certainly none (`UndefinedError`), or
no telling at this precision (`UnsureError`).
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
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
from symprior.core.symbols import Index, Indexed
from symprior.evaluation import conditions
from symprior.special.certified import NoValueError
from symprior.special.record import Record
from symprior.special.table import RECORDS, SHIFTED_GAMMAS, record_of

Ball = Any  # an fmpq or an arb
_Values = dict[Symbol, Any]  # expressions, or tuples of them for a sample

_MOST_BITS = 60_000  # of a rational, beyond which a ball is quicker
_MOST_TERMS = 6000  # of one sum
_LARGEST_SHAPE = 20_000  # beyond it flint can take minutes, and cannot be interrupted
_MOST_WORK = 20_000  # terms of all the sums at a point


class UnsureError(Exception):
    """No value at this precision, although there may be one."""


class UndefinedError(Exception):
    """There is certainly no real value, because the part `culprit` has the value that it has."""

    def __init__(self, culprit: Expr, value: Ball, is_pole: bool) -> None:
        self.culprit = culprit
        self.value = value
        self.is_pole = is_pole

    def __str__(self) -> str:
        return "undefined" if self.is_pole else "not a real number"


_CONSTANTS = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
}


def _whole(value: Ball) -> int | None:
    if isinstance(value, fmpq) and value.q == 1:
        return int(value.p)
    return None


def magnitude(value: Ball) -> int:
    """About log₂|value|, and 0 for 0."""
    mantissa, exponent = arb(value).abs_upper().man_exp()
    return int(exponent) + int(mantissa).bit_length()


class Balls:
    """Values at one point, to FLINT's current precision.

    `approximate` takes what FLINT cannot, and `is_zero` proves by algebra what no ball can. Without
    them, such values are unsure.
    """

    def __init__(
        self,
        values: _Values,
        approximate: Callable[[Expr, _Values], arb] | None = None,
        is_zero: Callable[[Expr, Domain], bool] | None = None,
        parent: "Balls | None" = None,
    ) -> None:
        self.values = values
        self.approximate = approximate
        self.is_zero = is_zero
        self.root: Balls = self if parent is None else parent.root
        self.memo: dict[Basic, Ball] = {}
        self.span = 0  # bits between 1 and the largest or smallest value on the way
        self.terms = 0
        self.is_blurred = False  # an integral or a sum was cut off where quadrature cannot see it

    def at(self, values: _Values) -> "Balls":
        return Balls({**self.values, **values}, self.approximate, self.is_zero, self)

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
        if isinstance(value, fmpq):
            return value
        nearest = value.unique_fmpz()
        if nearest is not None and self._vanishes(expr - int(nearest), self.values):
            return fmpq(nearest)
        return value

    def _vanishes(self, expr: Expr, known: _Values, limit: sp.Tuple | None = None) -> bool:
        """Whether algebra shows that it is 0 at the known values, for each index of a sum."""
        if self.is_zero is None or any(isinstance(value, tuple) for value in known.values()):
            return False
        with suppress(UndecidedError, NoValueError):
            ranges = {}
            if limit is not None:
                k, lower, upper = limit
                ranges[k] = Range(lower, upper, True).substitute(known)
            here = substitute(expr, known)
            if here.has(sp.zoo, sp.nan):  # algebra would take 0 · ∞ for 0
                return False
            return self.is_zero(here, Domain(ranges))
        return False

    def sign(self, expr: Expr) -> int:
        if expr.is_infinite:
            return 1 if expr is sp.oo else -1
        value = self.sharp(expr)
        if value > 0:
            return 1
        if value < 0:
            return -1
        if isinstance(value, arb):
            raise UnsureError
        return 0

    def holds(self, condition: Boolean) -> bool:
        return conditions.holds(condition, self.sign)

    def _given(self, x: Symbol) -> Any:
        if x not in self.values:
            raise UnsureError
        return self.values[x]

    def _approximated(self, expr: Expr) -> arb:
        if self.approximate is None:
            raise UnsureError
        return self.approximate(expr, self.values)

    def _symbol(self, x: Symbol) -> Ball:
        value = self._given(x)
        if isinstance(value, tuple):
            return self(value[0])
        return self(value)

    def _add(self, expr: Expr) -> Ball:
        return sum(map(self, expr.args), fmpq(0))

    def _multiply(self, expr: Expr) -> Ball:
        return math.prod(map(self, expr.args), start=fmpq(1))

    def _power(self, expr: Expr) -> Ball:
        base, exponent = expr.args
        times = _whole(self(exponent))
        if times is not None and times < 0 and self._is_pole_of_gamma(base):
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
            times = _whole(self.sharp(exponent))
        if times is not None:
            return _whole_power(value, times)
        if sign > 0:
            if value == 1:
                return fmpq(1)
            return arb(value) ** arb(self(exponent))
        if isinstance(self(exponent), arb) and self(exponent).contains_integer():
            raise UnsureError
        raise UndefinedError(base, value, is_pole=False)

    def _is_pole_of_gamma(self, call: Expr) -> bool:
        if not isinstance(call, SHIFTED_GAMMAS):
            return False
        ((argument, first_pole),) = RECORDS[call.func].rows_of_poles(*call.args)
        place = _whole(self(argument))
        return place is not None and place <= first_pole

    def _floor(self, expr: sp.floor) -> Ball:
        return _certain_integer(self.sharp(expr.args[0]).floor())

    def _ceiling(self, expr: sp.ceiling) -> Ball:
        return _certain_integer(self.sharp(expr.args[0]).ceil())

    def _piecewise(self, expr: Expr) -> Ball:
        for value, test in expr.args:
            if self.holds(test):
                return self(value)
        raise UnsureError

    def _by_quadrature(self, expr: sp.Integral | sp.Sum) -> Ball:
        value = self._approximated(expr)
        if self is self.root and len(expr.limits) == 1 and not free(expr):
            x, *ends = expr.limits[0]
            for end in (end for end in ends if not end.is_infinite):
                with suppress(UndefinedError, UnsureError):
                    edge = abs(self.at({x: end})(expr.function))
                    if 0 < edge < value.rad():
                        self.is_blurred = True
        return value

    def _sum(self, expr: sp.Sum) -> Ball:
        *inner, (k, lower, upper) = expr.limits
        if lower.is_infinite or upper.is_infinite:
            if self._has_no_terms(expr):
                return fmpq(0)
            return self._approximated(expr)
        first, last = _whole(self(lower)), _whole(self(upper))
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
        known = {s: self._given(s) for s in free(expr)}
        if len(expr.limits) != 1 or 0 not in known.values():
            return False
        return self._vanishes(expr.function, known, expr.limits[0])

    def _aggregate(self, expr: Aggregate) -> Ball:
        observed = bound(expr)
        if not observed:
            return self._approximated(expr)
        rows = zip(*map(self.root._given, observed), strict=True)
        values = [self.at(dict(zip(observed, row, strict=True)))(expr.body) for row in rows]
        if isinstance(expr, Total):
            return sum(values, fmpq(0))
        if isinstance(expr, Product):
            return math.prod(values, start=fmpq(1))
        return _extreme(values, largest=isinstance(expr, Largest))

    def _other(self, expr: Expr) -> Ball:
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
            return self._approximated(expr)
        return self._call(record, expr)

    def _call(self, record: Record, call: Expr) -> Ball:
        function, is_by_series, exact = record.balls
        if function is None:
            return self._approximated(call)
        args = [self(a) for a in call.args]
        if exact and all(isinstance(a, fmpq) for a in args):
            rational = exact(*args)
            if rational is not None:
                return rational
        if is_by_series and any(abs(a) > _LARGEST_SHAPE for a in args[:-1]):
            return self._approximated(call)
        value = function(*map(arb, args))
        if value is not None and not value.is_finite():
            self._require_defined(record, call.args)
            value = function(*(arb(self.sharp(a)) for a in call.args))
        return self._approximated(call) if value is None else value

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
            place = _whole(self.sharp(argument))
            if place is not None and place <= first_pole:
                raise UndefinedError(argument, fmpq(place), is_pole=True)


def _certain_integer(rounded: Ball) -> fmpq:
    if not isinstance(rounded, arb):
        return fmpq(rounded)
    if magnitude(rounded) >= _MOST_BITS:
        raise UnsureError
    integer = rounded.unique_fmpz()
    if integer is None:
        raise UnsureError
    return fmpq(integer)


def _whole_power(base: Ball, times: int) -> Ball:
    if times == 0:
        return fmpq(1)
    if isinstance(base, fmpq):
        if base in (0, 1, -1):  # only the parity matters, and the exponent may be vast
            return base ** (2 - times % 2)
        if base.height_bits() * abs(times) <= _MOST_BITS:
            return base**times
    elif base.contains(0):
        return arb(0, base.abs_upper() ** times)
    return arb(base) ** times


def _extreme(values: list[Ball], largest: bool) -> Ball:
    best = values[0]
    for value in values[1:]:
        if value >= best:
            low, high = best, value
        elif value < best:
            low, high = value, best
        else:  # they overlap, so it may be either
            low = high = arb(best).union(arb(value))
        best = high if largest else low
    return best


_RULES: dict[type, Callable[[Balls, Any], Ball]] = {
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
    sp.floor: Balls._floor,
    sp.ceiling: Balls._ceiling,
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
