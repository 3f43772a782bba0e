"""Writes a prior, from the information on: determinants, factors, the kernel, and its mass."""

from functools import partial
from itertools import pairwise

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.decisions import is_zero
from symprior.core.nodes import Factors, Shown, Statement, named
from symprior.core.parts import size
from symprior.core.steps import Phrase, Relation, Work, phrase
from symprior.results.derivation import Derivation
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.densities import audit_family
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.page import letter, where
from symprior.verbs.information.determinants import Determinant, is_unwieldy
from symprior.verbs.information.matrix import Information
from symprior.verbs.information.priors import Principle, Prior
from symprior.verbs.information.steps.matrix import information_letter, named_entry

_MOST_ROWS = 3  # of a block whose determinant is shown expanded
_LONG_DENSITY = 20  # from this size on, the last sentence does not repeat it

_TITLES = {
    Principle.JEFFREYS: "Jeffreys prior for ",
    Principle.INDEPENDENCE: "Independence Jeffreys prior for ",
    Principle.REFERENCE: "Reference prior for ",
}
_FOR_A_ROOT = {
    Principle.JEFFREYS: "Jeffreys' rule",
    Principle.REFERENCE: "with one parameter, it is Jeffreys' rule",
}
_FOR_A_FACTOR = {
    Principle.INDEPENDENCE: "its own Jeffreys prior, with the others fixed",
    Principle.REFERENCE: "the part that involves this parameter",
}
_FOR_A_PRODUCT = {
    Principle.INDEPENDENCE: "the product",
    Principle.REFERENCE: "Berger-Bernardo, as the information factorises",
}


def narrate_prior(work: Work, prior: Prior) -> Derivation:
    """Continue a page on which the entries of the information have their names."""
    fisher = prior.fisher
    kernel = prior.kernel
    work = work.under(kernel.assumptions)
    blocks = [_write_determinant(work, fisher, block) for block in kernel.determinants]
    if kernel.factors:
        rule = Factors(*_write_factors(work, prior, blocks))
        reason = _FOR_A_PRODUCT[kernel.principle]
    else:
        rule = sp.sqrt(blocks[0])
        reason = _FOR_A_ROOT[kernel.principle]
    for n, least in prior.singular_counts.items():
        singular = Statement.of(n, "=", least)
        work.remark("The information is singular at ", singular, ", so this needs ", n > least, ".")

    work = work.under(prior.assumptions)
    headline = _write_prior(work, prior, rule, reason)
    title = phrase(_TITLES[kernel.principle], fisher.parameters, where(fisher.model))
    law = prior.law
    return Derivation(title, work, law.model.density, headline, law.model.variables, law)


def _write_determinant(work: Work, fisher: Information, determinant: Determinant) -> Shown:
    """Return it, named. That of a single entry needs no line."""
    start = determinant.start
    parameters = fisher.parameters[start:]
    if len(parameters) == 1:
        return named_entry(work, fisher, start, start)
    value = determinant.value
    name = named(f"det {information_letter(work)}", value, parameters)
    expansion = determinant.in_terms_of(partial(named_entry, work, fisher))
    if len(parameters) > _MOST_ROWS:
        work.audit(expansion, value)
        work.state(name, value)
        return name
    reason = phrase("of the block for ", parameters) if start else ()
    work.state(name, expansion, reason)
    if not is_unwieldy(value):
        work.then(value)
    return name


def _write_factors(work: Work, prior: Prior, blocks: list[Shown]) -> list[Shown]:
    """Each parameter's own factor, from the root that holds it. Return them, named."""
    fisher = prior.fisher
    principle = prior.kernel.principle
    if principle is Principle.REFERENCE:
        squares = [whole / rest for whole, rest in pairwise([*blocks, S.One])]
    else:
        squares = [named_entry(work, fisher, j, j) for j in range(len(fisher.parameters))]
    names = []
    for p, square, factor in zip(fisher.parameters, squares, prior.kernel.factors, strict=True):
        name = named(letter("gh", work), factor, [p])
        work.state(name, sp.sqrt(square), _FOR_A_FACTOR[principle], relation="∝", variables=(p,))
        work.then(factor, relation="∝", variables=(p,))
        names.append(name)
    return names


def _write_prior(work: Work, prior: Prior, rule: Expr, reason: str) -> Statement:
    """From the rule to the last sentence. Return the headline."""
    law = prior.law
    variables = law.model.variables
    kernel = prior.kernel.formula
    name = named(letter("gh", work), kernel, variables)
    work.state(name, rule, reason, relation="∝", variables=variables)
    if prior.mass is None:
        work.audit(rule, kernel, relation="∝", variables=variables)
        work.remark("Whether this prior is proper could not be decided.")
        return Statement.of(name, "∝", rule)
    work.then(kernel, relation=_relation_to_kernel(prior), variables=variables)
    if prior.proof:
        from symprior.verbs.common.steps.proofs import write_proof  # slow to import

        write_proof(work, prior.proof)
    elif prior.propriety is not None:
        write_integral(work, prior.mass, name, values=prior.propriety == S.true)
    density = law.model.density
    headline = Statement.of(name, "=" if law.model.normalised else "∝", density)
    audit_family(work, law)
    if law.model.normalised and not law.member:
        work.state(Shown(name.appearance, density), density, "normalised")
    _write_verdict(work, prior, headline)
    return headline


def _relation_to_kernel(prior: Prior) -> Relation:
    """A root equals the kernel if it had no constant to drop."""
    kernel = prior.kernel
    if kernel.factors:
        return "∝"
    (whole,) = kernel.determinants
    inside = prior.assumptions.domain.inside(*prior.fisher.parameters)
    if is_zero(whole.value - kernel.formula**2, inside):
        return "="
    return "∝"


def _write_verdict(work: Work, prior: Prior, headline: Statement) -> None:
    law = prior.law
    statement = headline
    if law.member:
        statement = distributed_as(law.member, law.model.variables)
    subject = phrase(statement)
    if size(statement.right) >= _LONG_DENSITY:
        subject = phrase(headline.left, " is as above")
    caveat: Phrase = ()
    if work.conditions != S.true:
        caveat = phrase(" The information is finite when ", work.conditions, ".")
    work.remark("So ", subject, _on_propriety(prior), caveat)


def _on_propriety(prior: Prior) -> Phrase:
    if prior.propriety is None:
        return (". Whether it is proper could not be decided.",)
    if prior.propriety == S.true:
        return (", a proper prior.",)
    if prior.propriety == S.false:
        return (", an improper prior.",)
    return phrase(", which is proper exactly when ", prior.propriety, ".")
