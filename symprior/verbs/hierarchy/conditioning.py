"""The density of some targets, given some variables, with all the others integrated out."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation
from symprior.core.domain import Domain
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.records import record
from symprior.core.symbols import array_name, is_indexed, stem
from symprior.data.meaning.array_sums import AtValues
from symprior.results.indexed.verdict import Verdict
from symprior.verbs.common.definitions import on_support
from symprior.verbs.hierarchy.bounds import by_bounds
from symprior.verbs.hierarchy.collapsing import (
    Collapse,
    collapse_of,
    in_closed_form,
    tied_to,
    with_open_integral,
    without_barren,
)
from symprior.verbs.hierarchy.elimination import Setting
from symprior.verbs.hierarchy.kernels import beside
from symprior.verbs.hierarchy.laws import Law, Normaliser
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.models import Hierarchy, Mass
from symprior.verbs.hierarchy.pieces import Block, Piece, block_of, blocks_of, pieces_of
from symprior.verbs.hierarchy.propriety import (
    Basis,
    Propriety,
    propriety_of,
    simplest_indexed,
    verdict_after,
)
from symprior.verbs.hierarchy.question import Question
from symprior.verbs.hierarchy.singling import singled_out


@record
class Conditioning:
    hierarchy: Hierarchy
    question: Question
    setting: Setting
    barren: tuple[Piece, ...]
    collapse: Collapse
    pieces: tuple[Piece, ...]  # those that hold a target in the end
    laws: tuple[Law, ...]
    propriety: Propriety

    @property
    def targets(self) -> tuple[Symbol, ...]:
        return self.question.targets

    @property
    def conditions(self) -> Boolean:
        """For the density to hold."""
        return S.true if self.propriety.condition is None else self.propriety.condition

    @property
    def stated(self) -> Domain:
        """The model's own domain, with the indices that were added."""
        return self.hierarchy.model.domain.with_ranges(self.setting.letters.indices)


def condition_on(hierarchy: Hierarchy, question: Question, letters: Letters) -> Conditioning:
    setting = Setting(hierarchy, question.fixed, letters)
    result = _conditioning(question, setting)
    at = AtValues(question.known, (), result.stated)
    steps = result.collapse.eliminations
    if any(step.is_in_doubt and at(step.condition) == S.false for step in steps):
        wary = Setting(hierarchy, question.fixed, Letters(hierarchy.model.domain), is_wary=True)
        return _conditioning(question, wary)
    return result


def _conditioning(question: Question, setting: Setting) -> Conditioning:
    hierarchy, letters = setting.hierarchy, setting.letters
    pieces = singled_out(question.fixed, hierarchy, letters)
    kept = [block_of(x, question.fixed) for x in question.targets]
    blocks = blocks_of(pieces, question.fixed)
    latent = [b for b in blocks if b not in kept and not _is_given(b, question)]
    _require_densities([*kept, *latent], hierarchy)
    pieces, barren = without_barren(pieces, latent, setting)
    given = [p for p in pieces if not any(setting.holds(p, block) for block in (*kept, *latent))]
    pieces, latent = tied_to(kept, pieces, latent, setting)

    closed = in_closed_form(
        collapse_of(pieces, latent, kept, beside((), given, hierarchy.box)), setting
    )
    _require_finite(closed)
    collapse = with_open_integral(closed, setting) if closed.latent else closed
    holding = [p for p in collapse.pieces if not p.symbols.isdisjoint(question.targets)]
    has_mass_one = len(holding) == len(collapse.pieces) and _are_densities(closed, setting)
    normaliser = Normaliser(
        question.targets,
        beside(question.targets, collapse.pieces, collapse.domain),
        letters,
        hierarchy.model.conventions,
        collapse.is_finite,
        has_mass_one,
        tuple(f.family for f in hierarchy.model.factors if f.variables == question.targets),
    )
    laws = normaliser.laws(holding)
    propriety = _of_laws(laws, closed, setting) or _of_whole(closed, question, setting)
    if (
        propriety.condition is None
        and closed.latent
        and collapse.eliminations[-1].condition is None
    ):
        raise UndecidedError(
            f"The integral over {closed.latent[0].stem} has no closed form, and is not known to be "
            "finite. Put it after the bar, or give it a proper prior."
        )
    if propriety.condition == S.false:
        raise ImproperError(
            f"The density of {_names(question.targets)} is improper: its integral diverges "
            f"{propriety.culprit()}. Use a proper prior."
        )
    if propriety.verdict.enough == S.false and closed.is_finite:
        propriety = replace(propriety, verdict=by_bounds(closed, setting))
    if propriety.condition is not None:
        laws = [_over_its_integral(law) if law.condition is None else law for law in laws]
    return Conditioning(
        hierarchy,
        question,
        setting,
        tuple(barren),
        collapse,
        tuple(holding),
        tuple(laws),
        propriety,
    )


