"""Holds the numbers that users get from an open integral against a second, independent search.

Each integral that is left in a result is taken at one seeded point. The quadrature finds its peaks
by bounds. Here the range is scanned, or sampled if it has several variables. That can miss mass but
not invent it, so the quadrature must find at least as much.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import sympy as sp
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from symprior.checking.estimates import by_sampling
from symprior.checking.nesting import integrals_in
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, no_value, passed
from symprior.core.domain import Domain
from symprior.core.nodes import DataSum, free
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise import integrals
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.peaks_and_edges import Survey
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.point_rows import estimates
from symprior.evaluation.quadrature.integrands import dimensions
from symprior.evaluation.quadrature.mesh import scanned
from symprior.special.certified import NoValueError

_SUBJECT = "the quadrature of the result"
_TRIES = 4  # to find a point with a value
_MARGIN = 10  # times the errors of the two


def check_numbers(results: list[Basic], domain: Domain, conditions: Boolean) -> Iterator[Finding]:
    for node in integrals_in(sp.Tuple(*results)):
        yield replace(_check_integral(node, domain, conditions), subject=_SUBJECT)


def _check_integral(node: Expr, domain: Domain, conditions: Boolean) -> Finding:
    digits = 10 if dimensions(node) == 1 else 6
    trouble = NO_POINT
    for values in islice(draws(domain, node, conditions), _TRIES):
        point = Point(values, digits)
        try:
            given = _as_users_get_it(point, node)
            other = _second_search(point, node, given)
        except NoValueError as error:
            trouble = no_value(error, values)
            continue
        if other is None or not _exceeds(other, given):
            return passed(1)
        first, second = (point.ctx.nstr(each.value, 10) for each in (given, other))
        return failed(f"It gives {first}, but another search finds {second}", values, 1)
    return inconclusive(trouble)


def _as_users_get_it(point: Point, node: Expr) -> Estimate:
    if node.has(DataSum) and not free(node):  # too costly to do twice
        return integrals.constant(point, node)
    return integrals.estimate(point, node)


def _second_search(point: Point, node: Expr, given: Estimate) -> Estimate | None:
    if dimensions(node) > 1:
        return by_sampling(point, node)
    f, limit, _ = integrals.parts(node)
    _, lower, upper, _ = limit
    if not point(lower) < point(upper):
        return None
    ((other,),) = estimates(Survey(point, f, limit, scanned).totals, [point])
    if other and _exceeds(other, given):  # floats can be far out, so mpmath looks there too
        return integrals.in_mpmath(point, f, limit, scanned)
    return other


def _exceeds(other: Estimate, given: Estimate) -> bool:
    margin = _MARGIN * (other.error + given.error)
    return bool(other.mass > given.mass + margin and abs(other.value - given.value) > margin)
