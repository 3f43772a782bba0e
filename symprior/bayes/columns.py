"""Observed values as people hold them, in text, lists, arrays or tables, as columns of floats."""

import csv
import re
import unicodedata
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Expr

from symprior.core.errors import NotationError
from symprior.core.expressions import typed
from symprior.notation.tokens import plain_name


def read_columns(given: Any, names: list[str], joint: bool, whole: Expr | None) -> list[Any]:
    """A column for each name. If they are `joint` variables, a flat list is one observation."""
    given = (_table(given) or given) if isinstance(given, str) else given
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        columns = _by_name(given, names)
    else:
        columns = _by_position(_column(given), names, joint, whole)
    if len({c.shape for c in columns}) > 1 or columns[0].ndim != 1 or not len(columns[0]):
        raise NotationError(
            "The data must hold at least one observation, and columns of one length."
        )
    return columns


def _by_name(table: Any, names: list[str]) -> list[Any]:
    keys = list(getattr(table, "columns", table))
    if len(names) == 1 == len(keys):  # a lone column may have any name
        return [_column(table[keys[0]])]
    found = {plain_name(str(key)): key for key in keys}
    found = {name.lower(): key for name, key in found.items()} | found
    if missing := [name for name in names if name not in found]:
        raise NotationError(f"The data have no column {missing[0]}. They need: {', '.join(names)}.")
    return [_column(table[found[name]]) for name in names]


def _by_position(table: Any, names: list[str], joint: bool, whole: Expr | None) -> list[Any]:
    if table.ndim < 2:
        table = table.reshape((1, -1) if joint and len(names) > 1 else (-1, 1))
    if table.ndim != 2 or table.shape[1] not in (len(names), len(names) + (whole is not None)):
        raise NotationError(
            f"Each observation needs a value for {', '.join(names)}. Give rows, or columns by name."
        )
    if whole is None or table.shape[1] == len(names):
        return list(table.T)
    if not (whole.is_number and np.allclose(table.sum(axis=1), float(whole))):
        raise NotationError(
            f"The parts of each observation must add up to {typed(whole)}. If that is a symbol, "
            "put its value in the model."
        )
    return list(table.T)[: len(names)]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("\ufeff", "")


def _numbers(text: str) -> list[str]:
    text = _plain(text).strip().strip("[]()")
    glued = re.search(r"\d+,\d+", text)
    if glued and re.search(r"\d[\s;]+[-+.\d]|\d,0\d", text):  # as in "1,5 2,5" and "1,000"
        raise NotationError(
            f"The data are ambiguous: {glued.group()} may be one number or two. "
            "Write decimals with a point, and put the same separator between all values."
        )
    return re.split(r"\s*[,;]\s*|\s+", text.rstrip(",; ")) if text else []


def _table(text: str) -> dict[str, list[str]] | None:
    """Columns by name, if the first line is a header."""
    lines = [line for line in _plain(text).splitlines() if line.strip(",; \t")]
    if len(lines) < 2 or not re.match(
        r"""\s*["']?(?!(nan?|null|none|inf)\b)[^\W\d]""", lines[0], re.I
    ):
        return None
    delimiter = next((mark for mark in "\t;" if mark in lines[0]), ",")
    header, *rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for position, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise NotationError(
                f"Observation {position} has {len(row)} values, but the header names "
                f"{len(header)}. Write decimals with a point."
            )
    return {name.strip(): [row[k] for row in rows] for k, name in enumerate(header)}


def _as_floats(values: Any) -> Any:
    """Narrow floats keep their type, which says how far they were rounded."""
    array = np.asarray(values)
    return array if array.dtype in (np.float16, np.float32) else np.asarray(values, dtype=float)


def _column(values: Any) -> Any:
    if isinstance(values, str):
        values = _numbers(values)
    elif np.ma.isMaskedArray(values):
        values = np.where(np.ma.getmaskarray(values), np.nan, _as_floats(values.data))
    elif not hasattr(values, "__len__"):
        values = list(values) if hasattr(values, "__iter__") else [values]
    try:
        if not np.iscomplexobj(values):
            return _as_floats(values)
    except (TypeError, ValueError, OverflowError):
        pass
    numbers = []
    for position, value in enumerate(values, 1):
        try:
            numbers.append(
                float(Fraction(value) if isinstance(value, str) and "/" in value else value)
            )
        except (TypeError, ValueError, OverflowError, ZeroDivisionError):
            raise NotationError(
                f"Observation {position} is {str(value)[:40]!r}, which is not a number."
            ) from None
    return np.asarray(numbers)
