"""Comparisons of two groups, against SciPy's quadrature of SciPy's densities."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from symprior import NotationError, expect, posterior, probability, transform

# For each map: p2 in terms of p1 and the new variable z, and its derivative in z.
MAPS = {
    "p2 - p1": (lambda p, z: p + z, lambda p, z: 1),
    "p2/p1": (lambda p, z: p * z, lambda p, z: abs(p)),
    "p2/p1 - 1": (lambda p, z: p * (z + 1), lambda p, z: abs(p)),
    "log(p2/p1)": (lambda p, z: p * math.exp(z), lambda p, z: p * math.exp(z)),
    "(p2/(1 - p2))/(p1/(1 - p1))": (
        lambda p, z: p * z / (1 - p + p * z),
        lambda p, z: p * (1 - p) / (1 - p + p * z) ** 2,
    ),
    "logit(p2) - logit(p1)": (
        lambda p, z: special.expit(special.logit(p) + z),
        lambda p, z: stats.logistic.pdf(special.logit(p) + z),
    ),
}
GROUPS = {
    "p1 ~ Beta(9, 93); p2 ~ Beta(19, 83)": (stats.beta(9, 93), stats.beta(19, 83)),
    "p1 ~ Beta(8.5, 92.5); p2 ~ Beta(18.5, 82.5)": (stats.beta(8.5, 92.5), stats.beta(18.5, 82.5)),
    "p1 ~ Beta(1, 101); p2 ~ Beta(4, 98)": (stats.beta(1, 101), stats.beta(4, 98)),
    "p1 ~ Beta(120001, 4880001); p2 ~ Beta(121001, 4879001)": (
        stats.beta(120001, 4880001),
        stats.beta(121001, 4879001),
    ),
    "p1 ~ Gamma(31, rate=10); p2 ~ Gamma(46, rate=12)": (
        stats.gamma(31, scale=1 / 10),
        stats.gamma(46, scale=1 / 12),
    ),
    "p1 ~ StudentT(9, 10.2, 0.5); p2 ~ StudentT(14, 11.1, 0.7)": (
        stats.t(9, 10.2, 0.5),
        stats.t(14, 11.1, 0.7),
    ),
}
WHOLE, JEFFREYS, ZERO, MILLIONS, RATES, MEANS = GROUPS


def over(law, function):
    """E[function], cut at the law's quantiles."""
    cuts = law.ppf([1e-15, 1e-9, 1e-4, 0.1, 0.5, 0.9, 1 - 1e-4, 1 - 1e-9, 1 - 1e-15])
    return integrate.quad(
        lambda p: law.pdf(p) * function(p),
        cuts[0],
        cuts[-1],
        points=cuts[1:-1],
        epsabs=0,
        limit=200,
    )[0]


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        *((WHOLE, formula) for formula in MAPS),
        *((model, "p2 - p1") for model in (JEFFREYS, ZERO, MILLIONS, RATES, MEANS)),
        *((model, "(p2/(1 - p2))/(p1/(1 - p1))") for model in (JEFFREYS, MILLIONS)),
        (JEFFREYS, "p2/p1"),
    ],
)
def test_a_comparison_keeps_one_short_integral(model, formula):
    (first, second), (inverse, stretch) = GROUPS[model], MAPS[formula]
    found = transform(model, f"z = {formula}")
    assert len(found.result.atoms(sp.Integral)) == 1
    assert len(found.text()) < 1200
    meaning = sp.lambdify("p1, p2", formula, [{"logit": special.logit}, "math"])
    places = [meaning(first.median(), second.ppf(share)) for share in (0.01, 0.5, 0.99)]
    expected = [
        over(first, lambda p, z=z: second.pdf(inverse(p, z)) * stretch(p, z)) for z in places
    ]
    assert found.lambdify()(np.array(places)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("model", GROUPS)
def test_the_chance_that_one_exceeds_the_other(model):
    first, second = GROUPS[model]
    found = probability("p2 > p1", model)
    assert float(found.number(8)) == pytest.approx(over(first, second.sf), rel=1e-7)


def test_two_gamma_rates_compare_in_closed_form():
    found = probability("y > x", "x ~ Gamma(a, rate=b); y ~ Gamma(c, rate=d)")
    assert not found.result.has(sp.Integral)
    expected = over(stats.gamma(2.5, scale=1 / 3), stats.gamma(1.5, scale=1 / 2).sf)
    assert found.evaluate(a=2.5, b=3, c=1.5, d=2) == pytest.approx(expected, rel=1e-7)


def test_no_successes_under_jeffreys_priors():
    found = transform("p1 ~ Beta(0.5, 50.5); p2 ~ Beta(0.5, 60.5)", "d = p2 - p1")
    first, second = stats.beta(0.5, 50.5), stats.beta(0.5, 60.5)
    expected = over(first, lambda p: second.pdf(p + 0.01))
    assert found.lambdify()(0.01) == pytest.approx(expected, rel=1e-6)
    assert found.check().passed


def test_the_full_check_passes():
    assert transform(WHOLE, "d = p2 - p1").check().passed


def test_high_powers_keep_a_closed_form_that_is_short():
    assert transform("x ~ Beta(20, 30); y ~ Beta(50, 40)", "z = x y").compare("Beta(20, 70)")
    assert transform("x ~ Gamma(30, 2); y ~ Gamma(45, 2)", "z = x + y").compare("Gamma(75, 2)")
    assert not transform(RATES, "r = p2/p1").result.has(sp.Integral)


def test_an_expected_loss_between_two_means():
    first, _ = GROUPS[MEANS]

    def shortfall(p):
        z = (p - 11.1) / 0.7
        return 0.7 * (z * stats.t.cdf(z, 14) + (14 + z**2) / 13 * stats.t.pdf(z, 14))

    found = expect("max(p1 - p2, 0)", MEANS)
    assert float(found.number(8)) == pytest.approx(over(first, shortfall), rel=1e-6)


LIKELIHOOD = "y1 ~ Binomial(n1, p1); y2 ~ Binomial(n2, p2)"
PRIOR = "p1 ~ Beta(1, 1); p2 ~ Beta(1, 1)"


@pytest.mark.parametrize(
    "data",
    [
        {"y1": 8, "y2": 18, "n1": 100, "n2": 100},
        "y1=8, y2=18, n1=100, n2=100",
        "y1=8,y2=18,n1=100,n2=100",
        "y₁ = 8; y_2 = 18; n1 = 100; n2 = 100",
        "y1=[3, 5] y2=[10, 8] n1=50 n2=50",
        "y1=3,5; y2=10,8\nn1=40,60\nn2=50",
    ],
)
def test_data_by_name(data):
    found = posterior(LIKELIHOOD, PRIOR, data=data)
    expected = stats.beta.pdf(0.1, 9, 93) * stats.beta.pdf(0.2, 19, 83)
    assert found.evaluate(p1=0.1, p2=0.2) == pytest.approx(expected, rel=1e-9)


def test_a_joint_posterior_and_a_list_are_the_same_model():
    joint = posterior(LIKELIHOOD, PRIOR, data="y1=8, y2=18, n1=100, n2=100")
    apart = [
        posterior(f"y ~ Binomial(100, {p})", f"{p} ~ Beta(1, 1)", data=[y])
        for p, y in (("p1", 8), ("p2", 18))
    ]
    first, second = GROUPS[WHOLE]
    expected = over(first, lambda p: second.pdf(p + 0.1))
    for model in (joint, apart):
        assert transform(model, "d = p2 - p1").lambdify()(0.1) == pytest.approx(expected, rel=1e-7)


def test_text_by_name_gives_statistics_and_observed_variables():
    assert posterior("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data="sum_y=8, n=3").compare(
        "Gamma(9, 4)"
    )
    model = "k ~ Poisson(r); y ~ Binomial(k, 1/2)"
    assert posterior(model, "r ~ Gamma(1, 1)", data="y=3").compare("Gamma(4, 3/2)")


def test_a_title_with_an_equals_sign_is_not_data_by_name():
    found = posterior("y ~ Poisson(r)", "r ~ Gamma(1, 1)", data="site = north\ny\n3\n5")
    assert found.compare("Gamma(9, 3)")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("y1=8, y1=9, y2=1", "give y1 twice"),
        ("y1=, y2=18", "no value for y1"),
        ("y1=8, y2=many", "for y2: Observation 1"),
        ("y1=1,200; y2=18", "ambiguous"),
        ("y1=8,9; y2=18,1,3; n1=20; n2=20", "list of the posteriors"),
    ],
)
def test_faulty_data_by_name(data, message):
    with pytest.raises(NotationError, match=message):
        posterior(LIKELIHOOD, PRIOR, data=data)
