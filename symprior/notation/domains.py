"""The third step of reading: all that is said and implied of the symbols, as one Domain.

A symbol's range is the intersection of what these give it. A later one may only fill a gap.

    an earlier model, and a variable's own distribution
    statements such as a > 0
    a family whose argument it is: the p of Bernoulli(p)
    the sample, for its size; and being a square
    a family whose argument holds it: the t of Poisson(2t)
    the defaults

What is said of a variable beyond its range cannot narrow a named distribution. It either shapes
the support of a typed density, or must hold already.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.domain import RELATIONS, Domain
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import COUNTS, Range
from symprior.families.cut_offs import open_shape
from symprior.notation.arrays import (
    as_declared,
    declared_elements,
    range_indices,
    require_within_arrays,
)
from symprior.notation.calls import Need
from symprior.notation.defaults import POSITIVE_COUNTS, hint_on_reals, range_by_default
from symprior.notation.premises import require_met
from symprior.notation.ranges import Comparison, Constraint, Ranges
from symprior.notation.samples import range_sample, used_by
from symprior.notation.supports import require_throughout, shaped
from symprior.notation.texts import Declaration, Text
from symprior.syntax.formulas import Scope


class Ranged(NamedTuple):
    domain: Domain
    reals: list[Symbol]  # those that are real only by default
    cut_offs: dict[Symbol, Boolean]  # bounds on a typed density from a side that a sign decides


class _Support(NamedTuple):
    """The comparisons that bound a typed density, and the variables of its text."""

    comparisons: list[Comparison]
    variables: list[Symbol]


def domain_of(texts: list[Text], earlier: Sequence[Model], scope: Scope) -> Ranged:
    declarations = [declaration for text in texts for declaration in text.declarations]
    declared = declared_elements(declarations, scope)
    needs = [as_declared(need, declared) for d in declarations for need in d.needs]
    variables = {x for text in texts for x in text.variables}
    variables |= {x for model in earlier for x in model.variables}

    known = Ranges(constraints=[c for text in texts for c in text.constraints])
    definitions = _inherit(known, earlier)
    stated = [as_declared(n, declared) for text in texts for n in _range_variables(known, text)]
    # A variable whose own text gives it no range takes what the other texts say of it.
    fixed = variables & set(known.of)
    comparisons = _range_as_stated(known, stated, variables, fixed)
    _range_arguments(known, needs, fixed)
    if scope.is_hierarchical:
        range_indices(known, declarations, declared, scope)
    else:
        scope.size = range_sample(known, declarations, earlier, scope)
    _range_squares(known, declarations, scope)
    for need in [*needs, *needs]:  # the range of one symbol may settle that of another
        known.imply(need)
    supports = _typed_supports(known, texts, comparisons, stated)
    used = {declared.get(x, x) for x in _used(known, declarations, comparisons)}
    reals = range_by_default(known, used, declarations, scope)

    domain = known.domain([x for text in texts for x in text.order], definitions)
    if scope.is_hierarchical:
        domain = domain.without(declared)
        require_within_arrays(domain, scope)
    domain, cut_offs = _with_comparisons(domain, comparisons, supports, variables)
    return Ranged(_with_needs(domain, needs, variables, reals), reals, cut_offs)


def _inherit(known: Ranges, earlier: Sequence[Model]) -> dict[Symbol, Expr]:
    """Note the ranges of the models that were already read. Return their definitions."""
    definitions = {}
    for model in earlier:
        domain = model.domain
        used = used_by(model)
        for x in (*model.variables, *domain.ranges):
            if x in model.variables or x in used:
                known.add_if_new(x, domain[x])
        for fact, signs in domain.facts:
            if free(fact) <= set(known.of):
                known.constraints.append(Constraint(RELATIONS[signs](fact, 0), None))
        if statistics := {x: value for x, value in domain.definitions.items() if x in used}:
            definitions = statistics
            for index in domain.indices:
                known.add_if_new(index, domain[index])
    return definitions


def _range_variables(known: Ranges, text: Text) -> list[Need]:
    """Note the supports that a text gives its variables. Return the other ranges that it states."""
    stated = dict(text.ranges)
    for declaration in text.declarations:
        for x in declaration.variables:
            if declaration.call:
                supports = [declaration.call.supports[x]]
            else:
                supports = [need.range for need in stated.pop(x, [])]
            for where in supports:
                known.add(x, where, declaration.tree.left)
    return [need for needs in stated.values() for need in needs]


def _range_as_stated(
    known: Ranges, stated: list[Need], variables: set[Symbol], fixed: set[Symbol]
) -> list[Comparison]:
    """Note what is said of the parameters alone. Set aside what also involves a variable."""
    comparisons = known.take_constraints_on(variables)
    for need in stated:
        x = need.value
        if x in fixed and need.range.integer and not known.first(x).integer:
            raise need.tree.error(f"{x} has a continuous distribution.")
        if x in fixed or variables & need.range.symbols:
            comparisons.append(Comparison(sp.And(*need.range.conditions(x)), need.tree))
        else:
            known.add(x, need.range, need.tree)
    return comparisons


def _range_arguments(known: Ranges, needs: list[Need], fixed: set[Symbol]) -> None:
    """Note the ranges that the families give to the symbols that are their arguments."""
    for need in needs:
        x = need.value
        if not x.is_Symbol or x in fixed:
            continue
        if need.range == COUNTS and x not in known.of:
            known.add(x, POSITIVE_COUNTS, need.tree)  # it may be 0 only if its stated range says so
        else:
            known.add(x, need.range, need.tree)
    for need in needs:  # such as Uniform(theta, 1), where a number ranges the symbol before it
        ends = need.range.symbols
        if ends and free(need.value) <= ends and fixed.isdisjoint(ends):
            known.constrain(need.value, need.range, need.tree)


def _range_squares(known: Ranges, declarations: list[Declaration], scope: Scope) -> None:
    """A square is positive, or may be 0 if its range says so. A family's support stays as it is."""
    named = {x for declaration in declarations if declaration.call for x in declaration.variables}
    for x in scope.spelling.square_symbols:
        is_ranged = x in known.of
        if (is_ranged or x in scope.places) and x not in named:
            known.add(x, Range(S.Zero, lower_closed=is_ranged))


