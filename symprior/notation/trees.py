"""Syntax trees. Each remembers where it stood in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from symprior.core.errors import NotationError


@dataclass(frozen=True)
class Tree:
    """kind is "number", "name", "call", "group", "compare", "beside", "cases", or an operator."""

    kind: str
    value: Any
    parts: tuple["Tree", ...]
    text: str
    start: int
    end: int

    def __str__(self) -> str:
        return " ".join(self.text[self.start : self.end].split())

    def error(self, message: str) -> NotationError:
        return NotationError.at(self.text, self.start, self.end, message)

    def made(self, kind: str, value: Any, *parts: "Tree") -> "Tree":
        """Another tree, which stands in the place of this one."""
        return replace(self, kind=kind, value=value, parts=parts)

    def walk(self) -> Iterator["Tree"]:
        waiting = [self]
        while waiting:
            yield (tree := waiting.pop())
            waiting += reversed(tree.parts)

    def names(self) -> list[str]:
        return list(dict.fromkeys(tree.value for tree in self.walk() if tree.kind == "name"))

    @property
    def unbracketed(self) -> "Tree":
        is_bracket = self.kind == "group" and len(self.parts) == 1
        return self.parts[0].unbracketed if is_bracket else self

    @property
    def is_condition(self) -> bool:
        return self.unbracketed.kind in ("compare", "in", "and", "or", "not")

    @property
    def is_square(self) -> bool:
        exponent = self.parts[1].unbracketed if self.kind == "^" else self
        return self.kind == "^" and exponent.kind == "number" and exponent.value == "2"

    @property
    def squared_name(self) -> str | None:
        """sigma, if this is sigma^2."""
        if self.is_square and self.parts[0].unbracketed.kind == "name":
            return str(self.parts[0].unbracketed.value)
        return None

    def as_call(self) -> "Tree | None":
        """This tree as a call, if it can be one: p(1 - p) is a product unless p names something."""
        if (
            self.kind == "beside"
            and len(self.parts) == 2
            and self.parts[0].kind == "name"
            and self.parts[1].value == "()"
        ):
            return self.made("call", self.parts[0].value, *self.parts[1].parts)
        return self if self.kind == "call" else None
