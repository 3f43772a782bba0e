"""E[g] as the one integral ∫ g f, with the condition under which it exists.

It exists where E|g| is finite. In one variable, the orders of growth of g f decide that. In
several, an inner integral may cancel, so that the iterated integral converges although E|g| does
not. Then one of these must hold too: g ≥ 0, |g| has a bound with a finite expectation, E[g²] is
finite, or E|g| itself is.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symprior.calculus.integrals.bounded import is_bounded
from symprior.calculus.integrals.envelopes import envelope, magnitude
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.building import build
from symprior.core.model import Model


def expectation_integral(body: Expr, model: Model, *, value: bool = True) -> Iterated:
    """E[body], with the condition of absolute convergence. Without `value`, only that is found."""
    integral = _against_density(body, model, value)
    if integral.envelope is not None:
        return integral
    may_cancel = len(model.variables) > 1 and not model.domain.nonnegative(body)
    is_in_doubt = integral.condition is None and integral.needs_nothing
    needs_a_bound = is_in_doubt or (may_cancel and integral.condition == S.true)
    if needs_a_bound and is_dominated(body, model):
        return replace(integral, condition=S.true, doubt="")
    if not may_cancel or integral.condition in (S.false, None):
        return integral
    if _against_density(body**2, model, value).condition == S.true:
        return integral
    absolute = _against_density(build(sp.Abs, body), model, value)
    if absolute.condition == S.false:
        return absolute
    return replace(integral, condition=absolute.condition, doubt=absolute.doubt)


def _against_density(body: Expr, model: Model, value: bool) -> Iterated:
    variables = list(model.variables)
    is_joint = len(variables) > 1
    return iterated(body * model.density, variables, model.domain, value=value, compact=is_joint)


def is_dominated(body: Expr, model: Model) -> bool:
    """Whether body is bounded, or bounded by a function whose expectation exists."""
    variables = list(model.variables)
    inside = model.domain.inside(*variables)
    if is_bounded(body, variables, inside):
        return True
    bounds = envelope(body, variables, inside)
    if bounds is None or bounds == [body]:
        return False
    return all(term == 1 or _has_finite_size(term, model) for term in bounds)


def _has_finite_size(term: Expr, model: Model) -> bool:
    variables = list(model.variables)
    # A square has no kink, so it is the easier to integrate.
    for bound in (term**2, magnitude(term, model.domain.inside(*variables))):
        integral = iterated(bound * model.density, variables, model.domain, value=False)
        if integral.condition == S.true:
            return True
    return False
