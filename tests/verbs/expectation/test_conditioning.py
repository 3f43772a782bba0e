"""Expectations and probabilities given an event, a value or a variable."""

import math
import pickle
from random import Random

import pytest
import sympy as sp
from scipy import stats

from symprior import ImproperError, NotationError, SympriorError, expect, probability

TRIANGLE = "(x, y) ~ exp(-y); 0 < x < y"
COUNT = "x ~ Gamma(a, b); y ~ Poisson(x)"
COUNTS = "x ~ Poisson(a); y ~ Poisson(b)"
NORMALS = "x ~ Normal(0, 1); y ~ Normal(0, 1)"
CHAIN = "x ~ Normal(0, 1); y ~ Normal(x, 1); z ~ Normal(y, 1)"
DICE = "x ~ DiscreteUniform(1, 6); y ~ DiscreteUniform(1, 6)"
HEAVY = "x ~ Exponential(1); y ~ Pareto(shape=x, scale=1)"
Z = "x ~ Normal(0, 1)"
TAIL = stats.norm.pdf(1) / stats.norm.sf(1)


@pytest.mark.parametrize(
    ("formula", "model", "point", "expected"),
    [
        ("x | x > a", "x ~ Exponential(r)", {"a": 3, "r": 2}, 3.5),
        ("x | x > a", "x ~ Exponential(r)", {"a": -3, "r": 2}, 0.5),
        ("y | x", TRIANGLE, {"x": 2}, 3),
        ("E[x | y]", TRIANGLE, {"y": 3}, 1.5),
        ("y given x = 2", TRIANGLE, {}, 3),
        ("x | y", COUNT, {"a": 2, "b": 3, "y": 4}, 1.5),
        ("Var[y | x]", COUNT, {"x": 2.5}, 2.5),
        ("x | x + y = n", COUNTS, {"a": 1, "b": 3, "n": 8}, 2),
        ("y | x = 1 and z = 2", CHAIN, {}, 1.5),
        ("y | x, z", CHAIN, {"x": 1, "z": 4}, 2.5),
        ("|x| | x > 1", Z, {}, TAIL),
        ("x^2 | |x| > 1", Z, {}, 1 + TAIL),
        ("2|x|", Z, {}, 2 * math.sqrt(2 / math.pi)),
        ("x | 0 < x < 1", "x ~ Cauchy(0, 1)", {}, 2 * math.log(2) / math.pi),
        ("x | floor(x) = 2", "x ~ Exponential(1)", {}, 3 - 1 / (math.e - 1)),
        ("E[Var(y | x)] + Var(E[y | x])", COUNT, {"a": 2, "b": 4}, stats.nbinom(2, 0.8).var()),
        ("E[x^2] - E[x]^2", "x ~ Gamma(a, b)", {"a": 3, "b": 2}, 0.75),
        ("(x - E[x])^3/SD(x)^3", "x ~ Gamma(a, b)", {"a": 9, "b": 2}, 2 / 3),
        ("corr(x, y)", TRIANGLE, {}, math.sqrt(0.5)),
        ("P(1 - x)", "x ~ Bernoulli(P)", {"P": 0.25}, 3 / 16),
        # The factors have mass 1 together, but not singly.
        ("y | x", "x ~ x exp(-x); y ~ exp(-x y); x > 0; y > 0", {"x": 4}, 0.25),
    ],
)
def test_expectations(formula, model, point, expected):
    assert expect(formula, model).evaluate(**point) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("event", "model", "point", "expected"),
    [
        ("x > s + t | x > s, s > 0, t > 0", "x ~ Exponential(r)", {"t": 2, "r": 0.5}, 1 / math.e),
        ("P(y > 1 | x = 2)", COUNT, {}, stats.poisson(2).sf(1)),
        ("y > 1 | x", TRIANGLE, {"x": 2}, 1),
        ("x = 6 | x = 6 or y = 6", DICE, {}, 6 / 11),
        ("d = 1 | t = 1", "d ~ Bernoulli(0.01); t ~ Bernoulli(0.05 + 0.9 d)", {}, 19 / 118),
        ("x + y = n; n in 0..oo", COUNTS, {"a": 1, "b": 2, "n": 1}, stats.poisson(3).pmf(1)),
        ("|x - E[x]| > 2 SD(x)", "x ~ Exponential(r)", {}, math.exp(-3)),
    ],
)
def test_probabilities(event, model, point, expected):
    assert probability(event, model).evaluate(**point) == pytest.approx(expected)


