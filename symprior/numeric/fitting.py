"""Finds parameters that make residuals vanish, or least, from no starting guess."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from scipy.linalg.lapack import dgelss
from sympy import Expr, Symbol

from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError

Residuals = Callable[[Any], Any]  # (points, parameters) → (points, residuals), NaN where undefined

_STEP = 1e-6
_DAMPING = 0.5 ** np.arange(1, 14)


def _costs(residuals: Any) -> Any:
    return np.where(np.isfinite(residuals).all(axis=1), np.square(residuals).sum(axis=1), np.inf)


def fit(residuals: Residuals, guesses: list[list[float]], exact: bool) -> tuple[Any, float]:
    """The best parameters, and a bound on their residual. `guesses` spans a grid of starts."""
    grid = np.array(list(product(*guesses)))
    with np.errstate(all="ignore"):
        costs = _costs(residuals(grid))
        best = grid[0], np.inf
        for k in np.argsort(costs, kind="stable")[: 12 if exact else 4]:
            if np.isfinite(costs[k]):
                found = _descend(residuals, grid[k], exact)
                best = min(best, found, key=lambda pair: pair[1])
            if best[1] < 1e-5:
                break
    return best


def _descend(residuals: Residuals, start: Any, exact: bool) -> tuple[Any, float]:
    """Gauss-Newton. A point is evaluated with its neighbours, as a call costs more than a point."""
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


def is_isolated(residuals: Residuals, root: Any) -> bool:
    """False if the residuals also vanish along a curve through this root."""
    scales = np.maximum(1, np.abs(root) * 1e-3)
    moves = np.diag(_STEP * scales)
    with np.errstate(all="ignore"):
        values = residuals(root + np.vstack([moves, -moves]))
        slopes = (values[: len(root)] - values[len(root) :]).T
        if not np.isfinite(slopes).all():
            return True
        _, sizes, directions = np.linalg.svd(slopes)
        if sizes[-1] > 1e-5 * sizes[0] + 1e-14:
            return True
        other, miss = _descend(residuals, root + 0.2 * directions[-1] * scales, exact=True)
    return not (miss < 1e-5 and np.abs((other - root) / scales).max() > 0.1)


def polish(residuals: list[Expr], start: dict[Symbol, Expr]) -> tuple[dict[Symbol, Expr], float]:
    """Newton's method in mpmath, for roots that floats cannot pin down."""
    ctx = Point({}, 30).ctx
    here = [Point({}, 30)(value) for value in start.values()]

    def at(values: list[Any]) -> Any:
        point = Point(dict(zip(start, values, strict=True)), 30)
        return ctx.matrix([point(r) for r in residuals])

    try:
        miss, slopes = at(here), ctx.matrix(len(here))
        for k, value in enumerate(here):
            step = (abs(value) or 1) * ctx.mpf(10) ** -20
            slopes[:, k] = (at([v + step * (j == k) for j, v in enumerate(here)]) - miss) / step
        for _ in range(8):
            if ctx.norm(miss) < 1e-14:
                break
            here = [v - move for v, move in zip(here, ctx.lu_solve(slopes, miss), strict=True)]
            miss = at(here)
    except (NoValueError, ZeroDivisionError):
        return start, np.inf
    return {
        p: sp.Rational(Fraction(ctx.nstr(v, 26))) for p, v in zip(start, here, strict=True)
    }, float(ctx.norm(miss))
