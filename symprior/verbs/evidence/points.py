"""The parameters that a prior fixes, as in p ~ Point(1/2) or p = 1/2.

A point has no density to integrate. So it is read as a flat prior, which leaves the parameter the
range that the likelihood gives it, and its value goes into the likelihood later.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import at_values
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.typed_form import typed
from symprior.notation.models import Reading
from symprior.notation.ranges import described
from symprior.notation.weighted import as_point
from symprior.syntax.trees import Tree

Points = dict[Symbol, Expr]

_NAMES_OF_A_POINT = ("point", "dirac")


class Fixing(NamedTuple):
    """A statement that puts all the mass of a parameter at one value."""

    statement: Tree
    parameter: Tree
    value: Tree


def fixings_in(prior: list[Tree], of_likelihood: Collection[str]) -> list[Fixing]:
    random = [name for tree in prior if tree.kind == "~" for name in tree.left.names()]
    fixings = []
    for tree in prior:
        if tree.kind == "~":
            fixings += _of_a_point(tree, [*of_likelihood, *random])
        elif tree.kind == "compare" and set(tree.value) == {"="}:
            fixings += _of_an_equation(tree, of_likelihood, random)
    return fixings


def _of_a_point(tree: Tree, symbols: Collection[str]) -> list[Fixing]:
    """Where delta is a symbol, delta (1 - delta) is a product."""
    call = tree.right.as_call() or tree.right
    if call.value not in symbols:
        call = as_point(call)
    if call.kind != "call" or call.value.lower() not in _NAMES_OF_A_POINT:
        return []
    if len(call.parts) != len(tree.left.items):
        raise call.error("Write Point(value), with one value for each parameter.")
    return [Fixing(tree, *pair) for pair in zip(tree.left.items, call.parts, strict=True)]


def _of_an_equation(
    tree: Tree, of_likelihood: Collection[str], random: Collection[str]
) -> list[Fixing]:
    """In p1 = p2 = p, the value is the side that has a prior, or else the last.

    An equation for a name that the likelihood lacks is only a definition within the prior.
    """
    value = next((side for side in tree.parts if side.value in random), tree.right)
    parameters = [side for side in tree.parts if side is not value]
    names = [side.value if side.kind == "name" else side.squared_name for side in parameters]
    if not set(names) <= set(of_likelihood):
        return []
    return [Fixing(tree, parameter, value) for parameter in parameters]


def with_flat_priors(prior: list[Tree], fixings: list[Fixing]) -> list[Tree]:
    fixed = [each.statement for each in fixings]
    flat = [tree.made("~", None, x, value.made("name", "Flat")) for tree, x, value in fixings]
    return [*(tree for tree in prior if tree not in fixed), *flat]


def points_of(fixings: list[Fixing], reading: Reading) -> Points:
    """No value holds a parameter that is fixed itself."""
    scope = reading.scope
    points = {
        scope.formula(scope.spelling(each.parameter)): scope.formula(scope.spelling(each.value))
        for each in fixings
    }
    for _ in fixings:
        points = {x: substitute(value, points) for x, value in points.items()}
    for x, value in points.items():
        if not free(value).isdisjoint(points):
            raise NotationError(f"The value of {x} depends on {x} itself.")
    return points


def with_new_symbols(domain: Domain, points: Points) -> Domain:
    """With no range of its own, the p₀ of Point(p₀) takes that of p. Any other symbol is real."""
    for x, value in points.items():
        for new in sorted(free(value).difference(domain.ranges), key=str):
            domain = domain.with_ranges({new: domain[x] if new == value else Range()})
    return domain


def needs_of(points: Points, model: Model, unknowns: Collection[Symbol], has_data: bool) -> Boolean:
    """What the other symbols must meet, for each value to be one that its parameter can have."""
    domain = model.domain.inside(*unknowns)
    needs = []
    for x, value in points.items():
        where = model.domain[x]
        if value in (where.lower, where.upper) and _is_certain_at(model, {x: value}):
            if has_data:
                continue
            raise UndecidedError(
                f"At {x} = {typed(value)} only one outcome is possible, so the factor has no "
                "formula for all of them. Pass data."
            )
        test = substitute(sp.And(*where.conditions(x)), points)
        truth = domain.truth(test)
        is_fraction = where.integer and not domain.is_integer(value)
        if truth is False or is_fraction or (truth is None and free(test) & set(unknowns)):
            at_an_end = (
                " A family's own range is open, even if it is typed as closed. Write the "
                "likelihood at that end as likelihood0."
            )
            raise NotationError(
                f"The prior fixes {x} at {typed(value)}, but the likelihood needs "
                f"{described(x, where)}.{at_an_end if value in (where.lower, where.upper) else ''}"
            )
        if truth is None:
            needs.append(test)
    return sp.And(*needs)


def _is_certain_at(model: Model, point: Points) -> bool:
    """At an end of its range a parameter may leave one outcome certain, as p = 1 does."""
    for factor in model.factors:
        if free(factor.density).isdisjoint(point):
            continue
        y, *others = factor.variables
        where = model.domain[y]
        ends = [end for end in (where.lower, where.upper) if not end.is_infinite]
        if others or not where.integer:
            return False
        if not any(_is_certain(factor.density, {y: end}, point, model.domain) for end in ends):
            return False
    return True


def _is_certain(density: Expr, outcome: Points, point: Points, domain: Domain) -> bool:
    try:
        chance = at_values(substitute(density, outcome), point, domain)
    except UndecidedError:
        return False
    return bool(chance == 1 or tidy(chance, domain) == 1)


def domain_at(domain: Domain, points: Mapping[Symbol, Expr]) -> Domain:
    """Without the fixed parameters, whose values stand in the other ranges and in the facts."""
    if not points:
        return domain
    ranges = {x: where.substitute(points) for x, where in domain.ranges.items() if x not in points}
    facts = [(substitute(fact, points), signs) for fact, signs in domain.facts]
    return replace(domain, ranges=ranges, facts=tuple(fact for fact in facts if free(fact[0])))


def model_at(model: Model, points: Points) -> Model:
    at_points = model.with_each_density(lambda density: at_values(density, points, model.domain))
    return replace(at_points, domain=domain_at(model.domain, points))
