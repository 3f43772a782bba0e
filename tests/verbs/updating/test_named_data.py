"""Statistics, columns and single numbers by name, in data= and in evaluate and given."""

import math
from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

from symprior import CheckError, NotationError, fisher, posterior, predictive
from symprior.core.nodes import Largest, Smallest
from symprior.verbs.common import statistics as samples
from symprior.verbs.updating import likelihood

GAMMA = "r ~ Gamma(1, 1)"
EXPOSED = "y ~ Poisson(r t); r > 0; t > 0"
NORMAL, SCALE_FREE = "y ~ Normal(mu, var=v)", "(mu, v) ~ 1/v"
WAITS = np.array([0.5, 1.25, 2.0, 2.0])


def params(found):
    return list(found.distribution.params.values())


@pytest.mark.parametrize(
    ("model", "prior", "data", "expected"),
    [
        ("y ~ Poisson(r)", GAMMA, {"sum_y": 10, "n": 4}, [11, 5]),
        ("y ~ Poisson(r)", GAMMA, {"ybar": 4 / 3, "n": 3}, [5, 4]),
        ("y ~ Poisson(r)", GAMMA, "sum_y,n\n10,4", [11, 5]),
        ("y[j] ~ Poisson(r); j in 1..3", GAMMA, {"sum_y": 4}, [5, 4]),
        (EXPOSED, GAMMA, {"sum_y": 9, "sum_t": 13}, [10, 14]),
        ("y ~ Binomial(n, p)", "p ~ Beta(1, 1)", {"sum_y": 7, "n": 10, "N": 2}, [8, 14]),
        ("y ~ Uniform(0, t)", "t ~ Pareto(scale=1, shape=2)", {"max_y": 3, "n": 5}, [3, 7]),
        ("y ~ Normal(1, var=v)", "v ~ 1/v", {"ybar": 2, "S": 4, "n": 8}, [4, 6]),
        (EXPOSED, GAMMA, {"y": [7, 2], "t": [10, 3]}, [10, 14]),
        (EXPOSED, GAMMA, {"y": [7, 2], "t": 3}, [10, 7]),
        ("y ~ Binomial(n, p)", "p ~ Beta(1, 1)", "y,n\n3,10\n4,12", [8, 16]),
        ("y ~ Censored(Exponential(r), upper=c)", GAMMA, {"y": [1, 2], "c": [3, 2]}, [2, 4]),
        ("y ~ Poisson(r)", "r ~ Gamma(a, b)", {"y": [1, 2], "a": 2, "b": [3, 3], "n": 2}, [5, 5]),
        ("y[i] ~ Poisson(r); i in 1..n", "r ~ Gamma(1, n)", [7, 2], [10, 4]),
        ("y[i] ~ Poisson(r i); i in 1..n", GAMMA, [1, 2, 3], [7, 7]),
    ],
)
def test_conjugate_updates(model, prior, data, expected):
    assert params(posterior(model, prior, data=data)) == expected


def test_statistics_give_what_their_sample_gives():
    spread = WAITS.var() * len(WAITS)
    for stated in ({"ybar": WAITS.mean(), "S": spread}, {"sum_y": 5.75, "sum_y_2": WAITS @ WAITS}):
        found = predictive(NORMAL, SCALE_FREE, data={**stated, "n": 4})
        peer = stats.t(3, WAITS.mean(), math.sqrt(spread / 3 * (1 + 1 / 4)))
        assert found.evaluate(y=0.3) == pytest.approx(peer.pdf(0.3), rel=1e-12)


def test_the_marginal_likelihood_is_given_only_where_the_statistics_fix_it():
    model, prior = "y ~ Normal(mu, 2)", "mu ~ Normal(0, 3)"
    stated = {"ybar": WAITS.mean(), "n": 4}
    assert "marginal likelihood" not in posterior(model, prior, data=stated).quantities
    found = posterior(model, prior, data={**stated, "S": 4 * WAITS.var()})
    expected = stats.multivariate_normal(np.zeros(4), 4 * np.eye(4) + 9).pdf(WAITS)
    assert float(found.quantities["marginal likelihood"]) == pytest.approx(expected, rel=1e-12)
    counts = posterior("y ~ Poisson(r)", GAMMA, data={"sum_y": 10, "n": 4})
    assert "marginal likelihood" not in counts.quantities


