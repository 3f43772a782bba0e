"""A regression's results as users get them: with no abbreviation, and at any data."""

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.families.joint import normal_gamma
from symprior.families.members import Member
from symprior.results.distribution import Distribution
from symprior.results.normal_chain import KnownMarginal, NormalChain, NormalLink
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.updating.evidence import finite_mass
from symprior.verbs.updating.prediction import new_names, new_observation
from symprior.verbs.updating.regression.averages import (
    Averaged,
    about_the_line,
    conditional_of,
    density_at,
    marginal_of,
    scale_family,
)
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.values import AtData, at_data


@record
class Outcome:
    """A fit, with the data."""

    fit: Fit
    data: AtData | None

    @property
    def assumptions(self) -> Assumptions:
        return self.data.assumptions if self.data else self.fit.assumptions

    @property
    def conventions(self) -> Conventions:
        conventions = self.fit.problem.conventions
        return conventions | DECIMALS if self.data and self.data.has_decimals else conventions

    def value(self, formula: Basic) -> Basic:
        formula = self.fit.spelt_out(formula)
        return substitute(formula, self.data.values) if self.data else formula

    def member(self, member: Member) -> Member:
        params = {name: self.value(value) for name, value in member.params.items()}
        label = self.fit.spelt_out(member.label).xreplace(self.data.values if self.data else {})
        density = None if member.density is None else self.value(member.density)
        return Member(member.name, params, label, density)


@record
class Posterior:
    outcome: Outcome
    marginals: tuple[Averaged, ...]  # of the coefficients
    law: Distribution
    evidence: Expr | None  # with abbreviations
    quantities: dict[str, Expr]


@record
class Prediction:
    outcome: Outcome
    new: Model  # of the new observation, on the symbolic domain
    response: Expr  # the function of it that is normal
    jacobian: Expr
    averaged: Averaged  # of a variable that stands for the response
    law: Distribution


def outcome_of(fit: Fit) -> Outcome:
    supplied = fit.problem.data
    return Outcome(fit, at_data(fit, supplied) if supplied else None)


def joint_of(outcome: Outcome) -> Model:
    fit = outcome.fit
    density = outcome.value(fit.kernel() / fit.mass)
    variables = fit.problem.prior.variables
    return Model.of(variables, density, outcome.assumptions.domain, normalised=True)


def posterior_of(outcome: Outcome) -> Posterior:
    fit = outcome.fit
    marginals = tuple(marginal_of(fit, k) for k in range(len(fit.completion.squares)))
    quantities = {}
    evidence = _evidence(outcome)
    if evidence is not None:
        base = fit.base if outcome.data is None else outcome.data.base
        quantities["marginal likelihood"] = base * outcome.value(evidence / fit.base)
    if len(fit.unknowns) == 1:
        quantities["mean"] = outcome.value(marginals[0].member.params["mean"])
    return Posterior(outcome, marginals, _law(outcome, marginals), evidence, quantities)


def _evidence(outcome: Outcome) -> Expr | None:
    """None if the prior may be improper, or the statistics do not fix the likelihood's constant."""
    fit = outcome.fit
    if len(fit.prior.squares) < len(fit.completion.squares):
        return None
    if outcome.data and outcome.data.base is None:
        return None
    prior_mass = finite_mass(fit.problem.prior)
    if prior_mass is None:
        return None
    return fit.constant * fit.mass / prior_mass


def _law(outcome: Outcome, marginals: tuple[Averaged, ...]) -> Distribution:
    fit = outcome.fit
    joint = joint_of(outcome)
    conditions = outcome.assumptions.conditions
    members = {each.variable: outcome.member(each.member) for each in marginals}
    if len(fit.unknowns) == 1:
        (member,) = members.values()
        return _named(joint.with_density(member.density), outcome, member)
    known = {b: KnownMarginal(member.density, member) for b, member in members.items()}
    whole = None
    if scale := fit.scale:
        subject, family = scale_family(scale)
        of_scale = outcome.member(family) if subject == scale.variable else None
        known[scale.variable] = KnownMarginal(outcome.value(scale.kernel / scale.mass), of_scale)
        if of_scale and len(members) == 1:
            inner = outcome.member(conditional_of(fit, 0))
            whole = normal_gamma(inner, of_scale, scale.variable, joint.domain)
    links = tuple(
        NormalLink(b, *outcome.member(conditional_of(fit, k)).params.values())
        for k, b in reversed(list(enumerate(fit.model.coefficients)))
    )
    summit = {x: outcome.value(value) for x, value in _summit(fit).items()}
    return NormalChain(joint, conditions, whole, known=known, links=links, summit=summit)


def _summit(fit: Fit) -> dict[Symbol, Expr]:
    """At the estimates the kernel is σᵖ exp(-rate · σᵐ), which peaks where σᵐ = p/(m rate)."""
    summit: dict[Symbol, Expr] = dict(fit.completion.estimates)
    if scale := fit.scale:
        ratio = scale.shape + sp.Rational(len(summit), 2) - 1 / scale.order  # p/m
        if not fit.assumptions.domain.positive(ratio):
            return {}
        summit[scale.variable] = (ratio / scale.rate) ** (1 / scale.order)
    return summit


def _named(model: Model, outcome: Outcome, member: Member) -> Distribution:
    stated = model.stated_as(distributed_as(member, model.variables), family=member.name)
    return Distribution(stated, outcome.assumptions.conditions, member)


def prediction_of(outcome: Outcome) -> Prediction:
    fit = outcome.fit
    model = fit.model
    new = new_observation(fit.problem.model, fit.assumptions.domain)
    names = new_names(fit.sample.model)
    (y,) = new.variables
    line = sp.Add(*(b * x.formula for b, x in model.regressors.items())).xreplace(names)
    response = model.response.formula.xreplace(names)
    weight = model.weight.xreplace(names)
    if y not in free(response - y) and new.domain[y].is_line:  # an offset belongs to the line
        line -= response - y
        response = y
    t = y if response == y else fresh(["t", "u"], new.domain.ranges)
    averaged = about_the_line(fit, t, line, weight)
    # What the density has beyond a normal one of the response, as a log-normal has 1/y.
    inside = new.domain.inside(y)
    normal = sp.sqrt(model.precision * weight / (2 * sp.pi))
    jacobian = powers(model.base.xreplace(names) * model.of_scale / normal, inside).expr
    domain = new_observation(fit.problem.model, outcome.assumptions.domain).domain
    density = outcome.value(jacobian * density_at(averaged.member, t, response))
    predicted = Model.of([y], density, domain, normalised=True)
    law = Distribution(predicted, outcome.assumptions.conditions)
    if t == y and jacobian == 1:
        law = _named(predicted, outcome, outcome.member(averaged.member))
    return Prediction(outcome, new, response, jacobian, averaged, law)
