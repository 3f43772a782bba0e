"""The signs that an expression can take on a domain.

A set of signs is a bit mask. Every answer is sound: it holds each sign that occurs, and may hold
more. A sum is decided one symbol at a time: its range is mapped onto u > 0 (x = a + u, or
x = (a + bu)/(1 + u)), and the coefficients of the polynomial in u are decided in turn. Any other
subexpression, such as exp(-r), is treated as one more symbol with the range that it must lie in.
"""

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Expr, S

from symprior.core.expressions import bare, coefficients, multiply_out, size, split
from symprior.core.nodes import Aggregate, DataSum, Numeral, Shown, free
from symprior.core.ranges import Range
from symprior.special.additions import BetaRegularized, Phi, ZetaDerivative

if TYPE_CHECKING:
    from symprior.core.domain import Domain

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7

_POSITIVE_WITH_ARGUMENTS = (sp.gamma, sp.beta, sp.uppergamma, sp.lowergamma, BetaRegularized)

_ODD = (sp.sinh, sp.tanh, sp.atan, sp.asin, sp.asinh, sp.atanh, sp.erf, sp.erfinv, sp.sign)
_RIGHT_ANGLE = sp.pi / 2
_IMAGES = {
    sp.exp: Range(S.Zero),
    sp.Abs: Range(S.Zero, lower_closed=True),
    sp.cosh: Range(S.One, lower_closed=True),
    sp.acosh: Range(S.Zero, lower_closed=True),
    **dict.fromkeys((sp.sin, sp.cos, sp.sign), Range(-S.One, S.One, False, True, True)),
    **dict.fromkeys((sp.tanh, sp.erf), Range(-S.One, S.One)),
    sp.erfc: Range(S.Zero, S(2)),
    Phi: Range(S.Zero, S.One),
    BetaRegularized: Range(S.Zero, S.One, False, True, True),
    sp.atan: Range(-_RIGHT_ANGLE, _RIGHT_ANGLE),
    sp.asin: Range(-_RIGHT_ANGLE, _RIGHT_ANGLE, False, True, True),
    sp.acos: Range(S.Zero, sp.pi, False, True, True),
}
_UNDOING: dict[Any, Callable[[Expr], Expr]] = {
    sp.asin: sp.sin, sp.acos: sp.cos, sp.tan: sp.atan, sp.atanh: sp.tanh, sp.asinh: sp.sinh,
    sp.acosh: sp.cosh, sp.erfinv: sp.erf,
}  # fmt: skip


def image_of(function: Any) -> Range:
    """The values that a function can take."""
    return _IMAGES.get(function) or Range()


def negated(signs: int) -> int:
    return (signs & ZERO) | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def times(a: int, b: int) -> int:
    return (b if a & POSITIVE else 0) | (negated(b) if a & NEGATIVE else 0) | (a & ZERO)


def plus(a: int, b: int) -> int:
    if ZERO in (a, b):
        return b if a == ZERO else a
    either = (a | b) & NONZERO
    return ANY if either == NONZERO else either | (a & b & ZERO)


def signs_of(expr: Expr, domain: "Domain") -> int:
    """Use `Domain.signs`, which remembers the answers and applies the known facts."""
    signs = domain.signs
    if expr.is_Number:
        return ANY if expr is S.NaN else ZERO if expr == 0 else POSITIVE if expr > 0 else NEGATIVE
    if expr.is_NumberSymbol or isinstance(expr, Numeral):
        return POSITIVE
    if expr.is_Symbol:
        return _polynomial([S.Zero, S.One], domain[expr], domain)
    if expr.is_Mul:
        return reduce(times, map(signs, expr.args))
    if expr.is_Pow:
        base = signs(expr.base)
        if not base & NEGATIVE or (expr.exp.is_Integer and expr.exp.is_odd):
            return base if signs(expr.exp) & POSITIVE else base & NONZERO or ANY
        if expr.exp.is_Rational:  # an even power, or a root that is taken to be real
            return POSITIVE | (base & ZERO if expr.exp > 0 else 0)
        return ANY
    found = _sum(expr, domain) if expr.is_Add else _function(expr, domain)
    if found not in (NEGATIVE, ZERO, POSITIVE) and expr.is_number:
        return found & _evaluated(expr)
    return found


