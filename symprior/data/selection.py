"""Which column of the data belongs to which symbol."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from sympy import Expr

from symprior.core.errors import NotationError
from symprior.core.expressions import typed
from symprior.data.decimals import Array
from symprior.data.names import looks_like_a_statistic, meant
from symprior.data.sources import Table
from symprior.notation.tokens import plain_name

_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # row names, as written and as read back
_FREQUENCIES = ("count", "counts", "freq", "frequency", "proportion", "n", "weight", "weights")


def places_of(table: Table, required: Collection[str], optional: Collection[str]) -> dict[str, int]:
    """The place of each name that the table has. Required ones may be in capitals."""
    names = [*required, *optional]
    matches = [meant(name, names) for name in table.names]
    for k, name in enumerate(table.names):
        lowered = plain_name(name).lower()
        if matches[k] is None and lowered in required and lowered not in matches:
            twins = [other for other in table.names if plain_name(other).lower() == lowered]
            if twins[1:]:
                raise _named_twice(lowered)
            matches[k] = lowered
    for name, match in zip(table.names, matches, strict=True):
        lowered = plain_name(name).lower()
        if match is None and lowered in optional and lowered not in matches:
            raise NotationError(
                f"The column {name} may or may not be the symbol {lowered}. Spell them alike, or "
                "remove the column."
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
    named = [k for k, name in enumerate(table.names) if not _UNNAMED.fullmatch(name)]
    if len(named) != 1 or table.is_number(named[0]):
        return None
    if looks_like_a_statistic(table.names[named[0]]) and table.single(named[0]) is not None:
        return None
    return named[0]


def refuse_frequencies(table: Table, used: Collection[int], columns: Sequence[Array]) -> None:
    """A table of distinct values beside their counts."""
    unused = [n for k, n in enumerate(table.names) if k not in used and not _UNNAMED.fullmatch(n)]
    if len(unused) != 1 or unused[0].lower() not in _FREQUENCIES:
        return
    (counts,) = [k for k, name in enumerate(table.names) if name == unused[0]]
    if table.is_number(counts) or (unused[0] == "n" and _is_size(table, counts)):
        return
    rows = np.column_stack(columns)
    if len(np.unique(rows, axis=0)) == len(rows):
        raise NotationError(
            f"Each row may be one observation, or as many as its {unused[0]} says. Remove that "
            "column for the first, and repeat the rows for the second."
        )


def _is_size(table: Table, place: int) -> bool:
    (column,) = table.columns([place])
    return bool(np.all(column == len(column)))


def by_position(values: Array, names: list[str], joint: bool, whole: Expr | None) -> list[Any]:
    """A column for each name. If they are `joint` variables, a flat list is one observation.

    `whole` is the total of a joint variable whose last part is implied, and may be given.
    """
    if values.ndim < 2:
        values = values.reshape((1, -1) if joint and len(names) > 1 else (-1, 1))
    if values.ndim == 2 and len(names) == 1 < values.shape[1] and whole is None:
        rows, width = values.shape
        raise NotationError(
            f"The data are ambiguous: they may be {rows} rows of {width} columns, or {values.size} "
            f"values of {names[0]}. Name the columns in a header, or give one flat list, with a "
            "point in any decimal."
        )
    if values.ndim != 2 or values.shape[1] not in (len(names), len(names) + (whole is not None)):
        raise NotationError(
            f"Each observation needs a value for {', '.join(names)}. Give rows, or columns by name."
        )
    if whole is None or values.shape[1] == len(names):
        return list(values.T)
    if not (whole.is_number and np.allclose(values.sum(axis=1), float(whole))):
        raise NotationError(
            f"The parts of each observation must add up to {typed(whole)}. If that is a symbol, "
            "put its value in the model."
        )
    return list(values.T)[: len(names)]
