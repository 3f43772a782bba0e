"""Seeded points of a domain, awkward ones among them."""

import math
import random
from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import RELATIONS, Domain, per_domain, sample_size
from symprior.core.expressions import substitute, typed
from symprior.core.nodes import Aggregate, bound, free
from symprior.core.ranges import Range
from symprior.core.symbols import is_index, is_indexed
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

Values = dict[Symbol, Any]


def needed(domain: Domain, symbols: Iterable[Symbol]) -> list[Symbol]:
    """These symbols and all that they rest on, each after those that it needs."""
    order: list[Symbol] = []

    def visit(x: Symbol) -> None:
        if x in order:
            return
        before = set(domain[x].symbols)
        if x in domain.definitions:
            before |= domain.definitions[x].atoms(Symbol)
        elif is_indexed(x) and sample_size(domain) is not None:
            before |= free(sample_size(domain))
        for s in domain.ordered(before):
            visit(s)
        order.append(x)

    for x in domain.ordered(symbols):
        visit(x)
    for fact, _ in domain.facts * 2:
        if not free(fact).isdisjoint(order):
            for x in domain.ordered(free(fact)):
                visit(x)
    return order


def drawn_for(domain: Domain, expr: sp.Basic, conditions: Any) -> list[Symbol]:
    """The symbols that a point must give values to, in the order in which they are drawn."""
    observed = {s for node in expr.atoms(Aggregate) for s in bound(node)}
    return needed(domain, free(expr) | free(conditions) | observed)


def admits(domain: Domain, values: Values, conditions: Any = S.true) -> bool:
    """Whether the values lie in the domain and meet the conditions."""
    point = Point(values, 15)
    tests = [test for x in values for test in _tests(x, domain)]
    tests += [
        RELATIONS[signs](fact, 0, evaluate=False)
        for fact, signs in domain.facts
        if free(fact) <= set(values)
    ]
    try:
        whole = all(point.ctx.isint(point(x)) for x in values if domain[x].integer)
        return whole and all(map(point.holds, [*tests, conditions]))
    except NoValueError:
        return False


def describe(values: Values) -> str:
    """Words for a point, to end a sentence with."""

    def shown(value: Any) -> str:
        if isinstance(value, tuple):
            return f"({', '.join(map(shown, value[:8]))}{', ...' * (len(value) > 8)})"
        return typed(value) if isinstance(value, sp.Basic) else f"{float(value):.12g}"

    plain = [
        f"{x} = {shown(v)}"
        for x, v in values.items()
        if not (isinstance(v, sp.Basic) and v.has(Aggregate))
    ]
    return f" at {', '.join(plain)}" if plain else ""


@per_domain
def _tests(x: Symbol, domain: Domain) -> list[Boolean]:
    return domain[x].conditions(x)


def draws(
    domain: Domain,
    expr: sp.Basic,
    conditions: Any = S.true,
    *,
    seed: int = 0,
    wide: bool = False,
    given: Values | None = None,
) -> Iterator[Values]:
    """Distinct points for the symbols of expr that meet the conditions.

    The first is ordinary. The second is near the lower ends (y = 0, shapes below 1) and the third
    near the upper ends (y = n). Later ones are mixed, and range over many scales if `wide`.
    """
    symbols = drawn_for(domain, expr, conditions)
    rng, seen, misses = random.Random(seed), list[Values](), 0
    while misses < (300 if not seen else 40) and (symbols or not seen):
        style = (0, -1, 1)[len(seen)] if len(seen) < 3 and misses < 3 else None
        spread = 1 + misses // 30 + (wide and len(seen) > 2) * rng.choice((0, 1, 3, 9))
        values: Values = dict(given or {})
        try:
            for x in (s for s in symbols if s not in values):
                values[x] = _draw(domain, x, values, rng, style, spread)
        except NoValueError:
            misses += 1
            continue
        if values not in seen and admits(domain, values, conditions):
            seen.append(values)
            misses = 0
            yield values
        else:
            misses += 1


def _draw(
    domain: Domain, x: Symbol, values: Values, rng: random.Random, style: int | None, spread: int
) -> Any:
    if x in domain.definitions:
        return domain.definitions[x]
    if not is_indexed(x) or sample_size(domain) is None:
        return ordinary(domain[x], values, rng, style, spread)
    if is_index(x):
        return tuple(sp.Integer(k + 1) for k in range(len(rows(domain, values))))
    return tuple(ordinary(domain[x], row, rng, None, spread) for row in rows(domain, values))


def rows(domain: Domain, values: Values) -> list[Values]:
    """The values as each observation of the sample sees them."""
    assert sample_size(domain) is not None
    count = min(int(Point(values, 15)(sample_size(domain))), 5000)
    return [
        {s: v[k] if isinstance(v, tuple) else v for s, v in values.items()} for k in range(count)
    ]


def with_numbers(expr: sp.Expr, known: Values) -> sp.Expr:
    """The expression with the known numbers put in. Statistics stay as symbols."""
    if expr.is_Number:
        return expr
    numbers = {s: v for s, v in known.items() if not isinstance(v, tuple) and not free(v)}
    return substitute(expr, numbers)


def ordinary(
    where: Range, known: Values, rng: random.Random, style: int | None, spread: int
) -> sp.Expr:
    """A value in the middle of the range (style 0), low (-1), high (1), or any of these (None)."""
    return with_numbers(_number(where, Point(known, 15), rng, style, spread), known)


def _number(where: Range, point: Point, rng: random.Random, style: int | None, spread: int) -> Any:
    if where.is_point:
        return where.lower
    style = rng.choice((-1, 0, 0, 1)) if style is None else style
    if where.atoms and style == -1:
        return rng.choice(where.atoms)
    lower, upper = point(where.lower), point(where.upper)
    if lower > upper:
        raise NoValueError("the range is empty")
    finite = [math.isfinite(lower), math.isfinite(upper)]
    if where.integer:
        if all(finite):
            least, most = int(point.ctx.ceil(lower)), int(upper)
            return sp.Integer((rng.randint(least, max(least, most)), most, least)[style])
        step = rng.randint(*((3, 5 * spread), (6, 8 * spread), (0, 1))[style])
        return sp.Integer(
            int(lower) + step if finite[0] else int(upper) - step if finite[1] else step - 3
        )
    stretch = rng.randint(1, spread) ** 2
    if all(finite):
        share = sp.Rational(rng.randint(*((25, 70), (8, 22), (8, 22))[style]), 97 * stretch)
        return where.lower + (where.upper - where.lower) * (1 - share if style == 1 else share)
    step = sp.Rational(rng.randint(*((120, 260), (280, 450), (45, 90))[style]), 101)
    step *= sp.Integer(stretch) ** (style or rng.choice((-1, 1)))
    if any(finite):
        return where.lower + step if finite[0] else where.upper - step
    return (step - sp.Rational(3, 2)) * rng.choice((1, -1) if spread > 1 else (1,))
