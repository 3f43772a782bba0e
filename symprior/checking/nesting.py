"""The integrals and sums in a formula, and how deep they lie, which sets the cost of a value."""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr

from symprior.core.nodes import DataSum, Expectation, Partial, Shown, bound, free
from symprior.core.parts import subexpressions

INTEGRALS = (sp.Integral, sp.Sum, Expectation)


@lru_cache(maxsize=20_000)
def integrals_in(expr: Basic) -> tuple[Expr, ...]:
    """The integrals and sums that have a value at a point, each after those that it holds."""
    if isinstance(expr, Shown):
        return integrals_in(expr.body)
    if isinstance(expr, Partial):
        return ()
    inner = dict.fromkeys(node for part in expr.args for node in integrals_in(part))
    unbound = tuple(node for node in inner if free(node).isdisjoint(bound(expr)))
    if isinstance(expr, INTEGRALS):
        return (*unbound, expr)
    return unbound


@lru_cache(maxsize=20_000)
def depth(expr: Basic) -> int:
    """How many integrals or long sums lie inside one another."""
    if isinstance(expr, Shown):
        return depth(expr.body)
    if not isinstance(expr, INTEGRALS):
        return max(map(depth, expr.args), default=0)
    own = sum(not _is_finite_sum(expr, limit) for limit in expr.limits)
    variables = set(bound(expr))
    inner = [node for node in subexpressions(expr.args[0], *INTEGRALS) if free(node) & variables]
    if inner:
        return own + max(map(depth, inner))
    if own == 1 and expr.has(DataSum):
        return 2
    return own


def _is_finite_sum(node: Expr, limit: sp.Tuple) -> bool:
    if isinstance(node, Expectation):
        _, _, upper, integer, _ = limit
        return bool(integer) and not upper.is_infinite
    return isinstance(node, sp.Sum) and not limit[2].is_infinite
