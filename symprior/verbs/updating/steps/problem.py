"""Opens the page with the likelihood and the prior as they were read, and what the data fix."""

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.conventions import Conventions
from symprior.core.model import Model
from symprior.core.nodes import Statement
from symprior.core.steps import Work, listed
from symprior.core.symbols import stem, symbol
from symprior.verbs.common.normalising import Normalisation
from symprior.verbs.common.steps.densities import (
    introduce_normalised,
    write_marginal,
    write_premise,
)
from symprior.verbs.common.steps.page import Narration, introduce
from symprior.verbs.common.steps.spellings import with_parts_named
from symprior.verbs.updating.problem import PriorRule, Problem

_ROLES = {PriorRule.JEFFREYS: "the Jeffreys prior", PriorRule.REFERENCE: "the reference prior"}


def open_page(
    problem: Problem, conventions: Conventions, normalisation: Normalisation | None = None
) -> Work:
    """A new page that states the problem. With a `normalisation` of the prior, it has that too."""
    preparation = problem.preparation
    model = preparation.model
    work = Work(model.domain, conventions)
    introduce(work, model, given=[p for p in model.parameters if p in problem.unknowns])
    write_premise(work, preparation.unit_mass)
    write_marginal(work, preparation.marginal)
    work = work.under(Assumptions(preparation.marginal.model.domain))
    role = "the prior"
    if derived := preparation.derived_prior:
        role = _ROLES[derived.rule]
        work.rest_on(derived.derivation)
    if normalisation:
        introduce_normalised(work, normalisation, "gh", given=(), role=role)
    else:
        prior = preparation.prior
        has_mass_one = prior.normalised or all(factor.is_named for factor in prior.factors)
        introduce(work, prior, "gh", given=(), role=role, relation="=" if has_mass_one else "∝")
    if problem.fixed:
        values = [Statement.of(x, "=", value) for x, value in problem.fixed.items()]
        work.remark("The data fix ", values, ".")
    return work.under(problem.assumptions)


def observed(problem: Problem) -> list[Symbol]:
    """What stands after the bar: y, for one value or for a whole sample."""
    return [symbol(stem(y)) for y in problem.model.variables]


def with_last_parts(page: Narration, problem: Problem) -> Narration:
    """The last part of a multinomial or a Dirichlet keeps the name that the user gave it."""
    parts = _last_parts(problem.model) | _last_parts(problem.prior)
    if not parts:
        return page

    def change(formula: Basic) -> Basic:
        return with_parts_named(formula, parts)

    work = page.work.aside()
    meanings = [Statement.of(name, "=", rest) for name, rest in parts.items()]
    work.remark("Here ", listed(meanings), ".")
    work.add(page.work, change)
    title = tuple(change(part) if isinstance(part, Basic) else part for part in page.title)
    return Narration(title, work, change(page.headline))


def _last_parts(model: Model) -> dict[Symbol, Expr]:
    parts = {}
    for factor in model.factors:
        if factor.last_part is not None and not factor.indices:
            whole = model.domain[factor.variables[0]].upper
            parts[factor.last_part] = whole - sp.Add(*factor.variables)
    return parts
