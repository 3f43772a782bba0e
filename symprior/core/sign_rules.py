"""The signs that an expression can take on a domain.

Every answer is sound: it holds each sign that occurs, and may hold more. A product or a power has
the signs that its parts give it, and a call those that its record gives it. A sum whose terms
differ in sign is put over one denominator and multiplied out. Then it is tried

    by elimination   as a polynomial in one symbol, whose range is mapped onto u > 0 by x = a + u
                     or x = (a + bu)/(1 + u). The coefficients in u are decided in turn, and if
                     they agree, that is its sign. Any other subexpression, such as exp(-r), is
                     treated as one more symbol, with a range that it must lie in.
    by comparison    of its positive terms with the others, through squares or logarithms.
    by its factors.

The limits below only bound the work. Past one, the answer holds more signs.
"""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import Protocol

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import bare, build
from symprior.core.nodes import (
    Abbreviation,
    Aggregate,
    DataSum,
    Numeral,
    Over,
    ProductOver,
    Shown,
    SumOver,
    free,
)
from symprior.core.parts import coefficients, multiply_out, size, split
from symprior.core.ranges import Range, image_of
from symprior.core.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    SINGLE,
    ZERO,
    is_mixed,
    negated,
    plus,
    times,
)
from symprior.special.record import FALLING, LINE, Record
from symprior.special.table import RECORDS, kinds, record_of

_LONGEST_SUM = 400  # by `size`, as are the next two
_LONGEST_FACTORED = 80
_LONGEST_TANGENT = 6
_HIGHEST_FACTORED = 12  # degree
_HIGHEST_WEIGHT = 19  # of a logarithm that is turned into a power
_MOST_GENERATORS = 4  # that are not symbols
_MOST_TERMS = 16  # of a sum with any such generator
_HALF_TURNS = range(-4, 5)  # in which an angle is sought
_TRUSTED_BITS = 30  # of a number whose sign is read off its value

_UNDONE = kinds(lambda record: record.is_undone)
# These are at an end of their image only where their slope is zero.
_TURNING = kinds(
    lambda record: (
        record.domain == LINE
        and (record.image.lower_closed or record.image.upper_closed)
        and not record.has_kinks
    )
)
_BOUNDED = kinds(lambda record: len(record.image.ends) == 2)


class Knowledge(Protocol):
    """What the rules ask of a domain."""

    def __getitem__(self, x: Symbol) -> Range: ...
    def ancestors(self, x: Symbol) -> frozenset[Symbol]: ...
    def with_ranges(self, ranges: Mapping[Symbol, Range]) -> "Knowledge": ...
    def signs(self, expr: Expr) -> int: ...
    def positive(self, expr: Expr) -> bool: ...
    def nonnegative(self, expr: Expr) -> bool: ...
    def changes_sign(self, total: Expr) -> bool: ...


def signs_of(expr: Expr, domain: Knowledge) -> int:
    """Use `Domain.signs`, which remembers the answers and applies the known facts."""
    if expr.is_Number:
        return _number(expr)
    if expr.is_NumberSymbol or isinstance(expr, Numeral):
        return POSITIVE
    if expr.is_Symbol:
        return _polynomial([S.Zero, S.One], domain[expr], domain)
    if expr.is_Mul:
        return reduce(times, map(domain.signs, expr.args))
    if expr.is_Pow:
        return _power(expr.base, expr.exp, domain)
    signs = _sum(expr, domain) if expr.is_Add else _node(expr, domain)
    if signs not in SINGLE and expr.is_number:
        return signs & _by_value(expr)
    return signs


def _number(number: Expr) -> int:
    if number is S.NaN:
        return ANY
    if number == 0:
        return ZERO
    return POSITIVE if number > 0 else NEGATIVE


def _by_value(constant: Expr) -> int:
    if not constant.is_number:
        return ANY
    value = constant.evalf(15, maxn=400)
    if value.is_Float and value._prec > _TRUSTED_BITS and value != 0:
        return _number(value)
    return ANY


def _power(base: Expr, exponent: Expr, domain: Knowledge) -> int:
    signs = domain.signs(base)
    if not signs & NEGATIVE or (exponent.is_Integer and exponent.is_odd):
        if domain.signs(exponent) & POSITIVE:
            return signs
        return signs & NONZERO or ANY
    if not exponent.is_Rational:
        return ANY
    # An even power, or a root that is taken to be real.
    if exponent > 0:
        return POSITIVE | (signs & ZERO)
    return POSITIVE


