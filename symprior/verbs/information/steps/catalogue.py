"""Writes a family's entry in the catalogue. The steps to its results are checked, not printed."""

from sympy import S, Symbol

from symprior.core.model import Model
from symprior.core.nodes import named
from symprior.core.steps import Phrase, Work, phrase
from symprior.results.presentation import propriety_in_words
from symprior.verbs.common.steps.page import introduce, letter
from symprior.verbs.information.matrix import Information
from symprior.verbs.information.priors import Prior
from symprior.verbs.information.steps.matrix import named_entry, narrate_information
from symprior.verbs.information.steps.priors import narrate_prior


def narrate_entry(
    model: Model,
    moving: list[Symbol],
    fisher: Information | None,
    jeffreys: Prior | None,
    reference: Prior | None,
) -> Work:
    """`moving` are the parameters that move the support."""
    work = Work(model.domain, model.conventions)
    introduce(work, model)
    if fisher:
        work = work.under(work.assumptions.requiring(fisher.assumptions.conditions))
        _write_information(work, fisher)
        _write_priors(work, jeffreys, reference)
    if moving:
        ending = ", so the information formula does not apply there."
        work.remark("The support moves with ", moving, ending)
    elif not fisher:
        work.remark("It has no continuous parameter.")
    return work


def _write_information(work: Work, fisher: Information) -> None:
    work.rest_on(narrate_information(fisher))
    reason: Phrase = ()
    if work.conditions != S.true:
        reason = phrase("if ", work.conditions)
    for j, k in fisher.places:
        work.state(named_entry(work, fisher, j, k), fisher.matrix[j, k], reason)


def _write_priors(work: Work, jeffreys: Prior | None, reference: Prior | None) -> None:
    if jeffreys is None:
        work.remark("Part of the information has no closed form, and so neither have the priors.")
        return
    if reference is jeffreys:
        _write_prior(work, jeffreys, "Jeffreys and reference")
        return
    _write_prior(work, jeffreys, "Jeffreys")
    if reference is None:
        work.remark("The information does not factorise, so no reference prior is derived.")
    else:
        _write_prior(work, reference, "reference")


def _write_prior(work: Work, prior: Prior, name: str) -> None:
    unprinted = narrate_prior(Work(work.domain, work.conventions), prior)
    work.rest_on(unprinted)
    density = prior.law.model.density
    work.state(
        named(letter("gh", work), density, prior.fisher.parameters),
        density,
        phrase(name, " prior: ", propriety_in_words(unprinted.distribution)),
        relation="=" if prior.law.model.normalised else "∝",
    )
