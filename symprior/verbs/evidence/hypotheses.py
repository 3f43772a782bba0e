"""Reads the two models and their data, and makes sure that they are of the same observations."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp
from sympy import S, Symbol

from symprior.core.building import substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_indexed, stem
from symprior.data.reading.sources import names_in
from symprior.notation.models import Parsed
from symprior.syntax.statements import parse_model
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.latent import Marginal
from symprior.verbs.common.normalising import as_likelihood
from symprior.verbs.evidence.points import (
    Points,
    fixings_in,
    needs_of,
    points_of,
    with_flat_priors,
    with_new_symbols,
)
from symprior.verbs.updating.problem import Preparation, Problem, prepare, problem_of, rule_named
from symprior.verbs.updating.supplied import Supplied, read_data


class Sources(NamedTuple):
    likelihood: Source
    prior: Source | None

    @property
    def has_prior(self) -> bool:
        if isinstance(self.prior, str):
            return self.prior.strip().lower() not in ("", "none")
        return self.prior is not None


@record
class Hypothesis:
    """One of the two models. In its problem, each of the `points` still has a flat prior."""

    number: int  # 1 or 0, as in H₁ and H₀
    problem: Problem
    points: Points

    @property
    def unknowns(self) -> list[Symbol]:
        return [x for x in self.problem.unknowns if x not in self.points]


class _Read(NamedTuple):
    preparation: Preparation
    points: Points

    @property
    def model(self) -> Model:
        return self.preparation.marginal.model

    @property
    def unknowns(self) -> list[Symbol]:
        return [x for x in self.preparation.prior.variables if x not in self.points]

    @property
    def constants(self) -> set[Symbol]:
        """The symbols that have neither a distribution nor a value."""
        prior = self.preparation.prior
        held = {*self.model.parameters, *prior.parameters, *free(sp.Tuple(*self.points.values()))}
        return held.difference(prior.variables)


def read_hypotheses(first: Sources, second: Sources, data: Any) -> tuple[Hypothesis, Hypothesis]:
    one, zero = _read(first, data), _read(second, data)
    _require_same_observations(one.model, zero.model)
    require_same_roles(one.unknowns, zero.constants)
    require_same_roles(zero.unknowns, one.constants)
    supplied = None if data is None else _read_for_both(data, one, zero)
    return _hypothesis(1, one, zero, supplied), _hypothesis(0, zero, one, supplied)


def _read(sources: Sources, data: Any) -> _Read:
    likelihood, prior = sources
    if not sources.has_prior:
        return _Read(_without_a_prior(likelihood, data), {})
    if prior is not None and rule_named(prior):
        _require_one_level(read(likelihood).models[0], data)
        return _Read(prepare(likelihood, prior, data, None, censored=False), {})
    flat: Any = prior
    statements = parse_model(prior) if isinstance(prior, str) else []
    if fixings := fixings_in(statements, _names_of(likelihood)):
        flat = Parsed(with_flat_priors(statements, fixings))
    reading = read(likelihood, flat, censored=True)
    _require_one_level(reading.models[0], data)
    if reading.domain.definitions:
        raise UndecidedError("This prior rests on a sample of symbols. Derive it from data.")
    points = points_of(fixings, reading)
    for x, value in points.items():
        if not free(value).isdisjoint(reading.models[0].variables):
            raise NotationError(f"The value of {x} cannot depend on the observation.")
    return _Read(prepare(likelihood, flat, data, None, censored=True), points)


def _names_of(likelihood: Source) -> list[str]:
    if isinstance(likelihood, str):
        return [name for tree in parse_model(likelihood) for name in tree.names()]
    return [x.name for x in read(likelihood).domain.ranges]


def _without_a_prior(likelihood: Source, data: Any) -> Preparation:
    (model,) = read(likelihood, censored=True).models
    _require_one_level(model, data)
    unit_mass = as_likelihood(model)
    nothing = Model.of((), S.One, model.domain, normalised=True)
    return Preparation(model, nothing, None, unit_mass, Marginal(model, unit_mass.model, None))


def _require_one_level(model: Model, data: Any) -> None:
    stems = list(map(stem, model.variables))
    columns = [] if data is None else names_in(data, stems) or []
    parents = [x for factor in model.factors for x in model.parents(factor)]
    if parents and not set(stems) <= set(columns):
        raise NotationError(
            f"{stem(parents[0])} is an argument of another variable of the likelihood. Put it in "
            "the prior if it is unknown, or name it in the data if it is observed."
        )


def _require_same_observations(one: Model, zero: Model) -> None:
    require_same_variables(one.variables, zero.variables)
    if sample_size(one.domain) != sample_size(zero.domain):
        raise NotationError("Both likelihoods need the same size for their sample.")
    for y in one.variables:
        require_same_measure(y, one.domain[y], zero.domain[y])
    events = [{factor.event for factor in model.factors} - {None} for model in (one, zero)]
    if events[0] != events[1]:
        raise NotationError("Both likelihoods must be censored by the same column, or neither.")


def require_same_variables(one: Collection[Symbol], zero: Collection[Symbol]) -> None:
    if set(one) != set(zero):
        first, second = (", ".join(map(str, variables)) for variables in (one, zero))
        if set(map(stem, one)) == set(map(stem, zero)):
            raise NotationError(
                f"One likelihood writes the observations as {first}, and the other as {second}. "
                "Use the same index in both, or none."
            )
        raise NotationError(
            "A Bayes factor compares two models of the same observations, but one likelihood is "
            f"of {first} and the other of {second}."
        )


def require_same_measure(y: Symbol, one: Range, zero: Range) -> None:
    if one.integer != zero.integer or set(one.atoms) != set(zero.atoms):
        raise NotationError(
            f"One likelihood gives a value of {stem(y)} a probability where the other gives it a "
            f"density, so their ratio would depend on the unit of {stem(y)}. Make both discrete, "
            "or both continuous with the same point masses."
        )


def require_same_roles(unknowns: Collection[Symbol], constants: Collection[Symbol]) -> None:
    """A prior that was left out would otherwise leave its parameter in the result."""
    for x in unknowns:
        if x in constants:
            raise NotationError(
                f"{x} has a prior in one model and none in the other. Give it a prior or a value "
                f"in both, as in '{x} ~ Point(1)'."
            )


def _read_for_both(data: Any, one: _Read, zero: _Read) -> Supplied:
    """The data are read once, against a stand-in that holds the symbols of both models."""
    domain = zero.model.domain.with_ranges(one.model.domain.ranges)
    constants = one.constants | zero.constants
    of_likelihoods = constants & {*one.model.parameters, *zero.model.parameters}
    of_priors = constants - of_likelihoods
    for each in (one, zero):
        of_priors |= constants.intersection(each.preparation.prior.parameters)
    model = replace(one.model.with_density(sp.Add(*of_likelihoods)), domain=domain)
    variables = {*one.preparation.prior.variables, *zero.preparation.prior.variables} - constants
    prior = Model.of(domain.ordered(variables), sp.Add(*of_priors), domain)
    return read_data(data, model, prior)


def _hypothesis(number: int, own: _Read, other: _Read, supplied: Supplied | None) -> Hypothesis:
    domain = _reserving(with_new_symbols(own.model.domain, own.points), other)
    marginal = replace(own.preparation.marginal, model=replace(own.model, domain=domain))
    preparation = replace(own.preparation, marginal=marginal)
    problem = problem_of(preparation, supplied and _part_for(own, supplied))
    points = {x: substitute(value, problem.fixed) for x, value in own.points.items()}
    needs = needs_of(points, problem.model, own.unknowns, has_data=supplied is not None)
    problem = replace(problem, assumptions=problem.assumptions.requiring(needs))
    return Hypothesis(number, problem, points)


def _reserving(domain: Domain, other: _Read) -> Domain:
    """With the other model's symbols, so that no statistic takes one of their names."""
    theirs = with_new_symbols(other.model.domain, other.points).ranges
    new = [x for x in theirs if x not in domain.ranges and not is_indexed(x)]
    return domain.with_ranges(dict.fromkeys(new, Range()))


def _part_for(own: _Read, supplied: Supplied) -> Supplied:
    held = {*own.model.variables, *own.constants}
    return Supplied(
        {x: column for x, column in supplied.columns.items() if x in held},
        supplied.statistics,
        tuple(x for x in supplied.varying if x in held),
        {x: value for x, value in supplied.fixed.items() if x in held},
    )
