"""How high densities of one variable are drawn. All is in logarithms, as a kernel may be tiny.

A curve's peak is its greatest height, unless that is a pole. A scaled curve is shifted, to stand a
little below the subject's peak, or below the top of an earlier drawing.
"""

from collections.abc import Sequence

import numpy as np

from symprior.evaluation.floats.lambdified import Function
from symprior.results.plots.curve import Curve
from symprior.results.plots.windows import Window

_LARGEST = 700  # whose exponential is still a float
_BELOW = 0.35  # how far a scaled curve stands below what it is fitted to
_ABOVE_THE_SUBJECT = 1.5  # how much of a higher curve is shown
_CUT = 0.4  # a pole is cut this far above the 95th percentile of the heights
_WORTH_CUTTING = 0.3
_ZOOMS = 6  # each by a factor of 10


def log_heights(curve: Curve, grid: np.ndarray) -> np.ndarray:
    model = curve.law.model
    if curve.is_scaled:
        return Function(model.density, model.domain, model.variables, density=True, log=True)(grid)
    with np.errstate(divide="ignore"):
        return np.log(curve.law.pdf(grid))


def shifted(logs: np.ndarray, shift: float) -> np.ndarray:
    """The heights to draw."""
    return np.exp(np.minimum(logs + shift, _LARGEST))


def peak_of(curve: Curve, grid: np.ndarray, logs: np.ndarray) -> float:
    """The logarithm of the height worth showing: a pole is cut off."""
    finite = logs[np.isfinite(logs)]
    if not finite.size:
        return 0.0
    highest = float(finite.max())
    cut = float(np.quantile(finite, 0.95)) + _CUT
    if curve.support.integer or highest < cut + _WORTH_CUTTING:
        return highest
    if _has_pole(curve, grid, logs):
        return cut
    return highest


def _has_pole(curve: Curve, grid: np.ndarray, logs: np.ndarray) -> bool:
    """Whether the highest point goes on rising as one looks closer."""
    tops = []
    for _ in range(_ZOOMS):
        k = int(np.nanargmax(logs))
        tops.append(logs[k])
        step = np.diff(grid[max(k - 1, 0) : k + 2]).max()
        grid = np.linspace(grid[k] - step, grid[k] + step, 21)
        logs = log_heights(curve, grid)
    still_rises = tops[-1] > tops[2] + 0.1  # a narrow peak has levelled off by the third look
    return bool(np.isposinf(tops[-1]) or still_rises)


def shifts_of(curves: Sequence[Curve], peaks: list[float], earlier: Window | None) -> list[float]:
    """What to add to each logarithm, so that a curve with no scale of its own fits the others.

    `earlier` is the range of heights that the axes already show.
    """
    *context, subject = curves
    *context_peaks, subject_peak = peaks
    height = subject_peak
    if subject.is_scaled and earlier and earlier[1] > 0:
        height = np.log(earlier[1]) - _BELOW
    shifts = [
        height - peak - _BELOW if curve.is_scaled else 0.0
        for curve, peak in zip(context, context_peaks, strict=True)
    ]
    return [*shifts, height - subject_peak]


def height_to_show(peaks: list[float], shifts: list[float]) -> float:
    """That of the highest curve, unless it would dwarf the subject, which is the last."""
    drawn = np.add(peaks, shifts)
    return np.exp(min(max(drawn), drawn[-1] + _ABOVE_THE_SUBJECT))
