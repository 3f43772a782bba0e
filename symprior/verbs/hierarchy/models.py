"""Reads a model of several levels, and makes sure that its factors are a joint density."""

from dataclasses import replace
from enum import IntEnum, auto
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.equations.regions import hull
from symprior.calculus.integrals.iterated import iterated
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Factor, Model
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.stand_ins import StandIns
from symprior.core.symbols import array_name, fresh, is_index, is_indexed, stem, symbol
from symprior.syntax.subscripts import INDEPENDENT_ELEMENTS
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.normalising import as_likelihood

_LARGEST_NUMBER = 4  # of a size that stays a number, and that the check can write out


class Mass(IntEnum):
    """What is known of a factor's integral over its own variables."""

    UNKNOWN = auto()
    FINITE = auto()  # and free of the other variables
    ONE = auto()


@record
class Hierarchy:
    model: Model
    masses: tuple[Mass, ...]  # of each factor
    sizes: dict[Symbol, Expr]  # the symbols that stand for numbers which the text gave as sizes
    counts: tuple[int, ...]  # of the factors of each text
    formulas: dict[str, Expr]  # the names that stand for others, as the last part of a whole does

    @cached_property
    def variables(self) -> dict[str, Symbol]:
        return {stem(x): x for x in self.model.variables}

    def is_random(self, x: Symbol) -> bool:
        """Also for another element of an array, and for an array as a whole."""
        return not is_index(x) and array_name(x) in self.variables

    def random_in(self, expr: Basic) -> list[Symbol]:
        order = list(self.variables)
        held = filter(self.is_random, free(expr))
        return sorted(held, key=lambda x: (order.index(array_name(x)), x.name))

    def parents(self, factor: Factor) -> list[Symbol]:
        ends = [end for x in factor.variables for end in self.model.domain[x].symbols]
        held = self.random_in(sp.Tuple(factor.density, *ends))
        return [x for x in held if x not in factor.variables]

    @cached_property
    def box(self) -> Domain:
        """The domain where no variable's range depends on another's value."""
        domain = self.model.domain
        ranges = {}
        for x in self.model.variables:
            if moving := self.random_in(sp.Tuple(*domain[x].symbols)):
                ranges[x] = hull(x, moving, domain)
        facts = tuple(fact for fact in domain.facts if not self.random_in(fact[0]))
        return replace(domain.with_ranges(ranges), facts=facts)


def read_hierarchy(*sources: Source) -> Hierarchy:
    reading = read(*sources, censored=True, hierarchical=True)
    factors = tuple(factor for model in reading.models for factor in model.factors)
    domain, sizes = _with_symbolic_sizes(reading.domain, factors)
    model = Model(factors, domain, reading.conventions)
    counts = tuple(len(each.factors) for each in reading.models)
    defined = reading.scope.definitions.items()
    formulas = {name: value for name, value in defined if isinstance(value, Expr) and free(value)}
    hierarchy = Hierarchy(model, (), sizes, counts, formulas)
    if len(hierarchy.variables) < len(model.variables):
        raise NotationError("A variable is given a distribution twice.")
    for factor in factors:
        _require_simple_dependence(factor, hierarchy)
    _require_no_cycle(hierarchy)
    hierarchy = _with_open_ends(hierarchy)
    are_named = [
        factor.is_named or each.normalised for each in reading.models for factor in each.factors
    ]
    masses = [
        Mass.ONE if is_named else _mass(factor, hierarchy)
        for factor, is_named in zip(factors, are_named, strict=True)
    ]
    return replace(hierarchy, masses=tuple(masses))


def _with_open_ends(hierarchy: Hierarchy) -> Hierarchy:
    """A prior on a ≥ 0 gives no weight to a = 0, where its children may have no density."""
    model = hierarchy.model
    parents = {stem(x) for factor in model.factors for x in hierarchy.parents(factor)}
    domain = model.domain.inside(*(x for x in model.variables if stem(x) in parents))
    return replace(hierarchy, model=replace(model, domain=domain))


def _with_symbolic_sizes(
    domain: Domain, factors: tuple[Factor, ...]
) -> tuple[Domain, dict[Symbol, Expr]]:
    """'j in 1..800' is derived for any J, so that it can be checked where J is small."""
    variables = {x for factor in factors for x in factor.variables}
    held = {x for factor in factors for x in free(factor.density) if is_indexed(x)}
    selectors = {domain.arrays[z.stem] for x in held for z in x.selectors}
    kept = {domain[z].upper for z in selectors & variables}
    sizes: dict[Expr, Symbol] = {}
    for index in domain.indices:
        number = domain[index].upper
        if number.is_Integer and number > _LARGEST_NUMBER and number not in (*kept, *sizes):
            letters = ["n", "N"] if index.stem == "i" else [index.stem.upper(), "n"]
            taken = [symbol(stem(x)) for x in (*domain.ranges, *sizes.values())]
            sizes[number] = fresh(letters, taken)
    ranges = dict.fromkeys(sizes.values(), Range(S.One, integer=True))
    for x in domain.ordered({*domain.indices, *selectors}):
        if domain[x].upper in sizes:
            ranges[x] = replace(domain[x], upper=sizes[domain[x].upper])
    return domain.with_ranges(ranges), {size: number for number, size in sizes.items()}


def _require_simple_dependence(factor: Factor, hierarchy: Hierarchy) -> None:
    x = factor.variables[0]
    where = hierarchy.model.domain[x]
    for parent in hierarchy.parents(factor):
        if array_name(parent) in map(stem, factor.variables):
            raise NotationError(f"{x} depends on {parent}. {INDEPENDENT_ELEMENTS}")
        if array_name(parent) != stem(parent):
            raise UndecidedError(
                f"{x} depends on a sum over {array_name(parent)}, whose elements are random. "
                "Write that sum out, with a name for each term."
            )
        if where.is_point or parent in free(sp.Tuple(*where.atoms)):
            raise UndecidedError(
                f"{x} has a point mass whose place depends on {parent}, so the two have no joint "
                f"density. If {x} is a function of it, write {x} = ..."
            )


def _require_no_cycle(hierarchy: Hierarchy) -> None:
    graph = {
        stem(x): list(map(stem, hierarchy.parents(factor)))
        for factor in hierarchy.model.factors
        for x in factor.variables
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        _, cycle = error.args
        raise NotationError(
            f"These variables depend on each other in a cycle, so they have no joint density: "
            f"{' → '.join(cycle)}."
        ) from None


def _mass(factor: Factor, hierarchy: Hierarchy) -> Mass:
    """A typed density may leave out its constant, unless that depends on another variable."""
    plain = StandIns(hierarchy.model.domain, factor.variables)
    density = plain(factor.density)
    parents = list(map(plain, hierarchy.parents(factor)))
    domain = plain.domain.inside(*parents)
    mass = iterated(density, list(plain.variables), domain)
    if mass.condition == S.false:
        return Mass.UNKNOWN
    if mass.condition == S.true and not is_open(mass.value) and is_zero(mass.value - 1, domain):
        return Mass.ONE
    if not free(mass.value).isdisjoint(parents):
        try:
            as_likelihood(Model.of(plain.variables, density, domain))
        except NotationError as error:
            subject = f"The density of {factor.variables[0]} is a likelihood for {parents[0]}. "
            raise error.prefixed(subject) from None
        return Mass.ONE
    return Mass.FINITE if mass.condition == S.true else Mass.UNKNOWN
