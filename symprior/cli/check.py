"""`symprior check`: runs derivation files, and verifies every step and claim."""

import os
import re
import signal
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import click

from symprior.checking.report import Report, Verdict
from symprior.cli.derivation_files import BUNDLED, derivations_in, files_in
from symprior.core.errors import CheckError, SympriorError
from symprior.results.derivation import Derivation


class _Outcome(NamedTuple):
    verdict: Verdict
    words: str


def check_files(paths: tuple[Path, ...]) -> None:
    files = [file for path in paths or (BUNDLED,) for file in _files_to_check(path)]
    outcomes = []
    for path, own in zip(files, _check_in_parallel(files), strict=True):
        outcomes += own
        if not own and path in paths:
            words = f"{path}: it has no derive() that yields a derivation."
            outcomes.append(_Outcome("failed", words))
    if not outcomes:
        raise CheckError(
            "No derivation was found. A file needs a function derive() that yields them."
        )
    for outcome in outcomes:
        click.echo(f"{outcome.verdict:13}{outcome.words}")
    failed = sum(outcome.verdict != "passed" for outcome in outcomes)
    if failed:
        raise CheckError(f"{failed} of {len(outcomes)} derivations did not pass.")
    click.echo(f"All {len(outcomes)} derivations passed.")


def _files_to_check(path: Path) -> list[Path]:
    """In a folder, a module that cannot define `derive` is not run: it may need its package."""
    if not path.is_dir():
        return [path]
    return [p for p in files_in(path) if re.search(rb"derive|import\s*\*", p.read_bytes())]


def _check_in_parallel(files: list[Path]) -> list[list[_Outcome]]:
    workers = max(1, min(len(files), os.cpu_count() or 1))
    # At an interrupt the workers end at once, and print no traceback.
    with ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    ) as pool:
        each_file = pool.map(_check_file, files)
        with click.progressbar(
            each_file, len(files), "Checking", file=sys.stderr, hidden=not sys.stderr.isatty()
        ) as bar:
            return list(bar)


def _check_file(path: Path) -> list[_Outcome]:
    """An outcome for each derivation, and one for any error that stops the file."""
    outcomes = []
    try:
        for derivation, claim in derivations_in(path):
            outcomes.append(_check(derivation, claim, path.stem))
    except SympriorError as error:
        outcomes.append(_Outcome("failed", f"{path.stem}: {error}"))
    except (Exception, SystemExit) as error:  # the user's own file may raise anything
        words = f"{_place_of(error, path)}: {type(error).__name__}: {error}"
        outcomes.append(_Outcome("failed", words))
    return outcomes


def _check(derivation: Derivation, claim: Any, name: str) -> _Outcome:
    report = derivation.check()
    verdict = report.verdict
    problems = report.lines(only_problems=True)
    if derivation.counterexample is not None:
        verdict = "failed"
        problems.append(derivation.conclusion)
    if claim is not None:
        comparison = derivation.compare(claim)
        if not comparison:
            verdict = "failed"
            problems.append(f"The claim {claim} is {comparison}")
    heading = f"{name}: {derivation.heading} ({_extent(report)})"
    return _Outcome(verdict, "\n    ".join([heading, *problems]))


def _extent(report: Report) -> str:
    """The last finding is of the lambdified function, which has only the digits of a float."""
    checks = f"{len(report.findings)} checks"
    digits = [finding.digits for finding in report.findings[:-1] if finding.digits is not None]
    if not digits:
        return checks
    return f"{checks}, {min(digits)} digits"


def _place_of(error: BaseException, path: Path) -> str:
    """The file, with the last of its lines that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    if not lines:
        return str(path)
    return f"{path}:{lines[-1]}"
