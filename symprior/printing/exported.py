"""Expressions as users receive them."""

from sympy import Basic

from symprior.core.digits import shortened
from symprior.core.public_form import public


def exported(expr: Basic) -> Basic:
    """Plain SymPy that can be printed, though SymPy has multiplied out Γ(5000) or 7.3^2000."""
    return shortened(public(shortened(expr)))
