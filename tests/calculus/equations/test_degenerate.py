"""Values of the symbols at which roots, point masses or rates coincide."""

import math

import pytest
import sympy as sp

from symprior import (
    NotationError,
    UndecidedError,
    expect,
    fisher,
    jeffreys,
    posterior,
    predictive,
    probability,
    propriety,
    transform,
)
from symprior.calculus.equations.removable import at_values
from symprior.core.building import substitute, written_out
from symprior.core.domain import Domain
from symprior.core.nodes import Expectation
from symprior.core.public_form import public
from symprior.core.ranges import Range
from symprior.core.symbols import symbol
from tests.helpers import value

TWO_POINTS = "x ~ Mixture(0.3, Point(0), 0.3, Point(a), 0.4, Normal(0, 1)); a in R"
RATES = "x ~ Exponential(a); y ~ Exponential(b)"


@pytest.mark.parametrize(
    ("kernel", "improper", "proper"),
    [
        ("1/(x^2 + a^2); a in R", 0, -1),
        ("1/(x^2 - 2 x + 1 + a^2); a in R", 0, 2),
        ("1/(x^2 - 2 a x + 1); -1 <= a <= 1", 1, 0.5),
        ("exp(-x^2)/(abs(x) + abs(a)); a in R", 0, -1),
    ],
)
def test_a_double_root(kernel, improper, proper):
    condition = propriety(f"x ~ {kernel}; x in R", check=False).result
    assert not value(condition, a=improper)
    assert value(condition, a=proper)


@pytest.mark.parametrize(
    ("event", "model", "expected"),
    [
        ("x = 0", TWO_POINTS, {0: 0.6, 1: 0.3}),
        ("x <= 0", TWO_POINTS, {-1: 0.8, 0: 0.8, 1: 0.5}),
        (
            "x = 1",
            "x ~ Mixture(0.5, Point(a), 0.5, Censored(Exponential(1), upper=1)); a > 0",
            {1: 0.5 + 0.5 / math.e, 2: 0.5 / math.e},
        ),
        ("x = a", "x ~ Censored(Poisson(2), lower=a, upper=3); a in 1..3", {3: 1}),
        ("a x > 1; a >= 0", "x ~ Exponential(1)", {0: 0, 1: 1 / math.e}),
        ("x < 0.5", "x ~ exp(-a x); 0 < x < 1; a in R", {0: 0.5}),
    ],
)
def test_probabilities_at_special_values(event, model, expected):
    result = probability(event, model, check=False).result
    assert {a: value(result, a=a) for a in expected} == pytest.approx(expected)


def test_masses_that_coincide_count_once_in_each_sum():
    x, a = symbol("x"), symbol("a")
    where, mass = Range(sp.S(-1), sp.S.One, atoms=(sp.S.Zero, a)), sp.exp(x)
    for total in (where.total(mass, x), written_out(Expectation(1, mass, where.limit(x)))):
        assert float(substitute(total, {a: 0})) == pytest.approx(1 + 2 * math.sinh(1))


def test_a_map_may_bring_masses_together():
    law = transform(TWO_POINTS.replace("Point(0)", "Point(-1)"), "y = x^2", check=False)
    assert [law.distribution.pdf(1, a=a) for a in (-1, 1, 2)] == pytest.approx([0.6, 0.6, 0.3])
    assert law.distribution.cdf(100, a=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("formula", "model", "a", "expected"),
    [
        ("x^a; a in R", "x ~ Uniform(1, 2)", -1, math.log(2)),
        ("x^a; a in Z", "x ~ Uniform(1, 2)", -1, math.log(2)),
        ("exp(a x); a in R", "x ~ Uniform(0, 3)", 0, 1),
        ("x", "x ~ Truncated(Pareto(scale=1, shape=a), upper=10)", 1, 10 * math.log(10) / 9),
    ],
)
def test_a_closed_form_has_a_case_where_it_is_zero_over_zero(formula, model, a, expected):
    assert value(expect(formula, model, check=False).result, a=a) == pytest.approx(expected)


def test_equal_rates():
    law = transform(RATES, "s = x + y", check=False).distribution
    assert law.cdf(1, a=2, b=2) == pytest.approx(1 - 3 * math.exp(-2))
    assert law.mean(a=2, b=2) == 1


def test_numbers_for_symbols_take_the_limit():
    a, b, x = map(symbol, "abx")
    formula = (sp.exp(a * x) - sp.exp(b * x)) / (a - b)
    assert at_values(formula, {a: sp.S(2), b: sp.S(2)}, Domain()) == x * sp.exp(2 * x)


@pytest.mark.parametrize("integer", [False, True])
def test_an_inner_integral_keeps_its_cases(integer):
    x, y = symbol("x"), symbol("y")
    inner = Range(sp.S.Zero, atoms=(sp.S.Zero,)).total(sp.Piecewise((1, y < x), (0, True)), y)
    outer = Range(sp.S.Zero, sp.S(2), integer).total(inner, x)
    assert not outer.free_symbols
    assert not public(outer).free_symbols


@pytest.mark.parametrize("verb", [posterior, predictive])
@pytest.mark.parametrize("prior", ["m ~ Normal(0, 1)", "m ~ Bernoulli(1/2)"])
def test_a_point_mass_that_moves_with_the_unknown_is_refused(verb, prior):
    with pytest.raises(UndecidedError, match="point mass whose place depends on m"):
        verb("y ~ Mixture(1/2, Point(m), 1/2, Normal(0, 1))", prior, data=[1])


def test_a_mean_that_may_not_exist_keeps_its_condition():
    mean = posterior("y ~ Normal(0, var=v)", "v ~ InverseGamma(a, b)").quantities["mean"]
    assert value(mean, a=2, b=1, y=1) == pytest.approx(1.5 / 1.5)
    assert math.isnan(value(mean, a=0.1, b=1, y=1))


def test_a_corner_in_a_parameter_has_no_information():
    information = fisher("x ~ Normal(0, 1 + abs(t)); t in R").lambdify()
    assert information(1) == pytest.approx(0.5)
    with pytest.raises(NotationError, match="t != 0"):
        information(0)


def test_a_prior_needs_enough_trials():
    found = jeffreys("y ~ Truncated(Binomial(n, p), lower=1); n in 1..oo")
    with pytest.raises(NotationError, match="n >"):
        found.lambdify()(p=0.5, n=1)
