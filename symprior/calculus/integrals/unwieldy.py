"""Which integrals have no closed form that is shorter than they are.

A master integral takes two factors, such as x^a (1 - x)^b or x^a e^(-bx). Any further factor must
be multiplied out or split into partial fractions, which gives a term for each unit of its degree.
An integral that is left standing has the same value, so these limits change only its spelling.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import has_kink
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Powers, separate, with_binomials
from symprior.calculus.integrals.kernels import Kernel
from symprior.calculus.integrals.masters.table import RULES
from symprior.core.building import bare, substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.nodes import free
from symprior.core.parts import coefficients, linear, split
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.symbols import fresh

_DEGREE = 12  # the most, over all factors, at which a closed form still fits a line or two
_DEGREE_OF_A_NUMBER = 60  # for a polynomial without symbols, whose integral is one fraction


def is_unwieldy(f: Expr, x: Symbol, domain: Domain) -> bool:
    """Whether f has high powers that no master integral takes as they stand."""
    if domain[x].integer or domain[x].atoms:
        return False
    inside = domain.inside(x)
    _, varying = separate(powers(f, inside), [x])
    whole = varying.exponents
    kernel = Powers(S.One, {base: e for base, e in whole.items() if not has_kink(base, x)})
    has_exponential = any(x in free(exponent) for exponent in kernel.exponents.values())
    factors = {
        base: exponent
        for base, exponent in with_binomials(kernel.exponents.items())
        if x in free(base) and x not in free(exponent) and not isinstance(base, sp.log)
    }
    degree = sum(_degree(base, exponent, x) for base, exponent in factors.items())
    cuts = domain[x].symbols.union(*(free(base) for base in whole if has_kink(base, x))) - {x}
    if cuts and any(_is_a_long_tail(base, exponent, x) for base, exponent in factors.items()):
        return True
    if degree <= _DEGREE:
        return False
    if not cuts and free(kernel.expr) == {x} and kernel.expr.is_polynomial(x):
        return bool(degree > _DEGREE_OF_A_NUMBER) and not _is_a_master(kernel.expr, x, inside)
    count = len(factors) + int(has_exponential)
    if count < 2 or (count == 2 and not _is_a_hard_pair(factors, x)):
        return False
    return not _is_a_master(kernel.expr, x, inside)


def as_product(f: Expr, x: Symbol, domain: Domain) -> Expr:
    """f as a product of powers, spelt for an integral over x that stays.

    Constants keep their names, and a polynomial such as 1 - x/r stays whole: as (r - x)/r, a high
    power of it would be the quotient of two vast numbers.
    """
    constant = S.One
    product = Powers()
    for factor in sp.Mul.make_args(f):
        base, exponent = factor.as_base_exp()
        if not free(factor):
            constant *= factor
        elif _is_constant_plus_powers(base, x):
            product *= Powers.single(base, bare(exponent))
        else:
            product *= powers(factor, domain)
    return constant * product.expr


def _is_constant_plus_powers(base: Expr, x: Symbol) -> bool:
    if not base.is_Add:
        return False
    constant, *weights = coefficients(base, x) or [S.Zero]
    return bool(weights) and constant != 0


def over_the_odds(f: Expr, x: Symbol, domain: Domain) -> tuple[Symbol, Expr, Expr] | None:
    """The odds u of x within its range, as a symbol and a formula, and f's integral over u.

    It suits powers of straight lines such as p + r(1 - p), whose zero comes closer to an end of
    the range than floats can tell, as r grows. In u, that line is u + r.
    """
    where = domain[x]
    if where.integer or where.atoms or where.symbols or where.length.is_infinite:
        return None
    _, kernel = separate(powers(f, domain), [x])
    factors = kernel.exponents
    if any(x in free(e) or not linear(base, x) for base, e in factors.items()):
        return None
    moving = [base for base in factors if free(base) != {x}]
    at_ends = [substitute(base, {x: end}) for base in moving for end in (where.lower, where.upper)]
    if not moving or not all(map(domain.positive, at_ends)):
        return None
    u = fresh("uvwt", [*domain.ranges, *free(f)])
    inside = domain.with_ranges({u: POSITIVE_REALS})
    inverse = (where.lower + where.upper * u) / (1 + u)
    moved = substitute(f, {x: inverse}) * where.length / (1 + u) ** 2
    outside, varying = split(as_product(moved, u, inside), u)
    return u, (x - where.lower) / (where.upper - x), outside * POSITIVE_REALS.total(varying, u)


def _degree(base: Expr, exponent: Expr, x: Symbol) -> Expr:
    """A symbolic power counts for nothing, as it is never multiplied out."""
    if not exponent.is_Rational:
        return S.Zero
    polynomial = coefficients(base, x)
    if polynomial is None:
        return abs(exponent)
    return abs(exponent) * (len(polynomial) - 1)


def _is_a_long_tail(base: Expr, exponent: Expr, x: Symbol) -> bool:
    """Over part of the line, a Student t has an integral in cases, or as a long sum."""
    is_curved = len(coefficients(base, x) or ()) > 2
    return is_curved and bool(exponent.is_negative and 2 * _degree(base, exponent, x) > _DEGREE)


def _is_a_hard_pair(factors: dict[Expr, Expr], x: Symbol) -> bool:
    """Whether no substitution is likely to make two factors those of a master integral."""
    polynomials = [coefficients(base, x) for base in factors]
    if len(factors) < 2 or None in polynomials:
        return False
    if min(_degree(base, exponent, x) for base, exponent in factors.items()) <= 2:
        return False
    return x not in factors or all(linear(base, x) for base in factors)


def _is_a_master(f: Expr, x: Symbol, domain: Domain) -> bool:
    kernel = Kernel.of(f, x, domain)
    try:
        return any(rule(kernel) for rule in RULES)
    except UnknownSignError:
        return True
