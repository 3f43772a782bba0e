"""Bounds on an integrand, and on its slope in t, over whole cells.

The slope gives the mean-value form, which stays tight where large terms cancel, as they do in
n log p + m log(1 - p). The bounds guide a search, so they are not rounded outwards.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from operator import add, mul
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.core.nodes import DataSum
from symprior.evaluation.arrays.functions import BY_LOGARITHM, IN_FLOATS, Array
from symprior.evaluation.arrays.intervals import UNKNOWN, ZERO, Interval, Jet, exactly
from symprior.evaluation.arrays.pieces import gathered
from symprior.evaluation.arrays.samples import Samples
from symprior.evaluation.arrays.trees import POWERS, PRODUCTS, SUMS, difference, plain
from symprior.special.record import ODD
from symprior.special.table import RECORDS, STEPPED, kinds

# An odd function crosses zero, so the size that its logarithm gives would not bound it.
_BY_SIZE = kinds(lambda record: record.function in BY_LOGARITHM and record.parity != ODD)


class Bounds:
    """`samples` holds the lower ends of the cells, then their middles, then their upper ends."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.first: Any = np.arange(samples.count // 3)
        self.width = np.ptp(self._thirds(samples.t), axis=0)
        self._values: dict[Expr, Jet] = {}
        self._logs: dict[Expr, Jet] = {}
        self.may_switch: Any = np.zeros(len(self.first), bool)  # from one case to another

    def value(self, expr: Expr) -> Jet:
        if expr not in self._values:
            self._values[expr] = self._value(plain(expr) if self.varies(expr) else expr)
        return self._values[expr]

    def log(self, expr: Expr) -> Jet:
        """Of the size."""
        if expr not in self._logs:
            self._logs[expr] = self._log(plain(expr) if self.varies(expr) else expr)
        return self._logs[expr]

    def varies(self, expr: Any) -> bool:
        return self.samples.varies(expr)

    def holds(self, test: Any) -> tuple[Array, Array]:
        """Where a condition holds on all of a cell, and where it may hold on part."""
        if test.is_Relational:
            gap = self._gap(test)
            if self.samples.integer:  # a whole number can lie exactly on the boundary
                margin = 1e-12 * abs(self.value(test.lhs).range).high
                gap = gap + Interval(-margin, margin).where(gap.low < gap.high, ZERO)
            if isinstance(test, sp.Lt | sp.Le):
                gap = -gap
            if isinstance(test, sp.Lt | sp.Gt):
                return gap.low > 0, ~np.less_equal(gap.high, 0)
            if isinstance(test, sp.Le | sp.Ge):
                return gap.low >= 0, ~np.less(gap.high, 0)
            always = np.equal(gap.low, 0) & np.equal(gap.high, 0)
            return (
                (always, gap.holds_zero) if isinstance(test, sp.Eq) else (~gap.holds_zero, ~always)
            )
        if isinstance(test, sp.And | sp.Or):
            join = np.logical_and if isinstance(test, sp.And) else np.logical_or
            always, sometimes = zip(*map(self.holds, test.args), strict=True)
            return reduce(join, always), reduce(join, sometimes)
        if test.args:
            return self.holds(test.to_nnf(simplify=False))
        return np.bool_(bool(test)), np.bool_(bool(test))

    def _tight(self, expr: Expr) -> Jet:
        """With the mean-value form, which tells a near miss of a threshold from a narrow window."""
        jet = self.value(expr)
        if not self.varies(expr) or self.samples.slope(expr) is not None:
            return jet
        t, middle = self._thirds(self.samples.t), self._thirds(self.samples.value(expr))[1]
        rounding = 4e-16 * self._size_of_terms(expr)
        around = Interval(middle - rounding, middle + rounding)
        around = around + jet.slope * Interval(t[0] - t[1], t[2] - t[1])
        return Jet(jet.range & around.unless(~np.isfinite(middle)), jet.slope)

    def _size_of_terms(self, expr: Expr) -> Array:
        return reduce(add, (abs(self.value(term).range).high for term in sp.Add.make_args(expr)))

    def _gap(self, test: Any) -> Interval:
        """Notes where its sign may change, unless it is within rounding, which no cut decides."""
        expr = difference(test.lhs, test.rhs)
        gap = self._tight(expr).range
        rounding = 1e-14 * (self._size_of_terms(test.lhs) + self._size_of_terms(test.rhs))
        is_crossed = (gap.low < -rounding) & (gap.high > rounding)
        self.may_switch = self.may_switch | (is_crossed & np.isfinite(gap.high - gap.low))
        return gap

    def _thirds(self, values: Array) -> Array:
        return np.broadcast_to(values, self.samples.count).reshape(3, -1)

    def _constant(self, values: Array) -> Jet:
        return Jet(exactly(gathered(values, self.first)), ZERO)

    def _ends(self, values: Array) -> Interval:
        """Of what is monotone on each cell."""
        thirds = self._thirds(values)
        return Interval.around(thirds[0], thirds[2])

    def _value(self, expr: Any) -> Jet:
        if not self.varies(expr):
            return self._constant(self.samples.value(expr))
        if (slope := self.samples.slope(expr)) is not None:
            moved = self.samples.value(slope) * self.samples.offset
            return Jet(self._ends(self.samples.value(expr)), self._ends(moved))
        if isinstance(expr, SUMS):
            return reduce(add, map(self.value, self.samples.parts(expr)))
        if isinstance(expr, PRODUCTS):
            return reduce(mul, map(self.value, self.samples.parts(expr)))
        if isinstance(expr, POWERS) and expr.args[1].is_Integer:
            return _whole_power(self.value(expr.args[0]), int(expr.args[1]))
        if isinstance(expr, sp.log):
            return self.log(expr.args[0])
        if isinstance(expr, (*POWERS, sp.exp, *_BY_SIZE)):
            return self.log(expr).exp()
        if isinstance(expr, sp.Piecewise):
            return self._chosen(expr.args, self.value)
        if isinstance(expr, sp.Abs):
            inner = self.value(expr.args[0])
            turned = inner.slope.where(inner.range.low > 0, -inner.slope)
            return Jet(abs(inner.range), turned.unless(inner.range.holds_zero))
        if isinstance(expr, sp.Max | sp.Min) and len(expr.args) == 2:
            a, b = expr.args
            test = (sp.Ge if isinstance(expr, sp.Max) else sp.Le)(a, b, evaluate=False)
            return self._chosen([(a, test), (b, sp.true)], self.value)
        if isinstance(expr, sp.Max):
            return reduce(_larger, map(self.value, expr.args))
        if isinstance(expr, sp.Min):
            return -reduce(_larger, (-self.value(a) for a in expr.args))
        if isinstance(expr, sp.sin | sp.cos | sp.tan):
            return _circular(expr.func, self.value(expr.args[0]))
        floats = IN_FLOATS.get(expr.func)
        if floats and floats.value:
            if isinstance(expr, STEPPED):
                return self._levels(floats.value, self._tight(expr.args[0]))
            return self._call(floats.value, expr)
        if isinstance(expr, DataSum):
            arguments = [(self.value(a), self.log(a)) for a in expr.args[1:]]
            return self.samples.over_data.bounds_of_total(expr.terms, arguments, len(self.first))
        return self._by_curvature(expr, in_logarithms=False)

    def _log(self, expr: Any) -> Jet:
        if not self.varies(expr):
            return self._constant(self.samples.log(expr).log)
        if (slope := self.samples.slope(expr)) is not None:
            return self._log_of_line(expr, slope)
        if isinstance(expr, PRODUCTS):
            return _log_of_product(list(map(self.log, self.samples.parts(expr))))
        if isinstance(expr, sp.exp):
            return self.value(expr.args[0])
        if isinstance(expr, POWERS):
            return self.value(expr.args[1]) * self.log(expr.args[0])
        if isinstance(expr, sp.Abs):
            return self.log(expr.args[0])
        if isinstance(expr, sp.Piecewise):
            return self._chosen(expr.args, self.log)
        if isinstance(expr, SUMS):
            return self._log_of_sum(expr)
        floats = IN_FLOATS.get(expr.func)
        if floats and floats.log:
            return self._call(floats.log, expr)
        if isinstance(expr, sp.Integral | sp.Sum):
            return self._by_curvature(expr, in_logarithms=True)
        return self.value(expr).log()

    def _log_of_line(self, line: Expr, slope: Expr) -> Jet:
        (sign, log), step = self.samples.log(line), self.samples.log(slope)
        rate = sign * step.sign * self.samples.way * np.exp(step.log + self.samples.t - log)
        size, signs = self._ends(log), self._thirds(sign)
        crossing = signs[0] != signs[2]
        size.low = np.where(crossing, -np.inf, size.low)
        return Jet(size, self._ends(rate).unless(crossing))

    def _log_of_sum(self, expr: Expr) -> Jet:
        """Directly, and through the terms' logarithms, which neither overflow nor underflow."""
        terms, direct = self.samples.parts(expr), self.value(expr).log()
        logs, values = list(map(self.log, terms)), [self.value(t).range for t in terms]
        total = reduce(_log_of_positive_sum, logs)
        alike = reduce(np.logical_and, (v.low >= 0 for v in values))
        alike = alike | reduce(np.logical_and, (v.high <= 0 for v in values))
        size = Interval(np.where(alike, total.range.low, np.nan), total.range.high)
        return Jet(direct.range & size, direct.slope & total.slope.unless(~alike))

    def _chosen(self, cases: Sequence[Any], evaluate: Callable[[Expr], Jet]) -> Jet:
        chosen = evaluate(cases[-1][0])
        for branch, test in reversed(cases[:-1]):
            (always, sometimes), here = self.holds(test), evaluate(branch)
            either = Jet(here.range | chosen.range, UNKNOWN)
            chosen = here.where(always, either.where(sometimes, chosen))
        return chosen

    def _levels(self, step: Callable[[Array], Array], inner: Jet) -> Jet:
        """Of a function that rises by jumps."""
        levels = Interval(step(inner.range.low), step(inner.range.high))
        is_near = np.abs(levels.high - levels.low) <= 2
        self.may_switch = self.may_switch | (is_near & (levels.low != levels.high))
        return Jet(levels, ZERO.unless(levels.low != levels.high))

    def _call(self, function: Callable[..., Array], call: Expr) -> Jet:
        """A function with at most one turn in each argument takes its extremes at the corners."""
        record = RECORDS[call.func]
        arguments = list(map(self.value, call.args))
        turn = record.floats.turning_point
        places = [
            [a.range.low]
            if a.slope is ZERO
            else [a.range.low, np.clip(turn, a.range.low, a.range.high), a.range.high]
            for a in arguments
        ]
        corners = list(product(*places))
        values, slope = [function(*corner) for corner in corners], ZERO
        for k, argument in enumerate(arguments):
            if argument.slope is not ZERO:
                rates = [_rate(function, corner, k) for corner in corners]
                slope = slope + Interval.around(*rates) * argument.slope
        if record.first_pole is not None:
            inner = arguments[-1].range
            poles = np.ceil(inner.low) <= np.minimum(inner.high, record.first_pole)
            least = Interval(Interval.around(*values).low, np.inf)
            return Jet(least.where(poles, Interval.around(*values)), slope.unless(poles))
        return Jet(Interval.around(*values), slope)

    def _by_curvature(self, expr: Expr, in_logarithms: bool) -> Jet:
        """An inner integral has no bounds: allow it twice the bend that its samples show."""
        values = self.samples.log(expr).log if in_logarithms else self.samples.value(expr)
        first, middle, last = self._thirds(values)
        rates = Interval.around(middle - first, last - middle)
        bend = rates.high - rates.low
        size = Interval.around(first, middle, last)
        allowed = np.where(size.high == -np.inf, 0, bend)
        slope = (rates + Interval(-bend, bend)) * exactly(2 / self.width)
        return Jet(size + Interval(-allowed, allowed), slope)


