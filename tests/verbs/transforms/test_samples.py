"""The laws of a sample's sum and extremes."""

import pickle

import pytest
from scipy import stats

from symprior import UndecidedError, transform


def sample(law, size="n"):
    return f"x[i] ~ {law}; i in 1..{size}"


@pytest.mark.parametrize(
    ("model", "mapping", "family"),
    [
        (sample("Uniform(0, 1)"), "m = max(x[i])", "Beta(a=n, b=1)"),
        (sample("Geometric(p)"), "m = min(x[i])", "Geometric(p=1 - (1 - p)^n)"),
        (sample("Bernoulli(p)"), "m = min(x[i])", "Bernoulli(p=p^n)"),
        (sample("Bernoulli(p)"), "t = sum(x[i])", "Binomial(n=n, p=p)"),
        (sample("Poisson(r)"), "k = sum(x[i])", "Poisson(rate=n*r)"),
        (sample("Exponential(r)", 10), r"s = \sum_{i=1}^{10} x_i", "Gamma(shape=10, rate=r)"),
        (sample("Normal(mu, s)"), "m = xbar", "Normal(mean=mu, sd=s/sqrt(n))"),
        (sample("Cauchy(0, 1)"), "m = mean(x)", "Cauchy(location=0, scale=1)"),
        (sample("Uniform(0, 1)"), "q = -sum(log(x[i]))", "Gamma(shape=n, rate=1)"),
    ],
)
def test_families(model, mapping, family):
    assert repr(transform(model, mapping).distribution) == family


@pytest.mark.parametrize(
    ("model", "mapping", "point", "expected"),
    [
        (sample("Normal(0, 1)"), "m = max(x[i])", {"m": 0, "n": 3}, 0.75 * stats.norm.pdf(0)),
        (sample("DiscreteUniform(1, 6)"), "m = max(x[i])", {"m": 3, "n": 2}, 5 / 36),
        (sample("Uniform(0, 1)", 2), "s = sum(x[i])", {"s": 1.75}, 0.25),
        (sample("2^(-x[i]); x[i] in 1..oo"), "s = sum(x[i])", {"s": 5, "n": 3}, 6 / 32),
        (sample("Uniform(0, 1)"), "v = max(x); u = min(x)", {"u": 0.25, "v": 0.75, "n": 4}, 3),
    ],
)
def test_densities(model, mapping, point, expected):
    assert transform(model, mapping).evaluate(**point) == pytest.approx(expected)


def test_the_largest_of_a_uniform_sample():
    derivation = pickle.loads(pickle.dumps(transform(sample("Uniform(0, t)"), "m = max(x[i])")))
    assert derivation.distribution.given(t=2, n=4).mean() == pytest.approx(1.6)
    assert derivation.check().passed


@pytest.mark.parametrize(
    ("model", "mapping", "words"),
    [
        (sample("Uniform(0, 1)"), "s = sum(x[i])", "No family"),
        (sample("Poisson(t[i]); t[i] > 0"), "s = sum(x[i])", "differs"),
        (sample("Exponential(1)"), "s = max(x[i])/xbar", "joint distribution"),
        (sample("Poisson(1)"), "r = max(x[i]) - min(x[i])", "coincide"),
    ],
)
def test_refusals(model, mapping, words):
    with pytest.raises(UndecidedError, match=words):
        transform(model, mapping)
