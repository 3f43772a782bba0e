"""Tables in text, as R, pandas and spreadsheets save them.

Only the columns that are asked for are read as numbers. `_cell_by_cell` says what a table means,
and `_at_once` finds the same numbers quickly where the table is plain.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.reading.cells import (
    COMMA,
    POINT,
    both_readings,
    fault_in,
    is_number,
    is_truth,
    number_in,
)
from symprior.data.reading.layout import Layout, Row, first_lines, split
from symprior.data.reading.totals import LOOKED_AT, Labels, refuse_totals, refuse_unlabelled_total

_BLOCK = 1 << 16  # characters
_TAIL = 100_000  # characters, among which the last rows are sought
_OTHER_MARK = {POINT: COMMA, COMMA: POINT}
# A whole cell whose mark cannot be one that groups thousands.
_SURE_DECIMAL = r"""(?m)(?:^|;)[ "]*[-+]?\d+[{mark}](?:\d\d?|\d{{4,}})[ "]*(?:;|$)"""


_Numbers = Mapping[str, float | None]  # what each distinct cell spells under one decimal mark


class _Reading(NamedTuple):
    mark: str  # the decimal mark, which is the same throughout
    columns: list[np.ndarray]


class _CellError(Exception):
    """`fault` is the end of a sentence about the cell."""

    def __init__(self, cell: str, fault: str) -> None:
        super().__init__(cell, fault)
        self.cell = cell
        self.fault = fault


class TextTable:
    def __init__(self, text: str, layout: Layout) -> None:
        self._delimiter = layout.delimiter
        self._above = layout.above
        self._body = text[len(first_lines(text, layout.above)) : _end_of_rows(text)]
        self._top = first_lines(self._body, LOOKED_AT)
        rows = self._filled(self._top)
        if not rows:
            raise NotationError("The data must hold at least one observation.")
        self.has_header = layout.names is not None
        self.names = layout.names or [str(k + 1) for k in range(len(rows[0].cells))]
        if self.has_header and self._has_row_names(rows):
            self.names = ["", *self.names]

    def _split(self, text: str, strict: bool = False) -> list[Row]:
        return list(split(text, self._delimiter, strict=strict, above=self._above))

    def _filled(self, text: str) -> list[Row]:
        return [row for row in self._split(text) if not row.is_blank]

    def _has_row_names(self, rows: list[Row]) -> bool:
        """R's write.table gives the column of row names no place in the header."""
        if len(rows[0].cells) != len(self.names) + 1:
            return False
        labels = [row.cells[0] for row in rows]
        if self._top.lstrip().startswith('"') or not any(map(is_number, labels)):
            return len(set(labels)) == len(labels)
        if all(is_number(" ".join(row.cells)) for row in rows):  # as 1 200 is
            return False
        counted = [[str(k + start) for k in range(len(rows))] for start in (0, 1)]
        return self._delimiter != "," and labels in counted

    def single(self, k: int) -> float | None:
        """The number under this name, if the table has just one row."""
        if "\n" in self._top.strip():
            return None
        (column,) = self.columns([k])
        return float(column[0])

    def is_number(self, k: int) -> bool:
        """A table in text holds only columns, even if it has just one row."""
        return False

    def columns(self, wanted: Sequence[int]) -> list[np.ndarray]:
        columns = self._at_once(wanted)
        if columns is None:
            columns = self._cell_by_cell(self._rows, wanted).columns
        refuse_totals(self._labels(wanted, len(columns[0])), columns)
        if self.has_header:
            refuse_unlabelled_total(columns)
        return columns

    @cached_property
    def _rows(self) -> list[Row]:
        return self._observations(self._split(self._body, strict=True))

    def _observations(self, rows: list[Row]) -> list[Row]:
        if len(self.names) == 1:  # a spreadsheet saves an empty cell as an empty line
            rows = [row if row.cells else Row(row.line, [""]) for row in rows]
        else:
            rows = [row for row in rows if not row.is_blank]
        for position, row in enumerate(rows, 1):
            if len(row.cells) != len(self.names):
                raise self._misfit(position, row)
        return rows

    def _misfit(self, position: int, row: Row) -> NotationError:
        count = len(row.cells)
        width = len(self.names)
        values = "value" if count == 1 else "values"
        expected = "the header names" if self.has_header else "the first has"
        if count < width and self.has_header:
            advice = f"Column {self.names[count]} is missing."
        elif count < width:
            advice = "Give rows of one length under a header, or one list with ', ' between values."
        elif self._delimiter == ",":
            advice = "A comma may part two values or stand within one. Write 1.5 and 1200."
        else:
            advice = "Name every column, and write no space within a number."
        return NotationError(
            f"Observation {position} has {count} {values} (row {row.line}), but "
            f"{expected} {width}. {advice}"
        )

    def _cell_by_cell(self, rows: list[Row], wanted: Sequence[int]) -> _Reading:
        cells = [row.cells[k] for row in rows for k in wanted]
        distinct = dict.fromkeys(cells)
        numbers = {mark: {c: number_in(c, mark) for c in distinct} for mark in (POINT, COMMA)}
        try:
            mark = self._decimal_mark(numbers[POINT], numbers[COMMA])
        except _CellError as error:
            position, column = divmod(cells.index(error.cell), len(wanted))
            place = f"row {rows[position].line}, column {self.names[wanted[column]]}"
            raise NotationError(f"Observation {position + 1} ({place}) {error.fault}") from None
        values = np.array([numbers[mark][cell] for cell in cells], dtype=float)
        return _Reading(mark, [values[k :: len(wanted)].copy() for k in range(len(wanted))])

    def _decimal_mark(self, by_point: _Numbers, by_comma: _Numbers) -> str:
        """The mark under which every cell is a number. Where both would do, custom decides."""
        not_by_point = [cell for cell, number in by_point.items() if number is None]
        not_by_comma = [cell for cell, number in by_comma.items() if number is None]
        for cell in not_by_point:
            if by_comma[cell] is None:
                raise _CellError(cell, self._fault_in(cell))
        if not_by_point and not_by_comma:
            odd, other = not_by_point[0], not_by_comma[0]
            raise _CellError(odd, f"is {odd!r}, but another is {other!r}. Use one decimal mark.")
        if not_by_point:
            return COMMA
        if not_by_comma or by_point == by_comma:
            return POINT
        doubtful = [cell for cell in by_point if by_point[cell] != by_comma[cell]]
        mark = self._customary_mark(doubtful)
        if mark is None:
            raise _CellError(doubtful[0], both_readings(doubtful[0]))
        return mark

    def _fault_in(self, cell: str) -> str:
        if cell.strip() and cell.strip() in self.names:
            return "repeats the header. Remove that row, or give each table by itself."
        return fault_in(cell)

    def _customary_mark(self, doubtful: list[str]) -> str | None:
        """For cells such as 1.200 and 1,200, which each mark reads in its own way."""
        shown = [mark for mark in (POINT, COMMA) if any(mark in cell for cell in doubtful)]
        if shown == [POINT] and self._delimiter != ";":
            return POINT
        if len(shown) != 1 or self._delimiter != ";":
            return None
        (mark,) = shown
        is_contradicted = re.search(_SURE_DECIMAL.format(mark=_OTHER_MARK[mark]), self._top)
        return None if is_contradicted else mark

    def _at_once(self, wanted: Sequence[int]) -> list[np.ndarray] | None:
        """None wherever NumPy might read the table otherwise than `_cell_by_cell`."""
        is_short = len(self._top) == len(self._body)
        has_escapes = self._delimiter == " " and "\\" in self._body
        if is_short or has_escapes:
            return None
        try:
            top = self._observations(self._split(self._top))
            mark = self._cell_by_cell(top, wanted).mark
        except NotationError:
            return None  # later rows may settle the decimal mark
        if self._delimiter == mark or (self._delimiter == ";" and self._may_group(top, wanted)):
            return None
        columns = self._by_numpy(wanted, mark, first=top[0])
        if columns is None:
            return None
        is_line_by_line = len(columns[0]) == self._body.count("\n") + 1
        if is_line_by_line and all(np.isfinite(column).all() for column in columns):
            return columns
        return None

    def _by_numpy(self, wanted: Sequence[int], mark: str, first: Row) -> list[np.ndarray] | None:
        """The other columns are read as one letter each, so that a row of another length fails."""
        kinds = [(f"f{k}", "f8" if k in wanted else "U1") for k in range(len(self.names))]
        truths: dict[int | str, Callable[[str], float | None]] = {
            k: cache(_truth_in) for k in wanted if is_truth(first.cells[k])
        }
        try:
            table = np.loadtxt(
                chain.from_iterable(_blocks_of_lines(self._body, mark)),
                dtype=kinds,
                delimiter=None if self._delimiter == " " else self._delimiter,
                quotechar='"',
                comments=None,
                converters=truths,
                ndmin=1,
            )
        except ValueError:  # `_cell_by_cell` will read that row, or say what is wrong with it
            return None
        return [np.ascontiguousarray(table[f"f{k}"]) for k in wanted]

    def _may_group(self, top: list[Row], wanted: Sequence[int]) -> bool:
        """Whether the first rows show no mark, though commas elsewhere make a point doubtful."""
        cells = "".join(row.cells[k] for row in top for k in wanted)
        shows_a_mark = POINT in cells or COMMA in cells
        return not shows_a_mark and COMMA in self._top and POINT in self._body

    def _labels(self, wanted: Sequence[int], count: int) -> Labels:
        """The other cells of the first and the last rows."""
        last_lines = self._body[-_TAIL:].split("\n")[-LOOKED_AT:]
        top = self._filled(self._top)
        bottom = self._filled("\n".join(last_lines))
        rows = dict(enumerate(bottom, count - len(bottom))) | dict(enumerate(top))
        return {
            position: [cell for k, cell in enumerate(row.cells) if k not in wanted]
            for position, row in rows.items()
        }


def _truth_in(cell: str) -> float | None:
    return number_in(cell) if is_truth(cell) else None


def _end_of_rows(text: str) -> int:
    """Spreadsheets pad a table with rows of empty cells."""
    last = len(text)
    while last and text[last - 1] in ",; \t\n":
        last -= 1
    return _end_of_line(text, last)


def _end_of_line(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _blocks_of_lines(text: str, mark: str) -> Iterator[list[str]]:
    """With a point as the decimal mark. Small blocks stay in the processor's cache."""
    start = 0
    while start < len(text):
        end = _end_of_line(text, start + _BLOCK)
        block = text[start:end]
        if mark == COMMA:
            block = block.replace(POINT, "?").replace(COMMA, POINT)
        yield block.split("\n")
        start = end + 1
