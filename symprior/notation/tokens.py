"""Text to tokens, with Unicode signs read as their plain spellings."""

import re
import unicodedata
from dataclasses import dataclass

from symprior.core import limits
from symprior.core.errors import NotationError

_SIGNS = {
    "**": "^", "==": "=", "<>": "!=", "…": "..", "...": "..", "∼": "~", "˜": "~", "∝": "~",
    "≤": "<=",
    "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "÷": "/", "∕": "/", "⁄": "/", "&": "and",
    "∧": "and",
    "∨": "or", "∈": "in", "∣": "|", **dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("·×⋅∙∗•", "*"),
}  # fmt: skip
_WORDS = {"∞": "oo", "√": "sqrt", "ℝ": "R", "ℤ": "Z", "ℕ": "N", "½": "1/2", "¼": "1/4", "¾": "3/4"}
_KEYWORDS = {"in": "in", "and": "and", "or": "or", "for": ";", "where": ";"}
_TOKEN = re.compile(
    r"""(?P<skip>[^\S\r\n\u2028\u2029]+|[\ufeff\u200b-\u200d\u2060]|\#[^\r\n]*)
      | (?P<end>[\r\n\u2028\u2029])
      | (?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹]+)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
      | (?P<name>(?:[A-Za-zÀ-ÖØ-öø-ɏ][A-Za-zÀ-ÖØ-öø-ɏ0-9\u0300-\u036f]*|[α-ωΑ-Ωµϑϕϵϰϱ][0-9]*)
                 (?:_[A-Za-z0-9α-ω]+)*[₀-₉]*(?:\[\s*[A-Za-z]\s*\]|ᵢ)?)
      | (?P<sign>\*\*|[<>=!]=|<>|\.\.\.?|.)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Token:
    kind: str  # "number", "name", "raised", or the sign itself
    text: str
    start: int
    end: int


def plain_name(name: str) -> str:
    """θ₁ as theta1, and yᵢ as y[i]."""

    def spelt(letter: str) -> str:
        words = unicodedata.name(letter, "").split()
        if words[:1] != ["GREEK"]:
            return letter
        word = words[-1].lower().replace("lamda", "lambda")
        return word.capitalize() if "CAPITAL" in words else word

    decomposed = unicodedata.normalize("NFKD", name.replace("ᵢ", "[i]").replace("\u0304", "bar"))
    decomposed = decomposed.replace("\u0304", "bar").replace("\u0302", "hat")
    return "".join(spelt(c) for c in decomposed if not (unicodedata.combining(c) or c.isspace()))


def tokens(text: str) -> list[Token]:
    if len(text) > limits.CHARACTERS:
        raise NotationError(
            f"The text has {len(text)} characters, and the limit is {limits.CHARACTERS}."
        )
    found: list[Token] = []
    depth = 0
    for match in _TOKEN.finditer(text):
        kind, word = str(match.lastgroup), match.group()
        if kind == "name":
            word = plain_name(word)
            kind = _KEYWORDS.get(word.lower() if len(word) > 1 else "", "name")
        elif kind in ("raised", "number"):
            word = unicodedata.normalize("NFKC", word).replace("−", "-")
        elif word in _WORDS:
            word = _WORDS[word]
            kind = "number" if word[0].isdigit() else "name"
        elif kind == "sign":
            word = _SIGNS.get(word) or unicodedata.normalize("NFKC", word)
            kind = _SIGNS.get(word, word)
            if kind not in (*"+-*/^!%()[]{},;~<>=|", "<=", ">=", "!=", "..", "in", "and", "or"):
                hint = " Type the formula plainly, not in LaTeX." if word == "\\" else ""
                raise NotationError.at(
                    text, *match.span(), f"{match.group()!r} has no meaning in a formula.{hint}"
                )
            depth += (kind in "([{") - (kind in ")]}")
        elif kind == "end":  # a line goes on inside brackets, or after an operator
            kind = "skip" if depth > 0 or (found and found[-1].kind in "+-*/^~=") else ";"
        if kind != "skip":
            found.append(Token(kind, word, *match.span()))
    return [*found, Token("end", "", len(text), len(text))]
