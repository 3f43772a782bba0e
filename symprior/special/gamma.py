"""Γ, the functions that are products of it, and the derivatives of its logarithm.

All that the calculus needs follows from Γ(z + 1) = z Γ(z) and from Stirling's series,

    log Γ(z) ~ (z - ½) log z - z + ½ log 2π + Σ B₂ₖ / (2k (2k - 1) z^(2k - 1)).
"""

from collections.abc import Callable

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, S

from symprior.special import gamma_values, in_scipy
from symprior.special.additions import Pochhammer
from symprior.special.certified import mpmath_own
from symprior.special.record import (
    Build,
    Definition,
    Expansions,
    Form,
    Guard,
    InBalls,
    InFloats,
    InMpmath,
    Interval,
    Meaning,
    Nearing,
    Opened,
    Printed,
    Record,
    Recurrence,
    Sign,
    Truncated,
)

_LOWEST_POINT = 1.4616321449683623  # of Γ, on the positive numbers

GammaFactors = list[tuple[Expr, int]]


def _factorial_factors(n: Expr) -> GammaFactors:
    return [(n + 1, 1)]


def _binomial_factors(n: Expr, k: Expr) -> GammaFactors:
    return [(n + 1, 1), (k + 1, -1), (n - k + 1, -1)]


def _beta_factors(a: Expr, b: Expr) -> GammaFactors:
    return [(a, 1), (b, 1), (a + b, -1)]


def _as_gammas(factors: Callable[..., GammaFactors]) -> Definition:
    def formula(build: Build, *args: Expr) -> Expr:
        return sp.Mul(*(build(sp.gamma, z) ** way for z, way in factors(*args)))

    return Definition(formula, Opened.ALWAYS)


def _passed(home: Expr, steps: int) -> list[Expr]:
    """The z of each step between z and z + 1, on the way from `home`."""
    return [home + k for k in range(min(steps, 0), max(steps, 0))]


def _shifted_gamma(build: Build, steps: int, z: Expr) -> Expr:
    home = z - steps
    return build(sp.gamma, home) * sp.Mul(*_passed(home, steps)) ** sp.sign(steps)


def _shifted_polygamma(build: Build, steps: int, n: Expr, z: Expr) -> Expr:
    """ψ⁽ⁿ⁾(z + 1) = ψ⁽ⁿ⁾(z) + (-1)ⁿ n!/zⁿ⁺¹."""
    home = z - steps
    scale = (-1) ** n * sp.factorial(n)
    if home == S.Half and n:
        start = -scale * (2 ** (n + 1) - 1) * sp.zeta(n + 1)
    else:
        start = build(sp.polygamma, n, home)
    return start + sp.sign(steps) * scale * sp.Add(*(x ** (-n - 1) for x in _passed(home, steps)))


def _stirling(z: Expr, depth: int) -> Expr:
    """log Γ(z), up to O(z^(1 - 2 depth))."""
    tail = (sp.bernoulli(2 * k) / (2 * k * (2 * k - 1) * z ** (2 * k - 1)) for k in range(1, depth))
    return (z - S.Half) * sp.log(z) - z + sp.log(2 * sp.pi) / 2 + sp.Add(*tail)


def _far_gamma(near: Nearing, z: Expr) -> Truncated:
    head = sp.exp(_stirling(z, near.depth), evaluate=False)
    return Truncated(head, sp.Mul(head, z ** (1 - 2 * near.depth), evaluate=False))


def _far_polygamma(near: Nearing, n: Expr, z: Expr) -> Truncated:
    series = _stirling(z, near.depth).diff(z, n + 1)
    return Truncated(sp.expand(series), z ** (-2 * near.depth - n))


def _gamma_by_poles(near: Nearing, z: Expr) -> Truncated | None:
    """One step of the recurrence, towards the positive numbers."""
    if near.decide(near.centre) > 0:
        return None
    return Truncated(sp.gamma(z + 1) / z, S.Zero)


def _polygamma_by_poles(near: Nearing, n: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre) > 0:
        return None
    pole = (-1) ** n * sp.factorial(n) / z ** (n + 1)
    return Truncated(sp.polygamma(n, z + 1) - pole, S.Zero)


def _polygamma_sign(n: Expr, z: Expr) -> Sign | None:
    if not n.is_Integer or n <= 0:
        return None
    return Sign(S.NegativeOne ** (n + 1), if_positive=[z])


def _trigamma_enclosure(n: Expr, z: Expr) -> Interval | None:
    if n != 1:
        return None
    return Interval.open(1 / z + 1 / (2 * z**2), 1 / z + 1 / z**2)


def _polygamma_meaning(order: Expr, z: Expr) -> Meaning:
    names = {0: "digamma function", 1: "trigamma function"}
    return Meaning("the " + names.get(int(order), f"polygamma function of order {order}"))


_GAMMA = Record(
    function=sp.gamma,
    names=("gamma",),
    printed=Printed("Gamma", follows_bare=True),
    guard=Guard.NUMBERS,
    domain=lambda z: [z > 0],
    first_pole=0,
    sign=lambda z: Sign(if_nonnegative=[z]),
    is_opaque=True,
    resists_substitution=True,
    gamma_factors=lambda z: [(z, 1)],
    recurrence=Recurrence(_shifted_gamma),
    expansions=Expansions(_far_gamma, at_point=_gamma_by_poles),
    floats=InFloats(
        in_scipy.gamma,
        log=in_scipy.gammaln,
        sign=lambda z: np.where(in_scipy.gammasgn(z) < 0, -1.0, 1.0),
        turning_point=_LOWEST_POINT,
    ),
    mpmath=InMpmath(mpmath_own("gamma"), growth=1),
    balls=InBalls(arb.gamma, exact=lambda z: gamma_values.exact_factorial(z - 1)),
)

