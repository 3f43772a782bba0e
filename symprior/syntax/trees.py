"""Syntax trees. Each remembers where it stood in the text.

kind                      value               parts
number, name              its text
call                      the function        the arguments
group                     its brackets, "[)"  the items
cases                     its brackets        values and their conditions in turn
compare                   the signs, a tuple  the sides
~  in  ^                                      left and right
..                                            both ends, or none for the dots in a list
+  *  beside  and  or                         the operands; "beside" is a product with no sign
negate  invert  not  !  %                     the operand
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from symprior.core.errors import NotationError
from symprior.core.records import record

_INFINITIES = ("oo", "inf", "infinity", "infty")


class Argument(NamedTuple):
    keyword: str | None
    value: "Tree"


@record
class Tree:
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

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to an error from code that knows nothing of the text."""
        try:
            yield
        except NotationError as error:
            raise self.error(str(error)) from None

    def made(self, kind: str, value: Any, *parts: "Tree") -> "Tree":
        """Another tree, which stands in the place of this one."""
        return replace(self, kind=kind, value=value, parts=parts)

    def product_of(self, factors: list["Tree"]) -> "Tree":
        """A product in the place of this tree, which is 1 if it has no factors."""
        return self.made("*", None, self.made("number", "1"), *factors)

    def walk(self) -> Iterator["Tree"]:
        waiting = [self]
        while waiting:
            tree = waiting.pop()
            yield tree
            waiting += reversed(tree.parts)

    def names(self) -> list[str]:
        return list(dict.fromkeys(tree.value for tree in self.walk() if tree.kind == "name"))

    @property
    def left(self) -> "Tree":
        return self.parts[0]

    @property
    def right(self) -> "Tree":
        return self.parts[-1]

    @property
    def operand(self) -> "Tree":
        (only,) = self.parts
        return only

    @property
    def items(self) -> tuple["Tree", ...]:
        """x and y for (x, y), and x alone for x."""
        if self.kind == "group":
            return self.parts
        return (self,)

    @property
    def factors(self) -> list["Tree"]:
        if self.kind == "negate":
            return [self.made("number", "-1"), *self.operand.factors]
        if self.kind in ("*", "beside"):
            return [factor for part in self.parts for factor in part.factors]
        return [self]

    @property
    def unbracketed(self) -> "Tree":
        if self.kind == "group" and len(self.parts) == 1:
            return self.operand.unbracketed
        return self

    @property
    def is_condition(self) -> bool:
        return self.unbracketed.kind in ("compare", "in", "and", "or", "not")

    @property
    def is_equation(self) -> bool:
        return bool(self.value == ("=",))

    @property
    def is_assignment(self) -> bool:
        """Whether it gives a name a value."""
        return self.is_equation and self.left.kind == "name"

    @property
    def is_infinity(self) -> bool:
        return self.kind == "name" and self.value.lower() in _INFINITIES

    @property
    def is_square(self) -> bool:
        if self.kind != "^":
            return False
        exponent = self.right.unbracketed
        return exponent.kind == "number" and exponent.value == "2"

    @property
    def squared_name(self) -> str | None:
        """sigma, if this is sigma^2."""
        if self.is_square and self.left.unbracketed.kind == "name":
            return str(self.left.unbracketed.value)
        return None

    def as_call(self) -> "Tree | None":
        """This tree as a call, if it can be one: p(1 - p) is a product unless p names something."""
        if self.kind == "call":
            return self
        is_pair = self.kind == "beside" and len(self.parts) == 2
        if is_pair and self.left.kind == "name" and self.right.value == "()":
            return self.made("call", self.left.value, *self.right.parts)
        return None

    def as_argument(self) -> Argument:
        if self.is_assignment:
            return Argument(self.left.value, self.right)
        return Argument(None, self)

    @property
    def arguments(self) -> list[Argument]:
        """Those of a call."""
        return [part.as_argument() for part in self.parts]


def without_spans(trees: tuple[Tree, ...]) -> list[Tree]:
    """The items of a list, with 2...n as 2, ..., n."""
    items = []
    for tree in trees:
        if tree.kind == ".." and tree.parts:
            items += [tree.left, tree.made("..", None), tree.right]
        else:
            items.append(tree)
    return items
