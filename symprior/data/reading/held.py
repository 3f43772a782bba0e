"""Tables that Python already holds: dictionaries, data frames and structured arrays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symprior.data.reading.columns import column_of
from symprior.data.reading.names import looks_like_a_statistic
from symprior.data.reading.totals import LOOKED_AT, refuse_totals


class HeldTable:
    """Columns and single numbers by name."""

    def __init__(self, source: Any, keys: Sequence[Any]) -> None:
        self._source = source
        self._keys = keys
        self.names = [str(key).strip() for key in keys]

    def is_number(self, k: int) -> bool:
        """Whether a single number was given, and not a column."""
        value = self._given(k)
        if isinstance(value, np.ndarray):
            return value.ndim == 0
        return not hasattr(value, "__iter__")

    def single(self, k: int) -> Any:
        """The value under this name, if there is just one."""
        if self.is_number(k):
            return self._given(k)
        column = self._column(k)
        return column.item() if column.size == 1 else None

    def columns(self, wanted: Sequence[int]) -> list[np.ndarray]:
        columns = [self._column(k) for k in wanted]
        others = [self._given(k) for k in range(len(self._keys)) if k not in wanted]
        if len({column.shape for column in columns}) == 1:
            for other in (getattr(self._source, "index", None), *others):
                refuse_totals_named_in(other, columns)
        return columns

    def _given(self, k: int) -> Any:
        return self._source[self._keys[k]]

    def _column(self, k: int) -> np.ndarray:
        values = self._given(k)
        if hasattr(self._source, "columns") and len(self._keys) > 1:  # so not from value_counts
            values = np.asarray(values)
        return column_of(values, self.names[k])


def held_table(data: Any) -> HeldTable | None:
    """The data as a table, if they carry names."""
    if hasattr(data, "_asdict"):
        data = data._asdict()
    if isinstance(data, Mapping):
        return _of_mapping(data)
    if hasattr(data, "columns"):
        return HeldTable(data, list(data.columns))
    if isinstance(data, np.ndarray) and data.dtype.names:
        return HeldTable(data, data.dtype.names)
    if _is_indexed_by_statistics(data):
        return _of_mapping(dict(data.items()))
    return None


def _of_mapping(data: Mapping[Any, Any]) -> HeldTable | None:
    """None for what may be values with their counts."""
    is_named = all(isinstance(k, str) or hasattr(v, "__iter__") for k, v in data.items())
    if not is_named or isinstance(data, Counter):
        return None
    return HeldTable(data, list(data))


def _is_indexed_by_statistics(data: Any) -> bool:
    """Whether it is a pandas column such as sum_y: 10, n: 4. S or ybar alone may be any label."""
    labels = _words_in(getattr(data, "index", None)).values()
    statistics = list(filter(looks_like_a_statistic, labels))
    if "n" in labels:
        return bool(statistics)
    return any("_" in name for name in statistics)


def refuse_totals_named_in(other: Any, columns: Sequence[np.ndarray]) -> None:
    """`other` is whatever stands beside the columns, and may hold labels for their rows."""
    words = _words_in(other)
    if words and len(other) == len(columns[0]):
        refuse_totals({k: [word] for k, word in words.items()}, columns)


def _words_in(values: Any) -> dict[int, str]:
    """The words near each end of a column, by position."""
    if not isinstance(values, list | tuple) and getattr(values, "ndim", None) != 1:
        return {}
    by_position = getattr(values, "iloc", values)
    start = max(0, len(values) - LOOKED_AT)
    cells = dict(enumerate(by_position[:LOOKED_AT])) | dict(enumerate(by_position[start:], start))
    return {k: cell for k, cell in cells.items() if isinstance(cell, str)}
