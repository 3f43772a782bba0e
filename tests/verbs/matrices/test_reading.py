"""Each spelling of a model gives one result, and each mistake a message that names it."""

import numpy as np
import pytest
from pytest import approx

from symprior import NotationError, UndecidedError, conditional, fisher, posterior, probability
from tests.verbs.matrices.models import FLAT, LINEAR, VECTOR, definite, regression

X, Y = regression()
RIDGE = np.linalg.solve(X.T @ X + np.eye(3), X.T @ Y)
UNIT = "y ~ Normal(X beta, 1); X in R^(n x k)"


@pytest.mark.parametrize(
    ("likelihood", "prior"),
    [
        ("y ~ N(Xβ, I); X ∈ ℝ^(n×k)", "β ~ N_k(0, I_k)"),
        (
            r"y \sim N(X\beta, I_n), \quad X \in \mathbb{R}^{n \times k}",
            r"p(\beta) \propto \exp(-\beta^\top \beta/2)",
        ),
        ("y ~ MVN(X*beta, precision=I); X in R^(nxk)", "beta ~ exp(-t(beta) beta/2)"),
        ("y ~ Normal(mu, 1); mu = X beta; X in R^(9 x 3)", "beta ~ MVN([0, 0, 0], I(3))"),
        ("y_i ~ N(x_i^T beta, 1), i = 1, ..., n; beta in R^k", "beta_j ~ N(0, 1), j = 1..k"),
        ("y[i] ~ N(beta' x[i], 1)\r\ni in 1..n\r\nbeta in R^k", "beta ~ exp(-βᵀβ/2)"),
        (
            "y ~ exp(-(y - X beta)^2/2)/sqrt(2 pi); y in R^n; X in R^(n x k)",
            "beta ~ exp(-beta^2/2); beta in R^k",
        ),
        (
            "y ~ (2 pi)^(-n/2) exp(-(y - X beta)'(y - X beta)/2); y in R^n; X in R^(n x k)",
            "beta ~ Multivariate Normal(0, I)",
        ),
    ],
)
def test_spellings_of_ridge_regression(likelihood, prior):
    assert posterior(likelihood, prior).distribution.mean(X=X, y=Y) == approx(RIDGE)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("y ~ Normal(X beta, 1); X in R^(n x k); beta in R^n", "shapes disagree"),
        ("y ~ Normal(beta X, 1); X in R^(n x k); beta in R^k", "shapes disagree"),
        ("y ~ Normal(X beta + c, 1); X in R^(n x k); c in R^k", "shapes disagree"),
        ("y ~ MVN(X beta, V); X in R^(n x k); V in R^(k x k)", "shapes disagree"),
        ("y ~ MVN(m, s^2); m in R^k", "identity with I"),
        ("y ~ MVN(m, A B); m in R^k; A in R^(k x q); B in R^(q x k)", "symmetric"),
        ("y ~ MVN(m, [[1, 2], [2, 1]])", "positive definite"),
        ("y ~ MVN(m)", "do not fix"),
        ("y ~ MVN(m, V); y > 0", "cannot be cut"),
        ("y ~ Normal(x[i]' b, 1); b in R^k; i in 1..n", "needs that index"),
        ("y[i] ~ Normal(a[g[i]] + x[i]' b, 1); b in R^k; i in 1..n", "use a design"),
        ("y ~ Normal(Xb, 1); X in R^(n x k); b in R^k", "write 'X b'"),
        ("y ~ exp(-(y - m)'(y - m)/s^2); y in R^k; m in R^k; s > 0", "mass 1"),
    ],
)
def test_a_mistake_is_named(model, cause):
    with pytest.raises(NotationError, match=cause):
        fisher(model)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"mu": [1, 2], "Sigma": definite(3)}, "shapes disagree"),
        ({"Sigma": [[1, 2], [2, 1]]}, "positive definite"),
        ({"Sigma": [[1, 1], [1, 1]]}, "positive definite"),
        ({"Sigma": [[2, 1], [0, 2]]}, "symmetric"),
        ({"Sigma": [[1, np.nan], [0, 1]]}, "finite"),
        ({"Sigma": 2}, "is a matrix"),
        ({"mu": [1, 2]}, "Give a value for: Sigma"),
    ],
)
def test_values_that_do_not_fit_are_named(values, cause):
    with pytest.raises(NotationError, match=cause):
        fisher(VECTOR, wrt="mu").evaluate(**values)


def test_what_has_no_method_is_refused():
    with pytest.raises(UndecidedError, match="does not take vectors"):
        probability("y > 0", LINEAR)
    with pytest.raises(UndecidedError, match="no closed form"):
        conditional("sigma | y", f"{LINEAR}; beta ~ Laplace(0, 1); sigma ~ HalfNormal(1)")
    with pytest.raises(UndecidedError, match="support"):
        posterior("y ~ Uniform(0, exp(X beta)); X in R^(n x k)", "beta ~ Normal(0, 1)")
    with pytest.raises(NotationError, match="may leave its range"):
        posterior("y ~ Poisson(X beta); X in R^(n x k)", "beta ~ Normal(0, 1)")


def test_claims():
    information = fisher(LINEAR, wrt="beta")
    assert information.compare("X'X/sigma^2").proved
    assert not information.compare("X'X/sigma")
    law = conditional("beta", f"{LINEAR}; {FLAT}")
    assert law.compare("MultivariateNormal((X'X)^-1 X'y, sigma^2 (X'X)^-1)")
    assert law.compare("exp(-(y - X beta)'(y - X beta)/(2 sigma^2))").verdict == "proportional"
    assert not law.compare("MultivariateNormal((X'X)^-1 X'y, sigma (X'X)^-1)")
