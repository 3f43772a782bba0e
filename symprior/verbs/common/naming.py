"""Gives a derived density its family.

A distribution keeps its name, as in p ~ Beta(2, 3), for the title of any later derivation that
starts from it. So this module builds labels, as no other mathematics does.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.assumptions import Assumptions
from symprior.core.conventions import Conventions
from symprior.core.model import Model
from symprior.core.nodes import Label, Shown, Statement
from symprior.families.members import Member
from symprior.families.mixtures import mixture
from symprior.families.recognition import recognise_model
from symprior.results.distribution import Distribution


def identify(
    model: Model, conditions: Boolean, conventions: Conventions, prefer: Sequence[str | None] = ()
) -> Distribution:
    """The distribution of a model of mass 1. The page must `audit_family` of it."""
    member = recognise_model(model, prefer, conventions)
    if member:
        model = model.stated_as(distributed_as(member, model.variables), family=member.name)
    return Distribution(model, conditions, member)


def mixture_law(
    x: Symbol,
    components: Sequence[tuple[Expr, Member]],
    assumptions: Assumptions,
    *,
    names_weights: bool = False,
) -> Distribution:
    """A mixture for x. With `names_weights`, its name has W₁, W₂, ... for long weights."""
    member = mixture(components)
    if names_weights:
        short = [
            (weight if weight.is_Rational else named_weight(k, weight), part)
            for k, (weight, part) in enumerate(components, 1)
        ]
        member = replace(mixture(short), density=member.density)
    model = Model.of((x,), member.density, assumptions.domain, normalised=True)
    stated = model.stated_as(distributed_as(member, (x,)))
    return Distribution(stated, assumptions.conditions, member)


def named_weight(k: int, weight: Expr) -> Shown:
    return Shown(Label.of("W", below=[sp.Integer(k)]), weight)


def distributed_as(
    member: Member, variables: Sequence[Symbol], given: Sequence[Basic] = ()
) -> Statement:
    """variables | given ~ member."""
    subject = variables[0] if len(variables) == 1 else Label.of("", variables)
    if given:
        subject = Statement.of(subject, "|", sp.Tuple(*given))
    return Statement.of(subject, "~", member.label)
