"""What interval bounds show of an integrand before mpmath sets to work: its peaks and its edges."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.gauss import SINGLE, integrate
from symprior.evaluation.arrays.mesh import Mesher, refined
from symprior.evaluation.precise.cuts import Offset, as_rational, without_formula
from symprior.evaluation.precise.rows import PointRows
from symprior.special.certified import NoValueError, Number

if TYPE_CHECKING:
    from symprior.evaluation.precise.point import Point

_THOROUGH = replace(SINGLE, bend=2, fineness=0.02, cells=6000)
_PROMINENCE = 0.02  # of a peak over its valley, in the logarithm
_MOST_EDGES = 400
_MOST_POLES = 6  # further changes of sign, far out, are rounding


class Survey:
    """The cells of a mesh from left to right, for one point. A place is an exact expression."""

    def __init__(
        self,
        point: "Point",
        f: Expr,
        limit: tuple[Any, ...],
        mesher: Mesher = refined,
    ) -> None:
        self.point, self.f, self.x = point, f, limit[0]
        care = replace(_THOROUGH, negligible=10.0 ** -min(point.digits + 3, 300))
        self.totals = integrate(PointRows([point]), f, limit, care, mesher=mesher)
        self.pieces, self.mesh = self.totals.pieces, self.totals.mesh
        self.has_settled = bool(np.isfinite(self.totals.value[0, 0]))
        self.mass = point.ctx.exp(self.totals.scale[0]) * self.totals.mass[0, 0]
        cells, anchors = self.mesh.cells, self.pieces.anchors
        used = sorted(set(self.pieces.anchor), key=lambda k: point(anchors[k]))
        rank = np.array([used.index(k) for k in self.pieces.anchor])[cells.piece]
        way = self.pieces.way[cells.piece]
        order = np.lexsort((way * cells.low, way, rank))
        self.piece, self.matters = cells.piece[order], self.mesh.matters[order]
        self.sharp = np.flatnonzero(self.mesh.sharp[order])
        t = np.array([cells.low, (cells.low + cells.high) / 2, cells.high])
        self.t = np.where(way > 0, t, t[::-1]).T[order]
        self.heights = np.where(way > 0, self.mesh.heights, self.mesh.heights[::-1]).T[order]
        self.heights[~self.matters] = -np.inf
        self.noise = np.fmax.reduce(self.mesh.noise)[order]

    def offset(self, cell: Any, third: int) -> Offset:
        """A cell's left end (0), middle (1) or right end (2)."""
        piece = self.piece[cell]
        distance = self.point.ctx.exp(self.t[cell, third]) * self.pieces.way[piece]
        return Offset(self.pieces.anchors[self.pieces.anchor[piece]], distance)

    def place(self, cell: Any, third: int) -> Expr:
        return _as_expression(self.offset(cell, third))

    def agrees_with(self, value: Number) -> bool:
        """False only if floats have settled on another value."""
        totals, ctx = self.totals, self.point.ctx
        miss = abs(value * ctx.exp(-totals.scale[0]) - totals.value[0, 0])
        return not miss > 100 * totals.tolerance[0] * totals.mass[0, 0]

    def valleys(self) -> list[Expr]:
        """Places between the peaks of f, and between those of its mass on a logarithmic scale."""
        heights = np.where(self.noise[:, None] < _PROMINENCE / 4, self.heights, np.nan)
        heights[~self.matters] = -np.inf
        dips = _dips((heights - self.t).ravel())
        for piece in np.unique(self.piece[self.matters]):
            (own,) = np.nonzero(self.piece == piece)
            dips += [3 * own[0] + k for k in _dips(heights[own].ravel())]
        # Rounding can blur an edge into hundreds of dips.
        distinct = {(self.piece[k // 3], round(self.t.flat[k], 10)): k for k in dips}
        return [self.place(*divmod(k, 3)) for k in distinct.values() if abs(self.t.flat[k]) < 1e4]

    def grid_lines(self) -> list[Expr]:
        """The ends of the cells that matter, for an integrand that needs them all."""
        (cells,) = np.nonzero(self.matters & (np.abs(self.t).max(axis=1) < 1e3))
        return [self.place(cell, third) for cell in cells for third in (0, 2)]

    def heaviest(self, lower: Expr, upper: Expr) -> list[Expr] | None:
        """Places round the most mass between two ends, or None if there is nothing to speak of."""
        first, last = self._cell_of(lower), self._cell_of(upper)
        cells = [k for k in range(first, min(last + 1, len(self.t))) if self.matters[k]]
        if not cells:
            return None
        with np.errstate(all="ignore"):
            masses = np.nan_to_num(np.fmax.reduce(self.heights, axis=1), nan=-np.inf)
        for cell in sorted(cells, key=lambda k: -masses[k])[:3]:
            if np.abs(self.t[cell]).max() < 1e3:
                places = [self.place(cell, third) for third in range(3)]
                inside = [
                    p for p in places if self._precedes(lower, p) and self._precedes(p, upper)
                ]
                if inside:
                    return inside
        return []

    def share(self, lower: Expr, upper: Expr) -> float:
        """Roughly how much of the mass lies between two ends, at most."""
        cells = slice(self._cell_of(lower), self._cell_of(upper) + 1)
        with np.errstate(all="ignore"):
            masses = self.heights[cells].max(axis=1) + np.log(np.ptp(self.t[cells], axis=1))
            share = np.exp(masses - self.totals.scale[0]).sum()
        return float(share) if self.has_settled and 0 < share < 1 else 1.0

    def _precedes(self, a: Expr, b: Expr) -> bool:
        if a.is_infinite or b.is_infinite:
            return bool(a == -sp.oo or b == sp.oo)
        return bool(self.point(b - a) > 0)

    def _cell_of(self, place: Expr) -> int:
        """The first cell that does not end before this place."""
        if place.is_infinite:
            return 0 if place < 0 else len(self.t)
        distances = {
            k: self.point(place - self.pieces.anchors[k]) for k in set(self.pieces.anchor.tolist())
        }
        passed = 0
        for piece in np.unique(self.piece):
            way, distance = self.pieces.way[piece], distances[self.pieces.anchor[piece]]
            ends = self.t[self.piece == piece, 2]
            if way * distance > 0:
                passed += int(np.sum(way * ends < way * float(self.point.ctx.ln(abs(distance)))))
            elif way < 0:
                passed += len(ends)
        return passed

    def whole_numbers(self, most: int) -> list[int] | None:
        """The terms of a sum that matter, unless there are more than `most`."""
        runs = []
        for cell in np.flatnonzero(self.matters):
            near, far = sorted(self.t[cell, ::2])
            if far > 30:
                return None
            piece = self.piece[cell]
            anchor = int(self.point.ctx.nint(self.point(self.offset(cell, 0).anchor)))
            way, first, last = int(self.pieces.way[piece]), round(np.exp(near)), round(np.exp(far))
            runs.append(range(anchor + way * (first + 1), anchor + way * (last + 1), way))
        if not self.has_settled or sum(map(len, runs)) > most:
            return None
        return [k for run in runs for k in run]

    def edges(self) -> list[Expr]:
        """The jumps, kinks and poles that no formula gives, each to full precision."""
        switches = without_formula(self.f, self.x)
        if not switches or not len(self.sharp):
            return []
        cells = self.mesh.cells._replace(
            piece=self.piece[self.sharp], low=self.t[self.sharp, 0], high=self.t[self.sharp, 2]
        )
        changes = []
        with np.errstate(all="ignore"):
            samples = cells.samples(self.pieces)
            for switch, is_kink in switches:
                states = _state(switch, samples.value(switch), np.sign).reshape(3, -1)
                moved = (np.abs(np.diff(states, axis=0)) > 0).any(axis=0)
                moved &= np.abs(self.t[self.sharp]).max(axis=1) < 700
                nearest = sorted(self.sharp[moved], key=lambda cell: abs(self.t[cell, 1]))
                changes += [(switch, cell) for cell in nearest[: None if is_kink else _MOST_POLES]]
        clusters = defaultdict(list)
        for switch, cell in changes:
            clusters[switch, self.piece[cell], round(self.t[cell, 1], 9)].append((switch, cell))
        # Two changes may be a narrow window. More are one edge, which rounding has blurred.
        changes = [c for near in clusters.values() for c in (near[:1] if near[2:] else near)]
        if len(changes) > _MOST_EDGES:
            raise NoValueError("the integrand has too many jumps")
        found = [edge for switch, cell in changes for edge in self._bisected(switch, cell)]
        ctx, digits = self.point.ctx, self.point.digits + 5
        distinct = {(edge.anchor, ctx.nstr(edge.offset, digits)): edge for edge in found}
        return [_as_expression(edge) for edge in distinct.values()]

    def _bisected(self, switch: Expr, cell: int) -> list[Offset]:
        (start, end), ctx = (self.offset(cell, third) for third in (0, 2)), self.point.ctx

        def state(offset: Number) -> Number:
            return _state(
                switch, self.point.at({self.x: Offset(start.anchor, offset)})(switch), ctx.sign
            )

        try:
            for margin in (1e-13, 1e-9, 1e-5, 1e-2):  # rounding may have misplaced the edge
                left = start.offset - margin * abs(start.offset)
                right = end.offset + margin * abs(end.offset)
                if state(right) != (before := state(left)):
                    break
            else:
                return []
            while left < (middle := (left + right) / 2) < right:
                left, right = (middle, right) if state(middle) == before else (left, middle)
        except NoValueError:
            return []
        return [Offset(start.anchor, right)]


def _as_expression(place: Offset) -> Expr:
    return place.anchor + as_rational(place.offset)


def _state(switch: Expr, value: Any, sign: Callable[[Any], Any]) -> Any:
    return value if isinstance(switch, sp.floor | sp.ceiling) else sign(value)


def _dips(heights: Array) -> list[int]:
    """The lowest place between each two peaks."""
    dips, top, bottom, lowest = [], -np.inf, np.inf, 0
    falling = False
    for k, height in enumerate(heights.tolist()):
        if not falling and height < top - _PROMINENCE:
            falling, bottom, lowest = True, height, k
        elif not falling:
            top = max(top, height)
        elif height < bottom:
            bottom, lowest = height, k
        elif height > bottom + _PROMINENCE:
            dips.append(lowest)
            falling, top = False, height
    return dips
