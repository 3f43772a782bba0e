"""Puts a question to symprior, within a time limit, and gives the answer a verdict."""

import signal
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import symprior
from hunting import reading
from hunting.judge import JudgeError
from hunting.kinds import generate
from hunting.question import Probe, Question

SECONDS = 15.0
# From best to worst. "slow" is stopped by the hunt; "unjudged" is a fault of the judge.
VERDICTS = ("right", "refused", "slow", "unjudged", "crashed", "wrong")
FAULTS = ("unjudged", "crashed", "wrong")

Finding = tuple[str, str]  # a verdict and its reason


@dataclass(frozen=True)
class Outcome:
    kind: str
    seed: int
    verdict: str
    call: str
    reason: str
    seconds: float

    def __str__(self) -> str:
        heading = f"{self.verdict:9}{self.kind} {self.seed}"
        return f"{heading}: {shorten(self.call)}\n         {shorten(self.reason)}"


def shorten(text: str, length: int = 240) -> str:
    line = " ".join(text.split())
    if len(line) > length:
        return line[:length] + " ..."
    return line


class OutOfTime(BaseException):
    """Not an Exception, so that no handler in the product swallows it."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1.0)  # repeats, should a bare except catch it
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def namespace(seconds: float) -> dict[str, Any]:
    names = {name: getattr(reading, name) for name in reading.__all__}
    for name in symprior.__all__:
        if name.islower():
            names[name] = partial(getattr(symprior, name), timeout=seconds)
    return names


def finding_of_error(error: Exception, place: str) -> Finding:
    reason = f"{place} raised {type(error).__name__}: {error}"
    if isinstance(error, symprior.UndecidedError | symprior.CheckError):
        return "refused", reason
    if isinstance(error, symprior.SympriorError):
        return "wrong", reason  # any other error says something false about the model
    return "crashed", reason


def finding_of_probe(probe: Probe, names: dict[str, Any]) -> Finding:
    try:
        got = float(eval(probe.code, names))
    except Exception as error:
        return finding_of_error(error, probe.code)
    verdict = "right" if probe.accepts(got) else "wrong"
    return verdict, f"{probe.code} is {got!r} for {probe.expected!r}"


def ask(question: Question, seconds: float = SECONDS) -> Finding:
    """The worst finding on a question."""
    names = namespace(seconds)
    try:
        with cpu_limit(2 * seconds):  # the product's own limit should come first
            names["d"] = eval(question.call, names)
    except OutOfTime:
        return "slow", "the call outlasted twice its timeout"
    except Exception as error:
        if question.raises in [parent.__name__ for parent in type(error).__mro__]:
            return "right", f"raised {question.raises}"
        return finding_of_error(error, "the call")
    if question.raises:
        return "wrong", f"the call did not raise {question.raises}"
    findings = []
    try:
        with cpu_limit(seconds):
            for probe in question.probes:
                findings.append(finding_of_probe(probe, names))
    except OutOfTime:
        findings.append(("slow", f"reading the result took more than {seconds:g} s"))
    return max(findings, key=lambda finding: VERDICTS.index(finding[0]))


def examine(kind: str, seed: int, seconds: float = SECONDS) -> Outcome:
    start = time.process_time()
    try:
        question = generate(kind, seed)
    except JudgeError as error:
        return Outcome(kind, seed, "unjudged", "", str(error), time.process_time() - start)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        verdict, reason = ask(question, seconds)
    return Outcome(kind, seed, verdict, question.call, reason, time.process_time() - start)
