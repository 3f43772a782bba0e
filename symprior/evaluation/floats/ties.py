"""Comparisons and floors as a float argument means them: 10 · 0.3 is 3, and log(3.0) is log 3."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.nodes import free

_ROUNDING = sp.Rational(1, 2**51)  # of each term: a few roundings of an argument


@lru_cache(maxsize=5000)
def with_float_thresholds(expr: Any) -> Any:
    """The float 0.1 is meant as 1/10, so it must meet x = 1/10 and x ≤ 1/10."""
    changes = {}
    for test in expr.atoms(sp.Rel):
        if any(side.is_Symbol for side in test.args):
            sides = [
                sp.Rational(side.p / side.q) if side.is_Rational and abs(side) < 1e300 else side
                for side in test.args
            ]
            changes[test] = test.func(*sides, evaluate=False)
    return expr.xreplace({old: new for old, new in changes.items() if old != new})


@lru_cache(maxsize=5000)
def with_ties(expr: Any, rounded: frozenset[Symbol]) -> Any:
    """What is a tie to within the rounding of these arguments counts as one."""
    if free(expr).isdisjoint(rounded) or not expr.has(sp.Rel, sp.floor, sp.ceiling):
        return with_float_thresholds(expr)
    spread = {limit[0] for node in expr.atoms(sp.Integral) for limit in node.limits}
    changes = {}
    for node in expr.atoms(sp.Rel, sp.floor, sp.ceiling):
        is_plain = all(side.is_Symbol or side.is_Number for side in node.args) and node.args[1:]
        is_innermost = not any(side.has(sp.floor, sp.ceiling, sp.Piecewise) for side in node.args)
        if is_innermost and not is_plain and free(node) & rounded and not free(node) & spread:
            changes[node] = _widened(node, rounded)
    return with_float_thresholds(expr.xreplace(changes))


def _widened(node: Any, rounded: Collection[Symbol]) -> Any:
    terms = [term for side in node.args for term in sp.Add.make_args(side)]
    sizes = [sp.Abs(term, evaluate=False) for term in terms if not free(term).isdisjoint(rounded)]
    slack: Expr = _ROUNDING * sp.Add(*sizes)
    if isinstance(node, sp.floor):
        return sp.floor(node.args[0] + slack, evaluate=False)
    if isinstance(node, sp.ceiling):
        return sp.ceiling(node.args[0] - slack, evaluate=False)
    if isinstance(node, sp.Eq | sp.Ne):
        gap = sp.Abs(node.lhs - node.rhs, evaluate=False)
        return (sp.Le if isinstance(node, sp.Eq) else sp.Gt)(gap, slack, evaluate=False)
    if isinstance(node, sp.Le | sp.Ge):
        return sp.Le(node.lts - node.gts, slack, evaluate=False)
    return sp.Gt(node.gts - node.lts, slack, evaluate=False)
