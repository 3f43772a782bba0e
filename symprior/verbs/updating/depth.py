"""Chooses between the update of one sample and that of a hierarchy."""

from collections.abc import Callable
from typing import Any

from symprior.core.errors import HierarchyError, UndecidedError
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.updating.problem import rule_named

Verb = Callable[[Source, Source, Any, Any], Derivation]


def at_any_depth(
    of_a_sample: Verb,
    of_a_hierarchy: Verb,
    likelihood: Source,
    prior: Source,
    data: Any,
    observed: Any,
) -> Derivation:
    """A sample's latent values may leave sums that only the hierarchy's methods can weigh."""
    inputs = (likelihood, prior, data, observed)
    try:
        return of_a_sample(*inputs)
    except HierarchyError:
        if rule_named(prior):
            raise
    except UndecidedError:
        if rule_named(prior) or not _has_levels(likelihood):
            raise
    return of_a_hierarchy(*inputs)


def _has_levels(likelihood: Source) -> bool:
    (model,) = read(likelihood, censored=True).models
    return model.is_sample and any(map(model.parents, model.factors))
