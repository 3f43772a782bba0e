"""What a check found."""

from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["passed", "failed", "inconclusive"]


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    digits: int | None = None  # of agreement, at the worst point; None where no digits are compared
    points: int = 0
    detail: str = ""  # the point and both values, or why nothing could be said
    subject: Any = None  # the step, until a report names it in words


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]

    @property
    def verdict(self) -> Verdict:
        verdicts = {finding.verdict for finding in self.findings}
        if "failed" in verdicts:
            return "failed"
        return "passed" if verdicts == {"passed"} else "inconclusive"

    @property
    def passed(self) -> bool:
        """True only if every step passed. Inconclusive is not a pass."""
        return self.verdict == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def lines(self, only_problems: bool = False) -> list[str]:
        found = []
        for f in self.findings:
            if f.verdict != "passed" or not only_problems:
                digits = f"{f.digits} digits" if f.digits is not None else ""
                if not digits and f.points > 1:
                    digits = f"{f.points} points"
                found.append(
                    f"{f.verdict:13}{digits:11}{f.subject}"
                    + (f"\n{'':24}{f.detail}" if f.detail else "")
                )
        return found

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__
