"""The definitions that hold of any density, and the parts that others are built from."""

from collections.abc import Iterable
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.definitions import Definition
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Expectation, Factors, Raised, bound, free
from symprior.evaluation.quadrature.integrands import dimensions
from symprior.results.derivation import Derivation


def claimed(derivation: Derivation) -> Model:
    """The density and the support that the result states."""
    return derivation.distribution.model.with_density(derivation.value)


def on_support(model: Model, density: Expr | None = None) -> Expr:
    """The model's density, or another formula, with 0 outside the support."""
    tests = []
    for x in model.variables:
        where = model.domain[x]
        tests.append(sp.Or(sp.And(*where.conditions(x)), *(sp.Eq(x, a) for a in where.atoms)))
    if density is None:
        density = model.density
    return zero_unless(sp.And(*tests), density)


def zero_unless(test: Boolean, formula: Expr) -> Expr:
    if test == S.true:
        return formula
    return sp.Piecewise((formula, test), (0, True), evaluate=False)


def mass(model: Model) -> Expr:
    if model.normalised:
        return S.One
    return model.expectation(S.One)


def average(body: Expr, model: Model) -> Expr:
    """E[body], where the model need not have mass 1."""
    whole = model.expectation(body)
    if model.normalised:
        return whole
    return Factors(whole, Raised(mass(model), S.NegativeOne))


def ends_of(model: Model) -> tuple[tuple[Symbol, Expr], ...]:
    ranges = [(x, model.domain[x]) for x in model.variables]
    return tuple((x, end) for x, r in ranges for end in (r.lower, r.upper) if not end.is_infinite)


def has_mass_one(model: Model, domain: Domain, conditions: Boolean = S.true) -> Definition:
    total = model.expectation(S.One)
    nested = dimensions(total) > 1
    return Definition("the mass is 1", total, S.One, domain, conditions, refutes_only=nested)


def has_finite_mass(
    model: Model, condition: Boolean, domain: Domain, conditions: Boolean = S.true
) -> Definition:
    limits = [replace(model.domain[x], atoms=()).limit(x) for x in model.nested]
    total = Expectation(S.One, model.density, *limits)
    name = "where the mass is finite"
    return Definition(name, total, condition, domain, conditions, refutes_only=len(limits) > 1)


def copies(variables: Iterable[Symbol], domain: Domain) -> dict[Symbol, Symbol]:
    """Names for a second value of each variable."""
    return {x: Symbol(f"{x.name}'", real=True) for x in domain.ordered(variables)}


def renamed(expr: Expr, names: dict[Symbol, Symbol]) -> Expr:
    """Without SymPy's evaluation, and without touching an integral that binds a name."""
    if expr in names:
        return names[expr]
    if free(expr).isdisjoint(names):
        return expr
    inner = {x: name for x, name in names.items() if x not in bound(expr)}
    with sp.evaluate(False):
        return expr.func(*(renamed(part, inner) for part in expr.args))


def with_copies(domain: Domain, source: Domain, names: dict[Symbol, Symbol]) -> Domain:
    """`domain`, where each copy has its original's range in `source`."""
    return domain.with_ranges({name: source[x].substitute(names) for x, name in names.items()})
