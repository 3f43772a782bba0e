"""The README's first command, beside `python -c "import sympy"`.

    python benchmarks/startup.py

The two take turns, each in a new process. The times are medians of CPU time.
"""

import resource
import statistics
import subprocess
import sys

ROUNDS = 21
COMMANDS = {
    "import sympy": ["-c", "import sympy"],
    "symprior jeffreys": ["-m", "symprior", "jeffreys", "y ~ Bernoulli(p)"],
}


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(arguments: list[str]) -> float:
    before = spent()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return spent() - before


def main() -> None:
    rounds = [[seconds_of(arguments) for arguments in COMMANDS.values()] for _ in range(ROUNDS)]
    for name, times in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
        print(f"{name:20}{statistics.median(times):.2f} s")
    print(f"{'ratio':20}{statistics.median(ours / peer for peer, ours in rounds):.2f}")


if __name__ == "__main__":
    main()
