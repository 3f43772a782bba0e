"""Whether the two sides of an equation agree at one point.

Each side is evaluated as it stands, and never simplified. They agree if they share the digits
asked for, and differ only if they are further apart than the errors of their integrals allow.
"""

import math
from enum import Enum, auto

from sympy import Expr

from symprior.checking.estimates import slack
from symprior.core.records import record
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number

FLOAT_DIGITS = 8  # to which an integral in floats is held
_STEADIER = 1.5  # digits by which each side must be steadier than they are close, to differ


class Match(Enum):
    AGREE = auto()
    WITHIN_ERROR = auto()  # they agree as far as their integrals are known, which is less far
    DIFFER = auto()


@record
class Sides:
    match: Match
    digits: float  # that they share
    left: Number
    right: Number

    @property
    def agree(self) -> bool:
        return self.match is Match.AGREE

    @property
    def differ(self) -> bool:
        return self.match is Match.DIFFER

    @property
    def whole_digits(self) -> int:
        """That they share, if they differ."""
        return int(max(self.digits, 0))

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
    relative = float(abs(a - b) / max(abs(a), abs(b)))
    return -math.log10(relative or 1e-300)


def compared(point: Point, left: Expr, right: Expr, digits: int, rounding: Number = 0) -> Sides:
    """`rounding` is how far apart they may be, if the right side is a rounded decimal."""
    first, second = point(left), point(right)
    shared = agreement(first, second)
    distance = abs(first - second)
    if distance <= rounding or (shared >= digits and not rounding):
        return Sides(Match.AGREE, shared, first, second)
    if distance <= rounding + slack(point, lambda p: p(left) - p(right)):
        return Sides(Match.WITHIN_ERROR, shared, first, second)
    return Sides(Match.DIFFER, shared, first, second)


def settled(
    coarse: Point, fine: Point, left: Expr, right: Expr, digits: int, rounding: Number = 0
) -> Sides:
    """At the coarse precision or, as cancellation can look like a difference, at the fine one."""
    first = compared(coarse, left, right, digits, rounding)
    if first.agree:
        return first
    second = compared(fine, left, right, digits, rounding)
    steadiness = min(agreement(first.left, second.left), agreement(first.right, second.right))
    if second.differ and steadiness < second.digits + _STEADIER:
        raise NoValueError("the values change with the precision")
    return second
