"""Integral, Sum and Expectation nodes as numbers.

A range is cut at each kink, at each edge of an event, and between each two peaks, so that every
piece suits a rule for one smooth peak. Integrals inside one another are taken in floats, as far as
those have the digits.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Expr, S

from symprior.core.nodes import Aggregate, DataSum, Expectation, Factors, free
from symprior.evaluation.arrays.gauss import DOUBLE, SINGLE, TRIPLE, integrate, outermost
from symprior.evaluation.arrays.mesh import Mesher, refined
from symprior.evaluation.arrays.trees import dimensions
from symprior.evaluation.precise.cuts import (
    Offset,
    as_rational,
    by_formula,
    in_order,
    without_formula,
)
from symprior.evaluation.precise.quadrature import Estimate, Grid
from symprior.evaluation.precise.rows import PointRows, estimates
from symprior.evaluation.precise.summation import add_up
from symprior.evaluation.precise.survey import Survey
from symprior.special.certified import NoValueError, Number

if TYPE_CHECKING:
    from symprior.evaluation.precise.point import Point

FLOAT_DIGITS = 17  # up to so many, a multiple integral is taken in floats, and has about 11
_ROUGH_DIGITS = 12  # for so few, a double integral that floats cannot settle is not worth mpmath
_LISTED_TERMS = 1500


def value(point: "Point", node: Any) -> Number:
    varies = free(node) or node.has(Aggregate)
    found = estimate(point, node) if varies else constant(point, node)
    point.memo["estimate", node] = found
    return point.ctx.zero if abs(found.value) < found.error else found.value


@lru_cache(maxsize=200)
def _known(node: Any) -> dict[int, Estimate]:
    return {}


def constant(point: "Point", node: Any) -> Estimate:
    """An integral without symbols, such as a posterior's normaliser, is the same at every point."""
    known = _known(node)
    if known and node.has(DataSum):  # floats have no more digits to give
        known[point.digits] = known[max(known)]
    if max(known, default=0) < point.digits:
        known[point.digits] = estimate(point, node)
    found = known[min(digits for digits in known if digits >= point.digits)]
    return replace(found, value=point.ctx.mpf(found.value), mass=point.ctx.mpf(found.mass))


def estimate(point: "Point", node: Any) -> Estimate:
    f, limit, _ = parts(node)
    return with_atoms(point, node, _in_floats(point, node) or in_mpmath(point, f, limit))


def with_atoms(point: "Point", node: Any, found: Estimate) -> Estimate:
    f, (x, *_), atoms = parts(node)
    if not atoms:
        return found
    places = {point(atom): atom for atom in atoms}.values()  # masses that coincide count once
    return found.plus([point.at({x: Offset(atom, point.ctx.zero)})(f) for atom in places])


@lru_cache(maxsize=5000)
def parts(node: Any) -> tuple[Expr, tuple[Any, ...], tuple[Expr, ...]]:
    """The integrand, the outermost limit (x, lower, upper, integer), and its atoms."""
    if not isinstance(node, Expectation):
        return *outermost(node), ()
    body, weight, (*limit, integer, atoms), *inner = node.args
    if inner:
        f = Expectation(body, weight, *inner)
    else:
        f = weight if body == 1 else _Weighted(weight, body)
    return f, (*limit, bool(integer)), tuple(atoms)


class _Weighted(Factors):
    """weight · body, where the body need not have a value if the weight is 0."""


def weighted(point: "Point", expr: Expr) -> Number:
    weight, body = expr.args
    return point(weight) and point(weight) * point(body)


RULES = {**dict.fromkeys((sp.Integral, sp.Sum, Expectation), value), _Weighted: weighted}


def _in_floats(point: "Point", node: Any) -> Estimate | None:
    count = dimensions(node)
    is_over_data = node.has(DataSum)
    if not is_over_data and (count < 2 or point.digits > FLOAT_DIGITS):
        return None
    f, limit, _ = parts(node)
    if count > 3 and not limit[3]:
        raise NoValueError("an integral in four or more variables is out of reach")
    if count < 2:
        care = replace(SINGLE, tolerance=1e-11, negligible=1e-13, cells=4000)
    elif is_over_data:
        care = DOUBLE if count == 2 else TRIPLE
    elif count == 2:
        tolerance = max(10.0**-point.digits, 1e-11)
        care = replace(DOUBLE, tolerance=tolerance, negligible=tolerance / 100)
    else:
        care = TRIPLE
    ((found,),) = estimates(integrate(PointRows([point]), f, limit, care), [point])
    if (
        found is None
        and not limit[3]
        and (count > 2 or is_over_data or point.digits <= _ROUGH_DIGITS)
    ):
        raise NoValueError("the integral does not settle")
    return found


