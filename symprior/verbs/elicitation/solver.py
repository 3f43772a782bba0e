"""Finds coordinates that make residuals r vanish, or least, by the Gauss-Newton method.

A step d solves J d = -r by least squares, where J holds the slopes of r, taken by differences.

    best_starts        ranks guesses by |r|
    descend            iterates in floats, and halves a step that does not lower |r|
    least_miss_nearby  tells a true minimum from a flat valley, along the `weakest_direction` of J
    polish             iterates in mpmath, from a root that floats have nearly found
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy.linalg.lapack import dgelss
from sympy import Expr, Symbol

from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

Array: TypeAlias = NDArray[Any]
# From a row of coordinates for each point to a row of residuals, with NaN where there is none.
Residuals = Callable[[Array], Array]

NOISE = 1e-9  # floats may not tell a smaller residual from 0

_MOST_STEPS = 300
_LONGEST_STEP = 8
_DAMPING = 0.5 ** np.arange(1, 14)
_PROGRESS = 1 - 1e-13  # a step must lower the cost, |r|², by this factor
_NO_COST = 1e-24
_LAST_COST = 1e-11  # from here, with a step as short as the next, that step squares the miss
_LAST_STEP = 1e-5
_SINGULAR = 1e-14  # a singular value of J, relative to the largest
_STRIDE = 0.2  # along a valley

# A difference should change r by _CHANGE: well above rounding, and well below curvature.
_CHANGE = 1e-5
_FIRST_WIDTH = 1e-6
_LEAST_WIDTH = 1e-13
_GREATEST_WIDTH = 1e-3
_MOST_WIDENING = 1e3
_LARGE = 1e3  # a coordinate, beyond which a width is relative to it

_MOST_POLISHES = 8
_LONGEST_POLISH = 0.05  # a root that floats have found is nearer
_LAST_POLISH = 1e-6
_LOST_DIGITS = 16  # that a polished miss may lack
_GUARD_DIGITS = 4


class Descent(NamedTuple):
    point: Array
    miss: float  # a bound on |r| there


class _SingularError(Exception):
    """The slopes fix no step."""


def _costs(residuals: Array) -> Array:
    return np.where(np.isfinite(residuals).all(axis=1), np.square(residuals).sum(axis=1), np.inf)


def best_starts(residuals: Residuals, guesses: list[list[float]]) -> Iterator[Array]:
    """The points of the grid that `guesses` spans, from the least residual up."""
    grid = np.array(list(product(*guesses)))
    costs = _costs(residuals(grid))
    return (grid[k] for k in np.argsort(costs, kind="stable") if np.isfinite(costs[k]))


def descend(residuals: Residuals, start: Array, exact: bool) -> Descent:
    """The best point that is reached. `exact` says that a root is sought, and not a minimum.

    A point is evaluated with its neighbours, as a call costs more than a point.
    """
    count = len(start)
    pattern = np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
    widths = np.full(count, _FIRST_WIDTH)
    here = best = start
    cost = np.inf
    for _ in range(_MOST_STEPS):
        moves = widths * np.maximum(1, np.abs(here) * (1 / _LARGE))
        values = residuals(here + pattern * moves)
        miss = values[0]
        if not miss @ miss < cost * _PROGRESS:
            nearer = _part_of_the_step(residuals, best, here, cost)
            if nearer is None:
                break
            here = nearer
            continue
        best = here
        cost = miss @ miss
        changes = (values[1 : count + 1] - values[count + 1 :]).T
        if cost < _NO_COST or not np.isfinite(changes).all():
            break
        sizes = np.maximum(np.abs(changes).max(axis=0), 1e-300)
        widths = widths * np.minimum(_CHANGE / sizes, _MOST_WIDENING)
        widths = np.minimum(np.maximum(widths, _LEAST_WIDTH), _GREATEST_WIDTH)
        step = -2 * moves * _least_squares(changes / sizes, miss) / sizes
        length = np.abs(step).max()
        here = here + step / max(1, length / _LONGEST_STEP)
        if exact and cost < _LAST_COST and length < _LAST_STEP:
            best = here
            break
    return Descent(best, float(np.sqrt(cost)))


def _part_of_the_step(residuals: Residuals, start: Array, end: Array, cost: float) -> Array | None:
    """The best point on a step that went too far, if any lowers the cost at its start."""
    trials = start + np.outer(_DAMPING, end - start)
    costs = _costs(residuals(trials))
    if costs.min() < cost * _PROGRESS:
        return trials[np.argmin(costs)]
    return None


def _least_squares(matrix: Array, vector: Array) -> Array:
    _, solution, *_ = dgelss(matrix, vector, cond=_SINGULAR)
    return solution[: matrix.shape[1]]


def weakest_direction(residuals: Residuals, point: Array) -> Array:
    """The unit step that changes the residuals least: the last right singular vector of J."""
    moves = _FIRST_WIDTH * np.eye(len(point))
    values = residuals(point + np.vstack([moves, -moves]))
    slopes = (values[: len(point)] - values[len(point) :]).T
    _, _, directions = np.linalg.svd(np.nan_to_num(slopes, posinf=0, neginf=0))
    return directions[-1]


def least_miss_nearby(residuals: Residuals, point: Array) -> float:
    """The least residual a stride away along the floor of the valley, on either side.

    It is no larger than at the point if that lies on a curve of roots, or on the way to a limit.
    """
    direction = weakest_direction(residuals, point)
    sides = np.array([point + _STRIDE * direction, point - _STRIDE * direction])
    if len(point) == 1:
        return float(np.sqrt(_costs(residuals(sides)).min()))
    across = np.array([-direction[1], direction[0]])

    def floor(side: Array) -> float:
        return descend(lambda t: residuals(side + t * across), np.zeros(1), exact=False).miss

    return min(map(floor, sides))


def polish(
    residuals: list[Expr], start: dict[Symbol, Expr], units: dict[Symbol, float], digits: int = 30
) -> tuple[dict[Symbol, Expr], float]:
    """For roots that floats cannot pin down: the values and their miss.

    Only the symbols in `units` move. The miss is infinite if they keep moving, on those scales.
    """
    origin = Point({}, digits)
    ctx = origin.ctx
    here = {p: origin(value) for p, value in start.items()}

    def at(values: dict[Symbol, Any]) -> Any:
        point = Point(values, digits)
        return ctx.matrix([point(r) for r in residuals])

    try:
        miss = at(here)
        if units:
            width = ctx.mpf(10) ** (-2 * digits // 3)
            slopes = ctx.matrix(len(residuals), len(units))
            for k, (p, unit) in enumerate(units.items()):
                slopes[:, k] = (at({**here, p: here[p] + width * unit}) - miss) / width
            for _ in range(_MOST_POLISHES):
                step = _solved(ctx, slopes, miss)
                is_root = ctx.norm(miss) < 10.0 ** (_LOST_DIGITS - digits)
                if is_root and ctx.norm(step) < _LAST_POLISH:
                    break
                if ctx.norm(step) > _LONGEST_POLISH:
                    return start, np.inf
                here |= {p: here[p] - step[k] * unit for k, (p, unit) in enumerate(units.items())}
                miss = at(here)
    except (NoValueError, _SingularError):
        return start, np.inf
    kept = digits - _GUARD_DIGITS
    values = {p: sp.Rational(Fraction(ctx.nstr(value, kept))) for p, value in here.items()}
    return values, float(ctx.norm(miss))


def _solved(ctx: Any, matrix: Any, vector: Any) -> Any:
    try:
        return ctx.lu_solve(matrix, vector)
    except (ZeroDivisionError, ValueError) as error:  # mpmath's words for it, if square and if not
        raise _SingularError from error
