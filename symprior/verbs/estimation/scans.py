"""Starting points for a height that may have many summits, from many cheap values in floats.

Each unknown is swept along its range, with the others held at the best place so far. The highest
peaks of each sweep are climbed, and a higher summit starts another round.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.special.rounding import Array
from symprior.special.table import PERIODIC
from symprior.verbs.estimation.climbing import Climb, climb
from symprior.verbs.estimation.search import DEPTH, TIE
from symprior.verbs.estimation.surface import ScalarSurface

_TERMS = 4_000_000  # that one sweep may evaluate
_FEWEST_PLACES, _MOST_PLACES = 48, 4000
_ROUNDS = 4
_PEAKS = 3  # that are climbed, of each sweep
_LOG_REACH = 8.0  # of a sweep, in a logarithmic coordinate
_PLACES_A_PEAK = 8  # with fewer, a sweep may have stepped over the highest


def further_climbs(surface: ScalarSurface, climbs: Sequence[Climb]) -> list[Climb]:
    """It refuses if the peaks near the top are too close for a sweep to tell them apart."""
    count = int(np.clip(_TERMS // surface.terms, _FEWEST_PLACES, _MOST_PLACES))
    waves = subexpressions(surface.stage.height, *PERIODIC)
    in_waves = {x for wave in waves for x in free(wave)}  # elsewhere, close peaks are rounding
    found: list[Climb] = []
    best = max(climbs, key=lambda each: each.height)
    for _ in range(_ROUNDS):
        rough = []
        for k, x in enumerate(surface.unknowns):
            line = np.tile(best.t, (count, 1))
            line[:, k] = _sweep(surface, best, k, count)
            levels = surface.heights(surface.chart.place(line))
            peaks = _peaks(levels)
            near_the_top = np.sum(levels[peaks] > best.height - DEPTH)
            if x in in_waves and near_the_top > count / _PLACES_A_PEAK:
                rough.append(x)
            own = np.searchsorted(line[:, k], best.t[k])
            starts = [line[j] for j in peaks if abs(j - own) > 1][:_PEAKS]
            starts = [t for t in starts if np.isfinite(surface.height(surface.chart.place(t)))]
            found += [climb(surface, surface.chart, t) for t in starts]
        highest = max([best, *found], key=lambda each: each.height)
        if highest.height < best.height + TIE:
            break
        best = highest
    if rough:
        raise UndecidedError(
            f"There are too many local maxima in {rough[0]} to find the highest. Give "
            f"{rough[0]} a narrower range."
        )
    return found


def _sweep(surface: ScalarSurface, best: Climb, k: int, count: int) -> Array:
    """In t: evenly between two ends, and otherwise ever more widely around the best place."""
    chart = surface.chart
    shares = (np.arange(count) + 0.5) / count
    if np.isfinite(chart.upper[k] - chart.lower[k]):
        return logit(shares)
    steps = _LOG_REACH * (2 * shares - 1)
    if chart.has_an_end[k]:
        return best.t[k] + steps
    return best.t[k] + np.sinh(steps) * (1 if best.spreads is None else best.spreads[k])


@np.errstate(all="ignore")
def _peaks(levels: Array) -> Array:
    """From the highest down, and none that rounding may have made. An end counts."""
    padded = np.r_[-np.inf, levels, -np.inf]
    below, above = padded[:-2], padded[2:]
    margin = TIE + 1e-12 * np.abs(levels)
    is_peak = (levels > below) & (levels >= above) & (levels > np.minimum(below, above) + margin)
    peaks = np.flatnonzero(is_peak)
    return peaks[np.argsort(-levels[peaks])]
