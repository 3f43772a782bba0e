"""Values in float64, each with a bound on its error.

The bound counts units of rounding (2^-53) to first order. For y = f(x) it is

    |f'(x)| · (the error of x) + own · |y|,

where `own` is the library's relative error. A rule may give up, with NaN, but must not understate.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = Any
UNIT = 2.0**-53
UNDERFLOW = 1e-290  # in units: what is lost when a value falls below the smallest float

_PROBE = 1024 * UNIT  # a move of this many errors shows above the rounding of the value


class Value(NamedTuple):
    value: Array
    error: Array  # absolute


def smooth(
    function: Callable[[Array], Array], slope: Callable[[Array, Array], Array], own: float = 4
) -> Callable[[Value], Value]:
    """The rule for y = function(x), whose derivative is no larger than slope(x, y)."""

    def rule(x: Value) -> Value:
        y = function(x.value)
        return Value(y, np.abs(slope(x.value, y)) * x.error + own * np.abs(y) + UNDERFLOW)

    return rule


def probed(
    function: Callable[..., Array], own: float, largest: float = np.inf
) -> Callable[..., Value]:
    """The rule without a handy derivative: move each inexact argument and see what happens.

    SciPy's own error is not known where the first argument is above `largest`.
    """

    def rule(*args: Value) -> Value:
        values = [a.value for a in args]
        value = function(*values)
        error = own * np.abs(value) + np.where(values[0] > largest, np.inf, UNDERFLOW)
        for k, arg in enumerate(args):
            if isinstance(arg.error, np.ndarray) or arg.error:
                moved = function(*values[:k], arg.value - _PROBE * arg.error, *values[k + 1 :])
                error = error + np.abs(moved - value) / _PROBE
        return Value(value, error)

    return rule
