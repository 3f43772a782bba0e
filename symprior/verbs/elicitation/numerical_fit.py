"""Finds every member of a family that meets beliefs, numerically, or the best compromise."""

import math
from dataclasses import dataclass
from functools import cmp_to_key, partial
from itertools import islice, product
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from symprior.core.errors import NotationError
from symprior.evaluation.precise.point import Point
from symprior.verbs.elicitation.beliefs import Belief, as_float, listed
from symprior.verbs.elicitation.candidates import Candidates
from symprior.verbs.elicitation.misses import TOLERANCE, Misses
from symprior.verbs.elicitation.scanning import Scan, scan_line, scan_plane
from symprior.verbs.elicitation.solver import (
    NOISE,
    best_starts,
    descend,
    least_miss_nearby,
    polish,
    weakest_direction,
)

Values = dict[Symbol, Expr]

_CLOSE = 1e-3  # a residual from which mpmath may reach a root
_SAME = 1e-4  # a distance in coordinates within which two roots are one
_MOST_STARTS = 24


@dataclass(frozen=True)
class Fit:
    solutions: list[Values]  # none, if the beliefs cannot be met
    is_compromise: bool = False  # there are more beliefs than can be met
    is_partial: bool = False  # a belief costs a quadrature, so the scan was coarse or left out


def fitted(family: Candidates, beliefs: list[Belief]) -> Fit:
    with np.errstate(all="ignore"):
        misses = Misses(family, beliefs)
        if _has_one_solution_at_most(family, beliefs):
            for start in islice(best_starts(misses.residuals, misses.guesses), 4):
                point, miss = descend(misses.residuals, start, exact=True)
                if miss < _CLOSE and (values := _confirmed(misses, point)):
                    return Fit([values])
        return _searched(misses)


def _has_one_solution_at_most(family: Candidates, beliefs: list[Belief]) -> bool:
    if len(beliefs) != 2 or not family.is_fixed_by_two_quantiles:
        return False
    (x,) = family.prior.variables
    are_quantiles = all(b.kind == "P" and b.variable == x and len(b.places) == 1 for b in beliefs)
    return are_quantiles and beliefs[0].places != beliefs[1].places


def _searched(misses: Misses) -> Fit:
    is_determined = len(misses.beliefs) == len(misses.parameters)
    scan = _scanned(misses)
    near, flat = (_moderate_first(misses, points) for points in scan or Scan([], []))
    if flat:
        _require_no_curve(misses, flat[0])
    guessed = islice(best_starts(misses.residuals, misses.guesses), 4 if scan else 8)
    ends = [
        descend(misses.residuals, start, is_determined)
        for start in (*near[:_MOST_STARTS], *flat[:1], *guessed)
    ]
    ends.sort(key=lambda end: end[1])
    solutions: list[Values] = []
    loose = []
    for point in _distinct([point for point, miss in ends if miss < _CLOSE]):
        if least_miss_nearby(misses.residuals, point) < NOISE:
            loose.append(point)
        elif values := _confirmed(misses, point):
            scales = misses.scales_at(point)
            if not any(_are_same(values, other, scales) for other in solutions):
                solutions.append(values)
    if loose:
        _require_no_curve(misses, _moderate_first(misses, loose)[0])
    if solutions:
        return Fit(solutions, is_partial=any(misses.is_slow))
    if is_determined or not ends or not math.isfinite(ends[0][1]):
        return Fit([])
    best, miss = ends[0]
    if least_miss_nearby(misses.residuals, best) < miss * (1 + 1e-9) + NOISE:
        raise NotationError(
            f"No distribution of this family meets {listed(misses.beliefs)}, and no single one "
            "comes closest. Change a belief, or add one about the spread."
        )
    return Fit([misses.absolute(misses.values_at(best))], is_compromise=True)


