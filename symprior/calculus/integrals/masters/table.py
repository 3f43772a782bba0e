"""The master rules in the order in which they are tried, and an integrand matched against them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.integrals.kernels import Found, Kernel, combined
from symprior.calculus.integrals.masters import beta, circular, euler, gamma, gaussian, normal_tails
from symprior.calculus.integrals.methods import Rule
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.parts import linear

Master = Callable[[Kernel], Found | None]

RULES: list[Master] = [
    gamma.gamma_integral,
    gamma.skew_gamma_integral,
    beta.beta_integral,
    beta.beta_prime_integral,
    gaussian.gaussian_integral,
    normal_tails.skew_gaussian_integral,
    gamma.bessel_integral,
    circular.circular_integral,
    circular.poisson_integral,
    gaussian.gaussian_wave_integral,
    gamma.gamma_wave_integral,
    beta.power_rule,
    gamma.exponential_rule,
    gamma.incomplete_gamma_integral,
    beta.alternating_integral,
    beta.incomplete_beta_integral,
    gaussian.half_gaussian_wave_integral,
    gamma.wave_rule,
    normal_tails.wedge_integral,
    normal_tails.tail_by_parts,
]
# These take much that a substitution shows to be elementary, so they wait until all else fails.
LAST_RULES: list[Master] = [
    euler.kummer_integral,
    euler.tricomi_integral,
    euler.gauss_integral,
    euler.gauss_prime_integral,
    euler.reflected_bessel_integral,
]


def by_masters(f: Expr, x: Symbol, domain: Domain, is_last_resort: bool) -> Found | None:
    """The integral, if f is a master or multiplies out into a sum of them."""
    by_rule = _by_last_rule if is_last_resort else _by_first_rule
    tried = []
    for expansion in _expansions(f, x, domain):
        if expansion in tried:
            continue
        tried.append(expansion)
        if integral := _term_by_term(expansion, x, domain, by_rule):
            return integral
    return None


def _expansions(f: Expr, x: Symbol, domain: Domain) -> Iterator[dict[Expr, Expr]]:
    """f whole, multiplied out but for the lines that vanish at an end, and multiplied out fully."""
    yield {f: S.One}
    ends = [end for end in (domain[x].lower, domain[x].upper) if not end.is_infinite]
    lines = [base for base in powers(f, domain).exponents if linear(base, x)]
    kept = [b for b in lines if any(is_zero(substitute(b, {x: end}), domain) for end in ends)]
    yield terms(f, [x], domain, keep=kept)
    yield terms(f, [x], domain)


def _term_by_term(
    expansion: dict[Expr, Expr], x: Symbol, domain: Domain, by_rule: Master
) -> Found | None:
    parts = []
    for monomial, coefficient in expansion.items():
        part = by_rule(Kernel.of(monomial, x, domain))
        if part is None:
            return None
        parts.append((coefficient, part))
    regulators = {part.regulator for _, part in parts if part.regulator}
    if not regulators:
        return combined(parts)
    # Finite parts at poles add up only if they were all taken in the same way.
    if len(regulators) > 1 or any(_drops_a_divergence(part, domain) for _, part in parts):
        return None
    return replace(combined(parts), regulator=regulators.pop())


def _by_first_rule(kernel: Kernel) -> Found | None:
    for rule in RULES:
        integral = rule(kernel)
        if integral and kernel.domain.truth(integral.needs) is not False:
            return integral
    return None


def _by_last_rule(kernel: Kernel) -> Found | None:
    """The first rule that holds on the whole domain, as the integral left standing does."""
    for rule in (*RULES, *LAST_RULES):
        integral = rule(kernel)
        if integral and kernel.domain.truth(integral.needs):
            return integral
    return None


def _drops_a_divergence(part: Found, domain: Domain) -> bool:
    """The power rule leaves out an infinite end, which is yet another way to a finite part."""
    if part.regulator or part.method != Rule.POWER_RULE:
        return False
    return domain.truth(part.enough) is False
