"""Whether an integral or a sum in one variable converges absolutely, by orders of growth."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import cases, simplest, when
from symprior.calculus.algebra.continuity import among_poles, singularities
from symprior.calculus.algebra.normal_form import flat
from symprior.calculus.algebra.recurrences import decide
from symprior.calculus.asymptotics.orders import direction, level, written
from symprior.calculus.asymptotics.series import order_of
from symprior.calculus.equations.solving import (
    between,
    crossings,
    ends,
    roots,
    sign_on,
    smooth_pieces,
)
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.expressions import (
    alternatives,
    conjuncts,
    is_open,
    power,
    subexpressions,
    substitute,
    typed,
)
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.steps import Approach
from symprior.special.table import WAVES


@dataclass(frozen=True)
class Row:
    """Where `case` holds, the integrand is of this order at this point, and needs `condition`."""

    approach: Approach
    case: Any
    order: Expr
    condition: Any


@dataclass(frozen=True)
class Convergence:
    condition: Any
    rows: tuple[Row, ...]

    def culprit(self) -> str:
        """Where it diverges, in words."""
        failing = [r for r in self.rows if r.condition == S.false] or [
            r for r in self.rows if r.condition != S.true
        ]
        places = {
            r.approach.point: f"{r.approach.variable} → {typed(r.approach.point)}, where it "
            f"behaves like {typed(r.order)}"
            for r in failing
        }
        return "as " + ", and as ".join(places.values())


def convergence(f: Expr, x: Symbol, domain: Domain) -> Convergence:
    """The exact condition for ∫|f| < ∞ over x's range, with a row for each critical point."""
    if any(x in free(node) for node in subexpressions(f, sp.Integral, sp.Sum)) and is_open(f):
        raise UndecidedError("The integrand itself has no closed form, so its growth is not known.")
    rows = []
    for layout, approaches in cases(
        lambda inner: _critical_points(inner.resolve(f), x, inner), domain
    ):
        for approach in approaches:
            try:
                rows += _rows(f, approach, layout, domain)
            except (UndecidedError, ZeroDivisionError) as error:
                waves = [c for c in subexpressions(f, *WAVES) if x in free(c)]
                cause = "It oscillates." if waves and approach.point.is_infinite else error
                raise UndecidedError(
                    f"The behaviour of {typed(f)} as {x} → {typed(approach.point)} could not be "
                    f"settled. {cause}"
                ) from None
    needs = sp.And(*(row.condition | sp.to_nnf(~row.case, simplify=False) for row in rows))
    return Convergence(simplest(needs, domain), tuple(rows))


def _critical_points(f: Expr, x: Symbol, domain: Domain) -> tuple[Approach, ...]:
    where = domain[x]
    inside = domain.with_ranges({x: Range(where.lower, where.upper)})
    risky = [p.base for p in subexpressions(f, sp.Pow) if not inside.nonnegative(p.exp)]
    risky += singularities(f)
    if unsure := among_poles(f, x, domain.inside(x)):
        call, _ = unsure[0]
        raise UndecidedError(f"{typed(call)} may have poles in the range of {x}.")
    if where.integer:
        risky = [r for r in risky if not domain.positive(r)]
    inner = between([r for e in risky if x in free(e) for r in roots(e, x, inside)], where, domain)
    if not where.integer:
        first, last = ends(x, where)
        return (first, *(Approach(x, p, side) for p in inner for side in (-1, 1)), last)
    for point in inner:
        if not (point.is_number or domain.is_integer(point)):
            raise UndecidedError(
                f"A term is infinite if {typed(point)} is a whole number. Exclude that by a range."
            )
    outer = [
        end for end in ends(x, where) if end.point.is_infinite or any(x in free(r) for r in risky)
    ]
    return (*(Approach(x, p, 1) for p in inner if domain.is_integer(p)), *outer)


def _rows(f: Expr, approach: Approach, layout: Any, domain: Domain) -> list[Row]:
    x, point = approach.variable, approach.point
    placed = domain.assuming(layout)
    term = placed[x].integer and not point.is_infinite

    def converges(order: Expr | None, inner: Domain) -> bool:
        if order is None or term:
            return order is None or direction(inner.resolve(order), inner) <= 0
        # With dx = ±t^(±1) dL for L = log(1/t), the borderline is 1/(L log L log log L).
        measure = level(1) if point.is_infinite else -level(1)
        return direction(inner.resolve(order) + measure + level(2) + level(3) + level(4), inner) < 0

    large = approach.side * -x if point.is_infinite else power(approach.side * (x - point), -1)
    rows = []
    for case, order in cases(lambda inner: order_of(f, approach, inner), placed):
        condition = when(lambda inner, o=order: converges(o, inner), placed.assuming(case))  # type: ignore[misc]
        rows.append(
            Row(
                approach,
                simplest(layout & case, domain) if layout != S.true else case,
                S.Zero if order is None else written(order, large),
                condition,
            )
        )
    return [row for row in rows if row.case != S.false]


def almost_everywhere(condition: Any, x: Symbol, domain: Domain) -> Any:
    """The condition on the other symbols for `condition` to hold at almost every x."""
    if x not in free(condition):
        return condition
    if atoms := domain[x].atoms:
        between_atoms = almost_everywhere(condition, x, domain.with_ranges({x: domain[x].interior}))
        return sp.And(between_atoms, *(substitute(condition, {x: atom}) for atom in atoms))
    if isinstance(condition, sp.And):
        return sp.And(*(almost_everywhere(part, x, domain) for part in condition.args))
    if isinstance(condition, sp.Eq | sp.Ne) and not domain[x].integer:
        return when(lambda inner: _holds_on_each_piece(condition, x, inner), domain)
    if isinstance(condition, sp.Or) and not domain[x].integer:  # such as y < 0 or y > 0
        failing = alternatives(simplest(sp.to_nnf(~condition, simplify=False), domain))
        if all(any(_has_no_mass(t, x, domain) for t in conjuncts(case)) for case in failing):
            return S.true
    if not condition.is_Relational or domain[x].integer:
        raise UndecidedError(
            f"It could not be settled where {typed(condition)} holds for every {x}."
        )

    def throughout(inner: Domain) -> bool:
        difference, where = flat(inner.resolve(condition.gts - condition.lts), inner), inner[x]
        known = inner.inside(x).truth(condition.func(*map(inner.resolve, condition.args)))
        if known is not None:
            return known
        cuts = [where.lower, *crossings(difference, x, inner), where.upper]
        least = 0 if isinstance(condition, sp.Ge | sp.Le) else 1
        return all(sign_on(difference, x, Range(a, b), inner) >= least for a, b in pairwise(cuts))

    return when(throughout, domain)


def _holds_on_each_piece(test: Any, x: Symbol, domain: Domain) -> bool:
    indicator = sp.Piecewise((1, domain.resolve(test)), (0, True))
    values = [value for _, value in smooth_pieces(indicator, x, domain, almost=True)]
    return all(decide(value, domain) for value in values)


def _has_no_mass(test: Any, x: Symbol, domain: Domain) -> bool:
    if not isinstance(test, sp.Eq) or x not in free(test):
        return False
    return bool(almost_everywhere(~test, x, domain) == S.true)
