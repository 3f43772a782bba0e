"""Checks a condition for propriety in one or two unknowns, by the mass over growing windows.

On a few small samples, with and without ties, the raw joint density is integrated over one unknown
in floats. That is done ever further out in the other, as far as floats reach. The mass out there
must fall if the condition holds, must not plainly fall on both sides if it fails, and must keep
pace with the order that the argument gave it.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.report import Finding, failed, inconclusive, passed
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import Approach
from symprior.core.records import record
from symprior.core.symbols import is_index, is_indexed
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.points.draws import Style, Values, admits, draws, needed, ordinary
from symprior.evaluation.precise.point import Point
from symprior.special import in_scipy
from symprior.special.certified import NoValueError
from symprior.special.rounding import UNIT, Array

# Which of five drawn observations make up each sample.
_SAMPLES = ((0, 1, 2, 3, 4), (1,), (1, 1, 1), (0, 2), (0,), (0, 0), (1, 1, 2), (2,), (3, 4, 1))
_STYLES = (Style.LOW, Style.MIDDLE, Style.HIGH, None, None)
_OF_EACH_KIND = 2  # samples of unequal observations that are proper, and that are not
_DEPTHS = (200, 100, 24, 16, 8, 5, 4, 3)  # of the outer coordinate
_DEEPEST_OPEN = 8  # to which mpmath is asked for a sum or an integral in the prior
_REACH = 690  # of the inner one
_NEGLIGIBLE = 12  # as these next two, a difference of logarithms
_SMOOTH = 0.3
_BLURRED = 0.02
_ROUNDS = 20
_MOST_NODES = 6000


class Claim(NamedTuple):
    """Where `case` holds, the inner integral has this order as the outer unknown nears a point."""

    approach: Approach
    case: Boolean
    order: Expr


@record
class Trial:
    prior: Expr
    density: Expr  # of one observation, or 1
    size: Expr
    outer: Symbol
    inner: Symbol | None
    domain: Domain
    condition: Boolean
    is_exact: bool
    claims: Sequence[Claim]


class _Far(NamedTuple):
    """The logarithm of the mass, per unit of the outer coordinate."""

    depth: float
    place: float
    log_slope: float  # of the outer unknown, in that coordinate
    log_mass: float


def check_windows(trial: Trial) -> Finding:
    agreed: Counter[tuple[bool, ...]] = Counter()
    with np.errstate(all="ignore"):
        for values in _samples(trial):
            try:
                point = Point(values, 15)
                is_proper = point.holds(trial.condition)
                kind = (is_proper, *_plainness(values))
                if agreed[kind] >= (1 if any(kind[1:]) else _OF_EACH_KIND):
                    continue
                if not (is_proper or trial.is_exact):
                    continue
                ends = [_farthest(trial, point, side) for side in (-1, 1)]
                fault = _fault(trial, point, is_proper, ends)
            except NoValueError:
                continue
            if fault:
                return failed(fault, values, sum(agreed.values()) + 1)
            agreed[kind] += any(ends) or not is_proper
    if not any(agreed.values()):
        return inconclusive("Floats could not follow the mass.")
    return passed(sum(agreed.values()))


def _plainness(values: Values) -> tuple[bool, bool]:
    """Whether a sample is one observation, and whether its observations are all equal."""
    columns = [value for y, value in values.items() if isinstance(value, tuple) and not is_index(y)]
    rows = list(zip(*columns, strict=True))
    return len(rows) == 1, len(set(rows)) == 1


def _samples(trial: Trial) -> Iterator[Values]:
    domain = trial.domain
    held = sp.Tuple(trial.prior, trial.density, trial.condition, *(c.order for c in trial.claims))
    unknowns = {trial.outer, trial.inner}
    ends = frozenset().union(*(domain[x].symbols for x in unknowns if x is not None))
    symbols = [x for x in needed(domain, free(held) | ends) if x not in unknowns]
    columns = list(filter(is_indexed, symbols))
    statistics = {x: domain.definitions[x] for x in symbols if x in domain.definitions}
    others = [x for x in symbols if x not in (*columns, *statistics)]
    bases = list(islice(draws(domain, sp.Tuple(*others)), 3))
    if not columns:
        yield from bases
        return
    rng = random.Random(0)
    for k, picks in enumerate(_SAMPLES * 2 if bases else ()):
        base = {x: value for x, value in bases[k % len(bases)].items() if x in others}
        if trial.size.is_Integer:
            picks = (picks * int(trial.size))[: int(trial.size)]
        else:
            base[trial.size] = sp.Integer(len(picks))
        rows = [_observation(columns, base, style, rng, domain) for style in _STYLES]
        values = base | {y: tuple(rows[j][y] for j in picks) for y in columns}
        values |= {
            i: tuple(map(sp.Integer, range(1, len(picks) + 1))) for i in columns if is_index(i)
        }
        if admits(domain, base):
            yield values | statistics


def _observation(
    columns: list[Symbol], base: Values, style: Style | None, rng: random.Random, domain: Domain
) -> Values:
    row = dict(base)
    for y in columns:
        row[y] = ordinary(domain[y], row, rng, style, 1)
    return row


def _coordinates(x: Symbol, w: Array, trial: Trial, point: Point) -> tuple[Array, Array]:
    """x at each w on the line, and log dx/dw. It is NaN where a float cannot leave an end."""
    where = trial.domain[x]
    lower, upper = float(point(where.lower)), float(point(where.upper))
    if where.is_line:
        return np.sinh(w), np.logaddexp(w, -w)
    if where.upper.is_infinite or where.lower.is_infinite:
        side, end = (1, lower) if where.upper.is_infinite else (-1, upper)
        gap = np.exp(side * w)
        return np.where(gap > 1e-11 * abs(end), end + side * gap, np.nan), side * w
    gap = (upper - lower) * in_scipy.expit(-np.abs(w))
    ends = np.where(w < 0, lower, upper)
    place = np.where(gap > 1e-11 * np.abs(ends), ends - np.sign(w + 1e-300) * gap, np.nan)
    return place, -np.logaddexp(0, w) - np.logaddexp(0, -w)


def _log_open_factor(trial: Trial, point: Point, place: float, depth: float) -> float:
    """Floats leave out the prior's factors that hold a sum or an integral."""
    factor = sp.Mul(*filter(is_open, sp.Mul.make_args(trial.prior)))
    if factor == 1:
        return 0.0
    if depth > _DEEPEST_OPEN:
        return np.nan
    try:
        return float(point.at({trial.outer: sp.Rational(place)}).log(factor))
    except NoValueError:
        return np.nan


