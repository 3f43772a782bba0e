"""Abel's series, whose terms have no rational ratio."""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import gamma, normal, powers
from symprior.calculus.integrals.kernels import Found
from symprior.calculus.integrals.methods import Rule
from symprior.core.domain import Domain
from symprior.core.expressions import build, coefficients, linear, power, substitute
from symprior.core.nodes import free
from symprior.core.ranges import COUNTS


def abel_series(core: Expr, weights: list[Expr], k: Symbol, domain: Domain) -> Found | None:
    """Σ (m + β)^(m + j) (t e^(-t))^m/m!, the sum behind the Lagrangian families."""
    m, start = sp.Dummy("m", real=True), domain[k].lower
    if start.is_infinite or domain[k].upper != sp.oo:
        return None
    inside = domain.with_ranges({m: COUNTS})
    product = powers(substitute(core, {k: m + start}), inside)
    towers = [b for b, e in product.exponents.items() if m in free(b) and m in free(e)]
    line = linear(towers[0], m) if len(towers) == 1 else None
    decay = linear(product.exponents.get(S.Exp1, S.Zero), m)
    if not line or not decay:
        return None
    shift, t, j = line[0] / line[1], -decay[1], product.exponents[towers[0]] - m
    late = int(gamma(m + 2) in product.exponents and shift == 1)  # (m + 1)! is (m + 1) m!
    pattern = (
        power(towers[0], m + j)
        * power(t / line[1], m)
        * build(sp.exp, -t * m)
        / (gamma(m + 1 + late) * power(line[1], j))
    )
    scale = normal(product.expr / pattern, inside)
    if m in free(scale) or not j.is_Integer or not domain.positive(shift):
        return None
    u = sp.Dummy("u")
    in_tower = coefficients(
        sp.Add(*(w * (u - shift + start) ** n for n, w in enumerate(weights))), u
    )
    value = sp.Add(*(w * _abel(int(j) - late + n, shift, t) for n, w in enumerate(in_tower or [])))
    value = normal(scale * build(sp.exp, shift * t) * value, domain)
    return Found(value, Rule.ABEL_SERIES, needs=(t > 0) & (t < 1))


def _abel(j: int, shift: Expr, t: Expr) -> Expr:
    """P_j(β), the series without its factor e^(βt): P_j(β) = β P_(j-1)(β) + t P_j(β + 1)."""
    b = sp.Dummy("b")
    value = 1 / b
    for _ in range(-1 - j):
        value = (value - t * value.subs(b, b + 1)) / b
    for _ in range(j + 1):  # a polynomial, so Newton's series of differences ends
        difference, value, weight = sp.expand(b * value), S.Zero, 1 / (1 - t)
        while difference != 0:
            value += weight * difference
            difference = sp.expand(difference.subs(b, b + 1) - difference)
            weight *= t / (1 - t)
    return value.subs(b, shift)
