"""A whole derivation as text, LaTeX, Markdown or reStructuredText."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Symbol

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, Shown, Statement
from symprior.core.records import record
from symprior.core.steps import Phrase, Remark, Step
from symprior.printing.alignment import Equation, LatexAlignment, TextAlignment
from symprior.printing.breaking import Breaker
from symprior.printing.for_docutils import for_docutils
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex, Text, escaped
from symprior.printing.widths import Width, in_columns, in_ems

Chain = list[Equation]

# The share of a line that a formula in a sentence may take and still stay whole.
_UNBROKEN_IN_TEXT = 0.7
_UNBROKEN = 0.9
_BOLD = 1.15  # how much wider a title is
_NO_BREAK = "\xa0"
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\setlength{\parskip}{1ex}
\begin{document}
"""


@record
class Page:
    title: Phrase
    lines: Sequence[Step | Remark]
    domain: Domain
    conventions: Conventions
    variables: tuple[Symbol, ...]

    def blocks(self) -> list[Remark | Chain]:
        """Each remark, and each run of steps."""
        blocks: list[Remark | Chain] = []
        for _, run in groupby(self.lines, key=type):
            lines = list(run)
            blocks += [line for line in lines if isinstance(line, Remark)]
            if chain := [_equation(line) for line in lines if isinstance(line, Step)]:
                blocks.append(chain)
        return blocks

    def formulas(self) -> list[Basic]:
        """All that it prints besides words."""
        parts = list(self.title)
        for line in self.lines:
            parts += line.phrase if isinstance(line, Remark) else (*sides(line), *line.reason)
        return [part for part in parts if isinstance(part, Basic)]

    def whole_domain(self) -> Domain:
        """A symbol prints the same on every line, though each line has its own domain."""
        own = dict.fromkeys(line.domain for line in self.lines if isinstance(line, Step))
        domains = [*own, self.domain]
        return Domain(
            {x: where for domain in domains for x, where in domain.ranges.items()},
            definitions={x: value for domain in domains for x, value in domain.definitions.items()},
        )


def sides(step: Step) -> tuple[Basic, str, Basic]:
    """A step as it prints. One on convergence reads "∫ f < ∞ ⇔ a > 0", or just "∫ f = ∞"."""
    if step.relation != "⇔" or not step.left.has(sp.Integral, sp.Sum):
        return step.left, step.relation, step.expression
    if step.expression == sp.true:
        return step.left, "<", sp.oo
    if step.expression == sp.false:
        return step.left, "=", sp.oo
    return Statement.of(step.left, "<", sp.oo), "⇔", step.expression


def _equation(step: Step) -> Equation:
    return Equation(*sides(step), step.reason, step.continues)


class Setter:
    """Sets the formulas and sentences of one page. `formula.inline` is for those in a sentence."""

    def __init__(self, page: Page, latex: bool, symbols: Mapping[str, str] | None = None) -> None:
        if symbols:
            symbols = {**_moved_aside(page, symbols), **symbols}
        style = Latex(symbols) if latex else Text(symbols)
        self.formula = Formula(style, page.whole_domain(), page.conventions, page.variables)

    def sentence(self, phrase: Phrase) -> str:
        """On one line."""
        return self.formula.inline.phrase(phrase)


def _moved_aside(page: Page, symbols: Mapping[str, str]) -> dict[str, str]:
    """A star for each name of the derivation's own that the user has given to another symbol."""
    formulas = sp.Tuple(*page.formulas())
    own = {node.args[0] for node in formulas.atoms(Shown, Abbreviation)}
    own |= {each.left for each in formulas.atoms(Statement) if each.sign == "="}
    own |= page.whole_domain().definitions.keys()
    plain, usual = Text(symbols), Latex()
    return {
        x.name: usual.superscript(usual.symbol(x.name), "*")
        for x in own
        if isinstance(x, Symbol) and plain.symbol(x.name) in plain.symbols.values()
    }


def text(page: Page, symbols: Mapping[str, str] | None = None, width: Width = None) -> str:
    room = in_columns(width)
    formula = Setter(page, latex=False, symbols=symbols).formula
    parts = []
    for block in (Remark(page.title), *page.blocks()):
        if not isinstance(block, Remark):
            parts.append(TextAlignment(formula, room).aligned(block))
        elif block.phrase:
            parts.append(_paragraph(block.phrase, formula.inline, room))
    return "\n\n".join(parts)


