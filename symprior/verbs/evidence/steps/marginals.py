"""Writes one model's prior, and the integral that gives its evidence."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.integrals.iterated import Iterated
from symprior.core.building import substitute
from symprior.core.nodes import Factors, Label, Shown, Statement, free
from symprior.core.parts import is_open, size
from symprior.core.steps import Part, Phrase, Work, phrase
from symprior.verbs.common.steps.decimals import state_decimal
from symprior.verbs.common.steps.integrals import integrand_name, write_integral
from symprior.verbs.common.steps.page import calling_it, letter, marginal_label
from symprior.verbs.common.steps.proofs import write_proof
from symprior.verbs.common.steps.rounding import (
    USUAL,
    decimal_of,
    rounding_of,
    shown_in_decimals,
)
from symprior.verbs.evidence.heavy_tails import ScaleMixture
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.marginals import Direct, Impossible, Marginal, meanings_of, shortest
from symprior.verbs.evidence.steps.likelihoods import Constant
from symprior.verbs.updating.problem import PriorRule
from symprior.verbs.updating.steps.update import COEFFICIENTS
from symprior.verbs.updating.update import Grounds, PosteriorKernel

_LONGEST_NUMBER = 24  # from this size on, a number is shown only as a decimal

_RULES = {PriorRule.JEFFREYS: "the Jeffreys prior", PriorRule.REFERENCE: "the reference prior"}
_FINITE = {
    Grounds.BOUNDED_LIKELIHOOD: "The likelihood is bounded, so the integral is finite.",
    Grounds.FEW_OBSERVATIONS: "The integral is finite for almost all data.",
    Grounds.PROPER_PRIOR: "As the prior is proper, the integral is finite for almost all data.",
}


def name_of(number: int) -> Label:
    return Label.of("H", below=[sp.Integer(number)])


def evidence_name(work: Work, number: int) -> Label:
    return Label.of(marginal_label(work, ()).name, below=[sp.Integer(number)])


def beliefs_of(hypothesis: Hypothesis) -> list[Part]:
    """Its points, and then its priors as they were read."""
    preparation = hypothesis.problem.preparation
    if derived := preparation.derived_prior:
        return [_RULES[derived.rule]]
    points = hypothesis.points
    beliefs: list[Part] = [Statement.of(x, "=", value) for x, value in points.items()]
    for factor in preparation.prior.factors:
        if not set(factor.variables) <= set(points):
            beliefs += factor.statements
            if factor.statements and not factor.is_named:
                domain = preparation.prior.domain
                beliefs += [domain[x].shown(x) for x in factor.variables if not domain[x].is_line]
    return beliefs


def _opening(hypothesis: Hypothesis) -> Phrase:
    under = phrase("Under ", name_of(hypothesis.number))
    if hypothesis.problem.preparation.derived_prior:
        return phrase(under, ", take ", beliefs_of(hypothesis), ".")
    if beliefs := beliefs_of(hypothesis):
        return phrase(under, ", ", beliefs, ".")
    if hypothesis.unknowns:
        return phrase(under, ", the prior is an earlier result.")
    return phrase(under, ", no parameter is unknown.")


def write_impossible(work: Work, impossible: Impossible) -> Shown:
    evidence = Shown(evidence_name(work, impossible.hypothesis.number), S.Zero)
    nothing = Statement.of(evidence, "=", S.Zero)
    work.remark(_opening(impossible.hypothesis), " The data are then impossible, so ", nothing, ".")
    return evidence


def write_marginal(work: Work, marginal: Marginal, constant: Constant) -> Shown:
    """Return the evidence, under its name."""
    hypothesis, reduced = marginal.hypothesis, marginal.reduced
    likelihood, integral = marginal.observed.likelihood, marginal.integral
    arguments = [reduced.points.get(x, x) for x in reduced.arguments]
    label = Label.of(letter("LQK", work), arguments, below=constant.below)
    at_points = Shown(label, constant.times(likelihood.kernel))
    name = evidence_name(work, hypothesis.number)
    evidence = Shown(name, constant.times(marginal.value))
    final = work.under(marginal.assumptions)
    work.remark(_opening(hypothesis))
    if integral is None:
        final.state(Shown(name, at_points), at_points)
        if is_long_number(marginal.value, work):
            _write_decimal(final, evidence, marginal.value, constant, "")
        else:
            final.then(evidence.body)
        return evidence
    prior = _write_prior(work, marginal)
    region = replace(marginal.prior.model, domain=likelihood.assumptions.domain)
    whole = region.total(Factors(at_points, prior))
    final.state(Shown(name, whole), whole, "the evidence")
    work = work.under(likelihood.assumptions)
    # Where the data make an exact value long, only the check sees the way to it.
    is_closed = isinstance(integral, ScaleMixture) or integral.mass.integral.closed
    is_quiet = is_closed and is_long_number(marginal.value, work)
    if isinstance(integral, ScaleMixture):
        _write_mixture(work, integral, at_points, prior.appearance, constant, is_quiet)
    else:
        product = Factors(at_points, prior)
        _write_direct(work, integral, product, region.variables, constant, is_quiet)
    if len(region.variables) > 1:  # where the definition's own quadrature may be out of reach
        parts = substitute(Factors(*integral.factors), meanings_of(integral.kernel))
        final.audit(parts, marginal.value, "the integral, with its constants")
    if is_quiet:
        reason = "by quadrature" if is_open(marginal.value) else "from its closed form"
        _write_decimal(final, evidence, marginal.value, constant, reason)
    else:
        final.state(evidence, evidence.body)
    return evidence


def is_long_number(value: Expr, work: Work) -> bool:
    """Whether it is a number with a long formula, or a fraction where the user has decimals."""
    if free(value):
        return False
    fractions = value.atoms(sp.Rational) if work.conventions.decimals else ()
    if any(decimal_of(each, USUAL) != each for each in fractions):
        return True
    closed = [factor for factor in sp.Mul.make_args(value) if not is_open(factor)]
    return size(sp.Mul(*closed)) >= _LONGEST_NUMBER


def _write_decimal(
    work: Work, evidence: Shown, value: Expr, constant: Constant, reason: str
) -> None:
    left = evidence / constant.times()
    state_decimal(work, Shown(left, value), value, reason)


def _write_or_audit(work: Work, integral: Iterated, name: Shown | None, is_quiet: bool) -> None:
    if not is_quiet:
        write_integral(work, integral, name)
        return
    unseen = Work(work.domain, work.conventions, work.conditions)
    write_integral(unseen, integral, name)
    work.audit_all(unseen)


def _write_prior(work: Work, marginal: Marginal) -> Shown:
    prior, hypothesis = marginal.prior, marginal.hypothesis
    if derived := hypothesis.problem.preparation.derived_prior:
        work.rest_on(derived.derivation)
    for each in prior.normalisations:
        if each.mass is not None:
            write_integral(work.under(work.assumptions.on(each.original.domain)), each.mass)
    model = prior.model
    work = work.under(prior.assumptions)
    label = Label.of(letter("gh", work), model.variables, below=[sp.Integer(hypothesis.number)])
    is_divided = any(each.mass is not None for each in prior.normalisations)
    notes: list[Part] = ["the prior, normalised" if is_divided else "the prior"]
    notes += [model.domain[x].shown(x) for x in model.variables]
    density = Shown(label, model.density)
    formula = model.density if free(model.density) else shortest(model.density, work.domain)
    work.state(density, formula, notes)
    as_read = substitute(hypothesis.problem.prior.density, hypothesis.points)
    inside = work.domain.inside(*model.variables)
    work.audit(
        as_read, density, "the prior", relation="∝", variables=model.variables, domain=inside
    )
    work.add_variables(model.variables)
    return density


def _write_product(
    work: Work,
    product: Expr,
    kernel: PosteriorKernel,
    integral: Iterated,
    unknowns: tuple[Symbol, ...],
    constant: Constant,
) -> Shown | None:
    """Likelihood × prior, as a constant times a kernel. Return the name of that, if it has one."""
    assumptions = kernel.assumptions
    work = work.under(assumptions.on(assumptions.domain.inside(*unknowns)))
    for each in kernel.square.abbreviations if kernel.square else ():
        work.state(each.symbol, each.meaning, COEFFICIENTS[each.of])
    outside = shortest(kernel.constant, work.domain)
    reason = "completing the square" if kernel.square else ""
    name = integrand_name(work, integral, kernel.formula)
    if is_long_number(outside, work):
        words = calling_it(name, reason)
        shown = kernel.formula
        if work.conventions.decimals:
            shown = shown_in_decimals(shown, rounding_of((), [shown]))
        work.state(product, shown, words, relation="∝", variables=unknowns)
        work.audit(product, constant.times(outside, kernel.formula), "its constant")
    elif name is None:
        work.state(product, constant.times(outside, kernel.formula), reason)
    else:
        work.state(product, constant.times(outside, name), reason)
        work.state(name, kernel.formula)
    return name


def _write_direct(
    work: Work,
    direct: Direct,
    product: Expr,
    unknowns: tuple[Symbol, ...],
    constant: Constant,
    is_quiet: bool,
) -> None:
    kernel, mass = direct.kernel, direct.mass
    name = _write_product(work, product, kernel, mass.integral, unknowns, constant)
    if mass.propriety:
        write_proof(work, mass.propriety.proof)
    _write_or_audit(work.under(kernel.assumptions), mass.integral, name, is_quiet)
    if mass.grounds in _FINITE:
        work.remark(_FINITE[mass.grounds])


def _write_mixture(
    work: Work,
    mixture: ScaleMixture,
    likelihood: Shown,
    prior: Label,
    constant: Constant,
    is_quiet: bool,
) -> None:
    student, v = mixture.student, mixture.v
    x = student.x
    half = student.degrees / 2
    normal = Label.of("Normal", [student.centre, student.scale * sp.sqrt(v)])
    given_v = Statement.of(Statement.of(x, "|", sp.Tuple(v)), "~", normal)
    of_v = Statement.of(v, "~", Label.of("InverseGamma", [half, half]))
    work.remark(
        phrase("The prior for ", x, " is a mixture of normals: ", given_v, " with ", of_v, "."),
        phrase(" Given ", v, ", the other integrals have closed forms."),
    )
    work = work.under(mixture.kernel.assumptions)
    variables = mixture.prior.variables
    mixed = work.domain[v].total(mixture.density, v)
    inside = work.domain.inside(*variables)
    work.audit(mixed, student.factor.density, "the mixture of normals", domain=inside)
    joint = Shown(Label.of(prior.name, variables, below=prior.below), mixture.prior.density)
    product = Factors(likelihood, joint)
    name = _write_product(work, product, mixture.kernel, mixture.inner, variables, constant)
    _write_or_audit(work, mixture.inner, name, is_quiet)
    work = work.under(mixture.assumptions)
    work.remark("The integral over ", v, " is finite, and is left to quadrature.")
    _write_or_audit(work, mixture.outer, None, is_quiet=True)
    (stage,) = mixture.outer.stages
    work.audit(mixture.inner.value, Factors(mixture.constant, stage.integrand), "the integrand")
