"""The lines of a derivation. They hold no LaTeX, so what is shown is what is checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from sympy import Basic, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.assumptions import Assumptions
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.ranges import Approach
from symprior.core.records import record

# Words and mathematics, in reading order.
Phrase = tuple[Any, ...]
# What a phrase is made from: words, a formula, another phrase, or a list of any of these.
Part: TypeAlias = str | Basic | Phrase | list[Any]

Relation = Literal[
    "=",
    "∝",  # equal up to a positive factor that is free of `variables`
    "≈",  # the right side is the left, rounded
    "≍",  # of the same order, as the variable nears a point from one side
    "~",  # names a distribution, which a step of the audit holds to its density
    "⇔",  # the integral or sum on the left converges exactly when the right side holds
]


@record
class Step:
    """left (relation) expression, wherever `conditions` hold on the domain."""

    left: Basic
    relation: Relation
    expression: Basic
    reason: Phrase
    domain: Domain = field(repr=False)
    conditions: Boolean = S.true
    continues: bool = False  # `left` is the expression of the step before
    variables: tuple[Symbol, ...] = ()
    approaches: tuple[Approach, ...] = ()
    digits: int | None = None  # to which it holds, if it rests on a numerical solution


@record
class Remark:
    """A sentence between the lines."""

    phrase: Phrase


def phrase(*parts: Part) -> Phrase:
    """Join parts and phrases. Lists are set with commas between their items."""
    flat: list[Any] = []
    for part in parts:
        if isinstance(part, list):
            flat += separated(", ", part)
        elif isinstance(part, tuple):
            flat += phrase(*part)
        elif part != "":
            flat.append(part)
    return tuple(flat)


def separated(separator: str, items: Iterable[Part]) -> Phrase:
    """The items, with the separator between each two."""
    return phrase(*(phrase(separator, item) for item in items))[1:]


def listed(items: Sequence[Part]) -> Phrase:
    """a, b and c."""
    if len(items) < 2:
        return phrase(*items)
    return phrase(separated(", ", items[:-1]), " and ", items[-1])


class Link(NamedTuple):
    """One step of a chain a = b = c, without its left side."""

    expression: Basic
    reason: Part = ()
    relation: Relation = "="


def without_repeats(links: Iterable[Link]) -> list[Link]:
    """Leave out each link that only repeats the expression before it."""
    kept: list[Link] = []
    for link in links:
        if not kept or link.expression != kept[-1].expression:
            kept.append(link)
    return kept


class Written(Protocol):
    """A derivation, as far as another page is concerned."""

    @property
    def work(self) -> "Work": ...


@record
class Work:
    """A writer of a derivation's page, which only grows.

    Each step is written under the writer's domain and conditions. `under` gives a writer with
    other ones for the same page.
    """

    domain: Domain
    conventions: Conventions
    conditions: Boolean = S.true
    lines: list[Step | Remark] = field(default_factory=list)
    audits: list[Step] = field(default_factory=list)  # checked, but not printed
    earlier: list[Any] = field(default_factory=list)  # derivations that this rests on
    proofs: list[Any] = field(default_factory=list)  # of propriety, each with its own `findings`
    variables: list[Symbol] = field(default_factory=list)  # of densities: last in a product

    @property
    def assumptions(self) -> Assumptions:
        return Assumptions(self.domain, self.conditions)

    @property
    def steps(self) -> list[Step]:
        """All that the check has to confirm, printed or not."""
        return [line for line in self.lines if isinstance(line, Step)] + self.audits

    def under(self, assumptions: Assumptions) -> "Work":
        """A writer that adds to the same page, under other assumptions."""
        return replace(self, domain=assumptions.domain, conditions=assumptions.conditions)

    def fork(self) -> "Work":
        """A writer for a new page, which starts as a copy of this one."""
        return replace(
            self,
            lines=list(self.lines),
            audits=list(self.audits),
            earlier=list(self.earlier),
            proofs=list(self.proofs),
            variables=list(self.variables),
        )

    def state(
        self,
        left: Basic,
        expression: Basic,
        *reason: Part,
        relation: Relation = "=",
        variables: tuple[Symbol, ...] = (),
        approaches: tuple[Approach, ...] = (),
        digits: int | None = None,
        continues: bool = False,
        domain: Domain | None = None,
        conditions: Boolean | None = None,
    ) -> None:
        """Start a chain of steps. The keywords are the fields of `Step`."""
        step = self._step(left, relation, expression, reason, domain, conditions)
        self.lines.append(
            replace(
                step, variables=variables, approaches=approaches, digits=digits, continues=continues
            )
        )

    def then(
        self,
        expression: Basic,
        *reason: Part,
        relation: Relation = "=",
        variables: tuple[Symbol, ...] = (),
    ) -> None:
        """Continue the last chain on its domain, unless this would say nothing."""
        last = next(line for line in reversed(self.lines) if isinstance(line, Step))
        if expression != last.expression:
            step = self._step(last.expression, relation, expression, reason, last.domain)
            self.lines.append(replace(step, variables=variables, continues=True))

    def chain(self, left: Basic, *links: Link) -> None:
        """Write a whole chain: `state` the first link, and `then` each of the others."""
        first, *others = links
        self.state(left, first.expression, first.reason, relation=first.relation)
        for link in others:
            self.then(link.expression, link.reason, relation=link.relation)

    def audit(
        self,
        left: Basic,
        expression: Basic,
        *reason: Part,
        relation: Relation = "=",
        variables: tuple[Symbol, ...] = (),
        approaches: tuple[Approach, ...] = (),
        digits: int | None = None,
        domain: Domain | None = None,
    ) -> None:
        """Give the check a step that is not printed."""
        step = self._step(left, relation, expression, reason, domain)
        self.audits.append(replace(step, variables=variables, approaches=approaches, digits=digits))

    def audit_all(self, other: "Work") -> None:
        """Give the check the steps of another page, which are not printed."""
        self.audits.extend(other.steps)

    def remark(self, *parts: Part) -> None:
        self.lines.append(Remark(phrase(*parts)))

    def add_variables(self, variables: Iterable[Symbol]) -> None:
        self.variables.extend(variables)

    def take_over(self, other: "Work", change: Callable[[Basic], Basic]) -> None:
        """Write the steps of another page, in other symbols, under this writer's assumptions."""
        for step in other.steps:
            words = (change(part) if isinstance(part, Basic) else part for part in step.reason)
            places = (
                Approach(change(a.variable), change(a.point), a.side) for a in step.approaches
            )
            self.state(
                change(step.left),
                change(step.expression),
                *words,
                relation=step.relation,
                approaches=tuple(places),
                conditions=self.conditions & change(step.conditions),
            )

    def aside(self) -> "Work":
        """A writer for the same page, whose lines wait for `add`."""
        return replace(self, lines=[])

    def add(
        self,
        aside: "Work",
        change: Callable[[Basic], Basic],
        in_domain: Callable[[Domain], Domain] | None = None,
    ) -> None:
        """Write those lines in another spelling. If symbols change, `in_domain` follows them."""

        def in_words(words: Phrase) -> Phrase:
            return tuple(change(part) if isinstance(part, Basic) else part for part in words)

        for line in aside.lines:
            if isinstance(line, Remark):
                self.lines.append(Remark(in_words(line.phrase)))
                continue
            left, right = change(line.left), change(line.expression)
            step = replace(line, left=left, expression=right, reason=in_words(line.reason))
            if in_domain:
                domain, conditions = in_domain(line.domain), change(line.conditions)
                step = replace(step, domain=domain, conditions=conditions)
            self.lines.append(step)

    def include(self, derivation: Written) -> None:
        """Print another derivation's lines here, and have it checked with this one."""
        self.lines.extend(derivation.work.lines)
        self.audits.extend(derivation.work.audits)
        self.earlier.append(derivation)

    def rest_on(self, derivation: Written) -> None:
        """Have another derivation checked with this one, without printing it."""
        self.audits.extend(derivation.work.steps)
        self.earlier.append(derivation)

    def _step(
        self,
        left: Basic,
        relation: Relation,
        expression: Basic,
        reason: Phrase,
        domain: Domain | None = None,
        conditions: Boolean | None = None,
    ) -> Step:
        if domain is None:
            domain = self.domain
        if conditions is None:
            conditions = self.conditions
        return Step(left, relation, expression, phrase(*reason), domain, conditions)
