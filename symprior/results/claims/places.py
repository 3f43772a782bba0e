"""Where two formulas may part: on, beside and between the points at which either changes its ways.

Seeded points miss a window of width 1e-6 or a kink at 1e20, so these points are solved for. Each
lies in the domain, so that a difference there is a refutation. They need not be all that matter, so
agreement at them is no proof.
"""

import random
from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise, product, zip_longest

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain, sample_size
from symprior.core.nodes import free
from symprior.core.parts import alternatives
from symprior.core.ranges import Range
from symprior.core.signs import ZERO
from symprior.core.symbols import is_index, is_indexed
from symprior.evaluation.points.draws import Values, admits, drawn_for, with_numbers
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.results.claims.levels import jumps_near, levels_of
from symprior.results.claims.zeros import grid_over, zeros
from symprior.special.certified import NoValueError, Number

_BASES = 5  # points of the other symbols, from which one symbol is moved
_MOST_LEVELS = 40
_MOST_CORNERS = 16
_MOST_REDRAWS = 8  # along one line
_WITNESSES = 12  # seeded, in each part
_SWEEP = 60  # whole numbers from the end of a range
_SMALL_WHOLES = 1000  # combinations
_VAST = [S(10) ** k for k in (20, 40, 100)]
_DIGITS = 60  # to which cuts are told apart
_FURTHEST = 1e300  # a cut from 1, as a ratio


def landmarks(expr: Basic, domain: Domain, conditions: Boolean = S.true) -> Iterator[Values]:
    """Points of the domain at and around each kink, jump, pole, branch point and bump of expr."""
    everywhere = [q for q in levels_of(sp.Tuple(expr, conditions)) if domain.signs(q) & ZERO]
    solved: set[Hashable] = set()
    seeded = islice(probes(domain, expr, conditions), _BASES)
    for base in chain(seeded, islice(corners(expr, domain, conditions), _BASES)):
        levels = [q for q in (*jumps_near(expr, base), *everywhere) if free(q) <= set(base)]
        lines = []
        for x in base:
            if _is_of_sample(x, domain) or domain[x].is_point:
                continue
            others = {s: value for s, value in base.items() if s != x}
            own = [level for level in levels if x in free(level)]
            own = [with_numbers(level, others) for level in own[:_MOST_LEVELS]]
            ends = [with_numbers(end, others) for end in (domain[x].lower, domain[x].upper)]
            key = (x, *own, *ends)
            if key not in solved:
                solved.add(key)
                lines.append(_along(x, own, base, expr, domain, conditions))
        in_turn = chain.from_iterable(zip_longest(*lines))
        yield from (values for values in in_turn if values is not None)


def corners(
    expr: Basic, domain: Domain, conditions: Boolean = S.true, scale: int = 10**9
) -> Iterator[Values]:
    """Points with every symbol at or near an end of its range, as xy > 1 may need."""
    symbols = drawn_for(domain, expr, conditions)
    if len(symbols) < 2 or any(_is_of_sample(x, domain) for x in symbols):
        return
    rng = random.Random(0)
    if 2 ** len(symbols) <= _MOST_CORNERS:
        choices = list(product((1, -1), repeat=len(symbols)))
    else:
        choices = [tuple(rng.choice((1, -1)) for _ in symbols) for _ in range(_MOST_CORNERS)]
    for sides in choices:
        values: Values = {}
        for x, side in zip(symbols, sides, strict=True):
            values[x] = with_numbers(_near_end(domain[x], side, scale, rng), values)
        if admits(domain, values, conditions):
            yield values


def _near_end(where: Range, side: int, scale: int, rng: random.Random) -> Expr:
    """Near the upper end if `side` is 1, and near the lower if it is -1."""
    if side > 0:
        end, other, is_closed = where.upper, where.lower, where.upper_closed
    else:
        end, other, is_closed = where.lower, where.upper, where.lower_closed
    if is_closed:
        return end
    large = S(rng.randint(20, 40)) if where.integer else S(rng.randint(20, 90)) * scale / 11
    if where.is_line:
        return side * large
    if end.is_infinite:
        return other + side * large
    if where.length.is_infinite:
        return end - side / large
    return end - side * where.length / large


def outskirts(expr: Basic, domain: Domain, conditions: Boolean = S.true) -> Iterator[Values]:
    """Every small combination of whole numbers, and each real symbol at vast and tiny scales."""
    base = next(probes(domain, expr, conditions), None)
    if base is None or any(_is_of_sample(x, domain) for x in base):
        return
    wholes = [x for x in base if domain[x].integer and domain[x].lower.is_Integer]
    count = int(_SMALL_WHOLES ** (1 / len(wholes))) if wholes else 0
    moves = [
        {x: domain[x].lower + step for x, step in zip(wholes, steps, strict=True)}
        for steps in product(range(count), repeat=len(wholes))
    ]
    reals = [x for x in base if not domain[x].integer]
    for x, size, sign in product(reals, _VAST, (1, -1)):
        moves += [{x: sign * size}, {x: sign / size}]
    yield from (base | move for move in moves if admits(domain, base | move, conditions))


