"""Roots, and the pieces between them on which a formula is smooth."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cmp_to_key
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import KINKS, breaks, has_kink, is_continuous
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers, without_kinks
from symprior.calculus.algebra.recurrences import compare, decide, is_zero
from symprior.calculus.algebra.rounding import levels, roundings, unrounded
from symprior.calculus.asymptotics.series import limit
from symprior.calculus.equations.equalities import without_equalities
from symprior.calculus.equations.inverses import (
    Need,
    Preimage,
    inverted,
    occurrences,
    under_one_root,
)
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import UndecidedError
from symprior.core.expressions import size, subexpressions, substitute, typed
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.core.steps import Approach
from symprior.special.table import PERIODIC

Solution = tuple[dict[Symbol, Expr], list[Need]]


def preimages(g: Expr, x: Symbol, y: Expr, domain: Domain) -> list[Expr] | None:
    """Formulas that include every real solution of g(x) = y, and may include others."""
    found = inverted(g, x, y, domain)
    return None if found is None else [p.value for p in found if p.is_defined]


def is_excluded(candidate: Preimage, where: Range, domain: Domain) -> bool:
    """True only if the candidate is nowhere a solution that lies in the range."""
    if any(not domain.signs(quantity) & signs for quantity, signs in candidate.needs):
        return True
    return any(
        domain.truth(test) is False for test in where.conditions(normal(candidate.value, domain))
    )


def solutions(
    equations: list[Expr], unknowns: list[Symbol], domain: Domain
) -> Iterator[dict[Symbol, Expr]]:
    """Candidate solutions of `equations` = 0."""
    return (values for values, _ in solutions_with_needs(equations, unknowns, domain))


def solutions_with_needs(
    equations: list[Expr], unknowns: list[Symbol], domain: Domain
) -> Iterator[Solution]:
    """The candidates, by eliminating one unknown at a time, and what makes each a solution."""
    pending = [e for e in equations if not free(e).isdisjoint(unknowns)]
    if not all(is_zero(e, domain) for e in equations if e not in pending):
        return
    if not pending:
        yield {}, []
        return
    pairs = [(e, x) for e in pending for x in unknowns if x in free(e)]
    for equation, x in sorted(
        pairs, key=lambda p: (len(free(p[0]) & {*unknowns}), occurrences(*p), size(p[0]))
    ):
        if candidates := [p for p in inverted(equation, x, S.Zero, domain) or [] if p.is_defined]:
            break
    else:
        return
    for candidate in candidates:
        value = normal(candidate.value, domain)
        if value.has(S.NaN, S.ComplexInfinity, sp.I) or any(
            domain.truth(c) is False for c in domain[x].conditions(value)
        ):
            continue
        rest = [normal(substitute(e, {x: value}), domain) for e in pending if e is not equation]
        for found, needs in solutions_with_needs(rest, [u for u in unknowns if u != x], domain):
            own = [(substitute(quantity, found), signs) for quantity, signs in candidate.needs]
            yield {**found, x: normal(substitute(value, found), domain)}, [*needs, *own]


def _is_met(need: Need, domain: Domain) -> bool:
    quantity, signs = need
    possible = domain.signs(quantity)
    if not possible & signs or not possible & ~signs:
        return bool(possible & signs)
    return bool(signs & (ZERO, POSITIVE, NEGATIVE)[decide(quantity, domain)])


def _zeros(base: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    candidates = inverted(base, x, S.Zero, domain)
    if candidates is None and (joined := under_one_root(base)) != base:
        candidates = inverted(joined, x, S.Zero, domain)
    if candidates is None:
        if base.is_polynomial(x) and all(c.is_Rational for c in sp.Poly(base, x).coeffs()):
            return list(sp.real_roots(base))
        if _is_monotone_without_root(base, x, domain):
            return []
        raise UndecidedError(f"The zeros of {typed(base)} could not be found.")
    zeros = [c for c in candidates if all(_is_met(need, domain) for need in c.needs)]
    if not all(zero.is_defined for zero in zeros):
        raise UndecidedError(f"The zeros of {typed(base)} could not be found.")
    return [zero.value for zero in zeros if not zero.value.has(sp.oo, -sp.oo)]


def roots(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """Points of x's range that include every zero and pole of expr's factors."""
    where, inside, found = domain[x], domain.inside(x), []
    for base in powers(expr, inside).exponents:
        base = base.args[0] if isinstance(base, sp.Abs | sp.sign) else base
        if x not in free(base) or inside.signs(base) & NONZERO == inside.signs(base) != NONZERO:
            continue
        if any(x in free(f) for f in base.atoms(*PERIODIC)):
            _require_few_periods(base, x, inside)
        found += [normal(zero, domain) for zero in _zeros(base, x, inside)]
    found = between(found, where, domain)
    if any(point.has(sp.CRootOf) for point in found):
        raise UndecidedError(f"The zeros of {typed(expr)} have no closed form.")
    return found


def crossings(expr: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    """Points of x's range between which expr keeps its sign, which exp(1/x) - 2 loses at 0."""
    watched = [expr, *breaks(expr, x, domain.inside(x))]
    return between([point for e in watched for point in roots(e, x, domain)], domain[x], domain)


