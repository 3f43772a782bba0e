"""Where a density is zero, and the condition for q to be positive wherever p has mass."""

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation, simplest, when
from symprior.calculus.algebra.continuity import has_kink
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.equations.everywhere import almost_everywhere
from symprior.calculus.integrals.expectations import expectation
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free, indicator
from symprior.core.ranges import Range
from symprior.verbs.common.piecewise import joined
from symprior.verbs.expectation.cases import resolved

_MOST_LISTED = 100  # whole numbers at which a density is tried for zeros


def with_gaps_shown(model: Model) -> Expr:
    """The density, with a case of 0 for each part of its range that has no mass."""
    density, domain = model.density, model.domain
    if _is_positive_or_zero(density, model):
        return density
    x, *others = model.variables
    where = domain[x]
    if not others and not where.integer and not where.atoms:
        return joined([(where, density)], x, domain)[1]
    if not others and where.integer and where.length.is_Integer and where.length < _MOST_LISTED:
        *first, last = (where.lower + k for k in range(where.length + 1))
        rows = [(substitute(density, {x: k}), sp.Eq(x, k)) for k in first]
        return sp.Piecewise(*rows, (substitute(density, {x: last}), True))
    raise UndecidedError("It could not be settled where a density is zero. Narrow its range.")


def _is_positive_or_zero(formula: Expr, model: Model) -> bool:
    """Whether each case is 0, or is positive almost everywhere, as an analytic formula is."""
    variables = model.variables
    if formula == 0 or model.domain.inside(*variables).positive(formula):
        return True
    if isinstance(formula, sp.Piecewise):
        return all(_is_positive_or_zero(case.expr, model) for case in formula.args)
    held = free(formula).intersection(variables)
    return not any(model.domain[x].integer or has_kink(formula, x) for x in held)


def in_a_gap(density: Expr) -> Boolean:
    """Where a density with its gaps shown is zero."""
    if not isinstance(density, sp.Piecewise):
        return S(density == 0)
    gaps, none_earlier = S.false, S.true
    for value, test in density.args:
        gaps |= none_earlier & test & in_a_gap(value)
        none_earlier &= negation(test)
    return gaps


def nesting(p: Model, q: Model, assumptions: Assumptions) -> Boolean:
    """The exact condition for p to have no mass where q has none. Both have their gaps shown."""
    domain = assumptions.domain
    pairs = [(x, domain[x], q.domain[x]) for x in p.variables]
    atoms = [_among(a, theirs, domain) for _, own, theirs in pairs for a in own.atoms]
    are_alike = all(own.integer == theirs.integer for _, own, theirs in pairs)
    if are_alike and in_a_gap(p.density) | in_a_gap(q.density) == S.false:
        return simplest(sp.And(_by_ends(p, q, domain), *atoms), domain)
    outside = (negation(_on_the_support(*pair, domain)) for pair in pairs)
    lost = sp.Or(in_a_gap(q.density), *outside)
    chance = expectation(indicator(lost), p, assumptions).each[0].value
    is_null = when(lambda inner: decide(resolved(chance, inner), inner) == 0, domain)
    return simplest(sp.And(is_null, *atoms), domain)


def _among(atom: Expr, where: Range, domain: Domain) -> Boolean:
    """A point mass can only be matched by a point mass."""
    if where.integer:
        return S(domain.is_integer(atom))
    return sp.Or(*(sp.Eq(atom, other) for other in where.atoms))


def _on_the_support(x: Symbol, own: Range, theirs: Range, domain: Domain) -> Boolean:
    at_an_atom = sp.Or(*(sp.Eq(x, atom) for atom in theirs.atoms))
    if own.integer and not theirs.integer:
        return at_an_atom
    within = sp.And(*theirs.conditions(x))
    if theirs.integer and not own.integer:
        return within & sp.Or(*(sp.Eq(x, atom) for atom in own.atoms))
    return within | at_an_atom


def _by_ends(p: Model, q: Model, domain: Domain) -> Boolean:
    """Where p is positive throughout its ranges. An end may hold the outer variables."""
    condition = S.true
    for x in reversed(p.nested):
        own, theirs = domain[x], q.domain[x]
        condition = almost_everywhere(condition, x, domain)
        condition &= _at_most(theirs.lower, own.lower) & _at_most(own.upper, theirs.upper)
    if free(condition) & set(p.variables):
        raise UndecidedError(
            "The supports could not be compared. Bound the variables in one order."
        )
    return condition


def _at_most(low: Expr, high: Expr) -> Boolean:
    if low == high or low == -sp.oo or high == sp.oo:
        return S.true
    if low.is_infinite or high.is_infinite:
        return S.false
    return low <= high
