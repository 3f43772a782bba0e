"""Reads the likelihood, the prior and the data, and makes sure that they fit together."""

import re
from dataclasses import replace
from enum import Enum
from typing import Any

from sympy import Expr, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import sample_size
from symprior.core.errors import HierarchyError, NotationError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.core.symbols import fresh, stem, symbol
from symprior.core.typed_form import typed
from symprior.data.reading.sources import names_in
from symprior.results.derivation import Derivation
from symprior.syntax.statements import parse_model
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.latent import Marginal, observed_names, without_latent
from symprior.verbs.common.normalising import UnitMass, as_likelihood
from symprior.verbs.information.jeffreys import jeffreys_prior
from symprior.verbs.information.matrix import information
from symprior.verbs.information.reference import reference_prior
from symprior.verbs.updating.fixed_values import fix_values
from symprior.verbs.updating.supplied import Supplied, read_data


class PriorRule(Enum):
    """A rule that derives the prior from the likelihood, by the word that asks for it."""

    JEFFREYS = "jeffreys"
    REFERENCE = "reference"


@record
class DerivedPrior:
    rule: PriorRule
    derivation: Derivation


@record
class Preparation:
    """What was read, and how the problem came from it."""

    model: Model
    prior: Model
    derived_prior: DerivedPrior | None
    unit_mass: UnitMass
    marginal: Marginal


@record
class Problem:
    """Both models are on the domain of the assumptions, and hold the `fixed` values already."""

    model: Model  # of the observed variables, with mass 1
    prior: Model
    data: Supplied | None
    fixed: dict[Symbol, Expr]
    assumptions: Assumptions
    conventions: Conventions
    preparation: Preparation

    @property
    def unknowns(self) -> list[Symbol]:
        return list(self.prior.variables)

    @property
    def has_sample(self) -> bool:
        """Whether there is a sample to learn from, of numbers or of symbols."""
        return self.data is not None or self.model.is_sample


def read_problem(
    likelihood: Source, prior: Source, data: Any, observed: Any, censored: bool = False
) -> Problem:
    """`censored` allows Censored(..., event=...), which is a likelihood but no density."""
    return problem_with(prepare(likelihood, prior, data, observed, censored), data)


def problem_with(preparation: Preparation, data: Any) -> Problem:
    if data is None:
        return problem_of(preparation, None)
    model = preparation.marginal.model
    belief = replace(preparation.prior, domain=model.domain)
    return problem_of(preparation, read_data(data, model, belief))


def problem_of(preparation: Preparation, supplied: Supplied | None) -> Problem:
    model = preparation.marginal.model
    belief = replace(preparation.prior, domain=model.domain)
    conventions = model.conventions
    if supplied is None:
        return Problem(model, belief, None, {}, Assumptions(model.domain), conventions, preparation)
    fixed = fix_values(model, belief, supplied)
    _require_events(preparation.marginal.original, supplied)
    _require_unambiguous_latent(preparation.marginal, supplied)
    if fixed.has_decimals:
        conventions |= DECIMALS
    return Problem(
        fixed.model,
        fixed.prior,
        supplied,
        fixed.values,
        fixed.assumptions,
        conventions,
        preparation,
    )


def prepare(
    likelihood: Source, prior: Any, data: Any, observed: Any, censored: bool
) -> Preparation:
    derived = _derived_prior(prior, likelihood, data, observed)
    if derived:
        prior = derived.derivation
    model, belief = read(likelihood, prior, censored=censored).models
    belief = _with_own_dummies(belief, model)
    _require_fitting(model, belief, is_typed=isinstance(prior, str))
    if data is not None and isinstance(likelihood, str):
        refuse_column_for_constant(likelihood, model, data)
    # A prior on k ≥ 0 gives no weight to k = 0, where the likelihood need not be a density.
    unit_mass = as_likelihood(replace(model, domain=model.domain.inside(*belief.variables)))
    joint = replace(unit_mass.model, domain=model.domain)
    marginal = without_latent(joint, observed_names(model, observed, data))
    return Preparation(model, belief, derived, unit_mass, marginal)


