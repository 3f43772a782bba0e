"""Cuts a range into cells, on each of which the integrand is either smooth or negligible.

A cell is dropped only when the bound on its mass is negligible, and it counts as smooth only when
the bounds on the slope of the log-integrand are close. So no peak is too narrow or too distant,
and each edge of an event ends up inside a cell of no weight.

Where terms cancel, the bounds can stay loose over a whole stretch, and not only round one point as
they do at a peak. Such a stretch is cut to a fixed fineness, and then judged by its samples,
unless it may hold the edge of an event, as samples can miss a window.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sympy import Expr

from symprior.evaluation.arrays.bounds import Bounds
from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.pieces import Pieces
from symprior.evaluation.arrays.samples import Samples

_PARTS = 4  # that a cell is cut into
_STEEPEST = 30  # the most that the logarithm may change over a smooth cell
_SCAN_STEP = 0.125
_FEW_TERMS = 24  # a cell of a sum is not cut below this


@dataclass(frozen=True)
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
        return Samples(
            pieces, np.tile(self.piece, 3), np.concatenate([self.low, middle, self.high])
        )


@dataclass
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
        row, width = pieces.row[self.cells.piece], np.minimum(self.cells.high - self.cells.low, 1)
        shares = np.exp(self.heights - self.scale[row]) * self.noise * width
        worst = np.zeros(len(self.scale))
        np.fmax.at(worst, row, np.nan_to_num(shares, posinf=0).max(axis=0))
        return worst


Mesher = Callable[[Pieces, Expr, Care], Mesh]


def whole(t: Array) -> Array:
    """The nearest t whose distance is a whole number."""
    return np.where(t < 30, np.log(np.rint(np.exp(t))), t)


def first_cells(pieces: Pieces, steps: tuple[float, ...]) -> Cells:
    outward, top = np.array([0, *steps]), np.log(pieces.reach)[:, None]
    if pieces.integer:
        edges = np.minimum(whole(np.array([*outward, np.inf])), top)
        edges[:, -1] = np.where(np.isinf(top[:, 0]), outward[-1], top[:, 0])
    else:
        line = np.concatenate([-outward[:0:-1], outward])
        edges = np.minimum(line + np.minimum(top, 0), top)
    piece = np.repeat(np.arange(len(top)), edges.shape[1] - 1)
    cells = Cells(piece, edges[:, :-1].ravel(), edges[:, 1:].ravel())
    return cells.chosen(cells.low < cells.high)


def refined(pieces: Pieces, f: Expr, care: Care) -> Mesh:
    cells, depth = first_cells(pieces, care.steps), -np.log(care.negligible)
    scale, failed = np.full(pieces.rows.count, -np.inf), pieces.broken.copy()
    has_blind = np.zeros(len(failed), bool)
    finished: list[tuple[Array, ...]] = []
    while True:
        row, width = pieces.row[cells.piece], cells.high - cells.low
        look = _Look(pieces, cells, f)
        np.fmax.at(scale, row, look.least_mass)
        headroom = look.most_mass - scale[row] + depth
        visible = look.highest + np.log(width) > scale[row] - depth
        allowance = np.clip(1 + (depth - headroom) / 4, 1, 6)  # a light cell needs fewer digits
        smooth = (look.bend <= care.bend * allowance) & (look.change <= _STEEPEST * allowance)
        unsettled = (headroom > 0) & ~smooth
        reach = np.maximum(np.abs(cells.low), np.abs(cells.high))
        loose = np.repeat(unsettled.reshape(-1, _PARTS).all(axis=1), _PARTS) if finished else False
        loose = loose & (width <= care.fineness * np.maximum(1, reach / 8) ** 2)
        loose = loose & ~(look.may_switch & (reach < 30))
        loose = loose | (np.minimum(np.abs(cells.low), np.abs(cells.high)) >= 512)
        unsettled &= ~(loose & (look.seems_smooth | ~visible))
        unsettled &= width > 1e-14 * np.maximum(reach, 1)
        if pieces.integer:
            unsettled &= ~(np.exp(cells.high) - np.exp(cells.low) <= _FEW_TERMS)
        failed |= np.bincount(row[unsettled], minlength=len(failed)) * _PARTS > care.cells
        unsettled &= ~failed[row]
        seen = look.highest + np.log(width)
        mass = np.where(loose, seen, look.most_mass)
        is_blind = np.isnan(look.heights).all(axis=0)
        has_blind[row[is_blind & (reach < 30)]] = True
        if finished:  # where floats give out next to weight, the weight may well go on
            nearby = np.repeat(np.fmax.reduce(look.highest.reshape(-1, _PARTS), axis=1), _PARTS)
            mass = np.where(is_blind & (width < 0.1), nearby, mass)
        fields = (*cells, look.heights.T, look.noise.T, mass, np.isnan(look.bend))
        finished.append(tuple(field[~unsettled] for field in fields))
        if not unsettled.any():
            break
        cells = cells.chosen(unsettled).cut(_PARTS)
        if pieces.integer:
            cells = Cells(cells.piece, whole(cells.low), whole(cells.high))
    piece, low, high, heights, noise, mass, sharp = map(np.concatenate, zip(*finished, strict=True))
    headroom = mass - scale[pieces.row[piece]] + depth
    failed |= has_blind & (scale == -np.inf)
    failed[pieces.row[piece[(headroom > 0) & np.isnan(heights).all(axis=1)]]] = True
    sharp &= headroom > -depth / 2
    return Mesh(Cells(piece, low, high), heights.T, noise.T, headroom > 0, sharp, scale, failed)


def scanned(pieces: Pieces, f: Expr, care: Care) -> Mesh:
    """Fine, even cells that owe nothing to the bounds: a second opinion on where the mass lies."""
    fine = np.arange(_SCAN_STEP, 40, _SCAN_STEP)
    cells = first_cells(pieces, (*fine, *(step for step in care.steps if step > fine[-1])))
    samples = cells.samples(pieces)
    logs, noise = _trusted_logs(samples, f)
    heights = logs + samples.t.reshape(3, -1)
    row, highest = pieces.row[cells.piece], np.fmax.reduce(heights)
    scale = np.full(pieces.rows.count, -np.inf)
    np.fmax.at(scale, row, np.where(highest < np.inf, highest, np.nan))
    matters = highest > scale[row] + np.log(care.negligible)
    return Mesh(cells, heights, noise, matters, matters, scale, pieces.broken.copy())


def _trusted_logs(samples: Samples, f: Expr) -> tuple[Array, Array]:
    """log|f| and its rounding error. It is NaN where rounding or underflow has left nothing."""
    logs, noise = samples.log(f).log, samples.noise(f)
    is_lost = (noise > 1) & (np.abs(logs) < 1000 * noise)
    is_lost = is_lost | ((logs == -np.inf) & (samples.t < -700))
    logs, noise = np.where(is_lost, np.nan, logs), np.broadcast_to(noise, samples.count)
    return logs.reshape(3, -1), noise.reshape(3, -1)


class _Look:
    """What the samples and the bounds say of log|f dx/dt| on each cell."""

    def __init__(self, pieces: Pieces, cells: Cells, f: Expr) -> None:
        samples, width = cells.samples(pieces), cells.high - cells.low
        t, bounds = samples.t.reshape(3, -1), Bounds(samples)
        jet, self.may_switch = bounds.log(f), bounds.may_switch
        logs, noise = _trusted_logs(samples, f)
        self.heights = logs + t
        self.noise = noise
        self.highest = np.fmax.reduce(np.where(self.heights < np.inf, self.heights, np.nan))
        rise, fall = np.maximum(jet.slope.high + 1, 0), np.maximum(-jet.slope.low - 1, 0)
        halves = np.diff(t, axis=0)
        by_slope = np.minimum(self.heights[:2] + rise * halves, self.heights[1:] + fall * halves)
        top = np.fmin(jet.range.high + cells.high, by_slope.max(axis=0))
        top = np.where(np.isnan(top), np.inf, np.fmax(top, self.highest))
        self.most_mass = top + np.log(width)
        self.bend = (jet.slope.high - jet.slope.low) * width
        self.change = np.maximum(rise, fall) * width
        if pieces.integer:
            least = np.fmax.reduce(logs)
        else:
            near_top = self.highest - np.log1p(self.change)
            least = np.fmax(near_top, self.heights.min(axis=0)) + np.log(width)
        self.least_mass = np.where(least < np.inf, least, np.nan)
        first, middle, last = self.heights
        straight = np.abs(first - 2 * middle + last) < 0.5
        self.seems_smooth = straight & (np.abs(last - first) < _STEEPEST)
