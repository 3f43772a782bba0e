"""Quantiles where the distribution function is flat."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from symprior import UndecidedError, posterior
from tests.results.summaries.helpers import law_of

LOPSIDED = "0.5 N(-10, 1) + 0.5 N(20, 2)"


@pytest.mark.parametrize(
    ("text", "median"),
    [
        ("0.5 N(-10, 1) + 0.5 N(10, 1)", 0),
        ("0.5 N(-1000, 1) + 0.5 N(1000.3, 1)", 0.15),
        ("(x - 1)^4; 0 < x < 2", 1),
        ("0.5 U(0, 1) + 0.5 U(2, 3)", 1),
        ("0.5 Beta(5, 5) + 0.5 U(2, 6)", 1),
        ("0.5 U(2, 3) + 0.5 Point(5)", 3),
        ("0.5 Point(0) + 0.5 Gamma(5, 1)", 0),
        ("0.5 N(-20, 1) + 0.5 Point(0)", None),
        ("0.5 Binomial(60, 0.5) + 0.5 DiscreteUniform(100, 110)", 60),
        ("0.5 Poisson(1) + 0.5 Poisson(200)", None),
        ("0.25 N(-10, 1) + 0.25 U(0, 1) + 0.5 N(20, 1)", None),
        (LOPSIDED, None),
    ],
)
def test_a_median_in_a_valley_is_proved_or_refused(text, median):
    law = law_of(text)
    if median is None:
        with pytest.raises(UndecidedError, match="not determined"):
            law.quantile(0.5)
    else:
        assert law.quantile(0.5) == pytest.approx(median, abs=1e-12)


@pytest.mark.parametrize("y", [9, 25])
def test_a_posterior_that_is_even(y):
    law = posterior("y ~ N(theta^2, 1)", "theta ~ N(0, 10)", data=[y]).distribution
    assert law.summary()["theta"]["median"] == 0


def test_a_shallow_valley_needs_no_proof():
    """The tails are equal where (x + 4)/1 = (4 - x)/1.1."""
    law = law_of("0.5 N(-4, 1) + 0.5 N(4, 1.1)")
    assert law.quantile(0.5) == pytest.approx(-4 / 21, abs=1e-8)


def test_a_point_mass_just_beyond_a_valley():
    assert law_of("0.5 N(-20, 1) + 0.5 Point(0)").quantile(0.5 + 1e-10) == 0


@pytest.mark.parametrize("weights", [(0.25, 0.75), (0.75, 0.25)])
def test_an_end_of_an_interval_in_a_valley(weights):
    law = law_of("{} N(-10, 1) + {} N(10, 1)".format(*weights))
    with pytest.raises(UndecidedError, match="not determined"):
        law.interval(0.5)
    assert law.plot(Figure().subplots()).lines


def test_all_else_is_given_without_the_median():
    law = law_of(LOPSIDED)
    row = law.summary()["z"]
    assert row["median"] == "not determined"
    assert (row["mean"], row["sd"]) == pytest.approx((5, np.sqrt(227.5)))
    assert row["interval"] == pytest.approx(
        (stats.norm.ppf(0.05, -10), stats.norm.isf(0.05, 20, 2))
    )
    for draws in (law.sample(200_000, seed=0), law.to_scipy().rvs(200_000, random_state=0)):
        assert np.mean(draws < 0) == pytest.approx(0.5, abs=0.01)
