"""The distance d = √(2 KL) from a base model, and the sides of the base on which it rises.

Where the base is infinitely far, the divergence from θ₀ is c(θ₀) h(θ) to leading order as θ₀ nears
it. The factor c goes into the rate of the prior, which leaves d = √h.
"""

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.continuity import is_continuous
from symprior.calculus.algebra.decisions import compare, decide, is_zero
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.asymptotics.limits import ends, limit, order_of
from symprior.calculus.asymptotics.orders import direction, written
from symprior.calculus.equations.one_sign import SignChangeError, one_sign
from symprior.calculus.equations.pieces import smooth_pieces
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, substitute
from symprior.core.domain import Domain, UnknownSignError
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import conjuncts, is_open, size
from symprior.core.ranges import Approach, Range
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.verbs.complexity.bases import Base, FromBase

_MOST_SIGNS = 3  # that are settled on the way


@record
class Leading:
    """KL = growth · factor + rest, where the rest grows more slowly as θ₀ nears the base."""

    growth: Expr
    factor: Expr
    rest: Expr
    rest_growth: Expr | None  # None if the rest is 0


@record
class Side:
    where: Range
    way: int  # 1 above the base
    square: Expr  # d²
    reach: Expr  # the distance at the far end


@record
class Distance:
    base: Base
    source: FromBase
    leading: Leading | None  # if the base is approached
    square: Expr
    sides: tuple[Side, ...]
    is_cut: bool  # whether it is finite on only a part of the parameter's range
    assumptions: Assumptions

    @property
    def theta(self) -> Symbol:
        return self.base.theta

    def on(self, side: Side) -> Domain:
        return self.assumptions.domain.with_ranges({self.theta: side.where})

    def at(self, place: Expr, side: Side) -> Expr:
        """The distance at a place on this side, which may be one of its ends."""
        if place == self.base.value:
            return S.Zero
        if place in (side.where.lower, side.where.upper):
            return side.reach
        approach = Approach(self.theta, place, -side.way)
        return _root_of_limit(side.square, approach, self.on(side))


def distance_of(base: Base, source: FromBase, domain: Domain) -> Distance:
    """`domain` is that of the model."""
    if is_open(source.divergence.value):
        raise UndecidedError(
            "The divergence from the base model has no closed form, so it could not be shown to "
            "be monotone."
        )
    assumptions = _where_finite(base, source)
    for _ in range(_MOST_SIGNS):
        try:
            return _distance(base, source, assumptions, domain)
        except UnknownSignError as question:
            assumptions = _with_sign_of(question, base.theta, assumptions)
    return _distance(base, source, assumptions, domain)


def _with_sign_of(question: UnknownSignError, theta: Symbol, known: Assumptions) -> Assumptions:
    """A sign that can be proved becomes a fact. A size such as Σx² is required not to be 0."""
    expr, domain = question.expr, known.domain
    if theta not in free(expr):
        if not domain.nonnegative(expr):
            raise question
        return known.requiring(expr > 0)
    try:
        return known.on(domain.with_fact(one_sign(expr, theta, domain) * expr))
    except UndecidedError:
        raise question from None


def _distance(base: Base, source: FromBase, assumptions: Assumptions, domain: Domain) -> Distance:
    theta, divergence = base.theta, source.divergence
    leading = None
    if source.nearing is None:
        square = _doubled(divergence.value)
    else:
        square, leading = _in_the_limit(divergence.value, theta, source.nearing, assumptions.domain)
        assumptions = assumptions.on(assumptions.domain.without([source.nearing.variable]))
    where = assumptions.domain[theta]
    sides = tuple(_sides(base, square, assumptions.domain))
    is_cut = (where.lower, where.upper) != (domain[theta].lower, domain[theta].upper)
    return Distance(base, source, leading, square, sides, is_cut, assumptions)


def _doubled(divergence: Expr) -> Expr:
    if isinstance(divergence, sp.Piecewise):
        return sp.Piecewise(*((2 * value, test) for value, test in divergence.args))
    return 2 * divergence


def _where_finite(base: Base, source: FromBase) -> Assumptions:
    """What the divergence needs of the parameter must have gone into its range."""
    work = source.divergence.work
    moving = {base.theta, source.nearing.variable} if source.nearing else {base.theta}
    ranges = Domain(work.domain.ranges)
    others = []
    for test in conjuncts(work.conditions):
        held = free(test) & moving
        if not held:
            others.append(test)
        elif held != {base.theta} or not ranges.truth(test):
            raise UndecidedError(f"The divergence is finite only where {typed(test)}.")
    domain = work.domain.with_ranges({base.theta: work.domain[base.theta].interior})
    return Assumptions(domain, sp.And(*others))


