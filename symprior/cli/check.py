"""`symprior check`: runs derivation files, and verifies every step and claim."""

import os
import re
import runpy
import signal
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import click

from symprior import derivations
from symprior.core.errors import CheckError, SympriorError
from symprior.results.derivation import Derivation

BUNDLED = Path(derivations.__file__).parent


def files_in(folder: Path) -> list[Path]:
    return sorted(
        p
        for p in folder.rglob("*.py")
        if not any(part.startswith(("_", ".")) for part in p.relative_to(folder).parts)
    )


def derivations_in(path: Path) -> Iterator[tuple[Derivation, Any]]:
    """Each derivation that the file's `derive` yields, with its claim or None."""
    with _importing_from(path.resolve().parent):
        derive = runpy.run_path(str(path)).get("derive")
        found = derive() if derive else ()
        for item in [found] if isinstance(found, Derivation | tuple) and found else found or ():
            derivation, claim = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
            if not isinstance(derivation, Derivation):
                raise CheckError("derive() must yield derivations, or (derivation, claim) pairs.")
            yield derivation, claim


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Look in this folder first, as `python` does, and afterwards forget the user's modules.

    The next file that this process runs may have other modules of the same names.
    """
    search_path, loaded = list(sys.path), set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        added = [entry for entry in sys.path if entry not in search_path]
        folders = [str(folder), *added, os.getcwd()]
        new = set(sys.modules) - loaded
        own = {name for name in new if "." not in name and _was_found_in(folders, name)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]
        sys.path[:] = search_path


def _was_found_in(folders: list[str], name: str) -> bool:
    loaded = getattr(sys.modules[name], "__spec__", None)
    candidates = (PathFinder.find_spec(name, [folder]) for folder in folders)
    return loaded is not None and any(c and c.origin == loaded.origin for c in candidates)


def _files_to_check(path: Path) -> list[Path]:
    """In a folder, a module that cannot define `derive` is not run: it may need its package."""
    if not path.is_dir():
        return [path]
    return [p for p in files_in(path) if re.search(rb"derive|import\s*\*", p.read_bytes())]


def _check(path: Path) -> list[tuple[bool, str]]:
    """A verdict and its words for each derivation of a file."""
    results = []
    try:
        for derivation, claim in derivations_in(path):
            report = derivation.check()
            problems, verdict = report.lines(only_problems=True), report.verdict
            if derivation.counterexample is not None:
                problems, verdict = [*problems, derivation.text().splitlines()[-1]], "failed"
            if claim is not None and not (comparison := derivation.compare(claim)):
                problems, verdict = [*problems, f"The claim {claim} is {comparison}"], "failed"
            digits = min(
                (f.digits for f in report.findings[:-1] if f.digits is not None), default=None
            )
            extent = f"{len(report.findings)} checks" + (
                f", {digits} digits" if digits is not None else ""
            )
            results.append(
                (
                    verdict == "passed",
                    "\n    ".join(
                        [f"{verdict:13}{path.stem}: {derivation.heading} ({extent})", *problems]
                    ),
                )
            )
    except SympriorError as error:
        results.append((False, f"{'failed':13}{path.stem}: {error}"))
    except (Exception, SystemExit) as error:  # the user's own file may raise anything
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == str(path)
        ]
        results.append(
            (
                False,
                f"{'failed':13}{path}{f':{lines[-1]}' if lines else ''}: {type(error).__name__}: "
                f"{error}",
            )
        )
    return results


def check_files(paths: tuple[Path, ...]) -> None:
    files = [file for path in paths or (BUNDLED,) for file in _files_to_check(path)]
    results: list[tuple[bool, str]] = []
    workers = max(1, min(len(files), os.cpu_count() or 1))
    with ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    ) as pool:
        outcomes = pool.map(_check, files)
        with click.progressbar(
            outcomes, len(files), "Checking", file=sys.stderr, hidden=not sys.stderr.isatty()
        ) as bar:
            for path, found in zip(files, bar, strict=True):
                results += found or (
                    [(False, f"{'failed':13}{path}: it has no derive() that yields a derivation.")]
                    if path in paths
                    else []
                )
    for _, words in results:
        click.echo(words)
    failed = sum(not passed for passed, _ in results)
    if failed or not results:
        raise CheckError(
            f"{failed} of {len(results)} derivations did not pass."
            if results
            else "No derivation was found. A file needs a function derive() that yields them."
        )
    click.echo(f"All {len(results)} derivations passed.")
