"""Writes the Fisher information: the derivatives of log f, and then each entry."""

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.expectations import Constant, Expectations
from symprior.core.nodes import Factors, Label, Partial, Shown, Statement, free
from symprior.core.parts import is_open, size
from symprior.core.steps import Link, Work, phrase
from symprior.results.derivation import Derivation
from symprior.verbs.common.steps.densities import write_marginal, write_premise
from symprior.verbs.common.steps.expectations import links_from, write_groundwork
from symprior.verbs.common.steps.page import introduce, letter, where
from symprior.verbs.information.cases import Case
from symprior.verbs.information.matrix import Information
from symprior.verbs.information.scores import Place
from symprior.verbs.information.steps.ends import write_ends

_LONG_DERIVATIVE = 120  # from this size on, the second derivatives are shown in a shorter variable


def narrate_information(fisher: Information) -> Derivation:
    work = open_page(fisher)
    if work.conditions != S.true:
        work.remark("The information is finite when ", work.conditions, ".")
    title = phrase("Fisher information for ", fisher.parameters, where(fisher.model))
    headline = Statement.of(_label(work, fisher), "=", fisher.formula)
    return Derivation(title, work, fisher.value, headline, tuple(fisher.parameters))


def open_page(fisher: Information) -> Work:
    """A new page that leads from the model, as it was read, to its information."""
    model = fisher.marginal.original
    work = Work(model.domain, model.conventions)
    density = introduce(work, model)
    write_premise(work, fisher.unit_mass)
    write_marginal(work, fisher.marginal)

    first, *others = fisher.cases
    _write_case(_with_support(work, fisher, first, density), fisher, first, density)
    for case in others:
        if case.is_at_zero:
            _write_at_zero(work, fisher, case, density)
        else:
            _write_other_sign(work, fisher, case, density)

    work = work.under(fisher.assumptions)
    _write_whole(work, fisher)
    if is_open(fisher.single):
        work.remark("Where no closed form was found, the integral or sum stays in the result.")
    return work


def information_letter(work: Work) -> str:
    return letter("IJ", work)


def _label(work: Work, fisher: Information) -> Label:
    return Label.of(information_letter(work), fisher.parameters)


def named_entry(work: Work, fisher: Information, j: int, k: int) -> Shown:
    """An entry of the information in all the observations."""
    parameters = fisher.parameters
    if len(parameters) == 1:
        return Shown(_label(work, fisher), fisher.matrix[0])
    label = Label.of(information_letter(work), below=[parameters[j], parameters[k]])
    return Shown(label, fisher.matrix[j, k])


def _with_support(work: Work, fisher: Information, case: Case, density: Shown) -> Work:
    """Write what a case makes of the support. Return a writer under its conditions."""
    work = work.under(case.derivatives.assumptions)
    model = case.model
    if model.density != fisher.model.density:
        supports = [model.domain[x].shown(x) for x in model.variables]
        if case.condition == S.true:
            work.remark("The support is ", supports, ".")
        else:
            work.remark("For ", case.condition, ", the support is ", supports, ".")
        inside = model.domain.inside(*model.variables)
        work.audit(fisher.model.density, model.density, "on the support", domain=inside)
        work.audit(model.expectation(S.One), S.One, "the support holds all the mass")
    is_first = case is next((each for each in fisher.cases if each.ends), None)
    return write_ends(work, case.ends, density, explains=is_first)


def _write_case(work: Work, fisher: Information, case: Case, density: Shown) -> None:
    log_f = _write_logarithm(work, case, density.appearance)
    _write_derivatives(work, fisher, case, log_f)
    write_groundwork(work, case.expectations)
    _write_entries(work.under(case.assumptions), fisher, case, log_f)


def _write_other_sign(work: Work, fisher: Information, case: Case, density: Shown) -> None:
    """Its steps are checked, but printed only if they lead elsewhere."""
    work = _with_support(work, fisher, case, density)
    if fisher.single != fisher.cases[0].single:
        _write_case(work, fisher, case, density)
        return
    unprinted = Work(work.domain, work.conventions, work.conditions)
    _write_case(unprinted, fisher, case, density)
    work.audit_all(unprinted)
    work.remark("The same steps then give the same formulas.")


