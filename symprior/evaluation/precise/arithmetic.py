"""The rules for numbers, symbols, sums, products, powers and functions in mpmath.

Each rule works out how many bits it has lost:

    a sum        log₂ (its largest term / its value)
    f(x)         log₂|x| times the `growth` in its record, as exp(x) loses as many bits as x has;
                 or the leading zeros of x ∓ 1, where f is steep there; or those of f, near a zero

If too few are left, it takes a form that does not cancel (expm1, log1p, the other tail of Φ), or
goes to the finer point. No precision can show that a value is exactly 0, so that stops at a
ceiling, and what is still all rounding there is taken for 0.
"""

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import chain

import sympy as sp
from mpmath.libmp import fnan, to_rational
from sympy import Basic, Expr, Symbol

from symprior.core.cones import has_free_direction
from symprior.core.nodes import (
    Aggregate,
    DataSum,
    Factors,
    Largest,
    Median,
    MostTies,
    Numeral,
    Overlap,
    Product,
    Raised,
    Series,
    Shown,
    Smallest,
    Total,
    bound,
)
from symprior.core.parts import is_open
from symprior.core.symbols import Index, Indexed
from symprior.evaluation.precise.base import (
    BITS_PER_DIGIT,
    SLACK,
    BasePoint,
    Offset,
    Rule,
    log2_size,
)
from symprior.special.additions import Phi
from symprior.special.certified import MOST_BITS, NoValueError, Number, TooLargeError
from symprior.special.record import ODD, Record
from symprior.special.table import RECORDS, SHIFTED_GAMMAS, record_of

_CHEAP_CEILING = 4000  # bits, for a formula in exp and log
_COSTLY_CEILING = 500
_VAST = 1e5  # bits of a term, beyond which no precision would show what is left of a sum
_CONSTANTS = {
    sp.pi: "pi",
    sp.E: "e",
    sp.EulerGamma: "euler",
    sp.Catalan: "catalan",
    sp.oo: "inf",
    -sp.oo: "ninf",
}


class LogGamma(Factors):
    """log|Γ(z)|."""


@lru_cache(maxsize=20_000)
def _ceiling(expr: Basic) -> int:
    """The most bits worth spending to tell this expression from zero."""
    if is_open(expr) or expr.has(DataSum):
        return 0
    if all(call.func in (sp.exp, sp.log, sp.Abs) for call in expr.atoms(sp.Function, LogGamma)):
        return _CHEAP_CEILING
    return _COSTLY_CEILING


def _extremity(point: BasePoint) -> float:
    """How far from 1 the given values are, in bits: cancellation can go that much deeper."""
    given = []
    for x, value in point.values.items():
        if isinstance(value, Offset):
            given.append(value.offset)
        elif not isinstance(value, Basic) or value.is_Number:
            given.append(point(x))
    own = max((abs(log2_size(v)) for v in given if v and point.ctx.isfinite(v)), default=0)
    if point.parent is None:
        return own
    return max(own, _extremity(point.parent))


def _can_refine(point: BasePoint, expr: Expr) -> bool:
    ceiling = _ceiling(expr)
    if not ceiling:
        return False
    return point.bits < min(ceiling + 4 * point.digits + 5 * _extremity(point), 8 * ceiling)


def _refined(point: BasePoint, expr: Expr) -> Number:
    return point.ctx.mpf(point.finer(expr))


def _symbol(point: BasePoint, x: Symbol) -> Number:
    value = point.raw(x)
    if isinstance(value, Offset):
        return (point.parent or point)(value.anchor) + value.offset
    if isinstance(value, tuple):
        value = value[0]
    if isinstance(value, Basic):
        return point(value)
    return point.ctx.mpf(value)


def _sum(point: BasePoint, expr: Expr) -> Number:
    terms = [point(term) for term in expr.args]
    total = terms[0] + terms[1] if len(terms) == 2 else point.ctx.fsum(terms)
    largest = max(map(log2_size, terms))
    if largest - log2_size(total) > SLACK:
        return _cancelling_sum(point, expr, total, largest)
    return total


