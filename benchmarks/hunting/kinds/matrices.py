"""Regressions, multivariate normals and multinomials, against dense formulas in mpmath and SciPy.

The designs have columns in very different units, offsets, a single column, and too few rows.
"""

from random import Random
from typing import Any

import mpmath
import numpy as np
from scipy import special, stats

from hunting.question import Probe, Question, call, evidence, keywords, source

DESIGN = "X in R^(n x k); beta in R^k"
DIGITS = 80


def _array(rng: Random, *shape: int) -> np.ndarray:
    entries = [round(rng.uniform(-2, 2), 2) for _ in range(int(np.prod(shape)))]
    return np.reshape(entries, shape)


def _definite(rng: Random, size: int) -> np.ndarray:
    root = _array(rng, size, size)
    return np.round(root @ root.T + np.eye(size) / 2, 4)


def _design(rng: Random, rows: int, columns: int) -> np.ndarray:
    design = _array(rng, rows, columns) + rng.choice([0, 0, 1000])
    design[:, 0] = 1
    return design * [rng.choice([1, 1, 1e-6, 1e6]) for _ in range(columns)]


def _lists(values: dict[str, Any]) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in values.items()}


def _exact(array: Any) -> Any:
    return mpmath.matrix(np.asarray(array, float).tolist())


def _moments(law: str, mean: Any, covariance: Any) -> list[Probe]:
    probes = []
    for j in range(mean.rows):
        sd = float(mpmath.sqrt(covariance[j, j]))
        probes.append(Probe(f"{law}.mean()[{j}]", float(mean[j]), size=sd))
        probes.append(Probe(f"{law}.var()[{j}, {j}]", sd**2))
    return probes


def known_errors(rng: Random) -> Question:
    k = rng.randint(1, 4)
    n = rng.randint(max(1, k - 1), k + 4)
    X, y = _design(rng, n, k), _array(rng, n)
    V, s, P0, m0 = (
        _definite(rng, n),
        np.abs(_array(rng, n)) + 0.1,
        _definite(rng, k),
        _array(rng, k),
    )
    noise, values, errors = rng.choice(
        [
            ("Normal(X beta, 3)", {}, 9 * np.eye(n)),
            ("Normal(X beta, s); s in R^n", {"s": s}, np.diag(s**2)),
            ("MultivariateNormal(X beta, V)", {"V": V}, V),
            ("MultivariateNormal(X beta, precision=V)", {"V": V}, np.linalg.inv(V)),
        ]
    )
    prior, stated, centre, precision = rng.choice(
        [
            ("Flat", {}, np.zeros(k), np.zeros((k, k))),
            ("Normal(1, 2)", {}, np.ones(k), np.eye(k) / 4),
            ("MultivariateNormal(m0, precision=P0)", {"m0": m0, "P0": P0}, m0, P0),
        ]
    )
    data = _lists({"X": X, "y": y, **values, **stated})
    asked = call("posterior", f"y ~ {noise}; {DESIGN}", f"beta ~ {prior}", data=data)
    if prior == "Flat" and n < k:
        return Question(asked, raises="ImproperError")
    with mpmath.workdps(DIGITS):
        weighted = _exact(X).T * _exact(errors) ** -1
        covariance = (weighted * _exact(X) + _exact(precision)) ** -1
        mean = covariance * (weighted * _exact(y) + _exact(precision) * _exact(centre))
        probes = _moments("d.distribution", mean, covariance)
        if prior != "Flat":
            spread = _exact(errors) + _exact(X) * _exact(precision) ** -1 * _exact(X).T
            residual = _exact(y) - _exact(X) * _exact(centre)
            distance = (residual.T * spread**-1 * residual)[0]
            scale = mpmath.sqrt(mpmath.det(2 * mpmath.pi * spread))
            probes.append(evidence(mpmath.exp(-distance / 2) / scale))
    return Question(asked, probes)


def unknown_scale(rng: Random) -> Question:
    """Under σ^-a the coefficients, and a new observation, have n - k + a - 1 degrees of freedom."""
    k, a = rng.randint(1, 4), rng.choice([0, 1, 2, 3])
    n = k + rng.randint(0, 6)
    X, y = _design(rng, n + 1, k), _array(rng, n)
    X, new = X[:n], X[n]
    model = "y[i] ~ Normal(x[i]' beta, sigma); x[i] in R^k; beta in R^k; i in 1..n"
    verb = rng.choice(["posterior", "predictive"])
    asked = call(verb, model, f"(beta, sigma) ~ sigma^-{a}", data=_lists({"x": X, "y": y}))
    degrees = n - k + a - 1
    if degrees <= 0 or n == k:
        return Question(asked, raises="ImproperError")
    with mpmath.workdps(DIGITS):
        inverse = (_exact(X).T * _exact(X)) ** -1
        estimate = inverse * _exact(X).T * _exact(y)
        variance = mpmath.norm(_exact(y) - _exact(X) * estimate) ** 2 / degrees
        law = f"d.distribution.marginal('beta[{k}]')"
        centre, spread = estimate[k - 1], inverse[k - 1, k - 1]
        if verb == "predictive":
            law = source("d.distribution.given", keywords({"x_new": new.tolist()}))
            centre = (_exact(new).T * estimate)[0]
            spread = 1 + (_exact(new).T * inverse * _exact(new))[0]
        scale = mpmath.sqrt(variance * spread)
    places = {step: float(centre + step * scale) for step in (-3, 0.5)}
    return Question(
        asked, [Probe(f"{law}.cdf({x})", stats.t.cdf(t, degrees)) for t, x in places.items()]
    )


