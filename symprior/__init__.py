"""The calculus of Bayesian priors: derived, checked and typeset."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symprior.core.errors import (
    CheckError,
    ImproperError,
    NonRegularError,
    NotationError,
    SympriorError,
    UndecidedError,
)

if TYPE_CHECKING:
    from symprior.results.derivation import Derivation
    from symprior.results.distribution import Distribution
    from symprior.verbs.elicitation.elicit import elicit
    from symprior.verbs.expectation.expect import expect
    from symprior.verbs.expectation.identity import identity
    from symprior.verbs.expectation.probability import probability
    from symprior.verbs.expectation.propriety import propriety
    from symprior.verbs.hierarchy.conditional import conditional, marginal
    from symprior.verbs.hierarchy.gibbs import gibbs
    from symprior.verbs.information.fisher import fisher
    from symprior.verbs.information.jeffreys import jeffreys
    from symprior.verbs.information.reference import reference
    from symprior.verbs.power.power import power
    from symprior.verbs.transforms.transform import transform
    from symprior.verbs.updating.posterior import posterior
    from symprior.verbs.updating.predictive import predictive

__all__ = [
    "CheckError",
    "Derivation",
    "Distribution",
    "ImproperError",
    "NonRegularError",
    "NotationError",
    "SympriorError",
    "UndecidedError",
    "conditional",
    "elicit",
    "expect",
    "fisher",
    "gibbs",
    "identity",
    "jeffreys",
    "marginal",
    "posterior",
    "power",
    "predictive",
    "probability",
    "propriety",
    "reference",
    "transform",
]

_HOMES = {
    "Derivation": "results.derivation",
    "Distribution": "results.distribution",
    "conditional": "verbs.hierarchy.conditional",
    "elicit": "verbs.elicitation.elicit",
    "expect": "verbs.expectation.expect",
    "fisher": "verbs.information.fisher",
    "gibbs": "verbs.hierarchy.gibbs",
    "identity": "verbs.expectation.identity",
    "jeffreys": "verbs.information.jeffreys",
    "marginal": "verbs.hierarchy.conditional",
    "posterior": "verbs.updating.posterior",
    "power": "verbs.power.power",
    "predictive": "verbs.updating.predictive",
    "probability": "verbs.expectation.probability",
    "propriety": "verbs.expectation.propriety",
    "reference": "verbs.information.reference",
    "transform": "verbs.transforms.transform",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `symprior --help` does not wait for SymPy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'symprior' has no attribute {name!r}")
    return getattr(import_module(f"symprior.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
