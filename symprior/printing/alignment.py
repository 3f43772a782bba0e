"""A chain of equations as rows that line up at their signs, each with its reason."""

import math
import re
import textwrap
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic

from symprior.core.matrices import Block, Matrix
from symprior.core.nodes import Label, Shown
from symprior.core.records import record
from symprior.core.steps import Phrase
from symprior.printing.breaking import Breaker
from symprior.printing.formula import Formula
from symprior.printing.measure import columns, ems
from symprior.printing.widths import EMS

# Shares of the room.
_MARGIN = 1 / 3
_MATRIX = 0.72
_WITH_ITS_DECIMAL = 0.6  # a row that a rounded value may join
_FORMULA_IN_REASON = 0.8
# In columns.
_REASON_INDENT = 7
_LEAST_GAP = 3
# In ems.
_OVERHANG = 8  # of a display in Markdown, which is wider than the page

_MARGINS_TRIED = 4
_STANDING_OUT = 0.6  # what such a row costs, in rows

_WORD = re.compile(r"\s*\S+\s*|\s+")
_RUN_OF_WORDS = re.compile(r"(?:\\text\{[^{}]*\} ?)+")


@record
class Equation:
    left: Basic
    sign: str
    right: Basic
    reason: Phrase
    continues: bool  # its left side is the right side above it, and is not repeated


@dataclass(eq=False, repr=False)
class Row:
    left: str
    right: str  # with its sign
    reason: Phrase = ()
    stands_out: bool = False  # it is a long left side, and starts before the signs


class Alignment(ABC):
    """What text and LaTeX share: the cutting of equations into rows."""

    indent: str  # of a line that carries on a formula
    least_margin: float  # by which a long left side stands out from the signs below it
    reserved: float  # of the room

    def __init__(self, formula: Formula, room: float) -> None:
        self.formula = formula
        self.room = room
        self.breaker = Breaker(formula)
        self.width = formula.style.width

    @abstractmethod
    def _fits(self, matrix: sp.MatrixBase, room: float) -> bool: ...

    def rows(self, chain: list[Equation]) -> list[Row]:
        """With the widest margin that costs no rows. The left sides stand in it, if they can."""
        equations = self._without_wide_matrices(chain)
        widths = {self.width(self._left(equation)) for equation in equations}
        margins = sorted((w for w in widths if w <= self.room * _MARGIN), reverse=True) or [0]
        best = self._rows(equations, margins[0])
        for margin in margins[1:_MARGINS_TRIED]:
            if len(best) > len(equations):
                best = min(best, self._rows(equations, margin), key=_untidiness)
        return best

    def _rows(self, equations: list[Equation], margin: float) -> list[Row]:
        lefts = [self._left(equation) for equation in equations]
        if max(map(self.width, lefts)) > margin:
            margin = max(margin, self.least_margin)
        rows: list[Row] = []
        for equation, left in zip(equations, lefts, strict=True):
            room = self.room - self.reserved - margin
            lines = self._right(equation, room)
            if rows and equation.sign == "≈" and equation.continues:
                longer = f"{rows[-1].right} {lines[0]}"
                if self.width(longer) < room * _WITH_ITS_DECIMAL:
                    rows[-1].right = longer
                    rows[-1].reason = rows[-1].reason or equation.reason
                    continue
            if self.width(left) > margin:
                rows += self._after_long_left(equation.left, lines, room + self._outdent(margin))
            else:
                first, *rest = lines
                rows += [Row(left, first), *(Row("", line) for line in rest)]
            rows[-1].reason = equation.reason
        return rows

    def _outdent(self, margin: float) -> float:
        """How far a long left side starts before the signs."""
        return margin

    def _margin(self, rows: list[Row]) -> float:
        least = self.least_margin if any(row.stands_out for row in rows) else 0
        return max(least, *(self.width(row.left) for row in rows))

    def _left(self, equation: Equation) -> str:
        if equation.continues:
            return ""
        return self.formula(equation.left)

    def _right(self, equation: Equation, room: float) -> list[str]:
        sign = self.formula.style.sign(equation.sign)
        width = self.width(sign + " ")
        first, *rest = self.breaker.lines(
            equation.right, room - width, max(0, self.width(self.indent) - width)
        )
        return [f"{sign} {first}", *(self.indent + line for line in rest)]

    def _after_long_left(self, left: Basic, lines: list[str], room: float) -> list[Row]:
        """It starts at the edge, as below a right side it would read as a further factor."""
        together = f"{self.formula(left)} {lines[0]}"
        if len(lines) == 1 and self.width(together) <= room:
            return [Row("", together, stands_out=True)]
        first, *rest = self.breaker.lines(left, room, self.width(self.indent))
        above = [
            Row("", line, stands_out=True) for line in (first, *(self.indent + r for r in rest))
        ]
        return [*above, *(Row("", line) for line in lines)]

    def _without_wide_matrices(self, chain: list[Equation]) -> list[Equation]:
        """A named matrix that is too wide gives way to its entries, unless they stand above it."""
        equations = []
        for k, equation in enumerate(chain):
            name = equation.left
            if isinstance(name, Shown):
                name = name.appearance
            is_named_matrix = isinstance(name, Label) and isinstance(equation.right, sp.MatrixBase)
            if not is_named_matrix or self._fits(equation.right, self.room * _MATRIX):
                equations.append(equation)
            elif k == 0:
                equations += _entries(equation, name)
        return equations


