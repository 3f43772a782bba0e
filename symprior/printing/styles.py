"""The marks of plain text and of LaTeX. `formula` decides what to set, and a style how."""

import re
from collections.abc import Mapping

from symprior.printing.measure import columns, ems
from symprior.printing.names import ACCENTS, GREEK, Name, greek_letter
from symprior.printing.spellings import in_latex, in_unicode, outermost

_RAISED = str.maketrans("0123456789-+()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789-+=()ijkn", "₀₁₂₃₄₅₆₇₈₉₋₊₌₍₎ᵢⱼₖₙ")


_LATEX_SIGNS = {
    "∝": r"\propto", "≈": r"\approx", "≍": r"\asymp", "⇔": r"\iff", "≤": r"\le", "≥": r"\ge",
    "≠": r"\ne", "~": r"\sim", "→": r"\to", "∞": r"\infty", "∂": r"\partial", "|": r"\mid",
    "‖": r"\parallel",
    "in": r"\in", "…": r"\dots", "×": r"\times", "·": r"\cdot", "∫": r"\int", "Σ": r"\sum",
    "Π": r"\prod", "R": r"\mathbb{R}", "Z": r"\mathbb{Z}", "E": r"\mathrm{E}", "1": r"\mathbf{1}",
    "∇": r"\nabla", "⊗": r"\otimes", "′": "'",
}  # fmt: skip
_LATEX_FUNCTIONS = {
    "log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan",
    "max", "min", "det",
}  # fmt: skip
_LATEX_ESCAPES = {
    **{c: "\\" + c for c in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_ENDS_RAISED = re.compile(r"(\^\{[^{}]*\}|\^.|')$")
_TALL = re.compile(r"\\(frac|binom|sum(?!\})|int|prod|begin|left)(?![a-z])")
_SUM_OF_PRODUCTS = re.compile(r"S([a-z]{2})(?:_([a-z]+))?")  # as Sxy is, and Szz_x given x


class Text:
    """Unicode on one line. `symbols` maps a name to how the user wants it set."""

    space = " "  # between factors that would otherwise run together
    after_command = ""  # between a sign and a letter, which would lengthen the name of a command
    stacked = False  # whether a fraction or an exponent shows its own extent

    def __init__(self, symbols: Mapping[str, str] | None = None) -> None:
        self.symbols = {name: self._spelt(own) for name, own in (symbols or {}).items()}

    def _spelt(self, spelling: str) -> str:
        def raised(base: str, above: str) -> str:
            if above in ("*", "'"):
                return base + above
            return self.superscript(base, above, len(above) == 1 or above.startswith("("))

        return in_unicode(spelling, self.subscript, raised)

    def width(self, text: str) -> float:
        return columns(text)

    def sign(self, sign: str) -> str:
        return sign

    def word(self, word: str) -> str:
        """A name in a formula."""
        if word in GREEK:
            return greek_letter(word)
        return word

    def upright(self, word: str) -> str:
        """A name that is spelled out, even if it is that of a Greek letter."""
        return word

    def words(self, words: str) -> str:
        """Prose inside a formula."""
        return words

    def symbol(self, name: str) -> str:
        if name in self.symbols:
            return self.symbols[name]
        parts = Name.of(name)
        follows = parts.accent and not parts.subscripts and parts.stem in self.symbols  # ȳ, with y
        letter = self.symbols[parts.stem] if follows else self.word(parts.stem)
        stem = self.accented(letter, parts.accent)
        if not parts.subscripts:
            return stem
        return self.subscript(stem, ",".join(map(self._below, parts.subscripts)))

    def _below(self, subscript: str) -> str:
        """The mu0 of V_mu0 is a letter with a subscript of its own."""
        is_a_symbol = Name.of(subscript).stem in GREEK and "_" not in subscript
        return self.symbol(subscript) if is_a_symbol else self.word(subscript)

    def statistic(self, name: str) -> str:
        """A symbol that a derivation has defined."""
        return self.symbol(name)

    def element(self, name: str, subscripts: list[str]) -> str:
        """Of an array. Subscripts that are single letters need no commas."""
        parts = Name.of(name)
        stem = self.symbols.get(name) or self.accented(self.word(parts.stem), parts.accent)
        separator = "" if all(len(s) == 1 and s.isalpha() for s in subscripts) else ","
        own = [] if name in self.symbols else list(map(self.word, parts.subscripts))
        if "_" in stem or re.search(r"[₀-₉]|.[-+/]", outermost(stem)):
            stem = self.brackets(stem)
        return self.subscript(stem, ",".join([*own, separator.join(subscripts)]))

    def accented(self, stem: str, accent: str) -> str:
        return stem + ACCENTS.get(accent, "")

    def subscript(self, base: str, below: str) -> str:
        lowered = below.replace(" ", "").translate(_LOWERED)
        if re.fullmatch(r"[₀-₎ᵢⱼₖₙ]*", lowered):
            return base + lowered
        if below.isalnum():
            return f"{base}_{below}"
        return f"{base}_({below})"

    def between_subscripts(self, before: str, base: str, after: str) -> str:
        """As ₂F₁."""
        return self.subscript("", before) + self.subscript(base, after)

    def superscript(self, base: str, above: str, simple: bool = True) -> str:
        if re.fullmatch(r"-?[0-9]+|\([0-9]+\)", above):
            return base + above.translate(_RAISED)
        if not simple:
            above = self.brackets(above)
        return f"{base}^{above}"

    def brackets(self, inner: str, pair: str = "()") -> str:
        return pair[0] + inner + pair[1]

    def fraction(self, top: str, bottom: str) -> str:
        return f"{top}/{bottom}"

    def root(self, inner: str, simple: bool) -> str:
        if not simple:
            inner = self.brackets(inner)
        return "√" + inner

    def choose(self, n: str, k: str) -> str:
        return f"C({n}, {k})"

    def over(self, sign: str, below: str) -> str:
        """A sum, a product or an extreme, with only its index or its restriction."""
        return self.subscript(sign, below.replace(" ", ""))

    def operator(self, sign: str, below: str, above: str) -> str:
        """An integral or a sum with its limits."""
        is_simple = len(above) == 1
        if below != "-∞" and "=" not in below:
            return self.superscript(self.subscript(sign, below), above, is_simple)
        if not is_simple:
            above = f"{{{above}}}"
        if below == "-∞":
            return f"{sign}₋∞^{above}"
        return f"{sign}_{{{below}}}^{above}"

    def cases(self, rows: list[tuple[str, str]]) -> str:
        return "{" + ";  ".join(f"{value} {test}" for value, test in rows) + "}"

    def matrix(self, rows: list[list[str]]) -> str:
        return "[" + ", ".join("[" + ", ".join(row) + "]" for row in rows) + "]"


class Latex(Text):
    """The commands that both amsmath and KaTeX know."""

    space = r"\,"
    after_command = " "
    stacked = True

    def _spelt(self, spelling: str) -> str:
        return in_latex(spelling)

    def width(self, text: str) -> float:
        return ems(text)

    def sign(self, sign: str) -> str:
        return _LATEX_SIGNS.get(sign, sign)

    def statistic(self, name: str) -> str:
        products = _SUM_OF_PRODUCTS.fullmatch(name)
        if products is None or name in self.symbols:
            return self.symbol(name)
        return self.subscript("S", r" \cdot ".join(filter(None, products.groups())))

    def word(self, word: str) -> str:
        if word in GREEK or word in _LATEX_FUNCTIONS:
            return "\\" + word
        if len(word) < 2 or word.isdigit():
            return word
        return self.upright(word)

    def upright(self, word: str) -> str:
        return rf"\mathrm{{{escaped(word)}}}"

    def words(self, words: str) -> str:
        return rf"\text{{{escaped(words)}}}"

    def accented(self, stem: str, accent: str) -> str:
        if not accent:
            return stem
        return rf"\{accent}{{{stem}}}"

    def subscript(self, base: str, below: str) -> str:
        return f"{base}_{{{below}}}"

    def between_subscripts(self, before: str, base: str, after: str) -> str:
        return "{}" + super().between_subscripts(before, base, after)

    def superscript(self, base: str, above: str, simple: bool = True) -> str:
        if _ENDS_RAISED.search(base):  # TeX refuses a double superscript
            base = f"{{{base}}}"
        return f"{base}^{{{above}}}"

    def brackets(self, inner: str, pair: str = "()") -> str:
        left, right = (mark.replace("{", r"\{").replace("}", r"\}") for mark in pair)
        if _TALL.search(inner):
            return rf"\mathopen{{}}\left{left} {inner} \right{right}"
        return f"{left}{inner}{right}"

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\frac{{{top}}}{{{bottom}}}"

    def root(self, inner: str, simple: bool) -> str:
        return rf"\sqrt{{{inner}}}"

    def choose(self, n: str, k: str) -> str:
        return rf"\binom{{{n}}}{{{k}}}"

    def over(self, sign: str, below: str) -> str:
        head = self.word(sign) if sign.isascii() else self.sign(sign)
        return f"{head}_{{{below}}}"

    def operator(self, sign: str, below: str, above: str) -> str:
        return f"{self.sign(sign)}_{{{below}}}^{{{above}}}"

    def cases(self, rows: list[tuple[str, str]]) -> str:
        lines = (f"{value} & {test}" for value, test in rows)
        return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"

    def matrix(self, rows: list[list[str]]) -> str:
        lines = (" & ".join(cell.replace(r"\frac", r"\dfrac") for cell in row) for row in rows)
        return r"\begin{pmatrix} " + r" \\[2ex] ".join(lines) + r" \end{pmatrix}"


def escaped(words: str) -> str:
    """Words as LaTeX text."""
    return "".join(_LATEX_ESCAPES.get(c, c if c.isascii() else "?") for c in words)
