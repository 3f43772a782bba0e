"""Marks from papers and programs that would otherwise read as arithmetic."""

import re
from itertools import pairwise

from symprior.core.errors import NotationError
from symprior.syntax.tokens import Token

_BRACKETED_LABEL = re.compile(
    r"""(?<![)}0-9]) (?: \^\{\(\s*\w\s*\)\} | \^\(0\) | ⁽[⁰¹²³⁴-⁹]+⁾ )
        (?!\s*\\?(?:left|math|\())  # unless it is the order of a derivative""",
    re.VERBOSE,
)


def refuse_slips(tokens: list[Token], text: str) -> None:
    uncommented = re.sub(r"#.*", lambda comment: " " * len(comment[0]), text)
    if label := _BRACKETED_LABEL.search(uncommented):
        raise NotationError.at(
            text,
            *label.span(),
            "This may be a power or a label. Write a power without the "
            "brackets, and a label as a subscript.",
        )
    for k, (token, after) in enumerate(pairwise(tokens)):
        if remedy := _remedy(tokens[k - 1], token, after, text):
            raise NotationError.at(text, token.start, after.end, f"This is ambiguous. {remedy}")


def _remedy(before: Token, token: Token, after: Token, text: str) -> str | None:
    """What to write, if the token is the slip in θ* - 1, 2x10^3 or λ_0t."""
    follows_closely = before.end == token.start and before.start < token.start
    is_before_term = after.kind in ("+", "-") and token.end < after.start
    if token.kind == "*" and follows_closely and is_before_term:
        return "Write a name such as theta_star, or bracket what is multiplied."
    if token.kind != "name":
        return None
    if follows_closely and before.kind == "number" and token.text == "x10":
        return "Write * 10^k for a power of ten."
    if glued := re.fullmatch(r"(._[0-9]+)([^\W\d_].*)", text[token.start : token.end]):
        first, second = glued.groups()
        return f"Write {first} {second} for a product, or choose another name."
    return None


def with_arrows(tokens: list[Token], text: str) -> list[Token]:
    """In a model, a <- b gives a value, as in BUGS and R."""
    resolved = list(tokens)
    for k in reversed(range(1, len(tokens) - 2)):
        before, less, minus, after = tokens[k - 1 : k + 3]
        if (less.kind, minus.kind) != ("<", "-") or less.end != minus.start:
            continue
        if minus.end < after.start:
            resolved[k : k + 2] = [Token("=", "=", less.start, minus.end)]
        elif before.end == less.start:
            raise NotationError.at(
                text, less.start, minus.end, "This is ambiguous. Write '=' or '< -'."
            )
    return resolved