def in_mpmath(
    point: "Point", f: Expr, limit: tuple[Any, ...], mesher: Mesher = refined
) -> Estimate:
    x, lower, upper, integer = limit
    if point(lower) > point(upper) and not integer:
        found = in_mpmath(point, f, (x, upper, lower, integer), mesher)
        return replace(found, value=-found.value)
    if integer and point(upper) - point(lower) < 100:
        ends = int(point.ctx.ceil(point(lower))), int(point.ctx.floor(point(upper)))
        return _listed(point, f, limit, range(ends[0], ends[1] + 1))
    if point(lower) == point(upper):
        return _joined(point, [])
    survey = Survey(point, f, limit, mesher)
    if integer and (terms := survey.whole_numbers(_LISTED_TERMS)) is not None:
        return _listed(point, f, limit, terms)
    cuts = [*by_formula(point, f, x), *survey.edges(), *survey.valleys()]
    if mesher is not refined and without_formula(f, x):  # a scan can step over a narrow gap
        cuts += Survey(point, f, limit).edges()
    if integer:
        return _sum(point, f, limit, cuts, survey)
    try:
        found = _integral(point, f, limit, cuts, survey)
        if survey.agrees_with(found.value):
            return found
    except NoValueError:
        if not survey.has_settled:
            raise
    return _integral(point, f, limit, cuts + survey.grid_lines(), survey)


def _joined(point: "Point", found: list[Estimate]) -> Estimate:
    value, mass = (point.ctx.fsum(e.value for e in found), point.ctx.fsum(e.mass for e in found))
    return Estimate(value, mass, 10.0 ** (-0.9 * min(point.digits, 300)))


def _listed(point: "Point", f: Expr, limit: tuple[Any, ...], terms: Sequence[int]) -> Estimate:
    return _joined(point, []).plus([point.at({limit[0]: k})(f) for k in terms])


def _log_size(place: "Point", f: Expr) -> Number:
    try:
        return place.ctx.ln(abs(place(f))) if place(f) else place.log(f)
    except NoValueError:
        return place.log(f)


def _integral(
    point: "Point", f: Expr, limit: tuple[Any, ...], cuts: list[Expr], survey: Survey
) -> Estimate:
    x, lower, upper, _ = limit
    found = []
    for a, b in pairwise(in_order(point, cuts, lower, upper)):
        hints = survey.heaviest(a, b)
        if (
            hints is not None
            or not survey.has_settled
            or _was_overlooked(point, f, (x, a, b), survey)
        ):
            spared = -int(math.log10(100 * survey.share(a, b)))  # a light piece needs fewer digits
            digits = min(point.digits, max(point.digits - spared, 4))
            found.append(_one_peak(point, f, (x, a, b), hints or [], digits))
    return _joined(point, found)


def _was_overlooked(point: "Point", f: Expr, limit: tuple[Any, ...], survey: Survey) -> bool:
    """Whether a piece holds weight although it is too narrow for floats to have seen it."""
    x, a, b = limit
    if a.is_infinite or b.is_infinite:
        return False
    length = point(b - a)
    try:
        mass = abs(point.at({x: Offset(a, length / 2)})(f)) * length
    except NoValueError:
        return False
    return bool(mass > survey.mass * point.ctx.mpf(10) ** -point.digits)


def _one_peak(
    point: "Point", f: Expr, limit: tuple[Any, ...], hints: list[Expr], digits: int
) -> Estimate:
    (x, a, b), ctx = limit, point.ctx
    anchors = (a, b, S.Zero)
    finite = (ctx.isfinite(point(a)), ctx.isfinite(point(b)))
    start, end = (anchor if ctx.isfinite(point(anchor)) else S.Zero for anchor in (a, b))
    grid = Grid(
        ctx,
        finite,
        point(b - a) if all(finite) else ctx.inf,
        lambda side, offset: point.at({x: Offset(anchors[side], offset)}),
        lambda place: _log_size(place, f),
        [(point(hint - start), point(end - hint)) for hint in hints],
    )
    return grid.integrate(lambda place: place(f), digits)


def _sum(
    point: "Point", f: Expr, limit: tuple[Any, ...], cuts: list[Expr], survey: Survey
) -> Estimate:
    (x, lower, upper, _), ctx = limit, point.ctx

    @cache
    def whole(k: int) -> "Point":
        return point.at({x: k})

    def area(a: Number, b: Number) -> Estimate:
        return in_mpmath(point, f, (x, as_rational(a), as_rational(b), False))

    places = in_order(point, cuts, lower, upper)
    edges = [ctx.ceil(point(lower)) - 1, *(ctx.floor(point(c)) for c in places[1:])]
    found = [
        add_up(
            ctx,
            lambda k: whole(k)(f),
            lambda k: _log_size(whole(k), f),
            area,
            (a + 1, b),
            point.digits,
            [ctx.nint(point(hint)) for hint in survey.heaviest(*ends) or []],
        )
        for (a, b), ends in zip(pairwise(edges), pairwise(places), strict=True)
    ]
    return _joined(point, found)
