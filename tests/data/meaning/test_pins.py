"""Values that lie on a limit, but for rounding."""

import math

import numpy as np
import pytest

from symprior import NotationError
from tests.data.meaning.helpers import close, params


@pytest.mark.parametrize("others", [[0.25], list(np.arange(1, 61) / 256)])
@pytest.mark.parametrize(
    ("limit", "value", "convert"),
    [
        ("0.7", 0.7, np.float32),
        ("0.7", 0.7, lambda values: np.float32(values).tolist()),
        ("0.3", 0.1 + 0.2, list),
        ("0.3", 0.7 - 0.4, list),
        ("2/3", 2 / 3, np.float32),
        ("log(2)", math.log(2), list),
    ],
)
def test_a_value_at_its_limit_but_for_rounding_is_censored(limit, value, convert, others):
    model = f"y ~ Censored(Exponential(r), upper={limit})"
    shape, rate = params(model, "r ~ Gamma(1, 1)", data=convert([*others, value, value]))
    assert shape == 1 + len(others)
    assert close(rate, 1 + sum(others) + 2 * value)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("0.7", 0.699999999999999), ("0.7", 0.6999999), ("1700000000000000", 1699999999999999)],
)
def test_a_value_that_is_merely_near_its_limit_is_not(limit, value):
    model = f"y ~ Censored(Exponential(r), upper={limit})"
    assert params(model, "r ~ Gamma(1, 1)", data=[0.5, value])[0] == 3


@pytest.mark.parametrize("n", [6, 120])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_each_observation_may_have_its_own_limit(n, kind):
    entry = np.arange(1, n + 1) / 7
    times = np.where(np.arange(n) % 2, 36.5 - entry, 1.5)
    model = "y[i] ~ Censored(Exponential(r), upper=36.5 - x[i]); i in 1..n; 0 < x[i] < 30"
    shape, rate = params(model, "r ~ Gamma(1, 1)", data={"x": kind(entry), "y": kind(times)})
    assert shape == 1 + n // 2
    assert close(rate, 1 + times.sum(), 1e-7)


def test_closed_ends_point_masses_and_whole_numbers():
    shifted = "y ~ r exp(-r (y - 0.7)); y >= 0.7; r > 0"
    assert close(params(shifted, "r ~ Gamma(1, 1)", data=np.float32([0.7, 1.5]))[1], 1.8)
    inflated = "y ~ Mixture(p, Point(0.3), 1 - p, Normal(0, 1))"
    assert params(inflated, "p ~ Beta(1, 1)", data=[0.1 + 0.2, 0.3, 0.31]) == [3, 2]
    assert params("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data=[0.1 * 3 * 10]) == [4, 2]
    with pytest.raises(NotationError, match="outside the support"):
        params(shifted, "r ~ Gamma(1, 1)", data=[0.6999999, 1.5])