@pytest.mark.parametrize(
    ("model", "prior", "data", "words"),
    [
        (NORMAL, SCALE_FREE, {"ybar": 1, "n": 3}, "lack S.* ybar, S, n"),
        (NORMAL, SCALE_FREE, {"mean": 1, "S": 2, "n": 3}, "mean is not.* ybar, S, n"),
        (NORMAL, SCALE_FREE, {"ybar": 1, "S": -1, "n": 3}, "No sample"),
        (NORMAL, SCALE_FREE, {"ybar": 1e9, "S": 3, "n": 1}, "no spread"),
        (NORMAL, SCALE_FREE, {"sum_y": 9, "sum_y_2": 8, "n": 9}, "No sample"),
        ("y ~ Poisson(r)", GAMMA, {"sum_y": 1.5, "n": 4}, "whole number"),
        ("y ~ Poisson(r)", GAMMA, {"sum_y": 1, "n": 0}, "positive whole number"),
        ("y ~ Poisson(r)", GAMMA, {"sum_y": 10, "ybar": 3, "n": 4}, "make it 5/2"),
        ("y ~ Poisson(r)", GAMMA, {"y": [1, 2], "n": 3}, "make it 2"),
        ("y ~ Bernoulli(p)", "p ~ 1", {"sum_y": 10, "n": 9}, "at most 9"),
        ("y ~ Gamma(r, 2)", GAMMA, {"sum_log_y": 3, "sum_y": 5, "n": 5}, "at least 9.11"),
        ("y ~ Pareto(shape=r, scale=2)", GAMMA, {"sum_log_y": 1, "n": 5}, "at least 3.46"),
        ("y ~ Cauchy(r, 1)", GAMMA, {"ybar": 1, "n": 5}, "no sufficient statistics"),
        ("y ~ Poisson(r)", GAMMA, {"y": [1], "r": [2]}, "r has a prior"),
        ("y ~ Poisson(r)", "r ~ Gamma(a, 1)", {"y": [1, 2], "a": [2, 3]}, "prior holds a"),
        ("y ~ Poisson(r)", "r ~ Gamma(a, 1)", {"y": [1, 2], "a": -2}, "a > 0"),
        ("y ~ Normal(r, sigma)", GAMMA, {"y": [1], "sigm": 2}, "Did you mean sigma"),
        (EXPOSED, GAMMA, {"y": [7, 2], "t": [10, -3]}, "Observation 2 .* t > 0"),
        (EXPOSED, GAMMA, {"t": [10, 3]}, "no column y"),
        ("y ~ Binomial(n, p)", "p ~ 1", {"y": [3, 14], "n": [10, 12]}, "Observation 2 .* 0..n"),
    ],
)
def test_faulty_named_data_are_refused(model, prior, data, words):
    with pytest.raises(NotationError, match=words):
        posterior(model, prior, data=data)


def test_a_predictive_keeps_a_symbol_that_had_a_column():
    found = predictive(EXPOSED, GAMMA, data={"y": [7, 2], "t": [10, 3]})
    assert found.evaluate(y=3, t=2) == pytest.approx(stats.nbinom(10, 14 / 16).pmf(3))


def test_statistics_that_are_not_sufficient_are_caught(monkeypatch):
    monkeypatch.setattr(samples, "Largest", Smallest)
    monkeypatch.setattr(samples, "Smallest", Largest)
    with pytest.raises(CheckError, match="the statistics are sufficient"):
        posterior("y ~ Uniform(0, t)", "t ~ 1/t", data={"max_y": 3, "n": 5})


def test_a_wrong_kernel_from_statistics_is_caught(monkeypatch):
    at_statistics = likelihood.at_statistics

    def tilted(symbolic, supplied, problem):
        right = at_statistics(symbolic, supplied, problem)
        (r,) = problem.unknowns
        return replace(right, kernel=right.kernel * r, substituted=right.substituted * r)

    monkeypatch.setattr(likelihood, "at_statistics", tilted)
    with pytest.raises(CheckError, match="prior × likelihood"):
        posterior("y ~ Poisson(r)", GAMMA, data={"sum_y": 10, "n": 4})


@pytest.fixture(scope="module")
def normal():
    return posterior("y[i] ~ Normal(mu, sigma); i in 1..n", "mu ~ Normal(mu0, lambda)")


def test_raw_values_stand_for_their_statistics(normal):
    peer = stats.norm(11 / 7, math.sqrt(12 / 7))
    for spelt in ({"mu_0": 1, "lambda_": 2}, {"μ₀": 1, "λ": 2, "n": 3, "ybar": 2}):
        values = {"y": [1, 2, 3], "sigma": 3, **spelt}
        assert normal.evaluate(mu=1, **values) == pytest.approx(peer.pdf(1), rel=1e-14)
        assert normal.evaluate(mu=[0, 1], **values) == pytest.approx(peer.pdf([0, 1]))
        assert normal.distribution.given(**values).mean() == sp.Rational(11, 7)
    law = normal.distribution.given(sigma=3).given(y=np.array([1, 2, 3]))
    assert law.cdf(1, mu0=1, lambda_=2) == pytest.approx(peer.cdf(1))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"y": [1, 2, 3], "n": 5}, "n is 5, but the observations make it 3"),
        ({"y": [1, 2, 3], "ybar": 5}, "ybar is 5"),
        ({"y": [1, math.nan]}, "Observation 2"),
        ({"sigma": -1}, "sigma > 0"),
        ({"n": 2.5}, "whole number"),
        ({"sgma": 1}, "Did you mean sigma"),
        ({"mu0": 1, "mu_0": 1}, "twice"),
    ],
)
def test_faulty_values_are_refused(normal, values, words):
    for use in (normal.evaluate, normal.distribution.given):
        with pytest.raises(NotationError, match=words):
            use(**values)


