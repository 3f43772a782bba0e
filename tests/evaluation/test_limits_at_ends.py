"""A lambdified density where its formula has no value."""

import math

import pytest
from scipy import stats

from symprior import marginal, transform


@pytest.mark.parametrize(
    ("model", "mapping", "point"),
    [
        ("x ~ Normal(0, 1); y ~ Normal(0, s)", "z = x y", (0, 200)),
        ("x ~ Normal(m, s)", "z = x^3", (0, 40, 1)),
    ],
)
def test_a_pole_that_is_slow_to_show_has_an_infinite_logarithm(model, mapping, point):
    assert transform(model, mapping).lambdify(log=True)(*point) == math.inf


@pytest.mark.parametrize("log", [False, True])
def test_a_peak_beside_the_end_is_no_pole(log):
    mixture = marginal("y", "y ~ w LogNormal(m, s) + (1 - w) Normal(0, 1)")
    expected = 0.7 * stats.norm.pdf(0)
    found = mixture.lambdify(log=log)(y=0, w=0.3, m=0.9, s=40)
    assert found == pytest.approx(math.log(expected) if log else expected)
