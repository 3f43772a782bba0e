"""Latent variables integrated out, against the multivariate normal and other closed forms."""

import numpy as np
import pytest
from scipy import integrate, stats

from symprior import (
    ImproperError,
    UndecidedError,
    conditional,
    gibbs,
    marginal,
    posterior,
    predictive,
)
from tests.verbs.hierarchy.models import FLAT_SCHOOLS, PROBIT, PUMPS, SCHOOL_DATA, SCHOOLS

approx = pytest.approx
Y, S = (np.array(SCHOOL_DATA[name], float) for name in "ys")


def scale_kernel(tau):
    weights = 1 / (S**2 + tau**2)
    mean = weights @ Y / weights.sum()
    return np.sqrt(weights.prod() / weights.sum()) * np.exp(-weights @ (Y - mean) ** 2 / 2)


def test_the_scale_of_the_schools():
    mass = integrate.quad(scale_kernel, 0, np.inf, epsabs=0)[0]
    derivation = conditional("tau | y", FLAT_SCHOOLS, data=SCHOOL_DATA)
    assert derivation.evaluate(tau=5) == approx(scale_kernel(5) / mass)
    assert derivation.conditions
    assert "μ̂ = (Σⱼ yⱼ/(τ² + sⱼ²))/(Σⱼ 1/(τ² + sⱼ²))" in derivation.text()


def test_data_far_from_zero_keep_their_digits():
    scale = conditional("tau | y", FLAT_SCHOOLS).distribution
    heights = scale.pdf([2, 9], y=Y + 1e9, s=S)
    assert heights[0] / heights[1] == approx(scale_kernel(2) / scale_kernel(9))


def test_one_effect_with_the_mean_integrated_out():
    weights = 1 / (S**2 + 25)
    shrinkage = S**2 * weights
    effects = conditional("theta[j] | tau, y", FLAT_SCHOOLS).distribution.given(
        tau=5, **SCHOOL_DATA
    )
    assert effects.mean() == approx(Y + shrinkage * (weights @ Y / weights.sum() - Y))
    assert effects.var() == approx(25 * shrinkage + shrinkage**2 / weights.sum())


def test_an_element_after_the_bar_is_that_element_alone():
    model = "y[j] ~ Normal(t[j], 1); t[j] ~ Normal(m, 1); m ~ Normal(0, 1); j in 1..J"
    assert conditional("t[j] | y[j]", model).distribution.mean(y=[3, 100], j=1) == 2


def test_a_slope_with_random_intercepts_is_generalised_least_squares():
    model = (
        "y[i] ~ Normal(a[g[i]] + b x[i], 1); a[j] ~ Normal(mu, 2); i in 1..n; j in 1..J; "
        "(mu, b) ~ 1"
    )
    y, x, g = np.array([1.0, 3, 2, 7, 4]), np.array([0.0, 1, 1, 4, 2]), np.array([1, 1, 3, 3, 3])
    design = np.column_stack([np.ones(5), x])
    weighted = np.linalg.solve(np.eye(5) + 4 * np.equal.outer(g, g), design).T
    slope = conditional("b | y", model, data={"y": y, "x": x, "g": g, "J": 3}).distribution
    assert float(slope.mean()) == approx(np.linalg.solve(weighted @ design, weighted @ y)[1])
    assert float(slope.var()) == approx(np.linalg.inv(weighted @ design)[1, 1])


def test_a_collapsed_label():
    model = "z[i] ~ Bernoulli(w); w ~ Beta(2, 3); i in 1..n"
    label = conditional("z[i] | z[-i]", model).distribution
    assert label.mean(z=[1, 1, 0, 1]) == approx([4 / 8, 4 / 8, 5 / 8, 4 / 8])


