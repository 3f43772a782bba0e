import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, special, stats

from symprior import ImproperError, NonRegularError, UndecidedError, laplace


def floats(value):
    return np.array(value, dtype=float).ravel()


def test_a_gamma_posterior_gives_stirlings_formula():
    approximation = laplace("y ~ Poisson(r)", "r ~ Gamma(2, 1)", [3, 0, 5])
    law, quantities = approximation.distribution, approximation.quantities
    assert (law.name, law.mean(), law.sd()) == ("Normal", sp.Rational(9, 4), sp.Rational(3, 4))
    assert law.pdf(-1) == pytest.approx(stats.norm.pdf(-1, 2.25, 0.75))
    ratio = quantities["approximate marginal likelihood"] / quantities["marginal likelihood"]
    stirling = np.sqrt(18 * np.pi) * (9 / np.e) ** 9
    assert float(ratio) == pytest.approx(stirling / special.factorial(9))


def test_a_beta_posterior_in_symbols():
    approximation = laplace("y ~ Binomial(n, p)", "p ~ Beta(a, b)")
    law = approximation.distribution.given(y=3, n=10, a=2, b=4)
    assert law.mean() == sp.Rational(4, 14)
    assert float(law.var()) == pytest.approx(4 * 10 / 14**3)
    assert not approximation.conditions.subs({"y": 0, "n": 10, "a": 1, "b": 4})


def test_a_normal_posterior_is_its_own_approximation():
    approximation = laplace("y ~ Normal(m, 1)", "m ~ Normal(0, 2)", [1.5])
    evidence = float(approximation.quantities["approximate marginal likelihood"])
    assert evidence == pytest.approx(stats.norm.pdf(1.5, 0, 5**0.5))


def test_several_scalars_under_an_improper_prior():
    approximation = laplace("y ~ Normal(m, s)", "(m, s) ~ 1/s", [1, 2, 6])
    law = approximation.distribution
    assert law.name == "MultivariateNormal"
    assert floats(law.mean()) == pytest.approx([3, 3.5**0.5])
    assert floats(law.var()) == pytest.approx([3.5 / 3, 0, 0, 3.5 / 8])
    assert float(law.marginal("s").sd()) == pytest.approx((3.5 / 8) ** 0.5)
    assert law.sample(4000, seed=0).mean(axis=0) == pytest.approx(law.mode(), abs=0.1)
    assert "approximate marginal likelihood" not in approximation.quantities


def test_a_second_mode_is_named():
    def joint(m):
        return stats.norm.pdf(4, m) * stats.cauchy.pdf(m, 0, 0.1)

    def score(m):
        return 4 - m - 2 * m / (0.01 + m**2)

    approximation = laplace("y ~ Normal(m, 1)", "m ~ Cauchy(0, 0.1)", [4])
    quantities = approximation.quantities
    assert float(approximation.distribution.mean()) == pytest.approx(optimize.brentq(score, 2, 4))
    assert quantities["other modes"] == pytest.approx([optimize.brentq(score, 0, 0.1)])
    evidence, _ = integrate.quad(joint, -10, 15, points=[0])
    assert float(approximation.number(8, "marginal likelihood")) == pytest.approx(evidence)
    assert "one of several modes" in approximation.text(brief=True)


def test_a_smooth_mode_beside_a_kink():
    law = laplace("y ~ Normal(m, 1)", "m ~ Laplace(0, 1)", [4, 3]).distribution
    assert [float(law.mean()), float(law.var())] == pytest.approx([3, 0.5])


def test_jeffreys_prior_for_a_chance():
    law = laplace("y ~ Bernoulli(p)", "jeffreys", [1, 1, 0]).distribution
    assert law.mean() == sp.Rational(3, 4)


@pytest.mark.parametrize(
    ("model", "prior", "data", "error", "words"),
    [
        ("y ~ Bernoulli(p)", "p ~ Beta(1, 1)", [1, 1], NonRegularError, "on an edge"),
        ("y ~ Bernoulli(p)", "jeffreys", [1, 1], NonRegularError, "without bound"),
        ("y ~ Uniform(0, t)", "t ~ Pareto(scale=1, shape=2)", [3], NonRegularError, "on an edge"),
        ("y ~ Laplace(m, 1)", "m ~ 1", [1, 3, 4], NonRegularError, "at a kink"),
        ("y ~ Normal(m, 1)", "m ~ Laplace(0, 1)", [0.1], UndecidedError, "kinks"),
        ("y ~ Normal(m, 1)", "m ~ exp(m^2/2 - m^4)", [0], UndecidedError, "no curvature"),
        # It has a smooth mode at s = 1, but too heavy a tail.
        ("y ~ Normal(0, s)", "s ~ 1", [1], ImproperError, "improper"),
        (
            "y ~ Binomial(2, p)",
            "p ~ Mixture(0.5, Point(0.5), 0.5, Beta(2, 2))",
            [1],
            UndecidedError,
            "point masses",
        ),
    ],
)
def test_refusals(model, prior, data, error, words):
    with pytest.raises(error, match=words):
        laplace(model, prior, data)
