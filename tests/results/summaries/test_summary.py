"""The table of the usual numbers."""

import numpy as np
import pytest
from scipy import special

from symprior import posterior


def test_a_summary_of_two_parameters():
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    y = rng.binomial(1, special.expit(0.5 + x))
    a, b = np.meshgrid(*[np.linspace(-6, 9, 301)] * 2, indexing="ij")
    logs = special.log_expit((a[..., None] + b[..., None] * x) * (2 * y - 1)).sum(axis=-1)
    weights = special.softmax(logs - (a * a + b * b) / 50)
    found = posterior("y ~ Bernoulli(expit(a + b x))", "a, b iid ~ N(0, 5)", data={"y": y, "x": x})
    assert "The posterior is proper." in found.text()
    summary = found.distribution.summary()
    for name, grid in (("a", a), ("b", b)):
        mean = (weights * grid).sum()
        assert summary[name]["mean"] == pytest.approx(mean, rel=1e-6)
        assert summary[name]["sd"] ** 2 == pytest.approx((weights * (grid - mean) ** 2).sum(), 1e-6)
    assert str(summary).split()[:3] == ["mean", "sd", "median"]