def _cancelling_sum(point: BasePoint, expr: Expr, total: Number, largest: float) -> Number:
    if not total and _exactly(point, expr) == 0:  # as 1 - y is at y = 1
        return total
    pair = _exponential_minus_one(expr)
    if pair is not None:
        factor, exponent = pair
        return point(factor) * point.ctx.expm1(point(exponent))
    tails = by_small_tails(point, expr)
    if tails is not None:
        return point(tails)
    lost = largest - log2_size(total)
    if _ceiling(expr):
        trusted: float = point.bits - SLACK
    else:  # an integral has only the digits asked for
        trusted = point.digits * 3.0
        point.root.cancelled = max(point.root.cancelled, min(lost, point.bits) / BITS_PER_DIGIT)
    if point.bits - lost >= point.needed_bits:
        return total
    if _can_refine(point, expr):
        total = _refined(point, expr)
    elif lost >= trusted:
        total = point.ctx.zero
    if not total and largest > _VAST:
        raise TooLargeError("overflow")
    return total


def _exactly(point: BasePoint, expr: object) -> Fraction | None:
    """The value of sums and products of rational numbers. Anything else has none."""
    if isinstance(expr, Symbol):
        return _exactly(point, point.raw(expr))
    if isinstance(expr, int | sp.Rational):
        return Fraction(expr.numerator, expr.denominator)
    if not isinstance(expr, sp.Add | sp.Mul):
        return None
    parts = []
    for argument in expr.args:
        part = _exactly(point, argument)
        if part is None:
            return None
        parts.append(part)
    return Fraction(sum(parts) if expr.is_Add else math.prod(parts))


@lru_cache(maxsize=10_000)
def _exponential_minus_one(expr: Expr) -> tuple[Expr, Expr] | None:
    """(c, z) if expr is c(exp(z) - 1)."""
    if not expr.is_Add or len(expr.args) != 2:
        return None
    constant, rest = expr.as_coeff_Add()
    if not constant:
        return None
    term = -rest / constant
    if isinstance(term, sp.exp):
        return -constant, term.args[0]
    if term.is_Pow and (not term.exp.is_Integer or isinstance(term.base - 1, sp.exp)):
        return -constant, _log_of_power(term)
    return None


def _log_of_power(power: Expr) -> Expr:
    return Factors(power.exp, sp.log(power.base, evaluate=False))


def by_small_tails(point: BasePoint, total: Expr) -> Expr | None:
    """The sum with each Φ(z) near 1 as 1 - Φ(-z), so that the ones cancel exactly."""
    terms = []
    has_changed = False
    for term in total.args:
        weight, call = term.as_coeff_Mul()
        record = record_of(call.func)
        if record and record.as_phi:
            constant, scale, slope = record.as_phi
            z = slope * call.args[0]
            if point(z) > 1:
                constant += scale
                scale = -scale
                z = -z
            if constant and point(z) < -1:
                term = weight * constant + weight * scale * Phi(z)
                has_changed = True
        terms.append(term)
    if has_changed:
        return sp.Add(*terms)
    return None


def product(point: BasePoint, expr: Expr) -> Number:
    value = point(expr.args[0])
    for factor in expr.args[1:]:
        value *= point(factor)
    if value._mpf_ == fnan and _outweighs_logarithms(point, expr):
        return point.ctx.zero
    return value


def _outweighs_logarithms(point: BasePoint, product: Expr) -> bool:
    """Whether 0 · ∞ is of the form uᵃ (log u)ᵇ at u = 0, with a > 0, so that its limit is 0."""
    factors = [_base_and_exponent(factor) for factor in product.args]
    zeros = {base for base, exponent in factors if not point(base) and point(exponent) > 0}
    for base, _ in factors:
        if point.ctx.isfinite(point(base)):
            continue
        if not isinstance(base, sp.log):
            return False
        for inner, _ in map(_base_and_exponent, sp.Mul.make_args(base.args[0])):
            if inner not in zeros and not (point(inner) and point.ctx.isfinite(point(inner))):
                return False
    return bool(zeros)


def _base_and_exponent(factor: Expr) -> tuple[Expr, Expr]:
    if factor.is_Pow and factor.exp.is_Number:
        return factor.base, factor.exp
    return factor, sp.S.One


def _power(point: BasePoint, expr: Expr) -> Number:
    if _is_at_pole(point, expr.base) and point(expr.exp) < 0:
        return point.ctx.zero  # 1/Γ has zeros there
    base, exponent = point(expr.base), point(expr.exp)
    if log2_size(exponent) > SLACK and base > 0:
        return point(sp.exp(_log_of_power(expr), evaluate=False))
    return base**exponent


def _logarithm(point: BasePoint, expr: Expr) -> Number:
    inner = expr.args[0]
    if _is_at_pole(point, inner):
        return point.ctx.inf
    value = point.ctx.ln(point(inner))
    if type(value) is point.ctx.mpf and log2_size(value) < -SLACK:
        return point.ctx.log1p(point(inner - 1))
    return value


