"""Modes and regions of highest density, with several peaks, gaps and point masses."""

import random

import numpy as np
import pytest
from scipy import stats

from symprior import UndecidedError
from tests.results.summaries.helpers import law_of


@pytest.mark.parametrize("seed", range(8))
def test_random_mixtures(seed):
    rng = random.Random(seed)
    parts = [stats.norm(rng.randint(-50, 50), 10 ** rng.uniform(-3, 1)) for _ in range(3)]
    law = law_of(" + ".join(f"N({p.args[0]}, sd={p.args[1]:.3})/3" for p in parts))
    parts = [stats.norm(p.args[0], float(f"{p.args[1]:.3}")) for p in parts]
    q = np.array([1e-9, 0.2, 0.55, 0.9])
    assert np.mean([p.cdf(law.quantile(q)) for p in parts], axis=0) == pytest.approx(q, rel=1e-8)
    ends = np.array(law.region(0.9))
    assert np.mean([np.diff(p.cdf(ends)).sum() for p in parts]) == pytest.approx(0.9, rel=1e-9)
    heights = np.mean([p.pdf(ends) for p in parts], axis=0)
    assert heights == pytest.approx(heights[0, 0], rel=1e-6)


def test_gaps_and_point_masses():
    assert law_of("0.5 U(0, 1) + 0.5 U(2, 3)").quantile([0.5, 0.75]) == pytest.approx([1, 2.5])
    spiked = law_of("0.3 Point(5) + 0.7 Normal(0, 1)")
    half = stats.norm.ppf(0.5 + 0.6 / 0.7 / 2)
    assert np.ravel(spiked.region(0.9)) == pytest.approx([-half, half, 5, 5])
    assert spiked.region(0.2) == [(5, 5)] and spiked.mode() == 5
    assert spiked.quantile([0.35, 0.7, 0.99]) == pytest.approx([0, 5, 5], abs=1e-10)
    with pytest.raises(UndecidedError, match=r"\.region"):
        spiked.interval(kind="highest-density")


@pytest.mark.parametrize(
    ("text", "mode"),
    [("Exponential(2)", 0), ("Gamma(3, 2)", 1), ("Laplace(1, 3)", 1), ("Binomial(10, 0.3)", 3)],
)
def test_modes(text, mode):
    assert law_of(text).mode() == pytest.approx(mode, abs=1e-10)
