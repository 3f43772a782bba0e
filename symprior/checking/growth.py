"""Numerical evidence for orders of growth and for conditions of convergence.

With the variable at distance e^-L from a critical point, the logarithm of the integrand is fitted
to αL + β log L + c over large L. The signs of α and of β + 1 then say whether the integral
converges there. The critical points are found afresh, and no series is used.
"""

import math
import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, islice, pairwise, product
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.checking.report import Finding
from symprior.core.domain import as_signs
from symprior.core.expressions import linear, split, subexpressions, substitute, typed
from symprior.core.nodes import Aggregate, Factors, Raised, Shown, free
from symprior.core.ranges import Approach
from symprior.core.steps import Step
from symprior.core.symbols import is_indexed
from symprior.evaluation.points.draws import Values, admits, describe, draws
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.base import Offset
from symprior.evaluation.precise.cuts import by_formula, in_order, without_formula
from symprior.evaluation.precise.integrals import parts
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.survey import Survey
from symprior.special.certified import NoValueError, Number

_DEPTHS = (30, 60, 120, 240)
# With a shape of 0.001, the order of growth shows only much further out.
_STRETCHES = (1, 8, 2**12, 2**28, 2**48)


def is_moderate(point: Point, span: int = 1000) -> bool:
    """Whether each value, and its distance from a whole number, is 0 or within a span of 1."""
    for value in point.values.values():
        for each in value if isinstance(value, tuple) else [value]:
            if not isinstance(each, sp.Rational):
                continue
            from_whole = min(each.p % each.q, -each.p % each.q)
            if 0 < span * from_whole < each.q or abs(each.p) > span * each.q:
                return False
    return True


def _logs(f: Expr, approach: Approach, point: Point, stretch: int = 1) -> list[Number]:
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
        return [at(stretch * depth) for depth in _DEPTHS]
    except NoValueError as error:
        if stretch > 1 or "overflow" not in str(error):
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


def _converges(logs: list[Number], measure: int, stretch: int) -> bool:
    """Whether ∫ exp(logs + measure · L) dL converges, or NoValueError if the fit cannot tell."""
    ctx, depths = logs[0].context, [stretch * depth for depth in _DEPTHS]
    if not ctx.isfinite(logs[-1]):
        return bool(logs[-1] < 0)
    rises = [b - a + measure * depth for a, b, depth in zip(logs, logs[1:], depths, strict=False)]
    alphas = [(b - a) / depth for a, b, depth in zip(rises, rises[1:], depths, strict=False)]
    if abs(alphas[1]) > 4 * abs(alphas[1] - alphas[0]) + 1e-10 / stretch or abs(rises[-1]) > 40:
        if abs(rises[-1]) > 40:
            return bool(rises[-1] < 0)
        if alphas[1] * rises[-1] < 0 and abs(alphas[1] - alphas[0]) > 1e-3 * abs(alphas[1]):
            raise NoValueError("a correction such as x^(-1/200) has not died away")
        return bool(alphas[1] < 0)
    # Each rise is β log 2, plus what a further factor (log L)^γ adds.
    steps = [ctx.ln(ctx.ln(b) / ctx.ln(a)) for a, b in pairwise(depths)]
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


def _stands_alone(expr: sp.Basic, point: Point) -> bool:
    """Whether the values of its symbols are plain numbers, which need no other symbol."""
    values = [point.values[s] for s in free(expr) if s in point.values]
    return not expr.has(Aggregate) and all(isinstance(v, sp.Rational) for v in values)


@lru_cache(maxsize=500)
def _zeros(base: Expr, limit: tuple[Any, ...], values: tuple[Any, ...]) -> list[Expr]:
    return Survey(Point(dict(values), 15), sp.Pow(base, -1, evaluate=False), limit).edges()


def _divergence(
    total: Any, claimed: tuple[Approach, ...], point: Point, stretch: int
) -> Approach | None:
    """A point at which the integral or sum is seen to diverge."""
    f, (x, lower, upper, integer), _ = parts(total)
    inner = by_formula(point, f, x)
    for base in (base for base, is_kink in without_formula(f, x) if not is_kink):
        held = sp.Tuple(base, lower, upper)
        used = held.atoms(Symbol) if _stands_alone(held, point) else point.values
        values = tuple((s, v) for s, v in point.values.items() if s in used)
        inner += _zeros(base, (x, lower, upper, False), values)
        if _stands_alone(held, point):  # x⁴ + a² has a zero at a = 0, with no change of sign
            plain = substitute(base, dict(values))
            inner += by_formula(point, sp.Pow(plain, -1, evaluate=False), x)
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
        if integer and not approach.point.is_infinite:
            try:
                if point.ctx.isint(point(approach.point)) and not point.ctx.isfinite(
                    point.at({x: Offset(approach.point, 0)})(f)
                ):
                    return approach
            except NoValueError:
                return approach
        else:
            measure = 1 if approach.point.is_infinite else -1
            if not _converges(_logs(f, approach, point, stretch), measure, stretch):
                return approach
    return None


