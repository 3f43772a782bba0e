"""The derivatives of log f in the parameters, of which the information is an expectation.

With the scores sⱼ = ∂ log f/∂θⱼ, the information in one observation is

    Iⱼₖ = E[sⱼ sₖ] = -E[∂sⱼ/∂θₖ].

The second form usually needs fewer moments, so it is taken unless a kink moves with a parameter
(see `regularity`).
"""

from collections.abc import Callable
from itertools import combinations_with_replacement

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.tidy import tidy
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import Series
from symprior.core.parts import size
from symprior.core.records import record
from symprior.verbs.information.regularity import away_from_corners, has_moving_kink

Place = tuple[int, int]  # a row and a column

_LONGEST_UNTIDIED = 12  # the size of a term of a derivative


@record
class Derivatives:
    """log f, and its derivatives in the parameters."""

    logarithm: Expr
    scores: list[Expr]
    hessian: dict[Place, Expr] | None  # None if the information is taken from the scores
    assumptions: Assumptions


def derivatives_of(model: Model, parameters: list[Symbol]) -> Derivatives:
    assumptions = away_from_corners(model, parameters)
    inside = model.domain.inside(*model.variables)

    def partial(expr: Expr, p: Symbol) -> Expr:
        return _each_branch(expr, lambda branch: _term_by_term(branch, p, inside))

    logarithm = _each_branch(model.positive_part, lambda f: _logarithm(f, inside))
    scores = [partial(logarithm, p) for p in parameters]
    if has_moving_kink(model, parameters):
        return Derivatives(logarithm, scores, None, assumptions)
    hessian = {(j, k): partial(scores[j], parameters[k]) for j, k in upper_triangle(len(scores))}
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


def bodies_of(derivatives: Derivatives) -> list[Expr]:
    """What each entry of the upper triangle is the expectation of."""
    if derivatives.hessian is None:
        pairs = combinations_with_replacement(derivatives.scores, 2)
        return [sp.piecewise_fold(a * b) for a, b in pairs]
    return [_each_branch(second, lambda h: -h) for second in derivatives.hessian.values()]


def upper_triangle(count: int) -> list[Place]:
    return list(combinations_with_replacement(range(count), 2))
