"""Taking expressions apart: conjuncts, factors, coefficients, and a measure of size."""

from functools import lru_cache

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import bare
from symprior.core.digits import digit_count
from symprior.core.matrices import Letter, Named
from symprior.core.nodes import (
    Abbreviation,
    DataSum,
    Expectation,
    Over,
    free,
)

_HIGHEST_EXPANDED = 12  # power of a sum


def conjuncts(condition: Boolean) -> tuple[Boolean, ...]:
    if isinstance(condition, sp.And):
        return tuple(condition.args)
    return (condition,)


def alternatives(condition: Boolean) -> tuple[Boolean, ...]:
    """Conjunctions, of which at least one holds exactly when the condition does."""
    spread = sp.to_dnf(condition)
    if isinstance(spread, sp.Or):
        return tuple(spread.args)
    return (spread,)


def subexpressions(expr: Basic, *kinds: type) -> list[Basic]:
    """The distinct nodes of these kinds, outermost first, in an order that never varies."""
    return list(dict.fromkeys(e for e in sp.preorder_traversal(expr) if isinstance(e, kinds)))


@lru_cache(maxsize=50_000)
def multiply_out(expr: Expr) -> Expr:
    """Expand products and small whole powers of sums, and nothing inside a function."""
    if expr.is_Add:
        return sp.Add(*map(multiply_out, expr.args))
    if expr.is_Mul:
        factors = list(expr.args)
    elif (
        expr.is_Pow
        and expr.base.is_Add
        and expr.exp.is_Integer
        and 1 < expr.exp <= _HIGHEST_EXPANDED
    ):
        factors = [expr.base] * int(expr.exp)
    else:
        return bare(expr)
    product = S.One
    for factor in factors:
        terms = sp.Add.make_args(multiply_out(factor))
        product = sp.Add(*(a * b for a in sp.Add.make_args(product) for b in terms))
    return product


def split(product: Expr, *variables: Symbol) -> tuple[Expr, Expr]:
    """The factors that are free of the variables, and the others."""
    factors = sp.Mul.make_args(product)
    constant = [f for f in factors if free(f).isdisjoint(variables)]
    return sp.Mul(*constant), sp.Mul(*(f for f in factors if f not in constant))


def coefficients(expr: Expr, x: Expr) -> list[Expr] | None:
    """[c0, c1, ...] if expr is a polynomial in x, which may be any subexpression."""
    by_degree: dict[int, Expr] = {}
    for term in sp.Add.make_args(multiply_out(expr)):
        degree = 0
        rest = []
        for factor in sp.Mul.make_args(term):
            if factor == x:
                degree += 1
            elif factor.is_Pow and factor.base == x and factor.exp.is_Integer and factor.exp > 0:
                degree += int(factor.exp)
            elif x in free(factor):
                return None
            else:
                rest.append(factor)
        by_degree[degree] = by_degree.get(degree, S.Zero) + sp.Mul(*rest)
    return [by_degree.get(k, S.Zero) for k in range(max(by_degree) + 1)]


def linear(expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """(intercept, slope) if expr is of degree one in x."""
    polynomial = coefficients(expr, x)
    if polynomial is None or len(polynomial) != 2:
        return None
    intercept, slope = polynomial
    return intercept, slope


@lru_cache(maxsize=50_000)
def size(expr: Basic) -> int:
    """Roughly the ink that an expression takes."""
    if expr.is_Rational:
        numbers = 1 if expr.is_Integer else 2
        return numbers + digit_count(expr.p * expr.q) // 4
    if expr.is_Mul:
        return sum(size(a) for a in expr.args if a != -1)
    if isinstance(expr, Abbreviation):
        return size(expr.name)
    if isinstance(expr, Letter | Named):
        return 1
    if isinstance(expr, DataSum | Over):
        return 1 + size(expr.body)
    if expr.is_Pow and expr.exp == -1:
        return size(expr.base)
    return 1 + sum(map(size, expr.args))


def is_open(expr: Basic) -> bool:
    """Whether an integral or a sum is left in it."""
    return bool(expr.has(sp.Integral, sp.Sum, Expectation))
