"""Checks a condition for an integral or a sum in one variable to converge.

It is tried at seeded points, and on and beside its boundaries. At each, the growth of the integrand
is fitted at both ends of the range, and on both sides of each place inside where it may blow up.
Those places are found afresh from the integrand with numbers in it, so one that the calculus has
missed is still looked at. The step's own places only add to them.
"""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.checking.growth import STRETCHES, is_integrable, logs_towards
from symprior.checking.points import near_boundaries
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, no_value, passed
from symprior.core.building import substitute
from symprior.core.nodes import Aggregate, Shown, free
from symprior.core.parts import split
from symprior.core.ranges import Approach
from symprior.core.steps import Step
from symprior.core.typed_form import typed
from symprior.evaluation.points.draws import Values
from symprior.evaluation.precise.base import Offset
from symprior.evaluation.precise.cuts import by_formula, in_order, without_formula
from symprior.evaluation.precise.integrals import parts
from symprior.evaluation.precise.peaks_and_edges import Survey
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

DIGITS = 15  # at which growth is fitted
_SAME_PLACE = 12  # digits
_NO_GROWTH = 1e-9  # of a logarithm


def check_convergence(step: Step, count: int) -> Finding:
    """It passes if no point contradicts it, and most could be decided."""
    total = _without_name(step.left)
    seen: list[Values] = []
    agreed = 0
    trouble = NO_POINT
    for values in near_boundaries(step, sp.Tuple(total, step.expression), count):
        point = Point(values, DIGITS)
        if values in seen or _vanishes(total, point):
            continue
        seen.append(values)
        try:
            claimed = point.holds(step.expression)
            culprit = divergence(total, point, step.approaches, expects_none=claimed)
        except NoValueError as error:
            trouble = no_value(error, values)
            continue
        if claimed and culprit:
            words = f"The condition is True, but the integral diverges {in_words(culprit)}"
            return failed(words, values, agreed + 1)
        if not claimed and not culprit:
            return failed("The condition is False, but the integral converges", values, agreed + 1)
        agreed += 1
    if 2 * agreed > len(seen):
        return passed(agreed)
    return inconclusive(trouble)


def in_words(approach: Approach) -> str:
    return f"as {approach.variable} → {typed(approach.point)}"


def _without_name(expr: Expr) -> Expr:
    if isinstance(expr, Shown):
        return expr.body
    return expr


def _vanishes(total: Expr, point: Point) -> bool:
    """Whether a constant factor is zero here, which leaves no density to speak of."""
    f, (x, *_), _ = parts(total)
    constant, _ = split(_without_name(f), x)
    try:
        return bool(point(constant) == 0)
    except NoValueError:
        return False


def divergence(
    total: Expr, point: Point, claimed: tuple[Approach, ...] = (), expects_none: bool = True
) -> Approach | None:
    """A place at which the integral or sum is seen to diverge, or None if it converges.

    It looks ever further out before it contradicts what is expected.
    """
    contrary = []
    trouble = NoValueError("the growth could not be fitted")
    for stretch in STRETCHES:
        try:
            culprit = _divergence_at(total, point, claimed, stretch)
        except NoValueError as error:
            trouble = error
            continue
        if (culprit is None) == expects_none:
            return culprit
        contrary.append(culprit)
    if not contrary:
        raise trouble
    return contrary[0]


def _divergence_at(
    total: Expr, point: Point, claimed: tuple[Approach, ...], stretch: int
) -> Approach | None:
    f, (x, lower, upper, integer), _ = parts(total)
    inner = _critical_places(f, x, lower, upper, point)
    for approach in claimed:
        inner = _with_exact(approach.point, inner, lower, upper, point)
    approaches = [
        Approach(x, lower, 1),
        *(Approach(x, place, side) for place in inner for side in (-1, 1)),
        Approach(x, upper, -1),
    ]
    for approach in approaches:
        if integer and not approach.point.is_infinite:
            if _is_undefined_term(f, approach, point):
                return approach
        elif not is_integrable(f, approach, point, stretch):
            return approach
    return None


def _critical_places(f: Expr, x: Symbol, lower: Expr, upper: Expr, point: Point) -> list[Expr]:
    """Those inside the range: by formula where there is one, and else by bisection."""
    places = by_formula(point, f, x)
    for base, is_kink in without_formula(f, x):
        if is_kink:
            continue
        held = sp.Tuple(base, lower, upper)
        stands_alone = _stands_alone(held, point)
        used = held.atoms(Symbol) if stands_alone else point.values
        values = tuple((s, value) for s, value in point.values.items() if s in used)
        places += _zeros(base, (x, lower, upper, False), values)
        if stands_alone:  # x⁴ + a² has a zero at a = 0, with no change of sign
            plain = substitute(base, dict(values))
            places += by_formula(point, sp.Pow(plain, -1, evaluate=False), x)
    inner = in_order(point, places, lower, upper)[1:-1]
    return [place for place in inner if not _is_an_end(place, (lower, upper), point)]


def _is_an_end(place: Expr, ends: tuple[Expr, Expr], point: Point) -> bool:
    """An end that is spelt another way may be rounded into the range."""
    return any(point(place - end) == 0 for end in ends if not end.is_infinite)


def _stands_alone(expr: Basic, point: Point) -> bool:
    """Whether the values of its symbols are plain numbers, which need no other symbol."""
    values = [point.values[s] for s in free(expr) if s in point.values]
    return not expr.has(Aggregate) and all(isinstance(value, sp.Rational) for value in values)


@lru_cache(maxsize=500)
def _zeros(
    base: Expr, limit: tuple[Expr, ...], values: tuple[tuple[Symbol, Expr], ...]
) -> list[Expr]:
    return Survey(Point(dict(values), DIGITS), sp.Pow(base, -1, evaluate=False), limit).edges()


def _with_exact(
    exact: Expr, places: list[Expr], lower: Expr, upper: Expr, point: Point
) -> list[Expr]:
    """An exact place is better than the same one found by bisection."""

    def rounded(place: Expr) -> str:
        return str(point.ctx.nstr(point(place), _SAME_PLACE))

    try:
        if not point(lower) < point(exact) < point(upper):
            return places
        return [*(place for place in places if rounded(place) != rounded(exact)), exact]
    except NoValueError:
        return places


def _is_undefined_term(f: Expr, approach: Approach, point: Point) -> bool:
    """Whether a sum has a term at this place, and that has no finite value."""
    try:
        if not point.ctx.isint(point(approach.point)):
            return False
        term = point.at({approach.variable: Offset(approach.point, 0)})(f)
    except NoValueError:
        if _stays_bounded(f, approach, point):
            place = f"{approach.variable} = {typed(approach.point)}"
            raise NoValueError(f"the term at {place} is 0/0 or 0 · ∞") from None
        return True
    return not point.ctx.isfinite(term)


def _stays_bounded(f: Expr, approach: Approach, point: Point) -> bool:
    """Whether f is seen not to grow towards the place, so that it shows no divergence there."""
    try:
        *_, near, nearer = logs_towards(f, approach, point, stretch=1)
    except NoValueError:
        return False
    return bool(nearer <= near + _NO_GROWTH)
