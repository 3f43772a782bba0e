"""Signs and truths on a domain. Each function answers one question:

    Domain.signs, Domain.truth   What do the ranges show of this, as it is spelt? They never fork,
                                 and may answer "any sign" or None.
    is_zero                      Is it zero throughout? False means only that this was not shown.
    decide                       What is its one sign? `compare` asks that of a - b, with ±∞.
    holds                        Is this condition true, or false, throughout?
    conditions.simplest          Where is it true? That runs `holds` in each case.
    elimination.feasible         Can these signs occur together? False is a proof that they cannot.

`decide` multiplies the signs of the factors of the normal form. It and `holds` never guess: they
raise UnknownSignError, which names an irreducible factor for `conditions.cases` to fork on.
"""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.recurrences import simplified
from symprior.core.domain import Domain, UnknownSignError, as_signs
from symprior.core.signs import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO, as_mask, negated


def is_zero(expr: Expr, domain: Domain) -> bool:
    return bool(simplified(expr, domain).number == 0)


def is_undefined(expr: Expr) -> bool:
    """Whether it holds a 0/0 or a 1/0."""
    return bool(expr.has(S.NaN, S.ComplexInfinity))


def is_unreal(expr: Expr) -> bool:
    """Whether it is undefined, or holds the root or logarithm of a negative number."""
    return bool(expr.has(S.NaN, S.ComplexInfinity, sp.I))


def is_finite_real(expr: Expr) -> bool:
    """Whether it is not unreal, and holds no ±∞ either."""
    return not expr.has(S.NaN, S.ComplexInfinity, sp.I, S.Infinity, S.NegativeInfinity)


def decide(expr: Expr, domain: Domain) -> int:
    """The sign of expr: -1, 0 or 1."""
    expr = domain.resolve(expr)
    if expr.is_Rational:
        return int(sp.sign(expr))
    product = simplified(expr, domain)
    sign = domain.sign(product.number)
    for base, exponent in product.exponents.items():
        signs = domain.signs(base)
        if not domain.positive(exponent):
            signs &= NONZERO
        if signs == ZERO:
            return 0
        if not (exponent.is_Integer and exponent.is_odd):
            signs = POSITIVE | signs & ZERO
        if signs == NEGATIVE:
            sign = -sign
        elif signs != POSITIVE:
            raise UnknownSignError(base.args[0] if isinstance(base, sp.Abs) else base)
    return sign


def compare(a: Expr, b: Expr, domain: Domain) -> int:
    """The sign of a - b, where either may be infinite."""
    if a == b:
        return 0
    if a.is_infinite:
        return decide(a, domain)
    if b.is_infinite:
        return decide(-b, domain)
    return decide(a - b, domain)


def holds(condition: Boolean, domain: Domain) -> bool:
    return by_comparisons(condition, lambda comparison: _comparison_holds(comparison, domain))


def by_comparisons(condition: Boolean, is_true: Callable[[Relational], bool]) -> bool:
    """The truth of a condition, from that of as few of its comparisons as will do."""
    if condition.is_Relational:
        return is_true(condition)
    parts = (by_comparisons(part, is_true) for part in condition.args)
    if isinstance(condition, sp.Not):
        return not next(parts)
    if isinstance(condition, sp.And):
        return all(parts)
    if isinstance(condition, sp.Or):
        return any(parts)
    if isinstance(condition, sp.ITE):  # which SymPy makes of a comparison with cases
        return by_comparisons(sp.to_nnf(condition, simplify=False), is_true)
    return bool(condition)


def _comparison_holds(comparison: Relational, domain: Domain) -> bool:
    known = domain.truth(comparison)
    if known is not None:
        return known
    difference, wanted = as_signs(comparison)
    difference = domain.resolve(difference)
    if is_undefined(difference):
        return False
    product = simplified(difference, domain)
    if list(product.exponents.values()) != [1]:
        return bool(wanted & as_mask(decide(difference, domain)))
    # With one factor there is one question, and no need to single out equality.
    (base,) = product.exponents
    if not product.number > 0:
        wanted = negated(wanted)
    signs = domain.signs(base)
    if signs & wanted and signs & ~wanted:
        raise UnknownSignError(base, (wanted, ANY ^ wanted))
    return bool(signs & wanted)
