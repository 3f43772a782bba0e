"""A whole derivation as text, LaTeX, Markdown or reStructuredText."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import sympy as sp
from sympy import Symbol

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.nodes import Label, Shown, Statement
from symprior.core.steps import Phrase, Remark, Step
from symprior.printing.breaking import Breaker
from symprior.printing.formula import Formula
from symprior.printing.measure import width
from symprior.printing.styles import Latex, Text, escaped

COLUMNS = 100
EMS = 34.0  # the text width of LaTeX's article class
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\setlength{\parskip}{1ex}
\begin{document}
"""


@dataclass(frozen=True)
class Page:
    title: Phrase
    lines: Sequence[Step | Remark]
    domain: Domain
    conventions: Conventions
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
        domains = [
            *dict.fromkeys(line.domain for line in page.lines if isinstance(line, Step)),
            page.domain,
        ]
        whole = Domain(
            {x: r for d in domains for x, r in d.ranges.items()},
            definitions={x: s for d in domains for x, s in d.definitions.items()},
        )
        style = Latex(symbols) if latex else Text(symbols)
        self.formula = Formula(style, whole, page.conventions, page.variables)
        self.measure: Any = width if latex else columns
        self.breaker = Breaker(self.formula, self.measure)
        self.room = EMS if latex else COLUMNS

    def blocks(self) -> Iterator[Phrase | list[Step]]:
        for is_step, run in groupby(self.page.lines, key=lambda line: isinstance(line, Step)):
            lines: list[Any] = list(run)
            yield from [lines] if is_step else [line.phrase for line in lines]

    def sentence(
        self,
        phrase: Phrase,
        marks: tuple[str, str] = ("", ""),
        words: Any = str,
        unbroken: bool = False,
    ) -> str:
        """Words with mathematics between marks. A long formula is cut, for line breaks."""

        def mathematics(part: Any) -> str:
            self.formula.small = True
            try:
                pieces = (
                    self.breaker.lines(part, self.room * 0.9)
                    if self.latex
                    else [self.formula(part)]
                )
            finally:
                self.formula.small = False
            if unbroken and len(pieces[0]) < COLUMNS * 0.7:
                return pieces[0].replace(" ", "\xa0")
            return " ".join(
                marks[0] + "{}" * (k > 0) + piece.strip() + marks[1]
                for k, piece in enumerate(pieces)
            )

        return "".join(
            words(part) if isinstance(part, str) else mathematics(part) for part in phrase
        )

    def rows(self, steps: list[Step]) -> list[Row]:
        steps = [
            part
            for k, step in enumerate(steps)
            for part in self._entry_by_entry(step, alone=k == 0)
        ]
        lefts = ["" if step.continues else self.formula(sides(step)[0]) for step in steps]
        margin = max((w for left in lefts if (w := self.measure(left)) <= self.room / 3), default=0)
        indent, rows = r"\quad " if self.latex else "    ", list[Row]()
        room = self.room - margin - self.measure(indent + "= ")
        for step, left in zip(steps, lefts, strict=True):
            subject, relation, expression = sides(step)
            sign = self.formula.style.sign(relation)
            lines = self.breaker.lines(expression, room)
            if isinstance(expression, sp.MatrixBase) and not self.latex:
                lines = self._grid(expression, room) or lines
            lines = [
                f"{sign} {lines[0]}",
                *(
                    ("  " if line.startswith(("⎢", "⎣")) else indent) + "{}" * self.latex + line
                    for line in lines[1:]
                ),
            ]
            if (
                step.relation == "≈"
                and step.continues
                and rows
                and self.measure(f"{rows[-1].right} {lines[0]}") < room * 0.6
            ):
                rows[-1].right += " " + lines[0]
                rows[-1].reason = rows[-1].reason or step.reason
                continue
            if self.measure(left) > margin:  # a long left side starts from the column of the signs
                if len(lines) == 1 and self.measure(f"{left} {lines[0]}") <= room:
                    lines = [f"{left} {lines[0]}"]
                else:
                    lines = [*self.breaker.lines(subject, room), *lines]
                left = ""
            rows += [Row(left if k == 0 else "", line) for k, line in enumerate(lines)]
            rows[-1].reason = step.reason
        return rows

    def _entry_by_entry(self, step: Step, alone: bool) -> list[Step]:
        """A matrix that is too wide gives way to its entries, unless they stand above it."""
        matrix, room = step.expression, self.room * 0.72
        if not isinstance(matrix, sp.MatrixBase) or (
            width(self.formula(matrix)) <= room if self.latex else self._grid(matrix, room)
        ):
            return [step]
        name, names = (step.left.args[0] if isinstance(step.left, Shown) else step.left).args[:2]
        entries = [
            (Label.of(name.name, below=[names[j], names[k]]), matrix[j, k])
            for j in range(matrix.rows)
            for k in range(j, matrix.rows)
        ]
        return [
            replace(
                step, left=label, expression=entry, reason=step.reason * (label is entries[-1][0])
            )
            for label, entry in entries
        ] * alone

    def _grid(self, matrix: sp.MatrixBase, room: float) -> list[str]:
        cells = [[self.formula(entry) for entry in row] for row in matrix.tolist()]
        widths = [max(columns(row[k]) for row in cells) for k in range(matrix.cols)]
        edges = [("⎡", "⎤"), *[("⎢", "⎥")] * (matrix.rows - 2), ("⎣", "⎦")]
        padded = [
            [c.center(w + len(c) - columns(c)) for c, w in zip(row, widths, strict=True)]
            for row in cells
        ]
        lines = [f"{a} {'   '.join(row)} {b}" for row, (a, b) in zip(padded, edges, strict=True)]
        return lines if columns(lines[0]) <= room else []

    def aligned_text(self, steps: list[Step]) -> str:
        rows, lines = self.rows(steps), []
        margin = max(columns(row.left) for row in rows) + 2
        reasons = [self.sentence(row.reason) for row in rows]
        fitting = [
            columns(row.right)
            for row, reason in zip(rows, reasons, strict=True)
            if reason and columns(row.right) < COLUMNS * 0.5
        ]
        stop = margin + max(fitting, default=0) + 4
        for row, reason in zip(rows, reasons, strict=True):
            line = " " * (margin - columns(row.left)) + f"{row.left} {row.right}"
            beside = line + " " * max(3, stop - columns(line)) + reason
            if not reason or columns(beside) <= COLUMNS:
                lines.append(beside.rstrip())
            else:
                lines += [
                    line,
                    *textwrap.wrap(
                        reason,
                        COLUMNS,
                        initial_indent=" " * (margin + 7),
                        subsequent_indent=" " * (margin + 7),
                    ),
                ]
        return "\n".join(lines)

    def aligned_latex(self, steps: list[Step], tags: bool = False, label: str | None = None) -> str:
        """The rows of an alignment. Reasons are tags, which amsmath places, or else a column."""
        rows, lines = self.rows(steps), []
        margin = max(width(row.left) for row in rows)
        reasons = [self._reason(row.reason, self.room - margin - 3) for row in rows]
        if tags:  # a tag may take the whole width of the page
            reasons = [
                whole
                if len(whole := self._reason(row.reason, self.room - 2)) == 1
                and not (label and row is rows[-1])
                else parts
                for row, parts in zip(rows, reasons, strict=True)
            ]
        spare = self.room + 8 - margin - max(width(row.right) for row in rows)
        for row, reason in zip(rows, reasons, strict=True):
            line = f"{row.left} &{row.right}".strip()
            below = [rf"&\qquad {part}" for part in reason]
            if label and row is rows[-1]:
                lines += [
                    rf"{line} \refstepcounter{{equation}}\tag{{\theequation}}\label{{{label}}}",
                    *below,
                ]
            elif len(reason) == 1 and tags:
                lines.append(rf"{line} \tag*{{\small ${reason[0]}$}}")
            elif len(reason) == 1 and width(reason[0]) <= spare:
                lines.append(f"{line} && {reason[0]}")
            else:
                lines += [line, *below]
        return " \\\\\n".join(lines)

    def _reason(self, phrase: Phrase, room: float) -> list[str]:
        pieces: list[str] = []
        self.formula.small = True
        for part in phrase:
            if isinstance(part, str):
                pieces += [
                    self.formula.style.words(word) for word in re.findall(r"\s*\S+\s*|\s+", part)
                ]
            else:
                first, *rest = self.breaker.pieces(part, room * 0.8)
                pieces += ["{-}" + first[1:] if first.startswith("-") else first, *rest]
        self.formula.small = False
        lines = self.breaker.filled(pieces, room) if pieces else []
        return [re.sub(r"(?:\\text\{[^{}]*\} ?)+", _one_text, line).strip() for line in lines]


