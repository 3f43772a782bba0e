"""Where two formulas may part: on, beside and between the points at which either changes its ways.

Seeded points miss a window of width 1e-6 or a kink at 1e20, so these points are solved for.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations, islice, pairwise, product, zip_longest
from typing import Any

import flint
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.equations.inverses import preimages
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import UndecidedError
from symprior.core.expressions import alternatives, coefficients, is_open, subexpressions
from symprior.core.nodes import Raised, free
from symprior.core.ranges import Range
from symprior.core.signs import ZERO
from symprior.core.symbols import is_index, is_indexed
from symprior.evaluation.balls.evaluator import Balls, UndefinedError, UnsureError
from symprior.evaluation.points.draws import Values, admits, drawn_for, with_numbers
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.special.record import LINE
from symprior.special.table import record_of

_BASES = 5  # points of the other symbols, from which one symbol is moved
_MOST_LEVELS = 40
_MOST_CORNERS = 16
_SWEEP = 60  # whole numbers from the end of a range
_SMALL_WHOLES = 1000  # combinations
_VAST = [S(10) ** k for k in (20, 40, 100)]
_QUARTER_TURNS = (0, 1, -1, 2, -2, 3, 4)
_DISTANCES = [S(3) ** k * 37 / 41 for k in range(-26, 45)]
_SHARES = [*_DISTANCES[:23], *(S(k) / 41 for k in range(1, 41)), 1 - S(10) ** -9]


def landmarks(expr: Basic, domain: Domain, conditions: Any = S.true) -> Iterator[Values]:
    """Points of the domain at and around each kink, jump, pole, branch point and bump of expr."""
    levels = [level for level in _levels(sp.Tuple(expr, conditions)) if domain.signs(level) & ZERO]
    solved: set[Any] = set()
    seeded = islice(probes(domain, expr, conditions), _BASES)
    for base in chain(seeded, islice(corners(expr, domain, conditions), _BASES)):
        lines, jumps = [], _jumps_near(expr, base)
        for x in base:
            if x in domain.definitions or is_indexed(x) or domain[x].is_point:
                continue
            others = {s: v for s, v in base.items() if s != x}
            own = [
                level
                for level in (*jumps, *levels)
                if x in free(level) and free(level) <= set(base)
            ]
            own = [with_numbers(level, others) for level in own[:_MOST_LEVELS]]
            where = domain[x]
            ends = [with_numbers(e, others) for e in (where.lower, where.upper)]
            key = (x, *own, *ends)
            if key not in solved:
                solved.add(key)
                lines.append(_along(x, own, base, expr, domain, conditions))
        yield from (v for v in chain.from_iterable(zip_longest(*lines)) if v is not None)


def corners(
    expr: Basic, domain: Domain, conditions: Any = S.true, scale: int = 10**9
) -> Iterator[Values]:
    """Points with every symbol at or near an end of its range, as xy > 1 may need."""
    symbols = drawn_for(domain, expr, conditions)
    if len(symbols) < 2 or any(is_indexed(x) or x in domain.definitions for x in symbols):
        return
    rng = random.Random(0)
    choices = list(islice(product((1, -1), repeat=len(symbols)), _MOST_CORNERS))
    if 2 ** len(symbols) > _MOST_CORNERS:
        choices = [tuple(rng.choice((1, -1)) for _ in symbols) for _ in choices]
    for sides in choices:
        values: Values = {}
        for x, side in zip(symbols, sides, strict=True):
            values[x] = with_numbers(_near_end(domain[x], side, scale, rng), values)
        if admits(domain, values, conditions):
            yield values


def outskirts(expr: Basic, domain: Domain, conditions: Any = S.true) -> Iterator[Values]:
    """Every small combination of whole numbers, and each real symbol at vast and tiny scales."""
    for base in islice(probes(domain, expr, conditions), 1):
        if any(is_indexed(x) or x in domain.definitions for x in base):
            return
        wholes = [x for x in base if domain[x].integer and domain[x].lower.is_Integer]
        count = int(_SMALL_WHOLES ** (1 / len(wholes))) if wholes else 0
        moves = [
            {x: domain[x].lower + step for x, step in zip(wholes, steps, strict=True)}
            for steps in product(range(count), repeat=len(wholes))
        ]
        for x, size, sign in product(base, _VAST, (1, -1)):
            moves += [] if domain[x].integer else [{x: sign * size}, {x: sign / size}]
        yield from (base | move for move in moves if admits(domain, base | move, conditions))


def _near_end(where: Range, side: int, scale: int, rng: random.Random) -> Expr:
    end, is_closed = (
        (where.upper, where.upper_closed) if side > 0 else (where.lower, where.lower_closed)
    )
    if is_closed:
        return end
    large = S(rng.randint(20, 40)) if where.integer else S(rng.randint(20, 90)) * scale / 11
    if end.is_infinite:
        other = where.lower if side > 0 else where.upper
        return side * large + (0 if other.is_infinite else other)
    return end - side * (1 if where.length.is_infinite else where.length) / large


def witnesses(condition: Any, expr: Basic, domain: Domain) -> Iterator[Values]:
    """A few points for the symbols of expr in each part of the domain where the condition holds."""
    for case in alternatives(condition):
        part = domain.assuming(case)
        some = list(islice(probes(part, expr, case), 12))
        yield from some
        if some:
            yield from landmarks(sp.Tuple(expr, case), part, case)
        else:  # it may hold only at points that no range can state, such as a² = 2
            around = landmarks(sp.Tuple(expr, case), domain)
            yield from (values for values in around if admits(domain, values, case))


def _levels(expr: Basic) -> list[Expr]:
    """The quantities at whose zeros something happens to expr. Kinks and jumps come first."""
    sharp: list[Expr] = []
    smooth: list[Expr] = []
    for node in subexpressions(expr, sp.Function, sp.Pow, Raised, sp.Rel, sp.Max, sp.Min):
        if not free(node) or isinstance(node, sp.Piecewise):
            continue
        first = node.args[0]
        if isinstance(node, sp.Rel | sp.Max | sp.Min):
            sharp += [a - b for a, b in combinations(node.args, 2)]
        elif isinstance(node, sp.Abs | sp.sign):
            sharp.append(first)
        elif isinstance(node, sp.floor | sp.ceiling):
            sharp += [first - k for k in (0, 1, -1, 2, 3)]
        elif isinstance(node, sp.Pow | Raised):
            smooth += [first, node.args[1]]
        else:
            smooth += _smooth_levels(node)
    factors = [f for level in (*sharp, *smooth) for f in sp.Mul.make_args(level)]
    usable = [f for f in factors if free(f) and not is_open(f) and not f.has(sp.oo, -sp.oo)]
    return list(dict.fromkeys(usable))


def _smooth_levels(call: Expr) -> list[Expr]:
    """Those of a function without cases: at its ends, poles, turns and bumps."""
    record = record_of(call.func)
    if record is None:
        return list(call.args)
    z = call.args[0]
    if record.real_between:
        return [z - end for end in (*record.real_between.ends, 1)]
    if rows := record.rows_of_poles(*call.args):
        return [argument - first + k for argument, first in rows for k in (0, 1)]
    if record.period is not None:
        return [z - k * sp.pi / 2 for k in _QUARTER_TURNS]
    if record.direction and record.image != LINE:  # it levels off
        return [z, z + 1] if len(free(z)) <= 2 else []  # bumps are smooth, so these are only a help
    return [*record.singularities(*call.args), *call.args]


def edges_of(expr: Basic) -> list[Expr]:
    """The quantities at whose zeros expr may have a jump, a corner or a cusp."""
    edges: list[Expr] = []
    for node in subexpressions(expr, sp.Function, sp.Pow, sp.Rel, sp.Max, sp.Min):
        first = node.args[0]
        record = record_of(node.func)
        if isinstance(node, sp.Rel | sp.Max | sp.Min):
            edges += [a - b for a, b in combinations(node.args, 2)]
        elif isinstance(node, sp.floor | sp.ceiling):
            edges.append(first - node)
        elif isinstance(node, sp.Abs | sp.sign | sp.Pow):
            edges.append(first)
        elif record and record.real_between:
            edges += [first - end for end in record.real_between.ends]
        elif node.args[1:] and not isinstance(node, sp.Piecewise):  # as γ(1/2, x) at 0
            edges += [node.args[-1], node.args[-1] - 1]
    return edges


def _jumps_near(expr: Basic, base: Values) -> list[Expr]:
    """The levels of the steps on either side of this point, for each floor and ceiling."""
    levels = []
    for call in subexpressions(expr, sp.floor, sp.ceiling):
        with suppress(NoValueError):
            value = Point(base, 30)(call.args[0])
            if abs(value) < 1e25:
                levels += [call.args[0] - int(value) - step for step in (0, 1, -1)]
    return levels


def _along(
    x: Symbol, levels: list[Expr], base: Values, expr: Basic, domain: Domain, conditions: Any
) -> Iterator[Values]:
    """The base with x moved to each stop, and the other symbols drawn again if they must follow."""
    where = domain[x]
    grid = _grid(where.substitute({s: v for s, v in base.items() if isinstance(v, sp.Number)}))
    cuts = [zero for level in levels for zero in _zeros(level, x, base, grid)]
    ends = [with_numbers(e, base) for e in (where.lower, where.upper) if not e.is_infinite]
    stops = _stops([*cuts, *ends], base) if cuts else []
    if where.integer:
        stops = _whole_stops(stops, ends, base)
    is_coupled = any(x in r.symbols for s, r in domain.ranges.items() if not is_index(s))
    is_coupled = is_coupled or any(
        x in free(fact) and free(fact) != {x} for fact, _ in domain.facts
    )
    has_sample = any(isinstance(v, tuple) for v in base.values())
    if has_sample and sample_size(domain) is not None and x in free(sample_size(domain)):
        return
    kept = {s: base[s] for s in domain.ancestors(x) if s in base}
    retries = 8
    for stop in dict.fromkeys(stops):
        values = {**base, x: stop}
        if admits(domain, values, conditions):
            if not (has_sample and is_coupled):  # `admits` sees only the first observation
                yield values
        elif is_coupled and retries and admits(domain, {**kept, x: stop}):
            retries -= 1
            yield from islice(probes(domain, expr, conditions, given={**kept, x: stop}), 1)


def _grid(where: Range) -> list[Expr]:
    """Rising points of the range on all scales, for a scan where no formula gives the zeros."""
    if where.length.is_Rational:
        return [where.lower + where.length * share for share in _SHARES]
    if where.lower.is_Rational:
        return [where.lower + distance for distance in _DISTANCES]
    if where.upper.is_Rational:
        return [where.upper - distance for distance in reversed(_DISTANCES)]
    return [*(-distance for distance in reversed(_DISTANCES)), *_DISTANCES]


def _stops(cuts: list[Expr], base: Values) -> list[Expr]:
    """A point between each two cuts, the cuts, and points just beside and well beyond them."""
    point = Point(base, 60)
    places = {}
    for cut in cuts:
        with suppress(NoValueError):
            if not point(cut) or 1e-300 < abs(point(cut)) < 1e300:
                places[point(cut)] = cut
    ordered = sorted(places)
    if not ordered:
        return []
    edges = [ordered[0] - abs(ordered[0]) - 1, *ordered, ordered[-1] + abs(ordered[-1]) + 1]
    middles = [_simple_between(a, b) for a, b in pairwise(edges)]
    beside = []
    for a, b in pairwise(edges):
        step = min(b - a, 1) / 1000
        beside += [_simple_between(a, a + step), _simple_between(b - step, b)]
    return [*middles, *(places[v] for v in ordered), *beside]


def _simple_between(low: Any, high: Any) -> Expr:
    """A short decimal near the middle, so that a counterexample is easy to read."""
    if not low < high:
        return S.Zero
    ctx = low.context
    exponent = int(ctx.floor(ctx.log10((high - low) / 4)))
    return int(ctx.nint((low + high) / 2 / ctx.mpf(10) ** exponent)) * S(10) ** exponent


def _whole_stops(stops: list[Expr], ends: list[Expr], base: Values) -> list[Expr]:
    point = Point(base, 60)
    near = [int(point.ctx.floor(point(stop))) + step for stop in stops for step in (0, 1)]
    start = int(point(ends[0])) if ends else 0
    sweep = [start + way * k for k in range(_SWEEP) for way in (1, -1)]
    return [sp.Integer(k) for k in (*near, *sweep)]


def _zeros(level: Expr, x: Symbol, base: Values, grid: list[Expr]) -> list[Expr]:
    """Candidates for the zeros of the level and for its turning points, where it may touch 0."""
    found: list[Expr] = []
    with suppress(UndecidedError, ArithmeticError):
        if x in free(level):
            found += _solutions(level, x, base, grid)
        if level.is_polynomial(x) and x in free(slope := derivative(level, x)):
            found += _solutions(slope, x, base, grid)
    return found


def _solutions(level: Expr, x: Symbol, base: Values, grid: list[Expr]) -> list[Expr]:
    terms = coefficients(level, x)
    if terms and len(terms) == 2:
        return [-terms[0] / terms[1]]
    if terms and all(term.is_Rational for term in terms):
        return _polynomial_roots(terms)
    found = None
    with suppress(UndecidedError):
        found = preimages(level, x, S.Zero, Domain())
    return _sign_changes(level, x, base, grid) if found is None else found


def _polynomial_roots(terms: list[Expr]) -> list[Expr]:
    """Exact up to the second degree. Beyond it, rationals that are very near."""
    roots = []
    polynomial = flint.fmpq_poly([flint.fmpq(term.p, term.q) for term in terms])
    for factor, _ in polynomial.numer().factor()[1]:
        c = [sp.Integer(int(k)) for k in factor.coeffs()]
        if len(c) == 2:
            roots.append(-c[0] / c[1])
        elif len(c) == 3 and 0 < c[1] ** 2 - 4 * c[0] * c[2] < 10**18:
            root = sp.sqrt(c[1] ** 2 - 4 * c[0] * c[2])
            roots += [(-c[1] + way * root) / (2 * c[2]) for way in (-1, 1)]
        else:
            with flint.ctx.workprec(150):
                found: Any = factor.complex_roots()
                real = [z.real.mid().fmpq() for z, _ in found if z.imag == 0]
            roots += [sp.Rational(int(r.p), int(r.q)) for r in real]
    return roots


def _sign_changes(level: Expr, x: Symbol, base: Values, grid: list[Expr]) -> list[Expr]:
    def sign(place: Expr) -> int | None:
        try:
            with flint.ctx.workprec(400):
                value = Balls({**base, x: place}, is_zero=is_zero)(level)
        except (UndefinedError, UnsureError):
            return None
        if value != 0:
            return 1 if value > 0 else -1
        return 0 if value == 0 else None

    roots: list[Expr] = []
    for (low, first), (high, second) in pairwise((t, sign(t)) for t in grid):
        if first is None or second is None or first == second or len(roots) == 6:
            continue
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (middle, high) if sign(middle) == first else (low, middle)
        roots.append(high.limit_denominator(10**6) if abs(high) > 1e-3 else high)
    return roots
