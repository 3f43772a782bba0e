"""Change of variables in a joint density, with the variables that are not wanted integrated out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import cases
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers, without_kinks
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.monotone import ConstantMapError, branches
from symprior.calculus.equations.regions import hull, innermost, nested
from symprior.calculus.equations.removable import BY_LIMIT, with_special_cases
from symprior.calculus.equations.solving import Solution, solutions_with_needs, switches
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.calculus.integrals.unwieldy import as_product, is_unwieldy, over_the_odds
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import ImproperError, UndecidedError
from symprior.core.expressions import alternatives, build, conjuncts, size, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Partial, Shown, Statement, free, named
from symprior.core.signs import NONZERO, ZERO
from symprior.core.steps import Work, phrase
from symprior.verbs.common.piecewise import joined
from symprior.verbs.common.steps.method_words import in_words

Maps = dict[Symbol, Expr]


@dataclass(frozen=True)
class Chart:
    """A part of the support on which the map is one to one."""

    inverse: dict[Symbol, Expr]
    kept: list[Symbol]  # old variables that stay, to be integrated out
    domain: Domain  # of the new variables, then the kept ones


def change_several(model: Model, original: Shown, maps: Maps, name: str, work: Work) -> Model:
    new, old = list(maps), model.nested
    if any(model.domain[x].atoms for x in old) or len({model.domain[x].integer for x in old}) > 1:
        raise UndecidedError(
            "A joint change of variables needs all of them continuous, or all whole numbers."
        )
    maps = {y: g for y, g in maps.items() if y not in old}

    def planned(folding: bool) -> list[tuple[Model, Maps, Chart, Iterated | None]]:
        regions = _regions(model, maps, new, folding)
        return [(part, g, *step) for part, g in regions for step in _plan(part, g, new)]

    try:
        plans = planned(folding=False)
    except UndecidedError:
        if len(new) < len(old):
            raise
        plans = planned(folding=True)
    parts = []
    for part, plain, chart, total in plans:
        if total and total.throughout(new, chart.domain) != S.true:
            raise ImproperError(
                f"The integral over {typed(chart.kept)[1:-1]} is not finite throughout, so the "
                "new variables have no density."
            )
        parts.append(
            _write(part, original, chart, plain, new, None if plans[1:] else name, total, work)
        )
    domains = [chart.domain for _, _, chart, _ in plans]
    ranges = {y: domains[0][y] for y in new}
    if len(new) == 1 and not ranges[new[0]].integer:
        (y,) = new
        ranges[y], density = joined(
            [(domain[y], part) for domain, part in zip(domains, parts, strict=True)],
            y,
            model.domain,
        )
    elif all(domain[y] == ranges[y] for domain in domains for y in new):
        density = tidy(sp.Add(*parts), domains[0]) if parts[1:] else parts[0]
    else:
        raise UndecidedError("The map folds the support, and its parts have different images.")
    work.domain = work.domain.with_ranges(ranges)
    if parts[1:]:
        work.state(named(name, density, new), density, "the sum of the parts")
    else:
        work.then(density)
    complete = with_special_cases(density, work.domain, new)
    if complete != density:
        work.then(complete, BY_LIMIT)
    return Model.of(tuple(new), complete, work.domain)


def _regions(
    model: Model, maps: Maps, new: list[Symbol], folding: bool
) -> list[tuple[Model, Maps]]:
    """The support, cut where the map has a kink or folds, each part with its own formulas."""
    old, domain = model.nested, model.domain.inside(*model.variables)
    maps = {y: without_kinks(g, domain) for y, g in maps.items()}
    folds = [switch for g in maps.values() for x in old for switch in switches(g, x)]
    if folding and not folds:
        moved = [x for x in old if x not in new]
        slopes = sp.Matrix([[derivative(g, x) for x in moved] for g in maps.values()])
        factors = powers(slopes.det(method="berkowitz"), domain).exponents
        folds = [b for b, e in factors.items() if b in old and e.is_odd]
    folds = [f for f in folds if domain.signs(f) & NONZERO == NONZERO]
    if not folds or domain[old[0]].integer:
        return [(model, maps)]
    tests = [c for x in old for c in domain[x].conditions(x)]
    box = domain.with_ranges({x: hull(x, old, domain) for x in old})
    found = []
    for side in (folds[0], -folds[0]):
        half, outside = nested([*tests, side > 0], old, box)
        if outside == S.true:
            found += _regions(replace(model, domain=half.with_fact(side)), maps, new, folding)
        elif outside != S.false:
            return [(model, maps)]
    return found


def _plan(model: Model, maps: Maps, new: list[Symbol]) -> list[tuple[Chart, Iterated | None]]:
    """Choose which old variables give way, so that the others integrate out in closed form."""
    troubles, best = list[str](), None
    for charts in _atlases(model, maps, new, troubles):
        try:
            plan = [(chart, _total(model, chart, maps, new)) for chart in charts]
        except UndecidedError as error:
            troubles.append(str(error))
            continue
        if all(total is None or total.closed for _, total in plan):
            return plan
        if best is None or _length(plan) < _length(best):
            best = plan
    if best is None:
        trouble = next(filter(None, troubles), "")
        raise UndecidedError(f"The map could not be inverted on the support. {trouble}")
    return best


def _atlases(
    model: Model, maps: Maps, new: list[Symbol], troubles: list[str]
) -> Iterator[list[Chart]]:
    """The charts for each choice of old variables to give way. Those with many come last."""
    waiting = []
    for replaced in combinations([x for x in model.nested if x not in new], len(maps)):
        try:
            charts = _charts(model, maps, new, list(replaced))
        except UndecidedError as error:
            troubles.append(str(error))
            continue
        if len(charts) > 2:
            waiting.append(charts)
        else:
            yield charts
    yield from sorted(waiting, key=len)


def _length(plan: list[tuple[Chart, Iterated | None]]) -> int:
    return sum(size(total.value) for _, total in plan if total)


def _total(model: Model, chart: Chart, maps: Maps, new: list[Symbol]) -> Iterated | None:
    joint = _integrand(model, chart, list(maps))[1]
    if not chart.kept:
        return None
    return iterated(
        joint, chart.kept, chart.domain.inside(*new), exists=model.normalised, compact=True
    )


def _box(model: Model, maps: Maps) -> Domain:
    """Ranges that hold each variable, old and new, and are free of the others."""
    old, domain = list(model.variables), model.domain.inside(*model.variables)
    integer = domain[old[0]].integer
    if integer and not all(map(domain.is_integer, maps.values())):
        raise UndecidedError("A map of several whole numbers must give whole numbers.")
    return replace(
        domain, facts=tuple(f for f in domain.facts if free(f[0]).isdisjoint(old))
    ).with_ranges(
        {
            **{y: hull(g, old, domain, integer) for y, g in maps.items()},
            **{x: hull(x, old, domain) for x in old},
        }
    )


def _charts(model: Model, maps: Maps, new: list[Symbol], replaced: list[Symbol]) -> list[Chart]:
    box, old = _box(model, maps), list(model.variables)
    kept = [x for x in model.nested if x not in replaced and x not in new]
    others = [x for x in model.nested if x not in replaced]
    if any(free(g).isdisjoint(replaced) for g in maps.values()):
        raise UndecidedError("")
    if len(new) > 1 or box[new[0]].integer:
        inverse, needs = _only_inverse(model, maps, replaced, box)
        if box[new[0]].integer and not all(map(box.is_integer, inverse.values())):
            raise UndecidedError("It skips whole numbers, so its inverse is not always whole.")
        tests = [
            substitute(c, inverse) for x in old for c in model.domain.inside(*old)[x].conditions(x)
        ]
        # The inverse of a root or an arctangent is a formula beyond their values too.
        reached = [RELATIONS[signs](normal(q, box), 0) for q, signs in needs if signs != NONZERO]
        box = box.assuming(sp.And(*(t for t in reached if len(free(t)) == 1 and free(t) <= {*new})))
        tests += [test for test in reached if not box.truth(test)]
        return [Chart(inverse, kept, nested(tests, [*new, *kept], box)[0])]
    # One new variable: with the others held fixed, this is a map of one variable.
    (x,), ((y, g),) = replaced, maps.items()
    arranged = innermost([x], others, model.domain)[0].inside(*old)

    def pieces(inner: Domain) -> Any:
        return (
            None
            if any(inner[v].is_point for v in others)
            else tuple(branches(inner.resolve(g), x, y, inner))
        )

    charts = []
    try:
        options = cases(pieces, arranged)
    except ConstantMapError:
        raise UndecidedError(f"{typed(g)} does not vary with {x} on part of the support.") from None
    for case, found in options:
        for option in (
            alternatives(case.replace(sp.Ne, lambda a, b: (a < b) | (a > b))) if found else ()
        ):
            if not free(option) <= set(others):
                raise UndecidedError(
                    f"The new support depends on whether {typed(option)}. Narrow the ranges."
                )
            narrowed = box.with_ranges({v: hull(v, old, arranged.assuming(option)) for v in others})
            own = [*conjuncts(option), *(c for v in others for c in arranged[v].conditions(v))]
            for piece in found:
                charts += _chart(
                    x, piece.inverse, y, [*own, *piece.image.conditions(y)], kept, narrowed
                )
    return charts


def _chart(
    x: Symbol, inverse: Expr, y: Symbol, tests: list[Any], kept: list[Symbol], box: Domain
) -> list[Chart]:
    """Where the region's shape depends on the sign of y, one chart for each sign."""
    try:
        return [Chart({x: inverse}, kept, nested(tests, [y, *kept], box)[0])]
    except UndecidedError:
        if box.nonnegative(y) or box.nonnegative(-y):
            raise
    halves = [nested(tests, [y, *kept], box.assuming(way * y > 0)) for way in (-1, 1)]
    return [Chart({x: inverse}, kept, domain) for domain, outside in halves if outside != S.false]


