"""Case analysis, and conditions in their simplest form on a domain.

A literal is an irreducible expression with the signs that it may take, and a cube is a conjunction
of literals. Fourier-Motzkin elimination finds the cubes that are empty; it treats each monomial as
a variable of its own, so a cube that it calls empty is empty.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.recurrences import decide, simplified
from symprior.core.domain import RELATIONS, Domain, UnknownSignError, as_signs, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import linear, multiply_out, size, typed
from symprior.core.nodes import free
from symprior.core.sign_rules import of_argument
from symprior.core.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, negated
from symprior.special.table import kinds

T = TypeVar("T")
Cube = tuple[tuple[Expr, int], ...]
_Row = tuple[dict[Expr, Fraction], bool]  # Σ coefficient · monomial > 0 if strict, else ≥ 0

_SINGLE = {-1: NEGATIVE, 0: ZERO, 1: POSITIVE}
_DEPTH = 14
_OPAQUE = kinds(lambda record: record.is_opaque)


def _leaves(
    work: Callable[[Domain], T], domain: Domain, cube: Cube = ()
) -> Iterator[tuple[Cube, T]]:
    try:
        yield cube, work(domain)
        return
    except UnknownSignError as error:
        unknown, ways = error.expr, error.ways
    expr = _monotone_core(unknown, domain)
    if expr != unknown or any(expr == e for e, _ in cube):
        ways = (POSITIVE, ZERO, NEGATIVE)
    opaque = size(expr) > 25 and expr.has(*_OPAQUE)
    if (
        opaque
        or len(cube) >= _DEPTH
        or any(expr == e and s in _SINGLE.values() for e, s in cube)
        or not free(expr)
    ):
        raise UndecidedError(f"The sign of {typed(unknown)} could not be settled.")
    for signs in ways:
        if signs & domain.signs(expr) and feasible((*cube, (expr, signs)), domain):
            yield from _leaves(work, domain.restricted(expr, signs), (*cube, (expr, signs)))


def _monotone_core(expr: Expr, domain: Domain) -> Expr:
    """A simpler expression whose sign settles that of expr."""
    if isinstance(expr, sp.log):
        return sp.fraction(sp.together(expr.args[0] - 1))[0]
    plainer = of_argument(expr, domain)
    if plainer is not None and free(plainer):
        return plainer
    for extreme in sorted(expr.atoms(sp.Max, sp.Min), key=sp.default_sort_key):
        return extreme.args[0] - extreme.args[1]
    if (
        expr.is_Add
        and len(expr.args) == 2
        and isinstance(rest := expr.as_coeff_Add()[1].as_coeff_Mul()[1], sp.exp)
    ):
        return rest.args[0] if expr.xreplace({rest: 1}) == 0 else expr
    return expr


def cases(work: Callable[[Domain], T], domain: Domain) -> list[tuple[Any, T]]:
    """Run `work`, forking on each sign that it needs: a condition for each distinct result."""
    leaves = list(_leaves(work, domain))
    results: list[T] = []
    for _, result in leaves:
        if result not in results:
            results.append(result)
    return [
        (
            _cover(
                [c for c, r in leaves if r == result], [c for c, r in leaves if r != result], domain
            ),
            result,
        )
        for result in results
    ]


def each_case(work: Callable[[Domain], T], domain: Domain) -> list[tuple[Any, T]]:
    """As `cases`, with no merging: each condition is the conjunction that `work` ran under."""
    return [
        (sp.And(*(readable(e, signs, domain) for e, signs in cube)), result)
        for cube, result in _leaves(work, domain)
    ]


def when(test: Callable[[Domain], bool], domain: Domain) -> Any:
    """The exact condition under which `test` is true."""
    return next((condition for condition, result in cases(test, domain) if result), S.false)


def holds(condition: Any, domain: Domain) -> bool:
    """The truth of a condition, or UnknownSignError."""
    if condition.is_Relational:
        difference, wanted = as_signs(condition)
        known = domain.truth(condition)
        if known is not None:
            return known
        if domain.resolve(difference).has(S.NaN, S.ComplexInfinity):
            return False
        product = simplified(domain.resolve(difference), domain)
        if list(product.exponents.values()) == [
            1
        ]:  # one question, so no need to single out equality
            (base,), wanted = product.exponents, wanted if product.number > 0 else negated(wanted)
            signs = domain.signs(base)
            if signs & wanted and signs & ~wanted:
                raise UnknownSignError(base, (wanted, ANY ^ wanted))
            return bool(signs & wanted)
        return bool(wanted & _SINGLE[decide(difference, domain)])
    if isinstance(condition, sp.Not):
        return not holds(condition.args[0], domain)
    if isinstance(condition, sp.And | sp.Or):
        return (all if isinstance(condition, sp.And) else any)(
            holds(c, domain) for c in condition.args
        )
    return bool(condition)


def simplest(condition: Any, domain: Domain) -> Any:
    return when(lambda inner: holds(condition, inner), domain)


def _cover(wanted: list[Cube], others: list[Cube], domain: Domain) -> Any:
    """A short condition that is true on the wanted cubes and false on the others."""

    def inside(cube: Cube, outer: Cube) -> bool:
        return not any(feasible((*cube, (e, ANY ^ signs)), domain) for e, signs in outer)

    def widest(cube: Cube) -> Cube:
        literals = dict(cube)
        for additions in ([ANY], [ZERO, POSITIVE, NEGATIVE]):
            for expr in sorted(literals, key=size, reverse=True):
                for signs in additions:
                    trial = tuple({**literals, expr: signs | literals[expr]}.items())
                    if not any(feasible(trial + other, domain) for other in others):
                        literals = dict(trial)
        return tuple((e, signs) for e, signs in literals.items() if signs != ANY)

    covered: dict[Cube, list[Cube]] = {}
    for leaf in wanted:
        if not any(inside(leaf, cube) for cube in covered):
            covered[widest(leaf)] = [leaf]
    for cube, leaves in covered.items():
        leaves += [leaf for leaf in wanted if leaf not in leaves and inside(leaf, cube)]
    cubes = list(covered)
    for cube in sorted(cubes, key=lambda c: (len(covered[c]), -len(c))):
        if all(any(leaf in covered[c] for c in cubes if c != cube) for leaf in covered[cube]):
            cubes.remove(cube)
    for k, cube in enumerate(cubes):  # "a > 1, or a = 1 and b > 1" reads better than "a ≥ 1"
        for expr, signs in cube:
            strict = tuple({**dict(cubes[k]), expr: signs & NONZERO}.items())
            if (
                signs & ZERO
                and signs != ZERO
                and any(inside(strict, c) for c in cubes if c != cubes[k])
            ):
                cubes[k] = tuple({**dict(cubes[k]), expr: ZERO}.items())
    return sp.Or(*(sp.And(*(readable(e, signs, domain) for e, signs in cube)) for cube in cubes))


def readable(expr: Expr, signs: int, domain: Domain) -> Any:
    """The comparison as a person would write it: y ≤ n - 1, n + a > 2."""
    expr, possible = multiply_out(expr), domain.signs(expr)
    if signs & possible == ZERO:
        signs = ZERO
    elif possible != ANY and signs == NONZERO:
        signs &= possible
    parts = [t.as_coeff_Mul() for t in sp.Add.make_args(expr)]
    if all(isinstance(t, sp.log) for _, t in parts):
        expr = sp.Mul(*(t.args[0] ** c for c, t in parts if c > 0)) - sp.Mul(
            *(t.args[0] ** -c for c, t in parts if c < 0)
        )
    symbols = domain.ordered(free(expr))
    main = max(reversed(symbols), key=lambda s: len(domain.ancestors(s) & set(symbols)))
    line = linear(expr, main)
    if line and line[1].is_number:
        expr, signs = multiply_out(expr / line[1]), signs if line[1] > 0 else negated(signs)
        if len(symbols) > 1:
            expr = multiply_out(
                expr * sp.ilcm(1, *(t.as_coeff_Mul()[0].q for t in sp.Add.make_args(expr)))
            )
    elif expr.could_extract_minus_sign():
        expr, signs = -expr, negated(signs)
    left = sp.Add(
        *(t for t in sp.Add.make_args(expr) if free(t) and not t.could_extract_minus_sign())
    )
    right = left - expr
    if signs in (POSITIVE, NEGATIVE) and domain.is_integer(left):
        way = 1 if signs == POSITIVE else -1
        if right.is_Rational or domain.is_integer(right):
            right, signs = (
                way * (sp.floor(way * right) + 1) if right.is_Rational else right + way,
                signs | ZERO,
            )
    return RELATIONS[signs](left, right, evaluate=False)


def feasible(cube: Cube, domain: Domain) -> bool:
    """False only if no point of the domain meets every literal."""
    literals: dict[Expr, int] = {}
    for expr, signs in cube:
        literals[expr] = literals.get(expr, domain.signs(expr)) & signs
    if not all(literals.values()):
        return False
    for expr, signs in literals.items():
        if signs == NONZERO:
            return any(
                feasible((*literals.items(), (expr, s)), domain) for s in (NEGATIVE, POSITIVE)
            )
    symbols = frozenset().union(*map(free, literals))
    symbols = symbols.union(*map(domain.ancestors, symbols))
    known = [
        as_signs(c)
        for x in domain.ordered(symbols)
        for c in domain[x].conditions(x)
        if c.is_Relational
    ]
    rows = [
        row
        for e, signs in (*literals.items(), *known, *domain.facts)
        for row in _rows(e, signs, domain)
    ]
    monomials = dict.fromkeys(m for row, _ in rows for m in row if m != 1)
    rows += [row for m in monomials if not m.is_Symbol for row in _rows(m, domain.signs(m), domain)]
    for monomial in monomials:
        above, below = ([r for r in rows if way * r[0].get(monomial, 0) > 0] for way in (1, -1))
        if len(above) * len(below) > 400:
            return True
        rows = [r for r in rows if not r[0].get(monomial)] + [
            ({m: a.get(m, 0) / a[monomial] - b.get(m, 0) / b[monomial] for m in a | b}, s or t)
            for a, s in above
            for b, t in below
        ]
    return all(
        row.get(S.One, 0) > 0 or (row.get(S.One, 0) == 0 and not strict) for row, strict in rows
    )


@per_domain
def _rows(expr: Expr, signs: int, domain: Domain) -> list[_Row]:
    if expr.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        return []
    form: dict[Expr, Fraction] = {}
    for term in sp.Add.make_args(multiply_out(expr)):
        number, monomial = (
            term.as_coeff_Mul()
            if free(term)
            else (sp.Rational(term.evalf(40)) if not term.is_Rational else term, S.One)
        )
        form[monomial] = form.get(monomial, 0) + Fraction(number.p, number.q)
    rows = []
    for way, allowed in ((1, signs), (-1, negated(signs))):
        if not allowed & ~NONNEGATIVE:
            rows.append(
                _tightened({m: way * c for m, c in form.items()}, not allowed & ZERO, domain)
            )
    return rows


def _tightened(form: dict[Expr, Fraction], strict: bool, domain: Domain) -> _Row:
    """Between whole numbers, y > 0 is y ≥ 1."""
    varying = {m: c for m, c in form.items() if m != 1}
    if not varying or not all(map(domain.is_integer, varying)):
        return form, strict
    scale = Fraction(
        math.lcm(*(c.denominator for c in varying.values())),
        math.gcd(*(c.numerator for c in varying.values())),
    )
    constant = form.get(S.One, 0) * scale
    rounded = math.ceil(constant) - 1 if strict else math.floor(constant)
    return {**{m: c * scale for m, c in varying.items()}, S.One: Fraction(rounded)}, False
