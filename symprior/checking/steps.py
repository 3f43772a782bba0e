"""Holds each step against mpmath at seeded points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import sympy as sp

from symprior.checking.growth import check_convergence, check_order
from symprior.checking.report import Finding
from symprior.core.expressions import subexpressions
from symprior.core.nodes import Aggregate, Expectation, Shown, free, is_observed
from symprior.core.steps import Step
from symprior.precise.draws import Values, describe, draws, needed
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError, Number


@dataclass(frozen=True)
class Effort:
    digits: int
    points: int
    nested_digits: int  # for an integral inside an integral, whose cost grows as the square


QUICK = Effort(digits=10, points=2, nested_digits=5)
FULL = Effort(digits=20, points=3, nested_digits=8)


def agreement(a: Number, b: Number) -> float:
    """The number of leading digits that two values share."""
    if a == b:
        return math.inf
    ctx = a.context
    return (
        float(-ctx.log10(abs(a - b) / max(abs(a), abs(b))))
        if ctx.isfinite(a) and ctx.isfinite(b)
        else 0
    )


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
        return own + max(map(depth, inner), default=0)
    return max(map(depth, expr.args), default=0)


class Checker:
    """Steps that share a domain are checked at the same points, so they share their integrals."""

    def __init__(self, steps: Sequence[Step], effort: Effort) -> None:
        self.steps, self.effort = steps, effort
        self._draws: dict[Any, tuple[list[Values], Iterator[Values]]] = {}
        self._points: dict[Any, Point] = {}

    def findings(self) -> Iterator[Finding]:
        for step in self.steps:
            if step.relation == "~":
                continue
            if step.relation == "⇔":
                finding = check_convergence(step, self.effort.points)
            elif step.relation == "≍":
                finding = check_order(step, self.effort.points)
            else:
                finding = self._compare(step)
            yield replace(finding, subject=step)

    def _candidates(self, step: Step) -> Iterator[Values]:
        key = (step.domain, step.conditions)
        if key not in self._draws:
            alike = sp.Tuple(
                *(
                    e
                    for s in self.steps
                    if (s.domain, s.conditions) == key and s.relation in "=∝≈"
                    for e in (s.left, s.expression, *s.variables)
                )
            )
            self._draws[key] = [], draws(step.domain, alike, step.conditions)
        drawn, more = self._draws[key]
        for k in range(40):
            drawn += islice(more, k + 1 - len(drawn) if k >= len(drawn) else 0)
            yield from drawn[k : k + 1]

    def _point(self, values: Values, digits: int) -> Point:
        return self._points.setdefault((tuple(values.items()), digits), Point(values, digits))

    def _compare(self, step: Step) -> Finding:
        both = sp.Tuple(step.left, step.expression)
        if isinstance(step.left, Shown) and step.left.body == step.expression:
            return Finding("passed", detail="")  # a definition
        nesting = depth(both)
        if nesting > 3:
            return Finding(
                "inconclusive", detail="An integral in four or more variables is beyond the check."
            )
        digits = {2: self.effort.nested_digits, 3: 4}.get(nesting, self.effort.digits)
        if step.relation == "≈":
            digits = max(digits, 6)
        digits = min(digits, step.digits or digits)
        wanted = self.effort.points - (nesting > 1 and self.effort == QUICK)
        used = needed(
            step.domain,
            free(both)
            | {s for a in both.atoms(Aggregate) for s in a.atoms(sp.Symbol) if is_observed(s)},
        )
        seen, scores, troubles = [], list[float](), []
        for values in self._candidates(step):
            relevant = {x: values[x] for x in used if x in values}
            if relevant in seen:
                continue
            seen.append(relevant)
            try:
                score, left, right = self._at(step, values, digits + 2)
                if score < digits:  # cancellation between integrals looks like this, so look closer
                    before = left, right
                    score, left, right = self._at(step, values, digits + (4 if nesting > 1 else 14))
                    if score < digits and min(map(agreement, before, (left, right))) < score + 1.5:
                        raise NoValueError("the values change with the precision")
            except NoValueError as error:
                troubles.append(f"{error}{describe(relevant)}")
                if len(troubles) > 2 + 2 * len(scores):
                    break
                continue
            if score < digits:
                shown = [
                    value.context.nstr(value, max(8, int(score) + 4)) for value in (left, right)
                ]
                sides = "ratios of the sides are" if step.relation == "∝" else "sides are"
                return Finding(
                    "failed",
                    int(max(score, 0)),
                    len(scores) + 1,
                    f"The {sides} {shown[0]} and {shown[1]}{describe(relevant)}.",
                )
            scores.append(min(score, digits + 2))
            if len(scores) == wanted:
                break
        if not scores or (troubles and len(scores) < wanted):
            return Finding(
                "inconclusive",
                detail=f"No value: {troubles[0]}."
                if troubles
                else "No point meets the conditions.",
            )
        return Finding("passed", None if step.relation == "≈" else int(min(scores)), len(scores))

    def _at(self, step: Step, values: Values, digits: int) -> tuple[float, Number, Number]:
        point = self._point(values, digits)
        if step.relation == "∝":
            return self._ratios(step, values, point)
        if isinstance(step.expression, sp.MatrixBase):
            entries = zip(
                step.left.body if isinstance(step.left, Shown) else step.left,
                step.expression,
                strict=True,
            )
            return min(
                ((agreement(point(a), point(b)), point(a), point(b)) for a, b in entries),
                key=lambda found: found[0],
            )
        left, right = point(step.left), point(step.expression)
        if step.relation == "≈":
            printed = point.ctx.mpf(str(step.expression))
            unit = point.ctx.mpf(10) ** (
                point.ctx.floor(point.ctx.log10(abs(printed) or 1))
                + 1
                - len(str(step.expression).split("e")[0].replace(".", "").lstrip("-0"))
            )
            return (math.inf if abs(left - printed) <= 0.5001 * unit else 0), left, printed
        return agreement(left, right), left, right

    def _ratios(self, step: Step, values: Values, point: Point) -> tuple[float, Number, Number]:
        """The ratio of the sides here, and at another value of the variables."""
        held = {x: v for x, v in values.items() if x not in step.variables}
        variables = sp.Tuple(*step.variables)
        moves = draws(step.domain, variables, step.conditions, seed=len(str(values)), given=held)
        places = (Point({**values, **moved}, point.digits) for moved in islice(moves, 30))
        ratios = []
        for place in chain([point], places):
            left, right = place(step.left), place(step.expression)
            if left or right:
                ratios.append(left / right if right else place.ctx.inf)
            if len(ratios) == 4:
                break
        if len(ratios) < 2:
            raise NoValueError("both sides vanish")
        return min(
            ((agreement(ratios[0], r) if ratios[0] > 0 else 0, ratios[0], r) for r in ratios[1:]),
            key=lambda found: found[0],
        )
