"""The multivariate normal, the Wisharts and the multinomial, against SciPy and the textbook."""

import numpy as np
import pytest
from numpy.linalg import inv
from pytest import approx
from scipy import stats

from symprior import ImproperError, conditional, expect, marginal, posterior, predictive, transform
from tests.verbs.matrices.models import COUNTS, LINEAR, NIW, SAMPLE, VECTOR, definite, regression

ROWS = np.random.default_rng(3).normal(size=(6, 3))
MEAN = ROWS.mean(axis=0)
SCATTER = (ROWS - MEAN).T @ (ROWS - MEAN)
V, W = definite(3), definite(3, seed=1)
M = np.array([0.5, -1, 2])
A = np.random.default_rng(4).normal(size=(3, 3))
CHANCES = np.array([0.2, 0.5, 0.3])


@pytest.mark.parametrize(
    ("law", "values", "point", "peer"),
    [
        ("MVN(m, V)", {"m": M, "V": V}, MEAN, stats.multivariate_normal(M, V)),
        ("MVN(m, precision=V)", {"m": M, "V": V}, MEAN, stats.multivariate_normal(M, inv(V))),
        ("MultivariateStudentT(5, m, V)", {"m": M, "V": V}, MEAN, stats.multivariate_t(M, V, df=5)),
        ("Wishart(nu, V)", {"nu": 7.5, "V": V}, W, stats.wishart(7.5, V)),
        ("Inverse-Wishart(nu, V)", {"nu": 9.5, "V": V}, W, stats.invwishart(9.5, V)),
        ("Dirichlet(a); a in R^K", {"a": [2, 3, 0.5]}, CHANCES, stats.dirichlet([2, 3, 0.5])),
        ("Multinomial(7, p); p in R^K", {"p": CHANCES}, [1, 6, 0], stats.multinomial(7, CHANCES)),
    ],
)
def test_a_family_has_its_density_its_moments_and_its_draws(law, values, point, peer):
    own = marginal("x", f"x ~ {law}").distribution.given(**values)
    assert own.pdf(point) == approx(peer.pmf(point) if hasattr(peer, "pmf") else peer.pdf(point))
    theirs, ours = peer.rvs(4000, random_state=1), own.sample(4000, seed=0)
    error = 5 * theirs.std(axis=0) / np.sqrt(4000)
    assert np.all(np.abs(own.mean() - theirs.mean(axis=0)) < error)
    assert own.sd() == approx(theirs.std(axis=0), rel=0.2)
    first = "x[1, 1]" if theirs.ndim == 3 else "x[1]"
    for draws in (theirs, ours):
        entries = draws.reshape(4000, -1)[:, 0]
        middle = np.median(entries)
        assert own.marginal(first).cdf(middle) == approx(np.mean(entries <= middle), abs=0.04)


def test_a_density_is_zero_outside_its_space():
    assert marginal("W", "W ~ Wishart(4, V)").evaluate(W=-W, V=V) == 0
    assert marginal("p", "p ~ Dirichlet(a); a in R^K").evaluate(p=[0.5, 0.6], a=[1, 1]) == 0


def test_the_normal_inverse_wishart_update():
    data = {"y": ROWS, "m0": M, "kappa0": 2, "nu0": 5, "S0": V}
    centre = (2 * M + 6 * MEAN) / 8
    scale = V + SCATTER + 1.5 * np.outer(MEAN - M, MEAN - M)
    result = posterior(SAMPLE, NIW, data=data)
    joint = stats.multivariate_normal(centre, W / 8).pdf(MEAN) * stats.invwishart(11, scale).pdf(W)
    assert result.evaluate(mu=MEAN, Sigma=W) == approx(joint)
    prior = stats.multivariate_normal(M, W / 2).pdf(MEAN) * stats.invwishart(5, V).pdf(W)
    likelihood = stats.multivariate_normal(MEAN, W).pdf(ROWS).prod()
    assert float(result.quantities["marginal likelihood"]) == approx(prior * likelihood / joint)
    mean = stats.multivariate_t(centre, scale / 72, df=9)
    assert result.distribution.marginal("mu").pdf(M) == approx(mean.pdf(M))
    new = stats.multivariate_t(centre, scale / 8, df=9)
    assert predictive(SAMPLE, NIW, data=data).distribution.pdf(M) == approx(new.pdf(M))