def _paragraph(phrase: Phrase, formula: Formula, room: int) -> str:
    """Filled text, in which only a long formula is broken."""
    sentence = ""
    for part in phrase:
        piece = formula.phrase((part,))
        if not isinstance(part, str) and len(piece) < _UNBROKEN_IN_TEXT * room:
            piece = piece.replace(" ", _NO_BREAK)
        sentence += piece
    filled = textwrap.fill(sentence, room, break_on_hyphens=False, break_long_words=False)
    return filled.replace(_NO_BREAK, " ")


class _Markup(NamedTuple):
    """How a format holds LaTeX inside a sentence, and keeps words from being read as marks."""

    opening: str
    closing: str
    escaped: Callable[[str], str]
    dialect: Callable[[str], str] = str
    separator: str = ""  # between a formula and a letter, without which the host would not see it

    def sentence(self, phrase: Phrase, formula: Formula, room: float) -> str:
        """A long formula is cut into several, so that a line can break between them."""
        sentence = ""
        for part in phrase:
            if isinstance(part, str):
                if sentence.endswith(self.closing) and re.match(r"[\w(\[]", part):
                    sentence += self.separator
                sentence += self.escaped(part)
                continue
            if re.search(r"[^\s(\[/:-]$", sentence):
                sentence += self.separator
            lines = map(self.dialect, Breaker(formula.inline).lines(part, _UNBROKEN * room))
            cut = f"{self.closing} {self.opening}{{}}"
            sentence += self.opening + cut.join(line.strip() for line in lines) + self.closing
        return sentence


def _markdown_words(words: str) -> str:
    return re.sub(r"([\\`*_<>\[\]$|])", r"\\\1", words)


def _restructured_words(words: str) -> str:
    return re.sub(r"([\\`*_|])", r"\\\1", words)


_LATEX = _Markup("$", "$", escaped)
_MARKDOWN = _Markup("$", "$", _markdown_words)
_FENCED_MARKDOWN = _Markup("$`", "`$", _markdown_words)
_RESTRUCTURED = _Markup(":math:`", "`", _restructured_words, for_docutils, "\\ ")


def latex(
    page: Page,
    symbols: Mapping[str, str] | None = None,
    label: str | None = None,
    width: Width = None,
) -> str:
    """`label` numbers the last equation."""
    room = in_ems(width)
    formula = Setter(page, latex=True, symbols=symbols).formula
    alignment = LatexAlignment(formula, room)
    blocks = page.blocks()
    chains = [block for block in blocks if not isinstance(block, Remark)]
    parts = []
    follows_display = False
    for block in blocks:
        if not isinstance(block, Remark):
            parts.append(alignment.tagged(block, label if block is chains[-1] else None))
        elif follows_display:
            parts.append(_LATEX.sentence(block.phrase, formula, room))
        else:
            parts.append(r"\par " + _LATEX.sentence(block.phrase, formula, room))
        follows_display = not isinstance(block, Remark)
    if page.title:
        title = rf"\textbf{{\boldmath {_LATEX.sentence(page.title, formula, room / _BOLD)}}}"
        opening = r"\begingroup\raggedright\allowdisplaybreaks\par\addvspace{\bigskipamount}"
        parts = [opening, title, *parts, r"\par\endgroup"]
    return "\n".join(parts)


def standalone(body: str) -> str:
    return f"{_PREAMBLE}{body}\n\\end{{document}}"


def markdown(
    page: Page, symbols: Mapping[str, str] | None = None, fences: bool = False, width: Width = None
) -> str:
    room = in_ems(width)
    formula = Setter(page, latex=True, symbols=symbols).formula
    if fences:
        markup = _FENCED_MARKDOWN
        opening, closing = "```math", "```"
    else:
        markup = _MARKDOWN
        opening = closing = "$$"
    parts = []
    if page.title:
        parts.append(f"**{markup.sentence(page.title, formula, room)}**")
    for block in page.blocks():
        if isinstance(block, Remark):
            parts.append(markup.sentence(block.phrase, formula, room))
        else:
            parts.append(f"{opening}\n{LatexAlignment(formula, room).aligned(block)}\n{closing}")
    return "\n\n".join(parts)


def restructured(page: Page, symbols: Mapping[str, str] | None = None, width: Width = None) -> str:
    room = in_ems(width)
    formula = Setter(page, latex=True, symbols=symbols).formula
    parts = []
    for block in (Remark(page.title), *page.blocks()):
        if not isinstance(block, Remark):
            display = for_docutils(LatexAlignment(formula, room).aligned(block))
            parts.append(".. math::\n\n" + textwrap.indent(display, "   "))
        elif block.phrase:
            parts.append(_RESTRUCTURED.sentence(block.phrase, formula, room))
    return "\n\n".join(parts)
