"""What an expectation, a condition for propriety, an identity and a fitted prior each mean."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Partial, Series, indicator
from symprior.core.ranges import Range
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    average,
    claimed,
    has_finite_mass,
    has_mass_one,
)
from symprior.verbs.elicitation.beliefs import Belief


def of_expectation(body: Expr, model: Model, derivation: Derivation) -> list[Definition]:
    work = derivation.work
    name = "the result is the integral of the input"
    return [Definition(name, average(body, model), derivation.value, work.domain, work.conditions)]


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


def of_fitted_prior(
    beliefs: Sequence[Belief], is_compromise: bool, derivation: Derivation
) -> list[Definition]:
    prior = claimed(derivation)
    definitions = [has_mass_one(prior, prior.domain)]
    for belief in beliefs:
        model = prior
        if belief.variable not in prior.variables:
            model = derivation.extras["predictive"].model
        stated = belief.value
        if is_compromise:
            stated = sp.Rational(derivation.extras["fitted"][str(belief.tree)])
        if belief.kind != "mode":
            meaning = _summary(belief, model)
            definitions.append(Definition(f"the belief {belief}", meaning, stated, model.domain))
        elif not is_compromise:
            definitions.append(_peak(belief, model))
    return definitions


def of_other_solution(
    beliefs: Sequence[Belief], models: Mapping[Symbol, Model], _: Derivation
) -> list[Definition]:
    definitions = []
    for belief in beliefs:
        model = models[belief.variable]
        name = f"the belief {belief}, in another solution"
        if belief.kind == "mode":
            definitions.append(_peak(belief, model))
        else:
            meaning = _summary(belief, model)
            definitions.append(Definition(name, meaning, belief.value, model.domain))
    return definitions


def _summary(belief: Belief, model: Model) -> Expr:
    x = belief.variable
    if belief.kind == "P":
        within = Range(belief.lower, belief.upper, upper_closed=True)
        return model.expectation(indicator(sp.And(*within.conditions(x))))
    if belief.kind == "mean":
        return model.expectation(x)
    variance = model.expectation(Series(x, -model.expectation(x)) ** 2)
    return variance if belief.kind == "var" else sp.sqrt(variance)


def _peak(belief: Belief, model: Model) -> Definition:
    """Newton's step on the slope of the log-density goes nowhere from the mode."""
    x = belief.variable
    log = sp.log(model.density, evaluate=False)
    step = Partial(log, x) / Partial(log, x, x)
    domain = model.domain.with_ranges({x: Range.point(belief.value)})
    if belief.value == 0:
        return Definition(f"the belief {belief}", Series(S.One, -step), S.One, domain)
    return Definition(f"the belief {belief}", Series(x, -step), belief.value, domain)
