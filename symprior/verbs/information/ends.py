"""Ends of a support that move with a parameter, and when they leave the information as it is.

Let x end at e(θ), and let t be the distance to it. By Leibniz's rule, differentiating ∫ f = 1 once
and twice gives

    E[sⱼ] = ± f ∂e/∂θⱼ  and  E[∂sⱼ/∂θₖ + sⱼ sₖ] = ± ∂f/∂θⱼ ∂e/∂θₖ,

with f and its derivative taken at the end. So the score has mean 0 only if f vanishes there. The
score of a parameter that moves the end then grows like ∂ log f/∂t, and by Hardy's inequality its
variance is finite only if

    ∫ f/t² dt < ∞.

Conversely, let this hold near θ. Then f/t → 0, and so ∂f/∂t → 0, as orders of growth may be
differentiated. And as f stays 0 at the end when θ changes, ∂f/∂θⱼ → 0 too. Both boundary terms
vanish. So f ≍ t^(a-1) needs a > 2, and a density that falls faster than every power needs nothing.
Whether the expectations themselves are finite is still for the integrals to say.
"""

from functools import partial

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cases, simplest, when
from symprior.calculus.asymptotics.limits import ends, order_of
from symprior.calculus.asymptotics.orders import direction, level, written
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.pieces import smooth_pieces
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Factor, Model
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Approach
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed

# ∫ f/t² dt is finite exactly if f falls faster than t/(L · log L · log log L), with L = log(1/t).
_BORDERLINE = -level(1) - level(2) - level(3) - level(4)


@record
class MovingEnd:
    approach: Approach
    parameters: list[Symbol]  # those that move it
    density: Expr  # of its variable, given the others
    orders: list[tuple[Boolean, Expr]]  # of that density, in each case; those that pass, if any do
    vanishes: bool  # for some values of the parameters
    condition: Boolean  # for it to vanish fast enough


def moving_ends(model: Model, parameters: list[Symbol]) -> list[MovingEnd]:
    """Those of the continuous variables."""
    moving = []
    for factor in model.factors:
        for x in factor.variables:
            for approach in ends(x, model.domain[x]):
                if free(approach.point).isdisjoint(parameters):
                    continue
                end = _studied(approach, factor.density, parameters, model.domain)
                _require_one_variable(end, factor, model)
                moving.append(end)
    return moving


def _studied(approach: Approach, f: Expr, parameters: list[Symbol], domain: Domain) -> MovingEnd:
    movers = [p for p in parameters if p in free(approach.point)]
    try:
        enough = when(partial(_falls_faster, f, _BORDERLINE, approach), domain)
        condition = simplest(_interior(enough, parameters), domain)
        vanishes = True
        if condition == S.false:
            at_all = when(partial(_falls_faster, f, S.Zero, approach), domain)
            vanishes = _interior(at_all, parameters) != S.false
        orders = cases(partial(_written_order, f, approach), domain.assuming(condition))
    except (UndecidedError, ZeroSeriesError) as error:
        raise UndecidedError(
            f"The support of {approach.variable} moves with {movers[0]}, and how fast the density "
            f"vanishes at {typed(approach.point)} could not be settled. {error}"
        ) from None
    if condition != S.false:
        orders = [row for row in orders if simplest(row[0] & condition, domain) != S.false]
    return MovingEnd(approach, movers, f, orders, vanishes, condition)


def _order(f: Expr, approach: Approach, domain: Domain) -> Expr | None:
    """That of the formula in force beside the end. None if that is 0."""
    pieces = smooth_pieces(f, approach.variable, domain, almost=True)
    _, formula = pieces[0] if approach.side > 0 else pieces[-1]
    return order_of(formula, approach, domain)


def _falls_faster(f: Expr, than: Expr, approach: Approach, domain: Domain) -> bool:
    order = _order(f, approach, domain)
    return order is None or direction(domain.resolve(order) - than, domain) < 0


def _written_order(f: Expr, approach: Approach, domain: Domain) -> Expr:
    order = _order(f, approach, domain)
    if order is None:
        return S.Zero
    distance = approach.side * (approach.variable - approach.point)
    return written(order, power(distance, -1))


def _interior(condition: Boolean, parameters: list[Symbol]) -> Boolean:
    """The condition without its boundary, as a derivative needs it on both sides."""
    strict = {}
    for test in subexpressions(sp.Tuple(condition), sp.Eq, sp.Le, sp.Ge):
        if not free(test).isdisjoint(parameters):
            strict[test] = S.false if isinstance(test, sp.Eq) else sp.Gt(test.gts, test.lts)
    return condition.xreplace(strict)


def _require_one_variable(end: MovingEnd, factor: Factor, model: Model) -> None:
    """A face of a joint support can show the model to be irregular, but says nothing of corners."""
    if end.condition == S.false:
        return
    x = end.approach.variable
    opening = f"The support of {x} moves with {end.parameters[0]}, and"
    if len(factor.variables) > 1:
        raise UndecidedError(
            f"{opening} whether a joint density vanishes fast enough at its edge is not worked "
            "out. Give each variable its own '~', given the earlier ones."
        )
    for s in model.domain.ordered(free(end.condition)):
        if s in model.variables or is_indexed(s):
            raise UndecidedError(
                f"{opening} the density vanishes fast enough there only if {typed(end.condition)}, "
                f"which varies with {s}. Narrow the ranges so that it always holds."
            )
