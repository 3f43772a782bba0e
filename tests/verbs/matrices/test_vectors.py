"""Ones, sums and maps of vectors, and the causes of refusals."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from symprior import (
    ImproperError,
    NotationError,
    UndecidedError,
    conditional,
    expect,
    fisher,
    jeffreys,
    marginal,
    posterior,
    transform,
)
from tests.verbs.matrices.models import FLAT, LINEAR, VECTOR, definite, fitted, regression

SIGMA = definite(3)
AT = {"mu": [1, 2, 3], "Sigma": SIGMA}
CENTRING = np.eye(3) - 1 / 3
X, Y = regression()


@pytest.mark.parametrize(
    "total", ["1'x", "1^T x", r"\mathbf{1}_k^\top x", "1_k' x", "𝟏'x", "x'1", "t(1) x", "sum(x)"]
)
def test_the_sum_of_the_entries(total):
    assert expect(f"Var({total})", VECTOR).evaluate(**AT) == approx(SIGMA.sum())


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("Var(x - 1 1'x/k)", CENTRING @ SIGMA @ CENTRING),
        ("Var(x - mean(x))", CENTRING @ SIGMA @ CENTRING),
        ("Var(1'Sigma^-1 x/(1'Sigma^-1 1))", 1 / np.linalg.inv(SIGMA).sum()),
        ("Sigma*1/2", SIGMA / 2),
        ("Sigma*(2 𝟏)", 2 * SIGMA.sum(axis=1)),
        (r"\Sigma \cdot \mathbf{1}", SIGMA.sum(axis=1)),
        ("SD(mean(x))", np.sqrt(SIGMA.sum()) / 3),
    ],
)
def test_formulas_with_ones(formula, value):
    assert expect(formula, VECTOR).evaluate(**AT) == approx(value)


def test_the_law_of_a_mean():
    law = transform(VECTOR, "m = 1'x/k").distribution
    assert law.pdf(1.5, **AT) == approx(stats.norm(2, np.sqrt(SIGMA.sum()) / 3).pdf(1.5))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("2'x", "of a scalar"), ("(a + b)'x", "of a scalar"), ("1'1", "1_k"), ("SD(x)", "Var gives")],
)
def test_a_mistake_is_named(formula, cause):
    with pytest.raises(NotationError, match=cause):
        expect(formula, VECTOR)


@pytest.mark.parametrize("model", ["y ~ N_p(mu, Sigma)", "y ~ Normal(mu, Sigma); mu ∈ ℝᵖ"])
def test_short_spellings_of_a_size(model):
    assert fisher(model, wrt="mu").evaluate(Sigma=SIGMA) == approx(np.linalg.inv(SIGMA))


def test_covariates_offsets_and_weights_are_data():
    x = X[:, 1]
    line = fisher("y ~ Normal(a + b x, sigma); x in R^n").evaluate(x=x, sigma=1)
    assert line[:2, :2] == approx(X[:, :2].T @ X[:, :2])
    prior = jeffreys("y ~ Poisson(exp(a + b x)); x in R^n")
    assert prior.evaluate(x=x, a=0, b=0) == approx(np.sqrt(np.linalg.det(line[:2, :2])))
    t = np.arange(1.0, 10.0)
    counts = fisher("y ~ Poisson(mu); log(mu) = log(t) + X beta; t in R^n; X in R^(n x k)")
    assert counts.evaluate(X=X, t=t, beta=0) == approx(X.T * t @ X)
    weighted = fisher("y ~ MVN(X beta, diag(1/w)); X in R^(n x k)")
    assert weighted.evaluate(X=X, w=t) == approx(X.T * t @ X)


def test_counts_with_random_chances():
    spread = expect("Var(y)", "y ~ Multinomial(n, p); p ~ Dirichlet(a); a in R^K")
    assert spread.evaluate(n=5, a=[1, 2, 4]) == approx(
        stats.dirichlet_multinomial([1, 2, 4], 5).cov()
    )


def test_a_posterior_with_its_data():
    law = conditional("beta | y", f"{LINEAR}; {FLAT}", data={"X": X, "y": Y})
    estimate, squares = fitted(X, Y)
    covariance = squares / (9 - 3 - 2) * np.linalg.inv(X.T @ X)
    assert expect("beta'beta", law).evaluate() == approx(estimate @ estimate + covariance.trace())
    contrast = transform(law, "d = [0, 1, -1]' beta").distribution
    assert float(contrast.mean()) == approx(estimate[1] - estimate[2])
    with pytest.raises(NotationError, match="shapes disagree"):
        transform(law, "d = [1, -1]' beta")
    with pytest.raises(NotationError, match="singular"):
        transform(law, "f = X beta")


def test_refusals_name_their_cause():
    with pytest.raises(NotationError, match="singular"):
        transform("x ~ MVN(mu, Sigma); mu in R^2", "z = [[1, 1], [2, 2]] x")
    with pytest.raises(NotationError, match="singular"):
        transform(LINEAR, "r = y - X (X'X)^-1 X'y")
    with pytest.raises(ImproperError, match="prior of beta"):
        marginal("y", f"{LINEAR}; beta ~ Flat")
    with pytest.raises(UndecidedError, match="diagonal of x x'"):
        expect("x^2", VECTOR)
    with pytest.raises(UndecidedError, match="scalar family"):
        jeffreys("y ~ MVN(0, diag(v)); v in R^k")
    ridge = posterior(LINEAR, "beta ~ Normal(0, tau)", data={"X": X, "y": Y, "sigma": 1})
    with pytest.raises(NotationError, match=r"given\(tau"):
        ridge.distribution.marginal("beta[2]")
