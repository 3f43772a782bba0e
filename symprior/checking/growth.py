"""Numerical evidence for orders of growth and for conditions of convergence.

With the variable at distance e^-L from a critical point, the logarithm of the integrand is fitted
to αL + β log L + c over large L. The signs of α and of β + 1 then say whether the integral
converges there. The critical points are found afresh, and no series is used.
"""

import random
from collections.abc import Iterator
from itertools import combinations, islice, pairwise, product
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.checking.report import Finding
from symprior.core.domain import as_signs
from symprior.core.expressions import linear, split, subexpressions, substitute, typed
from symprior.core.nodes import Aggregate, Factors, Raised, Shown, free, is_observed
from symprior.core.steps import Approach, Step
from symprior.precise.draws import Values, admits, describe, draws
from symprior.precise.cuts import Offset, by_formula, in_order, without_formula
from symprior.precise.survey import Survey
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError, Number

_DEPTHS = (30, 60, 120, 240)


def _logs(f: Expr, approach: Approach, point: Point) -> list[Number]:
    """log|f| at each depth."""

    def at(depth: float) -> Number:
        t = point.ctx.exp(-point.ctx.mpf(depth))
        place = (
            Offset(sp.S.Zero, -approach.side / t)
            if approach.point.is_infinite
            else Offset(approach.point, approach.side * t)
        )
        return point.at({approach.variable: place}).log(f)

    try:
        return list(map(at, _DEPTHS))
    except NoValueError as error:
        if "overflow" not in str(error):
            raise
    # It leaves every scale behind, as exp(-exp(x)) does, which shows at shallow depths.
    for depth in (6, 4, 2):
        try:
            logs = [at(depth - k / 2) for k in (3, 2, 1, 0)]
        except NoValueError:
            continue
        if abs(logs[3] - logs[2]) > 1e4 or abs(logs[3] - logs[2]) < 1e-9:
            return logs
    raise NoValueError("overflow")


def _converges(logs: list[Number], measure: int) -> bool:
    """Whether ∫ exp(logs + measure · L) dL converges, or NoValueError if the fit cannot tell."""
    ctx = logs[0].context
    if not ctx.isfinite(logs[-1]):
        return bool(logs[-1] < 0)
    rises = [b - a + measure * depth for a, b, depth in zip(logs, logs[1:], _DEPTHS, strict=False)]
    alphas = [(b - a) / depth for a, b, depth in zip(rises, rises[1:], _DEPTHS, strict=False)]
    if abs(alphas[1]) > 4 * abs(alphas[1] - alphas[0]) + 1e-10 or abs(rises[-1]) > 40:
        if abs(rises[-1]) > 40:
            return bool(rises[-1] < 0)
        if alphas[1] * rises[-1] < 0 and abs(alphas[1] - alphas[0]) > 1e-3 * abs(alphas[1]):
            raise NoValueError("a correction such as x^(-1/200) has not died away")
        return bool(alphas[1] < 0)
    # Each rise is β log 2, plus what a further factor (log L)^γ adds.
    steps = [ctx.ln(ctx.ln(b) / ctx.ln(a)) for a, b in pairwise(_DEPTHS)]
    gammas = [(rises[k + 1] - rises[k]) / (steps[k + 1] - steps[k]) for k in (0, 1)]
    if abs(gammas[1] - gammas[0]) < 1e-6:
        beta = (rises[2] - gammas[1] * steps[2]) / ctx.ln(2)
        return bool(beta < -1 if abs(beta + 1) > 1e-6 else gammas[1] < -1 - 1e-6)
    betas = [rise / ctx.ln(2) for rise in rises]
    drift = abs(betas[2] - betas[1])
    settling = drift < 0.6 * abs(betas[1] - betas[0])
    if abs(betas[2] + 1) > (3 if settling else 12) * drift:
        return bool(betas[2] < -1)
    if settling:
        return False  # on 1/L, the boundary, which diverges
    raise NoValueError("the growth is too close to the boundary to tell")


def _divergence(total: Any, claimed: tuple[Approach, ...], point: Point) -> Approach | None:
    """A point at which the integral or sum is seen to diverge."""
    f, (x, lower, upper) = total.function, total.limits[0]
    inner = by_formula(point, f, x)
    if without_formula(f, x):
        inner += Survey(point, f, (x, lower, upper, False)).edges()
    inner = in_order(point, inner, lower, upper)[1:-1]
    for approach in claimed:  # exact places are better than those found by bisection
        try:
            if point(lower) < point(approach.point) < point(upper):
                inner = [
                    c
                    for c in inner
                    if point.ctx.nstr(point(c), 12) != point.ctx.nstr(point(approach.point), 12)
                ] + [approach.point]
        except NoValueError:
            continue
    places = [
        Approach(x, lower, 1),
        *(Approach(x, c, side) for c in inner for side in (-1, 1)),
        Approach(x, upper, -1),
    ]
    for approach in places:
        if isinstance(total, sp.Sum) and not approach.point.is_infinite:
            try:
                if point.ctx.isint(point(approach.point)) and not point.ctx.isfinite(
                    point.at({x: Offset(approach.point, 0)})(f)
                ):
                    return approach
            except NoValueError:
                return approach
        elif not _converges(_logs(f, approach, point), 1 if approach.point.is_infinite else -1):
            return approach
    return None


