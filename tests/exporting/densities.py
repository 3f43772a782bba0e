"""Densities of each kind, with points at which SciPy or mpmath gives their logarithms."""

import math
from dataclasses import dataclass
from functools import cache

import mpmath
import numpy as np
from scipy import special, stats

from symprior import conditional, jeffreys, pc_prior, posterior, predictive, transform

X = np.array([[1, 0.5], [1, -1], [1, 2], [1, 0.1], [1, 1.4]])
Y = np.array([1.2, -0.4, 3.1, 0.6, 1.9])
V = np.array([[1.5, 0.4], [0.4, 0.8]])
ROWS = np.array([[0.3, 1], [2, -1], [1.1, 0.4]])
MANY = [round(math.sin(k) * 3, 3) for k in range(40)]
NONE = -math.inf
SCHOOLS = "y[j] ~ Normal(theta[j], s[j]); theta[j] ~ Normal(mu, tau); j in 1..J; (mu, tau) ~ 1"
LOGISTIC = "y[i] ~ Bernoulli(expit(x[i]' beta)); x[i] in R^k; beta in R^k; i in 1..n"


@dataclass(frozen=True)
class Case:
    derive: object
    judge: object
    points: list


def same(model):
    return lambda: transform(model, "z = x", check=False)


def precisely(function):
    def judge(*point):
        with mpmath.workdps(80):
            return float(function(*map(mpmath.mpf, point)))

    return judge


def logistic_root(beta, x):
    weights = special.expit(x @ beta) * special.expit(-x @ beta)
    return np.linalg.slogdet(x.T * weights @ x)[1] / 2


def logistic_posterior(beta):
    signs = np.array([1, -1, -1, 1, 1])
    return logistic_root(beta, X) + special.log_expit(signs * (X @ beta)).sum()


def regression(beta, sigma, y, x):
    fit, (rss,), *_ = np.linalg.lstsq(x, y, rcond=None)
    spread = stats.invgamma.logpdf(sigma**2, (len(y) - 2) / 2, scale=rss / 2) + math.log(2 * sigma)
    return spread + stats.multivariate_normal.logpdf(beta, fit, sigma**2 * np.linalg.inv(x.T @ x))


def spread_of_schools(tau, y, s):
    weights = 1 / (np.square(s) + tau**2)
    gaps = y - weights @ y / weights.sum()
    return (np.log(weights).sum() - weights @ gaps**2 - math.log(weights.sum())) / 2


def one_school(theta, y, s, mu, tau, j):
    precision = s[j - 1] ** -2 + tau**-2
    mean = (y[j - 1] / s[j - 1] ** 2 + mu / tau**2) / precision
    return stats.norm.logpdf(theta, mean, precision**-0.5)


def one_group(theta, y, sigma, j, g):
    own = np.asarray(y)[np.equal(g, j)]
    precision = 1 + len(own) / sigma**2
    return stats.norm.logpdf(theta, own.sum() / sigma**2 / precision, precision**-0.5)


def student_root(nu):
    slopes = mpmath.psi(1, nu / 2) - mpmath.psi(1, (nu + 1) / 2)
    return mpmath.log(nu / (nu + 3) * slopes - 2 / (nu + 1) ** 2) / 2


def penalised_rate(r):
    r += mpmath.mpf(10) ** -30
    d = mpmath.sqrt(2 * (r * mpmath.log(r) - r + 1))
    kept = -mpmath.expm1(-2 * mpmath.sqrt(2)) if r < 1 else 1
    return mpmath.log(abs(mpmath.log(r)) / d / kept) - 2 * d


