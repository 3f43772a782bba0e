"""Reads two densities of the same variables.

They share their parameters, but each has its own support. So the second is read with primes on its
variables, and then moves to a domain of its own, where they have the first one's names.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Symbol

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.symbols import is_indexed
from symprior.notation.models import Reading
from symprior.notation.names import PRIME, primed
from symprior.syntax.spelling import symbol_spelt
from symprior.verbs.common.arguments import Source, text_or_model


def read_rivals(first: Source, second: Source) -> tuple[Model, Model]:
    sources = [text_or_model(first), text_or_model(second)]
    earlier = [source for source in sources if isinstance(source, Model)]
    _require_same_statistics(earlier)
    if isinstance(sources[1], Model):
        names = {x: symbol_spelt(primed(x.name)) for x in sources[1].variables}
        sources[1] = _moved(sources[1], names)
    try:
        reading = Reading(sources, rivals=True)
    except NotationError as error:
        raise NotationError(str(error).replace(PRIME, "")) from None
    p, q = reading.models
    _require_matching_names(p, q, is_strict=bool(earlier))
    names = counterparts(p.variables, q.variables)
    roots = reading.conventions.squares  # σ stays unprimed in a density of σ²
    require_apart(p.variables, [x for x in q.parameters if x not in roots], p.parameters, names)
    return apart(p, q, names, _within_earlier_ranges(reading.domain, earlier))


def apart(p: Model, q: Model, names: dict[Symbol, Symbol], domain: Domain) -> tuple[Model, Model]:
    """Each on a domain of its own, where q's variables have these names."""
    own = _without(domain, q.variables)
    names = {x: unprimed(x) for x in _names_in(q) if PRIME in x.name} | names
    return replace(p, domain=own), _moved(replace(q, domain=_without(domain, p.variables)), names)


def unprimed(x: Symbol) -> Symbol:
    return symbol_spelt(x.name.replace(PRIME, ""))


def _require_matching_names(p: Model, q: Model, is_strict: bool) -> None:
    """Two texts may use wholly different names. A result's name means something: σ is not σ²."""
    if set(map(unprimed, q.variables)) == set(p.variables):
        return
    own, theirs = (set(map(unprimed, _names_in(model))) for model in (p, q))
    if own == theirs:
        raise NotationError("List the parts of the whole in the same order in both densities.")
    if is_strict or own & theirs:
        first, second = (", ".join(sorted(map(str, names))) for names in (own, theirs))
        raise NotationError(
            f"The first density is of {first}, and the second is of {second}. Give both the same "
            "variables, with transform if need be."
        )


def _names_in(model: Model) -> set[Symbol]:
    """With the last part of a Dirichlet or a multinomial, which is no free variable."""
    subjects = sp.Tuple(*(statement.left for statement in model.statements))
    return {*model.variables, *(x for x in subjects.atoms(Symbol) if x not in model.parameters)}


def counterparts(first: Sequence[Symbol], second: Sequence[Symbol]) -> dict[Symbol, Symbol]:
    """The first density's variable for each of the second's: by name, or else by place."""
    if len(first) != len(second):
        raise NotationError(
            f"The first density has {len(first)} free variables and the second has {len(second)}. "
            "They must be of the same ones."
        )
    if set(map(unprimed, second)) == set(first):
        return {x: unprimed(x) for x in second}
    if list(map(is_indexed, first)) != list(map(is_indexed, second)):
        raise NotationError("One density is of a sample and the other is not. Write them alike.")
    return dict(zip(second, first, strict=True))


def require_apart(
    variables: Sequence[Symbol],
    in_second: Sequence[Symbol],
    in_first: Sequence[Symbol],
    names: dict[Symbol, Symbol],
) -> None:
    """No variable of one density may be a parameter of the other."""
    shared = [x for x in variables if x in in_second] + [
        x for x in map(unprimed, names) if x in in_first
    ]
    if shared:
        raise NotationError(
            f"{shared[0]} is the variable of one density and a parameter of the other. Give both "
            "the same variable."
        )


def _require_same_statistics(earlier: list[Model]) -> None:
    first, *others = [m.domain.definitions for m in earlier if m.domain.definitions] or [{}]
    if any(other != first for other in others):
        raise NotationError("The two results rest on different symbolic statistics. Pass data.")


def _within_earlier_ranges(domain: Domain, earlier: list[Model]) -> Domain:
    """A parameter of two results must lie in the ranges of both."""
    for model in earlier[1:]:
        for theta in model.parameters:
            domain = domain.assuming(sp.And(*model.domain[theta].conditions(theta)))
    return domain


def _without(domain: Domain, variables: Sequence[Symbol]) -> Domain:
    facts = tuple(fact for fact in domain.facts if free(fact[0]).isdisjoint(variables))
    return replace(domain.without(variables), facts=facts)


def _moved(model: Model, names: dict[Symbol, Symbol]) -> Model:
    domain = model.domain
    ranges = {names.get(x, x): where.substitute(names) for x, where in domain.ranges.items()}
    facts = tuple((substitute(fact, names), signs) for fact, signs in domain.facts)
    return replace(model.renamed(names), domain=replace(domain, ranges=ranges, facts=facts))
