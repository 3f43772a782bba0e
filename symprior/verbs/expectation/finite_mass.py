"""The exact condition for a density to have finite mass.

The calculus decides by orders of growth, one variable at a time. Where that fails for two positive
variables, they may come apart in others: a share and a total, (x/(x + y), x + y), or a ratio and
one of its terms, (y/x, x). A change of variables keeps the mass, and so the condition.
The last resort is a proof by bounds, which needs no closed inner integral.
"""

from sympy import Expr
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.recurrences import simplified
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.verbs.common.proofs import Proof, proof_of_mass
from symprior.verbs.transforms.maps import Maps
from symprior.verbs.transforms.several_variables import JointChange, change_several


@record
class Substitution:
    maps: Maps
    change: JointChange
    kernel: Expr  # the new density, simplified


@record
class Propriety:
    model: Model
    mass: Iterated  # only its convergence, whose condition is exact
    substitution: Substitution | None = None  # if the integral is over other variables
    proof: Proof | None = None  # if the integral decided nothing

    @property
    def condition(self) -> Boolean:
        return self.proof.condition if self.proof else self.mass.condition


def where_finite(model: Model) -> Propriety:
    mass = iterated(model.density, list(model.variables), model.domain, value=False)
    if _is_decided(mass):
        return Propriety(model, mass)
    for maps in _other_variables(model):
        try:
            change = change_several(model, maps)
        except UndecidedError:
            continue
        new = change.model
        kernel = simplified(new.density, new.domain).expr  # B(a + 1, b)/B(a, b) is rational
        new_mass = iterated(kernel, list(maps), new.domain, value=False)
        if _is_decided(new_mass):
            return Propriety(model, new_mass, Substitution(maps, change, kernel))
    if proof := proof_of_mass(model):
        return Propriety(model, mass, proof=proof)
    raise UndecidedError(f"Propriety could not be decided. {mass.doubt}")


def _is_decided(mass: Iterated) -> bool:
    return mass.condition is not None and not mass.doubt


def _other_variables(model: Model) -> list[Maps]:
    supports = [model.domain[x] for x in model.variables]
    if len(supports) != 2 or any(where.integer or where.lower != 0 for where in supports):
        return []
    x, y = model.variables
    m = fresh("mwv", model.domain.ranges)
    s = fresh("stu", model.domain.ranges)
    return [{m: x / (x + y), s: x + y}, {s: y / x, x: x}]
