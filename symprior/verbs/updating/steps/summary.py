"""Writes the whole page of a posterior."""

from sympy import S

from symprior.core.nodes import Factors, Label, Series, Shown, Statement, free
from symprior.core.parts import size
from symprior.core.steps import Link, Phrase, Work, listed, phrase
from symprior.verbs.common.steps.decimals import state_decimal, state_number
from symprior.verbs.common.steps.page import Narration, marginal_label, where, write_conclusion
from symprior.verbs.common.steps.rounding import decimal_of, rounding_of
from symprior.verbs.updating.evidence import Evidence
from symprior.verbs.updating.factorisation import Factorisation
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.mean import Mean
from symprior.verbs.updating.steps.kernels import law_of, rounding_for
from symprior.verbs.updating.steps.likelihood import definitions_of, in_the_kernel
from symprior.verbs.updating.steps.problem import observed, open_page, with_last_parts
from symprior.verbs.updating.steps.update import (
    proper_when,
    spelt_out_headline,
    write_normalised,
    write_update,
)
from symprior.verbs.updating.summary import Posterior
from symprior.verbs.updating.update import Update

_LONG_NUMBER = 30  # about this size, a number is shown only as a decimal


def narrate_posterior(posterior: Posterior) -> Narration:
    update = posterior.update
    problem = update.problem
    law = update.law
    work = open_page(problem, update.conventions)
    label, recognition = write_update(work, update)
    work = work.under(update.assumptions)
    headline = Statement.of(Shown(label, update.kernel.formula), "=", law.model.density)
    if law.member:
        headline = law_of(law.member, problem.unknowns, [], update)
    if recognition:
        _write_constants(work, posterior, label, recognition)
    else:
        _write_quantities(work, posterior)
        laws = [headline] if law.member else _laws_of_parts(work, posterior.factorisation, update)
        write_conclusion(work, laws, proper_when(update, work.conditions))
    title = phrase("Posterior for ", problem.unknowns, where(problem.model, problem.prior))
    return with_last_parts(Narration(title, work, spelt_out_headline(headline, update)), problem)


def _write_constants(work: Work, posterior: Posterior, label: Label, recognition: Phrase) -> None:
    """What is left once the kernel has its name. The constants come last."""
    update = posterior.update
    if marginal := _marginal_law(work, posterior.factorisation, update):
        other = update.mass.integral.stages[-1].x
        recognition = phrase(recognition, " Averaged over ", other, ", ", marginal, ".")
    work.remark(recognition, " With its constant,")
    write_normalised(work, update, label, ())
    _write_quantities(work, posterior)
    work.remark(proper_when(update, work.conditions))


def _write_quantities(work: Work, posterior: Posterior) -> None:
    if posterior.evidence:
        _write_evidence(work, posterior.evidence, posterior.update)
    if posterior.mean:
        _write_mean(work, posterior.mean, posterior.update)


def _write_evidence(work: Work, evidence: Evidence, update: Update) -> None:
    x, *others = update.problem.unknowns
    if others:
        integral = evidence.constant * update.mass.integral.value
    else:
        integral = work.domain[x].total(evidence.constant * update.kernel.formula, x)
    left = Shown(marginal_label(work, observed(update.problem)), integral)
    reason = phrase("the marginal likelihood")
    if isinstance(update.likelihood, SampleLikelihood):
        known = in_the_kernel(update.likelihood, update.problem.prior.variables)
        new = [x for x in update.likelihood.statistics if x not in known]
        if definitions := definitions_of(new, work):
            reason = phrase(reason, ", with ", listed(definitions))
    is_short = size(evidence.value) < _LONG_NUMBER and rounding_for(update) is None
    if is_short or free(evidence.value):
        state_number(work, left, Link(evidence.value, reason))
    else:
        state_decimal(work, left, evidence.value, reason)


def _write_mean(work: Work, mean: Mean, update: Update) -> None:
    (x,) = update.problem.unknowns
    left = Shown(Label.of("E", [x], observed(update.problem)), update.law.model.expectation(x))
    reason = "the posterior mean"
    rounding = rounding_for(update)
    if rounding or size(mean.value) > _LONG_NUMBER:
        parameters = update.law.member.params.values() if update.law.member else ()
        decimal = decimal_of(mean.value, rounding or rounding_of(parameters))
        if decimal.is_Float and decimal != mean.value:
            work.state(left, decimal, reason, relation="≈")
            return
    if (
        size(mean.value) > _LONG_NUMBER
        and state_decimal(work, left, mean.value, reason) is not None
    ):
        return
    if mean.condition != S.true:
        where_it_exists = work.under(work.assumptions.requiring(mean.condition))
        where_it_exists.state(left, mean.value, reason, ", if ", mean.condition)
    elif weighted := mean.weighted:
        of_prior = Factors(weighted.prior_weight, weighted.prior_mean)
        of_data = Factors(weighted.data_weight, weighted.estimate)
        work.state(left, mean.value, reason)
        words = "weights for the prior and the data"
        work.then(Series(of_prior, of_data), words)
    else:
        state_number(work, left, Link(mean.value, reason))


def _laws_of_parts(work: Work, factorisation: Factorisation, update: Update) -> list[Statement]:
    """The named conditionals and marginal of a joint posterior."""
    laws = [
        law_of(part.member, [part.variable], list(part.given), update)
        for part in factorisation.conditionals
    ]
    marginal = _marginal_law(work, factorisation, update)
    return laws if marginal is None else [*laws, marginal]


def _marginal_law(work: Work, factorisation: Factorisation, update: Update) -> Statement | None:
    """The check gets its integral."""
    marginal = factorisation.marginal
    if marginal is None or marginal.member is None:
        return None
    (x,) = marginal.model.variables
    (other,) = set(update.problem.unknowns) - {x}
    domain = marginal.model.domain
    integral = domain[other].total(update.law.model.density, other)
    work.audit(marginal.member.density, integral, "the marginal", domain=domain.inside(x))
    return law_of(marginal.member, [x], [], update)
