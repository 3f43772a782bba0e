"""The hypergeometric functions of Kummer, Tricomi and Gauss. Each is a mean, by Euler's integrals:

    ₁F₁(a; b; z)    = E[e^(zT)]                     T ~ Beta(a, b - a)
    U(a, b, z)      = E[(1 + T)^(b - a - 1)]/zᵃ     T ~ Gamma(a, z)
    ₂F₁(a, b; c; z) = E[(1 - zT)^(-a)]              T ~ Beta(b, c - b), and z < 1

So each is positive where its T exists, and there a derivative in a parameter is an integral too.
Elsewhere that integral diverges, and so gives no value at all.

The expansions are the leading terms from the formulas that connect 0, 1 and ∞.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, S

from symprior.special import euler_quadrature
from symprior.special import hypergeometric_values as values
from symprior.special.additions import Hyp1F1, Hyp2F1, HyperU
from symprior.special.record import (
    Expansions,
    Form,
    InMpmath,
    Meaning,
    Nearing,
    Printed,
    Record,
    Sign,
    Truncated,
)

_PUBLIC_DIGITS = 50

_T = sp.Dummy("t", real=True)


# Euler's integrals.


def _beta_mean(g: Expr, p: Expr, total: Expr) -> Expr:
    """E[g] for T ~ Beta(p, total - p)."""
    top, first, second = (sp.gamma(z, evaluate=False) for z in (total, p, total - p))
    kernel = _T ** (p - 1) * (1 - _T) ** (total - p - 1)
    return top / (first * second) * sp.Integral(kernel * g, (_T, 0, 1))


def _tricomi_mean(g: Expr, a: Expr, b: Expr, z: Expr) -> Expr:
    """U(a, b, z), with a further factor g."""
    kernel = _T ** (a - 1) * (1 + _T) ** (b - a - 1) * sp.exp(-z * _T)
    return sp.Integral(kernel * g, (_T, 0, sp.oo)) / sp.gamma(a, evaluate=False)


def _if_positive(integral: Expr, *shapes: Expr) -> Expr:
    converges = sp.And(*(shape > 0 for shape in shapes))
    return integral * sp.Piecewise((1, converges), (S.NaN, True))


def _kummer_integral(a: Expr, b: Expr, z: Expr) -> Expr:
    return _if_positive(_beta_mean(sp.exp(z * _T), a, b), a, b - a)


def _tricomi_integral(a: Expr, b: Expr, z: Expr) -> Expr:
    return _if_positive(_tricomi_mean(S.One, a, b, z), a, z)


def _gauss_integral(a: Expr, b: Expr, c: Expr, z: Expr) -> Expr:
    return _if_positive(_beta_mean((1 - z * _T) ** -a, b, c), b, c - b, 1 - z)


# Derivatives in a parameter. Where T has the density f, ∂E[g] = E[g ∂ log(f g)].


def _psi(z: Expr) -> Expr:
    return sp.polygamma(0, z, evaluate=False)


def _in_first_shape(call: Expr, g: Expr, p: Expr, total: Expr) -> Expr:
    by_kernel = _beta_mean(g * (sp.log(_T) - sp.log(1 - _T)), p, total)
    return by_kernel + (_psi(total - p) - _psi(p)) * call


def _in_total(call: Expr, g: Expr, p: Expr, total: Expr) -> Expr:
    return _beta_mean(g * sp.log(1 - _T), p, total) + (_psi(total) - _psi(total - p)) * call


def _kummer_slope(k: int, a: Expr, b: Expr, z: Expr) -> Expr | None:
    if k == 2:
        return None
    rule = _in_total if k else _in_first_shape
    return rule(Hyp1F1(a, b, z), sp.exp(z * _T), a, b)


def _tricomi_slope(k: int, a: Expr, b: Expr, z: Expr) -> Expr | None:
    if k == 2:
        return None
    score = sp.log(1 + _T) if k else sp.log(_T) - sp.log(1 + _T)
    by_kernel = _tricomi_mean(score, a, b, z)
    return by_kernel if k else by_kernel - _psi(a) * HyperU(a, b, z)


def _gauss_slope(k: int, a: Expr, b: Expr, c: Expr, z: Expr) -> Expr | None:
    if k == 3:
        return None
    g = (1 - z * _T) ** -a
    if k == 0:
        return -_beta_mean(g * sp.log(1 - z * _T), b, c)
    rule = _in_first_shape if k == 1 else _in_total
    return rule(Hyp2F1(a, b, c, z), g, b, c)


# Expansions.


def _gammas(near: Nearing, above: list[Expr], below: list[Expr]) -> Expr | None:
    """Π Γ(above)/Π Γ(below), unless an argument may be at a pole."""
    if any(near.decide(z) <= 0 and not (z.is_Rational and z.q > 1) for z in (*above, *below)):
        return None
    top, bottom = (sp.Mul(*(near.build(sp.gamma, z) for z in side)) for side in (above, below))
    return top / bottom


def _leading(weight: Expr | None, order: Expr, error: Expr) -> Truncated:
    """weight · order + O(error). Without the weight, only the bound is left."""
    if weight is None:
        return Truncated(S.Zero, order)
    return Truncated(weight * order, error)


def _asymptotic(head: Expr, p: Expr, q: Expr, step: Expr, depth: int) -> Truncated:
    """head · Σ (p)ₖ (q)ₖ stepᵏ/k!."""
    return Truncated.series(
        head, lambda k: sp.rf(p, k) * sp.rf(q, k) / sp.factorial(k), step, depth
    )


def _far_kummer(near: Nearing, a: Expr, b: Expr, z: Expr) -> Truncated | None:
    weight = _gammas(near, [b], [a])
    if weight is None:
        return None
    return _asymptotic(weight * sp.exp(z) * z ** (a - b), 1 - a, b - a, 1 / z, near.depth)


def _far_kummer_below(near: Nearing, a: Expr, b: Expr, z: Expr) -> Truncated | None:
    weight = _gammas(near, [b], [b - a])
    if weight is None:
        return None
    return _asymptotic(weight * (-z) ** -a, a, a - b + 1, -1 / z, near.depth)


def _far_tricomi(near: Nearing, a: Expr, b: Expr, z: Expr) -> Truncated:
    return _asymptotic(z**-a, a, a - b + 1, -1 / z, near.depth)


def _beside_a_branch(
    near: Nearing, w: Expr, power: Expr, regular: list[list[Expr]], singular: list[list[Expr]]
) -> Truncated:
    """A Γ(s) (1 + O(w)) + B Γ(-s) wˢ (1 + O(w)) as w → 0, with logarithms at a whole power s.

    A and B are quotients of gamma functions, given by the arguments above and below.
    """
    log = -sp.log(w)
    sign = near.decide(power)
    if sign == 0:
        return _leading(_gammas(near, *regular), log, S.One)
    above, below = regular if sign > 0 else singular
    weight = _gammas(near, [sign * power, *above], below)
    if sign > 0:
        return _leading(weight, S.One, (w + w**power) * log)
    return _leading(weight, w**power, (1 + w ** (power + 1)) * log)


def _tricomi_at_zero(near: Nearing, a: Expr, b: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre):
        return None
    return _beside_a_branch(near, z, 1 - b, [[], [a - b + 1]], [[], [a]])


def _gauss_at_one(near: Nearing, a: Expr, b: Expr, c: Expr, z: Expr) -> Truncated | None:
    if near.decide(near.centre - 1):
        return None
    return _beside_a_branch(near, 1 - z, c - a - b, [[c], [c - a, c - b]], [[c], [a, b]])


def _far_gauss_below(near: Nearing, a: Expr, b: Expr, c: Expr, z: Expr) -> Truncated:
    series = _beside_a_branch(near, -1 / z, b - a, [[c], [b, c - a]], [[c], [a, c - b]])
    return Truncated((-z) ** -a * series.formula, (-z) ** -a * series.error)


def _in_parameter(function: type, near: Nearing, args: tuple[Expr, ...]) -> Truncated:
    """The value at the centre. Taylor's next term would be an integral that may diverge there."""
    step = near.z - near.centre
    if function is not HyperU and args[-2] == near.z and near.decide(near.centre) <= 0:
        return Truncated(S.Zero, 1 / step)  # at worst a simple pole
    there = (near.centre if argument == near.z else argument for argument in args)
    return Truncated(function(*there), step)


