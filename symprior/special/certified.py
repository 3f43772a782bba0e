"""Values on mpmath's numbers. Where mpmath's own can be silently wrong, they come from FLINT.

FLINT's ball arithmetic is run at whatever precision makes all the digits certain. mpmath is left
the poles, the infinite arguments and the values that are not real.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import flint
from flint import arb

Number = Any  # an mpf of some context

LARGEST_ORDER = 2**30  # far beyond this, FLINT runs for minutes or aborts the process
MOST_BITS = 3000  # of an argument's size, which the working precision has to match

_GUARD = 24
_MOST_EXTRA = 5000  # bits. A call into FLINT cannot be interrupted, so each must stay short.
_SERIES_REACH = 2  # the x up to which mpmath's series are sound

# FLINT has one precision for the whole process. Another thread that changes it can widen a
# ball, but cannot make it wrong.
_precision_lock = threading.RLock()


class NoValueError(ArithmeticError):
    """There is no trustworthy number here: a pole, a complex value, or no convergence."""


class TooLargeError(NoValueError):
    """There may well be a value, but it or a part of it is beyond any precision in reach."""


class NotRealError(NoValueError):
    """The value is complex, or undefined as ∞ - ∞ is."""


@contextmanager
def ball_precision(bits: int) -> Iterator[None]:
    with _precision_lock, flint.ctx.workprec(bits):
        yield


def certified(ctx: Any, function: Callable[..., arb], *args: Number) -> Number:
    """function(*args) to the precision of `ctx`. The arguments must be finite."""
    balls = [as_ball(x) for x in args]
    largest = max(0, *(ctx.mag(x) for x in args))  # exp(x) loses as many bits as x has
    if largest > _MOST_EXTRA:
        raise TooLargeError("overflow")
    bits = ctx.prec + _GUARD + largest
    most = 2 * bits + _MOST_EXTRA
    while bits <= most:
        with ball_precision(bits):
            ball = function(*balls)
            if ball.is_finite() and ball.rel_accuracy_bits() >= ctx.prec:
                return as_number(ctx, ball)
        bits *= 2
    raise NoValueError("a special function does not settle")


def as_ball(x: Number) -> arb:
    negative, mantissa, exponent, _ = x._mpf_
    return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))


def as_number(ctx: Any, ball: arb) -> Number:
    mantissa, exponent = ball.mid().man_exp()
    return ctx.mpf((int(mantissa), int(exponent)))


def mpmath_own(name: str) -> Callable[..., Number]:
    return lambda ctx, *args: getattr(ctx, name)(*args)


def is_positive(ctx: Any, x: Number, *finite: Number) -> bool:
    """Whether x is positive, and it and the others are finite."""
    return bool(x > 0) and all(map(ctx.isfinite, (x, *finite)))


def with_order(
    ctx: Any,
    by_balls: Callable[[arb, arb], arb],
    series: Callable[[Number, Number], Number],
    order: Number,
    x: Number,
) -> Number:
    """A function with an order, by FLINT. `series` is mpmath's, which is sound for a small x."""
    if not is_positive(ctx, x, order):
        return series(order, x)
    order = flushed(ctx, order)
    try:
        require_order(order, LARGEST_ORDER)
        return certified(ctx, by_balls, order, x)
    except NoValueError:
        if x > _SERIES_REACH:
            raise
        return series(order, x)


def flushed(ctx: Any, order: Number) -> Number:
    """An order that no digit of the value depends on is zero, which is far quicker."""
    return ctx.zero if ctx.mag(order) < -4 * ctx.prec else order


def require_order(order: Number, largest: int) -> None:
    if abs(order) > largest:
        raise NoValueError("the order of a special function is too large")
