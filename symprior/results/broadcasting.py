"""Arrays of values for a distribution's symbols, taken one combination at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from symprior.special.rounding import Array

Fixed = TypeVar("Fixed")


def broadcast(
    find: Callable[..., Any],
    fix: Callable[..., Fixed],
    swept: Mapping[str, Array],
    points: Sequence[Array],
) -> Array:
    """find(fix(**values), *point), where the swept values broadcast with the points.

    An answer that is a tuple or an array fills the last axes. Lists may differ in length, so they
    come back in an array of objects.
    """
    arrays = np.broadcast_arrays(*swept.values(), *points)
    columns = arrays[: len(swept)]
    points = arrays[len(swept) :]
    answers = np.empty(columns[0].shape, object)
    laws: dict[tuple[Any, ...], Fixed] = {}  # so that each is resolved only once
    for place in np.ndindex(answers.shape):
        values = tuple(column[place].item() for column in columns)
        if values not in laws:
            laws[values] = fix(**dict(zip(swept, values, strict=True)))
        answers[place] = find(laws[values], *(np.asarray(array[place]) for array in points))
    if any(isinstance(answer, list) for answer in answers.flat):
        return answers
    return np.array(answers.tolist(), dtype=float)
