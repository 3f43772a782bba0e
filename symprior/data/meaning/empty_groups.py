"""A condition at data that give each observation its group, but do not say how many there are.

There are at least as many as the largest that is named. Any further groups are empty, and a least
or a greatest value over the groups is then the same however many of those there are.
"""

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import rewrite, substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Abbreviation, MaxOver, MinOver, Over, SumOver, free, indices_in
from symprior.core.parts import conjuncts, subexpressions
from symprior.data.meaning.array_sums import AtValues
from symprior.data.meaning.arrays import Known


def condition_at(condition: Boolean, known: Known, domain: Domain) -> Boolean:
    at = AtValues(known, (), domain)
    for size, named in _open_sizes(condition, known).items():
        with_empty = _with_empty_groups(condition, size, named + 1)
        if at(with_empty) == S.false:
            return sp.Eq(size, named) & at(substitute(condition, {size: named}))
    return at(condition)


def _open_sizes(condition: Boolean, known: Known) -> dict[Symbol, Expr]:
    """Each with the last group that the data name."""
    sizes: dict[Symbol, Expr] = {}
    tests = [node.restriction for node in subexpressions(condition, SumOver)]
    selectors = {x.stem for test in tests for x in free(test) if hasattr(x, "stem")}
    for name in sorted(selectors & set(known.arrays)):
        size = known.domain[known.domain.arrays[name]].upper
        if size.is_Symbol and size in free(condition) and known.lacks(size):
            sizes[size] = max(sizes.get(size, S.One), S(int(known.arrays[name].max())))
    return sizes


def _with_empty_groups(condition: Boolean, size: Symbol, count: Expr) -> Boolean:
    def shortened(node: Basic) -> Basic:
        is_extreme = isinstance(node, MinOver | MaxOver) and node.size == size
        if is_extreme and size not in free(node.body) and _only_selects(node):
            return substitute(node, {size: count})
        return node

    return rewrite(condition, shortened)


def _only_selects(extreme: Over) -> bool:
    """Whether its index does nothing but choose the terms of sums, as in gᵢ = j."""

    def without_index(node: Basic) -> Basic:
        if isinstance(node, Abbreviation):
            return node.body
        if not isinstance(node, SumOver):
            return node
        tests = conjuncts(node.restriction)
        chooses = any(isinstance(test, sp.Eq) and extreme.index in test.args for test in tests)
        return sp.Dummy(real=True) if chooses else node

    rest = sp.Tuple(rewrite(extreme.body, without_index), extreme.restriction)
    return extreme.index not in indices_in(rest)
