"""Tails and quantiles on every scale, and numbers without a closed form."""

import mpmath
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from symprior import posterior, transform
from tests.results.summaries.helpers import law_of


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("Normal(1.7e9, 0.5)", stats.norm(1.7e9, 0.5)),
        ("Normal(0, 1e-200)", stats.norm(0, 1e-200)),
        ("Beta(0.01, 2)", stats.beta(0.01, 2)),
        ("Gamma(2, 1e250)", stats.gamma(2, scale=1e-250)),
        ("StudentT(0.3)", stats.t(0.3)),
        ("LogNormal(0, 20)", stats.lognorm(20)),
        ("Poisson(1000)", stats.poisson(1000)),
        ("Geometric(1e-7)", stats.geom(1e-7, loc=-1)),
        ("NegativeBinomial(0.3, 0.001)", stats.nbinom(0.3, 0.001)),
    ],
)
def test_tails_and_quantiles_on_every_scale(text, peer):
    law = law_of(text)
    x = peer.ppf([0.01, 0.3, 0.7, 0.999])
    assert law.quantile([0.01, 0.3, 0.7, 0.999]) == pytest.approx(x, rel=1e-8, abs=0)
    assert law.cdf(x) == pytest.approx(peer.cdf(x), rel=1e-9, abs=0)
    assert law.sf(x) == pytest.approx(peer.sf(x), rel=1e-9, abs=0)


def test_a_tail_keeps_its_digits_to_the_end_of_the_floats():
    x = np.array([3.0, 9, 20, 36])
    assert law_of("Normal(0, 1)").sf(x) == pytest.approx(special.ndtr(-x), rel=1e-10, abs=0)
    assert law_of("Normal(0, 1)").quantile(1e-250) == pytest.approx(special.ndtri(1e-250))
    assert law_of("Zeta(1.5)").sf(1e9) == pytest.approx(
        special.zeta(1.5, 1e9 + 1) / special.zeta(1.5)
    )


@pytest.mark.parametrize("shape", [10**8, 10**12])
def test_large_shapes_are_resolved_in_mpmath(shape):
    with mpmath.workdps(40):
        x, width = shape + 3 * shape**0.5, shape**0.5

        def density(t):
            return mpmath.exp((shape - 1) * mpmath.log(t) - t - mpmath.loggamma(shape))

        expected = float(mpmath.quad(density, [x + k * width for k in range(12)]))
    assert law_of(f"Gamma({shape}, 1)").sf(x) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(("count", "prior"), [(30, "m ~ Flat"), (2000, "m ~ Normal(0, 10)")])
def test_a_likelihood_without_sufficient_statistics(count, prior):
    data = np.random.default_rng(0).standard_cauchy(count)

    def log_kernel(m):
        return -np.log1p((data - m) ** 2).sum() - (m * m / 200 if "Normal" in prior else 0)

    top = optimize.minimize_scalar(lambda m: -log_kernel(m), (-1, 1), tol=1e-10).x
    moments = [
        integrate.quad(
            lambda m, k=k: (m - top) ** k * np.exp(log_kernel(m) - log_kernel(top)),
            -5, 5, points=[top], epsabs=1e-13,
        )[0]
        for k in range(3)
    ]  # fmt: skip
    shift = moments[1] / moments[0]
    law = posterior("y ~ Cauchy(m, 1)", prior, data=data).distribution
    assert float(law.mean()) == pytest.approx(top + shift, abs=1e-9)
    assert float(law.var()) == pytest.approx(moments[2] / moments[0] - shift**2, rel=1e-8)
    assert law.mode() == pytest.approx(top, abs=1e-6)


def test_the_difference_of_two_counts():
    law = transform("x ~ Poisson(3); y ~ Poisson(5)", "u = x - y").distribution
    assert [float(law.mean()), float(law.var())] == pytest.approx([-2, 8])
