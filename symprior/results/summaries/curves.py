"""The logarithm of a density, as Chebyshev series on the stretches that hold its mass.

On each piece of the range x = anchor ± eᵗ, and the series is of log(f dx/dt) in t. A logarithm is
smooth over many orders of magnitude, and an absolute error in it is a relative one in the density,
so a far tail is as accurate as the peak. The mesh of `arrays` says where the mass lies. A series
is kept when its last coefficients are small and it passes through every sample of that mesh, and
otherwise its stretch is halved. See Trefethen, Approximation Theory and Approximation Practice.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from sympy import Expr

from symprior.core.errors import UndecidedError
from symprior.core.nodes import DataSum
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.gauss import DOUBLE, SINGLE, TRIPLE, inner_integral
from symprior.evaluation.arrays.mesh import Care, Cells, Mesh, refined
from symprior.evaluation.arrays.pieces import Pieces, divide
from symprior.evaluation.arrays.samples import Samples
from symprior.evaluation.arrays.trees import dimensions
from symprior.evaluation.precise.cuts import Offset
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.rows import PointRows
from symprior.special.certified import NoValueError

_ORDER = 17
_NODES = chebyshev.chebpts1(_ORDER)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _ORDER - 1)).T
_NOISY = 2e-10  # floats that are further out than this give way to mpmath
_MOST_STRETCHES = 20_000
_SHORT_RUN = 200  # of whole numbers, which are listed and not interpolated
_MOST_TERMS = 3_000_000
# By how many integrals the density holds: how to take them, and the error allowed in the logarithm.
_EFFORTS = ((SINGLE, 1e-12), (SINGLE, 5e-10), (TRIPLE, 3e-7))


@dataclass
class Curves:
    """Series on the stretches `spans`, and for whole numbers also single terms."""

    anchor: Array  # for each piece
    way: Array
    reach: Array
    spans: Cells
    coefficients: Array
    terms: Array  # whole numbers
    term_logs: Array
    scale: float  # which has been subtracted from each logarithm
    depth: float

    def log(self, span: Array, t: Array, derivative: int = 0) -> Array:
        """log(f dx/dt), or a derivative of it, at each t of the given spans."""
        low, high = self.spans.low[span], self.spans.high[span]
        coefficients = self.coefficients[span]
        if derivative:
            coefficients = chebyshev.chebder(coefficients, derivative, axis=-1)
        place = (2 * t - low - high) / (high - low)
        value = chebyshev.chebval(place, np.moveaxis(coefficients, -1, 0), tensor=False)
        return value * (2 / (high - low)) ** derivative

    def x(self, span: Array, t: Array, origin: float = 0.0) -> Array:
        piece = self.spans.piece[span]
        return self.anchor[piece] - origin + self.way[piece] * np.exp(t)


def resolved(f: Expr, limit: tuple[Any, ...], depth: float, is_marginal: bool = False) -> Curves:
    """Of f over (x, lower, upper, integer), leaving out only a share exp(-depth) of its mass."""
    care, tolerance = _EFFORTS[min(dimensions(f), 2)]
    if is_marginal and dimensions(f) == 1:
        care, tolerance = DOUBLE, 3e-8
    point = Point({}, 15)
    inner = partial(inner_integral, care=care)
    pieces = divide(PointRows([point]), f, limit, inner)
    mesh = refined(pieces, f, replace(_outer_care(f, care), negligible=np.exp(-depth)))
    if mesh.failed[0] or not np.isfinite(mesh.scale[0]):
        raise UndecidedError("The density could not be resolved numerically.")
    anchor = np.array([float(point(place)) for place in pieces.anchors])[pieces.anchor]
    fitter = _Fitter(f, pieces, mesh, tolerance, depth)
    spans, coefficients, listed = fitter.fit()
    piece, distance = _whole_distances(listed)
    logs = fitter.heights(piece, np.log(distance), pieces)[0] - np.log(distance)
    terms = anchor[piece] + pieces.way[piece] * distance
    return Curves(
        anchor, pieces.way, pieces.reach, spans, coefficients, terms, logs, fitter.scale, depth
    )


def _outer_care(f: Expr, care: Care) -> Care:
    is_costly = dimensions(f) or f.has(DataSum)
    return replace(care, cells=2000) if is_costly else replace(SINGLE, fineness=0.05, cells=6000)


def _whole_distances(cells: Cells) -> tuple[Array, Array]:
    first, last = np.rint(np.exp(cells.low)) + 1, np.rint(np.exp(cells.high))
    if not np.sum(last - first + 1) <= _MOST_TERMS:
        raise UndecidedError("The distribution is spread over too many irregular whole numbers.")
    lengths = (last - first + 1).astype(int)
    within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.repeat(cells.piece, lengths), np.repeat(first, lengths) + within


class _Fitter:
    def __init__(self, f: Expr, pieces: Pieces, mesh: Mesh, tolerance: float, depth: float) -> None:
        self.f, self.pieces, self.tolerance = f, pieces, tolerance
        self.smooth = replace(pieces, integer=False)
        self.scale, self.floor = float(mesh.scale[0]), -depth
        order = np.lexsort((mesh.cells.low, mesh.cells.piece))
        order = order[mesh.matters[order]]
        self.cells, self.sharp = mesh.cells.chosen(order), mesh.sharp[order]
        self.seen, self.blur = mesh.heights[:, order] - self.scale, mesh.noise[1, order]
        self.places = mesh.cells.chosen(order).samples(pieces).t.reshape(3, -1)
        self.can_be_precise = not (dimensions(f) or f.has(DataSum))

    def heights(self, piece: Array, t: Array, pieces: Pieces) -> tuple[Array, Array]:
        """log(f dx/dt), and its rounding error."""
        if not len(t):
            return t, t
        samples = Samples(pieces, piece, t)
        logs = np.broadcast_to(samples.log(self.f).log + t, t.shape).copy()
        noise = np.broadcast_to(samples.noise(self.f), t.shape) + 2e-16 * np.abs(logs)
        logs -= self.scale
        if self.can_be_precise:
            redone = np.flatnonzero((noise > _NOISY) & (logs + noise > 30 * self.floor))
            for k in redone[:_MOST_STRETCHES]:
                logs[k] = self._precisely(piece[k], t[k], pieces)
                noise[k] = _NOISY / 100 + 2e-16 * abs(logs[k])
        return logs, np.nan_to_num(noise, posinf=0)

    def _precisely(self, piece: int, t: float, pieces: Pieces) -> float:
        point = Point({}, 26)
        distance = point.ctx.nint(point.ctx.exp(t)) if pieces.integer else point.ctx.exp(t)
        place = Offset(pieces.anchors[pieces.anchor[piece]], int(pieces.way[piece]) * distance)
        try:
            return float(point.at({pieces.x: place}).log(self.f) - self.scale + t)
        except NoValueError:
            return np.nan

    def fit(self) -> tuple[Cells, Array, Cells]:
        """The spans with their coefficients, and the cells whose whole numbers are to be listed."""
        is_listed = np.zeros(len(self.sharp), bool)
        if self.pieces.integer:
            is_listed = self.sharp | (self._count(self.cells) < _SHORT_RUN)
        waiting = self._runs(~is_listed)
        spans, series, listed = [], [], [self.cells.chosen(is_listed)]
        for _ in range(_MOST_STRETCHES):
            coefficients, is_good, is_empty = self._attempt(waiting)
            spans.append(waiting.chosen(is_good))
            series.append(coefficients[is_good])
            waiting = waiting.chosen(~is_good & ~is_empty)
            if self.pieces.integer:
                is_short = self._count(waiting) < 2 * _SHORT_RUN
                listed.append(waiting.chosen(is_short))
                waiting = waiting.chosen(~is_short)
            if not 0 < len(waiting.piece) < _MOST_STRETCHES / 4:
                break
            waiting = self._halved(waiting)
        if len(waiting.piece):
            raise UndecidedError("The density could not be resolved numerically.")
        return _joined(spans), np.concatenate(series), _joined(listed)

    @staticmethod
    def _count(cells: Cells) -> Array:
        return np.nan_to_num(np.exp(cells.high) - np.exp(cells.low), nan=np.inf)

    def _runs(self, chosen: Array) -> Cells:
        """Neighbouring cells as one stretch, unless the density vanishes on one of them."""
        piece, low, high = self.cells.chosen(chosen)
        is_whole = np.isfinite(self.seen[:, chosen]).all(axis=0)
        goes_on = (piece[1:] == piece[:-1]) & (low[1:] == high[:-1]) & is_whole[1:] & is_whole[:-1]
        starts = np.flatnonzero(np.append(True, ~goes_on))[: len(piece)]
        ends = np.append(starts[1:], len(piece))[: len(starts)] - 1
        return Cells(piece[starts], low[starts], high[ends])

    def _inside(self, stretches: Cells) -> list[slice]:
        """For each stretch, the cells of the mesh that begin within it."""
        found = []
        for piece, low, high in zip(*stretches, strict=True):
            first, last = np.searchsorted(self.cells.piece, [piece, piece + 1])
            start, end = first + np.searchsorted(self.cells.low[first:last], [low, high])
            found.append(slice(start, end))
        return found

    def _halved(self, stretches: Cells) -> Cells:
        """At the middle one of the mesh's cuts, which crowd where the density is hard."""
        middles = (stretches.low + stretches.high) / 2
        for k, inside in enumerate(self._inside(stretches)):
            if inside.stop - inside.start > 1:
                middles[k] = self.cells.low[(inside.start + inside.stop) // 2]
        if self.pieces.integer:
            middles = np.where(middles < 30, np.log(np.rint(np.exp(middles))), middles)
        lows, highs = np.append(stretches.low, middles), np.append(middles, stretches.high)
        return Cells(np.tile(stretches.piece, 2), lows, highs)

    def _attempt(self, stretches: Cells) -> tuple[Array, Array, Array]:
        """The coefficients, whether they are good enough, and whether there is no mass."""
        piece, low, high = stretches
        width = high - low
        t = (low + high)[:, None] / 2 + width[:, None] / 2 * _NODES
        logs, noise = self.heights(np.repeat(piece, _ORDER), t.ravel(), self.smooth)
        logs, noise = logs.reshape(t.shape), noise.reshape(t.shape)
        noise = np.where(logs > self.floor, noise, 0).max(axis=1, initial=0)
        coefficients = logs @ _TO_COEFFICIENTS
        top = np.fmax.reduce(logs, axis=1)
        # t itself is rounded, which shows where the density is steep.
        steepness = np.abs(np.diff(logs) / np.diff(t)).max(axis=1, initial=0)
        grain = 4e-16 * np.maximum(np.maximum(np.abs(low), np.abs(high)), 1)
        slack = np.clip(np.exp(self.floor + 25 - top - np.log(width)), 1, 1e6)
        allowed = self.tolerance * slack + 2 * noise + grain * steepness
        is_good = np.abs(coefficients[:, -3:]).max(axis=1, initial=0) < allowed
        is_empty = ~(top + np.log(width) > self.floor - 5)
        for k, inside in enumerate(self._inside(stretches)):
            places, seen = self.places[1, inside], self.seen[1, inside]
            places, seen = places[places < high[k]], seen[places < high[k]]
            fitted = chebyshev.chebval((2 * places - low[k] - high[k]) / width[k], coefficients[k])
            rough = 1e-9 + 10 * np.nanmax(self.blur[inside], initial=0)
            is_good[k] &= not np.any(np.abs(fitted - seen) > 100 * allowed[k] + rough)
            is_empty[k] &= not np.any(seen + np.log(width[k]) > self.floor - 5)
        is_empty &= ~(np.isnan(logs).all(axis=1) & self.pieces.integer)
        is_sliver = ~is_good & (width < 50 * grain)  # round a jump or a pole
        coefficients[is_sliver] = 0
        coefficients[is_sliver, 0] = np.median(np.nan_to_num(logs[is_sliver], neginf=-1e4), axis=1)
        return coefficients, (is_good | is_sliver) & ~is_empty, is_empty


def _joined(parts: list[Cells]) -> Cells:
    return Cells(*map(np.concatenate, zip(*parts, strict=True)))