def _log_joint(trial: Trial, point: Point, unknowns: dict[Symbol, Array]) -> Array:
    """NaN where floats leave it in doubt."""
    inputs = {
        x: np.array(value, float)[:, None] if isinstance(value, tuple) else np.float64(point(x))
        for x, value in point.values.items()
    }
    floats = Floats(inputs | unknowns, {})
    shape = np.broadcast_shapes(*(np.shape(a) for a in unknowns.values()), (1,))
    total = error = np.zeros(shape)
    count = int(point(trial.size))
    closed = sp.Mul(*(factor for factor in sp.Mul.make_args(trial.prior) if not is_open(factor)))
    for formula, times in ((closed, 1), (trial.density, count)):
        _, logs, errors = floats.log(formula)
        total = total + np.broadcast_to(logs, (times, *shape)).sum(axis=0)
        error = error + UNIT * np.broadcast_to(errors, (times, *shape)).sum(axis=0)
    is_far_below = total + 100 * error < np.max(total, initial=-np.inf, where=error < _BLURRED)
    return np.where((error < _BLURRED) | is_far_below | (total == -np.inf), total, np.nan)


def _log_inner_mass(trial: Trial, point: Point, place: Array) -> float:
    """NaN unless the window holds the mass, and the nodes resolve it."""
    inner = trial.inner
    if inner is None:
        return float(_log_joint(trial, point, {trial.outer: place})[0])

    def heights_at(w: Array) -> Array:
        x, log_slope = _coordinates(inner, w, trial, point)
        return _log_joint(trial, point, {trial.outer: place, inner: x}) + log_slope

    nodes = np.union1d(np.linspace(-_REACH, _REACH, 277), np.linspace(-6, 6, 97))
    for _ in range(_ROUNDS):
        heights = heights_at(nodes)
        known = np.where(np.isnan(heights), -np.inf, heights)
        if not np.isfinite(known.max()) or len(nodes) > _MOST_NODES:
            return np.nan
        widths = np.diff(nodes)
        masses = np.maximum(known[:-1], known[1:]) + np.log(widths)
        matters = masses > masses.max() - _NEGLIGIBLE
        is_steep = ~(np.abs(np.diff(heights)) < _SMOOTH)
        is_peak = np.zeros(len(nodes), bool)
        is_peak[1:-1] = (known[1:-1] >= known[:-2]) & (known[1:-1] >= known[2:])
        is_peak[1:-1] &= known[1:-1] - np.minimum(known[:-2], known[2:]) > _SMOOTH
        is_rough = (matters & is_steep) | is_peak[:-1] | is_peak[1:]
        is_rough &= widths > 1e-13 * np.abs(nodes[1:])
        is_unknown = np.pad(np.isnan(heights), 1, constant_values=True)
        at_edges = known[is_unknown[:-2] | is_unknown[2:]]
        if at_edges.max() > masses.max() - _NEGLIGIBLE and not is_peak.any():
            return np.nan
        if not is_rough.any():
            if (matters & is_steep).any() or at_edges.max() > masses.max() - _NEGLIGIBLE:
                return np.nan
            return float(
                in_scipy.logsumexp(np.logaddexp(known[:-1], known[1:]) + np.log(widths / 2))
            )
        finer = nodes[:-1][is_rough, None] + widths[is_rough, None] * np.arange(1, 6) / 6
        nodes = np.union1d(nodes, finer)
    return np.nan


