"""Plain text to tokens, with Unicode signs read as their plain spellings."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symprior.core.errors import NotationError
from symprior.core.records import record

_SIGNS = {
    "**": "^", "==": "=", "<>": "!=", "…": "..", "⋯": "..", "...": "..", ":": "..", "∼": "~",
    "˜": "~", "∝": "~", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "÷": "/", "∕": "/",
    "⁄": "/", "&": "and", "∧": "and", "∨": "or", "¬": "not", "∈": "in", "∣": "|", "∀": ";",
    "∑": "Σ", **dict.fromkeys("′ᵀ⊤’", "'"), **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("·×⋅∙∗•", "*"),
}  # fmt: skip
_NAMES = {"∞": "oo", "√": "sqrt", "ℝ": "R", "ℤ": "Z", "ℕ": "N", "𝒩": "N", "ℓ": "l"}
_NUMBERS = {"𝟙": "1", "𝟏": "1", "½": "1/2", "¼": "1/4", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
_ROUNDING = {"⌊": "floor(", "⌈": "ceiling(", "⌋": ")", "⌉": ")"}
KEYWORDS = {
    "in": "in", "and": "and", "or": "or", "not": "not", "for": ";", "where": ";", "with": ";",
    "if": "if", "otherwise": "otherwise", "propto": "~",
}  # fmt: skip
OPENERS = ("(", "[", "{")
CLOSERS = (")", "]", "}")
COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")
OPERAND_STARTS = ("name", "number", "∫", "Σ", *OPENERS)
_ALWAYS_KEYWORDS = {"NOT", "For", "Where"}  # no operand need stand before these
_OPERAND_ENDS = ("name", "number", "raised", "!", "%", "|", "..", *CLOSERS)
_OPERATORS = ("+", "-", "*", "/", "^", "~", "in", *COMPARISONS)
_KNOWN = (*_OPERATORS, *OPENERS, *CLOSERS, *"!%,;|_'∫Σ", "..", "and", "or", "not")
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
# ₁F₁ and ₂F₁, or in LaTeX {}_2F_1 with or without braces round the digits.
HYPERGEOMETRIC = r"[₁₂]F₁|\{\}_(?:[12]|\{[12]\})\s*F_(?:1|\{1\})"
_TOKEN = re.compile(
    rf"""(?P<skip>[^\S\r\n\u2028\u2029]+|[\ufeff\u200b-\u200d\u2060]|\#[^\r\n]*
                 |\.(?=[^\S\r\n]*(?:[\r\n]|\Z))(?<!\.\.))
      | (?P<break>[\r\n\u2028\u2029])
      | (?P<iid>(?i:i\.i\.d\b\.?))
      | (?P<hypergeometric>{HYPERGEOMETRIC})
      | (?P<space>ℝ[ᵈᵏᵐⁿᵖˣ]+)
      | (?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹]+|⁽[⁰¹²³⁴-⁹]+⁾)
      | (?P<lowered>(?<=∫)[₀-₎ᵢⱼₖₙ]+(?:(?<=₋)∞)?)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
      | (?P<name>(?!Σ_[{{(])(?:(?<![∫Σ∑])_(?=[A-Za-z]))?
                 (?:[{_LATIN}][{_LATIN}0-9\u0300-\u036f]*|[α-ωΑ-Ωµϑϕϵϰϱ][\u0300-\u036f]*[0-9]*)
                 (?:_[A-Za-z0-9α-ω]+|_\{{[A-Za-z0-9α-ω]+\}})*[₀-₉]*
                 (?:\[\s*(?:[A-Za-z]|[0-9]+)\s*\]|ᵢ?[ᵢⱼₖₙₘ])?)
      | (?P<sign>\*\*|[<>=!]=|<>|\.\.\.?|.)""",
    re.VERBOSE | re.DOTALL,
)


@record
class Token:
    kind: str  # "number", "name", "raised", or the sign itself
    text: str
    start: int
    end: int


def nesting(sign: str) -> int:
    """By how much a sign changes the number of open brackets."""
    return (sign in OPENERS) - (sign in CLOSERS)


def plain_name(name: str) -> str:
    """θ₁ as theta1, yᵢ as y[i], and yₙ as y_n."""
    name = re.sub("[{}]", "", name).replace("ᵢ", "[i]")
    name = re.sub("(?=[ⱼₖₙₘ])", "_", name)
    decomposed = unicodedata.normalize("NFKD", name)
    decomposed = decomposed.replace("\u0304", "bar").replace("\u0302", "hat")
    if len(name) <= 2:  # ñ in a word is no accent
        decomposed = decomposed.replace("\u0303", "tilde")
    letters = [c for c in decomposed if not (unicodedata.combining(c) or c.isspace())]
    return "".join(map(_spelt_out, letters))


def _spelt_out(letter: str) -> str:
    """theta for θ, and Theta for Θ. Only Greek letters change."""
    words = unicodedata.name(letter, "").split()
    if words[:1] != ["GREEK"]:
        return letter
    word = words[-1].lower().replace("lamda", "lambda")
    if "CAPITAL" in words:
        return word.capitalize()
    return word


def scanned(text: str) -> Iterator[Token]:
    """The tokens before their neighbours are considered: a keyword is still a name."""
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup
        word = match.group()
        span = match.span()
        if kind == "name":
            yield Token(kind, plain_name(word), *span)
        elif kind == "iid":
            yield Token("name", kind, *span)
        elif kind == "hypergeometric":
            yield Token("name", "hyp2f1" if "2" in plain_name(word) else "hyp1f1", *span)
        elif kind in ("raised", "number"):
            yield Token(kind, unicodedata.normalize("NFKC", word).replace("−", "-"), *span)
        elif kind == "space":
            yield from placed(f"R^({unicodedata.normalize('NFKC', word[1:])})", *span)
        elif kind == "lowered":
            yield from placed(f"_({unicodedata.normalize('NFKC', word)})", *span)
        elif word in _ROUNDING:
            yield from placed(_ROUNDING[word], *span)
        elif word in _NAMES:
            yield Token("name", _NAMES[word], *span)
        elif word in _NUMBERS:
            yield Token("number", _NUMBERS[word], *span)
        elif kind == "sign":
            yield _sign(word, *span)
        elif kind == "break":
            yield Token(kind, "", *span)


def _sign(typed: str, start: int, end: int) -> Token:
    if typed not in _SIGNS:
        typed = unicodedata.normalize("NFKC", typed)
    sign = _SIGNS.get(typed, typed)
    if sign not in _KNOWN:
        return Token("unknown", sign, start, end)
    return Token(sign, sign, start, end)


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
    resolved = _with_line_ends(_with_keywords(_with_hypergeometric_calls(raw)))
    return [*resolved, Token("end", "", len(text), len(text))]


def _with_hypergeometric_calls(raw: list[Token]) -> list[Token]:
    """Semicolons part the arguments of ₂F₁(a, b; c; z), and a U with three is Tricomi's."""
    resolved = list(raw)
    for k, (token, after) in enumerate(pairwise(raw)):
        if after.kind != "(" or token.text not in ("hyp1f1", "hyp2f1", "U"):
            continue
        separators = _separators(raw, k + 1)
        if token.text != "U":
            for j in separators:
                resolved[j] = replace(raw[j], kind=",")
        elif len(separators) == 2:
            resolved[k] = replace(token, text="hyperu")
    return resolved


def _separators(tokens: list[Token], opener: int) -> list[int]:
    """The places of the commas and semicolons that belong to a bracket."""
    places = []
    depth = 0
    for k in range(opener, len(tokens)):
        depth += nesting(tokens[k].kind)
        if depth == 0:
            break
        if depth == 1 and tokens[k].kind in (",", ";"):
            places.append(k)
    return places


def _with_keywords(raw: list[Token]) -> list[Token]:
    """OR is a name, as for an odds ratio, if it ever stands where no operator can."""
    kinds = ["", *(token.kind for token in raw), ""]
    names = set()
    for token, before, after in zip(raw, kinds, kinds[2:], strict=False):
        is_between_operands = before in _OPERAND_ENDS and after in (*OPERAND_STARTS, "-", "|")
        if not (is_between_operands or token.text.islower() or token.text in _ALWAYS_KEYWORDS):
            names.add(token.text)
    resolved = []
    for token in raw:
        if token.kind == "name" and token.text not in names:
            token = replace(token, kind=KEYWORDS.get(token.text.lower(), "name"))
        resolved.append(token)
    return resolved


def _with_line_ends(tokens: list[Token]) -> list[Token]:
    """A line goes on inside brackets, and after or before an operator."""
    kept: list[Token] = []
    depth = 0
    for k, token in enumerate(tokens):
        depth += nesting(token.kind)
        if token.kind != "break":
            kept.append(token)
            continue
        after = next((t.kind for t in tokens[k:] if t.kind != "break"), "end")
        is_before_operator = after in _OPERATORS and after != "-"  # a line may open with -1 < x
        is_after_operator = bool(kept) and kept[-1].kind in _OPERATORS
        if not (depth > 0 or is_before_operator or is_after_operator):
            kept.append(replace(token, kind=";"))
    return kept