def _write_at_zero(work: Work, fisher: Information, case: Case, density: Shown) -> None:
    work = _with_support(work, fisher, case, density)
    log_f = Shown(
        Label.of(f"log {density.appearance.name}"), sp.log(fisher.model.density, evaluate=False)
    )
    for p, score in zip(fisher.parameters, case.derivatives.scores, strict=True):
        work.state(Partial(log_f, p), score, "the limit of the score")
    if fisher.at_zero is None:
        work.remark("Their covariance agrees with the formulas above.")
        return
    work = work.under(case.assumptions)
    there = Statement.of(case.condition.lhs, "=", S.Zero)
    reason = "the covariance of those"
    for place, expected in zip(fisher.places, case.expectations.each, strict=True):
        general = _label_for_one(work, fisher, place)
        label = Label.of(general.name, [there], below=general.below)
        definition = _definition(fisher, case, place, log_f)
        work.state(Shown(label, definition), expected.value, reason)
        reason = ""


def _write_logarithm(work: Work, case: Case, density: Label) -> Shown:
    """Return log f under its short name."""
    model = case.model
    name = f"log {density.name}"
    label = Label.of(name, model.variables, density.given)
    logarithm = case.derivatives.logarithm
    work.state(Shown(label, sp.log(model.positive_part, evaluate=False)), logarithm)
    return Shown(Label.of(name), logarithm)


def _write_derivatives(work: Work, fisher: Information, case: Case, log_f: Shown) -> None:
    """Those that the information is taken from. The check gets the scores in any case."""
    parameters = fisher.parameters
    hessian = case.derivatives.hessian
    scores = zip(parameters, case.derivatives.scores, strict=True)
    if hessian is None:
        for p, score in scores:
            work.state(Partial(log_f, p), score, "the score, away from the kink")
        return
    for p, score in scores:
        work.audit(Partial(log_f, p), score, "the score")
    seconds = list(hessian.values())
    shorter = _in_the_standard_variable(seconds, case.expectations)
    if shorter is not None:
        for (j, k), second in hessian.items():
            work.audit(Partial(log_f, parameters[j], parameters[k]), second)
    variables = set(case.model.variables)
    for (j, k), second, mean in zip(
        hessian, shorter or seconds, case.expectations.each, strict=True
    ):
        work.state(Partial(log_f, parameters[j], parameters[k]), second)
        if isinstance(mean.route, Constant) and free(second) & variables:
            work.then(-mean.formula, list(case.model.variables), " cancels")


def _in_the_standard_variable(seconds: list[Expr], among: Expectations) -> list[Expr] | None:
    """The second derivatives in the variable that the next line defines, if they are long in x."""
    standard = among.standard
    if standard is None or max(map(size, seconds)) < _LONG_DERIVATIVE:
        return None
    domain = standard.model.domain
    moved = [tidy(standard.moved(second), domain) for second in seconds]
    if 2 * sum(map(size, moved)) > sum(map(size, seconds)):
        return None
    return [second.xreplace({standard.u: Shown(standard.u, standard.g)}) for second in moved]


def _write_entries(work: Work, fisher: Information, case: Case, log_f: Shown) -> None:
    """Each entry for one observation, from its definition. The first line says what they are."""
    is_sample = fisher.model.is_sample
    reason = "one observation" if is_sample else "Fisher information"
    for place, expected in zip(fisher.places, case.expectations.each, strict=True):
        label = _label_for_one(work, fisher, place)
        definition = _definition(fisher, case, place, log_f)
        links = links_from(definition, expected, case.expectations)
        work.chain(Shown(label, definition), Link(definition, reason), *links)
        reason = ""


def _label_for_one(work: Work, fisher: Information, place: Place) -> Label:
    """That of an entry of the information in one observation."""
    label: Label = named_entry(work, fisher, *place).appearance
    if fisher.model.is_sample and len(fisher.parameters) == 1:
        return Label.of(label.name, label.arguments, below=[S.One])
    return label


def _definition(fisher: Information, case: Case, place: Place, log_f: Shown) -> Expr:
    """An entry as an expectation of the derivatives, by their names."""
    j, k = place
    a, b = fisher.parameters[j], fisher.parameters[k]
    derivatives = case.derivatives
    if derivatives.hessian is not None:
        return -case.model.expectation(Shown(Partial(log_f, a, b), derivatives.hessian[place]))
    first = Shown(Partial(log_f, a), derivatives.scores[j])
    if j == k:
        return case.model.expectation(first**2)
    second = Shown(Partial(log_f, b), derivatives.scores[k])
    return case.model.expectation(Factors(first, second))


def _write_whole(work: Work, fisher: Information) -> None:
    """The matrix, or the sum over a sample. One entry for one observation stands already."""
    whole = Shown(_label(work, fisher), fisher.formula)
    is_sample = fisher.model.is_sample
    if len(fisher.parameters) > 1:
        if is_sample:
            work.remark("These are for one observation. Information adds over independent ones:")
        work.state(whole, fisher.formula)
    elif is_sample:
        work.state(whole, fisher.formula, "information adds over independent observations")
