"""Results that hold hypergeometric functions or normal tails, against mpmath and SciPy."""

import mpmath
import numpy as np
import pytest
from scipy import integrate, stats

from symprior import SympriorError, expect, fisher, identity, posterior, predictive


def test_the_moment_generating_function_of_a_beta():
    derivation = expect("exp(t x); t in R", "x ~ Beta(a, b)")
    assert "₁F₁(a; a + b; t)" in str(derivation)
    assert derivation.evaluate(a=2.5, b=1.5, t=-3) == pytest.approx(
        float(mpmath.hyp1f1(2.5, 4, -3))
    )


def test_the_moment_generating_function_of_an_exgaussian():
    density = "x ~ l/2 * exp(l/2 * (l - 2x)) erfc((l - x)/sqrt(2)); x in R; l > 0"
    derivation = expect("exp(t x); t in R", density)
    assert "∫" not in str(derivation).split("=")[-1]
    assert derivation.evaluate(l=2, t=0.5) == pytest.approx(np.exp(0.125) * 2 / 1.5)


def test_the_information_of_a_birnbaum_saunders_scale():
    density = "y ~ (y + b)/(2 a sqrt(2 pi b) y^(3/2)) * exp(-(y/b + b/y - 2)/(2 a^2))"
    derivation = fisher(density + "; y > 0; a > 0; b > 0", wrt="b")

    def squared_score(y):
        below, above = (stats.fatiguelife.logpdf(y, 0.7, scale=1.3 + h) for h in (-1e-5, 1e-5))
        return ((above - below) / 2e-5) ** 2 * stats.fatiguelife.pdf(y, 0.7, scale=1.3)

    assert "Integral" not in str(derivation.result)
    expected, _ = integrate.quad(squared_score, 0, 100)
    assert derivation.evaluate(a=0.7, b=1.3) == pytest.approx(expected, rel=1e-6)


def test_a_hypergeometric_constant_at_many_observations():
    """With b = 1, the posterior of p/2 is a beta, all of whose mass lies below 1/2."""
    derivation = posterior("y ~ Binomial(n, p/2)", "p ~ Beta(a, b)")
    assert "₂F₁" in str(derivation)
    law = derivation.distribution.given(n=50_000, y=12_000, a=0.5, b=1)
    peer = stats.beta(12_000.5, 38_001, scale=2)
    assert law.pdf(0.48) == pytest.approx(peer.pdf(0.48), rel=1e-9)
    assert float(law.mean()) == pytest.approx(peer.mean(), rel=1e-12)
    assert float(law.var()) == pytest.approx(peer.var(), rel=1e-9)


def test_a_mass_function_whose_parameters_hold_the_count():
    derivation = predictive("y ~ Poisson(t p); t > 0", "p ~ Beta(a, b)")
    law = derivation.distribution.given(t=2000, a=2.5, b=3.5)
    assert float(law.mean()) == pytest.approx(2000 * 2.5 / 6)


def test_a_polylogarithm_at_one_is_zeta_only_where_its_series_converges():
    assert identity("polylog(3, 1) = zeta(3)").result
    with pytest.raises(SympriorError):
        identity("polylog(1/2, 1) = zeta(1/2)")
