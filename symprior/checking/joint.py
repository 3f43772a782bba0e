"""Checks a condition for an integral in several variables to be finite.

It is tried at a few seeded points, and on and beside its boundaries. The integrand is split into
groups that share no variable. A group is finite if quadrature over all its variables settles, and
infinite if it diverges along two seeded lines. The calculus integrates one variable after another
in closed form, and none of those forms is used here.
"""

from functools import partial
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.convergence import DIGITS, divergence
from symprior.checking.points import near_boundaries
from symprior.checking.report import Finding, failed, inconclusive, passed
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError
from symprior.core.nodes import Expectation, bound, free
from symprior.core.ranges import Range
from symprior.core.steps import Step
from symprior.evaluation.points.draws import Values, draws
from symprior.evaluation.precise.integrals import parts
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.point_rows import PointRows
from symprior.evaluation.quadrature.gauss import DOUBLE, TRIPLE, integrate
from symprior.special.certified import NoValueError

_POINTS = 8
_SECONDS = 1.0  # for a point, as the steps have been through each variable already
_LINES = 2


class _Group(NamedTuple):
    integrand: Expr
    limits: list[sp.Tuple]


def check_joint_convergence(step: Step, *, is_sole_check: bool = False) -> Finding:
    """The left side is an Expectation of 1. A sole check has no time limit of its own."""
    places = list(near_boundaries(step, sp.Tuple(step.left, step.expression), 1))
    agreed = 0
    for values in places[:: 1 + len(places) // _POINTS]:
        look = partial(_is_finite, step.left, values, step.domain, thorough=is_sole_check)
        try:
            claimed = Point(values, DIGITS).holds(step.expression)
            is_finite = look() if is_sole_check else limits.within(_SECONDS, look)
        except NoValueError:
            continue
        except TimeLimitError:
            break
        if is_finite is None:
            continue
        if is_finite != claimed:
            behaviour = "converges" if is_finite else "diverges"
            words = f"The condition is {claimed}, but the integral {behaviour}"
            return failed(words, values, agreed + 1)
        agreed += 1
    if agreed:
        return passed(agreed)
    return inconclusive()


def _is_finite(total: Expectation, values: Values, domain: Domain, thorough: bool) -> bool | None:
    """None if it could not be told."""
    answers = []
    for group in _groups(total):
        try:
            answers.append(_group_is_finite(group, values, domain, thorough))
        except NoValueError:
            answers.append(None)
    if False in answers:
        return False
    if None in answers:
        return None
    return True


def _groups(total: Expectation) -> list[_Group]:
    """The factors and limits, in sets that share no variable."""
    factors = sp.Mul.make_args(total.density)
    variables = set(bound(total))
    linked: list[set[Symbol]] = []
    for part in (*factors, *total.limits):
        own = set(free(part) & variables)
        merged = own.union(*(other for other in linked if other & own))
        linked = [*(other for other in linked if not other & own), merged]
    groups = []
    for symbols in filter(None, linked):
        integrand = sp.Mul(*(f for f in factors if free(f) & symbols))
        groups.append(_Group(integrand, [limit for limit in total.limits if limit[0] in symbols]))
    return groups


def _group_is_finite(group: _Group, values: Values, domain: Domain, thorough: bool) -> bool | None:
    *outer, last = group.limits
    innermost = Expectation(S.One, group.integrand, last)
    if not outer:
        return divergence(innermost, Point(values, DIGITS)) is None
    is_affordable = len(outer) == 1 or (len(outer) == 2 and thorough)
    if is_affordable and _settles(group, values):
        return True
    # A line along which the integral diverges settles it, if that is not one line by chance.
    inside = domain.with_ranges({x: Range(a, b, bool(whole)) for x, a, b, whole, _ in outer})
    others = sp.Tuple(*(limit[0] for limit in outer))
    lines = list(islice(draws(inside, others, given=values), _LINES))
    if lines and all(divergence(innermost, Point(line, DIGITS)) for line in lines):
        return False
    return None


def _settles(group: _Group, values: Values) -> bool:
    """Whether quadrature in floats gives it a positive value."""
    integrand, limit, _ = parts(Expectation(S.One, group.integrand, *group.limits))
    care = DOUBLE if len(group.limits) == 2 else TRIPLE
    totals = integrate(PointRows([Point(values, 12)]), integrand, limit, care)
    return bool(totals.value[0, 0] > 0)
