"""Change of variables in a joint density f.

On a chart, some old variables are x = x(y, z), where y are the new variables and z the old ones
that are kept. The density of y is

    h(y) = Σ ∫ f(x(y, z), z) |det ∂x/∂y| dz,  over the charts.

For whole numbers there is no determinant, and the integral is a sum. Any choice of x gives the same
h, so `_plan` takes the first whose integrals are closed, or else the one with the shortest value.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.calculus.integrals.unwieldy import as_product, is_unwieldy, over_the_odds
from symprior.core.building import build, substitute
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import size
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.verbs.common.piecewise import joined
from symprior.verbs.transforms.charts import Chart, Region, charts, determinant, regions
from symprior.verbs.transforms.maps import Maps

_FEW_CHARTS = 2  # a choice with more is tried only after the others


class OverTheOdds(NamedTuple):
    """An open integral over z, as one over u = the odds of z within its range."""

    u: Symbol
    odds: Expr
    value: Expr


@record
class Part:
    """What one chart adds to the new density."""

    region: Region
    chart: Chart
    old_density: Expr  # f(x(y, z), z)
    jacobian: Expr | None  # None for whole numbers
    joint: Expr  # the density of y and z
    total: Iterated | None  # its integral over z, if there is any z
    substituted: OverTheOdds | None = None

    @property
    def value(self) -> Expr:
        if self.substituted:
            return self.substituted.value
        if self.total:
            return self.total.value
        return self.joint


@record
class JointChange:
    parts: tuple[Part, ...]
    summed: Expr  # the new density, before it gets its limits where it is 0/0
    model: Model


def change_several(model: Model, maps: Maps) -> JointChange:
    supports = [model.domain[x] for x in model.variables]
    if any(where.atoms for where in supports) or len({where.integer for where in supports}) > 1:
        raise UndecidedError(
            "A joint change of variables needs all of them continuous, or all whole numbers."
        )
    new = list(maps)
    whole = Region(model, {y: g for y, g in maps.items() if y not in model.variables}, new)
    parts = tuple(map(_finished, _parts(whole)))
    ranges, summed = _sum(parts, whole)
    domain = model.domain.with_ranges(ranges)
    density = with_special_cases(summed, domain, new)
    return JointChange(parts, summed, Model.of(new, density, domain))


def _parts(whole: Region) -> list[Part]:
    """Folds are sought only on a second try, and only where the Jacobian is square."""
    try:
        return [part for region in regions(whole, at_folds=False) for part in _plan(region)]
    except UndecidedError:
        if len(whole.new) < len(whole.model.variables):
            raise
    return [part for region in regions(whole, at_folds=True) for part in _plan(region)]


def _plan(region: Region) -> list[Part]:
    """Choose which old variables give way, so that the others integrate out in closed form."""
    troubles: list[UndecidedError] = []
    open_plans = []
    for atlas in _atlases(region, troubles):
        try:
            plan = [_part(region, chart) for chart in atlas]
        except UndecidedError as trouble:
            troubles.append(trouble)
            continue
        if all(part.total is None or part.total.closed for part in plan):
            return plan
        open_plans.append(plan)
    if open_plans:
        return min(open_plans, key=_length)
    cause = f" {troubles[0]}" if troubles else ""
    raise UndecidedError(f"The map could not be inverted on the support.{cause}")


def _atlases(region: Region, troubles: list[UndecidedError]) -> Iterator[list[Chart]]:
    """The charts for each choice of old variables to give way. A failure joins `troubles`."""
    waiting = []
    for replaced in combinations(region.replaceable, len(region.maps)):
        if any(free(g).isdisjoint(replaced) for g in region.maps.values()):
            continue
        try:
            atlas = charts(region, list(replaced))
        except UndecidedError as trouble:
            troubles.append(trouble)
            continue
        if len(atlas) > _FEW_CHARTS:
            waiting.append(atlas)
        else:
            yield atlas
    yield from sorted(waiting, key=len)


def _length(plan: list[Part]) -> int:
    return sum(size(part.total.value) for part in plan if part.total)


def _part(region: Region, chart: Chart) -> Part:
    old_density = substitute(region.model.density, chart.inverse)
    if region.is_discrete:
        jacobian = None
        joint = tidy(old_density, chart.domain)
    else:
        jacobian = _jacobian(region, chart)
        joint = _spelt(old_density * build(sp.Abs, jacobian), region, chart)
    total = None
    if chart.kept:
        inside = chart.domain.inside(*region.new)
        total = iterated(joint, chart.kept, inside, exists=region.model.normalised, compact=True)
    return Part(region, chart, old_density, jacobian, joint, total)


def _jacobian(region: Region, chart: Chart) -> Expr:
    jacobian = tidy(determinant(list(chart.inverse.values()), list(region.maps)), chart.domain)
    if is_zero(jacobian, chart.domain):
        raise UndecidedError("Its Jacobian is zero.")
    return jacobian


def _spelt(joint: Expr, region: Region, chart: Chart) -> Expr:
    """Tidied, or as a product of powers if its integral is going to stay."""
    joint = without_kinks(joint, chart.domain)
    if len(chart.kept) == 1:
        (z,) = chart.kept
        inside = _inside(region, chart)
        if is_unwieldy(joint, z, inside):
            return as_product(joint, z, inside)
    return tidy(joint, chart.domain)


def _inside(region: Region, chart: Chart) -> Domain:
    return chart.domain.inside(*region.new, *chart.kept)


def _finished(part: Part) -> Part:
    """Require a finite integral, and put an open one into the form that suits floats."""
    if part.total is None:
        return part
    chart = part.chart
    if part.total.throughout(part.region.new, chart.domain) != S.true:
        raise ImproperError(
            f"The integral over {', '.join(map(typed, chart.kept))} is not finite throughout, so "
            "the new variables have no density."
        )
    if part.total.closed or len(chart.kept) > 1:
        return part
    substituted = over_the_odds(part.joint, chart.kept[0], _inside(part.region, chart))
    if substituted is None:
        return part
    return replace(part, substituted=OverTheOdds(*substituted))


def _sum(parts: tuple[Part, ...], whole: Region) -> tuple[dict[Symbol, Range], Expr]:
    """The ranges of the new variables, and the sum of the parts on them."""
    if len(whole.new) == 1 and not whole.is_discrete:
        (y,) = whole.new
        pieces = [(part.chart.domain[y], part.value) for part in parts]
        support, density = joined(pieces, y, whole.model.domain)
        return {y: support}, density
    first, *others = parts
    ranges = {y: first.chart.domain[y] for y in whole.new}
    if not others:
        return ranges, first.value
    if any(part.chart.domain[y] != ranges[y] for part in others for y in whole.new):
        raise UndecidedError("The map folds the support, and its parts have different images.")
    return ranges, tidy(sp.Add(*(part.value for part in parts)), first.chart.domain)
