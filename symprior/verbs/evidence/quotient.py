"""B₁₀ = m₁/m₀ = (c₁/c₀) · (m₁/c₁)/(m₀/c₀).

The constants c of the likelihoods are divided as formulas, so what they share need not be known.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import build, substitute
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.parts import conjuncts
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed
from symprior.data.meaning.stated_statistics import Summary
from symprior.printing.formula import in_text
from symprior.verbs.evidence.common_ground import (
    about_the_means,
    clashing_statistics,
    common_ground,
    with_one_product,
    within_both_supports,
)
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.likelihoods import Reduced, reduced_of
from symprior.verbs.evidence.marginals import Impossible, Marginal, marginal_of, shortest
from symprior.verbs.evidence.priors import Prior, priors_of
from symprior.verbs.updating.likelihood.data import DataLikelihood

LOG_FACTOR = "log factor"
EVIDENCES = ("evidence 1", "evidence 0")


class SymbolicConstants(NamedTuple):
    """c₁/c₀ as a formula in the statistics."""

    formula: Expr
    assumptions: Assumptions


@record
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
    supplied = first.problem.data
    assumptions = common_ground(one.assumptions, zero.assumptions, _unknowns(one, zero))
    if supplied is None:
        assumptions = _on_both_supports(assumptions, one, zero)
    elif not supplied.columns:
        _require_within_both_supports(one, zero)
    constants, symbolic = _quotient_of_constants(one, zero)
    value = _in_few_statistics(constants * one.value / zero.value, assumptions.domain)
    return Quotient(one, zero, constants, value, assumptions, symbolic)


def _unknowns(one: Marginal, zero: Marginal) -> set[Symbol]:
    return {*one.hypothesis.unknowns, *zero.hypothesis.unknowns}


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
    formula = substitute(with_one_product(formula, domain), about_the_means(domain))
    return shortest(formula, domain)


def _before_the_data(one: Marginal, zero: Marginal) -> Assumptions:
    first, second = (each.reduced.likelihood.assumptions for each in (one, zero))
    return common_ground(first, second, _unknowns(one, zero))


def _on_both_supports(both: Assumptions, one: Marginal, zero: Marginal) -> Assumptions:
    first, second = (each.reduced.likelihood.assumptions.domain for each in (one, zero))
    sample = one.reduced.sample
    model = sample.model if sample else one.reduced.problem.model
    return within_both_supports(both, first, second, model.variables)


def _at_statistics(formula: Expr, one: Marginal, zero: Marginal, domain: Domain) -> Expr | None:
    """None unless the stated statistics fix it."""
    sample, supplied = one.reduced.sample, one.observed.problem.data
    assert sample and supplied
    parameters = {*sample.model.parameters, *zero.reduced.problem.model.parameters}
    covariates = [x for x in domain.ordered(parameters) if is_indexed(x)]
    summary = Summary(domain, [*sample.model.variables, *covariates])
    summary.learn(supplied.statistics, "")
    return summary.value_of(formula)


def _require_within_both_supports(one: Marginal, zero: Marginal) -> None:
    """Sums do not tell whether each observation is possible under the narrower model."""
    symbolic = _before_the_data(one, zero)
    both = _on_both_supports(Assumptions(symbolic.domain), one, zero)
    for test in conjuncts(both.conditions):
        if (
            test.is_Relational
            and _at_statistics(test.lhs - test.rhs, one, zero, both.domain) is None
        ):
            raise UndecidedError(
                f"One model requires that {typed(test)} and the other does not, and these "
                "statistics do not tell. State that extreme too, or give the observations."
            )


def _quotient_of_constants(one: Marginal, zero: Marginal) -> tuple[Expr, SymbolicConstants | None]:
    first, second = one.reduced.likelihood.constant, zero.reduced.likelihood.constant
    if first == second:
        return S.One, None
    if one.observed.constant is not None and zero.observed.constant is not None:
        return one.observed.constant / zero.observed.constant, None
    assumptions = _before_the_data(one, zero)
    formula = _in_few_statistics(first / second, assumptions.domain)
    value = _at_statistics(formula, one, zero, assumptions.domain)
    if value is None:
        raise UndecidedError(
            f"The two likelihoods differ by the factor {in_text(formula, assumptions.domain)}, "
            "which these statistics do not fix. Give the observations."
        )
    return value, SymbolicConstants(formula, assumptions)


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
