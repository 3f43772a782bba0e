"""The start of a posterior or a predictive: the likelihood, the prior and the data, as read."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy as sp

from symprior.core.domain import sample_size
from symprior.core.errors import NotationError
from symprior.core.expressions import typed
from symprior.core.model import Model
from symprior.core.nodes import Label, Statement
from symprior.core.steps import Step, Work
from symprior.core.symbols import symbol
from symprior.data.sources import names_in
from symprior.notation.statements import parse_model
from symprior.results.derivation import Derivation
from symprior.verbs.common.latent import observed_names, without_latent
from symprior.verbs.common.mass import as_likelihood
from symprior.verbs.common.running import Source, introduce, read
from symprior.verbs.information.fisher import Information, information
from symprior.verbs.information.priors import jeffreys_prior, reference_prior
from symprior.verbs.updating.supplied import Supplied, with_data

_RULES: dict[str, tuple[str, Callable[[Information], Derivation]]] = {
    "jeffreys": ("the Jeffreys prior", jeffreys_prior),
    "reference": ("the reference prior", reference_prior),
}


def opening(
    likelihood: Source, prior: Source, data: Any, observed: Any, censored: bool = False
) -> tuple[Model, Model, Supplied | None, Work]:
    """Read both models and the data, and state them."""
    role, derived = "the prior", None
    rule = re.sub(r"['’]s?|\s|prior", "", prior.lower()) if isinstance(prior, str) else ""
    if rule in _RULES:
        (role, derive), (model,) = _RULES[rule], read(likelihood).models
        seen = observed_names(model, observed, data)
        prior = derived = derive(information(model, None, observed=seen))
    whole, belief = read(likelihood, prior, censored=censored).models
    _require_fitting(whole, belief, is_typed=isinstance(prior, str))
    if data is not None and isinstance(likelihood, str):
        _refuse_column_for_constant(likelihood, whole, data)
    work = Work(whole.domain, whole.conventions)
    work.variables += belief.variables
    introduce(whole, work, given=[p for p in whole.parameters if p in belief.variables])
    # A prior on k ≥ 0 gives no weight to k = 0, where the likelihood need not be a density.
    inside = as_likelihood(replace(whole, domain=whole.domain.inside(*belief.variables)), work)
    model = without_latent(
        replace(inside, domain=whole.domain), observed_names(whole, observed, data), work
    )
    introduce(belief, work, "gh", given=(), role=role)
    if derived:
        work.audits += [line for line in derived.work.lines if isinstance(line, Step)]
        work.audits += derived.work.audits
        work.earlier.append(derived)
    model, belief, supplied = with_data(model, replace(belief, domain=model.domain), data, work)
    if supplied and supplied.columns:
        _require_events(model, supplied)
    latent = [x for x in whole.variables if x not in model.variables]
    if latent and supplied and not whole.is_sample and not _is_one_observation(supplied):
        raise NotationError(
            f"The observations may share one {latent[0]}, or each have their own. Put "
            f"{latent[0]} in the prior, or index the model: {latent[0]}[i] ~ ...; i in 1..n."
        )
    return model, belief, supplied, work


def _refuse_column_for_constant(likelihood: str, model: Model, data: Any) -> None:
    """In Poisson(r e), e is 2.718 unless it has a range, whatever the data call an exposure."""
    trees = [node for tree in parse_model(likelihood) for node in tree.walk()]
    bases = [node.parts[0] for node in trees if node.kind == "^"]
    is_value = any(node.value == "e" and node not in bases for node in trees)
    if is_value and symbol("e") not in model.domain.ranges and "e" in (names_in(data) or []):
        raise NotationError("e may be the column or Euler's number. Add 'e > 0', or write exp(1).")


def _require_events(model: Model, supplied: Supplied) -> None:
    """Without its column, the event of Censored(..., event=status) would be one unknown."""
    for keyword in sp.Tuple(*model.statements).atoms(Statement):
        word, _, event = keyword.args
        if word == Label.of("event") and event not in (*supplied.columns, *supplied.fixed):
            raise NotationError(f"The data need a column {event}: 1 for an event, 0 if censored.")


def _is_one_observation(supplied: Supplied) -> bool:
    return {len(column) for column in supplied.columns.values()} == {1}


def _require_fitting(model: Model, belief: Model, is_typed: bool) -> None:
    if set(model.variables) & set(belief.variables) or belief.is_sample:
        raise NotationError(
            "The prior must be for a parameter of the likelihood, not for an observation. The "
            "likelihood comes first."
        )
    if model.is_sample and sample_size(model.domain) in belief.variables:
        raise NotationError(
            f"{sample_size(model.domain)} is the size of the sample, so it has no prior."
        )
    if set(belief.variables).isdisjoint(model.parameters):
        raise NotationError(
            f"The prior is for {typed(list(belief.variables))[1:-1]}, but the likelihood's "
            f"parameters are: {typed(model.parameters)[1:-1] or 'none'}."
        )
    if set(model.variables) & set(belief.parameters):
        raise NotationError(
            "The prior cannot depend on the observation."
            if is_typed
            else f"The prior already rests on {model.variables[0]}. Give the new observation "
            "another name."
        )
