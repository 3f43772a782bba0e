"""Master integrals of a power against an exponential."""

import sympy as sp
from sympy import Expr

from symprior.calculus.integrals.kernels import Found, Kernel, Regulator
from symprior.calculus.integrals.masters.formulas import (
    A,
    B,
    C,
    D,
    L,
    all_positive,
    continued,
    differentiated,
)
from symprior.calculus.integrals.methods import Rule
from symprior.core.building import bare, build, power, substitute
from symprior.core.nodes import free
from symprior.special.additions import BetaRegularized

_MOST_TERMS = 12  # that are written out, where a special function can stand for them
_HIGHEST_WITH_LOGARITHM = 8  # shape that is reached by parts


def gamma_integral(k: Kernel) -> Found | None:
    """∫ (c(x - l))^(a-1) e^(-bx) over (l, ∞) = e^(-bl) Γ(a) c^(a-1)/b^a."""
    if k.lower.is_infinite or k.upper != sp.oo or not k.rates:
        return None
    base = k.vanishing(k.lower, k.x - k.lower)
    if not k.only([base], [k.x]):
        return None
    a = k.exponent(base) + 1
    b = -k.rate(k.x)
    formula = sp.gamma(A) * C ** (A - 1) * D**-A
    values = {A: a, C: k.slope(base), D: b}
    orders = {A: k.log_power(base)}
    value, regulator = continued(formula, values, orders, Regulator(Rule.GAMMA_INTEGRAL), k.domain)
    value *= build(sp.exp, -b * k.lower)
    return Found(
        value, Rule.GAMMA_INTEGRAL, all_positive(a), needs=all_positive(b), regulator=regulator
    )


def skew_gamma_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) e^(-bx) Γ(c, dx) over (0, ∞) = Γ(a) Γ(c) b^(-a) I_z(a, c), with z = b/(b + d).

    This is the chance that one gamma variable exceeds another. γ(c, dx) gives the other share.
    """
    factor = k.call_of_a_line(sp.uppergamma, sp.lowergamma)
    if factor is None or not k.is_over_positives:
        return None
    tail, intercept, d = factor
    c = bare(tail.args[0])
    if intercept != 0 or k.x in free(c) or not k.only([k.x, tail], [k.x], logs=False):
        return None
    a = k.exponent(k.x) + 1
    b = -k.rate(k.x)
    if not all(map(k.domain.positive, (a, b, c, d))):
        return None
    if isinstance(tail, sp.uppergamma):
        share = BetaRegularized(a, c, b / (b + d))
    else:
        share = BetaRegularized(c, a, d / (b + d))
    whole = build(sp.gamma, a) * build(sp.gamma, c) * power(b, -a)
    return Found(whole * share, Rule.INCOMPLETE_BETA_INTEGRAL)


def gamma_wave_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) e^(-bx) cos(wx + φ) over (0, ∞) = Γ(a) cos(φ + a atan(w/b))/(b² + w²)^(a/2).

    The same holds with sines.
    """
    factor = k.call_of_a_line(sp.cos, sp.sin)
    if factor is None or not k.is_over_positives or not k.rates:
        return None
    wave, phase, w = factor
    if not k.only([k.x, wave], [k.x], logs=False):
        return None
    a = k.exponent(k.x) + 1
    b = -k.rate(k.x)
    turned = sp.expand_trig(wave.func(phase + a * sp.atan(w / b)))
    value = build(sp.gamma, a) * turned * power(b**2 + w**2, -a / 2)
    return Found(value, Rule.GAMMA_INTEGRAL, needs=all_positive(b, a))


def wave_rule(k: Kernel) -> Found | None:
    """∫ e^(bx) cos θ = e^(bx) (b cos θ + w sin θ)/(b² + w²), with θ = wx + φ. ∂/∂b brings an x."""
    factor = k.call_of_a_line(sp.cos, sp.sin)
    if factor is None or k.where.is_line:
        return None
    wave, phase, w = factor
    n, b = k.exponent(k.x), k.rate(k.x)
    if not (n.is_Integer and 0 <= n <= _MOST_TERMS and k.only([k.x, wave], [k.x], logs=False)):
        return None
    if n == 0 and b == 0 and k.is_over_a_period:
        return None  # it is plainer to say that it vanishes over a period
    angle = C * L + D
    formula = sp.exp(B * L) * (B * wave.func(angle) + C * wave.func(angle - sp.pi / 2))
    primitive = differentiated(formula / (B**2 + C**2), {B: int(n)})
    finite = [(way, end) for way, end in k.ends if not end.is_infinite]
    at_ends = (way * substitute(primitive, {B: b, C: w, D: phase, L: end}) for way, end in finite)
    decays = all_positive(*(-way * b for way, end in k.ends if end.is_infinite))
    return Found(sp.Add(*at_ends), Rule.BY_PARTS if n or b else Rule.WAVE_INTEGRAL, needs=decays)


