"""Master integrals of functions of cos x and sin x, over a period."""

import sympy as sp
from sympy import S

from symprior.calculus.integrals.kernels import Found, Kernel
from symprior.calculus.integrals.masters.formulas import A, B, C, all_positive, differentiated
from symprior.calculus.integrals.methods import Rule
from symprior.core.building import substitute
from symprior.core.nodes import free
from symprior.core.parts import linear


def circular_integral(k: Kernel) -> Found | None:
    """∫ cosʲx sinᵐx e^(a cos x + b sin x) over a period = 2π ∂ʲ/∂aʲ ∂ᵐ/∂bᵐ I₀(√(a² + b²))."""
    cos, sin = sp.cos(k.x), sp.sin(k.x)
    j, m = k.exponent(cos), k.exponent(sin)
    a, b = k.rate(cos), k.rate(sin)
    are_whole = all(e.is_Integer and e >= 0 for e in (j, m))
    if not (are_whole and k.only([cos, sin], [cos, sin], logs=False) and k.is_over_a_period):
        return None
    if b != 0:
        formula = differentiated(sp.besseli(0, sp.sqrt(A**2 + B**2)), {A: int(j), B: int(m)})
        return Found(2 * sp.pi * substitute(formula, {A: a, B: b}), Rule.BESSEL_INTEGRAL)
    rule = Rule.BESSEL_INTEGRAL if k.rates else Rule.OVER_A_PERIOD
    if m % 2:
        return Found(S.Zero, rule)
    moments = [  # from sinᵐx = (1 - cos²x)^(m/2)
        sp.binomial(m // 2, r) * (-1) ** r * differentiated(sp.besseli(0, A), {A: int(j) + 2 * r})
        for r in range(m // 2 + 1)
    ]
    return Found(2 * sp.pi * substitute(sp.Add(*moments), {A: a}), rule)


def poisson_integral(k: Kernel) -> Found | None:
    """∫ 1/(a + b cos x) over a period = 2π/√(a² - b²). Higher powers come from ∂/∂a."""
    if len(k.bases) != 1 or k.rates or k.logs or not k.is_over_a_period:
        return None
    (base,) = k.bases
    line = linear(base.xreplace({sp.cos(k.x): C}), C)
    n = -k.exponent(base)
    if not line or k.x in free(sp.Tuple(*line)) or not (n.is_Integer and n > 0):
        return None
    a, b = line
    first = 2 * sp.pi / (sp.sqrt(A - B) * sp.sqrt(A + B))
    formula = (-1) ** (n - 1) / sp.factorial(n - 1) * differentiated(first, {A: int(n) - 1})
    value = substitute(formula, {A: a, B: b})
    return Found(value, Rule.OVER_A_PERIOD, needs=all_positive(a - b, a + b))
