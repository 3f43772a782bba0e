"""Change of one continuous variable, branch by branch, and the check of any change of variables."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import cases, each_case
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import without_kinks
from symprior.calculus.algebra.recurrences import compare
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.equalities import without_equalities
from symprior.calculus.equations.monotone import Branch, ConstantMapError, branches
from symprior.calculus.equations.solving import between
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.expressions import build, conjuncts, point_masses, substitute
from symprior.core.model import Model
from symprior.core.nodes import Factors, Label, Partial, Series, Shown, free, named
from symprior.core.ranges import UNIT_INTERVAL, Range
from symprior.core.steps import Work, phrase
from symprior.core.symbols import fresh
from symprior.verbs.common.piecewise import joined


def change_one_variable(
    model: Model, old: Shown, maps: dict[Symbol, Expr], name: str, work: Work
) -> Model:
    """The pieces may depend on the parameters, as those of x² do on the ends of a uniform."""
    ((y, g),) = maps.items()

    def attempt(inner: Domain) -> tuple[Model, Work] | None:
        part = Work(
            inner.with_ranges(
                {
                    x: inner[x].substitute({s: inner.resolve(s) for s in inner[x].symbols})
                    for x in model.variables
                }
            ),
            work.conventions,
            conditions=work.conditions,
        )
        narrowed = replace(model.with_density(inner.resolve(model.density)), domain=part.domain)
        if free(inner.resolve(g)).isdisjoint(model.variables):
            return None
        new, cuts = _change_one(narrowed, old, y, inner.resolve(g), name, part)
        audit_transform(narrowed, new, maps, cuts, part)
        return new, part

    found = each_case(attempt, work.domain)
    options = [(case, result) for case, result in found if result]
    excluded = sp.And(*(~case for case, result in found if not result))
    for case, (_, part) in options:
        if case != S.true:
            work.remark("Where ", case, ":")
        work.lines += part.lines
        work.audits += part.audits
    if len(options) == 1:
        work.domain, work.conditions = options[0][1][1].domain, options[0][1][1].conditions
        return options[0][1][0]

    def by_case(values: list[Expr]) -> Expr:
        return sp.Piecewise(
            *(
                (v, case)
                for v, (case, _) in zip(values[:-1], options, strict=False)
                if v != values[-1]
            ),
            (values[-1], True),
        )

    models = [new for _, (new, _) in options]
    if any(
        new.domain[y].atoms or part.conditions != work.conditions
        for new, (_, (_, part)) in zip(models, options, strict=True)
    ):
        raise UndecidedError(
            "The new support depends on the parameters in too many ways. Narrow their ranges."
        )
    work.require(excluded)
    work.domain = work.domain.with_ranges(
        {
            y: Range(
                by_case([m.domain[y].lower for m in models]),
                by_case([m.domain[y].upper for m in models]),
            )
        }
    )
    return Model.of((y,), by_case([m.density for m in models]), work.domain)


def _branches(g: Expr, x: Symbol, y: Symbol, work: Work) -> list[Branch]:
    """If the pieces differ only in which way they run, as for a·x + b, one set serves for all."""
    try:
        return branches(g, x, y, work.domain)
    except UnknownSignError as unknown:

        def attempt(inner: Domain) -> Any:
            try:
                return tuple(replace(b, sign=0) for b in branches(inner.resolve(g), x, y, inner))
            except ConstantMapError:
                return None

        options = [(case, found) for case, found in cases(attempt, work.domain) if found]
        if len(options) != 1 or not any(isinstance(t, sp.Ne) for t in conjuncts(options[0][0])):
            raise unknown from None
        work.require(options[0][0])
        return list(options[0][1])


def _change_one(
    model: Model, old: Shown, y: Symbol, g: Expr, name: str, work: Work
) -> tuple[Model, list[Expr]]:
    (x,), parts, symbolic = model.variables, [], []
    pieces = _branches(g, x, y, work)
    for k, piece in enumerate(pieces, 1):
        domain = work.domain.with_ranges({y: piece.image})
        inverse = tidy(piece.inverse, domain)
        shown = Shown(
            Label.of(x.name, below=[sp.Integer(k)]) if pieces[1:] and x.name.isalpha() else x,
            inverse,
        )
        slope = tidy(derivative(inverse, y), domain)
        work.state(
            shown,
            inverse,
            "the inverse for ",
            piece.source.shown(x),
            ", where ",
            piece.image.shown(y),
            domain=domain,
        )
        work.audit(substitute(g, {x: inverse}), y, "the inverse", domain=domain)
        work.state(Partial(shown, y), slope, domain=domain)
        source = domain.with_ranges({x: piece.source})
        spread = without_kinks(without_equalities(model.density, x, source), source)
        at_inverse = without_kinks(substitute(spread, {x: inverse}), domain)
        parts.append(
            (piece.image, at_inverse * (piece.sign * slope if piece.sign else build(sp.Abs, slope)))
        )
        symbolic.append(
            Factors(
                Shown(Label.of(old.args[0].args[0].name, [shown]), at_inverse),
                build(sp.Abs, Shown(Partial(shown, y), slope)),
            )
        )
    support, density = joined(parts, y, work.domain)
    for k, (case, (a, b)) in enumerate(
        stretches := _stretches(density, [p.image for p in pieces], support, y, work.domain)
    ):
        active = [
            j
            for j, p in enumerate(pieces)
            if compare(p.image.lower, a, work.domain) <= 0 <= compare(p.image.upper, b, work.domain)
        ]
        if active and (k == 0 or isinstance(density, sp.Piecewise) or len(stretches) < 3):
            total, part = (
                Series(*(symbolic[j] for j in active)),
                phrase(", for ", Range(a, b).shown(y)) * (len(stretches) > 1),
            )
            work.state(
                Shown(Label.of(name, [y]), total),
                total,
                "change of variables" if len(active) == 1 else "the sum over the branches",
                part,
                domain=work.domain.with_ranges({y: Range(a, b)}),
            )
            work.then(case)
    if atoms := _moved_masses(model, g):
        density = sp.Piecewise(
            *((mass, sp.Eq(y, place)) for place, mass in atoms.items()), (density, True)
        )
        support = replace(
            support,
            atoms=tuple(atoms),
            lower_closed=support.lower in atoms,
            upper_closed=support.upper in atoms,
        )
    work.domain = work.domain.with_ranges({y: support})
    if isinstance(density, sp.Piecewise):
        work.state(named(name, density, [y]), density)
    return Model.of((y,), density, work.domain), [piece.source.lower for piece in pieces[1:]]


def _moved_masses(model: Model, g: Expr) -> dict[Expr, Expr]:
    """The image of each point mass, with all the mass that arrives there."""
    (x,), domain = model.variables, model.domain
    atoms = domain[x].atoms
    places = [substitute(g, {x: atom}) for atom in atoms]
    if any(place.is_infinite or place.has(S.NaN) for place in places):
        raise UndecidedError("The map must send the point masses to finite points.")
    masses = point_masses(model.density, x, atoms, domain[x].atoms_apart)
    moved = {}
    for place in places:
        arriving = (
            sp.Piecewise((mass, sp.Eq(other, place)), (0, True))
            for other, mass in zip(places, masses, strict=True)
        )
        moved[place] = without_kinks(sp.Add(*arriving), domain)
    return moved


def _stretches(
    density: Expr, images: list[Range], support: Range, y: Symbol, domain: Domain
) -> list[tuple[Expr, tuple[Expr, Expr]]]:
    """The intervals between the ends of the branches, each with the density's formula there."""
    cuts = between(
        [end for image in images for end in (image.lower, image.upper) if not end.is_infinite],
        support,
        domain,
    )
    return [
        (without_kinks(density, domain.with_ranges({y: Range(a, b)})), (a, b))
        for a, b in pairwise([support.lower, *cuts, support.upper])
    ]


