"""The labels of data frames. Arrays are paired by position, so labels must not say otherwise."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sympy import Expr

from symprior.core.errors import NotationError
from symprior.core.matrices import Letter
from symprior.core.records import record


@record
class Labels:
    """Those along one axis."""

    owner: str
    values: np.ndarray

    @staticmethod
    def of(owner: str, values: Any) -> "Labels":
        return Labels(owner, np.asarray(values))

    def require_same_order(self, other: "Labels") -> None:
        """Numbers may only count rows, so they clash only if all of them are shared."""
        if np.array_equal(self.values, other.values):
            return
        own, others = self.values.tolist(), other.values.tolist()
        shared = set(own) & set(others)
        if set(own) != set(others):
            shared = {label for label in shared if isinstance(label, str)}
        for place, (first, second) in enumerate(zip(own, others, strict=False), 1):
            if first != second and (first in shared or second in shared):
                raise NotationError(
                    f"{self.owner} and {other.owner} have their labels in different orders: place "
                    f"{place} is {first!r} in one and {second!r} in the other. Put them in one "
                    "order, or pass .to_numpy() to pair them by position."
                )


@record
class Labelled:
    """An array from the columns of a table, with the labels that a data frame would have."""

    array: np.ndarray
    index: Any
    columns: list[str] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self.array


def row_labels(value: Any) -> Any:
    """None for a list, whose `index` is a method."""
    return value.index if isinstance(value, Labelled) or hasattr(value, "iloc") else None


def labels_of(letter: Letter, value: Any, shape: tuple[int, ...]) -> list[tuple[Expr, Labels]]:
    """Each size with its labels. `shape` is that in which the value was taken."""
    if not shape:
        return []
    axes = [row_labels(value), getattr(value, "columns", None)]
    rows = getattr(value, "shape", shape)[0]
    is_one_row = shape == (1, 1) and letter.columns != 1 and axes[1] is None
    if rows != shape[0] or is_one_row:
        axes.reverse()
    pairs = zip(letter.shape, axes, strict=True)
    name = letter.symbol.name
    return [(size, Labels.of(name, own)) for size, own in pairs if own is not None and size != 1]


def with_labels(
    known: Mapping[Expr, Labels], new: Iterable[tuple[Expr, Labels]]
) -> dict[Expr, Labels]:
    """Labels that merely count from 0 give way to any others."""
    labels = dict(known)
    for size, own in new:
        earlier = labels.setdefault(size, own)
        earlier.require_same_order(own)
        if np.array_equal(earlier.values, np.arange(len(earlier.values))):
            labels[size] = own
    return labels
