"""Tokens to syntax trees, by recursive descent. Each tree remembers where it stood in the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.notation.functions import BRACKETLESS, counts, function_name
from symprior.notation.tokens import Token, tokens

COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")
_CLOSERS = {"(": ")]", "[": "])", "{": "}"}


@dataclass(frozen=True)
class Tree:
    """kind is "number", "name", "call", "group", "keyword", "compare", "beside", or an operator."""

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

    def walk(self) -> Iterator["Tree"]:
        waiting = [self]
        while waiting:
            yield (tree := waiting.pop())
            waiting += reversed(tree.parts)

    def names(self) -> list[str]:
        return list(dict.fromkeys(tree.value for tree in self.walk() if tree.kind == "name"))

    def as_call(self) -> "Tree | None":
        """This tree as a call, if it can be one: p(1 - p) is a product unless p names something."""
        if (
            self.kind == "beside"
            and len(self.parts) == 2
            and self.parts[0].kind == "name"
            and self.parts[1].value == "()"
        ):
            return Tree(
                "call", self.parts[0].value, self.parts[1].parts, self.text, self.start, self.end
            )
        return self if self.kind == "call" else None


def parse(text: Any) -> list[Tree]:
    """The statements of a text."""
    if not isinstance(text, str):
        raise NotationError(
            f"Expected text in the notation, such as 'y ~ Poisson(r)', not {type(text).__name__}."
        )
    return _Parser(text).statements()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, tokens(text)
        self.at = self.depth = self.bars = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.at += 1
        return self.tokens[self.at - 1]

    def tree(self, kind: str, value: Any, start: int, *parts: Tree) -> Tree:
        return Tree(kind, value, parts, self.text, start, self.tokens[self.at - 1].end)

    def fail(self, message: str, token: Token | None = None) -> NotationError:
        token = token or self.next
        return NotationError.at(self.text, token.start, token.end, message)

    def statements(self) -> list[Tree]:
        found: list[Tree] = []
        while self.next.kind != "end":
            if self.take(";", ","):
                continue
            # "a, b > 0" ranges both names.
            shared = []
            while (
                self.next.kind == "name"
                and self.tokens[self.at + 1].kind == ","
                and self.tokens[self.at + 2].kind == "name"
            ):
                shared.append(self.primary())
                self.take(",")
            statement = self.statement()
            if shared and statement.kind not in ("compare", "in"):
                raise shared[0].error(
                    "Put the variables of a joint density in brackets: (x, y) ~ ..."
                )
            found += [
                Tree(
                    statement.kind,
                    statement.value,
                    (name, *statement.parts[1:]),
                    self.text,
                    name.start,
                    statement.end,
                )
                for name in shared
            ]
            found.append(statement)
            if self.next.kind not in (";", ",", "end"):
                stray = self.next.kind in ")]}"
                raise self.fail(
                    "This bracket closes nothing."
                    if stray
                    else f"{self.next.text!r} cannot stand here. Separate statements with ';'."
                )
        return found

    def statement(self) -> Tree:
        ahead = [t.kind for t in self.tokens[self.at :]]
        ahead = ahead[: next(k for k, kind in enumerate(ahead) if kind in (";", "end", "~")) + 1]
        if ahead[-1] == "~" and ahead[1:2] == ["|"]:  # "y | p ~ ..." says no more than "y ~ ..."
            left = self.primary()
            self.at += len(ahead) - 2
        else:
            left = self.logic()
        return self.tree("~", None, left.start, left, self.sum()) if self.take("~") else left

    def logic(self, operators: tuple[str, ...] = ("or", "and")) -> Tree:
        if not operators:
            return self.comparison()
        parts = [self.logic(operators[1:])]
        while self.take(operators[0]) or (
            operators[0] == "or" and not self.bars and self.take("|")
        ):
            parts.append(self.logic(operators[1:]))
        return self.tree(operators[0], None, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def comparison(self) -> Tree:
        parts, operators = [self.span()], []
        if self.take("in"):
            if self.next.text == "R" and self.tokens[self.at + 1].kind in ("+", "^"):
                raise self.fail(f"Write {parts[0]} > 0 or {parts[0]} >= 0.")
            return self.tree("in", None, parts[0].start, parts[0], self.span())
        while operator := self.take(*COMPARISONS):
            operators.append(operator.kind)
            parts.append(self.span())
        if operators == ["="] and parts[1].kind == "..":
            return self.tree("in", None, parts[0].start, *parts)
        return (
            self.tree("compare", tuple(operators), parts[0].start, *parts)
            if operators
            else parts[0]
        )

    def span(self) -> Tree:
        first = self.sum()
        return self.tree("..", None, first.start, first, self.sum()) if self.take("..") else first

    def sum(self) -> Tree:
        parts = [self.product()]
        while self.next.kind in ("+", "-"):
            parts.append(self.product())
        return self.tree("+", None, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def product(self) -> Tree:
        parts = [self.signed(self.beside)]
        while operator := self.take("*", "/"):
            right = self.signed(self.beside)
            inner = right.parts[0] if right.kind == "negate" else right
            if operator.kind == "/" and inner.kind == "beside":
                top = " ".join(self.text[parts[0].start : operator.start].split())
                rest = " ".join(self.text[inner.parts[1].start : inner.end].split())
                raise right.error(
                    f"This is ambiguous. Write {top}/({right}) or "
                    f"{top}/{self.text[right.start : inner.parts[0].end]} * {rest}."
                )
            parts.append(
                self.tree("invert", None, right.start, right) if operator.kind == "/" else right
            )
        return self.tree("*", None, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def signed(self, operand: Any) -> Tree:
        start, negative = self.next.start, False
        while sign := self.take("+", "-"):
            negative ^= sign.kind == "-"
        tree: Tree = operand()
        return self.tree("negate", None, start, tree) if negative else tree

    def starts_factor(self, before: Tree) -> bool:
        if self.next.kind == "|":
            return not self.bars and not any(
                t.kind == "compare" or t.value == "eq" for t in before.walk()
            )
        return self.next.kind in ("name", "number", "(", "[", "{")

    def beside(self) -> Tree:
        parts = [self.power()]
        while self.starts_factor(parts[-1]):
            if self.next.kind == "number" and parts[-1].kind == "number":
                raise self.fail(
                    "Two numbers stand side by side. Put '*' between them, or remove the space."
                )
            parts.append(self.power())
        return self.tree("beside", None, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def power(self) -> Tree:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.fail(f"The formula is nested more than {limits.NESTING} deep.")
        base = self.primary()
        while mark := self.take("!", "%", "raised"):
            if mark.kind == "!" and base.kind == "!":
                raise self.fail(
                    "A double factorial is not supported. Write (n!)! or use Gamma.", mark
                )
            raised = [self.tree("number", mark.text, mark.start)] if mark.kind == "raised" else []
            base = self.tree("^" if raised else mark.kind, None, base.start, base, *raised)
        if self.take("^"):
            exponent = self.signed(self.power)
            if (
                self.tokens[self.at - 1].kind == "number"
                and self.next.kind == "name"
                and self.next.start == exponent.end
            ):
                after = self.next.text
                raise self.fail(
                    f"This is ambiguous. Write {base}^({exponent} {after}) or {base}^{exponent} "
                    f"* {after}."
                )
            base = self.tree("^", None, base.start, base, exponent)
        self.depth -= 1
        return base

    def primary(self) -> Tree:
        if token := self.take("number"):
            return self.tree("number", token.text, token.start)
        if token := self.take("name"):
            return self.named(token)
        if self.next.kind in _CLOSERS:
            return self.group()
        if token := self.take("|"):
            self.bars += 1
            inner = self.sum()
            self.bars -= 1
            if not self.take("|"):
                raise self.fail("This bar is not closed.", token)
            return self.tree("call", "abs", token.start, inner)
        raise self.fail("A number, a name or a bracket is missing here.")

    def named(self, token: Token) -> Tree:
        name, function, back = (
            self.tree("name", token.text, token.start),
            function_name(token.text),
            self.at,
        )
        if self.next.kind == "(" or (self.next.kind in "[{" and function in BRACKETLESS):
            # Look ahead for a comma, rather than parse twice, which would take exponential time.
            depth, count = 0, 1
            for ahead in self.tokens[back:]:
                depth += (ahead.kind in _CLOSERS) - (ahead.kind in (")", "]", "}"))
                count += depth == 1 and ahead.kind == ","
                if depth == 0:
                    break
            if count > 1 or (function and 1 in counts(function)):
                return self.tree("call", token.text, token.start, *self.group().parts)
        elif function in BRACKETLESS and self.next.kind in ("name", "number", "|"):
            argument = self.power()
            following = self.next.kind == "name" and function_name(self.next.text)
            if self.starts_factor(argument) and not following and function != "sqrt":
                raise self.fail(
                    f"This is ambiguous. Put the argument of {token.text} in brackets.", token
                )
            return self.tree("call", token.text, token.start, argument)
        elif function in BRACKETLESS and self.next.kind in ("^", "raised"):
            raise self.fail(f"Write the power after the argument: {token.text}(x)^2.", token)
        return name

    def group(self) -> Tree:
        opener, bars, self.bars = self.next, self.bars, 0
        self.at += 1
        parts: list[Tree] = []
        while self.next.kind not in (")", "]", "}", "end", ";"):
            dots = self.take("..")
            parts.append(self.tree("..", None, dots.start) if dots else self.logic())
            if not self.take(","):
                break
        closer = self.take(*_CLOSERS[opener.kind])
        if not closer:
            raise self.fail("This bracket is not closed.", opener)
        self.bars = bars
        return self.tree("group", opener.kind + closer.kind, opener.start, *parts)
