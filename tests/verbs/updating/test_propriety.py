"""Conditions on the data where no integral closes. The expected ones were worked out on paper."""

import re
from dataclasses import replace
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

from symprior import (
    CheckError,
    ImproperError,
    NotationError,
    UndecidedError,
    jeffreys,
    posterior,
    propriety,
)
from symprior.verbs.common import proofs

GENERALISED = "x[i] ~ ExponentiatedExponential(a, l)", "(a, l) ~ 1/(a l)"
POISSON_LINDLEY = "y[i] ~ t^2 (y[i] + t + 2)/(t + 1)^(y[i] + 3); y[i] in 0..oo; t > 0"
LOGISTIC = "y[i] ~ Bernoulli(expit(a + b x[i])); a in R; b in R", "(a, b) ~ 1"


def derive(model, prior, **options):
    return posterior(f"{model}; i in 1..n", prior, **options)


def is_proper(derivation, data):
    try:
        return derivation.distribution.given(**data).proper is True
    except (NotationError, ImproperError):
        return False


@pytest.mark.parametrize(
    ("model", "prior", "proper", "improper"),
    [
        (*GENERALISED, [{"x": [1, 2]}], [{"x": [1.5]}, {"x": [2, 2, 2]}]),
        ("x[i] ~ Lomax(shape=a, scale=s)", "jeffreys", [{"x": [1.5]}, {"x": [2, 2]}], []),
        ("x[i] ~ Lomax(shape=a, scale=s)", "reference", [{"x": [2, 2]}], [{"x": [1.5]}]),
        (
            "y[i] ~ BetaBinomial(m[i], a, b)",
            "(a, b) ~ (a + b)^(-5/2)",
            [{"y": [0, 2], "m": [5, 5]}, {"y": [1], "m": [2]}],
            [{"y": [0, 5], "m": [5, 5]}, {"y": [1, 0], "m": [1, 1]}],
        ),
        (
            "y[i] ~ Cauchy(m, s)",
            "(m, s) ~ 1/s",
            [{"y": [1, 2]}, {"y": [1, 1, 2, 3]}],
            [{"y": [1]}, {"y": [1, 1, 2]}],
        ),
        (
            "x[i] ~ LogLogistic(shape=k, scale=s)",
            "jeffreys",
            [{"x": [1, 1, 3]}],
            [{"x": [3, 3]}],
        ),
        (
            "t[i] ~ Censored(Weibull(shape=k, scale=s), event=d[i])",
            "(k, s) ~ 1/(k s)",
            [{"t": [1, 1, 2], "d": [1, 1, 0]}],
            [{"t": [1, 2], "d": [1, 0]}, {"t": [1, 2, 2], "d": [0, 1, 1]}],
        ),
        (
            *LOGISTIC,
            [{"x": [0, 1, 2], "y": [0, 1, 0]}],
            [{"x": [0, 1, 1, 2], "y": [0, 0, 1, 1]}, {"x": [1, 1], "y": [0, 1]}],
        ),
        (
            "y[i] ~ Bernoulli(Phi(a + b x[i])); a in R; b in R",
            "(a, b) ~ 1",
            [{"x": [0, 1, 2], "y": [0, 1, 0]}],
            [{"x": [0, 1, 2], "y": [0, 1, 1]}],
        ),
        (
            "y[i] ~ Poisson(exp(a + b x[i])); a in R; b in R",
            "(a, b) ~ 1",
            [{"x": [0, 1, 2], "y": [0, 3, 0]}],
            [{"x": [0, 1, 2], "y": [0, 0, 3]}],
        ),
        (POISSON_LINDLEY, "jeffreys", [{"y": [0]}], []),
    ],
)
@pytest.mark.slow
def test_the_condition_on_the_data(model, prior, proper, improper):
    derivation = derive(model, prior, check="Phi" in model)  # whose tails are the hardest to check
    assert all(is_proper(derivation, data) for data in proper)
    assert not any(is_proper(derivation, data) for data in improper)


@pytest.mark.parametrize(
    "model",
    [
        "x[i] ~ Gompertz(eta=a, b=b)",
        "x[i] ~ BirnbaumSaunders(a, b)",
        "x[i] ~ Lomax(shape=a, scale=b)",
    ],
)
def test_a_posterior_that_no_sample_makes_proper(model):
    with pytest.raises(ImproperError):
        derive(model, "(a, b) ~ 1/(a b)")


