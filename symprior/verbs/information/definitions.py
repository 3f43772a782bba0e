"""Information as the covariance of the score, and the priors that follow from it."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.domain import Domain, sample_size
from symprior.core.expressions import is_open
from symprior.core.model import Model
from symprior.core.nodes import Factors, Partial, Raised, Series, Total, free
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    claimed,
    has_finite_mass,
    has_mass_one,
    renamed,
)

_OPEN_POINTS = 4  # of a prior that holds integrals, which the information has been through already


@dataclass(frozen=True)
class Scores:
    """A model as it was read, and the information that was found for one observation."""

    model: Model
    parameters: list[Symbol]
    single: sp.ImmutableMatrix
    domain: Domain
    conditions: Any

    def definitions(self, matrix: sp.MatrixBase, domain: Domain) -> list[Definition]:
        """`matrix` is for all the observations, with its statistics in `domain`."""
        model, found = self.model, []
        log = sp.log(model.density, evaluate=False)
        for j, k in combinations_with_replacement(range(len(self.parameters)), 2):
            a, b = self.parameters[j], self.parameters[k]
            covariance = model.expectation(Factors(Partial(log, a), Partial(log, b)))
            name = f"the covariance of the scores for {a} and {b}"
            for entry in dict.fromkeys([(j, k), (k, j)]):
                if entry != (j, k) and matrix[entry] == matrix[j, k]:
                    continue
                own = self.single[entry] if model.is_sample else matrix[entry]
                found.append(Definition(name, covariance, own, self.domain, self.conditions))
                if model.is_sample:
                    total, words = Total(own, sample_size(model.domain)), "information adds up"
                    found.append(Definition(words, total, matrix[entry], domain, self.conditions))
        return found


def of_information(scores: Scores, derivation: Derivation) -> list[Definition]:
    value = derivation.value
    matrix = value if isinstance(value, sp.MatrixBase) else sp.ImmutableMatrix([value])
    return scores.definitions(matrix, derivation.work.domain)


def by_cofactors(matrix: sp.MatrixBase, start: int = 0) -> Expr:
    """The determinant of the block from `start` on, with no simplification."""

    @cache
    def minor(columns: tuple[int, ...]) -> Expr:
        row = matrix.rows - len(columns)
        terms = [
            Factors(S(-1) ** place, matrix[row, k], minor(columns[:place] + columns[place + 1 :]))
            for place, k in enumerate(columns)
            if matrix[row, k] != 0
        ]
        return Series(*terms, S.Zero) if columns else S.One

    return minor(tuple(range(start, matrix.cols)))


def of_prior(
    scores: Scores, matrix: sp.MatrixBase, squares: dict[Symbol, Expr], derivation: Derivation
) -> list[Definition]:
    """As a function of each parameter, the square of the prior is proportional to `squares`."""
    work, prior = derivation.work, claimed(derivation)
    found = scores.definitions(matrix, work.domain)
    domain = work.domain.inside(*prior.variables)
    for p, square in squares.items():
        found.append(_proportional(prior.density, square, p, domain, work.conditions))
    propriety = derivation.distribution.propriety
    if prior.normalised:
        found.append(has_mass_one(prior, domain, work.conditions))
    elif propriety is not None and not is_open(prior.density):
        found.append(has_finite_mass(prior, propriety, domain, work.conditions))
    return found


def _proportional(
    prior: Expr, square: Expr, p: Symbol, domain: Domain, conditions: Any
) -> Definition:
    """Between two values of p, both within what the ranges and conditions allow."""
    other = Symbol(f"{p.name}'", real=True)
    names = {p: other}
    dependent = [q for q in domain.ranges if p in domain[q].symbols and q in free(square)]
    tests = [c for q in dependent for c in domain[q].conditions(q)]
    facts = tuple((renamed(fact, names), signs) for fact, signs in domain.facts if p in free(fact))
    both = replace(domain, facts=domain.facts + facts).with_ranges({other: domain[p]})
    found = Definition(
        f"how the prior varies with {p}",
        Factors(square, Raised(renamed(prior, names), S(2)), sp.sign(prior, evaluate=False)),
        Factors(renamed(square, names), Raised(prior, S(2))),
        both,
        sp.And(conditions, *(c.xreplace(names) for c in (conditions, *tests))),
    )
    return replace(found, points=_OPEN_POINTS) if is_open(square) else found
