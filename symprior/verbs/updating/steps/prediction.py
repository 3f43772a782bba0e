"""Writes the whole page of a prior or a posterior predictive."""

from dataclasses import replace

from sympy import S

from symprior.core.nodes import Statement
from symprior.core.steps import Phrase, Work, phrase
from symprior.verbs.common.averaging import Average
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.page import Narration, where, write_conclusion
from symprior.verbs.common.steps.rounding import rounding_of, with_decimals
from symprior.verbs.updating.prediction import Prediction
from symprior.verbs.updating.steps.kernels import rounding_for
from symprior.verbs.updating.steps.new_observation import DATA, Renaming
from symprior.verbs.updating.steps.problem import open_page, with_last_parts
from symprior.verbs.updating.steps.update import proper_when, spelt_out_headline, write_update
from symprior.verbs.updating.update import Update


def narrate_prediction(prediction: Prediction) -> Narration:
    problem, belief, average = prediction.problem, prediction.belief, prediction.average
    conditions = average.assumptions.conditions
    variables = list(average.model.variables)
    if isinstance(belief, Update):
        kind = "Posterior"
        work = open_page(problem, prediction.conventions)
        _write_posterior(work, belief)
        aside = work.aside()
        proviso = proper_when(belief, conditions)
        headline = _write_predictive(aside, average, belief, proviso)
        as_new = Renaming.of(variables, average.assumptions.domain, problem)
        work.add(aside, as_new, as_new.in_domain)
        headline = as_new(spelt_out_headline(headline, belief))
        variables = list(map(as_new, variables))
        work.add_variables(variables)
    else:
        kind = "Prior"
        work = open_page(problem, prediction.conventions, normalisation=belief)
        proviso = phrase("The prior is proper when ", conditions, ".")
        headline = _write_predictive(work, average, None, proviso)
    title = phrase(kind, " predictive for ", variables, where(problem.model, problem.prior))
    return with_last_parts(Narration(title, work.under(average.assumptions), headline), problem)


def _write_posterior(work: Work, update: Update) -> None:
    _, recognition = write_update(work, update)
    work.remark(recognition, " " if recognition else "", "For a new observation,")


def _write_predictive(
    work: Work, average: Average, update: Update | None, proviso: Phrase
) -> Statement:
    """Return the headline. The `proviso` ends the page, if the result has conditions."""
    work = work.under(average.assumptions)
    law, given = average.law, [] if update is None else [DATA]
    variables = average.model.variables
    work.add_variables(variables)
    rounding = None
    if update is not None and rounding_for(update) is not None:
        rounding = rounding_of(law.member.params.values() if law.member else ())
    label = write_average(work, average, given, rounding)
    if work.conditions == S.true:
        proviso = ()
    if law.member is None:
        write_conclusion(work, [], proviso)
        return Statement.of(label, "=", law.model.density)
    member = law.member
    if rounding is not None:
        member = replace(member, label=with_decimals(member.label, rounding))
    headline = distributed_as(member, variables, given)
    write_conclusion(work, [headline], proviso)
    return headline
