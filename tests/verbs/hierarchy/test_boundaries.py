"""Values at which a closed form fails, or at which "almost all data" are not the data at hand."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

from symprior import ImproperError, UndecidedError, conditional, gibbs, marginal

approx = pytest.approx
GROUPED = "i in 1..n; j in 1..J; y[i] ~ "
EMPTY = {"y": [1, 2], "g": [1, 1], "J": 2, "j": 2}
FLAT = stats.uniform(0, 10)
CHANGE = (
    "y[i] ~ Poisson(Piecewise((a, i <= k), (b, True))); i in 1..n; k ~ DiscreteUniform(1, n); "
    "a ~ Uniform(0, 10); b ~ Uniform(0, 10)"
)
MIXTURE = (
    "z[i] ~ Bernoulli(w); y[i] ~ Normal(z[i] a + (1 - z[i]) b, 1); i in 1..n; a ~ Uniform(0, 10); "
    "b ~ Uniform(0, 10)"
)
LASSO = "b[j] ~ Normal(0, var=w[j]); w[j] ~ Exponential(1/2); j in 1..J"
SLOPE = "y[i] ~ Normal(b x[i], 1); i in 1..n; b ~ Uniform(0, 10)"
WAITS = "y[i] ~ Exponential(r); i in 1..n; r ~ Uniform(0, 10)"
SPREAD = "y[i] ~ Normal(mu, sigma); i in 1..n; mu ~ Normal(0, 1); sigma ~ Exponential(1)"


@pytest.mark.parametrize(
    ("target", "model", "data", "expected"),
    [
        ("t[j]", GROUPED + "Normal(t[g[i]], 1); t[j] ~ Uniform(0, 10)", EMPTY, FLAT),
        ("t[j]", GROUPED + "Normal(t[g[i]], 1); t[j] ~ Exponential(1)", EMPTY, stats.expon()),
        ("t[j]", GROUPED + "Poisson(t[g[i]]); t[j] ~ Uniform(0, 10)", EMPTY, FLAT),
        ("b", CHANGE, {"y": [1, 2], "k": 2, "a": 1}, FLAT),
        ("a", MIXTURE, {"y": [1, 2], "z": [0, 0], "b": 1}, FLAT),
        ("w[j]", LASSO, {"b": [0, 1], "j": 1}, stats.chi2(1)),
        ("b", SLOPE, {"y": [1, 2], "x": [0, 0]}, FLAT),
        ("r", WAITS, {"y": [0, 0]}, stats.beta(3, 1, scale=10)),
    ],
)
def test_the_kernel_answers_where_the_closed_form_fails(target, model, data, expected):
    at_data = conditional(target, model, data=data)
    assert at_data.conditions == sp.true
    assert "It is proper exactly when" not in at_data.conclusion
    assert at_data.evaluate(**{target[0]: 3}) == approx(expected.pdf(3))
    for law in (at_data.distribution, conditional(target, model).distribution.given(**data)):
        assert law.proper is True
        assert law.pdf(3) == approx(expected.pdf(3))
        assert float(law.mean()) == approx(expected.mean())


def test_an_empty_group_is_drawn_with_the_others():
    model = GROUPED + "Poisson(t[g[i]]); t[j] ~ Uniform(0, 10)"
    law = gibbs(model, data={"y": [1, 2], "g": [1, 1], "J": 2}).quantities["t"]
    full, empty = law.sample(2000, seed=0).T
    assert stats.kstest(full, stats.gamma(4, scale=1 / 2).cdf).pvalue > 1e-3
    assert stats.kstest(empty, FLAT.cdf).pvalue > 1e-3


def test_a_latent_integral_stays_open_where_its_closed_form_fails():
    model = GROUPED + "Poisson(m t[g[i]]); t[j] ~ Uniform(0, 10); m ~ Exponential(1)"
    data = {"y": [1, 2], "g": [1, 1], "J": 2}

    def kernel(m):
        return np.exp(-m) * stats.gamma(4, scale=1 / 2).cdf(10 * m) / m

    mass, _ = integrate.quad(kernel, 0, np.inf)
    law = conditional("m | y", model, data=data).distribution
    assert law.pdf(1) == approx(kernel(1) / mass)
    with pytest.raises(UndecidedError, match="data="):
        conditional("m | y", model).distribution.pdf(1, **data)


@pytest.mark.parametrize(
    ("model", "y", "proper"),
    [
        (SPREAD, [2, 2, 2], False),  # the kernel of σ grows as σ⁻² near 0
        (SPREAD, [1, 2, 4], True),
        (SPREAD.replace("Exponential(1)", "InverseGamma(1, 1)"), [2, 2, 2], True),
        (SPREAD.replace("y[i] ~ Normal", "y[i] ~ Cauchy"), [2, 2, 2], None),
        ("y[i] ~ Cauchy(mu, 1); i in 1..n; mu ~ Flat", [2, 2, 2], True),
        ("y[i] ~ Poisson(r[i]); r[i] ~ Gamma(A, 1); i in 1..n; A ~ Flat", [0] * 5, True),
        ("y[i] ~ Poisson(r[i]); r[i] ~ Gamma(2, scale=A); i in 1..n; A ~ Flat", [0] * 5, True),
        ("y[i] ~ Poisson(r[i]); r[i] ~ Gamma(2, A); i in 1..n; A ~ Flat", [0] * 5, False),
        (WAITS, [0, 0], True),
    ],
)
def test_the_joint_posterior_at_data(model, y, proper):
    assert gibbs(model, data={"y": y}).proper is proper


def test_a_conditional_at_tied_data():
    model = SPREAD.replace("y[i] ~ Normal", "y[i] ~ Cauchy")
    with pytest.raises(ImproperError):
        conditional("sigma", model, data={"y": [2, 2, 2], "mu": 2})
    law = conditional("sigma", model).distribution
    with pytest.raises(ImproperError):
        law.sample(y=[2, 2, 2, 2, 2, 3, 4, 5], mu=2)
    assert np.isfinite(law.sample(y=[2, 3, 4, 5], mu=2.5, seed=0))


@pytest.mark.parametrize("spread", ["1)", "s); s ~ Exponential(1)"])
def test_an_empty_group_under_a_flat_prior(spread):
    model = f"{GROUPED}Normal(t[g[i]], {spread}; t[j] ~ Flat"
    assert gibbs(model, data={"y": [1, 2, 5], "g": [1, 1, 3]}).proper is False
    proper = gibbs(model, data={"y": [1, 2, 5], "g": [1, 1, 2]}).proper
    assert [bool(proper.subs("J", size)) for size in (2, 3)] == [True, False]


@pytest.mark.parametrize("trials", [1, 4])
def test_weights_that_are_long_numbers_need_no_values(trials):
    model = f"y[j] ~ Binomial({trials}, p[j]); p[j] ~ Beta(0.5, 0.1); j in 1..J"
    law = marginal("y[j]", model).distribution
    assert law.pdf(1) == approx(stats.betabinom(trials, 0.5, 0.1).pmf(1))
