"""What is read off an integrand once, before any number goes into it."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.building import by_definition, written_out
from symprior.core.nodes import (
    Aggregate,
    Expectation,
    Factors,
    Partial,
    Raised,
    Series,
    Shown,
    bound,
    free,
)
from symprior.core.parts import split
from symprior.special.table import RECORDS, record_of

SUMS = (sp.Add, Series)
PRODUCTS = (sp.Mul, Factors)
POWERS = (sp.Pow, Raised)

_AS_INTEGRAL = {f: r.floats.as_integral for f, r in RECORDS.items() if r.floats.as_integral}

_CENTRES = 5  # of many observations, so many are enough to keep the digits of them all
_MOST_KINKS = 3  # of a comparison that is written in cases, as each one doubles them


class Limit(NamedTuple):
    x: Symbol
    lower: Expr
    upper: Expr
    integer: bool  # it is a sum


@lru_cache(maxsize=2000)
def outermost(node: sp.Integral | sp.Sum) -> tuple[Expr, Limit]:
    """The integrand and the limit of the last variable."""
    *inner, (x, lower, upper) = node.limits
    integrand = node.function
    for limit in inner:  # what stands outside an inner integral can be bounded
        outside, inside = split(integrand, limit[0])
        integrand = outside * node.func(inside, limit)
    return integrand, Limit(x, lower, upper, isinstance(node, sp.Sum))


@lru_cache(maxsize=20_000)
def plain(expr: Expr) -> Expr:
    """The node in the few kinds that the evaluators know. Its arguments are left as they are."""
    if isinstance(expr, Shown):
        return plain(expr.body)
    if isinstance(expr, Partial):
        return _differentiated(expr)
    if isinstance(expr, Expectation):
        return plain(written_out(expr))
    record = record_of(expr.func)
    if record and record.gamma_factors:
        return _gammas(record.gamma_factors(*expr.args))
    if record and record.floats.by_definition:
        return by_definition(expr)
    if isinstance(expr, sp.Heaviside):  # SymPy's derivative of a max or a min
        return sp.Piecewise((1, expr.args[0] > 0), (0, True))
    return expr


@lru_cache(maxsize=20_000)
def plain_along(expr: Expr, x: Symbol) -> Expr:
    """As `plain`, but a function whose parameters hold x gives way to its integral, if any."""
    node = plain(expr)
    calls = tuple(
        factor
        for factor in sp.Mul.make_args(node)
        if factor.func in _AS_INTEGRAL and any(x in free(a) for a in factor.args[:-1])
    )
    return _with_integrals(node, calls) if calls else node


def _with_integrals(product: Expr, calls: tuple[Expr, ...]) -> Expr:
    """The whole product is built again, so that its gamma functions cancel the integral's."""
    others = [factor for factor in sp.Mul.make_args(product) if factor not in calls]
    return sp.Mul(*others, *(_AS_INTEGRAL[call.func](*call.args) for call in calls))


def _gammas(factors: list[tuple[Expr, int]]) -> Expr:
    calls = [(sp.gamma(z, evaluate=False), way) for z, way in factors]
    parts = [call if way == 1 else Raised(call, S(way)) for call, way in calls]
    if len(parts) == 1:
        return parts[0]
    return Factors(*parts)


def _differentiated(partial: Partial) -> Expr:
    """By SymPy's own rules, which the engine's calculus does not use."""
    body, *variables = partial.args
    for x in variables:
        body = _derivative(body, x)
    return body


def _derivative(f: Expr, x: Symbol) -> Expr:
    if isinstance(f, sp.log):
        return _log_slope(f.args[0], x)
    return f.diff(x)


def _log_slope(f: Expr, x: Symbol) -> Expr:
    """∂ log f/∂x a factor at a time, as f'/f would overflow."""
    if x not in free(f):
        return S.Zero
    if f.is_Mul:
        return Series(*(_log_slope(factor, x) for factor in f.args if x in free(factor)))
    if isinstance(f, sp.exp):
        return f.args[0].diff(x)
    if isinstance(f, sp.Piecewise):
        return sp.Piecewise(*((_log_slope(value, x), test) for value, test in f.args))
    if f.is_Pow:
        through_base = Factors(f.exp, _log_slope(f.base, x))
        if x not in free(f.exp):
            return through_base
        return Series(through_base, Factors(f.exp.diff(x), sp.log(f.base, evaluate=False)))
    return f.diff(x) / f


@lru_cache(maxsize=50_000)
def slope_of(expr: Expr, x: Symbol) -> Expr | None:
    """The slope, if expr is plainly a straight line in x."""
    if expr == x:
        return S.One
    if not isinstance(expr, sp.Add | sp.Mul):
        return None
    varying = [a for a in expr.args if x in free(a)]
    slopes = [slope_of(a, x) for a in varying]
    if None in slopes:
        return None
    if expr.is_Add:
        return sp.Add(*slopes)
    if len(slopes) > 1:
        return None
    return sp.Mul(*slopes, *(a for a in expr.args if x not in free(a)))


@lru_cache(maxsize=50_000)
def at(expr: Expr, x: Symbol, place: Expr) -> Expr:
    return expr.xreplace({x: place})