def _in_the_limit(
    divergence: Expr, theta: Symbol, nearing: Approach, domain: Domain
) -> tuple[Expr, Leading]:
    order = order_of(divergence, nearing, domain)
    grows = order is not None and direction(order, domain) > 0
    growth = _written(order, nearing) if grows else S.One
    factor = tidy(limit(divergence / growth, nearing, domain), domain)
    _, varying = separate(simplified(factor, domain), [theta])
    if theta in free(growth) or not varying.exponents:
        raise ImproperError(
            f"The base model is infinitely far, and no leading order in {theta} tells the other "
            "models apart. Choose another base."
        )
    rest = divergence - growth * factor
    slower = _order_at_most_values(rest, theta, nearing, domain)
    leading = Leading(growth, factor, rest, None if slower is None else _written(slower, nearing))
    if not grows:
        return 2 * factor, leading
    square = spelt(Powers(S.One, varying.exponents), domain)
    return one_sign(square, theta, domain) * square, leading


def _order_at_most_values(
    rest: Expr, theta: Symbol, nearing: Approach, domain: Domain
) -> Expr | None:
    """A coefficient such as log θ - 1 vanishes at one θ, which does not matter to the check."""
    try:
        return order_of(rest, nearing, domain)
    except UnknownSignError:
        where = domain[theta]
        towards = where.upper if where.lower.is_infinite else where.lower
        ordinary = where.inner_point if where.is_line else (4 * where.inner_point + 3 * towards) / 7
        return order_of(substitute(rest, {theta: ordinary}), nearing, domain)


def _written(order: Expr, nearing: Approach) -> Expr:
    near, point, side = nearing.variable, nearing.point, nearing.side
    return written(order, -side * near if point.is_infinite else 1 / (side * (near - point)))


def _sides(base: Base, square: Expr, domain: Domain) -> list[Side]:
    theta, where = base.theta, domain[base.theta]
    above, below = (
        compare(base.value, where.lower, domain),
        compare(where.upper, base.value, domain),
    )
    if min(above, below) < 0 or where.is_point:
        raise ImproperError("The divergence is infinite beside the base model.")
    sides = []
    if above:
        sides.append(_side(Range(where.lower, base.value), -1, square, theta, domain))
    if below:
        sides.append(_side(Range(base.value, where.upper), 1, square, theta, domain))
    return sides


def _side(where: Range, way: int, square: Expr, theta: Symbol, whole: Domain) -> Side:
    domain = whole.with_ranges({theta: where})
    (_, square), *others = smooth_pieces(square, theta, domain)
    if others or not is_continuous(square, theta, domain):
        raise UndecidedError("The distance changes its formula on one side of the base.")
    _require_rising(square, way, theta, domain)
    near, far = ends(theta, where)[::way]
    if decide(limit(square, near, domain), domain):
        raise ImproperError("The distance does not fall to 0 at the base. Choose another base.")
    return Side(where, way, square, _root_of_limit(square, far, domain))


def _require_rising(square: Expr, way: int, theta: Symbol, domain: Domain) -> None:
    slope = derivative(square, theta)
    if is_zero(slope, domain):
        raise NotationError(f"The model does not change with {theta}.")
    advice = f"Narrow the range of {theta}."
    try:
        if one_sign(slope, theta, domain) != way:
            raise UndecidedError("It falls away from the base.")
    except SignChangeError as turn:
        raise UndecidedError(
            f"The distance is not monotone: it turns at {theta} = {typed(turn.place)}. {advice}"
        ) from None
    except UnknownSignError:
        raise
    except UndecidedError as error:
        raise UndecidedError(
            f"The distance could not be shown to be monotone on each side of the base. {error}"
        ) from None


def _root_of_limit(square: Expr, approach: Approach, domain: Domain) -> Expr:
    value = limit(square, approach, domain)
    return value if value == sp.oo else root(tidy(value, domain), domain)


def root(square: Expr, domain: Domain) -> Expr:
    """√square, with any whole square taken out, if that is shorter."""
    product = simplified(square, domain)
    plain = sp.sqrt(square)
    exponents = product.exponents.items()
    if not all(domain.nonnegative(b) or e.is_even for b, e in exponents):
        return plain
    halves = [(b if domain.nonnegative(b) else build(sp.Abs, b), e / 2) for b, e in exponents]
    apart = tidy(sp.sqrt(product.number) * Powers.of(S.One, halves).expr, domain)
    return min(apart, plain, key=size)
