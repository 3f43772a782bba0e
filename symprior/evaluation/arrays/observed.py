"""The terms of a sum over the data, for all observations and all places at once.

These are the evaluators of `samples` and `bounds` with one more axis, for the observations.
A quick pass takes the logarithms of plain floats. The places at which those overflow are then done
again, in logarithms throughout.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import logsumexp
from sympy import Expr

from symprior.core.nodes import Factors, Series, Terms, free
from symprior.evaluation.arrays.bounds import Bounds
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.intervals import UNKNOWN, ZERO, Interval, Jet
from symprior.evaluation.arrays.pieces import Log, gathered
from symprior.evaluation.arrays.samples import Samples
from symprior.evaluation.arrays.trees import SUMS

_BLOCK = 60_000  # values at a time, so that they stay in the processor's cache


class _TermSamples(Samples):
    def __init__(
        self, terms: Terms, rows: slice, arguments: Sequence[tuple[Array, Log]], is_quick: bool
    ) -> None:
        self.is_quick = is_quick
        self.terms, self.integer, self.count = terms, False, 1
        self._values = {y: column[rows, None] for y, column in terms.columns.items()}
        self._values |= {p: a[0] for p, a in zip(terms.parameters, arguments, strict=True)}
        self._logs = {p: a[1] for p, a in zip(terms.parameters, arguments, strict=True)}

    def varies(self, expr: Any) -> bool:
        return bool(free(expr))

    def slope(self, expr: Expr) -> None:
        return None

    def parts(self, expr: Expr) -> list[Expr]:
        return _small_first(expr, frozenset(self.terms.parameters))

    def _given(self, expr: Expr) -> Array:
        return _number(expr)

    def _given_log(self, expr: Expr) -> Log:
        return Log(
            np.sign(_number(expr)), np.float64(sp.log(abs(expr)).evalf(17) if expr else -np.inf)
        )

    def _value(self, expr: Any) -> Array:
        if (z := _softplus_of(expr)) is not None:
            return _softplus(self.value(z))
        if isinstance(expr, sp.log) and self.is_quick:
            inner = self.value(expr.args[0])
            return np.log(inner) + _nan_unless_moderate(inner, inner)
        if expr.is_Pow and expr.exp in (-1, -2):
            return 1 / self.value(expr.base**-expr.exp)
        return super()._value(expr)


class _TermBounds(Bounds):
    def __init__(self, samples: _TermSamples, arguments: Sequence[tuple[Jet, Jet]]) -> None:
        self.samples, self.parameters = samples, samples.terms.parameters
        self._values = {p: a[0] for p, a in zip(self.parameters, arguments, strict=True)}
        self._logs = {p: a[1] for p, a in zip(self.parameters, arguments, strict=True)}
        self.first, self.may_switch, self.is_quick = slice(None), False, samples.is_quick

    def varies(self, expr: Any) -> bool:
        return not free(expr).isdisjoint(self.parameters)

    def _value(self, expr: Any) -> Jet:
        if (z := _softplus_of(expr)) is not None and self.varies(z):
            inner = self.value(z)
            size = Interval(_softplus(inner.range.low), _softplus(inner.range.high))
            rate = Interval(-np.expm1(-size.low), -np.expm1(-size.high))
            return Jet(size, rate * inner.slope)
        if isinstance(expr, sp.log) and self.varies(expr) and self.is_quick:
            inner = self.value(expr.args[0])
            low, high = inner.range.low, inner.range.high
            size = Interval(np.log(low) + _nan_unless_moderate(low, high), np.log(high))
            return Jet(size, inner.slope * Interval(1 / high, 1 / low))
        if isinstance(expr, sp.Abs) and self.varies(expr):  # one kink among many is no edge
            inner = self.value(expr.args[0])
            turned = inner.slope.where(inner.range.low > 0, -inner.slope)
            either = inner.slope | -inner.slope
            return Jet(abs(inner.range), either.where(inner.range.holds_zero, turned))
        return super()._value(expr)

    def _tight(self, expr: Expr) -> Jet:
        return self.value(expr)

    def _by_curvature(self, expr: Expr, in_logarithms: bool) -> Jet:
        return Jet(UNKNOWN, UNKNOWN)


def _nan_unless_moderate(low: Array, high: Array) -> Array:
    """For each place, 0 if all its values are well within the range of a float."""
    least, most = np.atleast_2d(low).min(axis=0), np.atleast_2d(high).max(axis=0)
    return np.where((least > 1e-280) & (most < 1e280), 0, np.nan)


@lru_cache(maxsize=5000)
def _softplus_of(expr: Expr) -> Expr | None:
    """z, if this is log(1 + exp(z))."""
    if not isinstance(expr, sp.log):
        return None
    factors = sp.Mul.make_args(expr.args[0] - 1)
    if not all(isinstance(factor, sp.exp) for factor in factors):
        return None
    return sp.Add(*(factor.args[0] for factor in factors))


def _softplus(z: Array) -> Array:
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


@lru_cache(maxsize=5000)
def _number(expr: Expr) -> np.float64:
    return np.float64(expr.evalf(17))


@lru_cache(maxsize=5000)
def _small_first(expr: Expr, parameters: frozenset[Any]) -> list[Expr]:
    """The terms or factors, with those that need just one of the two axes taken together."""
    kinds: dict[tuple[bool, bool], list[Expr]] = {}
    for part in expr.args:
        symbols = free(part)
        kinds.setdefault((bool(symbols - parameters), bool(symbols & parameters)), []).append(part)
    if len(kinds) == 1:
        return list(expr.args)
    join, both = Series if isinstance(expr, SUMS) else Factors, kinds.pop((True, True), [])
    ordered = [kinds[kind] for kind in sorted(kinds)]
    return [join(*parts) if parts[1:] else parts[0] for parts in ordered] + both


def _blocks(terms: Terms, count: int) -> Iterator[slice]:
    step = max(_BLOCK // max(count, 1), 1)
    return (slice(start, start + step) for start in range(0, len(terms.counts), step))


def _added(counts: Array, values: Array) -> Array:
    return counts @ np.broadcast_to(
        values, (len(counts), np.shape(values)[-1] if np.ndim(values) else 1)
    )


def total(terms: Terms, arguments: Sequence[tuple[Array, Log]], is_quick: bool = True) -> Array:
    count = max(np.size(value) for value, _ in arguments)
    found = np.zeros(count)
    for rows in _blocks(terms, count):
        samples = _TermSamples(terms, rows, arguments, is_quick)
        found += _added(terms.counts[rows], samples.value(terms.body))
    if is_quick and len(again := np.flatnonzero(np.isnan(found))):
        found[again] = total(terms, _some(arguments, again), is_quick=False)
    return found


def _some(arguments: Sequence[tuple[Array, Log]], places: Array) -> list[tuple[Array, Log]]:
    return [
        (gathered(value, places), Log(gathered(sign, places), gathered(log, places)))
        for value, (sign, log) in arguments
    ]


def log_total(terms: Terms, arguments: Sequence[tuple[Array, Log]], value: Array) -> Log:
    """Given its value, which may have overflowed, as Σ yᵢᵏ does."""
    sign, log = np.sign(value), np.log(np.abs(value))
    again = np.flatnonzero(~(np.abs(log) < 640))
    if not len(again):
        return Log(sign, log)
    signs, logs = [], []
    for rows in _blocks(terms, len(again)):
        each = _TermSamples(terms, rows, _some(arguments, again), False).log(terms.body)
        weights = each.sign * terms.counts[rows, None]
        block = logsumexp(each.log + np.zeros(len(again)), 0, weights, return_sign=True)
        logs.append(block[0])
        signs.append(block[1])
    log[again], sign[again] = logsumexp(logs, 0, signs, return_sign=True)
    return Log(sign, log)


def bounds_of_total(terms: Terms, arguments: Sequence[tuple[Jet, Jet]], count: int) -> Jet:
    fields = _bounds(terms, arguments, count, is_quick=True)
    if len(again := np.flatnonzero(np.isnan(fields[0]))):
        some = [(_at(value, again), _at(log, again)) for value, log in arguments]
        fields[:, again] = _bounds(terms, some, len(again), is_quick=False)
    return Jet(Interval(*fields[:2]), Interval(*fields[2:]))


def _bounds(
    terms: Terms, arguments: Sequence[tuple[Jet, Jet]], count: int, is_quick: bool
) -> Array:
    fields = np.zeros((4, count))
    unused = [(np.nan, Log(np.nan, np.nan))] * len(arguments)
    for rows in _blocks(terms, 4 * count):
        jet = _TermBounds(_TermSamples(terms, rows, unused, is_quick), arguments).value(terms.body)
        for k, field in enumerate((jet.range.low, jet.range.high, jet.slope.low, jet.slope.high)):
            fields[k] += _added(terms.counts[rows], field)
    return fields


def _at(jet: Jet, places: Array) -> Jet:
    size, slope = (
        Interval(gathered(i.low, places), gathered(i.high, places)) for i in (jet.range, jet.slope)
    )
    return Jet(size, ZERO if jet.slope is ZERO else slope)
