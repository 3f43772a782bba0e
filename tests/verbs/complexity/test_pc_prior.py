import math
from dataclasses import replace

import mpmath
import pytest
import sympy as sp
from scipy import integrate

from symprior import CheckError, ImproperError, NotationError, UndecidedError, pc_prior, posterior
from symprior.verbs.complexity import distances


def from_the_divergence(divergence, rate, place, weight=1.0, reach=math.inf):
    def mass(theta):
        return -mpmath.expm1(-rate * mpmath.sqrt(2 * divergence(theta)))

    with mpmath.workdps(30):
        return float(weight * abs(mpmath.diff(mass, place)) / -math.expm1(-rate * reach))


def of_poisson(r):
    return r * mpmath.log(r) - r + 1


def test_an_inner_base_with_one_bounded_side():
    law = pc_prior("y ~ Poisson(r)", "r = 1", rate=1.5).distribution
    below = from_the_divergence(of_poisson, 1.5, 0.4, 0.5, math.sqrt(2))
    assert law.pdf([0.4, 3]) == pytest.approx([below, from_the_divergence(of_poisson, 1.5, 3, 0.5)])
    beyond_two = math.exp(-1.5 * math.sqrt(2 * of_poisson(2))) / 2
    assert law.cdf([1, 2]) == pytest.approx([0.5, 1 - beyond_two], rel=1e-8)


def test_it_serves_as_a_prior():
    prior = pc_prior("y ~ Normal(0, s)", "s = 1", rate=2)
    found = posterior("y ~ Normal(0, s)", prior, data=[1.5])

    def joint(s):
        d = math.sqrt(s**2 - 1 - 2 * math.log(s))
        return abs(s - 1 / s) / d * math.exp(-2 * d - 1.125 / s**2) / s

    below, above = (integrate.quad(joint, *ends)[0] for ends in ((0, 1), (1, 40)))
    assert found.distribution.cdf(1) == pytest.approx(below / (below + above), rel=1e-6)


def test_a_base_that_is_a_limit_and_a_distance_that_is_finite_on_part_of_the_range():
    found = pc_prior("x ~ StudentT(nu)", "nu = oo", belief="P(nu < 10) = 0.2", check=False)
    assert found.distribution.support == sp.Interval.open(2, sp.oo)
    assert found.distribution.cdf(10) == pytest.approx(0.2, rel=1e-8)


def test_the_weibull_shape():
    def divergence(k):
        return mpmath.log(k) - mpmath.euler * (1 - 1 / k) - 1 + mpmath.gamma(1 + 1 / k)

    law = pc_prior("x ~ Weibull(shape=k, scale=1)", "k = 1", rate=2, check=False).distribution
    assert law.pdf(0.6) == pytest.approx(from_the_divergence(divergence, 2, 0.6, 0.5))


@pytest.mark.parametrize(
    ("model", "base", "options", "claim"),
    [
        ("x ~ Normal(0, s)", "s = 0", {"belief": "P(s > 1) = 0.01"}, "Exponential(log(100))"),
        ("x ~ Normal(0, s)", " s=0 ", {"belief": "Pr(s ≤ 2) = 95%"}, "Exponential(log(20)/2)"),
        ("x ~ N(0, sigma^2)", "σ² = 0", {"rate": "k"}, "exp(-k sqrt(sigma2))/sqrt(sigma2)"),
        ("y ~ Poisson(r)", "r = 0", {"rate": 1}, "exp(-sqrt(r))/sqrt(r)"),
        ("x ~ Normal(m, s)", "m = 0", {}, "Laplace(0, s/lambda)"),
        ("x ~ Normal(m, 1); m > 0", "m = 0", {"rate": 3}, "Exponential(3)"),
        ("x[i] ~ Normal(m, 1); i in 1..4", "m = c; c in R", {"rate": 1}, "Laplace(c, 1/2)"),
        ("u ~ MultivariateNormal(0, s^2 Q); u in R^k", "s = 0", {"rate": 2}, "Exponential(2)"),
        (
            "x ~ Normal(0, precision=t)",
            "t = oo",
            {"belief": "P(1/sqrt(t) > U) = a; U > 0; 0 < a < 1"},
            "t^(-3/2) exp(log(a)/(U sqrt(t)))",
        ),
    ],
)
def test_closed_forms(model, base, options, claim):
    assert pc_prior(model, base, **options).compare(claim)


def test_a_bounded_distance_is_fitted_numerically():
    """With d = √p, P(p > 1/4) = 1/(1 + e^(λ/2))."""
    found = pc_prior("y ~ Bernoulli(p)", "p = 0", belief="P(p > 0.25) = 0.1")
    assert float(found.quantities["rate"]) == pytest.approx(2 * math.log(9), rel=1e-10)


def test_a_belief_about_one_side():
    found = pc_prior("x ~ Normal(m, 1)", "m = 0", belief="P(m < 1) = 0.9")
    assert float(found.quantities["rate"]) == pytest.approx(math.log(5))


@pytest.mark.parametrize(
    ("model", "base", "options", "error", "words"),
    [
        ("x ~ Normal(sin(t), 1); -3 < t < 3", "t = 0", {}, UndecidedError, "not monotone"),
        ("x ~ Normal(0, s)", "s = -1", {}, NotationError, "outside the range"),
        ("x ~ Normal(0, s)", "m = 0", {}, NotationError, "not a continuous parameter"),
        ("x ~ Normal(m, s)", "m = 0; s = 1", {}, NotationError, "one parameter"),
        ("x ~ Normal(m, 1)", "m = oo", {}, ImproperError, "infinitely far"),
        ("x ~ Normal(0, s)", "s = 0", {"rate": -1}, NotationError, "positive"),
        (
            "x ~ Normal(0, s)",
            "s = 0",
            {"rate": 1, "belief": "P(s > 1) = 0.1"},
            NotationError,
            "both",
        ),
        (
            "x ~ Normal(0, s)",
            "s = 0",
            {"belief": "P(1 < s < 2) = 0.1"},
            UndecidedError,
            "two rates",
        ),
        ("x ~ Normal(m, 1)", "m = 0", {"belief": "P(m > 1) = 0.6"}, NotationError, "0 and 1/2"),
        ("x ~ Normal(m, 1)", "m = 0", {"belief": "P(m > 0) = 0.6"}, NotationError, "every rate"),
    ],
)
def test_refusals(model, base, options, error, words):
    with pytest.raises(error, match=words):
        pc_prior(model, base, **options)


def test_a_wrong_reach_is_caught(monkeypatch):
    right = distances._side
    monkeypatch.setattr(distances, "_side", lambda *a: replace(right(*a), reach=sp.oo))
    with pytest.raises(CheckError, match="mass is 1"):
        pc_prior("y ~ Bernoulli(p)", "p = 0", rate=1)


def test_a_wrong_leading_order_is_caught(monkeypatch):
    right = distances._in_the_limit

    def squared(*arguments):
        square, leading = right(*arguments)
        return square**2, leading

    monkeypatch.setattr(distances, "_in_the_limit", squared)
    with pytest.raises(CheckError):
        pc_prior("x ~ Normal(0, s)", "s = 0", rate=1)
