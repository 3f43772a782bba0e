"""Integrates the latent variables out of a joint density, in an order that closes.

A latent variable with no children takes its own density away with it, as that has mass 1. Pieces
that no latent variable ties to the target are constants. Of the rest, arrays go before single
variables, as integrating out what the elements share would tie them together.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.records import record
from symprior.core.symbols import stem
from symprior.verbs.hierarchy.elimination import Elimination, Setting, eliminated
from symprior.verbs.hierarchy.models import Mass
from symprior.verbs.hierarchy.pieces import Block, Piece, blocks_of


@record
class Collapse:
    """The pieces that are left, after the eliminations so far."""

    pieces: tuple[Piece, ...]
    latent: tuple[Block, ...]
    kept: tuple[Block, ...]  # unknown, but not to be integrated out
    originals: tuple[Piece, ...]
    unknown: tuple[Block, ...]  # in those
    domain: Domain
    is_finite: (
        bool  # the unknowns have proper priors, so the whole integral is, for almost all data
    )
    conditions: Boolean = S.true
    eliminations: tuple[Elimination, ...] = ()

    @property
    def diverges(self) -> bool:
        return bool(self.conditions == S.false)

    def after(self, block: Block, steps: Sequence[Elimination], setting: Setting) -> "Collapse":
        others = [piece for piece in self.pieces if not setting.holds(piece, block)]
        results = [piece for step in steps for piece in (step.result, *step.leftovers)]
        needs = sp.And(*(step.condition for step in steps if step.condition is not None))
        return replace(
            self,
            pieces=(*others, *results),
            latent=tuple(other for other in self.latent if other != block),
            domain=self.domain.assuming(needs),
            conditions=self.conditions & needs,
            eliminations=(*self.eliminations, *steps),
        )

    def attempt(self, block: Block, setting: Setting) -> list[Elimination] | None:
        owners = [p for p in self.originals if block in blocks_of([p], setting.fixed)]
        return eliminated(
            block, owners, self.pieces, self.unknown, self.domain, setting, self.is_finite
        )

    def in_order(self) -> list[Block]:
        """Arrays first, by their subscripts. Of single variables, those on the whole line."""

        def key(block: Block) -> tuple[int, bool]:
            x = next(x for x in self.domain.ranges if stem(x) == block.stem)
            return -block.are_fixed.count(False), not self.domain[x].is_line

        ordered = sorted(self.latent, key=key)
        arrays = [block for block in ordered if not all(block.are_fixed)]
        return arrays or ordered


def without_barren(
    pieces: Sequence[Piece], latent: Sequence[Block], setting: Setting
) -> tuple[list[Piece], list[Piece]]:
    """The pieces that stay, and those that go."""
    kept, barren = list(pieces), []
    for _ in pieces:
        for piece in kept:
            blocks = blocks_of([piece], setting.fixed)
            holding = [p for p in kept if any(setting.holds(p, block) for block in blocks)]
            are_own = all(blocks_of([p], setting.fixed) == blocks for p in holding)
            if set(blocks) <= set(latent) and are_own and piece.mass >= Mass.FINITE:
                kept = [p for p in kept if p not in holding]
                barren += holding
                break
    return kept, barren


def tied_to(
    targets: Sequence[Block], pieces: Sequence[Piece], latent: Sequence[Block], setting: Setting
) -> tuple[list[Piece], list[Block]]:
    """The pieces and the latent blocks that the targets' density rests on."""
    reached = list(targets)
    tied: list[Piece] = []
    for block in reached:
        tied += [piece for piece in pieces if setting.holds(piece, block) and piece not in tied]
        reached += [
            other
            for other in latent
            if other not in reached and any(setting.holds(piece, other) for piece in tied)
        ]
    return [p for p in pieces if p in tied], [block for block in latent if block in reached]


def collapse_of(
    pieces: Sequence[Piece], latent: Sequence[Block], kept: Sequence[Block], domain: Domain
) -> Collapse:
    is_finite = all(piece.mass >= Mass.FINITE for piece in pieces)
    whole = tuple(pieces)
    return Collapse(whole, tuple(latent), tuple(kept), whole, (*latent, *kept), domain, is_finite)


def in_closed_form(collapse: Collapse, setting: Setting) -> Collapse:
    """Goes on for as long as some integral closes, and stops at one that diverges."""
    while collapse.latent and not collapse.diverges:
        for block in collapse.in_order():
            steps = collapse.attempt(block, setting)
            if steps is not None and all(map(_is_settled, steps)):
                collapse = collapse.after(block, steps, setting)
                break
        else:
            break
    return collapse


def _is_settled(step: Elimination) -> bool:
    return bool(step.condition == S.false or (step.is_closed and step.condition is not None))


def with_open_integral(collapse: Collapse, setting: Setting) -> Collapse:
    """The last latent block stays under its integral sign."""
    block, *others = collapse.latent
    steps = None if others else collapse.attempt(block, setting)
    if steps is None:
        names = ", ".join(dict.fromkeys(block.stem for block in collapse.latent))
        raise UndecidedError(
            f"No closed form was found for the integral over {names}. Put some of these after the "
            "bar, or sample them all with gibbs."
        )
    return collapse.after(block, steps, setting)
