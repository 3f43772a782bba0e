"""Cuts the support of several variables into parts on which a map is one to one.

With m new variables, m of the old ones are replaced: they are written in terms of the new ones and
of the others, which are kept. A chart is such an inverse, with the ranges on which it holds. They
are the old ranges with the inverse put in, solved for one variable after another.

    regions  cuts the support where the map has a kink or folds
    charts   covers a region: with the branches of one new variable, or the only inverse of several
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cases
from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.equations.monotone import Branch, ConstantMapError, branches
from symprior.calculus.equations.pieces import switches
from symprior.calculus.equations.regions import hull, innermost, nested
from symprior.calculus.equations.systems import Solution, solutions_with_needs
from symprior.core.building import substitute
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import alternatives, conjuncts
from symprior.core.records import record
from symprior.core.signs import NONZERO, ZERO
from symprior.core.typed_form import typed
from symprior.verbs.transforms.maps import Maps


@record
class Region:
    """A part of the support, with the map's formulas there."""

    model: Model
    maps: Maps  # without the old variables that are carried over
    new: list[Symbol]  # with them

    @property
    def is_discrete(self) -> bool:
        return self.model.domain[self.model.variables[0]].integer

    @property
    def support(self) -> Domain:
        return self.model.domain.inside(*self.model.variables)

    @property
    def replaceable(self) -> list[Symbol]:
        return [x for x in self.model.nested if x not in self.new]


@record
class Chart:
    """A part of a region on which the map is one to one."""

    inverse: dict[Symbol, Expr]
    kept: list[Symbol]  # old variables that stay, to be integrated out
    domain: Domain  # of the new variables, then the kept ones


def determinant(formulas: list[Expr], variables: list[Symbol]) -> Expr:
    """The Jacobian determinant of the formulas in the variables."""
    slopes = sp.Matrix([[derivative(formula, x) for x in variables] for formula in formulas])
    return slopes.det(method="berkowitz")


def regions(whole: Region, *, at_folds: bool) -> list[Region]:
    """The region, cut where the map has a kink and, with `at_folds`, where it turns back."""
    old = whole.model.nested
    domain = whole.support
    region = replace(whole, maps={y: without_kinks(g, domain) for y, g in whole.maps.items()})
    seam = _seam(region, at_folds)
    if seam is None or region.is_discrete:
        return [region]
    tests = [test for x in old for test in domain[x].conditions(x)]
    box = domain.with_ranges({x: hull(x, old, domain) for x in old})
    parts = []
    for side in (seam, -seam):
        half, needs = nested([*tests, side > 0], old, box)
        if needs == S.true:
            model = replace(region.model, domain=half.with_fact(side))
            parts += regions(replace(region, model=model), at_folds=at_folds)
        elif needs != S.false:
            return [region]
    return parts


def _seam(region: Region, at_folds: bool) -> Expr | None:
    """A quantity that takes both signs, and at whose zero the map has a kink or a fold."""
    old = region.model.nested
    domain = region.support
    seams = [switch for g in region.maps.values() for x in old for switch in switches(g, x)]
    if at_folds and not seams:
        jacobian = determinant(list(region.maps.values()), region.replaceable)
        factors = powers(jacobian, domain).exponents
        seams = [base for base, exponent in factors.items() if base in old and exponent.is_odd]
    return next((seam for seam in seams if domain.signs(seam) & NONZERO == NONZERO), None)


def charts(region: Region, replaced: list[Symbol]) -> list[Chart]:
    """Charts that cover the region, with these old variables in terms of the new."""
    box = _box(region)
    kept = [x for x in region.replaceable if x not in replaced]
    if len(region.new) > 1 or region.is_discrete:
        return [_only_chart(region, replaced, kept, box)]
    (x,) = replaced
    return _by_branches(region, x, kept, box)


def _box(region: Region) -> Domain:
    """Ranges that hold each variable, old and new, and are free of the others."""
    old = list(region.model.variables)
    domain = region.support
    if region.is_discrete and not all(map(domain.is_integer, region.maps.values())):
        raise UndecidedError("A map of several whole numbers must give whole numbers.")
    ranges = {y: hull(g, old, domain, region.is_discrete) for y, g in region.maps.items()}
    ranges |= {x: hull(x, old, domain) for x in old}
    facts = tuple((fact, signs) for fact, signs in domain.facts if free(fact).isdisjoint(old))
    return replace(domain, facts=facts).with_ranges(ranges)


