"""An estimate of how wide a LaTeX formula is, in ems, erring on the wide side."""

import re

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S|\s")
_WIDTHS = {
    r"\,": 0.17, r"\ ": 0.33, r"\quad": 1, r"\qquad": 2, r"\int": 1.0, r"\sum": 1.65, r"\prod": 1.5,
    r"\iff": 2.9,
    r"\dots": 1.35, r"\infty": 1, r"\sqrt": 1, r"\left": 0.3, r"\right": 0.3, r"\bigl": 0.1,
    r"\bigr": 0.1,
    "(": 0.39, ")": 0.39, "[": 0.28, "]": 0.28, "|": 0.28, ",": 0.45, ".": 0.28, "!": 0.28,
    "'": 0.3, "/": 0.5,
    **dict.fromkeys((r"\bar", r"\hat", r"\mathopen", r"\mathbb", r"\mathbf", r"\textstyle"), 0),
    **dict.fromkeys((r"\log", r"\exp", r"\sin", r"\cos", r"\tan", r"\det"), 1.75),
    **dict.fromkeys((r"\max", r"\min", r"\sinh", r"\cosh", r"\tanh"), 2.25),
    **dict.fromkeys((r"\arcsin", r"\arccos", r"\arctan"), 3.1),
}  # fmt: skip
_SPACED = {
    *"+-=<>",
    r"\le",
    r"\ge",
    r"\ne",
    r"\in",
    r"\to",
    r"\sim",
    r"\propto",
    r"\approx",
    r"\asymp",
    r"\times",
    r"\cdot",
    r"\mid",
}


def width(latex: str) -> float:
    return _run(_TOKEN.findall(latex)[::-1], script=False)


def _run(tokens: list[str], script: bool) -> float:
    """Up to the closing brace or the environment's end. Tokens are popped off the list."""
    rows: list[list[float]] = [[0.0]]
    last_script = 0.0
    while tokens and (token := tokens.pop()) not in ("}", r"\end"):
        if token == "&":
            rows[-1].append(1.0)
        elif token == "\\\\":
            rows.append([0.0])
        elif token in "^_":  # one above the other, they share their room
            this = 0.8 * _item(tokens.pop(), tokens, True) + 0.05
            rows[-1][-1] += max(0.0, this - last_script)
            last_script = this
        else:
            rows[-1][-1] += _item(token, tokens, script)
            last_script = 0.0
    return sum(max(row[k] for row in rows if k < len(row)) for k in range(max(map(len, rows))))


def _item(token: str, tokens: list[str], script: bool) -> float:
    if token == "{":
        return _run(tokens, script)
    if token in (r"\frac", r"\dfrac", r"\binom"):
        return max(_item(tokens.pop(), tokens, script) for _ in range(2)) + (
            1.5 if token == r"\binom" else 0.3
        )
    if token in (r"\text", r"\mathrm", r"\begin"):
        word = "".join(iter(tokens.pop, "}"))[1:]
        if token != r"\begin":
            return sum(
                0.75 if c.isupper() or c in "mw" else 0.34 if c in " ,.;:'ijlft" else 0.52
                for c in word
            )
        inner = _run(tokens, script)
        "".join(iter(tokens.pop, "}"))
        return inner + 1.9
    if token in _SPACED:
        return 0.8 if script else 1.3
    return (
        0
        if token.isspace()
        else _WIDTHS.get(
            token, 0.5 if token.isdigit() else 0.85 if token.isupper() or token == "m" else 0.6
        )
    )