def _node(expr: Expr, domain: Knowledge) -> int:
    kind = expr.func
    if kind is sp.floor:
        return _floor(expr.args[0], domain)
    if kind is sp.ceiling:
        return negated(_floor(-expr.args[0], domain))
    if kind in (sp.Max, sp.Min):
        return _extreme(expr, domain)
    if record := record_of(kind):
        return _call(record, expr.args, domain)
    if kind is sp.Piecewise:
        return reduce(or_, (domain.signs(value) for value, _ in expr.args))
    if isinstance(expr, DataSum):
        return int(expr.terms.signs)
    if isinstance(expr, Aggregate):
        signs = domain.signs(expr.body)
        if signs & NEGATIVE:
            return ANY
        return signs
    if isinstance(expr, Over):
        return _over(expr, domain)
    if isinstance(expr, Abbreviation):
        return expr.signs
    if isinstance(expr, Shown):
        return domain.signs(expr.body)
    if isinstance(expr, sp.Integral | sp.Sum):
        inside = domain.with_ranges({x: Range(a, b) for x, a, b in expr.limits})
        if inside.positive(expr.function):
            return POSITIVE
        return ANY
    return ANY


def _over(node: Over, domain: Knowledge) -> int:
    """A restriction may leave no term at all."""
    signs = domain.signs(node.body)
    may_be_empty = node.restriction != S.true
    if isinstance(node, SumOver):
        signs = plus(signs, signs)
        return signs | ZERO if may_be_empty else signs
    if isinstance(node, ProductOver):
        return ANY if signs & NEGATIVE else signs | POSITIVE
    return ANY if may_be_empty else signs


def _call(record: Record, args: tuple[Expr, ...], domain: Knowledge) -> int:
    if record.phase is not None:
        return _sine(args[0] + record.phase, domain)
    rule = record.sign_of(*args)
    if rule is None:
        return ANY
    if not all(map(domain.positive, rule.if_positive)):
        return ANY
    if not all(map(domain.nonnegative, rule.if_nonnegative)):
        return ANY
    signs = domain.signs(rule.like)
    if rule.zero_with is not None:
        signs |= domain.signs(rule.zero_with) & ZERO
    return signs


def _floor(z: Expr, domain: Knowledge) -> int:
    from_zero = domain.signs(z)
    from_one = domain.signs(z - 1)
    signs = from_zero & NEGATIVE
    if from_zero & NONNEGATIVE and from_one & NEGATIVE:
        signs |= ZERO
    if from_one & NONNEGATIVE:
        signs |= POSITIVE
    return signs


def _extreme(call: Expr, domain: Knowledge) -> int:
    """The sign of the largest is the largest of the signs."""
    pick = max if call.func is sp.Max else min
    each = [{s for s in SINGLE if s & domain.signs(a)} for a in call.args]
    return sum(reduce(lambda a, b: {pick(i, j) for i in a for j in b}, each))


def _sine(angle: Expr, domain: Knowledge) -> int:
    for k in _HALF_TURNS:
        margins = domain.signs(angle - k * sp.pi) | domain.signs((k + 1) * sp.pi - angle)
        if not margins & NEGATIVE:
            sign = NEGATIVE if k % 2 else POSITIVE
            return sign | (margins & ZERO)
    return ANY


def _sum(expr: Expr, domain: Knowledge) -> int:
    signs = reduce(plus, map(domain.signs, expr.args))
    if signs in (NEGATIVE, POSITIVE) or size(expr) > _LONGEST_SUM or domain.changes_sign(expr):
        return signs
    if not free(expr) and (evaluated := _by_value(expr)) != ANY:
        return evaluated
    if (plainer := of_argument(expr, domain)) is not None:
        return signs & domain.signs(plainer)
    top, bottom = bare(expr).as_numer_denom()
    if not bottom.is_Number:
        return signs & times(domain.signs(top), domain.signs(bottom) & NONZERO)
    flat = multiply_out(expr)
    if not flat.is_Add:
        return domain.signs(flat)
    for method in (_by_elimination, _by_comparison, _by_factors):
        signs &= method(flat, domain)
        if not is_mixed(signs):
            break
    return signs


def of_argument(expr: Expr, domain: Knowledge) -> Expr | None:
    """For c·f(z) + d with a monotone f and numbers c and d, the ±(z - z₀) with the same sign."""
    varying = [term for term in sp.Add.make_args(expr) if free(term)]
    if len(varying) != 1:
        return None
    scale, call = split(varying[0], *free(expr))
    is_root = call.is_Pow and call.exp == S.Half
    if call.func not in _UNDONE and not is_root:
        return None
    level = (varying[0] - expr) / scale
    if is_root:
        if not domain.nonnegative(level):
            return None
        return sp.sign(scale) * (call.base - level**2)
    gap = _undone(call, level, domain)
    if gap is None:
        return None
    return sp.sign(scale) * gap


