"""B₁₀ = m₁/m₀ = (c₁/c₀) · (m₁/c₁)/(m₀/c₀).

The constants c of the likelihoods are divided as formulas, so what they share need not be known.
"""

from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import build, substitute
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.nodes import free
from symprior.core.typed_form import typed
from symprior.verbs.evidence.common_ground import (
    about_the_means,
    clashing_statistics,
    common_ground,
)
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.likelihoods import Reduced, reduced_of
from symprior.verbs.evidence.marginals import Impossible, Marginal, marginal_of, shortest
from symprior.verbs.evidence.priors import Prior, priors_of
from symprior.verbs.updating.likelihood.data import DataLikelihood, summary_of

LOG_FACTOR = "log factor"
EVIDENCES = ("evidence 1", "evidence 0")


class SymbolicConstants(NamedTuple):
    """c₁/c₀ as a formula in the statistics."""

    formula: Expr
    assumptions: Assumptions


@dataclass(frozen=True)
class Quotient:
    one: Marginal | Impossible
    zero: Marginal
    constants: Expr  # c₁/c₀
    value: Expr
    assumptions: Assumptions
    symbolic_constants: SymbolicConstants | None = None  # where only their quotient is known

    @property
    def conventions(self) -> Conventions:
        conventions = self.one.hypothesis.problem.conventions
        conventions |= self.zero.hypothesis.problem.conventions
        likelihood = self.zero.observed.likelihood
        if isinstance(likelihood, DataLikelihood) and likelihood.has_decimals:
            return conventions | DECIMALS
        return conventions

    @property
    def quantities(self) -> dict[str, Expr]:
        """Under an improper prior, each evidence alone is arbitrary."""
        quantities = {LOG_FACTOR: logarithm(self.value, self.assumptions.domain)}
        if self.zero.prior.model.normalised:
            first = self.one.evidence if isinstance(self.one, Marginal) else S.Zero
            both = zip(EVIDENCES, (first, self.zero.evidence), strict=True)
            quantities |= {name: value for name, value in both if value is not None}
        return quantities


def quotient_of(first: Hypothesis, second: Hypothesis) -> Quotient:
    prior_one, prior_zero = priors_of(first, second)
    reduced = reduced_of(first, prior_one, [])
    one = marginal_of(first, prior_one, reduced)
    zero = marginal_of(second, prior_zero, _reduced_beside(reduced, second, prior_zero))
    if isinstance(zero, Impossible):
        raise _undefined(one, zero)
    if isinstance(one, Impossible):
        return Quotient(one, zero, S.One, S.Zero, zero.assumptions)
    unknowns = {*first.unknowns, *second.unknowns}
    assumptions = common_ground(one.assumptions, zero.assumptions, unknowns)
    constants, symbolic = _quotient_of_constants(one, zero, unknowns)
    value = _in_few_statistics(constants * one.value / zero.value, assumptions.domain)
    return Quotient(one, zero, constants, value, assumptions, symbolic)


def _reduced_beside(other: Reduced, hypothesis: Hypothesis, prior: Prior) -> Reduced:
    """With no statistic under a name that the other model has for something else."""
    taken: list[Symbol] = []
    while True:
        reduced = reduced_of(hypothesis, prior, taken)
        domains = (each.likelihood.assumptions.domain for each in (other, reduced))
        clashes = clashing_statistics(*domains)
        if not clashes:
            return reduced
        taken += clashes


def _undefined(one: Marginal | Impossible, zero: Impossible) -> NotationError:
    if isinstance(one, Impossible):
        return NotationError(
            f"The data are impossible under both models, so the Bayes factor is 0/0. {one.cause}"
        )
    return NotationError(
        "The data are impossible under model 0, so its evidence is 0, and the Bayes factor has no "
        f"finite value. With the models exchanged it is 0. {zero.cause}"
    )


def _in_few_statistics(formula: Expr, domain: Domain) -> Expr:
    return shortest(substitute(formula, about_the_means(domain)), domain)


def _quotient_of_constants(one: Marginal, zero: Marginal, unknowns: set[Symbol]) -> tuple[Expr, SymbolicConstants | None]:
    first, second = one.reduced.likelihood, zero.reduced.likelihood
    if first.constant == second.constant:
        return S.One, None
    if one.observed.constant is not None and zero.observed.constant is not None:
        return one.observed.constant / zero.observed.constant, None
    assumptions = common_ground(first.assumptions, second.assumptions, unknowns)
    domain = assumptions.domain
    formula = _in_few_statistics(first.constant / second.constant, domain)
    for each in (one, zero):
        likelihood, supplied = each.observed.likelihood, each.observed.problem.data
        assert isinstance(likelihood, DataLikelihood) and supplied
        summary = summary_of(likelihood.symbolic, supplied.statistics, each.hypothesis.unknowns)
        value = summary.value_of(formula)
        if value is not None and free(value).isdisjoint(domain.definitions):
            return value, SymbolicConstants(formula, assumptions)
    raise UndecidedError(
        f"The two likelihoods differ by the factor {typed(formula)}, which these statistics do not "
        "fix. Give the observations."
    )


def logarithm(value: Expr, domain: Domain) -> Expr:
    """As a sum, in which no term is the logarithm of a number that would overflow."""
    if value == 0:
        return S.NegativeInfinity
    factors = sp.Mul.make_args(value)
    if len(factors) > 1 and all(map(domain.positive, factors)):
        return sp.Add(*(logarithm(factor, domain) for factor in factors))
    if isinstance(value, sp.exp):
        return value.exp
    if value.is_Pow and domain.positive(value.base):
        return value.exp * logarithm(value.base, domain)
    if isinstance(value, sp.gamma) and domain.positive(value.args[0]):
        return build(sp.loggamma, value.args[0])
    return build(sp.log, value)