def test_a_value_cannot_be_fixed_twice_or_left_out(normal):
    with pytest.raises(NotationError, match="n is 4"):
        normal.distribution.given(n=4).given(y=[1, 2, 3])
    with pytest.raises(NotationError, match=r"n, ybar .* as y"):
        normal.evaluate(mu=0, sigma=1, mu0=0, lambda_=1)
    with pytest.raises(NotationError, match="no symbol y"):
        posterior("y ~ Poisson(r)", GAMMA, data=[1]).distribution.given(y=5)


@pytest.mark.parametrize("offset", [0, 10**9])
def test_an_offset_costs_no_digits(offset):
    found = posterior("y[i] ~ Normal(mu, var=v); i in 1..n", SCALE_FREE)
    y, mu = [float(f"{offset}.00{k}") for k in (1, 2, 6)], float(f"{offset}.003")
    expected = stats.invgamma(1, scale=7e-6).pdf(1e-5) * stats.norm.pdf(0, 0, math.sqrt(1e-5 / 3))
    assert found.evaluate(y=y, mu=mu, v=1e-5) == pytest.approx(expected, rel=1e-12)
    assert found.distribution.given(y=y).marginal("v").params["scale"] == sp.Rational(7, 10**6)


def test_a_sum_that_holds_the_variable():
    found = posterior("y[i] ~ Weibull(shape=k, scale=1); i in 1..n", "k ~ Gamma(1, 1)", check=False)

    def joint(k):
        return stats.weibull_min(k).pdf(WAITS).prod() * math.exp(-k)

    expected = joint(1.5) / integrate.quad(joint, 0, 9)[0]
    assert found.evaluate(y=WAITS, k=1.5) == pytest.approx(expected, rel=1e-7)
    assert found.distribution.pdf(1.5, y=WAITS) == pytest.approx(expected, rel=1e-7)


def test_observations_bound_the_symbols_in_their_support():
    found = posterior("y[i] ~ Binomial(m, p); i in 1..n", "p ~ Beta(1, 1)")
    for use in (
        lambda: found.distribution.given(y=[1, 5], m=4),
        lambda: found.distribution.given(y=[1, 5]).given(m=4),
        lambda: found.evaluate(y=[1, 5], m=[4, 6], p=0.5),
    ):
        with pytest.raises(NotationError, match=r"y in 0..4|m = 4"):
            use()


def test_a_symbol_that_the_result_does_not_hold_is_taken():
    found = fisher("y[i] ~ Normal(mu, sigma); i in 1..n")
    assert found.evaluate(y=[1, 2, 3], mu=0, sigma=2).tolist() == [[0.75, 0], [0, 1.5]]


def test_an_index_needs_no_column():
    found = posterior("y[i] ~ Poisson(r i); i in 1..n", GAMMA)
    assert list(found.distribution.given(y=[1, 2, 3]).params.values()) == [7, 7]
    assert found.evaluate(sum_y=6, n=3, r=1) == pytest.approx(stats.gamma(7, scale=1 / 7).pdf(1))


PARTS = ("(x, y, z) ~ Multinomial(n, p, q, r)", "(p, q, r) ~ Dirichlet(1, 1, 1)")


@pytest.mark.parametrize(
    ("data", "shapes"),
    [
        ({"x": 3, "y": 4, "z": 5}, [4, 5, 6]),
        ({"x": 3, "y": 4, "z": 5, "n": 12}, [4, 5, 6]),
        ([3, 4, 5], [4, 5, 6]),
        ({"x": [3, 1], "y": [4, 2], "z": [5, 9]}, [5, 7, 15]),
        ({"x": [3, 1], "y": [4, 2], "z": [5, 0]}, [5, 7, 6]),
        ("x,y,Z,n\n3,4,5,12\n1,2,0,3", [5, 7, 6]),
    ],
)
def test_the_last_count_fixes_the_total(data, shapes):
    assert list(posterior(*PARTS, data=data).distribution.params.values()) == shapes


@pytest.mark.parametrize(
    "data",
    [
        {"x": 3, "y": 4, "z": 5, "n": 20},
        {"x": 3, "y": 4, "z": -5},
        {"x": 3, "y": 4, "z": 0.5},
        {"x": [3, 1], "y": [4, 2], "z": [5]},
        {"x": 10**6, "y": 4, "z": 5, "n": 10**6 + 10},
    ],
)
def test_a_last_count_that_disagrees_is_refused(data):
    with pytest.raises(NotationError):
        posterior(*PARTS, data=data)
