"""Finds parameters that make residuals vanish, or least, from no starting guess."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from scipy.linalg.lapack import dgelss
from sympy import Expr, Symbol

from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

Residuals = Callable[[Any], Any]  # (points, parameters) → (points, residuals), NaN where undefined

NOISE = 1e-9  # floats may not tell a smaller residual from 0
_STEP = 1e-6
_STRIDE = 0.2
_DAMPING = 0.5 ** np.arange(1, 14)


def _costs(residuals: Any) -> Any:
    return np.where(np.isfinite(residuals).all(axis=1), np.square(residuals).sum(axis=1), np.inf)


def best_starts(residuals: Residuals, guesses: list[list[float]]) -> Iterator[Any]:
    """The points of the grid that `guesses` spans, from the least residual up."""
    grid = np.array(list(product(*guesses)))
    costs = _costs(residuals(grid))
    return (grid[k] for k in np.argsort(costs, kind="stable") if np.isfinite(costs[k]))


def descend(residuals: Residuals, start: Any, exact: bool) -> tuple[Any, float]:
    """Gauss-Newton: the best point, and a bound on its residual.

    A point is evaluated with its neighbours, as a call costs more than a point.
    """
    count, here, before, cost = len(start), start, start, np.inf
    steps, pattern = (
        np.full(count, _STEP),
        np.vstack([np.zeros(count), np.eye(count), -np.eye(count)]),
    )
    for _ in range(300):
        moves = steps * np.maximum(1, np.abs(here) * 1e-3)
        values = residuals(here + pattern * moves)
        change = (values[1 : count + 1] - values[count + 1 :]).T
        if not values[0] @ values[0] < cost * (1 - 1e-13):  # too far: try parts of the step
            trials = before + np.outer(_DAMPING, here - before)
            costs = _costs(residuals(trials))
            if not costs.min() < cost * (1 - 1e-13):
                break
            here = trials[np.argmin(costs)]
            continue
        before, cost = here, values[0] @ values[0]
        if cost < 1e-24 or not np.isfinite(change).all():
            break
        # Keep the differences well above rounding and well below curvature.
        sizes = np.maximum(np.abs(change).max(axis=0), 1e-300)
        steps = np.minimum(np.maximum(steps * np.minimum(1e-5 / sizes, 1e3), 1e-13), 1e-3)
        direction = -2 * moves * dgelss(change / sizes, values[0], cond=1e-14)[1][:count] / sizes
        here = here + direction / max(1, np.abs(direction).max() / 8)
        if exact and cost < 1e-11 and np.abs(direction).max() < 1e-5:
            before = here  # this step squares the miss
            break
    return before, float(np.sqrt(cost))


def weakest_direction(residuals: Residuals, point: Any) -> Any:
    """The unit step that changes the residuals least."""
    moves = _STEP * np.eye(len(point))
    values = residuals(point + np.vstack([moves, -moves]))
    slopes = (values[: len(point)] - values[len(point) :]).T
    return np.linalg.svd(np.nan_to_num(slopes, posinf=0, neginf=0))[2][-1]


def least_miss_nearby(residuals: Residuals, point: Any) -> float:
    """The least residual a stride away along the floor of the valley, on either side.

    It is no larger than at the point if that lies on a curve of roots, or on the way to a limit.
    """
    direction = weakest_direction(residuals, point)
    sides = np.array([point + _STRIDE * direction, point - _STRIDE * direction])
    if len(point) == 1:
        return float(np.sqrt(_costs(residuals(sides)).min()))
    across = np.array([-direction[1], direction[0]])

    def floor(side: Any) -> float:
        return descend(lambda moves: residuals(side + moves * across), np.zeros(1), exact=False)[1]

    return min(map(floor, sides))


def polish(
    residuals: list[Expr], start: dict[Symbol, Expr], units: dict[Symbol, float], digits: int = 30
) -> tuple[dict[Symbol, Expr], float]:
    """Gauss-Newton in mpmath, for roots that floats cannot pin down: the values and their miss.

    Only the symbols in `units` move. The miss is infinite if they keep moving, on those scales.
    """
    origin = Point({}, digits)
    ctx, here = origin.ctx, {p: origin(value) for p, value in start.items()}

    def at(values: dict[Symbol, Any]) -> Any:
        point = Point(values, digits)
        return ctx.matrix([point(r) for r in residuals])

    try:
        miss, slopes = at(here), ctx.matrix(len(residuals), len(units) or 1)
        step = ctx.mpf(10) ** (-2 * digits // 3)
        for k, (p, unit) in enumerate(units.items()):
            slopes[:, k] = (at({**here, p: here[p] + step * unit}) - miss) / step
        for _ in range(8 if units else 0):
            moves = ctx.lu_solve(slopes, miss)
            if ctx.norm(miss) < 10.0 ** (16 - digits) and ctx.norm(moves) < 1e-6:
                break
            if ctx.norm(moves) > 0.05:  # a root that floats have found is nearer
                return start, np.inf
            here |= {p: here[p] - moves[k] * unit for k, (p, unit) in enumerate(units.items())}
            miss = at(here)
    except (NoValueError, ZeroDivisionError, ValueError):  # the last two from a singular matrix
        return start, np.inf
    values = {p: sp.Rational(Fraction(ctx.nstr(v, digits - 4))) for p, v in here.items()}
    return values, float(ctx.norm(miss))