def _one_text(run: re.Match[str]) -> str:
    return r"\text{" + "".join(re.findall(r"\{([^{}]*)\}", run.group())) + "} "


def text(page: Page, symbols: Mapping[str, str] | None = None) -> str:
    setter = Setter(page, latex=False, symbols=symbols)
    blocks = [b for b in (page.title, *setter.blocks()) if b]
    return "\n\n".join(
        setter.aligned_text(b)
        if isinstance(b, list)
        else textwrap.fill(
            setter.sentence(b, unbroken=True),
            COLUMNS,
            break_on_hyphens=False,
            break_long_words=False,
        ).replace("\xa0", " ")
        for b in blocks
    )


def latex(page: Page, symbols: Mapping[str, str] | None = None, label: str | None = None) -> str:
    setter = Setter(page, latex=True, symbols=symbols)

    def paragraph(phrase: Phrase) -> str:
        return setter.sentence(phrase, ("$", "$"), escaped)

    blocks = list(setter.blocks())
    parts = [rf"\textbf{{\boldmath {paragraph(page.title)}}}"] * bool(page.title)
    last = max((k for k, block in enumerate(blocks) if isinstance(block, list)), default=-1)
    for k, block in enumerate(blocks):
        if isinstance(block, list):
            rows = setter.aligned_latex(block, tags=True, label=label if k == last else None)
            parts.append(f"\\begin{{align*}}\n{rows}\n\\end{{align*}}")
        else:
            parts.append(
                "\\par " * (k == 0 or not isinstance(blocks[k - 1], list)) + paragraph(block)
            )
    return "\n".join(
        [r"\begingroup\raggedright\allowdisplaybreaks", *parts, r"\par\endgroup"]
        if page.title
        else parts
    )


def standalone(body: str) -> str:
    return f"{_PREAMBLE}{body}\n\\end{{document}}"


def _markdown_words(words: str) -> str:
    return re.sub(r"([\\`*_<>\[\]$|])", r"\\\1", words)


def markdown(page: Page, symbols: Mapping[str, str] | None = None, fences: bool = False) -> str:
    setter = Setter(page, latex=True, symbols=symbols)
    marks, (opening, closing) = (
        (("$`", "`$"), ("```math", "```")) if fences else (("$", "$"), ("$$", "$$"))
    )
    parts = [f"**{setter.sentence(page.title, marks, _markdown_words)}**"] * bool(page.title)
    for block in setter.blocks():
        if isinstance(block, list):
            parts.append(
                f"{opening}\n\\begin{{aligned}}\n{setter.aligned_latex(block)}\n\\end{{aligned}}\n{closing}"
            )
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
            parts.append(
                setter.sentence(
                    block, (":math:`", "`"), lambda words: re.sub(r"([\\`*_|])", r"\\\1", words)
                )
            )
    return "\n\n".join(parts)
