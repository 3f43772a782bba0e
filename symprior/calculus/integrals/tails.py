"""Distribution functions as formulas."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.integration import closed_form
from symprior.core.building import point_masses
from symprior.core.domain import Domain
from symprior.core.model import Model
from symprior.core.ranges import Range
from symprior.core.symbols import fresh

_LARGE_NUMBER = 1e5  # with one in a density, quadrature is quicker than a closed tail


def tail(model: Model, upper: bool) -> tuple[Expr, Symbol, Domain]:
    """P(x ≤ t), or P(x > t), as a formula in a new symbol t inside the support."""
    (x,) = model.variables
    where = model.domain[x]
    t = fresh("tsc", model.domain.ranges)
    domain = model.domain.with_ranges({t: where.interior})
    if not upper:
        part = Range(where.lower, t, where.integer)
    elif where.integer:
        part = Range(t + 1, where.upper, integer=True)
    else:
        part = Range(t, where.upper)
    value = _mass_over(part, model.density, x, domain)
    masses = point_masses(model.density, x, where.atoms, where.atoms_apart)
    for atom, mass in zip(where.atoms, masses, strict=True):
        is_in_tail = atom > t if upper else atom <= t
        value += sp.Piecewise((mass, is_in_tail), (0, True))
    return value, t, domain


def _mass_over(part: Range, density: Expr, x: Symbol, domain: Domain) -> Expr:
    """In a closed form that holds on the whole domain, or else unevaluated."""
    has_large_number = any(n.is_number and n > _LARGE_NUMBER for n in density.atoms())
    if not (part.integer or has_large_number):
        closed = closed_form(density, x, domain.with_ranges({x: part}))
        if closed and domain.truth(closed.enough & closed.needs):
            return tidy(closed.value, domain)
    return part.total(density, x)
