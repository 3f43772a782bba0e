"""The pieces on which a map is monotone, each with its inverse."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.continuity import singularities
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal
from symprior.calculus.algebra.recurrences import compare, is_zero
from symprior.calculus.asymptotics.series import limit
from symprior.calculus.equations.equalities import vanishes
from symprior.calculus.equations.inverses import Preimage, inverted
from symprior.calculus.equations.solving import between, ends, is_excluded, roots, smooth_pieces
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import subexpressions, typed
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError


@dataclass(frozen=True)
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
    pass


def branches(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> list[Branch]:
    if any(x in free(step) for step in subexpressions(g, sp.floor, sp.ceiling)):
        raise ConstantMapError(
            f"{typed(g)} is constant between its jumps, so the new variable has no density."
        )
    found = []
    for where, formula in smooth_pieces(g, x, domain):
        inside = domain.with_ranges({x: where})
        slope = derivative(formula, x)
        if is_zero(slope, inside):
            raise ConstantMapError(
                f"{typed(g)} is constant for {typed(where.lower)} < {x} < {typed(where.upper)}, "
                "so the new variable has a point mass there and no density."
            )
        singular = singularities(formula)
        singular += [
            node.base for node in subexpressions(formula, sp.Pow) if not inside.positive(node.exp)
        ]
        turning = slope.replace(sp.tan, lambda z: sp.sin(z) / sp.cos(z))
        cuts = between(
            [r for e in (*singular, turning) for r in roots(e, x, inside)], where, domain
        )
        for a, b in pairwise([where.lower, *cuts, where.upper]):
            found.append(_branch(formula, x, y, domain.with_ranges({x: Range(a, b)})))
    return found


def _branch(g: Expr, x: Symbol, y: Symbol, domain: Domain) -> Branch:
    first, last = (limit(g, end, domain) for end in ends(x, domain[x]))
    sign = compare(last, first, domain)
    if not sign:
        raise ConstantMapError(
            f"{typed(g)} does not vary with {x}, so the new variable has no density."
        )
    image = Range(*(first, last)[::sign])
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
    points = [Point(values, 15) for values in islice(draws(domain, sp.Tuple(g, x)), 3)]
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
        return bool(abs(point.at({y: point(g)})(inverse) - point(x)) < 1e-9 * (1 + abs(point(x))))
    except NoValueError:
        return False
