import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from symprior import bayes_factor, laplace
from symprior.printing.exported import exported

x, k, a = sp.symbols("x k a")
PEAK = sp.Integral(sp.exp(-((x - a) ** 2)), (x, -sp.oo, sp.oo))


def test_a_log_factor_with_a_far_peak():
    test = bayes_factor(
        "y ~ Normal(mu, 15)",
        "mu ~ Cauchy(100, 10)",
        "mu = 100",
        {"ybar": 104, "n": 50},
        check=False,
    )
    error = 15 / np.sqrt(50)
    factor = special.voigt_profile(4, error, 10) / stats.norm.pdf(4, 0, error)
    assert float(test.quantities["log factor"]) == pytest.approx(np.log(factor), rel=1e-12)


def test_a_marginal_likelihood_with_a_far_peak():
    fit = laplace("y ~ Normal(mu, 1)", "mu ~ Cauchy(100, 1)", [102], check=False)
    evidence = float(fit.quantities["marginal likelihood"])
    assert evidence == pytest.approx(special.voigt_profile(2, 1, 1), rel=1e-12)


def test_a_double_integral():
    test = bayes_factor(
        "y1 ~ Binomial(100, p1); y2 ~ Binomial(100, p2)",
        "(p1, p2) ~ 1; 0 < p1 < p2 < 1",
        "p1 = p2; p2 ~ Beta(1, 1)",
        "y1=8, y2=18",
        check=False,
    )
    ordered, _ = integrate.quad(
        lambda p: stats.beta.pdf(p, 19, 83) * stats.beta.cdf(p, 9, 93), 0, 1
    )
    factor = 2 * ordered * special.beta(9, 93) * special.beta(19, 83) / special.beta(27, 175)
    assert float(test.result) == pytest.approx(factor, rel=1e-9)


def test_it_behaves_as_sympys_own():
    plain = 2 / PEAK
    own = exported(plain)
    assert own == plain and plain == own and own.has(sp.Integral)
    assert (str(own), sp.latex(own)) == (str(plain), sp.latex(plain))
    plain.subs(a, 500)  # which SymPy's cache must not give for ours
    for number in (
        own.subs(a, 500).evalf(30),
        own.evalf(30, subs={a: 500}),
        pickle.loads(pickle.dumps(own)).subs(a, 500).evalf(30),
    ):
        assert abs(number - 2 / sp.sqrt(sp.pi)) < 1e-28
    assert own.evalf().has(sp.Integral)


@pytest.mark.parametrize(
    ("call", "peer"),
    [
        (sp.hyper([1], [3], x), lambda t: mpmath.hyp1f1(1, 3, t)),
        (sp.hyper([1, 2], [4], -x), lambda t: mpmath.hyp2f1(1, 2, 4, -t)),
        (sp.hyper([2, 1], [], -1 / x), lambda t: t**2 * mpmath.hyperu(2, 2, t)),
        (sp.betainc_regularized(2, 3, 0, x / 2), lambda t: mpmath.betainc(2, 3, 0, t / 2, True)),
    ],
)
def test_functions_in_their_public_spelling(call, peer):
    value = exported(sp.Integral(call, (x, 1, 2)))
    assert float(value) == pytest.approx(float(mpmath.quad(peer, [1, 2])), rel=1e-12)


def test_a_long_sum_stays_exact_and_prints():
    value = exported(1 + sp.Sum(sp.binomial(400, k) * sp.log(k + 1) / 2**400, (k, 0, 400)))
    counts = np.arange(401)
    assert "Sum" in str(value)
    assert float(value) == pytest.approx(1 + stats.binom.pmf(counts, 400, 0.5) @ np.log1p(counts))
