"""A sample as groups of like observations, and the cases that they give.

A group has symbols of its own for one of its observations, and a count that may be 0. A sum over
the sample is Σ count · mean. The groups are found by trial: the work starts with one, and starts
again whenever it needs to know more.

    a sign that differs between observations    splits their group by that sign
    a term that an extreme observation rules    makes those at the extreme a group
    a Jensen gap                                tells samples that are all equal from the others

Any other sign, such as whether a group is empty, forks the work as it does anywhere else.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, Generic, TypeVar

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import leaves_of, monotone_core
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.elimination import Cube, feasible
from symprior.calculus.asymptotics.means import ExtremeNeededError, Mean, mean_of, observed_in
from symprior.calculus.asymptotics.series import UNKNOWN, ZeroSeriesError
from symprior.calculus.propriety.kernels import Kernel
from symprior.calculus.propriety.mean_signs import TiesNeededError, sign_of_means
from symprior.core.building import substitute
from symprior.core.domain import RELATIONS, Domain, UnknownSignError, per_domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Largest, Smallest, free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.signs import POSITIVE, SINGLE, ZERO
from symprior.core.symbols import Index, Indexed, fresh, stem
from symprior.core.typed_form import typed

T = TypeVar("T")

_MOST_GROUPS = 5
_MOST_CASES = 24
_MOST_SIGNS = 12  # of means that are found for one case


@record
class Extreme:
    """The largest y if `way` is 1, and the least if it is -1."""

    y: Symbol
    way: int
    symbol: Symbol


@record
class Group:
    number: int
    tests: Cube = ()  # in the kernel's own symbols
    is_extreme: bool = False

    @property
    def marker(self) -> Symbol:
        return Symbol(f"group {self.number}", real=True)


@record
class Partition:
    kernel: Kernel
    groups: tuple[Group, ...] = (Group(0),)
    extreme: Extreme | None = None
    watches_ties: bool = False  # it then has the one group, at the extreme or not

    @cached_property
    def counts(self) -> dict[Group, Expr]:
        """Of one or two, the first is what is left of n. More would make signs slow to find."""
        own: dict[Group, Expr] = {g: Symbol(f"count {g.number}", real=True) for g in self.groups}
        first, *others = own
        if len(others) < 2:
            own[first] = self.kernel.size - sp.Add(*(own[group] for group in others))
        return own

    @property
    def unequal(self) -> Symbol:
        """The number of observations off the extreme, if it only watches for ties."""
        return Symbol("count unequal", real=True)

    @cached_property
    def domain(self) -> Domain:
        """That of the counts. It has no symbol of a group."""
        n = self.kernel.size
        domain = self.kernel.domain
        if self.extreme and self.extreme.symbol not in domain.ranges:
            y = self.extreme.y
            domain = domain.with_ranges({self.extreme.symbol: replace(domain[y], atoms=())})
        if self.watches_ties:
            return domain.with_ranges({self.unequal: Range(S.Zero, n - 1, integer=True)})
        counts = list(self.counts.values())
        own = [count for count in counts if count.is_Symbol and count != n]
        most = n if n in free(counts[0]) else sp.oo
        domain = domain.with_ranges({k: Range(S.Zero, most, integer=True) for k in own})
        needed = [k for group, k in self.counts.items() if group.is_extreme or not self.extreme]
        return domain.restricted(sp.Add(*needed), POSITIVE)

    def names(self, group: Group) -> dict[Symbol, Symbol]:
        index = Index(f"i{group.number}")
        names: dict[Symbol, Symbol] = {y: Indexed(stem(y), index) for y in self.kernel.columns}
        if self.extreme and group.is_extreme:
            names[self.extreme.y] = self.extreme.symbol
        return names

    def alone(self, group: Group) -> Domain:
        """The domain of one group, with no count."""
        domain = self.kernel.domain
        if self.extreme:
            domain = domain.with_ranges({self.extreme.symbol: self.domain[self.extreme.symbol]})
        known = _domains_of_groups(domain)
        key = (group, self.extreme, self.way(group))
        if key not in known:
            known[key] = _with_group(domain, group, self) or domain
        return known[key]

    def way(self, group: Group) -> int:
        if self.extreme is None or group.is_extreme or self.watches_ties:
            return 0
        return self.extreme.way

    def original(self, expr: Basic) -> Basic:
        """With the kernel's own symbols for those of the groups."""
        columns = {stem(y): y for y in self.kernel.columns}
        return expr.xreplace({y: columns[stem(y)] for y in observed_in(expr)})

    def split(self, question: Expr, possible: int) -> "Partition":
        held = set(observed_in(question))
        owners = [group for group in self.groups if held <= set(self.names(group).values())]
        if not owners or self.watches_ties:
            raise UndecidedError(f"The sign of {typed(self.original(question))} is not known.")
        old = owners[0]
        expr = self.original(question)
        signs = [sign for sign in reversed(SINGLE) if sign & possible]
        is_too_fine = len(self.groups) - 1 + len(signs) > _MOST_GROUPS
        if any(expr == earlier for earlier, _ in old.tests) or is_too_fine:
            raise UndecidedError(f"The sign of {typed(expr)} could not be settled.")
        parts = [replace(old, tests=(*old.tests, (expr, sign))) for sign in signs]
        groups = [*(group for group in self.groups if group != old), *parts]
        groups.sort(key=lambda group: not group.is_extreme)
        return replace(self, groups=tuple(replace(g, number=k) for k, g in enumerate(groups)))

    def with_extreme(self, y: Symbol, way: int, watches_ties: bool = False) -> "Partition":
        kernel = self.kernel
        if self.extreme or kernel.domain[y].symbols.intersection(kernel.columns):
            raise UndecidedError("The growth depends on more than one extreme observation.")
        extreme = Extreme(y, way, extreme_symbol(y, way, kernel))
        groups = (Group(0),) if watches_ties else (Group(0, is_extreme=True), Group(1))
        return Partition(kernel, groups, extreme, watches_ties)