def _is_at_pole(point: BasePoint, call: Expr) -> bool:
    if not isinstance(call, SHIFTED_GAMMAS):
        return False
    argument = point(call.args[0])
    return bool(argument <= RECORDS[call.func].first_pole and point.ctx.isint(argument))


def _piecewise(point: BasePoint, expr: Expr) -> Number:
    for value, test in expr.args:
        if point.holds(test):
            return point(value)
    return point.ctx.nan


def _aggregate(point: BasePoint, expr: Aggregate) -> Number:
    observed = bound(expr)
    if not observed:
        return _of_equal_terms(expr, point(expr.body), point(expr.size))
    rows = zip(*map(point.raw, observed), strict=True)
    points = [point.at(dict(zip(observed, row, strict=True))) for row in rows]
    if isinstance(expr, Overlap):
        return point.ctx.mpf(overlap_at(expr, points))
    values = [each(expr.body) for each in points]
    if isinstance(expr, MostTies):
        return point.ctx.mpf(max(Counter(values).values()))
    if isinstance(expr, Median):
        values.sort()
        return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
    joins = {Total: point.ctx.fsum, Product: point.ctx.fprod, Largest: max, Smallest: min}
    return joins[type(expr)](values)


def overlap_at(node: Overlap, points: Iterable[BasePoint]) -> int:
    """Each point is one observation. Its numbers have been rounded, so near ties count as ties."""
    points = iter(points)
    first = next(points)
    rows = (
        tuple(Fraction(*to_rational(point(entry)._mpf_)) for entry in row)
        for point in chain([first], points)
        for test, *row in node.body
        if point.holds(test)
    )
    tolerance = Fraction(1, 10 ** (first.digits - 2))
    return int(not has_free_direction(rows, len(node.body[0]) - 1, tolerance))


def _of_equal_terms(expr: Aggregate, term: Number, size: Number) -> Number:
    if isinstance(expr, Product):
        return term**size
    if isinstance(expr, Total):
        return size * term
    return term


def number_or_call(point: BasePoint, expr: Expr) -> Number:
    """The rule for every node that has none of its own."""
    if expr.is_Integer:
        return point.ctx.mpf(expr.p)
    if expr.is_Rational:
        return point.ctx.mpf(expr.p) / expr.q
    if expr.is_Float:
        return point.ctx.make_mpf(expr._mpf_)
    if expr in _CONSTANTS:
        return +getattr(point.ctx, _CONSTANTS[expr])
    record = record_of(expr.func)
    if record is None:
        raise NoValueError(f"cannot evaluate {expr.func.__name__}")
    return _call(point, record, expr)


def _call(point: BasePoint, record: Record, call: Expr) -> Number:
    """Its value here, or at the finer point if the rounding of its arguments would show."""
    rules = record.mpmath
    args = [point(a) for a in call.args]
    needed = point.needed_bits
    if rules.growth:
        lost = max(map(log2_size, args)) * rules.growth
        if MOST_BITS < lost < math.inf:
            if call.func is sp.exp and args[0] < 0:
                return point.ctx.zero
            raise TooLargeError("overflow")
        if point.bits - lost < needed and lost < MOST_BITS and _ceiling(call):
            return _refined(point, call)
    if rules.is_steep_at_one:
        lost = -log2_size(abs(args[-1]) - 1)
        if point.bits - lost < needed and _can_refine(point, call):
            return _refined(point, call)
    value = rules.value(point.ctx, *args)
    if rules.cancels_at_zeros and type(value) is point.ctx.mpf and args[0]:
        expected: float = 0
        if record.parity == ODD:  # it is as small as a small argument, with nothing lost
            expected = min(0, log2_size(args[0]))
        lost = 2 * abs(log2_size(value) - expected)
        if point.bits - lost < needed - SLACK and _can_refine(point, call):
            return _refined(point, call)
    return value


RULES: dict[type, Rule] = {
    **dict.fromkeys((Symbol, Indexed, Index, sp.Dummy), _symbol),
    **dict.fromkeys((sp.Add, Series), _sum),
    **dict.fromkeys((sp.Mul, Factors), product),
    **dict.fromkeys((Total, Product, Largest, Smallest, Median, MostTies, Overlap), _aggregate),
    sp.Pow: _power,
    sp.log: _logarithm,
    sp.Piecewise: _piecewise,
    Raised: lambda point, expr: point(sp.Pow(*expr.args, evaluate=False)),
    Numeral: lambda point, expr: point(expr.value),
    Shown: lambda point, expr: point(expr.body),
}
