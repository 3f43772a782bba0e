"""Sums over whole numbers: a window round the largest term, and Gregory's formula beyond it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from symprior.evaluation.precise.quadrature import Estimate, peak
from symprior.special.certified import NoValueError, Number

_DIRECT = 300


@lru_cache
def _gregory(count: int) -> list[Fraction]:
    """The coefficients of x/log(1 + x)."""
    found = [Fraction(1)]
    for n in range(1, count):
        found.append(
            sum((found[k] * (-1) ** (n - k + 1) / (n - k + 1) for k in range(n)), Fraction())
        )
    return found


def add_up(
    ctx: Any,
    term: Callable[[int], Number],
    log_guide: Callable[[int], Number],
    integral: Callable[[Number, Number], Estimate],
    ends: tuple[Number, Number],
    digits: int,
    hints: Sequence[Number] = (),
) -> Estimate:
    """Σ term(k) between the ends, where it has one peak, with `hints` near that.

    `integral` integrates the same term over real k.
    """
    lower, upper = ends
    if upper - lower <= _DIRECT:
        terms = [term(k) for k in range(int(lower), int(upper) + 1)]
        return Estimate(ctx.fsum(terms), ctx.fsum(terms, absolute=True))

    def height(t: Number) -> Number:
        return log_guide(int(ctx.nint(t))) if lower <= ctx.nint(t) <= upper else ctx.ninf

    near = next((end for end in ends if ctx.isfinite(end)), ctx.zero)
    starts = [near + way * k for way in (-1, 1) for k in (0, 1, 3, 9, 30, 100)]
    start = int(min(max(ctx.nint(peak(height, [*starts, *hints], least=1)[0]), lower), upper))
    negligible = ctx.mpf(10) ** -(digits + 4)
    terms = [term(start)]
    masses = [abs(terms[0])]
    for way, end in ((-1, lower), (1, upper)):
        k, quiet, largest = start, 0, max(masses)
        while k != end and quiet < 4:
            k += way
            if abs(k - start) > _DIRECT and abs(end - k) > 2 * _DIRECT:
                alternating = not ctx.isfinite(end) and terms[-1] * terms[-2] < 0
                rest = (
                    _alternating(ctx, term, k, way, digits)
                    if alternating
                    else _remainder(ctx, term, integral, k, end, way, digits)
                )
                terms.append(rest.value)
                masses.append(rest.mass)
                break
            terms.append(term(k))
            masses.append(abs(terms[-1]))
            largest = max(largest, masses[-1])
            quiet = quiet + 1 if masses[-1] * (abs(k - start) + 1) < negligible * largest else 0
    return Estimate(ctx.fsum(terms), ctx.fsum(masses))


def _alternating(
    ctx: Any, term: Callable[[int], Number], first: int, way: int, digits: int
) -> Estimate:
    """Euler's transform: average the partial sums again and again."""
    if not abs(term(first * 10**6)) < abs(term(first)) * 0.9:
        raise NoValueError("the terms of the sum do not fall away")
    sums = list(accumulate(term(first + way * j) for j in range(digits + 8)))
    while len(sums) > 2:
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    if abs(sums[0] - sums[1]) > abs(sums[0]) * ctx.mpf(10) ** -digits:
        raise NoValueError("the terms of the sum are not smooth")
    return Estimate(sums[0], abs(sums[0]))


def _remainder(
    ctx: Any,
    term: Callable[[int], Number],
    integral: Callable[[Number, Number], Estimate],
    first: int,
    end: Number,
    way: int,
    digits: int,
) -> Estimate:
    """The sum from `first` to `end`, as an integral with a correction at each finite end."""
    corners, extra = [(first, way)], []
    if ctx.isfinite(end):  # the term may be singular just beyond the end, so keep away from it
        extra = [term(int(end) - way * j) for j in range(_DIRECT)]
        end = int(end) - way * _DIRECT
        corners.append((end, -way))
    area = integral(*sorted((ctx.mpf(first), ctx.mpf(end))))
    for corner, inward in corners:
        differences = [term(corner + inward * j) for j in range(digits + 8)]
        for weight in _gregory(digits + 9)[1:]:
            extra.append(differences[0] * weight.numerator / weight.denominator)
            differences = [b - a for a, b in pairwise(differences)]
        if abs(extra[-1]) > ctx.mpf(10) ** -digits * (area.mass + abs(term(first - way * _DIRECT))):
            raise NoValueError("the terms of the sum are not smooth")
    return Estimate(area.value + ctx.fsum(extra), area.mass + ctx.fsum(extra, absolute=True))
