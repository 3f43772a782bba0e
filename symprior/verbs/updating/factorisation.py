"""Reads a joint posterior as a chain of named conditionals.

Integrating out θ₁ and then θ₂ passes through g(θ₁, θ₂ | y) = g(θ₁ | θ₂, y) g(θ₂ | y). Where θ₁
depends on θ₂, the marginal g(θ₁ | y) is worth naming too, and the pair may have a joint family.
"""

from sympy import Symbol

from symprior.core.nodes import free
from symprior.core.records import record
from symprior.families.joint import normal_gamma
from symprior.families.members import Member
from symprior.results.distribution import Distribution
from symprior.verbs.updating.update import Update


@record
class Conditional:
    variable: Symbol
    given: tuple[Symbol, ...]  # the unknowns that its family's arguments hold
    member: Member


@record
class Factorisation:
    conditionals: tuple[Conditional, ...]  # those that have a family
    marginal: Distribution | None = None  # of the first of two unknowns
    joint: Member | None = None


def factorise(update: Update) -> Factorisation:
    """Empty unless the posterior is joint, and has no family as a whole."""
    integral = update.mass.integral
    order = [stage.x for stage in integral.stages]
    conditionals = tuple(
        Conditional(order[k], _held_by(member, order[k + 1 :]), member)
        for k, member in enumerate(update.conditionals)
        if member
    )
    if len(update.conditionals) != 2 or not integral.closed:
        return Factorisation(conditionals)
    first, second = order
    inner, outer = update.conditionals
    if inner is None or not _held_by(inner, [second]):
        return Factorisation(conditionals)
    marginal = update.law.marginal(first.name)
    if outer is None:
        return Factorisation(conditionals, marginal)
    joint = normal_gamma(inner, outer, second, update.assumptions.domain)
    return Factorisation(conditionals, marginal, joint)


def _held_by(member: Member, symbols: list[Symbol]) -> tuple[Symbol, ...]:
    return tuple(x for x in symbols if any(x in free(value) for value in member.params.values()))
