"""Draws in one variable and in several."""

import numpy as np
import pytest
from scipy import stats

from symprior import posterior, transform
from tests.results.summaries.helpers import law_of


def test_draws_follow_the_distribution():
    draws = law_of("Gamma(2, 3)").sample((50, 100), seed=1)
    assert (
        draws.shape == (50, 100) and stats.kstest(draws.ravel(), "gamma", (2, 0, 1 / 3))[1] > 0.01
    )
    joint = transform("(x, y) ~ exp(-y); 0 < x < y", "u = x; v = y").distribution
    u, v = joint.sample(3000, seed=2).T
    assert min(stats.kstest(each, "expon")[1] for each in (u, v - u)) > 0.01
    assert abs(np.corrcoef(u, v - u)[0, 1]) < 0.06


def test_draws_and_the_mode_of_a_joint_posterior():
    model = "y ~ Normal(m, var=v)"
    law = posterior(model, "(m, v) ~ 1/v", data=[1, 2, 3, 6]).distribution
    assert law.mode() == pytest.approx((3, 14 / 6), rel=1e-5)
    m, v = law.sample(size=3000, seed=3).T
    assert stats.kstest((m - 3) / np.sqrt(v / 4), "norm")[1] > 0.01


def test_draws_of_a_whole_number_with_a_continuous_variable():
    prior = "k ~ Bernoulli(0.5); r ~ Gamma(k + 1, 1)"
    k, r = posterior("y ~ Poisson(r)", prior, data=[2]).distribution.sample(3000, seed=4).T
    assert stats.binomtest(int(k.sum()), len(k), 3 / 5).pvalue > 0.01
    assert stats.kstest(stats.gamma(k + 3, scale=1 / 2).cdf(r), "uniform").pvalue > 0.01
