"""Takes a model to its standard variable, as z = (x - μ)/σ does a normal one.

If u = g(x) is one to one, with the inverse h, then u has the density f(h(u)) |h'(u)|, and
E[b(x)] = E[b(h(u))]. The moments of u hold fewer parameters, and often none.
"""

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.monotone import Branch
from symprior.calculus.integrals.substitutions import standard_form
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import size
from symprior.core.records import record


@record
class Standardisation:
    """u = g(x)."""

    x: Symbol
    u: Symbol
    g: Expr
    branch: Branch
    model: Model  # of u

    def moved(self, body: Expr) -> Expr:
        """A function of x as one of u."""
        return substitute(body, {self.x: self.branch.inverse})


def standardised(model: Model, bodies: Sequence[Expr]) -> Standardisation | None:
    """The standard variable, if the model has one and some body can be written in it."""
    if not _is_smooth(model):
        return None
    (x,) = model.variables
    if not any(x in free(body) and not body.has(sp.Piecewise) for body in bodies):
        return None
    form = standard_form(model.density, x, model.domain)
    if form is None:
        return None
    change, density = form
    (branch,) = change.branches
    domain = model.domain.with_ranges({change.u: branch.image})
    standard = Model.of((change.u,), tidy(density, domain), domain)
    return Standardisation(x, change.u, tidy(change.g, domain), branch, standard)


def standardised_if_simpler(model: Model, body: Expr) -> Standardisation | None:
    """The standard variable, unless the moments that body needs are longer in it."""
    x = model.variables[0]
    if not model.domain[x].is_line and body.is_polynomial(x):
        return None  # the master integrals take a power of x as it stands
    standard = standardised(model, [body])
    if standard is None:
        return None
    before = _size_of_monomials(body, x, model.domain.inside(x))
    after = _size_of_monomials(standard.moved(body), standard.u, standard.model.domain)
    if after > before:
        return None
    return standard


def _is_smooth(model: Model) -> bool:
    """Whether it has one continuous variable, and one formula that is no mixture."""
    x, *others = model.variables
    if others or model.domain[x].integer or model.domain[x].atoms:
        return False
    return not (model.density.has(sp.Piecewise) or model.density.is_Add)


def _size_of_monomials(body: Expr, x: Symbol, domain: Domain) -> int:
    return sum(map(size, terms(body, [x], domain)))
