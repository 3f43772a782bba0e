"""Bounds on a formula and on its slope over whole cells, node by node.

Each node's `Jet` follows from those of its arguments. A condition may hold on all of a cell, on
none of it, or perhaps on part. In the last event the range is the hull of the cases, and the slope
is unknown, as there may be a jump.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, mul
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Basic, Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.evaluation.quadrature import jets
from symprior.evaluation.quadrature.evaluator import IN_FLOATS, Arrays
from symprior.evaluation.quadrature.integrands import (
    POWERS,
    PRODUCTS,
    SUMS,
    beyond_one,
    difference,
    when_slight,
)
from symprior.evaluation.quadrature.intervals import UNKNOWN, ZERO, Interval
from symprior.evaluation.quadrature.jets import Jet
from symprior.evaluation.quadrature.signed_logs import LOG_OF_SLIGHT
from symprior.evaluation.walk import Walk
from symprior.special.record import ODD
from symprior.special.rounding import Array
from symprior.special.table import RECORDS, STEPPED, kinds

_BLUR = 1e-14  # of the sizes of a comparison's terms: a smaller gap is rounding
_WHOLE_MARGIN = 1e-12  # of a side, within which a whole number may lie on the boundary
_FEW_STEPS = 2  # so many jumps in a cell can be told apart by cutting it

# An odd function crosses zero, so the size that its logarithm gives would not bound it.
_BY_SIZE = (*POWERS, sp.exp, *kinds(lambda record: record.floats.log and record.parity != ODD))


class Coverage(NamedTuple):
    """For each cell, whether a condition holds on all of it, and whether it may on part."""

    always: Array
    sometimes: Array


class Enclosures(Walk[Jet, Jet, Coverage]):
    """`samples` gives the values of what is constant on each cell."""

    def __init__(self, samples: Arrays, values: dict[Expr, Jet], logs: dict[Expr, Jet]) -> None:
        super().__init__(values, logs)
        self.samples = samples
        self.may_switch: Array = np.False_  # for each cell: from one case to another

    def varies(self, expr: Basic) -> bool:
        return self.samples.varies(expr)

    def _constant(self, values: Array) -> Jet:
        return Jet.constant(values)

    def _tight(self, expr: Expr) -> Jet:
        """The best bounds to be had, for a quantity that is compared or rounded."""
        return self.value(expr)

    def _without_rule(self, node: Expr) -> Jet:
        return Jet(UNKNOWN, UNKNOWN)

    def _value(self, expr: Expr) -> Jet:
        if self.varies(expr):
            expr = self.samples.plain(expr)
        if self.varies(expr):
            return self._node_value(expr)
        return self._constant(self.samples.value(expr))

    def _log(self, expr: Expr) -> Jet:
        if self.varies(expr):
            expr = self.samples.plain(expr)
        if not self.varies(expr):
            return self._constant(self.samples.log(expr).log)
        if (w := when_slight(expr)) is None:
            return self._node_log(expr)
        slight = self.log(w)
        return slight.where(slight.range.high < LOG_OF_SLIGHT, self._node_log(expr))

    def _node_value(self, node: Expr) -> Jet:
        """Of a plain node that varies."""
        if isinstance(node, SUMS):
            return reduce(add, map(self.value, self.samples.parts(node)))
        if isinstance(node, PRODUCTS):
            return reduce(mul, map(self.value, self.samples.parts(node)))
        if isinstance(node, POWERS) and node.args[1].is_Integer:
            base, exponent = node.args
            return self.value(base) ** int(exponent)
        if (w := beyond_one(node)) is not None:
            return self.log(node.args[0]).where(
                ~self._is_small(w), jets.log_of_one_plus(self.value(w))
            )
        if isinstance(node, sp.log):
            return self.log(node.args[0])
        if isinstance(node, _BY_SIZE):
            return self.log(node).exp()
        if isinstance(node, sp.Piecewise):
            return self._chosen(node.args, self.value)
        if isinstance(node, sp.Abs):
            return abs(self.value(node.args[0]))
        if isinstance(node, sp.Max | sp.Min):
            return self._extreme(node)
        if isinstance(node, sp.sin | sp.cos | sp.tan):
            return jets.circular(node.func, self.value(node.args[0]))
        floats = IN_FLOATS.get(node.func)
        if floats is None or floats.value is None:
            return self._without_rule(node)
        if isinstance(node, STEPPED):
            return self._levels(floats.value, self._tight(node.args[0]))
        return self._call(floats.value, node)

    def _node_log(self, node: Expr) -> Jet:
        if isinstance(node, PRODUCTS):
            return jets.log_of_product(list(map(self.log, self.samples.parts(node))))
        if isinstance(node, sp.exp):
            return self.value(node.args[0])
        if isinstance(node, POWERS):
            base, exponent = node.args
            return self.value(exponent) * self.log(base)
        if isinstance(node, sp.Abs):
            return self.log(node.args[0])
        if isinstance(node, sp.Piecewise):
            return self._chosen(node.args, self.log)
        if isinstance(node, SUMS):
            return self._log_of_sum(node)
        floats = IN_FLOATS.get(node.func)
        if floats and floats.log:
            return self._call(floats.log, node)
        return self.value(node).log()

    def _is_small(self, w: Expr) -> Array:
        return np.less(abs(self.value(w).range).high, 1 / 2)

    def _call(self, function: Callable[..., Array], call: Expr) -> Jet:
        return jets.by_corners(function, RECORDS[call.func], list(map(self.value, call.args)))

    def _log_of_sum(self, node: Expr) -> Jet:
        """Directly, and through the terms' logarithms, which neither overflow nor underflow."""
        terms = self.samples.parts(node)
        direct = self.value(node).log()
        total = reduce(jets.log_of_positive_sum, map(self.log, terms))
        ranges = [self.value(term).range for term in terms]
        all_positive = reduce(np.logical_and, (each.low >= 0 for each in ranges))
        all_negative = reduce(np.logical_and, (each.high <= 0 for each in ranges))
        alike = all_positive | all_negative
        size = Interval(np.where(alike, total.range.low, np.nan), total.range.high)
        return Jet(direct.range & size, direct.slope & total.slope.unless(~alike))

    def _extreme(self, node: sp.Max | sp.Min) -> Jet:
        if len(node.args) == 2:
            a, b = node.args
            wins = sp.Ge if isinstance(node, sp.Max) else sp.Le
            return self._chosen([(a, wins(a, b, evaluate=False)), (b, sp.true)], self.value)
        if isinstance(node, sp.Max):
            return reduce(jets.larger, map(self.value, node.args))
        return -reduce(jets.larger, (-self.value(a) for a in node.args))

    def _chosen(
        self, cases: Sequence[tuple[Expr, Boolean]], evaluate: Callable[[Expr], Jet]
    ) -> Jet:
        *earlier, (otherwise, _) = cases
        chosen = evaluate(otherwise)
        for branch, test in reversed(earlier):
            always, sometimes = self.holds(test)
            here = evaluate(branch)
            either = Jet(here.range | chosen.range, UNKNOWN)
            chosen = here.where(always, either.where(sometimes, chosen))
        return chosen

    def _levels(self, step: Callable[[Array], Array], inner: Jet) -> Jet:
        """Of a function that rises by jumps."""
        levels = Interval(step(inner.range.low), step(inner.range.high))
        jumps = levels.low != levels.high
        is_near = np.abs(levels.high - levels.low) <= _FEW_STEPS
        self.may_switch = self.may_switch | (is_near & jumps)
        return Jet(levels, ZERO.unless(jumps))

    def _compared(self, test: Relational) -> Coverage:
        gap = self._gap(test)
        if self.samples.integer:
            margin = _WHOLE_MARGIN * abs(self.value(test.lhs).range).high
            gap = gap + Interval(-margin, margin).where(gap.low < gap.high, ZERO)
        if isinstance(test, sp.Lt | sp.Le):
            gap = -gap
        if isinstance(test, sp.Lt | sp.Gt):
            return Coverage(gap.low > 0, ~np.less_equal(gap.high, 0))
        if isinstance(test, sp.Le | sp.Ge):
            return Coverage(gap.low >= 0, ~np.less(gap.high, 0))
        vanishes = np.equal(gap.low, 0) & np.equal(gap.high, 0)
        if isinstance(test, sp.Eq):
            return Coverage(vanishes, gap.holds_zero)
        return Coverage(~gap.holds_zero, ~vanishes)

    def _gap(self, test: Relational) -> Interval:
        """Notes where its sign may change, unless it is within rounding, which no cut decides."""
        gap = self._tight(difference(test.lhs, test.rhs)).range
        rounding = _BLUR * (self._size_of_terms(test.lhs) + self._size_of_terms(test.rhs))
        is_crossed = (gap.low < -rounding) & (gap.high > rounding)
        self.may_switch = self.may_switch | (is_crossed & np.isfinite(gap.high - gap.low))
        return gap

    def _size_of_terms(self, expr: Expr) -> Array:
        return reduce(add, (abs(self.value(term).range).high for term in sp.Add.make_args(expr)))

    def _joined(self, join: np.ufunc, parts: list[Coverage]) -> Coverage:
        always, sometimes = zip(*parts, strict=True)
        return Coverage(reduce(join, always), reduce(join, sometimes))

    def _everywhere(self, truth: np.bool_) -> Coverage:
        return Coverage(truth, truth)
