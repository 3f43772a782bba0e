"""Dirichlet series: ζ(s, a) = Σ (a + k)^-s, the derivatives of ζ(s) = ζ(s, 1), and Σ zᵏ/kˢ.

For a large s each is its first few terms. At s = 1, ζ(s, a) = 1/(s - 1) - ψ(a) + O(s - 1).
In the shift, it has a pole at each of a = 0, -1, -2, ..., where one term is infinite.
"""

from typing import Any

import sympy as sp
from flint import arb
from sympy import Expr, S

from symprior.special import hypergeometric_values, in_scipy
from symprior.special.additions import Polylog, ZetaDerivative
from symprior.special.certified import (
    LARGEST_ORDER,
    Number,
    certified,
    is_positive,
    require_order,
)
from symprior.special.record import (
    Build,
    Expansions,
    Form,
    Guard,
    InBalls,
    InFloats,
    InMpmath,
    Meaning,
    Nearing,
    Printed,
    Record,
    Sign,
    Truncated,
)
from symprior.special.rounding import Array, probed

_MOST_NEGATIVE_ORDER = 1000  # FLINT takes seconds beyond this
_TERMS = 200  # of a Dirichlet series, enough where s is above a sixth of the bits wanted
_MOST_TAKEN_OUT = 20  # terms at a pole, past which the others count only as bounded


def _far_zeta(near: Nearing, s: Expr, a: Expr | None = None) -> Truncated:
    """In s, or in the shift a if there is one, where the sum is near its integral."""
    if a is not None:
        return Truncated(a ** (1 - s) / (s - 1), a**-s)
    terms = [sp.Integer(k) ** -s for k in range(1, near.depth + 2)]
    return Truncated(sp.Add(*terms[:-1]), terms[-1])


def _zeta_at_point(near: Nearing, s: Expr, a: Expr | None = None) -> Truncated | None:
    if a is None:
        return _zeta_at_pole(near, s)
    # At a = -n, the terms up to the one that is infinite are taken out of the sum.
    if near.centre.is_Integer:
        n = -near.centre
    else:
        n = next((k for k in (0, 1) if near.decide(near.centre + k) == 0), -1)
    if n < 0:
        return None
    if n > _MOST_TAKEN_OUT:
        return Truncated((a + n) ** -s, S.One)
    head = sp.Add(*((a + k) ** -s for k in range(n + 1)))
    return Truncated(head + near.build(sp.zeta, s, a + n + 1), S.Zero)


def _poles_in_shift(s: Expr, a: Expr | None = None) -> list[Expr]:
    """a = 0, and a = -1, -2, ..., which are the zeros of 1/Γ(a + 1)."""
    if a is None:
        return []
    return [a, 1 / sp.gamma(a + 1, evaluate=False)]


def _zeta_at_pole(near: Nearing, s: Expr, a: Expr = S.One) -> Truncated | None:
    if near.decide(near.centre - 1):
        return None
    return Truncated(1 / (s - 1) - near.build(sp.polygamma, S.Zero, a), s - 1)


def _far_derivative(near: Nearing, n: Expr, s: Expr) -> Truncated:
    terms = ((-sp.log(k)) ** n * sp.Integer(k) ** -s for k in range(2, near.depth + 2))
    return Truncated(sp.Add(*terms), sp.Integer(near.depth + 2) ** -s)


def _derivative_at_pole(near: Nearing, n: Expr, s: Expr) -> Truncated | None:
    if near.decide(near.centre - 1):
        return None
    return Truncated((1 / (s - 1)).diff(s, n), S.One)


def _derivative_of_zeta(k: int, s: Expr, a: Expr | None = None) -> Expr | None:
    return ZetaDerivative(1, s) if a is None else None


def _without_first_term(build: Build, s: Expr, a: Expr = S.One) -> Expr:
    return 1 + sp.zeta(s, 2) if a == 1 else sp.zeta(s, a)


def _derivative_as_sum(n: Expr, s: Expr) -> Expr:
    k = sp.Dummy("k")
    return sp.Sum((-sp.log(k)) ** n * k**-s, (k, 2, sp.oo))


def _zeta_in_floats(s: Array, a: Array = 1.0) -> Array:
    return in_scipy.zeta(s, a)


def _zeta(ctx: Any, s: Number, *shift: Number) -> Number:
    if not shift or s == 1 or not is_positive(ctx, shift[0], s):
        return ctx.zeta(s, *shift)
    if s > ctx.prec * (shift[0] + 1):  # the second term is below the last digit
        return shift[0] ** -s
    require_order(min(s, 0), _MOST_NEGATIVE_ORDER)
    require_order(s, LARGEST_ORDER)
    return certified(ctx, arb.zeta, s, *shift)


