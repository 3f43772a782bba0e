"""Full conditionals, against conjugate updates worked by hand and against SciPy."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from symprior import NotationError, conditional, gibbs
from tests.verbs.hierarchy.models import CHANGE, GROUPS, MIXTURE, PROBIT, PUMPS

approx = pytest.approx


def law(target, model, **values):
    return conditional(target, model).distribution.given(**values)


def floats(distribution):
    return [float(value) for value in distribution.params.values()]


@pytest.mark.parametrize("seed", range(4))
def test_groups_of_any_size(seed):
    rng = np.random.default_rng(seed)
    g = rng.integers(1, 5, 7)
    y = rng.normal(size=7)
    effects = law("theta[j]", GROUPS, y=y, g=g, J=5, mu=1, tau=2, sigma=0.5)
    precisions = np.bincount(g, minlength=6)[1:] / 0.25 + 1 / 4
    means = (np.bincount(g, y, 6)[1:] / 0.25 + 1 / 4) / precisions
    assert effects.name == "Normal"
    assert effects.mean() == approx(means)
    assert effects.var() == approx(1 / precisions)
    assert effects.cdf(0.3) == approx(stats.norm.cdf(0.3, means, precisions**-0.5))
    assert floats(effects.given(j=5)) == [1, 2]  # an empty group keeps its prior


@pytest.mark.parametrize(
    "likelihood",
    [
        "y[i, j] ~ Normal(theta[j], 1)",
        "y[i][j] ~ Normal(theta[j], 1)",
        "y_ij ~ N(theta_j, 1)",
        "y_{i,j} ~ N(θ_j, 1)",
        "yᵢⱼ ~ N(θⱼ, 1)",
    ],
)
def test_double_indices_in_any_spelling(likelihood):
    model = f"{likelihood}; theta[j] ~ Normal(0, 1); i in 1..n; j in 1..J"
    assert law("theta[j]", model, y=[[1, 10], [2, 20], [5, 30]]).mean() == approx([2, 15])


@pytest.mark.parametrize("mean", [r"\theta_{g_i}", r"\theta_{g[i]}"])
def test_a_group_index_in_latex(mean):
    model = rf"y_i \sim N({mean}, 1); g_i \in 1..J; \theta_j \sim N(0, 1); i \in 1..n; j \in 1..J"
    assert law("theta_j", model, y=[3, 4, 5], g=[2, 1, 2], j=2).mean() == approx(8 / 3)


def test_ragged_groups():
    model = "y[i, j] ~ Poisson(r[j]); i in 1..n[j]; j in 1..J; r[j] ~ Gamma(2, 1)"
    assert law("r[j]", model, y=[[1, 2, 3], [7]]).mean() == approx([8 / 4, 9 / 2])


def test_sizes_that_are_numbers():
    model = "y[j] ~ Poisson(r); r ~ Gamma(2, 1); j in 1..800"
    assert floats(law("r", model, y=[3] * 800)) == [2402, 801]


def test_a_definition_holds_for_every_element():
    model = "y[i] ~ Normal(m[g[i]], 1); m[j] = a + u[j]; u[j] ~ Normal(0, 1); i in 1..n; j in 1..J"
    assert law("u[j]", model, y=[3, 5, 9], g=[1, 1, 2], a=1, j=1).mean() == 2


def test_growth_curves():
    model = (
        "y[i, j] ~ Normal(a[i] + b[i] (x[j] - c), precision=t); b[i] ~ Normal(m, precision=v); "
        "i in 1..n; j in 1..J"
    )
    y, x = np.array([[1.0, 4, 6], [2, 3, 9]]), np.array([8.0, 15, 29])
    slopes = law("b[i]", model, y=y, x=x, c=20, a=[4, 5], t=2, m=1, v=3)
    precision = 3 + 2 * np.sum((x - 20) ** 2)
    assert slopes.mean() == approx((3 + 2 * (y - [[4], [5]]) @ (x - 20)) / precision)


def test_a_kernel_without_a_family():
    theta = np.array([0.06, 0.1, 0.6, 0.9, 2])
    shape = law("a", PUMPS, theta=theta, b=0.9)

    def kernel(a):
        return np.exp(-a) * stats.gamma.pdf(theta, a, scale=1 / 0.9).prod()

    mass = integrate.quad(kernel, 0, 40)[0]
    assert shape.name is None
    assert shape.pdf(0.7) == approx(kernel(0.7) / mass)
    assert shape.cdf(0.7) == approx(integrate.quad(kernel, 0, 0.7)[0] / mass)


def test_a_finite_mixture():
    laws = gibbs(MIXTURE, observed="y").quantities
    y, mu, variances = np.array([-1, 0.5, 4, 3]), np.array([0, 3, -2]), np.array([1, 2, 0.5])
    state = {"y": y, "z": [3, 1, 2, 2], "mu": mu, "sigma2": variances, "w1": 0.2, "w2": 0.3}
    chances = [0.2, 0.3, 0.5] * stats.norm.pdf(y[:, None], mu, np.sqrt(variances))
    assert laws["z"].name == "Categorical"
    assert laws["z"].pdf(2, **state) == approx(chances[:, 1] / chances.sum(axis=1))
    assert floats(laws["sigma2"].given(k=2, **state)) == [3, 1.5]
    assert floats(laws["w1, w2"].given(**state)) == [2, 4, 4]


def test_the_last_part_of_a_simplex_is_not_turned_round():
    assert "(1 - w₁ - w₂)^(n₃ + 2)" in conditional("w1, w2", MIXTURE).text()


def test_a_change_point():
    y = np.array([4, 5, 4, 1, 0, 4, 1, 0])
    logs = [stats.poisson.logpmf(y, np.where(np.arange(8) < k, 3.5, 1)).sum() for k in range(1, 9)]
    point = law("k", CHANGE, y=y, a=3.5, b=1)
    assert point.pdf(range(1, 9)) == approx(special.softmax(logs))
    draws = point.sample(20_000, seed=0)
    assert np.bincount(draws.astype(int))[1:] / 20_000 == approx(special.softmax(logs), abs=0.015)


def test_a_collapsed_change_point():
    y = np.array([4, 5, 4, 1, 0, 4, 1, 0])

    def evidence(part):
        return special.gammaln(2 + part.sum()) - (2 + part.sum()) * np.log(1 + len(part))

    chances = special.softmax([evidence(y[:k]) + evidence(y[k:]) for k in range(1, 9)])
    assert law("k | y", CHANGE, y=y).pdf(range(1, 9)) == approx(chances)


@pytest.mark.parametrize(
    "model", [PROBIT, PROBIT.replace("~ Bernoulli(z[i] > 0)", "= 1(z[i] > 0)")]
)
def test_probit_augmentation(model):
    latent = law("z[i]", model, y=[1, 0, 1], x=[1, 2, -30], b=1)
    peers = [
        stats.truncnorm(-1, np.inf, 1),
        stats.truncnorm(-np.inf, -2, 2),
        stats.truncnorm(30, np.inf, -30),
    ]
    assert latent.name == "TruncatedNormal"
    assert latent.mean() == approx([peer.mean() for peer in peers])
    for draws, peer in zip(latent.sample(2000, seed=1).T, peers, strict=True):
        assert stats.kstest(draws, peer.cdf).pvalue > 1e-3


def test_an_unknown_binomial_size():
    unseen = law("N", "y ~ Binomial(N, p); N ~ Poisson(r)", y=3, p=0.25, r=8)
    assert unseen.name == "ShiftedPoisson"
    assert unseen.pdf([2, 3, 7]) == approx(stats.poisson.pmf([2, 3, 7], 6, loc=3))
    assert unseen.sample(4000, seed=0).mean() == approx(9, abs=0.15)


def test_a_support_that_every_observation_bounds():
    size = law("N", "y[i] ~ Binomial(N, 1/2); i in 1..n; N ~ Poisson(9)", y=[2, 6, 3])
    counts = np.arange(80)
    weights = stats.poisson.pmf(counts, 9) * stats.binom.pmf([[2], [6], [3]], counts, 0.5).prod(0)
    assert size.pdf([5, 6, 8]) == approx(weights[[5, 6, 8]] / weights.sum())


def test_a_scale_is_drawn_through_its_square():
    scale = law("tau", "t[j] ~ Normal(0, tau); j in 1..J; tau ~ 1/tau", t=[1, -2, 3, 0.5])
    peer = stats.invgamma(2, scale=14.25 / 2)
    assert stats.kstest(scale.sample(2000, seed=0) ** 2, peer.cdf).pvalue > 1e-3


def test_two_elements_in_one_factor():
    model = "d[m] ~ Normal(s[h[m]] - s[a[m]], 1); s[t] ~ Normal(0, 1); m in 1..M; t in 1..T"
    strength = law("s[t]", model, d=[2, 1, 5], h=[1, 3, 2], a=[2, 1, 3], s=[9, 0.5, -1], t=1)
    assert floats(strength) == approx([(2.5 - 2) / 3, 3**-0.5])


def test_a_conditional_of_a_joint_density():
    model = "(x, y) ~ exp(-y); y > 0; 0 < x < y"
    assert law("x | y", model, y=4).pdf([1, 5]) == approx([0.25, 0])
    assert conditional("y | x = 2", model).distribution.mean() == 3


@pytest.mark.parametrize("coarse", ["1(z[i] > 0) + 1(z[i] > c)", "max(z[i], c)", "floor(z[i] - c)"])
def test_an_observation_that_cannot_be_used_is_not_passed_over(coarse):
    model = f"z[i] ~ Normal(0, 1); y[i] = {coarse}; i in 1..n; c ~ Exponential(1)"
    with pytest.raises(NotationError, match="Nothing uses this"):
        conditional("c", model)
