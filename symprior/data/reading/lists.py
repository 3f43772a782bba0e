"""Values typed one after another, such as "3, 0, 5"."""

import re

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.reading.cells import NARROW_SPACES, fault_in, number_in
from symprior.data.reading.layout import first_lines

LINES_LOOKED_AT = 50  # to tell what kind of text it is

_PUNCTUATION = str.maketrans("，；、\u3000", ",;, ")
_GLUED = re.compile(r"(?<![\d.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+,\d+(?![\d.]))")
_LEADING_ZERO = re.compile(r"\d,0\d")
_ONE_GROUPED_NUMBER = re.compile(r"[-+]?(?:\d{1,2}(?:,\d{3})+|\d{3},\d{3})(?:\.\d+)?")
_ADVICE = "Write decimals with a point, no separator within a number, and ', ' between values."


def is_list(text: str) -> bool:
    """Whether the text is one run of values, though perhaps wrapped, and not rows."""
    text = text.strip()
    if "\n" not in text or text[0] in "[(":
        return True
    lines = [line.strip(" ") for line in first_lines(text, LINES_LOOKED_AT).rstrip().split("\n")]
    if "\t" in text or len(lines) < 2:
        return False
    last = text[text.rfind("\n") + 1 :]
    last_width = len(_pieces(last))
    widths = [len(_pieces(line)) for line in lines[:-1]]
    if all(line.endswith(",") for line in lines[:-1]):
        is_padded_table = last.endswith(",") and last_width == max(widths) > 1
        return last_width <= max(widths) and not is_padded_table
    # A table's last row is as long as the others, and wrapped text's is shorter.
    return min(widths) > max(2, last_width)


def _pieces(line: str) -> list[str]:
    return re.split(" *[,;] *| +", line.rstrip(", "))


def read_list(text: str) -> np.ndarray:
    text = text.translate(_PUNCTUATION).strip().strip("[]()").strip().rstrip(",; ")
    if not text:
        return np.empty(0)
    cells = _cells(text)
    try:
        values = np.array(cells, dtype=float)
    except ValueError:  # as for 1/2 and 25%
        return _cell_by_cell(cells)
    if "_" in text or not np.all(np.isfinite(values)):  # NumPy takes 1_0 and nan for numbers
        return _cell_by_cell(cells)
    return values


def _cell_by_cell(cells: list[str]) -> np.ndarray:
    numbers = [number_in(cell) for cell in cells]
    if None in numbers:
        k = numbers.index(None)
        raise NotationError(f"Observation {k + 1} {fault_in(cells[k])}")
    return np.array(numbers)


def _cells(text: str) -> list[str]:
    separator = next((mark for mark in ";\t," if mark in text), " ")
    _refuse_commas_within_numbers(text)
    if "\n" in text:
        text = re.sub(f" *{separator}? *\n\\s*", separator, text)
    if separator == " ":
        return _between_spaces(text)
    # Two numbers with another separator between them.
    mixed = re.search(rf"[^\s,;]+(?!{separator})(?:[,;] *| +)(?=[-+.\d])[^\s,;]+", text)
    if mixed:
        raise NotationError(
            f"The data are ambiguous: {mixed.group()!r} may be one number, two observations, or "
            f"one row of a table. {_ADVICE}"
        )
    return text.split(separator)


def _refuse_commas_within_numbers(text: str) -> None:
    glued = _GLUED.search(text)
    if glued is None:
        return
    has_other_separators = re.search(r"[ \t;]|\d\s", text)
    if has_other_separators or _LEADING_ZERO.search(text) or _ONE_GROUPED_NUMBER.fullmatch(text):
        raise _one_or_several(glued.group(), ",")


def _between_spaces(text: str) -> list[str]:
    if padded := re.search(r"\d+ 0\d\d\b", text):
        raise _one_or_several(padded.group(), " ")
    if text.isascii():
        return text.split()
    # A narrow space groups digits, unless nothing else separates the values.
    grouped = re.search(rf"\d+([{NARROW_SPACES}])\d{{3}}\b", text)
    if not grouped:
        return text.split()
    if not re.search(r"\d +[-+−.\d]", text):
        raise _one_or_several(grouped.group(), grouped[1])
    return re.split(" +", text)


def _one_or_several(text: str, gap: str) -> NotationError:
    groups_thousands = number_in(text) is not None
    whole = text.replace(gap, "" if groups_thousands else ".")
    return NotationError(
        f"The data are ambiguous: {text} may be the one number {whole}, or "
        f"{' and '.join(text.split(gap))}. {_ADVICE}"
    )
