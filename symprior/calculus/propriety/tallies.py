"""Formulas in the counts and the means of groups, in terms of the data.

A count or a sum first becomes a symbol, so that conditions from several partitions can be joined
and made short. In the end each gives way to its sum over the sample.
"""

from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import cover, simplest
from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.elimination import Cube
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.means import Mean, observed_in
from symprior.calculus.propriety.groups import (
    Group,
    Partition,
    extreme_definition,
    extreme_symbol,
    group_test,
)
from symprior.calculus.propriety.kernels import Kernel
from symprior.calculus.propriety.mean_signs import by_group, is_linear_in_means, of_one_observation
from symprior.core.building import rewrite, substitute
from symprior.core.domain import RELATIONS, Domain, as_signs
from symprior.core.nodes import MostTies, Overlap, Total, free, indicator
from symprior.core.parts import size, split
from symprior.core.ranges import Range, range_with
from symprior.core.signs import ZERO


class Tallies:
    """The statistics that one verdict holds. Its `domain` gains each as it arises."""

    def __init__(self, kernel: Kernel, domain: Domain | None = None) -> None:
        self.kernel = kernel
        self.domain = domain or kernel.domain
        self._meanings: dict[Symbol, Expr] = {}
        self._off_extreme: dict[Symbol, Symbol] = {}  # such a count, and its column

    def _symbol(self, meaning: Expr, where: Range) -> Symbol:
        for x, earlier in self._meanings.items():
            if earlier == meaning:
                return x
        x = Symbol(f"tally {len(self._meanings)}", real=True)
        self._meanings[x] = meaning
        self.domain = self.domain.with_ranges({x: where})
        return x

    def count_where(self, test: Boolean) -> Expr:
        n = self.kernel.size
        if test in (S.true, S.false):
            return n if test else S.Zero
        return self._symbol(Total(indicator(test), n), Range(S.Zero, n, integer=True))

    def unequal(self, y: Symbol) -> Symbol:
        """A count that is 0 exactly when the observations of y are all equal."""
        n = self.kernel.size
        spread = extreme_definition(y, 1, self.kernel) - extreme_definition(y, -1, self.kernel)
        return self._symbol(spread, Range(S.Zero, n - 1, integer=True))

    def most_ties(self, y: Symbol) -> Symbol:
        n = self.kernel.size
        return self._symbol(MostTies(y, n), Range(S.One, n, integer=True))

    def overlap(self, node: Overlap) -> Symbol:
        return self._symbol(node, Range(S.Zero, S.One, integer=True))

    def _count(self, groups: list[Group], partition: Partition) -> Expr:
        n, extreme = self.kernel.size, partition.extreme
        if (
            extreme is None
            or partition.watches_ties
            or groups != [g for g in partition.groups if not g.is_extreme]
        ):
            return self.count_where(self._test(groups, partition))
        meaning = Total(indicator(self._test(groups, partition)), n)
        count = self._symbol(meaning, Range(S.Zero, n - 1, integer=True))
        self._off_extreme[count] = extreme.y
        return count

    def _test(self, groups: list[Group], partition: Partition) -> Boolean:
        domain = partition.domain
        if extreme := partition.extreme:
            end = {"upper": extreme.symbol, "upper_closed": True}
            if extreme.way < 0:
                end = {"lower": extreme.symbol, "lower_closed": True}
            domain = domain.with_ranges({extreme.y: replace(domain[extreme.y], **end)})
        return simplest(sp.Or(*(group_test(group, partition) for group in groups)), domain)

    def extreme(self, y: Symbol, way: int) -> Symbol:
        x = extreme_symbol(y, way, self.kernel)
        if x not in self.domain.definitions:
            definition = extreme_definition(y, way, self.kernel)
            self.domain = self.domain.defining(x, definition, replace(self.domain[y], atoms=()))
        return x

    def formula(self, expr: Expr, partition: Partition) -> Expr:
        """With a symbol for each count and sum."""
        if partition.extreme:
            self.extreme(partition.extreme.y, partition.extreme.way)
        counts = list(partition.counts.values())
        if not expr.has(Mean) and free(expr).isdisjoint(set(counts) - {self.kernel.size}):
            return expr
        parts = by_group(expr, counts) if is_linear_in_means(expr) else None
        if parts is not None and self._are_own(parts, partition):
            return self._of_groups(parts[0], partition) + parts[1]
        if isinstance(expr, Mean):
            (group,) = (g for g in partition.groups if g.marker == expr.group)
            own = [expr if g == group else S.Zero for g in partition.groups]
            return self._of_groups(own, partition) / self._count([group], partition)
        if expr.is_Symbol:
            return self._count([partition.groups[counts.index(expr)]], partition)
        return expr.func(*(self.formula(part, partition) for part in expr.args))

    def _are_own(self, parts: tuple[list[Expr], Expr], partition: Partition) -> bool:
        """Whether each mean stands with the count of its own group."""
        terms, constant = parts
        pairs = zip(partition.groups, terms, strict=True)
        are_own = all(mean.group == g.marker for g, term in pairs for mean in term.atoms(Mean))
        return are_own and not constant.has(Mean)

    def _of_groups(self, terms: list[Expr], partition: Partition) -> Expr:
        """Σ count · term, as one sum over the sample if one formula serves all the groups."""
        bodies = [partition.original(of_one_observation(term)) for term in terms]
        for body in filter(observed_in, bodies):
            pairs = zip(partition.groups, bodies, strict=True)
            if all(self._agree(body, own, group, partition) for group, own in pairs):
                return self._sum(tidy(body, partition.domain), partition)
        options = [
            self._about(base, bodies, partition) for base in dict.fromkeys([S.Zero, *bodies])
        ]
        return min(options, key=lambda option: size(self.in_the_data(option)))

    def _sum(self, body: Expr, partition: Partition) -> Expr:
        domain = partition.domain
        constant, varying = split(body, *observed_in(body))
        where = range_with(domain.signs(varying) | ZERO, domain.is_integer(varying))
        return constant * self._symbol(Total(varying, self.kernel.size), where)

    def _agree(self, body: Expr, own: Expr, group: Group, partition: Partition) -> bool:
        domain = partition.domain.assuming(group_test(group, partition))
        difference = body - own
        if partition.extreme and group.is_extreme:
            difference = substitute(difference, {partition.extreme.y: partition.extreme.symbol})
        return is_zero(domain.resolve(difference), domain)

    def _about(self, base: Expr, bodies: list[Expr], partition: Partition) -> Expr:
        """n · base, and what each kind of group adds to that."""
        n = self.kernel.size
        total = self._sum(base, partition) if observed_in(base) else n * base
        for body in dict.fromkeys(bodies):
            excess = sp.expand(body - base)
            groups = [g for g, own in zip(partition.groups, bodies, strict=True) if own == body]
            if observed_in(excess):
                term = tidy(excess, partition.domain) * indicator(self._test(groups, partition))
                total += self._sum(term, partition)
            elif excess != 0:
                total += excess * self._count(groups, partition)
        return total

    def condition(self, wanted: list[Cube], others: list[Cube], partition: Partition) -> Boolean:
        """One that holds in the wanted cases and not in the others."""
        condition = _joined(cover(wanted, others, partition.domain), partition)

        def in_tallies(test: Basic) -> Basic:
            if not test.is_Relational:
                return test
            difference, signs = as_signs(test)
            if partition.extreme and partition.watches_ties:
                unequal = self.unequal(partition.extreme.y)
                difference = difference.xreplace({partition.unequal: unequal})
            return RELATIONS[signs](self.formula(difference, partition), 0)

        condition = rewrite(condition, in_tallies)
        return rewrite(simplest(condition, self.domain), self._as_spread)

    def _as_spread(self, test: Basic) -> Basic:
        """Some observation is off an extreme exactly when they are not all equal."""
        if not test.is_Relational or test.lhs not in self._off_extreme:
            return test
        if (type(test), test.rhs) not in ((sp.Ge, 1), (sp.Eq, 0)):
            return test
        return test.func(self.unequal(self._off_extreme[test.lhs]), test.rhs)

    def shortest(self, condition: Boolean) -> Boolean:
        return self.in_the_data(simplest(condition, self.domain))

    def in_the_data(self, expr: Basic) -> Basic:
        def spelt(node: Basic) -> Basic:
            meaning = self._meanings.get(node.lhs) if node.is_Relational else None
            if meaning is None or not meaning.is_Add:
                return node
            largest, least = sorted(meaning.args, key=lambda t: t.could_extract_minus_sign())
            relation = sp.Gt if isinstance(node, sp.Ge | sp.Gt) else sp.Eq
            return relation(largest, -least, evaluate=False)

        return rewrite(expr, spelt).xreplace(self._meanings)

    @property
    def statistics(self) -> Domain:
        """The domain, with the extremes but without the tallies."""
        return self.domain.without(self._meanings)


def _joined(condition: Boolean, partition: Partition) -> Boolean:
    """One of several groups has a member exactly when they have one together."""
    if not isinstance(condition, sp.And | sp.Or):
        return condition
    parts = [_joined(part, partition) for part in condition.args]
    domain = partition.domain
    wanted = {}
    for count in partition.counts.values():
        test = count > 0 if isinstance(condition, sp.Or) else sp.Eq(count, 0)
        wanted[simplest(test, domain)] = count
    alike = [part for part in parts if part in wanted]
    if len(alike) < 2:
        return condition.func(*parts)
    together = sp.Add(*(wanted[part] for part in alike))
    test = together > 0 if isinstance(condition, sp.Or) else sp.Eq(together, 0)
    return condition.func(test, *(part for part in parts if part not in alike))
