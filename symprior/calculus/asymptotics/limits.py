"""Limits, orders of growth and finite parts, read off a series that is just deep enough."""

from collections.abc import Callable
from typing import TypeVar

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.normal_form import flat, normal
from symprior.calculus.asymptotics.orders import direction
from symprior.calculus.asymptotics.series import UNKNOWN, Expander, TooShortError
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.ranges import Approach, Range
from symprior.core.typed_form import typed

T = TypeVar("T")

_DEPTHS = (1, 2, 3, 5, 8)


def ends(x: Symbol, where: Range) -> tuple[Approach, Approach]:
    """The approaches to the two ends of a range, from inside it."""
    return Approach(x, where.lower, 1), Approach(x, where.upper, -1)


def limit(expr: Expr, approach: Approach, domain: Domain) -> Expr:
    """The limit, which may be ±∞."""
    expr = domain.resolve(expr)

    def read(expand: Expander) -> Expr:
        # A term that grows may settle it, although the errors are too large to show the constant.
        if any(direction(order, domain) > 0 for order in expand(expr).terms):
            lead = expand.lead(expr)
            if lead and direction(lead.order, domain) > 0:
                return decide(lead.coefficient, domain) * sp.oo
        return expand.parts(expr).centre

    return normal(_deep_enough(read, approach, domain), domain)


def finite_limit(expr: Expr, approach: Approach, domain: Domain) -> Expr | None:
    """The limit, or None if expr grows without bound."""
    parts = _deep_enough(lambda expand: expand.parts(expr), approach, domain)
    if parts.large:
        return None
    return parts.centre


def finite_part(expr: Expr, epsilon: Symbol, domain: Domain) -> Expr:
    """The constant term of the Laurent series at ε = 0."""
    approach = Approach(epsilon, S.Zero, 1)
    return _deep_enough(lambda expand: expand.parts(expr), approach, domain).centre


def order_of(expr: Expr, approach: Approach, domain: Domain) -> Expr | None:
    """The order of |expr|, factor by factor. None if expr is zero near the point."""
    x = approach.variable
    expr = domain.resolve(expr)
    if expr == 0:
        return None
    if x not in free(expr):
        return S.Zero
    if expr.is_Mul:
        orders = [order_of(f, approach, domain) for f in expr.args]
        if None in orders:
            return None
        return sp.Add(*orders)
    if expr.is_Pow and x not in free(expr.base):
        sign = decide(expr.base, domain)
        if sign == 0:
            return None
        if sign < 0:  # as in (-1)^k
            return order_of(power(-expr.base, expr.exp), approach, domain)
    if expr.is_Pow and x not in free(expr.exp):
        inner = order_of(expr.base, approach, domain)
        if inner is not None:
            return flat(inner * expr.exp, domain)
    lead = _deep_enough(lambda expand: expand.lead(expr), approach, domain)
    if lead is None:
        return None
    if lead.order.has(UNKNOWN):
        raise UndecidedError(f"The order of {typed(expr)} depends on the whole sample.")
    return lead.order


def _deep_enough(read: Callable[[Expander], T], approach: Approach, domain: Domain) -> T:
    for depth in _DEPTHS:
        try:
            return read(Expander(approach, domain, depth))
        except TooShortError:
            continue
    raise UndecidedError("The leading terms cancel too deeply.")
