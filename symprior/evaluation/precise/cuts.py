"""Where an integrand is not smooth, as far as formulas tell."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.expressions import coefficients, linear
from symprior.core.nodes import Factors, Shown, free
from symprior.special.certified import NoValueError, Number

if TYPE_CHECKING:
    from symprior.evaluation.precise.point import Point


@dataclass(frozen=True)
class Offset:
    """anchor + offset, added afresh at each precision so that the offset is never lost."""

    anchor: Expr
    offset: Number


def as_rational(number: Number) -> Expr:
    if not number.context.isfinite(number):
        return S.Infinity if number > 0 else S.NegativeInfinity
    sign, mantissa, exponent, _ = number._mpf_
    return (-1) ** sign * sp.Integer(mantissa) * sp.Integer(2) ** exponent


def in_order(point: "Point", cuts: list[Expr], lower: Expr, upper: Expr) -> list[Expr]:
    within = {point(c): c for c in cuts if point(lower) < point(c) < point(upper)}
    return [lower, *(within[v] for v in sorted(within)), upper]


@lru_cache(maxsize=5000)
def critical(expr: sp.Basic, x: Symbol) -> list[tuple[Expr, bool]]:
    """Subexpressions at whose zeros or steps expr may not be smooth, and whether that is a kink."""
    if x not in free(expr):
        return []
    if isinstance(expr, Shown):
        return critical(expr.body, x)
    found = [item for part in expr.args for item in critical(part, x)]
    if isinstance(expr, sp.Abs | sp.sign):
        found.append((expr.args[0], True))
    elif isinstance(expr, sp.floor | sp.ceiling):
        found.append((expr, True))
    elif expr.is_Relational:
        found.append((expr.lhs - expr.rhs, True))
    elif isinstance(expr, sp.Max | sp.Min):
        found += [(a - b, True) for k, a in enumerate(expr.args) for b in expr.args[:k]]
    elif isinstance(expr, sp.log) or (expr.is_Pow and not (expr.exp.is_Integer and expr.exp > 0)):
        found += [(f.as_base_exp()[0], False) for f in sp.Mul.make_args(expr.args[0])]
    return [
        item
        for item in dict.fromkeys(found)
        if x in free(item[0]) and not item[0].has(sp.oo, -sp.oo)
    ]


@lru_cache(maxsize=5000)
def _formula_roots(expr: Expr, x: Symbol) -> list[Expr] | None:
    if line := linear(expr, x):
        return [-line[0] / line[1]]
    terms = coefficients(expr, x)
    if terms and len(terms) == 3:
        root = sp.Pow(terms[1] ** 2 - 4 * terms[0] * terms[2], S.Half, evaluate=False)
        return [Factors(-terms[1] + way * root, 1 / (2 * terms[2])) for way in (-1, 1)]
    return None


def without_formula(expr: sp.Basic, x: Symbol) -> list[tuple[Expr, bool]]:
    """The critical subexpressions whose zeros have to be searched for."""
    return [item for item in critical(expr, x) if _formula_roots(item[0], x) is None]


def by_formula(point: "Point", expr: sp.Basic, x: Symbol) -> list[Expr]:
    cuts = []
    for inner, _ in critical(expr, x):
        for root in _formula_roots(inner, x) or []:
            try:
                point(root)
                cuts.append(root)
            except NoValueError:
                continue  # complex, or dependent on an inner variable
    return cuts
