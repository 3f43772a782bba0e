"""How wide a formula is: text in columns, and LaTeX in ems, erring on the wide side."""

import re
import unicodedata
from functools import lru_cache

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S|\s")
# Of Computer Modern, rounded up.
_LETTERS = {
    0.35: r"i l \iota",
    0.4: r"t",
    0.45: r"b c \epsilon",
    0.5: r"e j o p q r s \delta \theta \xi",
    0.55: r"a d g k v y z I \zeta \eta \rho \tau",
    0.6: r"f h n u x \gamma \kappa \lambda \mu \nu \upsilon \phi",
    0.65: r"J \alpha \beta \pi \sigma \chi \Gamma",
    0.7: r"L S \psi \omega \Lambda \Xi",
    0.75: r"w A T Z \Pi \Sigma \Phi \Omega",
    0.8: r"C E F G O P Q R U Y \Theta \Upsilon \Psi",
    0.85: r"B V \Delta",
    0.9: r"m D",
    0.95: r"H K N X",
    1.1: r"M W",
}
_WIDTHS = {
    **{letter: width for width, letters in _LETTERS.items() for letter in letters.split()},
    r"\,": 0.17, r"\ ": 0.33, r"\quad": 1, r"\qquad": 2, r"\int": 1.0, r"\sum": 1.65, r"\prod": 1.5,
    r"\iff": 2.9, r"\dots": 1.35, r"\infty": 1, r"\sqrt": 1, r"\left": 0.3, r"\right": 0.3,
    "(": 0.39, ")": 0.39, "[": 0.28, "]": 0.28, "|": 0.28, ",": 0.45,
    ".": 0.28, "!": 0.28, "'": 0.3, "/": 0.5,
    **dict.fromkeys((r"\bar", r"\hat", r"\tilde", r"\mathopen", r"\mathbf", r"\textstyle"), 0),
    r"\mathbb": 0, r"\top": 0.8, r"\Bigl": 0.21, r"\Bigr": 0.21,
    **dict.fromkeys((r"\log", r"\exp", r"\sin", r"\cos", r"\tan", r"\det"), 1.75),
    **dict.fromkeys((r"\max", r"\min", r"\sinh", r"\cosh", r"\tanh"), 2.25),
    **dict.fromkeys((r"\arcsin", r"\arccos", r"\arctan"), 3.1),
}  # fmt: skip
# TeX puts space around these, except in a subscript or a superscript.
_SPACED = {
    *"+-=<>", r"\le", r"\ge", r"\ne", r"\in", r"\to", r"\sim", r"\propto", r"\approx", r"\asymp",
    r"\times", r"\cdot", r"\mid", r"\parallel",
}  # fmt: skip
_UNLIKE_EQUALS = {
    "+": 1.23,
    "-": 1.23,
    r"\times": 1.23,
    r"\cdot": 0.73,
    r"\mid": 0.84,
    r"\to": 1.56,
}
# What these add to the wider of their two arguments.
_STACKED = {r"\frac": 0.3, r"\dfrac": 0.3, r"\binom": 1.5}
_SMALL_SUM = 1.1
_AROUND_ENVIRONMENT = 1.9  # the brackets of a matrix, or the brace of cases


def columns(text: str) -> int:
    return sum(not unicodedata.combining(c) for c in text)


@lru_cache(maxsize=2000)
def ems(latex: str) -> float:
    return _run(_TOKEN.findall(latex)[::-1], script=False)


def _run(tokens: list[str], script: bool) -> float:
    """Up to the closing brace or the environment's end. Tokens are popped off the list."""
    rows: list[list[float]] = [[0.0]]
    last_script = 0.0
    while tokens:
        token = tokens.pop()
        if token in ("}", r"\end"):
            break
        if token == "&":
            rows[-1].append(1.0)
        elif token == "\\\\":
            rows.append([0.0])
        elif token in ("^", "_"):  # one above the other, they share their room
            this_script = 0.8 * _item(tokens.pop(), tokens, script=True) + 0.05
            rows[-1][-1] += max(0.0, this_script - last_script)
            last_script = max(last_script, this_script)
        elif token == r"\textstyle" and tokens[-1:] == [r"\sum"]:
            rows[-1][-1] += _SMALL_SUM - _WIDTHS[tokens[-1]]
        elif not token.isspace():
            rows[-1][-1] += _item(token, tokens, script)
            last_script = 0.0
    count = max(map(len, rows))
    return sum(max(row[k] for row in rows if k < len(row)) for k in range(count))


def _item(token: str, tokens: list[str], script: bool) -> float:
    """The width of a token with its arguments."""
    if token == "{":
        return _run(tokens, script)
    if token in _STACKED:
        top = _item(tokens.pop(), tokens, script)
        bottom = _item(tokens.pop(), tokens, script)
        return max(top, bottom) + _STACKED[token]
    if token in (r"\text", r"\mathrm"):
        return sum(map(_upright_letter, _braced_word(tokens)))
    if token == r"\begin":
        _braced_word(tokens)
        inner = _run(tokens, script)
        _braced_word(tokens)
        return inner + _AROUND_ENVIRONMENT
    if token in _SPACED:
        return 0.8 if script else _UNLIKE_EQUALS.get(token, 1.34)
    return _mark(token)


def _braced_word(tokens: list[str]) -> str:
    """Pop {word} off the list."""
    return "".join(iter(tokens.pop, "}"))[1:]


def _upright_letter(letter: str) -> float:
    if letter.isupper() or letter in "mw":
        return 0.75
    if letter in " ,.;:'ijlft":
        return 0.34
    return 0.52


def _mark(token: str) -> float:
    if token.isspace():
        return 0
    if token in _WIDTHS:
        return _WIDTHS[token]
    if token.isdigit():
        return 0.5
    if token.isupper() or token == "m":
        return 0.85
    return 0.6