def _evaluated(number: Expr) -> int:
    value = number.evalf(15, maxn=400) if number.is_number else number
    known = value.is_Float and value._prec > 30 and value != 0
    return (POSITIVE if value > 0 else NEGATIVE) if known else ANY


def _function(expr: Expr, domain: "Domain") -> int:
    signs, kind, args = domain.signs, expr.func, expr.args
    if kind in (sp.exp, sp.cosh, sp.erfc, sp.besselk, sp.binomial, sp.factorial, Phi):
        # Binomials and factorials arise from mass functions, whose arguments are in range.
        counted = {sp.binomial: args[0] - args[-1], sp.factorial: args[0]}.get(kind, S.One)
        return POSITIVE if signs(counted + 1) == POSITIVE else ANY
    if kind in _ODD:
        return signs(args[0])
    if kind in _POSITIVE_WITH_ARGUMENTS:
        if all(not signs(a) & NEGATIVE for a in args):
            vanishing = kind in (sp.lowergamma, BetaRegularized)
            return signs(args[-1]) if vanishing else POSITIVE
        return ANY
    if kind is sp.log:
        return signs(args[0] - 1)
    if kind is sp.Abs:
        return POSITIVE | signs(args[0]) & ZERO
    if kind is sp.besseli and signs(args[0] + 1) == POSITIVE == signs(args[1]):
        return POSITIVE
    if kind is sp.polygamma and args[0].is_Integer and args[0] > 0 and signs(args[1]) == POSITIVE:
        return POSITIVE if args[0] % 2 else NEGATIVE
    if kind in (sp.zeta, ZetaDerivative) and signs(args[kind is ZetaDerivative] - 1) == POSITIVE:
        return NEGATIVE if kind is ZetaDerivative and args[0] % 2 else POSITIVE
    if kind in (sp.sin, sp.cos):
        return _sine(args[0] + (sp.pi / 2 if kind is sp.cos else 0), domain)
    if kind is sp.tan:
        return times(signs(sp.sin(args[0])), signs(sp.cos(args[0])) & NONZERO)
    if kind is sp.floor:
        return _floor(args[0], domain)
    if kind is sp.ceiling:
        return negated(_floor(-args[0], domain))
    if kind in (sp.acos, sp.acosh):
        return POSITIVE | signs(args[0] - 1) & ZERO
    if kind in (sp.Max, sp.Min):
        pick = max if kind is sp.Max else min
        each = [[s for s in (NEGATIVE, ZERO, POSITIVE) if s & signs(a)] for a in args]
        return sum(reduce(lambda a, b: list({pick(i, j) for i in a for j in b}), each))
    if kind is sp.Piecewise:
        return reduce(int.__or__, (signs(value) for value, _ in args))
    if isinstance(expr, DataSum):
        return int(expr.terms.signs)
    if isinstance(expr, Aggregate):
        inner = signs(args[0])
        return ANY if inner & NEGATIVE else inner
    if isinstance(expr, Shown):
        return signs(expr.body)
    if isinstance(expr, sp.Integral | sp.Sum):
        inside = domain.with_ranges({x: Range(a, b) for x, a, b in expr.limits})
        return POSITIVE if inside.signs(expr.function) == POSITIVE else ANY
    return ANY


def _floor(z: Expr, domain: "Domain") -> int:
    from_zero, from_one = domain.signs(z), domain.signs(z - 1)
    found = from_zero & NEGATIVE
    if from_zero & NONNEGATIVE and from_one & NEGATIVE:
        found |= ZERO
    if from_one & NONNEGATIVE:
        found |= POSITIVE
    return found


def _sine(angle: Expr, domain: "Domain") -> int:
    for k in range(-4, 5):
        after, before = domain.signs(angle - k * sp.pi), domain.signs((k + 1) * sp.pi - angle)
        if not (after | before) & NEGATIVE:
            return (NEGATIVE if k % 2 else POSITIVE) | (after | before) & ZERO
    return ANY


def _sum(expr: Expr, domain: "Domain") -> int:
    found = reduce(plus, map(domain.signs, expr.args))
    if found in (NEGATIVE, POSITIVE) or size(expr) > 400 or domain.changes_sign(expr):
        return found
    if not free(expr) and (plain := _evaluated(expr)) != ANY:
        return plain
    if (plainer := of_argument(expr, domain)) is not None:
        return found & domain.signs(plainer)
    top, bottom = bare(expr).as_numer_denom()
    if not bottom.is_Number:
        return found & times(domain.signs(top), domain.signs(bottom) & NONZERO)
    flat = multiply_out(expr)
    if not flat.is_Add:
        return domain.signs(flat)
    for method in (_by_elimination, _by_comparison, _by_factors):
        found &= method(flat, domain)
        if found & NONZERO != NONZERO:
            break
    return found