def _undone(call: Expr, level: Expr, domain: Knowledge) -> Expr | None:
    """An expression without the function that has the sign of call - level."""
    record = RECORDS[call.func]
    (z,) = call.args
    if record.period is not None and not domain.positive((record.period / 2) ** 2 - z**2):
        return None  # it may be off its principal branch
    image = record.image
    if not image.lower.is_infinite and domain.positive(image.lower - level):
        return S.One
    if not image.upper.is_infinite and domain.positive(level - image.upper):
        return S.NegativeOne
    gap = z - record.inverse(build, level)
    if record.direction == FALLING:
        return -gap
    return gap


def _by_elimination(total: Expr, domain: Knowledge) -> int:
    x = _to_eliminate(total, domain)
    if x is None:
        return ANY
    polynomial = coefficients(total, x)
    if polynomial is None:
        return ANY
    signs = ANY
    for where in _enclosures(x, domain):
        if is_mixed(signs):
            signs &= _polynomial(polynomial, where, domain)
    if isinstance(x, sp.Max | sp.Min):
        signs &= reduce(or_, (domain.signs(total.xreplace({x: a})) for a in x.args))
    return signs


def _to_eliminate(total: Expr, domain: Knowledge) -> Expr | None:
    """A symbol on which nothing else in the sum depends, or else another of its generators."""
    factors = (f for term in total.args for f in sp.Mul.make_args(term) if free(f))
    bases = dict.fromkeys(f.base if f.is_Pow and f.exp.is_Integer else f for f in factors)
    others = [b for b in bases if not b.is_Symbol]
    if len(others) > _MOST_GENERATORS or (others and len(total.args) > _MOST_TERMS):
        return None  # each would double the work, and they are seldom independent enough to tell
    held = frozenset().union(*map(free, others), *(domain.ancestors(s) for s in free(total)))
    symbols = [s for s in bases if s.is_Symbol and s not in held]
    # A bounded symbol first: the coefficients that it leaves are the simpler ones.
    symbols.sort(key=lambda s: domain[s].is_line)
    return next(iter(symbols + others), None)


def _enclosures(expr: Expr, domain: Knowledge) -> list[Range]:
    """Ranges that each hold every value of expr."""
    if expr.is_Symbol:
        return [domain[expr]]
    if isinstance(expr, sp.Max):
        return [Range(a, S.Infinity, lower_closed=True) for a in expr.args]
    if isinstance(expr, sp.Min):
        return [Range(S.NegativeInfinity, a, upper_closed=True) for a in expr.args]
    if expr.func in _TURNING and not domain.signs(expr.fdiff()) & ZERO:
        return [image_of(expr.func).interior]
    if expr.func in _TURNING or expr.func in _BOUNDED:
        return [image_of(expr.func)]
    record = record_of(expr.func)
    if record and record.enclosure:
        enclosure = record.enclosure(*expr.args)
        if enclosure and domain.positive(expr.args[-1]):
            return [Range.of(enclosure)]
    return [_by_size(expr, domain), *_tangents(expr, domain)]


def _tangents(expr: Expr, domain: Knowledge) -> list[Range]:
    """e^z ≥ 1 + z, and 1 - 1/z ≤ log z ≤ z - 1."""
    if not isinstance(expr, sp.exp | sp.log):
        return []
    z = expr.args[-1]
    if not z.is_polynomial() or size(z) > _LONGEST_TANGENT:
        return []
    if isinstance(expr, sp.exp):
        return [Range(1 + z, lower_closed=bool(domain.signs(z) & ZERO))]
    touching = bool(domain.signs(z - 1) & ZERO)
    return [Range(1 - 1 / z, z - 1, lower_closed=touching, upper_closed=touching)]


def _by_size(expr: Expr, domain: Knowledge) -> Range:
    """Its side of 0 and, for a power, its side of 1."""
    signs = domain.signs(expr)
    reaches_zero = bool(signs & ZERO)
    base, exponent = expr.as_base_exp()
    if not signs & NEGATIVE and exponent != 1:
        from_one = times(domain.signs(base - 1), domain.signs(exponent))
        reaches_one = bool(from_one & ZERO)
        if not from_one & NEGATIVE:
            return Range(S.One, lower_closed=reaches_one)
        if not from_one & POSITIVE:
            return Range(S.Zero, S.One, lower_closed=reaches_zero, upper_closed=reaches_one)
    lower = S.NegativeInfinity if signs & NEGATIVE else S.Zero
    upper = S.Infinity if signs & POSITIVE else S.Zero
    return Range(lower, upper, lower_closed=reaches_zero, upper_closed=reaches_zero)


