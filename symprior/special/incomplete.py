"""The incomplete gamma and beta functions, and the exponential integrals.

γ(a, z) = zᵃ Σ (-z)ᵏ/(k! (a + k)),      Γ(a, z) ~ zᵃ⁻¹ e⁻ᶻ Σ (a - 1)···(a - k)/zᵏ,
γ(a, z) + Γ(a, z) = Γ(a),               Eₙ(z) = zⁿ⁻¹ Γ(1 - n, z),
I_z(a, b) = zᵃ/B(a, b) · Σ (1 - b)ₖ zᵏ/(k! (a + k)) = 1 - I_(1 - z)(b, a).
"""

import sympy as sp
from flint import arb
from sympy import Expr, S

from symprior.special import in_scipy, incomplete_values
from symprior.special.additions import BetaRegularized
from symprior.special.certified import mpmath_own
from symprior.special.record import (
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
    Printed,
    Record,
    Sign,
    Truncated,
)
from symprior.special.rounding import probed

_PROBED_BETA_COMPLEMENT = probed(in_scipy.betaincc, 20_000, largest=1e7)


def _in_shape(k: int, a: Expr, lower: Expr, upper: Expr) -> Expr | None:
    """∂/∂a of the integral of tᵃ⁻¹ e⁻ᵗ, for which SymPy has a Meijer function."""
    if k != 0:
        return None
    t = sp.Dummy("t", real=True)
    return sp.Integral(t ** (a - 1) * sp.exp(-t) * sp.log(t), (t, lower, upper))


def _far_upper(near: Nearing, a: Expr, z: Expr) -> Truncated:
    return Truncated.series(z ** (a - 1) * sp.exp(-z), lambda k: sp.ff(a - 1, k), 1 / z, near.depth)


def _far_lower(near: Nearing, a: Expr, z: Expr) -> Truncated:
    return _far_upper(near, a, z).taken_from(near.build(sp.gamma, a))


def _lower_series(a: Expr, z: Expr, depth: int) -> Truncated:
    return Truncated.series(z**a, lambda k: 1 / (sp.factorial(k) * (a + k)), -z, depth)


def _lower_at_zero(near: Nearing, a: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre):
        return None
    return _lower_series(a, z, near.depth)


def _upper_at_zero(near: Nearing, a: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre):
        return None
    sign = near.decide(a)
    if sign == 0:
        return Truncated(-sp.log(z) - sp.EulerGamma, z)
    if sign < 0:
        return Truncated(-(z**a) / a, z ** (a + 1) * sp.log(z) + 1)
    return _lower_series(a, z, near.depth).taken_from(near.build(sp.gamma, a))


def _beta_at_ends(near: Nearing, a: Expr, b: Expr, z: Expr) -> Truncated | None:
    def weight(k: int) -> Expr:
        return sp.rf(1 - b, k) / (sp.factorial(k) * (a + k))

    if near.decide(near.centre - 1) == 0:
        return Truncated(1 - BetaRegularized(b, a, 1 - z), S.Zero)
    if near.decide(near.centre) == 0:
        return Truncated.series(z**a / near.build(sp.beta, a, b), weight, z, near.depth)
    return None


def _beta_in_shape(near: Nearing, a: Expr, b: Expr, x: Expr) -> Truncated | None:
    """As b falls to 0, all the mass goes to 1."""
    if near.z == b and near.decide(near.centre) == 0:
        return Truncated(S.Zero, b)
    return None


_UPPER_GAMMA = Record(
    function=sp.uppergamma,
    names=("uppergamma",),
    counts=(2,),
    printed=Printed("Gamma"),
    meaning=Meaning("the upper incomplete gamma function", ("a", "x")),
    guard=Guard.ORDER,
    domain=lambda a, z: [z > 0],
    possible_poles=lambda a, z: [z],
    sign=lambda a, z: Sign(if_nonnegative=[a, z]),
    resists_substitution=True,
    derivative=lambda k, a, z: _in_shape(k, a, z, sp.oo),
    expansions=Expansions(_far_upper, at_point=_upper_at_zero),
    floats=InFloats(
        lambda a, x: in_scipy.gammaincc(a, x) * in_scipy.gamma(a),
        log=incomplete_values.log_upper_gamma,
        bounded=probed(in_scipy.gammaincc, 20_000, largest=1e5),
        scale=lambda a, z: sp.gamma(a, evaluate=False),
    ),
    mpmath=InMpmath(incomplete_values.upper_gamma, growth=1),
    balls=InBalls(incomplete_values.upper_gamma_ball, is_by_series=True),
)