def _farthest(trial: Trial, point: Point, side: int) -> tuple[_Far, _Far] | None:
    """The last two depths in a row that floats can follow, the nearer first."""
    deeper = None
    for depth in _DEPTHS:
        place, log_slope = _coordinates(trial.outer, np.array([side * depth], float), trial, point)
        log_mass = np.nan if np.isnan(place[0]) else _log_inner_mass(trial, point, place)
        if np.isfinite(log_mass):
            log_mass += _log_open_factor(trial, point, place[0], depth)
        here = _Far(depth, place[0], log_slope[0], log_mass + log_slope[0])
        if deeper and np.isfinite(log_mass):
            return here, deeper
        deeper = here if np.isfinite(log_mass) else None
    return None


def _fault(
    trial: Trial, point: Point, is_proper: bool, ends: list[tuple[_Far, _Far] | None]
) -> str | None:
    where = trial.domain[trial.outer]
    falling = []
    for pair, end in zip(ends, (where.lower, where.upper), strict=True):
        if pair is None:
            continue
        near, far = pair
        rise, stretch = far.log_mass - near.log_mass, far.depth - near.depth
        towards = f"as {trial.outer} → {end}"
        if is_proper and rise > -0.1:
            return f"The condition holds, but the mass does not fall {towards}"
        falling.append(rise < -0.1 * stretch - 1.5 * np.log(far.depth / near.depth) - 0.2)
        for claim in trial.claims:
            if claim.approach.point == end and point.holds(claim.case):
                expected = _log_order(claim, far, point) - _log_order(claim, near, point)
                if abs(rise - expected) > 0.2 * stretch + 0.3 + 1e-3 * abs(rise):
                    return f"The mass does not have the stated order {towards}"
    poles = [c for c in trial.claims if c.approach.point not in (where.lower, where.upper)]
    has_pole = any(point.holds(claim.case) for claim in poles)
    if (
        not is_proper
        and falling == [True, True]
        and not has_pole
        and _is_finite_inside(trial, point)
    ):
        return "The condition fails, but the mass falls on both sides"
    return None


def _log_order(claim: Claim, far: _Far, point: Point) -> float:
    there = point.at({claim.approach.variable: sp.Rational(far.place)})
    return float(there.ctx.log(abs(there(claim.order)))) + far.log_slope


def _is_finite_inside(trial: Trial, point: Point) -> bool:
    """Where an end is followed to its greatest depth, the window has held the mass throughout."""
    depths = np.array([-24.0, -3, 0, 3, 24])
    places, _ = _coordinates(trial.outer, depths, trial, point)
    return all(np.isfinite(_log_inner_mass(trial, point, np.array([x]))) for x in places)