def _row_of_poles(lower: Expr) -> Expr:
    """It is zero where the lower parameter is 0, -1, -2, ..."""
    return 1 / sp.gamma(lower, evaluate=False)


def _public(function: type, in_sympy: Callable[..., Expr]) -> Callable[..., Expr]:
    """A number with large parameters goes out as a float, as SymPy might never evaluate it."""

    def exported(*args: Expr) -> Expr:
        is_number = all(a.is_number for a in args)
        if is_number and any(abs(a) > values.SMALL_PARAMETER for a in args[:-1]):
            number = function(*args, evaluate=False).evalf(_PUBLIC_DIGITS)
            if number.is_Float:
                return number
        return in_sympy(*args)

    return exported


_KUMMER = Record(
    function=Hyp1F1,
    names=("hyp1f1",),
    counts=(3,),
    printed=Printed("F", Form.HYPERGEOMETRIC),
    meaning=Meaning("Kummer's confluent hypergeometric function"),
    public=_public(Hyp1F1, lambda a, b, z: sp.hyper([a], [b], z)),
    domain=lambda a, b, z: [b > 0],
    possible_poles=lambda a, b, z: [_row_of_poles(b)],
    sign=lambda a, b, z: Sign(if_positive=[b], if_nonnegative=[a, b - a]),
    is_opaque=True,
    resists_substitution=True,
    is_last_resort=True,
    derivative=_kummer_slope,
    expansions=Expansions(
        _far_kummer,
        _far_kummer_below,
        in_parameter=lambda near, *args: _in_parameter(Hyp1F1, near, args),
    ),
    floats=values.in_floats(values.kummer, euler_quadrature.kummer)._replace(
        as_integral=_kummer_integral
    ),
    mpmath=InMpmath(values.kummer, growth=1),
    balls=values.in_balls(values.kummer_ball, lambda z: True),
)

