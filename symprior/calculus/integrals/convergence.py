"""Whether an integral or a sum in one variable converges absolutely, by orders of growth.

Away from its critical points the integrand is locally bounded. Those are the ends of the range, and
the zeros of its divisors and other singular quantities. So ∫|f| is finite exactly when it is so
beside each of them, and there f may be replaced by its order of growth.

Let t → 0+ be the distance to the point, or 1/|x| at infinity, and L = log(1/t). Then |dx| is
t dL or dL/t, and Bertrand's test says that ∫ g dL converges exactly when g falls faster than

    1/(L · log L · log log L),

for every order that holds no deeper logarithm. So t^(a-1) needs a > 0, or a = 0 and L^b with
b < -1, and so on. The same holds for the tail of a sum, whose terms are monotone in their order.
At a finite point, a term of a sum need only be finite.

The places of the critical points, the order at each, and the test may all ask for signs. The case
analysis turns those into the condition, which is therefore exact.
"""

from functools import partial

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cases, negation, simplest, when
from symprior.calculus.algebra.continuity import among_poles, singularities
from symprior.calculus.asymptotics.limits import ends, order_of
from symprior.calculus.asymptotics.orders import direction, level, written
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.roots import between, roots
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Approach, Range
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.special.table import WAVES

_BORDERLINE = -level(2) - level(3) - level(4)


@record
class Row:
    """Where `case` holds, the integrand is of this order at this point, and needs `condition`."""

    approach: Approach
    case: Boolean
    order: Expr
    condition: Boolean


@record
class Convergence:
    condition: Boolean
    rows: tuple[Row, ...]

    def culprit(self) -> str:
        """Where it diverges, in words."""
        failing = [row for row in self.rows if row.condition == S.false]
        if not failing:
            failing = [row for row in self.rows if row.condition != S.true]
        one_for_each_point = {row.approach.point: row for row in failing}
        places = [
            f"{row.approach.variable} → {typed(point)}, where it behaves like {typed(row.order)}"
            for point, row in one_for_each_point.items()
        ]
        return "as " + ", and as ".join(places)


def convergence(f: Expr, x: Symbol, domain: Domain) -> Convergence:
    """The exact condition for ∫|f| < ∞ over x's range, with a row for each critical point."""
    if any(x in free(node) for node in subexpressions(f, sp.Integral, sp.Sum)):
        raise UndecidedError("The integrand itself has no closed form, so its growth is not known.")
    layouts = cases(lambda inner: _critical_points(inner.resolve(f), x, inner), domain)
    rows = []
    for layout, approaches in layouts:
        for approach in approaches:
            try:
                rows += rows_at(f, approach, layout, domain)
            except (UndecidedError, ZeroSeriesError) as error:
                raise _unsettled(f, approach, error) from None
    return Convergence(simplest(needs_of(rows), domain), tuple(rows))


def needs_of(rows: list[Row]) -> Boolean:
    """That each row's condition holds wherever its case does."""
    return sp.And(*(row.condition | negation(row.case) for row in rows))


def _unsettled(f: Expr, approach: Approach, error: Exception) -> UndecidedError:
    x, point = approach.variable, approach.point
    cause = str(error)
    if point.is_infinite and any(x in free(wave) for wave in subexpressions(f, *WAVES)):
        cause = "It oscillates."
    return UndecidedError(
        f"The behaviour of {typed(f)} as {x} → {typed(point)} could not be settled. {cause}"
    )


def _critical_points(f: Expr, x: Symbol, domain: Domain) -> tuple[Approach, ...]:
    where = domain[x]
    inside = domain.with_ranges({x: Range(where.lower, where.upper)})
    risky = [p.base for p in subexpressions(f, sp.Pow) if not inside.nonnegative(p.exp)]
    risky += singularities(f)
    if unsure := among_poles(f, x, domain.inside(x)):
        call, _ = unsure[0]
        raise UndecidedError(f"{typed(call)} may have poles in the range of {x}.")
    risky = [quantity for quantity in risky if x in free(quantity)]
    if where.integer:
        risky = [quantity for quantity in risky if not domain.positive(quantity)]
    inner = between([r for quantity in risky for r in roots(quantity, x, inside)], where, domain)
    first, last = ends(x, where)
    if not where.integer:
        return (first, *(Approach(x, p, side) for p in inner for side in (-1, 1)), last)
    outer = [end for end in (first, last) if end.point.is_infinite or risky]
    return (*(Approach(x, p, 1) for p in _whole_among(inner, domain)), *outer)


def _whole_among(points: list[Expr], domain: Domain) -> list[Expr]:
    for point in points:
        if not (point.is_number or domain.is_integer(point)):
            raise UndecidedError(
                f"A term is infinite if {typed(point)} is a whole number. Exclude that by a range."
            )
    return [point for point in points if domain.is_integer(point)]


def rows_at(f: Expr, approach: Approach, layout: Boolean, domain: Domain) -> list[Row]:
    """One for each order that f may have at a point, in the case `layout` that puts it there."""
    placed = domain.assuming(layout)
    rows = []
    for case, order in cases(partial(order_of, f, approach), placed):
        condition = when(partial(is_integrable, order, approach), placed.assuming(case))
        if layout != S.true:
            case = simplest(layout & case, domain)
        if case != S.false:
            rows.append(Row(approach, case, in_the_variable(order, approach), condition))
    return rows


def is_integrable(order: Expr | None, approach: Approach, domain: Domain) -> bool:
    """Whether a function of this order is, beside the point. None is the order of zero."""
    if order is None:
        return True
    order = domain.resolve(order)
    if approach.point.is_infinite:
        return direction(order + level(1) - _BORDERLINE, domain) < 0
    if domain[approach.variable].integer:
        return direction(order, domain) <= 0
    return direction(order - level(1) - _BORDERLINE, domain) < 0


def in_the_variable(order: Expr | None, approach: Approach) -> Expr:
    x, point, side = approach.variable, approach.point, approach.side
    if order is None:
        return S.Zero
    if point.is_infinite:
        return written(order, side * -x)
    return written(order, power(side * (x - point), -1))
