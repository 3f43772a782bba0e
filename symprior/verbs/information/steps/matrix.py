"""Writes the Fisher information: the derivatives of log f, and then each entry."""

import sympy as sp
from sympy import Expr, S

from symprior.core.nodes import Factors, Label, Partial, Shown, Statement
from symprior.core.parts import is_open
from symprior.core.steps import Link, Work, phrase
from symprior.results.derivation import Derivation
from symprior.verbs.common.steps.densities import write_marginal, write_premise
from symprior.verbs.common.steps.expectations import links_from, write_groundwork
from symprior.verbs.common.steps.page import introduce, letter, where
from symprior.verbs.information.matrix import Information, Place
from symprior.verbs.information.steps.ends import write_ends


def narrate_information(fisher: Information) -> Derivation:
    work = open_page(fisher)
    if work.conditions != S.true:
        work.remark("The information is finite when ", work.conditions, ".")
    title = phrase("Fisher information for ", fisher.parameters, where(fisher.model))
    headline = Statement.of(_label(work, fisher), "=", fisher.value)
    return Derivation(title, work, fisher.value, headline, tuple(fisher.parameters))


def open_page(fisher: Information) -> Work:
    """A new page that leads from the model, as it was read, to its information."""
    model = fisher.marginal.original
    work = Work(model.domain, model.conventions)
    density = introduce(work, model)
    write_premise(work, fisher.unit_mass)
    write_marginal(work, fisher.marginal)

    work = work.under(fisher.derivatives.assumptions)
    work = write_ends(work, fisher.ends, density)
    log_f = _write_logarithm(work, fisher, density.appearance)
    _write_derivatives(work, fisher, log_f)
    write_groundwork(work, fisher.expectations)
    _write_entries(work.under(fisher.expectations.assumptions), fisher, log_f)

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


def _write_logarithm(work: Work, fisher: Information, density: Label) -> Shown:
    """Return log f under its short name."""
    model = fisher.model
    name = f"log {density.name}"
    label = Label.of(name, model.variables, density.given)
    logarithm = fisher.derivatives.logarithm
    work.state(Shown(label, sp.log(model.positive_part, evaluate=False)), logarithm)
    return Shown(Label.of(name), logarithm)


def _write_derivatives(work: Work, fisher: Information, log_f: Shown) -> None:
    """Those that the information is taken from. The check gets the scores in any case."""
    parameters = fisher.parameters
    hessian = fisher.derivatives.hessian
    scores = zip(parameters, fisher.derivatives.scores, strict=True)
    if hessian is None:
        for p, score in scores:
            work.state(Partial(log_f, p), score, "the score, away from the kink")
        return
    for p, score in scores:
        work.audit(Partial(log_f, p), score, "the score")
    for (j, k), second in hessian.items():
        work.state(Partial(log_f, parameters[j], parameters[k]), second)


def _write_entries(work: Work, fisher: Information, log_f: Shown) -> None:
    """Each entry for one observation, from its definition. The first line says what they are."""
    is_sample = fisher.model.is_sample
    reason = "one observation" if is_sample else "Fisher information"
    for place, expected in zip(fisher.places, fisher.expectations.each, strict=True):
        label = named_entry(work, fisher, *place).appearance
        if is_sample and len(fisher.parameters) == 1:
            label = Label.of(label.name, label.arguments, below=[S.One])
        definition = _definition(fisher, place, log_f)
        links = links_from(definition, expected, fisher.expectations)
        work.chain(Shown(label, definition), Link(definition, reason), *links)
        reason = ""


def _definition(fisher: Information, place: Place, log_f: Shown) -> Expr:
    """An entry as an expectation of the derivatives, by their names."""
    j, k = place
    a, b = fisher.parameters[j], fisher.parameters[k]
    derivatives = fisher.derivatives
    if derivatives.hessian is not None:
        return -fisher.model.expectation(Shown(Partial(log_f, a, b), derivatives.hessian[place]))
    first = Shown(Partial(log_f, a), derivatives.scores[j])
    if j == k:
        return fisher.model.expectation(first**2)
    second = Shown(Partial(log_f, b), derivatives.scores[k])
    return fisher.model.expectation(Factors(first, second))


def _write_whole(work: Work, fisher: Information) -> None:
    """The matrix, or the sum over a sample. One entry for one observation stands already."""
    whole = Shown(_label(work, fisher), fisher.value)
    is_sample = fisher.model.is_sample
    if len(fisher.parameters) > 1:
        if is_sample:
            work.remark("These are for one observation. Information adds over independent ones:")
        work.state(whole, fisher.value)
    elif is_sample:
        work.state(whole, fisher.value, "information adds over independent observations")
