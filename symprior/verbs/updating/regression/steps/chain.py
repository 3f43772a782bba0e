"""Writes a regression from its statistics to the conditional of each unknown."""

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.building import build
from symprior.core.nodes import (
    Aggregate,
    Factors,
    Label,
    Series,
    Shown,
    Statement,
    Total,
    free,
)
from symprior.core.steps import Work
from symprior.families.members import Member
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.page import letter
from symprior.verbs.updating.regression.averages import conditional_of, scale_family
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.statistics import Name
from symprior.verbs.updating.steps.problem import observed


def write_chain(work: Work, fit: Fit) -> None:
    work = work.under(fit.assumptions)
    last = [fit.scale.typical, fit.scale.rate] if fit.scale else []
    if fit.scale is None and fit.prior.squares:
        last = [fit.completion.remainder]  # only the evidence needs it
    write_names(work, [name for name in fit.names if name.symbol not in last])
    _write_kernel(work, fit)
    for k in range(len(fit.unknowns) - 1):
        _integrate_out(work, fit, k)
    if fit.scale:
        write_names(work, [name for name in fit.names if name.symbol == fit.scale.rate])
        x = fit.scale.variable
        work.audit(work.domain[x].total(fit.kernel(len(fit.model.coefficients)), x), fit.scale.mass)


def write_names(work: Work, names: list[Name]) -> None:
    """The plain statistics share a sentence, and each of the others has a line."""
    shown = [name for name in names if not isinstance(name.shown, Aggregate) or name.words]
    plain = [name for name in shown if not name.words and name.shown.has(Aggregate)]
    if plain:
        *first, last = (Statement.of(name.symbol, "=", name.shown) for name in plain)
        work.remark("Let ", first, " and " if first else "", last, ". Then")
    for name in shown:
        if name not in plain:
            work.state(name.symbol, name.shown, name.words)


def label_of(work: Work, fit: Fit, variables: list[Symbol]) -> Label:
    ordered = [x for x in fit.problem.unknowns if x in variables]
    return Label.of(letter("gh", work), ordered, observed(fit.problem))


def law_given(fit: Fit, subject: Basic, member: Member) -> Statement:
    """Given the data, and the unknowns that the family's arguments hold."""
    held = free(sp.Tuple(*member.params.values()))
    given = [x for x in fit.problem.unknowns if x in held]
    return distributed_as(member, [subject], [*given, *observed(fit.problem)])


def last_law(fit: Fit) -> Statement:
    """Of the unknown that is left when the others are integrated out."""
    if fit.scale:
        return law_given(fit, *scale_family(fit.scale))
    k = len(fit.unknowns) - 1
    return law_given(fit, fit.unknowns[k], conditional_of(fit, k))


def _gaussian(unit: Expr, terms: list[Expr]) -> Expr:
    """exp(-unit · Σ terms/2), with the terms in their order."""
    total = terms[0] if len(terms) == 1 else Series(*terms)
    return build(sp.exp, -unit * total / 2)


def _kernel(fit: Fit, integrated: int) -> Expr:
    return fit.of_scale(integrated) * _gaussian(fit.prior.unit, fit.terms(integrated))


def _write_kernel(work: Work, fit: Fit) -> None:
    model, completion, prior = fit.model, fit.completion, fit.prior
    unknowns = tuple(fit.problem.unknowns)
    squares = Total(model.weight * model.residual() ** 2, fit.size)
    if prior.squares:
        reason = "centring" if model.intercept is not None else "multiplying out"
        work.state(squares, Series(completion.least, *completion.varying), reason)
    share = model.precision / prior.unit
    terms = [share * squares, *(square.formula for square in prior.squares.values())]
    product = fit.of_scale(0) * _gaussian(prior.unit, terms)
    label = label_of(work, fit, fit.unknowns)
    work.state(Shown(label, product), product, "Bayes' theorem", relation="∝", variables=unknowns)
    reason = "completing the squares" if len(completion.squares) > 1 else "completing the square"
    if fit.scale:
        work.then(_kernel(fit, 0), reason)
    else:
        work.then(_kernel(fit, 0), reason, relation="∝", variables=unknowns)


def _integrate_out(work: Work, fit: Fit, k: int) -> None:
    b, *rest = fit.unknowns[k:]
    member = conditional_of(fit, k)
    law = law_given(fit, b, member)
    if k == 0:
        work.remark("As a function of ", b, " this is a normal kernel, so ", law, ". Integrate ", b, " out.")
    else:
        work.remark("Likewise ", law, ". Integrate ", b, " out.")
    before, after = _kernel(fit, k), _kernel(fit, k + 1)
    label = label_of(work, fit, rest)
    work.state(Shown(label, after), after, "Gaussian integral", relation="∝", variables=tuple(rest))
    integral = Factors(fit.gaussian_integral(k), after)
    work.audit(work.domain[b].total(before, b), integral, "Gaussian integral")
    work.audit(Factors(member.density, integral), before, "the conditional of ", b)
