"""Writes the page of a fitted prior."""

import math
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import substitute
from symprior.core.conventions import Conventions
from symprior.core.digits import rounded
from symprior.core.nodes import Expectation, Label, Shown, Statement, free
from symprior.core.parts import size
from symprior.core.ranges import Range
from symprior.core.steps import Link, Phrase, Work, phrase, separated
from symprior.evaluation.precise.point import Point
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import introduce_normalised, write_premise
from symprior.verbs.common.steps.page import Narration, introduce
from symprior.verbs.elicitation.beliefs import (
    Belief,
    Kind,
    as_float,
    deviations_of,
    places_of,
    width_of,
)
from symprior.verbs.elicitation.candidates import PARAMETER_DIGITS, Candidates, Values
from symprior.verbs.elicitation.coordinates import FAR
from symprior.verbs.elicitation.exact_fit import ExactFit, numbers_of
from symprior.verbs.elicitation.fit import Attempt, Fit, Forecast
from symprior.verbs.elicitation.formulas import complement_of, formula_of

_MET_DIGITS = 10  # to which a numerical solution meets a belief
_ROUGH_DIGITS = 4
_GUARD_DIGITS = 3

_SUMMARIES = {
    Kind.MEAN: "the mean",
    Kind.MODE: "the mode",
    Kind.SD: "the variance",
    Kind.VARIANCE: "the variance",
}
_COUNTS = {1: "one", 2: "two"}


def open_page(family: Candidates) -> Work:
    """The lines that do not depend on the beliefs. Each fit continues a copy of them."""
    normalisation = family.normalisation
    work = Work(normalisation.original.domain, family.conventions)
    introduce_normalised(work, normalisation, "gh", given=())
    work = work.under(normalisation.assumptions)
    if prediction := family.prediction:
        introduce(work, prediction.likelihood.model)
        write_premise(work, prediction.likelihood)
        write_average(work, prediction.average)
    return work.under(family.assumptions)


def narrate_fit(opening: Work, fit: Fit, conventions: Conventions) -> Narration:
    work = replace(opening.fork(), conventions=conventions)
    if fit.exact:
        _write_exact_fit(work, fit.exact)
    elif fit.is_compromise:
        _write_values(work, fit, "the best compromise")
        _write_attained(work, fit, fit.chosen)
    else:
        _write_values(work, fit, "solved numerically")
        _write_met(work, fit)
    if fit.certain:
        sure = [Statement.of(_label(belief, work), "=", belief.value) for belief in fit.certain]
        work.remark("The support gives ", sure, ".")
    if fit.rival:
        _write_rival(work, fit, fit.rival)
    _write_others(work, fit)
    x = fit.family.variable
    if fit.law.member:
        headline = distributed_as(fit.law.member, [x])
    else:
        headline = Statement.of(Label.of("g", [x]), "=", fit.law.model.density)
    work.remark("So ", headline, ".")
    if fit.forecast:
        _write_forecast(work, fit.forecast)
    on_its_support = work.assumptions.on(work.domain.with_ranges({x: fit.law.model.domain[x]}))
    title = phrase("A prior for ", x, " from stated beliefs")
    return Narration(title, work.under(on_its_support), headline)


def _write_exact_fit(work: Work, exact: ExactFit) -> None:
    moments = exact.inversion.moments
    for moment in moments:
        formula, condition, definition = moment.summary
        work.state(
            Shown(moment.stated, definition),
            formula,
            _SUMMARIES[moment.belief.kind],
            domain=work.domain.assuming(condition),
            conditions=condition,
        )
    numbers = numbers_of(moments)
    domain = exact.inversion.domain
    as_stated = work.under(work.assumptions.on(domain.with_ranges(_pinned(numbers))))
    formulas = exact.formulas
    total = sp.Add(*formulas.values())
    short_total = tidy(total, domain)
    if len(formulas) > 1 and size(short_total) < min(map(size, formulas.values())):
        as_stated.state(Shown(sp.Add(*formulas), total), short_total, "solving these")
    for p, formula in formulas.items():
        cited = [Statement.of(m, "=", value) for m, value in numbers.items() if m in free(formula)]
        state_number(as_stated, Shown(p, formula), Link(formula), Link(exact.values[p], cited))
    for moment in moments:
        miss = substitute(moment.equation, exact.values | numbers)
        work.audit(miss + 1, S.One, "the stated moment")


def _write_values(work: Work, fit: Fit, reason: str) -> None:
    for p, value in fit.chosen.values.items():
        work.state(Shown(p, value), _decimal(value, fit), reason, relation="≈")
        reason = ""


