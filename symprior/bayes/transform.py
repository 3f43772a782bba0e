"""Change of variables."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.bayes.lattices import move_masses
from symprior.bayes.mass import mass_is_one, normalised
from symprior.bayes.naming import identify, subject
from symprior.bayes.pieces import joined
from symprior.bayes.several import change_several
from symprior.bayes.verb import Source, introduce, letter, read, run, where
from symprior.calculus.algebra import compare, without_kinks
from symprior.calculus.conditions import cases, each_case
from symprior.calculus.derivatives import derivative
from symprior.calculus.joint import iterated
from symprior.calculus.solving import Branch, ConstantMapError, between, branches
from symprior.calculus.tidy import tidy
from symprior.core import limits
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import build, conjuncts, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import (
    Factors,
    Label,
    Partial,
    Series,
    Shown,
    Statement,
    free,
    fresh,
    named,
    symbol,
)
from symprior.core.ranges import UNIT_INTERVAL, Range
from symprior.core.steps import Work, phrase
from symprior.derivation import Derivation
from symprior.distribution import Distribution
from symprior.notation.parser import parse
from symprior.notation.ranging import unreal
from symprior.recognition import recognise


def transform(
    density: Source, mapping: str, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """The density of new variables, given as in "u = x + y; v = x/(x + y)"."""
    return run(lambda: _transform(density, mapping), timeout, check)


def _read(source: Source, text: str) -> tuple[Model, dict[Symbol, Expr]]:
    trees = parse(text)
    equations = [t for t in trees if t.value == ("=",)]
    if not equations:
        raise NotationError.at(
            text, 0, len(text), "A map is written as an equation, such as 'y = x^2'."
        )
    reading = read(source, ranges=[t for t in trees if t not in equations])
    model, maps = reading.models[0], {}
    for tree in equations:
        left, right = tree.parts
        if left.kind != "name" or left.value.endswith("]") or symbol(left.value) in maps:
            raise left.error("A new variable's name must stand alone before '='.")
        if symbol(left.value) in model.parameters or (
            symbol(left.value) in model.variables
            and (str(left) != str(right) or len(equations) == 1)
        ):
            raise left.error(
                f"{left} is already in the model. Give the new variable a name of its own."
            )
        maps[symbol(left.value)] = g = without_kinks(reading.formula(right), model.domain)
        reading.scope.definitions[left.value] = g
        if free(g).isdisjoint(model.variables):
            raise right.error(
                f"This is constant: it does not involve {typed(list(model.variables))[1:-1]}, so {left} has no density."
            )
        if (place := unreal(g, model.variables, model.domain)) is not None:
            raise right.error(
                f"The map is undefined on part of the support: it is not a real number{place}."
            )
    if len(maps) > len(model.variables):
        raise equations[-1].error(
            "There are more new variables than old, so they have no joint density."
        )
    return model, maps


def _transform(source: Source, text: str) -> Derivation:
    model, maps = _read(source, text)
    work = Work(model.domain)
    old = introduce(model, work, given=())
    model, proper = _with_mass(model, work)
    variables, name = tuple(maps), letter("gh", work)
    work.variables += variables
    if all(model.domain[x].integer for x in model.variables) and len(model.variables) == 1:
        new = move_masses(model, maps, name, work)
    elif len(model.variables) > 1:
        new = change_several(model, maps, name, work)
        _audit(model, new, maps, [], work)
    else:
        new = _change_by_cases(model, old, maps, name, work)
    new = replace(new, normalised=model.normalised)
    kin = (
        ("Gamma", "InverseGamma") if model.family in ("Gamma", "InverseGamma") else (model.family,)
    )
    law = (
        replace(identify(new, work, kin), propriety=S.true)
        if new.normalised and not new.image_of
        else Distribution(new, proper)
    )
    laws = (
        [Statement.of(subject(variables), "~", law.named.label)]
        if law.named
        else _independent(new, work)
    )
    formula = Statement.of(Label.of(name, variables), "=" if new.normalised else "∝", new.density)
    support = (
        [new.domain[y].shown(y) for y in variables]
        if not new.image_of
        else [Statement.of(variables[0], "=", new.image_of[1])]
    )
    ending = {
        S.false: " It is improper, as the old density is.",
        None: " Whether it is proper could not be decided.",
    }.get(proper) or ""
    work.remark(
        phrase("So ", laws, ", independently" * (len(laws) > 1), ".")
        if laws
        else phrase("The support is ", support, "."),
        ending,
        phrase(" This needs ", work.conditions, ".") * (work.conditions != S.true),
    )
    title = phrase("Density of ", [Statement.of(y, "=", g) for y, g in maps.items()], where(model))
    return Derivation(title, work, new.density, formula, variables, law)


def _with_mass(model: Model, work: Work) -> tuple[Model, Any]:
    """The model, normalised if its mass has a closed form, and the condition for it to be proper."""
    if model.normalised or mass_is_one(model)[0]:
        return replace(model, normalised=True), S.true
    mass = iterated(model.density, list(model.variables), model.domain, lazy=True)
    if mass.condition == S.true and mass.closed:
        return normalised(model, work), S.true
    return model, None if mass.doubt else mass.condition


def _change_by_cases(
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
            conditions=work.conditions,
        )
        narrowed = replace(model, density=inner.resolve(model.density), domain=part.domain)
        if free(inner.resolve(g)).isdisjoint(model.variables):
            return None
        new, cuts = _change_one(narrowed, old, y, inner.resolve(g), name, part)
        _audit(narrowed, new, maps, cuts, part)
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
    return Model((y,), by_case([m.density for m in models]), work.domain)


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
        at_inverse = without_kinks(
            substitute(
                without_kinks(
                    model.density.xreplace(dict.fromkeys(model.density.atoms(sp.Eq), S.false)),
                    domain.with_ranges({x: piece.source}),
                ),
                {x: inverse},
            ),
            domain,
        )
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
    atoms = {
        substitute(g, {x: a}): substitute(model.density, {x: a}) for a in model.domain[x].atoms
    }
    if len(atoms) < len(model.domain[x].atoms) or any(a.is_infinite or a.has(S.NaN) for a in atoms):
        raise UndecidedError("The map must send the point masses to distinct finite points.")
    if atoms:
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
    return Model((y,), density, work.domain), [piece.source.lower for piece in pieces[1:]]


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


def _audit(old: Model, new: Model, maps: dict[Symbol, Expr], cuts: list[Expr], work: Work) -> None:
    """A test function must have the same integral on both sides. No inverse enters on the left."""
    c = fresh("c", work.domain.ranges)
    domain = Domain(
        {
            **new.domain.ranges,
            **{x: old.domain[x] for x in old.variables if x not in maps},
            c: UNIT_INTERVAL,
        },
        new.domain.facts,
        new.domain.size,
        new.domain.statistics,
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
                *(substitute(spread, {x: a}) for a in old.domain[x].atoms),
            )
        else:
            left = (
                old.expectation(moved)
                if old.normalised
                else replace(old, density=moved * old.density).expectation(S.One)
            )
        right = (
            new.expectation(body)
            if old.normalised
            else replace(new, density=body * new.density).expectation(S.One)
        )
        work.audit(
            Shown(Label.of("before"), left),
            Shown(Label.of("after"), right),
            "the integral of a test function",
            domain=domain,
        )


def _independent(model: Model, work: Work) -> list[Statement]:
    """The family of each variable, if the joint density is the product of theirs."""
    variables, domain = model.variables, model.domain
    if (
        len(variables) < 2
        or not model.normalised
        or any(domain[y].symbols & {*variables} for y in variables)
    ):
        return []
    found = [recognise(model.density, y, domain) for y in variables]
    families = [
        f for f in found if f and not any(free(v) & {*variables} for v in f.params.values())
    ]
    if len(families) < len(variables):
        return []
    work.audit(
        sp.Mul(*(f.density for f in families)),
        model.density,
        "the product of the marginals",
        domain=domain,
    )
    return [Statement.of(y, "~", f.label) for y, f in zip(variables, families, strict=True)]
