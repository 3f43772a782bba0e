"""Finds every member of a family that meets some beliefs, or else the best compromise.

1. A scan of the coordinates, and the best guesses, give points to start from.
2. Gauss-Newton descends from each, in floats.
3. An end that misses by little is a solution once its error bound, or mpmath, confirms it.
4. An end in a flat valley is none. It lies on a curve of solutions, or on the way to a limit.

With more beliefs than parameters and no solution, the lowest end is the compromise. A scan is no
proof that all roots were found. But two quantiles fix at most one member of a family whose
distribution functions cross only once, so there the first root ends the search.
"""

import math
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import partial
from itertools import islice, product

import numpy as np
from sympy import Symbol

from symprior.core.records import record
from symprior.verbs.elicitation.beliefs import Belief, Kind, as_float
from symprior.verbs.elicitation.candidates import Candidates, Values
from symprior.verbs.elicitation.misses import TOLERANCE, Equation, Misses
from symprior.verbs.elicitation.scanning import Scan, scan_line, scan_plane
from symprior.verbs.elicitation.solver import (
    NOISE,
    Array,
    Descent,
    best_starts,
    descend,
    least_miss_nearby,
    polish,
    weakest_direction,
)

_CLOSE = 1e-3  # a residual from which mpmath may reach a root
_SAME = 1e-4  # a distance in coordinates within which two roots are one
_MOST_STARTS = 24  # from a scan
_GUESSES = 4  # to start from, and twice as many where there is no scan
_ROUNDS = 4  # of refinement in a scan
_SLOW_ROUNDS = 2
_CURVE_DIGITS = 40
_ON_A_CURVE = 1e-23  # a miss, with those digits


class Outcome(Enum):
    MET = auto()
    COMPROMISE = auto()  # there are more beliefs than can be met
    NO_SOLUTION = auto()
    MANY_SOLUTIONS = auto()  # a whole curve of them
    NO_BEST_COMPROMISE = auto()  # the misses are as small along a curve, or fall towards a limit


@record
class Search:
    outcome: Outcome
    solutions: Sequence[Values] = ()
    is_partial: bool = False  # a belief costs a quadrature, so the scan was coarse or left out


def search(family: Candidates, beliefs: Sequence[Belief]) -> Search:
    with np.errstate(all="ignore"):
        misses = Misses(family, beliefs)
        if _has_one_solution_at_most(family, beliefs):
            for start in _best_guesses(misses, _GUESSES):
                point, miss = descend(misses.residuals, start, exact=True)
                if miss < _CLOSE and (values := _confirmed(misses, point)):
                    return Search(Outcome.MET, [values])
        return _full_search(misses)


def _has_one_solution_at_most(family: Candidates, beliefs: Sequence[Belief]) -> bool:
    if len(beliefs) != 2 or not family.is_fixed_by_two_quantiles:
        return False
    are_quantiles = all(
        b.is_probability and b.variable == family.variable and len(b.places) == 1 for b in beliefs
    )
    return are_quantiles and beliefs[0].places != beliefs[1].places


def _best_guesses(misses: Misses, count: int) -> Iterator[Array]:
    return islice(best_starts(misses.residuals, misses.coordinates.guesses), count)


def _full_search(misses: Misses) -> Search:
    is_determined = len(misses.equations) == len(misses.coordinates.parameters)
    scan = _scanned(misses)
    if scan is None:
        starts = list(_best_guesses(misses, 2 * _GUESSES))
    else:
        starts = _moderate_first(misses, scan.near)[:_MOST_STARTS]
        if scan.flat:
            flat = _moderate_first(misses, scan.flat)[0]
            if _lies_on_a_curve(misses, flat):
                return Search(Outcome.MANY_SOLUTIONS)
            starts.append(flat)
        starts += _best_guesses(misses, _GUESSES)
    ends = [descend(misses.residuals, start, is_determined) for start in starts]
    ends.sort(key=lambda end: end.miss)
    solutions, in_valleys = _roots(misses, ends)
    if in_valleys and _lies_on_a_curve(misses, _moderate_first(misses, in_valleys)[0]):
        return Search(Outcome.MANY_SOLUTIONS)
    if solutions:
        return Search(Outcome.MET, solutions, is_partial=misses.is_slow)
    if is_determined or not ends or not math.isfinite(ends[0].miss):
        return Search(Outcome.NO_SOLUTION)
    return _compromise(misses, ends[0])


