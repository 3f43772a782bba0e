"""Seeded points of a domain, awkward ones among them."""

import math
import random
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.domain import RELATIONS, Domain, per_domain, sample_size
from symprior.core.nodes import Aggregate, bound, free
from symprior.core.ranges import Range
from symprior.core.symbols import is_index, is_indexed
from symprior.core.typed_form import typed
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError, Number

Values = dict[Symbol, Any]  # numbers, expressions in the other symbols, or tuples for a sample

_FIRST_PATIENCE = 300  # misses in a row, after which the domain is taken to have no point
_PATIENCE = 40  # or no more of them
_STYLED_TRIES = 3
_LARGEST_SAMPLE = 5000
_SHOWN = 8  # observations of a sample, in words


class Style(IntEnum):
    """Where in its range a value is drawn."""

    LOW = -1
    MIDDLE = 0
    HIGH = 1


_FIRST_STYLES = (Style.MIDDLE, Style.LOW, Style.HIGH)
_MIXED_STYLES = (Style.LOW, Style.MIDDLE, Style.MIDDLE, Style.HIGH)

# The denominators are primes, so that a value is seldom a special one.
_SHARES = {Style.LOW: (8, 22), Style.MIDDLE: (25, 70), Style.HIGH: (8, 22)}  # in 97ths
_STEPS = {Style.LOW: (45, 90), Style.MIDDLE: (120, 260), Style.HIGH: (280, 450)}  # in 101sts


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
    for fact, _ in (*domain.facts, *domain.facts):  # one may bring in the symbols of another
        if not free(fact).isdisjoint(order):
            for x in domain.ordered(free(fact)):
                visit(x)
    return order


def drawn_for(domain: Domain, expr: Basic, conditions: Boolean) -> list[Symbol]:
    """The symbols that a point must give values to, in the order in which they are drawn."""
    observed = {s for node in sp.Tuple(expr, conditions).atoms(Aggregate) for s in bound(node)}
    return needed(domain, free(expr) | free(conditions) | observed)


def admits(domain: Domain, values: Values, conditions: Boolean = S.true) -> bool:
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
    plain = [
        f"{x} = {_shown(value)}"
        for x, value in values.items()
        if not (isinstance(value, Basic) and value.has(Aggregate))
    ]
    if not plain:
        return ""
    return f" at {', '.join(plain)}"


def _shown(value: Any) -> str:
    if isinstance(value, Basic):
        return typed(value)
    if not isinstance(value, tuple):
        return f"{float(value):.12g}"
    entries = [_shown(entry) for entry in value[:_SHOWN]]
    if len(value) > _SHOWN:
        entries.append("...")
    return f"({', '.join(entries)})"


@per_domain
def _tests(x: Symbol, domain: Domain) -> list[Boolean]:
    return domain[x].conditions(x)


def draws(
    domain: Domain,
    expr: Basic,
    conditions: Boolean = S.true,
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
    rng = random.Random(seed)
    seen: list[Values] = []
    misses = 0
    patience = _FIRST_PATIENCE
    while misses < patience and (symbols or not seen):
        is_early = len(seen) < len(_FIRST_STYLES)
        style = None
        if is_early and misses < _STYLED_TRIES:
            style = _FIRST_STYLES[len(seen)]
        spread = 1 + misses // 30
        widening = rng.choice((0, 1, 3, 9))
        if wide and not is_early:
            spread += widening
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
            patience = _PATIENCE
            yield values
        else:
            misses += 1


def _draw(
    domain: Domain, x: Symbol, values: Values, rng: random.Random, style: Style | None, spread: int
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
    count = min(int(Point(values, 15)(sample_size(domain))), _LARGEST_SAMPLE)
    return [
        {s: v[k] if isinstance(v, tuple) else v for s, v in values.items()} for k in range(count)
    ]


def with_numbers(expr: Expr, known: Values) -> Expr:
    """The expression with the known numbers put in. Statistics stay as symbols."""
    if expr.is_Number:
        return expr
    numbers = {s: v for s, v in known.items() if not isinstance(v, tuple) and not free(v)}
    return substitute(expr, numbers)


def ordinary(
    where: Range, known: Values, rng: random.Random, style: Style | None, spread: int
) -> Expr:
    """A value of that style, or of any. A larger `spread` lets it go to more extreme scales."""
    return with_numbers(_number(where, Point(known, 15), rng, style, spread), known)


def _number(
    where: Range, point: Point, rng: random.Random, style: Style | None, spread: int
) -> Expr:
    if where.is_point:
        return where.lower
    if style is None:
        style = rng.choice(_MIXED_STYLES)
    if where.atoms and style is Style.LOW:
        return rng.choice(where.atoms)
    lower, upper = point(where.lower), point(where.upper)
    if lower > upper:
        raise NoValueError("the range is empty")
    if where.integer:
        return sp.Integer(_whole_number(lower, upper, rng, style, spread))
    stretch = rng.randint(1, spread) ** 2
    if math.isfinite(lower) and math.isfinite(upper):
        share = sp.Rational(rng.randint(*_SHARES[style]), 97 * stretch)
        if style is Style.HIGH:
            share = 1 - share
        return where.lower + (where.upper - where.lower) * share
    step = sp.Rational(rng.randint(*_STEPS[style]), 101)
    step *= sp.Integer(stretch) ** (style.value or rng.choice((-1, 1)))
    if math.isfinite(lower):
        return where.lower + step
    if math.isfinite(upper):
        return where.upper - step
    signs = (1, -1) if spread > 1 else (1,)
    return (step - sp.Rational(3, 2)) * rng.choice(signs)


def _whole_number(
    lower: Number, upper: Number, rng: random.Random, style: Style, spread: int
) -> int:
    if math.isfinite(lower) and math.isfinite(upper):
        least, most = int(lower.context.ceil(lower)), int(upper)
        between = rng.randint(least, max(least, most))
        return {Style.LOW: least, Style.MIDDLE: between, Style.HIGH: most}[style]
    steps = {Style.LOW: (0, 1), Style.MIDDLE: (3, 5 * spread), Style.HIGH: (6, 8 * spread)}
    step = rng.randint(*steps[style])
    if math.isfinite(lower):
        return int(lower) + step
    if math.isfinite(upper):
        return int(upper) - step
    return step - 3