def of_argument(expr: Expr, domain: "Domain") -> Expr | None:
    """For c·f(z) + d with a monotone f and numbers c and d, the z - z₀ that has the same sign."""
    varying = [term for term in sp.Add.make_args(expr) if free(term)]
    if len(varying) != 1:
        return None
    scale, call = split(varying[0], *free(expr))
    is_root = call.is_Pow and call.exp == S.Half
    if call.func not in _UNDOING and not is_root:
        return None
    z, level, way = call.args[0], (varying[0] - expr) / scale, sp.sign(scale)
    if is_root:
        return way * (z - level**2) if domain.nonnegative(level) else None
    if isinstance(call, sp.tan) and not domain.positive(_RIGHT_ANGLE**2 - z**2):
        return None
    where = image_of(call.func)
    if not where.lower.is_infinite and domain.positive(where.lower - level):
        return way
    if not where.upper.is_infinite and domain.positive(level - where.upper):
        return -way
    way *= -1 if isinstance(call, sp.acos) else 1
    return way * (z - _UNDOING[call.func](level))


def _by_elimination(expr: Expr, domain: "Domain") -> int:
    factors = (f for term in expr.args for f in sp.Mul.make_args(term) if free(f))
    bases = dict.fromkeys(f.base if f.is_Pow and f.exp.is_Integer else f for f in factors)
    others = [b for b in bases if not b.is_Symbol]
    if len(others) > 4 or (others and len(expr.args) > 16):
        return ANY  # each would double the work, and they are seldom independent enough to tell
    held = frozenset().union(*map(free, others), *(domain.ancestors(s) for s in free(expr)))
    symbols = [s for s in bases if s.is_Symbol and s not in held]
    # A bounded symbol first: the coefficients that it leaves are the simpler ones.
    symbols.sort(key=lambda s: domain[s].is_line)
    for x in (symbols or others)[:1]:
        polynomial = coefficients(expr, x)
        if polynomial is not None:
            ranges = [domain[x]] if x.is_Symbol else _enclosures(x, domain)
            found = ANY
            for where in ranges:
                found &= (
                    _polynomial(polynomial, where, domain) if found & NONZERO == NONZERO else ANY
                )
            if isinstance(x, sp.Max | sp.Min):
                found &= reduce(int.__or__, (domain.signs(expr.xreplace({x: a})) for a in x.args))
            return found
    return ANY


def _enclosures(expr: Expr, domain: "Domain") -> list[Range]:
    """Ranges that each hold every value of expr."""
    if isinstance(expr, sp.Max):
        return [Range(a, S.Infinity, lower_closed=True) for a in expr.args]
    if isinstance(expr, sp.Min):
        return [Range(S.NegativeInfinity, a, upper_closed=True) for a in expr.args]
    if expr.func in (sp.sin, sp.cos, sp.cosh):  # it is at an end only where its slope is zero
        slope = expr.fdiff()
        return [_IMAGES[expr.func] if domain.signs(slope) & ZERO else _IMAGES[expr.func].interior]
    if expr.func in _IMAGES and expr.func not in (sp.exp, sp.Abs, sp.acosh):
        return [_IMAGES[expr.func]]
    z = expr.args[-1]
    if isinstance(expr, sp.polygamma) and expr.args[0] == 1 and domain.positive(z):
        return [Range(1 / z + 1 / (2 * z**2), 1 / z + 1 / z**2)]
    return [_by_size(expr, domain), *_tangents(expr, domain)]


def _tangents(expr: Expr, domain: "Domain") -> list[Range]:
    """e^z ≥ 1 + z, and 1 - 1/z ≤ log z ≤ z - 1."""
    z = expr.args[-1]
    if not isinstance(expr, sp.exp | sp.log) or not z.is_polynomial() or size(z) > 6:
        return []
    if isinstance(expr, sp.exp):
        return [Range(1 + z, lower_closed=bool(domain.signs(z) & ZERO))]
    touching = bool(domain.signs(z - 1) & ZERO)
    return [Range(1 - 1 / z, z - 1, lower_closed=touching, upper_closed=touching)]


