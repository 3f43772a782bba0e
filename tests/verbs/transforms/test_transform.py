import random
from math import exp, inf, log, pi, sqrt

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from symprior import NotationError, UndecidedError, transform
from tests.helpers import call, value


@pytest.mark.parametrize(
    ("density", "mapping", "y", "expected", "support"),
    [
        ("p ~ Beta(1, 1)", "y = p^2", 0.25, 1, (0, 1)),
        ("x ~ Uniform(-1, 2)", "y = x^2", [0.25, 2.25], [2 / 3, 1 / 9], (0, 4)),
        ("x ~ Uniform(0, 2 pi)", "y = sin(x)", -0.6, 1 / (0.8 * pi), (-1, 1)),
        ("x ~ Uniform(0, 1)", "y = x (1 - x)", 0.16, 2 / 0.6, (0, 0.25)),
        ("x ~ Uniform(-1, 1)", "y = 1/x", [-2, 0.5, 4], [1 / 8, 0, 1 / 32], (-inf, inf)),
        ("x ~ Exponential(1)", "y = |x - 1|", [0.5, 2], [exp(-0.5) + exp(-1.5), exp(-3)], (0, inf)),
        ("x ~ Normal(0, 1)", "y = x^3", -8, stats.norm.pdf(2) / 12, (-inf, inf)),
        ("u ~ Uniform(0, 1); v ~ Uniform(0, 1)", "y = u + v", [0.25, 1.6], [0.25, 0.4], (0, 2)),
        ("x ~ Normal(0, 1)", "y = x/sqrt(1 + x^2)", -0.6, stats.norm.pdf(0.75) / 0.8**3, (-1, 1)),
        ("x ~ Normal(0, 1)", "y = x + sqrt(1 + x^2)", 2, stats.norm.pdf(0.75) * 0.625, (0, inf)),
        ("x ~ Geometric(1/2)", "y = min(x, 2)", [0, 1, 2, 3], [0.5, 0.25, 0.25, 0], (0, 2)),
        ("u ~ Uniform(0, 1); v ~ Uniform(0, 1)", "y = u v", 0.25, log(4), (0, 1)),
        ("u ~ Normal(0, 1); v ~ Normal(0, 1)", "y = u v", -0.7, special.k0(0.7) / pi, (-inf, inf)),
    ],
)
def test_density_and_support(density, mapping, y, expected, support):
    derived = transform(density, mapping)
    assert derived.lambdify()(y) == pytest.approx(expected)
    assert (
        float(derived.distribution.support.inf),
        float(derived.distribution.support.sup),
    ) == support
    assert derived.verdict == "passed"


@pytest.mark.parametrize(
    ("density", "mapping", "family", "params"),
    [
        ("x ~ Gamma(3, 2)", "y = 1/x", "InverseGamma", [3, 2]),
        ("x ~ Normal(0, 1)", "y = x^2", "ChiSquared", [1]),
        ("x ~ Normal(1, 2)", "y = exp(x)", "LogNormal", [1, 2]),
        ("x ~ Uniform(0, 1)", "y = logit(x)", "Logistic", [0, 1]),
        ("x ~ StudentT(5)", "y = x^2", "F", [1, 5]),
        ("x ~ Binomial(5, 0.3)", "y = 5 - x", "Binomial", [5, 0.7]),
        ("x ~ Poisson(1); z ~ Poisson(2)", "y = x + z", "Poisson", [3]),
        ("x ~ Normal(0, 1); z ~ Normal(0, 1)", "y = x/z", "Cauchy", [0, 1]),
        ("x ~ Normal(0, 1); z ~ ChiSquared(4)", "y = x/sqrt(z/4)", "StudentT", [4, 0, 1]),
        ("x ~ Gamma(2, 3); z ~ Gamma(4, 3)", "y = x/(x + z)", "Beta", [2, 4]),
        ("x ~ Normal(170, 8); z ~ Normal(160, 6)", "y = x - z", "Normal", [10, 10]),
        ("x ~ Cauchy(0, 1)", "y = x - 1/x", "Cauchy", [0, 2]),
        ("x ~ Cauchy(0, 1); z ~ Cauchy(0, 2)", "y = x + z", "Cauchy", [0, 3]),
        ("x ~ Exponential(1); z ~ Exponential(2)", "y = min(x, z)", "Exponential", [3]),
        ("x ~ Exponential(1); z ~ Exponential(1)", "y = x - z", "Laplace", [0, 1]),
    ],
)
def test_the_family_is_named(density, mapping, family, params):
    law = transform(density, mapping).distribution
    assert (law.name, [float(v) for v in law.params.values()]) == (family, pytest.approx(params))


