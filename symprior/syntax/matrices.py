"""What the notation gains where a model has vectors or matrices.

    kind    parts       from
    '       the operand X', X^T, Xᵀ, t(X)
    space   the sizes   R^k, R^(n x k)
    ones    its size    1_k, or with no size the 1 of 1'

The calls det, trace, inverse, diag, sum, mean and I take one argument.
"""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symprior.core.errors import NotationError
from symprior.syntax.family_names import family_file, matrix_family
from symprior.syntax.parser import Parser, name_or_number
from symprior.syntax.statements import ModelParser, model_tokens, statements_of
from symprior.syntax.tokens import OPENERS, Token, nesting, placed
from symprior.syntax.trees import Tree

CALLS = {
    "det": "det", "trace": "trace", "tr": "trace", "Tr": "trace", "inv": "inverse",
    "inverse": "inverse", "solve": "inverse", "diag": "diag", "eye": "I", "I": "I", "t": "'",
    "transpose": "'",
}  # fmt: skip
OF_ENTRIES = ("sum", "mean")
_BOLD_ONE = re.compile(r"(𝟏|\\(mathbf|boldsymbol|bm)\s*\{?\s*1\s*\}?)$")


def mentions_matrices(text: Any) -> bool:
    """Whether it has a space such as R^k, or a family that only a vector or a matrix can have."""
    if not isinstance(text, str):
        return False
    try:
        words = model_tokens(text)
    except NotationError:
        return False
    for k, (word, following) in enumerate(pairwise(words)):
        family = matrix_family(word.text) if following.kind == "(" else None
        if following.kind == "(" and re.fullmatch(r"N_[a-z]", word.text):
            family = word.text
        is_family = family and words[k - 1].kind == "~" and family not in family_file("built.toml")
        if is_family or _opens_space(words, k):
            return True
    return False


def _opens_space(words: list[Token], k: int) -> bool:
    if words[k].text != "R" or words[k - 1].kind != "in":
        return False
    if words[k + 1].kind == "raised":
        return True
    return words[k + 1].kind == "^" and not any(word.kind == "+" for word in words[k + 2 :][:1])


def parse_with_matrices(text: Any) -> list[Tree]:
    words = _with_ones(_with_primes(model_tokens(text)), text)
    return statements_of(_MatrixParser(text, words))


def _with_ones(words: list[Token], text: str) -> list[Token]:
    """A bold, primed or subscripted 1 becomes a name, such as 1_k, that no symbol can have."""
    marked = list(words)
    for k in reversed(range(len(words) - 1)):
        one = words[k]
        if (one.kind, one.text) != ("number", "1") or words[k - 1].kind in ("^", "_"):
            continue
        if words[k - 1].kind == "-" and words[k - 2].kind == "^":
            continue
        size, count = _subscript(marked[k : k + 5], text)
        may_be_indicator = marked[k + 1].kind in OPENERS
        is_bold = bool(_BOLD_ONE.search(text, 0, one.end)) and not may_be_indicator
        if size or is_bold or marked[k + 1].kind == "'":
            name = Token("name", f"1_{size}", one.start, marked[k + count].end)
            marked[k : k + count + 1] = [name]
    return marked


def _subscript(words: list[Token], text: str) -> tuple[str, int]:
    """That of the first token, and how many tokens it takes. LaTeX's comes in round brackets."""
    first, *rest = words
    match [word.kind for word in rest]:
        case ["name", *_] if rest[0].text.startswith("_"):
            return rest[0].text[1:], 1
        case ["_", "name" | "number", *_]:
            return rest[1].text, 2
        case ["_", "{", "name" | "number", "}"]:
            return rest[2].text, 4
        case ["(", "name" | "number", ")", *_] if "_" in text[first.start : rest[1].start]:
            return rest[1].text, 3
    return "", 0


