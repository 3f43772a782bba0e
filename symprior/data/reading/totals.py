"""Rows of a table that sum up the others, and so are not observations."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from symprior.core.errors import NotationError

LOOKED_AT = 500  # rows at each end; a table with subtotals has one near an end
_LAST_ROWS = 4  # where a summary's mean, deviation and extremes would stand
_ROUNDING = 1e-9  # of a sum that another program has worked out

_TOTAL = (
    r"(?:grand\W?|sub\W?)?totals?|sums?|totale|totaal|totalt|totaux|somme|summe|summa|suma|soma"
    r"|(?:ins)?gesamt\w*|итого|合计|合計|σ|∑"
)
_ANYWHERE = re.compile(rf"\W*(?:{_TOTAL})\W*", re.IGNORECASE)
_AVERAGE = re.compile(  # if it labels just one row
    r"\W*(?:mean|median|std|sd|st\W*dev|variance|m(?:in|ax)(?:imum)?|count)\W*", re.IGNORECASE
)
# These may also be ordinary labels, as "average" is among ratings.
_AT_THE_END = re.compile(rf"\b(?:{_TOTAL}|all|overall|average|avg|mean|combined)\b", re.IGNORECASE)

Labels = Mapping[int, Sequence[str]]  # by position, the cells of a row that are not read as numbers


def refuse_totals(labels: Labels, columns: Sequence[np.ndarray]) -> None:
    uses = Counter(cell for cells in labels.values() for cell in cells)
    for position, cells in labels.items():
        for cell in cells:
            if _ANYWHERE.fullmatch(cell) or (uses[cell] == 1 and _is_statistic(cell, labels)):
                raise _ambiguous(position, f"is labelled {cell.strip()!r}")
    last = len(columns[0]) - 1
    if last >= 2 and last in labels:
        _refuse_odd_last_row(last, labels, columns)


def _refuse_odd_last_row(last: int, labels: Labels, columns: Sequence[np.ndarray]) -> None:
    for k, cell in enumerate(labels[last]):
        above = [cells[k] for row, cells in labels.items() if row != last and k < len(cells)]
        if _AT_THE_END.search(cell) and not any(map(_AT_THE_END.search, above)):
            raise _ambiguous(last, f"is labelled {cell.strip()!r}")
        is_only_blank = not cell.strip() and all(map(str.strip, above))
        if is_only_blank and _ends_in_sums(columns):
            raise _ambiguous(last, "has no label, and is the sum of the rows above it")


def _is_statistic(cell: str, labels: Labels) -> bool:
    """Among other words, Max is a name and SD a state, except in the last rows."""
    if not _AVERAGE.fullmatch(cell):
        return False
    is_late = any(cell in labels[row] for row in sorted(labels)[-_LAST_ROWS:])
    return is_late or cell.strip().lower() in ("mean", "median", "std")


def refuse_unlabelled_total(columns: Sequence[np.ndarray]) -> None:
    """One column may end in its sum by chance, as 1, 2, 3 does. Several hardly do."""
    if len(columns) > 1 and len(columns[0]) > 3 and _ends_in_sums(columns):
        raise _ambiguous(len(columns[0]) - 1, "is the sum of the rows above it")


def _ends_in_sums(columns: Sequence[np.ndarray]) -> bool:
    return all(
        np.count_nonzero(column[:-1]) > 1
        and np.isclose(column[:-1].sum(), column[-1], rtol=_ROUNDING, atol=0)
        for column in columns
    )


def _ambiguous(position: int, evidence: str) -> NotationError:
    return NotationError(
        f"Row {position + 1} of the data {evidence}, so it may be a summary of the others or an "
        "observation. Remove it if it is a summary. If not, give just the columns, by name."
    )
