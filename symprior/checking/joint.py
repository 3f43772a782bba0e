"""Numerical evidence for where an integral in several variables is finite."""

from functools import partial
from itertools import islice
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.checking.growth import diverges_somewhere, near_boundaries
from symprior.checking.report import Finding
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError
from symprior.core.nodes import Expectation, free
from symprior.core.ranges import Range
from symprior.core.steps import Step
from symprior.evaluation.arrays.gauss import DOUBLE, TRIPLE, integrate
from symprior.evaluation.points.draws import Values, describe, draws
from symprior.evaluation.precise.integrals import parts
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.rows import PointRows
from symprior.special.certified import NoValueError

_POINTS = 8
_SECONDS = 1.0  # for a point, as the steps have been through each variable already


def check_joint_convergence(step: Step, *, is_sole_check: bool = False) -> Finding:
    """The left side is an Expectation of 1. A sole check has no time limit of its own."""
    places = list(near_boundaries(step, sp.Tuple(step.left, step.expression), 1))
    agreed = 0
    for values in places[:: 1 + len(places) // _POINTS]:
        try:
            claimed = Point(values, 15).holds(step.expression)
            look = partial(_is_finite, step.left, values, step.domain, is_sole_check)
            seen = look() if is_sole_check else limits.within(_SECONDS, look)
        except NoValueError:
            continue
        except TimeLimitError:
            break
        if seen is not None and seen != claimed:
            found = "converges" if seen else "diverges"
            words = f"The condition is {claimed}, but the integral {found}{describe(values)}."
            return Finding("failed", None, agreed + 1, words)
        agreed += seen is not None
    return Finding("passed", None, agreed) if agreed else Finding("inconclusive")


def _is_finite(total: Expectation, values: Values, domain: Domain, thorough: bool) -> bool | None:
    verdicts = []
    for group in _groups(total):
        try:
            verdicts.append(_group_is_finite(*group, values, domain, thorough))
        except NoValueError:
            verdicts.append(None)
    if False in verdicts:
        return False
    return None if None in verdicts else True


def _groups(total: Expectation) -> list[tuple[Expr, list[Any]]]:
    """The factors and limits, in sets that share no variable."""
    factors, variables = sp.Mul.make_args(total.args[1]), {limit[0] for limit in total.limits}
    sets: list[set[sp.Symbol]] = []
    for part in (*factors, *total.limits):
        own = set(free(part) & variables)
        sets = [s for s in sets if not s & own] + [own.union(*(s for s in sets if s & own))]
    return [
        (sp.Mul(*(f for f in factors if free(f) & s)), [lim for lim in total.limits if lim[0] in s])
        for s in sets
        if s
    ]


def _group_is_finite(
    f: Expr, group: list[Any], values: Values, domain: Domain, thorough: bool
) -> bool | None:
    *outer, last = group
    if not outer:
        return not diverges_somewhere(Expectation(S.One, f, last), Point(values, 15))
    if len(group) == 2 or (len(group) == 3 and thorough):
        integrand, limit, _ = parts(Expectation(S.One, f, *group))
        care = DOUBLE if len(group) == 2 else TRIPLE
        totals = integrate(PointRows([Point(values, 12)]), integrand, limit, care)
        if totals.value[0, 0] > 0:
            return True
    # A line along which the integral diverges settles it, if that is not one line by chance.
    inside = domain.with_ranges({x: Range(a, b, bool(whole)) for x, a, b, whole, _ in outer})
    others = sp.Tuple(*(limit[0] for limit in outer))
    lines = [Point(each, 15) for each in islice(draws(inside, others, given=values), 2)]
    if lines and all(diverges_somewhere(Expectation(S.One, f, last), line) for line in lines):
        return False
    return None
