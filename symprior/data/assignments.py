"""Data typed by name, such as "y1=8, y2=18" or "y = 3, 0, 5; t = 1, 2, 1"."""

import re

from symprior.core.errors import NotationError
from symprior.data.decimals import Array
from symprior.data.lists import read_list

_NAME = re.compile(r"(?:^|(?<=[\s,;]))([^\W\d][\w^]*(?:\[\w\])?)[ \t]*=")
_BETWEEN = " \t\n,;"


def is_assignments(text: str) -> bool:
    """Whether the text opens with "name =", and is not a table under such a title."""
    text = text.strip()
    if not _NAME.match(text):
        return False
    return not any(_is_words(line) for line in text.split("\n", 50)[1:50])


def _is_words(line: str) -> bool:
    return "=" not in line and bool(re.match(r'\s*"?[^\W\d]', line))


def names_assigned(text: str) -> list[str]:
    return _NAME.findall(text.strip())


def read_assignments(text: str) -> dict[str, float | Array]:
    """A lone value is a single number, and one in brackets is a column, as in a dictionary."""
    _, *parts = _NAME.split(text.strip())
    found: dict[str, float | Array] = {}
    for name, typed in zip(parts[::2], parts[1::2], strict=True):
        if name in found:
            raise NotationError(f"The data give {name} twice.")
        found[name] = _values(name, typed.strip(_BETWEEN))
    return found


def _values(name: str, typed: str) -> float | Array:
    try:
        values = read_list(typed)
    except NotationError as error:
        raise NotationError(f"In the data for {name}: {error}") from None
    if not len(values):
        raise NotationError(f"The data give no value for {name}.")
    if len(values) == 1 and not typed.startswith("["):
        return float(values[0])
    return values
