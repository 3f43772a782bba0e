"""mpmath's version of each function that a result can hold."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symprior.core.nodes import BetaRegularized, Phi, ZetaDerivative
from symprior.precise.quadrature import NoValueError, Number


def _beta_regularized(ctx: Any, a: Number, b: Number, x: Number) -> Number:
    """I_x(a, b) by its continued fraction, which unlike mpmath's series copes with large shapes."""
    if not 0 < x < 1:
        return ctx.mpf(x >= 1)
    with ctx.extraprec(60 + max(0, ctx.mag(a + b), -ctx.mag(min(a, b)))):
        if x > (a + 1) / (a + b + 2):
            return 1 - _beta_regularized(ctx, b, a, 1 - x)
        logs = (
            a * ctx.ln(x)
            + b * ctx.log1p(-x)
            + ctx.loggamma(a + b)
            - ctx.loggamma(a + 1)
            - ctx.loggamma(b)
        )
        value, upper, lower = ctx.one, ctx.one, ctx.zero
        for n in range(1, 200_000):
            m = n // 2
            top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
            link = top * x / ((a + n - 1) * (a + n))
            lower, upper = 1 / (1 + link * lower), 1 + link / upper
            value *= upper * lower
            if abs(upper * lower - 1) < ctx.eps * 2**30:
                return ctx.exp(logs) / value
    raise NoValueError("the incomplete beta function does not settle")


def _incomplete_gamma(ctx: Any, a: Number, x: Number, upper: bool) -> Number:
    """mpmath's series do not converge for a large shape, so there the smaller tail is summed."""
    if a < ctx.prec * 10 or not 0 < x < ctx.inf:
        return ctx.gammainc(a, x) if upper else ctx.gammainc(a, 0, x)
    with ctx.extraprec(30 + ctx.mag(a + x)):
        above, term = x > a, 1 / max(a, x)
        total = term
        for k in range(1, 1_000_000):
            term *= (a - k) / x if above else x / (a + k)
            total += term
            if abs(term) < ctx.eps * total:
                tail = total * ctx.exp(a * ctx.ln(x) - x)
                return tail if above == upper else ctx.gamma(a) - tail
    raise NoValueError("the incomplete gamma function does not settle")


def _zeta_derivative(ctx: Any, order: Number, s: Number) -> Number:
    if s < ctx.prec / 6:
        return ctx.zeta(s, 1, int(order))
    return ctx.fsum(
        (-ctx.ln(k)) ** order * ctx.power(k, -s) for k in range(2, 200)
    )  # mpmath rounds this to 0


def _polygamma(ctx: Any, order: Number, x: Number) -> Number:
    if order > 0 and x > ctx.prec**2:  # mpmath's own tolerance is absolute
        with ctx.extraprec(int(order + 1) * ctx.mag(x)):
            return ctx.psi(int(order), x)
    return ctx.psi(int(order), x)


def _erfc(ctx: Any, x: Number) -> Number:
    if x > 2**100:
        raise NoValueError("overflow")
    return ctx.erfc(x) if x > -(2**100) else ctx.mpf(2)


def _method(name: str) -> Callable[..., Number]:
    return lambda ctx, *args: getattr(ctx, name)(*args)


_SAME_NAME = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfi erfinv gamma
    loggamma factorial beta binomial zeta besseli besselk besselj expint polylog sign floor"""

FUNCTIONS: dict[Any, Any] = {
    **{getattr(sp, name): _method(name) for name in _SAME_NAME.split()},
    sp.log: _method("ln"),
    sp.exp: _method("exp"),
    sp.Ei: _method("ei"),
    sp.ceiling: _method("ceil"),
    sp.Abs: lambda ctx, x: abs(x),
    sp.Max: lambda ctx, *args: max(args),
    sp.Min: lambda ctx, *args: min(args),
    sp.erfc: _erfc,
    sp.polygamma: _polygamma,
    sp.harmonic: _method("harmonic"),
    sp.uppergamma: lambda ctx, a, x: _incomplete_gamma(ctx, a, x, upper=True),
    sp.lowergamma: lambda ctx, a, x: _incomplete_gamma(ctx, a, x, upper=False),
    Phi: lambda ctx, z: _erfc(ctx, -z / ctx.sqrt(2)) / 2,
    BetaRegularized: _beta_regularized,
    ZetaDerivative: _zeta_derivative,
}

CONSTANTS = {
    sp.pi: "pi",
    sp.E: "e",
    sp.EulerGamma: "euler",
    sp.Catalan: "catalan",
    sp.oo: "inf",
    -sp.oo: "ninf",
}
