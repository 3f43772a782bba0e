"""A place in a list of tokens, with what a parser asks of the tokens around it."""

from typing import Any

from symprior.core.errors import NotationError
from symprior.syntax.tokens import COMPARISONS, Token, nesting
from symprior.syntax.trees import Tree


class Cursor:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.tokens = tokens
        self.at = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    @property
    def last(self) -> Token:
        """The one most recently taken."""
        return self.tokens[self.at - 1]

    def ahead(self, steps: int) -> Token:
        return self.tokens[min(self.at + steps, len(self.tokens) - 1)]

    @property
    def is_glued(self) -> bool:
        """Whether the next token follows with no space."""
        return self.next.start == self.last.end

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.at += 1
        return self.last

    def skip(self, *kinds: str) -> int:
        """Take all the next tokens that are of these kinds, and count them."""
        count = 0
        while self.take(*kinds):
            count += 1
        return count

    def tree(self, kind: str, value: Any, start: int, *parts: Tree) -> Tree:
        """A tree that reaches from `start` to here."""
        return Tree(kind, value, parts, self.text, start, self.last.end)

    def joined(self, kind: str, start: int, operands: list[Tree]) -> Tree:
        """The operands under their operator, unless there is only one."""
        if len(operands) == 1:
            return operands[0]
        return self.tree(kind, None, start, *operands)

    def since(self, start: int) -> str:
        return " ".join(self.text[start : self.last.end].split())

    def word_from(self, start: int) -> str:
        """The text from `start` to the end of the next word, with its brackets whole."""
        rest = self.text[start:]
        depth = 0
        for k, character in enumerate(rest):
            depth += nesting(character)
            is_gap = character.isspace() and rest[:k].strip(" /")
            if depth < 0 or (depth == 0 and (is_gap or character in ";,")):
                return rest[:k]
        return rest

    def look_inside(self) -> tuple[int, bool]:
        """The items of the next bracket, and whether it compares. To parse twice would be slow."""
        kinds = []
        depth = 0
        for token in self.tokens[self.at :]:
            depth += nesting(token.kind)
            if depth == 0:
                break
            if depth == 1:
                kinds.append(token.kind)
        return kinds.count(",") + 1, any(kind in ("in", *COMPARISONS) for kind in kinds)

    def fail(self, message: str, token: Token | None = None) -> NotationError:
        token = token or self.next
        return NotationError.at(self.text, token.start, token.end, message)
