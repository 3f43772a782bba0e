"""Products of powers, and those operations on them that need to know no signs."""

from collections.abc import Collection, Iterable
from dataclasses import field, replace
from functools import reduce
from itertools import combinations

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import power
from symprior.core.nodes import free
from symprior.core.parts import multiply_out
from symprior.core.records import record

HIGHEST_COMPUTED = 150  # the highest power of a number that is worked out
_MOST_JOINED = 4  # factors that are multiplied in search of a binomial

Pair = tuple[Expr, Expr]  # a base and its exponent


@record
class Powers:
    """number · Π base^exponent. An exponential has the base e."""

    number: Expr = S.One
    exponents: dict[Expr, Expr] = field(default_factory=dict)

    @staticmethod
    def single(base: Expr, exponent: Expr = S.One) -> "Powers":
        return Powers(S.One, {base: exponent})

    @staticmethod
    def of(number: Expr, pairs: Iterable[Pair]) -> "Powers":
        """A base that comes more than once has its exponents added."""
        return reduce(Powers.__mul__, (Powers.single(*pair) for pair in pairs), Powers(number))

    def __mul__(self, other: "Powers") -> "Powers":
        merged = dict(self.exponents)
        for base, exponent in other.exponents.items():
            merged[base] = merged.get(base, S.Zero) + exponent
        return Powers(self.number * other.number, {b: e for b, e in merged.items() if e != 0})

    def over(self, base: Expr) -> "Powers":
        return self * Powers.single(base, S.NegativeOne)

    def scaled(self, by: Expr) -> "Powers":
        """The bases alone, with every exponent multiplied."""
        return Powers(S.One, {b: multiply_out(e * by) for b, e in self.exponents.items()})

    @property
    def expr(self) -> Expr:
        return sp.Mul(self.number, *(power(b, e) for b, e in self.exponents.items()))


def settled(product: Powers) -> Powers:
    """Small whole powers of numbers go into the number, and |x|² becomes x²."""
    result = Powers(product.number)
    for base, exponent in product.exponents.items():
        if base.is_Rational and exponent.is_Rational and abs(exponent) <= HIGHEST_COMPUTED:
            whole = sp.floor(exponent)
            result *= Powers(base**whole, {base: exponent - whole})
        elif isinstance(base, sp.Abs) and exponent.is_Integer and exponent.is_even:
            result *= Powers.single(base.args[0], exponent)
        else:
            result *= Powers.single(base, exponent)
    return result


def merged_terms(terms: Iterable[Powers]) -> list[Powers]:
    """The terms of a sum, with those added that differ only in their numbers."""
    merged: dict[frozenset[Pair], Powers] = {}
    for term in terms:
        key = frozenset(term.exponents.items())
        if key in merged:
            term = replace(term, number=term.number + merged[key].number)
        merged[key] = term
    return list(merged.values())


def separate(product: Powers, variables: Collection[Symbol]) -> tuple[Powers, Powers]:
    """The part that is free of the variables, and the rest."""
    constant = {}
    varying = {}
    for base, exponent in product.exponents.items():
        if not free(base).isdisjoint(variables):
            varying[base] = exponent
            continue
        fixed = sp.Add(*(t for t in sp.Add.make_args(exponent) if free(t).isdisjoint(variables)))
        constant[base] = fixed
        varying[base] = exponent - fixed
    # Multiplying drops the exponents that are zero.
    return Powers(product.number) * Powers(S.One, constant), Powers() * Powers(S.One, varying)


def constant_and_kernel(product: Powers, variables: Collection[Symbol]) -> tuple[Powers, Powers]:
    """As `separate` for a positive product, but a minus sign stays in the kernel, as in -1/t."""
    constant, kernel = separate(product, variables)
    if constant.number < 0:
        return constant * Powers(S.NegativeOne), kernel * Powers(S.NegativeOne)
    return constant, kernel


def with_binomials(pairs: Iterable[Pair]) -> list[Pair]:
    """(1 - r)(1 + r) becomes 1 - r²."""
    groups: dict[tuple[frozenset[Symbol], Expr, Expr | None], list[Expr]] = {}
    for base, exponent in pairs:
        alone = None if base.is_Add else base  # only sums are joined
        groups.setdefault((free(base), exponent, alone), []).append(base)
    return [
        (base, exponent) for (_, exponent, _), bases in groups.items() for base in _joined(bases)
    ]


def _joined(bases: list[Expr]) -> list[Expr]:
    """The same product, with any factors multiplied that give just two terms."""
    contents = []
    for count in range(min(len(bases), _MOST_JOINED), 1, -1):
        for chosen in combinations(bases, count):
            product = multiply_out(multiply_out(sp.Mul(*chosen)))  # √s √s leaves a sum
            if len(product.args) == 2 and set(chosen) <= set(bases):
                content = sp.Integer(product.primitive()[0].p)
                bases = [product / content, *(b for b in bases if b not in chosen)]
                if content != 1:
                    contents.append(content)
    return [*contents, *bases]
