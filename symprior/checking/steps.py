"""Holds each step of a derivation against its values at seeded points of its own domain.

For "=" the sides must agree, for "≈" they must agree as far as the decimal is printed, and for "∝"
their ratio must be positive and the same at four values of the variables. The sides are the very
trees that are printed. Their integrals, sums and derivatives are taken numerically, so the rule
that made the step plays no part. What ties the steps to the input is in `definitions`.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import mpmath
import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.checking.convergence import check_convergence
from symprior.checking.equations import FLOAT_DIGITS, Match, Sides, agreement, compared, settled
from symprior.checking.estimates import has_estimate, plant_integrals
from symprior.checking.nesting import depth, integrals_in
from symprior.checking.orders import check_order
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, no_value, passed
from symprior.core.nodes import Aggregate, Shown, free
from symprior.core.records import record
from symprior.core.steps import Step
from symprior.core.symbols import is_indexed
from symprior.evaluation.points.draws import Values, draws, needed
from symprior.evaluation.points.moderation import Reach
from symprior.evaluation.precise.point import Point
from symprior.evaluation.quadrature.integrands import dimensions
from symprior.special.certified import NoValueError, Number

_EQUATIONS = ("=", "∝", "≈")
_MOST_TRIES = 40  # points for one step
_TRIES_IN_FLOATS = 6
_RATIOS = 4
_TRIES_FOR_RATIOS = 30
_GUARD = 2  # digits carried beyond those that are compared


@record
class Effort:
    digits: int
    points: int
    nested_digits: int  # for an integral inside an integral, whose cost grows as the square
    floats_first: bool  # mpmath then integrates only to settle a doubt

    def digits_for(self, step: Step) -> int:
        digits = self.digits
        if depth(_both(step)) > 1:
            digits = self.nested_digits
        return min(digits, step.digits or digits)

    def points_for(self, step: Step) -> int:
        nesting = depth(_both(step))
        if nesting > 2 or (nesting > 1 and self.floats_first):
            return 1
        return self.points


QUICK = Effort(digits=10, points=2, nested_digits=6, floats_first=True)
FULL = Effort(digits=20, points=3, nested_digits=8, floats_first=False)


class Checker:
    """Steps that share a domain are checked at the same points, so they share their integrals."""

    def __init__(self, steps: Sequence[Step], effort: Effort) -> None:
        self.steps = [step for step in steps if not _says_nothing(step)]
        self.effort = effort
        self._draws: dict[Hashable, tuple[list[Values], Iterator[Values]]] = {}
        self._points: dict[Hashable, Point] = {}
        self._float_points: dict[Hashable, Point] = {}

    def findings(self) -> Iterator[Finding]:
        for step in self.steps:
            if step.relation == "⇔":
                finding = check_convergence(step, self.effort.points)
            elif step.relation == "≍":
                finding = check_order(step, self.effort.points)
            else:
                finding = self._check_equation(step)
            yield replace(finding, subject=step)

    def _check_equation(self, step: Step) -> Finding:
        digits = self.effort.digits_for(step)
        wanted = self.effort.points_for(step)
        scores: list[float] = []
        troubles = []
        for values, relevant in _distinct(self._easiest_first(step), step):
            try:
                sides = self._at(step, values, digits)
            except NoValueError as error:
                troubles.append(no_value(error, relevant))
                if len(troubles) > 3 + 2 * len(scores):
                    break
                continue
            if sides.differ:
                what = "ratios of the sides" if step.relation == "∝" else "sides"
                words = f"The {what} are {sides.in_words()}"
                return failed(words, relevant, len(scores) + 1, sides.whole_digits)
            scores.append(_score(sides, digits))
            if len(scores) == wanted:
                break
        if not scores:
            return inconclusive(next(iter(troubles), NO_POINT))
        if step.relation == "≈":
            return passed(len(scores))
        return passed(len(scores), int(min(scores)))

    # The sides at one point.

    def _at(self, step: Step, values: Values, digits: int) -> Sides:
        """For a matrix, the sides of its worst entry."""
        further = 4 if depth(_both(step)) > 1 else 14
        coarse, fine = self._point(values, digits + _GUARD), self._point(values, digits + further)
        if step.relation == "∝":
            sides = _ratios(step, coarse, digits)
            if sides.agree:
                return sides
            return _ratios(step, fine, digits)
        stated = step.expression
        rounding = 0
        if step.relation == "≈":
            rounding = _half_a_unit(stated)
            stated = sp.Float(str(stated), 30)
        each_entry = [
            self._in_floats(step, values, left, right, digits, rounding)
            or settled(coarse, fine, left, right, digits, rounding)
            for left, right in _entries(step.left, stated)
        ]
        return min(each_entry, key=lambda sides: (not sides.differ, sides.digits))

    def _in_floats(
        self, step: Step, values: Values, left: Expr, right: Expr, digits: int, rounding: Number
    ) -> Sides | None:
        """The sides, if floats leave no doubt that mpmath could settle."""
        count = dimensions(_both(step))
        nesting = depth(_both(step))
        if not count or not (self.effort.floats_first or nesting > 2):
            return None
        try:
            point = self._float_point(step, values)
            sides = compared(point, left, right, min(digits, FLOAT_DIGITS), rounding)
        except NoValueError:
            return None
        if sides.agree or nesting > 3:
            return sides
        is_zero = not (sides.left or sides.right) or 0 in (left, right)
        if sides.match is Match.WITHIN_ERROR and (count > 2 or is_zero):
            return sides
        return None

    # The points.

    def _alike(self, step: Step) -> list[Step]:
        """The equations on the same domain."""
        setting = _setting(step)
        return [s for s in self.steps if _setting(s) == setting and s.relation in _EQUATIONS]

    def _candidates(self, step: Step) -> Iterator[Values]:
        """The same points for all the steps that are alike, drawn as they are needed."""
        setting = _setting(step)
        if setting not in self._draws:
            held = [e for s in self._alike(step) for e in (s.left, s.expression, *s.variables)]
            self._draws[setting] = [], draws(step.domain, sp.Tuple(*held), step.conditions)
        drawn, more = self._draws[setting]
        for k in range(_MOST_TRIES):
            if k == len(drawn):
                values = next(more, None)
                if values is None:
                    return
                drawn.append(values)
            yield drawn[k]

    def _easiest_first(self, step: Step) -> Iterator[Values]:
        """Where floats do not settle, mpmath is slow, so such points wait for a few others."""
        candidates = self._candidates(step)
        nodes = integrals_in(_both(step))
        if nodes:
            candidates = Reach(_both(step), step.domain, step.conditions).each(candidates)
        waiting = []
        if nodes and self.effort.floats_first and step.relation != "∝":
            for values in islice(candidates, _TRIES_IN_FLOATS):
                point = self._float_point(step, values)
                if all(has_estimate(point, node) for node in nodes):
                    yield values
                else:
                    waiting.append(values)
        yield from chain(waiting, candidates)

    def _point(self, values: Values, digits: int) -> Point:
        key = (tuple(values.items()), digits)
        if key not in self._points:
            self._points[key] = Point(values, digits)
        return self._points[key]

    def _float_point(self, step: Step, values: Values) -> Point:
        """A point whose integrals are taken in floats: single ones for several steps at once."""

        def key(values: Values) -> Hashable:
            return _setting(step), tuple(values.items())

        if key(values) not in self._float_points:
            batch = list(islice(self._candidates(step), self.effort.points))
            if values not in batch:
                batch = [values]
            points = [Point(each, self.effort.digits + _GUARD) for each in batch]
            sides = [_both(s) for s in self._alike(step) if s.relation != "∝"]
            plant_integrals(points, [both for both in sides if dimensions(both) == 1])
            self._float_points.update(zip(map(key, batch), points, strict=True))
        point = self._float_points[key(values)]
        plant_integrals([point], [_both(step)])
        return point


def _both(step: Step) -> sp.Tuple:
    return sp.Tuple(step.left, step.expression)


def _setting(step: Step) -> Hashable:
    return step.domain, step.conditions


def _says_nothing(step: Step) -> bool:
    """Whether it only gives a name, so that there is nothing to pass."""
    is_definition = isinstance(step.left, Shown) and step.left.body == step.expression
    is_of_a_trial = step.relation == "≍" and not step.approaches  # `windows` checks those
    return step.relation == "~" or is_of_a_trial or (is_definition and step.relation in _EQUATIONS)


def _distinct(candidates: Iterator[Values], step: Step) -> Iterator[tuple[Values, Values]]:
    """The points that differ in the symbols which this step uses, each with the values of those."""
    both = _both(step)
    observed = {x for node in both.atoms(Aggregate) for x in node.atoms(Symbol) if is_indexed(x)}
    used = needed(step.domain, free(both) | observed)
    seen = []
    for values in candidates:
        relevant = {x: values[x] for x in used if x in values}
        if relevant not in seen:
            seen.append(relevant)
            yield values, relevant
        if not used:
            return


def _entries(left: Basic, right: Basic) -> list[tuple[Expr, Expr]]:
    if not isinstance(right, sp.MatrixBase):
        return [(left, right)]
    if isinstance(left, Shown):
        left = left.body
    return list(zip(left, right, strict=True))


def _score(sides: Sides, digits: int) -> float:
    """The digits of agreement to report. A zero has none of its own."""
    if not (sides.left and sides.right):
        return digits
    return min(sides.digits, digits + _GUARD)


def _half_a_unit(decimal: sp.Float) -> Number:
    """In the last place that is printed."""
    mantissa, _, exponent = str(decimal).partition("e")
    _, _, places = mantissa.partition(".")
    return 0.5001 * mpmath.mpf(10) ** (int(exponent or 0) - len(places))


def _ratios(step: Step, point: Point, digits: int) -> Sides:
    """The ratio of the sides here, and the most unlike it at other values of the variables."""
    ratios = list(islice(_ratios_from(step, point), _RATIOS))
    if not any(0 < abs(ratio) < math.inf for ratio in ratios):
        raise NoValueError("a side vanishes")  # as a determinant does with too few observations
    first = ratios[0]
    worst = min(ratios, key=lambda ratio: agreement(first, ratio))
    shared = agreement(first, worst) if 0 < first < math.inf else 0
    if shared >= digits:
        return Sides(Match.AGREE, shared, first, worst)
    return Sides(Match.DIFFER, shared, first, worst)


def _ratios_from(step: Step, point: Point) -> Iterator[Number]:
    """At the point, and as the variables move, wherever a side is not 0."""
    values = dict(point.values)
    held = {x: value for x, value in values.items() if x not in step.variables}
    variables = sp.Tuple(*step.variables)
    moves = draws(step.domain, variables, step.conditions, seed=len(str(values)), given=held)
    places = (point.at({x: moved[x] for x in step.variables}) for moved in moves)
    for place in chain([point], islice(places, _TRIES_FOR_RATIOS)):
        left, right = place(step.left), place(step.expression)
        if right:
            yield left / right
        elif left:
            yield place.ctx.inf
