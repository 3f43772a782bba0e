"""What a call such as Beta(a, b) says, before the ranges of its symbols are known."""

from collections.abc import Callable, Sequence
from dataclasses import field

from sympy import Expr, S, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import Label
from symprior.core.ranges import UNIT_INTERVAL, Range
from symprior.core.records import record
from symprior.core.signs import SINGLE
from symprior.syntax.trees import Tree


@record
class Need:
    """An argument or a symbol, and the range that it must lie in."""

    value: Expr
    range: Range
    tree: Tree
    limits: tuple[Expr, ...] = ()  # ends of the range at which a prior may have mass


@record
class FamilyCall:
    label: Label
    supports: dict[Symbol, Range]
    density: Callable[[Domain], Expr]  # it waits for the domain, as truncation needs an integral
    needs: list[Need] = field(default_factory=list)
    family: str | None = None
    event: Symbol | None = None  # the column that says which observations are censored
    shape: Expr | None = None  # an argument whose sign, once it is known, narrows the support
    with_sign: "Callable[[int], FamilyCall] | None" = None

    def narrowed(self, domain: Domain) -> "FamilyCall":
        """With one formula on its exact support, if the domain gives the shape a sign."""
        if self.shape is None or self.with_sign is None or domain.signs(self.shape) not in SINGLE:
            return self
        return self.with_sign(domain.sign(self.shape))

    @property
    def is_density(self) -> bool:
        """A likelihood under censoring by a column is not."""
        return self.event is None


def needs_of_shares(values: Sequence[Expr], trees: Sequence[Tree]) -> list[Need]:
    """Probabilities that add up to 1: each symbol among them takes from what the others leave."""
    needs = []
    left = S.One
    for value, tree in zip(values, trees, strict=True):
        if value.is_Symbol and value != left:
            needs.append(Need(value, Range(S.Zero, left), tree))
        else:
            needs.append(Need(value, UNIT_INTERVAL, tree))
        left -= value
    return needs
