"""Retrospective power, and the normal design."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symprior import NotationError, power


@pytest.fixture(scope="module")
def retrospective():
    return power(alpha=0.05, type2="Beta(10, 4)", prior="Beta(5, 60)")


def test_power_has_exact_fractions_beside_decimals(retrospective):
    found = retrospective.quantities
    assert [found[k] for k in ("P(sig)", "P(H0 false | sig)", "mean")] == [
        sp.Rational(31, 455),
        sp.Rational(10, 31),
        sp.Rational(28, 93),
    ]
    assert list(retrospective.distribution.params.values()) == [
        sp.Rational(10, 31),
        5,
        10,
        sp.Rational(21, 31),
        4,
        10,
    ]
    printed = [
        f"{v:.6f}"
        for v in (*stats.beta(5, 60).interval(0.95), *stats.beta(4, 10).ppf([0.25, 0.5, 0.75]))
    ]
    for words in (*printed, "1/13", "2/7", "0.300528", "= 1 - β"):
        assert words in str(retrospective)


def test_a_simulation_agrees_on_power(retrospective):
    rng, n = np.random.default_rng(0), 2_000_000
    beta, theta = rng.beta(10, 4, n), rng.beta(5, 60, n)
    false = rng.random(n) < theta
    significant = rng.random(n) < np.where(false, 1 - beta, 0.05)
    ratio = (1 - beta) * theta / ((1 - beta) * theta + 0.05 * (1 - theta))
    simulated = [
        significant.mean(),
        false[significant].mean(),
        1 - beta[significant].mean(),
        ratio.mean(),
    ]
    names = ("P(sig)", "P(H0 false | sig)", "mean", "prior mean of the ratio")
    assert [float(retrospective.quantities[name]) for name in names] == pytest.approx(
        simulated, rel=0.01
    )


def test_power_with_symbols_and_bad_rates():
    a, b, t = sp.symbols("a b t")
    found = power(alpha="a", type2="b", prior="t").quantities
    assert sp.simplify(found["P(sig)"] - (1 - b) * t - a * (1 - t)) == 0
    with pytest.raises(NotationError, match="type2 must be"):
        power(alpha=0.05, type2="Normal(0.2, 1)", prior=0.5)


def test_a_normal_design():
    found = power(effect=2, se=8.1).quantities
    assert [float(found[k]) for k in ("power", "Type S", "Type M")] == pytest.approx(
        [0.0570, 0.2396, 9.537], rel=1e-3
    )
    estimate, z = stats.norm(2, np.hypot(1, 3)), stats.norm.ppf(0.975)
    assert float(power(effect="Normal(2, 3)", se=1).result) == pytest.approx(
        estimate.sf(z) + estimate.cdf(-z)
    )