@per_domain
def _domains_of_groups(_: Domain) -> dict[tuple[Group, Extreme | None, int], Domain]:
    """They last as long as the domain, and keep what has been found on them."""
    return {}


def extreme_definition(y: Symbol, way: int, kernel: Kernel) -> Expr:
    return (Largest if way > 0 else Smallest)(y, kernel.size)


def extreme_symbol(y: Symbol, way: int, kernel: Kernel) -> Symbol:
    domain = kernel.domain
    for x, definition in domain.definitions.items():
        if definition == extreme_definition(y, way, kernel):
            return x
    return fresh([f"{'max' if way > 0 else 'min'}_{stem(y)}"], domain.ranges)


def first_partition(kernel: Kernel) -> Partition:
    """An extreme that ends the range of an unknown is a group from the start."""
    partition = Partition(kernel)
    ends = frozenset().union(*(kernel.domain[x].symbols for x in kernel.unknowns))
    for x in kernel.domain.ordered(ends.intersection(kernel.domain.definitions)):
        definition = kernel.domain.definitions[x]
        way = 1 if isinstance(definition, Largest) else -1
        partition = partition.with_extreme(definition.body, way)
    return partition


@record
class Sample:
    """The groups that may have members in one case, on a domain with their symbols."""

    partition: Partition
    counts: dict[Group, Expr]
    domain: Domain

    def of_each_part(
        self, work: Callable[..., T], *arguments: Any
    ) -> Iterator[tuple[Group | None, T]]:
        """work(density, *arguments, domain), for the prior and for one observation of each group.

        It is first tried without this case's signs, so that all the cases can share its result.
        """
        kernel = self.partition.kernel
        if len(self.partition.groups) > 2 and kernel.size in free(kernel.prior * kernel.density):
            raise UndecidedError(
                "The model holds the size of a sample that falls into many groups."
            )
        for group in (None, *self.counts):
            density, general = kernel.prior, kernel.domain
            if group is not None:
                density = substitute(kernel.density, self.partition.names(group))
                general = self.partition.alone(group)
            try:
                yield group, work(general.resolve(density), *arguments, general)
            except UnknownSignError:
                yield group, work(self.domain.resolve(density), *arguments, self.domain)

    def total(self, body: Expr, group: Group | None) -> Expr:
        """The sum over a group. The prior, which has none, counts once."""
        if group is None:
            return body
        mean = mean_of(body, group.marker, self.partition.way(group), self.domain)
        return self.domain.resolve(self.counts[group]) * mean

    @property
    def is_tied(self) -> bool:
        return all(group.is_extreme for group in self.counts)


def _sample_on(domain: Domain, partition: Partition) -> Sample | None:
    """None if no sample is in this case."""
    counts = partition.counts
    if partition.watches_ties and decide(partition.unequal, domain) == 0:
        counts = {Group(0, is_extreme=True): partition.kernel.size}
    present = {}
    for group, count in counts.items():
        if domain.signs(domain.resolve(count)) == ZERO:
            continue
        with_group = _with_group(domain, group, partition)
        if with_group is None and domain.positive(count):
            return None
        if with_group is not None:
            present[group], domain = count, with_group
    return Sample(partition, present, domain) if present else None


