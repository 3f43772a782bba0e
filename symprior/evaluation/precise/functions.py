"""Each function that a result can hold, on mpmath's numbers.

Where mpmath's own version can be silently wrong, the value comes from FLINT. mpmath is left the
poles, the infinite arguments and the values that are not real.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import acb, arb

from symprior.evaluation.precise.certified import certified
from symprior.evaluation.precise.quadrature import NoValueError, Number
from symprior.special.additions import BetaRegularized, Phi, ZetaDerivative

# Far beyond these, FLINT runs for minutes or aborts the process.
_LARGEST_ORDER = 2**30
_LARGEST_SHAPE = 2**42
_MOST_BITS = 3000  # of a shape's size, which the working precision has to match


def _beta_regularized(ctx: Any, a: Number, b: Number, x: Number) -> Number:
    """I_x(a, b) by its continued fraction, which unlike mpmath's series copes with large shapes."""
    if not 0 < x < 1:
        return ctx.mpf(x >= 1)
    if max(ctx.mag(a + b), -ctx.mag(min(a, b))) > _MOST_BITS:
        raise NoValueError("overflow")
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


def _is_positive(ctx: Any, x: Number, *finite: Number) -> bool:
    """Whether x is positive, and it and the others are finite."""
    return bool(x > 0) and all(map(ctx.isfinite, (x, *finite)))


def _of_order(
    ctx: Any, by_balls: Callable[[arb, arb], arb], series: Any, order: Number, x: Number
) -> Number:
    """A function with an order, by FLINT. `series` is mpmath's, which is sound for a small x."""
    if not _is_positive(ctx, x, order):
        return series(order, x)
    order = _flushed(ctx, order)
    try:
        _require_order(order, _LARGEST_ORDER)
        return certified(ctx, by_balls, order, x)
    except NoValueError:
        if x > 2:
            raise
        return series(order, x)


def _flushed(ctx: Any, order: Number) -> Number:
    """An order that no digit of the value depends on is zero, which is far quicker."""
    return ctx.zero if ctx.mag(order) < -4 * ctx.prec else order


def _require_order(order: Number, largest: int) -> None:
    if abs(order) > largest:
        raise NoValueError("the order of a special function is too large")


def _upper_gamma(ctx: Any, a: Number, x: Number) -> Number:
    if _LARGEST_ORDER < a <= _LARGEST_SHAPE and _is_positive(ctx, x):
        return certified(ctx, lambda a, x: x.gamma_upper(a), a, x)
    return _of_order(ctx, lambda a, x: x.gamma_upper(a), ctx.gammainc, a, x)


def _lower_gamma(ctx: Any, a: Number, x: Number) -> Number:
    """FLINT's own can take seconds, where its upper function and the series are quick."""
    if not (_is_positive(ctx, x) and _is_positive(ctx, a)):
        return ctx.gammainc(a, 0, x)
    if x > max(1, a - 8 * ctx.sqrt(a)):
        _require_order(a, _LARGEST_SHAPE)
        return certified(ctx, lambda a, x: a.gamma() - x.gamma_upper(a), a, x)
    with ctx.extraprec(30 + max(0, ctx.mag(a)) + ctx.mag(abs(ctx.ln(x)) + 1)):
        total = term = 1 / a
        for k in range(1, 1_000_000):
            term *= x / (a + k)
            total += term
            if term < ctx.eps * total:
                return total * ctx.exp(a * ctx.ln(x) - x)
    raise NoValueError("the incomplete gamma function does not settle")


def _expint(ctx: Any, order: Number, x: Number) -> Number:
    if x > 0 and ctx.mag(x) > 3000 > ctx.mag(order):
        return ctx.zero  # as exp(-x) is
    if order > 3 and 0 <= x < ctx.eps:
        return 1 / (order - 1)
    return _of_order(ctx, lambda order, x: x.expint(order), ctx.expint, order, x)


