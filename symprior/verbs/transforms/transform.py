"""Change of variables."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import without_kinks
from symprior.calculus.integrals.iterated import iterated
from symprior.core import limits
from symprior.core.conventions import Conventions
from symprior.core.errors import NotationError
from symprior.core.expressions import typed
from symprior.core.model import Model
from symprior.core.nodes import Label, Statement, free
from symprior.core.steps import Work, phrase
from symprior.core.symbols import symbol
from symprior.families.recognition import recognise
from symprior.notation.parser import parse
from symprior.notation.ranges import unreal
from symprior.notation.spelling import square_name
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.naming import distributed_as, identify
from symprior.verbs.common.normalising import normalise
from symprior.verbs.common.running import run
from symprior.verbs.common.steps.densities import audit_family, introduce_normalised
from symprior.verbs.common.steps.page import introduce, letter, where
from symprior.verbs.transforms.definitions import of_transform
from symprior.verbs.transforms.one_variable import (
    change_one_variable,
)
from symprior.verbs.transforms.several_variables import change_several
from symprior.verbs.transforms.whole_numbers import move_masses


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
    model, maps, squares = reading.models[0], {}, {}
    for tree in equations:
        left, right = tree.parts
        if left.squared_name and symbol(left.squared_name) not in model.domain.ranges:
            left = left.made("name", square_name(root := left.squared_name))
            squares[symbol(left.value)] = root
        if left.kind != "name" or left.value.endswith("]") or symbol(left.value) in maps:
            raise left.error("A new variable's name must stand alone before '='.")
        if symbol(left.value) in model.parameters or (
            symbol(left.value) in model.variables
            and (str(left) != str(right) or len(equations) == 1)
        ):
            raise left.error(
                f"{left} is already in the model. Give the new variable a name of its own."
            )
        maps[symbol(left.value)] = g = without_kinks(reading.formula(right), reading.domain)
        model = reading.models[0]
        reading.scope.definitions[left.value] = g
        if free(g).isdisjoint(model.variables):
            raise right.error(
                f"This is constant: it does not involve {typed(list(model.variables))[1:-1]}, so "
                f"{left} has no density."
            )
        if (place := unreal(g, model.variables, model.domain)) is not None:
            raise right.error(
                f"The map is undefined on part of the support: it is not a real number{place}."
            )
    if len(maps) > len(model.variables):
        raise equations[-1].error(
            "There are more new variables than old, so they have no joint density."
        )
    conventions = Conventions(squares=squares) | model.conventions
    return replace(model, conventions=conventions), maps


def _transform(source: Source, text: str) -> Derivation:
    model, maps = _read(source, text)
    work = Work(model.domain, model.conventions)
    as_read = model
    proper = _propriety(model)
    if proper == S.true:
        normalisation = normalise(model, work.assumptions)
        old = introduce_normalised(work, normalisation, given=())
        model = normalisation.model
        work = work.under(normalisation.assumptions)
    else:
        old = introduce(work, model, given=())
    variables, name = tuple(maps), letter("gh", work)
    work.add_variables(variables)
    if all(model.domain[x].integer for x in model.variables) and len(model.variables) == 1:
        new = move_masses(model, maps, name, work)
    elif len(model.variables) > 1:
        new = change_several(model, old, maps, name, work)
    else:
        new = change_one_variable(model, old, maps, name, work)
    new = replace(new, normalised=model.normalised)
    kin = (
        ("Gamma", "InverseGamma") if model.family in ("Gamma", "InverseGamma") else (model.family,)
    )
    law = (
        identify(new, S.true, work.conventions, kin)
        if new.normalised and not new.image_of
        else Distribution(new, proper)
    )
    audit_family(work, law)
    laws = [distributed_as(law.member, variables)] if law.member else _independent(new, work)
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
    return Derivation(title, work, new.density, formula, variables, law).defined_by(
        of_transform, as_read, maps
    )


def _propriety(model: Model) -> Any:
    """The condition for a finite mass, or None if that is not known."""
    if model.normalised:
        return S.true
    mass = iterated(model.density, list(model.variables), model.domain, lazy=True)
    if mass.condition == S.true:
        return S.true
    return None if mass.doubt else mass.condition


def _independent(model: Model, work: Work) -> list[Statement]:
    """The family of each variable, if the joint density is the product of theirs."""
    variables, domain = model.variables, model.domain
    if (
        len(variables) < 2
        or not model.normalised
        or any(domain[y].symbols & {*variables} for y in variables)
    ):
        return []
    found = [recognise(model.density, y, domain, (), work.conventions) for y in variables]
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
