"""The master integrals. A rule takes a kernel and gives its integral, or None.

To add one, write a function here and list it in RULES. State the value for general exponents:
powers of logarithms then come from differentiating in those exponents.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.normal_form import flat
from symprior.calculus.integrals.kernels import (
    A,
    B,
    C,
    D,
    Found,
    Kernel,
    L,
    U,
    all_positive,
    differentiated,
    evaluated,
)
from symprior.calculus.integrals.methods import Rule
from symprior.core.expressions import bare, build, linear, power, substitute
from symprior.core.nodes import free
from symprior.special.additions import BetaRegularized, Phi

_TERMS = 12  # the most that are written out, where a special function can stand for them


def gamma_integral(k: Kernel) -> Found | None:
    """∫ (x - l)^(a-1) e^(-bx) over (l, ∞)."""
    if k.lower.is_infinite or k.upper != sp.oo or not k.rates:
        return None
    base = k.vanishing(k.lower, k.x - k.lower)
    if not k.only([base], [k.x]):
        return None
    a, b = k.exponent(base) + 1, -k.rate(k.x)
    formula = sp.gamma(A) * C ** (A - 1) * D**-A
    value, pole = evaluated(
        formula, {A: a, C: k.slope(base), D: b}, {A: k.logs.get(base, 0)}, k.domain
    )
    return Found(
        value * build(sp.exp, -b * k.lower),
        Rule.GAMMA_INTEGRAL,
        all_positive(a),
        all_positive(b),
        regulated=pole and "gamma",
    )


def skew_gamma_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) e^(-bx) Γ(c, dx) over (0, ∞): the chance that one gamma exceeds another."""
    tails = [b for b in k.bases if isinstance(b, sp.uppergamma | sp.lowergamma)]
    if len(tails) != 1 or k.exponent(tails[0]) != 1 or (k.lower, k.upper) != (0, sp.oo):
        return None
    c, line = bare(tails[0].args[0]), linear(tails[0].args[1], k.x)
    if not line or line[0] != 0 or k.x in free(c) or not k.only([k.x, *tails], [k.x], logs=False):
        return None
    a, b, d = k.exponent(k.x) + 1, -k.rate(k.x), line[1]
    if not all(map(k.domain.positive, (a, b, c, d))):
        return None
    if isinstance(tails[0], sp.uppergamma):
        share = BetaRegularized(a, c, b / (b + d))
    else:
        share = BetaRegularized(c, a, d / (b + d))
    whole = build(sp.gamma, a) * build(sp.gamma, c) * power(b, -a)
    return Found(whole * share, Rule.INCOMPLETE_BETA_INTEGRAL)


def beta_integral(k: Kernel) -> Found | None:
    """∫ (x - l)^(a-1) (u - x)^(b-1) over (l, u)."""
    if k.lower.is_infinite or k.upper.is_infinite:
        return None
    left, right = k.vanishing(k.lower, k.x - k.lower), k.vanishing(k.upper, k.upper - k.x)
    if not k.only([left, right], []):
        return None
    a, b = k.exponent(left) + 1, k.exponent(right) + 1
    formula = (
        sp.gamma(A) * sp.gamma(B) / sp.gamma(A + B) * C ** (A - 1) * D ** (B - 1) * L ** (A + B - 1)
    )
    values = {A: a, B: b, C: k.slope(left), D: -k.slope(right), L: k.upper - k.lower}
    value, pole = evaluated(
        formula, values, {A: k.logs.get(left, 0), B: k.logs.get(right, 0)}, k.domain
    )
    return Found(
        value,
        Rule.BETA_INTEGRAL if len(k.bases) > 1 or k.logs else Rule.POWER_RULE,
        all_positive(a, b),
        regulated=pole and "beta",
    )


