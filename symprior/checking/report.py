"""What a check found. The verdicts are spelled here alone, and code asks for them by name."""

from typing import Any, Literal

from symprior.core.records import record
from symprior.evaluation.points.draws import Values, describe

Verdict = Literal["passed", "failed", "inconclusive"]

NO_POINT = "No point meets the conditions."

# The widths of a report's first two columns.
_VERDICT = 13
_EXTENT = 11


@record
class Finding:
    """The outcome of one check."""

    verdict: Verdict
    digits: int | None = None  # of agreement, at the worst point; None where no digits are compared
    points: int = 0
    detail: str = ""  # the point and both values, or why nothing could be said
    subject: Any = None  # the step, until a report names it in words

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    @property
    def failed(self) -> bool:
        return self.verdict == "failed"

    @property
    def is_conclusive(self) -> bool:
        return self.passed or self.failed


def passed(points: int, digits: int | None = None) -> Finding:
    return Finding("passed", digits, points)


def failed(words: str, values: Values, points: int, digits: int | None = None) -> Finding:
    """`words` say what was seen at the point `values`, the last of so many."""
    return Finding("failed", digits, points, f"{words}{describe(values)}.")


def inconclusive(detail: str = "") -> Finding:
    return Finding("inconclusive", detail=detail)


def no_value(cause: Exception, values: Values) -> str:
    """Why a point could not be used."""
    return f"No value: {cause}{describe(values)}."


@record
class Report:
    """The findings of a numerical check. It is true only if they all passed.

    `Derivation.check` returns one, and `Derivation.report` is the latest. It prints a line for
    each finding.

    Attributes
    ----------
    findings : tuple of Finding
        One for each step, each definition and each quadrature that was checked. A finding has a
        ``subject``, a ``verdict``, the number of ``points`` tried, the ``digits`` of agreement at
        the worst of them, and a ``detail`` that says what went wrong.

    Examples
    --------
    >>> from symprior import expect
    >>> mean = expect("p", "p ~ Beta(2, 3)")
    >>> mean.result
    2/5
    >>> report = mean.check()
    >>> report.verdict, report.passed
    ('passed', True)
    >>> report.lines(only_problems=True)
    []
    """

    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        """True only if there are findings, and each passed. Inconclusive is not a pass."""
        return bool(self.findings) and all(finding.passed for finding in self.findings)

    @property
    def failed(self) -> bool:
        """Whether some point showed a fault."""
        return any(finding.failed for finding in self.findings)

    @property
    def verdict(self) -> Verdict:
        """One of "passed", "failed" and "inconclusive"."""
        if self.failed:
            return "failed"
        if self.passed:
            return "passed"
        return "inconclusive"

    def __bool__(self) -> bool:
        return self.passed

    def lines(self, only_problems: bool = False) -> list[str]:
        """The findings in words.

        Parameters
        ----------
        only_problems : bool, optional
            Whether to leave out those that passed.

        Returns
        -------
        list of str
            One for each finding, with its detail, if it has one, on a second line.
        """
        return [_line(f) for f in self.findings if not (only_problems and f.passed)]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__


def _line(finding: Finding) -> str:
    line = f"{finding.verdict:{_VERDICT}}{_extent(finding):{_EXTENT}}{finding.subject}"
    if finding.detail:
        line += "\n" + " " * (_VERDICT + _EXTENT) + finding.detail
    return line


def _extent(finding: Finding) -> str:
    if finding.digits is not None:
        return f"{finding.digits} digits"
    if finding.points > 1:
        return f"{finding.points} points"
    return ""