def test_data_that_fail_are_told_the_condition():
    with pytest.raises(ImproperError, match="separated"):
        derive(*LOGISTIC, data={"x": [0.1, 0.2, 0.2, 0.3], "y": [0, 0, 1, 1]})


@pytest.mark.parametrize(
    ("model", "prior", "data"),
    [
        ("x[i] ~ Lomax(shape=a, scale=s)", "jeffreys", [0, 2, 5]),  # s^(2a - 2) at 0
        ("x[i] ~ HalfStudentT(nu, s)", "(nu, s) ~ exp(-nu)/s", [0, 1, 2]),  # s^(2ν - 2)
        (
            "y[i] ~ Poisson(t[i] exp(a + b x[i])); t[i] >= 0; x[i] in R; a in R; b in R",
            "(a, b) ~ 1",
            {"x": [1, 2, 3, 4], "t": [0, 1, 2, 1], "y": [0, 2, 0, 0]},  # the first says nothing
        ),
        (
            "t[i] ~ Exponential(exp(a + b x[i])); x[i] in R; a in R; b in R",
            "(a, b) ~ 1",
            {"x": [0, 1, 2, 9], "t": [1, 1, 2, 0]},  # e^(4b)
        ),
    ],
)
@pytest.mark.slow
def test_a_datum_on_the_end_of_its_range_counts(model, prior, data):
    with pytest.raises(ImproperError):
        derive(model, prior, data=data)


@pytest.mark.slow
def test_two_doses_give_two_betas():
    """The chances at the two doses are Beta(1, 3) and Beta(2, 2), and b is a gap of logits."""
    model = "y[i] ~ Binomial(m[i], expit(a + b x[i])); x[i] in R; a in R; b in R"
    law = derive(model, "(a, b) ~ 1", data={"x": [1, 2], "m": [4, 4], "y": [1, 2]}).distribution
    assert law.marginal("b").mean() == pytest.approx(float(mpmath.digamma(3) - mpmath.digamma(1)))


@pytest.mark.slow
def test_a_moment_is_found_where_it_exists_and_refused_where_not():
    data = np.array([0.5, 1.2, 2.0, 3.1, 0.8])

    def marginal(rate):
        total = -mpmath.fsum(mpmath.log(-mpmath.expm1(-rate * x)) for x in data)
        return rate**4 * mpmath.exp(total - rate * data.sum()) / total**5

    def moment(order):
        cuts = [-mpmath.inf, -1000, -30, -3, 0, 1, 2, 3.5]
        return mpmath.quad(lambda t: mpmath.exp((order + 1) * t) * marginal(mpmath.exp(t)), cuts)

    law = derive(*GENERALISED, data=data).distribution
    assert law.marginal("l").mean() == pytest.approx(float(moment(1) / moment(0)), rel=1e-7)
    # E[a] needs Σ (xᵢ - min x) > min x.
    close = derive(*GENERALISED, data=[2, 2.1, 2.3, 2.4]).distribution
    with pytest.raises(ImproperError):
        close.marginal("a").mean()


def test_two_observations_leave_a_tail_that_falls_as_a_logarithm():
    def height(t):
        rate = mpmath.exp(t)
        total = sum(mpmath.log(-mpmath.expm1(-rate * x)) for x in (1, 2))
        return rate**2 * mpmath.exp(-3 * rate - total) / total**2

    with mpmath.workdps(50):  # below -60, the height is 1/(2 (2t + log 2)²)
        mass = mpmath.quad(height, [-60, -10, -3, 0, 1, 2, 3, 4]) + 1 / (480 - mpmath.log(16))
    found = derive(*GENERALISED, data=[1, 2]).evaluate(a=1, l=1)
    assert found == pytest.approx(float(mpmath.exp(-3) / mass), rel=1e-8)


def test_a_prior_is_proper_on_the_range_where_its_information_is_finite():
    assert jeffreys("x ~ GeneralizedPareto(0, 1, k); k < 0").distribution.proper is True


@pytest.mark.slow
def test_a_beta_binomial_is_followed_far_towards_the_binomial():
    """With s = a + b, the mass beyond s falls only as 1/√s."""
    y, m = [1, 4, 0, 2], [5, 6, 4, 6]

    def kernel(a, b):
        ratio = (a + b) ** -2.5
        for k, size in zip(y, m, strict=True):
            for j in range(size):
                ratio = ratio * (a + j if j < k else b + j - k) / (a + b + j)
        return ratio

    s = np.exp(np.arange(-40, 60, 0.1))[:, None]
    p, weights = np.polynomial.legendre.leggauss(60)
    p = (p + 1) / 2
    mass = (kernel(s * p, s * (1 - p)) * s**2 @ weights).sum() * 0.1 / 2
    model, prior = "y[i] ~ BetaBinomial(m[i], a, b)", "(a, b) ~ (a + b)^(-5/2)"
    found = derive(model, prior, data={"y": y, "m": m}).evaluate(a=1, b=2)
    assert found == pytest.approx(kernel(1, 2) / mass, rel=1e-7)


