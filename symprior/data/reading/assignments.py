"""Data typed by name, such as "y1=8, y2=18" or "y = 3, 0, 5; t = 1, 2, 1"."""

import re
from typing import Any

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.reading.lists import LINES_LOOKED_AT, read_list

_NAME = re.compile(r"(?:^|(?<=[\s,;]))([^\W\d][\w^]*(?:\[\w\])?)[ \t]*=")
_NESTED = re.compile(r"=\s*\[\s*\[")
_ROWS = re.compile(r"\[\s*(?:\[[^\[\]]*\][\s,;]*)+\]")
_BETWEEN = " \t\n,;"


def is_assignments(text: str) -> bool:
    """Whether the text opens with "name =", and is not a table under such a title."""
    text = text.strip()
    if not _NAME.match(text):
        return False
    below = text.split("\n", LINES_LOOKED_AT)[1:LINES_LOOKED_AT]
    return not any(map(_is_words, below))


def _is_words(line: str) -> bool:
    return "=" not in line and bool(re.match(r'\s*"?[^\W\d]', line))


def names_assigned(text: str) -> list[str]:
    return _NAME.findall(text.strip())


def read_assignments(text: str) -> dict[str, float | np.ndarray]:
    """A lone value is a single number, and one in brackets is a column, as in a dictionary."""
    return {name: _values(name, typed) for name, typed in _texts(text).items()}


def has_rows(text: str) -> bool:
    """Whether it assigns a list of lists, as "y = [[1, 2], [3]]" does."""
    return is_assignments(text) and bool(_NESTED.search(text))


def read_with_rows(text: str) -> dict[str, Any]:
    """The rows of one name may differ in length."""
    assigned: dict[str, Any] = {}
    for name, typed in _texts(text).items():
        if _ROWS.fullmatch(typed):
            rows = re.findall(r"\[[^\[\]]*\]", typed)
            assigned[name] = [_values(name, row) for row in rows]
        else:
            assigned[name] = _values(name, typed)
    return assigned


def _texts(text: str) -> dict[str, str]:
    _, *parts = _NAME.split(text.strip())
    assigned: dict[str, str] = {}
    for name, typed in zip(parts[::2], parts[1::2], strict=True):
        if name in assigned:
            raise NotationError(f"The data give {name} twice.")
        assigned[name] = typed.strip(_BETWEEN)
    return assigned


def _values(name: str, typed: str) -> float | np.ndarray:
    try:
        values = read_list(typed)
    except NotationError as error:
        raise NotationError(f"In the data for {name}: {error}") from None
    if not len(values):
        raise NotationError(f"The data give no value for {name}.")
    if len(values) == 1 and not typed.startswith("["):
        return float(values[0])
    return values
