"""Subscripts beyond a single letter: y[i, j], y[i][j], y_{i,j} and θ[g[i]] are each one name."""

import re

from symprior.core.errors import NotationError
from symprior.syntax.family_names import is_family
from symprior.syntax.functions import function_name
from symprior.syntax.tokens import Token

INDEPENDENT_ELEMENTS = (
    "Chains are not supported: the elements of an array must be independent, given the levels "
    "above them."
)
CHAIN = f"A subscript cannot be a formula. {INDEPENDENT_ELEMENTS}"
_SUBSCRIPT = re.compile(r"[A-Za-z]|[0-9]+|\w+\[.+\]")
_CLOSERS = {"[": "]", "{": "}"}


def taken_apart(name: str) -> tuple[str, list[str]]:
    """The stem and the subscripts: y and [i, g[i, j]] for y[i, g[i, j]]."""
    stem, bracket, inner = name.partition("[")
    if not (bracket and name.endswith("]")):
        return name, []
    subscripts = [""]
    depth = 0
    for character in inner[:-1]:
        depth += (character == "[") - (character == "]")
        if character == "," and depth == 0:
            subscripts.append("")
        else:
            subscripts[-1] += character
    return stem, [subscript.strip() for subscript in subscripts]


def bracketed_letters(name: str) -> list[str]:
    """The indices that a name has in brackets."""
    if not name.endswith("]"):
        return []
    return re.findall(r"(?<=[\[ ])[A-Za-z](?=[,\]])", name)


def with_subscripts(words: list[Token], text: str) -> list[Token]:
    """From the right, so that a selector is whole before the name that holds it."""
    joined = list(words)
    for k in reversed(range(len(words))):
        while (span := _brackets_after(joined, k)) is not None:
            opener, closer = span
            inner = joined[opener + 1 : closer]
            start, end = joined[k].start, joined[closer].end
            name = _with(joined[k].text, inner, is_lowered=opener > k + 1)
            if name is None:
                if _is_shifted(joined[k].text, inner, words):
                    raise NotationError.at(text, start, end, CHAIN)
                break
            joined[k : closer + 1] = [Token("name", name, start, end)]
    return joined


def _brackets_after(words: list[Token], k: int) -> tuple[int, int] | None:
    """The places of the [ ] or _{ } that follow a name with no space between."""
    name = words[k]
    if name.kind != "name" or words[k + 1].start != name.end:
        return None
    opener = k + 2 if words[k + 1].kind == "_" else k + 1
    wanted = "{" if opener == k + 2 else "["
    if words[opener].kind != wanted:
        return None
    closers = (n for n in range(opener, len(words)) if words[n].kind == _CLOSERS[wanted])
    closer = next(closers, None)
    if closer is None or _is_applied(name.text, words):
        return None
    return opener, closer


def _is_applied(name: str, words: list[Token]) -> bool:
    """U[a, b] and exp[x[i]] are calls. Greek letters such as beta name functions too."""
    if name not in ("E", "I") and not is_family(name) and not function_name(name):
        return False
    return not any(word.text.startswith(f"{name}[") for word in words)


def _with(name: str, inner: list[Token], is_lowered: bool) -> str | None:
    """The name with these subscripts, if that is what they are."""
    subscripts = [re.sub(r"_([A-Za-z])$", r"[\1]", token.text) for token in inner[::2]]
    is_list = len(inner) % 2 == 1 and all(token.kind == "," for token in inner[1::2])
    if not (is_list and all(map(_SUBSCRIPT.fullmatch, subscripts))):
        return None
    stem, earlier = taken_apart(name)
    if all(map(str.isdigit, earlier + subscripts)):
        return None
    if is_lowered and not earlier and all(len(s) == 1 for s in subscripts):
        return "_".join([stem, *subscripts])  # they are indices only if they are ranged as such
    return f"{stem}[{', '.join(earlier + subscripts)}]"


def _is_shifted(name: str, inner: list[Token], words: list[Token]) -> bool:
    """Whether it is x[t - 1] beside an x[t], and so no product."""
    letters = [token.text for token in inner if token.kind == "name"]
    elements = {word.text for word in words}
    return any(elements & {f"{name}[{letter}]", f"{name}_{letter}"} for letter in letters)