_TRICOMI = Record(
    function=HyperU,
    names=("hyperu",),
    counts=(3,),
    printed=Printed("U"),
    meaning=Meaning("Tricomi's confluent hypergeometric function", ("a", "b", "z")),
    public=_public(HyperU, lambda a, b, z: z**-a * sp.hyper([a, a - b + 1], [], -1 / z)),
    domain=lambda a, b, z: [z > 0],
    possible_poles=lambda a, b, z: [z],
    sign=lambda a, b, z: Sign(if_positive=[z], if_nonnegative=[a]),
    is_opaque=True,
    resists_substitution=True,
    is_last_resort=True,
    derivative=_tricomi_slope,
    expansions=Expansions(
        _far_tricomi,
        at_point=_tricomi_at_zero,
        in_parameter=lambda near, *args: _in_parameter(HyperU, near, args),
    ),
    floats=values.in_floats(values.tricomi, euler_quadrature.tricomi)._replace(
        as_integral=_tricomi_integral
    ),
    mpmath=InMpmath(values.tricomi, growth=1),
    balls=values.in_balls(values.tricomi_ball, lambda z: z > 0),
)

_GAUSS = Record(
    function=Hyp2F1,
    names=("hyp2f1",),
    counts=(4,),
    printed=Printed("F", Form.HYPERGEOMETRIC),
    meaning=Meaning("Gauss's hypergeometric function"),
    public=_public(Hyp2F1, lambda a, b, c, z: sp.hyper([a, b], [c], z)),
    domain=lambda a, b, c, z: [c > 0, z < 1],
    possible_poles=lambda a, b, c, z: [1 - z, _row_of_poles(c)],
    sign=lambda a, b, c, z: Sign(if_positive=[c, 1 - z], if_nonnegative=[b, c - b]),
    is_opaque=True,
    resists_substitution=True,
    is_last_resort=True,
    derivative=_gauss_slope,
    expansions=Expansions(
        at_minus_infinity=_far_gauss_below,
        at_point=_gauss_at_one,
        in_parameter=lambda near, *args: _in_parameter(Hyp2F1, near, args),
    ),
    floats=values.in_floats(values.gauss, euler_quadrature.gauss)._replace(
        as_integral=_gauss_integral
    ),
    mpmath=InMpmath(values.gauss, growth=1, is_steep_at_one=True),
    balls=values.in_balls(values.gauss_ball, lambda z: z < 1),
)

RECORDS = (_KUMMER, _TRICOMI, _GAUSS)
