"""Expressions as users receive them."""

import sympy as sp
from sympy import Basic, Expr

from symprior.core.building import bare
from symprior.core.digits import shortened
from symprior.core.nodes import free
from symprior.core.public_form import public
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

_MOST_TERMS = 100
_DIGITS = 50


def exported(expr: Basic) -> Basic:
    """Plain SymPy that can be printed, though SymPy has multiplied out Γ(5000) or 7.3^2000."""
    if isinstance(expr, Expr) and expr.has(sp.Sum):
        expr = expr.xreplace({s: _added_up(s) for s in expr.atoms(sp.Sum) if _is_long(s)})
    return shortened(public(shortened(expr)))


def _is_long(total: sp.Sum) -> bool:
    """To sort a sum of numbers among other terms, SymPy would differentiate it a hundred times."""
    _, lower, upper = total.limits[-1]
    count = bare(upper - lower)
    return bool(not free(total) and count.is_Integer and count > _MOST_TERMS)


def _added_up(total: sp.Sum) -> Expr:
    try:
        return sp.Float(Point({}, _DIGITS)(total), _DIGITS)
    except NoValueError:
        return total
