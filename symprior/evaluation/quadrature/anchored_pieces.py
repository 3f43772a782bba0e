"""A range of integration as pieces, on each of which x = anchor ± eᵗ.

The anchors are the ends and the landmarks of the integrand, and a piece runs from one of them half
of the way to the next. Then

    ∫ f(x) dx = Σ ∫ f(anchor ± eᵗ) eᵗ dt,   over -∞ < t < log(reach).

Equal steps in t suit every scale, and a power of the distance from an anchor, or a power tail,
becomes an exponential. A straight line in x is worked out from its value at the anchor, so 1 - p
keeps its digits next to 1, and so does y - μ next to 10⁹.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np
from sympy import Expr, S, Symbol

from symprior.core.nodes import Aggregate
from symprior.evaluation.quadrature.integrands import at, difference, has_delicate_root, landmarks
from symprior.evaluation.quadrature.signed_logs import Log, gathered
from symprior.special.rounding import Array

_FARTHEST_LOG = 690  # a float cannot place an anchor that is nearer to 0, or farther from it
_CLOSE = 1e-4  # the gap between two anchors, as a share of one, that is worked out exactly


class Rows(Protocol):
    """Several values for all that is outside an integral. What has no value is NaN."""

    count: int

    def value(self, expr: Expr) -> Array: ...

    def log(self, expr: Expr) -> Log: ...

    def observations(self, node: Aggregate) -> list[tuple["Rows", Array]]:
        """The rows at each observation of a sample in turn, and which of them have so many."""

    def precisely(self, expr: Expr, row: int, x: Symbol, place: "Place") -> tuple[float, float]:
        """The sign of a formula in x and the logarithm of its size, however its terms cancel."""


class Place(NamedTuple):
    """anchor ± eᵗ."""

    anchor: Expr
    way: int
    t: float


@dataclass(eq=False, repr=False)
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
    is_delicate: bool = False  # its sums need more than floats where they cancel
    _lines: dict[Expr, tuple[Array, Log]] = field(default_factory=dict)

    def at_anchors(self, line: Expr) -> tuple[Array, Log]:
        """A straight line at the anchor of each piece, as a value and as a logarithm."""
        if line not in self._lines:
            value, sign, log = np.empty((3, len(self.row)))
            for k in np.flatnonzero(np.bincount(self.anchor)):  # np.unique imports numpy.ma
                here = self.anchor == k
                exact = at(line, self.x, self.anchors[k])
                value[here] = gathered(self.rows.value(exact), self.row[here])
                sign[here], log[here] = self.rows.log(exact).at(self.row[here])
            self._lines[line] = value, Log(sign, log)
        return self._lines[line]

    def with_rows(self, rows: Rows) -> "Pieces":
        return replace(self, rows=rows, _lines={})


class _Side(NamedTuple):
    """One side of an anchor. It is a piece in each row where its reach is positive."""

    anchor: int
    way: int
    reach: Array


class _Layout(NamedTuple):
    anchors: list[Expr]
    sides: list[_Side]
    broken: Array


def divide(
    rows: Rows,
    integrand: Expr,
    limit: tuple[Symbol, Expr, Expr, bool],
    inner_integral: Callable[..., Log],
) -> Pieces:
    x, lower, upper, integer = limit
    if integer:
        layout = _whole_numbers(rows, lower, upper)
    else:
        layout = _stretches(rows, landmarks(integrand, x), lower, upper)
    fields = []
    for side in layout.sides:
        reaches = np.broadcast_to(side.reach, rows.count)
        used = np.flatnonzero(reaches > 0)
        count = len(used)
        fields.append((used, np.full(count, side.anchor), np.full(count, side.way), reaches[used]))
    row, anchor, way, reach = map(np.concatenate, zip(*fields, strict=True))
    broken = np.broadcast_to(layout.broken, rows.count)
    is_delicate = not integer and has_delicate_root(integrand, x)
    return Pieces(
        rows,
        x,
        integer,
        layout.anchors,
        inner_integral,
        row,
        anchor,
        way,
        reach,
        broken,
        is_delicate,
    )


def _whole_numbers(rows: Rows, lower: Expr, upper: Expr) -> _Layout:
    """They are counted from 2, as a cell holds the distances above its lower end."""
    if lower.is_infinite and upper.is_infinite:
        return _Layout([S(-2), S.One], [_Side(0, 1, np.inf), _Side(1, -1, np.inf)], False)
    if lower.is_infinite:
        return _Layout([upper + 2], [_Side(0, -1, np.inf)], False)
    if upper.is_infinite:
        return _Layout([lower - 2], [_Side(0, 1, np.inf)], False)
    reach = np.rint(rows.value(difference(upper, lower))) + 2
    return _Layout([lower - 2], [_Side(0, 1, np.where(reach > 1, reach, 0))], np.isnan(reach))


def _stretches(rows: Rows, marks: list[Expr], lower: Expr, upper: Expr) -> _Layout:
    """From each anchor within the range, half of the way to the next."""
    ends = [end for end in (lower, upper) if not end.is_infinite]
    anchors = list(dict.fromkeys([*ends, *marks])) or [S.Zero]
    gaps = _gaps(rows, anchors)

    def distances(end: Expr, inwards: int) -> Array:
        if end.is_infinite:
            return np.full(gaps[0].shape, np.inf)
        return inwards * gaps[anchors.index(end)]

    above, below = distances(lower, 1), distances(upper, -1)
    has_value = gaps.diagonal().T == 0
    active = (above >= 0) & (below >= 0) & has_value
    for j, k in combinations(range(len(anchors)), 2):  # those that coincide count once
        active[k] &= ~(active[j] & (gaps[j, k] == 0))
    sides = []
    for j in range(len(anchors)):
        for way, room in ((-1, above[j]), (1, below[j])):
            ahead = np.where(active & (way * gaps[j] > 0), way * gaps[j], np.inf).min(axis=0)
            sides.append(_Side(j, way, np.where(active[j] & (room > 0), ahead / 2, 0)))
    broken = ~active.any(axis=0)
    for anchor in anchors:
        size = np.abs(rows.log(anchor).log)
        broken |= (size > _FARTHEST_LOG) & (size < np.inf)
    return _Layout(anchors, sides, broken)


def _gaps(rows: Rows, anchors: list[Expr]) -> Array:
    """gaps[j, k] is anchor k less anchor j, for each row."""
    places = np.array([np.broadcast_to(rows.value(a), rows.count) for a in anchors])
    places = np.where(np.isfinite(places), places, np.nan)
    gaps = places[None] - places[:, None]
    for j, k in combinations(range(len(anchors)), 2):
        if np.any(np.abs(gaps[j, k]) < _CLOSE * np.abs(places[j])):
            gaps[j, k] = rows.value(difference(anchors[k], anchors[j]))
            gaps[k, j] = -gaps[j, k]
    return gaps
