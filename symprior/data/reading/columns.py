"""Values in lists, arrays and pandas columns, as arrays of floats."""

import datetime
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from symprior.core.errors import NotationError
from symprior.data.reading.cells import COMMA, both_readings, fault_in, number_in
from symprior.data.reading.lists import read_list

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_NOT_FOR_FLOAT = (str, bytes, complex, np.complexfloating, *_TIMES)  # float() may misread these


def column_of(values: Any, name: str = "") -> np.ndarray:
    """Narrow floats keep their type, which says how far they were rounded."""
    if isinstance(values, str):
        return read_list(values)
    _refuse_tallies(values)
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, column_of(values.filled(0), name))
    is_iterator = hasattr(values, "__iter__") and not hasattr(values, "__getitem__")
    if is_iterator:
        values = list(values)
    try:
        array = np.atleast_1d(np.asarray(values))
    except ValueError:
        raise NotationError("The rows of the data must all be of one length.") from None
    if array.dtype in (np.float16, np.float32):
        return array
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    if isinstance(values, list | tuple):  # NumPy has turned the numbers among them into the rest
        array = np.array(values, dtype=object)
    width = int(np.prod(array.shape[1:]))
    numbers = [_number(value, k // width + 1, name) for k, value in enumerate(array.flat)]
    return np.array(numbers, dtype=float).reshape(array.shape)


def _number(value: Any, position: int, name: str) -> float:
    subject = f"Observation {position}"
    if name:
        subject += f" (column {name})"
    text = str(value)
    if isinstance(value, _TIMES) and text != "NaT":
        raise NotationError(
            f"{subject} is the time {text}, which is a different number in each unit. Divide a "
            "duration by its unit, as in (end - start) / np.timedelta64(1, 'D')."
        )
    if isinstance(value, str) and (number := number_in(value)) is not None:
        if COMMA in value and number_in(value, COMMA) is not None:
            raise NotationError(f"{subject} {both_readings(value)}")
        return number
    if not isinstance(value, _NOT_FOR_FLOAT):
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            pass  # refused below
    raise NotationError(f"{subject} {fault_in(text)}")


def _refuse_tallies(values: Any) -> None:
    if isinstance(values, Set):
        raise NotationError(
            "A set keeps one of each value, so it may be the sample or only its distinct values. "
            "Give a list."
        )
    if isinstance(values, Mapping):
        raise NotationError(
            "These data may be values with their counts, or labels with their values. Give "
            "list(Counter(data).elements()) for the first, and list(data.values()) for the second."
        )
    if _may_be_value_counts(values):
        raise NotationError(
            f"A pandas column named {values.name} with numbers as its index may be observations, "
            "or how often each value of the index occurred. Give column.to_numpy() for the first, "
            "and column.index.repeat(column) for the second."
        )


def _may_be_value_counts(values: Any) -> bool:
    index = getattr(values, "index", None)
    if getattr(values, "name", None) not in ("count", "proportion") or index is None:
        return False
    is_row_numbers = hasattr(index, "step") and index.name is None
    return not is_row_numbers and np.asarray(list(index)).dtype.kind in "biuf"