def _is_monotone_without_root(expr: Expr, x: Symbol, domain: Domain) -> bool:
    slope = domain.signs(normal(derivative(expr, x), domain))
    if slope & NONZERO == NONZERO or not is_continuous(expr, x, domain):
        return False
    first, last = (decide(limit(expr, end, domain), domain) for end in ends(x, domain[x]))
    return first * last >= 0


def _require_few_periods(expr: Expr, x: Symbol, domain: Domain) -> None:
    for call in subexpressions(expr, *PERIODIC):
        if x in free(call) and not domain.nonnegative(49 * sp.pi**2 - call.args[0] ** 2):
            raise UndecidedError(f"{typed(call)} has too many turning points on this range.")


def between(points: Iterable[Expr], where: Range, domain: Domain) -> list[Expr]:
    """Those of the points that are strictly inside the range, in order and without repeats."""
    kept: list[Expr] = []
    for point in points:
        inner = compare(point, where.lower, domain) > 0 and compare(point, where.upper, domain) < 0
        if inner and all(compare(point, other, domain) for other in kept):
            kept.append(point)
    return sorted(kept, key=cmp_to_key(lambda a, b: compare(a, b, domain)))


def switches(expr: Expr, x: Symbol) -> list[Expr]:
    """The quantities at whose zeros expr changes its formula."""
    found = []
    for node in reversed(subexpressions(expr, *KINKS)):
        pairs = [a - b for k, a in enumerate(node.args) for b in node.args[:k]]
        found += pairs or [node.args[0]]
    # One that holds another must wait for it.
    return sorted((f for f in found if x in free(f)), key=lambda f: has_kink(f, x))


def smooth_pieces(
    expr: Expr, x: Symbol, domain: Domain, *, almost: bool = False
) -> list[tuple[Range, Expr]]:
    """x's interval, cut so that expr has a single smooth formula on each piece.

    With `almost`, the formula may be wrong at isolated points, as it may under an integral.
    """
    inside = domain.with_ranges({x: domain[x].interior})
    if almost:
        expr = without_equalities(unrounded(expr, [x], inside), x, inside)
    plain = without_kinks(expr, inside)
    if almost and plain != expr and plain.has(sp.Eq, sp.Ne, sp.floor, sp.ceiling):
        return smooth_pieces(plain, x, domain, almost=True)
    if kinks := [s for s in switches(plain, x) if not roundings(s, x)]:
        pieces = _by_sign(plain, kinks[0], x, inside)
    elif steps := roundings(plain, x):
        pieces = _by_level(plain, steps[0], x, inside)
    else:
        return [(inside[x], plain)]
    return [part for piece, f in pieces for part in smooth_pieces(f, x, piece, almost=almost)]


def _by_sign(expr: Expr, switch: Expr, x: Symbol, domain: Domain) -> Iterator[tuple[Domain, Expr]]:
    for a, b in pairwise([domain[x].lower, *crossings(switch, x, domain), domain[x].upper]):
        piece = domain.with_ranges({x: Range(a, b)})
        if piece.signs(switch) not in (NEGATIVE, ZERO, POSITIVE):
            piece = piece.with_fact(sign_on(switch, x, piece[x], domain) * switch)
        if without_kinks(expr, piece) == expr:
            raise UndecidedError(f"The sign of {typed(switch)} could not be settled.")
        yield piece, expr


def sign_on(expr: Expr, x: Symbol, piece: Range, domain: Domain) -> int:
    """The sign of expr between two neighbouring crossings, which any one place tells."""
    try:
        return decide(substitute(expr, {x: piece.inner_point}), domain)
    except UnknownSignError:
        for end in ends(x, piece):
            with suppress(UndecidedError, ZeroDivisionError):
                if sign := _sign_beside(expr, end, domain):
                    return sign
        raise


def _sign_beside(expr: Expr, end: Approach, domain: Domain) -> int:
    """From the limit at an end of the range, or the slope at a root. 0 if that does not tell."""
    x = end.variable
    if end.point in (domain[x].lower, domain[x].upper):
        return decide(limit(expr, end, domain), domain)
    if not is_continuous(expr, x, domain):
        return 0
    return end.side * decide(limit(derivative(expr, x), end, domain), domain)


def _by_level(expr: Expr, step: Expr, x: Symbol, domain: Domain) -> Iterator[tuple[Domain, Expr]]:
    """The pieces on which a floor or a ceiling is constant, each with that value put in."""
    inner, where = step.args[0], domain[x]
    turns = crossings(derivative(inner, x), x, domain)
    if not is_continuous(inner, x, domain):
        raise UndecidedError(f"The jumps of {typed(step)} could not be found.")
    reached = [limit(inner, end, domain) for end in ends(x, where)]
    reached += [substitute(inner, {x: turn}) for turn in turns]
    jumps = [point for level in levels(step, reached) for point in roots(inner - level, x, domain)]
    for a, b in pairwise([where.lower, *between(jumps, where, domain), where.upper]):
        value = substitute(step, {x: Range(a, b).inner_point})
        yield domain.with_ranges({x: Range(a, b)}), expr.xreplace({step: value})


def ends(x: Symbol, where: Range) -> tuple[Approach, Approach]:
    return Approach(x, where.lower, 1), Approach(x, where.upper, -1)
