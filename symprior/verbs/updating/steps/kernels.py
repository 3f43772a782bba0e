"""Writes a posterior as a book does: its kernel is recognised, one unknown at a time.

The integrals that a family's name makes needless go to the check, and not onto the page.
"""

import re
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.nodes import Label, Shown, Statement, free
from symprior.core.steps import Phrase, Work, phrase
from symprior.families.members import Member
from symprior.families.variants import Change, variant_of
from symprior.verbs.common.naming import distributed_as
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.common.steps.rounding import (
    Rounding,
    rounding_of,
    shown_in_decimals,
    with_decimals,
)
from symprior.verbs.updating.likelihood.data import DataLikelihood
from symprior.verbs.updating.steps.problem import observed
from symprior.verbs.updating.update import Grounds, Update, separated

# The families that are not named after a person.
_COMMON_NOUNS = re.compile(
    r"(Beta|Prime|Binomial|Negative|Gamma|Inverse|Normal|Log|Half|Uniform|Exponential|Geometric"
    r"|Chi|Squared|Scaled|Logistic|Discrete|Generalized|Triangular)+"
)


def is_recognised(update: Update) -> bool:
    """Whether it has a family, or its first unknown has one given the others."""
    has_family = update.law.member is not None and not update.mixture
    is_chain = bool(update.conditionals) and update.conditionals[0] is not None
    is_plain = update.mass.grounds is Grounds.INTEGRAL and update.mass.propriety is None
    if not is_plain or has_family:
        return is_plain
    is_one_spread = len(update.problem.unknowns) == 1 and not update.mixture
    return update.mass.integral.closed and (is_chain or (is_one_spread and bool(_square(update))))


def _square(update: Update) -> Member | None:
    """The family of the last unknown's square."""
    if not update.mass.integral.stages:
        return None
    stage = update.mass.integral.stages[-1]
    variant = variant_of(
        stage.integrand, stage.x, stage.domain.assuming(update.assumptions.conditions)
    )
    if variant is None or variant.change is not Change.ROOT or variant.base.density is None:
        return None
    return variant.base


def rounding_for(update: Update) -> Rounding | None:
    """How the page rounds its numbers, if the data have decimals."""
    likelihood = update.likelihood
    if not (isinstance(likelihood, DataLikelihood) and update.conventions.decimals):
        return None
    members = filter(None, (update.law.member, *update.conditionals))
    values = [value for member in members for value in member.params.values()]
    spreads = (value.as_independent(*update.problem.unknowns)[0] for value in values)
    return rounding_of(spreads, [] if update.law.member else _curvatures(update))


def _curvatures(update: Update) -> list[Expr]:
    """The numbers that multiply the terms of the kernel's exponents."""
    exponents = [call.exp for call in update.kernel.formula.atoms(sp.exp)]
    terms = [term for exponent in exponents for term in sp.Add.make_args(exponent)]
    return [term.as_independent(*update.problem.unknowns)[0] for term in terms]


def law_of(member: Member, subject: list[Symbol], given: list[Basic], update: Update) -> Statement:
    rounding = rounding_for(update)
    if rounding is not None:
        member = replace(member, label=with_decimals(member.label, rounding))
    return distributed_as(member, subject, [*given, *observed(update.problem)])


def a_kernel_of(member: Member) -> str:
    """ "an inverse gamma kernel"."""
    words = " ".join(re.findall(r"[A-Z][a-z]*", member.name))
    if _COMMON_NOUNS.fullmatch(member.name):
        words = words.lower()
    return f"{'an' if words[0] in 'aeioAEIO' else 'a'} {words} kernel"


def write_recognition(work: Work, update: Update, label: Label) -> Phrase:
    """Return the sentence that names the last law. It is for the caller to end."""
    unknowns, integral = update.problem.unknowns, update.mass.integral
    if member := update.law.member:
        _audit_integral(work, update)
        return phrase(
            f"This is {a_kernel_of(member)}, so ", law_of(member, unknowns, [], update), "."
        )
    stages = integral.stages
    for k, (stage, member) in enumerate(zip(stages[:-1], update.conditionals, strict=False)):
        later = [each.x for each in stages[k + 1 :]]
        if member is None or (stages[k + 1].partial and len(later) > 1):
            _audit_integral(work, update)
            write_integral(
                work.under(update.kernel.assumptions), replace(integral, stages=stages[k:])
            )
            return ()
        law = law_of(member, [stage.x], _held_by(member, later), update)
        opening = phrase("As a function of ", stage.x, f" this is {a_kernel_of(member)}, so ")
        work.remark(opening, law, ". Integrate ", stage.x, " out.")
        _write_rest(work, update, label, k + 1)
    _audit_integral(work, update)
    return _last_law(work, update)


def _held_by(member: Member, symbols: list[Symbol]) -> list[Basic]:
    return [x for x in symbols if any(x in free(value) for value in member.params.values())]


def _audit_integral(work: Work, update: Update) -> None:
    unprinted = Work(work.domain, work.conventions).under(update.kernel.assumptions)
    write_integral(unprinted, update.mass.integral)
    work.audit_all(unprinted)


def _write_rest(work: Work, update: Update, label: Label, k: int) -> None:
    """The kernel that is left for stage k."""
    stages = update.mass.integral.stages
    stage = stages[k]
    rest = [x for x in update.problem.unknowns if x in [each.x for each in stages[k:]]]
    _, kernel = separated(stage.integrand, rest, stage.domain)
    work.state(
        Shown(Label.of(label.name, rest, label.given), stage.integrand),
        as_shown(kernel, update),
        in_words(stages[k - 1].result.method),
        relation="∝",
        variables=tuple(rest),
        domain=stage.domain,
    )


def as_shown(formula: Expr, update: Update) -> Expr:
    rounding = rounding_for(update)
    return formula if rounding is None else shown_in_decimals(formula, rounding)


def _last_law(work: Work, update: Update) -> Phrase:
    """Of a spread, it is the square that has a family."""
    stage = update.mass.integral.stages[-1]
    member = update.conditionals[-1] if update.conditionals else None
    x = subject = stage.x
    if member is None:
        domain = stage.domain.assuming(update.assumptions.conditions)
        member, subject = _square(update), x**2
        if member is None or member.density is None:
            return ()
        density = x * member.density.xreplace({x: x**2})
        there = work.under(update.assumptions.on(domain))
        there.audit(stage.integrand, density, "its square", relation="∝", variables=(x,))
    return phrase("So ", law_of(member, [subject], [], update), ".")
