"""Each fault is small, or leaves every printed step true. The default check must catch it."""

from dataclasses import replace

import pytest
import sympy as sp

from symprior import CheckError, bayes_factor
from symprior.calculus.matrices.kernels import Kernel
from symprior.verbs.evidence import (
    heavy_tails,
    likelihoods,
    marginals,
    matrix_quotient,
    priors,
    quotient,
)
from symprior.verbs.updating.likelihood.data import ImpossibleDataError
from tests.verbs.evidence.models import (
    COIN,
    DEFAULT,
    EFFECT,
    G_PRIOR,
    NO_EFFECT,
    NORMAL,
    REGRESSION,
)

NEARLY_ONE = 1 + sp.Rational(1, 10**5)


def coin():
    return bayes_factor(COIN, "p ~ p (1 - p)", "p = 1/2", [15])


def counts():
    priors = ("r ~ Gamma(2, 1)", "p ~ Beta(1, 1)")
    return bayes_factor("y ~ Poisson(r)", *priors, [3, 0, 5], likelihood0="y ~ Geometric(p)")


def symbolic():
    return bayes_factor("y[i] ~ Poisson(r); i in 1..n", "r ~ Gamma(a, b)", "r = 2")


def statistics():
    data = {"n": 3, "sum_y": 8}
    return bayes_factor("y ~ Poisson(r)", "r = 3", None, data, likelihood0="y ~ Poisson(2)")


def t_test():
    return bayes_factor(EFFECT, DEFAULT, NO_EFFECT, [1, 3])


def two_means():
    return bayes_factor(NORMAL, "mu = 1; sigma ~ 1/sigma", "mu = 0; sigma ~ 1/sigma", [2, 3])


def regression():
    return bayes_factor(REGRESSION, G_PRIOR, "beta = 0; sigma ~ 1/sigma")


def slightly_off(value):
    return value * NEARLY_ONE


def at_another_point(likelihood):
    return replace(likelihood, kernel=likelihood.kernel.subs(2, 3))


def with_a_wrong_constant(marginal):
    off = Kernel({(None, NEARLY_ONE): sp.Integer(marginal.hypothesis.number)})
    return replace(marginal, evidence=marginal.evidence * off)


FAULTS = {
    "the result": (coin, quotient, "_in_few_statistics", slightly_off),
    "the logarithm": (coin, quotient, "logarithm", slightly_off),
    "an evidence": (symbolic, marginals, "shortest", slightly_off),
    "a point": (symbolic, likelihoods, "_at_points", at_another_point),
    "a prior keeps its mass": (coin, priors, "normalise", lambda n: replace(n, model=n.original)),
    "1/y! is dropped": (counts, likelihoods, "_constant_at_data", lambda _: sp.S.One),
    "the constants cancel": (counts, quotient, "_quotient_of_constants", lambda _: (1, None)),
    "constants from statistics": (statistics, quotient, "with_one_product", slightly_off),
    "the mixture's weight": (t_test, heavy_tails, "_weight", slightly_off),
    "an improper kernel": (
        two_means,
        priors,
        "without_its_constant",
        lambda factor: replace(factor, density=factor.density**2),
    ),
    "an evidence with matrices": (regression, matrix_quotient, "_marginal", with_a_wrong_constant),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_check_catches(fault, monkeypatch):
    derive, module, name, spoil = FAULTS[fault]
    sound = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: spoil(sound(*arguments)))
    with pytest.raises(CheckError):
        derive()


def test_the_check_catches_data_that_are_wrongly_called_impossible(monkeypatch):
    sound = marginals.observed_of

    def faulty(reduced, prior):
        if prior.model.variables:
            raise ImpossibleDataError("")
        return sound(reduced, prior)

    monkeypatch.setattr(marginals, "observed_of", faulty)
    with pytest.raises(CheckError):
        coin()
