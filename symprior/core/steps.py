"""The lines of a derivation. They hold no LaTeX, so what is shown is what is checked."""

from dataclasses import dataclass, field
from typing import Any, Literal

from sympy import Basic, Expr, S, Symbol

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain

# Words and mathematics, in reading order.
Phrase = tuple[Any, ...]

Relation = Literal[
    "=",
    "∝",  # equal up to a positive factor that is free of `variables`
    "≈",  # the right side is the left, rounded
    "≍",  # of the same order, as the variable nears a point from one side
    "~",  # names a distribution, which a step of the audit holds to its density
    "⇔",  # the integral or sum on the left converges exactly when the right side holds
]


@dataclass(frozen=True)
class Approach:
    """A variable on its way to a point, from above (side 1) or from below (side -1)."""

    variable: Symbol
    point: Expr
    side: int

    def at(self, t: Expr) -> Expr:
        """The variable in terms of t → 0+."""
        return -self.side / t if self.point.is_infinite else self.point + self.side * t


@dataclass(frozen=True)
class Step:
    """left (relation) expression, wherever `conditions` hold on the domain."""

    left: Any
    relation: Relation
    expression: Any
    reason: Phrase
    domain: Domain = field(repr=False)
    conditions: Any = S.true
    continues: bool = False  # `left` is the expression of the step before
    variables: tuple[Symbol, ...] = ()
    approaches: tuple[Approach, ...] = ()
    digits: int | None = None  # to which it holds, if it rests on a numerical solution


@dataclass(frozen=True)
class Remark:
    """A sentence between the lines."""

    phrase: Phrase


def phrase(*parts: Any) -> Phrase:
    """Join parts and phrases. Lists are set with commas between their items."""
    flat: list[Any] = []
    for part in parts:
        if isinstance(part, list):
            flat += [piece for item in part for piece in phrase(", ", item)][1:]
        elif isinstance(part, tuple):
            flat += phrase(*part)
        elif part != "":
            flat.append(part)
    return tuple(flat)


@dataclass
class Work:
    """A derivation as it is being written."""

    domain: Domain
    conventions: Conventions
    lines: list[Step | Remark] = field(default_factory=list)
    audits: list[Step] = field(default_factory=list)  # checked, but not printed
    earlier: list[Any] = field(default_factory=list)  # derivations whose results this rests on
    conditions: Any = S.true
    variables: tuple[
        Symbol, ...
    ] = ()  # of the densities on the page, which print last in a product

    @property
    def first_name(self) -> str:
        """The letter of the density that the page opens with."""
        return str(next(s for s in self.lines if isinstance(s, Step)).left.args[0].args[0].name)

    def state(
        self, left: Basic, expression: Any, *reason: Any, relation: Relation = "=", **more: Any
    ) -> None:
        """Start a chain of steps."""
        self.lines.append(self._step(left, relation, expression, reason, more))

    def then(self, expression: Any, *reason: Any, relation: Relation = "=", **more: Any) -> None:
        """Continue the last chain, unless this would say nothing."""
        last = next(line for line in reversed(self.lines) if isinstance(line, Step))
        if expression != last.expression:
            more = {"domain": last.domain, "continues": True, **more}
            self.lines.append(self._step(last.expression, relation, expression, reason, more))

    def audit(
        self, left: Basic, expression: Any, *reason: Any, relation: Relation = "=", **more: Any
    ) -> None:
        self.audits.append(self._step(left, relation, expression, reason, more))

    def remark(self, *parts: Any) -> None:
        self.lines.append(Remark(phrase(*parts)))

    def require(self, condition: Any) -> None:
        """From here on, the steps hold only under this condition."""
        self.conditions &= condition
        self.domain = self.domain.assuming(condition)

    def _step(
        self, left: Basic, relation: Relation, expression: Any, reason: Phrase, more: Any
    ) -> Step:
        options = {"domain": self.domain, "conditions": self.conditions, **more}
        return Step(left, relation, expression, phrase(*reason), **options)
