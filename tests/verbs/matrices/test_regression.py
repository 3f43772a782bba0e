"""Posteriors and predictives of the linear model, against NumPy and SciPy."""

import tracemalloc
from functools import cache

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from numpy.linalg import inv
from pytest import approx
from scipy import integrate, stats

from symprior import (
    ImproperError,
    NotationError,
    UndecidedError,
    conditional,
    gibbs,
    marginal,
    posterior,
    predictive,
    probability,
)
from tests.verbs.matrices.models import (
    BY_ROWS,
    BY_VARIANCE,
    CONJUGATE,
    FLAT,
    LINEAR,
    definite,
    fitted,
    regression,
)

X, Y = regression()
BETA, RSS = fitted(X, Y)
PRIOR = {"m0": [1, 0, -1], "V0": definite(3), "a": 2.5, "b": 1.5}
POINT = [0.3, -0.2, 0.5]


@cache
def coefficients():
    return conditional("beta | y", f"{LINEAR}; {FLAT}")


@pytest.mark.parametrize("seed", range(8))
def test_flat_coefficients_are_student_at_any_size(seed):
    k = 1 + seed % 4
    n = k + 3 + seed
    design, y = regression(seed, n, k)
    estimate, rss = fitted(design, y)
    peer = stats.multivariate_t(estimate, rss / (n - k) * inv(design.T @ design), df=n - k)
    law = coefficients().distribution.given(X=design, y=y)
    assert law.pdf(estimate + 0.1) == approx(peer.pdf(estimate + 0.1))
    assert law.mean() == approx(estimate)
    assert law.var() == approx(peer.shape * (n - k) / (n - k - 2))


def test_the_page_is_the_textbooks():
    page = posterior(BY_VARIANCE, "(beta, v) ~ 1/v").text()
    words = " ".join(page.split())
    assert "Let β̂ = (X'X)⁻¹X'y and RSS = (y - Xβ̂)'(y - Xβ̂)." in words
    assert "β | v, y ~ MultivariateNormal(β̂, v(X'X)⁻¹)" in words
    assert "v | y ~ InverseGamma((n - k)/2, RSS/2)" in words
    assert "proper exactly when X has full column rank, n > k and RSS > 0" in words


def test_a_result_is_a_matrix_expression():
    mean = coefficients().distribution.mean()
    assert isinstance(mean, sp.MatrixExpr)
    n, k = sp.symbols("n k")
    assert (
        mean.doit()
        == (
            (sp.MatrixSymbol("X", n, k).T * sp.MatrixSymbol("X", n, k)).I
            * sp.MatrixSymbol("X", n, k).T
            * sp.MatrixSymbol("y", n, 1)
        ).doit()
    )


@pytest.mark.parametrize(
    ("design", "y", "cause"),
    [
        (np.column_stack([X, X[:, 1] - 0.1 * X[:, 2]]), Y, "collinear"),
        (X[:3], Y[:3], "n > k"),
        (X[:2], Y[:2], "n > k"),
        (X, X @ POINT, "RSS > 0"),
    ],
)
def test_an_improper_posterior_names_its_cause(design, y, cause):
    law = coefficients().distribution.given(X=design, y=y)
    assert law.proper is False
    with pytest.raises(ImproperError, match=cause):
        law.mean()
    with pytest.raises(ImproperError, match=cause):
        posterior(LINEAR, FLAT, data={"X": design, "y": y})


def test_a_moment_needs_its_degrees_of_freedom():
    with pytest.raises(ImproperError, match="variance does not exist"):
        coefficients().distribution.var(X=X[:5], y=Y[:5])


def test_the_joint_posterior_and_its_marginals():
    result = posterior(LINEAR, FLAT, data={"X": X, "y": Y})
    variance = stats.invgamma(3, scale=RSS / 2)
    given = stats.multivariate_normal(BETA, 1.44 * inv(X.T @ X))
    expected = given.pdf(POINT) * variance.pdf(1.44) * 2.4
    assert result.evaluate(beta=POINT, sigma=1.2) == approx(expected)
    assert result.lambdify(log=True)(POINT, [1.2, -1]) == approx([np.log(expected), -np.inf])
    law = result.distribution
    assert law.marginal("sigma").cdf(1.2) == approx(variance.cdf(1.44))
    slope = stats.t(6, BETA[1], np.sqrt(RSS / 6 * inv(X.T @ X)[1, 1]))
    assert law.marginal("beta[2]").interval(0.9) == approx(slope.interval(0.9))
    assert law.summary()["beta[2]"]["sd"] == approx(slope.std())
    draws = law.sample(1500, seed=0)
    assert stats.kstest(draws["beta"][:, 1], slope.cdf).pvalue > 0.001
    assert stats.kstest(draws["sigma"] ** 2, variance.cdf).pvalue > 0.001


