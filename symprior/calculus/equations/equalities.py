"""Whether an equation holds throughout an interval, or only at isolated points.

A polynomial vanishes throughout when its coefficients do, and a product when some factor does. An
analytic factor that is not zero at one point has isolated zeros. Any other factor is zero almost
nowhere if its derivative is, and is constant if it is continuous and its derivative vanishes.
"""

from collections.abc import Iterable
from contextlib import suppress

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.recurrences import simplified
from symprior.core.building import substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import coefficients, subexpressions
from symprior.core.ranges import Range
from symprior.core.signs import NONZERO, ZERO
from symprior.core.typed_form import typed
from symprior.special.table import RECORDS

_DERIVATIVES = 3  # how many may be taken to show that a formula is not constant
# At a closed end of its domain a function can hide a kink, as asin(sin x) does.
_FOLDING = {
    function: record.real_between
    for function, record in RECORDS.items()
    if record.real_between and record.real_between.lower_closed
}


def without_equalities(expr: Basic, x: Symbol, domain: Domain) -> Basic:
    """expr as it is at almost every x, but for the equations that have a kink in them."""
    truths = {}
    for test in subexpressions(expr, sp.Eq, sp.Ne):
        difference = test.lhs - test.rhs
        if x not in free(test) or has_kink(difference, x):
            continue
        plain = difference if difference.is_polynomial(x) else normal(difference, domain)
        if has_kink(plain, x):
            truths[test] = test.func(plain, 0)  # as √(x² - 2x + 1) is |x - 1|
        else:
            truths[test] = S(vanishes(difference, x, domain) == isinstance(test, sp.Eq))
    return expr.xreplace(truths)


def require_settled_equations(event: Boolean, variables: Iterable[Symbol], domain: Domain) -> None:
    """Quadrature cannot tell where an equation such as asin(sin x) = x holds: rounding decides."""
    for x in (x for x in variables if not domain[x].integer):
        with suppress(UnknownSignError):
            event = without_equalities(event, x, domain.with_ranges({x: domain[x].interior}))


def vanishes(expr: Expr, x: Symbol, domain: Domain, depth: int = _DERIVATIVES) -> bool:
    """True if expr is zero throughout x's interval, and False if it is so almost nowhere."""
    expr = domain.resolve(expr)
    if polynomial := coefficients(expr, x):
        return _all_zero(polynomial, domain)
    if not domain.signs(expr) & ZERO:
        return False
    product = simplified(expr, domain)
    if product.number == 0:
        return True
    factors = [base for base, e in product.exponents.items() if not domain.nonnegative(-e)]
    return any(_factor_vanishes(base, x, domain, depth) for base in factors)


def _all_zero(quantities: list[Expr], domain: Domain) -> bool:
    """A fork asks only whether a quantity is zero, as its sign does not matter."""
    if any(not domain.signs(quantity) & ZERO for quantity in quantities):
        return False
    for quantity in reversed(quantities):
        if domain.signs(quantity) == ZERO:
            continue
        try:
            if decide(quantity, domain):
                return False
        except UnknownSignError as unknown:
            if domain.signs(unknown.expr) & ZERO:
                raise UnknownSignError(unknown.expr, (NONZERO, ZERO)) from None
            raise
    return True


def _factor_vanishes(base: Expr, x: Symbol, domain: Domain, depth: int) -> bool:
    if polynomial := coefficients(base, x):
        return _all_zero(polynomial, domain)
    if not domain.signs(base) & ZERO:
        return False
    where = domain[x]
    middle = where.inner_point
    if _is_analytic(base, x, domain):  # then its zeros are isolated, unless they are everywhere
        for point in (middle, Range(where.lower, middle).inner_point):
            if not domain.signs(substitute(base, {x: point})) & ZERO:
                return False
    if depth and not has_kink(base, x):
        if not vanishes(derivative(base, x), x, domain, depth - 1):
            return False
        if is_continuous(base, x, domain):
            return _all_zero([substitute(base, {x: middle})], domain)
    raise UndecidedError(f"It could not be settled whether {typed(base)} is zero on an interval.")


def _is_analytic(expr: Expr, x: Symbol, domain: Domain) -> bool:
    radicands = [p.base for p in subexpressions(expr, sp.Pow) if not p.exp.is_Integer]
    radicands += [
        _FOLDING[call.func].room(*call.args) ** 2 for call in subexpressions(expr, *_FOLDING)
    ]
    if any(x in free(radicand) and not domain.positive(radicand) for radicand in radicands):
        return False
    return not has_kink(expr, x) and is_continuous(expr, x, domain)