def test_marginal_families():
    counts = conditional("x[i] | a, b", PUMPS).distribution
    assert counts.pdf(3, a=0.7, b=0.9, t=5) == approx(stats.nbinom.pmf(3, 0.7, 0.9 / 5.9))
    errors = marginal("y[i]", "y[i] ~ Normal(0, precision=w[i]); w[i] ~ Gamma(2, 2); i in 1..n")
    assert errors.distribution.name == "StudentT"
    assert errors.evaluate(y=1.5) == approx(stats.t.pdf(1.5, 4))
    assert conditional("y[i] | b", PROBIT).evaluate(y=1, b=0.5, x=3) == approx(stats.norm.cdf(1.5))


def test_an_integral_that_does_not_close_stays():
    counts = marginal("y[i]", "y[i] ~ Poisson(exp(u[i])); u[i] ~ Normal(0, 1); i in 1..n")
    chance = stats.norm.expect(lambda u: stats.poisson.pmf(2, np.exp(u)), lb=-12, ub=12)
    assert counts.evaluate(y=2) == approx(chance)


def test_two_that_do_not_close_are_refused():
    model = "y[i] ~ Cauchy(a + b x[i], c); i in 1..n; a ~ N(0, 1); b ~ N(0, 1); c ~ Exponential(1)"
    with pytest.raises(UndecidedError, match="gibbs"):
        conditional("c | y", model)


def test_the_condition_on_the_prior_of_a_scale():
    condition = conditional("tau | y", f"{SCHOOLS}; (mu, tau) ~ tau^-a; a in R").conditions
    for a in (-1, 0, 0.5, 1, 2):
        for size in range(1, 6):
            assert bool(condition.subs({"a": a, "J": size})) == (a < 1 and size + a > 2)


def test_too_few_groups_are_improper():
    with pytest.raises(ImproperError, match="J >= 3"):
        conditional("tau | y", FLAT_SCHOOLS, data={"y": [1, 2], "s": [1, 1]})


ONE_WAY = "y[i, j] ~ Normal(t[j], sigma); t[j] ~ Normal(mu, tau); i in 1..n; j in 1..J"


@pytest.mark.parametrize(
    ("model", "proper"),
    [
        (f"{SCHOOLS}; (mu, tau) ~ 1/tau", False),
        (f"{ONE_WAY}; (mu, sigma, tau) ~ 1/(sigma tau)", False),
        (f"{ONE_WAY}; mu ~ Flat; sigma ~ HalfCauchy(1); tau ~ HalfCauchy(1)", True),
        ("y[j] ~ Poisson(r[j]); r[j] ~ Gamma(2, b); b ~ Gamma(1, 1); j in 1..J", True),
        ("y[i] ~ Bernoulli(expit(a + b x[i])); i in 1..n; (a, b) ~ 1", None),
    ],
)
@pytest.mark.slow
def test_the_joint_posterior(model, proper):
    sampler = gibbs(model, observed="y")
    assert sampler.proper is proper
    words = {True: "is proper", False: "is improper", None: "undecided"}
    assert words[proper] in sampler.conclusion


def test_a_condition_on_every_element():
    sampler = gibbs("y[j] ~ Poisson(r[j]); r[j] ~ 1/r[j]; j in 1..J", data={"y": [2, 0]})
    assert sampler.proper is False


TWO_LEVELS = "y[i, j] ~ Normal(t[j], 1); t[j] ~ Normal(mu, 2); i in 1..n; j in 1..J"
TABLE = [[1, 4, 7], [3, 6, 9]]


def test_posterior_and_predictive_of_two_levels():
    # Each group's mean has the variance 4 + 1/2 about μ.
    mean = posterior(TWO_LEVELS, "mu ~ Flat", data={"y": TABLE}).distribution
    assert (mean.mean(), mean.var()) == (5, approx(1.5))
    new = predictive(TWO_LEVELS, "mu ~ Flat", data={"y": TABLE}).distribution
    assert (new.mean(), new.var()) == (5, approx(6.5))


def test_a_prediction_for_a_known_group():
    likelihood = "y[i, j] ~ Poisson(r[j]); i in 1..n; j in 1..J"
    new = predictive(likelihood, "r[j] ~ Gamma(1, 1)", data={"y": TABLE}).distribution
    assert new.mean() == approx([5 / 3, 11 / 3, 17 / 3])
