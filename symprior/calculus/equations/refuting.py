"""A search for a point at which a condition fails. Finding none proves nothing.

    counterexample   tries seeded points
    refutation       goes on to where a condition tends to fail: it moves one symbol at a time
                     through every scale, and to each number, zero and turning point of the formula

Each returns words for the point, such as " at p = 0.7", which are empty if there is no symbol.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.equations.inverses import inverted
from symprior.core.building import bare, substitute
from symprior.core.domain import Domain, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Numeral, free
from symprior.core.parts import conjuncts, is_open, subexpressions
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import is_indexed
from symprior.evaluation.points.draws import Values, admits, draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NotRealError, NoValueError, TooLargeError

_SCALES = [sp.Rational(f"1e{k}") for k in (-12, -6, -3, -1, 1, 2, 3, 4, 6, 9, 12)]
_BESIDE = [sp.Rational(1, 10**k) for k in (2, 9)]
_CLEAR = 1e-6  # two precisions must agree this well on a value for its sign to count
_TRIES = 24
MANY_TRIES = 60
_HIGHEST_DEGREE = 12  # of a polynomial whose zeros are isolated
_ZERO_WIDTH = sp.Rational(1, 10**20)
_FARTHEST = 1e100  # of a landmark, and likewise the nearest to 0


def counterexample(
    condition: Boolean, domain: Domain, tries: int = _TRIES, poles: bool = False
) -> str | None:
    """Words for a seeded point where the condition fails or is undefined, if one is found.

    With `poles`, a point where it is undefined counts only if a value there is not real.
    """
    if domain.truth(condition):
        return None
    for values in islice(draws(domain, condition, wide=True), tries):
        try:
            if Point(values, 10).holds(condition):
                continue
        except NoValueError as error:
            if isinstance(error, TooLargeError) or (poles and not isinstance(error, NotRealError)):
                continue
        return _described(values, condition, domain)
    return None


def refutation(
    condition: Boolean, domain: Domain, tries: int = _TRIES, poles: bool = False
) -> str | None:
    """As `counterexample`, but it also looks in the far and the narrow regions."""
    if (place := counterexample(condition, domain, tries, poles)) is not None:
        return place
    for test in conjuncts(condition):
        if domain.truth(test) or is_open(test):
            continue
        for values in _telling_points(test, domain):
            if _plainly_fails(test, values) and admits(domain, values):
                return _described(values, test, domain)
    return None


def _described(values: Values, condition: Boolean, domain: Domain) -> str:
    point = Point(values, 10)
    shown = [f"{s} = {point.ctx.nstr(point(s), 4)}" for s in domain.ordered(free(condition))]
    if not shown:
        return ""
    return f" at {', '.join(shown)}"


def _telling_points(test: Boolean, domain: Domain) -> Iterator[Values]:
    """Ordinary points with one symbol moved, and then with all moved to the same scale."""
    differences = [as_signs(part)[0] for part in subexpressions(test, sp.Rel)]
    symbols = domain.ordered(free(test))
    starts = 1 if len(symbols) == 1 else 2
    for start in islice(draws(domain, test), starts):
        for x in symbols:
            fixed = {s: _one_value(v) for s, v in start.items() if s != x}
            lines = [substitute(difference, fixed) for difference in differences]
            for place in _places(lines, x, domain, fixed):
                yield _moved(start, {x: place})
        if len(symbols) > 1:
            for scale in _SCALES:
                yield _moved(start, {x: _one_value(start[x]) * scale for x in symbols})


def _one_value(value: Expr | tuple[Expr, ...]) -> Expr:
    """A sample has a value for each observation."""
    if isinstance(value, tuple):
        return value[0]
    return value


def _moved(start: Values, changes: Values) -> Values:
    moved = start | changes
    for x, value in changes.items():
        if is_indexed(x) and isinstance(start[x], tuple):
            moved[x] = (value,) * len(start[x])
    return moved


def _places(lines: list[Expr], x: Symbol, domain: Domain, fixed: Values) -> list[Expr]:
    """Values of x in its range: on every scale, and at, beside and between its landmarks."""
    where = domain[x].substitute(fixed)
    ends = _as_numbers([where.lower, where.upper])
    marks = sorted({*ends, *_as_numbers([m for line in lines for m in _landmarks(line, x)])})
    places = [*marks, *((a + b) / 2 for a, b in pairwise(marks))]
    for way in (1, -1):
        places += [mark + way * step * (abs(mark) or 1) for mark in marks for step in _BESIDE]
        places += [origin + way * scale for origin in ends or [S.Zero] for scale in _SCALES]
    if where.integer:
        places = [whole for p in places for whole in (sp.floor(p), sp.floor(p) + 1)]
    lower, upper = _as_end(where.lower), _as_end(where.upper)
    if free(lower) or free(upper):
        return []
    return [p for p in dict.fromkeys(places) if lower <= p <= upper]


def _as_end(end: Expr) -> Expr:
    return next(iter(_as_numbers([end])), end)


def _landmarks(line: Expr, x: Symbol) -> list[Expr]:
    """The numbers in a formula, and the zeros and turning points of each sum in it."""
    numbers = [bare(n) for n in line.atoms(sp.Rational, Numeral)]
    marks = [way * n for n in numbers for way in (1, -1)]
    for part in dict.fromkeys([line, *subexpressions(line, sp.Add)]):
        if x in free(part):
            with suppress(UndecidedError):
                marks += _zeros(part, x)
                marks += _zeros(derivative(part, x), x)
    return marks


def _zeros(expr: Expr, x: Symbol) -> list[Expr]:
    top, _ = sp.fraction(sp.together(bare(expr)))
    if free(top) == {x} and top.is_polynomial(x):
        polynomial = sp.Poly(top, x)
        is_rational = polynomial.domain.is_ZZ or polynomial.domain.is_QQ
        if is_rational and polynomial.degree() <= _HIGHEST_DEGREE:
            return [low for (low, _), _ in polynomial.intervals(eps=_ZERO_WIDTH)]
    return [zero.value for zero in inverted(expr, x, S.Zero, Domain(), 0) or [] if zero.is_defined]


def _as_numbers(values: list[Expr]) -> list[Expr]:
    """Those that are finite and real, as rationals."""
    rationals = []
    for value in values:
        if value.is_Rational:
            rationals.append(value)
        elif not value.is_infinite:
            with suppress(NoValueError):
                number = Point({}, 15)(value)
                if number == 0 or 1 / _FARTHEST < abs(number) < _FARTHEST:
                    rationals.append(sp.Rational(float(number)))
    return rationals


def _plainly_fails(test: Boolean, values: Values) -> bool:
    """False on the boundary too, where rounding would decide."""
    if isinstance(test, sp.And):
        return any(_plainly_fails(part, values) for part in test.args)
    if isinstance(test, sp.Or):
        return all(_plainly_fails(part, values) for part in test.args)
    if not test.is_Relational:
        return False
    difference, wanted = as_signs(test)
    try:
        rough = Point(values, 10)(difference)
        if rough == 0 or wanted & (POSITIVE if rough > 0 else NEGATIVE):
            return False
        fine = Point(values, 40)(difference)
    except NoValueError:
        return False
    return bool(abs(fine - rough) < _CLEAR * abs(fine))