def _bessel(name: str, by_balls: Callable[[arb, arb], arb]) -> Callable[..., Number]:
    return lambda ctx, order, x: _of_order(ctx, by_balls, getattr(ctx, name), order, x)


def _zeta(ctx: Any, s: Number, *shift: Number) -> Number:
    if not shift or s == 1 or not _is_positive(ctx, shift[0], s):
        return ctx.zeta(s, *shift)
    if s > ctx.prec * (shift[0] + 1):  # the second term is below the last digit
        return shift[0] ** -s
    _require_order(-min(s, 0), 1000)
    _require_order(s, _LARGEST_ORDER)
    return certified(ctx, arb.zeta, s, *shift)


def _polylog(ctx: Any, s: Number, z: Number) -> Number:
    if not (z < 1 and ctx.isfinite(z) and ctx.isfinite(s)):
        return ctx.polylog(s, z)
    if s > ctx.prec + max(0, ctx.mag(z)):
        return z
    _require_order(s, 400)  # FLINT takes seconds beyond this
    return certified(ctx, lambda s, z: acb(z).polylog(acb(s)).real, _flushed(ctx, s), z)


def _harmonic(ctx: Any, x: Number) -> Number:
    if not 0 < abs(x) < 0.5:
        return ctx.harmonic(x)
    if ctx.mag(x) < -ctx.prec:
        return x * ctx.zeta(2)
    return certified(ctx, lambda x: (x + 1).digamma() + arb.const_euler(), x)


def _beta(ctx: Any, a: Number, b: Number) -> Number:
    if not (_is_positive(ctx, a) and _is_positive(ctx, b)):
        return ctx.beta(a, b)
    return certified(ctx, lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(), a, b)


def _binomial(ctx: Any, n: Number, k: Number) -> Number:
    if not _is_positive(ctx, n, k) or ctx.mag(n) < -3000:
        return ctx.binomial(n, k)
    return certified(
        ctx, lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(), n, k
    )


def _zeta_derivative(ctx: Any, order: Number, s: Number) -> Number:
    if s < ctx.prec / 6:
        return ctx.zeta(s, 1, int(order))
    return ctx.fsum(
        (-ctx.ln(k)) ** order * ctx.power(k, -s) for k in range(2, 200)
    )  # mpmath rounds this to 0


def _polygamma(ctx: Any, order: Number, x: Number) -> Number:
    n = int(order)
    if not _is_positive(ctx, x):
        return ctx.psi(n, x)
    if ctx.mag(x) > 2 * ctx.prec:  # the first term of the asymptotic series has every digit
        return ctx.ln(x) if n == 0 else -ctx.factorial(n - 1) / (-x) ** n
    if n == 0:
        return certified(ctx, arb.digamma, x)
    return certified(ctx, lambda x: (-1) ** (n + 1) * arb.fac_ui(n) * arb(n + 1).zeta(x), x)


def _erfc(ctx: Any, x: Number) -> Number:
    if x > 2**100:
        raise NoValueError("overflow")
    return ctx.erfc(x) if x > -(2**100) else ctx.mpf(2)


def _method(name: str) -> Callable[..., Number]:
    return lambda ctx, *args: getattr(ctx, name)(*args)


_SAME_NAME = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfi erfinv gamma
    loggamma factorial sign floor"""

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
    sp.harmonic: _harmonic,
    sp.beta: _beta,
    sp.binomial: _binomial,
    sp.zeta: _zeta,
    sp.polylog: _polylog,
    sp.expint: _expint,
    sp.uppergamma: _upper_gamma,
    sp.lowergamma: _lower_gamma,
    sp.besseli: _bessel("besseli", lambda order, x: x.bessel_i(order)),
    sp.besselj: _bessel("besselj", lambda order, x: x.bessel_j(order)),
    sp.besselk: _bessel("besselk", lambda order, x: x.bessel_k(abs(order))),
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