def test_the_evidence_of_a_conjugate_prior_is_a_student_density():
    scale = PRIOR["b"] / PRIOR["a"] * (np.eye(9) + X @ PRIOR["V0"] @ X.T)
    expected = stats.multivariate_t(X @ PRIOR["m0"], scale, df=5).pdf(Y)
    result = posterior(BY_VARIANCE, CONJUGATE, data={"X": X, "y": Y, **PRIOR})
    assert result.distribution.name == "NormalInverseGamma"
    assert float(result.quantities["marginal likelihood"]) == approx(expected)
    assert marginal("y", f"{BY_VARIANCE}; {CONJUGATE}").evaluate(y=Y, X=X, **PRIOR) == approx(
        expected
    )


def test_a_proper_prior_takes_a_collinear_design_with_more_columns_than_rows():
    design = np.tile(X[:2], 2)
    law = posterior(LINEAR, "beta ~ Normal(0, tau)").distribution.given(
        X=design, y=Y[:2], sigma=2, tau=3
    )
    covariance = inv(design.T @ design / 4 + np.eye(6) / 9)
    assert law.var() == approx(covariance)
    assert law.mean() == approx(covariance @ design.T @ Y[:2] / 4)


def test_the_g_prior_shrinks_least_squares():
    model = f"{LINEAR}; beta ~ MultivariateNormal(0, g sigma^2 (X'X)^-1); sigma ~ 1/sigma"
    law = conditional("beta | y", model).distribution.given(X=X, y=Y, g=4)
    left = Y @ Y - 0.8 * Y @ X @ BETA
    assert law.pdf(POINT) == approx(
        stats.multivariate_t(0.8 * BETA, 0.8 * left / 9 * inv(X.T @ X), df=9).pdf(POINT)
    )
    hyper = conditional("g | y", f"{model}; g ~ Exponential(1/2)", data={"X": X, "y": Y})

    def kernel(g):
        return np.exp(-g / 2) * (1 + g) ** -1.5 * (Y @ Y - g / (1 + g) * Y @ X @ BETA) ** -4.5

    assert hyper.distribution.pdf(2) == approx(
        kernel(2) / integrate.quad(kernel, 0, np.inf, epsabs=0)[0]
    )


def test_known_covariance_and_weights_give_generalised_least_squares():
    V = definite(9)
    law = posterior("y ~ MultivariateNormal(X beta, V); X in R^(n x k)", "beta ~ Flat").distribution
    assert law.mean(X=X, y=Y, V=V) == approx(np.linalg.solve(X.T @ inv(V) @ X, X.T @ inv(V) @ Y))
    s = np.arange(1, 10)
    law = posterior(BY_ROWS.replace("sigma", "s[i]"), "beta ~ Flat").distribution
    assert law.mean(x=X, y=Y, s=s) == approx(fitted(X / s[:, None], Y / s)[0])


def test_an_intercept_of_its_own_is_a_column_of_ones():
    model = "y ~ Normal(alpha + X beta, sigma); X in R^(n x k)"
    law = posterior(
        model, "(alpha, beta, sigma) ~ 1/sigma", data={"X": X[:, 1:], "y": Y}
    ).distribution
    assert law.marginal("beta").var() == approx(RSS / 4 * inv(X.T @ X)[1:, 1:])
    assert float(law.marginal("alpha").mean()) == approx(BETA[0])
    with pytest.raises(ImproperError, match="collinear"):
        posterior(model, "(alpha, beta, sigma) ~ 1/sigma", data={"X": X * 0.1, "y": Y})


def test_a_mixed_model_in_both_directions():
    model = (
        "y ~ Normal(X beta + Z u, 1); X in R^(n x k); Z in R^(n x q); u ~ Normal(0, 2); beta ~ Flat"
    )
    Z = np.eye(4)[np.arange(9) % 4]
    both = np.column_stack([X, Z])
    covariance = inv(both.T @ both + np.diag([0, 0, 0, 0.25, 0.25, 0.25, 0.25]))
    data = {"X": X, "Z": Z, "y": Y}
    assert conditional("beta | y", model, data=data).distribution.var() == approx(
        covariance[:3, :3]
    )
    assert conditional("u | y", model, data=data).distribution.mean() == approx(
        (covariance @ both.T @ Y)[3:]
    )