def normal_sample(rng: Random) -> Question:
    k, n = rng.randint(1, 4), rng.randint(1, 6)
    offset = rng.choice([0, 0, 1e5])
    y, m0, S0 = _array(rng, n, k) + offset, _array(rng, k) + offset, _definite(rng, k)
    kappa, nu = rng.choice([0.01, 1, 20]), k + rng.choice([-0.5, 2, 9])
    centred, apart = y - y.mean(axis=0), y.mean(axis=0) - m0
    scatter = S0 + centred.T @ centred + kappa * n / (kappa + n) * np.outer(apart, apart)
    centre = m0 + n / (kappa + n) * apart
    degrees = nu + n - k + 1
    model = "y[i] ~ MultivariateNormal(mu, Sigma); mu in R^k; i in 1..n"
    prior = "mu ~ MultivariateNormal(m0, Sigma/kappa); Sigma ~ InverseWishart(nu, S0)"
    data = _lists({"y": y, "m0": m0, "S0": S0, "kappa": kappa, "nu": nu})
    point, matrix = centre + _array(rng, k), _definite(rng, k)
    if rng.random() < 0.5:
        twin = stats.multivariate_t(centre, scatter * (1 + 1 / (kappa + n)) / degrees, df=degrees)
        probe = Probe(f"d.distribution.pdf({point.tolist()})", float(twin.pdf(point)))
        return Question(call("predictive", model, prior, data=data), [probe])
    of_mean = stats.multivariate_t(centre, scatter / (kappa + n) / degrees, df=degrees).pdf(point)
    of_matrix = stats.invwishart(nu + n, scatter).pdf(matrix)
    probes = [
        Probe(f"d.distribution.marginal('mu').pdf({point.tolist()})", float(of_mean)),
        Probe(f"d.distribution.marginal('Sigma').pdf({matrix.tolist()})", float(of_matrix)),
    ]
    return Question(call("posterior", model, prior, data=data), probes)


def linear_predictor(rng: Random) -> Question:
    k = rng.randint(1, 3)
    X, beta = _array(rng, k + rng.randint(1, 4), k), _array(rng, k) / 2
    eta = X @ beta
    cumulative = np.exp(eta)
    law, weights = rng.choice(
        [
            ("Bernoulli(expit(@))", stats.logistic.pdf(eta)),
            (
                "Binomial(5, Phi(@))",
                5 * stats.norm.pdf(eta) ** 2 / special.ndtr(eta) / special.ndtr(-eta),
            ),
            ("Bernoulli(1 - exp(-exp(@)))", cumulative**2 / np.expm1(cumulative)),
            ("Poisson(3 exp(@))", 3 * cumulative),
            ("Geometric(expit(@))", special.expit(-eta)),
            ("Cauchy(@, 2)", np.full(len(eta), 1 / 8)),
        ]
    )
    model = f"y ~ {law.replace('@', 'X beta')}; {DESIGN}"
    matrix = X.T @ (weights[:, None] * X)
    at = source("d.evaluate", keywords(_lists({"X": X, "beta": beta})))
    size = float(np.abs(matrix).max())
    probes = [Probe(f"{at}[{j}, 0]", matrix[j, 0], size) for j in range(k)]
    return Question(call("fisher", model), probes)


def classes(rng: Random) -> Question:
    size = rng.randint(2, 12)
    y = np.array([rng.choice([0, 0, 1, 4, 30]) for _ in range(size - 1)] + [1])
    a = np.array([rng.choice([0.1, 1, 2.5, 400]) for _ in range(size)])
    data = _lists({"y": y, "a": a})
    asked = call("posterior", "y ~ Multinomial(n, p); p in R^K", "p ~ Dirichlet(a)", data=data)
    twin = stats.dirichlet(a + y)
    probes = [
        evidence(stats.dirichlet_multinomial.pmf(y, a, y.sum())),
        Probe("d.distribution.mean()[0]", twin.mean()[0]),
        Probe("d.distribution.var()[0, 1]", twin.cov()[0, 1]),
    ]
    return Question(asked, probes)


def forms(rng: Random) -> Question:
    """A is not symmetric."""
    k = rng.randint(1, 4)
    m, V, A, c = _array(rng, k), _definite(rng, k), _array(rng, k, k), _array(rng, k)
    B = (A + A.T) / 2
    formula, expected = rng.choice(
        [
            ("x'A x + c'x", np.trace(A @ V) + m @ A @ m + c @ m),
            ("(x - c)'A(x + c)", np.trace(A @ V) + (m - c) @ A @ (m + c)),
            ("Var(x'A x + c'm)", 2 * np.trace(B @ V @ B @ V) + 4 * m @ B @ V @ B @ m),
            ("Cov(c'x, x'A x)", 2 * c @ V @ B @ m),
            ("(c'A x)^2", c @ A @ V @ A.T @ c + (c @ A @ m) ** 2),
        ]
    )
    asked = call("expect", f"{formula}; A in R^(k x k); c in R^k", "x ~ MVN(m, V); m in R^k")
    at = source("d.evaluate", keywords(_lists({"m": m, "V": V, "A": A, "c": c})))
    return Question(asked, [Probe(at, float(expected), size=1)])


RECIPES = [
    known_errors,
    known_errors,
    unknown_scale,
    normal_sample,
    linear_predictor,
    classes,
    forms,
]
