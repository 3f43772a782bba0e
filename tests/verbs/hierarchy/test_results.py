"""What a hierarchical result takes and gives, and what is refused."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from symprior import (
    CheckError,
    ImproperError,
    NotationError,
    UndecidedError,
    conditional,
    gibbs,
    predictive,
    probability,
)
from symprior.calculus.algebra import index_sums
from symprior.verbs.common.running import run
from symprior.verbs.hierarchy import conditioning, kernels, squares
from tests.verbs.hierarchy.models import FLAT_SCHOOLS, GROUPS, PUMPS, SCHOOL_DATA

approx = pytest.approx
STATE = SCHOOL_DATA | {"mu": 7.5, "tau": 5}
THIRD = stats.norm((-3 / 256 + 7.5 / 25) / (1 / 256 + 1 / 25), (1 / 256 + 1 / 25) ** -0.5)


@cache
def effect():
    return conditional("theta[j]", FLAT_SCHOOLS)


def test_the_ways_to_a_number_agree():
    height = THIRD.pdf(9)
    assert effect().evaluate(theta=9, j=3, **STATE) == approx(height)
    assert effect().lambdify()(9, j=3, **STATE) == approx(height)
    assert effect().lambdify(log=True)(9, j=3, **STATE) == approx(np.log(height))
    assert effect().distribution.pdf(9, **STATE)[2] == approx(height)
    assert effect().distribution.pdf(9, y=-3, s=16, mu=7.5, tau=5) == approx(height)
    assert effect().distribution.to_scipy(j=3, **STATE).pdf(9) == approx(height)


def test_a_result_with_numbers_is_a_model():
    third = effect().distribution.given(j=3, **STATE)
    assert probability("theta > 0", third).evaluate() == approx(THIRD.sf(0))


def test_the_result_is_plain_sympy():
    mean = conditional("mu", FLAT_SCHOOLS).distribution.mean()
    theta = sp.IndexedBase("theta")
    assert mean.subs("J", 2).doit() == (theta[1] + theta[2]) / 2


def test_draws_have_the_elements_last():
    draws = effect().distribution.sample(4000, seed=0, **STATE)
    assert draws.shape == (4000, 8)
    assert stats.kstest(draws[:, 2], THIRD.cdf).pvalue > 1e-3


def test_claims():
    rate = conditional("b", PUMPS)
    right = rate.compare("Gamma(n a + 0.1, 1 + sum(theta[i], i, 1, n))")
    assert right
    assert not right.proved
    assert not rate.compare("Gamma(a + 0.1, 1 + sum(theta[i], i, 1, n))")
    assert conditional("theta[i]", PUMPS).compare("Gamma(a + x[i], b + t[i])").proved


def test_data_from_a_file(tmp_path):
    path = tmp_path / "schools.csv"
    rows = (f"{name},{y},{s}" for name, y, s in zip("ABCDEFGH", *SCHOOL_DATA.values(), strict=True))
    path.write_text("school,y,s\n" + "\n".join(rows))
    derivation = conditional("theta[j] | y, mu = 7.5, tau = 5", FLAT_SCHOOLS, data=path)
    assert derivation.evaluate(theta=9, j=3) == approx(THIRD.pdf(9))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"y": [1, 2], "theta": [1], "g": [1, 2]}, "g.i. <= J fails"),
        ({"y": [1, 2], "g": [1]}, "n is 2, but g has a length of 1"),
        ({"y": [1, 2], "g": [0, 1]}, "g.i. >= 1 fails"),
        ({"y": [1, 2], "g": [1.5, 1]}, "must be whole"),
        ({"y": [[1, 2]]}, "shape"),
        ({"y": [1, float("nan")]}, "not a finite number"),
        ({"J": 2, "j": 3}, "j <= J fails"),
        ({"j": 0}, "j >= 1 fails"),
        ({"sigma": -1}, "sigma > 0 fails"),
        ({"sgima": 1}, "Did you mean sigma"),
    ],
)
def test_values_that_do_not_fit(values, words):
    with pytest.raises(NotationError, match=words):
        conditional("theta[j]", GROUPS, check=False).distribution.given(**values)


@pytest.mark.parametrize(
    ("target", "model", "words"),
    [
        ("a", "a ~ Normal(b, 1); b ~ Normal(c, 1); c ~ Normal(a, 1)", "cycle"),
        ("x[t]", "x[t] ~ Normal(rho x[t-1], 1); t in 1..T", "Chains"),
        ("x_t", "x_t ~ Normal(rho x_{t-1}, 1); t in 1..T", "Chains"),
        ("m", "y[i] ~ N(t[i], 1); t[j] ~ N(m, 1); m ~ Flat; i in 1..n; j in 1..J", "out of range"),
        ("t[j]", "y ~ Normal(t[9], 1); t[j] ~ Normal(0, 1); j in 1..8", "out of range"),
        (
            "z",
            "y[i] ~ N(m[z[i]], 1); z[i] ~ Bernoulli(1/2); m[k] ~ Flat; i in 1..n; k in 1..2",
            "out of range",
        ),
        ("t[j]", "y[i] ~ Normal(t[j], 1); t[j] ~ Flat; i in 1..n; j in 1..J", "needs that index"),
        ("t[j]", "y[j] ~ Normal(t, 1); t[j] ~ Flat; j in 1..J", "no subscript"),
        ("t[j]", "y[j] ~ Normal(t[j], 1); t[j] ~ Flat", "needs one range"),
        ("b", "t[j] ~ exp(-t[j]/b); t[j] > 0; b ~ Gamma(1, 1); j in 1..J", "mass 1"),
        ("s[j]", FLAT_SCHOOLS, "no distribution"),
        ("theta[3]", FLAT_SCHOOLS, "give j a value"),
        ("tau | tau", FLAT_SCHOOLS, "both sides"),
    ],
)
def test_what_cannot_be_read(target, model, words):
    with pytest.raises(NotationError, match=words):
        conditional(target, model)


def test_a_variable_that_is_a_function_of_another_is_refused():
    with pytest.raises(UndecidedError, match="point mass"):
        conditional("a", "a ~ Poisson(3); b ~ Point(2 a)")


def test_an_improper_conditional_is_refused():
    with pytest.raises(ImproperError):
        gibbs("y[i] ~ Normal(a, 1); i in 1..n; a ~ Flat; b ~ Flat", observed="y")


def test_elements_that_depend_on_each_other_are_not_drawn_together():
    label = conditional("z[i] | z", "z[i] ~ Bernoulli(w); w ~ Beta(1, 1); i in 1..n").distribution
    with pytest.raises(NotationError, match="in turn"):
        label.sample(z=[1, 0])


# Faults that the check must show.


@pytest.mark.parametrize("data", [None, SCHOOL_DATA | {"tau": 5}])
def test_a_scaled_result_is_caught(data):
    derivation = conditional("mu | tau, y", FLAT_SCHOOLS, data=data, check=False)
    derivation.value *= sp.Rational(1001, 1000)
    with pytest.raises(CheckError):
        run(lambda: derivation, 60, check=True)


def test_a_forgotten_factor_is_caught(monkeypatch):
    right = conditioning.tied_to
    monkeypatch.setattr(
        conditioning, "tied_to", lambda t, pieces, *rest: right(t, pieces[1:], *rest)
    )
    with pytest.raises(CheckError, match="joint density"):
        conditional("theta[i]", PUMPS)


def test_a_wrong_count_is_caught(monkeypatch):
    monkeypatch.setattr(index_sums, "count", lambda span, domain: span.size)
    with pytest.raises(CheckError):
        conditional("theta[j]", GROUPS)


def test_a_wrong_extreme_is_caught(monkeypatch):
    monkeypatch.setattr(kernels, "MaxOver", kernels.MinOver)
    with pytest.raises(CheckError):
        conditional("b", "y[i] ~ Uniform(0, b); i in 1..n; b ~ Exponential(1)")


def test_a_wrong_gaussian_integral_is_caught(monkeypatch):
    right = squares._between
    monkeypatch.setattr(squares, "_between", lambda *parts: 2 * right(*parts))
    with pytest.raises(CheckError):
        conditional("mu | tau, y", FLAT_SCHOOLS)


def test_a_wrong_condition_is_caught(monkeypatch):
    right = conditioning._of_laws

    def wrong(*parts):
        propriety = right(*parts)
        last = replace(propriety.last, integral=replace(propriety.last.integral, condition=sp.true))
        return replace(propriety, condition=sp.true, last=last)

    monkeypatch.setattr(conditioning, "_of_laws", wrong)
    with pytest.raises(CheckError):
        conditional("tau | y", FLAT_SCHOOLS)


def test_the_group_of_a_new_observation():
    likelihood = "y[i] ~ Normal(m[g[i]], 1); i in 1..n"
    data = {"y": [1, 2, 5], "g": [1, 1, 2], "J": 2}
    law = predictive(likelihood, "m[j] ~ Normal(0, 1); j in 1..J", data=data).distribution
    assert law.mean(j=2) == sp.Rational(5, 2)
    with pytest.raises(NotationError, match="j=2"):
        law.mean(g_new=2)


def test_a_new_observation_has_no_group_that_is_random():
    likelihood = "z[i] ~ Categorical(1/2, 1/2); y[i] ~ Normal(m[z[i]], 1); i in 1..n"
    with pytest.raises(UndecidedError, match="z_new"):
        predictive(likelihood, "m[k] ~ Normal(0, 1); k in 1..2", data={"y": [1], "z": [2]})
