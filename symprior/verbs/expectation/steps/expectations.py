"""Writes the page of an expectation or of a probability."""

from sympy import Expr, S

from symprior.calculus.integrals.expectations import Expectations
from symprior.core.conventions import Conventions
from symprior.core.nodes import Label, Shown, Statement, indicator
from symprior.core.parts import is_open, size
from symprior.core.steps import Link, Work, phrase
from symprior.verbs.common.normalising import Normalisation
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import introduce_normalised
from symprior.verbs.common.steps.expectations import (
    NO_CLOSED_FORM,
    how_integrated,
    links_from,
    write_groundwork,
)
from symprior.verbs.common.steps.method_words import BY_LIMIT
from symprior.verbs.common.steps.page import Narration, where
from symprior.verbs.expectation.events import Probability

_LONGEST_EXACT = 12  # the size of a number in a headline


def narrate_expectation(
    body: Expr, result: Expectations, normalisation: Normalisation, conventions: Conventions
) -> Narration:
    model = normalisation.model
    (expected,) = result.each
    work = _open_page(normalisation, conventions)
    write_groundwork(work, result)
    work = work.under(result.assumptions)
    subject = model.expectation(body)
    headline = _write_result(work, subject, links_from(subject, expected, result))
    return Narration(phrase("Expectation of ", body, where(model)), work, headline)


def narrate_probability(
    result: Probability, normalisation: Normalisation, conventions: Conventions
) -> Narration:
    model = normalisation.model
    event = result.event
    work = _open_page(normalisation, conventions).under(result.assumptions)
    subject = Shown(Label.of("P", [event]), model.expectation(indicator(event)))
    whole = result.integrand.total(result.integrand.density)
    if result.integral.value == whole:
        links = [Link(whole, NO_CLOSED_FORM)]
    else:
        links = [Link(whole), Link(result.integral.value, how_integrated(result.integral))]
    headline = _write_result(work, subject, [*links, Link(result.value, BY_LIMIT)])
    return Narration(phrase("Probability that ", event, where(model)), work, headline)


def _open_page(normalisation: Normalisation, conventions: Conventions) -> Work:
    work = Work(normalisation.original.domain, conventions)
    introduce_normalised(work, normalisation)
    return work.under(normalisation.assumptions)


def _write_result(work: Work, subject: Expr, links: list[Link]) -> Statement:
    """Write the chain to the value, and when it holds. Return the headline."""
    value = links[-1].expression
    decimal = state_number(work, subject, *links)
    if work.conditions != S.true:
        work.remark("This holds when ", work.conditions, ".")
    if decimal is not None and (size(value) > _LONGEST_EXACT or is_open(value)):
        return Statement.of(subject, "≈", decimal)
    return Statement.of(subject, "=", value)