def _polynomial(terms: list[Expr], where: Range, domain: Knowledge) -> int:
    """The signs of Σ terms[k] x^k for x in a range."""
    degree = len(terms) - 1
    if degree == 0:
        return domain.signs(terms[0])
    signs = ANY if where.is_line else _on_positives(terms, where, domain)
    if not is_mixed(signs):
        return signs
    if degree == 2 and domain.signs(terms[2]) in (NEGATIVE, POSITIVE):
        c, b, a = terms  # 4a (ax² + bx + c) = (2ax + b)² + 4ac - b²
        least = domain.signs(multiply_out(4 * c * a - b**2))
        return times(domain.signs(a), plus(NONNEGATIVE, least))
    if all(c == 0 for c in terms[1::2]):
        return _polynomial(terms[::2], Range(S.Zero, lower_closed=True), domain)
    return signs


def _on_positives(terms: list[Expr], where: Range, domain: Knowledge) -> int:
    """From the coefficients in u, once x = top/bottom has mapped u > 0 onto the range."""
    u = sp.Dummy("u")
    if where.lower.is_infinite:
        top, bottom = where.upper - u, S.One
        holds_first, holds_last = where.upper_closed, False
    elif where.upper.is_infinite:
        top, bottom = where.lower + u, S.One
        holds_first, holds_last = where.lower_closed, False
    else:
        top, bottom = where.lower + where.upper * u, 1 + u
        holds_first, holds_last = where.lower_closed, where.upper_closed
    degree = len(terms) - 1
    mapped = sp.Add(*(c * top**k * bottom ** (degree - k) for k, c in enumerate(terms)))
    each = [domain.signs(c) for c in coefficients(mapped, u) or [S.NaN]]
    each += [ZERO] * (degree + 1 - len(each))
    signs = reduce(plus, each)
    if holds_first:  # u = 0
        signs |= each[0]
    if holds_last:  # u = ∞
        signs |= each[-1]
    return signs


def _by_comparison(total: Expr, domain: Knowledge) -> int:
    """Compare through a monotone function: log a - log b, e^a - e^b, √a - b."""
    terms = [t.as_coeff_Mul() for t in total.args]
    if all(isinstance(t, sp.log) and abs(c.p) * c.q <= _HIGHEST_WEIGHT for c, t in terms):
        common = sp.ilcm(1, *(c.q for c, _ in terms))
        return domain.signs(sp.Mul(*(t.args[0] ** (c * common) for c, t in terms)) - 1)
    added = sp.Add(*filter(domain.nonnegative, total.args))
    taken = added - total
    if not domain.nonnegative(taken):
        return ANY
    roots = [f for t in total.args for f in sp.Mul.make_args(t) if f.is_Pow and f.exp == S.Half]
    alone = [side for side in (added, taken) if not side.is_Add]
    if roots and all(any(r in sp.Mul.make_args(side) for side in alone) for r in roots):
        return domain.signs(multiply_out(added**2 - taken**2))
    if len(alone) == 2 and domain.positive(added) and domain.positive(taken):
        pairs = [f.as_base_exp() for f in sp.Mul.make_args(added / taken)]
        if any(free(e) for _, e in pairs) and all(domain.positive(b) for b, _ in pairs):
            return domain.signs(sp.factor_terms(sp.Add(*(e * sp.log(b) for b, e in pairs))))
    return ANY


def _by_factors(total: Expr, domain: Knowledge) -> int:
    if not free(total) or size(total) > _LONGEST_FACTORED or all(map(_is_slight, total.args)):
        return ANY
    is_rational = not total.has(sp.Function) and all(
        p.exp.is_Integer and p.exp <= _HIGHEST_FACTORED for p in total.atoms(sp.Pow)
    )
    factored = sp.factor(total) if is_rational else sp.factor_terms(total)
    _, product = factored.as_coeff_Mul()
    if product.is_Add:
        return ANY
    return domain.signs(factored)


def _is_slight(term: Expr) -> bool:
    """Whether it is like 3 or 2x. A sum of such terms has no factors."""
    return len(free(term)) <= 1 and size(term) <= 3 and not term.is_Pow
