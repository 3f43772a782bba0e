"""The top of a function with one peak, found by comparing values alone.

The search steps outwards, twice as far each time, until the best place has a lower one on each
side. It then halves the steeper side, until neither drops by much. The parabola through those three
gives the width, 1/√(-h'').
"""

from collections.abc import Callable

from symprior.special.certified import NoValueError, Number

_MOST_STEPS = 200
_FARTHEST = 1e30
_SMALL_DROP = 1.5


def peak(
    height: Callable[[Number], Number], starts: list[Number], resolution: Number = 0
) -> tuple[Number, Number]:
    """The place and width of the top of a log-density, climbing from the best of `starts`."""
    known = {t: height(t) for t in starts}
    for _ in range(_MOST_STEPS):
        places = sorted(known)
        best = max(places, key=lambda t: (known[t], -abs(t)))
        if known[best] == -float("inf"):
            return best, best.context.one
        k = places.index(best)
        neighbours = [places[j] for j in (k - 1, k + 1) if 0 <= j < len(places)]
        if len(neighbours) == 1:
            if abs(best) > _FARTHEST:
                break
            further = 3 * best - 2 * neighbours[0]
            known[further] = height(further)
            continue
        sides = [(known[best] - known[t], t) for t in neighbours]
        drop, far = max(sides)
        if drop < _SMALL_DROP or abs(far - best) <= resolution:
            left, right = neighbours
            curvature = sum(d / abs(t - best) for d, t in sides) * 2 / (right - left)
            width = curvature**-0.5 if curvature > 0 else 1
            return best, min(width, 4 * abs(far - best))
        middle = (best + far) / 2
        if middle in known:
            break
        known[middle] = height(middle)
    raise NoValueError("the integrand has no peak")
