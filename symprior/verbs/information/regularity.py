"""Whether a model is regular enough to have a Fisher information.

The score has mean 0 only if ∫ f = 1 may be differentiated under the integral. That fails where a
point mass or a jump of the density moves with a parameter. An end of the support may move if the
density vanishes fast enough there (see `ends`). So may a kink, as in |x - m|: the score then exists
almost everywhere, but the second derivative holds a point mass.
"""

from collections.abc import Collection

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.asymptotics.limits import limit
from symprior.calculus.equations.inverses import preimages
from symprior.calculus.equations.pieces import switches
from symprior.core.assumptions import Assumptions
from symprior.core.errors import NonRegularError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Approach
from symprior.core.signs import ZERO
from symprior.core.typed_form import typed
from symprior.verbs.information.ends import MovingEnd, moving_ends


def require_regular(model: Model, parameters: list[Symbol]) -> list[MovingEnd]:
    """The ends that move, each with its condition. Raises NonRegularError if none would do."""
    _require_fixed_masses(model, parameters)
    ends = moving_ends(model, parameters)
    if abrupt := [end for end in ends if end.condition == S.false]:
        movers = {p for end in abrupt for p in end.parameters}
        raise NonRegularError(_too_abrupt(abrupt[0]) + _on_the_others(parameters, movers))
    _require_fixed_jumps(model, parameters)
    return ends


def _require_fixed_masses(model: Model, parameters: list[Symbol]) -> None:
    for x in model.variables:
        where = model.domain[x]
        held = where.symbols if where.integer else free(sp.Tuple(*where.atoms))
        if movers := [p for p in parameters if p in held]:
            p = movers[0]
            raise NonRegularError(
                f"The support of {x} moves with {p}, and so does a point mass, so the information "
                f"formula does not apply to {p}.{_on_the_others(parameters, where.symbols)}"
            )


def _require_fixed_jumps(model: Model, parameters: list[Symbol]) -> None:
    for p in parameters:
        for x in model.variables:
            for switch in _moving_switches(model, x, p):
                if not _is_continuous_at(switch, x, model):
                    raise NonRegularError(
                        f"The density jumps where {typed(switch)} = 0, which moves with {p}, "
                        f"so the information formula does not apply to {p}."
                    )


def has_moving_kink(model: Model, parameters: list[Symbol]) -> bool:
    """Whether a regular model changes its formula at a point that moves with a parameter."""
    return any(_moving_switches(model, x, p) for p in parameters for x in model.variables)


def away_from_corners(model: Model, parameters: list[Symbol]) -> Assumptions:
    """Where the density has a corner in a parameter alone, as 1 + |t| has, there is no score."""
    assumptions = Assumptions(model.domain)
    for p in parameters:
        for switch in switches(model.density, p):
            if free(switch).isdisjoint(model.variables) and assumptions.domain.signs(switch) & ZERO:
                assumptions = assumptions.requiring(sp.Ne(switch, 0))
    return assumptions


def _moving_switches(model: Model, x: Symbol, p: Symbol) -> list[Expr]:
    return [switch for switch in switches(model.density, x) if p in free(switch)]


def _is_continuous_at(switch: Expr, x: Symbol, model: Model) -> bool:
    """Whether the density is seen to be finite and continuous in x wherever switch = 0."""
    domain = model.domain
    points = preimages(switch, x, S.Zero, domain)
    if not points or domain[x].integer:
        return False
    for point in points:
        left, right = (limit(model.density, Approach(x, point, side), domain) for side in (-1, 1))
        if left.is_infinite or not is_zero(left - right, domain):
            return False
    return True


def _too_abrupt(end: MovingEnd) -> str:
    x, point = end.approach.variable, typed(end.approach.point)
    p = end.parameters[0]
    cause = "does not vanish at that end"
    if end.vanishes:
        _, order = end.orders[0]
        cause = (
            f"vanishes too slowly at that end: it behaves like {typed(order)}, and must fall "
            "faster than the distance"
        )
    return (
        f"The support of {x} moves with {p}, and as {x} → {point} the density {cause}. So the "
        f"information formula does not apply to {p}."
    )


def _on_the_others(parameters: list[Symbol], irregular: Collection[Symbol]) -> str:
    others = [q.name for q in parameters if q not in irregular]
    if not others:
        return ""
    return f" For the other parameters, pass wrt={others}."
