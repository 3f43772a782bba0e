"""Models and data as a lecturer would write them."""

import numpy as np
import pytest
from scipy import integrate, stats

from symprior import ImproperError, NotationError, conditional, gibbs, marginal
from tests.verbs.hierarchy.models import MIXTURE, PROBIT

approx = pytest.approx
RAGGED = "y[i, j] ~ Normal(m[j], 1); m[j] ~ Normal(0, 1); i in 1..n[j]; j in 1..J"


def test_a_mass_that_is_zero_over_zero_for_one_observation():
    law = conditional("t", "y[i] ~ Uniform(0, t); i in 1..n; t ~ Uniform(0, 10)").distribution
    assert law.pdf(2, y=[1]) == approx(1 / (2 * np.log(10)))
    assert law.pdf(4, y=[1, 2]) == approx(4**-2 / (1 / 2 - 1 / 10))


@pytest.mark.parametrize(
    "levels",
    [
        "m[j] ~ Truncated(Normal(a, 1), lower=0); a ~ Normal(0, 1)",
        "m[j] ~ Uniform(a, b); a ~ Uniform(-5, 0); b ~ Uniform(0, 5)",
    ],
)
def test_a_middle_level_with_ends(levels):
    assert gibbs(f"y[j] ~ Normal(m[j], 1); {levels}; j in 1..J", observed="y").proper


def test_a_probit_with_its_latent_values_integrated_out():
    y, x = np.array([0, 1, 1, 0, 1]), np.array([-1, 2, 0.5, 0.3, 1])

    def kernel(b):
        return stats.norm.pdf(b, 0, 10) * np.prod(stats.norm.cdf((2 * y - 1) * b * x))

    mass, _ = integrate.quad(kernel, -20, 100, points=[0, 2])
    law = conditional("b | y", PROBIT, data={"y": y, "x": x}).distribution
    assert law.pdf(1) == approx(kernel(1) / mass)


def test_the_last_part_of_a_whole():
    law = conditional("w1, w2, w3", MIXTURE).distribution.given(z=[1, 3, 3])
    assert list(law.params.values()) == [2, 2, 5]
    with pytest.raises(NotationError, match="w3 stands for"):
        conditional("w3", MIXTURE)


def test_an_index_as_an_argument():
    law = conditional("m[k]", "y[k] ~ Normal(m[k], 1); m[k] ~ Normal(k, 1); k in 1..K").distribution
    assert law.mean(y=[3, 6]) == approx([2, 4])


def test_rows_of_data_as_text():
    law = conditional("m[j]", RAGGED, data="y=[[1,2],[3]]").distribution
    assert law.mean() == approx([1, 3 / 2])


def test_an_empty_row_is_refused():
    with pytest.raises(ValueError, match="group index"):
        conditional("m[j]", RAGGED, data={"y": [[1, 2], []]})


def test_the_mean_of_a_random_array_is_no_constant():
    with pytest.raises(NotationError, match="mean of x"):
        marginal("u", "x[i] ~ Normal(0, 1); i in 1..n; u ~ Normal(xbar, 1)")


def test_a_refusal_names_the_models_own_symbols():
    with pytest.raises(ImproperError, match=r"as t\[j\]"):
        conditional("t[j]", "t[j] ~ 1/t[j]; t[j] > 0; j in 1..J")


def test_a_count_whose_rate_may_be_zero():
    law = marginal("y", "y ~ Poisson(z r); z ~ Bernoulli(p); r ~ Gamma(2, 1)").distribution
    assert law.pdf([0, 3], p=0.25) == approx(0.25 * stats.nbinom.pmf([0, 3], 2, 0.5) + [0.75, 0])
