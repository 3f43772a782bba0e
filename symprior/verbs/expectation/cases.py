"""Short spellings of a formula in several moments, each of which may have cases of its own."""

import sympy as sp
from sympy import Basic, Expr, S

from symprior.calculus.algebra.conditions import cases, when
from symprior.calculus.algebra.decisions import compare, holds, is_undefined, is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import build
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.parts import is_open, multiply_out, size


def in_cases(expr: Expr, domain: Domain) -> Expr:
    """With its cases gathered at the top, if that is no longer."""
    if is_open(expr) or not expr.has(sp.Piecewise, sp.Max, sp.Min):
        return expr
    try:
        rows = cases(lambda inner: tidy(resolved(expr, inner), inner), domain)
        for _, value in rows:
            if len(rows) > 1 and _holds_throughout(value, expr, domain):
                return value
    except UndecidedError:
        return expr
    *first, (_, last) = rows
    gathered = sp.Piecewise(*((value, test) for test, value in first), (last, S.true))
    return min(gathered, expr, key=size)


def _holds_throughout(value: Expr, expr: Expr, domain: Domain) -> bool:
    """As 5k/12 does, where another case gives 5/2 for k = 6."""

    def agrees(inner: Domain) -> bool:
        there = inner.resolve(value)
        if is_undefined(there):
            return False
        return is_zero(inner.resolve(resolved(expr, inner)) - there, inner)

    return when(agrees, domain) == S.true


def resolved(expr: Basic, domain: Domain) -> Basic:
    """With the case that applies, and the winner of each max and min, or an UnknownSignError."""
    if isinstance(expr, sp.Piecewise):
        for value, test in expr.args:
            if test == S.true or holds(resolved(test, domain), domain):
                return resolved(value, domain)
    if not expr.has(sp.Piecewise, sp.Max, sp.Min):
        return expr
    parts = [resolved(part, domain) for part in expr.args]
    if not isinstance(expr, sp.Max | sp.Min):
        return build(expr.func, *parts)
    way = 1 if isinstance(expr, sp.Max) else -1
    best, *others = parts
    for other in others:
        if not domain.nonnegative(way * (best - other)) and way * compare(other, best, domain) > 0:
            best = other
    return best


def shortest(expr: Expr, domain: Domain) -> Expr:
    """A sum of products of moments, in which much cancels once it is multiplied out."""
    if is_open(expr):
        return expr
    gathered = in_cases(expr, domain)
    if isinstance(gathered, sp.Piecewise):
        return gathered
    return min(tidy(gathered, domain), tidy(multiply_out(gathered), domain), key=size)
