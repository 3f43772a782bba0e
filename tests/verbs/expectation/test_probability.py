"""Probabilities of events."""

from math import exp

import numpy as np
import pytest
from scipy import stats

from symprior import (
    probability,
)
from tests.helpers import call


@pytest.mark.parametrize(
    ("event", "model", "expected"),
    [
        ("y <= 4", "y ~ BetaBinomial(20, 1.41, 10.15)", stats.betabinom(20, 1.41, 10.15).cdf(4)),
        (
            "y > 90",
            "y ~ BetaBinomial(100, 1, 50)",
            stats.betabinom(100, 1, 50).pmf(range(91, 101)).sum(),
        ),
        ("y <= 500100", "y ~ Binomial(1e6, 0.5)", stats.binom(10**6, 0.5).cdf(500100)),
        ("|x| > 2", "x ~ StudentT(5)", 2 * stats.t(5).sf(2)),
        (
            "x < 0.1 or x > 0.9",
            "x ~ Beta(2, 3)",
            stats.beta(2, 3).cdf(0.1) + stats.beta(2, 3).sf(0.9),
        ),
        ("x < y", "x ~ Exponential(1); y ~ Exponential(3)", 0.25),
        ("x = 2", "x ~ Censored(Exponential(1), upper=2)", exp(-2)),
        ("x < -1", "x ~ Exponential(1)", 0),
    ],
)
def test_probabilities(event, model, expected):
    assert probability(event, model).lambdify()() == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_probability_with_a_symbolic_limit_is_piecewise():
    derived = probability("x < t; t in R", "x ~ Exponential(r)")
    assert call(derived, t=np.array([-1, 2]), r=3) == pytest.approx([0, 1 - exp(-6)])
