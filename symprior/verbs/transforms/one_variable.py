"""Change of one continuous variable.

Cut the range of x into branches, on each of which y = g(x) is strictly monotone with the inverse
xₖ(y). If x has the density f, then y has

    h(y) = Σ f(xₖ(y)) |dxₖ/dy|,  over the branches whose image holds y.

A point mass at a moves whole to g(a).

The branches may depend on the parameters, as those of x² do on the ends of a uniform. So
`change_one` runs `_case` for each case of the signs that it needs, and `_by_case` joins them.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cases, each_case
from symprior.calculus.algebra.decisions import compare
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.equalities import without_equalities
from symprior.calculus.equations.monotone import Branch, ConstantMapError, branches
from symprior.calculus.equations.roots import between
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, point_masses, substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import conjuncts
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.verbs.common.piecewise import joined

_EITHER_WAY = 0  # the sign of a branch that rises or falls with a parameter


@record
class Term:
    """What one branch adds to the new density."""

    branch: Branch
    inverse: Expr  # xₖ(y)
    slope: Expr  # dxₖ/dy
    old_density: Expr  # f(xₖ(y))
    domain: Domain  # with y on the branch's image

    @property
    def value(self) -> Expr:
        if self.branch.sign == _EITHER_WAY:
            return self.old_density * build(sp.Abs, self.slope)
        return self.old_density * (self.branch.sign * self.slope)


class Stretch(NamedTuple):
    """An interval of y between the ends of the images."""

    where: Range
    terms: tuple[Term, ...]  # of the branches that reach it
    density: Expr


@record
class Case:
    """The change of variable, for parameters that all give the same branches."""

    g: Expr
    terms: tuple[Term, ...]
    stretches: tuple[Stretch, ...]
    continuous: Expr  # the new density, away from its point masses
    model: Model
    assumptions: Assumptions  # y has no range in them


@record
class SingleChange:
    x: Symbol
    cases: dict[Boolean, Case]
    model: Model
    conditions: Boolean  # that keep the map from being constant


def change_one(model: Model, y: Symbol, g: Expr) -> SingleChange:
    (x,) = model.variables
    outcomes = each_case(lambda domain: _case(model, y, g, domain), model.domain)
    kept = {condition: case for condition, case in outcomes if case}
    if not kept:
        raise UndecidedError(f"The map is constant on these ranges, so {y} has no density.")
    varies = sp.And(*(~condition for condition, case in outcomes if case is None))
    if len(kept) == 1:
        (only,) = kept.values()
        return SingleChange(x, kept, only.model, only.assumptions.conditions & varies)
    if any(c.model.domain[y].atoms or c.assumptions.conditions != S.true for c in kept.values()):
        raise UndecidedError(
            "The new support depends on the parameters in too many ways. Narrow their ranges."
        )
    models = {condition: case.model for condition, case in kept.items()}
    return SingleChange(x, kept, _by_case(models, y, model.domain.assuming(varies)), varies)


def _by_case(models: dict[Boolean, Model], y: Symbol, domain: Domain) -> Model:
    """One model, whose density and ends are those of each case where that holds."""

    def piecewise(values: list[Expr]) -> Expr:
        last = values[-1]
        rows = [(value, case) for value, case in zip(values, models, strict=True) if value != last]
        return sp.Piecewise(*rows, (last, True))

    lower = piecewise([model.domain[y].lower for model in models.values()])
    upper = piecewise([model.domain[y].upper for model in models.values()])
    density = piecewise([model.density for model in models.values()])
    return Model.of((y,), density, domain.with_ranges({y: Range(lower, upper)}))


def _case(model: Model, y: Symbol, g: Expr, domain: Domain) -> Case | None:
    """The change on a part of the parameters' range, or None if the map is constant there."""
    (x,) = model.variables
    g = domain.resolve(g)
    if x not in free(g):
        return None
    old = _restricted(model, domain)
    pieces, assumptions = _branches(g, x, y, old.domain)
    domain = assumptions.domain
    terms = tuple(_term(old, y, branch, domain) for branch in pieces)
    support, continuous = joined([(term.branch.image, term.value) for term in terms], y, domain)
    stretches = _stretches(continuous, terms, support, y, domain)
    new = Model.of((y,), continuous, domain.with_ranges({y: support}))
    if old.domain[x].atoms:
        new = _with_masses(new, _moved_masses(old, g))
    return Case(g, terms, stretches, continuous, new, assumptions)


