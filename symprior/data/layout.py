"""Where the header of a table in text is, and what stands between its cells."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from symprior.core.errors import NotationError
from symprior.data.cells import is_name, is_number
from symprior.data.names import meant

_DELIMITERS = "\t;, "  # each may occur within the cells of a table that uses an earlier one
_HEAD = 40  # lines that are searched for the header


class Row(NamedTuple):
    line: int  # on which it ends, counted from 1
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))


def split(text: str, delimiter: str, *, strict: bool = False, above: int = 0) -> Iterator[Row]:
    """The rows of a text that has `above` lines before it."""
    is_spaced = delimiter == " "
    lines = io.StringIO(text)
    reader = csv.reader(
        (line.strip(" \n") + "\n" for line in lines) if is_spaced else lines,
        delimiter=delimiter,
        skipinitialspace=True,
        escapechar="\\" if is_spaced else None,  # as R's write.table has it
        strict=strict,
    )
    line = above
    try:
        for cells in reader:
            line = above + reader.line_num
            yield Row(line, cells)
    except csv.Error as error:
        raise NotationError(
            f"Row {line + 1} of the table cannot be read: {error}. Check its quotation marks."
        ) from None


def first_lines(text: str, count: int) -> str:
    end = 0
    for _ in range(count):
        end = text.find("\n", end) + 1
        if not end:
            return text
    return text[:end]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str] | None  # None without a header
    above: int  # lines before the first observation


class _Merit(NamedTuple):
    """Of a row as the header, with the weightiest reason first."""

    fits_the_rows_below: bool
    is_only_names_with_a_symbol: bool
    symbols_named: int
    holds_no_number: bool
    has_columns_below: bool
    delimiter: int
    names: int
    touches_the_rows_below: bool
    height: int


def layout_of(text: str, symbols: Collection[str]) -> Layout:
    """`symbols` are the model's names, which tell a header from a title above it."""
    head = first_lines(text, _HEAD)
    if head.strip().count("\n") == 0:
        return Layout(",", None, 0)
    candidates = [
        candidate for delimiter in _DELIMITERS for candidate in _headers(head, delimiter, symbols)
    ]
    if not candidates:
        _refuse_quoted_first(head)
        return _without_names(head)
    _, best = max(candidates, key=lambda candidate: candidate[0])
    return _of_one_column(best, head) if best.names and len(best.names) == 1 else best


def _refuse_quoted_first(head: str) -> None:
    first, second = head.strip().split("\n")[:2]
    if first.startswith('"') and '"' not in second:
        raise NotationError(
            f"The first line, {first.strip()[:40]}, may be a header or an observation. Name the "
            "column with a word, or remove the quotes."
        )


def _headers(
    head: str, delimiter: str, symbols: Collection[str]
) -> Iterator[tuple[_Merit, Layout]]:
    rows = [row for row in split(head, delimiter) if not row.is_blank]
    numeric = [any(map(is_number, row.cells)) for row in rows]
    lines = head.split("\n")
    for k, row in enumerate(rows[:-1]):
        names = [cell for cell in row.cells if is_name(cell)]
        if not names and not _is_title(row):
            return  # the values have begun
        if len(row.cells) == 1 and _has_several_cells(lines[row.line - 1]):
            continue
        named = sum(bool(meant(name, symbols) or name.lower() in symbols) for name in names)
        widths = [len(below.cells) for j, below in enumerate(rows) if j > k and numeric[j]]
        fitting = [width for width in widths if width - len(row.cells) in (0, 1)]
        fits = 2 * len(fitting) > len(widths)
        # Titles and labelled observations hold words too.
        follows_numbers = any(numeric[:k]) and rows[k - 1].line == row.line - 1
        is_doubtful = numeric[k] or follows_numbers or (delimiter == " " and not fits)
        if not names or (is_doubtful and not (named and fits)):
            continue
        merit = _Merit(
            fits,
            named > 0 and not numeric[k],
            named,
            not numeric[k],
            max(widths, default=len(row.cells)) > 1,
            -_DELIMITERS.index(delimiter),
            len(names),
            rows[k + 1].line == row.line + 1,
            -k,
        )
        yield merit, Layout(delimiter, [cell.strip() for cell in row.cells], row.line)


def _has_several_cells(line: str) -> bool:
    return bool(re.search('[\t;,]|"" +""', re.sub('"[^"]*"', '""', line)))


def _is_title(row: Row) -> bool:
    """Such as "2024 survey", or a rule of dashes."""
    text = " ".join(row.cells).strip()
    words = [word for word in text.split() if len(word) > 2 and is_name(word)]
    return bool(words) or (len(text) > 2 and not any(map(str.isalnum, text)))


def _of_one_column(layout: Layout, head: str) -> Layout:
    """The header shows no delimiter, so a comma below it may be one, or a decimal mark."""
    header, below = [*head.split("\n"), ""][layout.above - 1 : layout.above + 1]
    first = next(split(below, layout.delimiter), Row(0, [])).cells
    if len(first) == 2 and (layout.delimiter != "," or below.startswith('"')):
        return layout  # with row names
    is_from_r = header.startswith('"') and not below.startswith('"')  # as write.csv2 has it
    return Layout(";" if is_from_r else ",", layout.names, layout.above)


def _without_names(head: str) -> Layout:
    above = head[: len(head) - len(head.lstrip())].count("\n")
    first = head.split("\n")[above].strip(" ")
    delimiter = next((mark for mark in _DELIMITERS if mark in first), ",")
    top, second = islice((row.cells for row in split(head, delimiter) if row.line > above), 2)
    if top == ["", *map(str, range(len(top) - 1))] and len(second) == len(top) > 1:
        return Layout(delimiter, top, above + 1)  # pandas numbers the columns that have no name
    return Layout(delimiter, None, above)