CASES = {
    "beta": Case(
        lambda: posterior("y ~ Binomial(n, p)", "p ~ Beta(a, b)", check=False),
        lambda p, y, n, a, b: stats.beta.logpdf(p, a + y, b + n - y) if y <= n else NONE,
        [(0.3, 3, 10, 0.5, 2), (1e-300, 4000, 9000, 1, 1), (1.5, 3, 10, 1, 1), (0.3, 11, 10, 1, 1)],
    ),
    "counts": Case(
        lambda: predictive("y ~ Binomial(n, p)", "p ~ Beta(a, b)", check=False),
        stats.betabinom.logpmf,
        [(3, 7, 0.5, 2), (0, 1, 1, 1), (250, 500, 3, 4), (8, 7, 1, 1)],
    ),
    "halves": Case(
        same("x ~ x (n - x)/4; x in 1..3; n = 4"),
        lambda x: math.log(x * (4 - x) / 10),
        [(1,), (2,)],
    ),
    "far_tail": Case(
        same("x ~ Truncated(Normal(m, 1), lower=0)"),
        lambda x, m: stats.truncnorm.logpdf(x, -m, np.inf, m),
        [(0.1, -60), (1, 2), (-1, 0)],
    ),
    "logistic": Case(same("x ~ Logistic(0, 1)"), stats.logistic.logpdf, [(0.3,), (800,), (-800,)]),
    "mixture": Case(
        same("x ~ 0.3 Normal(0, 1) + 0.7 Normal(4, 2)"),
        lambda x: special.logsumexp(stats.norm.logpdf(x, [0, 4], [1, 2]), b=[0.3, 0.7]),
        [(1,), (-200,)],
    ),
    "circle": Case(same("x ~ VonMises(0, k)"), stats.vonmises.logpdf, [(0.5, 2), (0.01, 900)]),
    "cases": Case(
        same("x ~ Triangular(lower=0, upper=3, mode=c)"),
        lambda x, c: stats.triang.logpdf(x, c / 3, 0, 3),
        [(0.5, 1), (2, 1), (4, 1)],
    ),
    "large_shape": Case(
        lambda: jeffreys("x ~ Gamma(a, b)", check=False),
        precisely(lambda a, b: mpmath.log(a * mpmath.psi(1, a) - 1) / 2 - mpmath.log(b)),
        [(0.01, 2), (9999, 1), (10001, 1), (1e16, 3)],
    ),
    "many_degrees": Case(
        lambda: jeffreys("x ~ StudentT(nu, 0, s)", check=False),
        precisely(lambda nu, s: student_root(nu) - mpmath.log(s)),
        [(3, 2), (39, 1), (41, 1), (1e7, 1)],
    ),
    "at_the_base": Case(
        lambda: pc_prior("y ~ Poisson(r)", "r = 1", rate=2, check=False),
        precisely(penalised_rate),
        [(0.4,), (0.9999,), (1.001,), (1.09,), (3,)],
    ),
    "sample": Case(
        lambda: posterior("y[i] ~ Cauchy(m, 1); i in 1..n", "m ~ 1", check=False),
        lambda m, y, n: -np.log1p((np.asarray(y) - m) ** 2).sum(),
        [(0.5, Y, 5), (1e9, [1e9 - 1, 1e9 + 2], 2)],
    ),
    "data": Case(
        lambda: posterior("y ~ Cauchy(m, 1)", "m ~ 1", data=MANY * 2, check=False),
        lambda m: -2 * np.log1p((np.array(MANY) - m) ** 2).sum(),
        [(0.5,), (-3,)],
    ),
    "largest": Case(
        lambda: posterior("y[i] ~ Uniform(0, t); i in 1..n", "t ~ 1/t; t > 0", check=False),
        lambda t, n, top: stats.pareto.logpdf(t, n, scale=top),
        [(3, 4, 2.5), (2, 4, 2.5)],
    ),
    "one_school": Case(
        lambda: conditional("theta[j]", SCHOOLS, check=False),
        one_school,
        [(0.4, Y, [1, 2, 3, 1, 2], 1, 2, j) for j in (1, 5)],
    ),
    "spread": Case(
        lambda: conditional("tau | y", SCHOOLS, check=False),
        spread_of_schools,
        [(0.4, Y, [1, 2, 3, 1, 2])],
    ),
    "spread_of_data": Case(
        lambda: conditional("tau | y", SCHOOLS, data={"y": Y, "s": [1, 2, 3, 1, 2]}, check=False),
        lambda tau: spread_of_schools(tau, Y, [1, 2, 3, 1, 2]),
        [(0.4,), (7,)],
    ),
    "selector": Case(
        lambda: conditional(
            "theta[j]",
            "y[i] ~ Normal(theta[g[i]], sigma); i in 1..n; theta[j] ~ Normal(0, 1); j in 1..J",
            check=False,
        ),
        one_group,
        [(0.4, Y, 2, j, [1, 2, 2, 3, 1]) for j in (1, 3)],
    ),
    "two_indices": Case(
        lambda: conditional(
            "u",
            "y[i, j] ~ Normal(theta[j], precision=u); i in 1..n; j in 1..J; u ~ Gamma(2, 3)",
            check=False,
        ),
        lambda u, y, t: stats.gamma.logpdf(
            u, 2 + y.size / 2, 0, 1 / (3 + ((y - t) ** 2).sum() / 2)
        ),
        [(0.7, X, [0.5, -1]), (0.7, ROWS[:, :1], [2])],
    ),
    "logistic_prior": Case(
        lambda: jeffreys(LOGISTIC, check=False), logistic_root, [([0.3, -1], X), ([0, 3], X)]
    ),
    "logistic_posterior": Case(
        lambda: posterior(LOGISTIC, "jeffreys", data={"x": X, "y": [1, 0, 0, 1, 1]}, check=False),
        logistic_posterior,
        [([0.3, -1],), ([45, 1],)],
    ),
    "regression": Case(
        lambda: posterior(
            "y ~ Normal(X beta, sigma); X in R^(n x k)", "(beta, sigma) ~ 1/sigma", check=False
        ),
        regression,
        [([0.3, 1], 0.5, Y, X)],
    ),
    "covariance": Case(
        lambda: posterior(
            "y[i] ~ MultivariateNormal(m, S); m in R^k; i in 1..n",
            "S ~ InverseWishart(nu, V)",
            check=False,
        ),
        lambda s, y, m, nu, v: (
            stats.invwishart.logpdf(s, nu + 3, v + (y - m).T @ (y - m)) if s[0, 0] > 0 else NONE
        ),
        [(V * 2, ROWS, [1, 0], 4, V), (-V, ROWS, [1, 0], 4, V)],
    ),
    "simplex": Case(
        lambda: posterior("y ~ Multinomial(n, p); p in R^K", "p ~ Dirichlet(a)", check=False),
        lambda p, y, n, a: stats.dirichlet.logpdf(p, np.add(a, y)) if sum(p) == 1 else NONE,
        [
            ([0.25, 0.25, 0.5], [1, 0, 4], 5, [1, 2, 0.5]),
            ([0.5, 0.5, 0.5], [1, 0, 4], 5, [1, 1, 1]),
        ],
    ),
}


@cache
def derived(name):
    return CASES[name].derive()
