"""Reads the text of a family's entry into formulas and ranges."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sympy import Expr, Symbol

from symprior.core.ranges import Range
from symprior.core.symbols import symbol
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse

if TYPE_CHECKING:
    from symprior.families.family import Family

X = symbol("x")  # the variable of every entry


@dataclass(frozen=True)
class Parametrisation:
    """A set of keywords: their ranges, and the family's own parameters in terms of them."""

    ranges: dict[Symbol, Range]
    values: dict[Symbol, Expr]


def formula_in(text: str) -> Expr:
    (tree,) = parse(text)
    return Scope().formula(tree)


def values_in(text: str) -> list[tuple[Symbol, Expr]]:
    """The two sides of each equation."""
    scope = Scope()
    equations = [tree for tree in parse(text) if tree.is_equation]
    return [(scope.formula(tree.left), scope.formula(tree.right)) for tree in equations]


def _ranges_in(text: str) -> dict[Symbol, Range]:
    return dict(filter(None, map(Scope().ranged, parse(text))))


def support_of(family: Family) -> Range:
    first, *_ = family.ranges.split(";")
    return _ranges_in(first)[X]


def parametrisations_of(family: Family) -> tuple[Parametrisation, ...]:
    stated = _ranges_in(family.ranges)
    own = {p: stated[p] for p in map(symbol, family.parameters)}
    parametrisations = [Parametrisation(own, {})]
    for form in family.forms:
        values = dict(values_in(form))
        kept = {p: where for p, where in own.items() if p not in values}
        parametrisations.append(Parametrisation(kept | _ranges_in(form), values))
    return tuple(parametrisations)
