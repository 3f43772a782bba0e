"""Writes a regression from its statistics to the conditional of each unknown."""

from dataclasses import replace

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
from symprior.core.parts import multiply_out
from symprior.core.steps import Work, listed
from symprior.families.members import Member
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.page import letter
from symprior.verbs.updating.regression.averages import conditional_of, scale_family
from symprior.verbs.updating.regression.fit import Fit
from symprior.verbs.updating.regression.statistics import Name, Role
from symprior.verbs.updating.regression.steps.ordering import in_book_order
from symprior.verbs.updating.steps.problem import observed

_ROLES = {
    Role.PARTIAL_SPREAD: "the spread that the earlier covariates leave",
    Role.RESIDUAL_SPREAD: "the residual sum of squares",
    Role.LEAST_SQUARES: "least squares",
    Role.PRECISION: "the precision",
    Role.CENTRE: "the posterior centre",
    Role.REMAINDER: "what is left over",
    Role.RATE: "the prior's part and the data's",
}


def write_chain(work: Work, fit: Fit) -> None:
    work = work.under(fit.assumptions)
    last = [fit.scale.typical, fit.scale.rate] if fit.scale else []
    if fit.scale is None and fit.prior.squares:
        last = [fit.completion.remainder]  # only the evidence needs it
    write_names(work, fit, [name for name in fit.names if name.symbol not in last])
    _write_kernel(work, fit)
    for k in range(len(fit.unknowns) - 1):
        _integrate_out(work, fit, k)
    if fit.scale:
        write_names(work, fit, [name for name in fit.names if name.symbol == fit.scale.rate])
        x = fit.scale.variable
        work.audit(work.domain[x].total(fit.kernel(len(fit.model.coefficients)), x), fit.scale.mass)


def write_names(work: Work, fit: Fit, names: list[Name]) -> None:
    """The plain statistics share a sentence, and each of the others has a line."""
    plain = [name for name in names if name.role is Role.STATISTIC]
    # A bare sum prints as itself.
    lets = [
        Statement.of(x, "=", shown) for x, _, shown in plain if not isinstance(shown, Aggregate)
    ]
    if lets:
        work.remark("Let ", listed(lets), ". Then")
    for x, role, shown in names:
        if role is not Role.STATISTIC:
            work.state(x, in_book_order(shown, fit), _ROLES[role])


def label_of(work: Work, fit: Fit, variables: list[Symbol]) -> Label:
    ordered = [x for x in fit.problem.unknowns if x in variables]
    return Label.of(letter("gh", work), ordered, observed(fit.problem))


def law_given(fit: Fit, subject: Basic, member: Member) -> Statement:
    """Given the data, and the unknowns that the family's arguments hold."""
    held = free(sp.Tuple(*member.params.values()))
    given = [x for x in fit.problem.unknowns if x in held]
    return in_book_order(distributed_as(member, [subject], [*given, *observed(fit.problem)]), fit)


def last_law(fit: Fit) -> Statement:
    """Of the unknown that is left when the others are integrated out."""
    if fit.scale:
        subject, member = scale_family(fit.scale)
        freedom = multiply_out(2 * fit.scale.shape)
        if freedom.is_Add and free(freedom) == {fit.size}:  # (n - 2)/2, and not n/2 - 1
            label = Label.of(member.name, [Series(freedom) / 2, fit.scale.rate])
            member = replace(member, label=label)
        return law_given(fit, subject, member)
    k = len(fit.unknowns) - 1
    return law_given(fit, fit.unknowns[k], conditional_of(fit, k))


def _with_exponent(fit: Fit, integrated: int, terms: list[Expr]) -> Expr:
    """The kernel with these terms for Q, in their order."""
    total = terms[0] if len(terms) == 1 else Series(*terms)
    exponent = -fit.prior.unit * in_book_order(total, fit) / 2
    return fit.of_scale(integrated) * build(sp.exp, exponent)


def _kernel(fit: Fit, integrated: int) -> Expr:
    return _with_exponent(fit, integrated, fit.terms(integrated))


def _write_kernel(work: Work, fit: Fit) -> None:
    model, completion, prior = fit.model, fit.completion, fit.prior
    unknowns = tuple(fit.problem.unknowns)
    squares = Total(model.weight * model.residual() ** 2, fit.size)
    if prior.squares:
        reason = "centring" if model.intercept is not None else "multiplying out"
        centred = Series(completion.least, *completion.varying)
        work.state(in_book_order(squares, fit), in_book_order(centred, fit), reason)
    share = model.precision / prior.unit
    terms = [share * squares, *(square.formula for square in prior.squares.values())]
    product = _with_exponent(fit, 0, terms)
    label = label_of(work, fit, fit.unknowns)
    work.state(Shown(label, product), product, "Bayes' theorem", relation="∝", variables=unknowns)
    reason = "completing the squares" if len(completion.squares) > 1 else "completing the square"
    if fit.scale:
        work.then(_kernel(fit, 0), reason)
        return
    if not prior.squares:
        work.then(_with_exponent(fit, 0, [completion.remainder, *fit.terms(0)]), reason)
        reason = "constants dropped"
    work.then(_kernel(fit, 0), reason, relation="∝", variables=unknowns)


def _integrate_out(work: Work, fit: Fit, k: int) -> None:
    b, *rest = fit.unknowns[k:]
    member = conditional_of(fit, k)
    law = law_given(fit, b, member)
    if k == 0:
        work.remark(
            "As a function of ", b, " this is a normal kernel, so ", law, ". Integrate ", b, " out."
        )
    else:
        work.remark("Likewise ", law, ". Integrate ", b, " out.")
    before, after = _kernel(fit, k), _kernel(fit, k + 1)
    label = label_of(work, fit, rest)
    work.state(Shown(label, after), after, "Gaussian integral", relation="∝", variables=tuple(rest))
    integral = Factors(fit.gaussian_integral(k), after)
    work.audit(work.domain[b].total(before, b), integral, "Gaussian integral")
    work.audit(Factors(member.density, integral), before, "the conditional of ", b)
