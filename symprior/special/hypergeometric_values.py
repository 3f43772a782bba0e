"""Numerical routines for the hypergeometric functions and the polylogarithm.

All values are FLINT's, in floats too: SciPy's lose every digit at parameters in the hundreds, and
mpmath's series take minutes at thousands. Where a function has Euler's integral, FLINT integrates
that with error bounds, in a few milliseconds whatever the size of the parameters.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
from flint import acb, arb

from symprior.special.certified import (
    NotRealError,
    NoValueError,
    Number,
    certified,
    flushed,
    require_order,
)
from symprior.special.record import InFloats
from symprior.special.rounding import Array, probed

# FLINT takes seconds beyond these.
_LARGEST_WITH_INTEGRAL = 2**42
_LARGEST_PARAMETER = 2**14
_LARGEST_POLYLOG_ORDER = 400

_FLOATS = mpmath.mp.clone()
_FLOATS.prec = 64


def kummer_ball(a: arb, b: arb, z: arb) -> arb:
    return z.hypgeom_1f1(a, b)


def tricomi_ball(a: arb, b: arb, z: arb) -> arb:
    return z.hypgeom_u(a, b)


def gauss_ball(a: arb, b: arb, c: arb, z: arb) -> arb:
    return z.hypgeom_2f1(a, b, c)


def polylog_ball(s: arb, z: arb) -> arb:
    return acb(z).polylog(acb(s)).real if z < 1 else z.polylog(s)


def kummer(ctx: Any, a: Number, b: Number, z: Number) -> Number:
    return _by_balls(ctx, kummer_ball, (a, b, z), has_integral=0 < a < b)


def tricomi(ctx: Any, a: Number, b: Number, z: Number) -> Number:
    if z < 0:
        raise NotRealError("U has no real value at a negative argument")
    if z == 0 and b < 1:
        return ctx.gamma(1 - b) * ctx.rgamma(a - b + 1)
    return _by_balls(ctx, tricomi_ball, (a, b, z), has_integral=a > 0)


def gauss(ctx: Any, a: Number, b: Number, c: Number, z: Number) -> Number:
    if z > 1 and not (ctx.isnpint(a) or ctx.isnpint(b)):
        raise NotRealError("₂F₁ has no real value beyond 1")
    return _by_balls(ctx, gauss_ball, (a, b, c, z), has_integral=0 < a < c or 0 < b < c)


def _by_balls(
    ctx: Any, function: Callable[..., arb], args: tuple[Number, ...], has_integral: bool
) -> Number:
    if not all(map(ctx.isfinite, args)):
        raise NoValueError("a hypergeometric function has an infinite argument")
    for parameter in args[:-1]:
        require_order(parameter, _LARGEST_WITH_INTEGRAL if has_integral else _LARGEST_PARAMETER)
    return certified(ctx, function, *args)


def polylog(ctx: Any, s: Number, z: Number) -> Number:
    if not (z < 1 and ctx.isfinite(z) and ctx.isfinite(s)):
        return ctx.polylog(s, z)
    if s > ctx.prec + max(0, ctx.mag(z)):
        return z
    require_order(s, _LARGEST_POLYLOG_ORDER)
    return certified(ctx, polylog_ball, flushed(ctx, s), z)


def in_floats(function: Callable[..., Number]) -> InFloats:
    """One of the functions above on arrays, an element at a time."""

    @lru_cache(maxsize=50_000)  # the corners of neighbouring cells coincide
    def at(*args: float) -> tuple[float, float, float]:
        try:
            value = function(_FLOATS, *map(_FLOATS.mpf, args))
        except (ArithmeticError, ValueError):
            return math.nan, math.nan, math.nan
        if not isinstance(value, _FLOATS.mpf):
            return math.nan, math.nan, math.nan
        return float(value), float(_FLOATS.ln(abs(value))), float(_FLOATS.sign(value))

    def field(k: int) -> Callable[..., Array]:
        each = np.vectorize(lambda *args: at(*map(float, args))[k], otypes=[float])
        return np.errstate(all="ignore")(lambda *args: each(*args)[()])

    value, log, sign = map(field, range(3))
    return InFloats(value, log, sign, bounded=probed(value, own=2))
