"""Reads a base model, such as "rho = 0", and finds the divergence of the model from it."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.decisions import compare, is_finite_real
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.limits import limit
from symprior.calculus.equations.removable import at_values
from symprior.core.building import bare, substitute
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Factor, Model
from symprior.core.nodes import free
from symprior.core.ranges import Approach, Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.core.typed_form import typed
from symprior.results.derivation import Derivation
from symprior.syntax.parser import parse
from symprior.syntax.trees import Tree
from symprior.verbs.common.normalising import as_likelihood
from symprior.verbs.divergences.kl import divergence


@record
class Base:
    theta: Symbol
    value: Expr
    side: int  # from which the range reaches it, or 0 if it is inside


@record
class FromBase:
    """The divergence from the base model itself, or from the model at a symbol that nears it."""

    divergence: Derivation
    nearing: Approach | None = None


def statement_of(base: Any) -> tuple[Tree, list[Tree]]:
    """With any ranges that follow it."""
    trees = parse(base) if isinstance(base, str) else []
    if not trees or not trees[0].is_equation or any(tree.is_equation for tree in trees[1:]):
        raise NotationError("The base gives one parameter a value, as in base='rho = 0'.")
    return trees[0], trees[1:]


def base_of(theta: Symbol, value: Expr, domain: Domain) -> Base:
    value, where = bare(value), domain[theta]
    if theta in free(value):
        raise NotationError(f"The base value of {theta} cannot hold {theta}.")
    above, below = compare(value, where.lower, domain), compare(where.upper, value, domain)
    if min(above, below) < 0:
        raise NotationError(
            f"The base {theta} = {typed(value)} is outside the range of {theta}, which runs from "
            f"{typed(where.lower)} to {typed(where.upper)}."
        )
    return Base(theta, value, int(above == 0) - int(below == 0))


def nearing_symbol(base: Base, domain: Domain) -> tuple[Approach, Domain]:
    """θ₀ on its way to the base, and a domain that has it."""
    near = fresh([f"{base.theta.name}_0"], domain.ranges)
    ranged = domain.with_ranges({near: domain[base.theta].interior})
    return Approach(near, base.value, base.side), ranged


def from_base(model: Model, base: Base) -> FromBase:
    model = replace(model, domain=model.domain.inside(base.theta))
    if not base.side:
        density = at_values(model.density, {base.theta: base.value}, model.domain)
        return FromBase(divergence(model, _at(model, base.theta, base.value, density)))
    if (limiting := _limiting_model(model, base)) is not None:
        try:
            return FromBase(divergence(model, limiting))
        except ImproperError:
            pass  # a base that is infinitely far is approached, as one with no density is
    nearing, domain = nearing_symbol(base, model.domain)
    model = replace(model, domain=domain)
    density = substitute(model.density, {base.theta: nearing.variable})
    return FromBase(divergence(model, _at(model, base.theta, nearing.variable, density)), nearing)


def _at(model: Model, theta: Symbol, value: Expr, density: Expr) -> Model:
    supports = {x: model.domain[x].substitute({theta: value}) for x in model.variables}
    domain = model.domain.with_ranges(supports)
    return replace(model, factors=(Factor(model.variables, density),), domain=domain)


def _limiting_model(model: Model, base: Base) -> Model | None:
    """The limit of the density, if that is seen to be a density on the same support."""
    supports: list[Range] = [model.domain[x] for x in model.variables]
    if any(base.theta in where.symbols for where in supports):
        return None
    approach = Approach(base.theta, base.value, base.side)
    try:
        density = _limit_of(model.density, approach, model.domain.inside(*model.variables))
        if density == 0 or not is_finite_real(density):
            return None
        limiting = replace(_at(model, base.theta, base.value, density), normalised=False)
        unit = as_likelihood(limiting)
    except (UndecidedError, NotationError):
        return None
    return unit.model if unit.is_proved else None


def _limit_of(density: Expr, approach: Approach, domain: Domain) -> Expr:
    tests = [test for _, test in density.args] if isinstance(density, sp.Piecewise) else []
    if tests and approach.variable not in free(sp.Tuple(*tests)):
        return sp.Piecewise(*((_limit_of(f, approach, domain), t) for f, t in density.args))
    value = limit(density, approach, domain)
    return tidy(value, domain) if is_finite_real(value) else value
