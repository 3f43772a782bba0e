"""What a rule for sums takes: a polynomial in k, times one product of powers."""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import gamma, powers
from symprior.calculus.algebra.products import Powers
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.parts import coefficients


class Summand(NamedTuple):
    """core · Σ weights[n] kⁿ."""

    k: Symbol
    core: Expr
    weights: list[Expr]

    def weight_at(self, point: Expr) -> Expr:
        return sp.Add(*(weight * point**n for n, weight in enumerate(self.weights)))

    def at(self, point: Expr) -> Expr:
        return self.weight_at(point) * substitute(self.core, {self.k: point})


def summands(f: Expr, k: Symbol, domain: Domain) -> list[Summand]:
    """f as a sum of these, with distinct cores."""
    polynomials: dict[Expr, Expr] = {}
    for monomial, coefficient in terms(f, [k], domain).items():
        exponents = _with_whole_factorials(powers(monomial, domain), k)
        degree = exponents.get(k, S.Zero)
        if degree.is_Integer and degree > 0:
            coefficient *= k ** exponents.pop(k)
        core = Powers(S.One, exponents).expr
        polynomials[core] = polynomials.get(core, S.Zero) + coefficient
    parts = []
    for core, polynomial in polynomials.items():
        weights = coefficients(polynomial, k)
        assert weights is not None
        parts.append(Summand(k, core, weights))
    return parts


def _with_whole_factorials(product: Powers, k: Symbol) -> dict[Expr, Expr]:
    """The exponents, with 1/((k + 1) k!) as 1/(k + 1)!."""
    exponents = dict(product.exponents)
    lines = [base for base in exponents if base.is_Add or base == k]
    for base in sorted(lines, key=lambda line: line.as_coeff_Add()[0]):
        if exponents[base] == -1 and exponents.get(gamma(base)) == -1:
            del exponents[base], exponents[gamma(base)]
            exponents[gamma(base + 1)] = exponents.get(gamma(base + 1), S.Zero) - 1
    return exponents
