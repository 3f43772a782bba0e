"""Whether any sample could have these statistics.

Each test is necessary, so no real sample is refused. Together they are not always sufficient.
"""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.equations.solving import preimages
from symprior.core.errors import NotationError
from symprior.core.expressions import substitute, typed
from symprior.core.nodes import Largest, Series, Smallest, free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import is_indexed
from symprior.data.summaries import Summary
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.quadrature import NoValueError

_WAYS = {POSITIVE: 1, NEGATIVE: -1}
_ROUNDING = 1e-13  # of statistics that were worked out in floats


class _Bound(NamedTuple):
    """The sum of `term` over the sample lies on this side of `limit`: above (1) or below (-1)."""

    term: Expr
    way: int
    limit: Expr


def require_feasible(summary: Summary) -> None:
    for y in summary.columns:
        _require_extremes(summary, y)
    for term, total in summary.sums.items():
        if summary.domain.is_integer(term) and not total.is_Integer:
            raise _impossible(f"{_sum_of(term)} is {typed(total)}, but must be a whole number")
    for x, value in summary.stated.items():
        if isinstance(summary.definitions[x], Series) and summary.size == 1 and value != 0:
            raise _impossible(f"{x} is {typed(value)}, but one observation has no spread")
    for bound in (*_from_the_support(summary), *_from_ends(summary), *_from_convexity(summary)):
        total = summary.total(bound.term)
        if total is not None and _is_beyond(total, bound):
            side = "least" if bound.way > 0 else "most"
            raise _impossible(
                f"{_sum_of(bound.term)} is {_number(total)}, but must be at {side} "
                f"{_number(bound.limit)}"
            )
    _require_squares(summary)


def _is_beyond(total: Expr, bound: _Bound) -> bool:
    point = Point({})
    try:
        shortfall = bound.way * point(bound.limit - total)
    except NoValueError:  # as for an infinite limit, or one that holds a symbol
        return False
    is_whole = total.is_Integer and bound.limit.is_Integer
    return bool(shortfall > (0 if is_whole else _ROUNDING * abs(point(total))))


def _require_extremes(summary: Summary, y: Symbol) -> None:
    least, most = (summary.extremes.get((kind, y)) for kind in (Smallest, Largest))
    where = summary.domain[y]
    for value in (v for v in (least, most) if v is not None):
        if S.false in where.conditions(value) or (where.integer and not value.is_Integer):
            raise _impossible(f"{typed(value)} is outside the support of {y}")
    if least is not None and most is not None and least > most:
        raise _impossible(f"the least {y} is above the largest")
    if summary.size == 1 and None not in (least, most) and least != most:
        raise _impossible("one observation cannot have two extremes")


def _from_the_support(summary: Summary) -> Iterator[_Bound]:
    """What holds of each observation holds of their sum."""
    for y in summary.columns:
        for test in summary.domain[y].conditions(y):
            varying = [t for t in sp.Add.make_args(test.gts - test.lts) if free(t)]
            constant = test.gts - test.lts - sp.Add(*varying)
            if summary.size is not None or constant == 0:
                way = -1 if sp.Add(*varying).could_extract_minus_sign() else 1
                yield _Bound(way * sp.Add(*varying), way, -way * constant * (summary.size or 0))
    if summary.size is None:
        return
    for term in summary.sums:
        if isinstance(term, sp.cos) and (sines := summary.total(sp.sin(*term.args))) is not None:
            yield from (_Bound(sp.sin(*term.args), way, -way * summary.size) for way in (1, -1))
            reach = sp.sqrt(summary.size**2 - sines**2)
            yield from (_Bound(term, way, -way * reach) for way in (1, -1))


def _smooth_terms(summary: Summary) -> Iterator[tuple[Expr, Symbol, int]]:
    """The summed functions of one column that rise (1) or fall (-1) throughout."""
    for term in summary.sums:
        if len(free(term)) == 1 and not term.has(sp.Piecewise):
            (y,) = free(term)
            domain = summary.domain.inside(y)
            if way := _WAYS.get(domain.signs(normal(derivative(term, y), domain))):
                yield term, y, way


def _from_ends(summary: Summary) -> Iterator[_Bound]:
    """Some values are known, as extremes or by their counts. The others lie between two ends."""
    if summary.size is None:
        return
    for term, y, rising in _smooth_terms(summary):
        where, known = summary.domain[y], _counts(summary, y)
        lower, upper = where.lower, where.upper
        if where.integer:
            lower, upper = lower + int(lower in known), upper - int(upper in known)
        lower = summary.extremes.get((Smallest, y), lower)
        upper = summary.extremes.get((Largest, y), upper)
        for kind in (Smallest, Largest):
            if (kind, y) in summary.extremes:
                known.setdefault(summary.extremes[kind, y], S.One)
        rest = summary.size - sum(known.values())
        seen = sp.Add(*(count * substitute(term, {y: v}) for v, count in known.items() if count))
        for end, way in ((lower, rising), (upper, -rising)):
            if rest == 0:
                yield _Bound(term, way, seen)
            elif not (end.is_infinite or any(map(is_indexed, free(end)))):
                yield _Bound(term, way, seen + rest * substitute(term, {y: end}))


def _counts(summary: Summary, y: Symbol) -> dict[Expr, Expr]:
    """How often y took each value that a statistic counts."""
    counts = {}
    for term, total in summary.sums.items():
        test: Any = term.args[0][1] if isinstance(term, sp.Piecewise) else None
        if isinstance(test, sp.Eq) and y in test.args and free(test) == {y}:
            counts[test.lhs + test.rhs - y] = total
    return counts


def _from_convexity(summary: Summary) -> Iterator[_Bound]:
    """Jensen's inequality, which is an equation for one observation."""
    size, terms = summary.size, list(_smooth_terms(summary))
    for (first, y, rising), (second, other, _) in permutations(terms, 2):
        if size is None or y != other:
            continue
        where = summary.domain[y]
        domain = summary.domain.with_ranges({y: Range(where.lower, where.upper)})
        slope = normal(derivative(second, y) / derivative(first, y), domain)
        bending = _WAYS.get(domain.signs(normal(derivative(slope, y), domain)))
        places = preimages(first, y, summary.sums[first] / size, domain) or []
        if bending and len(places) == 1:
            limit = size * substitute(second, {y: places[0]})
            ways = (1, -1) if size == 1 else (bending * rising,)
            yield from (_Bound(second, way, limit) for way in ways)


def _require_squares(summary: Summary) -> None:
    """Sums of squares and products form a matrix with no negative minor, of rank at most n."""
    basis = [b for b in (S.One, *summary.columns) if summary.total(b**2) is not None]
    for count in range(1, min(len(basis), 4) + 1):
        for chosen in combinations(basis, count):
            entries = [[summary.total(a * b) for a in chosen] for b in chosen]
            if any(entry is None or not entry.is_Rational for row in entries for entry in row):
                continue
            matrix = sp.Matrix(entries)
            minor, slack = matrix.det(), _ROUNDING * abs(sp.prod(matrix.diagonal()))
            names = ", ".join(str(b) for b in chosen if b != 1)
            if minor < -slack:
                raise _impossible(f"the sums of squares of {names} are too small for the rest")
            if summary.size is not None and count > summary.size and minor > slack:
                raise _impossible(f"a sample of {summary.size} cannot have this spread in {names}")


def _sum_of(term: Expr) -> str:
    return f"the sum of {typed(term)}"


def _number(value: Expr) -> str:
    return f"{float(Point({})(value)):.12g}"


def _impossible(reason: str) -> NotationError:
    return NotationError(f"No sample has these statistics: {reason}.")
