"""Finds where to look for every root of residuals in one or two coordinates.

With two, one residual is the guide. Its zeros form curves, which bisection finds on each line of a
grid, however narrow the valley around them. That leaves one coordinate, the place along a curve.
There the grid is refined wherever the other residuals change by as much as their size, as they do
at a change of sign and between two close roots.

Arrays of points are indexed by (step, branch, coordinate), and those of misses by (step, branch,
residual). They hold NaN where a branch has no point.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from symprior.verbs.elicitation.solver import NOISE, Array, Residuals

_BRANCHES = 3  # crossings of one line of the grid
_BISECTIONS = 52  # the bits of a float
_JUMP = 1e-3  # a guide that is still larger after them changed its sign without a zero
_PARTS = np.arange(1, 8) / 8  # of a step that is refined
_MOST_REFINED = 40  # steps in a round, as rounding can make a whole stretch look like roots
_FAR = 5.0  # larger residuals are alike, and some are infinite
_AT_BOTH_ENDS = ((1, 1), (0, 0))  # pads an array with one more step at each


class Scan(NamedTuple):
    near: list[Array]  # points that may lie beside a root
    flat: list[Array]  # points of stretches on which floats cannot tell the residuals from 0


def scan_line(residuals: Residuals, axis: Array, rounds: int) -> Scan:
    return _follow(lambda steps: steps[:, None, None], residuals, axis, rounds)


def scan_plane(guide: Residuals, others: Residuals, axes: list[Array], rounds: int) -> Scan:
    """Along both axes, since a curve may run parallel to one, or turn back."""
    first, second = (
        _follow(partial(_crossings, guide, along, axes[1 - along]), others, axes[along], rounds)
        for along in (0, 1)
    )
    return Scan(first.near + second.near, first.flat + second.flat)


def _crossings(guide: Residuals, along: int, across: Array, steps: Array) -> Array:
    """The zeros of the guide on the line of the grid at each step."""

    def points(step: Array, place: Array) -> Array:
        return np.column_stack([place, step] if along else [step, place])

    values = guide(points(np.repeat(steps, len(across)), np.tile(across, len(steps))))
    sides = _sides(values).reshape(len(steps), len(across))
    rows, cells = np.nonzero(sides[:, :-1] != sides[:, 1:])
    crossings = np.full((len(steps), _BRANCHES, 2), np.nan)
    if not rows.size:
        return crossings
    # A zero may also lie between a value and the edge of where the guide is defined.
    is_reversed = sides[rows, cells] == 0
    inner, outer = across[cells + is_reversed], across[cells + ~is_reversed]
    side = sides[rows, cells + is_reversed]
    for _ in range(_BISECTIONS):
        middle = (inner + outer) / 2
        is_inner = _sides(guide(points(steps[rows], middle))) == side
        inner = np.where(is_inner, middle, inner)
        outer = np.where(is_inner, outer, middle)
    ends = points(steps[rows], outer)
    is_zero = np.abs(guide(ends)[:, 0]) < _JUMP
    rows = rows[is_zero]
    zeros = ends[is_zero]
    branches = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = branches < _BRANCHES
    crossings[rows[kept], branches[kept]] = zeros[kept]
    return crossings


def _sides(values: Array) -> Array:
    """1 or -1, and 0 where there is no value."""
    return (values[:, 0] > 0).astype(int) - (values[:, 0] <= 0)


def _follow(
    points_at: Callable[[Array], Array], residuals: Residuals, steps: Array, rounds: int
) -> Scan:
    """Go along the curves, and refine the doubtful steps that are nearest the centre."""
    centre = np.median(steps)
    points = points_at(steps)
    misses = _misses(residuals, points)
    for _ in range(rounds):
        doubtful = _doubtful(misses)
        if not doubtful.size:
            break
        doubtful = doubtful[np.argsort(np.abs(steps[doubtful] - centre))[:_MOST_REFINED]]
        new_steps = (steps[doubtful, None] + np.outer(np.diff(steps)[doubtful], _PARTS)).ravel()
        new_points = points_at(new_steps)
        order = np.argsort(np.concatenate([steps, new_steps]))
        steps = np.concatenate([steps, new_steps])[order]
        points = np.concatenate([points, new_points])[order]
        misses = np.concatenate([misses, _misses(residuals, new_points)])[order]
    return _lowest(points, misses)


def _misses(residuals: Residuals, points: Array) -> Array:
    exists = ~np.isnan(points).any(axis=2)
    values = residuals(points[exists])
    misses = np.full((*exists.shape, values.shape[1]), np.nan)
    misses[exists] = np.clip(values, -_FAR, _FAR)
    return misses


def _doubtful(misses: Array) -> Array:
    """The steps in which a branch may have a root, or ends."""
    is_missing = np.isnan(np.linalg.norm(misses, axis=2))
    is_edge = is_missing[:-1] != is_missing[1:]
    return np.flatnonzero((_may_vanish(misses) | is_edge).any(axis=1))


def _may_vanish(misses: Array) -> Array:
    """For each step and branch, whether the residuals change enough nearby to reach 0 in it."""
    sizes = np.linalg.norm(misses, axis=2)
    changes = np.pad(np.linalg.norm(np.diff(misses, axis=0), axis=2), _AT_BOTH_ENDS)
    reach = np.fmax.reduce([changes[:-2], changes[1:-1], changes[2:]])
    smaller, larger = np.minimum(sizes[:-1], sizes[1:]), np.maximum(sizes[:-1], sizes[1:])
    return (smaller <= reach) & (larger > NOISE)


def _lowest(points: Array, misses: Array) -> Scan:
    """The local minima beside which the residuals may vanish, and the flat stretches."""
    sizes = np.nan_to_num(np.linalg.norm(misses, axis=2), nan=np.inf)
    padded = np.pad(sizes, _AT_BOTH_ENDS, constant_values=np.inf)
    beside = np.minimum(padded[:-2], padded[2:])
    vanishing = np.pad(_may_vanish(misses), _AT_BOTH_ENDS)
    is_near = (sizes <= beside) & (sizes < _FAR) & (vanishing[:-1] | vanishing[1:])
    is_flat = (sizes < NOISE) & (beside < NOISE)
    return Scan(list(points[is_near]), list(points[is_flat]))