def bessel_integral(k: Kernel) -> Found | None:
    """∫ x^(p-1) e^(-ax - b/x) over (0, ∞) = 2 (b/a)^(p/2) K_p(2√(ab))."""
    if not k.is_over_positives or len(k.rates) != 2:
        return None
    if not k.only([k.x], [k.x, 1 / k.x], logs=False):
        return None
    p = k.exponent(k.x) + 1
    a = -k.rate(k.x)
    b = -k.rate(1 / k.x)
    value = 2 * power(b / a, p / 2) * _bessel_k(p, 2 * sp.sqrt(a * b))
    return Found(value, Rule.BESSEL_INTEGRAL, needs=all_positive(a, b))


def _bessel_k(order: Expr, z: Expr) -> Expr:
    """K is even in its order, and elementary where that is a half-integer."""
    if not order.is_Rational:
        return sp.besselk(order, z)
    if order.q != 2:
        return sp.besselk(abs(order), z)
    n = int(abs(order))
    terms = [
        sp.factorial(n + j) / (sp.factorial(j) * sp.factorial(n - j) * (2 * z) ** j)
        for j in range(n + 1)
    ]
    return sp.sqrt(sp.pi / (2 * z)) * sp.exp(-z) * sp.Add(*terms)


def exponential_rule(k: Kernel) -> Found | None:
    """∫ xⁿ e^(bx) = ∂ⁿ/∂bⁿ e^(bx)/b, over any interval but the whole line."""
    degree = k.degree()
    b = k.rate(k.x)
    if degree is None or b == 0 or not k.only([k.x], [k.x]):
        return None
    is_long = degree > _MOST_TERMS and bool(k.where.symbols)
    if is_long and k.domain.positive(-b) and k.domain.nonnegative(k.lower):
        return None  # the incomplete gamma function says it in one term
    primitive = differentiated(sp.exp(B * L) / B, {B: degree})
    finite = [(way, end) for way, end in k.ends if not end.is_infinite]
    value = sp.Add(*(way * substitute(primitive, {B: b, L: end}) for way, end in finite))
    decays = all_positive(*(-way * b for way, end in k.ends if end.is_infinite))
    return Found(value, Rule.BY_PARTS if degree else Rule.EXPONENTIAL_INTEGRAL, needs=decays)


def incomplete_gamma_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) e^(-bx) over (l, u) = (Γ(a, bl) - Γ(a, bu))/b^a, or γ(a, bu)/b^a if l = 0."""
    if not k.rates or not k.only([k.x], [k.x]) or not k.domain.nonnegative(k.lower):
        return None
    a = k.exponent(k.x) + 1
    b = -k.rate(k.x)
    if k.logs:
        return _logarithm_by_parts(k, a, b)
    if k.lower == 0:
        mass = build(sp.lowergamma, a, b * k.upper)
        needs = all_positive(a, b)
    else:
        mass = build(sp.uppergamma, a, b * k.lower)
        if not k.upper.is_infinite:
            mass -= build(sp.uppergamma, a, b * k.upper)
        needs = all_positive(b)
    return Found(mass * power(b, -a), Rule.INCOMPLETE_GAMMA_INTEGRAL, needs=needs)


def _logarithm_by_parts(k: Kernel, a: Expr, b: Expr) -> Found | None:
    """∫ e^(-bx) log x over (l, ∞) = (e^(-bl) log l + E₁(bl))/b. Each -∂/∂b brings an x."""
    is_small_and_whole = a.is_Integer and 0 < a <= _HIGHEST_WITH_LOGARITHM
    if k.logs != {k.x: 1} or not is_small_and_whole or k.upper != sp.oo:
        return None
    formula = (sp.exp(-B * L) * sp.log(L) + sp.expint(1, B * L)) / B
    derived = differentiated(formula, {B: int(a) - 1})
    value = (-1) ** (a - 1) * substitute(derived, {B: b, L: k.lower})
    value = value.replace(lambda e: isinstance(e, sp.expint) and e.args[0] <= 0, sp.expand_func)
    return Found(value, Rule.BY_PARTS, needs=all_positive(b))