def _with_primes(words: list[Token]) -> list[Token]:
    """X^T and X^{T} as X', unless T is a symbol."""
    is_symbol = any(
        word.text == "T" and "^" not in (words[k - 1].kind, words[k - 2].kind)
        for k, word in enumerate(words)
    )
    marks = ("'",) if is_symbol else ("'", "T")
    primed = list(words)
    for k in reversed(range(1, len(words) - 1)):
        if words[k].kind != "^" or (words[k - 1].text == "R" and words[k - 2].kind == "in"):
            continue
        first, *rest = primed[k + 1 : k + 4]
        prime = Token("'", "'", words[k].start, first.end)
        if first.text in marks:
            primed[k : k + 2] = [prime]
        elif first.kind in OPENERS and rest[0].text in marks and nesting(rest[1].kind) < 0:
            primed[k : k + 4] = [replace(prime, end=rest[1].end)]
        elif "T" in marks and re.fullmatch(r"T(?!heta).+", first.text) and first.kind == "name":
            primed[k : k + 2] = [prime, replace(first, text=first.text[1:])]
    return primed


class _MatrixParser(ModelParser):
    def comparison(self) -> Tree:
        if not (self.ahead(1).kind == "in" and _opens_space(self.tokens, self.at + 2)):
            return super().comparison()
        name = self.primary()
        self.at += 2
        start = self.last.start
        sizes = [self._size(words) for words in _parted(self._exponent())]
        space = self.tree("space", None, start, *sizes)
        if len(sizes) > 2:
            raise space.error("An array has one size or two, as in R^k and R^(n x k).")
        return self.tree("in", None, name.start, name, space)

    def _exponent(self) -> list[Token]:
        """Its tokens, without their brackets."""
        if mark := self.take("raised"):
            return [replace(mark, kind="number")]
        self.take("^")
        if self.next.kind not in OPENERS:
            self.at += self.next.kind != "end"
            return [self.last]
        opener = self.next
        words = []
        depth = 0
        while depth := depth + nesting(self.next.kind):
            if self.next.kind == "end":
                raise self.fail("This bracket is not closed.", opener)
            words.append(self.next)
            self.at += 1
        self.at += 1
        return words[1:]

    def _size(self, words: list[Token]) -> Tree:
        end = Token("end", "", self.last.end, self.last.end)
        parser = Parser(self.text, [*words, end])
        size = parser.sum()
        if parser.next is not end:
            raise parser.fail("Write a space as R^k or R^(n x k).")
        return size

    def _with_marks(self, base: Tree) -> Tree:
        base = super()._with_marks(base)
        while self.take("'"):
            base = super()._with_marks(self.tree("'", None, base.start, base))
        return base

    def power(self) -> Tree:
        """A mark after an exponent in brackets belongs to the power, and not to the exponent."""
        tree = super().power()
        if tree.kind == "^" and tree.right.kind == "'":
            raise tree.error("This is ambiguous. Put what is transposed in brackets.")
        return tree

    def _named(self, token: Token) -> Tree:
        if token.text.startswith("1_"):
            ones = self.tree("ones", None, token.start)
            size = token.text.removeprefix("1_")
            return ones.made("ones", None, name_or_number(ones, size)) if size else ones
        if token.text in OF_ENTRIES and self.next.kind == "(" and self.look_inside()[0] == 1:
            return self.tree("call", token.text, token.start, self.group().operand)
        call = CALLS.get(token.text)
        is_call = call and self.next.kind in OPENERS and token.text not in self.symbols
        if token.text == "I":
            is_call = self.next.kind == "(" and self.is_glued and not self.look_inside()[1]
        if token.text == "det" and self.next.kind == "name":
            return self.tree("call", "det", token.start, self.primary())
        if not is_call:
            return super()._named(token)
        group = self.group()
        if len(group.parts) != 1:
            raise group.error(f"{token.text} takes one argument.")
        if call == "'":
            return self.tree("'", None, token.start, group)
        return self.tree("call", call, token.start, group.operand)


def _parted(words: list[Token]) -> list[list[Token]]:
    """At each x, × or comma, also within nxk and 3x2."""
    parts: list[list[Token]] = [[]]
    for k, word in enumerate(words):
        glued = re.fullmatch(r"(\w?)x(\w*)", word.text) if word.kind == "name" else None
        if word.kind in ("*", ","):
            parts.append([])
        elif glued and (k or glued[1]):
            parts[-1] += placed(glued[1], word.start, word.end)
            parts.append(placed(glued[2], word.start, word.end))
        else:
            parts[-1].append(word)
    return parts
