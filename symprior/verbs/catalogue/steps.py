"""Writes a family's entry in the catalogue. The steps to its results are checked, not printed."""

from sympy import Expr, S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.model import Model
from symprior.core.nodes import named
from symprior.core.steps import Phrase, Work, phrase
from symprior.results.presentation import propriety_in_words
from symprior.verbs.common.proofs import Proof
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
    proofs: dict[Expr, Proof | None],
) -> Work:
    """`moving` are the parameters that move the support. `proofs` go by the priors' densities."""
    work = Work(model.domain, model.conventions)
    introduce(work, model)
    if fisher:
        work = work.under(work.assumptions.requiring(fisher.assumptions.conditions))
        _write_information(work, fisher)
        _write_priors(work, jeffreys, reference)
        _write_posteriors(work, jeffreys, reference, proofs)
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


def _write_posteriors(
    work: Work, jeffreys: Prior | None, reference: Prior | None, proofs: dict[Expr, Proof | None]
) -> None:
    if jeffreys is None:
        work.remark("Whether their posteriors are proper is undecided.")
        return
    own = {"The Jeffreys": proofs[jeffreys.law.model.density]}
    if reference is not None:
        own["The reference"] = proofs[reference.law.model.density]
    work.proofs.extend(filter(None, proofs.values()))
    conditions = [proof and proof.condition for proof in own.values()]
    if len(own) == 2 and conditions[0] == conditions[1]:
        own = {"Each": own["The Jeffreys"]}
    for name, proof in own.items():
        if proof is None:
            work.remark(f"Whether {name[0].lower()}{name[1:]} posterior is proper is undecided.")
        else:
            on_sample = work.under(Assumptions(proof.verdict.domain))
            on_sample.remark(f"{name} posterior is ", _verdict(proof))


def _verdict(proof: Proof) -> Phrase:
    if proof.condition in (S.true, S.false):
        return phrase("proper" if proof.condition else "improper", " for every sample.")
    return phrase("proper exactly when ", proof.condition, ".")
