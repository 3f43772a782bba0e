"""Sums over whole numbers: a window round the largest term, and a formula for what is beyond it.

Terms are added outwards from the peak until they are negligible. A long tail is left to Gregory's
formula, which is that of Euler and Maclaurin with forward differences in place of derivatives:

    f(a) + f(a + 1) + ... = ∫ f(x) dx + Σ Gⱼ₊₁ Δʲf(a),   over x > a and j ≥ 0,

where x/log(1 + x) = Σ Gⱼ xʲ. A finite end has a like correction, with its differences taken
inwards. The last correction must be negligible, or the terms are not smooth enough. An endless tail
whose signs alternate is left to Euler's transform.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise

from symprior.evaluation.precise.base import Context
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.peak import peak
from symprior.special.certified import NoValueError, Number

_DIRECT = 300  # terms that are added one by one, from the peak or from an end
_QUIET = 4  # negligible terms in a row, which end a tail
_EXTRA_ORDERS = 8  # of differences or averages, beyond one for each digit
_STARTS = (0, 1, 3, 9, 30, 100)  # distances from an end, of the search for the peak

Term = Callable[[int], Number]
Area = Callable[[Number, Number], Estimate]


def add_up(
    ctx: Context,
    term: Term,
    log_guide: Term,
    integral: Area,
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
    start = _largest_term(ctx, log_guide, ends, hints)
    negligible = ctx.mpf(10) ** -(digits + 4)
    terms = [term(start)]
    masses = [abs(terms[0])]
    for way, end in ((-1, lower), (1, upper)):
        k = start
        quiet = 0
        largest = max(masses)
        while k != end and quiet < _QUIET:
            k += way
            if abs(k - start) > _DIRECT and abs(end - k) > 2 * _DIRECT:
                if not ctx.isfinite(end) and terms[-1] * terms[-2] < 0:
                    rest = _alternating(ctx, term, k, way, digits)
                else:
                    rest = _by_gregory(ctx, term, integral, k, end, way, digits)
                terms.append(rest.value)
                masses.append(rest.mass)
                break
            terms.append(term(k))
            masses.append(abs(terms[-1]))
            largest = max(largest, masses[-1])
            if masses[-1] * (abs(k - start) + 1) < negligible * largest:
                quiet += 1
            else:
                quiet = 0
    return Estimate(ctx.fsum(terms), ctx.fsum(masses))


def _largest_term(
    ctx: Context, log_guide: Term, ends: tuple[Number, Number], hints: Sequence[Number]
) -> int:
    lower, upper = ends

    def height(t: Number) -> Number:
        if lower <= ctx.nint(t) <= upper:
            return log_guide(int(ctx.nint(t)))
        return ctx.ninf

    near = next((end for end in ends if ctx.isfinite(end)), ctx.zero)
    starts = [near + way * k for way in (-1, 1) for k in _STARTS]
    top, _ = peak(height, [*starts, *hints], resolution=1)
    return int(min(max(ctx.nint(top), lower), upper))


def _alternating(ctx: Context, term: Term, first: int, way: int, digits: int) -> Estimate:
    """Euler's transform: average the partial sums again and again."""
    if not abs(term(first * 10**6)) < abs(term(first)) * 0.9:
        raise NoValueError("the terms of the sum do not fall away")
    sums = list(accumulate(term(first + way * j) for j in range(digits + _EXTRA_ORDERS)))
    while len(sums) > 2:
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    total, other = sums
    if abs(total - other) > abs(total) * ctx.mpf(10) ** -digits:
        raise NoValueError("the terms of the sum are not smooth")
    return Estimate(total, abs(total))


def _by_gregory(
    ctx: Context, term: Term, integral: Area, first: int, end: Number, way: int, digits: int
) -> Estimate:
    """The sum from `first` to `end`, as an integral with a correction at each finite end."""
    corners = [(first, way)]
    extra = []
    if ctx.isfinite(end):  # the term may be singular just beyond the end, so keep away from it
        extra = [term(int(end) - way * j) for j in range(_DIRECT)]
        end = int(end) - way * _DIRECT
        corners.append((end, -way))
    area = integral(*sorted((ctx.mpf(first), ctx.mpf(end))))
    orders = digits + _EXTRA_ORDERS
    for corner, inward in corners:
        differences = [term(corner + inward * j) for j in range(orders)]
        for weight in _gregory_coefficients(orders + 1)[1:]:
            extra.append(differences[0] * weight.numerator / weight.denominator)
            differences = [b - a for a, b in pairwise(differences)]
        if abs(extra[-1]) > ctx.mpf(10) ** -digits * (area.mass + abs(term(first - way * _DIRECT))):
            raise NoValueError("the terms of the sum are not smooth")
    return Estimate(area.value + ctx.fsum(extra), area.mass + ctx.fsum(extra, absolute=True))


@lru_cache
def _gregory_coefficients(count: int) -> list[Fraction]:
    """Their series times that of log(1 + x)/x is 1."""
    g = [Fraction(1)]
    for n in range(1, count):
        g.append(sum((g[k] * (-1) ** (n - k + 1) / (n - k + 1) for k in range(n)), Fraction()))
    return g
