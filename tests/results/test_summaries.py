"""Tails, quantiles, moments, modes, regions and draws, with or without a closed form."""

import random

import mpmath
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from symprior import ImproperError, NotationError, UndecidedError, posterior, predictive, transform
from tests.helpers import value


def law_of(text):
    return transform(f"x ~ {text}", "z = x", check=False).distribution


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


@pytest.mark.parametrize("seed", range(8))
def test_random_mixtures(seed):
    rng = random.Random(seed)
    parts = [stats.norm(rng.randint(-50, 50), 10 ** rng.uniform(-3, 1)) for _ in range(3)]
    law = law_of(" + ".join(f"N({p.args[0]}, sd={p.args[1]:.3})/3" for p in parts))
    parts = [stats.norm(p.args[0], float(f"{p.args[1]:.3}")) for p in parts]
    q = np.array([1e-9, 0.2, 0.55, 0.9])
    assert np.mean([p.cdf(law.quantile(q)) for p in parts], axis=0) == pytest.approx(q, rel=1e-8)
    ends = np.array(law.region(0.9))
    assert np.mean([np.diff(p.cdf(ends)).sum() for p in parts]) == pytest.approx(0.9, rel=1e-9)
    heights = np.mean([p.pdf(ends) for p in parts], axis=0)
    assert heights == pytest.approx(heights[0, 0], rel=1e-6)


def test_gaps_and_point_masses():
    assert law_of("0.5 U(0, 1) + 0.5 U(2, 3)").quantile([0.5, 0.75]) == pytest.approx([1, 2.5])
    spiked = law_of("0.3 Point(5) + 0.7 Normal(0, 1)")
    half = stats.norm.ppf(0.5 + 0.6 / 0.7 / 2)
    assert np.ravel(spiked.region(0.9)) == pytest.approx([-half, half, 5, 5])
    assert spiked.region(0.2) == [(5, 5)] and spiked.mode() == 5
    assert spiked.quantile([0.35, 0.7, 0.99]) == pytest.approx([0, 5, 5], abs=1e-10)
    with pytest.raises(UndecidedError, match=r"\.region"):
        spiked.interval(kind="highest-density")


@pytest.mark.parametrize(
    ("text", "mode"),
    [("Exponential(2)", 0), ("Gamma(3, 2)", 1), ("Laplace(1, 3)", 1), ("Binomial(10, 0.3)", 3)],
)
def test_modes(text, mode):
    assert law_of(text).mode() == pytest.approx(mode, abs=1e-10)


def test_a_moment_that_may_not_exist():
    law = law_of("InverseGamma(a, b)")
    assert value(law.sd(), a=3, b=2) == 1 and np.isnan(value(law.sd(), a=2, b=2))
    assert law.mean(a=np.array([0.5, 3]), b=4) == pytest.approx([np.nan, 2], nan_ok=True)
    heavy = posterior("y ~ Cauchy(0, s)", "s ~ Lomax(shape=0.5, scale=1)", data=[1]).distribution
    with pytest.raises(ImproperError):
        heavy.var()


def test_symbols_take_arrays():
    law, a = law_of("Beta(a, b)"), np.array([[1.0], [4.0]])
    peer = stats.beta(a, 3)
    assert law.cdf([0.2, 0.5], a=a, b=3) == pytest.approx(peer.cdf([0.2, 0.5]))
    assert np.array(law.interval(a=a, b=3)) == pytest.approx(np.array(peer.interval(0.95)))
    with pytest.raises(NotationError):
        law.mean(a=np.array([1, -1]), b=3)


def test_scipy_sums_across_a_gap():
    twin = law_of("0.7 Point(0) + 0.3 Poisson(100)").to_scipy()
    assert [twin.mean(), twin.expect(), twin.moment(2)] == pytest.approx([30, 30, 3030])


def test_draws_follow_the_distribution():
    draws = law_of("Gamma(2, 3)").sample((50, 100), seed=1)
    assert (
        draws.shape == (50, 100) and stats.kstest(draws.ravel(), "gamma", (2, 0, 1 / 3))[1] > 0.01
    )
    joint = transform("(x, y) ~ exp(-y); 0 < x < y", "u = x; v = y").distribution
    u, v = joint.sample(3000, seed=2).T
    assert min(stats.kstest(each, "expon")[1] for each in (u, v - u)) > 0.01
    assert abs(np.corrcoef(u, v - u)[0, 1]) < 0.06


def test_draws_and_the_mode_of_a_joint_posterior():
    model = "y ~ Normal(m, var=v)"
    law = posterior(model, "(m, v) ~ 1/v", data=[1, 2, 3, 6]).distribution
    assert law.mode() == pytest.approx((3, 14 / 6), rel=1e-5)
    m, v = law.sample(size=3000, seed=3).T
    assert stats.kstest((m - 3) / np.sqrt(v / 4), "norm")[1] > 0.01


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


def test_a_summary_of_two_parameters():
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    y = rng.binomial(1, special.expit(0.5 + x))
    a, b = np.meshgrid(*[np.linspace(-6, 9, 301)] * 2, indexing="ij")
    logs = special.log_expit((a[..., None] + b[..., None] * x) * (2 * y - 1)).sum(axis=-1)
    weights = special.softmax(logs - (a * a + b * b) / 50)
    found = posterior("y ~ Bernoulli(expit(a + b x))", "a, b iid ~ N(0, 5)", data={"y": y, "x": x})
    assert "The posterior is proper." in found.text()
    summary = found.distribution.summary()
    for name, grid in (("a", a), ("b", b)):
        mean = (weights * grid).sum()
        assert summary[name]["mean"] == pytest.approx(mean, rel=1e-6)
        assert summary[name]["sd"] ** 2 == pytest.approx((weights * (grid - mean) ** 2).sum(), 1e-6)
    assert str(summary).split()[:3] == ["mean", "sd", "median"]


@pytest.mark.parametrize(
    ("derive", "moment"),
    [
        (lambda: predictive("y ~ LogNormal(m, s)", "(m, s) ~ 1/s", data=[1, 2, 3, 5] * 25), "mean"),
        (lambda: predictive("y ~ LogNormal(0, s)", "s ~ Exponential(10)"), "mean"),
        (lambda: predictive("y ~ Poisson(exp(t))", "t ~ StudentT(30, 0, 0.2)"), "mean"),
        (lambda: transform("x ~ Gamma(5, 1); y ~ Logistic(50, 1)", "u = x/y"), "mean"),
        (lambda: transform("x ~ T(40, 10, 1); y ~ T(40, 50, 1)", "u = x/y"), "sd"),
    ],
)
def test_a_faint_tail_can_leave_no_moment(derive, moment):
    law = derive().distribution
    with pytest.raises((ImproperError, UndecidedError), match="not exist"):
        getattr(law, moment)()


def test_the_difference_of_two_counts():
    law = transform("x ~ Poisson(3); y ~ Poisson(5)", "u = x - y").distribution
    assert [float(law.mean()), float(law.var())] == pytest.approx([-2, 8])


def test_scipy_keeps_its_digits_far_from_zero():
    near, far = (
        posterior(
            "y ~ Cauchy(m, 1)", "m ~ Flat", data=np.array([0, 1, 5, 2, 3]) + offset
        ).distribution.to_scipy()
        for offset in (0, 1e6)
    )
    assert far.stats("sk") == pytest.approx((0.2307609, 0.5531689), rel=1e-6)  # by mpmath
    assert near.sf(near.isf(1e-20)) == pytest.approx(1e-20, rel=1e-8, abs=0)
