"""Which variables of a likelihood are observed. The others are integrated out."""

from dataclasses import replace
from typing import Any

from sympy import Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.iterated import iterated
from symprior.core.errors import NotationError
from symprior.core.expressions import substitute
from symprior.core.model import Factor, Model
from symprior.core.nodes import named
from symprior.core.steps import Work, phrase
from symprior.core.symbols import fresh, stem
from symprior.data.sources import names_in
from symprior.verbs.common.running import chosen, letter


def observed_names(model: Model, observed: Any, data: Any) -> Any:
    """`observed`, or else what the data name, if one variable is an argument of another."""
    arguments = [
        x
        for statement in model.statements
        for x in model.variables
        if statement.args[2].has(x) and not statement.args[0].has(x)
    ]
    if observed is not None or not arguments:
        return observed
    stems = list(map(stem, model.variables))
    columns = [] if data is None else names_in(data, stems) or []
    if found := [name for name in stems if name in columns]:
        return found
    outer = ", ".join(stem(x) for x in model.variables if x not in arguments)
    raise NotationError(
        f"{stem(arguments[0])} is an argument of another variable, so it may be latent or "
        f"observed. Pass observed='{outer}' or observed='{', '.join(stems)}', or name the data."
    )


def without_latent(model: Model, observed: Any, work: Work) -> Model:
    """The density of the observed variables alone. `model` must have mass 1."""
    if observed is None:
        return model
    seen = chosen(observed, list(model.variables), "observed", "variable")
    latent = [x for x in model.variables if x not in seen]
    if not latent:
        return model
    seen = [x for x in model.variables if x in seen]
    domain = innermost(latent, seen, work.domain)[0]
    # Each observation has its own latent value, which as a variable of integration has no index.
    names: dict[Symbol, Symbol] = {}
    for x in latent:
        names[x] = fresh([stem(x)], {*domain.ranges, *names.values()} - {x})
    ranges = {names.get(x, x): where.substitute(names) for x, where in domain.ranges.items()}
    work.domain = domain = replace(domain, ranges=ranges)
    joint = Model.of(tuple(names.values()), substitute(model.density, names), domain.inside(*seen))
    found = iterated(joint.density, list(joint.variables), joint.domain, exists=True)
    density, whole = tidy(found.value, joint.domain), joint.total(joint.density)
    shown = named(letter("f", work), whole, seen, model.parameters)
    work.state(shown, whole, phrase(list(joint.variables), " integrated out"), domain=joint.domain)
    work.then(density)
    return replace(model, factors=(Factor(tuple(seen), density, model.statements),), domain=domain)