def test_predictives_of_one_observation_and_of_several():
    new = np.array([[1, 2, -1], [1, 0, 3]])
    scale = RSS / 6 * (np.eye(2) + new @ inv(X.T @ X) @ new.T)
    several = predictive(LINEAR, FLAT, data={"X": X, "y": Y}).distribution.given(X_new=new)
    assert several.pdf([1, 2]) == approx(stats.multivariate_t(new @ BETA, scale, df=6).pdf([1, 2]))
    one = predictive(BY_ROWS, FLAT).distribution.given(x=X, y=Y, x_new=new[0])
    peer = stats.t(6, new[0] @ BETA, np.sqrt(scale[0, 0]))
    assert one.interval() == approx(peer.interval(0.95))
    assert float(probability("y_new > 1", one).result) == approx(peer.sf(1))


def test_a_posterior_is_the_next_prior():
    first = posterior(
        "y ~ Normal(X beta, 1); X in R^(n x k)", "beta ~ Flat", data={"X": X[:4], "y": Y[:4]}
    )
    second = posterior(
        "z ~ Normal(Z beta, 1); Z in R^(m x k)", first, data={"Z": X[4:], "z": Y[4:]}
    )
    assert second.distribution.mean() == approx(BETA)
    with pytest.raises(NotationError, match="other names"):
        posterior("y ~ Normal(X beta, 1); X in R^(n x k)", first)


def test_a_sampler_agrees_with_the_collapsed_posterior():
    sampler = gibbs(f"{LINEAR}; {FLAT}", data={"X": X, "y": Y})
    assert sampler.proper is True
    rng = np.random.default_rng(0)
    state, draws = {"sigma": 1}, []
    for _ in range(600):
        for name, law in sampler.quantities.items():
            state[name] = law.sample(seed=rng, **state)
        draws.append(state["sigma"] ** 2)
    assert stats.kstest(draws[::3], stats.invgamma(3, scale=RSS / 2).cdf).pvalue > 0.001
    assert gibbs(f"{LINEAR}; {FLAT}", data={"X": X, "y": X @ POINT}).proper is False


def test_a_kernel_without_a_family_has_values_and_no_moments():
    model = BY_ROWS.replace("Normal(x[i]' beta, sigma)", "Bernoulli(expit(x[i]' beta))")
    y = (Y > 0).astype(int)
    result = posterior(model, "beta ~ Normal(0, 2)", data={"x": X, "y": y})

    def joint(beta):
        return (
            stats.bernoulli.pmf(y, 1 / (1 + np.exp(-X @ beta))).prod()
            * stats.norm.pdf(beta, 0, 2).prod()
        )

    first, second = result.evaluate(beta=[POINT, BETA])
    assert first / second == approx(joint(POINT) / joint(BETA))
    with pytest.raises(UndecidedError, match="no family"):
        result.distribution.mean()


def test_a_cut_prior_is_not_taken_for_a_normal():
    result = posterior(LINEAR, "beta ~ Flat; beta > 0", data={"X": X, "y": Y, "sigma": 1})
    assert result.distribution.name is None
    assert result.evaluate(beta=POINT) == 0


def test_frames_and_tables_are_data():
    frame = pd.DataFrame(X, columns=["x1", "x2", "x3"]).assign(y=Y, note="a")
    law = coefficients().distribution
    assert law.mean(X=frame[["x1", "x2", "x3"]], y=frame["y"]) == approx(BETA)
    for table in (frame, frame.to_csv(index=False)):
        assert conditional(
            "beta | y", f"{LINEAR}; {FLAT}", data=table
        ).distribution.mean() == approx(BETA)


def test_an_ill_conditioned_design_keeps_its_digits():
    rng = np.random.default_rng(1)
    left, right = (np.linalg.qr(rng.normal(size=shape))[0] for shape in ((12, 4), (4, 4)))
    design = left * [1, 1e-3, 1e-6, 1e-8] @ right
    y = design @ [1, 2, 3, 4] + 1e-9 * rng.normal(size=12)
    with mpmath.workdps(60):
        exact = mpmath.matrix(design.tolist())
        expected = mpmath.lu_solve(exact.T * exact, exact.T * mpmath.matrix(y.tolist()))
    assert coefficients().distribution.mean(X=design, y=y) == approx(
        list(map(float, expected)), rel=1e-6
    )


def test_memory_is_linear_in_the_rows():
    design, y = regression(n=30_000)
    law = posterior(BY_VARIANCE, CONJUGATE).distribution.marginal("beta")
    tracemalloc.start()
    mean = law.mean(X=design, y=y, **PRIOR)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert mean == approx(fitted(design, y)[0], abs=1e-3)
    assert peak < 20 * design.nbytes
