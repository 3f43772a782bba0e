"""Where an integrand is not smooth, as far as formulas tell."""

from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.nodes import Factors, Shown, free
from symprior.core.parts import coefficients, linear
from symprior.evaluation.precise.base import BasePoint
from symprior.special.certified import NoValueError, Number
from symprior.special.table import STEPPED


class Switch(NamedTuple):
    """A subexpression at whose zeros or steps an integrand may not be smooth."""

    expr: Expr
    is_kink: bool  # or a jump, and not a pole or a branch point


def as_rational(number: Number) -> Expr:
    if not number.context.isfinite(number):
        return S.Infinity if number > 0 else S.NegativeInfinity
    sign, mantissa, exponent, _ = number._mpf_
    return (-1) ** sign * sp.Integer(mantissa) * sp.Integer(2) ** exponent


def in_order(point: BasePoint, cuts: list[Expr], lower: Expr, upper: Expr) -> list[Expr]:
    """The ends, and the distinct cuts between them."""
    within = {point(cut): cut for cut in cuts if point(lower) < point(cut) < point(upper)}
    return [lower, *(within[value] for value in sorted(within)), upper]


@lru_cache(maxsize=5000)
def critical(expr: Basic, x: Symbol) -> list[Switch]:
    if x not in free(expr):
        return []
    if isinstance(expr, Shown):
        return critical(expr.body, x)
    inner = [switch for part in expr.args for switch in critical(part, x)]
    return [
        switch
        for switch in dict.fromkeys(inner + _own_switches(expr))
        if x in free(switch.expr) and not switch.expr.has(sp.oo, -sp.oo)
    ]


def _own_switches(node: Basic) -> list[Switch]:
    if isinstance(node, sp.Abs | sp.sign):
        return [Switch(node.args[0], True)]
    if isinstance(node, STEPPED):
        return [Switch(node, True)]
    if node.is_Relational:
        return [Switch(node.lhs - node.rhs, True)]
    if isinstance(node, sp.Max | sp.Min):
        return [Switch(a - b, True) for k, a in enumerate(node.args) for b in node.args[:k]]
    is_singular_power = node.is_Pow and not (node.exp.is_Integer and node.exp > 0)
    if is_singular_power or isinstance(node, sp.log):
        return [Switch(f.as_base_exp()[0], False) for f in sp.Mul.make_args(node.args[0])]
    return []


@lru_cache(maxsize=5000)
def _formula_roots(expr: Expr, x: Symbol) -> list[Expr] | None:
    """Of a straight line or a quadratic."""
    if line := linear(expr, x):
        intercept, slope = line
        return [-intercept / slope]
    terms = coefficients(expr, x)
    if terms and len(terms) == 3:
        c, b, a = terms
        root = sp.Pow(b**2 - 4 * c * a, S.Half, evaluate=False)
        return [Factors(-b + way * root, 1 / (2 * a)) for way in (-1, 1)]
    return None


def without_formula(expr: Basic, x: Symbol) -> list[Switch]:
    """The switches whose zeros have to be searched for."""
    return [switch for switch in critical(expr, x) if _formula_roots(switch.expr, x) is None]


def by_formula(point: BasePoint, expr: Basic, x: Symbol) -> list[Expr]:
    """The zeros of the other switches."""
    cuts = []
    for switch in critical(expr, x):
        for root in _formula_roots(switch.expr, x) or []:
            try:
                point(root)
            except NoValueError:
                continue  # complex, or dependent on an inner variable
            cuts.append(root)
    return cuts
