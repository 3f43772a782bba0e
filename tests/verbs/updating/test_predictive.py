"""Predictives against their known families."""

from math import sqrt

import pytest
from scipy import stats

from symprior import posterior, predictive
from tests.verbs.updating.helpers import named


@pytest.mark.parametrize(
    ("likelihood", "prior", "data", "family", "params"),
    [
        ("y ~ Binomial(5, p)", "p ~ Beta(2, 3)", None, "BetaBinomial", [5, 2, 3]),
        ("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", [1, 1, 0], "Bernoulli", [0.6]),
        ("y ~ Poisson(r)", "r ~ Gamma(2, 3)", [4], "NegativeBinomial", [6, 0.8]),
        ("y ~ Exponential(r)", "r ~ Gamma(2, 3)", [4], "Lomax", [3, 7]),
        ("y ~ Normal(m, s)", "(m, s) ~ 1/s", [1, 2, 6], "StudentT", [2, 3, sqrt(7 * 4 / 3)]),
        ("y ~ Normal(0, var=v)", "v ~ Exponential(2)", None, "Laplace", [0, 0.5]),
    ],
)
def test_predictive_families(likelihood, prior, data, family, params):
    assert named(predictive(likelihood, prior, data=data)) == (family, params)


def test_a_binomial_count_may_be_zero_under_its_prior():
    thinned = predictive("y ~ Binomial(N, 1/4)", "N ~ Poisson(6)")
    assert named(thinned) == ("Poisson", [1.5])
    unseen = posterior("y ~ Binomial(N, 1/4)", "N ~ Poisson(6)", data=[2]).lambdify()
    assert unseen([1, 2, 5]) == pytest.approx(stats.poisson(4.5, loc=2).pmf([1, 2, 5]))


@pytest.mark.parametrize(("a", "b"), [(4, 8), (9, 9), (8, 1), (40, 80)])
def test_whole_shapes_are_quick(a, b):
    """The recurrence of Γ gives many linear factors, which must not be spread in every way."""
    law = predictive("y ~ Binomial(n, p)", f"p ~ Beta({a}, {b})", timeout=5).distribution
    assert law.name == "BetaBinomial"
    assert law.pdf(3, n=10) == pytest.approx(stats.betabinom.pmf(3, 10, a, b))
