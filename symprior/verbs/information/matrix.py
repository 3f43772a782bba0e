"""The Fisher information of a regular model f(x | θ).

With the scores sⱼ = ∂ log f/∂θⱼ, the information in one observation is

    Iⱼₖ = E[sⱼ sₖ] = -E[∂sⱼ/∂θₖ].

The second form usually needs fewer moments, so it is taken unless a kink moves with a parameter
(see `regularity`). Over a sample of independent observations, information adds.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.expectations import Expectations, regular_expectations
from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Series
from symprior.core.parts import size
from symprior.core.symbols import is_indexed
from symprior.verbs.common.arguments import chosen
from symprior.verbs.common.latent import Marginal, without_latent
from symprior.verbs.common.normalising import UnitMass, as_likelihood
from symprior.verbs.common.statistics import Sample
from symprior.verbs.information.ends import MovingEnd
from symprior.verbs.information.regularity import (
    away_from_corners,
    has_moving_kink,
    require_regular,
)

Place = tuple[int, int]  # a row and a column

_LONGEST_UNTIDIED = 12  # the size of a term of a derivative


@dataclass(frozen=True)
class Derivatives:
    """log f, and its derivatives in the parameters."""

    logarithm: Expr
    scores: list[Expr]
    hessian: dict[Place, Expr] | None  # None if a kink moves
    assumptions: Assumptions


@dataclass(frozen=True)
class Information:
    unit_mass: UnitMass
    marginal: Marginal
    parameters: list[Symbol]
    ends: list[MovingEnd]
    derivatives: Derivatives
    expectations: Expectations  # one for each of the `places`
    single: sp.ImmutableMatrix  # for one observation
    matrix: sp.ImmutableMatrix  # for all of them
    assumptions: Assumptions

    @property
    def model(self) -> Model:
        """That of the observed variables."""
        return self.marginal.model

    @property
    def places(self) -> list[Place]:
        return _upper_triangle(len(self.parameters))

    @property
    def value(self) -> Expr | sp.ImmutableMatrix:
        """The matrix, or its only entry."""
        if len(self.parameters) == 1:
            return self.matrix[0]
        return self.matrix


def information(model: Model, wrt: Any, option: str = "wrt", observed: Any = None) -> Information:
    """The information for the parameters that `wrt` names. The user knows it as `option`."""
    parameters = _parameters(model, wrt, option)
    unit_mass = as_likelihood(model)
    marginal = without_latent(unit_mass.model, observed)
    model = marginal.model
    ends = require_regular(model, parameters)
    derivatives = _derivatives(model, parameters)
    regular = derivatives.assumptions.requiring(sp.And(*(end.condition for end in ends)))
    narrowed = replace(model, domain=regular.domain) if ends else model
    expectations = regular_expectations(_bodies(derivatives), narrowed, regular)
    single = _symmetric([expected.value for expected in expectations.each], len(parameters))
    matrix = single
    assumptions = expectations.assumptions
    if model.is_sample:
        sample = Sample(assumptions.domain)
        matrix = single.applyfunc(sample.total)
        assumptions = assumptions.on(sample.domain)
    return Information(
        unit_mass, marginal, parameters, ends, derivatives, expectations, single, matrix, assumptions
    )


def _parameters(model: Model, wrt: Any, option: str) -> list[Symbol]:
    domain = model.domain
    parameters = [
        p
        for p in model.parameters
        if not (domain[p].integer or is_indexed(p) or p in domain.definitions)
    ]
    if not parameters:
        raise NotationError(
            "The model has no continuous parameter. Put a symbol in place of a number."
        )
    if wrt is not None:
        parameters = chosen(wrt, parameters, option)
    if len(parameters) > limits.PARAMETERS:
        raise UndecidedError(
            f"The model has {len(parameters)} parameters, and the limit is {limits.PARAMETERS}. "
            "Name some with wrt."
        )
    return parameters


def _derivatives(model: Model, parameters: list[Symbol]) -> Derivatives:
    assumptions = away_from_corners(model, parameters)
    inside = model.domain.inside(*model.variables)

    def partial(expr: Expr, p: Symbol) -> Expr:
        return _each_branch(expr, lambda branch: _term_by_term(branch, p, inside))

    logarithm = _each_branch(model.positive_part, lambda f: _logarithm(f, inside))
    scores = [partial(logarithm, p) for p in parameters]
    if has_moving_kink(model, parameters):
        return Derivatives(logarithm, scores, None, assumptions)
    hessian = {(j, k): partial(scores[j], parameters[k]) for j, k in _upper_triangle(len(scores))}
    return Derivatives(logarithm, scores, hessian, assumptions)


def _logarithm(f: Expr, domain: Domain) -> Expr:
    if f == 1:
        return S.Zero
    return Series(*log_terms(f, domain))


def _term_by_term(expr: Expr, p: Symbol, domain: Domain) -> Expr:
    """The derivative, so taken that it still looks like the formula that it came from."""
    terms = expr.args if isinstance(expr, Series | sp.Add) else [expr]
    parts = [part for term in terms for part in sp.Add.make_args(derivative(term, p))]
    return sp.Add(*(_shortened(part, domain) for part in parts))


def _shortened(term: Expr, domain: Domain) -> Expr:
    if size(term) <= _LONGEST_UNTIDIED:
        return term
    return min(term, tidy(term, domain), key=size)


def _each_branch(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Change each case of a formula. Those where it is 0 stay so."""
    if not isinstance(expr, sp.Piecewise):
        return change(expr)
    cases = [(S.Zero if v == 0 else _each_branch(v, change), test) for v, test in expr.args]
    return sp.Piecewise(*cases)


def _bodies(derivatives: Derivatives) -> list[Expr]:
    """What each entry of the upper triangle is the expectation of."""
    if derivatives.hessian is None:
        pairs = combinations_with_replacement(derivatives.scores, 2)
        return [sp.piecewise_fold(a * b) for a, b in pairs]
    return [_each_branch(second, lambda h: -h) for second in derivatives.hessian.values()]


def _upper_triangle(count: int) -> list[Place]:
    return list(combinations_with_replacement(range(count), 2))


def _symmetric(upper: list[Expr], count: int) -> sp.ImmutableMatrix:
    entries = dict(zip(_upper_triangle(count), upper, strict=True))
    return sp.ImmutableMatrix(count, count, lambda j, k: entries[min(j, k), max(j, k)])
