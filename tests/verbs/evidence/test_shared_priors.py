import numpy as np
import pytest
from scipy import integrate, stats

from symprior import ImproperError, NotationError, bayes_factor

Y = np.array([1, 2, 4])
NORMAL, NULL = "y ~ Normal(mu, sigma)", "mu = 0; sigma ~ 1/sigma"


def test_a_joint_kernel_that_factorises():
    def ratio(mu):
        return stats.norm.pdf(mu) * (np.sum((Y - mu) ** 2) / np.sum(Y**2)) ** (-len(Y) / 2)

    test = bayes_factor(NORMAL, "(mu, sigma) ~ 7 exp(-mu^2/2)/sigma", NULL, Y)
    assert test.evaluate() == pytest.approx(integrate.quad(ratio, -12, 12)[0])


@pytest.mark.parametrize(
    ("prior", "words"),
    [
        ("mu ~ Normal(0, 1); sigma^2 ~ 1/sigma^2", "one parametrisation"),
        ("(mu, sigma) ~ exp(-mu^2/(2 sigma^2))/sigma^2", "joint prior for mu, sigma is improper"),
        ("(mu, sigma) ~ 1/sigma", "prior for mu is improper in one model alone"),
    ],
)
def test_constants_that_do_not_cancel(prior, words):
    with pytest.raises(ImproperError, match=words):
        bayes_factor(NORMAL, prior, NULL, Y)


def test_an_index_in_one_likelihood_alone():
    prior, exposed = "r ~ Gamma(2, 1)", "y[i] ~ Poisson(r t[i]); i in 1..n"
    with pytest.raises(NotationError, match="same index in both"):
        bayes_factor("y ~ Poisson(r)", prior, prior, {"y": Y, "t": Y}, likelihood0=exposed)


def test_a_null_at_the_end_of_a_mixtures_weight():
    inflated = "y ~ Mixture(w, Point(0), 1 - w, Poisson(r)); 0 <= w <= 1"
    with pytest.raises(NotationError, match="as likelihood0"):
        bayes_factor(inflated, "w ~ Beta(1, 1); r ~ Gamma(2, 1)", "w = 0; r ~ Gamma(2, 1)", Y)
