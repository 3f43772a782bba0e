import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from symprior import ImproperError, NotationError, bayes_factor
from tests.verbs.evidence.models import G_PRIOR, REGRESSION

X = np.random.default_rng(0).normal(size=(12, 3))
Y = X[:, 2] + np.random.default_rng(1).normal(size=12)


def g_prior_evidence(design, g):
    """Up to a constant. Given σ, y is normal with the covariance σ²(I + gH)."""
    spread = np.eye(len(Y)) + g * design @ np.linalg.pinv(design)
    return (Y @ np.linalg.solve(spread, Y)) ** (-len(Y) / 2) / math.sqrt(np.linalg.det(spread))


def test_a_g_prior_against_a_smaller_design():
    factor = bayes_factor(
        REGRESSION,
        G_PRIOR,
        "gamma ~ MultivariateNormal(0, g sigma^2 (Z'Z)^-1); sigma ~ 5/sigma",
        {"y": Y, "X": X, "Z": X[:, :2], "g": 12},
        likelihood0="y ~ Normal(Z gamma, sigma); Z in R^(n x m); gamma in R^m",
    )
    expected = g_prior_evidence(X, 12) / g_prior_evidence(X[:, :2], 12)
    assert float(factor.result) == approx(expected, rel=1e-9)
    assert float(factor.quantities["log factor"]) == approx(math.log(expected), rel=1e-9)


@pytest.mark.parametrize(
    ("prior0", "likelihood0"),
    [("beta ~ Point(0); sigma ~ 1/sigma", None), ("sigma ~ 1/sigma", "y ~ Normal(0, sigma)")],
)
def test_no_coefficient_at_all(prior0, likelihood0):
    factor = bayes_factor(REGRESSION, G_PRIOR, prior0, likelihood0=likelihood0)
    expected = g_prior_evidence(X, 3) / g_prior_evidence(X, 0)
    assert factor.evaluate(y=Y, X=X, g=3) == approx(expected)


def test_a_large_design_keeps_the_digits_of_the_logarithm():
    n = 10**5
    x = np.random.default_rng(2).normal(size=(n, 1))
    y = x[:, 0] + np.random.default_rng(3).normal(size=n)
    factor = bayes_factor(
        REGRESSION, G_PRIOR, "beta = 0; sigma ~ 1/sigma", {"y": y, "X": x, "g": n}
    )
    explained = (x[:, 0] @ y) ** 2 / (np.sum(x**2) * (y @ y))
    expected = -math.log(1 + n) / 2 - n / 2 * math.log1p(-explained * n / (1 + n))
    assert float(factor.quantities["log factor"]) == approx(expected, rel=1e-12)


def test_a_typed_kernel_is_normalised():
    one, zero = "beta ~ exp(-beta'beta/2); sigma = 1", "beta = 0; sigma = 1"
    factor = bayes_factor(REGRESSION, one, zero, {"y": Y, "X": X})
    evidence = stats.multivariate_normal(np.zeros(12), np.eye(12) + X @ X.T).pdf(Y)
    assert float(factor.quantities["evidence 1"]) / evidence == approx(1)
    assert float(factor.result) == approx(evidence / stats.norm.pdf(Y).prod())


def test_a_fair_die():
    model, y = "y ~ Multinomial(n, p); p in R^3", [5, 3, 2]
    factor = bayes_factor(model, "p ~ Dirichlet([1, 1, 1])", "p = [1/3, 1/3, 1/3]", {"y": y})
    assert float(factor.result) == approx(1 / 66 / stats.multinomial.pmf(y, 10, [1 / 3] * 3))


def test_refusals():
    with pytest.raises(ImproperError, match="beta is improper"):
        bayes_factor(REGRESSION, "beta ~ Flat; sigma ~ 1/sigma", "beta = 0; sigma ~ 1/sigma")
    with pytest.raises(NotationError, match="list of values"):
        bayes_factor(REGRESSION, G_PRIOR, "beta = 1; sigma ~ 1/sigma")
    with pytest.raises(NotationError, match="a probability"):
        bayes_factor(REGRESSION, G_PRIOR, "r ~ Gamma(1, 1)", likelihood0="y ~ Poisson(r)")
    with pytest.raises(ImproperError, match="infinite"):
        bayes_factor(REGRESSION, G_PRIOR, "beta = 0; sigma ~ 1/sigma", {"y": 0 * Y, "X": X, "g": 1})
