"""Bessel functions. With w = 1 for I and w = -1 for K, the modified ones obey

f(ν - 1, z) - f(ν + 1, z) = w (2ν/z) f(ν, z),
f(ν, z) ~ e^(wz)/√(2z πʷ) · Σ (½ - ν)ₖ (½ + ν)ₖ/k! · (w/2z)ᵏ  for a large z.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, S

from symprior.special import in_scipy
from symprior.special.certified import Number, with_order
from symprior.special.record import (
    Build,
    Expansions,
    Form,
    InBalls,
    InFloats,
    InMpmath,
    Meaning,
    Nearing,
    Printed,
    Record,
    Recurrence,
    Sign,
    Truncated,
)
from symprior.special.rounding import Value, probed

_PROBED_IVE = probed(in_scipy.ive, 2000)


def _shifted(
    at_home: Callable[[Expr, Expr], Expr], w: int, build: Build, steps: int, order: Expr, z: Expr
) -> Expr:
    """In terms of the orders that are 0 and 1 steps from home."""
    if steps in (0, 1):
        return at_home(order, z)
    way = -1 if steps > 0 else 1
    near, far = (_shifted(at_home, w, build, steps + k * way, order + k * way, z) for k in (1, 2))
    return far + w * way * 2 * (order + way) / z * near


def _i_or_elementary(order: Expr, z: Expr) -> Expr:
    if order == S.Half:
        return sp.sqrt(2 / sp.pi) * sp.sinh(z) / sp.sqrt(z)
    if order == -S.Half:
        return sp.sqrt(2 / sp.pi) * sp.cosh(z) / sp.sqrt(z)
    return sp.besseli(order, z)


def _far(w: int, near: Nearing, order: Expr, z: Expr) -> Truncated:
    def weight(k: int) -> Expr:
        return sp.rf(S.Half - order, k) * sp.rf(S.Half + order, k) / sp.factorial(k)

    head = sp.exp(w * z) / sp.sqrt(2 * z * sp.pi**w)
    return Truncated.series(head, weight, w / (2 * z), near.depth)


def _i_at_zero(near: Nearing, order: Expr, z: Expr) -> Truncated | None:
    def weight(k: int) -> Expr:
        return 1 / (sp.factorial(k) * sp.gamma(order + k + 1))

    if near.decide(near.centre):
        return None
    return Truncated.series((z / 2) ** order, weight, z**2 / 4, near.depth)


def _k_at_zero(near: Nearing, order: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre):
        return None
    size = near.decide(order) * order
    if size == 0:
        return Truncated(-sp.log(z / 2) - sp.EulerGamma, z)
    return Truncated(sp.gamma(size) / 2 * (2 / z) ** size, z**-size * (z + z**size))


def _bounded_ive(order: Value, z: Value) -> Value:
    """SciPy reflects a negative order through a sine, which loses digits near a whole number."""
    value, error = _PROBED_IVE(order, z)
    reflected = (order.value < -0.9) & (order.value != np.rint(order.value))
    rounding = np.abs(z.value * value)  # of the logarithm, once |z| is added to it
    return Value(value, np.where(reflected, np.nan, error + rounding))


def _i_ball(order: arb, x: arb) -> arb:
    return x.bessel_i(order)


def _j_ball(order: arb, x: arb) -> arb:
    return x.bessel_j(order)


def _k_ball(order: arb, x: arb) -> arb:
    return x.bessel_k(order)


def _by_flint(name: str, by_balls: Callable[[arb, arb], arb]) -> Callable[..., Number]:
    return lambda ctx, order, x: with_order(ctx, by_balls, getattr(ctx, name), order, x)


_I = Record(
    function=sp.besseli,
    names=("besseli",),
    counts=(2,),
    printed=Printed("I", Form.FIRST_BELOW),
    meaning=Meaning("the modified Bessel function of the first kind", ("nu", "x")),
    domain=lambda order, z: [z > 0],
    sign=lambda order, z: Sign(if_positive=[order + 1, z]),
    is_opaque=True,
    resists_substitution=True,
    recurrence=Recurrence(
        partial(_shifted, _i_or_elementary, 1),
        in_order=True,
        home_of_halves=-S.Half,
        is_movable=True,
    ),
    expansions=Expansions(partial(_far, 1), at_point=_i_at_zero),
    floats=InFloats(
        in_scipy.iv,
        log=lambda order, z: np.log(in_scipy.ive(order, z)) + np.abs(z),
        bounded=_bounded_ive,
        scale=lambda order, z: sp.exp(sp.Abs(z, evaluate=False), evaluate=False),
    ),
    mpmath=InMpmath(_by_flint("besseli", _i_ball), growth=1),
    balls=InBalls(_i_ball, is_by_series=True),
)

_K = Record(
    function=sp.besselk,
    names=("besselk",),
    counts=(2,),
    printed=Printed("K", Form.FIRST_BELOW),
    meaning=Meaning("the modified Bessel function of the second kind", ("nu", "x")),
    domain=lambda order, z: [z > 0],
    poles=lambda order, z: [z],
    sign=lambda order, z: Sign(),
    is_opaque=True,
    resists_substitution=True,
    recurrence=Recurrence(partial(_shifted, sp.besselk, -1), in_order=True, is_movable=True),
    expansions=Expansions(partial(_far, -1), at_point=_k_at_zero),
    floats=InFloats(
        in_scipy.kv,
        log=lambda order, z: np.log(in_scipy.kve(order, z)) - z,
        bounded=probed(in_scipy.kve, 2000),
        scale=lambda order, z: sp.exp(-z),
    ),
    mpmath=InMpmath(_by_flint("besselk", lambda order, x: _k_ball(abs(order), x)), growth=1),
    balls=InBalls(_k_ball, is_by_series=True),
)

_J = Record(
    function=sp.besselj,
    names=("besselj",),
    counts=(2,),
    printed=Printed("besselj"),
    meaning=Meaning("the Bessel function of the first kind", ("nu", "x")),
    domain=lambda order, z: [z > 0],
    floats=InFloats(None),  # it turns too often for the bounds on a cell
    mpmath=InMpmath(_by_flint("besselj", _j_ball)),
    balls=InBalls(_j_ball, is_by_series=True),
)

RECORDS = (_I, _K, _J)
