"""Expressions as users receive them."""

from sympy import Basic

from symprior.core.digits import shortened
from symprior.core.public_form import public
from symprior.printing.totals import with_own_totals


def exported(expr: Basic) -> Basic:
    """Plain SymPy that can be printed, though SymPy has multiplied out Γ(5000) or 7.3^2000."""
    return with_own_totals(shortened(public(shortened(expr))))