def _scanned(misses: Misses) -> Scan | None:
    """None if every belief costs a quadrature, as a scan takes thousands of values of one."""
    axes, rounds = misses.axes(), 2 if any(misses.is_slow) else 4
    if len(axes) == 1:
        return scan_line(misses.residuals, axes[0], rounds)
    positions = range(len(misses.beliefs))
    guides = [k for k in positions if not misses.is_slow[k] and _varies(misses, k)]
    if not guides:
        return None
    # The two sides of an interval's curve may pass between the same points of the grid.
    simple = [k for k in guides if len(misses.beliefs[k].places) < 2]
    simple.sort(key=lambda k: misses.beliefs[k].kind not in ("mean", "P"))
    near, flat = [], []
    for guide in simple[:1] or guides:
        others = [k for k in positions if k != guide]
        scan = scan_plane(
            partial(misses.residuals, among=[guide]),
            partial(misses.residuals, among=others),
            axes,
            rounds,
        )
        near += scan.near
        flat += scan.flat
    return Scan(near, flat)


def _varies(misses: Misses, position: int) -> bool:
    """False for a belief that the whole family meets, as a symmetric one does its median."""
    grid = np.array(list(product(*misses.guesses)))
    return bool(np.any(np.abs(misses.residuals(grid, [position])) > NOISE))


def _moderate_first(misses: Misses, points: list[Any]) -> list[Any]:
    centre = np.array([np.median(guesses) for guesses in misses.guesses])
    return sorted(points, key=lambda point: float(np.linalg.norm(point - centre)))


def _distinct(points: list[Any]) -> list[Any]:
    kept: list[Any] = []
    for point in points:
        if all(np.abs(point - other).max() > _SAME for other in kept):
            kept.append(point)
    return kept


def _are_same(first: Values, second: Values, scales: dict[Symbol, float]) -> bool:
    """Rounding may keep two points apart until mpmath has polished them."""
    return all(abs(as_float(first[p] - second[p])) <= _SAME * scales[p] for p in scales)


def _confirmed(misses: Misses, point: Any) -> Values | None:
    values = misses.values_at(point)
    if misses.is_met(values):
        return misses.absolute(values)
    values, miss = polish(misses.relative_errors(), values, misses.scales_at(point))
    return misses.absolute(values) if miss < TOLERANCE else None


def _require_no_curve(misses: Misses, point: Any) -> None:
    """Floats cannot tell a curve of solutions from the approach to a limit, but more digits can.

    With one parameter held, the other can meet every belief exactly only on a curve.
    """
    held = misses.parameters[np.argmax(np.abs(weakest_direction(misses.residuals, point)))]
    moving = {p: scale for p, scale in misses.scales_at(point).items() if p != held}
    if polish(misses.relative_errors(), misses.values_at(point), moving, digits=40)[1] < 1e-23:
        raise NotationError(
            f"Many distributions of this family meet {listed(misses.beliefs)}. Add a belief that "
            "says something new, such as one about the spread."
        )


def by_concentration(family: Candidates, solutions: list[Values]) -> list[Values]:
    """From the least variance up, and where none has one, by the central 99% interval.

    Quartiles would mislead: Beta(0.01, 0.7) has both next to 0. Of equals, the greater is first.
    """
    if len(solutions) < 2:
        return solutions
    spreads = [_variance(family, values) for values in solutions]
    if min(spreads) == math.inf:
        spreads = [_width(family, values) for values in solutions]

    def order(first: int, second: int) -> int:
        if not math.isclose(spreads[first], spreads[second], rel_tol=1e-8):
            return -1 if spreads[first] < spreads[second] else 1
        numbers = [list(map(as_float, solutions[k].values())) for k in (first, second)]
        return -1 if numbers[0] > numbers[1] else 1

    return [solutions[k] for k in sorted(range(len(solutions)), key=cmp_to_key(order))]


def _variance(family: Candidates, values: Values) -> float:
    try:
        variance, condition, _ = family.summary("var", family.prior.variables[0])
    except NotationError:  # no member has one
        return math.inf
    point = Point(values, 12)
    return float(point(variance)) if point.holds(condition) else math.inf


def _width(family: Candidates, values: Values) -> float:
    low, high = family.at(values).interval(0.99)
    return high - low
