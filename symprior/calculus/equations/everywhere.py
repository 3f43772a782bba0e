"""What the other symbols need for a condition to hold at almost every value of a variable."""

from contextlib import suppress

import sympy as sp
from sympy import S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation, simplest, when
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.normal_form import flat
from symprior.calculus.equations.pieces import cut_at, smooth_pieces
from symprior.calculus.equations.roots import crossings, sign_on
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import alternatives, conjuncts
from symprior.core.typed_form import typed


def almost_everywhere(condition: Boolean, x: Symbol, domain: Domain) -> Boolean:
    """The condition on the other symbols for `condition` to hold at almost every x."""
    if x not in free(condition):
        return condition
    if atoms := domain[x].atoms:
        between_atoms = almost_everywhere(condition, x, domain.with_ranges({x: domain[x].interior}))
        return sp.And(between_atoms, *(substitute(condition, {x: atom}) for atom in atoms))
    if isinstance(condition, sp.And):
        return sp.And(*(almost_everywhere(part, x, domain) for part in condition.args))
    if not domain[x].integer:
        if isinstance(condition, sp.Eq | sp.Ne):
            return when(lambda inner: _holds_on_each_piece(condition, x, inner), domain)
        if condition.is_Relational:
            return when(lambda inner: _holds_between_crossings(condition, x, inner), domain)
        if isinstance(condition, sp.Or) and _fails_without_mass(condition, x, domain):
            return S.true
    raise UndecidedError(f"It could not be settled where {typed(condition)} holds for every {x}.")


def _holds_on_each_piece(equation: Relational, x: Symbol, domain: Domain) -> bool:
    indicator = sp.Piecewise((1, domain.resolve(equation)), (0, True))
    values = [value for _, value in smooth_pieces(indicator, x, domain, almost=True)]
    return all(decide(value, domain) for value in values)


def _holds_between_crossings(inequality: Relational, x: Symbol, domain: Domain) -> bool:
    difference = flat(domain.resolve(inequality.gts - inequality.lts), domain)
    known = domain.inside(x).truth(inequality.func(*map(domain.resolve, inequality.args)))
    if known is not None:
        return known
    least_sign = 0 if isinstance(inequality, sp.Ge | sp.Le) else 1
    pieces = cut_at(domain[x], crossings(difference, x, domain))
    return all(sign_on(difference, x, piece, domain) >= least_sign for piece in pieces)


def _fails_without_mass(condition: Boolean, x: Symbol, domain: Domain) -> bool:
    """As "y < 0 or y > 0" fails only where y = 0."""
    failing = alternatives(simplest(negation(condition), domain))
    return all(any(_has_no_mass(test, x, domain) for test in conjuncts(case)) for case in failing)


def _has_no_mass(test: Boolean, x: Symbol, domain: Domain) -> bool:
    if not isinstance(test, sp.Eq) or x not in free(test):
        return False
    return bool(almost_everywhere(~test, x, domain) == S.true)


def excludes_no_mass(test: sp.Ne, variables: list[Symbol], domain: Domain) -> bool:
    """Whether it is seen to cut only points out of an interval, which leaves a density as it is."""
    for x in variables:
        if x in free(test) and not domain[x].integer:
            with suppress(UndecidedError):
                if almost_everywhere(test, x, domain.inside(*variables)) == S.true:
                    return True
    return False
