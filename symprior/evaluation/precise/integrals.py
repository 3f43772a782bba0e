"""Integral, Sum and Expectation nodes as numbers.

A range is cut at each kink, at each edge of an event, and between each two peaks, so that every
part suits a rule for one smooth peak. The `Survey` that finds those places also has a value of its
own, in floats. If the two disagree, the range is cut again, at every cell of the survey.

Integrals inside one another are taken in floats, as far as those have the digits.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from symprior.core.nodes import Aggregate, DataSum, Expectation, Factors, free
from symprior.evaluation.precise import in_floats
from symprior.evaluation.precise.base import BasePoint, Offset, Rule
from symprior.evaluation.precise.cuts import as_rational, by_formula, in_order, without_formula
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.peaks_and_edges import Survey
from symprior.evaluation.precise.summation import add_up
from symprior.evaluation.precise.trapezoid import Grid
from symprior.evaluation.quadrature.integrands import Limit, outermost
from symprior.evaluation.quadrature.mesh import Mesher, refined
from symprior.special.certified import NotRealError, NoValueError, Number

_SHORT_SUM = 100  # terms, which are added without a survey
_LISTED_TERMS = 1500  # that matter, up to which they are added one by one
_FEWEST_DIGITS = 4  # of a part, however light


class Parts(NamedTuple):
    integrand: Expr
    limit: Limit  # the outermost
    atoms: tuple[Expr, ...]  # the places of its point masses


class _Weighted(Factors):
    """weight · body, where the body need not have a value if the weight is 0."""


@lru_cache(maxsize=5000)
def parts(node: Expr) -> Parts:
    if not isinstance(node, Expectation):
        return Parts(*outermost(node), ())
    (x, lower, upper, integer, atoms), *inner = node.limits
    if inner:
        f = Expectation(node.body, node.density, *inner)
    elif node.body == 1:
        f = node.density
    else:
        f = _Weighted(node.density, node.body)
    return Parts(f, Limit(x, lower, upper, bool(integer)), tuple(atoms))


def _value(point: BasePoint, node: Expr) -> Number:
    """One that is smaller than its error is 0. The estimate is left in the point's memory."""
    varies = free(node) or node.has(Aggregate)
    total = estimate(point, node) if varies else constant(point, node)
    point.memo["estimate", node] = total
    if abs(total.value) < total.error:
        return point.ctx.zero
    return total.value


def _weighted(point: BasePoint, expr: _Weighted) -> Number:
    weight, body = expr.args
    if not point(weight):
        return point.ctx.zero
    return point(weight) * point(body)


RULES: dict[type, Rule] = {
    **dict.fromkeys((sp.Integral, sp.Sum, Expectation), _value),
    _Weighted: _weighted,
}


@lru_cache(maxsize=200)
def _known(node: Expr) -> dict[int, Estimate]:
    """Its estimates so far, by their digits."""
    return {}


def constant(point: BasePoint, node: Expr) -> Estimate:
    """An integral without symbols, such as a posterior's normaliser, is the same at every point."""
    known = _known(node)
    if known and node.has(DataSum):  # floats have no more digits to give
        known[point.digits] = known[max(known)]
    if max(known, default=0) < point.digits:
        known[point.digits] = estimate(point, node)
    nearest = known[min(digits for digits in known if digits >= point.digits)]
    return replace(nearest, value=point.ctx.mpf(nearest.value), mass=point.ctx.mpf(nearest.mass))


def estimate(point: BasePoint, node: Expr) -> Estimate:
    f, limit, _ = parts(node)
    spread = in_floats.integral(point, node, f, limit) or in_mpmath(point, f, limit)
    return with_atoms(point, node, spread)


def with_atoms(point: BasePoint, node: Expr, spread: Estimate) -> Estimate:
    """The integral over the range, plus the point masses."""
    f, limit, atoms = parts(node)
    if not atoms:
        return spread
    places = {point(atom): atom for atom in atoms}.values()  # masses that coincide count once
    return spread.plus([point.at({limit.x: Offset(atom, point.ctx.zero)})(f) for atom in places])