def _only_chart(region: Region, replaced: list[Symbol], kept: list[Symbol], box: Domain) -> Chart:
    inverse, needs = _only_inverse(region, replaced, box)
    if region.is_discrete and not all(map(box.is_integer, inverse.values())):
        raise UndecidedError("It skips whole numbers, so its inverse is not always whole.")
    in_support = [test for x in region.model.variables for test in region.support[x].conditions(x)]
    tests = [substitute(test, inverse) for test in in_support]
    # The inverse of a root or an arctangent is a formula beyond their values too.
    reached = [RELATIONS[signs](normal(q, box), 0) for q, signs in needs if signs != NONZERO]
    bounds = [test for test in reached if any(free(test) == {y} for y in region.new)]
    box = box.assuming(sp.And(*bounds))
    tests += [test for test in reached if not box.truth(test)]
    domain, _ = nested(tests, [*region.new, *kept], box)
    return Chart(inverse, kept, domain)


def _only_inverse(region: Region, replaced: list[Symbol], box: Domain) -> Solution:
    """The solution that gives back each point of the support from its image."""
    equations = [g - y for y, g in region.maps.items()]
    solutions = solutions_with_needs(equations, replaced, box)
    options = [(inverse, needs) for inverse, needs in solutions if len(inverse) == len(replaced)]
    if not options:
        raise UndecidedError("It has no inverse in closed form.")
    if len(options) == 1:  # every point is some solution, and there is no other
        return options[0]
    support = region.support
    possible = []
    for inverse, needs in options:
        misses = [normal(substitute(v, region.maps) - x, support) for x, v in inverse.items()]
        if all(is_zero(miss, support) for miss in misses):
            return inverse, needs
        if all(support.signs(miss) & ZERO for miss in misses):
            possible.append((inverse, needs))
    if len(possible) != 1:
        raise UndecidedError("It could not be shown to be one to one there.")
    return possible[0]


def _by_branches(region: Region, x: Symbol, kept: list[Symbol], box: Domain) -> list[Chart]:
    """One new variable: with the kept ones held fixed, this is a map of x alone."""
    ((y, g),) = region.maps.items()
    old = list(region.model.variables)
    arranged, _ = innermost([x], kept, region.model.domain)
    arranged = arranged.inside(*old)
    atlas = []
    for condition, pieces in _branches_by_case(g, x, y, kept, arranged):
        if not free(condition) <= set(kept):
            raise UndecidedError(
                f"The new support depends on whether {typed(condition)}. Narrow the ranges."
            )
        narrowed = box.with_ranges({v: hull(v, old, arranged.assuming(condition)) for v in kept})
        own = [*conjuncts(condition), *(test for v in kept for test in arranged[v].conditions(v))]
        for piece in pieces:
            domains = _domains([*own, *piece.image.conditions(y)], y, kept, narrowed)
            atlas += [Chart({x: piece.inverse}, kept, domain) for domain in domains]
    return atlas


def _branches_by_case(
    g: Expr, x: Symbol, y: Symbol, kept: list[Symbol], domain: Domain
) -> list[tuple[Boolean, list[Branch]]]:
    """The branches in x, under each of some conjunctions of inequalities."""

    def pieces_on(inner: Domain) -> list[Branch]:
        if any(inner[v].is_point for v in kept):  # a set without mass
            return []
        return branches(inner.resolve(g), x, y, inner)

    try:
        options = cases(pieces_on, domain)
    except ConstantMapError:
        raise UndecidedError(f"{typed(g)} does not vary with {x} on part of the support.") from None
    return [
        (conjunction, pieces)
        for condition, pieces in options
        if pieces
        for conjunction in alternatives(condition.replace(sp.Ne, lambda a, b: (a < b) | (a > b)))
    ]


def _domains(tests: list[Boolean], y: Symbol, kept: list[Symbol], box: Domain) -> list[Domain]:
    """Where the tests hold, as nested ranges: for each sign of y, if their shape depends on it."""
    try:
        domain, _ = nested(tests, [y, *kept], box)
        return [domain]
    except UndecidedError:
        if box.nonnegative(y) or box.nonnegative(-y):
            raise
    halves = [nested(tests, [y, *kept], box.assuming(way * y > 0)) for way in (-1, 1)]
    return [domain for domain, needs in halves if needs != S.false]
