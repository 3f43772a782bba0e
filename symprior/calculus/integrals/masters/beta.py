"""Master integrals of powers of straight lines."""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.normal_form import flat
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
from symprior.core.building import build, power, substitute
from symprior.core.parts import linear
from symprior.special.additions import BetaRegularized

_HIGHEST_ALTERNATING = 8  # power of 1/(1 + x)


def beta_integral(k: Kernel) -> Found | None:
    """∫ (c(x - l))^(a-1) (d(u - x))^(b-1) over (l, u) = B(a, b) c^(a-1) d^(b-1) (u - l)^(a+b-1)."""
    if k.lower.is_infinite or k.upper.is_infinite:
        return None
    left = k.vanishing(k.lower, k.x - k.lower)
    right = k.vanishing(k.upper, k.upper - k.x)
    if not k.only([left, right], []):
        return None
    a = k.exponent(left) + 1
    b = k.exponent(right) + 1
    beta = sp.gamma(A) * sp.gamma(B) / sp.gamma(A + B)
    formula = beta * C ** (A - 1) * D ** (B - 1) * L ** (A + B - 1)
    values = {A: a, B: b, C: k.slope(left), D: -k.slope(right), L: k.upper - k.lower}
    orders = {A: k.log_power(left), B: k.log_power(right)}
    value, regulator = continued(formula, values, orders, Regulator(Rule.BETA_INTEGRAL), k.domain)
    rule = Rule.BETA_INTEGRAL if len(k.bases) > 1 or k.logs else Rule.POWER_RULE
    return Found(value, rule, all_positive(a, b), regulator=regulator)


def beta_prime_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) (c + dx)^b over (0, ∞) = B(a, -a - b) c^(a+b)/d^a."""
    factor = k.other_line()
    if factor is None or not k.is_over_positives or k.rates:
        return None
    base, c, d = factor
    if not (k.domain.positive(c) and k.domain.positive(d)):
        return None
    a = k.exponent(k.x) + 1
    b = k.exponent(base)
    formula = sp.gamma(A) * sp.gamma(-A - B) / sp.gamma(-B) * C ** (A + B) * D**-A
    values = {A: a, B: b, C: c, D: d}
    orders = {A: k.log_power(k.x), B: k.log_power(base)}
    rule = Rule.BETA_PRIME_INTEGRAL
    value, regulator = continued(formula, values, orders, Regulator(rule, base), k.domain)
    return Found(value, rule, all_positive(a, -a - b), regulator=regulator)


def power_rule(k: Kernel) -> Found | None:
    """∫ (c + dx)^(a-1) = (c + dx)^a/(ad), or log(c + dx)/d if a = 0."""
    base = k.bases[0] if k.bases else k.x
    if not k.only([base], []) or not linear(base, k.x) or k.where.is_line:
        return None
    a = k.exponent(base) + 1
    order = k.log_power(base)
    is_polynomial = a.is_Integer and a > 0 and not order
    if not (is_polynomial or k.domain.inside(k.x).positive(base)):
        return None
    value = S.Zero
    decays = []  # the exponents that make the primitive vanish, where the base is 0 or infinite
    for way, end in k.ends:
        at = end if end.is_infinite else flat(substitute(base, {k.x: end}), k.domain)
        if at != 0 and not at.is_infinite:
            value += way * _primitive_of_power(at, a, order)
        elif a == 0:
            return None
        else:
            decays.append(a if at == 0 else -a)
    return Found(value / k.slope(base), Rule.POWER_RULE, all_positive(*decays))


def _primitive_of_power(z: Expr, a: Expr, order: int) -> Expr:
    """Of z^(a-1) log^order z."""
    if a == 0:
        return sp.log(z) ** (order + 1) / (order + 1)
    return substitute(differentiated(C**A / A, {A: order}), {A: a, C: z})


def incomplete_beta_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) (c + dx)^e = c^e r^(-a) B(a, b) I_z(a, b), with r = |d/c|.

    If d > 0, then z = rx/(1 + rx) and b = -a - e. If d < 0, then z = rx and b = e + 1.
    """
    factor = k.other_line()
    if factor is None or k.rates or k.logs:
        return None
    base, c, d = factor
    if not k.domain.positive(c) or not k.domain.nonnegative(k.lower):
        return None
    a = k.exponent(k.x) + 1
    e = k.exponent(base)
    r = d / c
    if k.domain.positive(r):
        b = -a - e
        shares = [S.One if end.is_infinite else r * end / (1 + r * end) for _, end in k.ends]
    elif k.domain.positive(-r) and not k.upper.is_infinite:
        r = -r
        b = e + 1
        shares = [r * k.lower, r * k.upper]
    else:
        return None
    if not (k.domain.positive(a) and k.domain.positive(b)):
        return None
    low, high = (flat(share, k.domain) for share in shares)
    if high == 1:
        mass = BetaRegularized(b, a, 1 - low)
    else:
        mass = BetaRegularized(a, b, high) - BetaRegularized(a, b, low)
    value = power(c, e) * power(r, -a) * build(sp.beta, a, b) * mass
    return Found(value, Rule.INCOMPLETE_BETA_INTEGRAL)


def alternating_integral(k: Kernel) -> Found | None:
    """J_m = ∫ x^(a-1) (1 + x)^(-m) over (0, 1), for whole m.

    J_1 = Σ (-1)^j/(a + j) = (ψ((a + 1)/2) - ψ(a/2))/2. From the derivative of x^a (1 + x)^(-j),
    j J_(j+1) = 2^(-j) - (a - j) J_j.
    """
    base = 1 + k.x
    if (k.lower, k.upper) != (0, 1) or not k.only([k.x, base], []) or base in k.logs:
        return None
    a = k.exponent(k.x) + 1
    m = -k.exponent(base)
    if not (m.is_Integer and 0 < m <= _HIGHEST_ALTERNATING and k.domain.positive(a)):
        return None
    formula = (sp.polygamma(0, (A + 1) / 2) - sp.polygamma(0, A / 2)) / 2
    for j in range(1, m):
        formula = (S.Half**j - (A - j) * formula) / j
    value = substitute(differentiated(formula, {A: k.log_power(k.x)}), {A: a})
    known = {c: sp.expand_func(c) for c in value.atoms(sp.polygamma) if c.args[-1].is_Rational}
    return Found(value.xreplace(known), Rule.ALTERNATING_SERIES)
