"""Finds where to look for every root of residuals in one or two coordinates.

With two, one residual is the guide. Its zeros form curves, which bisection finds on each line of a
grid, however narrow the valley around them. That leaves one coordinate, the place along a curve.
There the grid is refined wherever the other residuals change by as much as their size, as they do
at a change of sign and between two close roots.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symprior.verbs.elicitation.solver import NOISE, Residuals

_BRANCHES = 3  # crossings of one line of the grid
_PARTS = np.arange(1, 8) / 8
_MOST_REFINED = 40  # steps in a round, as rounding can make a whole stretch look like roots
_FAR = 5.0  # larger residuals are alike, and some are infinite


class Scan(NamedTuple):
    near: list[Any]  # points that may lie beside a root
    flat: list[Any]  # points of stretches on which floats cannot tell the residuals from 0


def scan_line(residuals: Residuals, axis: Any, rounds: int) -> Scan:
    return _follow(lambda steps: steps[:, None, None], residuals, axis, rounds)


def scan_plane(guide: Residuals, others: Residuals, axes: list[Any], rounds: int) -> Scan:
    """Along both axes, since a curve may run parallel to one, or turn back."""
    first, second = (
        _follow(partial(_crossings, guide, along, axes[1 - along]), others, axes[along], rounds)
        for along in (0, 1)
    )
    return Scan(first.near + second.near, first.flat + second.flat)


def _crossings(guide: Residuals, along: int, across: Any, steps: Any) -> Any:
    """The zeros of the guide at each step, by (step, branch, coordinate), or NaN."""

    def points(step: Any, place: Any) -> Any:
        return np.column_stack([place, step] if along else [step, place])

    values = guide(points(np.repeat(steps, len(across)), np.tile(across, len(steps))))
    sides = _sides(values).reshape(len(steps), len(across))
    rows, cells = np.nonzero(sides[:, :-1] != sides[:, 1:])
    found = np.full((len(steps), _BRANCHES, 2), np.nan)
    if not rows.size:
        return found
    # A zero may also lie between a value and the edge of where the guide is defined.
    is_reversed = sides[rows, cells] == 0
    inner, outer = across[cells + is_reversed], across[cells + ~is_reversed]
    side = sides[rows, cells + is_reversed]
    for _ in range(52):
        middle = (inner + outer) / 2
        is_inner = _sides(guide(points(steps[rows], middle))) == side
        inner, outer = np.where(is_inner, middle, inner), np.where(is_inner, outer, middle)
    zeros = points(steps[rows], outer)
    is_zero = np.abs(guide(zeros)[:, 0]) < 1e-3
    rows, zeros = rows[is_zero], zeros[is_zero]
    branches = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = branches < _BRANCHES
    found[rows[kept], branches[kept]] = zeros[kept]
    return found


def _sides(values: Any) -> Any:
    """1 or -1, and 0 where there is no value."""
    return (values[:, 0] > 0).astype(int) - (values[:, 0] <= 0)


def _follow(points_at: Callable[[Any], Any], residuals: Residuals, steps: Any, rounds: int) -> Scan:
    centre = np.median(steps)
    points = points_at(steps)
    misses = _misses(residuals, points)
    for _ in range(rounds):
        sizes = np.linalg.norm(misses, axis=2)
        is_edge = np.isnan(sizes[:-1]) != np.isnan(sizes[1:])
        doubtful = np.flatnonzero((_may_vanish(misses) | is_edge).any(axis=1))
        if not doubtful.size:
            break
        doubtful = doubtful[np.argsort(np.abs(steps[doubtful] - centre))[:_MOST_REFINED]]
        new_steps = (steps[doubtful, None] + np.outer(np.diff(steps)[doubtful], _PARTS)).ravel()
        new_points = points_at(new_steps)
        order = np.argsort(np.concatenate([steps, new_steps]))
        steps = np.concatenate([steps, new_steps])[order]
        points = np.concatenate([points, new_points])[order]
        misses = np.concatenate([misses, _misses(residuals, new_points)])[order]
    sizes = np.nan_to_num(np.linalg.norm(misses, axis=2), nan=np.inf)
    padded = np.pad(sizes, ((1, 1), (0, 0)), constant_values=np.inf)
    beside = np.minimum(padded[:-2], padded[2:])
    vanishing = np.pad(_may_vanish(misses), ((1, 1), (0, 0)))
    is_near = (sizes <= beside) & (sizes < _FAR) & (vanishing[:-1] | vanishing[1:])
    return Scan(list(points[is_near]), list(points[(sizes < NOISE) & (beside < NOISE)]))


def _misses(residuals: Residuals, points: Any) -> Any:
    """By (step, branch, residual), or NaN."""
    exists = ~np.isnan(points).any(axis=2)
    values = residuals(points[exists])
    misses = np.full((*exists.shape, values.shape[1]), np.nan)
    misses[exists] = np.clip(values, -_FAR, _FAR)
    return misses


def _may_vanish(misses: Any) -> Any:
    """For each step and branch, whether the residuals change enough nearby to reach 0 in it."""
    sizes = np.linalg.norm(misses, axis=2)
    changes = np.pad(np.linalg.norm(np.diff(misses, axis=0), axis=2), ((1, 1), (0, 0)))
    reach = np.fmax.reduce([changes[:-2], changes[1:-1], changes[2:]])
    smaller, larger = np.minimum(sizes[:-1], sizes[1:]), np.maximum(sizes[:-1], sizes[1:])
    return (smaller <= reach) & (larger > NOISE)
