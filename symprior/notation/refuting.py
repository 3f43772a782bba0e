"""A search for a point at which a premise of the input fails. Finding none proves nothing."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.equations.inverses import inverted
from symprior.core.domain import Domain, as_signs
from symprior.core.errors import UndecidedError
from symprior.core.expressions import bare, conjuncts, is_open, subexpressions, substitute
from symprior.core.nodes import Numeral, free
from symprior.core.signs import NEGATIVE, POSITIVE
from symprior.core.symbols import is_indexed
from symprior.evaluation.points.draws import Values, admits, draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

_SCALES = [S(10) ** k for k in (-12, -6, -3, -1, 1, 2, 3, 4, 6, 9, 12)]
_BESIDE = [sp.Rational(1, 10**k) for k in (2, 9)]
_CLEAR = 1e-6  # two precisions must agree this well on a value for its sign to count


def counterexample(
    condition: Any, domain: Domain, tries: int = 24, poles: bool = False
) -> str | None:
    """Words for a seeded point where the condition fails or is undefined, if one is found."""
    if domain.truth(condition):
        return None
    for values in islice(draws(domain, condition, wide=True), tries):
        try:
            if Point(values, 10).holds(condition):
                continue
        except NoValueError as error:
            if "overflow" in str(error) or (poles and "real" not in str(error)):
                continue
        return _described(values, condition, domain)
    return None


def refutation(condition: Any, domain: Domain, tries: int = 24, poles: bool = False) -> str | None:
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


def _described(values: Values, condition: Any, domain: Domain) -> str:
    point = Point(values, 10)
    shown = [f"{s} = {point.ctx.nstr(point(s), 4)}" for s in domain.ordered(free(condition))]
    return f" at {', '.join(shown)}" if shown else ""


def _telling_points(test: Any, domain: Domain) -> Iterator[Values]:
    """Ordinary points with one symbol moved, and then with all moved to the same scale."""
    differences = [as_signs(part)[0] for part in subexpressions(test, sp.Rel)]
    symbols = domain.ordered(free(test))
    for start in islice(draws(domain, test), 1 if len(symbols) == 1 else 2):
        for x in symbols:
            fixed = {s: _one_value(v) for s, v in start.items() if s != x}
            lines = [substitute(difference, fixed) for difference in differences]
            for place in _places(lines, x, domain, fixed):
                yield _moved(start, {x: place})
        for scale in _SCALES if len(symbols) > 1 else []:
            yield _moved(start, {x: _one_value(start[x]) * scale for x in symbols})


def _one_value(value: Any) -> Expr:
    return value[0] if isinstance(value, tuple) else value


def _moved(start: Values, changes: Values) -> Values:
    moved = dict(start)
    for x, value in changes.items():
        is_column = is_indexed(x) and isinstance(start[x], tuple)
        moved[x] = (value,) * len(start[x]) if is_column else value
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
    lower, upper = (_as_numbers([end]) or [end] for end in (where.lower, where.upper))
    if free(sp.Tuple(*lower, *upper)):
        return []
    return [p for p in dict.fromkeys(places) if lower[0] <= p <= upper[0]]


def _landmarks(line: Expr, x: Symbol) -> list[Expr]:
    """The numbers in a formula, and the zeros and turning points of each sum in it."""
    numbers = [bare(n) for n in line.atoms(sp.Rational, Numeral)]
    found = [way * n for n in numbers for way in (1, -1)]
    for part in dict.fromkeys([line, *subexpressions(line, sp.Add)]):
        if x in free(part):
            with suppress(UndecidedError, ArithmeticError):
                found += _zeros(part, x)
                found += _zeros(derivative(part, x), x)
    return found


def _zeros(expr: Expr, x: Symbol) -> list[Expr]:
    top = sp.fraction(sp.together(bare(expr)))[0]
    if free(top) == {x} and top.is_polynomial(x):
        polynomial = sp.Poly(top, x)
        if (polynomial.domain.is_ZZ or polynomial.domain.is_QQ) and polynomial.degree() <= 12:
            isolated = polynomial.intervals(eps=sp.Rational(1, 10**20))
            return [low for (low, _), _ in isolated]
    return [zero.value for zero in inverted(expr, x, S.Zero, Domain(), 0) or [] if zero.is_defined]


def _as_numbers(values: list[Expr]) -> list[Expr]:
    """Those that are finite and real, as rationals."""
    found = []
    for value in values:
        if value.is_Rational:
            found.append(value)
        elif not value.is_infinite:
            with suppress(NoValueError):
                number = Point({}, 15)(value)
                if number == 0 or 1e-100 < abs(number) < 1e100:
                    found.append(sp.Rational(float(number)))
    return found


def _plainly_fails(test: Any, values: Values) -> bool:
    """False on the boundary too, where rounding would decide."""
    if isinstance(test, sp.And | sp.Or):
        each = (_plainly_fails(part, values) for part in test.args)
        return any(each) if isinstance(test, sp.And) else all(each)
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
