"""Hunts for wrong answers: seeded models of the kinds that break engines, and a separate judge.

    python benchmarks/hunt.py [COUNT] [FIRST SEED] [--kind KIND] [--processes N] [--show]

A model is one call, whose result is read at several points, and it gets the worst verdict of
those. The exit status is 1 if a model is wrong or crashes, or if the judge cannot settle one.
"""

import argparse
import sys
from collections import Counter, defaultdict
from functools import partial
from multiprocessing import Pool

from hunting.kinds import KINDS, generate, kind_of
from hunting.verdicts import FAULTS, SECONDS, VERDICTS, Outcome, examine


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("count", type=int, nargs="?", default=1000, help="number of models")
    parser.add_argument("first", type=int, nargs="?", default=0, help="first seed")
    parser.add_argument("--kind", choices=KINDS, help="give every seed this kind of model")
    parser.add_argument("--processes", type=int, help="default: one for each core")
    parser.add_argument(
        "--timeout", type=float, default=SECONDS, help="seconds for a call, and for reading it"
    )
    parser.add_argument(
        "--show", action="store_true", help="print each model as a script, and run nothing"
    )
    return parser.parse_args()


def print_row(title: str, outcomes: list[Outcome]) -> None:
    counts = Counter(outcome.verdict for outcome in outcomes)
    cells = "".join(f"{counts[verdict]:10}" for verdict in VERDICTS)
    seconds = sum(outcome.seconds for outcome in outcomes)
    print(f"{title:12}{len(outcomes):7}{cells}{seconds:10.0f}")


def print_tally(outcomes: list[Outcome]) -> None:
    by_kind = defaultdict(list)
    for outcome in outcomes:
        by_kind[outcome.kind].append(outcome)
    headings = "".join(f"{heading:>10}" for heading in (*VERDICTS, "CPU s"))
    print(f"\n{'kind':12}{'models':>7}{headings}")
    for kind in KINDS:
        if kind in by_kind:
            print_row(kind, by_kind[kind])
    print_row("all", outcomes)


def examine_model(model: tuple[str, int], seconds: float) -> Outcome:
    kind, seed = model
    return examine(kind, seed, seconds)


def main() -> int:
    arguments = read_arguments()
    seeds = range(arguments.first, arguments.first + arguments.count)
    models = [(arguments.kind or kind_of(seed), seed) for seed in seeds]
    if arguments.show:
        for kind, seed in models:
            print(f"# {kind} {seed}\n{generate(kind, seed).script()}\n")
        return 0
    outcomes = []
    # Workers are renewed because SymPy's caches only grow.
    with Pool(arguments.processes, maxtasksperchild=100) as pool:
        work = partial(examine_model, seconds=arguments.timeout)
        for outcome in pool.imap_unordered(work, models):
            outcomes.append(outcome)
            if outcome.verdict != "right":
                print(outcome, flush=True)
    print_tally(outcomes)
    return int(any(outcome.verdict in FAULTS for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
