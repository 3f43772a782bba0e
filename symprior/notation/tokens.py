"""Plain text to tokens, with Unicode signs read as their plain spellings."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symprior.core.errors import NotationError

_SIGNS = {
    "**": "^", "==": "=", "<>": "!=", "…": "..", "⋯": "..", "...": "..", ":": "..", "∼": "~",
    "˜": "~", "∝": "~", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "÷": "/", "∕": "/",
    "⁄": "/", "&": "and", "∧": "and", "∨": "or", "¬": "not", "∈": "in", "∣": "|", "∀": ";",
    "∑": "Σ", "′": "'", **dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("·×⋅∙∗•", "*"),
}  # fmt: skip
_WORDS = {
    "∞": "oo", "√": "sqrt", "ℝ": "R", "ℤ": "Z", "ℕ": "N", "𝒩": "N", "ℓ": "l", "𝟙": "1",
    "½": "1/2", "¼": "1/4", "¾": "3/4", "⅓": "1/3", "⅔": "2/3",
}  # fmt: skip
_ROUNDING = {"⌊": "floor(", "⌈": "ceiling(", "⌋": ")", "⌉": ")"}
KEYWORDS = {
    "in": "in", "and": "and", "or": "or", "not": "not", "for": ";", "where": ";", "with": ";",
    "if": "if", "otherwise": "otherwise", "propto": "~",
}  # fmt: skip
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")
OPERAND_STARTS = ("name", "number", "∫", "Σ", *OPENERS)
_OPERAND_ENDS = ("name", "number", "raised", "!", "%", "|", "..", *CLOSERS)
_OPERATORS = ("+", "-", "*", "/", "^", "~", "in", *COMPARISONS)
_KNOWN = (*_OPERATORS, *OPENERS, *CLOSERS, *"!%,;|_'∫Σ", "..", "and", "or", "not")
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_TOKEN = re.compile(
    rf"""(?P<skip>[^\S\r\n\u2028\u2029]+|[\ufeff\u200b-\u200d\u2060]|\#[^\r\n]*
                 |\.(?=[^\S\r\n]*(?:[\r\n]|\Z))(?<!\.\.))
      | (?P<break>[\r\n\u2028\u2029])
      | (?P<iid>(?i:i\.i\.d\b\.?))
      | (?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹]+|⁽[⁰¹²³⁴-⁹]+⁾)
      | (?P<lowered>(?<=∫)[₀-₎ᵢⱼₖₙ]+(?:(?<=₋)∞)?)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
      | (?P<name>(?!Σ_[{{(])(?:(?<![∫Σ∑])_(?=[A-Za-z]))?
                 (?:[{_LATIN}][{_LATIN}0-9\u0300-\u036f]*|[α-ωΑ-Ωµϑϕϵϰϱ][\u0300-\u036f]*[0-9]*)
                 (?:_[A-Za-z0-9α-ω]+|_\{{[A-Za-z0-9α-ω]+\}})*[₀-₉]*
                 (?:\[\s*(?:[A-Za-z]|[0-9]+)\s*\]|[ᵢⱼₖₙₘ])?)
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
    """θ₁ as theta1, yᵢ as y[i], and yₙ as y_n."""

    def spelt(letter: str) -> str:
        words = unicodedata.name(letter, "").split()
        if words[:1] != ["GREEK"]:
            return letter
        word = words[-1].lower().replace("lamda", "lambda")
        return word.capitalize() if "CAPITAL" in words else word

    name = re.sub("(?=[ⱼₖₙₘ])", "_", re.sub("[{}]", "", name).replace("ᵢ", "[i]"))
    decomposed = unicodedata.normalize("NFKD", name)
    decomposed = decomposed.replace("\u0304", "bar").replace("\u0302", "hat")
    if len(name) <= 2:  # ñ in a word is no accent
        decomposed = decomposed.replace("\u0303", "tilde")
    return "".join(spelt(c) for c in decomposed if not (unicodedata.combining(c) or c.isspace()))


def scanned(text: str) -> Iterator[Token]:
    """The tokens before their neighbours are considered: a keyword is still a name."""
    for match in _TOKEN.finditer(text):
        kind, word, span = str(match.lastgroup), match.group(), match.span()
        if kind == "name":
            yield Token(kind, plain_name(word), *span)
        elif kind == "iid":
            yield Token("name", kind, *span)
        elif kind in ("raised", "number"):
            yield Token(kind, unicodedata.normalize("NFKC", word).replace("−", "-"), *span)
        elif kind == "lowered":
            yield from placed(f"_({unicodedata.normalize('NFKC', word)})", *span)
        elif word in _ROUNDING:
            yield from placed(_ROUNDING[word], *span)
        elif word in _WORDS:
            yield Token("number" if _WORDS[word][0].isdigit() else "name", _WORDS[word], *span)
        elif kind == "sign":
            word = _SIGNS.get(word) or unicodedata.normalize("NFKC", word)
            word = _SIGNS.get(word, word)
            yield Token(word if word in _KNOWN else "unknown", word, *span)
        elif kind == "break":
            yield Token(kind, "", *span)


def placed(plain: str, start: int, end: int) -> list[Token]:
    """The tokens of some plain text, as if they stood at this place."""
    return [replace(token, start=start, end=end) for token in scanned(plain)]


def in_context(raw: list[Token], text: str) -> list[Token]:
    """With keywords and line ends resolved, and an end."""
    for token in raw:
        if token.kind == "unknown":
            shown = text[token.start : token.end]
            raise NotationError.at(
                text, token.start, token.end, f"{shown!r} has no meaning in a formula."
            )
    found = _with_line_ends(_with_keywords(raw))
    return [*found, Token("end", "", len(text), len(text))]


def _with_keywords(raw: list[Token]) -> list[Token]:
    """OR is a name, as for an odds ratio, if it ever stands where no operator can."""
    kinds = ["", *(token.kind for token in raw), ""]
    names = {
        token.text
        for token, before, after in zip(raw, kinds, kinds[2:], strict=False)
        if not token.text.islower()
        and (before not in _OPERAND_ENDS or after not in (*OPERAND_STARTS, "-", "|"))
    }
    return [
        replace(token, kind=KEYWORDS.get(token.text.lower(), "name"))
        if token.kind == "name" and token.text not in names - {"NOT", "For", "Where"}
        else token
        for token in raw
    ]


def _with_line_ends(tokens: list[Token]) -> list[Token]:
    """A line goes on inside brackets, and after or before an operator."""
    found: list[Token] = []
    depth = 0
    for k, token in enumerate(tokens):
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        if token.kind != "break":
            found.append(token)
            continue
        after = next((t.kind for t in tokens[k:] if t.kind != "break"), "end")
        goes_on = after in _OPERATORS and after != "-"  # a line may open with -1 < x
        if not (depth > 0 or goes_on or (found and found[-1].kind in _OPERATORS)):
            found.append(replace(token, kind=";"))
    return found
