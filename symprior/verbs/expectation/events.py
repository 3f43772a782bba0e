"""The probability of an event A, under a density f of mass 1.

Where A cuts the support down to nested ranges, P(A) is the integral of f over those. Otherwise it
is ∫ 1[A] f over the whole support. Either is at most 1, so it needs no argument for convergence.
"""

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.rounding import unrounded
from symprior.calculus.equations.equalities import require_settled_equations
from symprior.calculus.equations.regions import hull, nested
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import indicator
from symprior.core.parts import conjuncts, is_open
from symprior.core.records import record


@record
class Probability:
    event: Boolean
    model: Model
    integrand: Model  # on the ranges over which it is integrated
    integral: Iterated
    value: Expr  # that of the integral, with its limit wherever it is 0/0
    assumptions: Assumptions


def probability_of(event: Boolean, model: Model, assumptions: Assumptions) -> Probability:
    variables = list(model.variables)
    region = _region(event, model)
    if region is None:
        integrand = Model.of(variables, model.density * indicator(event), model.domain)
    else:
        integrand = Model.of(variables, model.density, region)
    integral = iterated(
        integrand.density, variables, integrand.domain, exists=True, compact=len(variables) > 1
    )
    if is_open(integral.value):
        require_settled_equations(event, variables, model.domain)
    assumptions = assumptions.requiring(integral.throughout([], model.domain))
    value = with_special_cases(integral.value, assumptions.domain)
    return Probability(event, model, integrand, integral, value, assumptions)


def _region(event: Boolean, model: Model) -> Domain | None:
    """The domain cut down to the event, if that is plainly a set of nested ranges."""
    variables = model.nested
    domain = model.domain
    tests = conjuncts(unrounded(event, variables, domain))
    if any(domain[x].atoms for x in variables):
        return None
    if not all(isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge) for test in tests):
        return None
    support = [test for x in variables for test in domain[x].conditions(x)]
    try:
        box = domain.with_ranges({x: hull(x, variables, domain) for x in variables})
        region, outside = nested([*tests, *support], variables, box)
    except UndecidedError:
        return None
    if outside != S.true:
        return None
    return region
