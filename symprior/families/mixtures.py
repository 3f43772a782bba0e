"""Mixtures: Σ wⱼ fⱼ(x), where each fⱼ is 0 outside its own support, and Σ wⱼ = 1.

The support is the least range that holds those of the components. Among continuous components, a
point mass is an atom of that range. The value at an atom is the whole mass there, so only the
components that have mass at that point count, and their densities do not.

    mixture_support, mixture_density   from the components to the distribution
    mixture                            the Member for components that have been recognised
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.equations.pieces import smooth_pieces
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Label
from symprior.core.ranges import Range
from symprior.families.members import Member
from symprior.families.recognition import recognise

_NAME = "Mixture"


class Term(NamedTuple):
    """One term of a mixture."""

    density: Expr  # times its weight
    support: Range


def mixture_support(supports: Sequence[Range]) -> Range:
    integer = _is_discrete(supports)
    atoms: list[Expr] = []
    if not integer:
        for where in supports:
            atoms += [where.lower] if where.is_point else where.atoms
    return Range(
        sp.Min(*(where.lower for where in supports)),
        sp.Max(*(where.upper for where in supports)),
        integer,
        lower_closed=any(where.lower_closed for where in supports),
        upper_closed=any(where.upper_closed for where in supports),
        atoms=tuple(dict.fromkeys(atoms)),
    )


def _is_discrete(supports: Sequence[Range]) -> bool:
    """A point is of the kind of the other components."""
    kinds = {where.integer for where in supports if not where.is_point}
    if len(kinds) > 1:
        raise NotationError("A mixture cannot hold both a continuous and a whole-number family.")
    are_points_whole = all(where.lower.is_Integer for where in supports if where.is_point)
    if not kinds:
        return are_points_whole
    (integer,) = kinds
    if integer and not are_points_whole:
        raise NotationError("The points of a discrete mixture must be whole numbers.")
    return integer


def mixture_density(terms: Sequence[Term], x: Symbol, support: Range, domain: Domain) -> Expr:
    terms = [_extended(term, x, domain) for term in terms]
    points = support.atoms or [term.support.lower for term in terms if term.support.is_point]
    masses = [(_mass_at(p, terms, x, domain), sp.Eq(x, p)) for p in dict.fromkeys(points)]
    spread = sp.Add(*(term.density for term in terms if not term.support.is_point))
    if not support.integer and spread.has(sp.Piecewise):
        with suppress(UndecidedError):  # the order of the ends may depend on the parameters
            inside = domain.with_ranges({x: support.interior})
            *first, (_, last) = smooth_pieces(spread, x, inside)
            cases = [(f, x < piece.upper) for piece, f in first]
            return sp.Piecewise(*masses, *cases, (last, True))
    return _flattened(sp.Piecewise(*masses, (spread, True)), domain.with_ranges({x: support}))


def _extended(term: Term, x: Symbol, domain: Domain) -> Term:
    """With the value 0 outside its support."""
    where = term.support
    inside = sp.Eq(x, where.lower) if where.is_point else sp.And(*where.conditions(x))
    if domain.inside(x).truth(inside):
        return term
    return Term(sp.Piecewise((term.density, inside), (0, True)), where)


def _mass_at(point: Expr, terms: Sequence[Term], x: Symbol, domain: Domain) -> Expr:
    masses = []
    for density, where in terms:
        has_mass = where.integer or sp.Or(*(sp.Eq(point, atom) for atom in where.atoms))
        masses.append(sp.Piecewise((density, has_mass), (0, True)))
    return without_kinks(substitute(sp.Add(*masses), {x: point}), domain)


def _flattened(density: Expr, domain: Domain) -> Expr:
    """One list of cases, without those that cannot arise."""
    if len(density.atoms(sp.Piecewise)) < 2:
        return density
    cases = []
    earlier = S.false
    for value, test in sp.piecewise_fold(density).args:
        if simplest(test & ~earlier, domain) != S.false:
            cases.append((value, test))
        earlier |= test
    *first, (last, _) = cases
    return sp.Piecewise(*first, (last, True))


def mixture_label(components: Sequence[tuple[Expr, Label]]) -> Label:
    """Mixture(w, F, 1 - w, G)."""
    return Label.of(_NAME, [item for component in components for item in component])


def mixture(components: Sequence[tuple[Expr, Member]]) -> Member:
    """The mixture of some members, each with its weight."""
    params: dict[str, Expr] = {}
    for k, (weight, part) in enumerate(components, 1):
        params[f"weight{k}"] = weight
        params |= {f"{name}{k}": value for name, value in part.params.items()}
    label = mixture_label([(weight, part.label) for weight, part in components])
    density = sp.Add(*(weight * part.density for weight, part in components))
    return Member(_NAME, params, label, density)


def place_in_mixture(term: Expr, model: Model) -> int:
    """Where a term of the density stood in Mixture(...). Only the statement keeps that order."""
    if not model.statements:
        return 0
    label = model.statements[0].right
    if not isinstance(label, Label) or label.name != _NAME:
        return 0
    weights = label.arguments[::2]
    parts = label.arguments[1::2]
    for k, (weight, part) in enumerate(zip(weights, parts, strict=True)):
        member = recognise(term, model.variables[0], model.domain, (part.name,))
        if member and tuple(member.params.values()) == part.arguments and weight != 0:
            return k
    return len(parts)
