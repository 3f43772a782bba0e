"""Values, modes and draws of joint densities, and of a probit's full conditionals."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from symprior import NotationError, gibbs, posterior
from tests.verbs.matrices.models import FLAT, LINEAR, fitted, regression

X, Y = regression()
ESTIMATE, SQUARES = fitted(X, Y)
INVERSE = np.linalg.inv(X.T @ X)


@pytest.fixture(scope="module")
def joint():
    return posterior(LINEAR, FLAT, data={"X": X, "y": Y}).distribution


def test_density(joint):
    beta = ESTIMATE + 0.1
    of_sigma = stats.invgamma(3, scale=SQUARES / 2).pdf(1.3**2) * 2 * 1.3
    density = of_sigma * stats.multivariate_normal(ESTIMATE, 1.3**2 * INVERSE).pdf(beta)
    assert joint.pdf(beta, 1.3) == approx(density)
    assert joint.pdf(sigma=1.3, beta=beta) == approx(density)
    with pytest.raises(NotationError, match="each variable"):
        joint.pdf(beta)


def test_mode(joint):
    beta, sigma = joint.mode()
    assert beta == approx(ESTIMATE)
    assert sigma == approx(np.sqrt(SQUARES / (9 + 1)))


def test_many_draws(joint):
    draws = joint.sample(200_000, seed=1)
    standard = (draws["beta"] - ESTIMATE) / draws["sigma"][:, None]
    assert np.cov(standard.T) == approx(INVERSE, abs=0.01 * INVERSE.max())
    assert stats.kstest(SQUARES / draws["sigma"] ** 2, stats.chi2(6).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    "likelihood",
    [
        "z ~ Normal(X beta, 1); y ~ Bernoulli(z > 0); X in R^(n x k)",
        "z[i] ~ Normal(x[i]' beta, 1); y[i] ~ Bernoulli(z[i] > 0); x[i] in R^k; i in 1..n",
    ],
)
def test_probit(likelihood):
    seen = np.median(Y) < Y
    data = {"X": X, "y": seen, "V0": np.eye(3)}
    laws = gibbs(f"{likelihood}; beta ~ MVN(0, V0)", data=data).quantities
    assert laws["beta"].mean(z=Y) == approx(np.linalg.solve(X.T @ X + np.eye(3), X.T @ Y))
    beta = np.array([0.5, -1, 30])
    draws = laws["z"].sample(2000, beta=beta, seed=1)
    for column, mean, is_positive in zip(draws.T, X @ beta, seen, strict=True):
        ends = (-mean, np.inf) if is_positive else (-np.inf, -mean)
        assert stats.kstest(column, stats.truncnorm(*ends, loc=mean).cdf).pvalue > 1e-4
