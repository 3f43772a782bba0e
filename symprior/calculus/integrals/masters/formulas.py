"""A master formula, differentiated in its parameters and then given their values.

Differentiating under the integral brings down the factors that the master lacks:

    ∂/∂a ∫ x^(a-1) f = ∫ x^(a-1) log x · f            ∂/∂b ∫ e^(bx) f = ∫ x e^(bx) f

One term of an integrand may diverge although the whole converges, as in (e^-x - e^-2x)/x. Its
formula is then an analytic continuation, and may sit on a pole of Γ. Moving the exponents by ε
multiplies the whole integrand by one factor that tends to 1. So the poles in ε of its terms cancel,
and their finite parts add up to the integral.
"""

from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat
from symprior.calculus.asymptotics.limits import finite_part
from symprior.calculus.integrals.kernels import Regulator
from symprior.core.building import bare, substitute
from symprior.core.domain import Domain

# The parameters of the formulas. Where there are exponents, they are A and B.
A, B, C, D, L, U = (sp.Dummy(name, real=True) for name in "ABCDLU")

_STEPS = {A: 1, B: -3}  # in units of ε. They differ in size, so that A + B moves too.


def differentiated(formula: Expr, orders: dict[Symbol, int]) -> Expr:
    for parameter, times in orders.items():
        for _ in range(times):
            formula = _slope(formula, parameter)
    return formula


@lru_cache(maxsize=2000)
def _slope(formula: Expr, parameter: Symbol) -> Expr:
    terms = sp.Add.make_args(derivative(formula, parameter))
    return sp.Add(*(sp.expand_mul(term, deep=False) for term in terms))


def continued(
    formula: Expr,
    values: dict[Symbol, Expr],
    orders: dict[Symbol, int],
    regulator: Regulator,
    domain: Domain,
) -> tuple[Expr, Regulator | None]:
    """The formula's derivative at these values. At a pole, its finite part, and the regulator."""
    values = {parameter: flat(value, domain) for parameter, value in values.items()}
    derived = differentiated(formula, orders)
    arguments = [bare(substitute(call.args[0], values)) for call in formula.atoms(sp.gamma)]
    if not any(a.is_Integer and a <= 0 for a in arguments):
        return substitute(derived, values), None
    epsilon = sp.Dummy("epsilon", real=True)
    moved = {p: value + _STEPS.get(p, 0) * epsilon for p, value in values.items()}
    return finite_part(substitute(derived, moved), epsilon, domain), regulator


def all_positive(*quantities: Expr) -> Boolean:
    return sp.And(*(bare(q) > 0 for q in quantities))
