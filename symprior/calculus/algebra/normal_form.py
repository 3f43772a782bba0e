"""The normal form that every rule starts from: a product of powers of irreducible bases.

Powers and logarithms are split only over factors that are positive on the domain, so the form has
the same value as the expression, and does not depend on how that was spelt.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.polys.rings import PolyElement, PolyRing

from symprior.core.domain import Domain, per_domain
from symprior.core.expressions import bare, build, by_definition, multiply_out, power, rewrite
from symprior.core.nodes import Node, Numeral, Shown, free
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE
from symprior.special.record import Opened
from symprior.special.table import opened

_EXPANDED = 12  # the highest power of a sum that is multiplied out
AS_GAMMAS = opened(Opened.ALWAYS)  # the functions that it writes in Γ and ψ


@dataclass(frozen=True)
class Powers:
    """number · Π base^exponent. An exponential has the base e."""

    number: Expr = S.One
    exponents: dict[Expr, Expr] = field(default_factory=dict)

    @staticmethod
    def of(number: Expr, pairs: Iterable[tuple[Expr, Expr]]) -> "Powers":
        """A base that comes more than once has its exponents added."""
        return reduce(Powers.__mul__, (Powers(S.One, {b: e}) for b, e in pairs), Powers(number))

    def __mul__(self, other: "Powers") -> "Powers":
        merged = dict(self.exponents)
        for base, exponent in other.exponents.items():
            merged[base] = merged.get(base, S.Zero) + exponent
        return Powers(self.number * other.number, {b: e for b, e in merged.items() if e != 0})

    def scaled(self, by: Expr) -> "Powers":
        """The bases alone, with every exponent multiplied."""
        return Powers(S.One, {b: multiply_out(e * by) for b, e in self.exponents.items()})

    @property
    def expr(self) -> Expr:
        return sp.Mul(self.number, *(power(b, e) for b, e in self.exponents.items()))


@per_domain
def powers(expr: Expr, domain: Domain) -> Powers:
    found = _powers(expr, domain)
    return found if found.number != 0 else Powers(S.Zero)


def normal(expr: Expr, domain: Domain) -> Expr:
    return powers(expr, domain).expr


def flat(expr: Expr, domain: Domain) -> Expr:
    """The normal form of an exponent or an argument: a sum of products."""
    if expr.is_Atom:
        return bare(expr)
    return sp.Add(*(multiply_out(normal(t, domain)) for t in sp.Add.make_args(multiply_out(expr))))


def _primes(number: Expr) -> dict[Expr, Expr]:
    """Numbers that arise from formulas have small factors. Those from data are best left whole."""
    factors = (
        sp.factorrat(abs(number)) if max(abs(number.p), number.q) < 10**9 else {abs(number): 1}
    )
    if any(p > 31 or not sp.S(p).is_Integer for p in factors):
        return {abs(number): S.One}
    return {sp.Integer(p): sp.Integer(k) for p, k in factors.items()}


def _atom(base: Expr) -> Powers:
    return Powers(S.One, {base: S.One})


def _powers(expr: Expr, domain: Domain) -> Powers:
    if expr.is_Number or isinstance(expr, Numeral):
        return Powers(bare(expr))
    if expr.is_Mul:
        product = Powers()
        for factor in expr.args:
            product *= powers(factor, domain)
        for base in [b for b in product.exponents if b.is_Mul]:  # √(-log y)/log y is -1/√(-log y)
            if (whole := product.exponents.get(-base, S.Half)).is_Integer:
                product *= Powers(S.NegativeOne**whole, {base: whole, -base: -whole})
        return _reflected(product, domain) if expr.has(sp.gamma) else product
    if expr.is_Add:
        return _factor_sum([powers(term, domain) for term in expr.args], domain)
    if isinstance(expr, sp.exp):
        return _exponential(flat(expr.args[0], domain), domain)
    if expr.is_Pow:
        return _raise(powers(expr.base, domain), flat(expr.exp, domain), domain)
    if isinstance(expr, Shown):
        return powers(expr.body, domain)
    if not expr.args or isinstance(expr, Node | sp.Integral | sp.Sum):
        return _atom(expr)
    if expr.func in AS_GAMMAS:
        return powers(by_definition(expr), domain)
    if isinstance(expr, sp.log):
        split = _logarithm(powers(expr.args[0], domain), domain)
        return _atom(expr) if split == expr else powers(split, domain)
    if isinstance(expr, sp.Abs):
        inner = powers(expr.args[0], domain)
        sizes = ((_magnitude(b, domain), e) for b, e in inner.exponents.items())
        return Powers.of(abs(inner.number), sizes)
    resolved = resolve_kink(expr, domain)
    if resolved == expr and not isinstance(expr, sp.Piecewise):
        resolved = build(expr.func, *(flat(a, domain) for a in expr.args))
    return _atom(expr) if resolved == expr else powers(resolved, domain)


def _reflected(product: Powers, domain: Domain) -> Powers:
    """Γ(1/4) Γ(3/4) is π√2."""
    calls = [
        b
        for b, e in product.exponents.items()
        if isinstance(b, sp.gamma) and b.args[0].is_Rational and b.args[0].q in (3, 4, 6)
    ]
    for first, second in combinations(calls, 2):
        (p,), (q,), times = first.args, second.args, product.exponents[first]
        if (p + q).is_Integer and p + q > 0 and times == product.exponents[second] in (1, -1):
            value = sp.pi / sp.sin(sp.pi * p) * sp.rf(1 - p, p + q - 1)
            return (
                product
                * Powers(S.One, {first: -times, second: -times})
                * powers(value**times, domain)
            )
    return product


def gamma(z: Expr) -> Expr:
    return build(sp.gamma, z)


def _magnitude(base: Expr, domain: Domain) -> Expr:
    return base if domain.nonnegative(base) else build(sp.Abs, base)


def _positive_part(product: Powers, domain: Domain) -> tuple[Powers, Expr]:
    """The factors that cannot be negative, and the product of the rest."""
    known, rest = Powers(S.One, _primes(product.number)), sp.sign(product.number)
    for base, exponent in product.exponents.items():
        if domain.nonnegative(base) or exponent.is_even or not exponent.is_Integer:
            even = exponent.is_even and exponent.is_Integer
            known *= Powers(S.One, {_magnitude(base, domain) if even else base: exponent})
        else:
            rest *= base**exponent
    return known, rest


def _raise(product: Powers, exponent: Expr, domain: Domain) -> Powers:
    if product.number == 0 or not product.number.is_Rational:
        return Powers(S.Zero) if domain.positive(exponent) else _atom(power(product.expr, exponent))
    if exponent.is_Integer and (abs(exponent) <= 150 or abs(product.number) == 1):
        return settled(Powers(product.number**exponent) * product.scaled(exponent))
    known, rest = _positive_part(product, domain)
    raised = known.scaled(exponent) * Powers(S.One, {rest: exponent} if rest != 1 else {})
    if any(e.has(sp.log) for e in raised.exponents.values()) and S.Exp1 in raised.exponents:
        others = {b: e for b, e in raised.exponents.items() if b is not S.Exp1}
        raised = Powers(S.One, others) * _exponential(raised.exponents[S.Exp1], domain)
    return settled(raised)


def settled(product: Powers) -> Powers:
    """Small whole powers of numbers go into the number, and |x|² becomes x²."""
    result = Powers(product.number)
    for base, exponent in product.exponents.items():
        if base.is_Rational and exponent.is_Rational and abs(exponent) <= 150:
            whole = sp.floor(exponent)
            result *= Powers(base**whole, {base: exponent - whole})
        elif isinstance(base, sp.Abs) and exponent.is_Integer and exponent.is_even:
            result *= Powers(S.One, {base.args[0]: exponent})
        else:
            result *= Powers(S.One, {base: exponent})
    return result


def _exponential(argument: Expr, domain: Domain) -> Powers:
    product = Powers()
    for term in sp.Add.make_args(argument):
        logs = [f for f in sp.Mul.make_args(term) if f.has(sp.log)]
        if len(logs) == 1 and isinstance(logs[0], sp.log):
            product *= _raise(powers(logs[0].args[0], domain), term / logs[0], domain)
        else:
            product *= Powers(S.One, {S.Exp1: term})
    return product


def _logarithm(product: Powers, domain: Domain) -> Expr:
    if not product.number.is_Rational or product.number == 0:
        return sp.log(product.expr)
    known, rest = _positive_part(product, domain)
    return sp.Add(sp.log(rest), *(e * sp.log(b) for b, e in known.exponents.items()))


def resolve_kink(expr: Any, domain: Domain) -> Any:
    """|x|, sign, max, min or a piecewise formula, with the cases that cannot occur dropped."""
    if isinstance(expr, sp.Abs | sp.sign):
        signs = domain.signs(expr.args[0])
        way = {POSITIVE: 1, NEGATIVE: -1}.get(
            signs & NONZERO if isinstance(expr, sp.Abs) else signs
        )
        return way * (expr.args[0] if isinstance(expr, sp.Abs) else S.One) if way else expr
    if isinstance(expr, sp.floor | sp.ceiling) and domain.is_integer(expr.args[0]):
        return expr.args[0]
    if isinstance(expr, sp.Max | sp.Min):
        way, kept = (1 if isinstance(expr, sp.Max) else -1), list(expr.args)
        for a in expr.args:
            if any(b is not a and domain.nonnegative(way * (b - a)) for b in kept):
                kept.remove(a)
        return expr.func(*kept) if len(kept) < len(expr.args) else expr
    if isinstance(expr, sp.Piecewise):
        comparisons = frozenset().union(*(test.atoms(sp.Rel) for _, test in expr.args))
        known = {c: S(truth) for c in comparisons if (truth := domain.truth(c)) is not None}
        if known:
            return sp.Piecewise(*((value, test.xreplace(known)) for value, test in expr.args))
    return expr


def opened_angles(expr: Expr) -> Expr:
    """cos(x - μ) becomes cos x cos μ + sin x sin μ."""
    return expr.replace(
        lambda e: isinstance(e, sp.sin | sp.cos),
        lambda e: sp.expand_trig(e.func(sp.expand(e.args[0]))),
    )


def without_kinks(expr: Expr, domain: Domain) -> Expr:
    return rewrite(expr, lambda node: resolve_kink(node, domain))


def _parts(product: Powers) -> dict[tuple[Expr, Expr], Expr]:
    """base^(2a + 1) as {(base, a): 2, (base, 1): 1}."""
    found = {}
    for base, exponent in product.exponents.items():
        for term in sp.Add.make_args(exponent):
            count, unit = term.as_coeff_Mul()
            found[base, unit] = count
    return found


def _factor_sum(terms: list[Powers], domain: Domain) -> Powers:
    terms = [settled(t) for t in terms if t.number != 0]
    if len(terms) < 2:
        return terms[0] if terms else Powers(S.Zero)
    if not all(t.number.is_Rational for t in terms):
        return _atom(sp.Add(*(t.expr for t in terms)))
    rows = [_parts(t) for t in terms]
    keys = dict.fromkeys(key for row in rows for key in row)
    least = {key: min(row.get(key, S.Zero) for row in rows) for key in keys}
    common = Powers()
    for (base, unit), count in least.items():
        common *= Powers(S.One, {base: count * unit})
    inverse = common.scaled(S.NegativeOne)
    terms = [settled(t * inverse) for t in terms]
    if any(_expandable(t) for t in terms):
        return settled(
            common * _factor_sum(merged_terms(p for t in terms for p in _expand(t, domain)), domain)
        )
    if len(merged := merged_terms(terms)) < len(terms):
        return settled(common * _factor_sum(merged, domain))
    return settled(common * _factor_polynomial(terms, domain))


def merged_terms(terms: Iterable[Powers]) -> list[Powers]:
    found: dict[frozenset[Any], Powers] = {}
    for term in terms:
        key = frozenset(term.exponents.items())
        found[key] = (
            Powers(term.number + found[key].number, term.exponents) if key in found else term
        )
    return list(found.values())


def _expandable(term: Powers) -> Expr | None:
    return next(
        (
            b
            for b, e in term.exponents.items()
            if b.is_Add and 1 <= e.as_coeff_Add()[0] <= _EXPANDED
        ),
        None,
    )


def _expand(term: Powers, domain: Domain) -> list[Powers]:
    done, waiting = [], [term]
    while waiting:
        following = []
        for item in waiting:
            if (base := _expandable(item)) is None:
                done.append(item)
            else:
                rest = item * Powers(S.One, {base: S.NegativeOne})
                following += [settled(rest * powers(part, domain)) for part in base.args]
        waiting = merged_terms(following)
    return done


def _coarse(key: tuple[Expr, Expr], count: Expr) -> tuple[tuple[Expr, Expr], Expr]:
    """e^0.03 is a generator of its own: as a cube of e^0.01, it would split 1 + e^0.03."""
    base, unit = key
    fine = count.q > 4 and unit == 1 and base.is_number
    return ((base, count), S.One) if fine else (key, count)


def _factor_polynomial(terms: list[Powers], domain: Domain) -> Powers:
    rows = [dict(_coarse(*part) for part in _parts(t).items()) for t in terms]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    steps = [sp.ilcm(1, *(row[key].q for row in rows if key in row)) for key in keys]
    polynomial = _ring(len(keys)).from_dict({
        tuple(int(row.get(key, 0) * step) for key,
            step in zip(keys, steps, strict=True)): term.number
        for row, term in zip(rows, terms, strict=True)
    })  # fmt: skip
    number, factors = _factors(polynomial)
    product = Powers(sp.Rational(number.numerator, number.denominator))
    for factor, times in factors:
        monomials = []
        for degrees, coefficient in factor.terms():
            monomial = Powers(sp.Integer(int(coefficient)))
            for (base, unit), step, degree in zip(keys, steps, degrees, strict=True):
                monomial *= Powers(S.One, {base: sp.Rational(degree, step) * unit})
            monomials.append(monomial.expr)
        unit = _unit(monomials)
        base, product = sp.Add(*(m / unit for m in monomials)), product * Powers(unit**times)
        if not base.is_Add:
            product *= _raise(powers(base, domain), sp.Integer(times), domain)
            continue
        if base.could_extract_minus_sign():
            base, product = -base, product * Powers(S.NegativeOne**times)
        if domain.signs(base) & NONZERO == NEGATIVE:
            base, product = -base, product * Powers(S.NegativeOne**times)
        product *= Powers(S.One, {base: sp.Integer(times)})
    return product


def _unit(monomials: list[Expr]) -> Expr:
    """The divisor for whole coefficients that decimals made long: 200x - 381 is x - 1.905."""
    parts = [m.as_coeff_Mul() for m in monomials]
    least = min(abs(c) for c, _ in parts)
    if least < 100:
        return S.One
    parts.sort(key=lambda part: (not free(part[1]), part[1] == 1, sp.default_sort_key(part[1])))
    decimal = [abs(c) for c, m in parts if m != 1 and 10**60 % c == 0]
    return decimal[0] if decimal else abs(parts[0][0]) if least > 10**9 else S.One


@lru_cache(maxsize=100)
def _ring(count: int) -> PolyRing:
    return PolyRing([f"g{k}" for k in range(count)], sp.QQ)


@lru_cache(maxsize=20_000)
def _factors(polynomial: PolyElement) -> tuple[Any, list[tuple[PolyElement, int]]]:
    """As `factor_list`, but quick where some generator has degree one, and never very slow."""
    number, polynomial = polynomial.primitive()
    degrees = polynomial.degrees()
    if polynomial.is_ground:
        return number * polynomial.LC, []
    if max(degrees) > 40 or len(polynomial) > 400:
        return number, [(polynomial, 1)]
    if 1 in degrees:
        low, high = (polynomial.coeff_wrt(degrees.index(1), k) for k in (0, 1))
        if len(low) < 2 or len(high) < 2 or (shared := low.gcd(high)).is_ground:
            return number, [(polynomial, 1)]
        parts = [_factors(shared), _factors(polynomial.quo(shared))]
        return number * parts[0][0] * parts[1][0], parts[0][1] + parts[1][1]
    if len(polynomial) > 120:
        return number, [(polynomial, 1)]
    scale, factors = polynomial.factor_list()
    for factor, times in factors:
        scale *= factor.primitive()[0] ** times
    return number * scale, [(factor.primitive()[1], times) for factor, times in factors]


def with_binomials(pairs: Iterable[tuple[Expr, Expr]]) -> list[tuple[Expr, Expr]]:
    """(1 - r)(1 + r) becomes 1 - r²."""
    groups: dict[Any, list[Expr]] = {}
    for base, exponent in pairs:
        groups.setdefault((free(base), exponent, base.is_Add or base), []).append(base)
    found = []
    for (_, exponent, _), bases in groups.items():
        for count in range(min(len(bases), 4), 1, -1):
            for chosen in combinations(bases, count):
                product = multiply_out(multiply_out(sp.Mul(*chosen)))  # √s √s leaves a sum
                if len(product.args) == 2 and set(chosen) <= set(bases):
                    content = sp.Integer(product.primitive()[0].p)
                    bases = [product / content, *(b for b in bases if b not in chosen)]
                    found += [(content, exponent)] * (content != 1)
        found += [(base, exponent) for base in bases]
    return found


def separate(product: Powers, variables: Collection[Symbol]) -> tuple[Powers, Powers]:
    """The part that is free of the variables, and the rest."""
    constant, varying = {}, {}
    for base, exponent in product.exponents.items():
        if not free(base).isdisjoint(variables):
            varying[base] = exponent
            continue
        fixed = sp.Add(*(t for t in sp.Add.make_args(exponent) if free(t).isdisjoint(variables)))
        constant[base], varying[base] = fixed, exponent - fixed
    return Powers(product.number) * Powers(S.One, constant), Powers() * Powers(S.One, varying)


def constant_and_kernel(product: Powers, variables: Collection[Symbol]) -> tuple[Powers, Powers]:
    """As `separate` for a positive product, but a minus sign stays in the kernel, as in -1/t."""
    constant, kernel = separate(product, variables)
    sign = Powers(S.NegativeOne if constant.number < 0 else S.One)
    return constant * sign, kernel * sign
