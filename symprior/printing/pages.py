"""A whole derivation as text, LaTeX, Markdown or reStructuredText."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sympy as sp
from sympy import Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import Statement
from symprior.core.steps import Phrase, Remark, Step
from symprior.printing.breaking import Breaker
from symprior.printing.formula import Formula
from symprior.printing.measure import width
from symprior.printing.styles import Latex, Text, escaped

COLUMNS = 100
EMS = 34.0  # the text width of LaTeX's article class
_PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n\\allowdisplaybreaks\n\\setlength{\\parindent}{0pt}\n\\setlength{\\parskip}{1ex}\n\\begin{document}\n"


@dataclass(frozen=True)
class Page:
    title: Phrase
    lines: Sequence[Step | Remark]
    domain: Domain
    variables: tuple[Symbol, ...]


@dataclass
class Row:
    left: str
    right: str  # with its relation
    reason: Phrase = ()


def sides(step: Step) -> tuple[Any, str, Any]:
    """A step as it prints. One on convergence reads "∫ f < ∞ ⇔ a > 0", or just "∫ f = ∞"."""
    if step.relation != "⇔" or not step.left.has(sp.Integral, sp.Sum):
        return step.left, step.relation, step.expression
    if step.expression in (sp.true, sp.false):
        return step.left, "<" if step.expression else "=", sp.oo
    return Statement.of(step.left, "<", sp.oo), "⇔", step.expression


def columns(text: str) -> int:
    return sum(not unicodedata.combining(c) for c in text)


class Setter:
    """Sets phrases and steps in one style."""

    def __init__(self, page: Page, latex: bool, symbols: Mapping[str, str] | None = None) -> None:
        self.page, self.latex = page, latex
        # A symbol prints the same on every line, though each line has its own domain.
        domains = [*dict.fromkeys(line.domain for line in page.lines if isinstance(line, Step)), page.domain]
        whole = Domain({x: r for d in domains for x, r in d.ranges.items()}, statistics={x: s for d in domains for x, s in d.statistics.items()}, decimals=any(d.decimals for d in domains))
        self.formula = Formula((Latex if latex else Text)(symbols), whole, page.variables)
        self.measure: Any = width if latex else columns
        self.breaker = Breaker(self.formula, self.measure)
        self.room = EMS if latex else COLUMNS

    def blocks(self) -> Iterator[Phrase | list[Step]]:
        for is_step, run in groupby(self.page.lines, key=lambda line: isinstance(line, Step)):
            lines: list[Any] = list(run)
            yield from [lines] if is_step else [line.phrase for line in lines]

    def sentence(self, phrase: Phrase, marks: tuple[str, str] = ("", ""), words: Any = str, unbroken: bool = False) -> str:
        """Words with mathematics between marks. A long formula is cut, so that a line can end in it."""

        def mathematics(part: Any) -> str:
            self.formula.small = True
            try:
                pieces = self.breaker.lines(part, self.room * 0.6) if self.latex else [self.formula(part)]
            finally:
                self.formula.small = False
            if unbroken and len(pieces[0]) < COLUMNS * 0.7:
                return pieces[0].replace(" ", "\xa0")
            return " ".join(marks[0] + piece.strip() + marks[1] for piece in pieces)

        return "".join(words(part) if isinstance(part, str) else mathematics(part) for part in phrase)

    def rows(self, steps: list[Step]) -> list[Row]:
        lefts = ["" if step.continues else self.formula(sides(step)[0]) for step in steps]
        margin = max((w for left in lefts if (w := self.measure(left)) <= self.room / 3), default=0)
        indent, rows = r"\quad " if self.latex else "    ", []
        room = self.room - margin - self.measure(indent + "= ")
        for step, left in zip(steps, lefts, strict=True):
            subject, relation, expression = sides(step)
            sign = self.formula.style.sign(relation)
            lines = self.breaker.lines(expression, room)
            if isinstance(expression, sp.MatrixBase) and not self.latex:
                lines = self._grid(expression, room) or lines
            lines = [f"{sign} {lines[0]}", *(("  " if line.startswith(("⎢", "⎣")) else indent) + "{}" * self.latex + line for line in lines[1:])]
            if self.measure(left) > margin:  # a long left side starts from the column of the signs
                if len(lines) == 1 and self.measure(f"{left} {lines[0]}") <= room:
                    lines = [f"{left} {lines[0]}"]
                else:
                    lines = [*self.breaker.lines(subject, room), *lines]
                left = ""
            rows += [Row(left if k == 0 else "", line) for k, line in enumerate(lines)]
            rows[-1].reason = step.reason
        return rows

    def _grid(self, matrix: sp.MatrixBase, room: float) -> list[str]:
        cells = [[self.formula(entry) for entry in row] for row in matrix.tolist()]
        widths = [max(columns(row[k]) for row in cells) for k in range(matrix.cols)]
        edges = ["⎡⎤", *["⎢⎥"] * (matrix.rows - 2), "⎣⎦"]
        lines = [f"{edge[0]} {'   '.join(c.center(w + len(c) - columns(c)) for c, w in zip(row, widths, strict=True))} {edge[1]}" for row, edge in zip(cells, edges, strict=True)]
        return lines if columns(lines[0]) <= room else []

    def aligned_text(self, steps: list[Step]) -> str:
        rows, lines = self.rows(steps), []
        margin = max(columns(row.left) for row in rows) + 2
        reasons = [self.sentence(row.reason) for row in rows]
        fitting = [columns(row.right) for row, reason in zip(rows, reasons, strict=True) if reason and columns(row.right) < COLUMNS * 0.5]
        stop = margin + max(fitting, default=0) + 4
        for row, reason in zip(rows, reasons, strict=True):
            line = " " * (margin - columns(row.left)) + f"{row.left} {row.right}"
            beside = line + " " * max(3, stop - columns(line)) + reason
            if not reason or columns(beside) <= COLUMNS:
                lines.append(beside.rstrip())
            else:
                lines += [line, *textwrap.wrap(reason, COLUMNS, initial_indent=" " * (margin + 7), subsequent_indent=" " * (margin + 7))]
        return "\n".join(lines)

    def aligned_latex(self, steps: list[Step]) -> str:
        """The rows of an align environment. A reason stands beside its row if there is room."""
        rows, lines = self.rows(steps), []
        margin = max(width(row.left) for row in rows)
        spare = self.room - margin - max(width(row.right) for row in rows) - 2.5
        for row in rows:
            line = f"{row.left} &{row.right}".strip()
            reason = self.breaker.filled(self._reason(row.reason), self.room - margin - 3) if row.reason else []
            if len(reason) == 1 and width(reason[0]) <= spare:
                lines.append(f"{line} && {reason[0]}")
            elif len(reason) == 1 and spare + 2.5 + max(width(r.right) for r in rows) - width(row.right) - 2 >= width(reason[0]) and spare < 4:
                lines.append(rf"{line} \qquad {reason[0]}")
            else:
                lines += [line, *(rf"&\qquad {part}" for part in reason)]
        if width(" ".join([r"\begin{aligned}", r" \\ ".join(lines), r"\end{aligned}"])) > self.room + 1:
            lines = [part for line in lines for part in self._reason_below(line, self.room - margin)]
        return " \\\\\n".join(re.sub(r"\} \\text\{", "", line) for line in lines)

    @staticmethod
    def _reason_below(line: str, room: float) -> list[str]:
        head, found, reason = line.rpartition(" && ")
        if not found:
            return [line]
        return [rf"{head} \qquad {reason}"] if width(head.split("&", 1)[1] + reason) + 2 <= room else [head, rf"&\qquad {reason}"]

    def _reason(self, phrase: Phrase) -> list[str]:
        pieces: list[str] = []
        self.formula.small = True
        for part in phrase:
            if isinstance(part, str):
                pieces += [self.formula.style.words(word) for word in re.findall(r"\s*\S+\s*|\s+", part)]
            else:
                pieces += self.breaker.pieces(part, self.room / 2)
        self.formula.small = False
        return pieces


def text(page: Page, symbols: Mapping[str, str] | None = None) -> str:
    setter = Setter(page, latex=False, symbols=symbols)
    blocks = [b for b in (page.title, *setter.blocks()) if b]
    return "\n\n".join(setter.aligned_text(b) if isinstance(b, list) else textwrap.fill(setter.sentence(b, unbroken=True), COLUMNS, break_on_hyphens=False, break_long_words=False).replace("\xa0", " ") for b in blocks)


def latex(page: Page, symbols: Mapping[str, str] | None = None, label: str | None = None) -> str:
    setter = Setter(page, latex=True, symbols=symbols)

    def paragraph(phrase: Phrase) -> str:
        return setter.sentence(phrase, ("$", "$"), escaped)

    blocks = list(setter.blocks())
    parts = [rf"{{\raggedright\bfseries\boldmath {paragraph(page.title)}\par}}"] * bool(page.title)
    last = max((k for k, block in enumerate(blocks) if isinstance(block, list)), default=-1)
    for k, block in enumerate(blocks):
        if isinstance(block, list):
            tag = rf" \stepcounter{{equation}}\tag{{\theequation}}\label{{{label}}}" if label and k == last else ""
            parts.append(f"\\begin{{align*}}\n{setter.aligned_latex(block)}{tag}\n\\end{{align*}}")
        else:
            parts.append(rf"{{\raggedright {paragraph(block)}\par}}")
    return "\n".join(parts)


def standalone(body: str) -> str:
    return f"{_PREAMBLE}{body}\n\\end{{document}}"


def _markdown_words(words: str) -> str:
    return re.sub(r"([\\`*_<>\[\]$|])", r"\\\1", words)


def markdown(page: Page, symbols: Mapping[str, str] | None = None, fences: bool = False) -> str:
    setter = Setter(page, latex=True, symbols=symbols)
    marks, (opening, closing) = (("$`", "`$"), ("```math", "```")) if fences else (("$", "$"), ("$$", "$$"))
    parts = [f"**{setter.sentence(page.title, marks, _markdown_words)}**"] * bool(page.title)
    for block in setter.blocks():
        if isinstance(block, list):
            parts.append(f"{opening}\n\\begin{{aligned}}\n{setter.aligned_latex(block)}\n\\end{{aligned}}\n{closing}")
        else:
            parts.append(setter.sentence(block, marks, _markdown_words))
    return "\n\n".join(parts)


def restructured(page: Page, symbols: Mapping[str, str] | None = None) -> str:
    setter, parts = Setter(page, latex=True, symbols=symbols), []
    for block in filter(None, (page.title, *setter.blocks())):
        if isinstance(block, list):
            body = f"\\begin{{aligned}}\n{setter.aligned_latex(block)}\n\\end{{aligned}}"
            parts.append(".. math::\n\n" + textwrap.indent(body, "   "))
        else:
            parts.append(setter.sentence(block, (":math:`", "`"), lambda words: re.sub(r"([\\`*_|])", r"\\\1", words)))
    return "\n\n".join(parts)
