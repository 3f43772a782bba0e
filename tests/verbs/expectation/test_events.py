"""Events and supports that need a function's range, and equalities that hold on intervals."""

import math

import pytest
import sympy as sp
from scipy import stats

from symprior import NotationError, UndecidedError, expect, probability, propriety
from tests.helpers import value

NORMAL = "x ~ Normal(0, 1)"
EXPONENTIAL = "x ~ Exponential(1)"
UNIFORM = "x ~ Uniform(0, 10)"
POISSON = "x ~ Poisson(2)"
PHI = stats.norm.cdf
MASS = stats.poisson(2).pmf


@pytest.mark.parametrize(
    ("event", "model", "expected"),
    [
        ("sqrt(x) + a > 3", EXPONENTIAL, {4: 1, 3: 1, 1: math.exp(-4)}),
        ("atan(x) < a", NORMAL, {2: 1, -2: 0, 1: PHI(math.tan(1))}),
        ("tanh(x) > a", NORMAL, {-1: 1, 1: 0, 0.5: PHI(-math.atanh(0.5))}),
        ("Phi(x) < a", NORMAL, {-1: 0, 0.3: 0.3, 2: 1}),
        ("x^2 > a", EXPONENTIAL, {-1: 1, 4: math.exp(-2)}),
        ("cosh(x) < a", NORMAL, {0: 0, 2: 2 * PHI(math.acosh(2)) - 1}),
        ("asin(x) < a", "x ~ Uniform(-1, 1)", {-3: 0, 1: (1 + math.sin(1)) / 2, 3: 1}),
        ("sqrt(1 - x^2) > a", "x ~ Uniform(-1, 1)", {-1: 1, 0.6: 0.8, 2: 0}),
        ("x + sqrt(x) > a", EXPONENTIAL, {-1: 1, -0.1: 1, 2: math.exp(-1)}),
        ("floor(x) = a", EXPONENTIAL, {-1: 0, 0.5: 0, 1: math.exp(-1) - math.exp(-2)}),
        ("ceiling(x) <= a", EXPONENTIAL, {-1: 0, 0.5: 0, 1.5: 1 - math.exp(-1)}),
        ("max(x, a) = a", NORMAL, {0: 0.5, 1: PHI(1)}),
        ("a x = 0", NORMAL, {0: 1, 1: 0}),
    ],
)
def test_a_threshold_may_lie_beyond_a_range(event, model, expected):
    result = probability(f"{event}; a in R", model, check=False).result
    assert not result.has(sp.Integral)
    assert {a: value(result, a=a) for a in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("event", "model", "expected"),
    [
        ("sqrt(x) > -1", EXPONENTIAL, 1),
        ("atan(x) > 2", NORMAL, 0),
        ("exp(1/x) > 2", NORMAL, PHI(1 / math.log(2)) - 0.5),
        ("x > 0 and log(x) < 1", NORMAL, PHI(math.e) - 0.5),
        ("floor(x) = 2", UNIFORM, 0.1),
        ("floor(x) != 2", UNIFORM, 0.9),
        ("x - floor(x) < 0.25", UNIFORM, 0.25),
        ("floor(x^2) = 1", EXPONENTIAL, math.exp(-1) - math.exp(-math.sqrt(2))),
        ("floor(x) = x", NORMAL, 0),
        ("x in 1..2", UNIFORM, 0),
        ("x/2 in Z", "x ~ Binomial(4, 0.5)", 0.5),
        ("sign(x) = 1", NORMAL, 0.5),
        ("max(x, 0) = 0", NORMAL, 0.5),
        ("max(x, 0) > 0", NORMAL, 0.5),
        ("abs(x) + abs(x - 1) = 1", NORMAL, PHI(1) - 0.5),
        ("sqrt(x^2 - 2 x + 1) = 1 - x", NORMAL, PHI(1)),
        ("x exp(x) = 1", NORMAL, 0),
        ("min(x, y) = x", f"{EXPONENTIAL}; y ~ Exponential(2)", 1 / 3),
        ("floor(x) = floor(y)", "x ~ Uniform(0, 3); y ~ Uniform(0, 3)", 1 / 3),
        ("x^2 > y", "x ~ Uniform(0, 1); y ~ Uniform(-1, 1)", 2 / 3),
        ("(x - 2)^2 > 0", POISSON, 1 - MASS(2)),
        ("x (x - 3) >= 0", POISSON, 1 - MASS(1) - MASS(2)),
        ("floor(x/2) = 1", POISSON, MASS(2) + MASS(3)),
    ],
)
def test_exact_probabilities(event, model, expected):
    result = probability(event, model, check=False).result
    assert not result.has(sp.Integral, sp.Sum)
    assert float(result) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "model", "expected"),
    [
        ("floor(x)", EXPONENTIAL, 1 / (math.e - 1)),
        ("ceiling(x)", "x ~ Uniform(0, 1000)", 500.5),
        ("floor(-x)", EXPONENTIAL, -math.e / (math.e - 1)),
        ("floor(sqrt(x))", UNIFORM, 1.6),
        ("floor(x)", "x ~ Mixture(0.5, Point(2), 0.5, Uniform(0, 2))", 1.25),
        ("x", "x ~ exp(-x); x > 0; sqrt(x) > -1", 1),
        ("x", "x ~ 1; x > 0; floor(x) < 2", 1),
    ],
)
def test_steps_and_ranges_in_formulas_and_supports(formula, model, expected):
    assert float(expect(formula, model, check=False).result) == pytest.approx(expected)


def test_a_staircase_has_the_tail_of_its_argument():
    assert propriety("x ~ 1/ceiling(x)^2; x > 0", check=False).result == sp.true
    assert propriety("x ~ 1/ceiling(x); x > 0", check=False).result == sp.false


def test_an_event_must_be_defined():
    with pytest.raises(NotationError, match="undefined"):
        probability("log(x) < 0", NORMAL)


def test_an_equation_that_rounding_would_decide_is_refused():
    with pytest.raises(UndecidedError, match="zero on an interval"):
        probability("asin(sin(x)) = x", "x ~ Uniform(0, 3)", check=False)


def test_a_support_does_not_pass_over_a_gap():
    with pytest.raises(NotationError, match="without gaps"):
        expect("x", "x ~ 1; 0 < x < 2; max(x, 1) != 1")


@pytest.mark.parametrize(
    "model",
    [
        "x ~ Bernoulli(t/100000); t > 0",
        "x ~ Normal(0, var=(t - 500)^2 - 0.001); t > 0",
        "x ~ Bernoulli(0.5 + exp(-1000 (t - 37)^2)); t > 0",
        "x ~ exp(-x) (1 + x - 900 exp(-100 (x - 300)^2)); x > 0",
        "x ~ exp(-x) (1e7 - x - log(1 + x)); x > 0",
        "x ~ Exponential(1); x + log(1 + x) < 1e8",
    ],
)
def test_a_premise_that_fails_far_away_or_narrowly_is_refused(model):
    with pytest.raises(NotationError):
        expect("x", model, check=False)
