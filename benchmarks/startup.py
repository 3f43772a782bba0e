"""The README's first command, beside `python -c "import sympy"`.

    python benchmarks/startup.py

The two take turns, each in a new process. The times are medians of the time that a user waits. Run
it where the package is installed as in the README, so that its bytecode is already compiled.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 31
COMMANDS = {
    "import sympy": [sys.executable, "-c", "import sympy"],
    "symprior jeffreys": [
        Path(sys.executable).with_name("symprior"),
        "jeffreys",
        "y ~ Bernoulli(p)",
    ],
}


def seconds_of(command: list) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    rounds = [[seconds_of(command) for command in COMMANDS.values()] for _ in range(ROUNDS)]
    for name, times in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
        print(f"{name:20}{statistics.median(times):.2f} s")
    print(f"{'ratio':20}{statistics.median(ours / peer for peer, ours in rounds):.2f}")


if __name__ == "__main__":
    main()
