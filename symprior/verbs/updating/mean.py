"""The posterior mean of a single unknown.

Under a conjugate prior it is often a weighted average of the prior mean and the maximum-likelihood
estimate:

    E[θ | y] = w E[θ] + (1 - w) θ̂,  with 0 < w < 1.

The equation is solved for w, and the form is kept only if w is proved to lie in that range.
"""

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.inverses import preimages
from symprior.calculus.integrals.iterated import iterated
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, UndecidedError
from symprior.core.model import Model
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.families.recognition import recognise
from symprior.results.distribution import Distribution
from symprior.verbs.updating.update import Update

_LONGEST_DENSITY = 150  # of a longer one, the mean is found only when it is asked for


@record
class WeightedAverage:
    prior_weight: Expr
    prior_mean: Expr
    data_weight: Expr
    estimate: Expr


@record
class Mean:
    value: Expr
    condition: Boolean  # under which it exists
    weighted: WeightedAverage | None

    @property
    def where_it_exists(self) -> Expr:
        if self.condition == S.true:
            return self.value
        return sp.Piecewise((self.value, self.condition))


def quick_mean(update: Update) -> Mean | None:
    """The mean, if it has a closed form that is quick to find. Otherwise see `mean_on_demand`."""
    density = update.law.model.density
    if is_open(density) or size(density) > _LONGEST_DENSITY:
        return None
    (x,) = update.problem.unknowns
    mean = iterated(x * density, [x], update.assumptions.domain)
    if mean.condition in (S.false, None) or is_open(mean.value):
        return None
    if mean.condition != S.true:
        return Mean(mean.value, mean.condition, None)
    return Mean(mean.value, S.true, _as_weighted_average(mean.value, update))


def mean_on_demand(law: Distribution) -> Expr | None:
    """The law's own checked mean, or None if it has none that can be found."""
    try:
        mean = law.mean()
    except (ImproperError, UndecidedError):
        return None
    if mean is S.NaN:
        return None
    return mean


def _as_weighted_average(mean: Expr, update: Update) -> WeightedAverage | None:
    prior = update.problem.prior
    domain = update.assumptions.domain
    (x,) = prior.variables
    if not _is_conjugate(prior, update.law):
        return None
    before = iterated(x * prior.density, [x], prior.domain)
    if before.condition != S.true:
        return None
    estimate = _only_stationary_point(update.likelihood.kernel, x, domain)
    if estimate is None or is_zero(before.value - estimate, domain):
        return None
    estimate = tidy(estimate, domain)
    after = tidy(substitute(mean, update.meanings), domain)
    weight = tidy((after - estimate) / (before.value - estimate), domain)
    if not (domain.positive(weight) and domain.positive(1 - weight)):
        return None
    return WeightedAverage(weight, before.value, tidy(1 - weight, domain), estimate)


def _is_conjugate(prior: Model, posterior: Distribution) -> bool:
    family = posterior.name
    if not prior.normalised or family is None:
        return False
    if prior.family:
        return prior.family == family
    member = recognise(prior.density, prior.variables[0], prior.domain, (family,))
    return member is not None and member.name == family


def _only_stationary_point(likelihood: Expr, x: Symbol, domain: Domain) -> Expr | None:
    score = sp.Add(*(derivative(term, x) for term in log_terms(likelihood, domain.inside(x))))
    roots = preimages(tidy(score, domain), x, S.Zero, domain) or []
    if len(roots) != 1:
        return None
    return roots[0]
