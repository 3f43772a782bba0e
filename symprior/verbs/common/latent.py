"""Tells the observed variables y of a likelihood from the latent ones z, and integrates those out.

    f(y | θ) = ∫ f(y, z | θ) dz

The joint density has mass 1, so the integral is finite for almost all y, with no argument.
"""

from dataclasses import replace
from typing import Any

from sympy import Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.iterated import iterated
from symprior.core.building import substitute
from symprior.core.errors import NotationError
from symprior.core.model import Factor, Model
from symprior.core.records import record
from symprior.core.symbols import fresh, stem
from symprior.verbs.common.arguments import chosen


@record
class Marginal:
    original: Model
    model: Model  # of the observed variables alone
    integrand: Model | None  # the joint density as one of the latent variables, if there are any


def observed_names(model: Model, observed: Any, data: Any) -> Any:
    """`observed`, or else what the data name, if one variable is an argument of another."""
    from symprior.data.reading.sources import names_in

    parents = [x for factor in model.factors for x in model.parents(factor)]
    if observed is not None or not parents:
        return observed
    stems = list(map(stem, model.variables))
    if data is not None:
        columns = names_in(data, stems) or []
        if in_the_data := [name for name in stems if name in columns]:
            return in_the_data
    leaves = ", ".join(stem(x) for x in model.variables if x not in parents)
    raise NotationError(
        f"{stem(parents[0])} is an argument of another variable, so it may be latent or "
        f"observed. Pass observed='{leaves}' or observed='{', '.join(stems)}', or name the data."
    )


def without_latent(model: Model, observed: Any) -> Marginal:
    """The density of the variables that `observed` names. `model` must have mass 1."""
    latent = _latent(model, observed)
    if not latent:
        return Marginal(model, model, None)
    seen = [x for x in model.variables if x not in latent]
    domain, _ = innermost(latent, seen, model.domain)
    # Each observation has its own latent value, which as a variable of integration has no index.
    names: dict[Symbol, Symbol] = {}
    for x in latent:
        names[x] = fresh([stem(x)], {*domain.ranges, *names.values()} - {x})
    ranges = {names.get(x, x): where.substitute(names) for x, where in domain.ranges.items()}
    domain = replace(domain, ranges=ranges)
    joint = Model.of(tuple(names.values()), substitute(model.density, names), domain.inside(*seen))
    integral = iterated(joint.density, list(joint.variables), joint.domain, exists=True)
    factor = Factor(tuple(seen), tidy(integral.value, joint.domain), model.statements)
    return Marginal(model, replace(model, factors=(factor,), domain=domain), joint)


def _latent(model: Model, observed: Any) -> list[Symbol]:
    if observed is None:
        return []
    seen = chosen(observed, model.variables, "observed", "variable")
    return [x for x in model.variables if x not in seen]
