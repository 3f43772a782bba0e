"""What is maximised: the logarithm of the likelihood, or of the likelihood times the prior.

    L(θ) g(θ) = constant · exp(height(θ))

The height is in the statistics of a symbolic sample. Data give values to those, and leave each sum
that holds a parameter as it stands.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import log_terms
from symprior.core.assumptions import Assumptions
from symprior.core.building import build
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Product, Total, free
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.verbs.estimation.likelihood import Observed, reduced
from symprior.verbs.estimation.profile import tidied_by_terms
from symprior.verbs.updating.likelihood import ValueLikelihood
from symprior.verbs.updating.likelihood.data import (
    IMPOSSIBLE,
)
from symprior.verbs.updating.likelihood.sample import SampleLikelihood
from symprior.verbs.updating.problem import Problem


@record
class Objective:
    problem: Problem
    has_prior: bool
    likelihood: SampleLikelihood | ValueLikelihood
    height: Expr
    constant: Expr
    observed: Observed | None
    is_as_typed: bool = False  # the height is the sum of log f, with no statistic

    @property
    def unknowns(self) -> list[Symbol]:
        return self.problem.unknowns

    @property
    def assumptions(self) -> Assumptions:
        return self.likelihood.assumptions

    @property
    def subject(self) -> str:
        return "posterior density" if self.has_prior else "likelihood"

    @property
    def conventions(self) -> Conventions:
        if self.observed and self.observed.has_decimals:
            return self.problem.conventions | DECIMALS
        return self.problem.conventions

    @property
    def has_moving_support(self) -> bool:
        model = self.problem.model
        return any(model.domain[y].symbols.intersection(self.unknowns) for y in model.variables)

    @property
    def log_prior(self) -> Expr:
        prior = self.problem.prior
        return logarithm(prior.positive_part, prior.domain.inside(*self.unknowns))

    @property
    def log_density(self) -> Expr:
        """Of one observation."""
        likelihood = self.likelihood
        model = likelihood.model if isinstance(likelihood, SampleLikelihood) else self.problem.model
        return logarithm(model.density, model.domain.inside(*self.unknowns))


def objective_of(problem: Problem, has_prior: bool) -> Objective:
    try:
        likelihood, observed = reduced(problem)
    except NotationError as error:
        if has_prior or str(error) != IMPOSSIBLE:
            raise
        raise NotationError("The data are impossible at every value of the parameters.") from None
    unknowns = problem.unknowns
    domain = likelihood.assumptions.domain.inside(*unknowns)
    bare = Objective(problem, has_prior, likelihood, S.Zero, likelihood.constant, observed)
    if isinstance(likelihood.kernel, Product):
        return _summed(bare)
    of_kernel = logarithm(likelihood.kernel, domain)
    objective = _with_height(bare, of_kernel + bare.log_prior)
    if not has_prior or objective.height.has(Total, sp.Piecewise) or is_open(objective.height):
        return objective
    return replace(objective, height=tidied_by_terms(objective.height, domain, with_rest=False))


def as_typed(objective: Objective) -> Objective:
    """The plain sum of log f, where the statistics only make the height longer."""
    if not objective.height.has(Total):
        return objective
    typed = _summed(objective)
    return typed if size(typed.height) <= size(objective.height) else objective


def _summed(objective: Objective) -> Objective:
    assert isinstance(objective.likelihood, SampleLikelihood)
    n = objective.likelihood.size
    terms = sp.Add.make_args(objective.log_density)
    varying, fixed = sp.sift(terms, lambda t: any(map(is_indexed, free(t))), binary=True)
    sums = []
    for term in varying:
        outside, inside = term.as_independent(*filter(is_indexed, free(term)), as_Add=False)
        sums.append(outside * Total(inside, n))
    height = sp.Add(*sums, *(n * term for term in fixed), objective.log_prior)
    return _with_height(replace(objective, constant=S.One, is_as_typed=True), height)


def _with_height(objective: Objective, whole: Expr) -> Objective:
    """The terms that hold no unknown go into the constant."""
    terms = sp.Add.make_args(whole)
    fixed, own = sp.sift(terms, lambda t: free(t).isdisjoint(objective.unknowns), binary=True)
    dropped = sp.Mul(*(build(sp.exp, term) for term in fixed))
    return replace(objective, height=sp.Add(*own), constant=objective.constant * dropped)


def logarithm(density: Expr, domain: Domain) -> Expr:
    """A term for each factor, and a case for each case."""
    if isinstance(density, sp.Piecewise):
        return sp.Piecewise(*((logarithm(value, domain), test) for value, test in density.args))
    if density == 0:
        return -sp.oo
    return sp.Add(*log_terms(density, domain))