def _roots(misses: Misses, ends: list[Descent]) -> tuple[list[Values], list[Array]]:
    """The different solutions among the ends, and the points that lie in flat valleys."""
    solutions: list[Values] = []
    in_valleys = []
    for point in _distinct([end.point for end in ends if end.miss < _CLOSE]):
        if least_miss_nearby(misses.residuals, point) < NOISE:
            in_valleys.append(point)
        elif values := _confirmed(misses, point):
            scales = misses.coordinates.scales_at(point)
            if not any(_are_same(values, other, scales) for other in solutions):
                solutions.append(values)
    return solutions, in_valleys


def _compromise(misses: Misses, best: Descent) -> Search:
    if least_miss_nearby(misses.residuals, best.point) < best.miss * (1 + NOISE) + NOISE:
        return Search(Outcome.NO_BEST_COMPROMISE)
    coordinates = misses.coordinates
    return Search(Outcome.COMPROMISE, [coordinates.absolute(coordinates.values_at(best.point))])


def _scanned(misses: Misses) -> Scan | None:
    """None if every belief costs a quadrature, as a scan takes thousands of values of one."""
    axes = misses.coordinates.axes()
    rounds = _SLOW_ROUNDS if misses.is_slow else _ROUNDS
    if len(axes) == 1:
        return scan_line(misses.residuals, axes[0], rounds)
    guides = _guides(misses)
    if not guides:
        return None
    near = []
    flat = []
    for guide in guides:
        others = [equation for equation in misses.equations if equation is not guide]
        scan = scan_plane(
            partial(misses.residuals, among=[guide]),
            partial(misses.residuals, among=others),
            axes,
            rounds,
        )
        near += scan.near
        flat += scan.flat
    return Scan(near, flat)


def _guides(misses: Misses) -> list[Equation]:
    """The equations whose curves a scan follows: one, unless all are about intervals.

    The two sides of an interval's curve may pass between the same points of the grid.
    """
    usable = [e for e in misses.equations if not e.is_slow and _varies(misses, e)]
    simple = [e for e in usable if len(e.belief.places) < 2]
    if not simple:
        return usable
    preferred = (e for e in simple if e.belief.kind in (Kind.MEAN, Kind.PROBABILITY))
    return [next(preferred, simple[0])]


def _varies(misses: Misses, equation: Equation) -> bool:
    """False for a belief that the whole family meets, as a symmetric one does its median."""
    grid = np.array(list(product(*misses.coordinates.guesses)))
    return bool(np.any(np.abs(misses.residuals(grid, [equation])) > NOISE))


def _moderate_first(misses: Misses, points: list[Array]) -> list[Array]:
    centre = np.array([np.median(guesses) for guesses in misses.coordinates.guesses])
    return sorted(points, key=lambda point: float(np.linalg.norm(point - centre)))


def _distinct(points: list[Array]) -> list[Array]:
    kept: list[Array] = []
    for point in points:
        if all(np.abs(point - other).max() > _SAME for other in kept):
            kept.append(point)
    return kept


def _are_same(first: Values, second: Values, scales: dict[Symbol, float]) -> bool:
    """Rounding may keep two points apart until mpmath has polished them."""
    return all(abs(as_float(first[p] - second[p])) <= _SAME * scales[p] for p in scales)


def _confirmed(misses: Misses, point: Array) -> Values | None:
    """The solution at or beside a point, if there is one."""
    coordinates = misses.coordinates
    values = coordinates.values_at(point)
    if misses.is_met(values):
        return coordinates.absolute(values)
    values, miss = polish(misses.relative_errors(), values, coordinates.scales_at(point))
    if miss < TOLERANCE:
        return coordinates.absolute(values)
    return None


def _lies_on_a_curve(misses: Misses, point: Array) -> bool:
    """Floats cannot tell a curve of solutions from the approach to a limit, but more digits can.

    With one parameter held, the other can meet every belief exactly only on a curve.
    """
    coordinates = misses.coordinates
    held = coordinates.parameters[np.argmax(np.abs(weakest_direction(misses.residuals, point)))]
    moving = {p: scale for p, scale in coordinates.scales_at(point).items() if p != held}
    _, miss = polish(misses.relative_errors(), coordinates.values_at(point), moving, _CURVE_DIGITS)
    return miss < _ON_A_CURVE
