"""The columns of a table as the arrays of a model: X1, X2, ... make X."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from symprior.core.errors import NotationError
from symprior.core.matrices import Letter
from symprior.data.meaning.matrix_labels import Labelled, Labels, row_labels
from symprior.data.reading.columns import column_of
from symprior.data.reading.names import meant
from symprior.data.reading.sources import Table

_INTERCEPTS = ("const", "constant", "intercept", "(intercept)")


def arrays_in_table(
    table: Table,
    names: Collection[str],
    letters: Mapping[str, Letter],
    designs: Collection[str],
    rows: Any,
) -> dict[str, Any]:
    """By name. `designs` have no intercept beside them, and `rows` are the table's row labels."""
    headings = [heading or "" for heading in table.names]
    values = {}
    used: list[int] = []
    for name in names:
        whole = [k for k, heading in enumerate(headings) if meant(heading, names) == name]
        numbered = _numbered(headings, name, names, letters)
        used += [*whole, *numbered]
        if numbered:
            array = np.column_stack(table.columns(numbered))
            values[name] = Labelled(array, rows, [headings[k] for k in numbered])
        elif whole and name in letters and not table.is_number(whole[0]):
            values[name] = Labelled(table.columns(whole[:1])[0], rows)
        elif whole:
            values[name] = _single(table, whole[0], name)
    given = {name: values[name] for name in designs if isinstance(values.get(name), Labelled)}
    if given and not any(_has_constant_column(value.array) for value in given.values()):
        unused = [k for k in range(len(headings)) if k not in used]
        _refuse_intercept(table, unused, next(iter(given)))
    return values


def with_columns_joined(
    data: Mapping[Any, Any], names: Collection[str], letters: Mapping[str, Letter]
) -> dict[str, Any]:
    """The same for a dictionary, each of whose other keys must name a symbol."""
    values = {str(key): value for key, value in data.items()}
    headings = list(values)
    for name in letters:
        keys = [headings[k] for k in _numbered(headings, name, names, letters)]
        if keys:
            values[name] = _joined({key: values.pop(key) for key in keys}, name)
    return values


def _joined(columns: Mapping[str, Any], name: str) -> Labelled:
    arrays = [column_of(value, key) for key, value in columns.items()]
    if any(array.shape != (len(arrays[0]),) for array in arrays):
        raise NotationError(f"The columns of {name} must be lists of one length.")
    indexes = {key: row_labels(value) for key, value in columns.items()}
    labels = [Labels.of(key, index) for key, index in indexes.items() if index is not None]
    for other in labels[1:]:
        labels[0].require_same_order(other)
    return Labelled(np.column_stack(arrays), labels[0].values if labels else None, list(columns))


def _numbered(
    headings: Sequence[str], name: str, names: Collection[str], letters: Mapping[str, Letter]
) -> list[int]:
    """The places of a matrix's columns, in the order of their numbers."""
    if name not in letters or letters[name].columns == 1:
        return []
    places: dict[int, int] = {}
    for k, heading in enumerate(headings):
        match = re.fullmatch(rf"{re.escape(name)}[_.]?(\d+)", heading, re.IGNORECASE)
        if not match or meant(heading, names):
            continue
        if (earlier := places.setdefault(int(match[1]), k)) != k:
            raise NotationError(
                f"This is ambiguous: {headings[earlier]} and {heading} name one column of {name}."
            )
    ordered = [places[number] for number in sorted(places)]
    if ordered and any(meant(heading, names) == name for heading in headings):
        raise NotationError(
            f"This is ambiguous: the data have both {name} and {headings[ordered[0]]}. If {name} "
            "holds the names of the rows, drop it."
        )
    return ordered


def _single(table: Table, k: int, name: str) -> Any:
    value = table.single(k)
    if value is None:
        raise NotationError(f"The data have a column {name}, but in the model that is one number.")
    return value


def _has_constant_column(array: np.ndarray) -> bool:
    return bool(np.any(np.all(array == array[0], axis=0) & (array[0] != 0)))


def _refuse_intercept(table: Table, unused: list[int], design: str) -> None:
    for k in unused:
        heading = table.names[k] or ""
        if heading.lower() in _INTERCEPTS or _is_all_ones(table, k):
            raise NotationError(
                f"The column {heading} looks like an intercept, but is no part of {design}. Name "
                f"it {design}0 to make it the first column, or drop it."
            )


def _is_all_ones(table: Table, k: int) -> bool:
    try:
        (column,) = table.columns([k])
    except NotationError:  # the model does not use it, so it need not hold numbers
        return False
    return len(column) > 1 and bool(np.all(column == 1))
