"""Models with matrices: the time of each derivation, and a posterior's numbers beside NumPy's.

Derivations are timed in CPU seconds, in a warm process, with the check on. For the numbers, the
posterior of the coefficients is derived once. Then `given` takes the arrays, and the mean and the
covariance are read: the best of five runs, alternating with `numpy.linalg.lstsq`. Memory is the
peak that `tracemalloc` sees beyond the data. Errors are relative, in the Euclidean norm, against
the normal equations in 80 digits.
"""

import time
import tracemalloc
from collections.abc import Callable
from statistics import median

import mpmath
import numpy as np

from symprior import conditional, expect, fisher, gibbs, jeffreys, posterior, predictive

LINEAR = "y ~ Normal(X beta, sigma); X in R^(n x k); beta in R^k"
FLAT = "(beta, sigma) ~ 1/sigma"
CONJUGATE = "beta ~ MultivariateNormal(m0, sigma^2 V0); sigma^2 ~ InverseGamma(a, b)"
ROWS = "x[i] in R^k; beta in R^k; i in 1..n"
SAMPLE = "y[i] ~ MultivariateNormal(mu, Sigma); mu in R^k; i in 1..n"
NIW = "mu ~ MultivariateNormal(m0, Sigma/kappa0); Sigma ~ InverseWishart(nu0, S0)"
COUNTS = "y ~ Multinomial(n, p); p in R^K"
LINE = "y[i] ~ Normal(a + b x[i], sigma); i in 1..n"
DERIVATIONS = [
    (jeffreys, LINEAR),
    (jeffreys, f"y[i] ~ Bernoulli(expit(x[i]' beta)); {ROWS}"),
    (fisher, f"y[i] ~ Bernoulli(Phi(x[i]' beta)); {ROWS}"),
    (fisher, f"y[i] ~ Poisson(exp(x[i]' beta)); {ROWS}"),
    (jeffreys, SAMPLE),
    (jeffreys, COUNTS),
    (posterior, LINEAR, FLAT),
    (posterior, LINEAR, "beta ~ Normal(0, tau)"),
    (posterior, LINEAR, "beta ~ MultivariateNormal(0, g sigma^2 (X'X)^-1); sigma ~ 1/sigma"),
    (posterior, LINEAR, CONJUGATE),
    (posterior, LINE, "(a, b, sigma) ~ 1/sigma"),
    (posterior, SAMPLE, NIW),
    (posterior, COUNTS, "p ~ Dirichlet(a)"),
    (predictive, f"y[i] ~ Normal(x[i]' beta, sigma); {ROWS}", FLAT),
    (predictive, SAMPLE, NIW),
    (lambda model: gibbs(model, observed="y"), f"{LINEAR}; {FLAT}"),
    (expect, "Var(x'A x); A in R^(k x k)", "x ~ MultivariateNormal(m, V); m in R^k"),
]


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def time_derivations() -> None:
    posterior("z ~ Normal(Z u, s); Z in R^(n x k)", "(u, s) ~ 1/s^2")
    times = [
        seconds(lambda verb=verb, texts=texts: verb(*texts), time.process_time)
        for verb, *texts in DERIVATIONS
    ]
    print(f"{len(times)} derivations: median {median(times):.2f} s, worst {max(times):.2f} s")


def time_numbers(law, rows: int, columns: int = 50) -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X @ rng.normal(size=columns) + rng.normal(size=rows)

    def moments() -> object:
        fitted = law.given(X=X, y=y)
        return fitted.mean(), fitted.var()

    pairs = [(seconds(moments), seconds(lambda: np.linalg.lstsq(X, y))) for _ in range(5)]
    own, peer = np.min(pairs, axis=0)
    tracemalloc.start()
    moments()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(
        f"n = {rows}, k = {columns}: {own:.3f} s, lstsq {peer:.3f} s, ratio {own / peer:.2f}, "
        f"memory {peak / 1e6:.0f} MB = {peak / X.nbytes:.1f} designs"
    )


def measure_errors(law, rows: int = 20, columns: int = 5) -> None:
    errors = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        left, _ = np.linalg.qr(rng.normal(size=(rows, columns)))
        right, _ = np.linalg.qr(rng.normal(size=(columns, columns)))
        X = left * np.logspace(0, -8, columns) @ right
        y = X @ rng.normal(size=columns) + 1e-8 * rng.normal(size=rows)
        with mpmath.workdps(80):
            design, response = mpmath.matrix(X.tolist()), mpmath.matrix(y.tolist())
            inverse = (design.T * design) ** -1
            mean = inverse * design.T * response
            covariance = mpmath.norm(response - design * mean) ** 2 / (rows - columns - 2) * inverse
        fitted = law.given(X=X, y=y)
        found = [
            (fitted.mean(), mean),
            (np.linalg.lstsq(X, y)[0], mean),
            (fitted.var(), covariance),
        ]
        errors.append([_error(value, exact) for value, exact in found])
    for name, each in zip(("mean", "lstsq", "covariance"), np.transpose(errors), strict=True):
        print(f"condition 1e8, {name}: median error {np.median(each):.1e}, worst {max(each):.1e}")


def _error(value: np.ndarray, exact: mpmath.matrix) -> float:
    rounded = np.array(exact.tolist(), dtype=float).reshape(value.shape)
    return float(np.linalg.norm(value - rounded) / np.linalg.norm(rounded))


if __name__ == "__main__":
    coefficients = conditional("beta | y", f"{LINEAR}; {FLAT}").distribution
    for size in (10_000, 100_000):
        time_numbers(coefficients, size)
    measure_errors(coefficients)
    time_derivations()
