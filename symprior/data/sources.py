"""Whatever `data=` is given, as a table with names or as a bare array."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.assignments import is_assignments, names_assigned, read_assignments
from symprior.data.columns import column_of
from symprior.data.decimals import Array
from symprior.data.layout import first_lines, layout_of
from symprior.data.lists import is_list, read_list
from symprior.data.names import looks_like_a_statistic
from symprior.data.tables import TextTable
from symprior.data.totals import LOOKED_AT, refuse_totals
from symprior.notation.tokens import plain_name

_HEAD_BYTES = 1 << 20  # more than any title and header take


class HeldTable:
    """Columns and single numbers by name, from a dictionary or a data frame."""

    def __init__(self, source: Any, keys: Sequence[Any]) -> None:
        self._source, self._keys = source, keys
        self.names = [str(key).strip() for key in keys]

    def is_number(self, k: int) -> bool:
        """Whether a single number was given, and not a column."""
        value = self._source[self._keys[k]]
        if isinstance(value, np.ndarray):
            return value.ndim == 0
        return not hasattr(value, "__iter__")

    def single(self, k: int) -> Any:
        """The value under this name, if there is just one."""
        if self.is_number(k):
            return self._source[self._keys[k]]
        column = self._column(k)
        return column.item() if column.size == 1 else None

    def columns(self, wanted: Sequence[int]) -> list[Array]:
        columns = [self._column(k) for k in wanted]
        others = [self._source[key] for k, key in enumerate(self._keys) if k not in wanted]
        if len({column.shape for column in columns}) == 1:
            _refuse_totals([getattr(self._source, "index", None), *others], columns)
        return columns

    def _column(self, k: int) -> Array:
        values = self._source[self._keys[k]]
        if hasattr(self._source, "columns") and self._keys[1:]:  # so not from value_counts
            values = np.asarray(values)
        return column_of(values, self.names[k])


Table = HeldTable | TextTable


def read(data: Any, symbols: Collection[str] = ()) -> Table | Array:
    """`symbols` are the model's names, which help to find a header."""
    if isinstance(data, os.PathLike):
        data = _text_of(data)
    if isinstance(data, str):
        return _from_text(_with_plain_line_ends(data), symbols)
    if table := _held_table(data):
        return table
    values = column_of(data)
    _refuse_totals([getattr(data, "index", None)], [values])
    return values


def names_in(data: Any, symbols: Collection[str] = ()) -> list[str] | None:
    """The names that the data carry, or None. No value is read, and no iterator is used up."""
    if isinstance(data, os.PathLike):
        data = _text_of(data, _HEAD_BYTES)
    if isinstance(data, str):
        head = _with_plain_line_ends(first_lines(data, 100))
        names = names_assigned(data) if is_assignments(head) else layout_of(head, symbols).names
    else:
        table = _held_table(data)
        names = table.names if table else None
    return None if names is None else [plain_name(name) for name in names if name]


def _text_of(path: os.PathLike[str], size: int = -1) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(size)
    except OSError as error:
        raise NotationError(f"{os.fspath(path)} cannot be read: {error.strerror}.") from None
    # Numbers are ASCII, so a letter that is lost in another encoding cannot change one.
    return content.decode("utf-8-sig", errors="replace")


def _with_plain_line_ends(text: str) -> str:
    for ending in ("\r\n", "\r\n", "\r"):  # Python's csv module may write \r\r\n on Windows
        if "\r" in text:
            text = text.replace(ending, "\n")
    return text.removeprefix("\ufeff")


def _from_text(text: str, symbols: Collection[str]) -> Table | Array:
    if "\0" in text:
        raise NotationError("The data are not plain text. Save them as CSV, in UTF-8.")
    if is_assignments(text):
        values = read_assignments(text)
        return HeldTable(values, list(values))
    layout = layout_of(text, symbols)
    if layout.names is not None:
        return TextTable(text, layout)
    if is_list(text):
        return read_list(text)
    table = TextTable(text, layout)
    columns = table.columns(range(len(table.names)))
    return np.column_stack(columns) if columns[1:] else columns[0]


def _held_table(data: Any) -> HeldTable | None:
    if hasattr(data, "_asdict"):
        data = data._asdict()
    if isinstance(data, Mapping):
        is_named = all(isinstance(k, str) or hasattr(v, "__iter__") for k, v in data.items())
        return HeldTable(data, list(data)) if is_named and not isinstance(data, Counter) else None
    if hasattr(data, "columns"):
        return HeldTable(data, list(data.columns))
    if isinstance(data, np.ndarray) and data.dtype.names:
        return HeldTable(data, data.dtype.names)
    labels = _labels_in(getattr(data, "index", None))
    if any(looks_like_a_statistic(label) and "_" in label for label in labels.values()) or (
        "n" in labels.values() and any(map(looks_like_a_statistic, labels.values()))
    ):
        return _held_table(dict(data.items()))
    return None


def _labels_in(values: Any) -> dict[int, str]:
    """The words near each end of a column, by position."""
    if not isinstance(values, list | tuple) and getattr(values, "ndim", None) != 1:
        return {}
    by_position = getattr(values, "iloc", values)
    start = max(0, len(values) - LOOKED_AT)
    cells = dict(enumerate(by_position[:LOOKED_AT])) | dict(enumerate(by_position[start:], start))
    return {k: cell for k, cell in cells.items() if isinstance(cell, str)}


def _refuse_totals(others: Sequence[Any], columns: Sequence[Array]) -> None:
    for other in others:
        labels = _labels_in(other)
        if labels and len(other) == len(columns[0]):
            refuse_totals({k: [label] for k, label in labels.items()}, columns)
