"""A range of integration as pieces, on each of which x = anchor ± eᵗ.

The anchors are the ends and the landmarks of the integrand. Equal steps in t suit every scale, and
a straight line in x is worked out from its value at the anchor, so 1 - p keeps its digits next to
1, and so does y - μ next to 10⁹.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple, Protocol

import numpy as np
from sympy import Expr, S, Symbol

from symprior.core.nodes import Aggregate
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.trees import at, difference, landmarks


class Log(NamedTuple):
    sign: Array
    log: Array  # of the size


class Rows(Protocol):
    """Several values for all that is outside an integral. What has no value is NaN."""

    count: int

    def value(self, expr: Expr) -> Array: ...

    def log(self, expr: Expr) -> Log: ...

    def observations(self, node: Aggregate) -> list[tuple["Rows", Array]]:
        """The rows at each observation of a sample in turn, and which of them have so many."""


@dataclass
class Pieces:
    rows: Rows
    x: Symbol
    integer: bool
    anchors: list[Expr]
    inner_integral: Callable[[Rows, Expr], Log]
    row: Array  # these four have an entry for each piece
    anchor: Array
    way: Array
    reach: Array  # the largest distance from the anchor
    broken: Array  # for each row, whether its range has no value
    _bases: dict[Expr, tuple[Array, Log]] = field(default_factory=dict)

    def base(self, line: Expr) -> tuple[Array, Log]:
        """A straight line at the anchor of each piece."""
        if line not in self._bases:
            fields = np.empty((3, len(self.row)))
            for k in np.unique(self.anchor):
                here, exact = self.anchor == k, at(line, self.x, self.anchors[k])
                parts = (self.rows.value(exact), *self.rows.log(exact))
                for target, part in zip(fields, parts, strict=True):
                    target[here] = gathered(part, self.row[here])
            self._bases[line] = fields[0], Log(fields[1], fields[2])
        return self._bases[line]

    def with_rows(self, rows: Rows) -> "Pieces":
        return replace(self, rows=rows, _bases={})


def gathered(values: Array, index: Array) -> Array:
    """values[index], where a lone number stands for all."""
    return values[index] if np.ndim(values) else values


def divide(
    rows: Rows, integrand: Expr, limit: tuple[Any, ...], inner_integral: Callable[..., Log]
) -> Pieces:
    """`limit` is (x, lower, upper, integer)."""
    x, lower, upper, integer = limit
    if integer:
        anchors, parts, broken = _runs(rows, lower, upper)
    else:
        anchors, parts, broken = _stretches(rows, landmarks(integrand, x), lower, upper)
    fields = []
    for k, direction, length in parts:
        lengths = np.broadcast_to(length, rows.count)
        (used,) = np.nonzero(lengths > 0)
        fields.append((used, np.full(len(used), k), np.full(len(used), direction), lengths[used]))
    broken = np.broadcast_to(broken, rows.count)
    row, anchor, way, reach = map(np.concatenate, zip(*fields, strict=True))
    return Pieces(rows, x, integer, anchors, inner_integral, row, anchor, way, reach, broken)


Layout = tuple[list[Expr], list[tuple[int, int, Array]], Array]


def _runs(rows: Rows, lower: Expr, upper: Expr) -> Layout:
    """Whole numbers are counted from 2, as a cell holds the distances above its lower end."""
    if lower.is_infinite and upper.is_infinite:
        return [S(-2), S.One], [(0, 1, np.inf), (1, -1, np.inf)], False
    if lower.is_infinite:
        return [upper + 2], [(0, -1, np.inf)], False
    reach = np.inf if upper.is_infinite else np.rint(rows.value(difference(upper, lower))) + 2
    return [lower - 2], [(0, 1, np.where(reach > 1, reach, 0))], np.isnan(reach)


def _stretches(rows: Rows, marks: list[Expr], lower: Expr, upper: Expr) -> Layout:
    """From each anchor within the range, half of the way to the next."""
    ends = [end for end in (lower, upper) if not end.is_infinite]
    anchors = list(dict.fromkeys([*ends, *marks])) or [S.Zero]
    gaps = _gaps(rows, anchors)
    above, below = (
        np.full(gaps[0].shape, np.inf) if end.is_infinite else way * gaps[anchors.index(end)]
        for end, way in ((lower, 1), (upper, -1))
    )
    active = (above >= 0) & (below >= 0) & (gaps.diagonal().T == 0)
    for j, k in combinations(range(len(anchors)), 2):
        active[k] &= ~(active[j] & (gaps[j, k] == 0))
    parts = []
    for j in range(len(anchors)):
        for way, room in ((-1, above[j]), (1, below[j])):
            ahead = np.where(active & (way * gaps[j] > 0), way * gaps[j], np.inf).min(axis=0)
            parts.append((j, way, np.where(active[j] & (room > 0), ahead / 2, 0)))
    broken = ~active.any(axis=0)
    for anchor in anchors:  # a float cannot place one that is so near to 0, or so far from it
        size = np.abs(rows.log(anchor).log)
        broken |= (size > 690) & (size < np.inf)
    return anchors, parts, broken


def _gaps(rows: Rows, anchors: list[Expr]) -> Array:
    """gaps[j, k] is anchor k less anchor j, for each row."""
    places = np.array([np.broadcast_to(rows.value(a), rows.count) for a in anchors])
    places = np.where(np.isfinite(places), places, np.nan)
    gaps = places[None] - places[:, None]
    for j, k in combinations(range(len(anchors)), 2):
        if np.any(np.abs(gaps[j, k]) < 1e-4 * np.abs(places[j])):
            gaps[j, k] = rows.value(difference(anchors[k], anchors[j]))
            gaps[k, j] = -gaps[j, k]
    return gaps
