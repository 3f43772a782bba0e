"""Writes the page of a change of variables."""

import sympy as sp
from sympy import Expr, S

from symprior.core.assumptions import Assumptions
from symprior.core.nodes import Label, Statement
from symprior.core.steps import Phrase, Work, phrase
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.densities import audit_family, introduce_normalised
from symprior.verbs.common.steps.page import Narration, introduce, letter, where
from symprior.verbs.transforms.change import Transformation
from symprior.verbs.transforms.one_variable import SingleChange
from symprior.verbs.transforms.several_variables import JointChange
from symprior.verbs.transforms.steps.one_variable import write_single_change
from symprior.verbs.transforms.steps.several_variables import write_joint_change
from symprior.verbs.transforms.steps.whole_numbers import printed_masses, write_moved_masses
from symprior.verbs.transforms.whole_numbers import MovedMasses


def narrate_transform(result: Transformation) -> Narration:
    original = result.original
    work = Work(original.domain, original.conventions)
    if result.normalisation:
        old = introduce_normalised(work, result.normalisation, given=())
    else:
        old = introduce(work, original, given=())
    name = letter("gh", work)
    work = write_change(work, result, old.appearance.name, name)
    equations = [Statement.of(y, "=", g) for y, g in result.maps.items()]
    title = phrase("Density of ", equations, where(original))
    return Narration(title, work, headline_of(result, name))


def write_change(work: Work, result: Transformation, old: str, new: str) -> Work:
    """From the density with the letter `old` to the `new`. Return the writer that it ends with."""
    change = result.change
    work.add_variables(result.maps)
    if isinstance(change, SingleChange):
        write_single_change(work, change, old, new)
    elif isinstance(change, JointChange):
        write_joint_change(work, change, old, new)
    else:
        write_moved_masses(work, change, new)
    assumptions = result.assumptions
    work = work.under(Assumptions(assumptions.domain, work.conditions & assumptions.conditions))
    _write_conclusion(work, result)
    return work


def headline_of(result: Transformation, name: str) -> Statement:
    sign = "=" if result.law.model.normalised else "∝"
    return Statement.of(Label.of(name, result.maps), sign, printed_density(result))


def printed_density(result: Transformation) -> Expr:
    """The new density, with its value, in the form in which every page prints it."""
    if isinstance(result.change, MovedMasses):
        return printed_masses(result.change)
    return result.law.model.density


def _write_conclusion(work: Work, result: Transformation) -> None:
    audit_family(work, result.law)
    if result.marginals:
        product = sp.Mul(*(member.density for member in result.marginals))
        work.audit(product, result.law.model.density, "the product of the marginals")
    sentences = [_law(result)]
    if result.propriety is None:
        sentences.append(phrase(" Whether it is proper could not be decided."))
    elif result.propriety == S.false:
        sentences.append(phrase(" It is improper, as the old density is."))
    if work.conditions != S.true:
        sentences.append(phrase(" This needs ", work.conditions, "."))
    work.remark(*sentences)


def _law(result: Transformation) -> Phrase:
    """A sentence that names the family, or else the support."""
    model = result.law.model
    if result.law.member:
        return phrase("So ", distributed_as(result.law.member, model.variables), ".")
    if result.marginals:
        pairs = zip(model.variables, result.marginals, strict=True)
        laws = [distributed_as(member, [y]) for y, member in pairs]
        return phrase("So ", laws, ", independently.")
    if model.image_of:
        ((y, g),) = result.maps.items()
        return phrase("The support is ", Statement.of(y, "=", g), ".")
    return phrase("The support is ", [model.domain[y].shown(y) for y in model.variables], ".")
