"""A printed sentence in ASCII, which every compiler, and LaTeX's verbatim, takes in a comment."""

import re
import unicodedata

_SIGNS = str.maketrans({
    "≤": "<=", "≥": ">=", "≠": "!=", "∝": "propto", "√": "sqrt", "∞": "oo", "×": "x", "·": "*",
    "…": "...", "′": "'", "‖": "||", "→": "->", "∫": "integral", "−": "-", "⌊": "floor(", "⌋": ")",
    "\u0304": "bar", "\u0302": "hat", "\u0303": "tilde", "\\": " ", "`": " ",
})  # fmt: skip
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_LOWERED = re.compile("[ᵢⱼₖₙ]+")


def in_ascii(text: str) -> str:
    """On one line, and with no mark that could close a block of code in a document."""
    text = _RAISED.sub(r"^\g<0>", _LOWERED.sub(r"_\g<0>", text))
    text = re.sub(r"(?<=[Α-ω])(?=[A-Za-zΑ-ω])|(?<=[A-Za-z])(?=[Α-ω])", " ", text)
    text = unicodedata.normalize("NFKD", text.translate(_SIGNS)).translate(_SIGNS)
    return "".join(map(_spelt, text))


def _spelt(character: str) -> str:
    if character.isascii():
        return character if character.isprintable() else " "
    words = unicodedata.name(character, "").split()
    if words[:1] != ["GREEK"]:
        return "?"
    name = words[-1].lower().replace("lamda", "lambda")
    return name.title() if "CAPITAL" in words else name