def _only_inverse(model: Model, maps: Maps, replaced: list[Symbol], box: Domain) -> Solution:
    """The solution that gives back each point of the support from its image."""
    equations = [g - y for y, g in maps.items()]
    options = [
        s for s in solutions_with_needs(equations, replaced, box) if len(s[0]) == len(replaced)
    ]
    if not options:
        raise UndecidedError("It has no inverse in closed form.")
    if len(options) == 1:  # every point is some solution, and there is no other
        return options[0]
    support = model.domain.inside(*model.variables)
    possible = []
    for inverse, needs in options:
        misses = [normal(substitute(value, maps) - x, support) for x, value in inverse.items()]
        if all(is_zero(miss, support) for miss in misses):
            return inverse, needs
        if all(support.signs(miss) & ZERO for miss in misses):
            possible.append((inverse, needs))
    if len(possible) != 1:
        raise UndecidedError("It could not be shown to be one to one there.")
    return possible[0]


def _integrand(model: Model, chart: Chart, new: list[Symbol]) -> tuple[Expr, Expr]:
    """The Jacobian determinant, and the density of the new and the kept variables."""
    domain = chart.domain
    moved = substitute(model.density, chart.inverse)
    if domain[new[0]].integer:
        return S.One, tidy(moved, domain)
    jacobian = tidy(
        sp.Matrix([[derivative(value, y) for y in new] for value in chart.inverse.values()]).det(
            method="berkowitz"
        ),
        domain,
    )
    if is_zero(jacobian, domain):
        raise UndecidedError("Its Jacobian is zero.")
    joint = without_kinks(moved * build(sp.Abs, jacobian), domain)
    if len(chart.kept) == 1:
        (x,), inside = chart.kept, domain.inside(*new, *chart.kept)
        if is_unwieldy(joint, x, inside):
            return jacobian, as_product(joint, x, inside)
    return jacobian, tidy(joint, domain)


