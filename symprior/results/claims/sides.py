"""One side of an equation, and its value at a point.

A side has no value where its formula has none, where a part that cancelled in reading has none, or
where it differentiates a function at a jump, a corner or a cusp. "No value" can refute a claim, so
it is said only when the balls are sure of it. Otherwise the outcome is unknown.
"""

from contextlib import suppress

import flint
from flint import arb
from sympy import Expr, S, Symbol

from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.evaluation.balls.evaluator import Ball, Balls, UndefinedError, UnsureError
from symprior.results.claims.levels import edges_of

Outcome = Ball  # or an UndefinedError, or None if it is not known

# As the step shrinks: the share of a corner or a slope that stays, and the growth of a cusp's.
_CORNER_STAYS = 0.99
_SLOPE_STAYS = 0.9
_CUSP_GROWS = 100


@record
class Side:
    """A formula, with what else has to exist for it to have a value."""

    value: Expr
    typed: Expr | None = None  # before its integrals, sums and derivatives were carried out
    parts: tuple[Expr, ...] = ()  # that cancelled as it was read, as in x/x
    slopes: tuple[tuple[Expr, Symbol], ...] = ()  # the derivatives that were taken


def outcome(side: Side, balls: Balls) -> Outcome:
    try:
        return _value(side, balls)
    except UndefinedError as error:
        return error
    except UnsureError:
        return None


def _value(side: Side, balls: Balls) -> Ball:
    for part in side.parts:
        balls(part)
    closed = [(function, x) for function, x in side.slopes if not is_open(function)]
    try:
        for function, _ in closed:
            balls(function)
        value = balls(side.value)
    except UndefinedError:
        if side.typed is None or not is_open(side.typed):
            raise
        return balls(side.typed)  # the fault may lie only with the closed form
    for function, x in closed:
        if _may_be_sharp(function, x, balls) and _is_sharp(function, x, balls):
            raise UndefinedError(function, balls(function), is_pole=True)
    return value


def _may_be_sharp(function: Expr, x: Symbol, balls: Balls) -> bool:
    """Off the edges of its parts a function is smooth, however fast it changes."""
    for edge in edges_of(function):
        with suppress(UndefinedError, UnsureError):  # in a case that does not apply here
            if x in free(edge) and arb(balls(edge)).contains(0):
                return True
    return False


def _is_sharp(function: Expr, x: Symbol, balls: Balls) -> bool:
    """Whether it has a jump, a corner or a cusp: its slopes do not meet as the step shrinks."""
    slope, corner = _slope_and_corner(function, x, balls, flint.ctx.prec // 8)
    closer_slope, closer_corner = _slope_and_corner(function, x, balls, flint.ctx.prec // 4)
    corner_stays = corner != 0 and abs(closer_corner) > abs(corner) * _CORNER_STAYS
    slope_fades = abs(closer_slope) < abs(slope) * _SLOPE_STAYS
    slope_grows = slope != 0 and abs(closer_slope) > _CUSP_GROWS * abs(slope)
    return (corner_stays and not slope_fades) or slope_grows


def _slope_and_corner(function: Expr, x: Symbol, balls: Balls, bits: int) -> tuple[arb, arb]:
    """The slope on one side over a step of 2^-bits, and by how much it exceeds the other."""
    place = balls.values[x]
    step = S.Half**bits * min(abs(place) or 1, 1)  # exp(x) bends on a scale of 1
    here = balls(function)
    slopes = []
    for way in (-1, 1):
        with suppress(UndefinedError):
            there = balls.at({x: place + way * step})(function)
            slopes.append(arb(there - here) / arb(balls(way * step)))
    if not slopes:
        return arb(0), arb(0)
    # At the edge of where the function is real there is one slope, which only has to be finite.
    return slopes[0], slopes[0] - slopes[-1]
