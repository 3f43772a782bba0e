"""Fitting a beta to two quantiles: symprior beside beta.select of R's LearnBayes.

    apt-get install r-cran-learnbayes
    python benchmarks/elicitation.py

The error is the worst miss of a stated probability, relative to its smaller tail. Times are
medians of 5 alternating rounds of 20 calls, in a warm process, with check=False.
"""

import statistics
import subprocess
import time

from scipy import stats

import symprior

BELIEFS = {
    "ordinary": ((0.1, 0.5), (0.25, 0.9)),
    "small": ((0.01, 0.5), (0.03, 0.9)),
    "rare": ((1e-4, 0.5), (1e-3, 0.9)),
    "tiny": ((1e-8, 0.5), (1e-7, 0.9)),
    "near 1": ((0.99, 0.5), (0.999, 0.9)),
    "U-shaped": ((0.02, 0.25), (0.98, 0.75)),
    "a + b = 1e5": ((0.499, 0.5), (0.501, 0.9)),
    "a + b = 1e6": ((0.3, 0.5), (0.3006, 0.9)),
}
Quantiles = tuple[tuple[float, float], ...]


def with_symprior(quantiles: Quantiles, round_: int) -> list[float]:
    times = []
    for k in reversed(range(20 * round_, 20 * round_ + 20)):  # new numbers, so no cache can help
        text = "; ".join(f"P(p < {x * (1 - k * 1e-6):.12g}) = {q}" for x, q in quantiles)
        started = time.perf_counter()
        law = symprior.elicit("p ~ Beta(a, b)", text, check=False).distribution
        times.append(time.perf_counter() - started)
    return [*map(float, law.params.values()), statistics.median(times)]


def with_learnbayes(quantiles: Quantiles) -> list[float]:
    call = "LearnBayes::beta.select({})".format(
        ", ".join(f"list(x={x}, p={q})" for x, q in quantiles)
    )
    timed = f"{{t <- Sys.time(); {call}; as.numeric(Sys.time() - t, units='secs')}}"
    run = subprocess.run(
        ["Rscript", "-e", f"cat({call}, median(replicate(20, {timed})))"],
        capture_output=True,
        text=True,
    )
    return [float(word.replace("NA", "nan")) for word in run.stdout.split()]


def main() -> None:
    for name, quantiles in BELIEFS.items():
        cells = []
        rounds = [(with_symprior(quantiles, k), with_learnbayes(quantiles)) for k in range(5)]
        for runs in zip(*rounds, strict=True):
            found = runs[0] and [*runs[0][:2], statistics.median(run[2] for run in runs)]
            errors = (
                [abs(stats.beta(*found[:2]).cdf(x) - q) / min(q, 1 - q) for x, q in quantiles]
                if found
                else []
            )
            cells.append(
                f"{1000 * found[2]:6.1f} ms, error {max(errors):.0e}"
                if errors and max(errors) >= 0
                else f"{'fails':>22}"
            )
        print(f"{name:13} symprior {cells[0]}    LearnBayes {cells[1]}")


if __name__ == "__main__":
    main()
