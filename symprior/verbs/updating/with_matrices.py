"""`posterior` and `predictive`, for a model with matrices."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Symbol

from symprior.checking.steps import QUICK
from symprior.core.digits import rounded
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.matrix_model import MatrixModel
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.results.derivation import Derivation
from symprior.results.matrices.derivation import MatrixDerivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.information.blocks.jeffreys import matrix_jeffreys, matrix_reference
from symprior.verbs.matrices.conditioning import (
    condition_on,
    names_for,
    with_mass_known,
)
from symprior.verbs.matrices.definitions import of_evidence
from symprior.verbs.matrices.new_observation import NEW, with_new_observation
from symprior.verbs.matrices.sources import read_with_data
from symprior.verbs.matrices.steps.results import derivation_of
from symprior.verbs.updating.problem import PriorRule, rule_named

_FLOAT_DIGITS = 12  # of a quantity that is found from data


class MatrixUpdate(NamedTuple):
    model: MatrixModel
    known: KnownMatrices
    seen: tuple[Symbol, ...]
    derived: Derivation | None  # the prior, if a rule gave it


def read_update(likelihood: Source, prior: Source, data: Any, observed: Any) -> MatrixUpdate:
    rule = rule_named(prior)
    derived = None
    if rule is not None:
        derive = matrix_jeffreys if rule is PriorRule.JEFFREYS else matrix_reference
        prior = derived = derive(likelihood, None)
    model, known, seen = read_with_data(data, likelihood, prior, observed=observed)
    own = model.factors[: model.counts[0]]
    variables = [x for factor in own for x in factor.variables]
    for x in set(seen).difference(variables):
        raise NotationError(f"{x} has a prior, so it is unknown, and cannot be observed too.")
    if not seen and any(set(model.parents(factor)) & set(variables) for factor in own):
        raise NotationError("The likelihood has several levels. Pass observed=, or name the data.")
    for factor in own:
        with_mass_known(factor, model, is_likelihood=True)
    unknowns = set(model.variables) - set(variables)
    if not any(unknowns.intersection(model.parents(factor)) for factor in own):
        raise NotationError("The likelihood holds no variable of the prior.")
    return MatrixUpdate(model, known, seen or tuple(variables), derived)


def matrix_posterior(likelihood: Source, prior: Source, data: Any, observed: Any) -> Derivation:
    model, known, seen, derived = read_update(likelihood, prior, data, observed)
    priors = model.factors[model.counts[0] :]
    targets = tuple(x for factor in priors for x in factor.variables)
    result = condition_on(model, targets, seen, names_for(model))
    derivation = derivation_of(result, known, "Posterior for", "Bayes' theorem")
    if derived is not None:
        derivation.claiming(_of_earlier, derived)
    if result.is_closed and all(factor.is_named for factor in priors):
        evidence = result.evidence
        if not known.lacks(evidence):
            evidence = rounded(known.arrays.number(evidence), _FLOAT_DIGITS)
        derivation.extras["marginal likelihood"] = evidence
        derivation.claiming(of_evidence, result)
    if result.is_closed and len(targets) == 1:
        derivation.deferred["mean"] = _mean
    return derivation


def _of_earlier(earlier: MatrixDerivation, *_: Any) -> list[Any]:
    return earlier.findings(QUICK)


def _mean(law: Any) -> Any:
    try:
        return law.mean()
    except (ImproperError, UndecidedError):
        return None


def _old_and_new(data: Any, *sources: Source) -> tuple[Any, dict[str, Any]]:
    """A dictionary may hold X_new too, which the model has only once it has a new observation."""
    if not isinstance(data, Mapping):
        return data, {}
    texts = " ".join(source for source in sources if isinstance(source, str))
    new = {key: data[key] for key in data if str(key).endswith(NEW) and key not in texts}
    return {key: data[key] for key in data if key not in new}, new


def matrix_predictive(likelihood: Source, prior: Source, data: Any, observed: Any) -> Derivation:
    data, of_new = _old_and_new(data, likelihood, prior)
    model, known, seen, derived = read_update(likelihood, prior, data, observed)
    own = model.factors[: model.counts[0]]
    is_sample = any(factor.is_sample for factor in own)
    if any(x in known.values for x in seen) or is_sample:
        model, targets = with_new_observation(model, seen)
        known = replace(known, space=model.space)
        result = condition_on(model, targets, seen, names_for(model))
    elif all(factor.is_named for factor in model.factors):
        result = condition_on(model, seen, (), names_for(model))
    else:
        raise ImproperError(
            "With no data, a predictive needs a proper prior. Pass data, or write the sample as "
            "y[i]."
        )
    values = known.by_symbol(of_new)
    for x in set(values).intersection(result.targets):
        raise NotationError(f"{x} is what is predicted, so the data cannot give it.")
    derivation = derivation_of(
        result, known.with_values(values), "Predictive for", "the joint density"
    )
    return derivation if derived is None else derivation.claiming(_of_earlier, derived)
