"""Marginal densities: p(x) = ∫ p(x, y) dy, in closed form where there is one.

The region is first described with y innermost, so that the range of x does not depend on it. The
joint density has mass 1, so the integral needs no argument for its convergence.
"""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, S, Symbol

from symprior.calculus.equations.regions import innermost
from symprior.calculus.integrals.iterated import iterated
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import DataSum
from symprior.core.parts import is_open, split
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.evaluation.floats.lambdified import argument_name
from symprior.families.members import Member
from symprior.families.recognition import recognise
from symprior.syntax.spelling import name_among


@record
class Marginal:
    model: Model
    kernel: Expr  # its density, but for a constant that is an unevaluated integral

    def member(self, prefer: Sequence[str]) -> Member | None:
        """The family of a marginal in one variable, if it has one."""
        if self.kernel.has(DataSum):
            return None
        (x,) = self.model.variables
        return recognise(self.kernel, x, self.model.domain, prefer, self.model.conventions)


def marginal_of(joint: Model, kept: Sequence[Symbol]) -> Marginal:
    """Of some variables of a model with mass 1."""
    others = [x for x in joint.variables if x not in kept]
    domain, _ = innermost(others, list(kept), joint.domain)
    constant, kernel = split(joint.density, *joint.variables)
    aside = S.One
    if is_open(constant):
        aside, constant = constant, S.One
    integral = iterated(constant * kernel, others, domain.inside(*kept), exists=True).value
    model = Model.of(kept, aside * integral, domain, normalised=True)
    return Marginal(replace(model, conventions=joint.conventions), integral)


def variable_named(name: str, model: Model) -> Symbol:
    name = name_among(name, [x.name for x in model.variables])
    for x in model.variables:
        if name in (x.name, argument_name(x)):
            return x
    raise NotationError(f"{name} is not one of the variables {typed(list(model.variables))}.")