def _rate(function: Callable[..., Array], arguments: tuple[Array, ...], k: int) -> Array:
    step = 1e-6 * np.where(arguments[k] == 0, 1, np.abs(arguments[k]))
    before, after = (
        function(*arguments[:k], arguments[k] + move, *arguments[k + 1 :]) for move in (-step, step)
    )
    return (after - before) / (2 * step)


def _whole_power(base: Jet, n: int) -> Jet:
    def raised(z: Interval, k: int) -> Interval:
        z = z if k % 2 else abs(z)
        power = Interval(z.low ** abs(k), z.high ** abs(k))
        return power if k >= 0 else power.reciprocal()

    rate = exactly(np.float64(n)) * raised(base.range, n - 1)
    return Jet(raised(base.range, n), rate * base.slope)


def _larger(a: Jet, b: Jet) -> Jet:
    size = Interval(np.maximum(a.range.low, b.range.low), np.maximum(a.range.high, b.range.high))
    second = b.slope.unless(~np.greater_equal(b.range.low, a.range.high))
    return Jet(size, a.slope.where(a.range.low >= b.range.high, second))


def _sine(angle: Interval) -> Interval:
    def reaches(phase: float) -> Array:
        turns = [(end - phase) / (2 * np.pi) for end in (angle.low, angle.high)]
        return ~np.greater(np.ceil(turns[0]), turns[1])

    ends = Interval.around(np.sin(angle.low), np.sin(angle.high))
    low = np.where(reaches(-np.pi / 2), -1, ends.low)
    return Interval(low, np.where(reaches(np.pi / 2), 1, ends.high))