def _restricted(model: Model, domain: Domain) -> Model:
    """The model on a part of its domain, with the value of each symbol that is fixed there."""
    (x,) = model.variables
    support = domain[x].substitute({s: domain.resolve(s) for s in domain[x].symbols})
    resolved = model.with_density(domain.resolve(model.density))
    return replace(resolved, domain=domain.with_ranges({x: support}))


def _branches(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> tuple[list[Branch], Assumptions]:
    """If the branches differ only in which way they run, as for a·x + b, one set serves for all."""

    def either_way(inner: Domain) -> list[Branch]:
        try:
            return [replace(b, sign=_EITHER_WAY) for b in branches(inner.resolve(g), x, y, inner)]
        except ConstantMapError:
            return []

    try:
        return branches(g, x, y, domain), Assumptions(domain)
    except UnknownSignError:
        options = [(condition, pieces) for condition, pieces in cases(either_way, domain) if pieces]
        if len(options) != 1:
            raise
        ((condition, pieces),) = options
        if not any(isinstance(test, sp.Ne) for test in conjuncts(condition)):
            raise
        return pieces, Assumptions(domain).requiring(condition)


def _term(old: Model, y: Symbol, branch: Branch, domain: Domain) -> Term:
    (x,) = old.variables
    on_image = domain.with_ranges({y: branch.image})
    inverse = tidy(branch.inverse, on_image)
    slope = tidy(derivative(inverse, y), on_image)
    on_source = on_image.with_ranges({x: branch.source})
    continuous = without_kinks(without_equalities(old.density, x, on_source), on_source)
    at_inverse = without_kinks(substitute(continuous, {x: inverse}), on_image)
    return Term(branch, inverse, slope, at_inverse, on_image)


def _stretches(
    density: Expr, terms: tuple[Term, ...], support: Range, y: Symbol, domain: Domain
) -> tuple[Stretch, ...]:
    ends = [end for term in terms for end in (term.branch.image.lower, term.branch.image.upper)]
    cuts = between([end for end in ends if not end.is_infinite], support, domain)
    stretches = []
    for a, b in pairwise([support.lower, *cuts, support.upper]):
        where = Range(a, b)
        formula = without_kinks(density, domain.with_ranges({y: where}))
        reaching = tuple(term for term in terms if _covers(term.branch.image, where, domain))
        stretches.append(Stretch(where, reaching, formula))
    return tuple(stretches)


def _covers(outer: Range, inner: Range, domain: Domain) -> bool:
    starts_before = compare(outer.lower, inner.lower, domain) <= 0
    return starts_before and compare(outer.upper, inner.upper, domain) >= 0


def _moved_masses(model: Model, g: Expr) -> dict[Expr, Expr]:
    """The image of each point mass, with all the mass that arrives there."""
    (x,) = model.variables
    support = model.domain[x]
    places = [substitute(g, {x: atom}) for atom in support.atoms]
    if any(place.is_infinite or place.has(S.NaN) for place in places):
        raise UndecidedError("The map must send the point masses to finite points.")
    masses = point_masses(model.density, x, support.atoms, support.atoms_apart)
    moved = {}
    for place in places:
        arriving = (
            sp.Piecewise((mass, sp.Eq(other, place)), (0, True))
            for other, mass in zip(places, masses, strict=True)
        )
        moved[place] = without_kinks(sp.Add(*arriving), model.domain)
    return moved


def _with_masses(model: Model, masses: dict[Expr, Expr]) -> Model:
    (y,) = model.variables
    rows = [(mass, sp.Eq(y, place)) for place, mass in masses.items()]
    density = sp.Piecewise(*rows, (model.density, True))
    interval = model.domain[y]
    support = replace(
        interval,
        atoms=tuple(masses),
        lower_closed=interval.lower in masses,
        upper_closed=interval.upper in masses,
    )
    return Model.of((y,), density, model.domain.with_ranges({y: support}))
