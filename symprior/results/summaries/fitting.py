"""Fits Chebyshev series to the logarithm of a density, wherever its mass lies.

The mesh of `evaluation.arrays` bounds the density, and so finds every peak. Its cells that matter
are joined into stretches, and on each log(f dx/dt) is interpolated at 17 Chebyshev points. The
coefficients of a smooth function fall geometrically, so the last of them estimate the error: see
Trefethen, Approximation Theory and Approximation Practice. A series is kept when

1. its last coefficients are within the allowed error, and
2. it passes through the middle sample of each cell of the mesh, as 17 points can miss a peak.

Otherwise its stretch is halved. Halving ends in other ways too: a stretch with no mass to speak of
is dropped, one that has closed in on a jump or a pole gets a constant, and one with few whole
numbers is listed term by term.

    resolved    the whole procedure
    _Heights    log(f dx/dt) in floats, or in mpmath where floats are too noisy
    _Fitter     the halving, and the tests of a series
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from sympy import Expr, Symbol

from symprior.core.errors import UndecidedError
from symprior.core.nodes import DataSum, free
from symprior.core.ranges import Range
from symprior.evaluation.precise.base import Offset
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.point_rows import PointRows
from symprior.evaluation.quadrature.anchored_pieces import Pieces
from symprior.evaluation.quadrature.gauss import DOUBLE, SINGLE, TRIPLE
from symprior.evaluation.quadrature.integrands import dimensions
from symprior.evaluation.quadrature.mesh import Care, Cells, Mesh, refined, whole
from symprior.evaluation.quadrature.samples import Samples
from symprior.results.summaries.coordinates import across, consecutive, pieces_of
from symprior.results.summaries.curves import UNRESOLVED, Curves
from symprior.special.certified import NoValueError
from symprior.special.rounding import Array

_ORDER = 17
_NODES = chebyshev.chebpts1(_ORDER)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _ORDER - 1)).T

_ROUNDING = 2e-16  # of a float, relative to its size
_NOISY = 2e-10  # floats that are further out than this give way to mpmath
_HOPELESS = 30  # times the depth: a logarithm so far down is not worth mpmath
_PRECISE_DIGITS = 26
_MOST_PRECISE = 20_000  # values from mpmath at a time

# These two are logarithms of a stretch's mass, relative to the share that may be left out.
_LIGHT = 25  # below this it needs fewer digits, in proportion
_EMPTY = -5
_MOST_SLACK = 1e6  # by which the error on a light stretch may exceed the tolerance
_SLIVER = 50  # a stretch of fewer roundings of t is not halved
_LOG_OF_NOTHING = -1e4

_MOST_HALVINGS = 20_000
_MOST_WAITING = 5_000  # stretches
_SHORT_RUN = 200  # of whole numbers, which are listed and not interpolated
_MOST_TERMS = 3_000_000


def resolved(f: Expr, x: Symbol, where: Range, depth: float, is_marginal: bool) -> Curves:
    """The series of f, leaving out only a share exp(-depth) of its mass."""
    care, tolerance = _effort(f, is_marginal)
    point = Point({}, 15)
    pieces = pieces_of(f, x, where, PointRows([point]), care)
    mesh = refined(pieces, f, replace(_mesh_care(f, care), negligible=np.exp(-depth)))
    scale = float(mesh.scale[0])
    if mesh.failed[0] or not np.isfinite(scale):
        raise UndecidedError(UNRESOLVED)
    anchor = np.array([float(point(place)) for place in pieces.anchors])[pieces.anchor]

    heights = _Heights(f, pieces, scale, floor=-depth)
    fit = _Fitter(heights, mesh, tolerance).fit()

    if not len(fit.spans.piece) + len(fit.listed.piece):  # the mesh took rounding for mass
        raise UndecidedError(UNRESOLVED)
    piece, distance = _whole_distances(fit.listed)
    terms = anchor[piece] + pieces.way[piece] * distance
    logs, _ = heights.at(piece, np.log(distance))
    term_logs = logs - np.log(distance)
    return Curves(anchor, pieces.way, fit.spans, fit.coefficients, terms, term_logs, scale, depth)


def relative_error(f: Expr, is_marginal: bool) -> float:
    """What the series may be out by, and so any probability that is read from them."""
    _, tolerance = _effort(f, is_marginal)
    return tolerance


def _effort(f: Expr, is_marginal: bool) -> tuple[Care, float]:
    """How to take the integrals inside f, and the error then allowed in its logarithm."""
    integrals = _integrals_within(f)
    if integrals == 0:
        return SINGLE, 1e-12
    if integrals > 1:
        return TRIPLE, 3e-7
    if is_marginal:
        return DOUBLE, 3e-8
    return SINGLE, 5e-10


def _integrals_within(f: Expr) -> int:
    """With those that stand for a function whose parameters hold the variable."""
    return max(dimensions(f), dimensions(f, free(f)))


def _is_costly(f: Expr) -> bool:
    return _integrals_within(f) > 0 or f.has(DataSum)


def _mesh_care(f: Expr, inner: Care) -> Care:
    if _is_costly(f):
        return replace(inner, cells=2000)
    return replace(SINGLE, fineness=0.05, cells=6000)


def _whole_distances(cells: Cells) -> tuple[Array, Array]:
    """For each whole number in these cells, its piece and its distance from the anchor."""
    first = np.rint(np.exp(cells.low)) + 1
    lengths = np.rint(np.exp(cells.high)) - first + 1
    if not lengths.sum() <= _MOST_TERMS:
        raise UndecidedError("The distribution is spread over too many irregular whole numbers.")
    lengths = lengths.astype(int)
    return np.repeat(cells.piece, lengths), consecutive(first, lengths)


@dataclass
class _Heights:
    f: Expr
    pieces: Pieces
    scale: float
    floor: float  # the logarithm of the share of the mass that may be left out

    def interpolated(self) -> "_Heights":
        """The same formula, between whole numbers too."""
        return replace(self, pieces=replace(self.pieces, integer=False))

    def at(self, piece: Array, t: Array) -> tuple[Array, Array]:
        """log(f dx/dt) - scale, and its rounding error."""
        if not len(t):
            return np.empty(0), np.empty(0)
        samples = Samples(self.pieces, piece, t)
        logs = np.broadcast_to(samples.log(self.f).log + t, t.shape).copy()
        noise = np.broadcast_to(samples.noise(self.f), t.shape) + _ROUNDING * np.abs(logs)
        logs -= self.scale
        doubtful = np.flatnonzero((noise > _NOISY) & (logs + noise > _HOPELESS * self.floor))
        if len(doubtful) and not _is_costly(self.f):
            for k in doubtful[:_MOST_PRECISE]:
                logs[k] = self._precisely(piece[k], t[k])
                noise[k] = _NOISY / 100 + _ROUNDING * abs(logs[k])
        return logs, np.nan_to_num(noise, posinf=0)

    def _precisely(self, piece: int, t: float) -> float:
        pieces = self.pieces
        point = Point({}, _PRECISE_DIGITS)
        distance = point.ctx.exp(t)
        if pieces.integer:
            distance = point.ctx.nint(distance)
        place = Offset(pieces.anchors[pieces.anchor[piece]], int(pieces.way[piece]) * distance)
        try:
            return float(point.at({pieces.x: place}).log(self.f) - self.scale + t)
        except NoValueError:
            return np.nan


class _Fit(NamedTuple):
    spans: Cells
    coefficients: Array
    listed: Cells  # whose whole numbers are to be taken one by one


class _Attempt(NamedTuple):
    coefficients: Array
    is_kept: Array
    is_empty: Array


class _Fitter:
    def __init__(self, heights: _Heights, mesh: Mesh, tolerance: float) -> None:
        self.heights = heights.interpolated()
        self.integer = heights.pieces.integer
        self.floor = heights.floor
        self.tolerance = tolerance

        # The cells of the mesh that matter, in order, and what it saw on them.
        order = np.lexsort((mesh.cells.low, mesh.cells.piece))
        order = order[mesh.matters[order]]
        self.cells = mesh.cells.chosen(order)
        self.is_sharp = mesh.sharp[order]
        self.is_positive = np.isfinite(mesh.heights[:, order]).all(axis=0)
        self.middles = self.cells.samples(heights.pieces).t.reshape(3, -1)[1]
        self.middle_logs = mesh.heights[1, order] - heights.scale
        self.middle_noise = mesh.noise[1, order]

    def fit(self) -> _Fit:
        is_listed = np.zeros(len(self.is_sharp), bool)
        if self.integer:
            is_listed = self.is_sharp | (_whole_numbers_in(self.cells) < _SHORT_RUN)
        listed = [self.cells.chosen(is_listed)]
        waiting = self._stretches(~is_listed)
        spans = []
        series = []
        for _ in range(_MOST_HALVINGS):
            attempt = self._attempt(waiting)
            spans.append(waiting.chosen(attempt.is_kept))
            series.append(attempt.coefficients[attempt.is_kept])
            waiting = waiting.chosen(~attempt.is_kept & ~attempt.is_empty)
            if self.integer:
                is_short = _whole_numbers_in(waiting) < 2 * _SHORT_RUN
                listed.append(waiting.chosen(is_short))
                waiting = waiting.chosen(~is_short)
            if not len(waiting.piece):
                return _Fit(_joined(spans), np.concatenate(series), _joined(listed))
            if len(waiting.piece) >= _MOST_WAITING:
                break
            waiting = self._halved(waiting)
        raise UndecidedError(UNRESOLVED)

    def _stretches(self, chosen: Array) -> Cells:
        """Neighbouring cells as one stretch, unless the density vanishes on one of them."""
        cells = self.cells.chosen(chosen)
        if not chosen.any():
            return cells
        is_positive = self.is_positive[chosen]
        touches = (cells.piece[1:] == cells.piece[:-1]) & (cells.low[1:] == cells.high[:-1])
        is_break = ~(touches & is_positive[1:] & is_positive[:-1])
        is_first = np.append(True, is_break)
        is_last = np.append(is_break, True)
        return Cells(cells.piece[is_first], cells.low[is_first], cells.high[is_last])

    def _inside(self, stretches: Cells) -> list[slice]:
        """For each stretch, the cells of the mesh that begin within it."""
        slices = []
        for piece, low, high in zip(*stretches, strict=True):
            first, last = np.searchsorted(self.cells.piece, [piece, piece + 1])
            start, end = first + np.searchsorted(self.cells.low[first:last], [low, high])
            slices.append(slice(start, end))
        return slices

    def _halved(self, stretches: Cells) -> Cells:
        """At the middle one of the mesh's cuts, which crowd where the density is hard."""
        cuts = (stretches.low + stretches.high) / 2
        for k, inside in enumerate(self._inside(stretches)):
            if inside.stop - inside.start > 1:
                cuts[k] = self.cells.low[(inside.start + inside.stop) // 2]
        if self.integer:
            cuts = whole(cuts)
        return _joined([stretches._replace(high=cuts), stretches._replace(low=cuts)])

    def _attempt(self, stretches: Cells) -> _Attempt:
        """A series for each stretch, and the verdict on it."""
        t = across(stretches.low, stretches.high, _NODES)
        flat = self.heights.at(np.repeat(stretches.piece, _ORDER), t.ravel())
        logs, noise = (array.reshape(t.shape) for array in flat)
        coefficients = logs @ _TO_COEFFICIENTS

        width = stretches.high - stretches.low
        log_mass = np.fmax.reduce(logs, axis=1) + np.log(width)
        allowed = self._allowed_error(t, logs, noise, log_mass, _grain(stretches))
        has_converged = np.abs(coefficients[:, -3:]).max(axis=1, initial=0) < allowed
        misses_mesh, mesh_saw_mass = self._against_mesh(stretches, coefficients, allowed)
        is_good = has_converged & ~misses_mesh

        is_empty = ~((log_mass > self.floor + _EMPTY) | mesh_saw_mass)
        if self.integer:  # the formula may have values at whole numbers alone
            is_empty &= ~np.isnan(logs).all(axis=1)

        is_sliver = ~is_good & (width < _SLIVER * _grain(stretches))  # round a jump or a pole
        sliver_logs = np.nan_to_num(logs[is_sliver], neginf=_LOG_OF_NOTHING)
        coefficients[is_sliver] = 0
        coefficients[is_sliver, 0] = np.median(sliver_logs, axis=1)
        return _Attempt(coefficients, (is_good | is_sliver) & ~is_empty, is_empty)

    def _allowed_error(
        self, t: Array, logs: Array, noise: Array, log_mass: Array, grain: Array
    ) -> Array:
        """The tolerance, eased on a light stretch, and what rounding adds to it."""
        slack = np.clip(np.exp(self.floor + _LIGHT - log_mass), 1, _MOST_SLACK)
        worst_noise = np.where(logs > self.floor, noise, 0).max(axis=1, initial=0)
        # t itself is rounded, which shows where the density is steep.
        steepness = np.abs(np.diff(logs) / np.diff(t)).max(axis=1, initial=0)
        return self.tolerance * slack + 2 * worst_noise + grain * steepness

    def _against_mesh(
        self, stretches: Cells, coefficients: Array, allowed: Array
    ) -> tuple[Array, Array]:
        """Whether each series misses a sample of the mesh, and whether a sample shows mass."""
        misses = np.zeros(len(allowed), bool)
        has_mass = np.zeros(len(allowed), bool)
        for k, inside in enumerate(self._inside(stretches)):
            low, high = stretches.low[k], stretches.high[k]
            is_within = self.middles[inside] < high
            t = self.middles[inside][is_within]
            seen = self.middle_logs[inside][is_within]
            fitted = chebyshev.chebval((2 * t - low - high) / (high - low), coefficients[k])
            error_of_mesh = 1e-9 + 10 * np.nanmax(self.middle_noise[inside], initial=0)
            misses[k] = np.any(np.abs(fitted - seen) > 100 * allowed[k] + error_of_mesh)
            has_mass[k] = np.any(seen + np.log(high - low) > self.floor + _EMPTY)
        return misses, has_mass


def _grain(stretches: Cells) -> Array:
    """How far rounding can move t on each stretch."""
    furthest = np.maximum(np.abs(stretches.low), np.abs(stretches.high))
    return 2 * _ROUNDING * np.maximum(furthest, 1)


def _whole_numbers_in(cells: Cells) -> Array:
    return np.nan_to_num(np.exp(cells.high) - np.exp(cells.low), nan=np.inf)


def _joined(parts: list[Cells]) -> Cells:
    return Cells(*map(np.concatenate, zip(*parts, strict=True)))
