import math
import os
import subprocess

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from symprior import bayes_factor
from tests.helpers import program
from tests.verbs.evidence.models import DEFAULT, EFFECT, NO_EFFECT, number

SMALL = [1.2, 0.3, 2.1, -0.4, 1.5, 0.9]
LARGE = np.random.default_rng(0).normal(0.2, 1, 200).round(2).tolist()
TWO_GROUPS = {"x": [0, 0, 0, 1, 1, 1, 1], "y": [1.1, 1.9, 3.2, 3.8, 5.3, 2.2, 4.1]}


def by_noncentral_t(y, prior, low, high):
    """The t statistic has a noncentral t distribution given the effect size."""
    n = len(y)
    t = stats.ttest_1samp(y, 0).statistic

    def joint(delta):
        return stats.nct.pdf(t, n - 1, delta * math.sqrt(n)) * prior(delta)

    return integrate.quad(joint, low, high, epsrel=1e-10)[0] / stats.t.pdf(t, n - 1)


def in_r(*calls):
    """The log factor of each call to the package BayesFactor."""
    rscript = program("Rscript")
    lines = [
        'if (!requireNamespace("BayesFactor", quietly = TRUE)) quit(status = 77)',
        *(f'cat(sprintf("%.12f\\n", BayesFactor::{call}@bayesFactor$bf))' for call in calls),
    ]
    done = subprocess.run([rscript, "-"], input="\n".join(lines), capture_output=True, text=True)
    if done.returncode == 77 and not os.environ.get("CI"):
        pytest.skip("the R package BayesFactor is not installed")
    assert done.returncode == 0, f"R and its package BayesFactor must run in CI. {done.stderr}"
    return list(map(float, done.stdout.split()))


def vector(values):
    return f"c({', '.join(map(str, values))})"


def test_the_default_t_tests_agree_with_r():
    y = TWO_GROUPS["y"]
    expected = in_r(
        f"ttestBF({vector(SMALL)})",
        f"ttestBF({vector(LARGE)})",
        f"ttestBF({vector(y[:3])}, {vector(y[3:])})",
    )
    groups = "y[i] ~ Normal(mu + sigma delta x[i], sigma); i in 1..n"
    factors = [
        bayes_factor(EFFECT, DEFAULT, NO_EFFECT, SMALL),
        bayes_factor(EFFECT, DEFAULT, NO_EFFECT, LARGE, check=False),
        bayes_factor(groups, f"{DEFAULT}; mu ~ 1", f"{NO_EFFECT}; mu ~ 1", TWO_GROUPS, check=False),
    ]
    assert [number(factor, "log factor") for factor in factors] == approx(expected, abs=1e-6)


def test_the_default_t_test_of_a_symbolic_sample():
    factor = bayes_factor(EFFECT, "delta ~ Cauchy(0, r); sigma ~ 1/sigma", NO_EFFECT, check=False)
    expected = by_noncentral_t(SMALL, stats.cauchy(0, 0.5).pdf, -6, 8)
    assert factor.evaluate(y=SMALL, r=0.5) == approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("prior", "density", "low"),
    [
        ("Truncated(Cauchy(0, 1), lower=0)", stats.halfcauchy.pdf, 0),
        ("StudentT(3, 0, 0.5)", stats.t(3, 0, 0.5).pdf, -6),
    ],
)
def test_other_priors_for_the_effect(prior, density, low):
    factor = bayes_factor(
        EFFECT, f"delta ~ {prior}; sigma ~ 1/sigma", NO_EFFECT, SMALL, check=False
    )
    assert number(factor, digits=8) == approx(by_noncentral_t(SMALL, density, low, 8), rel=1e-7)
