"""Faults that leave every printed step true, which only the meaning of a maximum can show."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp

from symprior import CheckError, laplace, mle
from symprior.calculus.matrices.algebra import scaled
from symprior.verbs.common.running import run
from symprior.verbs.estimation import maximum, search

NEARLY_ONE = 1 + sp.Rational(1, 10**4)
Y = [1.2, 3.4, 0.7, 2.2]
LOGISTIC = "y[i] ~ Bernoulli(expit(x[i]' beta)); x[i] in R^k; beta in R^k; i in 1..n"
TRIALS = {"x": [[1, 0.5], [1, -1], [1, 2], [1, 0.1], [1, 1.4]], "y": [1, 0, 0, 0, 1]}

REGULAR = {
    "in symbols": lambda: mle("y[i] ~ Normal(m, s); i in 1..n", check=False),
    "by a search": lambda: mle("y ~ Gamma(a, b)", Y, check=False),
    "from statistics": lambda: mle("y ~ Poisson(r)", {"n": 4, "sum_y": 9}, check=False),
    "in floats": lambda: mle("y ~ Logistic(m, 1)", np.linspace(1, 9, 50) ** 2, check=False),
}


def assert_caught(derivation):
    with pytest.raises(CheckError):
        run(lambda: derivation, 60, check=True)


@pytest.mark.parametrize("name", REGULAR)
def test_a_wrong_estimate(name):
    derivation = REGULAR[name]()
    derivation.value *= NEARLY_ONE
    assert_caught(derivation)


@pytest.mark.parametrize("name", REGULAR)
def test_a_wrong_variance(name):
    derivation = REGULAR[name]()
    derivation.extras["variance"] *= sp.Rational(1001, 1000)
    assert_caught(derivation)


@pytest.mark.parametrize("factor", [NEARLY_ONE, 1 / NEARLY_ONE])
def test_an_estimate_beside_its_edge(factor):
    derivation = mle("y[i] ~ Uniform(0, t); i in 1..n", check=False)
    derivation.value *= factor
    assert_caught(derivation)


def test_a_wrong_equation():
    derivation = mle("y[i] ~ Cauchy(m, 1); i in 1..n", check=False)
    derivation.value = sp.Eq(derivation.value.lhs + NEARLY_ONE - 1, 0, evaluate=False)
    assert_caught(derivation)


def test_a_lower_summit(monkeypatch):
    def without_the_highest(*arguments):
        found = search.concluded(*arguments)
        return replace(found, summits=found.summits[-1:])

    monkeypatch.setattr(maximum, "concluded", without_the_highest)
    assert_caught(mle("y ~ Cauchy(m, 1)", [-20, 5, 5.1], check=False))


def test_a_wrong_evidence():
    derivation = laplace("y ~ Poisson(r)", "r ~ Gamma(2, 1)", [3, 0, 5], check=False)
    derivation.extras["approximate marginal likelihood"] *= NEARLY_ONE
    assert_caught(derivation)


def test_a_density_that_is_not_its_normal():
    derivation = laplace("y ~ Poisson(r)", "r ~ Gamma(2, 1)", [3, 0, 5], check=False)
    derivation.value *= NEARLY_ONE
    assert_caught(derivation)


def test_wrong_coefficients():
    derivation = mle(LOGISTIC, TRIALS, check=False)
    derivation.value = scaled(NEARLY_ONE, derivation.value)
    assert_caught(derivation)


def test_a_wrong_covariance_of_coefficients():
    derivation = mle(LOGISTIC, TRIALS, check=False)
    derivation.extras["variance"] = np.diag(np.diag(derivation.extras["variance"]))
    assert_caught(derivation)


def test_wrong_least_squares_in_symbols():
    derivation = mle("y ~ Normal(X beta, 1); X in R^(n x k)", check=False)
    derivation.value = scaled(NEARLY_ONE, derivation.value)
    assert_caught(derivation)