def test_a_bar_from_sympy_is_or():
    x = sp.Symbol("x")
    assert probability((x > 1) | (x < -1), Z).evaluate() == pytest.approx(2 * stats.norm.sf(1))


@pytest.mark.parametrize(
    ("verb", "subject", "model", "words"),
    [
        (expect, "x | x > 2", "x ~ Uniform(0, 1)", "probability zero"),
        (expect, "x | 1 <= x <= 1", Z, "probability zero"),
        (expect, "x | 1/4 < x < 1/2", "x ~ Poisson(1)", "probability zero"),
        (expect, "y | x = -1", TRIANGLE, "support"),
        (expect, "x | y = 2.5", COUNT, "support"),
        (expect, "x | x = y", NORMALS, "Borel"),
        (expect, "x | x + y = 1", NORMALS, "Borel"),
        (expect, "x | y^2", NORMALS, "Only a condition"),
        (expect, "sd(x)", "x ~ Normal(0, sd)", "ambiguous"),
        (expect, "Cov(x)", Z, "2 arguments"),
        (expect, "Corr(x, 3)", Z, "variance 0"),
        (probability, "(x > 2) | (x > 1)", Z, "ambiguous"),
    ],
)
def test_refusals(verb, subject, model, words):
    with pytest.raises(NotationError, match=words):
        verb(subject, model)


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("x | x > 0", "x ~ Cauchy(0, 1)"),
        ("E[x] - E[x]", "x ~ Cauchy(0, 1)"),
        ("Var(x)", "x ~ StudentT(2)"),
        ("E[E[y | x]]", HEAVY),
    ],
)
def test_what_does_not_exist(formula, model):
    with pytest.raises(ImproperError):
        expect(formula, model)


@pytest.mark.parametrize(
    ("formula", "model", "point"),
    [
        ("y | x", TRIANGLE, {"x": -1}),
        ("y | x", "(x, y) ~ 1; x^2 + y^2 < 1", {"x": 2}),
        ("y | x", HEAVY, {"x": 0.5}),
        ("x | y", COUNT, {"a": 1, "b": 1, "y": 0.5}),
        ("x | x > a", "x ~ Uniform(0, 1)", {"a": 1}),
        ("x | x + y = n", COUNTS, {"a": 1, "b": 1, "n": 2.5}),
        ("x | a < x < b", "x ~ Poisson(2)", {"a": 0.25, "b": 0.5}),
        ("Var(x)", "x ~ StudentT(nu)", {"nu": 2}),
    ],
)
def test_a_result_has_no_value_where_it_does_not_hold(formula, model, point):
    derivation = expect(formula, model)
    with pytest.raises(SympriorError):
        derivation.evaluate(**point)


@pytest.mark.parametrize("seed", range(4))
def test_a_mean_in_a_window(seed):
    rng = Random(seed)
    shape, low = rng.randint(1, 4), rng.randint(-2, 8) / 4
    high = max(low, 0) + rng.randint(1, 8) / 4
    expected = stats.gamma(shape).expect(lb=max(low, 0), ub=high, conditional=True)
    derivation = expect(f"x | {low} < x <= {high}", f"x ~ Gamma({shape}, 1)")
    assert derivation.evaluate() == pytest.approx(expected)


def test_the_page_names_the_conditional_law():
    derivation = pickle.loads(pickle.dumps(expect("x | y", COUNT)))
    assert "So x | y ~ Gamma(a + y, b + 1)." in derivation.text()
    assert derivation.text(brief=True).startswith("E[x | y] = (a + y)/(b + 1)")
    assert derivation.check().passed


@pytest.mark.parametrize(("total", "most"), [(1, 1), (30, 2)])
def test_an_event_that_few_terms_of_a_double_sum_meet(total, most):
    chance = sum(stats.poisson.pmf([total - y, y], [1, 2]).prod() for y in range(most + 1))
    event = f"x + y = {total} and y <= {most}"
    assert probability(event, "x ~ Poisson(1); y ~ Poisson(2)").evaluate() == pytest.approx(
        chance, rel=1e-9, abs=0
    )


def test_an_open_integral_with_a_floor_prints_as_json():
    assert "1 - 1/(-1 + E)" in expect("x - floor(x)", "x ~ Exponential(1)").json()
