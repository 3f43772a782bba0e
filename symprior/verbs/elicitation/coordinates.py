"""Coordinates on the whole line for an interval."""

from typing import Any

import numpy as np


def unfolded(t: Any, ends: tuple[Any, Any]) -> Any:
    """The line onto an interval, so that equal steps in t suit every scale."""
    lower, upper = ends
    with np.errstate(over="ignore"):
        if np.all(np.isfinite(lower)) and np.all(np.isfinite(upper)):
            return np.where(
                t < 0,
                lower + (upper - lower) / (1 + np.exp(-t)),
                upper - (upper - lower) / (1 + np.exp(t)),
            )
        return (
            lower + np.exp(t)
            if np.all(np.isfinite(lower))
            else upper - np.exp(-t)
            if np.all(np.isfinite(upper))
            else np.sinh(t)
        )
