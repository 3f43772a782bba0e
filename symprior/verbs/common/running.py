"""Runs a verb: the time limit, and the default check."""

import time
from collections.abc import Callable

from symprior.checking.report import Report
from symprior.checking.steps import QUICK
from symprior.core import limits
from symprior.core.errors import CheckError, TimeLimitError, UndecidedError, guarded
from symprior.results.derivation import Derivation

_UNCHECKED = "check=False (or --no-check) shows it unconfirmed."
_LEAST_SECONDS = 0.01  # for the check, as a time limit must be positive


@guarded
def run(derive: Callable[[], Derivation], timeout: float | None, check: bool) -> Derivation:
    """Derive a result and check it, both within the one time limit."""
    spent = 0.0

    def timed() -> Derivation:
        nonlocal spent
        started = time.monotonic()
        try:
            return derive()
        finally:
            spent = time.monotonic() - started

    derivation = limits.within(timeout, timed)
    if check:
        _require_confirmed(derivation, timeout, spent)
    return derivation


def _require_confirmed(derivation: Derivation, timeout: float | None, spent: float) -> None:
    """`.result` and `.lambdify()` can carry no warning, so a doubtful result is withheld."""
    left = None if timeout is None else max(timeout - spent, _LEAST_SECONDS)
    try:
        findings = limits.within(left, lambda: derivation.findings(QUICK))
    except TimeLimitError:
        raise TimeLimitError(
            f"A result was found, but not checked within {timeout:g} s, so it is withheld. Raise "
            f"the timeout. {_UNCHECKED}"
        ) from None
    except UndecidedError as error:
        words = f"The result could not be checked, so it is withheld. {_UNCHECKED}\n{error}"
        raise UndecidedError(words) from error.__cause__
    report = derivation.report = Report(tuple(findings))
    problems = Report(tuple(f for f in findings if f.verdict == report.verdict))
    if report.failed:
        raise CheckError(
            f"The derivation failed its numerical check, so it is withheld.\n{problems}"
        )
    if not report.passed:
        raise UndecidedError(
            f"The check could not confirm the result, so it is withheld. {_UNCHECKED}\n{problems}"
        )
