"""Reads what `expect` and `probability` are asked: a formula or an event, and a model."""

from dataclasses import dataclass
from typing import Any

from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.symbols import symbol
from symprior.notation.models import Reading
from symprior.notation.premises import undefined
from symprior.syntax.parser import parse
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source, read


@dataclass(frozen=True)
class Question:
    subject: Tree
    reading: Reading
    conventions: Conventions

    @property
    def model(self) -> Model:
        return self.reading.models[0]

    def formula(self) -> Expr:
        """The subject as a formula, which may be written inside E[...]."""
        if symbol("E") in self.reading.domain.ranges:
            return self.reading.formula(self.subject)
        return self.reading.formula(_inside_expectation(self.subject))

    def event(self) -> Boolean:
        """The subject as an event, which may be written inside P(...)."""
        call = self.subject.as_call()
        if call and call.value in ("P", "Pr") and len(call.parts) == 1:
            return self.reading.condition(call.parts[0])
        return self.reading.condition(self.subject)

    def require_defined(self, event: Boolean, model: Model) -> None:
        place = undefined(event, list(model.variables), model.domain)
        if place is not None:
            raise self.subject.error(
                f"The event is undefined on part of the support: it is not real{place}."
            )


def read_question(subject: Any, source: Source) -> Question:
    """The first statement of `subject` is what is asked, and any others range its symbols."""
    text = str(subject) if isinstance(subject, Basic) else subject
    trees = parse(text)
    if not trees:
        raise NotationError("The formula or event is empty.")
    reading = read(source, ranges=trees[1:])
    conventions = reading.conventions
    if "." in text.replace("..", ""):
        conventions |= DECIMALS
    return Question(trees[0], reading, conventions)


def _inside_expectation(tree: Tree) -> Tree:
    """E[x] parses as one indexed name, and E[x + 1] as a name beside a group."""
    if tree.kind == "name" and tree.value.startswith("E["):
        return tree.made("name", tree.value[2:-1])
    if tree.kind == "beside" and [part.kind for part in tree.parts] == ["name", "group"]:
        name, group = tree.parts
        if name.value == "E":
            return group
    return tree