def _with_group(domain: Domain, group: Group, partition: Partition) -> Domain | None:
    """As the group may be empty, its tests must tell nothing about the other symbols."""
    names = partition.names(group)
    columns = partition.kernel.domain
    own = {
        new: columns[y].substitute(names) for y, new in names.items() if new not in domain.ranges
    }
    if way := partition.way(group):
        assert partition.extreme is not None
        y = names[partition.extreme.y]
        end = partition.extreme.symbol - way * int(own[y].integer)
        ends = {"upper": end, "upper_closed": False}
        if way < 0:
            ends = {"lower": end, "lower_closed": False}
        own[y] = replace(own[y], atoms=(), **ends)
    facts = [(substitute(fact, names), s) for fact, s in columns.facts if observed_in(fact)]
    narrowed = replace(domain.with_ranges(own), facts=(*domain.facts, *facts))
    tests = tuple((domain.resolve(substitute(e, names)), signs) for e, signs in group.tests)
    if not feasible(tests, narrowed):
        return None
    for expr, signs in tests:
        narrowed = narrowed.restricted(expr, signs)
    new_facts = [fact for fact in narrowed.facts[len(domain.facts) :] if observed_in(fact[0])]
    ranged = domain.with_ranges({y: narrowed[y] for y in own})
    return replace(ranged, facts=(*domain.facts, *new_facts))


class _RefinedError(Exception):
    def __init__(self, partition: Partition) -> None:
        self.partition = partition


@record
class Cases(Generic[T]):
    partition: Partition
    leaves: list[tuple[Cube, T]]  # but for those that no sample meets


def in_each_case(work: Callable[[Sample], T], partition: Partition) -> Cases[T]:
    """The results of `work`, for a partition that is fine enough for it."""
    each = leaves_of(partial(_in_one_case, work, partition), partition.domain)
    try:
        leaves = list(islice(each, _MOST_CASES + 1))
    except _RefinedError as refined:
        return _in_finer_cases(work, partition, refined.partition)
    if len(leaves) > _MOST_CASES:
        raise UndecidedError("The growth depends on the data in too many ways.")
    return Cases(partition, [(cube, results[0]) for cube, results in leaves if results])


def _in_finer_cases(work: Callable[[Sample], T], coarse: Partition, fine: Partition) -> Cases[T]:
    """The first extreme that is asked for may rule only a remainder, and the other the answer."""
    try:
        return in_each_case(work, fine)
    except UndecidedError:
        if coarse.extreme or fine.extreme is None or len(coarse.groups) == 1:
            raise
    return in_each_case(work, coarse.with_extreme(fine.extreme.y, -fine.extreme.way))


def _in_one_case(work: Callable[[Sample], T], partition: Partition, domain: Domain) -> list[T]:
    sample = _sample_on(domain, partition)
    if sample is None:
        return []
    try:
        return [_with_signs_of_means(work, sample)]
    except ExtremeNeededError as needed:
        finer = partition.with_extreme(partition.original(needed.y), needed.way)
    except TiesNeededError as needed:
        finer = partition.with_extreme(partition.original(needed.y), 1, watches_ties=True)
    except UnknownSignError as error:
        question = monotone_core(error.expr, sample.domain)
        if not free(question).isdisjoint([*partition.kernel.unknowns, UNKNOWN]):
            raise UndecidedError(f"The sign of {typed(question)} could not be settled.") from None
        if not observed_in(question):
            raise
        finer = partition.split(question, sample.domain.signs(question))
    except (UndecidedError, ZeroSeriesError) as error:
        # The errors of a group that is in fact empty may have hidden the leading term.
        for count in sample.counts.values():
            if not sample.domain.positive(count):
                raise UnknownSignError(count) from None
        raise UndecidedError(str(error)) from None
    raise _RefinedError(finer)


def _with_signs_of_means(work: Callable[[Sample], T], sample: Sample) -> T:
    partition = sample.partition
    is_whole = len(partition.groups) == 1
    for _ in range(_MOST_SIGNS):
        try:
            return work(sample)
        except UnknownSignError as error:
            if not error.expr.has(Mean) or free(error.expr) & {*partition.kernel.unknowns}:
                raise
            counts = list(partition.counts.values())
            is_unequal = partition.watches_ties if is_whole else None
            signs = sign_of_means(error.expr, counts, is_unequal, sample.domain)
            if signs is None:
                raise
            sample = replace(sample, domain=sample.domain.restricted(error.expr, signs))
    raise UndecidedError("The growth depends on too many statistics.")


def group_test(group: Group, partition: Partition) -> Boolean:
    """What its observations meet."""
    tests = [RELATIONS[signs](expr, 0) for expr, signs in group.tests]
    if extreme := partition.extreme:
        beyond = sp.Lt if extreme.way > 0 else sp.Gt
        if not partition.watches_ties:
            tests.append((sp.Eq if group.is_extreme else beyond)(extreme.y, extreme.symbol))
    return sp.And(*tests)
