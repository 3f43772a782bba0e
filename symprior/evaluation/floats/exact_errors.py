"""A sum or a product of floats, with exactly what its rounding has lost."""

import numpy as np

Array = np.ndarray

_SPLITTER = 2.0**27 + 1


def sum_and_error(first: Array, second: Array) -> tuple[Array, Array]:
    """By Knuth's method."""
    total = first + second
    from_second = total - first
    return total, (first - (total - from_second)) + (second - from_second)


def product_and_error(first: Array, second: Array) -> tuple[Array, Array]:
    """By Dekker's method."""
    first = np.ascontiguousarray(first)
    product = first * second
    first_high, first_low = _halves(first)
    second_high, second_low = _halves(second)
    error = first_high * second_high - product + first_high * second_low + first_low * second_high
    return product, error + first_low * second_low


def _halves(values: Array) -> tuple[Array, Array]:
    """Two floats of 26 bits that add up to each value, so that their products are exact."""
    stretched = _SPLITTER * values
    high = stretched - (stretched - values)
    return high, values - high