@lru_cache(maxsize=50_000)
def difference(a: Expr, b: Expr) -> Expr:
    """In cases, if it has kinks: |x| + |x - 3| - 3 is then exactly 0 between them."""
    gap = a - b
    kinks = [kink for kink in gap.atoms(sp.Abs) if gap.coeff(kink).is_Rational and gap.coeff(kink)]
    if len(kinks) > _MOST_KINKS:
        return gap
    return _by_cases(gap, sorted(kinks, key=sp.default_sort_key))


def _by_cases(gap: Expr, kinks: list[Expr]) -> Expr:
    if not kinks:
        return gap
    kink, *others = kinks
    inner = kink.args[0]
    above, below = (_by_cases(gap.xreplace({kink: z}), others) for z in (inner, -inner))
    test = sp.Ge(inner, 0, evaluate=False)
    return sp.Piecewise((above, test), (below, True), evaluate=False)


@lru_cache(maxsize=50_000)
def has_delicate_root(integrand: Expr, x: Symbol) -> bool:
    """Whether it divides by the root of a sum of functions, such as √(x log x - x + 1).

    Where such a sum cancels, floats leave 0/0, and the integrand is not small there.
    """
    return any(
        power.exp.is_Rational
        and power.exp.q == 2
        and power.exp < 0
        and any(x in free(call) for total in power.base.atoms(sp.Add) for call in _calls_in(total))
        for power in integrand.atoms(sp.Pow)
    )


def _calls_in(expr: Expr) -> set[Expr]:
    return set(expr.atoms(sp.Function) - expr.atoms(sp.Abs, sp.Piecewise))


@lru_cache(maxsize=50_000)
def grouped(expr: Expr, x: Symbol) -> list[Expr]:
    """The terms or factors, with those free of x as one, which keeps its digits."""
    constant = [a for a in expr.args if x not in free(a)]
    if len(constant) > 1:
        join = Series if isinstance(expr, SUMS) else Factors
        constant = [join(*constant)]
    return constant + [a for a in expr.args if x in free(a)]


@lru_cache(maxsize=20_000)
@lru_cache(maxsize=20_000)
def dimensions(expr: Basic, outer: frozenset[Symbol] | None = None) -> int:
    """How many integrals and sums lie inside one another, and vary with the `outer` variables."""
    if isinstance(expr, Shown):
        return dimensions(expr.body, outer)
    if outer is not None and free(expr).isdisjoint(outer):
        return 0
    if expr.func in _AS_INTEGRAL and outer and any(free(a) & outer for a in expr.args[:-1]):
        return 1  # as `plain_along` has it
    if not isinstance(expr, sp.Integral | sp.Sum | Expectation):
        return max((dimensions(part, outer) for part in expr.args), default=0)
    inside = frozenset(bound(expr)).union(outer or ())
    return len(expr.limits) + max(dimensions(part, inside) for part in expr.args)


@lru_cache(maxsize=5000)
def landmarks(integrand: Expr, x: Symbol) -> list[Expr]:
    """The zeros of the straight lines in an integrand: its kinks, poles and centres."""
    kinks: dict[Expr, None] = {}
    centres: dict[Expr, None] = {}
    seen: set[Basic] = set()

    def note(line: Expr, inner: frozenset[Symbol], into: dict[Expr, None]) -> bool:
        """Whether it is a line with a zero that holds no `inner` variable."""
        zero = None if free(line) & inner else _zero_of_line(line, x)
        if zero is not None:
            into[zero] = None
        return zero is not None

    def walk(node: Basic, inner: frozenset[Symbol]) -> None:
        if x not in free(node) or node in seen:
            return
        seen.add(node)
        node = plain(node)
        if node.is_Relational or isinstance(node, sp.Max | sp.Min):
            lines = [note(a - b, inner, kinks) for a, b in combinations(node.args, 2)]
            if all(lines):
                return
        elif isinstance(node, sp.Abs | sp.sign):
            note(node.args[0], inner, kinks)
        elif isinstance(node, sp.Integral | sp.Sum | Aggregate):
            inner = inner.union(bound(node))
        elif note(node, inner, centres):
            return
        for part in node.args:
            walk(part, inner)

    walk(integrand, frozenset())
    spare = [centre for centre in centres if centre not in kinks]
    return [*kinks, *spare[:: 1 + len(spare) // (_CENTRES + 1)]]


def _zero_of_line(line: Expr, x: Symbol) -> Expr | None:
    if x not in free(line):
        return None
    slope = slope_of(line, x)
    if slope is None or slope == 0 or line.has(sp.oo, -sp.oo):
        return None
    return -at(line, x, S.Zero) / slope


@lru_cache(maxsize=5000)
def beyond_one(expr: Expr) -> Expr | None:
    """w, if this is log(1 + w). A small w has digits that 1 + w has lost."""
    if isinstance(expr, sp.log) and sp.S.One in sp.Add.make_args(expr.args[0]):
        return expr.args[0] - 1
    return None


@lru_cache(maxsize=5000)
def when_slight(expr: Expr) -> Expr | None:
    """What log(1 + w) or ±(exp(w) - 1) equals to all digits if it is small: w, or ±w."""
    constant, rest = expr.as_coeff_Add()
    if constant in (1, -1) and isinstance(rising := -constant * rest, sp.exp):
        return -constant * rising.exp
    return beyond_one(expr)
