"""Checks that f ≍ g as a variable nears a place, by watching log|f/g| settle.

The other symbols take seeded values, and the variable goes to distances of e^-30 to e^-240, and
much nearer if the ratio still moves. The calculus found g by series, and only values are used here.
"""

import math
from itertools import islice

import sympy as sp
from sympy import S

from symprior.checking.convergence import DIGITS
from symprior.checking.growth import STRETCHES, logs_towards
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, passed
from symprior.core.nodes import Aggregate, Factors, Raised, free
from symprior.core.parts import subexpressions
from symprior.core.steps import Step
from symprior.evaluation.points.draws import Values, describe, draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number

# For the logarithm of the ratio, from one depth to the next.
_STILL = 1e-6
_SLOWING = 0.75  # as a share of its move before
_PLAINLY_MOVING = 0.03
_VAST = 1e300  # a logarithm that is too large to subtract


def check_order(step: Step, count: int) -> Finding:
    agreed = 0
    trouble = NO_POINT
    for values in islice(draws(step.domain, _held(step), step.conditions), 2 * count):
        drifts = _drifts(step, values)
        if drifts and drifts[-1] == 0:
            agreed += 1
        elif drifts and _PLAINLY_MOVING < drifts[0] < math.inf:
            return failed("The ratio of the sides does not settle", values, agreed + 1)
        else:
            trouble = f"The ratio of the sides settles too slowly{describe(values)}."
        if agreed == count:
            break
    if agreed:
        return passed(agreed)
    return inconclusive(trouble)


def _held(step: Step) -> sp.Tuple:
    """What needs a value: the symbols but the one that moves, and the observations."""
    (approach,) = step.approaches
    x = approach.variable
    symbols = free(sp.Tuple(step.left, step.expression, approach.point, step.conditions)) - {x}
    aggregates = [node.xreplace({x: 1}) for node in subexpressions(step.left, Aggregate)]
    return sp.Tuple(sp.Tuple(*step.domain.ordered(symbols)), *aggregates)


def _drifts(step: Step, values: Values) -> list[Number]:
    """At each stretch that has values, up to the first at which the ratio settles."""
    drifts = []
    for stretch in STRETCHES:
        try:
            drifts.append(_drift(step, Point(values, DIGITS), stretch))
        except NoValueError:
            continue
        if drifts[-1] == 0:
            break
    return drifts


def _drift(step: Step, point: Point, stretch: int) -> Number:
    """How far the log of the ratio of the sides still moves, or 0 if it is settling."""
    (approach,) = step.approaches
    ctx = point.ctx
    *_, before, deepest = logs_towards(step.left, approach, point, stretch)
    if step.expression == 0:
        if deepest == ctx.ninf:
            return 0
        return abs(deepest - before) or math.inf
    if _VAST < abs(deepest) < ctx.inf:  # compare the logarithms themselves
        *_, claimed = logs_towards(step.expression, approach, point, stretch)
        miss = abs(ctx.ln(abs(deepest / claimed)))
        if miss < _STILL:
            return 0
        return miss
    ratio = Factors(step.left, Raised(step.expression, S.NegativeOne))
    logs = logs_towards(ratio, approach, point, stretch)
    earlier, last = abs(logs[2] - logs[1]), abs(logs[3] - logs[2])
    if last < _STILL or last < _SLOWING * earlier:
        return 0
    if not ctx.isfinite(last):
        return math.inf
    return last
