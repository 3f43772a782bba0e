"""Tables in text, as R, pandas and spreadsheets save them.

Only the columns that are asked for are read as numbers. `_cell_by_cell` says what a table means,
and `_at_once` finds the same numbers quickly where the table is plain.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.cells import (
    COMMA,
    POINT,
    both_readings,
    fault_in,
    is_number,
    is_truth,
    number_in,
)
from symprior.data.decimals import Array
from symprior.data.layout import Layout, Row, first_lines, split
from symprior.data.totals import LOOKED_AT, refuse_totals, refuse_unlabelled_total

_BLOCK = 1 << 16  # characters
# A whole cell whose mark cannot be one that groups thousands.
_SURE_DECIMAL = r"""(?m)(?:^|;)[ "]*[-+]?\d+[{mark}](?:\d\d?|\d{{4,}})[ "]*(?:;|$)"""


class TextTable:
    def __init__(self, text: str, layout: Layout) -> None:
        self._delimiter, self._above = layout.delimiter, layout.above
        self._body = text[len(first_lines(text, layout.above)) : _end_of_rows(text)]
        self._top = first_lines(self._body, LOOKED_AT)
        rows = [row for row in self._split(self._top) if not row.is_blank]
        if not rows:
            raise NotationError("The data must hold at least one observation.")
        self.has_header = layout.names is not None
        self.names = layout.names or [str(k + 1) for k in range(len(rows[0].cells))]
        if self.has_header and self._has_row_names(rows):
            self.names = ["", *self.names]

    def _split(self, text: str, strict: bool = False) -> list[Row]:
        return list(split(text, self._delimiter, strict=strict, above=self._above))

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

    def single(self, k: int) -> Any:
        """The number under this name, if the table has just one row."""
        return float(self.columns([k])[0][0]) if "\n" not in self._top.strip() else None

    def is_number(self, k: int) -> bool:
        return False

    def columns(self, wanted: Sequence[int]) -> list[Array]:
        columns = self._at_once(wanted) or self._cell_by_cell(self._rows, wanted)[1]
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
        count, width = len(row.cells), len(self.names)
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
            f"Observation {position} has {count} value{'s' * (count > 1)} (row {row.line}), but "
            f"{expected} {width}. {advice}"
        )

    def _cell_by_cell(self, rows: list[Row], wanted: Sequence[int]) -> tuple[str, list[Array]]:
        """The decimal mark, which is the same throughout, and the columns."""
        cells = [row.cells[k] for row in rows for k in wanted]
        distinct = list(dict.fromkeys(cells))
        readings = {mark: {c: number_in(c, mark) for c in distinct} for mark in (POINT, COMMA)}

        def error(cell: str, fault: str) -> NotationError:
            position, column = divmod(cells.index(cell), len(wanted))
            place = f"row {rows[position].line}, column {self.names[wanted[column]]}"
            return NotationError(f"Observation {position + 1} ({place}) {fault}")

        for cell in distinct:
            if readings[POINT][cell] is None and readings[COMMA][cell] is None:
                raise error(cell, self._fault_in(cell))
        marks = [mark for mark, numbers in readings.items() if None not in numbers.values()]
        if not marks:
            odd, other = (next(c for c in distinct if readings[m][c] is None) for m in readings)
            raise error(odd, f"is {odd!r}, but another is {other!r}. Use one decimal mark.")
        doubtful = [cell for cell in distinct if readings[POINT][cell] != readings[COMMA][cell]]
        mark = self._customary_mark(doubtful) if marks[1:] and doubtful else marks[0]
        if mark is None:
            raise error(doubtful[0], both_readings(doubtful[0]))
        values = np.array([readings[mark][cell] for cell in cells], dtype=float)
        return mark, [values[k :: len(wanted)].copy() for k in range(len(wanted))]

    def _fault_in(self, cell: str) -> str:
        if cell.strip() and cell.strip() in self.names:
            return "repeats the header. Remove that row, or give each table by itself."
        return fault_in(cell)

    def _customary_mark(self, doubtful: list[str]) -> str | None:
        """For cells such as 1.200 and 1,200, which each mark reads in its own way."""
        shown = [mark for mark in (POINT, COMMA) if any(mark in cell for cell in doubtful)]
        if self._delimiter != ";":
            return POINT if shown == [POINT] else None
        other = COMMA if shown == [POINT] else POINT
        is_contradicted = re.search(_SURE_DECIMAL.format(mark=other), self._top)
        return None if shown[1:] or is_contradicted else shown[0]

    def _at_once(self, wanted: Sequence[int]) -> list[Array] | None:
        """None wherever NumPy might read the table otherwise than `_cell_by_cell`."""
        if len(self._top) == len(self._body) or (self._delimiter == " " and "\\" in self._body):
            return None
        try:
            top = self._observations(self._split(self._top))
            mark, _ = self._cell_by_cell(top, wanted)
        except NotationError:
            return None  # later rows may settle the decimal mark
        if self._delimiter == mark or (self._delimiter == ";" and self._may_group(top, wanted)):
            return None
        kinds = [(f"f{k}", "f8" if k in wanted else "U1") for k in range(len(self.names))]
        truths: dict[int | str, Callable[[str], Any]] = {
            k: cache(lambda cell: number_in(cell) if is_truth(cell) else None)
            for k in wanted
            if is_truth(top[0].cells[k])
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
        except ValueError:
            return None
        columns = [np.ascontiguousarray(table[f"f{k}"]) for k in wanted]
        is_line_by_line = len(table) == self._body.count("\n") + 1
        return columns if is_line_by_line and all(np.isfinite(c).all() for c in columns) else None

    def _may_group(self, top: list[Row], wanted: Sequence[int]) -> bool:
        """Whether the first rows show no mark, though commas elsewhere make a point doubtful."""
        cells = "".join(row.cells[k] for row in top for k in wanted)
        shows_a_mark = POINT in cells or COMMA in cells
        return not shows_a_mark and COMMA in self._top and POINT in self._body

    def _labels(self, wanted: Sequence[int], count: int) -> dict[int, list[str]]:
        """The other cells of the first and the last rows."""
        top, bottom = (
            [row.cells for row in self._split(text) if not row.is_blank]
            for text in (self._top, "\n".join(self._body[-100_000:].split("\n")[-LOOKED_AT:]))
        )
        rows = dict(enumerate(bottom, count - len(bottom))) | dict(enumerate(top))
        return {
            position: [cell for k, cell in enumerate(cells) if k not in wanted]
            for position, cells in rows.items()
        }


def _end_of_rows(text: str) -> int:
    """Spreadsheets pad a table with rows of empty cells."""
    last = len(text)
    while last and text[last - 1] in ",; \t\n":
        last -= 1
    end = text.find("\n", last)
    return len(text) if end < 0 else end


def _blocks_of_lines(text: str, mark: str) -> Iterator[list[str]]:
    """With a point as the decimal mark. Small blocks stay in the processor's cache."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK)
        end = len(text) if end < 0 else end
        block = text[start:end]
        if mark == COMMA:
            block = block.replace(POINT, "?").replace(COMMA, POINT)
        yield block.split("\n")
        start = end + 1
