"""Change of variables in a joint density, with the variables that are not wanted integrated out."""

from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.bayes.pieces import joined
from symprior.bayes.verb import letter
from symprior.calculus.algebra import without_kinks
from symprior.calculus.conditions import cases
from symprior.calculus.derivatives import derivative
from symprior.calculus.joint import iterated
from symprior.calculus.regions import hull, innermost, nested
from symprior.calculus.simplify import is_zero
from symprior.calculus.solving import ConstantMapError, branches, solutions
from symprior.calculus.tidy import tidy
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, UndecidedError
from symprior.core.expressions import alternatives, build, conjuncts, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Partial, Shown, free, named
from symprior.core.steps import Work
from symprior.precise.draws import draws
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError


@dataclass(frozen=True)
class Chart:
    """A part of the support on which the map is one to one."""

    inverse: dict[Symbol, Expr]
    kept: list[Symbol]  # old variables that stay, to be integrated out
    domain: Domain  # of the new variables, then the kept ones


def change_several(model: Model, maps: dict[Symbol, Expr], name: str, work: Work) -> Model:
    new, old = list(maps), model.nested
    if any(model.domain[x].atoms for x in old) or len({model.domain[x].integer for x in old}) > 1:
        raise UndecidedError(
            "A joint change of variables needs all of them continuous, or all whole numbers."
        )
    maps = {y: g for y, g in maps.items() if y not in old}
    trouble, best = "", None
    for replaced in combinations([x for x in old if x not in new], len(maps)):
        try:
            charts = _charts(model, maps, new, list(replaced))
            masses = [_integrand(model, chart, list(maps))[1] for chart in charts]
            totals = [
                iterated(f, c.kept, c.domain.inside(*new), exists=model.normalised)
                if c.kept
                else None
                for f, c in zip(masses, charts, strict=True)
            ]
        except UndecidedError as error:
            trouble = trouble or str(error)
            continue
        closed = all(total is None or total.closed for total in totals)
        best = (charts, totals) if best is None or closed else best
        if closed:
            break
    if best is None:
        raise UndecidedError(f"The map could not be inverted on the support. {trouble}")
    parts = []
    for chart, total in zip(*best, strict=True):
        if total and total.throughout(new, chart.domain) != S.true:
            raise ImproperError(
                f"The integral over {typed(chart.kept)[1:-1]} is not finite throughout, so the "
                "new variables have no density."
            )
        parts.append(
            _write(model, chart, maps, new, name if len(best[0]) == 1 else None, total, work)
        )
    domain = best[0][0].domain
    support, density = (domain[new[0]], parts[0])
    if len(new) == 1 and not support.integer:
        support, density = joined(
            [(c.domain[new[0]], part) for c, part in zip(best[0], parts, strict=True)],
            new[0],
            model.domain,
        )
    work.domain = work.domain.with_ranges({**{y: domain[y] for y in new}, new[0]: support})
    if parts[1:]:
        work.state(named(name, density, new), density, "the sum of the parts")
    else:
        work.then(density)
    return Model(tuple(new), density, work.domain)


def _box(model: Model, maps: dict[Symbol, Expr]) -> Domain:
    """Ranges that hold each variable, old and new, and are free of the others."""
    old, domain = list(model.variables), model.domain.inside(*model.variables)
    integer = domain[old[0]].integer
    if integer and not all(map(domain.is_integer, maps.values())):
        raise UndecidedError("A map of several whole numbers must give whole numbers.")
    return domain.with_ranges(
        {
            **{y: hull(g, old, domain, integer) for y, g in maps.items()},
            **{x: hull(x, old, domain) for x in old},
        }
    )


def _charts(
    model: Model, maps: dict[Symbol, Expr], new: list[Symbol], replaced: list[Symbol]
) -> list[Chart]:
    box, old = _box(model, maps), list(model.variables)
    kept = [x for x in model.nested if x not in replaced and x not in new]
    others = [x for x in model.nested if x not in replaced]
    if any(free(g).isdisjoint(replaced) for g in maps.values()):
        raise UndecidedError("")
    if len(new) > 1 or box[new[0]].integer:
        inverse = _only_inverse(model, maps, replaced, box)
        tests = [
            substitute(c, inverse) for x in old for c in model.domain.inside(*old)[x].conditions(x)
        ]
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


def _only_inverse(
    model: Model, maps: dict[Symbol, Expr], replaced: list[Symbol], box: Domain
) -> dict[Symbol, Expr]:
    options = [
        s
        for s in solutions([g - y for y, g in maps.items()], replaced, box)
        if len(s) == len(replaced)
    ]
    points = [
        Point({**v, **maps}, 15)
        for v in islice(
            draws(model.domain, sp.Tuple(*model.variables, *maps.values()), wide=True), 20
        )
    ]

    def returns(inverse: dict[Symbol, Expr], point: Point) -> bool:
        try:
            return all(
                abs(point(value) - point(x)) < 1e-9 * (1 + abs(point(x)))
                for x, value in inverse.items()
            )
        except NoValueError:
            return False

    found = next(
        (inverse for inverse in options if all(returns(inverse, point) for point in points)), None
    )
    if found is None:
        raise UndecidedError(
            "It is not one to one there." if options else "It has no inverse in closed form."
        )
    return found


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
    return jacobian, tidy(without_kinks(moved * build(sp.Abs, jacobian), domain), domain)


def _write(
    model: Model,
    chart: Chart,
    maps: dict[Symbol, Expr],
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
        Label.of(letter("f", work), model.variables),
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
    work.state(
        Shown(Label.of(name or "h", new), whole),
        whole,
        "sum out " if domain[new[0]].integer else "integrate out ",
        chart.kept,
        domain=domain,
    )
    work.then(
        total.value,
        total.stages[0].result.how if len(total.stages) == 1 else "one variable at a time",
    )
    return total.value
