"""How the cost grows when the data, or a formula, is ten times the usual size.

python benchmarks/scaling.py
"""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

import symprior


def cost(work: Callable[[], Any], memory: bool) -> str:
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    if not memory:
        return f"{seconds:6.2f} s"
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:6.2f} s, {peak / 1e6:4.0f} MB"


def main() -> None:
    symprior.posterior("y ~ Normal(m, var=v)", "(m, v) ~ 1/v", data=[1, 2, 4])
    for n in (10**5, 10**6, 10**7):
        data = np.random.default_rng(0).normal(3, 2, n)
        print(
            f"normal posterior, {n:>8} observations",
            cost(
                lambda data=data: symprior.posterior(
                    "y ~ Normal(m, var=v)", "(m, v) ~ 1/v", data=data, timeout=None
                ),
                True,
            ),
        )
    for n in (4, 40):
        formula = " + ".join(f"x^({k})/{k}" for k in range(1, n + 1))
        print(
            f"expectation, {n:>2} terms",
            cost(lambda f=formula: symprior.expect(f, "x ~ Gamma(a, 1)"), False),
        )
        kernel = " ".join(f"({k} + x)^(-a/{k})" for k in range(1, n + 1))
        print(
            f"propriety, {n:>2} factors",
            cost(lambda k=kernel: symprior.propriety(f"x ~ {k}; x > 0; a > 0"), False),
        )


if __name__ == "__main__":
    main()
