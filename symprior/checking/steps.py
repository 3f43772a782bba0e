"""Holds each step of a derivation against its values at seeded points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import mpmath
import sympy as sp

from symprior.checking.equations import Sides, Verdict, agreement, compared, entries, settled
from symprior.checking.estimates import integrals_in, plant_integrals
from symprior.checking.growth import check_convergence, check_order
from symprior.checking.report import Finding
from symprior.core.expressions import subexpressions
from symprior.core.nodes import Aggregate, DataSum, Expectation, Shown, free
from symprior.core.steps import Step
from symprior.core.symbols import is_indexed
from symprior.evaluation.arrays.trees import dimensions
from symprior.evaluation.points.draws import Values, describe, draws, needed
from symprior.evaluation.points.reach import Reach
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

FLOAT_DIGITS = 8  # to which an integral in floats is held
_MOST_TRIES = 40


@dataclass(frozen=True)
class Effort:
    digits: int
    points: int
    nested_digits: int  # for an integral inside an integral, whose cost grows as the square
    floats_first: bool  # mpmath then integrates only to settle a doubt


QUICK = Effort(digits=10, points=2, nested_digits=6, floats_first=True)
FULL = Effort(digits=20, points=3, nested_digits=8, floats_first=False)


def depth(expr: Any) -> int:
    """How many integrals or long sums lie inside one another."""
    if isinstance(expr, Shown):
        return depth(expr.body)
    own = 0
    if isinstance(expr, Expectation | sp.Integral | sp.Sum):
        variables = {limit[0] for limit in expr.limits}
        counted = [
            isinstance(expr, sp.Sum) or (len(limit) > 3 and limit[3]) for limit in expr.limits
        ]
        own = sum(
            not (whole and not limit[2].is_infinite)
            for limit, whole in zip(expr.limits, counted, strict=True)
        )
        inner = [
            node
            for node in subexpressions(expr.args[0], sp.Integral, sp.Sum, Expectation)
            if free(node) & variables
        ]
        return own + max(map(depth, inner), default=int(own == 1 and expr.has(DataSum)))
    return max(map(depth, expr.args), default=0)


def says_nothing(step: Step) -> bool:
    """Whether it only gives a name, so that there is nothing to pass."""
    defined = isinstance(step.left, Shown) and step.left.body == step.expression
    return step.relation == "~" or (defined and step.relation in "=∝")


class Checker:
    """Steps that share a domain are checked at the same points, so they share their integrals."""

    def __init__(self, steps: Sequence[Step], effort: Effort) -> None:
        self.steps, self.effort = [step for step in steps if not says_nothing(step)], effort
        self._draws: dict[Any, tuple[list[Values], Iterator[Values]]] = {}
        self._points: dict[Any, Point] = {}

    def findings(self) -> Iterator[Finding]:
        for step in self.steps:
            if step.relation == "⇔":
                finding = check_convergence(step, self.effort.points)
            elif step.relation == "≍":
                finding = check_order(step, self.effort.points)
            else:
                finding = self._compare(step)
            yield replace(finding, subject=step)

    def _alike(self, step: Step) -> list[Step]:
        key = (step.domain, step.conditions)
        return [s for s in self.steps if (s.domain, s.conditions) == key and s.relation in "=∝≈"]

    def _candidates(self, step: Step) -> Iterator[Values]:
        key = (step.domain, step.conditions)
        if key not in self._draws:
            held = [e for s in self._alike(step) for e in (s.left, s.expression, *s.variables)]
            self._draws[key] = [], draws(step.domain, sp.Tuple(*held), step.conditions)
        drawn, more = self._draws[key]
        for k in range(_MOST_TRIES):
            if k == len(drawn):
                drawn += islice(more, 1)
            yield from drawn[k : k + 1]

    def _point(self, values: Values, digits: int) -> Point:
        key = (tuple(values.items()), digits)
        if key not in self._points:
            self._points[key] = Point(values, digits)
        return self._points[key]

    def _float_point(self, step: Step, values: Values) -> Point:
        """A point whose integrals are taken in floats: single ones for several steps at once."""
        key = (step.domain, step.conditions, tuple(values.items()))
        if key not in self._points:
            first = list(islice(self._candidates(step), self.effort.points))
            batch = first if values in first else [values]
            points = [Point(each, self.effort.digits + 2) for each in batch]
            sides = [_both(s) for s in self._alike(step) if s.relation != "∝"]
            plant_integrals(points, [both for both in sides if dimensions(both) == 1])
            for each, point in zip(batch, points, strict=True):
                self._points[(*key[:2], tuple(each.items()))] = point
        plant_integrals([self._points[key]], [_both(step)])
        return self._points[key]

    def _easiest_first(self, step: Step) -> Iterator[Values]:
        """Where floats do not settle, mpmath is slow, so such points wait for a few others."""
        candidates, waiting = self._candidates(step), []
        if integrals_in(_both(step)):
            candidates = Reach(_both(step), step.domain, step.conditions).each(candidates)
        if self.effort.floats_first and step.relation != "∝":
            for values in islice(candidates, 6):
                nodes = integrals_in(_both(step))
                memo = self._float_point(step, values).memo if nodes else {}
                if all(memo["estimate", node] for node in nodes):
                    yield values
                else:
                    waiting.append(values)
        yield from chain(waiting, candidates)

    def _compare(self, step: Step) -> Finding:
        both = _both(step)
        nesting = depth(both)
        digits = self.effort.digits if nesting < 2 else self.effort.nested_digits
        digits = min(digits, step.digits or digits)
        wanted = self.effort.points
        if nesting > 2 or (nesting > 1 and self.effort.floats_first):
            wanted = 1
        observed = {s for a in both.atoms(Aggregate) for s in a.atoms(sp.Symbol) if is_indexed(s)}
        used = needed(step.domain, free(both) | observed)
        seen, scores, troubles = [], list[float](), []
        for values in self._easiest_first(step):
            relevant = {x: values[x] for x in used if x in values}
            if relevant in seen:
                continue
            seen.append(relevant)
            try:
                sides = self._at(step, values, digits)
            except NoValueError as error:
                troubles.append(f"No value: {error}{describe(relevant)}.")
                if len(troubles) > 3 + 2 * len(scores):
                    break
                continue
            if sides.verdict is Verdict.DIFFER:
                what = "ratios of the sides" if step.relation == "∝" else "sides"
                detail = f"The {what} are {sides.in_words()}{describe(relevant)}."
                return Finding("failed", int(max(sides.digits, 0)), len(scores) + 1, detail)
            is_zero = not (sides.left and sides.right)
            scores.append(digits if is_zero else min(sides.digits, digits + 2))
            if len(scores) == wanted:
                break
        if not scores:
            return Finding("inconclusive", detail=[*troubles, "No point meets the conditions."][0])
        return Finding("passed", None if step.relation == "≈" else int(min(scores)), len(scores))

    def _at(self, step: Step, values: Values, digits: int) -> Sides:
        closer = digits + (4 if depth(_both(step)) > 1 else 14)
        points = [self._point(values, digits + 2), self._point(values, closer)]
        if step.relation == "∝":
            sides = _ratios(step, points[0], digits)
            return sides if sides.verdict is Verdict.AGREE else _ratios(step, points[1], digits)
        stated, rounding = step.expression, 0
        if step.relation == "≈":
            stated, rounding = sp.Float(str(stated), 30), _half_a_unit(stated)
        found = [
            self._in_floats(step, values, (left, right), digits, rounding)
            or settled(points, left, right, digits, rounding)
            for left, right in entries(step.left, stated)
        ]
        return min(found, key=lambda sides: (sides.verdict is not Verdict.DIFFER, sides.digits))

    def _in_floats(
        self, step: Step, values: Values, pair: tuple[Any, Any], digits: int, rounding: Any
    ) -> Sides | None:
        """The sides, if floats leave no doubt that mpmath could settle."""
        count, nesting = dimensions(_both(step)), depth(_both(step))
        if not count or not (self.effort.floats_first or nesting > 2):
            return None
        try:
            point = self._float_point(step, values)
            sides = compared(point, *pair, min(digits, FLOAT_DIGITS), rounding)
        except NoValueError:
            return None
        is_best = count > 2 or not (sides.left or sides.right) or 0 in (pair[1], pair[0])
        if sides.verdict is Verdict.AGREE or (sides.verdict is Verdict.WITHIN_ERROR and is_best):
            return sides
        return sides if nesting > 3 else None


def _both(step: Step) -> sp.Tuple:
    return sp.Tuple(step.left, step.expression)


def _half_a_unit(decimal: sp.Float) -> Any:
    """In the last place that is printed."""
    digits, _, exponent = str(decimal).partition("e")
    return 0.5001 * mpmath.mpf(10) ** (int(exponent or 0) - len(digits.partition(".")[2]))


def _ratios(step: Step, point: Point, digits: int) -> Sides:
    """The ratio of the sides here, and at other values of the variables."""
    values = dict(point.values)
    held = {x: v for x, v in values.items() if x not in step.variables}
    variables = sp.Tuple(*step.variables)
    moves = draws(step.domain, variables, step.conditions, seed=len(str(values)), given=held)
    places = (point.at({x: moved[x] for x in step.variables}) for moved in islice(moves, 30))
    ratios = []
    for place in chain([point], places):
        left, right = place(step.left), place(step.expression)
        if left or right:
            ratios.append(left / right if right else place.ctx.inf)
        if len(ratios) == 4:
            break
    if not any(0 < abs(ratio) < math.inf for ratio in ratios):
        raise NoValueError("a side vanishes")  # as a determinant does with too few observations
    worst = min(ratios, key=lambda ratio: agreement(ratios[0], ratio))
    shared = agreement(ratios[0], worst) if 0 < ratios[0] < math.inf else 0
    return Sides(Verdict.AGREE if shared >= digits else Verdict.DIFFER, shared, ratios[0], worst)
