import math
import pickle
from random import Random

import pytest
import sympy as sp
from scipy import integrate, stats

from symprior import ImproperError, NotationError, UndecidedError, entropy, kl, posterior

GAPPED = "x ~ 0.5 Uniform(0, 1) + 0.5 Uniform(2, 3)"
ZERO_INFLATED = "x ~ Mixture({}, Point(0), {}, Exponential({}))"


def by_quadrature(p, q):
    return integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), *p.support())[0]


@pytest.mark.parametrize(
    ("p", "q", "peers"),
    [
        ("Gamma(2.5, 1.5)", "Gamma(4, 0.5)", (stats.gamma(2.5, 0, 1 / 1.5), stats.gamma(4, 0, 2))),
        ("Normal(0, 1)", "Cauchy(0, 1)", (stats.norm(), stats.cauchy())),
        ("Exponential(2)", "Normal(1, 3)", (stats.expon(0, 0.5), stats.norm(1, 3))),
        ("Beta(2, 3)", "Exponential(1)", (stats.beta(2, 3), stats.expon())),
        ("StudentT(5)", "Laplace(0, 2)", (stats.t(5), stats.laplace(0, 2))),
    ],
)
def test_across_families(p, q, peers):
    assert kl(f"x ~ {p}", f"x ~ {q}").evaluate() == pytest.approx(by_quadrature(*peers), rel=1e-7)


@pytest.mark.parametrize(
    ("p", "q", "expected"),
    [
        (GAPPED, "x ~ Uniform(0, 4)", math.log(2)),
        ("x ~ max(0, 1 - |x|); x in R", "x ~ Uniform(-2, 2)", math.log(4) - 0.5),
        ("x ~ x; x in 0..3", "x ~ DiscreteUniform(1, 3)", stats.entropy([1, 2, 3], [1, 1, 1])),
        ("x ~ Point(2)", "x ~ Poisson(3)", -stats.poisson.logpmf(2, 3)),
        ("x ~ Exponential(1)", ZERO_INFLATED.format(0.75, 0.25, 1), math.log(4)),
        (ZERO_INFLATED.format(0.5, 0.5, 2), ZERO_INFLATED.format(0.2, 0.8, 2), math.log(1.25)),
        ("x ~ exp(-x); x > 0", "y ~ 7 exp(-2y); y > 0", 1 - math.log(2)),
    ],
)
def test_gaps_point_masses_and_kernels(p, q, expected):
    assert kl(p, q).evaluate() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ("x ~ Uniform(0, 2)", "x ~ Uniform(0, 1)"),
        ("x ~ Normal(0, 1)", "x ~ Exponential(1)"),
        ("x ~ Cauchy(0, 1)", "x ~ Normal(0, 1)"),
        ("x ~ Poisson(1)", "x ~ Exponential(1)"),
        ("x ~ Exponential(1)", "x ~ Poisson(1)"),
        ("x ~ Uniform(0, 3)", GAPPED),
        ("x ~ DiscreteUniform(0, 3)", "x ~ x; x in 0..3"),
        (ZERO_INFLATED.format(0.5, 0.5, 1), "x ~ Exponential(1)"),
    ],
)
def test_infinite_divergences(p, q):
    with pytest.raises(ImproperError, match="infinite"):
        kl(p, q)


@pytest.mark.parametrize(
    ("p", "q", "finite", "infinite"),
    [
        ("x ~ Uniform(0, a)", "x ~ Uniform(0, b)", {"a": 2, "b": 2}, {"a": 3, "b": 2}),
        ("x ~ Binomial(n, 0.5)", "x ~ Binomial(m, 0.5)", {"n": 2, "m": 2}, {"n": 3, "m": 2}),
        ("x ~ Uniform(0, a)", GAPPED, {"a": 1}, {"a": 3}),
        ("x ~ Pareto(shape=a, scale=m)", "x ~ Exponential(r)", {"a": 1.1}, {"a": 1}),
        ("x ~ StudentT(nu)", "x ~ Normal(0, 1)", {"nu": 2.1}, {"nu": 2}),
    ],
)
def test_conditions(p, q, finite, infinite):
    conditions = kl(p, q).conditions
    assert (conditions.subs(finite), conditions.subs(infinite)) == (sp.true, sp.false)


