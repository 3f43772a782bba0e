"""The calculus of Bayesian priors: derived, checked and typeset."""

import gc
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
    from symprior.verbs.complexity.pc_prior import pc_prior
    from symprior.verbs.divergences.entropy import entropy
    from symprior.verbs.divergences.kl import kl
    from symprior.verbs.elicitation.elicit import elicit
    from symprior.verbs.estimation.laplace import laplace
    from symprior.verbs.estimation.mle import mle
    from symprior.verbs.evidence.bayes_factor import bayes_factor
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
    "bayes_factor",
    "conditional",
    "elicit",
    "entropy",
    "expect",
    "fisher",
    "gibbs",
    "identity",
    "jeffreys",
    "kl",
    "laplace",
    "marginal",
    "mle",
    "pc_prior",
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
    "bayes_factor": "verbs.evidence.bayes_factor",
    "conditional": "verbs.hierarchy.conditional",
    "elicit": "verbs.elicitation.elicit",
    "entropy": "verbs.divergences.entropy",
    "expect": "verbs.expectation.expect",
    "fisher": "verbs.information.fisher",
    "gibbs": "verbs.hierarchy.gibbs",
    "identity": "verbs.expectation.identity",
    "jeffreys": "verbs.information.jeffreys",
    "kl": "verbs.divergences.kl",
    "laplace": "verbs.estimation.laplace",
    "marginal": "verbs.hierarchy.conditional",
    "mle": "verbs.estimation.mle",
    "pc_prior": "verbs.complexity.pc_prior",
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
    was_collecting = gc.isenabled()
    gc.disable()  # an import makes many objects, and no garbage
    try:
        return getattr(import_module(f"symprior.{_HOMES[name]}"), name)
    finally:
        if was_collecting:
            gc.enable()


def __dir__() -> list[str]:
    return __all__
