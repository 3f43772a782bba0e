"""A Gibbs sampler: the full conditional of each unknown, and the propriety of their joint."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.records import record
from symprior.data.meaning.arrays import Known
from symprior.data.meaning.empty_groups import condition_at
from symprior.families import implies_last_part
from symprior.results.indexed.verdict import Verdict
from symprior.verbs.hierarchy.bounds import by_bounds
from symprior.verbs.hierarchy.collapsing import Collapse, collapse_of, without_barren
from symprior.verbs.hierarchy.conditioning import Conditioning, condition_on
from symprior.verbs.hierarchy.elimination import Setting
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.models import Hierarchy
from symprior.verbs.hierarchy.pieces import Piece, block_of, blocks_of, pieces_of
from symprior.verbs.hierarchy.propriety import Basis, Propriety, by_integrals, propriety_of
from symprior.verbs.hierarchy.question import Question, observed_in


@record
class Scheme:
    hierarchy: Hierarchy
    observed: tuple[Symbol, ...]
    conditionals: tuple[Conditioning, ...]
    barren: tuple[Piece, ...]
    collapse: Collapse  # of the joint posterior, before any integral
    propriety: Propriety
    at_data: Boolean | None  # its exact condition, at the values that are known
    stated: Domain

    @property
    def unknowns(self) -> list[Symbol]:
        return [x for each in self.conditionals for x in each.targets]

    @property
    def joint(self) -> Expr:
        return sp.Mul(*(piece.on_support for piece in pieces_of(self.hierarchy)))


def scheme_of(hierarchy: Hierarchy, observed: tuple[Symbol, ...], known: Known) -> Scheme:
    letters = Letters(hierarchy.model.domain)
    groups = _groups(hierarchy, observed)
    if not groups:
        raise NotationError("Every variable is observed, so there is nothing to sample.")
    conditionals = tuple(
        condition_on(hierarchy, Question(group, None, known), letters) for group in groups
    )
    setting = Setting(hierarchy, (), letters)
    unknown = [block_of(x, ()) for group in groups for x in group]
    pieces, barren = without_barren(pieces_of(hierarchy), unknown, setting)
    left = [block for block in unknown if block in blocks_of(pieces, ())]
    collapse = collapse_of(pieces, left, (), hierarchy.box)
    propriety = propriety_of(collapse, setting)
    is_generic = propriety.basis is not Basis.INTEGRAL
    has_data = bool(observed_in(known, hierarchy))
    if is_generic and has_data:
        propriety = _for_these_data(propriety, collapse, setting, known)
    stated = hierarchy.model.domain.with_ranges(letters.indices)
    at_data = S.true if is_generic and not has_data else _at(propriety.verdict, known, setting)
    return Scheme(
        hierarchy, observed, conditionals, tuple(barren), collapse, propriety, at_data, stated
    )


def _for_these_data(
    generic: Propriety, collapse: Collapse, setting: Setting, known: Known
) -> Propriety:
    """What holds for almost all data may fail for those at hand, as when they are tied."""
    bounded = by_bounds(collapse, setting)
    if _at(bounded, known, setting) == S.true or not collapse.is_finite:
        return replace(generic, verdict=bounded)
    try:
        exact = by_integrals(replace(collapse, is_finite=False), setting)
    except UndecidedError:
        return generic
    return generic if exact.condition is None else exact


def _at(verdict: Verdict, known: Known, setting: Setting) -> Boolean | None:
    domain = setting.hierarchy.model.domain.with_ranges(setting.letters.indices)
    return verdict.mapped(lambda test: condition_at(test, known, domain)).condition


def _groups(hierarchy: Hierarchy, observed: tuple[Symbol, ...]) -> list[tuple[Symbol, ...]]:
    """Each unknown by itself, but the parts of a whole together."""
    groups = []
    for factor in hierarchy.model.factors:
        unknown = tuple(x for x in factor.variables if x not in observed)
        if unknown and implies_last_part(factor.family):
            groups.append(unknown)
        else:
            groups += [(x,) for x in unknown]
    return groups
