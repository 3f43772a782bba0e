"""The arguments of the families of several variables or classes."""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.core.domain import Domain
from symprior.core.nodes import Label
from symprior.core.ranges import COUNTS, POSITIVE_REALS, Range
from symprior.core.typed_form import typed
from symprior.families.joint import (
    BIVARIATE_NORMAL_RANGES,
    bivariate_normal_density,
    categorical_density,
    dirichlet_density,
    multinomial_density,
    parts_of,
    simplex,
)
from symprior.notation.calls import FamilyCall, Need, needs_of_shares
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree

_MOST_CLASSES = 8


def read_categorical(call: Tree, x: Symbol, scope: Scope) -> FamilyCall:
    needs = _probabilities(_vector(call.parts), call, scope)
    chances = [need.value for need in needs]
    support = Range(S.One, sp.Integer(len(chances)), integer=True)
    label = Label.of("Categorical", chances)
    return FamilyCall(label, {x: support}, lambda _: categorical_density(x, chances), needs)


def read_multinomial(call: Tree, variables: list[Symbol], scope: Scope) -> FamilyCall:
    needs = _probabilities(_vector(call.parts[1:]), call, scope)
    chances = [need.value for need in needs]
    n = scope.formula(call.parts[0])
    kept = _without_last_part(variables, len(chances), n, call, scope)
    label = Label.of("Multinomial", [n, *chances])
    return FamilyCall(
        label,
        simplex(n, kept, integer=True),
        lambda _: multinomial_density(parts_of(n, kept), n, chances),
        [Need(n, COUNTS, call.parts[0]), *needs],
        label.name,
    )


def read_dirichlet(call: Tree, variables: list[Symbol], scope: Scope) -> FamilyCall:
    needs = [Need(scope.formula(tree), POSITIVE_REALS, tree) for tree in _vector(call.parts)]
    _require_classes(len(needs), "Dirichlet", call)
    shapes = [need.value for need in needs]
    kept = _without_last_part(variables, len(shapes), S.One, call, scope)
    label = Label.of("Dirichlet", shapes)
    return FamilyCall(
        label,
        simplex(S.One, kept),
        lambda _: dirichlet_density(parts_of(S.One, kept), shapes),
        needs,
        label.name,
    )


def read_bivariate_normal(call: Tree, variables: list[Symbol], scope: Scope) -> FamilyCall:
    if len(variables) != 2 or len(call.parts) != len(BIVARIATE_NORMAL_RANGES):
        raise call.error("Write (x, y) ~ BivariateNormal(mean1, mean2, sd1, sd2, correlation).")
    _, _, *spreads, _ = call.parts
    for spread in spreads:
        if spread.is_square:
            raise spread.error("BivariateNormal takes standard deviations here, and not variances.")
    needs = [
        Need(scope.formula(tree), where, tree)
        for tree, where in zip(call.parts, BIVARIATE_NORMAL_RANGES, strict=True)
    ]
    values = [need.value for need in needs]
    x, y = variables
    return FamilyCall(
        Label.of("BivariateNormal", values),
        {x: Range(), y: Range()},
        lambda _: bivariate_normal_density(x, y, values),
        needs,
    )


def _vector(parts: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """The items of a vector, which may be given one by one or in brackets."""
    if len(parts) == 1:
        return parts[0].items
    return parts


def _require_classes(count: int, name: str, call: Tree) -> None:
    if not 2 <= count <= _MOST_CLASSES:
        hint = "" if name == "Categorical" else " For a vector, state its space, as in 'p in R^K'."
        raise call.error(f"{name} takes from 2 to {_MOST_CLASSES} classes.{hint}")


def _probabilities(trees: tuple[Tree, ...], call: Tree, scope: Scope) -> list[Need]:
    """If the last is a symbol of its own, it is defined as what the others leave."""
    _require_classes(len(trees), call.value, call)
    *first, last = map(scope.formula, trees)
    rest = 1 - sp.Add(*first)
    if last.is_Symbol and last not in rest.free_symbols:
        scope.definitions[last.name] = rest
        last = rest
    elif not is_zero(last - rest, Domain()):
        raise trees[-1].error(
            f"The probabilities must add up to 1, so the last must be {typed(rest)}."
        )
    return needs_of_shares([*first, last], trees)


def _without_last_part(
    variables: list[Symbol], classes: int, whole: Expr, call: Tree, scope: Scope
) -> list[Symbol]:
    """If the last part is named, it is defined as what the others leave."""
    if len(variables) == classes - 1:
        return variables
    if len(variables) != classes:
        raise call.error(
            f"There are {classes} classes, so name {classes} variables, or {classes - 1}."
        )
    *kept, last = variables
    scope.definitions[last.name] = parts_of(whole, kept)[-1]
    return kept
