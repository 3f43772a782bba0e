"""The pieces on which a map is monotone, each with its inverse.

The range is cut at the map's kinks and poles, and at the zeros of its derivative. On each piece the
map is continuous and strictly monotone, so its image runs between its limits at the ends. Of the
solutions of g(x) = y, all but one must then be ruled out. Points only ever rule candidates out.
"""

from contextlib import suppress
from itertools import islice

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.continuity import singularities
from symprior.calculus.algebra.decisions import compare, is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.equations.equalities import vanishes
from symprior.calculus.equations.inverses import Preimage, inverted, is_excluded
from symprior.calculus.equations.pieces import cut_at, smooth_pieces
from symprior.calculus.equations.roots import between, roots
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.core.typed_form import typed
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

_TRIALS = 3  # points at which a candidate must undo the map
_DIGITS = 15
_TOLERANCE = 1e-9


@record
class Branch:
    """A piece of the old range on which y = g(x) is strictly monotone."""

    source: Range
    image: Range
    inverse: Expr  # x in terms of y
    sign: int  # 1 where g rises

    def stretch(self, y: Symbol) -> Expr:
        """|dx/dy|."""
        return self.sign * derivative(self.inverse, y)


class ConstantMapError(UndecidedError):
    """The map is constant on an interval, so its image has no density."""


def branches(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> list[Branch]:
    """The branches of y = g(x), from left to right."""
    if any(x in free(step) for step in subexpressions(g, sp.floor, sp.ceiling)):
        if derivative(g, x) != 0:
            raise ConstantMapError(f"{typed(g)} has jumps, and such a map is not inverted.")
        raise ConstantMapError(
            f"{typed(g)} is constant between its jumps, so the new variable has no density."
        )
    monotone = []
    for where, formula in smooth_pieces(g, x, domain):
        inside = domain.with_ranges({x: where})
        if is_zero(derivative(formula, x), inside):
            raise ConstantMapError(
                f"{typed(g)} is constant for {typed(where.lower)} < {x} < {typed(where.upper)}, "
                "so the new variable has a point mass there and no density."
            )
        for piece in cut_at(where, between(_turns_and_poles(formula, x, inside), where, domain)):
            monotone.append(_branch(formula, x, y, domain.with_ranges({x: piece})))
    return monotone


def _turns_and_poles(g: Expr, x: Symbol, domain: Domain) -> list[Expr]:
    divisors = [p.base for p in subexpressions(g, sp.Pow) if not domain.positive(p.exp)]
    slope = derivative(g, x).replace(sp.tan, lambda z: sp.sin(z) / sp.cos(z))
    return [root for e in (*singularities(g), *divisors, slope) for root in roots(e, x, domain)]


def _branch(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> Branch:
    first, last = (limit(g, end, domain) for end in ends(x, domain[x]))
    sign = compare(last, first, domain)
    if not sign:
        raise ConstantMapError(
            f"{typed(g)} does not vary with {x}, so the new variable has no density."
        )
    image = Range(first, last) if sign > 0 else Range(last, first)
    return Branch(domain[x], image, _inverse(g, x, y, domain, image), sign)


def _inverse(g: Expr, x: Symbol, y: Symbol, domain: Domain, image: Range) -> Expr:
    """At each y of the image one candidate is the inverse. This is the one that is so at all."""
    candidates = [c for c in inverted(g, x, y, domain) or [] if c.is_defined]
    both = domain.with_ranges({y: image})
    if len(candidates) > 1:
        candidates = [c for c in candidates if not is_excluded(c, domain[x], both)]
    if len(candidates) > 1:
        candidates = [c for c in candidates if not _is_isolated(c, y, both)]
    if len(candidates) == 1:
        return candidates[0].value
    points = [Point(values, _DIGITS) for values in islice(draws(domain, sp.Tuple(g, x)), _TRIALS)]
    left = [c for c in candidates if all(_returns(c.value, g, x, y, p) for p in points)]
    if len(left) == 1 and _keeps_apart(left[0], candidates, both):
        return left[0].value
    raise UndecidedError(
        f"{typed(g)} has no inverse in closed form, so {x} cannot be written in the new variable."
    )


def _is_isolated(candidate: Preimage, y: Symbol, domain: Domain) -> bool:
    """Whether it is a solution only at isolated values of y."""
    for quantity, signs in candidate.needs:
        with suppress(UndecidedError):
            if domain.signs(quantity) & signs == ZERO and not vanishes(quantity, y, domain):
                return True
    return False


def _keeps_apart(chosen: Preimage, candidates: list[Preimage], domain: Domain) -> bool:
    """The inverse is continuous, so it can pass to another formula only where the two meet."""
    if any(signs == NONZERO and free(fact) & free(chosen.value) for fact, signs in domain.facts):
        return False  # the parameters' range is in two parts
    gaps = [normal(chosen.value - other.value, domain) for other in candidates if other != chosen]
    return all(domain.signs(gap) in (NEGATIVE, POSITIVE) for gap in gaps)


def _returns(inverse: Expr, g: Expr, x: Symbol, y: Symbol, point: Point) -> bool:
    try:
        miss = point.at({y: point(g)})(inverse) - point(x)
        return bool(abs(miss) < _TOLERANCE * (1 + abs(point(x))))
    except NoValueError:
        return False
