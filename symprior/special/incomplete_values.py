"""Numerical routines for the incomplete gamma and beta functions, and the exponential integral."""

from typing import Any

import numpy as np
from flint import arb

from symprior.special import in_scipy
from symprior.special.certified import (
    LARGEST_ORDER,
    MOST_BITS,
    NoValueError,
    Number,
    TooLargeError,
    certified,
    is_positive,
    require_order,
    with_order,
)
from symprior.special.rounding import Array

_SMALLEST = 1e-290  # below this SciPy's tails lose digits, so their leading terms stand in
_LARGEST_SHAPE = 2**42  # far beyond this, FLINT runs for minutes or aborts the process
_MOST_TERMS = 1_000_000  # of a series
_MOST_LINKS = 200_000  # of a continued fraction


def log_upper_gamma(a: Array, x: Array) -> Array:
    share = in_scipy.gammaincc(a, x)
    tail = a * np.log(x) - x - np.log(x + 1 - a)
    return np.where(share < _SMALLEST, tail, np.log(share) + in_scipy.gammaln(a))


def upper_gamma_ball(a: arb, x: arb) -> arb:
    return x.gamma_upper(a)


def upper_gamma(ctx: Any, a: Number, x: Number) -> Number:
    if LARGEST_ORDER < a <= _LARGEST_SHAPE and is_positive(ctx, x):
        return certified(ctx, upper_gamma_ball, a, x)
    return with_order(ctx, upper_gamma_ball, ctx.gammainc, a, x)


def log_lower_gamma(a: Array, x: Array) -> Array:
    share = in_scipy.gammainc(a, x)
    tail = a * np.log(x) - x - np.log(a - a * x / (a + 1))
    return np.where(share < _SMALLEST, tail, np.log(share) + in_scipy.gammaln(a))


def lower_gamma(ctx: Any, a: Number, x: Number) -> Number:
    """FLINT's own can take seconds, where its upper function and the series are quick."""
    if not (is_positive(ctx, x) and is_positive(ctx, a)):
        return ctx.gammainc(a, 0, x)
    if x > max(1, a - 8 * ctx.sqrt(a)):
        require_order(a, _LARGEST_SHAPE)
        return certified(ctx, lambda a, x: a.gamma() - x.gamma_upper(a), a, x)
    with ctx.extraprec(30 + max(0, ctx.mag(a)) + ctx.mag(abs(ctx.ln(x)) + 1)):
        total = term = 1 / a
        for k in range(1, _MOST_TERMS):
            term *= x / (a + k)
            total += term
            if term < ctx.eps * total:
                return total * ctx.exp(a * ctx.ln(x) - x)
    raise NoValueError("the incomplete gamma function does not settle")


def expint_in_floats(order: Array, x: Array) -> Array:
    by_gamma = x ** (order - 1) * in_scipy.gammaincc(1 - order, x) * in_scipy.gamma(1 - order)
    whole = (order == np.rint(order)) & (order > 0)
    return np.where(whole, in_scipy.expn(np.rint(order), x), by_gamma)


def expint_of_whole_order(order: Array, x: Array) -> Array:
    """SciPy's error is known only for these."""
    return in_scipy.expn(order, x) if np.all(order == np.rint(order)) else np.nan


def expint_ball(order: arb, x: arb) -> arb:
    return x.expint(order)


def expint(ctx: Any, order: Number, x: Number) -> Number:
    if x > 0 and ctx.mag(x) > MOST_BITS > ctx.mag(order):
        return ctx.zero  # as exp(-x) is
    if order > 3 and 0 <= x < ctx.eps:
        return 1 / (order - 1)
    return with_order(ctx, expint_ball, ctx.expint, order, x)


def log_beta_regularized(a: Array, b: Array, x: Array) -> Array:
    share = in_scipy.betainc(a, b, x)
    front = a * np.log(x) + b * np.log1p(-x) - in_scipy.betaln(a, b)
    tail = front - np.log(a - a * x * (a + b) / (a + 1))
    return np.where(share < _SMALLEST, tail, np.log(share))


def beta_regularized_ball(a: arb, b: arb, x: arb) -> arb:
    return x.max(arb(0)).min(arb(1)).beta_lower(a, b, regularized=1)


def beta_regularized(ctx: Any, a: Number, b: Number, x: Number) -> Number:
    """I_x(a, b) by its continued fraction, which unlike mpmath's series copes with large shapes."""
    if not 0 < x < 1:
        return ctx.mpf(x >= 1)
    bits = max(0, ctx.mag(a + b), -ctx.mag(min(a, b)))
    if bits > MOST_BITS:
        raise TooLargeError("overflow")
    with ctx.extraprec(60 + bits):
        if x > (a + 1) / (a + b + 2):
            return 1 - beta_regularized(ctx, b, a, 1 - x)
        log_front = (
            a * ctx.ln(x)
            + b * ctx.log1p(-x)
            + ctx.loggamma(a + b)
            - ctx.loggamma(a + 1)
            - ctx.loggamma(b)
        )
        return ctx.exp(log_front) / _beta_fraction(ctx, a, b, x)


def _beta_fraction(ctx: Any, a: Number, b: Number, x: Number) -> Number:
    """1 + d₁/(1 + d₂/(1 + ...)), by Lentz's method."""
    value = upper = ctx.one
    lower = ctx.zero
    for n in range(1, _MOST_LINKS):
        m = n // 2
        top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        link = top * x / ((a + n - 1) * (a + n))
        lower = 1 / (1 + link * lower)
        upper = 1 + link / upper
        value *= upper * lower
        if abs(upper * lower - 1) < ctx.eps * 2**30:
            return value
    raise NoValueError("the incomplete beta function does not settle")
