"""What a significant result teaches about the hypothesis, and about the test's power.

The error rates α and β, and the probability θ that H₀ is false, are independent. So each enters

    P(sig) = (1 - E[β]) E[θ] + E[α] (1 - E[θ]),    P(H₀ false | sig) = (1 - E[β]) E[θ] / P(sig)

through its mean alone. The prior mean of the ratio (1 - β) θ / P(sig | α, β, θ) is another number.
If β has a law, then so has the power w = 1 - β, and by Bayes' theorem

    g(w | sig) = (E[θ] w + E[α] (1 - E[θ])) g(w) / P(sig),

which is a mixture of the prior and of the prior weighted by w.
"""

from typing import Any, NamedTuple

from sympy import Expr, Rational, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.iterated import iterated
from symprior.checking.nesting import depth
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.evaluation.precise.point import Point
from symprior.families import common_families
from symprior.results.distribution import Distribution
from symprior.special.certified import NoValueError
from symprior.verbs.common.mixtures import Mixture, mixture_from
from symprior.verbs.common.naming import identify
from symprior.verbs.power.inputs import Inputs, Mean, mean_of

_QUARTILES = (Rational(1, 4), Rational(1, 2), Rational(3, 4))
_CENTRAL_95 = (Rational(1, 40), Rational(39, 40))
_DIGITS = 15
_NESTED_DIGITS = 8  # as a double integral is dear


class Quantiles(NamedTuple):
    model: Model
    shares: tuple[Rational, ...]
    values: tuple[float, ...]


class MeanRatio(NamedTuple):
    """The prior mean of P(H₀ false | sig, α, β, θ)."""

    integral: Expr
    number: Any  # in mpmath, or None if it holds symbols or cannot be found


@record
class PowerUpdate:
    """g(w | sig) = (true · w + false) g(w) / P(sig)."""

    before: Distribution
    quartiles: Quantiles | None  # before, if that holds no symbol
    true: Expr
    false: Expr
    quotient: Model
    mixture: Mixture | None
    after: Distribution
    mean: Expr  # after


@record
class Retrospective:
    inputs: Inputs
    power: Symbol
    means: dict[Symbol, Mean]
    interval: Quantiles | None  # of θ, if it has a law that holds no symbol
    significance: Expr  # P(sig)
    belief: Expr  # P(H₀ false | sig)
    mean_ratio: MeanRatio | None
    update: PowerUpdate | None  # None if β has no law, so that power is fixed
    assumptions: Assumptions

    @property
    def value(self) -> Expr:
        """The density of power given a significant result, or the power if it is fixed."""
        if self.update:
            return self.update.after.model.density
        _, beta, _ = self.inputs.symbols
        return self.assumptions.domain.resolve(1 - beta)


def look_back(inputs: Inputs) -> Retrospective:
    alpha, beta, theta = inputs.symbols
    laws = inputs.laws
    domain = inputs.assumptions.domain
    w = fresh("wv", domain.ranges)
    if beta in laws:
        support = laws[beta].domain[beta]
        domain = domain.with_ranges({w: Range(1 - support.upper, 1 - support.lower)})
    assumptions = inputs.assumptions.on(domain)
    means = {x: mean_of(x, inputs) for x in inputs.symbols}
    averaged = {x: mean.value for x, mean in means.items()}
    true_positive = (1 - beta) * theta
    positive = true_positive + alpha * (1 - theta)
    significance = tidy(substitute(positive, averaged), domain)
    belief = tidy((1 - averaged[beta]) * averaged[theta] / significance, domain)
    interval = None
    if theta in laws:
        interval = _quantiles(Distribution(laws[theta]), _CENTRAL_95)
    mean_ratio = _mean_ratio(true_positive / positive, inputs, domain)
    update = None
    if beta in laws:
        before = _prior_for_power(laws[beta], w, assumptions, inputs.conventions)
        true = tidy(averaged[theta], domain)
        false = tidy(averaged[alpha] * (1 - averaged[theta]), domain)
        update = _updated(before, true, false, significance, assumptions, inputs.conventions)
    return Retrospective(
        inputs, w, means, interval, significance, belief, mean_ratio, update, assumptions
    )


def _quantiles(law: Distribution, shares: tuple[Rational, ...]) -> Quantiles | None:
    if law.model.parameters:
        return None
    return Quantiles(law.model, shares, tuple(float(law.quantile(float(q))) for q in shares))


def _mean_ratio(ratio: Expr, inputs: Inputs, domain: Domain) -> MeanRatio | None:
    """None where there is nothing to average over, and for a triple integral."""
    if len(inputs.laws) not in (1, 2):
        return None
    integral = inputs.expectation(domain.resolve(ratio))
    if free(integral):
        return MeanRatio(integral, None)
    digits = _NESTED_DIGITS if depth(integral) > 1 else _DIGITS
    try:
        return MeanRatio(integral, Point({}, digits)(integral))
    except NoValueError:
        return MeanRatio(integral, None)


def _prior_for_power(
    of_beta: Model, w: Symbol, assumptions: Assumptions, conventions: Conventions
) -> Distribution:
    (beta,) = of_beta.variables
    density = tidy(substitute(of_beta.density, {beta: 1 - w}), assumptions.domain)
    model = Model.of((w,), density, assumptions.domain, normalised=True)
    return identify(
        model, assumptions.conditions, conventions, (of_beta.family, *common_families())
    )


def _updated(
    before: Distribution,
    true: Expr,
    false: Expr,
    significance: Expr,
    assumptions: Assumptions,
    conventions: Conventions,
) -> PowerUpdate:
    (w,) = before.model.variables
    domain = assumptions.domain
    prior = before.model.density
    density = (true * w + false) * prior / significance
    quotient = Model.of((w,), density, domain, normalised=True)
    terms = [true * w * prior, false * prior]
    mixture = mixture_from(quotient, terms, significance, assumptions, conventions)
    if mixture:
        after = mixture.law
    else:
        tidied = quotient.with_density(tidy(density, domain))
        after = identify(tidied, assumptions.conditions, conventions, common_families())
    mean = iterated(w * density, [w], domain, exists=True).value
    quartiles = _quantiles(before, _QUARTILES)
    return PowerUpdate(before, quartiles, true, false, quotient, mixture, after, mean)