_LOWER_GAMMA = Record(
    function=sp.lowergamma,
    names=("lowergamma",),
    counts=(2,),
    printed=Printed("gamma"),
    meaning=Meaning("the lower incomplete gamma function", ("a", "x")),
    guard=Guard.ORDER,
    domain=lambda a, z: [a > 0, z > 0],
    sign=lambda a, z: Sign(z, if_nonnegative=[a, z]),
    resists_substitution=True,
    derivative=lambda k, a, z: _in_shape(k, a, S.Zero, z),
    by_remainder=lambda build, a, z: build(sp.gamma, a) - build(sp.uppergamma, a, z),
    expansions=Expansions(_far_lower, at_point=_lower_at_zero),
    floats=InFloats(
        lambda a, x: in_scipy.gammainc(a, x) * in_scipy.gamma(a),
        log=incomplete_values.log_lower_gamma,
        bounded=probed(in_scipy.gammainc, 20_000, largest=1e5),
        scale=lambda a, z: sp.gamma(a, evaluate=False),
    ),
    mpmath=InMpmath(incomplete_values.lower_gamma, growth=1),
    balls=InBalls(lambda a, x: x.gamma_lower(a), is_by_series=True),
)

_EXPINT = Record(
    function=sp.expint,
    names=("expint",),
    counts=(2,),
    printed=Printed("E", Form.FIRST_BELOW),
    meaning=Meaning("the generalised exponential integral", ("nu", "x")),
    domain=lambda n, z: [z > 0],
    possible_poles=lambda n, z: [z],
    definition=Definition(
        lambda build, n, z: z ** (n - 1) * sp.uppergamma(1 - n, z, evaluate=False)
    ),
    floats=InFloats(
        incomplete_values.expint_in_floats,
        bounded=probed(incomplete_values.expint_of_whole_order, 1000),
    ),
    mpmath=InMpmath(incomplete_values.expint, growth=1),
    balls=InBalls(incomplete_values.expint_ball, is_by_series=True),
)

_EI = Record(
    function=sp.Ei,
    names=("Ei",),
    printed=Printed("Ei"),
    meaning=Meaning("the exponential integral"),
    domain=lambda z: [sp.Ne(z, 0)],
    poles=lambda z: [z],
    floats=InFloats(in_scipy.expi),
    mpmath=InMpmath(mpmath_own("ei")),
    balls=InBalls(arb.ei),
)

_BETA_REGULARIZED = Record(
    function=BetaRegularized,
    names=(),
    counts=(3,),
    printed=Printed("I", Form.LAST_BELOW),
    meaning=Meaning("the regularised incomplete beta function", ("a", "b", "x")),
    public=lambda a, b, x: sp.betainc_regularized(a, b, 0, x),
    domain=lambda a, b, x: [a > 0, b > 0],  # it is 0 below x = 0, and 1 above x = 1
    image=Interval.closed(0, 1),
    sign=lambda a, b, x: Sign(x, if_nonnegative=[a, b, x]),
    resists_substitution=True,
    expansions=Expansions(at_point=_beta_at_ends, in_parameter=_beta_in_shape),
    floats=InFloats(
        in_scipy.betainc,
        log=incomplete_values.log_beta_regularized,
        bounded=probed(in_scipy.betainc, 20_000, largest=1e7),
        bounded_near_one=lambda a, b, rest: _PROBED_BETA_COMPLEMENT(b, a, rest),
    ),
    mpmath=InMpmath(incomplete_values.beta_regularized),
    balls=InBalls(incomplete_values.beta_regularized_ball, is_by_series=True),
)

RECORDS = (_UPPER_GAMMA, _LOWER_GAMMA, _EXPINT, _EI, _BETA_REGULARIZED)
