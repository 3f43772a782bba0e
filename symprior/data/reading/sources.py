"""Whatever `data=` is given, as a table with names or as a bare array."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.reading.assignments import is_assignments, names_assigned, read_assignments
from symprior.data.reading.columns import column_of
from symprior.data.reading.held import HeldTable, held_table, refuse_totals_named_in
from symprior.data.reading.layout import first_lines, layout_of
from symprior.data.reading.lists import is_list, read_list
from symprior.data.reading.tables import TextTable
from symprior.syntax.tokens import plain_name

# More than any title and header take.
_HEAD_BYTES = 1 << 20
_HEAD_LINES = 100

Table = HeldTable | TextTable


def read(data: Any, symbols: Collection[str] = ()) -> Table | np.ndarray:
    """`symbols` are the model's names, which help to find a header."""
    if isinstance(data, os.PathLike):
        data = _text_of(data)
    if isinstance(data, str):
        return _from_text(_with_plain_line_ends(data), symbols)
    if table := held_table(data):
        return table
    values = column_of(data)
    refuse_totals_named_in(getattr(data, "index", None), [values])
    return values


def names_in(data: Any, symbols: Collection[str] = ()) -> list[str] | None:
    """The names that the data carry, or None. No value is read, and no iterator is used up."""
    names = _names_as_spelt(data, symbols)
    if names is None:
        return None
    return [plain_name(name) for name in names if name]


def _names_as_spelt(data: Any, symbols: Collection[str]) -> list[str] | None:
    if isinstance(data, os.PathLike):
        data = _text_of(data, _HEAD_BYTES)
    if isinstance(data, str):
        head = _with_plain_line_ends(first_lines(data, _HEAD_LINES))
        if is_assignments(head):
            return names_assigned(data)
        return layout_of(head, symbols).names
    if table := held_table(data):
        return table.names
    return None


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


def _from_text(text: str, symbols: Collection[str]) -> Table | np.ndarray:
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
    if len(columns) == 1:
        return columns[0]
    return np.column_stack(columns)