def _names(variables: tuple[Symbol, ...]) -> str:
    return ", ".join(map(str, variables))


def _is_given(block: Block, question: Question) -> bool:
    if question.given is None:
        return True
    for x in (x for x in question.given if array_name(x) == block.stem):
        asked = block_of(x, question.fixed).are_fixed
        if all(own or not wanted for own, wanted in zip(block.are_fixed, asked, strict=False)):
            return True
    return False


def _require_densities(unknown: list[Block], hierarchy: Hierarchy) -> None:
    for factor in hierarchy.model.factors:
        x = factor.variables[0]
        if factor.event is not None and stem(x) in (block.stem for block in unknown):
            raise NotationError(
                f"With event=, {x} has a likelihood and no distribution, so it must be observed."
            )


def _require_finite(collapse: Collapse) -> None:
    if collapse.diverges:
        step = next(step for step in collapse.eliminations if step.condition == S.false)
        raise ImproperError(
            f"{step.x} cannot be integrated out: its integral diverges "
            f"{step.integration.culprit()}. Use a proper prior."
        )


def _are_densities(collapse: Collapse, setting: Setting) -> bool:
    """Whether the pieces were the densities of the unknowns, and of nothing that is given."""
    pieces = collapse.originals
    are_whole = all(piece.mass is Mass.ONE for piece in pieces)
    return are_whole and set(blocks_of(pieces, setting.fixed)) <= set(collapse.unknown)


def _of_whole(collapse: Collapse, question: Question, setting: Setting) -> Propriety:
    """A marginal has the mass of the whole posterior, in which no element need be singled out."""
    hierarchy = setting.hierarchy
    given = {array_name(x) for x in question.given or ()}
    are_whole = question.given is not None and not any(map(is_indexed, question.given))
    if not (question.fixed and are_whole and given.isdisjoint(map(stem, question.targets))):
        return propriety_of(collapse, setting)
    unknown = {block.stem for block in collapse.unknown}
    whole = replace(setting, fixed=())
    owned = {stem(x) for piece in collapse.originals for x in piece.variables}
    pieces = [piece for piece in pieces_of(hierarchy) if stem(piece.variables[0]) in owned]
    blocks = [block for block in blocks_of(pieces, ()) if block.stem in unknown]
    return propriety_of(collapse_of(pieces, blocks, (), hierarchy.box), whole)


def _of_laws(laws: list[Law], collapse: Collapse, setting: Setting) -> Propriety | None:
    """The laws' own integrals settle it, unless another is open within them."""
    for law in laws:
        if law.condition == S.false:
            return Propriety(S.false, last=law.integration, verdict=Verdict.exactly(S.false))
    if any(law.condition is None for law in laws):
        if collapse.latent or len(collapse.kept) > 1:
            return None
        return Propriety(None, doubt=laws[0].integration.integral.doubt)
    needs = sp.And(collapse.conditions, *(law.condition | negation(law.test) for law in laws))
    condition = simplest_indexed(needs, setting.hierarchy.box)
    enough = sp.And(*(law.verdict.enough | negation(law.test) for law in laws))
    needed = sp.And(*(law.verdict.needed | negation(law.test) for law in laws))
    verdict = verdict_after(collapse.eliminations, Verdict(enough, needed), setting)
    last = laws[0].integration
    is_argued = last.integral.stages and last.condition is not None
    if collapse.is_finite and not is_argued and not last.region.is_finite:
        return Propriety(condition, Basis.PROPER_PRIORS, verdict=verdict)
    return Propriety(condition, last=last, doubt=last.integral.doubt, verdict=verdict)


def _over_its_integral(law: Law) -> Law:
    return replace(law, density=law.density / law.integration.region.total(law.density))


def stated_density(result: Conditioning) -> Expr:
    """Of a result in cases, each with 0 outside its own ranges."""
    cases = []
    for law in result.laws:
        model = Model.of(result.targets, law.density, Domain(law.ranges))
        cases.append((on_support(model), law.test))
    *first, (last, _) = cases
    return sp.Piecewise(*first, (last, True))
