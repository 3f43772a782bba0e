"""Whether a moment can exist, from how a density falls far beyond its mass.

A moment may be infinite through a tail too faint for any quadrature: a log-t's mean is. With
x = eᵗ, the moment of order k needs the slope of log(f dx/dt) in t to end below -k. The slope is
taken at doubling distances, and Aitken's method carries it on to its limit.
"""

from functools import partial
from typing import Any

import numpy as np
from sympy import Expr

from symprior.evaluation.arrays.functions import Array
from symprior.evaluation.arrays.gauss import DOUBLE, TRIPLE, inner_integral
from symprior.evaluation.arrays.pieces import divide
from symprior.evaluation.arrays.samples import Samples
from symprior.evaluation.arrays.trees import dimensions
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.rows import PointRows

_DISTANCES = 2.0 ** np.arange(0, 10)  # in t, beyond the mass
_MARGIN = 0.02


@np.errstate(all="ignore")
def tail_order(f: Expr, limit: tuple[Any, ...], reach: float) -> float:
    """The order below which moments are seen to exist. `reach` is the size of the far quantiles."""
    inner = partial(inner_integral, care=DOUBLE if dimensions(f) < 2 else TRIPLE)
    pieces = divide(PointRows([Point({}, 15)]), f, limit, inner)
    t = max(np.log(reach), 0 if limit[3] else -np.inf) + _DISTANCES
    order = np.inf
    for piece in np.flatnonzero(np.isinf(pieces.reach)):
        samples = Samples(pieces, np.full(len(t), piece), t)
        logs, noise = samples.log(f).log + t, samples.noise(f)
        is_known = np.isfinite(logs) & (noise < 1e-4 * np.maximum(1, np.abs(logs)))
        order = min(order, _limit_of_decay(t[is_known], logs[is_known]))
    return order - _MARGIN


def _limit_of_decay(t: Array, logs: Array) -> float:
    rates = -np.diff(logs) / np.diff(t)
    if len(rates) < 3:
        return float(rates[-1]) if len(rates) else np.inf
    earlier, later = np.diff(rates[-3:])
    if later > -1e-4:  # steady, or ever faster
        return float(rates[-1])
    if later <= earlier:  # it slows, with no sign of settling
        return 0.0
    return float(rates[-1] - later**2 / (later - earlier))
