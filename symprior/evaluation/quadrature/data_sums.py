"""A sum over the data, Σ countᵢ · g(yᵢ, θ), at many places θ, and its bounds over many cells.

These are `Arrays` and `Enclosures` with one more axis, for the observations. A quick pass takes the
logarithms of plain floats. The places at which those overflow are then done again, in logarithms
throughout.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.nodes import Factors, Series, Terms, free
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.evaluation.quadrature.enclosures import Enclosures
from symprior.evaluation.quadrature.evaluator import Arrays
from symprior.evaluation.quadrature.integrands import SUMS, beyond_one
from symprior.evaluation.quadrature.intervals import ZERO, Interval
from symprior.evaluation.quadrature.jets import Jet, log_of_one_plus
from symprior.evaluation.quadrature.signed_logs import Log, gathered
from symprior.special import in_scipy
from symprior.special.rounding import Array

TINY, HUGE = 1e-280, 1e280  # a value between these is well within the range of a float

_BLOCK = 60_000  # values at a time, so that they stay in the processor's cache
_MODERATE_LOG = 640  # about log HUGE

# Each parameter in both of its forms: as a value, and as a logarithm.
Arguments = Sequence[tuple[Array, Log]]
BoundedArguments = Sequence[tuple[Jet, Jet]]


def total(terms: Terms, arguments: Arguments, is_quick: bool = True) -> Array:
    count = max(np.size(value) for value, _ in arguments)
    sums = np.zeros(count)
    for block in _blocks(terms, count):
        values = _TermArrays(terms, block, arguments, is_quick).value(terms.body)
        sums += _weighted_sum(terms.counts[block], values)
    overflowed = np.flatnonzero(np.isnan(sums))
    if is_quick and len(overflowed):
        sums[overflowed] = total(terms, _some(arguments, overflowed), is_quick=False)
    return sums


def log_total(terms: Terms, arguments: Arguments, value: Array) -> Log:
    """Given its value, which may have overflowed, as Σ yᵢᵏ does."""
    sign, log = Log.of(value)
    extreme = np.flatnonzero(~(np.abs(log) < _MODERATE_LOG))
    if not len(extreme):
        return Log(sign, log)
    signs = []
    logs = []
    for block in _blocks(terms, len(extreme)):
        each = _TermArrays(terms, block, _some(arguments, extreme), is_quick=False).log(terms.body)
        weights = each.sign * terms.counts[block, None]
        part, part_sign = in_scipy.logsumexp(
            each.log + np.zeros(len(extreme)), 0, weights, return_sign=True
        )
        logs.append(part)
        signs.append(part_sign)
    log[extreme], sign[extreme] = in_scipy.logsumexp(logs, 0, signs, return_sign=True)
    return Log(sign, log)


def bounds_of_total(terms: Terms, arguments: BoundedArguments, count: int) -> Jet:
    ends = _summed_ends(terms, arguments, count, is_quick=True)
    overflowed = np.flatnonzero(np.isnan(ends[0]))
    if len(overflowed):
        some = [(_on_cells(v, overflowed), _on_cells(log, overflowed)) for v, log in arguments]
        ends[:, overflowed] = _summed_ends(terms, some, len(overflowed), is_quick=False)
    return Jet(Interval(*ends[:2]), Interval(*ends[2:]))


def bounds_of_log_total(terms: Terms, arguments: BoundedArguments, direct: Jet) -> Jet:
    """Where `direct` has lost a sum of terms of one sign to underflow, from their logarithms."""
    lost = np.flatnonzero(~(direct.range.low > -_MODERATE_LOG))
    if terms.signs not in (POSITIVE, NEGATIVE) or not len(lost):
        return direct
    some = [(_on_cells(value, lost), _on_cells(log, lost)) for value, log in arguments]
    unused = [(np.nan, Log(np.nan, np.nan)) for _ in arguments]
    ends = np.array([direct.range.low, direct.range.high, direct.slope.low, direct.slope.high])
    ends[:, lost] = np.array([[-np.inf], [-np.inf], [np.inf], [-np.inf]])
    for block in _blocks(terms, 4 * len(lost)):
        jet = _TermEnclosures(_TermArrays(terms, block, unused, False), some).log(terms.body)
        weights = np.log(terms.counts[block, None])
        own = (jet.range.low + weights, jet.range.high + weights, jet.slope.low, jet.slope.high)
        for k, join in enumerate((np.logaddexp, np.logaddexp, np.minimum, np.maximum)):
            each = np.broadcast_to(own[k], (len(weights), len(lost)))
            ends[k, lost] = join(ends[k, lost], join.reduce(each, axis=0))
    return Jet(Interval(*ends[:2]), Interval(*ends[2:]))


def _summed_ends(terms: Terms, arguments: BoundedArguments, count: int, is_quick: bool) -> Array:
    """The two ends of the range, then those of the slope."""
    ends = np.zeros((4, count))
    unused = [(np.nan, Log(np.nan, np.nan)) for _ in arguments]
    for block in _blocks(terms, ends.size):
        constants = _TermArrays(terms, block, unused, is_quick)
        jet = _TermEnclosures(constants, arguments).value(terms.body)
        for k, end in enumerate((jet.range.low, jet.range.high, jet.slope.low, jet.slope.high)):
            ends[k] += _weighted_sum(terms.counts[block], end)
    return ends


def _blocks(terms: Terms, count: int) -> Iterator[slice]:
    """The observations, a few at a time, if each is needed at `count` places."""
    step = max(_BLOCK // max(count, 1), 1)
    return (slice(start, start + step) for start in range(0, len(terms.counts), step))


def _weighted_sum(counts: Array, values: Array) -> Array:
    places = np.atleast_1d(values).shape[-1]
    return counts @ np.broadcast_to(values, (len(counts), places))


def _some(arguments: Arguments, places: Array) -> Arguments:
    return [(gathered(value, places), log.at(places)) for value, log in arguments]


def _on_cells(jet: Jet, cells: Array) -> Jet:
    def part(interval: Interval) -> Interval:
        if interval is ZERO:
            return ZERO
        return Interval(gathered(interval.low, cells), gathered(interval.high, cells))

    return Jet(part(jet.range), part(jet.slope))


class _TermArrays(Arrays):
    """The first axis runs over a block of observations, and the second over the places."""

    count = 1
    integer = False

    def __init__(self, terms: Terms, block: slice, arguments: Arguments, is_quick: bool) -> None:
        super().__init__({y: column[block, None] for y, column in terms.columns.items()}, {})
        for parameter, (value, log) in zip(terms.parameters, arguments, strict=True):
            self.values[parameter] = value
            self.logs[parameter] = log
        self.parameters = terms.parameters
        self.is_quick = is_quick

    def varies(self, expr: Basic) -> bool:
        return bool(free(expr))

    def parts(self, expr: Expr) -> list[Expr]:
        return _small_first(expr, frozenset(self.parameters))

    def _given(self, expr: Expr) -> Array:
        return _number(expr)

    def _given_log(self, expr: Expr) -> Log:
        if not expr:
            return Log(np.float64(0), np.float64(-np.inf))
        return Log(np.sign(_number(expr)), _number(sp.log(abs(expr))))

    def _node_value(self, node: Expr) -> Array:
        z = _softplus_of(node)
        if z is not None:
            return _softplus(self.value(z))
        if isinstance(node, sp.log) and self.is_quick and not _may_cancel(node):
            inner = self.value(node.args[0])
            w = beyond_one(node)
            log = np.log(inner) if w is None else np.log1p(self.value(w))
            return log + _nan_unless_moderate(inner, inner)
        if node.is_Pow and node.exp in (-1, -2):
            return 1 / self.value(node.base**-node.exp)
        if node.is_Mul:
            product = super()._node_value(node)
            # A divisor that has overflowed gives 0, though another factor may be as large.
            divisors = [part for part in node.args if part.is_Pow and part.exp.is_negative]
            if not np.all(product) and not all(np.all(self.value(part)) for part in divisors):
                return np.where(product == 0, self.log(node).exp(), product)
            return product
        return super()._node_value(node)


class _TermEnclosures(Enclosures):
    samples: _TermArrays

    def __init__(self, constants: _TermArrays, arguments: BoundedArguments) -> None:
        super().__init__(constants, {}, {})
        for parameter, (value, log) in zip(constants.parameters, arguments, strict=True):
            self.values[parameter] = value
            self.logs[parameter] = log

    def varies(self, expr: Basic) -> bool:
        return not free(expr).isdisjoint(self.samples.parameters)

    def _node_value(self, node: Expr) -> Jet:
        z = _softplus_of(node)
        if z is not None:
            inner = self.value(z)
            size = Interval(_softplus(inner.range.low), _softplus(inner.range.high))
            rate = Interval(-np.expm1(-size.low), -np.expm1(-size.high))
            return Jet(size, rate * inner.slope)
        if isinstance(node, sp.log) and self.samples.is_quick and not _may_cancel(node):
            inner = self.value(node.args[0])
            low, high = inner.range.low, inner.range.high
            if (w := beyond_one(node)) is None:
                size = Interval(np.log(low), np.log(high))
            else:
                size = log_of_one_plus(self.value(w)).range
            size = Interval(size.low + _nan_unless_moderate(low, high), size.high)
            return Jet(size, inner.slope * Interval(1 / high, 1 / low))
        if isinstance(node, sp.Abs):  # one kink among many is no edge
            inner = self.value(node.args[0])
            turned = inner.slope.where(inner.range.low > 0, -inner.slope)
            either = inner.slope | -inner.slope
            return Jet(abs(inner.range), either.where(inner.range.holds_zero, turned))
        return super()._node_value(node)


def _nan_unless_moderate(low: Array, high: Array) -> Array:
    """For each place, 0 if all its values are well within the range of a float."""
    least = np.atleast_2d(low).min(axis=0)
    most = np.atleast_2d(high).max(axis=0)
    return np.where((least > TINY) & (most < HUGE), 0, np.nan)


def _may_cancel(node: sp.log) -> bool:
    """As 1 - exp(-z) does, whose logarithm is then found from z."""
    w = beyond_one(node)
    return w is not None and w.could_extract_minus_sign()


@lru_cache(maxsize=5000)
def _softplus_of(expr: Expr) -> Expr | None:
    """z, if this is log(1 + exp(z))."""
    if not isinstance(expr, sp.log):
        return None
    factors = sp.Mul.make_args(expr.args[0] - 1)
    if not all(isinstance(factor, sp.exp) for factor in factors):
        return None
    return sp.Add(*(factor.exp for factor in factors))


def _softplus(z: Array) -> Array:
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


@lru_cache(maxsize=5000)
def _number(expr: Expr) -> np.float64:
    return np.float64(expr.evalf(17))


@lru_cache(maxsize=5000)
def _small_first(expr: Expr, parameters: frozenset[Symbol]) -> list[Expr]:
    """The terms or factors, with those that need just one of the two axes taken together."""
    by_axes: dict[tuple[bool, bool], list[Expr]] = {}
    for part in expr.args:
        has_data = bool(free(part) - parameters)
        has_parameters = bool(free(part) & parameters)
        by_axes.setdefault((has_data, has_parameters), []).append(part)
    if len(by_axes) == 1:
        return list(expr.args)
    large = by_axes.pop((True, True), [])
    join = Series if isinstance(expr, SUMS) else Factors
    if numbers := by_axes.get((False, False)):  # SymPy can evaluate only its own sums and products
        by_axes[False, False] = [(sp.Add if join is Series else sp.Mul)(*numbers)]
    groups = [by_axes[axes] for axes in sorted(by_axes)]
    return [join(*group) if len(group) > 1 else group[0] for group in groups] + large
