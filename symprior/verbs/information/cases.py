"""The information in one observation, for each support that a model may have.

Most models have one. But a density that is cut off where 1 + ξ x < 0 has a lower end if its shape
ξ is positive, an upper one if it is negative, and none at 0 (see `families.cut_offs`). Each sign is
then a model of its own, with its own condition, and their matrices are joined.

At ξ = 0 the density is the limit of the others. So by the mean value theorem its scores are the
limits of theirs, and the information is their covariance. Where those limits are not found, ξ = 0
is left out by a condition.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.decisions import is_undefined, is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.expectations import Expectations, regular_expectations
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.model import Model
from symprior.core.nodes import Series
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.core.symbols import is_indexed
from symprior.families.cut_offs import limit_at_zero, open_shapes, trimmed_model
from symprior.verbs.information.ends import MovingEnd
from symprior.verbs.information.regularity import require_regular
from symprior.verbs.information.scores import (
    Derivatives,
    bodies_of,
    derivatives_of,
    upper_triangle,
)


@record
class Case:
    condition: Boolean  # on the shape, or true
    model: Model  # with its cut-offs as ends of the support
    ends: list[MovingEnd]
    derivatives: Derivatives
    expectations: Expectations  # one for each place of the upper triangle

    @property
    def assumptions(self) -> Assumptions:
        return self.expectations.assumptions

    @property
    def is_at_zero(self) -> bool:
        return isinstance(self.condition, sp.Eq)

    @property
    def single(self) -> sp.ImmutableMatrix:
        count = len(self.derivatives.scores)
        values = (expected.value for expected in self.expectations.each)
        entries = dict(zip(upper_triangle(count), values, strict=True))
        return sp.ImmutableMatrix(count, count, lambda j, k: entries[min(j, k), max(j, k)])

    def is_given_by(self, formula: Expr, own: Expr) -> bool:
        """Whether another case's formula is seen to have this one's value too."""
        if is_open(formula) or is_open(own):
            return False
        domain = self.assumptions.domain
        there = domain.resolve(formula)
        return not is_undefined(there) and is_zero(there - own, domain)


def cases_of(model: Model, parameters: list[Symbol]) -> list[Case]:
    """That of a shape of 0 comes last."""
    shape = _open_shape(model)
    if shape is None:
        return [_regular_case(S.true, trimmed_model(model, model.domain), parameters)]
    signs = model.domain.signs(shape)
    cases = [
        _regular_case(test, trimmed_model(model, model.domain.assuming(test)), parameters)
        for sign, test in ((POSITIVE, sp.Gt(shape, 0)), (NEGATIVE, sp.Lt(shape, 0)))
        if sign & signs
    ]
    if signs & ZERO and (zero := _case_at_zero(shape, model, cases)):
        cases.append(zero)
    return cases


def common_matrix(cases: list[Case]) -> sp.ImmutableMatrix:
    """One formula for both signs of the shape, with cases only in the entries that differ."""
    first, *others = (case for case in cases if not case.is_at_zero)
    if not others:
        return first.single
    (second,) = others
    entries = [
        own if second.is_given_by(own, other) else _by_sign(own, first.condition, other)
        for own, other in zip(first.single, second.single, strict=True)
    ]
    return sp.ImmutableMatrix(*first.single.shape, entries)


def _by_sign(own: Expr, condition: Boolean, other: Expr) -> Expr:
    return sp.Piecewise((own, condition), (other, True))


def joined_assumptions(cases: list[Case], domain: Domain) -> Assumptions:
    if cases[0].condition == S.true:
        return cases[0].assumptions
    either = sp.Or(*(case.condition & case.assumptions.conditions for case in cases))
    return Assumptions(domain).requiring(simplest(either, domain))


def _open_shape(model: Model) -> Symbol | None:
    """Raises UnknownSignError if there is more to decide than the sign of one parameter."""
    shapes = open_shapes(model)
    if not shapes:
        return None
    shape = shapes[-1]
    if len(shapes) > 1 or shape not in model.parameters or is_indexed(shape):
        raise UnknownSignError(shape)
    return shape


def _regular_case(condition: Boolean, model: Model, parameters: list[Symbol]) -> Case:
    ends = require_regular(model, parameters)
    derivatives = derivatives_of(model, parameters)
    regular = derivatives.assumptions.requiring(sp.And(*(end.condition for end in ends)))
    narrowed = replace(model, domain=regular.domain) if ends else model
    expectations = regular_expectations(bodies_of(derivatives), narrowed, regular)
    return Case(condition, model, ends, derivatives, expectations)


def _case_at_zero(shape: Symbol, whole: Model, signed: list[Case]) -> Case | None:
    condition = sp.Eq(shape, 0)
    general = signed[0]
    if any(case.model.density != general.model.density for case in signed):
        return None
    model = trimmed_model(whole, whole.domain.assuming(condition))
    inside = model.domain.inside(*model.variables)
    near = whole.domain.with_ranges({x: inside[x] for x in model.variables})
    formulas = [general.model.density, general.derivatives.logarithm, *general.derivatives.scores]
    limits = [limit_at_zero(_as_sum(formula), shape, near) for formula in formulas]
    found = [tidy(limit, inside) for limit in limits if limit is not None]
    if len(found) < len(limits) or is_undefined(model.density):
        return None
    density, logarithm, *scores = found
    if not is_zero(density - model.density, inside):
        return None
    derivatives = Derivatives(logarithm, scores, None, Assumptions(model.domain))
    expectations = regular_expectations(bodies_of(derivatives), model, derivatives.assumptions)
    return Case(condition, model, [], derivatives, expectations)


def _as_sum(formula: Expr) -> Expr:
    return sp.Add(*formula.args) if isinstance(formula, Series) else formula
