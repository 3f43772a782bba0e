"""All that the updates know of particular families, by name."""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import flat, powers, separate
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Label, Statement, free
from symprior.families.recognition import Member, recognise
from symprior.notation.laws import dirichlet_density
from symprior.results.distribution import COMMON

# What a predictive usually is, and is called, even where a rarer family fits too.
COMMON_PREDICTIVES = (*COMMON, "Lomax")

# Their variables split a whole, so the data may also give the last part.
SPLITTING_A_WHOLE = ("Multinomial", "Dirichlet")


def dirichlet(model: Model) -> Member | None:
    """A joint density as a Dirichlet, if it is a product of powers of the parts of a simplex."""
    variables = model.nested
    domain = model.domain
    if not _is_simplex(variables, domain):
        return None
    parts = [*variables, 1 - sp.Add(*variables)]
    _, kernel = separate(powers(model.density, domain.inside(*variables)), variables)
    if not set(kernel.exponents) <= set(parts):
        return None
    shapes = [flat(kernel.exponents.get(part, S.Zero) + 1, domain) for part in parts]
    if any(free(a) & set(variables) for a in shapes):
        return None
    params = {f"alpha{k}": a for k, a in enumerate(shapes, 1)}
    label = Label.of("Dirichlet", shapes)
    return Member("Dirichlet", params, label, dirichlet_density(parts, shapes))


def _is_simplex(variables: list[Symbol], domain: Domain) -> bool:
    """Whether each variable runs from 0 to what the earlier ones leave of 1."""
    for k, x in enumerate(variables):
        where = domain[x]
        if where.integer or where.lower != 0 or where.upper.is_infinite:
            return False
        if not is_zero(where.upper - 1 + sp.Add(*variables[:k]), domain):
            return False
    return True


def normal_gamma(inner: Member, outer: Member, x: Symbol, domain: Domain) -> Member | None:
    """The joint family of a normal and its precision or variance x, which has the law `outer`."""
    if inner.name != "Normal" or outer.name not in ("Gamma", "InverseGamma"):
        return None
    variance = 1 / x if outer.name == "Gamma" else x
    count = tidy(variance / inner.params["sd"] ** 2, domain)
    params = {"mean": inner.params["mean"], "n": count, **outer.params}
    if any(x in free(value) for value in params.values()):
        return None
    name = "Normal" + outer.name
    return Member(name, params, Label.of(name, params.values()))


def mixture(components: Sequence[tuple[Expr, Member]]) -> Member:
    """The mixture of some members, each with its weight."""
    params: dict[str, Expr] = {}
    for k, (weight, part) in enumerate(components, 1):
        params[f"weight{k}"] = weight
        params |= {f"{name}{k}": value for name, value in part.params.items()}
    arguments = [item for weight, part in components for item in (weight, part.label)]
    density = sp.Add(*(weight * part.density for weight, part in components))
    return Member("Mixture", params, Label.of("Mixture", arguments), density)


def place_in_mixture(term: Expr, model: Model) -> int:
    """Where a term of the density stood in Mixture(...). Only the statement keeps that order."""
    if not model.statements:
        return 0
    label = model.statements[0].right
    if not isinstance(label, Label) or label.name != "Mixture":
        return 0
    weights = label.arguments[::2]
    parts = label.arguments[1::2]
    for k, (weight, part) in enumerate(zip(weights, parts, strict=True)):
        member = recognise(term, model.variables[0], model.domain, (part.name,))
        if member and tuple(member.params.values()) == part.arguments and weight != 0:
            return k
    return len(parts)


def censoring_events(model: Model) -> list[Symbol]:
    """The symbol of each Censored(..., event=status). Only the statement tells it from others."""
    keywords = sp.Tuple(*model.statements).atoms(Statement)
    return [keyword.right for keyword in keywords if keyword.left == Label.of("event")]
