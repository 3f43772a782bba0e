"""The evidence of one model: m = ∫ L(θ) g(θ) dθ = c ∫ kernel(θ) g(θ) dθ."""

from sympy import Expr, Mul

from symprior.calculus.algebra.tidy import tidy
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.verbs.evidence.heavy_tails import (
    ScaleMixture,
    as_scale_mixture,
    left_standing,
    student_in,
)
from symprior.verbs.evidence.hypotheses import Hypothesis
from symprior.verbs.evidence.likelihoods import Observed, Reduced, observed_of
from symprior.verbs.evidence.priors import Prior
from symprior.verbs.updating.completed_square import Meanings
from symprior.verbs.updating.likelihood.data import ImpossibleDataError
from symprior.verbs.updating.update import Mass, PosteriorKernel, kernel_of, mass_of

_TOO_LONG_TO_TIDY = 150


@record
class Direct:
    """The integral as it stands."""

    kernel: PosteriorKernel
    mass: Mass

    @property
    def factors(self) -> tuple[Expr, ...]:
        return self.kernel.constant, self.mass.integral.value

    @property
    def assumptions(self) -> Assumptions:
        return self.mass.assumptions


@record
class Marginal:
    hypothesis: Hypothesis
    prior: Prior
    reduced: Reduced
    observed: Observed
    integral: Direct | ScaleMixture | None  # None if every parameter is fixed
    value: Expr  # m/c
    assumptions: Assumptions

    @property
    def evidence(self) -> Expr | None:
        constant = self.observed.constant
        if constant is None:
            return None
        return shortest(constant * self.value, self.assumptions.domain)


@record
class Impossible:
    """A model under which the data cannot arise, so that m = 0."""

    hypothesis: Hypothesis
    prior: Prior
    reduced: Reduced
    cause: str


def marginal_of(hypothesis: Hypothesis, prior: Prior, reduced: Reduced) -> Marginal | Impossible:
    try:
        observed = observed_of(reduced, prior)
        integral = _integral_of(observed)
    except ImpossibleDataError as error:
        return Impossible(hypothesis, prior, reduced, str(error))
    except ImproperError as error:
        raise ImproperError(
            f"The evidence for model {hypothesis.number} is infinite, so the Bayes factor is "
            f"undefined. {error}"
        ) from None
    value, assumptions = observed.likelihood.kernel, observed.likelihood.assumptions
    if integral:
        meanings = meanings_of(integral.kernel)
        value = substitute(Mul(*integral.factors), meanings)
        domain = integral.assumptions.domain.without(meanings)
        assumptions = Assumptions(domain, substitute(integral.assumptions.conditions, meanings))
    value = shortest(value, assumptions.domain)
    return Marginal(hypothesis, prior, reduced, observed, integral, value, assumptions)


def _integral_of(observed: Observed) -> Direct | ScaleMixture | None:
    likelihood, problem = observed.likelihood, observed.problem
    if not problem.unknowns:
        return None
    if student := student_in(likelihood, problem.prior):
        if mixture := as_scale_mixture(likelihood, problem.prior, student):
            return mixture
        if standing := left_standing(likelihood, problem.prior, student):
            return Direct(*standing)
    kernel = kernel_of(likelihood, problem.prior)
    return Direct(kernel, mass_of(kernel, likelihood, problem, PLAIN))


def meanings_of(kernel: PosteriorKernel) -> Meanings:
    """Of the symbols that a completed square has brought in."""
    abbreviations = kernel.square.abbreviations if kernel.square else ()
    return {each.symbol: each.meaning for each in abbreviations}


def shortest(value: Expr, domain: Domain) -> Expr:
    if size(value) >= _TOO_LONG_TO_TIDY:
        return value
    if not is_open(value):
        return tidy(value, domain)
    factors = Mul.make_args(value)
    closed = Mul(*(factor for factor in factors if not is_open(factor)))
    return tidy(closed, domain) * Mul(*filter(is_open, factors))
