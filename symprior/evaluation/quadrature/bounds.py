"""Bounds on an integrand, and on its slope in t, over the cells of a mesh.

A straight line in x = anchor ± eᵗ is monotone in t, so the ends of a cell bound it exactly. All
else is built from such lines by the rules of `enclosures`. The slope gives the mean-value form

    f(T) ⊂ f(m) + f'(T) · (T - m),   for a cell T with the middle m,

which stays tight where large terms cancel, as they do in n log p + m log(1 - p).
"""

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.core.nodes import DataSum
from symprior.evaluation.quadrature import data_sums
from symprior.evaluation.quadrature.enclosures import Enclosures
from symprior.evaluation.quadrature.evaluator import ROUNDING
from symprior.evaluation.quadrature.intervals import Interval, exactly
from symprior.evaluation.quadrature.jets import Jet
from symprior.evaluation.quadrature.samples import Samples
from symprior.evaluation.quadrature.signed_logs import gathered
from symprior.special.rounding import Array


class Bounds(Enclosures):
    """`samples` holds the lower ends of the cells, then their middles, then their upper ends."""

    samples: Samples

    def __init__(self, samples: Samples) -> None:
        super().__init__(samples, {}, {})
        self.count = samples.count // 3

    def _thirds(self, values: Array) -> Array:
        """The values at the lower ends, at the middles and at the upper ends."""
        return np.broadcast_to(values, self.samples.count).reshape(3, -1)

    def _ends(self, values: Array) -> Interval:
        """Of what is monotone on each cell."""
        first, _, last = self._thirds(values)
        return Interval.around(first, last)

    def _constant(self, values: Array) -> Jet:
        return Jet.constant(gathered(values, slice(self.count)))

    def _node_value(self, node: Expr) -> Jet:
        slope = self.samples.slope(node)
        if slope is not None:
            moved = self.samples.value(slope) * self.samples.offset  # this is also its slope in t
            return Jet(self._ends(self.samples.value(node)), self._ends(moved))
        if isinstance(node, DataSum):
            arguments = [(self.value(a), self.log(a)) for a in node.arguments]
            return data_sums.bounds_of_total(node.terms, arguments, self.count)
        return super()._node_value(node)

    def _node_log(self, node: Expr) -> Jet:
        slope = self.samples.slope(node)
        if slope is not None:
            return self._log_of_line(node, slope)
        if isinstance(node, sp.Integral | sp.Sum):
            return self._by_curvature(self.samples.log(node).log)
        if isinstance(node, DataSum):
            arguments = [(self.value(a), self.log(a)) for a in node.arguments]
            return data_sums.bounds_of_log_total(node.terms, arguments, self.value(node).log())
        return super()._node_log(node)

    def _without_rule(self, node: Expr) -> Jet:
        return self._by_curvature(self.samples.value(node))

    def _tight(self, expr: Expr) -> Jet:
        """With the mean-value form, which tells a near miss of a threshold from a narrow window."""
        jet = self.value(expr)
        if not self.varies(expr) or self.samples.slope(expr) is not None:
            return jet
        start, centre, end = self._thirds(self.samples.t)
        _, middle, _ = self._thirds(self.samples.value(expr))
        rounding = ROUNDING * self._size_of_terms(expr)
        around = Interval(middle - rounding, middle + rounding)
        around = around + jet.slope * Interval(start - centre, end - centre)
        return Jet(jet.range & around.unless(~np.isfinite(middle)), jet.slope)

    def _log_of_line(self, line: Expr, slope: Expr) -> Jet:
        sign, log = self.samples.log(line)
        step = self.samples.log(slope)
        rate = sign * step.sign * self.samples.way * np.exp(step.log + self.samples.t - log)
        first_sign, _, last_sign = self._thirds(sign)
        crossing = first_sign != last_sign
        size = self._ends(log)
        size.low = np.where(crossing, -np.inf, size.low)
        return Jet(size, self._ends(rate).unless(crossing))

    def _by_curvature(self, values: Array) -> Jet:
        """An inner integral has no bounds: allow it twice the bend that its samples show."""
        first, middle, last = self._thirds(values)
        rates = Interval.around(middle - first, last - middle)
        bend = rates.high - rates.low
        size = Interval.around(first, middle, last)
        allowed = np.where(size.high == -np.inf, 0, bend)
        width = np.ptp(self._thirds(self.samples.t), axis=0)
        slope = (rates + Interval(-bend, bend)) * exactly(2 / width)
        return Jet(size + Interval(-allowed, allowed), slope)
