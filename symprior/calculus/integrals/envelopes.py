"""Convergence by comparison, for integrals whose inner integrals have no closed form.

An envelope of f is a list of terms with |f| ≤ C Σ |term|, for some constant C. Each term is a
product of functions of one variable each, so its integral over a box that holds the region comes
apart, and `convergence` settles each factor. Envelopes of sums and products follow term by term,
and a bounded factor has the envelope 1. The test is only sufficient: it never shows divergence.
"""

from collections.abc import Sequence
from itertools import product

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.equations.regions import hull, without_facts_on
from symprior.calculus.integrals.bounded import is_bounded, is_clear_of_zero
from symprior.calculus.integrals.convergence import convergence
from symprior.core.building import bare, build, power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import size, split
from symprior.special.table import WAVES

_MOST_TERMS = 32  # of an envelope
_LONG = 200  # the size of a factor whose growth is no longer worth seeking
_SLOW = sp.Rational(1, 8)  # a logarithm grows more slowly than this power


def integrable_envelope(f: Expr, variables: Sequence[Symbol], domain: Domain) -> Expr | None:
    """A function with a finite integral, of which |f| is at most a multiple."""
    if is_bounded_throughout(f, variables, domain):
        return S.One
    if any(domain[x].atoms for x in variables):
        return None
    inside = domain.inside(*variables)
    terms = envelope(f, variables, inside)
    if terms is None or not all(_is_integrable(term, variables, inside) for term in terms):
        return None
    return sp.Add(*(magnitude(term, inside) for term in terms))


def is_bounded_throughout(f: Expr, variables: Sequence[Symbol], domain: Domain) -> bool:
    """Whether both f and the region are bounded."""
    inside = domain.inside(*variables)
    return all(is_bounded(part, variables, inside) for part in (*variables, f))


def magnitude(expr: Expr, domain: Domain) -> Expr:
    factors = sp.Mul.make_args(expr)
    return sp.Mul(*(f if domain.nonnegative(f) else build(sp.Abs, f) for f in factors))


def _is_integrable(term: Expr, variables: Sequence[Symbol], domain: Domain) -> bool:
    box = without_facts_on(variables, domain).with_ranges(
        {x: hull(x, list(variables), domain, domain[x].integer) for x in variables}
    )
    for x in variables:
        _, factor = split(term, x)
        if is_bounded(x, variables, domain) and is_bounded(factor, variables, domain):
            continue
        try:
            if size(factor) > _LONG or convergence(factor, x, box).condition != S.true:
                return False
        except UndecidedError:
            return False
    return True


def envelope(expr: Expr, variables: Sequence[Symbol], domain: Domain) -> list[Expr] | None:
    """The terms, or None if none were found."""
    held = free(expr).intersection(variables)
    if not held:
        return [S.One]
    if len(held) == 1 and not expr.has(*WAVES, sp.Integral, sp.Sum):
        _, varying = split(expr, *variables)
        return [varying]
    if expr.is_Mul:
        return _of_product(expr.args, variables, domain)
    if isinstance(expr, sp.exp) and expr.exp.is_Add:
        factors = [build(sp.exp, term) for term in expr.exp.args]
        if terms := _of_product(factors, variables, domain):
            return terms
    if expr.is_Pow:
        decay = _of_reciprocal(expr, variables, domain)
        if decay is not None:
            return [decay]
    if not expr.is_Add and is_bounded(expr, variables, domain):
        return [S.One]
    if isinstance(expr, sp.Add | sp.Abs | sp.Max | sp.Min):
        return _of_sum(expr.args, variables, domain)
    if isinstance(expr, sp.Piecewise):
        return _of_sum([value for value, _ in expr.args], variables, domain)
    if expr.is_Pow and (domain.nonnegative(expr.base) or expr.exp.is_Integer):
        return _of_power(expr.base, bare(expr.exp), variables, domain)
    if isinstance(expr, sp.log) and domain.positive(expr.args[0]):
        return _of_logarithm(expr.args[0], variables, domain)
    return None


def _of_sum(
    parts: Sequence[Expr], variables: Sequence[Symbol], domain: Domain
) -> list[Expr] | None:
    terms: dict[Expr, None] = {}
    for part in parts:
        own = envelope(part, variables, domain)
        if own is None:
            return None
        terms |= dict.fromkeys(own)
    if len(terms) > _MOST_TERMS:
        return None
    return list(terms)


def _of_product(
    factors: Sequence[Expr], variables: Sequence[Symbol], domain: Domain
) -> list[Expr] | None:
    terms = [S.One]
    for factor in factors:
        own = envelope(factor, variables, domain)
        if own is None or len(terms) * len(own) > _MOST_TERMS:
            return None
        terms = list(dict.fromkeys(a * b for a, b in product(terms, own)))
    return terms


def _of_power(
    base: Expr, exponent: Expr, variables: Sequence[Symbol], domain: Domain
) -> list[Expr] | None:
    """(a + b)^p ≤ 2^p (a^p + b^p), for p > 0."""
    if not (exponent.is_Rational and exponent > 0):
        return None
    terms = envelope(base, variables, domain)
    if terms is None:
        return None
    factored = [sp.Mul.make_args(magnitude(term, domain)) for term in terms]
    return [sp.Mul(*(power(factor, exponent) for factor in factors)) for factors in factored]


def _of_logarithm(z: Expr, variables: Sequence[Symbol], domain: Domain) -> list[Expr] | None:
    """|log z| is at most a multiple of z^ε + z^(-ε)."""
    if is_clear_of_zero(z, variables, domain):
        small = S.One
    else:
        small = _of_reciprocal(power(z, -_SLOW), variables, domain)
    large = _of_power(z, _SLOW, variables, domain)
    if small is None or large is None:
        return None
    return [small, *large]


def _of_reciprocal(expr: Expr, variables: Sequence[Symbol], domain: Domain) -> Expr | None:
    """(c + a(x) + b(y))^(-p) ≤ (c + a(x))^(-p/2) (c + b(y))^(-p/2), if no term is negative."""
    base, exponent = expr.as_base_exp()
    if not base.is_Add or not all(map(domain.nonnegative, base.args)):
        return None
    if not free(exponent).isdisjoint(variables) or not domain.positive(-exponent):
        return None
    groups: dict[frozenset[Symbol], Expr] = {}
    for term in (term for term in base.args if not term.has(*WAVES)):
        held = free(term).intersection(variables)
        groups[held] = groups.get(held, S.Zero) + term
    constant = groups.get(frozenset(), S.Zero)
    parts = [constant + part for held, part in groups.items() if len(held) == 1]
    if not parts or not all(domain.positive(part) or _is_monomial(part) for part in parts):
        return None
    if constant == 0 and is_bounded_throughout(expr, variables, domain):
        return S.One
    return sp.Mul(*(power(part, exponent / len(parts)) for part in parts))


def _is_monomial(expr: Expr) -> bool:
    """Such a term is zero only at a point."""
    _, raised = expr.as_coeff_Mul()
    base, _ = raised.as_base_exp()
    return bool(base.is_Symbol)
