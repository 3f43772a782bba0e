"""Integrates a latent variable out of the pieces that hold it.

If each factor holds just one element of an array, the integral is taken one index at a time:

    ∫ Πⱼ fⱼ(θⱼ) dθ = Πⱼ ∫ fⱼ(θⱼ) dθⱼ.

A product over i whose factors hold θ[gᵢ] is first sorted into its groups, Πᵢ = Πⱼ Π_{i: gᵢ = j}.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.index_sums import raised_singly
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.methods import Method, Rule
from symprior.core.building import rewrite, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import MinOver, free, indicator, indices_in
from symprior.core.parts import conjuncts, is_open
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.spans import Span, nested_over
from symprior.core.symbols import Index, is_index, stem
from symprior.verbs.hierarchy.integrals import Integration, integral_of, region_of
from symprior.verbs.hierarchy.kernels import beside, for_each_value, reduced, supports, within
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.models import Hierarchy
from symprior.verbs.hierarchy.pieces import Block, Piece, block_of, occurrences
from symprior.verbs.hierarchy.squares import integrated, normal_kernel

MOST_LISTED = 8  # values of a variable that are taken one by one


@record
class Elimination:
    """All of it is for one element x, and the spans say which elements there are."""

    x: Symbol
    spans: tuple[Span, ...]
    guard: Boolean
    pieces: tuple[Piece, ...]
    integration: Integration
    value: Expr
    condition: Boolean | None  # for every element's integral to be finite
    leftovers: tuple[Piece, ...]  # the supports of the other variables
    domain: Domain
    method: Method | None

    @property
    def is_closed(self) -> bool:
        return not is_open(self.value) or is_open(self.integration.region.kernel)

    @property
    def is_in_doubt(self) -> bool:
        """Whether its condition is only the closed form's, so that it may be finite without it."""
        return bool(self.integration.integral.doubt) and self.condition not in (None, S.true)

    @property
    def result(self) -> Piece:
        room = self.integration.region.room
        tests = conjuncts(room) if room != S.true else ()
        return Piece(self.value, self.spans, tests, guard=self.guard, origin=stem(self.x))


@record
class Setting:
    """What all the integrals of one derivation share."""

    hierarchy: Hierarchy
    fixed: tuple[Index, ...]
    letters: Letters
    is_wary: bool = False  # of a closed form that needs more than that its integral is finite

    def holds(self, piece: Piece, block: Block) -> bool:
        return bool(occurrences(block, piece, self.fixed))


def eliminated(
    block: Block,
    owners: Sequence[Piece],
    pieces: Sequence[Piece],
    unknown: Collection[Block],
    domain: Domain,
    setting: Setting,
    is_finite: bool,
) -> list[Elimination] | None:
    """One for each of the block's `owners`, the pieces of its own density. None if the elements
    are tied to each other. If the whole `is_finite`, no integral needs an argument."""
    holding = [piece for piece in pieces if setting.holds(piece, block)]
    others = [piece for piece in pieces if piece not in holding]
    eliminations = []
    for owner in owners:
        x = next(x for x in owner.variables if block_of(x, setting.fixed) == block)
        spans = tuple(span for span in owner.spans if span.index in indices_in(x))
        factors = [_at_element(piece, block, x, spans, setting) for piece in holding]
        own = [factor for factor in factors if factor is not None]
        if len(own) < len(factors) or len(spans) < len(owner.spans):
            return None
        facts = sp.And(owner.guard, *(span.restriction for span in spans))
        guarded = (_under(facts, factor) for factor in own)
        active = tuple(factor for factor in guarded if factor.guard != S.false)
        symbols = {s for p in active for b in unknown for s in occurrences(b, p, setting.fixed)}
        around = beside([x], [*others, *active], domain)
        eliminations.append(
            _integrated(x, spans, owner.guard, active, symbols, around, setting, is_finite)
        )
    return eliminations


def _at_element(
    piece: Piece, block: Block, x: Symbol, spans: tuple[Span, ...], setting: Setting
) -> Piece | None:
    """The factors of the piece that hold the element x."""
    y, *others = occurrences(block, piece, setting.fixed)
    if others or stem(y) != block.stem:
        return None
    if not spans:
        return piece
    wanted = {span.index for span in spans}
    pairs = [(s, own) for s, own in zip(y.subscripts, x.subscripts, strict=True) if own in wanted]
    places = {s: own for s, own in pairs if is_index(s)}
    selected = [(s, own) for s, own in pairs if not is_index(s)]
    clashing = {span.index for span in piece.spans if span.index in wanted} - set(places)
    if clashing or len(places) + len(selected) < len(pairs):
        return None
    factor = piece.at(places)
    for selector, own in selected:
        selector = substitute(selector, places)
        if selector.is_Integer:
            factor = factor.substitute({substitute(y, places): x})
        else:
            factor = _moved_to_guard(factor.substitute({selector: own}))
        factor = factor.restricted(sp.Eq(selector, own))
    return factor


def _moved_to_guard(piece: Piece) -> Piece:
    """A restriction may no longer vary with its span."""
    restrictions = sp.And(*(span.restriction for span in piece.spans))
    spans = tuple(replace(span, restriction=S.true) for span in piece.spans)
    return replace(piece, spans=spans).restricted(restrictions)


def _under(facts: Boolean, piece: Piece) -> Piece:
    """With no guard that the facts settle."""
    truths: dict[Boolean, Boolean] = {}
    for test in conjuncts(facts):
        if test.is_Relational:
            for spelling in (test, test.reversed):
                truths |= {spelling: S.true, spelling.negated: S.false}
    return replace(piece, guard=piece.guard.xreplace(truths))


