"""Comparisons and floors as a float argument means them: 10 · 0.3 is 3, and log(3.0) is log 3."""

from collections.abc import Collection
from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.nodes import free

_ROUNDING = sp.Rational(1, 2**51)  # of each term: a few roundings of an argument
_LARGEST_FLOAT = 1e300
_TIED = (sp.Rel, sp.floor, sp.ceiling)


@lru_cache(maxsize=5000)
def with_float_thresholds(expr: Basic) -> Basic:
    """The float 0.1 is meant as 1/10, so it must meet x = 1/10 and x ≤ 1/10."""
    changes = {}
    for test in expr.atoms(sp.Rel):
        if any(side.is_Symbol for side in test.args):
            changes[test] = test.func(*map(_nearest_float, test.args), evaluate=False)
    return expr.xreplace({old: new for old, new in changes.items() if old != new})


def _nearest_float(side: Expr) -> Expr:
    if side.is_Rational and abs(side) < _LARGEST_FLOAT:
        return sp.Rational(side.p / side.q)
    return side


@lru_cache(maxsize=5000)
def with_ties(expr: Basic, rounded: frozenset[Symbol]) -> Basic:
    """What is a tie to within the rounding of these arguments counts as one."""
    if free(expr).isdisjoint(rounded) or not expr.has(*_TIED):
        return with_float_thresholds(expr)
    integrated = {limit[0] for node in expr.atoms(sp.Integral) for limit in node.limits}
    changes = {}
    for node in expr.atoms(*_TIED):
        is_bare = node.is_Relational and all(side.is_Symbol or side.is_Number for side in node.args)
        is_innermost = not any(side.has(sp.floor, sp.ceiling, sp.Piecewise) for side in node.args)
        is_rounded = free(node) & rounded and not free(node) & integrated
        if is_innermost and is_rounded and not is_bare:
            changes[node] = _widened(node, rounded)
    return with_float_thresholds(expr.xreplace(changes))


def _widened(node: Basic, rounded: Collection[Symbol]) -> Basic:
    terms = [term for side in node.args for term in sp.Add.make_args(side)]
    sizes = [sp.Abs(term, evaluate=False) for term in terms if not free(term).isdisjoint(rounded)]
    slack = _ROUNDING * sp.Add(*sizes)
    if isinstance(node, sp.floor):
        return sp.floor(node.args[0] + slack, evaluate=False)
    if isinstance(node, sp.ceiling):
        return sp.ceiling(node.args[0] - slack, evaluate=False)
    if isinstance(node, sp.Eq):
        return sp.Le(sp.Abs(node.lhs - node.rhs, evaluate=False), slack, evaluate=False)
    if isinstance(node, sp.Ne):
        return sp.Gt(sp.Abs(node.lhs - node.rhs, evaluate=False), slack, evaluate=False)
    if isinstance(node, sp.Le | sp.Ge):
        return sp.Le(node.lts - node.gts, slack, evaluate=False)
    return sp.Gt(node.gts - node.lts, slack, evaluate=False)