def _typed_supports(
    known: Ranges, texts: list[Text], comparisons: list[Comparison], stated: list[Need]
) -> list[_Support]:
    """Find them. The symbols that they bound start from the whole line, if they have no range."""
    supports = []
    for text in texts:
        typed = {x for d in text.declarations if not d.call for x in d.variables}
        own = [c for c in comparisons if c.tree in text.statements and free(c.condition) & typed]
        if not own:
            continue
        comparisons = [c for c in comparisons if c not in own]
        supports.append(_Support(own, text.variables))
        ranges = {
            need.value: need.range for need in stated if any(need.tree is c.tree for c in own)
        }
        bounded = free(sp.Tuple(*(c.condition for c in own))) & {*typed, *ranges}
        for x in sorted(bounded, key=str):
            known.add_if_new(x, Range(integer=x in ranges and ranges[x].integer))
    return supports


def _used(
    known: Ranges, declarations: list[Declaration], comparisons: list[Comparison]
) -> set[Symbol]:
    used = known.symbols()
    for declaration in declarations:
        used |= {*declaration.variables, *declaration.symbols}
    for comparison in comparisons:
        used |= free(comparison.condition)
    return used


def _with_comparisons(
    domain: Domain,
    comparisons: list[Comparison],
    supports: list[_Support],
    variables: Collection[Symbol],
) -> tuple[Domain, dict[Symbol, Boolean]]:
    """Return also the comparisons that no range can hold, as 1 + k x > 0 for a real k."""
    cut_offs = {}
    for support in supports:
        bounds = list(support.comparisons)
        x, *others = support.variables
        two_sided = [c for c in bounds if open_shape(c.condition, x, domain) is not None]
        if len(two_sided) == 1 and not others and not domain[x].integer:
            cut_offs[x] = two_sided[0].condition
            bounds.remove(two_sided[0])
        if bounds:
            domain = shaped(bounds, support.variables, variables, domain)
    for comparison in comparisons:
        if not any(comparison in support.comparisons for support in supports):
            require_throughout(comparison, variables, domain)
    return domain, cut_offs


def _with_needs(
    domain: Domain, needs: list[Need], variables: set[Symbol], reals: list[Symbol]
) -> Domain:
    """Refuse an argument that leaves its range. One that cannot be 0 says so of its base."""
    for need in needs:
        if variables & free(need.value):
            require_met(need, domain, " A prior must keep to that range: see Truncated(...).")
            continue
        require_met(need, domain, hint_on_reals(reals))
        excludes_zero = need.range.lower == 0 and not need.range.lower_closed
        if excludes_zero and need.value.is_Pow:
            domain = domain.assuming(sp.Ne(need.value.base, 0))  # as t is, in Poisson(t^2)
    return domain