def _with_own_dummies(belief: Model, model: Model) -> Model:
    """A sum that is left in a Jeffreys prior runs over no observation of the sample."""
    density, taken = belief.density, [*model.domain.ranges, *belief.domain.ranges]
    for y in model.variables:
        if density.has(y) and y not in free(density):
            taken.append(fresh([stem(y), "z", "w"], taken))
            density = density.xreplace({y: taken[-1]})
    return belief.with_density(density)


def rule_named(prior: Source) -> PriorRule | None:
    if not isinstance(prior, str):
        return None
    word = re.sub(r"['’]s?|\s|prior", "", prior.lower())
    return next((rule for rule in PriorRule if rule.value == word), None)


def _derived_prior(
    prior: Source, likelihood: Source, data: Any, observed: Any
) -> DerivedPrior | None:
    """The prior that words such as "Jeffreys' prior" ask for."""
    rule = rule_named(prior)
    if rule is None:
        return None
    (model,) = read(likelihood).models
    fisher = information(model, None, observed=observed_names(model, observed, data))
    derive = jeffreys_prior if rule is PriorRule.JEFFREYS else reference_prior
    return DerivedPrior(rule, derive(fisher))


def _require_fitting(model: Model, belief: Model, is_typed: bool) -> None:
    if belief.is_sample and not set(belief.variables).isdisjoint(model.parameters):
        raise HierarchyError("The prior is for an array of parameters.")
    if set(model.variables) & set(belief.variables) or belief.is_sample:
        raise NotationError(
            "The prior must be for a parameter of the likelihood, not for an observation. The "
            "likelihood comes first."
        )
    n = sample_size(model.domain)
    if model.is_sample and n in belief.variables:
        raise NotationError(f"{n} is the size of the sample, so it has no prior.")
    if set(belief.variables).isdisjoint(model.parameters):
        raise NotationError(
            f"The prior is for {typed(list(belief.variables))[1:-1]}, but the likelihood's "
            f"parameters are: {typed(model.parameters)[1:-1] or 'none'}."
        )
    if set(model.variables) & set(belief.parameters):
        if is_typed:
            raise NotationError("The prior cannot depend on the observation.")
        raise NotationError(
            f"The prior already rests on {model.variables[0]}. Give the new observation another "
            "name."
        )


def refuse_column_for_constant(likelihood: str, model: Model, data: Any) -> None:
    """In Poisson(r e), e is 2.718 unless it has a range, whatever the data call an exposure."""
    trees = [node for tree in parse_model(likelihood) for node in tree.walk()]
    bases = [node.parts[0] for node in trees if node.kind == "^"]
    is_value = any(node.value == "e" and node not in bases for node in trees)
    if is_value and symbol("e") not in model.domain.ranges and "e" in (names_in(data) or []):
        raise NotationError("e may be the column or Euler's number. Add 'e > 0', or write exp(1).")


def _require_events(model: Model, supplied: Supplied) -> None:
    """Without its column, the event of Censored(..., event=status) would be one unknown."""
    if not supplied.columns:
        return
    for event in (factor.event for factor in model.factors):
        if event is not None and event not in supplied.columns and event not in supplied.fixed:
            raise NotationError(f"The data need a column {event}: 1 for an event, 0 if censored.")


def _require_unambiguous_latent(marginal: Marginal, supplied: Supplied) -> None:
    latent = [x for x in marginal.original.variables if x not in marginal.model.variables]
    is_one_observation = {len(column) for column in supplied.columns.values()} == {1}
    if latent and not (marginal.original.is_sample or is_one_observation):
        z = latent[0]
        raise NotationError(
            f"The observations may share one {z}, or each have their own. Put {z} in the prior, "
            f"or index the model: {z}[i] ~ ...; i in 1..n."
        )