def _by_size(expr: Expr, domain: "Domain") -> Range:
    signs = domain.signs(expr)
    base, exponent = expr.as_base_exp()
    if not signs & NEGATIVE and exponent != 1:
        above = times(domain.signs(base - 1), domain.signs(exponent))
        reached = bool(above & ZERO)
        if not above & NEGATIVE:
            return Range(S.One, lower_closed=reached)
        if not above & POSITIVE:
            return Range(S.Zero, S.One, lower_closed=bool(signs & ZERO), upper_closed=reached)
    lower = S.NegativeInfinity if signs & NEGATIVE else S.Zero
    upper = S.Infinity if signs & POSITIVE else S.Zero
    return Range(lower, upper, lower_closed=bool(signs & ZERO), upper_closed=bool(signs & ZERO))


def _polynomial(terms: list[Expr], where: Range, domain: "Domain") -> int:
    """The signs of Σ terms[k] x^k for x in a range."""
    degree, found = len(terms) - 1, ANY
    if not where.is_line:
        u, a, b = sp.Dummy("u"), where.lower, where.upper
        if a.is_infinite or b.is_infinite:
            top, bottom = (b - u if a.is_infinite else a + u), S.One
            ends = [where.upper_closed if a.is_infinite else where.lower_closed, False]
        else:
            top, bottom, ends = a + b * u, 1 + u, [where.lower_closed, where.upper_closed]
        mapped = sp.Add(*(c * top**k * bottom ** (degree - k) for k, c in enumerate(terms)))
        each = [domain.signs(c) for c in coefficients(mapped, u) or [S.NaN]]
        each += [ZERO] * (degree + 1 - len(each))
        found = reduce(plus, each) | (each[0] if ends[0] else 0) | (each[-1] if ends[1] else 0)
    if found & NONZERO == NONZERO and degree:
        if degree == 2:
            leading = domain.signs(terms[2])
            if leading in (NEGATIVE, POSITIVE):
                least = domain.signs(multiply_out(4 * terms[0] * terms[2] - terms[1] ** 2))
                return times(leading, plus(NONNEGATIVE, least))
        if all(c == 0 for c in terms[1::2]):
            return _polynomial(terms[::2], Range(S.Zero, lower_closed=True), domain)
    return found if degree else domain.signs(terms[0])


def _by_comparison(expr: Expr, domain: "Domain") -> int:
    """Compare through a monotone function: log a - log b, e^a - e^b, √a - b."""
    terms = [t.as_coeff_Mul() for t in expr.args]
    if all(isinstance(t, sp.log) and abs(c.p) * c.q < 20 for c, t in terms):
        common = sp.ilcm(1, *(c.q for c, _ in terms))
        return domain.signs(sp.Mul(*(t.args[0] ** (c * common) for c, t in terms)) - 1)
    rising = sp.Add(*(t for t in expr.args if not domain.signs(t) & NEGATIVE))
    falling = rising - expr
    if domain.signs(falling) & NEGATIVE:
        return ANY
    roots = [f for t in expr.args for f in sp.Mul.make_args(t) if f.is_Pow and f.exp == S.Half]
    alone = [side for side in (rising, falling) if not side.is_Add]
    if roots and all(any(r in sp.Mul.make_args(side) for side in alone) for r in roots):
        return domain.signs(multiply_out(rising**2 - falling**2))
    if len(alone) == 2 and domain.signs(rising) == domain.signs(falling) == POSITIVE:
        pairs = [f.as_base_exp() for f in sp.Mul.make_args(rising / falling)]
        if any(free(e) for _, e in pairs) and all(domain.signs(b) == POSITIVE for b, _ in pairs):
            return domain.signs(sp.factor_terms(sp.Add(*(e * sp.log(b) for b, e in pairs))))
    return ANY


def _by_factors(expr: Expr, domain: "Domain") -> int:
    if (
        not free(expr)
        or size(expr) > 80
        or all(len(free(t)) <= 1 and size(t) <= 3 and not t.is_Pow for t in expr.args)
    ):
        return ANY
    plain = not expr.has(sp.Function) and all(
        p.exp.is_Integer and p.exp < 13 for p in expr.atoms(sp.Pow)
    )
    factored = sp.factor(expr) if plain else sp.factor_terms(expr)
    return ANY if factored.as_coeff_Mul()[1].is_Add else domain.signs(factored)
