"""Whether a model is regular enough to have a Fisher information.

The score has mean 0 only if ∫ f = 1 may be differentiated under the integral. That fails where an
end of the support moves with a parameter, or a jump of the density does. A kink may move, as in
|x - m|: the score then exists almost everywhere, but the second derivative holds a point mass.
"""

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


def require_regular(model: Model, parameters: list[Symbol]) -> None:
    """Raise NonRegularError if the support or a jump moves with a parameter."""
    for p in parameters:
        for x in model.variables:
            if p in model.domain[x].symbols:
                raise _moving_support(x, p, model, parameters)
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


def _moving_support(
    x: Symbol, p: Symbol, model: Model, parameters: list[Symbol]
) -> NonRegularError:
    moving = frozenset().union(*(model.domain[y].symbols for y in model.variables))
    others = [q.name for q in parameters if q not in moving]
    message = (
        f"The support of {x} moves with {p}, so the information formula does not apply to {p}."
    )
    if others:
        message += f" The other parameters are regular: pass wrt={others}."
    return NonRegularError(message)
