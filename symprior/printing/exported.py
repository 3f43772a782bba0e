"""Expressions as users receive them."""

from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.core.digits import shortened
from symprior.core.public_form import public
from symprior.printing.totals import with_own_totals


def exported(expr: Basic) -> Basic:
    """Plain SymPy that can be printed, though SymPy has multiplied out Γ(5000) or 7.3^2000."""
    return with_own_totals(shortened(public(shortened(expr))))


def verdict(condition: Boolean | None) -> bool | Boolean | None:
    """True, False, the condition, or None if it was not decided."""
    if condition in (S.true, S.false):
        return bool(condition)
    return None if condition is None else exported(condition)
