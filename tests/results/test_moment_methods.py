"""Moments by formula and by quadrature, and the choice between the two."""

from dataclasses import replace

import numpy as np
import pytest

from symprior import ImproperError, UndecidedError, posterior
from symprior.results import moment_methods
from symprior.results.summaries import moments
from tests.helpers import value
from tests.results.summaries.helpers import law_of


def test_a_moment_that_may_not_exist():
    law = law_of("InverseGamma(a, b)")
    assert value(law.sd(), a=3, b=2) == 1 and np.isnan(value(law.sd(), a=2, b=2))
    assert law.mean(a=np.array([0.5, 3]), b=4) == pytest.approx([np.nan, 2], nan_ok=True)
    heavy = posterior("y ~ Cauchy(0, s)", "s ~ Lomax(shape=0.5, scale=1)", data=[1]).distribution
    with pytest.raises(ImproperError):
        heavy.var()


@pytest.fixture(params=[0, np.inf], ids=["large", "small"])
def any_size(request, monkeypatch):
    """Every density counts as large, and then every one as small."""
    monkeypatch.setattr(moment_methods, "_LARGE_DENSITY", request.param)


def unnamed(text):
    return replace(law_of(text), member=None)


def test_a_formula_answers_where_a_tail_is_too_heavy_for_quadrature(any_size):
    assert unnamed("Pareto(scale=1, shape=1.01)").mean() == 101


def test_quadrature_answers_where_the_calculus_gives_up(any_size, monkeypatch):
    def give_up(model):
        raise UndecidedError("No method applies.")

    monkeypatch.setattr(moments, "mean", give_up)
    law = unnamed("Gamma(a, 2)")
    assert float(law.mean(a=3)) == pytest.approx(1.5)
    assert law.mean(a=[1, 3]) == pytest.approx([0.5, 1.5])


def test_size_does_not_decide_what_a_missing_moment_gives(any_size):
    law = unnamed("InverseGamma(a, 4)")
    assert law.mean(a=[0.5, 3]) == pytest.approx([np.nan, 2], nan_ok=True)
    with pytest.raises(ImproperError):
        law.mean(a=0.5)