_LOG_GAMMA = Record(
    function=sp.loggamma,
    names=("loggamma", "lgamma", "gammaln"),
    printed=Printed("loggamma"),
    guard=Guard.NUMBERS,
    domain=lambda z: [z > 0],
    first_pole=0,
    definition=Definition(lambda build, z: sp.log(build(sp.gamma, z)), Opened.ALWAYS),
    floats=InFloats(in_scipy.gammaln, turning_point=_LOWEST_POINT),
    mpmath=InMpmath(mpmath_own("loggamma")),
    balls=InBalls(gamma_values.log_gamma_ball),
)

_FACTORIAL = Record(
    function=sp.factorial,
    names=("factorial",),
    printed=Printed("factorial", Form.POSTFIX),
    guard=Guard.NUMBERS,
    domain=lambda n: [n > -1],
    first_pole=-1,
    sign=lambda n: Sign(if_positive=[n + 1]),
    definition=_as_gammas(_factorial_factors),
    gamma_factors=_factorial_factors,
    floats=InFloats(lambda n: in_scipy.gamma(n + 1), turning_point=_LOWEST_POINT - 1),
    mpmath=InMpmath(mpmath_own("factorial"), growth=1),
    balls=InBalls(lambda n: (n + 1).gamma(), exact=gamma_values.exact_factorial),
)

_BINOMIAL = Record(
    function=sp.binomial,
    names=("binomial", "choose", "binom", "comb", "C"),
    counts=(2,),
    printed=Printed("binomial", Form.CHOOSE, follows_bare=True),
    guard=Guard.NUMBERS,
    domain=lambda n, k: [n > -1],
    sign=lambda n, k: Sign(if_positive=[n - k + 1, k + 1, n + 1]),
    definition=_as_gammas(_binomial_factors),
    gamma_factors=_binomial_factors,
    floats=InFloats(in_scipy.binom),
    mpmath=InMpmath(gamma_values.binomial, growth=1),
    balls=InBalls(gamma_values.binomial_ball, exact=gamma_values.exact_binomial),
)

_BETA = Record(
    function=sp.beta,
    names=("beta", "B"),
    counts=(2,),
    printed=Printed("B", follows_bare=True),
    public=lambda a, b: sp.beta(a, b, evaluate=False),
    guard=Guard.ALWAYS,  # SymPy's constructor is slow, and turns some into Catalan numbers
    domain=lambda a, b: [a > 0, b > 0],
    first_pole=0,
    sign=lambda a, b: Sign(if_nonnegative=[a, b]),
    is_symmetric=True,
    definition=_as_gammas(_beta_factors),
    gamma_factors=_beta_factors,
    floats=InFloats(in_scipy.beta),
    mpmath=InMpmath(gamma_values.beta, growth=1),
    balls=InBalls(gamma_values.beta_ball),
)

_POCHHAMMER = Record(
    function=Pochhammer,
    names=("poch", "pochhammer"),
    counts=(2,),
    printed=Printed("poch", follows_bare=True),
    meaning=Meaning("the Pochhammer symbol (the rising factorial)", ("a", "k")),
    public=lambda a, k: sp.gamma(a + k) / sp.gamma(a),
    domain=lambda a, k: [a > 0, a + k > 0],
    sign=lambda a, k: Sign(if_positive=[a, a + k]),
    definition=_as_gammas(lambda a, k: [(a + k, 1), (a, -1)]),
    floats=InFloats(
        lambda a, k: np.exp(gamma_values.log_pochhammer(a, k)), log=gamma_values.log_pochhammer
    ),
    mpmath=InMpmath(gamma_values.pochhammer, growth=1),
    balls=InBalls(gamma_values.pochhammer_ball),
)

_POLYGAMMA = Record(
    function=sp.polygamma,
    names=("polygamma",),
    counts=(2,),
    printed=Printed("psi", Form.PRIMED),
    meaning=_polygamma_meaning,
    guard=Guard.NUMBERS,
    domain=lambda n, z: [z > 0],
    first_pole=0,
    enclosure=_trigamma_enclosure,
    sign=_polygamma_sign,
    is_opaque=True,
    resists_substitution=True,
    recurrence=Recurrence(
        _shifted_polygamma, home_of_halves=S.Half, is_movable=True, may_gain=lambda n, z: n == 0
    ),
    expansions=Expansions(_far_polygamma, at_point=_polygamma_by_poles),
    floats=InFloats(gamma_values.polygamma_in_floats, bounded=gamma_values.bounded_polygamma),
    mpmath=InMpmath(gamma_values.polygamma),
    balls=InBalls(gamma_values.polygamma_ball),
)

_HARMONIC = Record(
    function=sp.harmonic,
    names=("harmonic",),
    printed=Printed("harmonic"),
    meaning=Meaning("the harmonic number", ("n",)),
    domain=lambda n: [n > -1],
    first_pole=-1,
    definition=Definition(
        lambda build, n: build(sp.polygamma, S.Zero, n + 1) + sp.EulerGamma, Opened.ALWAYS
    ),
    floats=InFloats(lambda n: in_scipy.psi(n + 1) + np.euler_gamma),
    mpmath=InMpmath(gamma_values.harmonic),
    balls=InBalls(gamma_values.harmonic_ball),
)

RECORDS = (_GAMMA, _LOG_GAMMA, _FACTORIAL, _BINOMIAL, _BETA, _POCHHAMMER, _POLYGAMMA, _HARMONIC)
