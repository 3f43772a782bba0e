"""Writes the whole page of a prior or a posterior predictive."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp
from sympy import Basic, S

from symprior.core.nodes import Label, Statement
from symprior.core.steps import Phrase, Step, Work, phrase
from symprior.core.symbols import fresh
from symprior.verbs.common.averaging import Average
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.page import Narration, where, write_conclusion
from symprior.verbs.common.steps.spellings import digits_for, with_decimals
from symprior.verbs.updating.prediction import Prediction
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.steps.kernels import rounding_for
from symprior.verbs.updating.steps.problem import observed, open_page, with_last_parts
from symprior.verbs.updating.steps.update import proper_when, spelt_out_headline, write_update
from symprior.verbs.updating.update import Update

_DATA = Label.of("data")


def narrate_prediction(prediction: Prediction) -> Narration:
    problem, belief, average = prediction.problem, prediction.belief, prediction.average
    conditions = average.assumptions.conditions
    variables = list(average.model.variables)
    if isinstance(belief, Update):
        kind = "Posterior"
        work = open_page(problem, prediction.conventions)
        _write_posterior(work, belief)
        start = len(work.lines)
        proviso = proper_when(belief, conditions)
        headline = _write_predictive(work, average, belief, proviso)
        change = _as_new(work, start, average, problem)
        headline, variables = (
            change(spelt_out_headline(headline, belief)),
            list(map(change, variables)),
        )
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


def _as_new(work: Work, start: int, average: Average, problem: Problem) -> Callable[[Basic], Basic]:
    """From here on the page has ỹ for the new observation, and y for the data."""
    variables = average.model.variables
    names = {
        y: fresh([f"{y}tilde", f"{y}_new"], average.assumptions.domain.ranges) for y in variables
    }
    names[_DATA] = sp.Tuple(*observed(problem)) if len(variables) > 1 else observed(problem)[0]

    def change(formula: Basic) -> Basic:
        return formula.xreplace(names)

    work.respell(change, start)
    for k, line in enumerate(work.lines[start:], start):
        if isinstance(line, Step):
            domain = line.domain
            ranges = {
                names.get(x, x): where.substitute(names) for x, where in domain.ranges.items()
            }
            facts = tuple((change(fact), signs) for fact, signs in domain.facts)
            moved = replace(domain, ranges=ranges, facts=facts)
            work.lines[k] = replace(line, domain=moved, conditions=change(line.conditions))
    work.add_variables(names[y] for y in variables)
    return change


def _write_predictive(
    work: Work, average: Average, update: Update | None, proviso: Phrase
) -> Statement:
    """Return the headline. The `proviso` ends the page, if the result has conditions."""
    work = work.under(average.assumptions)
    law, given = average.law, [] if update is None else [_DATA]
    variables = average.model.variables
    work.add_variables(variables)
    digits = None
    if update is not None and rounding_for(update) is not None:
        digits = digits_for(law.member.params.values() if law.member else ())
    label = write_average(work, average, given, digits)
    if work.conditions == S.true:
        proviso = ()
    if law.member is None:
        write_conclusion(work, [], proviso)
        return Statement.of(label, "=", law.model.density)
    member = law.member
    if digits is not None:
        member = replace(member, label=with_decimals(member.label, digits))
    headline = distributed_as(member, variables, given)
    write_conclusion(work, [headline], proviso)
    return headline