def _near_boundaries(step: Step, symbols: sp.Tuple, count: int) -> Iterator[Values]:
    """Seeded points, and points on and beside each boundary of the condition and each pair."""
    bases = list(islice(draws(step.domain, symbols, step.conditions, wide=True), 3 * count))
    yield from bases
    boundaries = []
    for test in subexpressions(sp.Tuple(step.expression), sp.Rel):
        difference = as_signs(test)[0]
        movable = [
            x
            for x in reversed(step.domain.ordered(free(difference)))
            if x not in step.domain.statistics and not is_observed(x)
        ]
        movable.sort(key=lambda x: step.domain[x].integer)
        boundaries.append(
            [(x, -line[0] / line[1]) for x in movable if (line := linear(difference, x))][:2]
        )
    groups = [
        g
        for size in (1, 2)
        for chosen in combinations(boundaries, size)
        for g in product(*chosen)
        if len({x for x, _ in g}) == size
    ]
    rng = random.Random(0)
    for group in rng.sample(groups, min(len(groups), 4 * count)):
        # One boundary may hide another, so a single one is tried from several points.
        starts = bases[: 2 * count] if len(group) == 1 else bases[:1]
        for base, sides in product(starts, product((-1, 0, 1), repeat=len(group))):
            values = dict(base)
            for (x, boundary), side in zip(group, sides, strict=True):
                others = {
                    s: v
                    for s, v in values.items()
                    if not isinstance(v, tuple) and s not in step.domain.statistics
                }
                values[x] = substitute(boundary, others) + side * (
                    1 if step.domain[x].integer else sp.Rational(1, 4)
                )
            if admits(step.domain, values, step.conditions):
                yield values


def _vanishes(total: Any, point: Point) -> bool:
    """Whether a constant factor is zero here, which leaves no density to speak of."""
    f = total.function.body if isinstance(total.function, Shown) else total.function
    try:
        return bool(point(split(f, total.limits[0][0])[0]) == 0)
    except NoValueError:
        return False


def check_convergence(step: Step, count: int) -> Finding:
    total = step.left.body if isinstance(step.left, Shown) else step.left
    seen: list[Values] = []
    agreed, trouble = 0, "No point meets the conditions."
    for values in _near_boundaries(step, sp.Tuple(total, step.expression), count):
        if values in seen:
            continue
        point = Point(values, 15)
        if _vanishes(total, point):
            continue
        seen.append(values)
        try:
            claimed, culprit = (
                point.holds(step.expression),
                _divergence(total, step.approaches, point),
            )
        except NoValueError as error:
            trouble = f"No value: {error}{describe(values)}."
            continue
        if claimed != (culprit is None):
            found = (
                f"diverges as {culprit.variable} → {typed(culprit.point)}"
                if culprit
                else "converges"
            )
            return Finding(
                "failed",
                None,
                agreed + 1,
                f"The condition is {claimed}, but the integral {found}{describe(values)}.",
            )
        agreed += 1
    return (
        Finding("passed", None, agreed)
        if 4 * agreed > 3 * len(seen)
        else Finding("inconclusive", detail=trouble)
    )


def check_order(step: Step, count: int) -> Finding:
    (approach,) = step.approaches
    x: Symbol = approach.variable
    others = sp.Tuple(
        *step.domain.ordered(
            free(sp.Tuple(step.left, step.expression, approach.point, step.conditions)) - {x}
        )
    )
    aggregates = [a for a in subexpressions(step.left, sp.Expr) if isinstance(a, Aggregate)]
    agreed, trouble = 0, "No point meets the conditions."
    for values in islice(
        draws(
            step.domain,
            sp.Tuple(others, *(a.xreplace({x: 1}) for a in aggregates)),
            step.conditions,
        ),
        2 * count,
    ):
        try:
            point = Point(values, 15)
            logs = _logs(step.left, approach, point)
            if (
                step.expression != 0 and 1e300 < abs(logs[3]) < point.ctx.inf
            ):  # too large to subtract, so compare them
                logs = [
                    0,
                    0,
                    0,
                    point.ctx.ln(abs(logs[3] / _logs(step.expression, approach, point)[3])),
                ]
            elif step.expression != 0:
                logs = _logs(
                    Factors(step.left, Raised(step.expression, sp.S.NegativeOne)), approach, point
                )
        except NoValueError as error:
            trouble = f"No value: {error}{describe(values)}."
            continue
        first, last = abs(logs[2] - logs[1]), abs(logs[3] - logs[2])
        settled = (
            logs[3] == point.ctx.ninf
            if step.expression == 0
            else last < 1e-6 or last < 0.75 * first
        )
        if not settled:
            if last < 0.03 or not point.ctx.isfinite(last):
                trouble = f"The ratio of the sides settles too slowly{describe(values)}."
                continue
            return Finding(
                "failed",
                None,
                agreed + 1,
                f"The ratio of the sides does not settle{describe(values)}.",
            )
        agreed += 1
        if agreed == count:
            break
    return Finding("passed", None, agreed) if agreed else Finding("inconclusive", detail=trouble)