def witnesses(condition: Boolean, expr: Basic, domain: Domain) -> Iterator[Values]:
    """A few points for the symbols of expr in each part of the domain where the condition holds."""
    for case in alternatives(condition):
        part = domain.assuming(case)
        seeded = list(islice(probes(part, expr, case), _WITNESSES))
        if seeded:
            yield from seeded
            yield from landmarks(sp.Tuple(expr, case), part, case)
        else:  # it may hold only at points that no range can state, such as a² = 2
            around = landmarks(sp.Tuple(expr, case), domain)
            yield from (values for values in around if admits(domain, values, case))


def _is_of_sample(x: Symbol, domain: Domain) -> bool:
    """An observation or a statistic, which cannot be moved alone."""
    return is_indexed(x) or x in domain.definitions


# Moving one symbol.


def _along(
    x: Symbol, levels: list[Expr], base: Values, expr: Basic, domain: Domain, conditions: Boolean
) -> Iterator[Values]:
    """The base with x moved to each stop, and the other symbols drawn again if they must follow."""
    has_sample = any(isinstance(value, tuple) for value in base.values())
    size = sample_size(domain)
    if has_sample and size is not None and x in free(size):
        return
    is_coupled = _is_coupled(x, domain)
    kept = {s: base[s] for s in domain.ancestors(x) if s in base}
    redraws = _MOST_REDRAWS
    for stop in dict.fromkeys(_stops(x, domain[x], levels, base)):
        values = {**base, x: stop}
        if admits(domain, values, conditions):
            if not (has_sample and is_coupled):  # `admits` sees only the first observation
                yield values
        elif is_coupled and redraws and admits(domain, {**kept, x: stop}):
            redraws -= 1
            yield from islice(probes(domain, expr, conditions, given={**kept, x: stop}), 1)


def _is_coupled(x: Symbol, domain: Domain) -> bool:
    """Whether the values that another symbol may take depend on x."""
    bounds_another = any(x in r.symbols for s, r in domain.ranges.items() if not is_index(s))
    return bounds_another or any(free(fact) > {x} for fact, _ in domain.facts)


def _stops(x: Symbol, where: Range, levels: list[Expr], base: Values) -> list[Expr]:
    """The values to try for x, from the zeros of the levels and the ends of its range."""
    numbers = {s: value for s, value in base.items() if isinstance(value, sp.Number)}
    grid = grid_over(where.substitute(numbers))
    cuts = [zero for level in levels for zero in zeros(level, x, base, grid)]
    ends = [with_numbers(end, base) for end in (where.lower, where.upper) if not end.is_infinite]
    point = Point(base, _DIGITS)
    stops = []
    if cuts:
        stops = _around([*cuts, *ends], point)
    if where.integer:
        return _whole_stops(stops, ends, point)
    return stops


def _around(cuts: list[Expr], point: Point) -> list[Expr]:
    """A point between each two cuts, the cuts, and points just beside and well beyond them."""
    by_value = {}
    for cut in cuts:
        with suppress(NoValueError):
            value = point(cut)
            if value == 0 or 1 / _FURTHEST < abs(value) < _FURTHEST:
                by_value[value] = cut
    ordered = sorted(by_value)
    if not ordered:
        return []
    lowest, highest = ordered[0], ordered[-1]
    edges = [lowest - abs(lowest) - 1, *ordered, highest + abs(highest) + 1]
    middles = [_simple_between(a, b) for a, b in pairwise(edges)]
    beside = []
    for a, b in pairwise(edges):
        step = min(b - a, 1) / 1000
        beside += [_simple_between(a, a + step), _simple_between(b - step, b)]
    return [*middles, *(by_value[value] for value in ordered), *beside]


def _simple_between(low: Number, high: Number) -> Expr:
    """A short decimal near the middle, so that a counterexample is easy to read."""
    if not low < high:
        return S.Zero
    ctx = low.context
    exponent = int(ctx.floor(ctx.log10((high - low) / 4)))
    return int(ctx.nint((low + high) / 2 / ctx.mpf(10) ** exponent)) * S(10) ** exponent


def _whole_stops(stops: list[Expr], ends: list[Expr], point: Point) -> list[Expr]:
    """The whole numbers on either side of each stop, and a sweep from an end."""
    near = [int(point.ctx.floor(point(stop))) + step for stop in stops for step in (0, 1)]
    start = int(point(ends[0])) if ends else 0
    sweep = [start + way * k for k in range(_SWEEP) for way in (1, -1)]
    return [sp.Integer(k) for k in (*near, *sweep)]
