"""Gives a derived density its family, and has the check confirm the name."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import flat, powers, separate
from symprior.calculus.algebra.recurrences import is_zero
from symprior.core.model import Model
from symprior.core.nodes import Label, Statement, free
from symprior.core.steps import Work
from symprior.families.recognition import Member, recognise
from symprior.notation.laws import dirichlet_density
from symprior.results.distribution import Distribution


def identify(model: Model, work: Work, prefer: Sequence[str | None] = ()) -> Distribution:
    """The distribution of a model of mass 1."""
    (x, *others), domain = model.variables, model.domain
    found = (
        _dirichlet(model)
        if others
        else recognise(model.density, x, domain, prefer, work.conventions)
    )
    if found:
        work.audit(found.density, model.density, "the density of ", found.label, domain=domain)
        statement = Statement.of(subject(model.variables), "~", found.label)
        model = model.stated_as(statement, family=found.name)
    return Distribution(model, work.conditions, found)


def subject(variables: Sequence[Symbol], given: Sequence[Symbol] = ()) -> Expr | Statement:
    """What stands before '~'."""
    left = variables[0] if len(variables) == 1 else Label.of("", variables)
    return Statement.of(left, "|", sp.Tuple(*given)) if given else left


def _dirichlet(model: Model) -> Member | None:
    variables, domain = model.nested, model.domain
    parts = [*variables, 1 - sp.Add(*variables)]
    simplex = all(
        domain[x].lower == 0 and is_zero(domain[x].upper - 1 + sp.Add(*variables[:k]), domain)
        for k, x in enumerate(variables)
        if not domain[x].upper.is_infinite
    )
    exponents = separate(powers(model.density, domain.inside(*variables)), variables)[1].exponents
    if (
        not simplex
        or any(domain[x].integer or domain[x].upper.is_infinite for x in variables)
        or not set(exponents) <= set(parts)
    ):
        return None
    shapes = [flat(exponents.get(part, S.Zero) + 1, domain) for part in parts]
    if any(free(a) & set(variables) for a in shapes):
        return None
    return Member(
        "Dirichlet",
        {f"alpha{k}": a for k, a in enumerate(shapes, 1)},
        Label.of("Dirichlet", shapes),
        dirichlet_density(parts, shapes),
    )


def mixture(components: list[tuple[Expr, Member]]) -> Member:
    params: dict[str, Expr] = {}
    for k, (weight, part) in enumerate(components, 1):
        params |= {
            f"weight{k}": weight,
            **{f"{name}{k}": value for name, value in part.params.items()},
        }
    label = Label.of(
        "Mixture", [item for weight, part in components for item in (weight, part.label)]
    )
    return Member(
        "Mixture", params, label, sp.Add(*(weight * part.density for weight, part in components))
    )