def _zeta_derivative(ctx: Any, n: Number, s: Number) -> Number:
    if s < ctx.prec / 6:
        return ctx.zeta(s, 1, int(n))
    # mpmath rounds this to 0.
    return ctx.fsum((-ctx.ln(k)) ** n * ctx.power(k, -s) for k in range(2, _TERMS))


def _polylog_at_point(near: Nearing, s: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre) == 0:
        return Truncated.series(z, lambda k: sp.Integer(k + 1) ** -s, z, near.depth)
    if near.decide(near.centre - 1):
        return None
    w = 1 - z
    error = -(w + w ** (s - 1)) * sp.log(w)
    sign = near.decide(s - 1)
    if sign == 0:
        return Truncated(-sp.log(w), S.Zero)
    if sign > 0:
        return Truncated(near.build(sp.zeta, s), error)
    return Truncated(near.build(sp.gamma, 1 - s) * w ** (s - 1), 1 + w**s)


def _far_polylog(near: Nearing, s: Expr, z: Expr) -> Truncated | None:
    """For a whole s, Liₛ(z) + (-1)ˢ Liₛ(1/z) is a polynomial in log(-z)."""
    if not (s.is_Integer and 0 < s <= _MOST_TAKEN_OUT):
        return None
    log = sp.log(-z)
    lower_terms = (
        2 * Polylog(k, -1) * log ** (s - k) / sp.factorial(s - k) for k in range(2, s + 1, 2)
    )
    polynomial = sp.Add(*lower_terms) - log**s / sp.factorial(s)
    rest = Truncated.series((-1) ** s / z, lambda k: sp.Integer(k + 1) ** -s, 1 / z, near.depth)
    return rest.taken_from(polynomial)


def _zeta_meaning(s: Expr, *shift: Expr) -> Meaning:
    if shift:
        return Meaning("Hurwitz's zeta function", ("s", "a"))
    return Meaning("Riemann's zeta function")


_ZETA = Record(
    function=sp.zeta,
    names=("zeta",),
    counts=(1, 2),
    printed=Printed("zeta"),
    meaning=_zeta_meaning,
    guard=Guard.NUMBERS,
    domain=lambda s, *shift: [s > 1, *(a > 0 for a in shift)],
    poles=lambda s, *shift: [s - 1],
    possible_poles=_poles_in_shift,
    sign=lambda s, *shift: Sign(if_positive=[s - 1], if_nonnegative=shift),
    is_opaque=True,
    resists_substitution=True,
    derivative=_derivative_of_zeta,
    by_remainder=_without_first_term,
    expansions=Expansions(_far_zeta, at_point=_zeta_at_point, in_parameter=_zeta_at_pole),
    floats=InFloats(_zeta_in_floats, bounded=probed(_zeta_in_floats, 100)),
    mpmath=InMpmath(_zeta, is_steep_at_one=True),
    balls=InBalls(arb.zeta),
)

_ZETA_DERIVATIVE = Record(
    function=ZetaDerivative,
    names=(),
    counts=(2,),
    printed=Printed("zeta", Form.PRIMED),
    meaning=lambda order, s: Meaning(f"the derivative of order {order} of Riemann's zeta function"),
    public=_derivative_as_sum,
    domain=lambda n, s: [s > 1],
    poles=lambda n, s: [s - 1],
    sign=lambda n, s: Sign(S.NegativeOne**n, if_positive=[s - 1]),
    expansions=Expansions(_far_derivative, at_point=_derivative_at_pole),
    floats=InFloats(None),
    mpmath=InMpmath(_zeta_derivative, is_steep_at_one=True),
    balls=InBalls(None),
)

_POLYLOG = Record(
    function=Polylog,
    names=("polylog",),
    counts=(2,),
    printed=Printed("Li", Form.FIRST_BELOW),
    meaning=Meaning("the polylogarithm", ("s", "z")),
    public=lambda s, z: sp.polylog(s, z, evaluate=False),
    guard=Guard.NUMBERS,
    domain=lambda s, z: [s > 1] if z == 1 else [z < 1],
    possible_poles=lambda s, z: [] if s.is_Rational and s > 1 else [1 - z],
    sign=lambda s, z: Sign(z, if_positive=[s], if_nonnegative=[1 - z]),
    is_opaque=True,
    is_last_resort=True,
    expansions=Expansions(at_minus_infinity=_far_polylog, at_point=_polylog_at_point),
    floats=hypergeometric_values.in_floats(hypergeometric_values.polylog),
    mpmath=InMpmath(hypergeometric_values.polylog),
    balls=InBalls(hypergeometric_values.polylog_ball),
)

RECORDS = (_ZETA, _ZETA_DERIVATIVE, _POLYLOG)
