"""A fitted prior has mass 1, and gives what each belief states."""

from collections.abc import Mapping, Sequence

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.model import Model
from symprior.core.nodes import Partial, Series, indicator
from symprior.core.ranges import Range
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import claimed, has_mass_one
from symprior.verbs.elicitation.beliefs import Belief, Kind


def of_fitted_prior(
    beliefs: Sequence[Belief], is_compromise: bool, derivation: Derivation
) -> list[Definition]:
    """A compromise is held to the values that it reports, in place of the stated ones."""
    prior = claimed(derivation)
    definitions = [has_mass_one(prior, prior.domain)]
    for belief in beliefs:
        name = f"the belief {belief}"
        model = prior
        if belief.variable not in prior.variables:
            model = derivation.extras["predictive"].model
        if not is_compromise:
            definitions.append(_is_met(name, belief, model))
        elif belief.kind is not Kind.MODE:
            reported = sp.Rational(derivation.extras["fitted"][str(belief.tree)])
            definitions.append(Definition(name, _meaning(belief, model), reported, model.domain))
    return definitions


def of_other_solution(
    beliefs: Sequence[Belief], models: Mapping[Symbol, Model], _: Derivation
) -> list[Definition]:
    return [
        _is_met(f"the belief {belief}, in another solution", belief, models[belief.variable])
        for belief in beliefs
    ]


def _is_met(name: str, belief: Belief, model: Model) -> Definition:
    if belief.kind is Kind.MODE:
        return _peak(name, belief, model)
    return Definition(name, _meaning(belief, model), belief.value, model.domain)


def _meaning(belief: Belief, model: Model) -> Expr:
    x = belief.variable
    if belief.is_probability:
        event = Range(belief.lower, belief.upper, upper_closed=True)
        return model.expectation(indicator(sp.And(*event.conditions(x))))
    mean = model.expectation(x)
    if belief.kind is Kind.MEAN:
        return mean
    variance = model.expectation(Series(x, -mean) ** 2)
    if belief.kind is Kind.VARIANCE:
        return variance
    return sp.sqrt(variance)


def _peak(name: str, belief: Belief, model: Model) -> Definition:
    """Newton's step on the slope of the log-density goes nowhere from the mode."""
    x = belief.variable
    log = sp.log(model.density, evaluate=False)
    step = Partial(log, x) / Partial(log, x, x)
    domain = model.domain.with_ranges({x: Range.point(belief.value)})
    if belief.value == 0:  # which no error can be relative to
        return Definition(name, Series(S.One, -step), S.One, domain)
    return Definition(name, Series(x, -step), belief.value, domain)