def _entries(equation: Equation, label: Label) -> list[Equation]:
    """Those on and above the diagonal of a symmetric matrix. The last takes the reason."""
    matrix = equation.right
    entries = []
    for j in range(matrix.rows):
        for k in range(j, matrix.rows):
            name = Label.of(label.name, below=[label.arguments[j], label.arguments[k]])
            entries.append(replace(equation, left=name, right=matrix[j, k], reason=()))
    entries[-1] = replace(entries[-1], reason=equation.reason)
    return entries


def _untidiness(rows: list[Row]) -> float:
    return len(rows) + _STANDING_OUT * sum(row.stands_out for row in rows)


class TextAlignment(Alignment):
    indent = "    "
    least_margin = 3
    reserved = 3  # two columns before the margin, and one after it

    def aligned(self, chain: list[Equation]) -> str:
        """A reason stands beside its row if it fits, and otherwise below it."""
        rows = self.rows(chain)
        room = int(self.room)
        reasons = [self.formula.inline.phrase(row.reason) for row in rows]
        margin = int(self._margin(rows)) + 2
        formulas = [
            f"  {row.right}"
            if row.stands_out
            else " " * (margin - columns(row.left)) + f"{row.left} {row.right}"
            for row in rows
        ]
        ends = [columns(line) for line, reason in zip(formulas, reasons, strict=True) if reason]
        reasons_start = _LEAST_GAP + max((e for e in ends if e <= margin + room / 2), default=0)
        indent = " " * (margin + _REASON_INDENT)
        lines = []
        for line, reason in zip(formulas, reasons, strict=True):
            beside = line + " " * max(_LEAST_GAP, reasons_start - columns(line)) + reason
            if not reason or columns(beside) <= room:
                lines.append(beside.rstrip())
            else:
                below = textwrap.wrap(
                    reason,
                    room,
                    initial_indent=indent,
                    subsequent_indent=indent,
                    break_long_words=False,
                )
                lines += [line, *below]
        return "\n".join(lines)

    def _fits(self, matrix: sp.MatrixBase, room: float) -> bool:
        return columns(self._grid(matrix)[0]) <= room

    def _right(self, equation: Equation, room: float) -> list[str]:
        matrix = equation.right
        if isinstance(matrix, Matrix) and isinstance(matrix.atom, Block) and matrix.columns != 1:
            matrix = sp.ImmutableMatrix(matrix.atom.cells)
        if isinstance(matrix, sp.MatrixBase) and self._fits(matrix, room):
            first, *rest = self._grid(matrix)
            return [f"{equation.sign} {first}", *(f"  {line}" for line in rest)]
        return super()._right(equation, room)

    def _grid(self, matrix: sp.MatrixBase) -> list[str]:
        cells = [[self.formula(entry) for entry in row] for row in matrix.tolist()]
        widths = [max(columns(row[k]) for row in cells) for k in range(matrix.cols)]
        edges = [("⎡", "⎤"), *[("⎢", "⎥")] * (matrix.rows - 2), ("⎣", "⎦")]
        return [
            f"{left} {'   '.join(map(_centred, row, widths))} {right}"
            for row, (left, right) in zip(cells, edges, strict=True)
        ]


