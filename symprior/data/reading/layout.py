"""Where the header of a table in text is, and what stands between its cells.

Each of the first rows, under each delimiter, is a candidate. The one of greatest `_Merit` wins.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from symprior.core.errors import NotationError
from symprior.core.records import record
from symprior.data.reading.cells import QUOTED, is_name, is_number
from symprior.data.reading.names import meant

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
    lines: Iterable[str] = io.StringIO(text)
    escape = None
    if delimiter == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
        escape = "\\"  # as R's write.table has it
    reader = csv.reader(
        lines, delimiter=delimiter, skipinitialspace=True, escapechar=escape, strict=strict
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


@record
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
    if best.names and len(best.names) == 1:
        return _of_one_column(best, head)
    return best


def _refuse_quoted_first(head: str) -> None:
    first, second = head.strip().split("\n")[:2]
    if first.startswith('"') and '"' not in second:
        raise NotationError(
            f"The first line, {first.strip()[:QUOTED]}, may be a header or an observation. Name "
            "the column with a word, or remove the quotes."
        )


def _headers(
    head: str, delimiter: str, symbols: Collection[str]
) -> Iterator[tuple[_Merit, Layout]]:
    """The rows that could be the header, if this is the delimiter."""
    rows = [row for row in split(head, delimiter) if not row.is_blank]
    has_number = [any(map(is_number, row.cells)) for row in rows]
    lines = head.split("\n")
    for k, row in enumerate(rows[:-1]):
        if not any(map(is_name, row.cells)) and not _is_title(row):
            return  # the values have begun
        if len(row.cells) == 1 and _has_several_cells(lines[row.line - 1]):
            continue  # its delimiter is another
        merit = _merit(k, rows, has_number, delimiter, symbols)
        if merit is not None:
            yield merit, Layout(delimiter, [cell.strip() for cell in row.cells], row.line)


def _merit(
    k: int, rows: list[Row], has_number: list[bool], delimiter: str, symbols: Collection[str]
) -> _Merit | None:
    """Of the k-th row, or None if it cannot be the header."""
    row = rows[k]
    names = [cell for cell in row.cells if is_name(cell)]
    if not names:
        return None
    symbols_named = sum(bool(meant(name, symbols) or name.lower() in symbols) for name in names)
    widths = [len(rows[j].cells) for j in range(k + 1, len(rows)) if has_number[j]]
    fitting = [width for width in widths if width - len(row.cells) in (0, 1)]  # 1 for a row name
    fits = 2 * len(fitting) > len(widths)
    # Titles and labelled observations hold words too.
    follows_numbers = any(has_number[:k]) and rows[k - 1].line == row.line - 1
    may_be_a_sentence = delimiter == " " and not fits
    is_doubtful = has_number[k] or follows_numbers or may_be_a_sentence
    if is_doubtful and not (symbols_named and fits):
        return None
    return _Merit(
        fits_the_rows_below=fits,
        is_only_names_with_a_symbol=symbols_named > 0 and not has_number[k],
        symbols_named=symbols_named,
        holds_no_number=not has_number[k],
        has_columns_below=max(widths, default=len(row.cells)) > 1,
        delimiter=-_DELIMITERS.index(delimiter),
        names=len(names),
        touches_the_rows_below=rows[k + 1].line == row.line + 1,
        height=-k,
    )


def _has_several_cells(line: str) -> bool:
    return bool(re.search('[\t;,]|"" +""', re.sub('"[^"]*"', '""', line)))


def _is_title(row: Row) -> bool:
    """Such as "2024 survey", or a rule of dashes."""
    text = " ".join(row.cells).strip()
    words = [word for word in text.split() if len(word) > 2 and is_name(word)]
    is_rule = len(text) > 2 and not any(map(str.isalnum, text))
    return bool(words) or is_rule


def _of_one_column(layout: Layout, head: str) -> Layout:
    """The header shows no delimiter, so a comma below it may be one, or a decimal mark."""
    header, below = [*head.split("\n"), ""][layout.above - 1 : layout.above + 1]
    first = next(split(below, layout.delimiter), Row(0, [])).cells
    has_row_names = len(first) == 2 and (layout.delimiter != "," or below.startswith('"'))
    if has_row_names:
        return layout
    is_from_r = header.startswith('"') and not below.startswith('"')  # as write.csv2 has it
    return Layout(";" if is_from_r else ",", layout.names, layout.above)


def _without_names(head: str) -> Layout:
    above = head[: len(head) - len(head.lstrip())].count("\n")
    first = head.split("\n")[above].strip(" ")
    delimiter = next((mark for mark in _DELIMITERS if mark in first), ",")
    top, second = islice((row.cells for row in split(head, delimiter) if row.line > above), 2)
    numbered = ["", *map(str, range(len(top) - 1))]  # as pandas heads columns that have no name
    if top == numbered and len(second) == len(top) > 1:
        return Layout(delimiter, top, above + 1)
    return Layout(delimiter, None, above)
