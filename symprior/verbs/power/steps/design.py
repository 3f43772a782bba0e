"""Writes the page of a two-sided normal test."""

import sympy as sp
from sympy import Expr

from symprior.core.building import build
from symprior.core.digits import rounded
from symprior.core.nodes import Label, Series, Shown, Statement, free, named
from symprior.core.steps import Link, Work
from symprior.evaluation.precise.point import Point
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.decimals import then_decimal
from symprior.verbs.common.steps.page import Narration
from symprior.verbs.power.design import Design, Errors, Estimate
from symprior.verbs.power.inputs import Mean
from symprior.verbs.power.steps.inputs import open_page, write_mean

_SIG = Label.of("sig")
_METHOD = "Gaussian integral"


def narrate_design(design: Design) -> Narration:
    estimate = design.estimate
    work = open_page(design.inputs).under(estimate.assumptions)
    density = _write_estimate(work, design)
    work = work.under(design.power_assumptions)
    power = Shown(Label.of(design.name), design.power)
    tails = Series(*(tail.total(density, estimate.x) for tail in estimate.tails))
    values = Series(design.below, design.above)
    _write_number(work, power, Link(tails, "both tails"), Link(values, _METHOD))
    work = work.under(design.assumptions)
    if design.errors:
        _write_errors(work, design.errors, estimate, density, power)
    if design.prior:
        _write_belief(work, design, design.prior, power)
    value = design.quantities[design.name]
    if free(value):
        headline = Statement.of(power, "=", value)
    else:
        headline = Statement.of(power, "≈", rounded(Point({})(value)))
    return Narration((f"The {design.name} of a two-sided normal test",), work, headline)


def _write_estimate(work: Work, design: Design) -> Shown:
    """Return its density, named."""
    alpha = design.inputs.symbols[0]
    estimate = design.estimate
    x = estimate.x
    work.add_variables([x])
    law = distributed_as(estimate.normal, [x])
    test = build(sp.Abs, x) > estimate.threshold
    work.remark("The estimate is ", law, ", and it is significant when ", test, ".")
    quantile = Shown(Label.of("PhiInverse", [1 - alpha / 2]), estimate.critical)
    _write_number(work, Shown(estimate.z, estimate.critical), Link(quantile, "the critical value"))
    if estimate.average is None:
        return named("f", estimate.density, [x])
    write_average(work, estimate.average)
    return named("m", estimate.density, [x])


def _write_errors(
    work: Work, errors: Errors, estimate: Estimate, density: Shown, power: Shown
) -> None:
    reason = "the chance that a significant estimate has the wrong sign"
    _define(work, Label.of("Type S"), errors.wrong / power, reason)
    x = estimate.x
    low, high = (tail.total(x * density, x) for tail in estimate.tails)
    size = Shown(Label.of("M"), errors.size)
    summed = Link(Series(high, -low), "the size of a significant estimate, summed")
    _write_number(work, size, summed, Link(errors.size, _METHOD))
    reason = "the factor by which it exaggerates"
    _define(work, Label.of("Type M"), size / (errors.magnitude * power), reason)


def _write_belief(work: Work, design: Design, prior: Mean, power: Shown) -> None:
    alpha = design.inputs.symbols[0]
    write_mean(work, prior, design.inputs)
    chance = Shown(Label.of("P", [_SIG]), design.significance)
    positives = Series(prior.value * power, alpha * (1 - prior.value))
    _write_number(work, chance, Link(positives, "a true or a false positive"))
    label = Label.of("P", [Label.of("effect")], [_SIG])
    _define(work, label, prior.value * power / chance, "Bayes' theorem")


def _define(work: Work, label: Label, formula: Expr, reason: str) -> None:
    _write_number(work, Shown(label, formula), Link(formula, reason))


def _write_number(work: Work, left: Shown, *links: Link) -> None:
    """A chain, with the decimal of its left side."""
    work.chain(left, *links)
    then_decimal(work, left.body)
