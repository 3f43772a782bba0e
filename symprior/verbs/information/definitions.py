"""Information as the covariance of the score, and the priors that follow from it."""

from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.definitions import Definition
from symprior.core.assumptions import Assumptions
from symprior.core.domain import Domain, sample_size
from symprior.core.model import Model
from symprior.core.nodes import Factors, Partial, Raised, Series, Total, free
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.results.derivation import Derivation
from symprior.verbs.common.definitions import (
    claimed,
    copies,
    has_finite_mass,
    has_mass_one,
    renamed,
)
from symprior.verbs.information.cases import Case
from symprior.verbs.information.matrix import Information

_OPEN_POINTS = 4  # of a prior that holds integrals, which the information has been through already


@record
class Scores:
    """A model as it was read, and the information that was found for it."""

    model: Model
    parameters: list[Symbol]
    single: sp.ImmutableMatrix  # for one observation
    matrix: sp.ImmutableMatrix  # for all of them
    assumptions: Assumptions  # those of `single`
    signs: tuple["_Sign", ...] = ()  # of a shape, each of which is checked on its own support

    @staticmethod
    def of(fisher: Information) -> "Scores":
        first = fisher.cases[0]
        signs = tuple(_Sign.of(case, fisher) for case in fisher.cases if case.condition != S.true)
        return Scores(
            first.model, fisher.parameters, fisher.single, fisher.complete, first.assumptions, signs
        )


@record
class _Sign:
    """One sign of a shape. The page has the check hold its model to the one that was read."""

    condition: Boolean
    model: Model
    single: sp.ImmutableMatrix
    assumptions: Assumptions
    scores: list[Expr] | None  # at 0, where the page has them held to differences of log f

    @staticmethod
    def of(case: Case, fisher: Information) -> "_Sign":
        if case.is_at_zero:
            scores = case.derivatives.scores
            return _Sign(case.condition, case.model, case.single, case.assumptions, scores)
        return _Sign(case.condition, case.model, fisher.single, case.assumptions, None)


def of_information(scores: Scores, derivation: Derivation) -> list[Definition]:
    matrix = derivation.value
    if not isinstance(matrix, sp.MatrixBase):
        matrix = sp.ImmutableMatrix([matrix])
    return _of_matrix(replace(scores, matrix=matrix), derivation.work.domain)


def of_jeffreys(scores: Scores, derivation: Derivation) -> list[Definition]:
    square = _by_cofactors(scores.matrix, 0)
    return _of_prior(scores, [square for _ in scores.parameters], derivation)


def of_independence(
    scores: Scores, factors: list[Expr], derivation: Derivation
) -> list[Definition]:
    """If a factor holds a second parameter, the prior is held to the product of the factors.

    Each of those has a step of its own.
    """
    if any(len(free(factor).intersection(scores.parameters)) > 1 for factor in factors):
        return _of_prior(scores, [Factors(*factors) ** 2 for _ in factors], derivation)
    return _of_prior(scores, list(scores.matrix.diagonal()), derivation)


def of_reference(scores: Scores, derivation: Derivation) -> list[Definition]:
    matrix = scores.matrix
    squares = [_by_cofactors(matrix, j) / _by_cofactors(matrix, j + 1) for j in range(matrix.rows)]
    return _of_prior(scores, squares, derivation)


def of_family(model: Model, _: Derivation) -> list[Definition]:
    return [has_mass_one(model, model.domain)]


def _of_matrix(scores: Scores, domain: Domain) -> list[Definition]:
    """`domain` has the statistics of a sample. A mirror image is checked only if it differs."""
    if not scores.signs:
        return _of_one_support(scores, None, domain)
    definitions = []
    for sign in scores.signs:
        own = replace(scores, model=sign.model, single=sign.single, assumptions=sign.assumptions)
        definitions += _of_one_support(own, sign.scores, domain.assuming(sign.condition))
    return definitions


def _of_one_support(scores: Scores, given: list[Expr] | None, domain: Domain) -> list[Definition]:
    matrix = scores.matrix
    log_f = sp.log(scores.model.density, evaluate=False)
    each = given or [Partial(log_f, p) for p in scores.parameters]
    definitions = []
    for (j, a), (k, b) in combinations_with_replacement(enumerate(scores.parameters), 2):
        name = f"the covariance of the scores for {a} and {b}"
        covariance = scores.model.expectation(Factors(each[j], each[k]))
        definitions += _of_entry(scores, (j, k), name, covariance, domain)
        if matrix[k, j] != matrix[j, k]:
            definitions += _of_entry(scores, (k, j), name, covariance, domain)
    return definitions


def _of_entry(
    scores: Scores, place: tuple[int, int], name: str, covariance: Expr, domain: Domain
) -> list[Definition]:
    whole = scores.matrix[place]
    own_domain = scores.assumptions.domain
    conditions = scores.assumptions.conditions
    if not scores.model.is_sample:
        return [Definition(name, covariance, whole, own_domain, conditions)]
    single = scores.single[place]
    total = Total(single, sample_size(scores.model.domain))
    return [
        Definition(name, covariance, single, own_domain, conditions),
        Definition("information adds up", total, whole, domain, conditions),
    ]


def _by_cofactors(matrix: sp.MatrixBase, start: int) -> Expr:
    """The determinant of the block from `start` on, with no simplification."""

    @cache
    def minor(columns: tuple[int, ...]) -> Expr:
        if not columns:
            return S.One
        row = matrix.rows - len(columns)
        terms = [
            Factors(S(-1) ** place, matrix[row, k], minor(columns[:place] + columns[place + 1 :]))
            for place, k in enumerate(columns)
            if matrix[row, k] != 0
        ]
        return Series(*terms, S.Zero)

    return minor(tuple(range(start, matrix.cols)))


def _of_prior(scores: Scores, squares: list[Expr], derivation: Derivation) -> list[Definition]:
    """As a function of each parameter, the square of the prior is proportional to its square."""
    prior = claimed(derivation)
    conditions = derivation.work.conditions
    inside = derivation.work.domain.inside(*prior.variables)
    definitions = _of_matrix(scores, derivation.work.domain)
    for p, square in zip(scores.parameters, squares, strict=True):
        definitions.append(_proportional(prior.density, square, p, inside, conditions))
    propriety = derivation.distribution.propriety
    if prior.normalised:
        definitions.append(has_mass_one(prior, inside, conditions))
    elif propriety is not None and not is_open(prior.density):
        definitions.append(has_finite_mass(prior, propriety, inside, conditions))
    return definitions


def _proportional(
    prior: Expr, square: Expr, p: Symbol, domain: Domain, conditions: Boolean
) -> Definition:
    """Between two values of p, both within what the ranges and conditions allow."""
    names = copies([p], domain)
    dependent = [q for q in domain.ranges if p in domain[q].symbols and q in free(square)]
    tests = [c for q in dependent for c in domain[q].conditions(q)]
    facts = tuple((renamed(fact, names), signs) for fact, signs in domain.facts if p in free(fact))
    both = replace(domain, facts=domain.facts + facts).with_ranges({names[p]: domain[p]})
    definition = Definition(
        f"how the prior varies with {p}",
        Factors(square, Raised(renamed(prior, names), S(2)), sp.sign(prior, evaluate=False)),
        Factors(renamed(square, names), Raised(prior, S(2))),
        both,
        sp.And(conditions, *(c.xreplace(names) for c in (conditions, *tests))),
    )
    if is_open(square):
        return replace(definition, points=_OPEN_POINTS)
    return definition
