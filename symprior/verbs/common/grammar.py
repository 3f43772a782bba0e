"""The grammar of a question about a model: operators, the bar for "given", and a sample's sums.

It adds these to the trees of `syntax.trees`:

    kind       value           parts
    operator   its name, E     one "given" tree
    given      a count, k      k subjects, and then all that is given
    statistic  sum, mean, ...  the formula of one observation

Bars for absolute values come in pairs, so an odd number between two brackets holds one that means
"given". Each is tried in that role, and exactly one must leave a text that can be read.
"""

import re
from contextlib import suppress
from dataclasses import replace

from symprior.core.errors import NotationError
from symprior.syntax.parser import Parser, tokens
from symprior.syntax.tokens import CLOSERS, OPENERS, Token, nesting, placed
from symprior.syntax.trees import Tree

# Each spelling of an operator, with its usual one.
OPERATORS = {
    "E": "E",
    **dict.fromkeys(("P", "Pr"), "P"),
    **dict.fromkeys(("Var", "var"), "Var"),
    **dict.fromkeys(("SD", "Sd", "sd"), "SD"),
    **dict.fromkeys(("Cov", "cov"), "Cov"),
    **dict.fromkeys(("Corr", "corr", "Cor", "cor"), "Corr"),
}
_STATISTICS = ("sum", "mean", "max", "min")


def parse_question(text: str, *, bars_mean_or: bool = False) -> list[Tree]:
    """The statements of a text. In what SymPy prints, `bars_mean_or`."""
    words = [part for token in tokens(text) for part in _opened(token)]
    return _QuestionParser(text, words, bars_mean_or).statements()


def subjects(given: Tree) -> tuple[Tree, ...]:
    return given.parts[: given.value]


def conditions(given: Tree) -> list[Tree]:
    """What stands after the bar, whether commas or "and" join it."""
    return [part for tree in given.parts[given.value :] for part in _conjuncts(tree)]


def _conjuncts(tree: Tree) -> list[Tree]:
    inner = tree.unbracketed
    if inner.kind == "and" or (inner.kind == "group" and inner.value == "()"):
        return [part for operand in inner.parts for part in _conjuncts(operand)]
    return [inner]


def _opened(token: Token) -> list[Token]:
    """E[x] is scanned as one indexed name."""
    if token.kind != "name":
        return [token]
    if token.text == "given":
        return [replace(token, kind="given")]
    match = re.fullmatch(r"(\w+)\[(\w+)\]", token.text)
    if match is None or match[1] not in OPERATORS:
        return [token]
    return placed(f"{match[1]}( {match[2]})", token.start, token.end)


class _QuestionParser(Parser):
    def __init__(self, text: str, words: list[Token], bars_mean_or: bool) -> None:
        super().__init__(text, words)
        self.bars_mean_or = bars_mean_or

    def statement(self) -> list[Tree]:
        if self.at == 0 and self._candidates():
            return [self._given()]
        return super().statement()

    def _named(self, token: Token) -> Tree:
        if self.next.kind in OPENERS:
            if token.text in OPERATORS:
                return self._operator(token)
            count, _ = self.look_inside()
            if token.text.lower() in _STATISTICS and count == 1:
                return self.tree("statistic", token.text, token.start, *self._one_argument())
        return super()._named(token)

    def _one_argument(self) -> tuple[Tree, ...]:
        group = self.group()
        if group.kind != "group" or len(group.parts) != 1:
            raise group.error("One formula is expected here.")
        return group.parts

    def _summation(self, sign: Token) -> Tree:
        """Σ and Σ_i, with no limits, run over the sample."""
        if self.next.kind == "_":
            if self.ahead(1).kind != "name" or self.ahead(2).kind == "^":
                return super()._summation(sign)
            self.at += 2
        return self.tree("statistic", "sum", sign.start, self.product())

    def _operator(self, name: Token) -> Tree:
        opener = self.next
        self.at += 1
        outer = (self.bars, self.integrals)
        self.bars = self.integrals = 0
        inside = self._given()
        if not self.take(*CLOSERS):
            raise self.fail("This bracket is not closed.", opener)
        self.bars, self.integrals = outer
        return self.tree("operator", name.text, name.start, inside)

    def _candidates(self) -> list[int]:
        """The places of the tokens that may mean "given", from here to the end of the bracket."""
        places: dict[str, list[int]] = {"|": [], "given": []}
        depth = 0
        for k in range(self.at, len(self.tokens)):
            kind = self.tokens[k].kind
            depth += nesting(kind)
            if depth < 0 or (depth == 0 and kind == ";"):
                break
            if depth == 0 and kind in places:
                places[kind].append(k)
        if self.bars_mean_or or len(places["|"]) % 2 == 0:
            return places["given"]
        return places["given"] or places["|"]

    def _given(self) -> Tree:
        start = self.at
        candidates = self._candidates()
        if len(candidates) <= 1:
            return self._with_bar_at(next(iter(candidates), None))
        readings = []
        for k in candidates:
            state = (self.depth, self.bars, self.integrals)
            with suppress(NotationError):
                readings.append((self._with_bar_at(k), self.at))
            self.at = start
            self.depth, self.bars, self.integrals = state
        if len(readings) != 1:
            raise self.fail(
                "It is not clear which bar means 'given'. Use only one for that, and write "
                "abs(...) for an absolute value.",
                self.tokens[candidates[0]],
            )
        ((tree, self.at),) = readings
        return tree

    def _with_bar_at(self, place: int | None) -> Tree:
        start = self.next.start
        if place is None:
            items = self._items()
            return self.tree("given", len(items), start, *items)
        bar = self.tokens[place]
        self.tokens[place] = replace(bar, kind="given")
        try:
            before = self._items()
            if not self.take("given"):
                raise self.fail(f"{self.next.text!r} cannot stand here.")
            after = self._items()
        finally:
            self.tokens[place] = bar
        if self.next.kind not in (*CLOSERS, ";", "end"):
            raise self.fail(f"{self.next.text!r} cannot stand here.")
        if bar.kind == "|" and all(map(_is_as_sympy_prints, (*before, *after))):
            raise self.fail(
                "This is ambiguous, as SymPy writes a bar between brackets for 'or'. Write 'or' "
                "or 'given'.",
                bar,
            )
        return self.tree("given", len(before), start, *before, *after)

    def _items(self) -> list[Tree]:
        items = [self.logic()]
        while self.take(","):
            items.append(self.logic())
        return items


def _is_as_sympy_prints(tree: Tree) -> bool:
    """Whether it is a condition with each comparison in brackets."""
    if tree.kind == "and":
        return all(map(_is_as_sympy_prints, tree.parts))
    return tree.value in ("Eq", "Ne") or (tree.kind == "group" and tree.is_condition)
