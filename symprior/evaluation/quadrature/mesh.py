"""Cuts a range into cells, on each of which the integrand is either smooth or negligible.

Let h(t) = log|f dx/dt|, and let a cell of width w have the bounds H on h and H' on its slope. Its
mass is at most w · exp(max H). The samples give a lower estimate of each cell's mass, and the
largest of those so far is the `scale`. A cell is

    negligible   if  log w + max H < scale + log(care.negligible),
    smooth       if  (max H' - min H') · w ≤ care.bend  and  max|H'| · w ≤ 30,

and any other is cut into four. As both tests rest on bounds and not on samples, no peak is too
narrow or too distant. The slope is unknown across a jump, so each edge of an event ends up inside a
cell of no weight.

Where terms cancel, the bounds can stay loose over a whole stretch, and not only round one point as
they do at a peak. Such a stretch is cut to a fixed fineness, and then judged by its samples,
unless it may hold the edge of an event, as samples can miss a window.

`refined` does all this. `scanned` uses no bounds, and is the check's second opinion.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.core.nodes import Expectation, free
from symprior.core.records import record
from symprior.evaluation.quadrature.anchored_pieces import Pieces
from symprior.evaluation.quadrature.bounds import Bounds
from symprior.evaluation.quadrature.samples import Samples
from symprior.special.rounding import Array

NARROWEST = 1e-14  # a cell is not cut below this share of its t
ORDINARY_T = 30  # up to this |t|, floats are sure to tell whole distances, and edges, apart
UNDERFLOW_T = 700  # beyond this |t|, the distance itself is not a float

_PARTS = 4  # that a cell is cut into
_STEEPEST = 30  # the most that the logarithm may change over a smooth cell
_MOST_ALLOWANCE = 6  # times as much bend and change, for a cell that is all but negligible
_STRAIGHT = 0.5  # the second difference up to which three samples look smooth
_REMOTE_T = 512  # beyond it, a cell is judged by its samples at once
_NEXT_TO = 0.1  # the width in t up to which a cell is close to the others cut with it
_FEW_TERMS = 24  # a cell of a sum is not cut below this
_SAMPLED_TERMS = 2.5  # the samples of a narrower cell are all its terms
_SEARCHED_T = 4.6  # about a hundred terms, among which an inner event is sought one by one
_SCAN_STEP = 0.125
_SCAN_END = 40


@record
class Care:
    """How hard to look."""

    tolerance: float  # of the integral, relative to that of its size
    negligible: float  # the share of the mass that a cell may be dropped with
    order: int  # of the Gauss rule
    bend: float  # the most that a smooth cell's logarithm may stray from a straight line
    fineness: float  # in t, to which a stretch with loose bounds is cut
    cells: int  # the most that one row may have open at a time
    steps: tuple[float, ...]  # the first cuts in t, each way


class Cells(NamedTuple):
    piece: Array
    low: Array  # in t
    high: Array

    @property
    def width(self) -> Array:
        return self.high - self.low

    def chosen(self, which: Array) -> "Cells":
        return Cells(*(field[which] for field in self))

    def cut(self, parts: int) -> "Cells":
        edges = np.linspace(self.low, self.high, parts + 1, axis=1)
        return Cells(np.repeat(self.piece, parts), edges[:, :-1].ravel(), edges[:, 1:].ravel())

    def samples(self, pieces: Pieces) -> Samples:
        """At the lower ends, then the middles, then the upper ends."""
        middle = (self.low + self.high) / 2
        if pieces.integer:
            middle = whole(middle)
        t = np.concatenate([self.low, middle, self.high])
        return Samples(pieces, np.tile(self.piece, 3), t)


@dataclass(eq=False, repr=False)
class Mesh:
    cells: Cells
    heights: Array  # log|f dx/dt| at each cell's lower end, middle and upper end
    noise: Array  # how far rounding can have moved those
    matters: Array  # the cell could not be shown to be negligible
    sharp: Array  # it may hold a jump, a kink or a pole, with weight on one side
    scale: Array  # for each row, about the logarithm of the integral
    failed: Array  # for each row

    def rounding(self, pieces: Pieces) -> Array:
        """For each row, about the share of the integral that rounding leaves in doubt."""
        row = pieces.row[self.cells.piece]
        width = np.minimum(self.cells.width, 1)
        shares = np.exp(self.heights - self.scale[row]) * self.noise * width
        worst = np.zeros(len(self.scale))
        np.fmax.at(worst, row, np.nan_to_num(shares, posinf=0).max(axis=0))
        return worst


Mesher = Callable[[Pieces, Expr, Care], Mesh]


def whole(t: Array) -> Array:
    """The nearest t whose distance is a whole number."""
    return np.where(t < ORDINARY_T, np.log(np.rint(np.exp(t))), t)


def refined(pieces: Pieces, f: Expr, care: Care) -> Mesh:
    refinement = _Refinement(pieces, f, care)
    cells = _first_cells(pieces, care.steps)
    while True:
        unsettled = refinement.sift(cells)
        if not unsettled.any():
            return refinement.mesh()
        cells = cells.chosen(unsettled).cut(_PARTS)
        if pieces.integer:
            cells = Cells(cells.piece, whole(cells.low), whole(cells.high))


def scanned(pieces: Pieces, f: Expr, care: Care) -> Mesh:
    """Fine, even cells that owe nothing to the bounds: a second opinion on where the mass lies."""
    fine = np.arange(_SCAN_STEP, _SCAN_END, _SCAN_STEP)
    cells = _first_cells(pieces, (*fine, *(step for step in care.steps if step > fine[-1])))
    samples = cells.samples(pieces)
    logs, noise = _trusted_logs(samples, f)
    heights = logs + samples.t.reshape(3, -1)
    row = pieces.row[cells.piece]
    highest = np.fmax.reduce(heights)
    scale = np.full(pieces.rows.count, -np.inf)
    np.fmax.at(scale, row, _nan_at_poles(highest))
    matters = highest > scale[row] + np.log(care.negligible)
    return Mesh(cells, heights, noise, matters, matters, scale, pieces.broken.copy())


def _first_cells(pieces: Pieces, steps: tuple[float, ...]) -> Cells:
    outward = np.array([0, *steps])
    top = np.log(pieces.reach)[:, None]
    if pieces.integer:
        edges = np.minimum(whole(np.array([*outward, np.inf])), top)
        edges[:, -1] = np.where(np.isinf(top[:, 0]), outward[-1], top[:, 0])
    else:
        line = np.concatenate([-outward[:0:-1], outward])
        edges = np.minimum(line + np.minimum(top, 0), top)
    piece = np.repeat(np.arange(len(top)), edges.shape[1] - 1)
    cells = Cells(piece, edges[:, :-1].ravel(), edges[:, 1:].ravel())
    return cells.chosen(cells.low < cells.high)


def _trusted_logs(samples: Samples, f: Expr) -> tuple[Array, Array]:
    """log|f| and its rounding error. It is NaN where rounding or underflow has left nothing."""
    logs = samples.log(f).log
    noise = samples.noise(f)
    is_drowned = (noise > 1) & (np.abs(logs) < 1000 * noise)
    has_underflowed = (logs == -np.inf) & (samples.t < -UNDERFLOW_T)
    logs = np.where(is_drowned | has_underflowed, np.nan, logs)
    return logs.reshape(3, -1), np.broadcast_to(noise, samples.count).reshape(3, -1)


def _nan_at_poles(logs: Array) -> Array:
    return np.where(logs < np.inf, logs, np.nan)


def _among_siblings(join: np.ufunc, values: Array) -> Array:
    """For each cell, the values joined over all that were cut from the same cell."""
    return np.repeat(join.reduce(values.reshape(-1, _PARTS), axis=1), _PARTS)


class _Look:
    """What the samples and the bounds say of log|f dx/dt| on each cell. Masses are logarithms."""

    def __init__(self, pieces: Pieces, cells: Cells, f: Expr) -> None:
        self.cells = cells
        self.row = pieces.row[cells.piece]
        self.width = cells.width
        self.outer_t = np.maximum(np.abs(cells.low), np.abs(cells.high))

        samples = cells.samples(pieces)
        t = samples.t.reshape(3, -1)
        logs, self.noise = _trusted_logs(samples, f)
        self.heights = logs + t
        self.highest = np.fmax.reduce(_nan_at_poles(self.heights))

        bounds = Bounds(samples)
        jet = bounds.log(f)
        self.may_switch = bounds.may_switch
        rise = np.maximum(jet.slope.high + 1, 0)  # dx/dt = eᵗ adds 1 to the slope
        fall = np.maximum(-jet.slope.low - 1, 0)
        self.bend = (jet.slope.high - jet.slope.low) * self.width
        self.change = np.maximum(rise, fall) * self.width

        # On each half, the height can climb from either end no faster than the slope allows.
        halves = np.diff(t, axis=0)
        by_slope = np.minimum(self.heights[:2] + rise * halves, self.heights[1:] + fall * halves)
        top = np.fmin(jet.range.high + cells.high, by_slope.max(axis=0))
        top = np.where(np.isnan(top), np.inf, np.fmax(top, self.highest))

        log_width = np.log(self.width)
        self.most_mass = top + log_width
        self.seen_mass = self.highest + log_width
        if pieces.integer:
            least = np.fmax.reduce(logs)
        else:
            near_top = self.highest - np.log1p(self.change)
            least = np.fmax(near_top, self.heights.min(axis=0)) + log_width
        self.least_mass = _nan_at_poles(least)

    @property
    def seems_smooth(self) -> Array:
        first, middle, last = self.heights
        is_straight = np.abs(first - 2 * middle + last) < _STRAIGHT
        return is_straight & (np.abs(last - first) < _STEEPEST)


class _Refinement:
    """The cells that are settled so far, and what they show of each row."""

    def __init__(self, pieces: Pieces, f: Expr, care: Care) -> None:
        self.pieces = pieces
        self.f = f
        self.care = care
        self.depth = -np.log(care.negligible)  # below the scale, at which a cell is negligible
        self.scale = np.full(pieces.rows.count, -np.inf)
        self.failed = pieces.broken.copy()
        self.has_blind = np.zeros(pieces.rows.count, bool)  # a cell where floats give no value
        self.has_inner_event = pieces.integer and any(
            pieces.x in free(case.cond)
            for inner in f.atoms(sp.Integral, sp.Sum, Expectation)
            for cases in inner.atoms(sp.Piecewise)
            for case in cases.args
        )
        self.rounds: list[tuple[Array, ...]] = []

    def sift(self, cells: Cells) -> Array:
        """Keep the cells that need no more cutting, and say which are left."""
        look = _Look(self.pieces, cells, self.f)
        np.fmax.at(self.scale, look.row, look.least_mass)
        unsettled = self._is_rough(look)
        loose = self._is_loose(look, unsettled)
        visible = look.seen_mass > self.scale[look.row] - self.depth
        unsettled &= ~(loose & (look.seems_smooth | ~visible))
        unsettled &= self._can_be_cut(look)
        unsettled |= self._may_hide_terms(look)
        open_cells = np.bincount(look.row[unsettled], minlength=len(self.failed)) * _PARTS
        self.failed |= open_cells > self.care.cells
        unsettled &= ~self.failed[look.row]
        self._keep(look, loose, ~unsettled)
        return unsettled

    def _is_rough(self, look: _Look) -> Array:
        """By the bounds, neither negligible nor smooth. A light cell needs fewer digits."""
        headroom = look.most_mass - self.scale[look.row] + self.depth
        allowance = np.clip(1 + (self.depth - headroom) / 4, 1, _MOST_ALLOWANCE)
        is_straight = look.bend <= self.care.bend * allowance
        is_gentle = look.change <= _STEEPEST * allowance
        return (headroom > 0) & ~(is_straight & is_gentle)

    def _is_loose(self, look: _Look, is_rough: Array) -> Array:
        """Whether the bounds are given up on: the last cut, already fine, settled no part."""
        is_remote = np.minimum(np.abs(look.cells.low), np.abs(look.cells.high)) >= _REMOTE_T
        if not self.rounds:
            return is_remote
        is_fine = look.width <= self.care.fineness * np.maximum(1, look.outer_t / 8) ** 2
        may_hold_edge = look.may_switch & (look.outer_t < ORDINARY_T)
        return (_among_siblings(np.logical_and, is_rough) & is_fine & ~may_hold_edge) | is_remote

    def _can_be_cut(self, look: _Look) -> Array:
        is_wide = look.width > NARROWEST * np.maximum(look.outer_t, 1)
        if not self.pieces.integer:
            return is_wide
        is_short = np.exp(look.cells.high) - np.exp(look.cells.low) <= _FEW_TERMS
        return is_wide & ~is_short

    def _may_hide_terms(self, look: _Look) -> Array | bool:
        """An inner sum has no bounds, and an event in it may hold only between the samples."""
        if not self.has_inner_event:
            return False
        has_unseen = np.exp(look.cells.high) - np.exp(look.cells.low) > _SAMPLED_TERMS
        return has_unseen & (look.highest == -np.inf) & (look.cells.low < _SEARCHED_T)

    def _keep(self, look: _Look, loose: Array, settled: Array) -> None:
        mass = np.where(loose, look.seen_mass, look.most_mass)
        is_blind = np.isnan(look.heights).all(axis=0)
        self.has_blind[look.row[is_blind & (look.outer_t < ORDINARY_T)]] = True
        if self.rounds:  # where floats give out next to weight, the weight may well go on
            nearby = _among_siblings(np.fmax, look.highest)
            mass = np.where(is_blind & (look.width < _NEXT_TO), nearby, mass)
        fields = (*look.cells, look.heights.T, look.noise.T, mass, np.isnan(look.bend))
        self.rounds.append(tuple(field[settled] for field in fields))

    def mesh(self) -> Mesh:
        fields = map(np.concatenate, zip(*self.rounds, strict=True))
        piece, low, high, heights, noise, mass, lacks_slope = fields
        row = self.pieces.row[piece]
        headroom = mass - self.scale[row] + self.depth
        matters = headroom > 0
        sharp = lacks_slope & (headroom > -self.depth / 2)
        failed = self.failed | (self.has_blind & (self.scale == -np.inf))
        failed[row[matters & np.isnan(heights).all(axis=1)]] = True
        return Mesh(Cells(piece, low, high), heights.T, noise.T, matters, sharp, self.scale, failed)
