"""Numbers from a posterior without a closed form, with its derivation and its check.

    python benchmarks/summaries.py

Times are CPU-seconds in a warm process. Each call has numbers of its own, so none is cached.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import integrate, optimize, stats

import symprior


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    found = work()
    return time.process_time() - started, found


def with_symprior(k: int) -> tuple[float, float]:
    model = f"p1 ~ Beta({k}, {102 - k}); p2 ~ Beta({k + 10}, {92 - k})"
    return symprior.transform(model, "d = p2 - p1").distribution.interval()


def with_scipy(k: int) -> tuple[float, float]:
    first, second = stats.beta(k, 102 - k), stats.beta(k + 10, 92 - k)

    def excess(d: float, level: float) -> float:
        return integrate.quad(lambda p: first.pdf(p) * second.cdf(p + d), 0, 1)[0] - level

    low, high = (optimize.brentq(excess, -1, 1, args=(level,)) for level in (0.025, 0.975))
    return low, high


def summary(likelihood: str, prior: str, data: Any) -> Any:
    return symprior.posterior(likelihood, prior, data=data, timeout=None).distribution.summary()


def logistic_data(rng: np.random.Generator, n: int) -> dict[str, Any]:
    x = rng.normal(size=n)
    return {"y": rng.binomial(1, 1 / (1 + np.exp(-0.5 - x))), "x": x}


POSTERIORS = {
    "Cauchy location": ("y ~ Cauchy(m, 1)", "m ~ N(0, 10)", lambda rng, n: rng.standard_cauchy(n)),
    "Weibull shape and scale": (
        "y ~ Weibull(shape=k, scale=s)",
        "k ~ LogNormal(0, 1); s ~ LogNormal(0, 1)",
        lambda rng, n: 2 * rng.weibull(1.5, n),
    ),
    "Cauchy location and scale": (
        "y ~ Cauchy(m, s)",
        "m ~ N(0, 10); s ~ HalfCauchy(1)",
        lambda rng, n: rng.standard_cauchy(n),
    ),
    "logistic regression": (
        "y ~ Bernoulli(expit(a + b x))",
        "a ~ N(0, 5); b ~ N(0, 5)",
        logistic_data,
    ),
}


def main() -> None:
    with_symprior(5)
    runs = [
        [seconds(partial(tool, k)) for tool in (with_symprior, with_scipy)] for k in range(9, 14)
    ]
    ours, theirs = (statistics.median(run[j][0] for run in runs) for j in (0, 1))
    apart = max(np.abs(np.subtract(run[0][1], run[1][1])).max() for run in runs)
    print(f"difference of betas: symprior {ours:.2f} s, SciPy {theirs:.2f} s, {apart:.0e} apart")
    rng = np.random.default_rng(0)
    for name, (likelihood, prior, draw) in POSTERIORS.items():
        times = [
            seconds(partial(summary, likelihood, prior, draw(rng, n)))[0]
            for n in (100, 1000, 10_000)
        ]
        print(f"{name:28}" + "".join(f"{each:8.2f} s" for each in times), flush=True)


if __name__ == "__main__":
    main()
