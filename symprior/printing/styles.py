"""The marks of plain text and of LaTeX. `formula` decides what to set, and a style how."""

import re
from collections.abc import Mapping

from symprior.printing.names import GREEK, Name, greek_letter

_RAISED = str.maketrans("0123456789-+()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789-+=()ijkn", "₀₁₂₃₄₅₆₇₈₉₋₊₌₍₎ᵢⱼₖₙ")

_LATEX_SIGNS = {
    "∝": r"\propto", "≈": r"\approx", "≍": r"\asymp", "⇔": r"\iff", "≤": r"\le", "≥": r"\ge",
    "≠": r"\ne",
    "~": r"\sim", "→": r"\to", "∞": r"\infty", "∂": r"\partial", "|": r"\mid", "in": r"\in",
    "…": r"\dots",
    "×": r"\times", "·": r"\cdot", "∫": r"\int", "Σ": r"\sum", "Π": r"\prod", "R": r"\mathbb{R}",
    "Z": r"\mathbb{Z}", "E": r"\mathrm{E}", "1": r"\mathbf{1}", "'": "'", "∇": r"\nabla",
}  # fmt: skip
_LATEX_FUNCTIONS = {
    "log",
    "exp",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "arcsin",
    "arccos",
    "arctan",
    "max",
    "min",
    "det",
}
_LATEX_ESCAPES = {**{c: "\\" + c for c in "#$%&_{}"}, "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
                  "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}  # fmt: skip


class Text:
    space = " "  # between factors that would otherwise run together
    stacked = False  # whether a fraction or an exponent shows its own extent

    def __init__(self, symbols: Mapping[str, str] | None = None) -> None:
        self.symbols = symbols or {}

    def sign(self, sign: str) -> str:
        return sign

    def word(self, word: str) -> str:
        return greek_letter(word) if word in GREEK else word

    def upright(self, word: str) -> str:
        return word

    def words(self, words: str) -> str:
        return words

    def symbol(self, name: str) -> str:
        if name in self.symbols:
            return self.symbols[name]
        parts = Name.of(name)
        stem = self.accented(self.word(parts.stem), parts.accent)
        return (
            self.subscript(stem, ",".join(map(self.word, parts.subscripts)))
            if parts.subscripts
            else stem
        )

    def accented(self, stem: str, accent: str) -> str:
        return stem + {"bar": "\u0304", "hat": "\u0302", "tilde": "\u0303", "": ""}[accent]

    def subscript(self, base: str, below: str) -> str:
        lowered = below.replace(" ", "").translate(_LOWERED)
        return (
            base + lowered
            if not re.search(r"[^₀-₎ᵢⱼₖₙ]", lowered)
            else f"{base}_{below if below.isalnum() else f'({below})'}"
        )

    def superscript(self, base: str, above: str, simple: bool = True) -> str:
        if re.fullmatch(r"-?[0-9]+|\([0-9]+\)", above):
            return base + above.translate(_RAISED)
        return f"{base}^{above if simple else self.brackets(above)}"

    def brackets(self, inner: str, pair: str = "()") -> str:
        return pair[0] + inner + pair[1]

    def fraction(self, top: str, bottom: str) -> str:
        return f"{top}/{bottom}"

    def root(self, inner: str, simple: bool) -> str:
        return "√" + (inner if simple else self.brackets(inner))

    def choose(self, n: str, k: str) -> str:
        return f"C({n}, {k})"

    def operator(self, sign: str, below: str, above: str) -> str:
        if below == "-∞" or "=" in below:
            return f"{sign}_{{{below}}}^{above if len(above) == 1 else f'{{{above}}}'}".replace(
                "_{-∞}", "₋∞"
            )
        lowered = self.subscript(sign, below) if below else sign
        return self.superscript(lowered, above, len(above) == 1) if above else lowered

    def cases(self, rows: list[tuple[str, str]]) -> str:
        return "{" + ";  ".join(f"{value} {test}" for value, test in rows) + "}"

    def matrix(self, rows: list[list[str]]) -> str:
        return "[" + ", ".join("[" + ", ".join(row) + "]" for row in rows) + "]"


class Latex(Text):
    space = r"\,"
    stacked = True

    def sign(self, sign: str) -> str:
        return _LATEX_SIGNS.get(sign, sign)

    def word(self, word: str) -> str:
        if word in GREEK or word in _LATEX_FUNCTIONS:
            return "\\" + word
        return word if len(word) < 2 or word.isdigit() else self.upright(word)

    def upright(self, word: str) -> str:
        return rf"\mathrm{{{escaped(word)}}}"

    def words(self, words: str) -> str:
        return rf"\text{{{escaped(words)}}}"

    def accented(self, stem: str, accent: str) -> str:
        return rf"\{accent}{{{stem}}}" if accent else stem

    def subscript(self, base: str, below: str) -> str:
        return f"{base}_{{{below}}}"

    def superscript(self, base: str, above: str, simple: bool = True) -> str:
        return (
            f"{{{base}}}^{{{above}}}"
            if re.search(r"(\^\{[^{}]*\}|\^.|')$", base)
            else f"{base}^{{{above}}}"
        )

    def brackets(self, inner: str, pair: str = "()") -> str:
        left, right = (mark.replace("{", r"\{").replace("}", r"\}") for mark in pair)
        tall = re.search(r"\\(frac|binom|sum(?!\})|int|prod|begin|left)(?![a-z])", inner)
        return (
            rf"\mathopen{{}}\left{left} {inner} \right{right}" if tall else f"{left}{inner}{right}"
        )

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def root(self, inner: str, simple: bool) -> str:
        return rf"\sqrt{{{inner}}}"

    def choose(self, n: str, k: str) -> str:
        return rf"\binom{{{n}}}{{{k}}}"

    def operator(self, sign: str, below: str, above: str) -> str:
        return (
            self.sign(sign)
            + (f"_{{{below}}}" if below else "")
            + (f"^{{{above}}}" if above else "")
        )

    def cases(self, rows: list[tuple[str, str]]) -> str:
        return (
            r"\begin{cases} "
            + r" \\ ".join(f"{value} & {test}" for value, test in rows)
            + r" \end{cases}"
        )

    def matrix(self, rows: list[list[str]]) -> str:
        lines = (" & ".join(cell.replace(r"\frac", r"\dfrac") for cell in row) for row in rows)
        return r"\begin{pmatrix} " + r" \\[2ex] ".join(lines) + r" \end{pmatrix}"


def escaped(words: str) -> str:
    """Words as LaTeX text."""
    return "".join(_LATEX_ESCAPES.get(c, c if c.isascii() else "?") for c in words)
