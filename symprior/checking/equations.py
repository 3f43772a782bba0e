"""The two sides of an equation at one point."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import sympy as sp
from sympy import Expr

from symprior.checking.estimates import slack
from symprior.core.nodes import Shown
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number


class Verdict(Enum):
    AGREE = auto()
    WITHIN_ERROR = auto()  # they agree as far as their integrals are known, which is less far
    DIFFER = auto()


@dataclass(frozen=True)
class Sides:
    verdict: Verdict
    digits: float  # that they share
    left: Number
    right: Number

    def in_words(self) -> str:
        places = max(8, int(min(self.digits, 30)) + 4)
        return " and ".join(side.context.nstr(side, places) for side in (self.left, self.right))


def agreement(a: Number, b: Number) -> float:
    """The number of leading digits that two values share."""
    if a == b:
        return math.inf
    ctx = a.context
    if not (ctx.isfinite(a) and ctx.isfinite(b)):
        return 0
    return -math.log10(float(abs(a - b) / max(abs(a), abs(b))) or 1e-300)


def entries(left: Any, right: Any) -> list[tuple[Expr, Expr]]:
    if not isinstance(right, sp.MatrixBase):
        return [(left, right)]
    return list(zip(left.body if isinstance(left, Shown) else left, right, strict=True))


def compared(point: Point, left: Expr, right: Expr, digits: int, rounding: Number = 0) -> Sides:
    """`rounding` is how far apart they may be, if the right side is a rounded decimal."""
    first, second = point(left), point(right)
    shared = agreement(first, second)
    if abs(first - second) <= rounding or (shared >= digits and not rounding):
        return Sides(Verdict.AGREE, shared, first, second)
    if abs(first - second) <= rounding + slack(point, lambda p: p(left) - p(right)):
        return Sides(Verdict.WITHIN_ERROR, shared, first, second)
    return Sides(Verdict.DIFFER, shared, first, second)


def settled(
    points: list[Point], left: Expr, right: Expr, digits: int, rounding: Number = 0
) -> Sides:
    """At the first precision or, as cancellation can look like a difference, at the second."""
    first = compared(points[0], left, right, digits, rounding)
    if first.verdict is Verdict.AGREE:
        return first
    second = compared(points[1], left, right, digits, rounding)
    steadiness = min(agreement(first.left, second.left), agreement(first.right, second.right))
    if second.verdict is Verdict.DIFFER and steadiness < second.digits + 1.5:
        raise NoValueError("the values change with the precision")
    return second
