"""Abel's series, whose terms have no rational ratio: the sums behind the Lagrangian families.

For 0 < t < 1 and a whole j,

    Σ (m + β)^(m + j) (t e^(-t))ᵐ/m! = e^(βt) P_j(β).

Lagrange's inversion theorem gives P_(-1)(β) = 1/β. Splitting one factor m + β into m and β gives
P_j(β) = β P_(j-1)(β) + t P_j(β + 1), which leads to every other j.
"""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.normal_form import gamma, normal, powers
from symprior.calculus.integrals.kernels import Found
from symprior.calculus.integrals.methods import Rule
from symprior.calculus.integrals.summands import Summand
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear
from symprior.core.ranges import COUNTS


def abel_series(summand: Summand, domain: Domain) -> Found | None:
    start = domain[summand.k].lower
    if start.is_infinite or domain[summand.k].upper != sp.oo:
        return None
    m = sp.Dummy("m", real=True)
    inside = domain.with_ranges({m: COUNTS})
    product = powers(substitute(summand.core, {summand.k: m + start}), inside)
    towers = [b for b, e in product.exponents.items() if m in free(b) and m in free(e)]
    if len(towers) != 1:
        return None
    (tower,) = towers
    line = linear(tower, m)
    decay = linear(product.exponents.get(S.Exp1, S.Zero), m)
    if not line or not decay:
        return None
    intercept, slope = line
    beta = intercept / slope
    _, rate = decay
    t = -rate
    j = product.exponents[tower] - m
    late = int(gamma(m + 2) in product.exponents and beta == 1)  # (m + 1)! is (m + 1) m!
    above = power(tower, m + j) * power(t / slope, m) * build(sp.exp, -t * m)
    pattern = above / (gamma(m + 1 + late) * power(slope, j))
    scale = normal(product.expr / pattern, inside)
    if m in free(scale) or not j.is_Integer or not domain.positive(beta):
        return None
    u = sp.Dummy("u")  # m + β, each power of which raises j
    weights = coefficients(summand.weight_at(u - beta + start), u) or []
    total = sp.Add(*(w * _abel(int(j) - late + n, beta, t) for n, w in enumerate(weights)))
    value = normal(scale * build(sp.exp, beta * t) * total, domain)
    return Found(value, Rule.ABEL_SERIES, needs=(t > 0) & (t < 1))


def _abel(j: int, beta: Expr, t: Expr) -> Expr:
    """P_j(β)."""
    b = sp.Dummy("b")
    value = 1 / b
    for _ in range(-1 - j):
        value = (value - t * value.subs(b, b + 1)) / b
    for _ in range(j + 1):  # a polynomial, so Newton's series of differences ends
        difference = sp.expand(b * value)
        weight = 1 / (1 - t)
        value = S.Zero
        while difference != 0:
            value += weight * difference
            difference = sp.expand(difference.subs(b, b + 1) - difference)
            weight *= t / (1 - t)
    return value.subs(b, beta)
