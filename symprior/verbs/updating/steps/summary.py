"""Writes the whole page of a posterior."""

from sympy import S

from symprior.core.nodes import Factors, Label, Series, Shown, Statement, free
from symprior.core.parts import size
from symprior.core.steps import Link, Work, phrase
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.decimals import state_decimal, state_number
from symprior.verbs.common.steps.page import Narration, marginal_label, where, write_conclusion
from symprior.verbs.updating.evidence import Evidence
from symprior.verbs.updating.factorisation import Factorisation
from symprior.verbs.updating.mean import Mean
from symprior.verbs.updating.steps.problem import observed, open_page
from symprior.verbs.updating.steps.update import proper_when, spelt_out_headline, write_update
from symprior.verbs.updating.summary import Posterior
from symprior.verbs.updating.update import Update

_LONG_NUMBER = 30  # about this size, a number is shown only as a decimal


def narrate_posterior(posterior: Posterior) -> Narration:
    update = posterior.update
    problem = update.problem
    law = update.law
    work = open_page(problem, update.conventions)
    label = write_update(work, update)
    work = work.under(update.assumptions)
    if posterior.evidence:
        _write_evidence(work, posterior.evidence, update)
    if posterior.mean:
        _write_mean(work, posterior.mean, update)
    if law.member:
        headline = distributed_as(law.member, problem.unknowns, label.given)
        laws = [headline]
    else:
        headline = Statement.of(Shown(label, update.kernel.formula), "=", law.model.density)
        laws = _laws_of_parts(work, posterior.factorisation, update)
    write_conclusion(work, laws, proper_when(update, work.conditions))
    title = phrase("Posterior for ", problem.unknowns, where(problem.model, problem.prior))
    return Narration(title, work, spelt_out_headline(headline, update))


def _write_evidence(work: Work, evidence: Evidence, update: Update) -> None:
    x, *others = update.problem.unknowns
    if others:
        integral = evidence.constant * update.mass.integral.value
    else:
        integral = work.domain[x].total(evidence.constant * update.kernel.formula, x)
    left = Shown(marginal_label(work, observed(update.problem)), integral)
    reason = "the marginal likelihood"
    if size(evidence.value) < _LONG_NUMBER or free(evidence.value):
        state_number(work, left, Link(evidence.value, reason))
    else:
        state_decimal(work, left, evidence.value, reason)


def _write_mean(work: Work, mean: Mean, update: Update) -> None:
    (x,) = update.problem.unknowns
    left = Shown(Label.of("E", [x], observed(update.problem)), update.law.model.expectation(x))
    reason = "the posterior mean"
    if size(mean.value) > _LONG_NUMBER:
        decimal = state_decimal(work, left, mean.value, reason)
        if decimal is not None:
            return
    if mean.condition != S.true:
        where_it_exists = work.under(work.assumptions.requiring(mean.condition))
        where_it_exists.state(left, mean.value, reason, ", if ", mean.condition)
    elif weighted := mean.weighted:
        of_prior = Factors(weighted.prior_weight, weighted.prior_mean)
        of_data = Factors(weighted.data_weight, weighted.estimate)
        work.state(left, mean.value, reason)
        words = "a weighted average of the prior mean and the data's estimate"
        work.then(Series(of_prior, of_data), words)
    else:
        state_number(work, left, Link(mean.value, reason))


def _laws_of_parts(work: Work, factorisation: Factorisation, update: Update) -> list[Statement]:
    """The named conditionals and marginal of a joint posterior. The check gets the marginal."""
    data = observed(update.problem)
    laws = [
        distributed_as(part.member, [part.variable], [*part.given, *data])
        for part in factorisation.conditionals
    ]
    marginal = factorisation.marginal
    if marginal and marginal.member:
        (x,) = marginal.model.variables
        (other,) = set(update.problem.unknowns) - {x}
        domain = marginal.model.domain
        integral = domain[other].total(update.law.model.density, other)
        work.audit(marginal.member.density, integral, "the marginal", domain=domain.inside(x))
        laws.append(distributed_as(marginal.member, [x], data))
    return laws
