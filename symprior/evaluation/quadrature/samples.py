"""An integrand at the places x = anchor ± eᵗ of a range's pieces.

A straight line is never found from x, which may have no digit of eᵗ left. It is

    (its value at the anchor) ± slope · eᵗ,

whose first term is worked out exactly. So log(1 - p) is t itself, next to p = 1.
"""

from functools import reduce

import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.nodes import Aggregate, DataSum, Largest, Product, Smallest, Total, free
from symprior.evaluation.quadrature import data_sums
from symprior.evaluation.quadrature.anchored_pieces import Pieces, Place, Rows
from symprior.evaluation.quadrature.delicate_sums import mended
from symprior.evaluation.quadrature.evaluator import Arrays
from symprior.evaluation.quadrature.integrands import SUMS, grouped, plain_along, slope_of
from symprior.evaluation.quadrature.signed_logs import Log, added, gathered, multiplied, times
from symprior.special.rounding import Array

# How observations are combined, and what stands in for one that a shorter sample lacks.
_COMBINED: dict[type, tuple[np.ufunc, float]] = {
    Total: (np.add, 0.0),
    Largest: (np.maximum, -np.inf),
    Smallest: (np.minimum, np.inf),
}
_INTEGRALS = (sp.Integral, sp.Sum)
_MOST_CANCELLED = 11  # the logarithm of the ratio of a delicate sum's terms to itself
_MENDED_NOISE = 1e-13


class Samples(Arrays):
    """Place k lies on piece[k], at t[k]. The places can be the `Rows` of an inner integral."""

    def __init__(self, pieces: Pieces, piece: Array, t: Array) -> None:
        super().__init__({}, {})
        self.pieces = pieces
        self.piece = piece
        self.t = t
        self.x = pieces.x
        self.integer = pieces.integer
        self.count = len(t)
        self.row = pieces.row[piece]
        self.way = pieces.way[piece]
        distance = np.exp(t)
        if pieces.integer:
            distance = np.rint(distance)
        self.offset = self.way * distance
        self._mended: dict[Expr, Array] = {}  # the places at which each sum was worked out again

    def varies(self, expr: Basic) -> bool:
        return self.x in free(expr)

    def plain(self, expr: Expr) -> Expr:
        return plain_along(expr, self.x)

    def slope(self, expr: Expr) -> Expr | None:
        return slope_of(expr, self.x)

    def parts(self, expr: Expr) -> list[Expr]:
        return grouped(expr, self.x)

    def observations(self, node: Aggregate) -> list[tuple[Rows, Array]]:
        return [
            (Samples(self.pieces.with_rows(rows), self.piece, self.t), gathered(present, self.row))
            for rows, present in self.pieces.rows.observations(node)
        ]

    def precisely(self, expr: Expr, row: int, x: Symbol, place: Place) -> tuple[float, float]:
        if self.x in free(sp.Tuple(expr, place.anchor)):
            return np.nan, np.nan
        return self.pieces.rows.precisely(expr, self.row[row], x, place)

    def noise(self, expr: Expr) -> Array:
        rough = super().noise(expr)
        lost = self._mended.get(self.plain(expr)) if self._mended else None
        return rough if lost is None else np.where(lost, _MENDED_NOISE, rough)

    def _is_delicate(self, node: Expr) -> bool:
        is_sum = self.pieces.is_delicate and isinstance(node, SUMS) and self.slope(node) is None
        return is_sum and not node.has(DataSum, Aggregate, *_INTEGRALS)

    def _log_of_delicate_sum(self, node: Expr) -> Log:
        sign, log = (
            np.array(np.broadcast_to(a, self.count), float) for a in super()._node_log(node)
        )
        # A term such as log Γ(x) near x = 1 is small, but has the rounding error of a 1.
        largest = reduce(np.maximum, (self.log(term).log for term in self.parts(node)), 0)
        lost = self._mended[node] = ~(log > largest - _MOST_CANCELLED)
        sign[lost], log[lost] = mended(node, self.pieces, self.piece[lost], self.t[lost])
        return Log(sign, log)

    def _given(self, expr: Expr) -> Array:
        return gathered(self.pieces.rows.value(expr), self.row)

    def _given_log(self, expr: Expr) -> Log:
        return self.pieces.rows.log(expr).at(self.row)

    def _node_value(self, node: Expr) -> Array:
        slope = self.slope(node)
        if slope is not None:
            at_anchors, _ = self.pieces.at_anchors(node)
            return at_anchors[self.piece] + times(self.value(slope), self.offset)
        if self._is_delicate(node):
            return self.log(node).exp()
        if isinstance(node, DataSum):
            return data_sums.total(node.terms, self._arguments(node))
        if isinstance(node, (*_INTEGRALS, Product)):
            return self.log(node).exp()
        if isinstance(node, Aggregate):
            return self._combined(node)
        return super()._node_value(node)

    def _node_log(self, node: Expr) -> Log:
        slope = self.slope(node)
        if slope is not None and not self.integer:
            return self._log_of_line(node, slope)
        if self._is_delicate(node):
            return self._log_of_delicate_sum(node)
        if isinstance(node, _INTEGRALS):
            return self.pieces.inner_integral(self, node)
        if isinstance(node, DataSum):
            return data_sums.log_total(node.terms, self._arguments(node), self.value(node))
        if isinstance(node, Product):
            return self._log_of_product(node)
        return super()._node_log(node)

    def _log_of_line(self, line: Expr, slope: Expr) -> Log:
        _, at_anchors = self.pieces.at_anchors(line)
        step = self.log(slope)
        moved = Log(step.sign * self.way, step.log + self.t)
        if np.all(at_anchors.log == -np.inf):
            return moved
        return added(at_anchors.at(self.piece), moved)

    def _arguments(self, node: DataSum) -> list[tuple[Array, Log]]:
        return [(self.value(argument), self.log(argument)) for argument in node.arguments]

    def _combined(self, node: Aggregate) -> Array:
        join, neutral = _COMBINED[type(node)]
        values = (
            np.where(present, rows.value(node.body), neutral)
            for rows, present in self.observations(node)
        )
        return reduce(join, values)

    def _log_of_product(self, node: Product) -> Log:
        factors = []
        for rows, present in self.observations(node):
            sign, log = rows.log(node.body)
            factors.append(Log(np.where(present, sign, 1), np.where(present, log, 0)))
        return multiplied(factors)