def _integrated(
    x: Symbol,
    spans: tuple[Span, ...],
    guard: Boolean,
    pieces: tuple[Piece, ...],
    unknowns: set[Symbol],
    domain: Domain,
    setting: Setting,
    is_finite: bool,
) -> Elimination:
    tests, leftovers = supports(pieces, [x], domain)
    leftovers = [replace(p, spans=(*spans, *p.spans), guard=p.guard & guard) for p in leftovers]
    closed = None if tests else _by_formula(x, pieces, domain, setting.letters)
    if closed is None or not free(closed.condition).isdisjoint(unknowns):
        closed = _by_calculus(x, pieces, tests, unknowns, domain, setting, is_finite)
    condition = _for_every_element(closed.condition, spans, guard)
    return Elimination(
        x,
        spans,
        guard,
        pieces,
        closed.integration,
        closed.value,
        condition,
        tuple(leftovers),
        domain,
        closed.method,
    )


class _Integral(NamedTuple):
    integration: Integration
    value: Expr
    condition: Boolean | None  # for one element
    method: Method | None


def _by_formula(
    x: Symbol, pieces: tuple[Piece, ...], domain: Domain, letters: Letters
) -> _Integral | None:
    """A sum over a few values, or a Gaussian integral."""
    if values := listed_values(domain[x]):
        kernel = for_each_value(pieces, x, domain)
        value = sp.Add(*(substitute(kernel, {x: v}) for v in values))
        value = rewrite(value, lambda node: _without_base_zero(node, domain))
        return _Integral(_unsearched(kernel, x, domain), value, S.true, None)
    normal = normal_kernel(pieces, x, within([x], pieces, domain), letters)
    if normal is None or not domain[x].is_line:
        return None
    value, condition = integrated(normal, letters)
    return _Integral(_unsearched(normal.shown, x, domain), value, condition, Rule.GAUSSIAN_INTEGRAL)


def _without_base_zero(node: Expr, domain: Domain) -> Expr:
    """A count with the rate 0 has the chance 0^y, which no later integral may divide by."""
    if node.is_Pow and node.base == 0 and domain.nonnegative(node.exp):
        return indicator(sp.Eq(node.exp, 0))
    return node


def _unsearched(kernel: Expr, x: Symbol, domain: Domain) -> Integration:
    return Integration.standing(region_of(kernel, [x], (), domain))


def _by_calculus(
    x: Symbol,
    pieces: tuple[Piece, ...],
    tests: list[Boolean],
    unknowns: set[Symbol],
    domain: Domain,
    setting: Setting,
    is_finite: bool,
) -> _Integral:
    letters = setting.letters
    inside = within([x], pieces, domain)
    kernel = letters.with_named_counts(sp.Mul(*(reduced(piece, [x], inside) for piece in pieces)))
    region = region_of(kernel, [x], tests, domain)
    integration = Integration.standing(region)
    if region.has_formula or region.is_finite:
        integration = integral_of(region, exists=is_finite)
    condition = integration.throughout(unknowns)
    is_unwanted = condition == S.false or (setting.is_wary and condition != S.true)
    if integration.integral.doubt and is_unwanted:
        integration, condition = Integration.standing(region), None
    if is_finite and condition in (None, S.false):
        # A closed form may need more than that the integral is finite, and must then stay open.
        integration, condition = Integration.standing(region), S.true
    method = integration.integral.stages[0].result.method if integration.is_closed else None
    return _Integral(integration, _value(integration, letters), condition, method)


def listed_values(where: Range) -> list[Expr]:
    """None, unless they are few."""
    is_few = where.integer and where.length.is_Integer and where.length < MOST_LISTED
    if not (is_few and where.lower.is_Integer):
        return []
    return [where.lower + k for k in range(where.length + 1)]


def _value(integration: Integration, letters: Letters) -> Expr:
    """A sum over 1..n with no closed form is one more sum over an index."""
    region = integration.region
    ((x, where),) = region.ranges.items()
    if integration.is_closed:
        domain = region.integrand.domain
        return region.plain.restored(_as_powers(integration.integral.value, domain))
    if not (region.is_finite and where.lower == 1):
        return integration.value
    index = letters.index(where.upper)
    return Span(index, where.upper).sum(substitute(region.kernel, {x: index}))


def _as_powers(value: Expr, domain: Domain) -> Expr:
    """(2y - 1) Φ - y + 1 as Φ^y (1 - Φ)^(1 - y), whose logarithm does not cancel."""
    switches = [y for y in free(value) if listed_values(domain[y]) == [0, 1]]
    if not value.is_Add or len(switches) != 1:
        return value
    (y,) = switches
    on, off = (tidy(substitute(value, {y: v}), domain) for v in (1, 0))
    if not (domain.positive(on) and domain.positive(off)):
        return value
    return raised_singly(on, y) * raised_singly(off, 1 - y)


def _for_every_element(
    condition: Boolean | None, spans: tuple[Span, ...], guard: Boolean
) -> Boolean | None:
    """None if that cannot be said by the least of each quantity."""
    if condition in (S.true, None):
        return condition
    if guard != S.true:
        return None
    tests = []
    for test in conjuncts(condition):
        if not any(span.varying(test) for span in spans):
            tests.append(test)
        elif isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge):
            least = nested_over(MinOver, test.gts - test.lts, spans)
            tests.append(least > 0 if isinstance(test, sp.Lt | sp.Gt) else least >= 0)
        else:
            return None
    return sp.And(*tests)
