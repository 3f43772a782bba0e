"""Substitutions suggested by an integrand's own structure."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers, separate, with_binomials
from symprior.calculus.algebra.recurrences import terms
from symprior.calculus.equations.monotone import Branch, branches
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.expressions import (
    coefficients,
    linear,
    power,
    size,
    split,
    subexpressions,
    substitute,
)
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, NONZERO
from symprior.core.symbols import fresh


@dataclass(frozen=True)
class Change:
    """u = g(x), branch by branch."""

    x: Symbol
    u: Symbol
    g: Expr
    branches: tuple[Branch, ...]

    def integrands(self, f: Expr, domain: Domain) -> dict[Range, Expr]:
        """The new integrand on each range of u."""
        found: dict[Range, Expr] = {}
        product = powers(f, domain)
        f = product.number * sp.Mul(
            *(power(base, e) for base, e in with_binomials(product.exponents.items()))
        )
        for branch in self.branches:
            inside = domain.with_ranges({self.u: branch.image})
            moved = normal(substitute(f, {self.x: branch.inverse}) * branch.stretch(self.u), inside)
            found[branch.image] = found.get(branch.image, S.Zero) + moved
        return found


def changes(
    f: Expr, x: Symbol, domain: Domain, questions: list[UnknownSignError] | None = None
) -> Iterator[Change]:
    """Every suggested substitution that can be inverted on x's range.

    `questions` collects the signs that would have let others be inverted.
    """
    for g in dict.fromkeys(_oriented(g, x, domain) for g in _suggestions(f, x, domain)):
        if g == x or x not in free(g):
            continue
        u = fresh("uvwt" if domain.nonnegative(g) else "zwuv", [*domain.ranges, *free(f)])
        try:
            yield Change(x, u, g, tuple(branches(g, x, u, domain)))
        except (UndecidedError, ZeroDivisionError) as error:
            if questions is not None and isinstance(error, UnknownSignError):
                questions.append(error)


def _oriented(g: Expr, x: Symbol, domain: Domain) -> Expr:
    """Positive if it keeps one sign, and otherwise rising."""
    signs = domain.signs(g) & NONZERO
    if signs == NONZERO:
        signs = domain.signs(derivative(g, x)) & NONZERO
    return -g if signs == NEGATIVE else g


def _suggestions(f: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    varying = dict(with_binomials(separate(powers(f, domain), [x])[1].exponents.items()))
    where = domain[x]
    exponentials = []
    for base, exponent in varying.items():
        if base.is_Add:
            yield from _from_sum(base, x, domain)
            exponentials += [
                e for e in subexpressions(base, sp.exp, sp.Pow) if x in free(e.as_base_exp()[1])
            ]
        if x in free(exponent):
            yield from _from_exponent(exponent * sp.log(base), x, domain)
    for node in subexpressions(f, sp.Pow, sp.Abs):  # a typed (x - μ)²/σ² shows its own scale
        yield from _standardised(node, f, x, domain)
    for e in exponentials:
        yield 1 / e if domain.positive(e - 1) else e
    for call in subexpressions(sp.Tuple(*varying, *varying.values()), sp.Function):
        if x in free(call) and not isinstance(call, sp.exp | sp.Piecewise):
            yield call if isinstance(call, sp.log) else call.args[-1]
            if isinstance(call, sp.cos | sp.sin | sp.atan):
                yield call
    for base, exponent in varying.items():
        if base.is_Add and not (exponent.is_Integer and exponent > 0):
            yield base / (base.as_independent(x, as_Add=True)[0] or 1)
    if not where.is_line:
        start = where.upper if where.lower.is_infinite else where.lower
        length = where.length
        yield (x - start) / (1 if length.is_infinite else length)
        if length.is_infinite and start != 0:
            yield start / x
    elif not any(b.is_Add for b in varying):
        yield x**2


def _from_sum(base: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    """c + d·m(x) suggests d·m(x)/c, and a quadratic its completed square."""
    parts = terms(base, [x], domain)
    if len(parts) == 2 and S.One in parts:
        (monomial,) = (m for m in parts if m != 1)
        ratio = parts[monomial] / parts[S.One] * monomial
        yield normal(
            1 / ratio if domain.positive(ratio**2 - 1) and monomial != x else ratio, domain
        )
    elif len(parts) == 2:
        (first, c), (second, d) = parts.items()
        yield normal(d * second / (c * first), domain)
    polynomial = coefficients(base, x)
    if polynomial and len(polynomial) == 3:
        c, b, a = polynomial
        height = normal((c - b**2 / (4 * a)) / a, domain)
        if domain.positive(height) or domain.positive(-height):
            yield (x + normal(b / (2 * a), domain)) / normal(
                sp.sqrt(height if domain.positive(height) else -height), domain
            )


def _from_exponent(argument: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    parts = {m: c for m, c in terms(argument, [x], domain).items() if m != 1}
    for monomial, rate in sorted(parts.items(), key=lambda item: -size(item[0])):
        root = monomial.base if monomial.is_Pow and monomial.exp == 2 else None
        if root is not None and domain.positive(-rate) and (root in parts or root != x):
            centre = normal(parts.get(root, S.Zero) / (2 * rate), domain)
            yield (root + centre) * normal(sp.sqrt(-2 * rate), domain)
        yield normal(rate * monomial, domain)


def _standardised(node: Expr, f: Expr, x: Symbol, domain: Domain) -> Iterator[Expr]:
    base, exponent = node.as_base_exp()
    inner = base.args[0] if isinstance(base, sp.Abs) else base
    whole = exponent.is_Integer and exponent > 1
    if x in free(exponent) or not linear(inner, x) or not (whole or isinstance(base, sp.Abs)):
        return
    for product in subexpressions(f, sp.Mul):
        scale, rest = split(product, x)
        scale = scale.as_coeff_Mul()[1]
        if rest == node and domain.positive(scale):
            yield inner * normal(power(scale, 1 / exponent), domain)
    for total in subexpressions(f, sp.Add):  # σ⁴ + (x - μ)⁴
        scale = (total - node).as_coeff_Mul()[1]
        if whole and exponent > 2 and x not in free(scale) and domain.positive(scale):
            yield inner / normal(power(scale, 1 / exponent), domain)


def complexity(f: Expr, x: Symbol) -> int:
    """How much of the integrand involves x, with the parameters that are tangled up in it."""
    return sum(size(factor) for factor in sp.Mul.make_args(f) if x in free(factor))


def standard_form(density: Expr, x: Symbol, domain: Domain) -> tuple[Change, Expr] | None:
    """The one-to-one substitution that makes a density plainest, and the new density."""
    inside = domain.inside(x)
    best, least = None, complexity(normal(density, inside), x) - 1
    for change in changes(density, x, inside):
        if len(change.branches) == 1:
            ((where, moved),) = change.integrands(density, inside).items()
            cost = complexity(moved, change.u) + 4 * (len(where.symbols) - len(domain[x].symbols))
            if cost < least:
                best, least = (change, moved), cost
    return best
