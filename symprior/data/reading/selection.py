"""Which column of the data belongs to which symbol."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.reading.names import looks_like_a_statistic, meant
from symprior.data.reading.sources import Table
from symprior.syntax.tokens import plain_name

_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # row names, as written and as read back
_FREQUENCIES = ("count", "counts", "freq", "frequency", "proportion", "n", "weight", "weights")


def places_of(table: Table, required: Collection[str], optional: Collection[str]) -> dict[str, int]:
    """The place of each name that the table has. Required ones may be in capitals."""
    matches = [meant(name, [*required, *optional]) for name in table.names]
    lowered = [plain_name(name).lower() for name in table.names]
    for k, name in enumerate(lowered):
        if matches[k] is None and name in required and name not in matches:
            if lowered.count(name) > 1:
                raise _named_twice(name)
            matches[k] = name
    for k, name in enumerate(lowered):
        if matches[k] is None and name in optional and name not in matches:
            raise NotationError(
                f"The column {table.names[k]} may or may not be the symbol {name}. Spell them "
                "alike, or remove the column."
            )
    places: dict[str, int] = {}
    for k, match in enumerate(matches):
        if match in places:
            raise _named_twice(match)
        if match is not None:
            places[match] = k
    return places


def _named_twice(name: str) -> NotationError:
    return NotationError(
        f"The data have two columns named {name}, and either may be meant. Rename or remove one."
    )


def lone_column(table: Table) -> int | None:
    """The only column beside any row names, which may have any name but that of a statistic."""
    named = _named_places(table)
    if len(named) != 1:
        return None
    (place,) = named
    if table.is_number(place):
        return None
    if looks_like_a_statistic(table.names[place]) and table.single(place) is not None:
        return None
    return place


def _named_places(table: Table) -> list[int]:
    return [k for k, name in enumerate(table.names) if not _UNNAMED.fullmatch(name)]


def refuse_frequencies(table: Table, used: Collection[int], columns: Sequence[np.ndarray]) -> None:
    """A table of distinct values beside their counts."""
    unused = [k for k in _named_places(table) if k not in used]
    if len(unused) != 1:
        return
    (place,) = unused
    name = table.names[place]
    if name.lower() not in _FREQUENCIES or table.is_number(place):
        return
    if name == "n" and _is_size(table, place):
        return
    rows = np.column_stack(columns)
    if len(np.unique(rows, axis=0)) == len(rows):
        raise NotationError(
            f"Each row may be one observation, or as many as its {name} says. Remove that "
            "column for the first, and repeat the rows for the second."
        )


def _is_size(table: Table, place: int) -> bool:
    (column,) = table.columns([place])
    return bool(np.all(column == len(column)))


def by_position(
    values: np.ndarray, names: list[str], joint: bool, has_parts: bool
) -> list[np.ndarray]:
    """A column for each name. If they are `joint` variables, a flat list is one observation.

    A joint variable that `has_parts` implies its last one, which may come as one more column.
    """
    if values.ndim < 2 and joint and len(names) > 1:
        values = values.reshape(1, -1)
    elif values.ndim < 2:
        values = values.reshape(-1, 1)
    if values.ndim == 2 and len(names) == 1 < values.shape[1] and not has_parts:
        rows, width = values.shape
        raise NotationError(
            f"The data are ambiguous: they may be {rows} rows of {width} columns, or {values.size} "
            f"values of {names[0]}. Name the columns in a header, or give one flat list, with a "
            "point in any decimal."
        )
    if values.ndim == 2 and values.shape[1] in (len(names), len(names) + has_parts):
        return list(values.T)
    raise NotationError(
        f"Each observation needs a value for {', '.join(names)}. Give rows, or columns by name."
    )
