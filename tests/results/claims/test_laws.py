import pytest
import sympy as sp

from symprior import (
    jeffreys,
    posterior,
)


def test_a_kernel_is_enough_for_a_density():
    derived = jeffreys("y ~ Bernoulli(p)")
    found = derived.compare("(p(1 - p))^(-1/2)")
    assert (found.verdict, found.factor, bool(found)) == ("proportional", sp.pi, True)
    assert not derived.compare("-(p(1 - p))^(-1/2)")
    assert posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)").compare(
        "p^(a + y - 1) (1 - p)^(b + n - y - 1)"
    )


def test_families():
    derived = jeffreys("y ~ Bernoulli(p)")
    assert [
        bool(derived.compare(c))
        for c in ("Beta(0.5, 0.5)", "p ~ beta(1/2, 1/2)", "Beta(1, 1)", "Gamma(1/2, 1)")
    ] == [True, True, False, False]


def test_point_masses_count():
    spiked = posterior(
        "y ~ Binomial(10, p)", "p ~ Mixture(0.5, Point(0.5), 0.5, Beta(1, 1))", data=[9]
    )
    # The weights are 10/2^10 for the spike and 1/11 for the slab.
    assert spiked.compare("Mixture(110/1134, Point(0.5), 1024/1134, Beta(10, 2))").proved
    assert spiked.compare(spiked.result).verdict == "equal"
    for claim in ("Beta(10, 2)", "p^9 (1 - p)", "Mixture(0.1, Point(0.5), 0.9, Beta(10, 2))"):
        assert spiked.compare(claim).verdict == "different"


@pytest.mark.parametrize(
    "claim",
    [
        "Mixture(10^-80, Point(0.5), 1 - 10^-80, Beta(10, 2))",
        "Truncated(Beta(10, 2), lower=10^-20)",
        "Beta(10, 2 + 10^-90)",
        "Binomial(1, 0.5)",
        "Piecewise((p^9 (1 - p), p > 10^-15), (0, True))",
        "Piecewise((p^9 (1 - p), -1 < p < 1), (0, True))",
        "p^9 (1 - p) Piecewise((2, 0.371 < p < 0.3710001), (1, True))",
        "p^9 (1 - p) (1 + exp(-10^12 (p - 0.3)^2))",
    ],
)
def test_laws_that_are_very_nearly_the_same(claim):
    derived = posterior("y ~ Binomial(10, p)", "p ~ Beta(1, 1)", data=[9])
    assert derived.compare(claim).verdict == "different"


def test_a_factor_must_be_constant_and_positive_everywhere():
    derived, kernel = posterior("y ~ Poisson(r)", "r ~ Gamma(a, 1)"), "r^(a + y - 1) exp(-2r)"
    assert derived.compare(f"(y + 1) {kernel}").verdict == "proportional"
    for factor in ("min(1, 10^20/r)", "(a - 10^-13)", "y"):
        assert derived.compare(f"{factor} * {kernel}").verdict == "different"


def test_a_density_may_differ_at_single_points():
    derived = posterior("y ~ Binomial(0, p)", "p ~ Uniform(0, 1)", data=[0])
    assert derived.compare("Mixture(0.5, Uniform(0, 0.5), 0.5, Uniform(0.5, 1))").verdict == "equal"
    assert jeffreys("y ~ Normal(m, 1)").compare("Uniform(0, 1)").verdict == "different"


def test_claims_about_a_sample():
    derived = posterior("y[i] ~ Normal(mu, sigma); i in 1..n", "(mu, sigma) ~ 1/sigma")
    assert derived.compare("1/sigma").verdict == "different"
