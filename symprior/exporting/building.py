"""The program for a density: its arguments, its data and sizes, its support, and its logarithm."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import Atom, DefiniteLetter
from symprior.core.nodes import Abbreviation, Aggregate, Over, free
from symprior.core.parts import conjuncts, is_open
from symprior.core.symbols import Index, array_name, is_index, is_indexed
from symprior.exporting.comment import comment_for
from symprior.exporting.ends import with_closed_ends
from symprior.exporting.formulas import Formulas
from symprior.exporting.gaps import without_gaps
from symprior.exporting.languages import Language
from symprior.exporting.program import (
    Assignment,
    Density,
    Element,
    Input,
    Kind,
    Program,
    Slot,
    call,
    comparison,
    loop,
)
from symprior.exporting.removable import with_limits, without_poles
from symprior.exporting.repeats import with_names
from symprior.exporting.scope import Scope

MOST_NUMBERS = 20_000  # of data that are written into a function
_ROUNDING = sp.Rational(1, 10**8)  # within which chances must add up


def program_for(density: Density, language: Language, name: str) -> Program:
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name if isinstance(name, str) else ""):
        raise NotationError("The name is made of letters and digits, which underscores may join.")
    scope = Scope(language, {f"log_{name}", f"{name}_lpdf", f"{name}_lpmf"})
    arguments = [_declare(each, density, scope) for each in density.inputs]
    formulas = Formulas(scope, _on_the_support(density))
    given = [_constant(each, value, density, formulas) for each, value in density.known]
    given += _sizes(scope)
    kernel, dropped = _without_open_constants(density)
    scalars = [each.symbol for each in density.inputs[: len(density.variables)] if not each.shape]
    closed = with_closed_ends(kernel, scalars, density.domain)
    with scope.in_full():  # the tests come before any part is worked out
        tests = _tests(density, Formulas(scope, closed))
    kernel = without_poles(kernel, formulas.domain)
    for x in scalars:
        kernel = with_limits(kernel, x, formulas.domain)
    kernel = without_gaps(kernel, scalars, formulas.domain)
    value, parts = with_names(formulas.log(kernel), scope)
    given = _needed([*given, *formulas.data], [value, *tests], parts)
    if sum(np.size(each.value) for each in given) > MOST_NUMBERS:
        raise UndecidedError(
            f"The limit is {MOST_NUMBERS:,} numbers within a function. Derive the result without "
            "data, and pass those as arguments."
        )
    variables = [
        (slot, density.domain[x].lower, density.domain[x].upper)
        for x, slot in zip(density.variables, arguments, strict=False)
    ]
    comment = comment_for(replace(density, domain=closed), arguments, dropped)
    pairs = zip(density.variables, arguments, strict=False)
    with_masses = [slot for x, slot in pairs if closed[x].atoms and not closed[x].integer]
    matrices = bool(density.letters)
    return Program(
        name, arguments, variables, given, tests, parts, value, comment, matrices, with_masses
    )


def _declare(each: Input, density: Density, scope: Scope) -> Slot:
    x, domain = each.symbol, density.domain
    sizes = free(sp.Tuple(*(domain[i].upper for i in domain.indices)))
    selectors = {s.stem for y in density.value.atoms(Symbol) if is_indexed(y) for s in y.selectors}
    kind = Kind.REAL
    if domain[x].integer and (each.shape or x == density.variables[0]):
        kind = Kind.WHOLE
    if is_index(x) or array_name(x) in selectors or (x in sizes and density.value.has(Over, Atom)):
        kind = Kind.INDEX
    key = x.stem if each.shape and is_indexed(x) else x
    return scope.declare(key, each.name, kind, each.shape)


def _constant(each: Input, value: Any, density: Density, formulas: Formulas) -> Assignment:
    slot = _declare(each, density, formulas.scope)
    if not each.shape:
        return Assignment(slot, formulas.value(sp.sympify(value)))
    array = np.asarray(value, dtype=float)
    if len(each.shape) == 1:
        array = array.ravel()
    if not np.isfinite(array).all() or array.ndim != len(each.shape):
        raise UndecidedError(f"Give {each.name} in full, or pass it as an argument.")
    return Assignment(slot, array if slot.kind is Kind.REAL else array.astype(int))


def _sizes(scope: Scope) -> list[Assignment]:
    """Those that the arrays give."""
    sizes = []
    for slot in list(scope.slots.values()):
        measures = ["length"] if len(slot.shape) == 1 else ["rows", "columns"]
        for size, measure in zip(slot.shape, measures, strict=False):
            if isinstance(size, Symbol) and not is_indexed(size) and size not in scope.slots:
                own = scope.declare(size, size.name, Kind.INDEX)
                sizes.append(Assignment(own, call(measure, slot.symbol)))
    return sizes


def _on_the_support(density: Density) -> Domain:
    return density.domain.assuming(sp.And(*_plain_conditions(density)))


def _plain_conditions(density: Density) -> list[Boolean]:
    return [test for test in conjuncts(density.conditions) if _is_plain(test, density)]


def _is_plain(test: Boolean, density: Density) -> bool:
    """Whether it compares scalar arguments."""
    scalars = {each.symbol for each in density.inputs if not each.shape}
    sizes = {size for each in density.inputs for size in each.shape}
    is_heavy = is_open(test) or test.has(Atom, Over, Aggregate, Abbreviation)
    return test != S.true and not is_heavy and free(test) <= scalars | sizes


def _tests(density: Density, formulas: Formulas) -> list[Boolean]:
    domain = density.domain
    tests = []
    for k, each in enumerate(density.inputs):
        x, is_variable = each.symbol, k < len(density.variables)
        if is_variable and each.shape:
            tests += _of_an_array(x, density, formulas)
        elif is_variable:
            tests += _of_a_scalar(x, x in free(density.value), formulas)
        elif not each.shape:
            own = domain[x].conditions(x)
            tests += [formulas.test(test) for test in own if _is_plain(test, density)]
            if domain[x].integer:
                tests.append(_is_whole(formulas.value(x)))
    facts = [RELATIONS[signs](fact, 0) for fact, signs in domain.facts]
    others = [test for test in facts if _is_plain(test, density) and not _is_implied(test, domain)]
    others += [test for test in _plain_conditions(density) if not _is_implied(test, domain)]
    return list(dict.fromkeys([*tests, *map(formulas.test, others)]))


def _is_implied(test: Boolean, domain: Domain) -> bool:
    return bool(Domain(domain.ranges).truth(test))


def _of_a_scalar(x: Symbol, is_held: bool, formulas: Formulas) -> list[Boolean]:
    where, own = formulas.domain[x], formulas.value(x)
    tests = where.conditions(x)
    if where.atoms and tests:
        tests = [sp.Or(sp.And(*tests), *(sp.Eq(x, atom) for atom in where.atoms))]
    lowered = [formulas.test(test) for test in tests if test != S.true]
    if where.integer:
        return [*lowered, _is_whole(own)]
    if lowered or is_held or formulas.scope.language.key == "stan":
        return lowered
    return [comparison(sp.Lt, call("abs", own), call("infinity"))]  # for a value at each point


def _is_whole(value: Expr) -> Boolean:
    return comparison(sp.Eq, value, call("floor", value))


def _of_an_array(x: Symbol, density: Density, formulas: Formulas) -> list[Boolean]:
    letter, where = density.letters[x], density.domain[x]
    array = formulas.scope.slots[x].symbol
    if isinstance(letter, DefiniteLetter):
        return [comparison(sp.Gt, call("least_eigenvalue", array), 0)]
    if letter.columns != 1:
        return []
    with formulas.scope.looping(Index("j")) as j:
        entry, size = Element(array, j), formulas.value(letter.rows)
    tests = []
    for test in where.conditions(x):
        extreme = "min" if test.gts == x else "max"
        tests.append(comparison(test.func, loop(extreme, entry, j, size), formulas.value(test.rhs)))
    if x in density.totals:
        excess = loop("sum", entry, j, size) - formulas.value(density.totals[x])
        tests.append(comparison(sp.Lt, call("abs", excess), _ROUNDING))
    if where.integer:
        fractions = loop("max", entry - call("floor", entry), j, size)
        tests.append(comparison(sp.Eq, fractions, 0))
    return tests


def _without_open_constants(density: Density) -> tuple[Expr, Expr]:
    """What is kept, and the integrals and sums that are dropped."""
    own = [*density.variables, *(x.array for x in density.variables if is_indexed(x))]
    factors = sp.Mul.make_args(density.value)
    dropped = [f for f in factors if f.has(sp.Integral, sp.Sum) and free(f).isdisjoint(own)]
    return sp.Mul(*(f for f in factors if f not in dropped)), sp.Mul(*dropped)


def _needed(given: list[Assignment], ends: list[Expr], parts: list[Assignment]) -> list[Assignment]:
    shapes = [size for part in parts for size in part.slot.shape if size is not None]
    used = sp.Tuple(*ends, *shapes, *(part.value for part in parts)).free_symbols
    for each in reversed(given):
        if each.slot.symbol in used and isinstance(each.value, Expr):
            used |= each.value.free_symbols
    return [each for each in given if each.slot.symbol in used]
