"""Distributions as scipy.stats has them."""

import numpy as np
import pytest
from scipy import stats

from symprior import posterior
from tests.results.summaries.helpers import law_of


def test_scipy_sums_across_a_gap():
    twin = law_of("0.7 Point(0) + 0.3 Poisson(100)").to_scipy()
    assert [twin.mean(), twin.expect(), twin.moment(2)] == pytest.approx([30, 30, 3030])


def test_scipy_keeps_its_digits_far_from_zero():
    near, far = (
        posterior(
            "y ~ Cauchy(m, 1)", "m ~ Flat", data=np.array([0, 1, 5, 2, 3]) + offset
        ).distribution.to_scipy()
        for offset in (0, 1e6)
    )
    assert far.stats("sk") == pytest.approx((0.2307609, 0.5531689), rel=1e-6)  # by mpmath
    assert near.sf(near.isf(1e-20)) == pytest.approx(1e-20, rel=1e-8, abs=0)


def test_a_conditional_expectation_of_counts():
    twin = law_of("0.7 Point(0) + 0.3 Poisson(3)").to_scipy()
    assert twin.expect(lb=1, conditional=True) == pytest.approx(3 / (1 - np.exp(-3)))


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("Binomial(10, 0.3)", stats.binom(10, 0.3)),
        ("BetaBinomial(10, 2, 3)", stats.betabinom(10, 2, 3)),
    ],
)
def test_scipy_can_draw_with_a_number_of_trials(text, peer):
    draws = law_of(text).to_scipy().rvs(5, random_state=0)
    assert draws.tolist() == peer.rvs(5, random_state=0).tolist()