def beta_prime_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) (c + dx)^b over (0, ∞)."""
    others = [b for b in k.bases if b != k.x]
    line = linear(others[0], k.x) if len(others) == 1 else None
    if (
        (k.lower, k.upper) != (0, sp.oo)
        or k.rates
        or not line
        or not all(map(k.domain.positive, line))
    ):
        return None
    a, b = k.exponent(k.x) + 1, k.exponent(others[0])
    formula = sp.gamma(A) * sp.gamma(-A - B) / sp.gamma(-B) * C ** (A + B) * D**-A
    orders = {A: k.logs.get(k.x, 0), B: k.logs.get(others[0], 0)}
    value, pole = evaluated(formula, {A: a, B: b, C: line[0], D: line[1]}, orders, k.domain)
    return Found(
        value, Rule.BETA_PRIME_INTEGRAL, all_positive(a, -a - b), regulated=pole and others[0]
    )


def gaussian_integral(k: Kernel) -> Found | None:
    """∫ x^n e^(-ax² + bx) over any interval."""
    degree, a, b = k.degree(), -k.rate(k.x**2), k.rate(k.x)
    if degree is None or a == 0 or not k.only([k.x], [k.x, k.x**2]):
        return None
    if b == 0 and (k.lower, k.upper) == (0, sp.oo):
        value = sp.gamma(sp.Rational(degree + 1, 2)) / (2 * a ** sp.Rational(degree + 1, 2))
        return Found(value, Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))
    below, above = ((end - B / (2 * A)) * sp.sqrt(2) * sp.sqrt(A) for end in (L, U))
    share = [[Phi(above) - Phi(below), Phi(-below)], [Phi(above), S.One]][k.lower == -sp.oo][
        k.upper == sp.oo
    ]
    formula = sp.sqrt(sp.pi) / sp.sqrt(A) * sp.exp(B**2 / (4 * A)) * share
    value = substitute(
        differentiated(formula, ((B, degree),)), {A: a, B: b, L: k.lower, U: k.upper}
    )
    return Found(value.xreplace({Phi(0): S.Half}), Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))


def skew_gaussian_integral(k: Kernel) -> Found | None:
    """∫ x^n e^(-ax² + bx) Φ(cx + d) over the line: the chance that one normal exceeds another."""
    tails = [b for b in k.bases if isinstance(b, Phi | sp.erfc)]
    line = linear(tails[0].args[0], k.x) if len(tails) == 1 and k.exponent(tails[0]) == 1 else None
    n, a = k.exponent(k.x), -k.rate(k.x**2)
    if not line or a == 0 or not k.domain[k.x].is_line or not (n.is_Integer and n >= 0):
        return None
    if not k.only([k.x, *tails], [k.x, k.x**2], logs=False):
        return None
    scale, stretch = (1, 1) if isinstance(tails[0], Phi) else (2, -sp.sqrt(2))
    share = Phi((2 * A * D + B * C) / (sp.sqrt(2) * sp.sqrt(A) * sp.sqrt(2 * A + C**2)))
    formula = scale * sp.sqrt(sp.pi) / sp.sqrt(A) * sp.exp(B**2 / (4 * A)) * share
    values = {A: a, B: k.rate(k.x), C: stretch * line[1], D: stretch * line[0]}
    value = substitute(differentiated(formula, ((B, int(n)),)), values)
    return Found(value.xreplace({Phi(0): S.Half}), Rule.GAUSSIAN_INTEGRAL, needs=all_positive(a))


def bessel_integral(k: Kernel) -> Found | None:
    """∫ x^(p-1) e^(-ax - b/x) over (0, ∞)."""
    if (
        (k.lower, k.upper) != (0, sp.oo)
        or len(k.rates) != 2
        or not k.only([k.x], [k.x, 1 / k.x], logs=False)
    ):
        return None
    p, a, b = k.exponent(k.x) + 1, -k.rate(k.x), -k.rate(1 / k.x)
    z = 2 * sp.sqrt(a * b)
    if p.is_Rational and p.q == 2:  # K of half-integer order is elementary
        n = int(abs(p))
        series = sp.Add(
            *(
                sp.factorial(n + j) / (sp.factorial(j) * sp.factorial(n - j) * (2 * z) ** j)
                for j in range(n + 1)
            )
        )
        function = sp.sqrt(sp.pi / (2 * z)) * sp.exp(-z) * series
    else:
        function = sp.besselk(abs(p) if p.is_Rational else p, z)
    return Found(2 * power(b / a, p / 2) * function, Rule.BESSEL_INTEGRAL, needs=all_positive(a, b))


def circular_integral(k: Kernel) -> Found | None:
    """∫ cos^j x sin^m x e^(a cos x + b sin x) over a period."""
    cos, sin = sp.cos(k.x), sp.sin(k.x)
    j, m = k.exponent(cos), k.exponent(sin)
    whole = all(e.is_Integer and e >= 0 for e in (j, m))
    if not (whole and k.only([cos, sin], [cos, sin], logs=False)):
        return None
    if k.domain[k.x].length != 2 * sp.pi:
        return None
    if k.rate(sin) != 0:
        formula = differentiated(sp.besseli(0, sp.sqrt(A**2 + B**2)), ((A, int(j)), (B, int(m))))
        value = substitute(formula, {A: k.rate(cos), B: k.rate(sin)})
        return Found(2 * sp.pi * value, Rule.BESSEL_INTEGRAL)
    moments = (
        sp.binomial(m // 2, r)
        * (-1) ** r
        * differentiated(sp.besseli(0, A), ((A, int(j) + 2 * r),))
        for r in range(m // 2 + 1)
    )
    value = S.Zero if m % 2 else 2 * sp.pi * substitute(sp.Add(*moments), {A: k.rate(cos)})
    return Found(value, Rule.BESSEL_INTEGRAL if k.rates else Rule.OVER_A_PERIOD)


def poisson_integral(k: Kernel) -> Found | None:
    """∫ (a + b cos x)^(-n) over a period."""
    if len(k.bases) != 1 or k.rates or k.logs or k.domain[k.x].length != 2 * sp.pi:
        return None
    line, n = linear(k.bases[0].xreplace({sp.cos(k.x): C}), C), -k.exponent(k.bases[0])
    if not line or k.x in free(sp.Tuple(*line)) or not (n.is_Integer and n > 0):
        return None
    a, b = line
    first = 2 * sp.pi / (sp.sqrt(A - B) * sp.sqrt(A + B))
    formula = (-1) ** (n - 1) / sp.factorial(n - 1) * differentiated(first, ((A, int(n) - 1),))
    value = substitute(formula, {A: a, B: b})
    return Found(value, Rule.OVER_A_PERIOD, needs=all_positive(a - b, a + b))


def fourier_integral(k: Kernel) -> Found | None:
    """∫ cos(wx + φ) against a Gaussian on the line, or against a gamma kernel on (0, ∞)."""
    waves = [b for b in k.bases if isinstance(b, sp.cos | sp.sin)]
    line = linear(waves[0].args[0], k.x) if len(waves) == 1 and k.exponent(waves[0]) == 1 else None
    if not line or not k.only([k.x, *waves], [k.x, k.x**2], logs=False) or not k.rates:
        return None
    (phase, w), a, b, n = line, -k.rate(k.x**2), k.rate(k.x), k.exponent(k.x)
    if a != 0 and k.domain[k.x].is_line and n.is_Integer and n >= 0:
        formula = (
            sp.sqrt(sp.pi / A)
            * sp.exp((B**2 - C**2) / (4 * A))
            * waves[0].func(D + B * C / (2 * A))
        )
        return Found(
            substitute(differentiated(formula, ((B, int(n)),)), {A: a, B: b, C: w, D: phase}),
            Rule.GAUSSIAN_INTEGRAL,
            needs=all_positive(a),
        )
    if a == 0 and (k.lower, k.upper) == (0, sp.oo):
        value = (
            build(sp.gamma, n + 1)
            * sp.expand_trig(waves[0].func(phase - (n + 1) * sp.atan(w / b)))
            * power(b**2 + w**2, -(n + 1) / 2)
        )
        return Found(value, Rule.GAMMA_INTEGRAL, needs=all_positive(-b, n + 1))
    return None


def power_rule(k: Kernel) -> Found | None:
    """∫ (c + dx)^(a-1) over any interval."""
    base = (k.bases or [k.x])[0]
    if not k.only([base], []) or not linear(base, k.x) or k.domain[k.x].is_line:
        return None
    a, order, value, enough = k.exponent(base) + 1, k.logs.get(base, 0), S.Zero, []
    if not ((a.is_Integer and a > 0 and not order) or k.domain.inside(k.x).positive(base)):
        return None
    for way, end in ((-1, k.lower), (1, k.upper)):
        at = end if end.is_infinite else flat(substitute(base, {k.x: end}), k.domain)
        if at == 0 or at.is_infinite:
            enough.append(a if at == 0 else -a)
            if a == 0:
                return None
        elif a == 0:
            value += way * sp.log(at) ** (order + 1) / (order + 1)
        else:
            value += way * substitute(differentiated(C**A / A, ((A, order),)), {A: a, C: at})
    return Found(value / k.slope(base), Rule.POWER_RULE, all_positive(*enough))


def exponential_rule(k: Kernel) -> Found | None:
    """∫ x^n e^(bx) over any interval but the whole line."""
    degree, b = k.degree(), k.rate(k.x)
    if degree is None or b == 0 or not k.only([k.x], [k.x]):
        return None
    is_long = degree > _TERMS and bool(k.domain[k.x].symbols)
    if is_long and k.domain.positive(-b) and k.domain.nonnegative(k.lower):
        return None  # the incomplete gamma function says it in one term
    primitive = differentiated(sp.exp(B * L) / B, ((B, degree),))
    limits = ((-1, k.lower), (1, k.upper))
    value = sp.Add(
        *(way * substitute(primitive, {B: b, L: end}) for way, end in limits if not end.is_infinite)
    )
    return Found(
        value,
        Rule.BY_PARTS if degree else Rule.EXPONENTIAL_INTEGRAL,
        needs=all_positive(*(-way * b for way, end in limits if end.is_infinite)),
    )


def incomplete_gamma_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) e^(-bx) over part of (0, ∞), with one logarithm if a is whole."""
    a, b = k.exponent(k.x) + 1, -k.rate(k.x)
    if not k.rates or not k.only([k.x], [k.x]) or not k.domain.nonnegative(k.lower):
        return None
    if k.logs:
        return _logarithm_by_parts(k, a, b)
    if k.lower == 0:
        return Found(
            build(sp.lowergamma, a, b * k.upper) * power(b, -a),
            Rule.INCOMPLETE_GAMMA_INTEGRAL,
            needs=all_positive(a, b),
        )
    tails = [
        S.Zero if end.is_infinite else build(sp.uppergamma, a, b * end)
        for end in (k.lower, k.upper)
    ]
    return Found(
        (tails[0] - tails[1]) * power(b, -a), Rule.INCOMPLETE_GAMMA_INTEGRAL, needs=all_positive(b)
    )


