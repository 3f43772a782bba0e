"""Whether a moment can exist, from how a density falls far beyond its mass.

A moment may be infinite through a tail too faint for any quadrature: a log-t's mean is. With
x = eᵗ, the moment of order k is ∫ exp(kt + log(f dx/dt)) dt, so it needs the rate at which
log(f dx/dt) falls to end above k. The rate is taken at doubling distances, and from the last three,
r₀, r₁ and r₂, Aitken's method carries it on to its limit:

    r₂ - (r₂ - r₁)²/(r₂ - 2r₁ + r₀).

This is evidence, and no proof.
"""

import numpy as np
from sympy import Expr, Symbol

from symprior.core.ranges import Range
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.point_rows import PointRows
from symprior.evaluation.quadrature.gauss import DOUBLE, TRIPLE
from symprior.evaluation.quadrature.integrands import dimensions
from symprior.evaluation.quadrature.samples import Samples
from symprior.results.summaries.coordinates import pieces_of
from symprior.special.rounding import Array

_DISTANCES = 2.0 ** np.arange(0, 10)  # in t, beyond the mass
_MARGIN = 0.02  # a rate must exceed the order by this
_MOST_NOISE = 1e-4  # of a logarithm, relative to its size
_STEADY = 1e-4  # a rate that drops by less has settled


@np.errstate(all="ignore")
def tail_order(f: Expr, x: Symbol, where: Range, reach: float) -> float:
    """The order below which moments are seen to exist. `reach` is the size of the far quantiles."""
    care = DOUBLE if dimensions(f) < 2 else TRIPLE
    pieces = pieces_of(f, x, where, PointRows([Point({}, 15)]), care)
    if where.integer:
        reach = max(reach, 1)
    t = np.log(reach) + _DISTANCES
    order = np.inf
    for piece in np.flatnonzero(np.isinf(pieces.reach)):
        samples = Samples(pieces, np.full(len(t), piece), t)
        logs = samples.log(f).log + t
        is_accurate = samples.noise(f) < _MOST_NOISE * np.maximum(1, np.abs(logs))
        is_known = np.isfinite(logs) & is_accurate
        order = min(order, _final_rate(t[is_known], logs[is_known]))
    return order - _MARGIN


def _final_rate(t: Array, logs: Array) -> float:
    rates = -np.diff(logs) / np.diff(t)
    if not len(rates):
        return np.inf
    if len(rates) < 3:
        return float(rates[-1])
    earlier, later = np.diff(rates[-3:])
    if later > -_STEADY:  # steady, or ever faster
        return float(rates[-1])
    if later <= earlier:  # it slows, with no sign of settling
        return 0.0
    return float(rates[-1] - later**2 / (later - earlier))
