"""Writes the whole page of a regression's posterior or predictive."""

from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S

from symprior.core.digits import rounded
from symprior.core.nodes import Aggregate, Factors, Label, Shown, Statement, free
from symprior.core.parts import size
from symprior.core.ranges import Range
from symprior.core.steps import Part, Phrase, Work, phrase
from symprior.evaluation.precise.point import Point
from symprior.families.members import Member
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.decimals import state_decimal
from symprior.verbs.common.steps.page import Narration, marginal_label, where
from symprior.verbs.updating.regression.averages import Averaged, scale_family
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.laws import Outcome, Posterior, Prediction
from symprior.verbs.updating.regression.steps.chain import (
    label_of,
    last_law,
    law_given,
    write_chain,
    write_names,
)
from symprior.verbs.updating.steps.problem import observed, open_page

_DIGITS = 6
_PLACES = 10**4  # a decimal that ends within these is given exactly
_DATA = [Label.of("data")]


def narrate_posterior(posterior: Posterior) -> Narration:
    outcome, law = posterior.outcome, posterior.law
    fit = outcome.fit
    problem = fit.problem
    work = open_page(problem, outcome.conventions).under(fit.assumptions)
    write_chain(work, fit)
    _write_marginals(work, fit, posterior.marginals)
    if posterior.evidence is not None:
        _write_evidence(work, fit, posterior.evidence)
    laws = [(each.variable, each.member) for each in posterior.marginals]
    if fit.scale:
        laws.append(scale_family(fit.scale))
    if outcome.data is None:
        work.remark(_proper_when(fit))
    work = work.under(outcome.assumptions)
    if outcome.data:
        _write_values(work, outcome)
        for subject, member in laws:
            _state_law(work, distributed_as(_in_decimals(outcome, member), [subject], observed(problem)))
        if (evidence := posterior.quantities.get("marginal likelihood")) is not None:
            left = Shown(marginal_label(work, observed(problem)), evidence)
            state_decimal(work, left, evidence, "the marginal likelihood")
        work.remark(_proper_at_data(work))
    label = label_of(work, fit, fit.unknowns)
    headline = Statement.of(Shown(label, law.model.density), "=", law.model.density)
    if law.member:
        headline = distributed_as(law.member, problem.unknowns, label.given)
    title = phrase("Posterior for ", problem.unknowns, where(problem.model, problem.prior))
    return Narration(title, work, headline)


def narrate_prediction(prediction: Prediction) -> Narration:
    outcome, averaged, law = prediction.outcome, prediction.averaged, prediction.law
    fit = outcome.fit
    problem = fit.problem
    (y,) = law.model.variables
    work = open_page(problem, outcome.conventions).under(fit.assumptions)
    write_chain(work, fit)
    work = work.under(fit.assumptions.on(prediction.new.domain))
    work.add_variables([y])
    _write_new_observation(work, prediction)
    if outcome.data is None:
        work.remark(_proper_when(fit))
    work = work.under(outcome.assumptions.on(law.model.domain))
    if outcome.data:
        _write_values(work, outcome)
        member = _in_decimals(outcome, averaged.member)
        _state_law(work, distributed_as(member, [prediction.response], _DATA))
        work.remark(_proper_at_data(work))
    headline = Statement.of(marginal_label(work, [y], _DATA), "=", law.model.density)
    if law.member:
        headline = distributed_as(law.member, [y], _DATA)
    title = phrase("Posterior predictive for ", y, where(problem.model, problem.prior))
    return Narration(title, work, headline)


def _state_law(work: Work, law: Statement, *reason: Part) -> None:
    work.state(law.left, law.right, *reason, relation="~")


def _typical(fit: Fit) -> Phrase:
    """ ", with s = ...", for the s of a Student t."""
    if fit.scale is None:
        return ()
    (name,) = [name for name in fit.names if name.symbol == fit.scale.typical]
    return phrase(", with ", Statement.of(name.symbol, "=", name.shown))


def _write_marginals(work: Work, fit: Fit, marginals: tuple[Averaged, ...]) -> None:
    averaged = [each for each in marginals if each.links]
    if not averaged:
        work.remark("So ", last_law(fit), ".")
        return
    over = [x for x in fit.unknowns if any(link.over == x for m in averaged for link in m.links)]
    work.remark("So ", last_law(fit), ". Average over ", _listed(over), _typical(fit), ":")
    for each in reversed(averaged):
        _state_law(work, law_given(fit, each.variable, each.member))
        _audit_averages(work, each)