def _centred(text: str, width: int) -> str:
    accents = len(text) - columns(text)
    return text.center(width + accents)


class LatexAlignment(Alignment):
    indent = r"\quad {}"
    least_margin = 2  # a \qquad
    reserved = 0

    def _outdent(self, margin: float) -> float:
        """A little less than the margin, which is measured on the wide side."""
        return max(self.least_margin, math.floor(margin * 9) / 10)

    def _cells(self, row: Row, margin: float) -> str:
        if row.stands_out:
            return rf"\qquad &\hspace{{-{self._outdent(margin):g}em}} {row.right}"
        return f"{row.left} &{row.right}".strip()

    def tagged(self, chain: list[Equation], label: str | None = None) -> str:
        """For align*. Reasons are tags, which amsmath places. `label` numbers the last row."""
        rows = self.rows(chain)
        margin = self._margin(rows)
        lines = []
        for row in rows:
            if label and row is rows[-1]:
                number = rf"\refstepcounter{{equation}}\tag{{\theequation}}\label{{{label}}}"
                lines += [
                    f"{self._cells(row, margin)} {number}",
                    *_below(self._narrow_reason(row, margin)),
                ]
                continue
            reason = self._reason(row.reason, self.room - 2)  # a tag may be as wide as the page
            if len(reason) > 1:
                reason = self._narrow_reason(row, margin)
            if len(reason) == 1:
                lines.append(rf"{self._cells(row, margin)} \tag*{{\small ${reason[0]}$}}")
            else:
                lines += [self._cells(row, margin), *_below(reason)]
        return _environment("align*", lines)

    def aligned(self, chain: list[Equation]) -> str:
        """For aligned, which has no tags. Reasons are a column, as far as they fit."""
        rows = self.rows(chain)
        margin = self._margin(rows)
        overhang = _OVERHANG if self.room == EMS else 0  # a width that was asked for is kept
        spare = (
            self.room
            + overhang
            - margin
            - max(ems(row.right) - (self._outdent(margin) if row.stands_out else 0) for row in rows)
        )
        lines = []
        for row in rows:
            reason = self._narrow_reason(row, margin)
            if len(reason) == 1 and ems(reason[0]) <= spare:
                lines.append(f"{self._cells(row, margin)} && {reason[0]}")
            else:
                lines += [self._cells(row, margin), *_below(reason)]
        return _environment("aligned", lines)

    def _fits(self, matrix: sp.MatrixBase, room: float) -> bool:
        return ems(self.formula(matrix)) <= room

    def _narrow_reason(self, row: Row, margin: float) -> list[str]:
        """In lines that fit below the row, after the margin and an indent."""
        return self._reason(row.reason, self.room - margin - 3)

    def _reason(self, phrase: Phrase, room: float) -> list[str]:
        breaker = Breaker(self.formula.inline)
        pieces: list[str] = []
        for part in phrase:
            if isinstance(part, str):
                words = list(map(self.formula.style.words, _WORD.findall(part)))
                if pieces and part.startswith(tuple(",;:.)")):  # no line starts with these
                    pieces[-1] += " " + words.pop(0)
                pieces += words
                continue
            first, *rest = breaker.pieces(part, room * _FORMULA_IN_REASON)
            if first.startswith("-"):  # after a word, TeX would space it as a subtraction
                first = "{-}" + first[1:]
            pieces += [first, *rest]
        return [_RUN_OF_WORDS.sub(_one_text, line).strip() for line in breaker.filled(pieces, room)]


def _below(reason: list[str]) -> list[str]:
    return [rf"&\qquad {line}" for line in reason]


def _environment(name: str, lines: list[str]) -> str:
    body = " \\\\\n".join(lines)
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


def _one_text(run: re.Match[str]) -> str:
    return r"\text{" + "".join(re.findall(r"\{([^{}]*)\}", run.group())) + "} "
