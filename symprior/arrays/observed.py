"""The terms of a sum over the data, for all observations and all places at once.

These are the evaluators of `samples` and `bounds` with one more axis, for the observations.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import logsumexp
from sympy import Expr

from symprior.arrays.bounds import Bounds
from symprior.arrays.functions import Array
from symprior.arrays.intervals import UNKNOWN, Interval, Jet
from symprior.arrays.pieces import Log
from symprior.arrays.samples import Samples
from symprior.arrays.trees import SUMS
from symprior.core.nodes import Factors, Series, Terms, free

_BLOCK = 60_000  # values at a time, so that they stay in the processor's cache


class _TermSamples(Samples):
    def __init__(self, terms: Terms, rows: slice, arguments: Sequence[tuple[Array, Log]]) -> None:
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
        """Plain floats are several times quicker than logarithms, and serve unless they overflow."""
        if isinstance(expr, sp.log):
            inner = self.value(expr.args[0])
            if inner.min() > 1e-280 and inner.max() < 1e280:
                return np.log(inner)
        if expr.is_Pow and expr.exp in (-1, -2):
            return 1 / self.value(expr.base**-expr.exp)
        return super()._value(expr)


class _TermBounds(Bounds):
    def __init__(self, samples: _TermSamples, arguments: Sequence[tuple[Jet, Jet]]) -> None:
        self.samples, self.parameters = samples, samples.terms.parameters
        self._values = {p: a[0] for p, a in zip(self.parameters, arguments, strict=True)}
        self._logs = {p: a[1] for p, a in zip(self.parameters, arguments, strict=True)}
        self.first, self.may_switch = slice(None), False

    def varies(self, expr: Any) -> bool:
        return not free(expr).isdisjoint(self.parameters)

    def _value(self, expr: Any) -> Jet:
        if isinstance(expr, sp.log) and self.varies(expr):
            inner = self.value(expr.args[0])
            if inner.range.low.min() > 1e-280 and inner.range.high.max() < 1e280:
                return inner.log()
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


def total(terms: Terms, arguments: Sequence[tuple[Array, Log]]) -> Array:
    count = max(np.size(value) for value, _ in arguments)
    found = 0.0
    for rows in _blocks(terms, count):
        found = found + _added(
            terms.counts[rows], _TermSamples(terms, rows, arguments).value(terms.body)
        )
    return found


def log_total(terms: Terms, arguments: Sequence[tuple[Array, Log]], value: Array) -> Log:
    """Given its value, which may have overflowed, as Σ yᵢᵏ does."""
    if np.all((np.abs(value) > 1e-280) & (np.abs(value) < 1e280)):
        return Log(np.sign(value), np.log(np.abs(value)))
    signs, logs = [], []
    for rows in _blocks(terms, np.size(value)):
        sign, log = _TermSamples(terms, rows, arguments).log(terms.body)
        log, sign = logsumexp(log, 0, sign * terms.counts[rows, None], return_sign=True)
        signs.append(sign)
        logs.append(log)
    log, sign = logsumexp(logs, 0, signs, return_sign=True)
    return Log(sign, log)


def bounds_of_total(terms: Terms, arguments: Sequence[tuple[Jet, Jet]], count: int) -> Jet:
    fields = np.zeros((4, count))
    for rows in _blocks(terms, 4 * count):
        samples = _TermSamples(terms, rows, [(np.nan, Log(np.nan, np.nan))] * len(arguments))
        jet = _TermBounds(samples, arguments).value(terms.body)
        for k, field in enumerate((jet.range.low, jet.range.high, jet.slope.low, jet.slope.high)):
            fields[k] += _added(terms.counts[rows], field)
    return Jet(Interval(*fields[:2]), Interval(*fields[2:]))
