"""Writes the whole page of a prior or a posterior predictive."""

from sympy import S

from symprior.core.nodes import Label, Statement
from symprior.core.steps import Phrase, Work, phrase
from symprior.verbs.common.averaging import Average
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.page import Narration, where, write_conclusion
from symprior.verbs.updating.prediction import Prediction
from symprior.verbs.updating.steps.problem import open_page
from symprior.verbs.updating.steps.update import proper_when, spelt_out_headline, write_update
from symprior.verbs.updating.update import Update


def narrate_prediction(prediction: Prediction) -> Narration:
    problem, belief, average = prediction.problem, prediction.belief, prediction.average
    conditions = average.assumptions.conditions
    if isinstance(belief, Update):
        kind = "Posterior"
        work = open_page(problem, prediction.conventions)
        write_update(work, belief)
        proviso = proper_when(belief, conditions)
        headline = _write_predictive(work, average, [Label.of("data")], proviso)
        headline = spelt_out_headline(headline, belief)
    else:
        kind = "Prior"
        work = open_page(problem, prediction.conventions, normalisation=belief)
        proviso = phrase("The prior is proper when ", conditions, ".")
        headline = _write_predictive(work, average, [], proviso)
    variables = list(average.model.variables)
    title = phrase(kind, " predictive for ", variables, where(problem.model, problem.prior))
    return Narration(title, work.under(average.assumptions), headline)


def _write_predictive(
    work: Work, average: Average, given: list[Label], proviso: Phrase
) -> Statement:
    """Return the headline. The `proviso` ends the page, if the result has conditions."""
    work = work.under(average.assumptions)
    law = average.law
    variables = average.model.variables
    work.add_variables(variables)
    label = write_average(work, average, given)
    if work.conditions == S.true:
        proviso = ()
    if law.member is None:
        write_conclusion(work, [], proviso)
        return Statement.of(label, "=", law.model.density)
    headline = distributed_as(law.member, variables, given)
    write_conclusion(work, [headline], proviso)
    return headline
