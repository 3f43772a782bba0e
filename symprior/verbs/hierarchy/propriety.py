"""Whether a density of many unknowns has finite mass. Proper conditionals do not settle that.

By Tonelli's theorem the unknowns may be integrated out in any order. Those with closed forms go
first, each with its condition, and the growth of what is left decides the rest. If the integral
over any one of those diverges whatever the others are, then so does the whole. With proper priors
the mass is the density of the data, and so is finite for almost all data. For the same reason, a
posterior that is proper after one observation stays so for almost all further ones.
"""

from collections.abc import Sequence
from dataclasses import field, replace
from enum import Enum, auto

import sympy as sp
from sympy import S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import negation, simplest
from symprior.core.domain import Domain
from symprior.core.records import record
from symprior.core.stand_ins import StandIns
from symprior.core.symbols import stem
from symprior.results.indexed.verdict import Verdict
from symprior.verbs.hierarchy.collapsing import Collapse, collapse_of, in_closed_form
from symprior.verbs.hierarchy.elimination import Elimination, Setting
from symprior.verbs.hierarchy.integrals import Integration, integral_of, region_of
from symprior.verbs.hierarchy.kernels import beside, kernels_of, supports, within
from symprior.verbs.hierarchy.models import Mass
from symprior.verbs.hierarchy.pieces import blocks_of

_MOST_TOGETHER = 2  # unknowns whose growth is looked at jointly


class Basis(Enum):
    INTEGRAL = auto()
    PROPER_PRIORS = auto()
    ONE_OBSERVATION = auto()  # it is proper with one element of each array


@record
class Propriety:
    condition: Boolean | None  # under which the argument shows it; None if there is no argument
    basis: Basis = Basis.INTEGRAL
    eliminations: tuple[Elimination, ...] = ()
    last: Integration | None = None  # over the unknowns that were left
    doubt: str = ""  # why it is not decided, or why the condition is not known to be necessary
    verdict: Verdict = field(default_factory=Verdict)  # at all data, and not just almost all

    def culprit(self) -> str:
        """Where it diverges, in words."""
        return (self.last or self.eliminations[-1].integration).culprit()


def propriety_of(collapse: Collapse, setting: Setting) -> Propriety:
    """Of what is left of a collapse, as a density of all its unknowns."""
    if collapse.is_finite:
        return Propriety(S.true, Basis.PROPER_PRIORS)
    whole = by_integrals(collapse, setting)
    if whole.condition is None and not setting.fixed:
        return _by_one_observation(collapse, setting) or whole
    return whole


def _by_one_observation(collapse: Collapse, setting: Setting) -> Propriety | None:
    hierarchy = setting.hierarchy
    pieces = []
    for piece in collapse.originals:
        parents = hierarchy.random_in(sp.Tuple(*piece.symbols))
        declared = {x: hierarchy.variables[stem(x)] for x in parents}
        is_one_each = len(set(declared.values())) == len(declared)
        if not is_one_each or (piece.spans and piece.mass < Mass.FINITE):
            return None
        pieces.append(replace(piece, spans=()).substitute(declared))
    single = replace(setting, fixed=tuple(hierarchy.model.domain.indices))
    unknown = {block.stem for block in collapse.unknown}
    blocks = [block for block in blocks_of(pieces, single.fixed) if block.stem in unknown]
    first = by_integrals(collapse_of(pieces, blocks, (), hierarchy.box), single)
    if first.condition != S.true:
        return None
    return replace(first, basis=Basis.ONE_OBSERVATION, verdict=Verdict())


def by_integrals(collapse: Collapse, setting: Setting) -> Propriety:
    done = len(collapse.eliminations)
    everything = replace(collapse, latent=(*collapse.latent, *collapse.kept), kept=())
    rest = in_closed_form(everything, setting)
    steps = rest.eliminations[done:]
    if rest.diverges or not rest.latent:
        verdict = verdict_after(rest.eliminations, Verdict(S.true), setting)
        return Propriety(_simplest(rest.conditions, setting), eliminations=steps, verdict=verdict)
    names = ", ".join(dict.fromkeys(block.stem for block in rest.latent))
    undecided = Propriety(None, doubt=f"The integral over {names} has no closed form.")
    if not all(all(block.are_fixed) for block in rest.latent):
        return undecided
    unknowns = [setting.hierarchy.variables[block.stem] for block in rest.latent]
    last = _growth(rest, unknowns)
    if last is None or last.condition is None:
        return undecided
    condition = _simplest(rest.conditions & last.condition, setting)
    verdict = verdict_after(rest.eliminations, last.verdict, setting)
    return Propriety(condition, Basis.INTEGRAL, steps, last, last.integral.doubt, verdict)


def verdict_after(steps: Sequence[Elimination], last: Verdict, setting: Setting) -> Verdict:
    """On the whole integral. Where a closed form fails, all that rests on it is unknown."""
    enough, needed = last.enough, last.needed
    for step in reversed(steps):
        if step.condition is None:
            return Verdict()
        enough &= step.condition
        if step.is_in_doubt:
            needed |= negation(step.condition)
        else:
            needed &= step.condition
    return Verdict(enough, needed).mapped(lambda test: _simplest(test, setting))


def _growth(collapse: Collapse, unknowns: list[Symbol]) -> Integration | None:
    improper = {x for p in collapse.originals if p.mass < Mass.FINITE for x in p.variables}
    for x in (x for x in unknowns if len(unknowns) > 1 and x in improper):
        alone = _convergence(collapse, [x])
        if alone.condition == S.false:
            return alone
    if len(unknowns) > _MOST_TOGETHER:
        return None
    return _convergence(collapse, unknowns)


def _convergence(collapse: Collapse, unknowns: list[Symbol]) -> Integration:
    pieces = [piece for piece in collapse.pieces if not piece.symbols.isdisjoint(unknowns)]
    domain = beside(unknowns, collapse.pieces, collapse.domain)
    tests, _ = supports(pieces, unknowns, domain)
    kernel = sp.Mul(*kernels_of(pieces, unknowns, within(unknowns, pieces, domain)))
    return integral_of(region_of(kernel, unknowns, tests, domain), value=False)


def _simplest(condition: Boolean, setting: Setting) -> Boolean:
    return simplest_indexed(condition, setting.hierarchy.box)


def simplest_indexed(condition: Boolean, domain: Domain) -> Boolean:
    plain = StandIns(domain, ())
    test = plain(condition)
    return plain.restored(simplest(test, plain.domain))
