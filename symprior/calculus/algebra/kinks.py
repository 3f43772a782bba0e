"""|x|, sign, floor, max, min and piecewise formulas, less the cases that a domain rules out."""

import sympy as sp
from sympy import Basic, Expr, S

from symprior.core.building import rewrite
from symprior.core.domain import Domain
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE

_WAYS = {POSITIVE: S.One, NEGATIVE: S.NegativeOne}


def without_kinks(expr: Expr, domain: Domain) -> Expr:
    return rewrite(expr, lambda node: resolve_kink(node, domain))


def resolve_kink(expr: Basic, domain: Domain) -> Basic:
    """As `without_kinks`, for the outermost node alone."""
    if isinstance(expr, sp.Abs):
        way = _WAYS.get(domain.signs(expr.args[0]) & NONZERO)
        return expr if way is None else way * expr.args[0]
    if isinstance(expr, sp.sign):
        return _WAYS.get(domain.signs(expr.args[0]), expr)
    if isinstance(expr, sp.floor | sp.ceiling) and domain.is_integer(expr.args[0]):
        return expr.args[0]
    if isinstance(expr, sp.Max):
        return _without_beaten(expr, 1, domain)
    if isinstance(expr, sp.Min):
        return _without_beaten(expr, -1, domain)
    if isinstance(expr, sp.Piecewise):
        return _without_settled_tests(expr, domain)
    return expr


def _without_beaten(extreme: Expr, way: int, domain: Domain) -> Expr:
    kept = list(extreme.args)
    for a in extreme.args:
        if any(b is not a and domain.nonnegative(way * (b - a)) for b in kept):
            kept.remove(a)
    if len(kept) == len(extreme.args):
        return extreme
    return extreme.func(*kept)


def _without_settled_tests(expr: sp.Piecewise, domain: Domain) -> Expr:
    comparisons = frozenset().union(*(test.atoms(sp.Rel) for _, test in expr.args))
    truths = {comparison: domain.truth(comparison) for comparison in comparisons}
    known = {comparison: S(truth) for comparison, truth in truths.items() if truth is not None}
    if not known:
        return expr
    return sp.Piecewise(*((value, test.xreplace(known)) for value, test in expr.args))
