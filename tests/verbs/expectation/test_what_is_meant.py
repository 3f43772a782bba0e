"""Questions with two readings, of which one would be a quiet surprise."""

import pytest
import sympy as sp

from symprior import NotationError, expect, marginal, probability

SAMPLE = "x[i] ~ Normal(2, 3); i in 1..n"
UNIFORM = "x ~ Uniform(0, 1)"


@pytest.mark.parametrize("element", ["x_1", "x1", "x[1]", "x_n"])
def test_one_element_of_a_sample(element):
    assert expect(f"Cov({element}, xbar)", SAMPLE).evaluate(n=4) == pytest.approx(9 / 4)


@pytest.mark.parametrize("formula", ["x_1 x_2", "x_1 x[i]", "x_2", "x_j", "sum(x[i] x_1)"])
def test_elements_that_cannot_be_singled_out(formula):
    with pytest.raises(NotationError):
        expect(formula, SAMPLE)


@pytest.mark.parametrize(
    ("formula", "model", "name"),
    [
        ("x_0 xbar", SAMPLE, "x_0"),
        ("x_1 xbar; x_1 > 0", SAMPLE, "x_1"),
        ("4 xbar", "x[i] ~ Uniform(0, x_1); i in 1..n", "x_1"),
    ],
)
def test_a_numbered_name_that_is_a_constant(formula, model, name):
    assert expect(formula, model).evaluate(**{name: 5}) == pytest.approx(10)


def test_an_element_in_a_model_needs_its_brackets():
    with pytest.raises(NotationError, match=r"Write b\[1\]"):
        marginal("y", "y ~ Normal(b_1, 1); b[j] ~ Normal(0, 1); j in 1..J")


@pytest.mark.parametrize(
    ("formula", "model", "value"),
    [
        ("Var(x) | x < 1/2", UNIFORM, "1/48"),
        ("E[x^2] - E[x]^2 given x < 1/2", UNIFORM, "1/48"),
        ("E[(x - E[x])^2] | x < 1/2", UNIFORM, "1/48"),
        ("Var(x) | x > E[x]", UNIFORM, "1/48"),
        ("Var(y) | x = 1/2", f"{UNIFORM}; y ~ Poisson(x)", "1/2"),
        ("E[Var(y | x)] + Var(E[y | x]) | x < 1/2", f"{UNIFORM}; y ~ Poisson(x)", "1/4 + 1/48"),
        ("(x - E[x])^2 | x < 1/2", UNIFORM, "1/12"),  # averaged, about the mean 1/2
    ],
)
def test_a_bar_after_operators(formula, model, value):
    assert expect(formula, model).result == sp.S(value)


def test_a_bar_after_a_probability():
    assert probability("P(x < 1/4) | x < 1/2", UNIFORM).result == sp.S.Half