def _logarithm_by_parts(k: Kernel, a: Expr, b: Expr) -> Found | None:
    if k.logs != {k.x: 1} or not (a.is_Integer and 0 < a < 9) or k.upper != sp.oo:
        return None
    formula = (sp.exp(-B * L) * sp.log(L) + sp.expint(1, B * L)) / B
    value = (-1) ** (a - 1) * substitute(
        differentiated(formula, ((B, int(a) - 1),)), {B: b, L: k.lower}
    )
    return Found(
        value.replace(lambda e: isinstance(e, sp.expint) and e.args[0] <= 0, sp.expand_func),
        Rule.BY_PARTS,
        needs=all_positive(b),
    )


def incomplete_beta_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) (c + dx)^e over part of the range where both factors are positive."""
    others = [b for b in k.bases if b != k.x]
    line = linear(others[0], k.x) if len(others) == 1 else None
    if (
        k.rates
        or k.logs
        or not line
        or not k.domain.positive(line[0])
        or not k.domain.nonnegative(k.lower)
    ):
        return None
    a, e, ratio = k.exponent(k.x) + 1, k.exponent(others[0]), line[1] / line[0]
    if k.domain.positive(ratio):
        b, shares = (
            -a - e,
            [
                S.One if end.is_infinite else ratio * end / (1 + ratio * end)
                for end in (k.lower, k.upper)
            ],
        )
    elif k.domain.positive(-ratio) and not k.upper.is_infinite:
        ratio = -ratio
        b, shares = e + 1, [ratio * k.lower, ratio * k.upper]
    else:
        return None
    if not (k.domain.positive(a) and k.domain.positive(b)):
        return None
    low, high = (flat(share, k.domain) for share in shares)
    mass = (
        BetaRegularized(b, a, 1 - low)
        if high == 1
        else BetaRegularized(a, b, high) - BetaRegularized(a, b, low)
    )
    return Found(
        power(line[0], e) * power(ratio, -a) * build(sp.beta, a, b) * mass,
        Rule.INCOMPLETE_BETA_INTEGRAL,
    )


def alternating_integral(k: Kernel) -> Found | None:
    """∫ x^(a-1) (1 + x)^(-m) over (0, 1), for whole m: a difference of digamma functions."""
    m = -k.exponent(1 + k.x)
    if (
        (k.lower, k.upper) != (0, 1)
        or not k.only([k.x, 1 + k.x], [])
        or 1 + k.x in k.logs
        or not (m.is_Integer and 0 < m < 9)
    ):
        return None
    a = k.exponent(k.x) + 1
    formula = (sp.polygamma(0, (A + 1) / 2) - sp.polygamma(0, A / 2)) / 2
    for j in range(1, m):  # from d/dx x^a (1 + x)^-j
        formula = (S.Half**j - (A - j) * formula) / j
    if not k.domain.positive(a):
        return None
    value = substitute(differentiated(formula, ((A, k.logs.get(k.x, 0)),)), {A: a})
    halves = {c: sp.expand_func(c) for c in value.atoms(sp.polygamma) if c.args[1].is_Rational}
    return Found(value.xreplace(halves), Rule.ALTERNATING_SERIES)


RULES: list[Callable[[Kernel], Found | None]] = [
    gamma_integral,
    skew_gamma_integral,
    beta_integral,
    beta_prime_integral,
    gaussian_integral,
    skew_gaussian_integral,
    bessel_integral,
    circular_integral,
    poisson_integral,
    fourier_integral,
    power_rule,
    exponential_rule,
    incomplete_gamma_integral,
    alternating_integral,
    incomplete_beta_integral,
]
