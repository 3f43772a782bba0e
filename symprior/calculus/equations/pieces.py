"""The pieces of an interval on which a formula is smooth.

|u|, max(u, v) and a comparison of u with v change their formula only where u, or u - v, changes
sign. So the interval is cut at the crossings of one such switch, its sign on each piece becomes a
fact, and what is left is cut again. A floor is cut where its argument passes a whole number.
"""

from collections.abc import Iterator
from itertools import pairwise

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.continuity import KINKS, has_kink, is_continuous
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.kinks import without_kinks
from symprior.calculus.algebra.rounding import levels, roundings, unrounded
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.equations.equalities import without_equalities
from symprior.calculus.equations.roots import between, crossings, roots, sign_on
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.signs import SINGLE
from symprior.core.typed_form import typed


def switches(expr: Expr, x: Symbol) -> list[Expr]:
    """The quantities at whose zeros expr changes its formula."""
    quantities = []
    for node in reversed(subexpressions(expr, *KINKS)):
        differences = [a - b for k, a in enumerate(node.args) for b in node.args[:k]]
        quantities += differences or [node.args[0]]
    # One that holds another must wait for it.
    return sorted((q for q in quantities if x in free(q)), key=lambda q: has_kink(q, x))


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


def cut_at(where: Range, points: list[Expr]) -> list[Range]:
    """The open intervals that points inside a range, in order, leave of it."""
    return [Range(a, b) for a, b in pairwise([where.lower, *points, where.upper])]


def _by_sign(expr: Expr, switch: Expr, x: Symbol, domain: Domain) -> Iterator[tuple[Domain, Expr]]:
    """The pieces on which a switch has one sign, each as a domain that knows it."""
    for where in cut_at(domain[x], crossings(switch, x, domain)):
        piece = domain.with_ranges({x: where})
        if piece.signs(switch) not in SINGLE:
            piece = piece.with_fact(sign_on(switch, x, where, domain) * switch)
        if without_kinks(expr, piece) == expr:
            raise UndecidedError(f"The sign of {typed(switch)} could not be settled.")
        yield piece, expr


def _by_level(expr: Expr, step: Expr, x: Symbol, domain: Domain) -> Iterator[tuple[Domain, Expr]]:
    """The pieces on which a floor or a ceiling is constant, each with that value put in."""
    (inner,) = step.args
    turns = crossings(derivative(inner, x), x, domain)
    if not is_continuous(inner, x, domain):
        raise UndecidedError(f"The jumps of {typed(step)} could not be found.")
    reached = [limit(inner, end, domain) for end in ends(x, domain[x])]
    reached += [substitute(inner, {x: turn}) for turn in turns]
    jumps = [point for level in levels(step, reached) for point in roots(inner - level, x, domain)]
    for where in cut_at(domain[x], between(jumps, domain[x], domain)):
        value = substitute(step, {x: where.inner_point})
        yield domain.with_ranges({x: where}), expr.xreplace({step: value})
