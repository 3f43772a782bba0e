"""What a condition for propriety and an identity each mean."""

from dataclasses import replace

from sympy import Expr, S

from symprior.checking.definitions import Definition
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    has_finite_mass,
)


def of_propriety(model: Model, by_comparison: bool, derivation: Derivation) -> list[Definition]:
    """A comparison leaves no steps to check, so the integral itself must be seen to be finite."""
    definition = has_finite_mass(model, derivation.value, model.domain)
    return [replace(definition, refutes_only=False) if by_comparison else definition]


def of_identity(
    left: Expr, right: Expr, domain: Domain, derivation: Derivation
) -> list[Definition]:
    """A false one has its counterexample among the steps."""
    if derivation.value == S.false:
        return []
    name = "the sides as typed"
    return [Definition(name, left, right, domain, converges_absolutely=False, refutes_only=True)]
