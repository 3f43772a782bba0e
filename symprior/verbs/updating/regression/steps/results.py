"""Writes the whole page of a regression's posterior or predictive."""

from collections.abc import Sequence

from sympy import Basic, Expr, S

from symprior.core.nodes import Factors, Shown, Statement
from symprior.core.parts import size
from symprior.core.ranges import Range
from symprior.core.steps import Part, Phrase, Work, listed, phrase
from symprior.families.members import Member
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.decimals import state_decimal
from symprior.verbs.common.steps.page import Narration, marginal_label, where
from symprior.verbs.updating.prediction import new_names
from symprior.verbs.updating.regression.averages import Averaged, density_at, scale_family
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.laws import Outcome, Posterior, Prediction
from symprior.verbs.updating.regression.steps.chain import (
    label_of,
    last_law,
    law_given,
    write_chain,
    write_names,
)
from symprior.verbs.updating.regression.steps.numbers import in_decimals, values_of
from symprior.verbs.updating.regression.steps.ordering import in_book_order
from symprior.verbs.updating.steps.new_observation import DATA, Renaming
from symprior.verbs.updating.steps.problem import observed, open_page

_LONGEST_LAW = 45  # its size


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
        _write_numbers(work, outcome, laws, observed(problem))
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
    covariates = [x for x in new_names(fit.sample.model).values() if x != y]
    as_new = Renaming.of([y, *covariates], work.domain, problem)
    work.add_variables([y, as_new(y)])
    at = phrase(" at ", listed(list(map(as_new, covariates)))) if covariates else ()
    work.remark("So ", last_law(fit), ". For a new observation ", as_new(y), at, _typical(fit), ",")
    aside = work.aside()
    _write_new_observation(aside, prediction)
    if outcome.data is None:
        aside.remark(_proper_when(fit))
    final = outcome.assumptions.on(law.model.domain)
    if outcome.data:
        _write_numbers(
            aside.under(final), outcome, [(prediction.response, averaged.member)], [DATA]
        )
        aside.remark(_proper_at_data(aside.under(final)))
    work.add(aside, as_new, as_new.in_domain)
    work = work.under(final)
    headline = Statement.of(marginal_label(work, [y], [DATA]), "=", law.model.density)
    if law.member:
        headline = distributed_as(law.member, [y], [DATA])
    title = phrase("Posterior predictive for ", as_new(y), where(problem.model, problem.prior))
    return Narration(title, work, as_new(headline))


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
    work.remark("So ", last_law(fit), ". Average over ", listed(over), _typical(fit), ":")
    for each in reversed(averaged):
        _state_law(work, law_given(fit, each.variable, each.member))
        _audit_averages(work, each)


def _write_new_observation(work: Work, prediction: Prediction) -> None:
    fit, averaged, new = prediction.outcome.fit, prediction.averaged, prediction.new
    (y,) = new.variables
    t, response = averaged.variable, prediction.response
    first = averaged.links[0].before

    def state(member: Member, given: Sequence[Basic], *reason: Part) -> None:
        _state_law(work, in_book_order(distributed_as(member, [response], given), fit), *reason)

    state(first, fit.problem.unknowns)
    over = fit.model.coefficients
    if fit.scale:
        state(averaged.given_scale, [fit.scale.variable, DATA], "average over ", over)
        over = [fit.scale.variable]
    state(averaged.member, [DATA], "average over ", over)
    as_read = Factors(prediction.jacobian, density_at(first, t, response))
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
        write_names(
            work, fit, [name for name in fit.names if name.symbol == fit.completion.remainder]
        )
    label = marginal_label(work, observed(fit.problem))
    work.state(Shown(label, evidence), evidence, "the marginal likelihood")


def _proper_when(fit: Fit) -> Phrase:
    parts: list[Part] = []
    if (earlier := fit.sample.assumptions.conditions) != S.true:
        parts.append(earlier)
    for each in fit.requirements:
        if each.test != S.true:
            gloss = phrase(" (", each.holds, ")") if each.holds else ()
            parts.append(phrase(each.test, gloss))
    if not parts:
        return ("The posterior is proper.",)
    return phrase("The posterior is proper exactly when ", listed(parts), ".")


def _proper_at_data(work: Work) -> Phrase:
    if work.conditions == S.true:
        return ("The posterior is proper.",)
    return phrase("The posterior is proper exactly when ", work.conditions, ".")


def _write_numbers(
    work: Work, outcome: Outcome, laws: Sequence[tuple[Expr, Member]], given: Sequence[Basic]
) -> None:
    """A law that other symbols keep long is better read in its names, above."""
    stated = [distributed_as(in_decimals(outcome, member), [x], given) for x, member in laws]
    short = [law for law in stated if size(law.right) <= _LONGEST_LAW]
    work.remark("With the data, ", listed(values_of(outcome)), ". So" if short else ".")
    for law in short:
        _state_law(work, law)
