"""`posterior` and `predictive`, for a likelihood or a prior of several levels.

The posterior is the conditional of the prior's variables, given those that are observed. For the
predictive, the model gains one more observation, which has latent values of its own. It belongs to
a group j of the data only if the prior holds that group's parameter.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import S, Symbol

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Factor, Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.symbols import Indexed, is_index, is_indexed, stem, symbol
from symprior.data.meaning.arrays import Known
from symprior.results.derivation import Derivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.hierarchy.conditioning import condition_on
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.models import Hierarchy, read_hierarchy
from symprior.verbs.hierarchy.question import (
    Question,
    as_a_whole,
    known_of,
    observed_in,
    variables_named,
)
from symprior.verbs.hierarchy.steps.results import derivation_of

_NEW = "_new"


def deep_posterior(likelihood: Source, prior: Source, data: Any, observed: Any) -> Derivation:
    hierarchy = read_hierarchy(likelihood, prior)
    seen, known = _observed(hierarchy, data, observed)
    unknowns = tuple(x for factor in _of_prior(hierarchy) for x in factor.variables)
    question = Question(unknowns, tuple(map(as_a_whole, seen)), known)
    result = condition_on(hierarchy, question, Letters(hierarchy.model.domain))
    return derivation_of(result, "Posterior for")


def deep_predictive(likelihood: Source, prior: Source, data: Any, observed: Any) -> Derivation:
    hierarchy = read_hierarchy(likelihood, prior)
    seen, known = _observed(hierarchy, data, observed)
    if data is None and not any(map(is_indexed, seen)):
        question = Question(seen, (), known)
    else:
        hierarchy, names = _with_new_observation(hierarchy, seen)
        known = replace(known, domain=hierarchy.model.domain)
        question = Question(tuple(names[y] for y in seen), tuple(map(as_a_whole, seen)), known)
    result = condition_on(hierarchy, question, Letters(hierarchy.model.domain))
    return derivation_of(result, "Predictive for")


def _of_likelihood(hierarchy: Hierarchy) -> tuple[Factor, ...]:
    return hierarchy.model.factors[: hierarchy.counts[0]]


def _of_prior(hierarchy: Hierarchy) -> tuple[Factor, ...]:
    return hierarchy.model.factors[hierarchy.counts[0] :]


def _observed(hierarchy: Hierarchy, data: Any, observed: Any) -> tuple[tuple[Symbol, ...], Known]:
    factors = _of_likelihood(hierarchy)
    variables = [x for factor in factors for x in factor.variables]
    named = () if observed is None else variables_named(observed, hierarchy)
    known = known_of(data, hierarchy, named)
    seen = tuple(dict.fromkeys([*named, *observed_in(known, hierarchy)]))
    for x in seen:
        if x not in variables:
            raise NotationError(f"{x} has a prior, so it is unknown, and cannot be observed too.")
    parents = {stem(x) for factor in factors for x in hierarchy.parents(factor)}
    leaves = [stem(x) for x in variables if stem(x) not in parents]
    if not seen and len(leaves) < len(variables):
        raise NotationError(
            f"The likelihood has several levels. Pass observed='{', '.join(leaves)}', or name the "
            "data."
        )
    return seen or tuple(variables), known


def _with_new_observation(
    hierarchy: Hierarchy, seen: tuple[Symbol, ...]
) -> tuple[Hierarchy, dict[Symbol, Symbol]]:
    model = hierarchy.model
    repeated = [f for f in _of_likelihood(hierarchy) if f.indices or set(f.variables) & set(seen)]
    names = _new_names(repeated, hierarchy)
    _require_one_element_each(repeated, hierarchy)
    factors = tuple(factor.renamed(names) for factor in repeated)
    used = _symbols_of(
        factors, [model.domain[x].substitute(names) for f in repeated for x in f.variables]
    )
    _require_known_groups(names, used, hierarchy)
    ranges = {
        new: Range(S.One, integer=True) if is_index(x) else model.domain[x].substitute(names)
        for x, new in sorted(names.items(), key=str)
        if stem(new) != stem(x) and new in used
    }
    if clash := {stem(x) for x in ranges} & {stem(x) for x in model.domain.ranges}:
        raise NotationError(f"The new observation needs the name {min(clash)}. Rename that symbol.")
    masses = tuple(hierarchy.masses[model.factors.index(factor)] for factor in repeated)
    larger = Model((*model.factors, *factors), model.domain.with_ranges(ranges), model.conventions)
    return replace(hierarchy, model=larger, masses=(*hierarchy.masses, *masses)), names


def _symbols_of(factors: Sequence[Factor], supports: list[Range]) -> frozenset[Symbol]:
    variables = (x for factor in factors for x in factor.variables)
    ends = (end for where in supports for end in where.symbols)
    return free(sp.Tuple(*variables, *ends, *(factor.density for factor in factors)))


def _require_known_groups(
    names: dict[Symbol, Symbol], used: frozenset[Symbol], hierarchy: Hierarchy
) -> None:
    """θ[g[i]] becomes θ[j], so that j says all there is to say of the new observation's group."""
    for x, new in names.items():
        for selector in x.selectors if is_indexed(x) and stem(new) == stem(x) else ():
            if hierarchy.is_random(selector) or names.get(selector) in used:
                raise UndecidedError(
                    f"The group of a new observation would be both {new.indices[0].stem} and "
                    f"{stem(selector)}{_NEW}. Add it to the model under a name of its own, and use "
                    "conditional."
                )


def _new_names(factors: list[Factor], hierarchy: Hierarchy) -> dict[Symbol, Symbol]:
    """A parameter of the prior stays its group's own, and so does a covariate of that group."""
    domain = hierarchy.model.domain
    variables = [x for factor in factors for x in factor.variables]
    held = _symbols_of(factors, [domain[x] for x in variables])
    renewed = set(map(stem, variables))
    elements = sorted(filter(is_indexed, held), key=str)
    names = {
        x: hierarchy.variables[x.stem]
        for x in elements
        if hierarchy.is_random(x) and x.stem not in renewed
    }
    group = tuple(dict.fromkeys(index for x in names.values() for index in x.indices))
    for x in held.difference(names):
        is_of_group = is_indexed(x) and x.has_plain_subscripts and set(x.indices) <= set(group)
        if stem(x) in renewed and group:
            names[x] = Indexed(stem(x) + _NEW, *group)
        elif stem(x) in renewed or (is_indexed(x) and not is_of_group):
            names[x] = symbol(stem(x) + _NEW)
    return names


def _require_one_element_each(factors: list[Factor], hierarchy: Hierarchy) -> None:
    for factor in factors:
        parents = list(map(stem, hierarchy.parents(factor)))
        if len(set(parents)) < len(parents) or factor.event is not None:
            raise UndecidedError(
                f"It is not clear what a new {factor.variables[0]} rests on. Add it to the model "
                "under a name of its own, and use conditional."
            )
