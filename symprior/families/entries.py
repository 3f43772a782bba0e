"""Reads the text of a family's entry into formulas and ranges."""

from collections.abc import Iterable

from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.ranges import Range, range_with
from symprior.core.records import record
from symprior.core.signs import as_mask
from symprior.core.symbols import symbol
from symprior.families.cut_offs import Form, trimmed
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse

X = symbol("x")  # the variable of every entry


@record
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


def support_of(ranges: str) -> Range:
    first, *_ = ranges.split(";")
    return _ranges_in(first)[X]


def forms_by_sign(
    formula: Expr, support: Range, ranges: dict[Symbol, Range], shape: str
) -> dict[int, Form]:
    forms = {}
    for sign in (1, -1, 0):
        domain = Domain({X: support, **ranges, symbol(shape): range_with(as_mask(sign))})
        forms[sign] = trimmed(formula, X, domain)
    return forms


def parametrisations_of(
    parameters: Iterable[str], ranges: str, forms: Iterable[str]
) -> tuple[Parametrisation, ...]:
    stated = _ranges_in(ranges)
    own = {p: stated[p] for p in map(symbol, parameters)}
    parametrisations = [Parametrisation(own, {})]
    for form in forms:
        values = dict(values_in(form))
        kept = {p: where for p, where in own.items() if p not in values}
        parametrisations.append(Parametrisation(kept | _ranges_in(form), values))
    return tuple(parametrisations)
