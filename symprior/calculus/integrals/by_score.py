"""Moments from differentiating "mass = 1" in the parameters, where no integral rule applies.

In a regular model, ∫ f = 1 may be differentiated under the integral. With the scores
sⱼ = ∂ log f/∂θⱼ, the first and the second derivatives give

    E[sⱼ] = 0  and  E[∂sⱼ/∂θₖ + sⱼ sₖ] = 0.

Each is a linear equation in some moments. Elimination then fixes one that no rule can integrate,
such as the mean of the Borel distribution.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.equations.pieces import switches
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.symbols import is_indexed

Equation = dict[Expr, Expr]  # Σ c E[m] = 0, as {m: c}


def mean_zero(model: Model) -> list[Expr]:
    """Functions whose expectation is 0 in a regular model: each score, and f''/f."""
    if model.density.has(sp.Integral, sp.Sum):
        return []
    if any(switches(model.density, x) for x in model.variables):
        return []
    domain = model.domain.inside(*model.variables)
    moving = frozenset().union(*(domain[x].symbols for x in model.variables))
    parameters = [
        p for p in model.parameters if not (domain[p].integer or p in moving or is_indexed(p))
    ]
    scores = [
        sp.Add(*(derivative(t, p) for t in log_terms(model.density, domain))) for p in parameters
    ]
    pairs = combinations_with_replacement(range(len(scores)), 2)
    return scores + [derivative(scores[j], parameters[k]) + scores[j] * scores[k] for j, k in pairs]


def with_known(equation: Equation, known: Callable[[Expr], Expr | None]) -> Equation:
    """The equation with each moment that is known put into its constant term."""
    unknown: Equation = {}
    constants = []
    for monomial, coefficient in equation.items():
        value = S.One if monomial == 1 else known(monomial)
        if value is None:
            unknown[monomial] = coefficient
        else:
            constants.append(coefficient * value)
    return {**unknown, S.One: sp.Add(*constants)}


def determined(equations: list[Equation], wanted: Expr, domain: Domain) -> Expr | None:
    """The one value that the equations leave for E[wanted], if any."""
    others = dict.fromkeys(m for row in equations for m in row if m not in (wanted, S.One))
    rows = equations
    for monomial in others:
        pivot = min((row for row in rows if monomial in row), key=len, default=None)
        if pivot is not None:
            rows = [_eliminated(row, pivot, monomial, domain) for row in rows if row is not pivot]
    return next((-row.get(S.One, S.Zero) / row[wanted] for row in rows if wanted in row), None)


def _eliminated(row: Equation, pivot: Equation, monomial: Expr, domain: Domain) -> Equation:
    if monomial not in row:
        return row
    multiple = row[monomial] / pivot[monomial]
    changed = {
        m: row.get(m, S.Zero) - multiple * pivot.get(m, S.Zero)
        for m in row | pivot
        if m != monomial
    }
    return {m: normal(c, domain) for m, c in changed.items() if not is_zero(c, domain)}
