"""The product of the pieces that hold some variables, as a function of those.

A support that must hold for every i becomes one test of an extreme: x > bᵢ for all i exactly when
x > maxᵢ bᵢ.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.index_sums import exposed, product, raised_singly
from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import constant_and_kernel
from symprior.calculus.algebra.tidy import spelt
from symprior.calculus.equations.regions import nested
from symprior.core.building import rewrite
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import MaxOver, MinOver, Over, free, indicator
from symprior.core.parts import conjuncts, multiply_out, split, subexpressions
from symprior.core.spans import nested_over
from symprior.core.typed_form import typed
from symprior.verbs.hierarchy.pieces import Piece


def reduced(piece: Piece, focus: Sequence[Symbol], domain: Domain) -> Expr:
    """The whole piece, with the focus outside its sums as far as it can be."""
    inside = where_positive(piece, domain)
    whole = product(exposed(piece.density, focus, inside), piece.spans, focus, inside)
    if piece.guard == S.true:
        return whole
    return raised_singly(whole, indicator(piece.guard))


def for_each_value(pieces: Sequence[Piece], x: Symbol, domain: Domain) -> Expr:
    """For a variable whose few values are put in one by one, a single factor may stay as typed."""
    return sp.Mul(*(reduced(p, [x], domain) if p.spans else p.product() for p in pieces))


def where_positive(piece: Piece, domain: Domain) -> Domain:
    """For the factors of this piece alone, which a restriction may have chosen."""
    return domain.assuming(sp.And(*piece.tests))


def beside(focus: Sequence[Symbol], pieces: Sequence[Piece], domain: Domain) -> Domain:
    """With what the pieces ask of the symbols other than the focus."""
    tests = [test for test in _common_tests(pieces) if free(test).isdisjoint(focus)]
    return domain.assuming(sp.And(*tests))


def within(focus: Sequence[Symbol], pieces: Sequence[Piece], domain: Domain) -> Domain:
    """Where the product of the pieces is positive."""
    return domain.inside(*focus).assuming(sp.And(*_common_tests(pieces)))


def _common_tests(pieces: Sequence[Piece]) -> list[Boolean]:
    return [test for piece in pieces if not piece.is_restricted for test in piece.tests]


def supports(
    pieces: Sequence[Piece], focus: Sequence[Symbol], domain: Domain
) -> tuple[list[Boolean], list[Piece]]:
    """The tests that the pieces put to the focus, and pieces for what they ask of the others."""
    on_focus = []
    others = []
    for piece in pieces:
        rest = [test for test in piece.tests if free(test).isdisjoint(focus)]
        for test in (test for test in piece.tests if test not in rest):
            bounds, room = _for_every_element(test, piece, focus, domain)
            on_focus += bounds
            rest += conjuncts(room) if room != S.true else ()
        if rest:
            others.append(Piece(S.One, piece.spans, tuple(rest), guard=piece.guard))
    return on_focus, others


def _for_every_element(
    test: Boolean, piece: Piece, focus: Sequence[Symbol], domain: Domain
) -> tuple[list[Boolean], Boolean]:
    """Tests of the focus, and what each element needs in order to leave it room."""
    x, *others = (x for x in focus if x in free(test))
    spans = [span for span in piece.spans if span.varying(test)]
    if (spans and others) or piece.guard != S.true or (piece.is_restricted and not spans):
        raise UndecidedError(f"The support {typed(test)} could not be solved for {x}.")
    if not spans:
        return [test], S.true
    region, room = nested([test], [x], domain)
    own, cut = domain[x], region[x]
    lower, upper = -sp.oo, sp.oo
    if cut.lower != own.lower:
        lower = _extreme(MaxOver, cut.lower, own.lower, piece, x)
    if cut.upper != own.upper:
        upper = _extreme(MinOver, cut.upper, own.upper, piece, x)
    return replace(cut, lower=lower, upper=upper).conditions(x), room


def _extreme(kind: type[Over], bound: Expr, own: Expr, piece: Piece, x: Symbol) -> Expr:
    """An element that a restriction leaves out sets no bound beyond the variable's own."""
    spans = [replace(span, restriction=S.true) for span in piece.spans]
    restriction = sp.And(*(span.restriction for span in piece.spans))
    if restriction != S.true:
        if own.is_infinite:
            raise UndecidedError(f"The support of {x} has no end if its group is empty.")
        bound = sp.Piecewise((bound, restriction), (own, True))
    return nested_over(kind, bound, spans)


def kernels_of(pieces: Sequence[Piece], focus: Sequence[Symbol], domain: Domain) -> list[Expr]:
    """Each piece, without its factors that are free of the focus."""
    kernels = []
    for piece in pieces:
        inside = where_positive(piece, domain)
        whole = reduced(_without_constant(piece, focus), focus, domain)
        _, kernel = constant_and_kernel(powers(whole, inside), focus)
        kernels.append(as_typed(spelt(kernel, inside), piece))
    return kernels


def as_typed(expr: Expr, piece: Piece) -> Expr:
    """(y - a - b (x - c))², which the normal form has multiplied out."""
    bases = [node.base for node in subexpressions(piece.density, sp.Pow) if node.exp == 2]
    typed_as = {multiply_out(way * base): base for base in bases for way in (1, -1)}

    def respelt(node: Expr) -> Expr:
        if node.is_Pow and node.exp == 2 and node.base.is_Add:
            return typed_as.get(multiply_out(node.base), node.base) ** 2
        return node

    return rewrite(expr, respelt)


def _without_constant(piece: Piece, focus: Sequence[Symbol]) -> Piece:
    """A constant may differ between cases that the focus decides, and carry the density's sign."""
    constant, kernel = split(piece.density, *focus)
    tests = sp.Tuple(piece.guard, *(span.restriction for span in piece.spans))
    if constant.could_extract_minus_sign() or not free(tests).isdisjoint(focus):
        return piece
    return replace(piece, density=kernel)
