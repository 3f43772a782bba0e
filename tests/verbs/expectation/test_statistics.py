"""Moments of a sample's statistics, and probabilities of events in them."""

import math
from itertools import product
from random import Random

import numpy as np
import pytest
from scipy import stats

from symprior import ImproperError, NotationError, UndecidedError, expect, probability

S2 = "sum((x[i] - xbar)^2)/(n - 1)"


def sample(law, size="n"):
    return f"x[i] ~ {law}; i in 1..{size}"


@pytest.mark.parametrize(
    ("formula", "law", "point", "expected"),
    [
        ("Var(xbar)", "Poisson(r)", {"r": 3, "n": 4}, 0.75),
        ("E[xbar^2]", "Poisson(r)", {"r": 3, "n": 4}, 9.75),
        ("∑ x_i^2", "Poisson(r)", {"r": 3, "n": 4}, 48),
        (f"Var({S2})", "Normal(mu, s)", {"s": 2, "n": 5}, 8),
        (f"Cov(xbar, {S2})", "Exponential(1)", {"n": 5}, 0.4),
        ("Cov(x[i], xbar)", "Normal(mu, s)", {"s": 2, "n": 5}, 0.8),
        ("Var(mean(x[i] > 1))", "Uniform(0, 4)", {"n": 3}, 1 / 16),
        ("max(x[i])", "Exponential(r)", {"r": 2, "n": 3}, 11 / 12),
        ("max(x) - min(x)", "Uniform(0, 1)", {"n": 1}, 0),
        ("1/xbar", "Exponential(r)", {"r": 2, "n": 3}, 3),
    ],
)
def test_moments(formula, law, point, expected):
    assert expect(formula, sample(law)).evaluate(**point) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("event", "model", "point", "expected"),
    [
        ("max(x[i]) < t", sample("Uniform(0, 2)"), {"t": 1, "n": 3}, 1 / 8),
        ("max(x[i]) = 6", sample("DiscreteUniform(1, 6)", 4), {}, 1 - (5 / 6) ** 4),
        ("xbar > 1/2", sample("Bernoulli(0.3)", 20), {}, stats.binom(20, 0.3).sf(10)),
        ("min(x) > 2 | min(x) > 1", sample("Exponential(1)"), {"n": 3}, math.exp(-3)),
        ("sum(x[i]) < 1/2", sample("Uniform(0, 1)", 2), {}, 1 / 8),
    ],
)
def test_probabilities(event, model, point, expected):
    assert probability(event, model).evaluate(**point) == pytest.approx(expected)


def test_conditions():
    assert str(expect(S2, sample("Poisson(r)")).conditions) == "n >= 2"
    assert str(expect("Var(xbar)", sample("StudentT(nu)")).conditions) == "nu > 2"
    # The squares cancel, so a mean is enough.
    pairs = expect("sum(x[i])^2 - sum(x[i]^2)", sample("Pareto(shape=a, scale=1)"))
    assert str(pairs.conditions) == "a > 1"


@pytest.mark.parametrize(
    ("formula", "model", "error"),
    [
        ("xbar", sample("Cauchy(0, 1)"), ImproperError),
        ("xbar - ybar", sample("Cauchy(0, 1); y[i] ~ Normal(x[i], 1)"), UndecidedError),
        ("xbar", sample("Poisson(t[i]); t[i] > 0"), UndecidedError),
        ("sum(i x[i])", sample("Poisson(1)"), UndecidedError),
        ("xbar max(x[i])", sample("Exponential(1)"), UndecidedError),
        ("sum(x[i], i, 1, 2)", sample("Poisson(1)"), NotationError),
        ("Σ x[i]", sample("Poisson(1)"), NotationError),
        ("sum(x)", "x ~ Poisson(1)", NotationError),
    ],
)
def test_refusals(formula, model, error):
    with pytest.raises(error):
        expect(formula, model)


@pytest.mark.parametrize("seed", range(3))
def test_a_product_of_sums_against_all_outcomes(seed):
    rng = Random(seed)
    powers = [rng.randint(1, 3) for _ in range(3 + seed)]
    formula = " * ".join(f"sum(x[i]^{k})" for k in powers)
    outcomes = np.array(list(product((1, 2, 3), repeat=7)), dtype=float)
    expected = np.prod([(outcomes**k).sum(axis=1) for k in powers], axis=0).mean()
    derivation = expect(formula, sample("DiscreteUniform(1, 3)"))
    assert derivation.evaluate(n=7) == pytest.approx(expected)