def _write_met(work: Work, fit: Fit) -> None:
    values = fit.chosen.values
    work = _at(values, work)
    for belief in fit.beliefs:
        if belief.is_likely:
            rest = complement_of(belief, fit.family)
            work.audit(rest, 1 - belief.value, "the smaller tail", digits=_MET_DIGITS)
        subject = _subject(belief, fit.family, values, work)
        work.state(subject, belief.value, "as stated", digits=_MET_DIGITS)


def _write_attained(work: Work, fit: Fit, attempt: Attempt) -> None:
    """Each value that was attained, beside the one that was stated."""
    work = _at(attempt.values, work)
    for belief, value in attempt.attained.items():
        subject = _subject(belief, fit.family, attempt.values, work)
        decimal = _decimal(sp.Rational(value), fit, _ROUGH_DIGITS)
        work.state(subject, decimal, "stated: ", belief.value, relation="≈")


def _write_rival(work: Work, fit: Fit, rival: Attempt) -> None:
    work.remark(
        "No member of the family meets all the beliefs. ",
        f"The first {_COUNTS[len(rival.values)]} alone would give ",
        _in_decimals(rival.values, fit, _ROUGH_DIGITS),
        ", and then:",
    )
    _write_attained(work, fit, rival)


def _write_others(work: Work, fit: Fit) -> None:
    if fit.others:
        work.remark(
            "The beliefs are also met by ",
            separated(", and by ", [_in_decimals(values, fit) for values in fit.others]),
            ". The most concentrated solution is taken, and one more belief would decide.",
        )
    if fit.search.is_partial:
        work.remark("Each trial needs a quadrature, so the search for other solutions was short.")


def _write_forecast(work: Work, forecast: Forecast) -> None:
    (y,) = forecast.law.model.variables
    family: Phrase = ()
    if forecast.law.member:
        family = phrase(distributed_as(forecast.law.member, [y]), ", with ")
    lower, upper = (
        rounded(float(end), _ROUGH_DIGITS) if end % 1 else sp.Integer(end)
        for end in forecast.interval
    )
    interval = Range(lower, upper, lower_closed=True, upper_closed=True)
    work.remark("It predicts ", family, interval.shown(y), " as the central 90% interval.")


def _pinned(values: Values) -> dict[Symbol, Range]:
    return {p: Range.point(value) for p, value in values.items()}


def _at(values: Values, work: Work) -> Work:
    """A writer whose steps hold at these values of the parameters."""
    return work.under(work.assumptions.on(work.domain.with_ranges(_pinned(values))))


def _label(belief: Belief, work: Work) -> Label:
    """Such as mean(x), P(y = 3) or P(x < 2)."""
    x = belief.variable
    if not belief.is_probability:
        return Label.of(belief.kind.value, [x])
    event = _event(belief, work.domain[x].integer)
    if event.is_point and event.integer:
        return Label.of("P", [Statement.of(x, "=", event.upper)])
    as_inequalities = replace(event, integer=False)  # 2 ≤ y ≤ 5, and not y in 2..5
    return Label.of("P", [as_inequalities.shown(x)])


def _event(belief: Belief, integer: bool) -> Range:
    return Range(belief.lower + int(integer), belief.upper, integer)


def _subject(belief: Belief, family: Candidates, values: Values, work: Work) -> Shown:
    """What a belief is about. The check finds a probability again, by quadrature."""
    if not belief.is_probability:
        return Shown(_label(belief, work), formula_of(belief, family))
    x = belief.variable
    support = work.domain[x]
    event = _event(belief, support.integer)
    ends = support.substitute(values)  # an end that is a parameter may cut the event short
    if as_float(event.lower) <= as_float(ends.lower):
        event = replace(event, lower=support.lower)
    if as_float(event.upper) >= as_float(ends.upper):
        event = replace(event, upper=support.upper)
    probability = Expectation(S.One, family.models[x].density, event.limit(x))
    return Shown(_label(belief, work), probability)


def _in_decimals(values: Values, fit: Fit, digits: int = PARAMETER_DIGITS) -> Phrase:
    return phrase([Statement.of(p, "≈", _decimal(v, fit, digits)) for p, v in values.items()])


def _decimal(value: Expr, fit: Fit, digits: int = PARAMETER_DIGITS) -> Expr:
    """With more digits for a location that is far from 0 beside the stated spread."""
    number = as_float(value)
    places = places_of(fit.beliefs)
    spread = max([width_of(places), *deviations_of(fit.beliefs)])
    if not (places and abs(number - as_float(places[0])) < FAR * spread < abs(number)):
        return rounded(number, digits)
    digits += round(math.log10(abs(number) / spread))
    return rounded(Point({}, digits + _GUARD_DIGITS)(value), digits)
