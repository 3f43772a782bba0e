"""Writes Bayes' theorem: from the product of prior and likelihood to the normalised density."""

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import in_terms, tidy
from symprior.core.building import substitute
from symprior.core.nodes import Factors, Label, Raised, Shown, Statement, named
from symprior.core.parts import multiply_out, size
from symprior.core.steps import Link, Part, Phrase, Work, phrase
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import audit_family, write_mixture
from symprior.verbs.common.steps.integrals import integrand_name, write_integral
from symprior.verbs.common.steps.page import calling_it, letter
from symprior.verbs.common.steps.proofs import moments_in_words, write_proof
from symprior.verbs.common.steps.spellings import kernel_in, with_one_exponential
from symprior.verbs.updating.completed_square import Coefficient, NamedCoefficient
from symprior.verbs.updating.likelihood.propriety import Propriety
from symprior.verbs.updating.steps.kernels import (
    as_shown,
    is_recognised,
    rounding_for,
    write_recognition,
)
from symprior.verbs.updating.steps.likelihood import is_bent, shown_kernel, write_likelihood
from symprior.verbs.updating.steps.problem import observed
from symprior.verbs.updating.update import Grounds, Update

COEFFICIENTS = {
    Coefficient.PRECISION: "the precision",
    Coefficient.CENTRE: "the centre",
    Coefficient.REMAINDER: "what is left over",
}
_PROPER = {
    Grounds.INTEGRAL: "The posterior is proper.",
    Grounds.BOUNDED_LIKELIHOOD: "The posterior is proper.",
    Grounds.FEW_OBSERVATIONS: (
        "It is proper from the prior or a few observations, and so for almost all data."
    ),
    Grounds.PROPER_PRIOR: "As the prior is proper, so is the posterior, for almost all data.",
}


def write_update(work: Work, update: Update) -> tuple[Label, Phrase]:
    """Return the posterior's label, such as g(θ | y), and the sentence that recognises its kernel.

    If there is no such sentence, the page has come as far as the normalised density.
    """
    problem = update.problem
    likelihood = write_likelihood(work, update.likelihood, problem, rounding_for(update))
    work = work.under(update.likelihood.assumptions)
    label = Label.of(letter("gh", work), problem.unknowns, observed(problem))
    if not is_recognised(update):
        _write_by_integral(work, update, label, likelihood)
        return label, ()
    _write_kernel(work, update, label, likelihood, None)
    sentence = write_recognition(work.under(update.kernel.assumptions), update, label)
    audit_family(work.under(update.assumptions), update.identified)
    if not sentence:
        write_normalised(work, update, label, "normalised")
    return label, sentence


def write_normalised(work: Work, update: Update, label: Label, reason: Part) -> None:
    density = as_shown(update.law.model.density, update)
    work.under(update.assumptions).state(Shown(label, update.quotient), density, reason)


def _write_by_integral(work: Work, update: Update, label: Label, likelihood: Shown) -> None:
    problem = update.problem
    is_bounded = update.mass.grounds is Grounds.BOUNDED_LIKELIHOOD
    name = None
    propriety = update.mass.propriety
    if not is_bounded:  # or a remark would part the kernel's name from its use
        name = integrand_name(work, update.mass.integral, update.kernel.formula)
    if propriety and name is None:
        name = named(letter("khK", work), update.kernel.formula, problem.unknowns)
    _write_kernel(work, update, label, likelihood, name)
    if is_bounded:
        work.remark("The likelihood is bounded, so it keeps a finite mass finite.")
    if propriety:
        write_proof(work, propriety.proof)
    write_integral(work.under(update.kernel.assumptions), update.mass.integral, name)
    if propriety and not update.mass.integral.stages:
        quotient = Factors(name, Raised(update.law.model.total(name), S.NegativeOne))
        work.under(update.assumptions).state(Shown(label, quotient), quotient, "normalised")
    else:
        _write_density(work.under(update.assumptions), update, label)


def _write_kernel(
    work: Work, update: Update, label: Label, likelihood: Shown, name: Shown | None
) -> None:
    """The last line gives the kernel its `name`, if it has one."""
    kernel = update.kernel
    prior = update.problem.prior
    unknowns = prior.variables
    posterior = Shown(label, kernel.product)
    theorem = Factors(likelihood, named(label.name, prior.density, unknowns))
    work.state(posterior, theorem, "Bayes' theorem", relation="∝", variables=unknowns)
    reason = "constants dropped"
    if kernel.square is None:
        product = kernel.product
        if name is None and is_recognised(update) and update.law.member:
            product = as_shown(kernel_in(update.law.model.density, unknowns), update)
        work.then(product, calling_it(name, reason), relation="∝", variables=unknowns)
        return
    abbreviations = kernel.square.abbreviations
    is_centred = not abbreviations and not _has_a_square(prior.density, unknowns)
    if rounding_for(update) is None:
        work.then(_side_by_side(update), reason, relation="∝", variables=unknowns)
    work = work.under(kernel.assumptions)
    if is_centred and rounding_for(update) is None:  # there is no square to complete
        work.audit(kernel.product, kernel.formula, relation="∝", variables=unknowns)
        if name is None:
            return
    _write_abbreviations(work, abbreviations)
    work.state(
        posterior,
        as_shown(kernel.formula, update),
        calling_it(name, "" if is_centred else "completing the square"),
        relation="∝",
        variables=unknowns,
        continues=not abbreviations,
    )


