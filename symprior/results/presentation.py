"""A derivation as a page to be set: whole or in brief, and always with the check's verdict."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Basic, S, Symbol

from symprior.checking.report import Report
from symprior.core.nodes import Statement
from symprior.core.records import record
from symprior.core.steps import Part, Phrase, Remark, Step, Work, phrase, separated
from symprior.printing.exported import exported
from symprior.printing.glossary import glossary
from symprior.printing.pages import Page, Setter, sides
from symprior.results.distribution import Distribution


@record
class Line:
    """One step, in plain SymPy and in words."""

    left: Basic
    relation: str
    expression: Basic
    reason: str
    conditions: Basic
    text: str

    def __str__(self) -> str:
        return f"{self.text}   {self.reason}".rstrip()


def propriety_in_words(law: Distribution) -> Phrase:
    if law.propriety is None:
        return ("propriety undecided",)
    if law.propriety == S.true:
        return ("proper",)
    if law.propriety == S.false:
        return ("improper",)
    return phrase("proper if ", law.propriety)


@record
class Presentation:
    title: Phrase
    work: Work
    headline: Statement
    variables: tuple[Symbol, ...]
    law: Distribution | None
    report: Report | None
    summary: tuple[Statement, ...] = ()  # in place of the headline, where one line is too few
    notes: tuple[str, ...] = ()  # further caveats

    @property
    def verdict_in_words(self) -> str:
        if self.report is None:
            return "Not checked."
        if self.report.passed:
            return "Checked numerically."
        if self.report.failed:
            return "The numerical check FAILED."
        return "The result is not confirmed: the numerical check was inconclusive."

    @property
    def caveats(self) -> Phrase:
        """What must be said wherever the result stands without its steps."""
        notes: list[Part] = [*self.notes]
        if self.work.conditions != S.true:
            notes.append(phrase("if ", self.work.conditions))
        if self.law and not self.law.model.normalised:
            notes.append(propriety_in_words(self.law))
        if self.report is not None and not self.report.passed:
            notes.append("not confirmed")
        return phrase(notes)

    def page(self, brief: bool = False) -> Page:
        if brief:
            return replace(self._steps_alone(), title=(), lines=self._result_alone())
        page = self._steps_alone()
        meanings = glossary(page.formulas(), page.whole_domain())
        return replace(page, lines=self._closed_with(meanings, (self.verdict_in_words,)))

    def _steps_alone(self) -> Page:
        work = self.work
        variables = tuple(dict.fromkeys(work.variables or self.variables))
        return Page(self.title, work.lines, work.domain, work.conventions, variables)

    @property
    def conclusion(self) -> str:
        closing = self._closed_with((self.verdict_in_words,))[-1]
        assert isinstance(closing, Remark)
        return self.sentence(closing.phrase)

    def _result_alone(self) -> list[Step]:
        """The headline, and its decimal if the steps end on one."""
        *earlier, result = self.summary or (self.headline,)
        lines = [*map(self._step, earlier), replace(self._step(result), reason=self.caveats)]
        last = self.work.lines[-1]
        if isinstance(last, Step) and last.relation == "≈" and last.left == result.right:
            lines.append(replace(last, reason=()))
        return lines

    def _step(self, statement: Statement) -> Step:
        return Step(statement.left, statement.sign, statement.right, (), self.work.domain)  # type: ignore[arg-type]

    def _closed_with(self, *sentences: Phrase) -> list[Step | Remark]:
        """They join a closing remark, or else are one."""
        ending = separated(" ", filter(None, sentences))
        *lines, last = self.work.lines
        if isinstance(last, Step):
            return [*lines, last, Remark(ending)]
        gap = "" if str(last.phrase[-1]).endswith(" ") else " "
        return [*lines, Remark(phrase(last.phrase, gap, ending))]

    def sentence(self, words: Phrase) -> str:
        return Setter(self._steps_alone(), latex=False).sentence(words)

    def line(self, step: Step) -> Line:
        setter = Setter(self._steps_alone(), latex=False)
        left, relation, right = sides(step)
        return Line(
            exported(step.left),
            step.relation,
            exported(step.expression),
            setter.sentence(step.reason),
            exported(step.conditions),
            f"{setter.formula(left)} {relation} {setter.formula(right)}",
        )

    def in_a_sentence(self, value: Basic, latex: bool, symbols: Mapping[str, str]) -> str:
        """The value alone, with the caveats in brackets."""
        formula = Setter(self._steps_alone(), latex, symbols).formula.inline
        if not self.caveats:
            return formula(value)
        return formula(value) + formula.phrase(phrase(" (", self.caveats, ")"))