def in_mpmath(point: BasePoint, f: Expr, limit: Limit, mesher: Mesher = refined) -> Estimate:
    x, lower, upper, integer = limit
    if point(lower) > point(upper) and not integer:
        backwards = in_mpmath(point, f, Limit(x, upper, lower, integer), mesher)
        return replace(backwards, value=-backwards.value)
    if integer and point(upper) - point(lower) < _SHORT_SUM:
        first, last = int(point.ctx.ceil(point(lower))), int(point.ctx.floor(point(upper)))
        return _listed(point, f, limit, range(first, last + 1))
    if point(lower) == point(upper):
        return _joined(point, [])
    survey = Survey(point, f, limit, mesher)
    if integer:
        terms = survey.whole_numbers(_LISTED_TERMS)
        if terms is not None:
            return _listed(point, f, limit, terms)
    cuts = [*by_formula(point, f, x), *survey.edges(), *survey.valleys()]
    if mesher is not refined and without_formula(f, x):  # a scan can step over a narrow gap
        cuts += Survey(point, f, limit).edges()
    if integer:
        return _sum(point, f, limit, cuts, survey)
    try:
        total = _integral(point, f, limit, cuts, survey)
        if survey.agrees_with(total.value):
            return total
    except NoValueError:
        if not survey.has_settled:
            raise
    return _integral(point, f, limit, cuts + survey.grid_lines(), survey)


def _joined(point: BasePoint, summands: list[Estimate]) -> Estimate:
    value = point.ctx.fsum(each.value for each in summands)
    mass = point.ctx.fsum(each.mass for each in summands)
    return Estimate(value, mass, 10.0 ** (-0.9 * min(point.digits, 300)))


def _listed(point: BasePoint, f: Expr, limit: Limit, terms: Sequence[int]) -> Estimate:
    return _joined(point, []).plus([point.at({limit.x: k})(f) for k in terms])


def _log_size(place: BasePoint, f: Expr) -> Number:
    """From the value where there is one, as the rule will need that anyway."""
    try:
        value = place(f)
    except NoValueError:
        return place.log(f)
    if value:
        return place.ctx.ln(abs(value))
    try:
        return place.log(f)  # it may only have underflowed
    except NotRealError:  # the logarithm of 0 log 0 is ∞ - ∞
        return place.ctx.ninf


def _integral(
    point: BasePoint, f: Expr, limit: Limit, cuts: list[Expr], survey: Survey
) -> Estimate:
    summands = []
    for a, b in pairwise(in_order(point, cuts, limit.lower, limit.upper)):
        part = limit._replace(lower=a, upper=b)
        hints = survey.heaviest(a, b)
        seems_empty = hints is None and survey.has_settled
        if seems_empty and not _was_overlooked(point, f, part, survey):
            continue
        spared = -int(math.log10(100 * survey.share(a, b)))  # a light part needs fewer digits
        digits = min(point.digits, max(point.digits - spared, _FEWEST_DIGITS))
        summands.append(_one_peak(point, f, part, hints or [], digits))
    return _joined(point, summands)


def _was_overlooked(point: BasePoint, f: Expr, part: Limit, survey: Survey) -> bool:
    """Whether a part holds weight although it is too narrow for floats to have seen it."""
    x, a, b, _ = part
    if a.is_infinite or b.is_infinite:
        return False
    length = point(b - a)
    try:
        mass = abs(point.at({x: Offset(a, length / 2)})(f)) * length
    except NoValueError:
        return False
    return bool(mass > survey.mass * point.ctx.mpf(10) ** -point.digits)


def _one_peak(point: BasePoint, f: Expr, part: Limit, hints: list[Expr], digits: int) -> Estimate:
    x, a, b, _ = part
    ctx = point.ctx
    anchors = (a, b, S.Zero)
    finite = (ctx.isfinite(point(a)), ctx.isfinite(point(b)))
    start, end = (anchor if ctx.isfinite(point(anchor)) else S.Zero for anchor in (a, b))
    grid = Grid(
        ctx,
        finite,
        length=point(b - a) if all(finite) else ctx.inf,
        place=lambda side, offset: point.at({x: Offset(anchors[side], offset)}),
        log_guide=lambda place: _log_size(place, f),
        hints=[(point(hint - start), point(end - hint)) for hint in hints],
    )
    return grid.integrate(lambda place: place(f), digits)


def _sum(point: BasePoint, f: Expr, limit: Limit, cuts: list[Expr], survey: Survey) -> Estimate:
    x, lower, upper, _ = limit
    ctx = point.ctx

    @cache
    def at(k: int) -> BasePoint:
        return point.at({x: k})

    def term(k: int) -> Number:
        return at(k)(f)

    def log_size(k: int) -> Number:
        return _log_size(at(k), f)

    def area(a: Number, b: Number) -> Estimate:
        return in_mpmath(point, f, Limit(x, as_rational(a), as_rational(b), False))

    summands = []
    first = ctx.ceil(point(lower))
    for a, b in pairwise(in_order(point, cuts, lower, upper)):
        last = ctx.floor(point(b))
        hints = [ctx.nint(point(hint)) for hint in survey.heaviest(a, b) or []]
        summands.append(add_up(ctx, term, log_size, area, (first, last), point.digits, hints))
        first = last + 1
    return _joined(point, summands)
