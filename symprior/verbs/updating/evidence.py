"""The marginal likelihood, or evidence: m(y) = ∫ L(θ) g(θ) dθ, for a prior g of mass 1.

The update has integrated the kernel already, so only the constants that it dropped are put back.
"""

from sympy import Expr, S

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import iterated
from symprior.core.model import Model
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.verbs.updating.update import Update

_TOO_LONG_TO_TIDY = 150


@record
class Evidence:
    constant: Expr  # L g = constant · kernel
    value: Expr


def evidence_of(update: Update) -> Evidence | None:
    """None if the prior may be improper, or the likelihood's constant is not known.

    Nor is it given where it would be an open integral in several variables.
    """
    prior = update.problem.prior
    mass = update.mass.integral.value
    if update.likelihood.constant is None or (len(prior.variables) > 1 and is_open(mass)):
        return None
    prior_mass = finite_mass(prior)
    if prior_mass is None:
        return None
    constant = update.likelihood.constant * update.kernel.constant / prior_mass
    value = constant * mass
    if size(value) < _TOO_LONG_TO_TIDY and not is_open(value):
        value = tidy(value, update.assumptions.domain)
    return Evidence(constant, value)


def finite_mass(prior: Model) -> Expr | None:
    if prior.normalised:
        return S.One
    mass = iterated(prior.density, list(prior.variables), prior.domain, lazy=True)
    if mass.condition != S.true:
        return None
    return mass.value
