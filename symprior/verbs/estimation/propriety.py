"""Shows that a posterior is proper where `posterior` leaves that open.

A concave logarithm with a summit falls at least linearly, so its mass is finite.

Jeffreys' prior in a regression is √det(X'WX), with the information w(ηᵢ) of each predictor in W.
By the Cauchy-Binet formula that is at most Σ |det Xₛ| Π √w(ηᵢ), over the sets s of k rows. For
counts, the other rows have chances of at most 1. So the posterior is proper if f(y | η) √w(η) has a
finite integral for each y.
"""

import sympy as sp
from sympy import S, Symbol

from symprior.calculus.integrals.iterated import iterated
from symprior.core.building import power
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.symbols import fresh
from symprior.verbs.estimation.concavity import is_affine
from symprior.verbs.estimation.search import Grounds, Search
from symprior.verbs.information.matrix import information


def require_proper(search: Search | None, under_jeffreys: tuple[Model, Symbol] | None) -> None:
    """`under_jeffreys` is one observation's model in its predictor, if the prior is Jeffreys'."""
    if search is not None and search.grounds is Grounds.CONCAVE:
        return
    if under_jeffreys is None or not _is_proper_by_minors(*under_jeffreys):
        raise UndecidedError(
            "It could not be decided whether the posterior is proper. Use a proper prior."
        )


def _is_proper_by_minors(one: Model, eta: Symbol) -> bool:
    if not all(one.domain[y].integer for y in one.variables):
        return False
    weight = information(one, [eta]).single[0]
    mass = iterated(one.density * power(weight, S.Half), [eta], one.domain, value=False)
    return bool(mass.condition == S.true)


def in_its_predictor(model: Model, unknowns: list[Symbol]) -> tuple[Model, Symbol] | None:
    """The model in η, if the unknowns stand in it only through one linear form η."""
    eta = fresh(["eta"], model.domain.ranges)
    for form in subexpressions(model.density, sp.Add, sp.Mul):
        if free(form) >= set(unknowns) and is_affine(form, unknowns, model.domain):
            density = model.density.xreplace({form: eta, -form: -eta})
            if free(density).isdisjoint(unknowns):
                domain = model.domain.with_ranges({eta: Range()})
                return Model.of(model.variables, density, domain, normalised=True), eta
    return None
