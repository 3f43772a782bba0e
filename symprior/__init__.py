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
    from symprior.bayes.elicit import elicit
    from symprior.bayes.fisher import fisher
    from symprior.bayes.identity import identity
    from symprior.bayes.moments import expect, probability
    from symprior.bayes.posterior import posterior
    from symprior.bayes.power import power
    from symprior.bayes.predictive import predictive
    from symprior.bayes.priors import jeffreys, reference
    from symprior.bayes.propriety import propriety
    from symprior.bayes.transform import transform
    from symprior.derivation import Derivation
    from symprior.distribution import Distribution

__all__ = [
    "CheckError",
    "Derivation",
    "Distribution",
    "ImproperError",
    "NonRegularError",
    "NotationError",
    "SympriorError",
    "UndecidedError",
    "elicit",
    "expect",
    "fisher",
    "identity",
    "jeffreys",
    "posterior",
    "power",
    "predictive",
    "probability",
    "propriety",
    "reference",
    "transform",
]

_HOMES = {
    "Derivation": "derivation",
    "Distribution": "distribution",
    "expect": "bayes.moments",
    "probability": "bayes.moments",
    "jeffreys": "bayes.priors",
    "reference": "bayes.priors",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `symprior --help` does not wait for SymPy."""
    if name not in __all__:
        raise AttributeError(f"module 'symprior' has no attribute {name!r}")
    return getattr(import_module(f"symprior.{_HOMES.get(name, f'bayes.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
