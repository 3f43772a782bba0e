"""What interval bounds show of an integrand before mpmath sets to work: its peaks and its edges.

A thorough mesh is laid out from left to right. The dips in its heights part the peaks. A cell whose
slope has no bound may hold an edge: if a `Switch` changes its state there, bisection in mpmath
finds that place to the last bit.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.evaluation.precise.base import BasePoint, Offset
from symprior.evaluation.precise.cuts import Switch, as_rational, without_formula
from symprior.evaluation.precise.point_rows import PointRows
from symprior.evaluation.quadrature.gauss import SINGLE, integrate
from symprior.evaluation.quadrature.mesh import ORDINARY_T, UNDERFLOW_T, Cells, Mesher, refined
from symprior.special.certified import NoValueError, Number
from symprior.special.rounding import Array
from symprior.special.table import STEPPED

_THOROUGH = replace(SINGLE, bend=2, fineness=0.02, cells=6000)
_PROMINENCE = 0.02  # of a peak over its valley, in the logarithm
_MOST_EDGES = 400
_MOST_POLES = 6  # further changes of sign, far out, are rounding
_MARGINS = (1e-13, 1e-9, 1e-5, 1e-2)  # by which rounding may have misplaced an edge

# The largest |t| of a place that is written as an exact number.
_FARTHEST_CELL = 1e3
_FARTHEST_VALLEY = 1e4

_LEFT, _MIDDLE, _RIGHT = 0, 1, 2


class Survey:
    """The cells of a mesh from left to right, for one point. A place is an exact expression."""

    def __init__(
        self,
        point: BasePoint,
        f: Expr,
        limit: tuple[Symbol, Expr, Expr, bool],
        mesher: Mesher = refined,
    ) -> None:
        self.point = point
        self.f = f
        care = replace(_THOROUGH, negligible=10.0 ** -min(point.digits + 3, 300))
        self.totals = integrate(PointRows([point]), f, limit, care, mesher=mesher)
        self.pieces = self.totals.pieces
        self.has_settled = bool(np.isfinite(self.totals.value[0, 0]))
        self.mass = point.ctx.exp(self.totals.scale[0]) * self.totals.mass[0, 0]

        mesh = self.totals.mesh
        cells = mesh.cells
        used = sorted(set(self.pieces.anchor), key=lambda k: point(self.pieces.anchors[k]))
        rank = np.array([used.index(k) for k in self.pieces.anchor])[cells.piece]
        way = self.pieces.way[cells.piece]
        order = np.lexsort((way * cells.low, way, rank))
        t = np.array([cells.low, (cells.low + cells.high) / 2, cells.high])

        self.piece = cells.piece[order]
        self.matters = mesh.matters[order]
        self.sharp = np.flatnonzero(mesh.sharp[order])
        self.noise = np.fmax.reduce(mesh.noise)[order]
        # These two have an entry for each cell's left end, middle and right end.
        self.t = np.where(way > 0, t, t[::-1]).T[order]
        self.heights = np.where(way > 0, mesh.heights, mesh.heights[::-1]).T[order]
        self.heights[~self.matters] = -np.inf

    def _offset(self, cell: int, third: int) -> Offset:
        piece = self.piece[cell]
        distance = self.point.ctx.exp(self.t[cell, third]) * self.pieces.way[piece]
        return Offset(self.pieces.anchors[self.pieces.anchor[piece]], distance)

    def _place(self, cell: int, third: int) -> Expr:
        return _as_expression(self._offset(cell, third))

    def agrees_with(self, value: Number) -> bool:
        """False only if floats have settled on another value."""
        totals = self.totals
        miss = abs(value * self.point.ctx.exp(-totals.scale[0]) - totals.value[0, 0])
        return not miss > 100 * totals.tolerance[0] * totals.mass[0, 0]

    def valleys(self) -> list[Expr]:
        """Places between the peaks of f, and between those of its mass on a logarithmic scale."""
        heights = np.where(self.noise[:, None] < _PROMINENCE / 4, self.heights, np.nan)
        heights[~self.matters] = -np.inf
        dips = _dips((heights - self.t).ravel())
        for piece in np.unique(self.piece[self.matters]):
            own = np.flatnonzero(self.piece == piece)
            dips += [3 * own[0] + k for k in _dips(heights[own].ravel())]
        # Rounding can blur an edge into hundreds of dips.
        distinct = {(self.piece[k // 3], round(self.t.flat[k], 10)): k for k in dips}
        near = [k for k in distinct.values() if abs(self.t.flat[k]) < _FARTHEST_VALLEY]
        return [self._place(*divmod(k, 3)) for k in near]

    def grid_lines(self) -> list[Expr]:
        """The ends of the cells that matter, for an integrand that needs them all."""
        cells = np.flatnonzero(self.matters & (np.abs(self.t).max(axis=1) < _FARTHEST_CELL))
        return [self._place(cell, third) for cell in cells.tolist() for third in (_LEFT, _RIGHT)]

    def heaviest(self, lower: Expr, upper: Expr) -> list[Expr] | None:
        """Places round the most mass between two ends, or None if there is nothing to speak of."""
        first, last = self._cell_of(lower), self._cell_of(upper)
        cells = [k for k in range(first, min(last + 1, len(self.t))) if self.matters[k]]
        if not cells:
            return None
        with np.errstate(all="ignore"):
            masses = np.nan_to_num(np.fmax.reduce(self.heights, axis=1), nan=-np.inf)
        for cell in sorted(cells, key=lambda k: -masses[k])[:3]:
            if np.abs(self.t[cell]).max() >= _FARTHEST_CELL:
                continue
            places = [self._place(cell, third) for third in (_LEFT, _MIDDLE, _RIGHT)]
            inside = [p for p in places if self._precedes(lower, p) and self._precedes(p, upper)]
            if inside:
                return inside
        return []

    def share(self, lower: Expr, upper: Expr) -> float:
        """Roughly how much of the mass lies between two ends, at most."""
        cells = slice(self._cell_of(lower), self._cell_of(upper) + 1)
        with np.errstate(all="ignore"):
            masses = self.heights[cells].max(axis=1) + np.log(np.ptp(self.t[cells], axis=1))
            share = np.exp(masses - self.totals.scale[0]).sum()
        if self.has_settled and 0 < share < 1:
            return float(share)
        return 1.0

    def _precedes(self, a: Expr, b: Expr) -> bool:
        if a.is_infinite or b.is_infinite:
            return bool(a == -sp.oo or b == sp.oo)
        return bool(self.point(b - a) > 0)

    def _cell_of(self, place: Expr) -> int:
        """The first cell that does not end before this place."""
        if place.is_infinite:
            return 0 if place < 0 else len(self.t)
        anchors = self.pieces.anchors
        distances = {k: self.point(place - anchors[k]) for k in set(self.pieces.anchor.tolist())}
        passed = 0
        for piece in np.unique(self.piece):
            way = self.pieces.way[piece]
            distance = distances[self.pieces.anchor[piece]]
            ends = self.t[self.piece == piece, _RIGHT]
            if way * distance > 0:
                passed += int(np.sum(way * ends < way * float(self.point.ctx.ln(abs(distance)))))
            elif way < 0:
                passed += len(ends)
        return passed

    def whole_numbers(self, most: int) -> list[int] | None:
        """The terms of a sum that matter, unless there are more than `most`."""
        runs = []
        for cell in np.flatnonzero(self.matters).tolist():
            near, far = sorted(self.t[cell, [_LEFT, _RIGHT]])
            if far > ORDINARY_T:
                return None
            anchor = int(self.point.ctx.nint(self.point(self._offset(cell, _LEFT).anchor)))
            way = int(self.pieces.way[self.piece[cell]])
            before, last = round(np.exp(near)), round(np.exp(far))
            runs.append(range(anchor + way * (before + 1), anchor + way * (last + 1), way))
        if not self.has_settled or sum(map(len, runs)) > most:
            return None
        return [k for run in runs for k in run]

    def edges(self) -> list[Expr]:
        """The jumps, kinks and poles that no formula gives, each to full precision."""
        switches = without_formula(self.f, self.pieces.x)
        if not switches or not len(self.sharp):
            return []
        changes = self._unblurred(self._changes(switches))
        if len(changes) > _MOST_EDGES:
            raise NoValueError("the integrand has too many jumps")
        distinct = {}
        for switch, cell in changes:
            edge = self._bisected(switch, cell)
            if edge is not None:
                digits = self.point.ctx.nstr(edge.offset, self.point.digits + 5)
                distinct[edge.anchor, digits] = edge
        return [_as_expression(edge) for edge in distinct.values()]

    def _changes(self, switches: list[Switch]) -> list[tuple[Expr, int]]:
        """Each switch, with each sharp cell in which floats see its state change."""
        t = self.t[self.sharp]
        cells = Cells(self.piece[self.sharp], t[:, _LEFT], t[:, _RIGHT])
        is_in_reach = np.abs(t).max(axis=1) < UNDERFLOW_T
        changes = []
        with np.errstate(all="ignore"):
            samples = cells.samples(self.pieces)
            for switch, is_kink in switches:
                states = _state(switch, samples.value(switch), np.sign).reshape(3, -1)
                moved = (np.abs(np.diff(states, axis=0)) > 0).any(axis=0) & is_in_reach
                nearest = sorted(self.sharp[moved], key=lambda cell: abs(self.t[cell, _MIDDLE]))
                if not is_kink:
                    nearest = nearest[:_MOST_POLES]
                changes += [(switch, cell) for cell in nearest]
        return changes

    def _unblurred(self, changes: list[tuple[Expr, int]]) -> list[tuple[Expr, int]]:
        """Two changes close by may be a narrow window. More are one edge, blurred by rounding."""
        clusters = defaultdict(list)
        for switch, cell in changes:
            place = self.piece[cell], round(self.t[cell, _MIDDLE], 9)
            clusters[switch, place].append((switch, cell))
        kept = []
        for cluster in clusters.values():
            if len(cluster) > 2:
                kept.append(cluster[0])
            else:
                kept += cluster
        return kept

    def _bisected(self, switch: Expr, cell: int) -> Offset | None:
        start, end = self._offset(cell, _LEFT), self._offset(cell, _RIGHT)

        def state(offset: Number) -> Number:
            place = self.point.at({self.pieces.x: Offset(start.anchor, offset)})
            return _state(switch, place(switch), self.point.ctx.sign)

        try:
            for margin in _MARGINS:
                left = start.offset - margin * abs(start.offset)
                right = end.offset + margin * abs(end.offset)
                if state(right) != state(left):
                    return Offset(start.anchor, _first_change(state, left, right))
        except NoValueError:
            pass
        return None


def _first_change(state: Callable[[Number], Number], left: Number, right: Number) -> Number:
    """By bisection, until the two ends are neighbours."""
    before = state(left)
    while left < (middle := (left + right) / 2) < right:
        if state(middle) == before:
            left = middle
        else:
            right = middle
    return right


def _as_expression(place: Offset) -> Expr:
    return place.anchor + as_rational(place.offset)


def _state(switch: Expr, value: Number, sign: Callable[[Number], Number]) -> Number:
    if isinstance(switch, STEPPED):
        return value
    return sign(value)


def _dips(heights: Array) -> list[int]:
    """The lowest place between each two peaks."""
    dips = []
    is_falling = False
    top, bottom = -np.inf, np.inf
    lowest = 0
    for k, height in enumerate(heights.tolist()):
        if not is_falling and height < top - _PROMINENCE:
            is_falling = True
            lowest, bottom = k, height
        elif not is_falling:
            top = max(top, height)
        elif height < bottom:
            lowest, bottom = k, height
        elif height > bottom + _PROMINENCE:
            dips.append(lowest)
            is_falling = False
            top = height
    return dips
