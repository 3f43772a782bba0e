"""Numerical routines for Γ and its kin."""

from math import factorial
from typing import Any

import numpy as np
from flint import acb, arb, fmpq

from symprior.special import in_scipy
from symprior.special.certified import MOST_BITS, Number, certified, is_positive
from symprior.special.rounding import UNDERFLOW, Array, Value

_MOST_FACTORS = 3000  # of a factorial that is multiplied out


def exact_factorial(n: fmpq) -> fmpq | None:
    if n.q != 1 or not 0 <= n <= _MOST_FACTORS:
        return None
    return fmpq(factorial(int(n.p)))


def exact_binomial(n: fmpq, k: fmpq) -> fmpq | None:
    if k.q != 1 or k > _MOST_FACTORS:
        return None
    if k < 0:
        return fmpq(0)
    falling = fmpq(1)
    for j in range(int(k.p)):
        falling *= n - j
    return falling / factorial(int(k.p))


def binomial_ball(n: arb, k: arb) -> arb:
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def binomial(ctx: Any, n: Number, k: Number) -> Number:
    if not is_positive(ctx, n, k) or ctx.mag(n) < -MOST_BITS:
        return ctx.binomial(n, k)
    return certified(ctx, binomial_ball, n, k)


def beta_ball(a: arb, b: arb) -> arb:
    return a.gamma() * b.gamma() * (a + b).rgamma()


def beta(ctx: Any, a: Number, b: Number) -> Number:
    if not (is_positive(ctx, a) and is_positive(ctx, b)):
        return ctx.beta(a, b)
    return certified(ctx, beta_ball, a, b)


def pochhammer_ball(a: arb, k: arb) -> arb:
    return a.rising(k)


def pochhammer(ctx: Any, a: Number, k: Number) -> Number:
    return certified(ctx, pochhammer_ball, a, k)


def log_pochhammer(a: Array, k: Array) -> Array:
    """By Stirling's series where a is large, with its leading terms cancelled beforehand."""

    def remainder(z: Array) -> Array:
        return np.polyval([-1 / 1680, 1 / 1260, -1 / 360, 1 / 12], 1 / (z * z)) / z

    with np.errstate(all="ignore"):
        b = a + k
        far = k * (np.log(b) - 1) + (a - 0.5) * np.log1p(k / a) + (remainder(b) - remainder(a))
        near = in_scipy.gammaln(b) - in_scipy.gammaln(a)
        log = np.where(np.minimum(a, b) > 30, far, near)
        return np.where(k == 0, 0, np.where((a >= 0) & (b > 0), log, np.nan))


def log_gamma_ball(x: arb) -> arb:
    return x.lgamma() if x > 0 else x.gamma().log()


def harmonic_ball(x: arb) -> arb:
    return (x + 1).digamma() + arb.const_euler()


def harmonic(ctx: Any, x: Number) -> Number:
    if not 0 < abs(x) < 0.5:
        return ctx.harmonic(x)
    if ctx.mag(x) < -ctx.prec:
        return x * ctx.zeta(2)
    return certified(ctx, harmonic_ball, x)


def polygamma_ball(order: arb, x: arb) -> arb:
    return acb(x).polygamma(order).real


def polygamma(ctx: Any, order: Number, x: Number) -> Number:
    n = int(order)
    if not is_positive(ctx, x):
        return ctx.psi(n, x)
    if ctx.mag(x) > 2 * ctx.prec:  # the first term of the asymptotic series has every digit
        return ctx.ln(x) if n == 0 else -ctx.factorial(n - 1) / (-x) ** n
    if n == 0:
        return certified(ctx, arb.digamma, x)
    return certified(ctx, lambda x: (-1) ** (n + 1) * arb.fac_ui(n) * arb(n + 1).zeta(x), x)


def polygamma_in_floats(order: Array, x: Array) -> Array:
    if np.all(order == 0):
        return in_scipy.psi(x)
    return in_scipy.polygamma(np.rint(order), x)


def bounded_polygamma(order: Value, x: Value) -> Value:
    n = int(order.value)
    value = polygamma_in_floats(n, x.value)
    size = np.abs(value)
    if n == 0:
        size = size + 1  # near the zero of ψ, the error does not shrink with the value
    error = size * ((n + 1) * x.error / x.value + 16) + UNDERFLOW
    return Value(value, np.where(x.value > 0, error, np.nan))
