"""Existence by comparison, where no inner integral has a closed form."""

import math

import pytest
from scipy import integrate, stats

from symprior import ImproperError, UndecidedError, expect, posterior, propriety
from symprior.calculus.integrals.bounded import is_bounded
from symprior.calculus.integrals.envelopes import integrable_envelope
from symprior.notation.models import Reading
from symprior.syntax.parser import parse

SQUARE, UNIT = "-1 < x < 1; -1 < y < 1", "0 < x < 1; 0 < y < 1"
QUADRANT, PLANE = "x > 0; y > 0", "x in R; y in R"


def read(formula, ranges):
    reading = Reading([f"(x, y) ~ 1; {ranges}"])
    expr = reading.formula(parse(formula)[0])
    return expr, list(reading.models[0].variables), reading.domain


@pytest.mark.parametrize(
    ("formula", "ranges"),
    [
        ("sqrt(x^2 + y^2)", SQUARE),
        ("exp(x y)/(2 + sin(x + y))", SQUARE),
        ("log(3 + x + y)", SQUARE),
        ("x^y", "0 < x < 1; y > 0"),
        ("x log(x) sqrt(1 + y)", UNIT),
        ("x/(x + y)", QUADRANT),
        ("x exp(-x) tanh(x y)", QUADRANT),
        ("1/(1 + exp(x - y))", PLANE),
        ("1/(x + y)", "1 < x < 2; 0 < y < x"),
    ],
)
def test_what_is_bounded(formula, ranges):
    assert is_bounded(*read(formula, ranges))


@pytest.mark.parametrize(
    ("formula", "ranges"),
    [
        ("1/(x + y)", UNIT),
        ("1/(x - y)^2", UNIT),
        ("log(2 + x + y)", SQUARE),
        ("1/(1 + sin(x + y))", SQUARE),
        ("y/(x - 0.123456789)^2", UNIT),
        ("tan(x + y)", UNIT),
        ("gamma(x + y)", UNIT),
        ("x^(y - 1/2)", UNIT),
        ("x^y", QUADRANT),
        ("x exp(-x y)", QUADRANT),
        ("x exp(-x)", PLANE),
        ("x sin(x)", PLANE),
        ("exp(1/x)", SQUARE),
        ("log(log(2 + x))", QUADRANT),
        ("y", "0 < x < 1; 0 < y < 1/x"),
        ("1/y", "0 < x < 1; x < y < 2"),
        ("10^(-40) x", QUADRANT),
    ],
)
def test_what_is_not_bounded(formula, ranges):
    assert not is_bounded(*read(formula, ranges))


@pytest.mark.parametrize(
    ("formula", "ranges", "is_finite"),
    [
        ("1/(x^2 + y^2)^(9/10)", SQUARE, True),
        ("1/(x^2 + y^2)", SQUARE, False),
        ("1/(1 + x^2 + y^2)^(11/10)", PLANE, True),
        ("1/(1 + x^2 + y^2)", PLANE, False),
        ("log(x + y)", UNIT, True),
        ("exp(-x^2 - y^2 - x^2 y^2) sqrt(x^2 + y^4)", PLANE, True),
        ("exp(-x^2 - y^2 + 3 x y)", PLANE, False),
        ("(2 + sin(x y))/((1 + x) (1 + y^2))", QUADRANT, False),
        ("1/(y - x)", "0 < x < 1; x < y < 1", False),
        ("1", "0 < x < 1; 0 < y < 1/x", False),
    ],
)
def test_an_envelope_is_found_only_for_a_finite_integral(formula, ranges, is_finite):
    assert (integrable_envelope(*read(formula, ranges)) is not None) == is_finite


def test_the_mean_distance_from_the_centre_of_a_square():
    found = expect("sqrt(x^2 + y^2)", "x ~ Uniform(-1, 1); y ~ Uniform(-1, 1)")
    assert float(found.number(10)) == pytest.approx((math.sqrt(2) + math.asinh(1)) / 3, rel=1e-8)


def test_a_function_below_one_whose_expectation_exists():
    found = expect("log(1 + x^2 + y^2)", "x ~ Normal(0, 1); y ~ Normal(0, 1)")
    expected = integrate.quad(lambda s: math.log1p(s) * stats.chi2.pdf(s, 2), 0, math.inf)[0]
    assert float(found.number(8)) == pytest.approx(expected, rel=1e-7)


def test_heavy_tails_are_still_refused():
    with pytest.raises((ImproperError, UndecidedError)):
        expect("sqrt(x^2 + y^4)", "x ~ Cauchy(0, 1); y ~ Cauchy(0, 1)")


@pytest.mark.parametrize(
    "density",
    [
        f"(x, y) ~ sqrt(x^2 + y^2); {SQUARE}",
        f"(x, y, z) ~ 1/(1 + x y z + x^2 y); {UNIT}; 0 < z < 2",
        f"(x, y) ~ exp(-x^2 - y^2)/(1 + x^4 + y^6); {PLANE}",
        "x ~ 2 + sin(1/x); 0 < x < 1",
        "x ~ sin(x)^2/x^2; x > 1",
    ],
)
def test_propriety_by_comparison(density):
    assert bool(propriety(density).result) is True


def test_a_proper_prior_with_a_bounded_likelihood():
    model, prior = "y ~ Bernoulli(1/(1 + exp(-a - b t)))", "a ~ Normal(0, 1); b ~ Normal(0, 1)"
    text = posterior(model, prior, data="y = 1, 0, 1; t = 1, 2, 3").text()
    assert "The posterior is proper." in " ".join(text.split())
