"""A value from FLINT's ball arithmetic, at whatever precision makes all its digits certain."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import flint
from flint import arb

from symprior.evaluation.precise.quadrature import NoValueError, Number

_GUARD = 24
_MOST_EXTRA = 5000  # bits. A call into FLINT cannot be interrupted, so each must stay short.

# FLINT has one precision for the whole process. Another thread that changes it can widen a
# ball, but cannot make it wrong.
_precision_lock = threading.RLock()


@contextmanager
def ball_precision(bits: int) -> Iterator[None]:
    with _precision_lock, flint.ctx.workprec(bits):
        yield


def certified(ctx: Any, function: Callable[..., arb], *args: Number) -> Number:
    """function(*args) to the precision of `ctx`. The arguments must be finite."""
    balls = [as_ball(x) for x in args]
    largest = max(0, *(ctx.mag(x) for x in args))  # exp(x) loses as many bits as x has
    if largest > _MOST_EXTRA:
        raise NoValueError("overflow")
    bits = ctx.prec + _GUARD + largest
    most = 2 * bits + _MOST_EXTRA
    while bits <= most:
        with ball_precision(bits):
            ball = function(*balls)
            if ball.is_finite() and ball.rel_accuracy_bits() >= ctx.prec:
                mantissa, exponent = ball.mid().man_exp()
                return ctx.mpf((int(mantissa), int(exponent)))
        bits *= 2
    raise NoValueError("a special function does not settle")


def as_ball(x: Number) -> arb:
    negative, mantissa, exponent, _ = x._mpf_
    return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