def test_pieces_that_depend_on_the_parameters():
    derived = transform("x ~ Uniform(a, b)", "y = x^2")
    for a, b, y, expected in [
        (-1, 2, 0.25, 2 / 3),
        (-1, 2, 2.25, 1 / 9),
        (-3, 1, 4, 1 / 16),
        (1, 2, 0.25, 0),
        (-2, -1, 2.25, 1 / 3),
    ]:
        assert call(derived, a=a, b=b, y=y) == pytest.approx(expected)
    assert transform("x ~ Normal(0, 1)", "y = a x; a in R").conditions == sp.Ne(sp.Symbol("a"), 0)


def test_a_parameter_that_makes_the_map_constant_is_ruled_out():
    conditions = transform("x ~ Normal(0, 1)", "y = a x; a >= 0").conditions
    assert [value(conditions, a=a) for a in (0, 2)] == [False, True]
    with pytest.raises(UndecidedError, match="constant on these ranges"):
        transform("x ~ Normal(0, 1)", "y = a x; a in 0..0")


def test_two_variables_have_a_jacobian_and_a_region():
    function = transform("x ~ Uniform(0, 1); z ~ Uniform(0, 1)", "u = x + z; v = x - z").lambdify()
    assert function([1, 0.2, 1.8], [0.9, 0.5, -0.1]).tolist() == [0.5, 0, 0.5]


def test_a_map_of_two_variables_may_fold_the_support():
    pair = "x ~ Uniform(0, 1); z ~ Uniform(0, 1)"
    ordered = transform(pair, "u = min(x, z); v = max(x, z)").lambdify()
    assert ordered([0.2, 0.7], [0.7, 0.2]).tolist() == [2, 0]
    squared = transform("x ~ Normal(0, 1); z ~ Normal(0, 1)", "u = x^2; v = z").lambdify()
    assert squared(2, 1) == pytest.approx(stats.chi2(1).pdf(2) * stats.norm.pdf(1))


def test_whole_numbers_move_their_mass():
    assert transform("x ~ Binomial(10, 0.3)", "y = x/10").lambdify()([0.3, 0.35]) == pytest.approx(
        [stats.binom(10, 0.3).pmf(3), 0]
    )
    folded = transform("x ~ Poisson(2)", "y = |x - 3|").lambdify()
    assert folded([0, 1, 4]) == pytest.approx(
        [stats.poisson(2).pmf(k).sum() for k in ([3], [2, 4], [7])]
    )


def test_a_joint_map_of_whole_numbers_needs_a_whole_inverse():
    pair = "x ~ Poisson(1); z ~ Poisson(2)"
    expected = sum(stats.poisson(1).pmf(k) * stats.poisson(2).pmf(5 - 2 * k) for k in range(3))
    assert transform(pair, "y = 2x + z").lambdify()(5) == pytest.approx(expected)
    with pytest.raises(UndecidedError, match="skips whole numbers"):
        transform(pair, "y = 2x + 2z", check=False)


def test_an_improper_density_stays_improper():
    derived = transform("x ~ 1; x in R", "p = 1/(1 + exp(-x))")
    assert derived.distribution.proper is False
    assert derived.lambdify()(0.2) == pytest.approx(6.25)


@pytest.mark.parametrize(
    ("mapping", "error", "words"),
    [
        ("y = x + exp(x)", UndecidedError, "no inverse in closed form"),
        ("y = max(x, 0)", UndecidedError, "constant"),
        ("y = log(x)", NotationError, "undefined"),
        ("y = 3", NotationError, "constant"),
        ("x^2", NotationError, "equation"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(mapping, error, words):
    with pytest.raises(error, match=words):
        transform("x ~ Normal(0, 1)", mapping)


# Maps of the positive numbers onto themselves, with their inverses.
MAPS = [
    ("(X)^2", "sqrt(X)"),
    ("1/(X)", "1/(X)"),
    ("3 (X)", "(X)/3"),
    ("log(1 + (X))", "exp(X) - 1"),
    ("(X)^(1/3)", "(X)^3"),
]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_random_compositions_keep_mass_one_and_come_back(seed):
    forward, backward = "x", "X"
    for step, undo in random.Random(seed).sample(MAPS, 3):
        forward, backward = step.replace("X", forward), backward.replace("X", undo)
    there = transform("x ~ Gamma(5/2, 2)", f"y = {forward}")
    function = there.lambdify()
    mass = integrate.quad(
        lambda t: function(exp(t)) * exp(t), -40, 40, points=[-3, 0, 3], limit=200
    )[0]
    assert mass == pytest.approx(1, abs=1e-6)
    back = transform(there, "z = " + backward.replace("X", "y"))
    z = np.array([0.3, 1, sqrt(5)])
    assert back.lambdify()(z) == pytest.approx(stats.gamma(2.5, scale=0.5).pdf(z))
