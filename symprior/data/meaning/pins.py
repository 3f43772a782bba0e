"""Observations that lie on a point mass or a closed end, but for the rounding of the data.

0.1 + 0.2 is not 0.3 in floats, and no float is log 2, yet either may be meant as a censoring limit.
A value y with relative error u is taken to lie on the limit c if |y - c| ≤ u|c| + δ, where δ bounds
what the rounding of other columns does to c. A `Pin` records that, so that sums use c exactly.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sympy import Expr, Symbol

from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.data.meaning.decimals import Array, Decimals
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.precise.point import Point
from symprior.special.rounding import UNIT, Value

_DOUBLE = 8 * UNIT  # a few operations' worth, and less than any change in the 15th digit
_LOOKED_AT = 1000  # distinct values, for digits that betray single precision


@dataclass
class Pin:
    """In these rows the variable is exactly this limit, which no float may be able to say."""

    variable: Symbol
    limit: Expr
    rows: Array


def roundoff(column: Array) -> float:
    """The relative error of values as they were given, before they became float64."""
    if column.dtype != np.float64:
        return float(np.finfo(column.dtype).eps)
    with np.errstate(over="ignore"):
        fits_single = np.all(column.astype(np.float32) == column)
    if fits_single and _has_long_decimals(column):
        return float(np.finfo(np.float32).eps)  # as in 0.699999988079071
    return _DOUBLE


def _has_long_decimals(values: Array) -> bool:
    """Whether one of them has more digits than anybody would have typed."""
    fractional = np.unique(values[values != np.rint(values)])[:_LOOKED_AT]
    if not len(fractional):
        return False
    last_five_of_seventeen = Decimals.of(fractional).numerators % 10**5
    return bool(np.any(last_five_of_seventeen))


def move_onto_limits(
    y: Symbol, where: Range, columns: dict[Symbol, Array], roundoffs: Mapping[Symbol, float]
) -> list[Pin]:
    """Replace the column of y, and say which of its values are now a limit."""
    column = columns[y]
    if where.integer:
        columns[y] = _onto_whole_numbers(column)
        return []
    pins: list[Pin] = []
    nearest = np.full(len(column), np.inf)  # the distance to the limit that a row is pinned to
    for limit, outward in _limits(where):
        if not free(limit) <= set(columns) - {y}:
            continue
        place, error = _located(limit, columns, roundoffs)
        offset = column - place
        distance = np.abs(offset)
        rows = (distance <= error + roundoffs[y] * np.abs(place)) & (distance < nearest)
        rows &= (outward * offset >= 0) & ~_are_other_integers(column, place, roundoffs[y])
        if np.any(rows):
            for earlier in pins:
                earlier.rows &= ~rows
            pins.append(Pin(y, limit, rows))
            nearest = np.where(rows, distance, nearest)
            columns[y] = np.where(rows, place, columns[y])
    return pins


def _onto_whole_numbers(column: Array) -> Array:
    whole = np.rint(column)
    is_near = np.abs(column - whole) <= _DOUBLE * np.abs(whole)
    return np.where(is_near, whole, column)


def _limits(where: Range) -> list[tuple[Expr, int]]:
    """Each with the side from which values are moved: a value inside an end needs no help."""
    limits = [(atom, 0) for atom in where.atoms]
    if where.lower_closed:
        limits.append((where.lower, -1))
    if where.upper_closed:
        limits.append((where.upper, 1))
    return limits


def _located(
    limit: Expr, columns: dict[Symbol, Array], roundoffs: Mapping[Symbol, float]
) -> tuple[Array | float, Array | float]:
    """The limit as floats, and how far the rounding of its covariates may have moved it."""
    if not free(limit):
        return float(Point({})(limit)), 0.0
    floats = Floats({}, {})
    for x in free(limit):
        floats.values[x] = Value(columns[x], np.abs(columns[x]) * (roundoffs[x] / UNIT))
    with np.errstate(all="ignore"):
        place, error = floats.value(limit)
    return place, UNIT * error


def _are_other_integers(column: Array, place: Array | float, roundoff: float) -> Array:
    """Whole numbers that the format holds exactly, as timestamps are, were not rounded."""
    largest_held = 2**53 if roundoff == _DOUBLE else 2 / roundoff
    held = np.abs(place) <= largest_held
    return held & (column != place) & (column == np.rint(column)) & (place == np.rint(place))
