r"""A user's own spelling of a symbol, such as \sigma^2, in text and in LaTeX."""

import re
from collections.abc import Callable

from symprior.printing.names import ACCENTS, GREEK, greek_letter

_LETTERS = {
    **{name: greek_letter(name) for name in GREEK},
    "vartheta": "ϑ", "varphi": "φ", "varepsilon": "ε", "varrho": "ϱ", "varpi": "ϖ",
    "varsigma": "ς", "ell": "ℓ",
}  # fmt: skip
_COMMANDS = {letter: name for name, letter in reversed(_LETTERS.items())}
_SIGNS = {"ast": "*", "star": "*", "prime": "'", "cdot": "·", "times": "×", "|": "‖", ",": " "}
_ACCENTS = {**ACCENTS, "overline": "\u0304", "widehat": "\u0302", "widetilde": "\u0303"}
_FONT = re.compile(r"math[a-z]+|text(?:rm|it|bf)?|operatorname|boldsymbol|bm")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_POWERS = {"²": "^{2}", "³": "^{3}"}

Script = Callable[[str, str], str]  # (base, script) → the two together


def in_latex(spelling: str) -> str:
    """With commands for its Greek letters, which pdflatex rejects."""
    marks = (rf"\{_COMMANDS[c]} " if c in _COMMANDS else _POWERS.get(c, c) for c in spelling)
    latex = "".join(marks)
    return latex if latex == spelling else latex.rstrip()


def in_unicode(spelling: str, lowered: Script, raised: Script) -> str:
    """A spelling that holds a command with no counterpart is left as it is."""

    def run(tokens: list[str]) -> str:
        text = ""
        while tokens and (token := tokens.pop()) != "}":
            if token in ("_", "^"):
                text = (lowered if token == "_" else raised)(text, argument(tokens))
            else:
                text += item(token, tokens)
        return text

    def argument(tokens: list[str]) -> str:
        token = tokens.pop()
        return argument(tokens) if token.isspace() else item(token, tokens)

    def item(token: str, tokens: list[str]) -> str:
        if token == "{":
            return run(tokens)
        if not token.startswith("\\"):
            return token
        command = token[1:]
        if command in _ACCENTS:
            return argument(tokens) + _ACCENTS[command]
        if _FONT.fullmatch(command):
            return argument(tokens)
        return (_LETTERS | _SIGNS)[command]

    if not re.search(r"[\\{]|[_^][0-9]$", spelling):  # it is text already
        return spelling
    try:
        return run(_TOKEN.findall(spelling)[::-1])
    except LookupError:
        return spelling


def outermost(spelling: str) -> str:
    """What stands outside all its brackets and braces, and so decides how it binds."""
    while (shorter := re.sub(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]", "", spelling)) != spelling:
        spelling = shorter
    return spelling