def audit_transform(
    old: Model, new: Model, maps: dict[Symbol, Expr], cuts: list[Expr], work: Work
) -> None:
    """A test function must have the same integral on both sides. No inverse enters on the left."""
    c = fresh("c", work.domain.ranges)
    domain = Domain(
        {
            **new.domain.ranges,
            **{x: old.domain[x] for x in old.variables if x not in maps},
            c: UNIT_INTERVAL,
        },
        new.domain.facts,
        new.domain.definitions,
    )
    test = S.One
    for k, y in enumerate(maps, 1):
        where = new.domain[y]
        scale = (
            sp.Add(
                *(
                    way * sp.log(way * (y - end))
                    for way, end in ((1, where.lower), (-1, where.upper))
                    if not end.is_infinite and free(end).isdisjoint(maps)
                )
            )
            or y
        )
        test *= 1 / (1 + (y - k * c) ** 2) if old.normalised else sp.exp(-((scale - c) ** 2))
    for body in (test, *[S.One] * (old.normalised and len(old.variables) == 1)):
        moved = substitute(body, maps)
        if cuts:
            (x,), ends = (
                old.variables,
                [old.domain[old.variables[0]].lower, *cuts, old.domain[old.variables[0]].upper],
            )
            spread = moved * old.density
            left = sp.Add(
                *(sp.Integral(spread, (x, a, b)) for a, b in pairwise(ends)),
                *point_masses(spread, x, old.domain[x].atoms),
            )
        else:
            left = (
                old.expectation(moved)
                if old.normalised
                else old.with_density(moved * old.density).expectation(S.One)
            )
        right = (
            new.expectation(body)
            if old.normalised
            else new.with_density(body * new.density).expectation(S.One)
        )
        work.audit(
            Shown(Label.of("before"), left),
            Shown(Label.of("after"), right),
            "the integral of a test function",
            domain=domain,
        )