def test_a_posterior_and_its_prior_each_way():
    found = posterior("y ~ Poisson(r)", "r ~ Gamma(2, 1)", data=[3, 0, 5])
    after, before = stats.gamma(10, 0, 1 / 4), stats.gamma(2)
    assert kl(found, "r ~ Gamma(2, 1)").evaluate() == pytest.approx(by_quadrature(after, before))
    assert kl("r ~ Gamma(2, 1)", found).evaluate() == pytest.approx(by_quadrature(before, after))


def test_a_result_for_a_spread_is_not_taken_for_one_for_a_variance():
    of_spread = posterior("y ~ Normal(0, sigma)", "sigma ~ 1/sigma", data=[1, 2])
    of_variance = posterior("y ~ Normal(0, sigma^2)", "sigma^2 ~ 1/sigma^2", data=[1, 2])
    for other in (of_variance, "sigma^2 ~ InverseGamma(3, 2)"):
        with pytest.raises(NotationError):
            kl(of_spread, other)


def test_samples_add():
    found = kl("y[i] ~ Normal(b x[i], 2); i in 1..n", "y[i] ~ Normal(0, 2)")
    assert pickle.loads(pickle.dumps(found)).evaluate(b=3, x=[1, 2]) == pytest.approx(45 / 8)
    assert entropy("y[i] ~ Uniform(0, 2); i in 1..5").evaluate() == pytest.approx(5 * math.log(2))


def test_a_keyword_may_have_the_variables_name():
    assert kl("a ~ Uniform(0, 1)", "a ~ Beta(a=2, b=1)").evaluate() == pytest.approx(
        1 - math.log(2)
    )


@pytest.mark.parametrize(
    ("p", "q"),
    [
        ("x ~ Normal(0, 1)", "y ~ Normal(x, 1)"),
        ("(a, b, c) ~ Dirichlet(1, 2, 3)", "(c, b, a) ~ Dirichlet(3, 2, 1)"),
        ("(a, b) ~ Dirichlet(2, 5)", "b ~ Beta(5, 2)"),
        ("x ~ Normal(0, 1)", "x ~ Normal(0, 1); y ~ Normal(0, 1)"),
        ("x[i] ~ Normal(0, 1); i in 1..n", "x ~ Normal(0, 1)"),
    ],
)
def test_densities_of_different_variables_are_refused(p, q):
    with pytest.raises(NotationError):
        kl(p, q)


def test_a_divergence_is_never_negative_and_keeps_its_digits():
    function = kl("x ~ Gamma(a, b)", "x ~ Gamma(c, g)").lambdify()
    rng = Random(0)
    for _ in range(20):
        a, b = (10 ** rng.uniform(-2, 3) for _ in range(2))
        assert function(a, b, a * rng.uniform(0.5, 2), b * rng.uniform(0.5, 2)) > 0
        assert function(a, b, a, b * (1 + 2**-20)) == pytest.approx(a * 2**-41, rel=1e-5)


@pytest.mark.parametrize(
    ("model", "values", "peer"),
    [
        ("StudentT(nu)", {"nu": 3.5}, stats.t(3.5)),
        ("Gumbel(m, s)", {"m": 1, "s": 2}, stats.gumbel_r(1, 2)),
        ("Triangular(lower=0, upper=3, mode=c)", {"c": 1}, stats.triang(1 / 3, 0, 3)),
        ("Poisson(r)", {"r": 3}, stats.poisson(3)),
        ("GeneralizedPareto(0, 2, xi)", {"xi": -0.25}, stats.genpareto(-0.25, 0, 2)),
    ],
)
def test_entropies(model, values, peer):
    assert entropy(f"x ~ {model}").evaluate(**values) == pytest.approx(peer.entropy(), rel=1e-8)


def test_a_long_sum_of_numbers_can_be_printed():
    result = entropy("x ~ Binomial(200, 0.3)").result
    assert "Sum" in str(result)
    assert float(result) == pytest.approx(stats.binom(200, 0.3).entropy())


def test_entropies_that_do_not_exist():
    with pytest.raises(ImproperError):
        entropy("x ~ 1/(x log(x)^2); x > e")
    with pytest.raises(UndecidedError, match="point masses"):
        entropy(ZERO_INFLATED.format(0.5, 0.5, 1))
