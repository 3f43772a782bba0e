"""Jeffreys and reference priors."""

from math import pi, sqrt

import pytest
import sympy as sp
from scipy import special

from symprior import (
    NonRegularError,
    UndecidedError,
    jeffreys,
    reference,
)
from tests.helpers import call, value


def test_a_singular_matrix_has_no_prior():
    with pytest.raises(NonRegularError, match="not identifiable"):
        jeffreys("x ~ Poisson(a b); a > 0; b > 0")


@pytest.mark.parametrize(
    ("derive", "kernel"),
    [
        (lambda: jeffreys("x ~ Normal(m, s)"), lambda m, s: s**-2),
        (lambda: jeffreys("x ~ Normal(m, s)", independent=True), lambda m, s: 1 / s),
        (lambda: reference("x ~ Normal(m, s)"), lambda m, s: 1 / s),
        (lambda: jeffreys("x ~ Weibull(shape=m, scale=s)"), lambda m, s: 1 / s),
        (lambda: reference("x ~ Weibull(shape=m, scale=s)"), lambda m, s: 1 / (m * s)),
        (
            lambda: reference("x ~ Normal(m s, s); m in R", order="m, s"),
            lambda m, s: 1 / (s * sqrt(2 + m * m)),
        ),
        (
            lambda: reference("x ~ Gamma(m, s)", order=["s", "m"]),
            lambda m, s: sqrt(special.polygamma(1, m)) / s,
        ),
    ],
)
def test_improper_priors_drop_their_constants(derive, kernel):
    prior = derive()
    assert value(prior.result, m=1.5, s=2.5) == pytest.approx(kernel(1.5, 2.5))
    assert prior.distribution.proper is False


def test_a_proper_prior_is_normalised_and_named():
    law = jeffreys("y ~ Binomial(n, p)").distribution
    assert (law.name, list(law.params.values()), law.proper) == (
        "Beta",
        [sp.Rational(1, 2)] * 2,
        True,
    )
    assert law.pdf(0.3) == pytest.approx(1 / (pi * sqrt(0.21)))
    assert jeffreys("(x, y, z) ~ Multinomial(n, p, q, r)").distribution.name == "Dirichlet"


@pytest.mark.parametrize(
    ("model", "point", "expected"),
    [
        ("y ~ Normal(a, 1); a in R; a^2 < 4", {"a": 1}, 1 / 4),
        ("y ~ Normal(a, 1); a > 0; b > a", {"a": 1, "b": 5}, 1 / 5),
        ("y ~ Normal(a, 1); a > 0; b > 0; a b < 1", {"a": 0.1, "b": 5}, 5),
    ],
)
def test_a_prior_keeps_to_every_constraint_on_its_parameter(model, point, expected):
    assert call(jeffreys(model, wrt="a"), **point) == pytest.approx(expected)


def test_a_reference_prior_needs_the_matrix_to_factorise():
    with pytest.raises(UndecidedError, match="does not factorise"):
        reference("x ~ Beta(a, b)")


def test_one_trial_cannot_tell_inflated_zeros_from_failures():
    prior = jeffreys("y ~ Mixture(w, Point(0), 1 - w, Binomial(n, p))", check=False)
    assert "singular at n = 1" in " ".join(prior.text().split())


def test_the_independence_rule_lets_a_factor_hold_another_parameter():
    prior = jeffreys("x ~ Beta(a, b)", independent=True)
    own = special.polygamma(1, [1.5, 2.5]) - special.polygamma(1, 4)
    assert value(prior.result, a=1.5, b=2.5) == pytest.approx(sqrt(own.prod()))
