"""A posterior has its mean among its quantities, whether or not the page has room for it."""

import json
import pickle

import mpmath
import numpy as np
import pytest

from symprior import NotationError, posterior
from symprior.core.parts import is_open, size
from symprior.verbs.updating import posterior as verb
from tests.helpers import value


def mean_of(kernel, *cuts):
    return float(mpmath.quad(lambda x: x * kernel(x), cuts) / mpmath.quad(kernel, cuts))


def test_the_mean_of_an_open_integral():
    derived = posterior("y ~ Cauchy(m, 1)", "m ~ Normal(0, 1)", data=[2])
    expected = mean_of(lambda m: mpmath.npdf(m) / (1 + (2 - m) ** 2), -12, 0, 2, 12)
    assert float(derived.quantities["mean"]) == pytest.approx(expected, rel=1e-10)
    assert float(derived.number(10, "mean")) == pytest.approx(expected, rel=1e-9)
    assert float(json.loads(derived.json())["quantities"]["mean"]) == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(derived)).quantities == derived.quantities
    assert "mean" not in derived.text()
    with pytest.raises(NotationError, match="found to 15 digits"):
        derived.number(30, "mean")


def test_the_mean_of_a_long_closed_form():
    shapes = [(k, 2 * k + 1) for k in range(2, 7)]
    parts = ", ".join(f"1/5, Gamma({a}, {b} c)" for a, b in shapes)
    derived = posterior("y ~ Poisson(r)", f"r ~ Mixture({parts}); c > 0", data=[3])
    assert size(derived.value) > 150 and not is_open(derived.value)

    def kernel(r):
        prior = sum(b**a * r ** (a - 1) * mpmath.exp(-b * r) / mpmath.gamma(a) for a, b in shapes)
        return prior * r**3 * mpmath.exp(-r)

    assert value(derived.quantities["mean"], c=1) == pytest.approx(mean_of(kernel, 0, 1, 30))


def test_the_mean_over_many_observations():
    data = np.random.default_rng(0).standard_cauchy(30).round(3)
    derived = posterior("y ~ Cauchy(m, 1)", "m ~ Normal(0, 1)", data=data)

    def kernel(m):
        return mpmath.npdf(m) * 1e20 / mpmath.fprod(1 + (y - m) ** 2 for y in data)

    with mpmath.workdps(30):
        expected = mean_of(kernel, -9, -1, 0, 1, 9)
    assert float(derived.quantities["mean"]) == pytest.approx(expected, rel=1e-8)


def test_a_mean_that_is_an_integral_in_a_symbol_prints():
    derived = posterior("y ~ Cauchy(m, 1)", "m ~ Normal(0, 1)")
    assert "∫" in derived.formula(latex=False, quantity="mean")


def test_a_mean_that_does_not_exist_is_left_out():
    derived = posterior("y ~ Normal(0, var=v)", "v ~ InverseGamma(1/4, 1)", data=[1])
    assert list(derived.quantities) == ["marginal likelihood"]
    with pytest.raises(NotationError, match="This derivation has: marginal likelihood"):
        derived.number(quantity="mean")


def test_a_slow_mean_is_found_only_when_it_is_read_and_only_once(monkeypatch):
    calls = []

    def counted(law):
        calls.append(law)
        return law.mean()

    monkeypatch.setattr(verb, "mean_on_demand", counted)
    derived = posterior("y ~ Poisson(r)", "r ~ LogNormal(0, 1)", data=[3, 4])
    assert derived.quantities["marginal likelihood"] and derived.number(6, "marginal likelihood")
    assert not calls
    assert list(dict(derived.quantities)) == ["marginal likelihood", "mean"]
    assert len(calls) == 1


def test_a_polynomial_of_high_degree_is_left_to_quadrature():
    def kernel(p):
        chance = 2 * p * (1 - p)
        return p * (1 - p) ** 4 * (chance / 0.32) ** 32 * ((1 - chance) / 0.68) ** 68

    cuts = mpmath.linspace(0, 1, 21)
    expected = mpmath.quad(lambda p: p * kernel(p), cuts) / mpmath.quad(kernel, cuts)
    derivation = posterior("y ~ Binomial(100, 2p(1 - p))", "p ~ Beta(2, 5)", data=[32])
    assert float(derivation.quantities["mean"]) == pytest.approx(float(expected), rel=1e-9)