def _write(
    model: Model,
    original: Shown,
    chart: Chart,
    maps: Maps,
    new: list[Symbol],
    name: str | None,
    total: Any,
    work: Work,
) -> Expr:
    domain, (jacobian, joint) = chart.domain, _integrand(model, chart, list(maps))
    ranges = [domain[v].shown(v) for v in (*new, *chart.kept)]
    shown = {x: Shown(x, tidy(value, domain)) for x, value in chart.inverse.items()}
    for k, value in enumerate(shown.values()):
        work.state(value, value.body, *("the inverse, for ", ranges) * (k == 0), domain=domain)
    for y, g in maps.items():
        work.audit(substitute(g, chart.inverse), y, "the inverse", domain=domain)
    moved = Shown(
        Label.of(original.appearance.name, model.variables),
        substitute(model.density, chart.inverse),
    )
    if not domain[new[0]].integer:
        partials = sp.Matrix([[Partial(value, y) for y in maps] for value in shown.values()])
        dummies = sp.Matrix(len(maps), len(maps), lambda j, k: sp.Dummy())
        determinant = sp.expand(dummies.det(method="berkowitz")).xreplace(
            dict(zip(dummies, partials, strict=True))
        )
        work.state(
            Shown(Label.of("J"), determinant),
            determinant,
            "the Jacobian determinant",
            domain=domain,
        )
        work.then(jacobian)
        moved = Factors(moved, build(sp.Abs, Shown(Label.of("J"), jacobian)))
    label = Label.of(name or "h", [*new, *chart.kept])
    work.state(
        Shown(label, moved),
        moved,
        "change of variables" if moved.func is Factors else "each mass moves whole",
        domain=domain,
    )
    work.then(joint)
    if total is None:
        return joint
    whole = joint
    for x in reversed(chart.kept):
        whole = domain[x].total(whole, x)
    marginal = Shown(Label.of(name or "h", new), whole)
    action = phrase("sum out " if domain[new[0]].integer else "integrate out ", chart.kept)
    how = (
        in_words(total.stages[0].result.method)
        if len(total.stages) == 1
        else "one variable at a time"
    )
    if len(total.stages) == 1 and total.stages[0].is_left_standing:
        work.state(marginal, total.value, action, "; ", how, domain=domain)
    else:
        work.state(marginal, whole, action, domain=domain)
        work.then(total.value, how)
    if len(chart.kept) == 1 and not total.closed:
        found = over_the_odds(joint, chart.kept[0], domain.inside(*new, *chart.kept))
        if found:
            u, odds, value = found
            work.then(value, "substitute ", Statement.of(u, "=", odds))
            return value
    return total.value
