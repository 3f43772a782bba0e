"""A stated belief."""

from collections.abc import Sequence
from dataclasses import field
from enum import Enum
from itertools import combinations

from sympy import Expr, S, Symbol

from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.syntax.trees import Tree


class Kind(Enum):
    """What a belief states. The value is its name on a page and in a message."""

    MEAN = "mean"
    MODE = "mode"
    SD = "sd"
    VARIANCE = "var"
    PROBABILITY = "P"  # of lower < x ≤ upper; a median or a quantile is one

    @property
    def is_place(self) -> bool:
        return self in (Kind.MEAN, Kind.MODE)

    @property
    def is_spread(self) -> bool:
        return self in (Kind.SD, Kind.VARIANCE)


@record
class Belief:
    """Two are equal if they say the same, in whatever words."""

    kind: Kind
    variable: Symbol
    value: Expr
    tree: Tree = field(compare=False)
    lower: Expr = S.NegativeInfinity
    upper: Expr = S.Infinity

    @property
    def number(self) -> float:
        return as_float(self.value)

    @property
    def is_probability(self) -> bool:
        return self.kind is Kind.PROBABILITY

    @property
    def is_likely(self) -> bool:
        """Whether it is a probability whose complement is the smaller, and keeps more digits."""
        return self.is_probability and self.number > 0.5

    @property
    def is_certain(self) -> bool:
        """Whether it is a probability of 0 or 1, which speaks only of the support."""
        return self.is_probability and self.value in (S.Zero, S.One)

    @property
    def places(self) -> list[Expr]:
        """The values of the variable that it mentions."""
        if self.kind.is_place:
            return [self.value]
        return [end for end in (self.lower, self.upper) if not end.is_infinite]

    def allows(self, support: Range) -> bool:
        """Whether a certain belief holds on a support whose ends are numbers."""
        first = support.lower - int(support.integer)
        last = support.upper
        if self.value == 1:
            return bool(self.lower <= first and last <= self.upper)
        return bool(self.upper <= first or last <= self.lower or self.upper <= self.lower)

    def __str__(self) -> str:
        return f"'{self.tree}'"


def listed(beliefs: Sequence[Belief]) -> str:
    return " and ".join(map(str, beliefs))


def places_of(beliefs: Sequence[Belief]) -> list[Expr]:
    return [place for belief in beliefs for place in belief.places]


def width_of(places: Sequence[Expr]) -> float:
    """The greatest distance between two places. It is taken exactly, as they may be far from 0."""
    return max((abs(as_float(a - b)) for a, b in combinations(places, 2)), default=0.0)


def deviations_of(beliefs: Sequence[Belief]) -> list[float]:
    """The stated spreads, each as a standard deviation."""
    spreads = [belief for belief in beliefs if belief.kind.is_spread]
    return [b.number if b.kind is Kind.SD else b.number**0.5 for b in spreads]


def as_float(number: Expr) -> float:
    """As float(), without the trip through mpmath for a rational."""
    if number.is_Rational:
        return float(number.p / number.q)
    return float(number)