def _write_new_observation(work: Work, prediction: Prediction) -> None:
    fit, averaged, new = prediction.outcome.fit, prediction.averaged, prediction.new
    (y,) = new.variables
    t, response = averaged.variable, prediction.response
    first = averaged.links[0].before
    covariates = [x for x in new.parameters if x not in fit.assumptions.domain.ranges]
    at = phrase(" at ", _listed(covariates)) if covariates else ()
    work.remark("So ", last_law(fit), ". For a new observation ", y, at, _typical(fit), ",")
    unknowns = fit.problem.unknowns
    _state_law(work, distributed_as(first, [response], unknowns))
    if fit.scale:
        law = distributed_as(averaged.given_scale, [response], [fit.scale.variable, *_DATA])
        _state_law(work, law, "average over ", fit.model.coefficients)
    over = [fit.scale.variable] if fit.scale else fit.model.coefficients
    _state_law(work, distributed_as(averaged.member, [response], _DATA), "average over ", over)
    as_read = Factors(prediction.jacobian, first.density.xreplace({t: response}))
    work.audit(new.density, as_read, "the new observation", domain=work.domain.inside(y))
    if t != y:
        work = work.under(work.assumptions.on(work.domain.with_ranges({t: Range()})))
    _audit_averages(work, averaged)


def _audit_averages(work: Work, averaged: Averaged) -> None:
    for link in averaged.links:
        integral = work.domain[link.over].total(link.before.density * link.weight, link.over)
        work.audit(integral, link.after.density, "the average over ", link.over)


def _write_evidence(work: Work, fit: Fit, evidence: Expr) -> None:
    if fit.scale is None:
        write_names(work, [name for name in fit.names if name.symbol == fit.completion.remainder])
    label = marginal_label(work, observed(fit.problem))
    work.state(Shown(label, evidence), evidence, "the marginal likelihood")


def _listed(items: list[Part]) -> Phrase:
    *first, last = items
    return phrase(first, " and " if first else "", last)


def _proper_when(fit: Fit) -> Phrase:
    parts: list[Part] = []
    if (earlier := fit.sample.assumptions.conditions) != S.true:
        parts.append(earlier)
    for each in fit.requirements:
        if each.test != S.true:
            parts.append(phrase(each.test, f" ({each.holds})" if each.holds else ""))
    if not parts:
        return ("The posterior is proper.",)
    return phrase("The posterior is proper exactly when ", _listed(parts), ".")


def _proper_at_data(work: Work) -> Phrase:
    if work.conditions == S.true:
        return ("The posterior is proper.",)
    return phrase("The posterior is proper exactly when ", work.conditions, ".")


def _write_values(work: Work, outcome: Outcome) -> None:
    fit = outcome.fit
    definitions = fit.assumptions.domain.definitions
    statements = []
    for x in (*free(fit.size), *(name.symbol for name in fit.names)):
        value = outcome.value(x)
        if free(value):
            continue
        definition = definitions.get(x)
        left = definition if isinstance(definition, Aggregate) else x
        decimal = _decimal(value)
        statements.append(Statement.of(left, "=" if decimal == value else "≈", decimal))
    work.remark("With the data, ", _listed(statements), ". So")


def _in_decimals(outcome: Outcome, member: Member) -> Member:
    member = outcome.member(member)
    return replace(member, label=_with_decimals(member.label))


def _with_decimals(formula: Basic) -> Basic:
    """With each number that is hard to read rounded. Exponents stay."""
    if isinstance(formula, Expr) and formula.is_number:
        return _decimal(formula)
    if formula.is_Pow:
        return sp.Pow(_with_decimals(formula.base), formula.exp)
    if formula.is_Add or formula.is_Mul:
        numbers, others = sp.sift(formula.args, lambda part: not free(part), binary=True)
        return formula.func(_decimal(formula.func(*numbers)), *map(_with_decimals, others))
    if not formula.args:
        return formula
    return formula.func(*map(_with_decimals, formula.args))


def _decimal(value: Expr) -> Expr:
    """A large number keeps some places after the point, as a mean of timestamps must."""
    if value.is_Rational and _PLACES % value.q == 0:
        return value
    number = Point({}, 30)(value)
    whole_digits = len(str(int(abs(number))))
    return rounded(number, max(_DIGITS, min(whole_digits + 3, 20)))