def _circular(function: Any, angle: Jet) -> Jet:
    sine, cosine = _sine(angle.range), _sine(angle.range + exactly(np.pi / 2))
    if function is sp.sin:
        return Jet(sine, cosine * angle.slope)
    if function is sp.cos:
        return Jet(cosine, -sine * angle.slope)
    tangent = Interval(np.tan(angle.range.low), np.tan(angle.range.high))
    return Jet(tangent.unless(cosine.holds_zero), (cosine * cosine).reciprocal() * angle.slope)


def _log_of_product(factors: list[Jet]) -> Jet:
    total = reduce(add, factors)
    zero = reduce(np.logical_or, (factor.range.high == -np.inf for factor in factors))
    if np.any(zero):
        return Jet(exactly(-np.inf), ZERO).where(zero, total)
    return total


def _log_of_positive_sum(a: Jet, b: Jet) -> Jet:
    """The slope of log(eᵃ + eᵇ) is an average of theirs, weighted by their shares."""
    size = Interval(
        np.logaddexp(a.range.low, b.range.low), np.logaddexp(a.range.high, b.range.high)
    )
    lead = a.range + -b.range
    slopes = []
    for odds in (lead.low, lead.high):
        first, second = (exactly(1 / (1 + np.exp(way * odds))) for way in (-1, 1))
        slopes.append(first * a.slope + second * b.slope)
    slope = a.slope.where(lead.low > 700, slopes[0] | slopes[1])
    return Jet(size, b.slope.where(lead.high < -700, slope))