def test_a_precision_has_a_wishart_conditional():
    model = "y[i] ~ MultivariateNormal(mu, precision=P); i in 1..n; P ~ Wishart(nu, V)"
    law = conditional("P", model).distribution.given(y=ROWS, mu=M, nu=4, V=V)
    assert law.mean() == approx(10 * inv(inv(V) + (ROWS - M).T @ (ROWS - M)))


def test_the_independence_prior_needs_more_rows_than_columns():
    result = posterior(SAMPLE, "(mu, Sigma) ~ det(Sigma)^(-(k + 1)/2)")
    assert result.distribution.marginal("Sigma").pdf(W, y=ROWS) == approx(
        stats.invwishart(5, SCATTER).pdf(W)
    )
    assert result.distribution.given(y=ROWS[:3]).proper is False
    assert result.distribution.given(y=ROWS[:, [0, 1, 1]]).proper is False


def test_counts():
    law = predictive(COUNTS, "p ~ Dirichlet(a)", data={"y": [3, 0, 5], "a": 0.5}).distribution
    peer = stats.dirichlet_multinomial([3.5, 0.5, 5.5], 4)
    assert law.pdf([1, 1, 2], n_new=4) == approx(peer.pmf([1, 1, 2]))
    assert law.var(n_new=4) == approx(peer.cov())
    assert posterior(COUNTS, "jeffreys", data=[3, 0, 5]).distribution.mean() == approx(
        np.array([7, 1, 11]) / 19
    )
    with pytest.raises(ImproperError, match="each entry of y is positive"):
        posterior(COUNTS, "p ~ 1/p", data=[3, 0, 5])


SYMMETRIC = (A + A.T) / 2


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x' A x", M @ A @ M + np.trace(A @ V)),
        ("A x + mu", A @ M + M),
        ("x x'", V + np.outer(M, M)),
        ("Var(A x)", A @ V @ A.T),
        ("Cov(A x, x)", A @ V),
        (
            "Var(x' A x)",
            2 * np.trace(SYMMETRIC @ V @ SYMMETRIC @ V) + 4 * M @ SYMMETRIC @ V @ SYMMETRIC @ M,
        ),
        ("(x - mu)' Sigma^-1 (x - mu)", 3),
    ],
)
def test_moments_of_a_normal_vector(formula, expected):
    assert expect(f"{formula}; A in R^(k x k)", VECTOR).evaluate(mu=M, Sigma=V, A=A) == approx(
        expected
    )


def test_moments_through_levels_and_under_heavy_tails():
    X, _ = regression()
    spread = expect("Var(y)", f"{LINEAR}; beta ~ MultivariateNormal(0, V)")
    assert spread.evaluate(X=X, V=V, sigma=2) == approx(4 * np.eye(9) + X @ V @ X.T)
    square = expect("x'x", "x ~ MultivariateStudentT(nu, m, V)")
    assert str(square.conditions) == "nu > 2"
    assert square.evaluate(nu=3, m=M, V=V) == approx(M @ M + 3 * np.trace(V))


def test_affine_maps():
    X, _ = regression()
    estimate = transform(LINEAR, "b = (X'X)^-1 X'y").distribution.given(X=X, beta=M, sigma=2)
    assert estimate.var() == approx(4 * inv(X.T @ X))
    contrast = transform("x ~ MultivariateStudentT(4, m, V)", "d = c'x + 1").distribution
    peer = stats.t(4, CHANCES @ M + 1, np.sqrt(CHANCES @ V @ CHANCES))
    assert contrast.cdf(2, m=M, V=V, c=CHANCES) == approx(peer.cdf(2))
    wide = transform(VECTOR, "z = A x; A in R^(m x k)").distribution
    with pytest.raises(ValueError, match="full row rank, but it is 9 by 3"):
        wide.pdf(np.zeros(9), A=X, mu=M, Sigma=V)
