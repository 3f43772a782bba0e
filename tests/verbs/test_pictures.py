"""What the verbs put into a plot."""

import sys

import matplotlib
import pytest
from scipy import stats

from symprior import SympriorError, elicit, jeffreys, posterior, predictive

matplotlib.use("Agg")


def test_a_plot_draws_prior_likelihood_and_posterior():
    ax = posterior("y ~ Binomial(10, theta)", "theta ~ Beta(2, 2)", data=[3]).plot()
    assert [line.get_label() for line in ax.lines] == ["prior", "likelihood (scaled)", "posterior"]
    assert ax.lines[2].get_ydata() == pytest.approx(stats.beta(5, 9).pdf(ax.lines[2].get_xdata()))
    assert ax.get_xlabel() == r"$\theta$"


def test_poles_masses_and_beliefs_are_drawn():
    assert 1 < jeffreys("y ~ Bernoulli(p)").plot().get_ylim()[1] < 5
    line = predictive("y ~ Binomial(5, p)", "p ~ Beta(1, 1)").plot().lines[0]
    assert (line.get_xdata().tolist(), line.get_ydata()) == (
        [0, 1, 2, 3, 4, 5],
        pytest.approx([1 / 6] * 6),
    )
    assert [t.get_text() for t in elicit("x ~ Normal(m, 1)", "median = 3").plot().texts] == [
        "median = 3"
    ]


def test_without_matplotlib_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(SympriorError, match="pip install matplotlib"):
        jeffreys("y ~ Bernoulli(p)").plot()
