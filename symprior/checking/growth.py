"""Fits the growth of a function near a place, from its values alone.

Put the variable at distance e^-L from the place, or at e^L if that is infinite. Then ∫|f| is
∫ exp h(L) dL, with h = log|f| - L or log|f| + L. For large L, h is fitted to

    αL + β log L + γ log log L + c,

and the integral converges if (α, β + 1, γ + 1) has a negative first nonzero entry. As L doubles,
h rises by αL + β log 2 and a little for γ, so four depths give α twice over, and β if α is 0.
The calculus finds the same orders by series, and no series is used here.
"""

from itertools import pairwise

from sympy import Expr, S

from symprior.core.ranges import Approach
from symprior.evaluation.precise.base import Offset
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number, TooLargeError

_DEPTHS = (30, 60, 120, 240)
# With a shape of 0.001, the order of growth shows only much further out.
STRETCHES = (1, 8, 2**12, 2**28, 2**48)

_STEEP = 40  # a rise of h that leaves no doubt
_EXACT = 1e-6  # a difference of fitted exponents that counts as none
# For what overflows: the depths tried, and the steps of log|f| that show a plunge or a level.
_SHALLOW_DEPTHS = (6, 4, 2)
_PLUNGE = 1e4
_LEVEL = 1e-9


def logs_towards(f: Expr, approach: Approach, point: Point, stretch: int) -> list[Number]:
    """log|f| at four rising depths."""
    try:
        return [_log_at(f, approach, point, stretch * depth) for depth in _DEPTHS]
    except NoValueError as error:
        if stretch > 1 or not isinstance(error, TooLargeError):
            raise
    # It leaves every scale behind, as exp(-exp(x)) does, which shows at shallow depths.
    for depth in _SHALLOW_DEPTHS:
        try:
            logs = [_log_at(f, approach, point, depth - k / 2) for k in (3, 2, 1, 0)]
        except NoValueError:
            continue
        step = abs(logs[3] - logs[2])
        if logs[3] > logs[2] + _PLUNGE and _may_peak_beyond(approach, point, depth):
            break
        if step > _PLUNGE or step < _LEVEL:
            return logs
    raise TooLargeError("overflow")


def _may_peak_beyond(approach: Approach, point: Point, depth: int) -> bool:
    """exp(-(x - 1000)²) still rises steeply at x = e^6."""
    sizes = (abs(point(x)) for x in point.values if x != approach.variable)
    return bool(approach.point.is_infinite) and any(
        size > point.ctx.exp(depth - 2) for size in sizes
    )


def _log_at(f: Expr, approach: Approach, point: Point, depth: float) -> Number:
    t = point.ctx.exp(-point.ctx.mpf(depth))
    if approach.point.is_infinite:
        place = Offset(S.Zero, -approach.side / t)
    else:
        place = Offset(approach.point, approach.side * t)
    return point.at({approach.variable: place}).log(f)


def is_integrable(f: Expr, approach: Approach, point: Point, stretch: int) -> bool:
    """Whether ∫|f| is finite near the place, or NoValueError if the fit cannot tell."""
    logs = logs_towards(f, approach, point, stretch)
    if not point.ctx.isfinite(logs[-1]):
        return bool(logs[-1] < 0)
    depths = [stretch * depth for depth in _DEPTHS]
    measure = 1 if approach.point.is_infinite else -1
    rises = [logs[k + 1] - logs[k] + measure * depths[k] for k in range(3)]
    if abs(rises[-1]) > _STEEP:
        return bool(rises[-1] < 0)
    earlier, alpha = ((rises[k + 1] - rises[k]) / depths[k] for k in range(2))
    drift = abs(alpha - earlier)
    if abs(alpha) > 4 * drift + 1e-10 / stretch:
        if alpha * rises[-1] < 0 and drift > 1e-3 * abs(alpha):
            raise NoValueError("a correction such as x^(-1/200) has not died away")
        return bool(alpha < 0)
    return _is_integrable_by_logarithms(rises, depths)


def _is_integrable_by_logarithms(rises: list[Number], depths: list[int]) -> bool:
    """For α = 0. Each rise is β log 2, plus what a further factor (log L)^γ adds."""
    ctx = rises[0].context
    steps = [ctx.ln(ctx.ln(b) / ctx.ln(a)) for a, b in pairwise(depths)]
    earlier, gamma = ((rises[k + 1] - rises[k]) / (steps[k + 1] - steps[k]) for k in range(2))
    if abs(gamma - earlier) < _EXACT:
        beta = (rises[2] - gamma * steps[2]) / ctx.ln(2)
        if abs(beta + 1) > _EXACT:
            return bool(beta < -1)
        return bool(gamma < -1 - _EXACT)
    # The fit is not exact, so β has to be further from -1 than it may yet move.
    betas = [rise / ctx.ln(2) for rise in rises]
    drift = abs(betas[2] - betas[1])
    is_settling = drift < 0.6 * abs(betas[1] - betas[0])
    reach = 3 * drift if is_settling else 12 * drift
    if abs(betas[2] + 1) > reach:
        return bool(betas[2] < -1)
    if is_settling:
        return False  # on 1/L, the boundary, which diverges
    raise NoValueError("the growth is too close to the boundary to tell")
