"""A generalised linear model under a flat prior is proper exactly when nothing separates it."""

import numpy as np
import pytest

from symprior import ImproperError, posterior

SIZES = "X in R^(n x k); beta in R^k"


def design():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(400, 9))
    return np.column_stack([np.ones(400), x]), (rng.random(400) < 0.5) * 1


@pytest.mark.parametrize("link", ["expit(X beta)", "Phi(X beta)", "1 - exp(-exp(X beta))"])
def test_a_rare_level_with_one_outcome_separates(link):
    model = f"y ~ Bernoulli({link}); {SIZES}"
    x, y = design()
    assert posterior(model, "beta ~ 1", data={"X": x, "y": y}).distribution.proper is True
    x[:, 1] = y * (np.arange(400) < 9)
    with pytest.raises(ImproperError, match="separated"):
        posterior(model, "beta ~ 1", data={"X": x, "y": y})


def test_zero_counts_separate_only_at_an_end():
    model, prior = f"y ~ Poisson(exp(a + X beta)); a in R; {SIZES}", "(a, beta) ~ 1"
    x = [[0], [1], [2]]
    assert posterior(model, prior, data={"X": x, "y": [0, 3, 0]}).distribution.proper is True
    with pytest.raises(ImproperError):
        posterior(model, prior, data={"X": x, "y": [0, 0, 3]})


def test_without_data_the_page_has_the_condition():
    found = posterior(f"y ~ Bernoulli(expit(X beta)); {SIZES}", "beta ~ 1")
    assert found.distribution.proper is None
    assert "proper exactly when they are not" in " ".join(found.text().split())
