"""Moments from differentiating "mass = 1" in the parameters, where no integral rule applies."""

from itertools import combinations_with_replacement

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.recurrences import is_zero
from symprior.calculus.equations.solving import switches
from symprior.core.model import Model
from symprior.core.symbols import is_indexed


def mean_zero(model: Model) -> list[Expr]:
    """Functions whose expectation is 0 in a regular model: each score, and f''/f."""
    domain = model.domain.inside(*model.variables)
    moving = frozenset().union(*(domain[x].symbols for x in model.variables))
    parameters = [
        p for p in model.parameters if not (domain[p].integer or p in moving or is_indexed(p))
    ]
    if model.density.has(sp.Integral, sp.Sum) or any(
        switches(model.density, x) for x in model.variables
    ):
        return []
    scores = [
        sp.Add(*(derivative(t, p) for t in log_terms(model.density, domain))) for p in parameters
    ]
    pairs = combinations_with_replacement(range(len(scores)), 2)
    return scores + [derivative(scores[j], parameters[k]) + scores[j] * scores[k] for j, k in pairs]


def determined(equations: list[dict[Expr, Expr]], wanted: Expr, model: Model) -> Expr | None:
    """The one value that linear equations Σ coefficient · moment = 0 leave for a moment, if any."""
    rows = list(equations)
    for moment in dict.fromkeys(m for row in equations for m in row if m not in (wanted, S.One)):
        pivot = min((row for row in rows if moment in row), key=len, default=None)
        if pivot is not None:
            rows = [_eliminated(row, pivot, moment, model) for row in rows if row is not pivot]
    return next((-row.get(S.One, S.Zero) / row[wanted] for row in rows if wanted in row), None)


def _eliminated(
    row: dict[Expr, Expr], pivot: dict[Expr, Expr], moment: Expr, model: Model
) -> dict[Expr, Expr]:
    if moment not in row:
        return row
    changed = {
        m: row.get(m, S.Zero) - row[moment] / pivot[moment] * pivot.get(m, S.Zero)
        for m in row | pivot
        if m != moment
    }
    return {m: normal(c, model.domain) for m, c in changed.items() if not is_zero(c, model.domain)}
