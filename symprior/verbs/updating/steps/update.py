"""Writes Bayes' theorem: from the product of prior and likelihood to the normalised density."""

from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.core.building import substitute
from symprior.core.nodes import Factors, Label, Raised, Shown, Statement, named
from symprior.core.steps import Link, Phrase, Work, phrase
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import audit_family, write_mixture
from symprior.verbs.common.steps.integrals import integrand_name, write_integral
from symprior.verbs.common.steps.page import calling_it, letter
from symprior.verbs.common.steps.proofs import moments_in_words, write_proof
from symprior.verbs.updating.completed_square import Coefficient
from symprior.verbs.updating.likelihood.propriety import Propriety
from symprior.verbs.updating.steps.likelihood import write_likelihood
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


def write_update(work: Work, update: Update) -> Label:
    """Return the posterior's label, such as g(θ | y)."""
    problem = update.problem
    likelihood = write_likelihood(work, update.likelihood, problem)
    work = work.under(update.likelihood.assumptions)
    label = Label.of(letter("gh", work), problem.unknowns, observed(problem))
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
    return label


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
        work.then(kernel.product, calling_it(name, reason), relation="∝", variables=unknowns)
        return
    work.then(kernel.product, reason, relation="∝", variables=unknowns)
    work = work.under(kernel.assumptions)
    for abbreviation in kernel.square.abbreviations:
        work.state(abbreviation.symbol, abbreviation.meaning, COEFFICIENTS[abbreviation.of])
    work.state(
        posterior,
        kernel.formula,
        calling_it(name, "completing the square"),
        relation="∝",
        variables=unknowns,
        continues=not kernel.square.abbreviations,
    )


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
        ending = ": so the data must not be all equal, which takes at least two observations."
    return phrase(f"The posterior is proper {when} ", conditions, ending)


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