def _culprit(
    total: Any, claimed: tuple[Approach, ...], point: Point, converges: bool
) -> Approach | None:
    """As `_divergence`, looking ever further out before it contradicts what is expected."""
    seen, trouble = [], NoValueError("the growth could not be fitted")
    for stretch in _STRETCHES:
        try:
            seen.append(_divergence(total, claimed, point, stretch))
        except NoValueError as error:
            trouble = error
            continue
        if (seen[-1] is None) == converges:
            return seen[-1]
    if not seen:
        raise trouble
    return seen[0]


def diverges_somewhere(total: Any, point: Point) -> str:
    """Words for where an integral or sum in one variable diverges, or none if it converges."""
    found = _culprit(total, (), point, converges=True)
    return f"as {found.variable} → {typed(found.point)}" if found else ""


def near_boundaries(step: Step, symbols: sp.Tuple, count: int) -> Iterator[Values]:
    """Seeded points, and points on and beside each boundary of the condition and each pair."""
    bases = list(islice(draws(step.domain, symbols, step.conditions, wide=True), 2 * count))
    awkward = islice(probes(step.domain, symbols, step.conditions), 1, 6 * count, 2)
    bases += islice((values for values in awkward if is_moderate(Point(values))), 2 * count)
    yield from bases
    boundaries = []
    for test in subexpressions(sp.Tuple(step.expression), sp.Rel):
        difference = as_signs(test)[0]
        movable = [
            x
            for x in reversed(step.domain.ordered(free(difference)))
            if x not in step.domain.definitions and not is_indexed(x)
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
    for group in rng.sample(groups, min(len(groups), 4 * min(count, 3))):
        # One boundary may hide another, so a single one is tried from several points.
        starts = bases[: 2 * min(count, 2)] if len(group) == 1 else bases[:1]
        for base, sides in product(starts, product((-1, 0, 1), repeat=len(group))):
            values = dict(base)
            for (x, boundary), side in zip(group, sides, strict=True):
                others = {
                    s: v
                    for s, v in values.items()
                    if not isinstance(v, tuple) and s not in step.domain.definitions
                }
                values[x] = substitute(boundary, others) + side * (
                    1 if step.domain[x].integer else sp.Rational(1, 4)
                )
            if admits(step.domain, values, step.conditions):
                yield values


def _vanishes(total: Any, point: Point) -> bool:
    """Whether a constant factor is zero here, which leaves no density to speak of."""
    f, (x, *_), _ = parts(total)
    f = f.body if isinstance(f, Shown) else f
    try:
        return bool(point(split(f, x)[0]) == 0)
    except NoValueError:
        return False


def check_convergence(step: Step, count: int) -> Finding:
    total = step.left.body if isinstance(step.left, Shown) else step.left
    seen: list[Values] = []
    agreed, trouble = 0, "No point meets the conditions."
    for values in near_boundaries(step, sp.Tuple(total, step.expression), count):
        if values in seen:
            continue
        point = Point(values, 15)
        if _vanishes(total, point):
            continue
        seen.append(values)
        try:
            claimed = point.holds(step.expression)
            culprit = _culprit(total, step.approaches, point, claimed)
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
        if 2 * agreed > len(seen)
        else Finding("inconclusive", detail=trouble)
    )


def _drift(step: Step, point: Point, stretch: int) -> Number:
    """How far the log of the ratio of the sides still moves, or 0 if it is settling."""
    (approach,) = step.approaches
    logs = _logs(step.left, approach, point, stretch)
    if step.expression == 0:
        return 0 if logs[3] == point.ctx.ninf else abs(logs[3] - logs[2]) or math.inf
    if 1e300 < abs(logs[3]) < point.ctx.inf:  # too large to subtract, so compare them
        miss = abs(point.ctx.ln(abs(logs[3] / _logs(step.expression, approach, point, stretch)[3])))
        return 0 if miss < 1e-6 else miss
    ratio = Factors(step.left, Raised(step.expression, sp.S.NegativeOne))
    logs = _logs(ratio, approach, point, stretch)
    first, last = abs(logs[2] - logs[1]), abs(logs[3] - logs[2])
    if last < 1e-6 or last < 0.75 * first:
        return 0
    return last if point.ctx.isfinite(last) else math.inf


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
        drifts = []
        for stretch in _STRETCHES:
            try:
                drifts.append(_drift(step, Point(values, 15), stretch))
            except NoValueError as error:
                trouble = f"No value: {error}{describe(values)}."
                continue
            if not drifts[-1]:
                break
        if drifts and drifts[-1] and 0.03 < drifts[0] < math.inf:
            words = f"The ratio of the sides does not settle{describe(values)}."
            return Finding("failed", None, agreed + 1, words)
        if not drifts or drifts[-1]:
            trouble = f"The ratio of the sides settles too slowly{describe(values)}."
            continue
        agreed += 1
        if agreed == count:
            break
    return Finding("passed", None, agreed) if agreed else Finding("inconclusive", detail=trouble)