def _has_a_square(density: Expr, unknowns: tuple[Symbol, ...]) -> bool:
    return any(is_bent(call.exp, unknowns) for call in density.atoms(sp.exp))


def _side_by_side(update: Update) -> Expr:
    """The likelihood's square and the prior's, before they become one."""
    unknowns, domain = update.problem.prior.variables, update.likelihood.assumptions.domain
    if len(unknowns) > 1:
        return update.kernel.product
    kernels = (update.likelihood.kernel, update.problem.prior.density)
    squares = (shown_kernel(kernel_in(each, unknowns), unknowns, domain) for each in kernels)
    return with_one_exponential(*squares)


def _write_abbreviations(work: Work, abbreviations: tuple[NamedCoefficient, ...]) -> None:
    """A centre is a mean that is weighted by the precisions, and a remainder is a sum."""
    domain = work.domain
    precision = next((each for each in abbreviations if each.of is Coefficient.PRECISION), None)
    for each in abbreviations:
        meaning = each.meaning
        if each.of is Coefficient.CENTRE and precision:
            weighted = in_terms(tidy(meaning * precision.meaning, domain), domain)
            meaning = weighted / precision.symbol if weighted.is_Add else meaning
        elif each.of is Coefficient.REMAINDER:
            meaning = min(in_terms(meaning, domain), meaning, key=size)
        work.state(each.symbol, meaning, COEFFICIENTS[each.of])


def _write_density(work: Work, update: Update, label: Label) -> None:
    if update.mass.value != update.mass.integral.value:
        work.then(update.mass.value)
    if update.mixture:
        write_mixture(work, update.mixture)
    else:
        audit_family(work, update.identified)
    model = update.law.model
    work.state(Shown(label, update.quotient), model.density, "normalised")
    if len(model.variables) > 1:
        return
    (x,) = model.variables
    for atom in work.domain[x].atoms:
        chance = substitute(model.density, {x: atom})
        event = Label.of("P", [Statement.of(x, "=", atom)], label.given)
        state_number(work, Shown(event, chance), Link(tidy(chance, work.domain), "the point mass"))


def proper_when(update: Update, conditions: Boolean) -> Phrase:
    """A sentence on why the posterior is proper, or else when."""
    mass = update.mass
    if mass.propriety:
        return _by_proof(mass.propriety, conditions, update)
    if conditions == S.true:
        return (_PROPER[mass.grounds],)
    is_in_doubt = mass.integral.doubt and mass.grounds is not Grounds.BOUNDED_LIKELIHOOD
    when = "when" if is_in_doubt else "exactly when"
    ending = "."
    if update.needs_unequal_data:
        ending = ", so the data must not be all equal."
    spelt = _as_in_the_kernel(conditions, update.kernel.formula)
    return phrase(f"The posterior is proper {when} ", spelt, ending)


def _as_in_the_kernel(conditions: Boolean, kernel: Expr) -> Boolean:
    """S + n(μ - ȳ)² > 0, where the condition has that multiplied out."""
    changes = {}
    for test in conditions.atoms(sp.Gt, sp.Lt):
        for total in kernel.atoms(sp.Add):
            if size(total) < size(test) and multiply_out(total) == multiply_out(
                test.gts - test.lts
            ):
                changes[test] = sp.Gt(total, 0, evaluate=False)
    return conditions.xreplace(changes)


def _by_proof(propriety: Propriety, conditions: Boolean, update: Update) -> Phrase:
    proof = propriety.proof
    general = proof.condition
    verdict = phrase("The posterior is proper.")
    if propriety.has_data and general != S.true:
        when = "exactly when " if proof.verdict.is_exact else "when "
        here = " as here." if conditions == S.true else phrase(" which here is ", conditions, ".")
        verdict = phrase("The posterior is proper ", when, general, ",", here)
    elif conditions != S.true:
        verdict = phrase("The posterior is proper exactly when ", conditions, ".")
    domain = update.assumptions.domain
    return phrase(verdict, moments_in_words(propriety.moments, proof.order, domain))


def spelt_out_headline(headline: Statement, update: Update) -> Statement:
    """A headline stands alone, so it holds no abbreviation."""
    return Statement.of(headline.left, headline.sign, headline.right.xreplace(update.meanings))
