"""The mean of a polynomial in the sums Σ t(xᵢ) over N independent observations of one law.

A product of sums is a sum over tuples of indices. Group the tuples by which indices are equal. That
is a partition of the factors into blocks, and one with b blocks stands for N (N - 1) ⋯ (N - b + 1)
tuples. Observations with different indices are independent, so

    E[Σ t₁ ⋯ Σ tₖ] = Σ_partitions N (N - 1) ⋯ (N - b + 1) Π_blocks E[Π_{j in the block} tⱼ].

A factor that stands outside any sum belongs to one fixed observation. It joins a block too, whose
index is then not free to choose.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.utilities.iterables import multiset_partitions

from symprior.calculus.algebra.monomials import terms
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, Total, free
from symprior.core.parts import subexpressions
from symprior.core.records import record

_MOST_FACTORS = 8  # of a product, which then has 4140 partitions


class Pattern(NamedTuple):
    """A product of functions of distinct observations."""

    own: Expr  # of the fixed observation
    others: tuple[Expr, ...]

    @property
    def factors(self) -> list[Expr]:
        return [t for t in (self.own, *self.others) if t != 1]


@record
class Expansion:
    """The mean is Σ weight · Π E[factor], for sums of any number N of terms."""

    count: Symbol  # N
    weights: dict[Pattern, Expr]
    degree: int

    def at(self, size: Expr) -> dict[Pattern, Expr]:
        """The weights that are left for a sample of this size."""
        weights = {p: sp.factor(substitute(c, {self.count: size})) for p, c in self.weights.items()}
        return {pattern: weight for pattern, weight in weights.items() if weight != 0}


def weighted_sum(weights: Mapping[Pattern, Expr], means: Mapping[Expr, Expr]) -> Expr:
    return sp.Add(*(c * sp.Mul(*(means[t] for t in p.factors)) for p, c in weights.items()))


def factors_of(weights: Mapping[Pattern, Expr]) -> list[Expr]:
    """Those whose means are needed, the simplest first."""
    return sorted({t for pattern in weights for t in pattern.factors}, key=sp.default_sort_key)


class _NotPolynomialError(Exception):
    pass


def expansion(body: Expr, sample: Model) -> Expansion | None:
    """None if the body is no polynomial in sums."""
    sums = _Sums(sample.variables, sample.domain.inside(*sample.variables))
    try:
        products = list(sums.products(body))
    except _NotPolynomialError:
        return None
    degree = max(len(factors) + (own != 1) for _, own, factors in products)
    if degree > _MOST_FACTORS:
        raise UndecidedError(
            f"This is a product of {degree} sums, and the limit is {_MOST_FACTORS}."
        )
    weights: dict[Pattern, Expr] = defaultdict(lambda: S.Zero)
    for coefficient, own, factors in products:
        for (pattern, blocks), repeats in Counter(_partitions(own, factors)).items():
            first = 0 if own == 1 else 1
            choices = sp.Mul(*(sums.count - j for j in range(first, blocks)))
            weights[pattern] += coefficient * repeats * choices
    return Expansion(sums.count, dict(weights), degree)


def _partitions(own: Expr, factors: list[Expr]) -> Iterator[tuple[Pattern, int]]:
    """The pattern of each partition, and the number of its blocks."""
    items = factors if own == 1 else [own, *factors]
    if not items:
        yield Pattern(S.One, ()), 0
        return
    for partition in multiset_partitions(len(items)):
        blocks = [sp.Mul(*(items[j] for j in block)) for block in sorted(partition)]
        fixed = S.One if own == 1 else blocks.pop(0)
        yield Pattern(fixed, tuple(sorted(blocks, key=sp.default_sort_key))), len(partition)


class _Sums:
    """Gives each sum of a monomial a symbol."""

    def __init__(self, variables: tuple[Symbol, ...], domain: Domain) -> None:
        self.variables = variables
        self.domain = domain
        self.count = sp.Dummy("N", real=True)
        self.symbols: dict[Expr, Symbol] = {}

    def products(self, body: Expr) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
        """Each term: its coefficient, its factor outside any sum, and what its sums add up."""
        for own, coefficient in self._terms(body).items():
            monomials, symbols = list(self.symbols), list(self.symbols.values())
            if not symbols:
                yield coefficient, own, []
                continue
            if not coefficient.is_polynomial(*symbols):
                raise _NotPolynomialError
            for powers, weight in sp.Poly(coefficient, *symbols).terms():
                factors = [t for t, k in zip(monomials, powers, strict=True) for _ in range(k)]
                yield weight, own, factors

    def _terms(self, body: Expr) -> dict[Expr, Expr]:
        """{monomial in one observation: its coefficient, with symbols for the sums}."""
        statistics = [node for node in subexpressions(body, Aggregate) if node.has(*self.variables)]
        plain = body.xreplace({node: self._total(node) for node in statistics})
        parts = terms(plain, self.variables, self.domain) or {S.One: S.Zero}
        if any(free(monomial) & {self.count, *self.symbols.values()} for monomial in parts):
            raise _NotPolynomialError
        return parts

    def _total(self, node: Aggregate) -> Expr:
        if not isinstance(node, Total):
            raise _NotPolynomialError
        return sp.Add(*(c * self._symbol(t) for t, c in self._terms(node.body).items()))

    def _symbol(self, monomial: Expr) -> Symbol:
        if monomial == 1:
            return self.count
        return self.symbols.setdefault(monomial, sp.Dummy("sum", real=True))