def test_a_posterior_keeps_its_digits_along_a_ridge():
    """A Lomax nears the exponential as its shape and scale grow together."""
    data = np.array([0.76, 3.5, 4.2, 1.9, 0.8])

    def kernel(a, s):
        return stats.lomax(a, scale=s).pdf(data).prod() / (s * (a + 1) * np.sqrt(a * (a + 2)))

    def at_shape(u):
        a = np.exp(u)
        v = np.linspace(-400, 25, 8501)[:, None] + max(u, 0)
        logs = (u - v - (a + 1) * np.log1p(data * np.exp(-v))).sum(axis=1)
        return np.exp(logs).sum() * 0.05 * a / ((a + 1) * np.sqrt(a * (a + 2)))

    mass, _ = integrate.quad(at_shape, -12, 25, limit=200)
    found = derive("x[i] ~ Lomax(shape=a, scale=s)", "jeffreys").evaluate(a=2, s=2, x=data)
    assert found == pytest.approx(kernel(2, 2) / mass, rel=1e-4)


def test_a_density_in_two_variables_with_no_closed_integral():
    """In a it is of the order a^(4 - c) at 0 if c > 2, and in b of the order b^c."""
    density = "(a, b) ~ a^2 b^c exp(-a b)/((1 + a + b)^3 sqrt(1 + a)); a > 0; b > 0; c in R"
    condition = propriety(density).result
    (c,) = condition.free_symbols
    assert [bool(condition.subs(c, k)) for k in (-1, -0.9, 2, 4.9, 5)] == [0, 1, 1, 1, 0]


def test_a_prior_that_holds_a_sum():
    """As t → 0 the counts are large, and t is a rate: the prior is like 1/t."""
    assert jeffreys(POISSON_LINDLEY.replace("[i]", "")).distribution.proper is False


def test_the_sum_in_a_prior_runs_over_no_observation():
    counts = [0, 2, 1, 5]

    def kernel(t):
        y = np.arange(4000)
        chances = t**2 * (y + t + 2) * np.exp(-(y + 3) * np.log1p(t))
        score = 2 / t + 1 / (y + t + 2) - (y + 3) / (t + 1)
        return np.sqrt(chances @ score**2) * chances[counts].prod()

    mass, first = (integrate.quad(lambda t, k=k: t**k * kernel(t), 0, 200)[0] for k in (0, 1))
    law = derive(POISSON_LINDLEY, "jeffreys", data=counts).distribution
    assert law.mean() == pytest.approx(first / mass, rel=1e-6)


def test_a_shape_of_either_sign_is_refused_with_the_cause():
    with pytest.raises(UndecidedError, match="State the sign"):
        derive("x[i] ~ GeneralizedPareto(loc=0, scale=s, shape=k)", "(s, k) ~ 1/s")


@pytest.mark.parametrize("fault", ["always", "order"])
def test_a_planted_fault_in_the_argument_fails_the_check(fault, monkeypatch):
    honest = proofs.verdicts_on

    def faulty(*arguments):
        verdict, _ = honest(*arguments)
        if fault == "always":
            return replace(verdict, condition=sp.true), {}
        rows = [replace(r, order=r.order * r.approach.variable) for r in verdict.argument.rows]
        return replace(verdict, argument=replace(verdict.argument, rows=tuple(rows))), {}

    monkeypatch.setattr(proofs, "verdicts_on", faulty)
    with pytest.raises(CheckError):
        derive("y[i] ~ Cauchy(m, s)", "(m, s) ~ 1/s")


def test_the_catalogue_counts_its_own_verdicts():
    text = (Path(__file__).parents[3] / "docs" / "catalogue.md").read_text(encoding="utf-8")
    introduction, *entries = (" ".join(part.split()) for part in text.split("\n**"))
    judged = [entry for entry in entries if "posterior" in entry]
    decided = [e for e in judged if re.search("(The Jeffreys|Each) posterior is (im)?proper", e)]
    assert f"{len(decided)} of the {len(judged)} families" in introduction
