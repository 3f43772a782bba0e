"""Expectations as a textbook takes them: standardise, use linearity, and find each moment once.

A body is written in the model's standard variable (`standardising`), as a sum of monomials mⱼ with
weights cⱼ that are free of the variables. Then

    E[Σ cⱼ mⱼ] = Σ cⱼ E[mⱼ],  if each E[mⱼ] exists.

A moment E[mⱼ] is an integral (`existence`), or else follows from the scores (`by_score`). Those
with no closed form stay together in one integral. Terms may diverge although their sum does not,
so where a moment needs a condition, the body is integrated whole.

    expectation            of any body, with the conditions under which it exists
    regular_expectations   of several derivatives of a regular log-density, which share moments
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.equalities import without_equalities
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.by_score import Equation, determined, mean_zero, with_known
from symprior.calculus.integrals.existence import expectation_integral, is_dominated
from symprior.calculus.integrals.integration import is_too_high
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.calculus.integrals.standardising import (
    Standardisation,
    standardised,
    standardised_if_simpler,
)
from symprior.core.assumptions import Assumptions
from symprior.core.building import point_masses
from symprior.core.errors import ImproperError
from symprior.core.model import Model
from symprior.core.nodes import indicator
from symprior.core.parts import is_open, size, split
from symprior.core.records import record

# Beyond these, the scores are not tried, and a moment stays an integral.
_LONG_MONOMIAL = 8  # its size
_MOST_TERMS = 5  # of an equation


@record
class Moment:
    value: Expr
    integral: Iterated | None  # None if it follows from the scores


@record
class Constant:
    """The body is free of the variables."""


@record
class OneIntegral:
    body: Expr
    integral: Iterated


@record
class Linearity:
    """body = Σ weight · monomial + rest, where E[rest] has no closed form."""

    body: Expr
    weights: dict[Expr, Expr]  # by monomial, of which 1 may be one
    moments: dict[Expr, Moment]  # of each monomial but 1
    rest: Expr

    @property
    def products(self) -> list[Expr]:
        """Each weight times its moment."""
        return [c if m == 1 else c * self.moments[m].value for m, c in self.weights.items()]


@record
class Expected:
    """One expectation. Its route is in the standard variable, if there is one."""

    route: Constant | OneIntegral | Linearity
    formula: Expr  # what the route leads to
    value: Expr  # the same, with its limit wherever it is 0/0
    assumptions: Assumptions
    doubt: str = ""  # why it is not known to exist


@record
class Expectations:
    """Some expectations under one model. Each adds its conditions to those of the one before."""

    original: Model
    standard: Standardisation | None
    each: tuple[Expected, ...]

    @property
    def model(self) -> Model:
        """That of the routes."""
        return self.standard.model if self.standard else self.original

    @property
    def assumptions(self) -> Assumptions:
        return self.each[-1].assumptions


def expectation(body: Expr, model: Model, assumptions: Assumptions) -> Expectations:
    """E[body], under a model of mass 1. Raises ImproperError if it never exists."""
    table = _Table(model, standardised_if_simpler(model, body), is_regular=False)
    expected = _expected(body, table, table.extended(assumptions))
    value = with_special_cases(expected.formula, expected.assumptions.domain)
    expected = replace(expected, value=value)
    if expected.doubt and is_dominated(body, model):
        expected = replace(expected, doubt="")
    return Expectations(model, table.standard, (expected,))


def regular_expectations(
    bodies: Sequence[Expr], model: Model, assumptions: Assumptions
) -> Expectations:
    """The entries of an information matrix. In several variables, they are taken to exist."""
    table = _Table(model, standardised(model, bodies), is_regular=True)
    assumptions = table.extended(assumptions)
    each = []
    for body in bodies:
        expected = _expected(body, table, assumptions)
        each.append(expected)
        assumptions = expected.assumptions
    return Expectations(model, table.standard, tuple(each))


def by_cases(expr: Expr) -> Expr:
    """A piecewise formula as a sum of indicators, each times its branch."""
    if not isinstance(expr, sp.Piecewise):
        return expr
    total = S.Zero
    none_earlier = S.true
    for value, test in expr.args:
        total += value * indicator(sp.to_nnf(none_earlier & test, simplify=False))
        none_earlier &= ~test
    return total


class _Table:
    """The moments of one model, in its standard variable. Each is found once."""

    def __init__(self, original: Model, standard: Standardisation | None, is_regular: bool) -> None:
        self.original = original
        self.standard = standard
        self.is_regular = is_regular
        self.model = standard.model if standard else original
        self.inside = self.model.domain.inside(*self.model.variables)
        self._integrals: dict[Expr, Iterated] = {}

    def extended(self, assumptions: Assumptions) -> Assumptions:
        """With the range of the standard variable."""
        if self.standard is None:
            return assumptions
        where = {self.standard.u: self.standard.branch.image}
        return assumptions.on(assumptions.domain.with_ranges(where))

    def moved(self, body: Expr) -> Expr:
        return self.standard.moved(body) if self.standard else body

    def terms(self, body: Expr) -> dict[Expr, Expr]:
        return terms(body, self.model.variables, self.inside)

    def integral(self, body: Expr) -> Iterated:
        if body not in self._integrals:
            self._integrals[body] = self._integrated(body)
        return self._integrals[body]

    def _integrated(self, body: Expr) -> Iterated:
        model = self.model
        if not self.is_regular:
            return expectation_integral(body, model)
        variables = list(model.variables)
        return iterated(body * model.density, variables, model.domain, exists=len(variables) > 1)

    def by_scores(self, monomial: Expr) -> Expr | None:
        if size(monomial) >= _LONG_MONOMIAL or monomial.has(sp.Abs, sp.Max, sp.Min, sp.Piecewise):
            return None
        value = determined(self._equations, monomial, self.model.domain)
        if value is None:
            return None
        return tidy(value, self.model.domain)

    @cached_property
    def _equations(self) -> list[Equation]:
        equations = [self.terms(self.moved(body)) for body in mean_zero(self.original)]
        return [with_known(row, self._known) for row in equations if len(row) <= _MOST_TERMS]

    def _known(self, monomial: Expr) -> Expr | None:
        integral = self.integral(monomial)
        if _is_plain(integral) and integral.condition == S.true:
            return integral.value
        return None


def _expected(body: Expr, table: _Table, assumptions: Assumptions) -> Expected:
    body = table.moved(by_cases(body))
    weights = table.terms(body)
    if all(monomial == 1 for monomial in weights):
        value = tidy(weights.get(S.One, S.Zero), table.model.domain)
        return Expected(Constant(), value, value, assumptions)
    if _is_one_integral(weights, table):
        return _as_one_integral(normal(body, table.inside), table, assumptions)
    return _by_linearity(body, weights, table, assumptions)


def _is_one_integral(weights: dict[Expr, Expr], table: _Table) -> bool:
    """Terms may diverge although their sum does not, and a lone term needs no table."""
    integrals = [table.integral(monomial) for monomial in weights if monomial != 1]
    if len(weights) > 1:
        return any(integral.condition not in (S.true, None) for integral in integrals)
    (integral,) = integrals
    if integral.condition != S.true:
        return True
    return integral.closed and not table.standard and not table.is_regular


def _as_one_integral(body: Expr, table: _Table, assumptions: Assumptions) -> Expected:
    integral = table.integral(body)
    if integral.condition == S.false:
        raise ImproperError(
            f"The expectation does not exist: its integral diverges {integral.culprit()}."
        )
    if integral.condition not in (S.true, None):
        assumptions = assumptions.requiring(simplest(integral.condition, assumptions.domain))
    route = OneIntegral(body, integral)
    value = integral.value
    if is_open(value) and not integral.closed and not table.standard:
        plain = written_out(route, table.model)
        if plain is not None:
            value = plain
    doubt = integral.doubt if integral.condition is None else ""
    return Expected(route, value, value, assumptions, doubt)


def written_out(route: OneIntegral, model: Model) -> Expr | None:
    """∫ body · density with a tidy integrand, if that is one integral or sum with no cases."""
    has_atoms = bool(model.domain[model.variables[0]].atoms)
    if len(route.integral.stages) != 1 or has_atoms or route.body.has(sp.Piecewise):
        return None
    return model.total(tidy(route.body * model.density, model.domain.inside(*model.variables)))


def _by_linearity(
    body: Expr, weights: dict[Expr, Expr], table: _Table, assumptions: Assumptions
) -> Expected:
    model = table.model
    integrals = {m: table.integral(m) for m in weights if m != 1}
    moments = _closed_moments(integrals, table)
    unknown = [m for m in integrals if m not in moments]
    doubts = [integral.doubt for integral in integrals.values() if integral.condition is None]
    if doubts and len(unknown) > 1:  # apart, they might diverge
        route = Linearity(body, {}, {}, tidy(body, table.inside))
    else:
        known = {m: tidy(c, model.domain) for m, c in weights.items() if m not in unknown}
        rest = sp.Add(*(weights[m] * m for m in unknown))
        route = Linearity(body, known, moments, tidy(rest, table.inside))
    value = tidy(sp.Add(*route.products), model.domain)
    if route.rest != 0:
        outside, varying = split(route.rest, *model.variables)
        value += outside * _left_standing(varying, model)
    return Expected(route, value, value, assumptions, next(iter(doubts), ""))


def _closed_moments(integrals: dict[Expr, Iterated], table: _Table) -> dict[Expr, Moment]:
    """Those that a plain integral gives, then the scores, and last the higher functions."""
    moments = {m: Moment(each.value, each) for m, each in integrals.items() if _is_plain(each)}
    for monomial in integrals:
        if monomial not in moments:
            value = table.by_scores(monomial)
            if value is not None:
                moments[monomial] = Moment(value, None)
    others = {m: each for m, each in integrals.items() if m not in moments}
    values = sp.Tuple(*(each.value for each in others.values()))
    # Beside an integral that stays, they would only lengthen the formula.
    if all(each.closed for each in others.values()) and not is_too_high(values):
        moments |= {m: Moment(each.value, each) for m, each in others.items()}
    return moments


def _is_plain(integral: Iterated) -> bool:
    return integral.closed and not any(stage.result.is_last_resort for stage in integral.stages)


def _left_standing(body: Expr, model: Model) -> Expr:
    integrand = body * model.density
    x, *others = model.variables
    if not others and (where := model.domain[x]).atoms:
        inside = model.domain.with_ranges({x: where.interior})
        between = tidy(without_kinks(without_equalities(integrand, x, inside), inside), inside)
        outside, varying = split(between, x)
        masses = point_masses(integrand, x, where.atoms, where.atoms_apart)
        return sp.Add(outside * where.interior.total(varying, x), *masses)
    if any(model.domain[x].atoms for x in model.variables) or model.density.has(sp.Piecewise):
        return model.total(integrand)
    integrand = tidy(integrand, model.domain.inside(*model.variables))
    outside, varying = split(integrand, *model.variables)
    return outside * model.total(varying)
