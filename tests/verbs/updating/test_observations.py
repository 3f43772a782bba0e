"""Observations as data= takes them, and those that it refuses."""

import numpy as np
import pytest
from scipy import stats

from symprior import ImproperError, NotationError, posterior, predictive
from tests.verbs.updating.helpers import named


def test_a_million_observations():
    data = np.random.default_rng(0).poisson(5, 10**6)
    law = posterior("y ~ Poisson(r)", "r ~ Gamma(2, 1)", data=data).distribution
    peer = stats.gamma(2 + data.sum(), scale=1 / (1 + 10**6))
    assert (float(law.mean()), float(law.sd())) == pytest.approx((peer.mean(), peer.std()))
    assert law.cdf(peer.mean()) == pytest.approx(peer.cdf(peer.mean()))
    data = np.random.default_rng(0).normal(1e6, 2, 10**6)
    params = posterior("y ~ Normal(m, var=v)", "(m, v) ~ 1/v", data=data).distribution.params
    assert [float(params[k]) for k in ("mean", "scale")] == pytest.approx(
        [data.mean(), data.var() * 5e5], rel=1e-9
    )


@pytest.mark.parametrize(
    ("data", "words"),
    [([3, -1], "Observation 2 .* outside"), ([1, 2, 2.5], "Observation 3"),
        ([1, np.nan], "Observation 2 .* not a finite"),
     ([1, None], "Observation 2"), ("1,5 2,5", "ambiguous"), ("1, x", "Observation 2 is 'x'"),
     ([], "at least one")],
)  # fmt: skip
def test_bad_data_are_placed(data, words):
    with pytest.raises(NotationError, match=words):
        posterior("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data=data)


@pytest.mark.parametrize(
    "data",
    [
        "3 0 5",
        "3;0;5",
        "[3,0,5]",
        "3\r\n0\r\n5\r\n",
        " ３, 0,\u00a05, ",
        (3.0, 0, 5),
        iter([3, 0, 5]),
    ],
)
def test_data_as_people_type_them(data):
    assert named(posterior("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data=data)) == ("Gamma", [9, 4])


def test_an_observation_in_a_gap_of_the_support_is_refused():
    model = "y ~ Mixture(w, Uniform(0, 1), 1 - w, Uniform(2, 4))"
    assert named(posterior(model, "w ~ Beta(1, 1)", data=[0.5, 3, 2.5])) == ("Beta", [2, 3])
    with pytest.raises(NotationError, match=r"Observation 2 .* gap"):
        posterior(model, "w ~ Beta(1, 1)", data=[0.5, 1.5])


def test_a_long_irrational_statistic_prints_as_a_decimal():
    data = [1.754, 1.039, 1.393, 2.5, 7.31]
    derived = posterior("y ~ Pareto(shape=a, scale=1)", "a ~ Gamma(3, 2)", data=data)
    assert f"Gamma(8, {2 + np.log(data).sum():.6g})" in str(derived)
    assert derived.check().passed


def test_equal_observations_stay_exactly_equal():
    with pytest.raises(ImproperError):
        posterior("y ~ Gamma(a, b)", "(a, b) ~ 1/(a b); a > 0; b > 0", data=[1.23456789] * 4)


@pytest.mark.parametrize(
    "text", ["y,t\n3,0.5\n0,1.5\n", 'note;"T";Y\r\na;0.5;3\r\n;;\r\nb;1.5;0', "t\ty\n.5\t3\n1.5\t0"]
)
def test_text_with_a_header_is_a_table(text):
    model = "y[i] ~ Poisson(r t[i]); i in 1..n; r > 0"
    assert named(posterior(model, "r ~ Gamma(1, 1)", data=text)) == ("Gamma", [4, 3])


def test_a_thousands_separator_is_ambiguous():
    with pytest.raises(NotationError, match="ambiguous"):
        posterior("y ~ Poisson(r)", "jeffreys", data="1,000")


def test_a_decimal_comma_under_a_header_is_refused():
    assert named(posterior("y ~ Exponential(r)", "jeffreys", data="wait\n1.5\n2"))[1] == [2, 3.5]
    with pytest.raises(NotationError, match="Observation 1 has 2 values"):
        posterior("y ~ Exponential(r)", "jeffreys", data="wait\n1,5\n2")


@pytest.mark.parametrize("limit", [0.1, 0.3])  # one float lies above its decimal, and one below
def test_a_float_at_a_decimal_limit_is_at_that_limit(limit):
    model = f"y ~ Censored(Exponential(r), upper={limit})"
    derived = posterior(model, "r ~ Gamma(1, 1)", data=[0.05, limit])
    assert named(derived) == ("Gamma", [2, 1.05 + limit])
    assert predictive(model, "r ~ Gamma(1, 1)").lambdify()(limit) == pytest.approx(1 / (1 + limit))


@pytest.mark.parametrize("count", [2, 60])
def test_a_hurdle_takes_its_zeros(count):
    positive = [1 + k / 8 for k in range(count)]
    model = "y ~ w Point(0) + (1 - w) LogNormal(m, 1)"
    law = posterior(model, "w ~ Beta(1, 1); m ~ Normal(0, 1)", data=[0, 0, *positive]).distribution
    assert float(law.marginal("w").mean()) == pytest.approx(3 / (count + 4))
    assert float(law.marginal("m").mean()) == pytest.approx(np.log(positive).sum() / (count + 1))
