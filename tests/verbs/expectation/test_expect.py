"""Expectations, and the conditions under which they exist."""

from math import cos, exp, pi, sqrt

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.special import xlogy

from symprior import (
    ImproperError,
    UndecidedError,
    expect,
    transform,
)
from tests.helpers import value

EULER = np.euler_gamma


@pytest.mark.parametrize(
    ("formula", "model", "expected"),
    [
        ("log(1 - p)", "p ~ Beta(1, 3/2)", -2 / 3),
        ("sqrt(1 - p) p", "p ~ Uniform(0, 1)", 4 / 15),
        ("x^2", "x ~ Logistic(0, 1)", pi**2 / 3),
        ("x", "x ~ Gumbel(1, 2)", 1 + 2 * EULER),
        ("x", "x ~ SkewNormal(0, 1, 1)", 1 / sqrt(pi)),
        ("cos(x)", "x ~ Normal(1, 1)", cos(1) * exp(-0.5)),
        ("max(x - 1, 0)", "x ~ LogNormal(0, 1)", exp(0.5) * stats.norm.cdf(1) - 0.5),
        ("1/(1 + y)", "y ~ Binomial(80, 1/4)", (1 - 0.75**81) / 20.25),
        ("y", "y ~ Logarithmic(1/2)", stats.logser(0.5).mean()),
        ("y^2", "y ~ BetaNegativeBinomial(3, 5, 2)", stats.betanbinom(3, 5, 2).moment(2)),
        ("x", "x ~ x^2 exp(-x); x > 0", 3),
        ("x y", "(x, y) ~ x + y; 0 < x < 1; 0 < y < 1", 1 / 3),
        ("1/y", "y ~ exp(-y/2) (y/2)^(y - 1)/y!; y in 1..oo", 3 / 4),
        ("Phi(x)", "x ~ Normal(1, 2)", stats.norm.cdf(1 / sqrt(5))),
        ("1/(1 + x + x^2)", "x ~ Uniform(0, 1)", pi / sqrt(27)),
        ("log(x)/(1 + x)^2", "x ~ Uniform(0, 1)", -np.log(2)),
        # Each term diverges by itself.
        (
            "(1 - exp(-x))^2/x^2",
            "x ~ Exponential(1)",
            float(mpmath.quad(lambda x: mpmath.expm1(-x) ** 2 / x**2 * mpmath.exp(-x), [0, 1, 60])),
        ),
    ],
)
def test_expectations(formula, model, expected):
    assert float(expect(formula, model).lambdify()()) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("formula", "model", "exists", "fails"),
    [
        ("x^2", "x ~ StudentT(a)", 2.1, 2),
        ("exp(a x); a in R", "x ~ Laplace(0, 1)", -0.9, -1),
        ("x", "x ~ Zeta(a)", 2.1, 2),
        ("m", "t ~ Gamma(a, 1); m ~ Normal(0, precision=t)", 0.6, 0.5),
    ],
)
def test_an_expectation_carries_its_condition(formula, model, exists, fails):
    conditions = expect(formula, model).conditions
    assert value(conditions, a=exists) and not value(conditions, a=fails)


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("x", "x ~ Cauchy(0, 1)"),
        ("1/x", "x ~ Normal(10, 1)"),
        ("(x - 1)^-2", "x ~ Uniform(0, 2)"),
        ("1/x", "x ~ Poisson(2)"),
        ("x", "x ~ 1/x; x > 0"),
    ],
)
def test_a_divergent_expectation_is_refused(formula, model):
    with pytest.raises(ImproperError):
        expect(formula, model)


def test_a_distribution_has_the_mean_that_expect_finds():
    model = "x ~ Lomax(shape=a, scale=s)"
    derived = expect("x", model)
    mean = transform(model, "z = x", check=False).distribution.mean()
    assert value(derived.result, a=3, s=5) == value(mean, a=3, s=5) == 2.5
    assert not value(derived.conditions, a=1) and np.isnan(value(mean, a=1, s=5))


@pytest.mark.parametrize(
    ("formula", "model", "peer", "body"),
    [
        ("y log(y)", "Poisson(3)", stats.poisson(3), lambda y: xlogy(y, y)),
        ("y log(y/2)", "Binomial(4, 0.3)", stats.binom(4, 0.3), lambda y: xlogy(y, y / 2)),
        (
            "(4 - y) log(4 - y)",
            "Binomial(4, 0.3)",
            stats.binom(4, 0.3),
            lambda y: xlogy(4 - y, 4 - y),
        ),
    ],
)
def test_zero_log_zero_is_zero(formula, model, peer, body):
    assert expect(formula, f"y ~ {model}").evaluate() == pytest.approx(peer.expect(body))


def test_a_term_without_a_value_is_not_called_a_divergence():
    with pytest.raises(UndecidedError, match="No value"):
        expect("(1 - exp(-y))/y", "y ~ Poisson(3)")
