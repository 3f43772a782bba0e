"""Propriety at all data, where proper priors show it only for almost all.

Tied data can make a normal likelihood so large near σ = 0 that no prior mass tames it. But a
bounded factor keeps a finite mass finite. So the posterior is proper if the priors still have a
finite integral with the unbounded factors of the likelihood alone, such as Πᵢ 1/σ.
"""

from copy import deepcopy
from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from symprior.calculus.integrals.bounded import is_bounded
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.stand_ins import StandIns
from symprior.results.indexed.verdict import Verdict
from symprior.verbs.hierarchy.collapsing import Collapse, collapse_of, without_barren
from symprior.verbs.hierarchy.elimination import Setting
from symprior.verbs.hierarchy.models import Mass
from symprior.verbs.hierarchy.pieces import Piece, blocks_of, occurrences
from symprior.verbs.hierarchy.propriety import by_integrals


def by_bounds(collapse: Collapse, setting: Setting) -> Verdict:
    """For a collapse that is proper for almost all data. It never shows impropriety."""
    priors, unbounded = [], []
    for piece in collapse.originals:
        blocks = set(blocks_of([piece], setting.fixed))
        if blocks <= set(collapse.unknown):
            priors.append(piece)
        elif not blocks.isdisjoint(collapse.unknown):
            return Verdict()
        elif (factor := _unbounded_part(piece, collapse, setting)) != 1:
            unbounded.append(Piece(factor, piece.spans, guard=piece.guard))
    if not unbounded:
        return Verdict(S.true)
    pieces, _ = without_barren([*priors, *unbounded], collapse.unknown, setting)
    left = [block for block in collapse.unknown if block in blocks_of(pieces, setting.fixed)]
    unseen = replace(setting, letters=deepcopy(setting.letters))  # it takes no name from the page
    try:
        majorant = by_integrals(collapse_of(pieces, left, (), setting.hierarchy.box), unseen)
    except UndecidedError:
        return Verdict()
    return Verdict(majorant.verdict.enough)


def _unbounded_part(piece: Piece, collapse: Collapse, setting: Setting) -> Expr:
    """Of the density of some data, as a function of the unknowns."""
    box = setting.hierarchy.box
    if piece.mass >= Mass.FINITE and all(box[x].integer for x in piece.variables):
        return S.One  # a probability
    held = {x for block in collapse.unknown for x in occurrences(block, piece, setting.fixed)}
    plain = StandIns(box, ())
    density = plain(piece.density)
    meanings = plain.meanings
    unknowns = [name for name in meanings if not free(meanings[name]).isdisjoint(held)]
    domain = plain.domain.inside(*unknowns)
    if is_bounded(density, unknowns, domain):
        return S.One
    factors = [f for f in sp.Mul.make_args(density) if not is_bounded(f, unknowns, domain)]
    part = sp.Mul(*factors)
    return plain.restored(part) if domain.nonnegative(part) else piece.density
