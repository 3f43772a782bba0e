"""Whether any sample could have these statistics.

Each test is necessary, so no real sample is refused. Together they are not always sufficient.

- The support: if g(y) + c ≥ 0 for each observation, then Σg ≥ -nc.
- The circle: (Σ cos y)² + (Σ sin y)² ≤ n².
- The ends: if k values are known and the others lie in [a, b], then for a rising g the sum over
  the others lies in [(n - k) g(a), (n - k) g(b)].
- Jensen: if g is a convex function of a monotone f, then Σg ≥ n g(f⁻¹(Σf/n)).
- Cauchy and Schwarz: the sums of products of 1 and the columns are a Gram matrix of n rows. It has
  no negative principal minor, and its rank is at most n.

All but the last give a `_Bound` on one sum.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.equations.inverses import preimages
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Largest, Series, Smallest, free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed
from symprior.data.meaning.stated_statistics import Summary
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

_ABOVE, _BELOW = 1, -1
_ROUNDING = 1e-13  # of statistics that were worked out in floats
_LARGEST_MINOR = 4


class _Bound(NamedTuple):
    """The sum of `term` over the sample lies on this side of `limit`."""

    term: Expr
    side: int  # _ABOVE or _BELOW
    limit: Expr


class _Monotone(NamedTuple):
    """A summed function of one column."""

    term: Expr
    y: Symbol
    direction: int  # 1 if it rises throughout, and -1 if it falls


def require_feasible(summary: Summary) -> None:
    for y in summary.columns:
        _require_extremes(summary, y)
    for term, total in summary.sums.items():
        if summary.domain.is_integer(term) and not total.is_Integer:
            raise _impossible(f"{_sum_of(term)} is {typed(total)}, but must be a whole number")
    for x, value in summary.stated.items():
        is_spread = isinstance(summary.definitions[x], Series)
        if is_spread and summary.size == 1 and value != 0:
            raise _impossible(f"{x} is {typed(value)}, but one observation has no spread")
    for bound in _bounds(summary):
        _require_bound(summary, bound)
    _require_squares(summary)


def _require_extremes(summary: Summary, y: Symbol) -> None:
    least = summary.extremes.get((Smallest, y))
    most = summary.extremes.get((Largest, y))
    for value in (least, most):
        if value is not None and _is_outside(value, summary.domain[y]):
            raise _impossible(f"{typed(value)} is outside the support of {y}")
    if least is None or most is None:
        return
    if least > most:
        raise _impossible(f"the least {y} is above the largest")
    if summary.size == 1 and least != most:
        raise _impossible("one observation cannot have two extremes")


def _is_outside(value: Expr, where: Range) -> bool:
    return S.false in where.conditions(value) or (where.integer and not value.is_Integer)


def _require_bound(summary: Summary, bound: _Bound) -> None:
    total = summary.total(bound.term)
    if total is None or not _is_beyond(total, bound):
        return
    side = "least" if bound.side == _ABOVE else "most"
    raise _impossible(
        f"{_sum_of(bound.term)} is {_number(total)}, but must be at {side} {_number(bound.limit)}"
    )


def _is_beyond(total: Expr, bound: _Bound) -> bool:
    point = Point({})
    try:
        shortfall = bound.side * point(bound.limit - total)
    except NoValueError:  # as for an infinite limit, or one that holds a symbol
        return False
    if total.is_Integer and bound.limit.is_Integer:
        return bool(shortfall > 0)
    return bool(shortfall > _ROUNDING * abs(point(total)))


def _bounds(summary: Summary) -> Iterator[_Bound]:
    yield from _from_the_support(summary)
    size = summary.size
    if size is None:
        return
    yield from _from_the_circle(summary, size)
    monotone = list(_monotone_terms(summary))
    for function in monotone:
        yield from _from_ends(summary, size, function)
    for first, second in permutations(monotone, 2):
        if first.y == second.y:
            yield from _from_convexity(summary, size, first, second.term)


def _from_the_support(summary: Summary) -> Iterator[_Bound]:
    """What holds of each observation holds of their sum."""
    for y in summary.columns:
        for test in summary.domain[y].conditions(y):
            margin = test.gts - test.lts
            varying = sp.Add(*filter(free, sp.Add.make_args(margin)))
            constant = margin - varying
            if constant == 0:
                least = S.Zero
            elif summary.size is not None:
                least = -constant * summary.size
            else:
                continue
            if varying.could_extract_minus_sign():
                yield _Bound(-varying, _BELOW, -least)
            else:
                yield _Bound(varying, _ABOVE, least)


def _from_the_circle(summary: Summary, size: Expr) -> Iterator[_Bound]:
    for cosine in summary.sums:
        if not isinstance(cosine, sp.cos):
            continue
        sine = sp.sin(*cosine.args)
        sines = summary.total(sine)
        if sines is None:
            continue
        for term, reach in ((sine, size), (cosine, sp.sqrt(size**2 - sines**2))):
            yield _Bound(term, _ABOVE, -reach)
            yield _Bound(term, _BELOW, reach)


def _monotone_terms(summary: Summary) -> Iterator[_Monotone]:
    for term in summary.sums:
        if len(free(term)) == 1 and not term.has(sp.Piecewise):
            (y,) = free(term)
            if direction := _direction(term, y, summary.domain.inside(y)):
                yield _Monotone(term, y, direction)


def _direction(function: Expr, y: Symbol, domain: Domain) -> int:
    """1 if it rises throughout, -1 if it falls, and 0 if neither is known."""
    signs = domain.signs(normal(derivative(function, y), domain))
    return {POSITIVE: 1, NEGATIVE: -1}.get(signs, 0)


def _from_ends(summary: Summary, size: Expr, function: _Monotone) -> Iterator[_Bound]:
    """Some values are known, as extremes or by their counts. The others lie between two ends."""
    term, y, direction = function
    counts = _counts(summary, y)
    lower, upper = _ends_of_the_others(summary, y, counts)
    for kind in (Smallest, Largest):
        if (kind, y) in summary.extremes:
            counts.setdefault(summary.extremes[kind, y], S.One)
    others = size - sum(counts.values())
    known = sp.Add(*(count * substitute(term, {y: v}) for v, count in counts.items() if count))
    for end, side in ((lower, direction), (upper, -direction)):
        is_fixed = not end.is_infinite and not any(map(is_indexed, free(end)))
        if others == 0:
            yield _Bound(term, side, known)
        elif is_fixed:
            yield _Bound(term, side, known + others * substitute(term, {y: end}))


def _counts(summary: Summary, y: Symbol) -> dict[Expr, Expr]:
    """How often y took each value that a statistic counts."""
    counts = {}
    for term, total in summary.sums.items():
        if not isinstance(term, sp.Piecewise):
            continue
        test = term.args[0].cond
        if isinstance(test, sp.Eq) and y in test.args and free(test) == {y}:
            value = test.lhs + test.rhs - y  # the side that is not y
            counts[value] = total
    return counts


def _ends_of_the_others(summary: Summary, y: Symbol, counts: dict[Expr, Expr]) -> tuple[Expr, Expr]:
    """Between which the values lie that are not counted."""
    where = summary.domain[y]
    lower, upper = where.lower, where.upper
    if where.integer and lower in counts:
        lower += 1
    if where.integer and upper in counts:
        upper -= 1
    return summary.extremes.get((Smallest, y), lower), summary.extremes.get((Largest, y), upper)


def _from_convexity(summary: Summary, size: Expr, first: _Monotone, g: Expr) -> Iterator[_Bound]:
    """Jensen's inequality, which is an equation for one observation.

    g is convex in f where dg/df = g'/f' moves in the same direction as f.
    """
    f, y, direction = first
    where = summary.domain[y]
    domain = summary.domain.with_ranges({y: Range(where.lower, where.upper)})
    slope = normal(derivative(g, y) / derivative(f, y), domain)
    convexity = direction * _direction(slope, y, domain)
    if not convexity:
        return
    places = preimages(f, y, summary.sums[f] / size, domain)
    if places is None or len(places) != 1:
        return
    limit = size * substitute(g, {y: places[0]})
    if size == 1:
        yield _Bound(g, _ABOVE, limit)
        yield _Bound(g, _BELOW, limit)
    else:
        yield _Bound(g, convexity, limit)


def _require_squares(summary: Summary) -> None:
    basis = [b for b in (S.One, *summary.columns) if summary.total(b**2) is not None]
    for order in range(1, min(len(basis), _LARGEST_MINOR) + 1):
        for chosen in combinations(basis, order):
            _require_minor(summary, chosen)


def _require_minor(summary: Summary, chosen: Sequence[Expr]) -> None:
    entries = [[summary.total(a * b) for a in chosen] for b in chosen]
    if any(entry is None or not entry.is_Rational for row in entries for entry in row):
        return
    gram = sp.Matrix(entries)
    minor = gram.det()
    slack = _ROUNDING * abs(sp.prod(gram.diagonal()))
    names = ", ".join(str(b) for b in chosen if b != 1)
    if minor < -slack:
        raise _impossible(f"the sums of squares of {names} are too small for the rest")
    exceeds_the_rank = summary.size is not None and len(chosen) > summary.size
    if exceeds_the_rank and minor > slack:
        raise _impossible(f"a sample of {summary.size} cannot have this spread in {names}")


def _sum_of(term: Expr) -> str:
    return f"the sum of {typed(term)}"


def _number(value: Expr) -> str:
    return f"{float(Point({})(value)):.12g}"


def _impossible(reason: str) -> NotationError:
    return NotationError(f"No sample has these statistics: {reason}.")
