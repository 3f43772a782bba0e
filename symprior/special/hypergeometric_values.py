"""Numerical routines for the hypergeometric functions and the polylogarithm.

At small parameters the values come from FLINT's series, and at large ones from `euler_quadrature`.
So do those in floats, as SciPy's can lose every digit at parameters in the hundreds. FLINT's real
functions are passed by: they turn to a quadrature that may take minutes, and cannot be interrupted.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import mpmath
import numpy as np
from flint import acb, arb

from symprior.special import euler_quadrature
from symprior.special.certified import (
    MOST_BITS,
    NotRealError,
    NoValueError,
    Number,
    TooLargeError,
    as_ball,
    as_number,
    ball_precision,
    certified,
    flushed,
    require_order,
)
from symprior.special.euler_quadrature import Integral
from symprior.special.record import InBalls, InFloats
from symprior.special.rounding import Array, probed

SMALL_PARAMETER = 100  # up to which the series are quicker than quadrature
# FLINT takes seconds beyond these.
_LARGEST_PARAMETER = 2**12
_LARGEST_POLYLOG_ORDER = 400

_LARGEST_IN_FLOATS = 1e6  # parameter, past which rounding would leave under nine digits
_BLOCK = 500  # elements that are integrated together
_GUARD = 40  # bits, of a quadrature

_FLOATS = mpmath.mp.clone()
_FLOATS.prec = 64


def kummer_ball(a: arb, b: arb, z: arb) -> arb:
    return acb(z).hypgeom_1f1(a, b).real


def tricomi_ball(a: arb, b: arb, z: arb) -> arb:
    return acb(z).hypgeom_u(a, b).real


def gauss_ball(a: arb, b: arb, c: arb, z: arb) -> arb:
    return acb(z).hypgeom_2f1(a, b, c).real


def polylog_ball(s: arb, z: arb) -> arb:
    if z == 1 and s > 1:
        return s.zeta()
    return acb(z).polylog(acb(s)).real if z < 1 else z.polylog(s)


def in_balls(series: Callable[..., arb], is_real: Callable[[arb], bool]) -> InBalls:
    """By the series where it serves. It fails if a difference of parameters is nearly whole."""

    def value(*args: arb) -> arb | None:
        *parameters, z = args
        if not (is_real(z) and all(abs(a) <= SMALL_PARAMETER for a in parameters)):
            return None
        ball = series(*args)
        return ball if ball.is_finite() else None

    return InBalls(value, is_by_series=True)


def kummer(ctx: Any, a: Number, b: Number, z: Number) -> Number:
    if a == b > 0:
        return ctx.exp(z)
    return _value(ctx, (a, b, z), kummer_ball, _large_kummer if 0 < a < b else None)


def tricomi(ctx: Any, a: Number, b: Number, z: Number) -> Number:
    if z == 0 and b < 1:
        return ctx.gamma(1 - b) * ctx.rgamma(a - b + 1)
    if not z > 0:
        raise NotRealError("U has no real value here")
    return _value(ctx, (a, b, z), tricomi_ball, _large_tricomi if a > 0 else None)


def gauss(ctx: Any, a: Number, b: Number, c: Number, z: Number) -> Number:
    is_polynomial = ctx.isnpint(a) or ctx.isnpint(b)
    if not (is_polynomial or z < 1 or (z == 1 and c > a + b)):
        raise NotRealError("₂F₁ has no real value here")
    if c > 0 and c in (a, b) and z < 1:
        return ctx.exp(-(b if c == a else a) * ctx.log1p(-z))
    has_integral = z < 1 and (0 < a < c or 0 < b < c)
    return _value(ctx, (a, b, c, z), gauss_ball, _large_gauss if has_integral else None)


def _large_kummer(bits: int, a: arb, b: arb, z: arb) -> arb:
    series = _short_series([a], b, z, bits)
    if series is not None:
        return series
    return euler_quadrature.in_balls(euler_quadrature.kummer, bits, a, b, z)


def _large_tricomi(bits: int, a: arb, b: arb, z: arb) -> arb:
    return euler_quadrature.in_balls(euler_quadrature.tricomi, bits, a, b, z)


def _large_gauss(bits: int, a: arb, b: arb, c: arb, z: arb) -> arb:
    if not 0 < b < c:
        a, b = b, a
    if z < 0:  # Pfaff's transformation brings the argument into (0, 1)
        series = _short_series([a, c - b], c, z / (z - 1), bits)
    else:
        series = _short_series([a, b], c, z, bits)
    if series is not None:
        return series * (1 - z) ** -a if z < 0 else series
    return euler_quadrature.in_balls(euler_quadrature.gauss, bits, a, b, c, z)


def _short_series(upper: list[arb], lower: arb, z: arb, bits: int) -> arb | None:
    """The sum, if it has all its digits after two terms for each bit. That is far quicker."""
    total = acb(z).hypgeom([*upper], [lower], n=2 * bits).real
    return total if total.is_finite() and total.rel_accuracy_bits() >= bits else None


def _value(
    ctx: Any,
    args: tuple[Number, ...],
    series: Callable[..., arb],
    quadrature: Callable[..., arb] | None,
) -> Number:
    if not all(map(ctx.isfinite, args)):
        raise NoValueError("a hypergeometric function has an infinite argument")
    if any(x and abs(ctx.mag(x)) > MOST_BITS for x in args[:-1]) or ctx.mag(args[-1]) > MOST_BITS:
        raise TooLargeError("overflow")
    largest = max(map(abs, args[:-1]))
    if quadrature is None or largest <= SMALL_PARAMETER:
        require_order(largest, _LARGEST_PARAMETER)
        return certified(ctx, series, *args)
    with ball_precision(ctx.prec + _GUARD + max(map(ctx.mag, args))):
        return as_number(ctx, quadrature(ctx.prec, *map(as_ball, args)))


def polylog(ctx: Any, s: Number, z: Number) -> Number:
    if z == 1:
        return ctx.zeta(s) if s > 1 else ctx.inf
    if not (z < 1 and ctx.isfinite(z) and ctx.isfinite(s)):
        return ctx.polylog(s, z)
    if s > ctx.prec + max(0, ctx.mag(z)):
        return z
    require_order(s, _LARGEST_POLYLOG_ORDER)
    return certified(ctx, polylog_ball, flushed(ctx, s), z)


def in_floats(function: Callable[..., Number], integral: Integral | None = None) -> InFloats:
    """One of the functions above on arrays.

    Values with a bound on their error are found an element at a time. Quadrature asks for far more
    and needs fewer digits, so it has all that Euler's integral can give at once.
    """

    @lru_cache(maxsize=50_000)
    def at(*args: float) -> tuple[float, float, float]:
        """The value, the logarithm of its size, and its sign."""
        try:
            value = function(_FLOATS, *map(_FLOATS.mpf, args))
        except (ArithmeticError, ValueError):
            return math.nan, math.nan, math.nan
        if not isinstance(value, _FLOATS.mpf):
            return math.nan, math.nan, math.nan
        return float(value), float(_FLOATS.ln(abs(value))), float(_FLOATS.sign(value))

    @lru_cache(maxsize=64)  # corners of cells coincide, and the sign is asked for after the size
    def at_columns(*packed: bytes) -> Array:
        columns = np.array([np.frombuffer(column) for column in packed])
        fields = np.full((3, columns.shape[1]), np.nan)
        if integral:
            blocks = np.array_split(columns, 1 + columns.shape[1] // _BLOCK, axis=1)
            log = np.concatenate([euler_quadrature.log_in_floats(integral, *b) for b in blocks])
            fields[:] = np.exp(log), log, np.ones_like(log)
        is_rough = np.abs(columns[:-1]).max(axis=0) > _LARGEST_IN_FLOATS
        for k in np.flatnonzero(np.isnan(fields[1]) | is_rough):
            fields[:, k] = at(*columns[:, k].tolist())
        return fields

    @np.errstate(all="ignore")
    def field(k: int, *args: Array) -> Array:
        arrays = np.broadcast_arrays(*(np.asarray(a, dtype=float) for a in args))
        fields = at_columns(*(array.tobytes() for array in arrays))
        return fields[k].reshape(arrays[0].shape).copy()[()]

    each = np.vectorize(lambda *args: at(*map(float, args))[0], otypes=[float])
    value, log, sign = (partial(field, k) for k in range(3))
    return InFloats(value, log, sign, bounded=probed(np.errstate(all="ignore")(each), own=2))
