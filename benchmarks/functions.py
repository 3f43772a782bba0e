"""Lambdified densities beside scipy.stats, on a million ordinary points.

    python benchmarks/functions.py

Times are the best of five. Errors are the worst against mpmath, on 300 of the points.
"""

import time
from collections.abc import Callable
from typing import Any

import mpmath as mp
import numpy as np
from scipy import stats

import symprior

N = 10**6
rng = np.random.default_rng(0)
mp.mp.dps = 40

# name → (the model, the points, its parameters, SciPy's function, mpmath's)
CASES: dict[str, tuple[Any, ...]] = {
    "beta-binomial": ("BetaBinomial(n, a, b)", rng.integers(0, 101, N), (100, 2.5, 7.5),
        stats.betabinom.pmf,
                      lambda x, n, a, b: mp.binomial(n, x) * mp.beta(a + x, b + n - x) / mp.beta(a,
                          b)),
    "beta": ("Beta(a, b)", rng.uniform(0.001, 0.999, N), (2.5, 7.5), stats.beta.pdf,
             lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)),
    "gamma": ("Gamma(a, scale=s)", rng.gamma(2.5, 1.5, N), (2.5, 1.5), lambda x, a,
        s: stats.gamma.pdf(x, a, scale=s),
              lambda x, a, s: (x / s) ** a * mp.exp(-x / s) / (x * mp.gamma(a))),
    "Student-t": ("StudentT(v)", rng.standard_t(4.5, N), (4.5,), stats.t.pdf,
                  lambda x, v: (1 + x * x / v) ** (-(v + 1) / 2) / (mp.sqrt(v) * mp.beta(0.5,
                      v / 2))),
}  # fmt: skip


def best_time(function: Callable[..., Any], *arguments: Any) -> float:
    times = []
    for _ in range(5):
        started = time.process_time()
        function(*arguments)
        times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    for name, (model, points, parameters, peer, exact) in CASES.items():
        ours = symprior.transform(f"z ~ {model}", "x = z").lambdify()
        truth = [exact(*map(mp.mpf, (float(x), *parameters))) for x in points[:300]]
        cells = []
        for function in (ours, peer):
            error = max(
                abs(got / want - 1)
                for got, want in zip(function(points[:300], *parameters), truth, strict=True)
            )
            cells.append(
                f"{1000 * best_time(function, points, *parameters):5.0f} ms, error "
                f"{float(error):.0e}"
            )
        print(f"{name:14} symprior {cells[0]}    SciPy {cells[1]}")


if __name__ == "__main__":
    main()
