"""A call and the right readings of its result. Both are source text, so what prints is what ran."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, SupportsFloat

from hunting.judge import Density

TOLERANCE = 1e-6
# A relative tolerance says nothing at 0, nor where a float has lost its digits.
ZERO = 1e-15
UNDERFLOW = 1e-300


@dataclass(frozen=True)
class Probe:
    """`code` reads a number from the derivation `d`, with the functions of `hunting.reading`."""

    code: str
    expected: float
    size: float = 0.0  # of the terms, for a value in which they may cancel

    def accepts(self, got: float) -> bool:
        allowed = max(TOLERANCE * abs(self.expected), TOLERANCE * self.size, UNDERFLOW)
        if self.expected == 0:
            allowed = max(allowed, ZERO)
        return abs(got - self.expected) <= allowed


@dataclass(frozen=True)
class Question:
    call: str
    probes: list[Probe] = field(default_factory=list)
    raises: str | None = None  # the name of the error, where that is the right answer

    def script(self) -> str:
        """Runs with benchmarks/ on the path."""
        lines = ["from symprior import *", "from hunting.reading import *", f"d = {self.call}"]
        if self.raises:
            lines[-1] += f"  # must raise {self.raises}"
        for probe in self.probes:
            lines.append(f"print({probe.code})  # {probe.expected!r}")
        return "\n".join(lines)


def keywords(values: dict[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in values.items()]


def source(function: str, words: list[str]) -> str:
    return f"{function}({', '.join(words)})"


def call(verb: str, *texts: str, **options: Any) -> str:
    return source(verb, [*map(repr, texts), *keywords(options)])


def value(expected: SupportsFloat, /, **point: float) -> Probe:
    return Probe(source("at", ["d", *keywords(point)]), float(expected))


def ratio(expected: SupportsFloat, point: dict[str, float], base: dict[str, float]) -> Probe:
    """For a result that is only defined up to a constant."""
    return Probe(f"{value(0, **point).code} / {value(0, **base).code}", float(expected))


def truth(expected: bool, /, **point: float) -> Probe:
    return Probe(source("holds", ["d", *keywords(point)]), float(expected))


def mean(expected: SupportsFloat, size: float = 0.0) -> Probe:
    return Probe("d.distribution.mean()", float(expected), size)


def evidence(expected: SupportsFloat) -> Probe:
    return Probe("quantity(d, 'marginal likelihood')", float(expected))


def posterior_probes(joint: Density, name: str, points: Iterable[float]) -> list[Probe]:
    """`joint` is the prior times the likelihood, with their constants."""
    probes = [value(joint.pdf(point), **{name: point}) for point in points]
    probes.append(evidence(joint.mass))
    probes.append(mean(joint.expect(lambda x: x), size=joint.expect(abs, kinks=[0])))
    return probes
