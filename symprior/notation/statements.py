"""The ways that books state a distribution, each as `variables ~ formula`.

y | θ ~ ...                  p(μ, σ²) ∝ ...           f(y; θ) = ...
y_1, ..., y_n iid ~ ...      P(Y = y) = ...           θ ~ Inverse-Gamma(θ | a, b)
"""

import re
from dataclasses import replace
from typing import Any

from symprior.families import by_name, plain
from symprior.notation.functions import function_name
from symprior.notation.parser import Parser, tokens
from symprior.notation.slips import with_arrows
from symprior.notation.tokens import CLOSERS, COMPARISONS, OPENERS, Token
from symprior.notation.trees import Tree
from symprior.printing.names import GREEK, Name

_INDEPENDENT = ("iid", "ind", "indep", "independent", "independently")
_FILLERS = (*_INDEPENDENT, "are", "is")
_LINKS = {"log": "exp", "ln": "exp", "logit": "expit", "probit": "Phi"}
_CUMULATIVE = {"F": "distribution", "S": "survival", "H": "cumulative hazard"}
_DENSITIES = ("Pr", "prior", "pdf", "pmf", "density")


def parse_model(text: Any) -> list[Tree]:
    trees = _ModelParser(text, _with_whole_names(with_arrows(tokens(text), text))).statements()
    parts = [part for tree in trees for part in (tree.parts if tree.kind == "and" else [tree])]
    return [_solved(tree) if tree.value == ("=",) else tree for tree in parts]


def _solved(equation: Tree) -> Tree:
    """log(μ) = η as μ = exp(η). Any other equation must give one name its value."""
    left, right = equation.parts
    if left.kind == "name" or left.squared_name:
        return equation
    inverse = _LINKS.get(left.value.lower()) if left.kind == "call" else None
    if inverse is None or [part.kind for part in left.parts] != ["name"]:
        raise equation.error("Solve this for one name, and let that stand alone before '='.")
    return equation.made("compare", ("=",), left.parts[0], right.made("call", inverse, right))


def _with_whole_names(found: list[Token]) -> list[Token]:
    """Inverse-Gamma(, Half Normal( and χ²( each have one name."""
    for end in reversed([k for k, token in enumerate(found) if token.kind == "("]):
        for start in range(max(end - 8, 0), end - 1):
            run = found[start:end]
            word = "".join(t.text for t in run if t.kind not in ("-", "^", "{", "}"))
            is_symbol = run[0].text in GREEK and [t.text for t in found].count(run[0].text) > 1
            is_joined = len(run[0].text) > 2 and word != run[0].text
            if is_joined and not is_symbol and plain(word) in by_name():
                found[start:end] = [Token("name", word, run[0].start, run[-1].end)]
                break
    return [t for k, t in enumerate(found) if t.text != "all" or found[k - 1].text != "for"]


class _ModelParser(Parser):
    def __init__(self, text: str, found: list[Token]) -> None:
        super().__init__(text, found)
        self.variables: set[str] = set()

    def is_variable(self, name: str) -> bool:
        return name in self.variables

    def statement(self) -> list[Tree]:
        end = self._end_of_head()
        if end is None:
            return super().statement()
        head, start = self.tokens[self.at : end], self.next.start
        self.at = end + 1
        said = [token.text.lower() for token in head[1:]]
        while self.next.text.lower() in _INDEPENDENT:
            said.append(self.next.text.lower())
            self.at += 1
        head = [head[0], *(token for token in head[1:] if token.text.lower() not in _FILLERS)]
        is_joint = self.tokens[end].kind == "=" or _is_density(head) or head[0].kind == "("
        items = self._items(_subject(head))
        self.variables.update(name for item in items for name in item.names())
        self._drop_own_variable(items)
        right = self.sum()
        while self.next.text.lower() in _INDEPENDENT or self._has_independent_after_comma():
            said.append(self.next.text.lower())
            self.at += 1
        is_independent = any(word in _INDEPENDENT for word in said)
        if any(item.kind == ".." for item in items):
            variable, extent = _sample(items)
            return [self.tree("~", None, start, variable, right), extent]
        if is_independent:
            return [self.tree("~", None, start, _indexed(item), right) for item in items]
        if items[1:] and not is_joint:
            raise items[0].error(
                "Put the variables of a joint density in brackets, as (x, y) ~ ..., or write iid."
            )
        left = replace(items[0], end=items[-1].end).made("group", "()", *items)
        stated = self.tree("~", None, start, left if items[1:] else items[0], right)
        return [stated, *_said_by_a_probability(head, items, right)]

    def _has_independent_after_comma(self) -> bool:
        is_last = self.ahead(2).kind in (",", ";", "end")
        return self.next.kind == "," and self.ahead(1).text.lower() in _INDEPENDENT and is_last

    def _end_of_head(self) -> int | None:
        """The place of the ~ or = after the variables, if this statement gives a distribution."""
        depth = bars = 0
        for k, token in enumerate(self.tokens[self.at :], self.at):
            depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
            bars += depth == 0 and token.kind == "|"
            if depth == 0 and token.kind == "~":
                return k if k > self.at else None
            if depth == 0 and token.kind == "=" and self._defines_density(k):
                return k
            is_range = token.kind in ("in", *COMPARISONS) and bars != 1
            if depth == 0 and (is_range or token.kind == ";" or bars > 1):
                break
        return None

    def _defines_density(self, end: int) -> bool:
        head = self.tokens[self.at : end]
        if not _is_density(head) or function_name(head[0].text):
            return False
        if any(token.kind in ("+", "-", "*", "/") for token in head):
            return False
        words = [token.text for token in head]
        if kind := _CUMULATIVE.get(Name.of(words[0]).stem):
            raise self.fail(
                f"{words[0]} may be a {kind} function. Write the density, as f(x) = ..."
            )
        starts = (k for k in range(len(self.tokens)) if k != self.at)
        if any([t.text for t in self.tokens[k : k + len(head)]] == words for k in starts):
            raise self.fail(f"A function cannot be defined. Write {words[0]} = ..., and use that.")
        return True

    def _items(self, subject: list[Token]) -> list[Tree]:
        start, end = (subject or [self.next])[0].start, (subject or [self.next])[-1].end
        inside = [Token("(", "(", start, start), *subject, Token(")", ")", end, end)]
        parser = Parser(self.text, [*inside, Token("end", "", end, end)])
        group = parser.group()
        items = []
        for item in group.parts:
            if item.value == ("=",):  # P(Y = y)
                item = item.parts[1]
            if item.kind == ".." and item.parts:
                items += [item.parts[0], item.made("..", None), item.parts[1]]
            else:
                items.append(item.unbracketed)
        if not items or parser.next.kind != "end":
            raise group.error("A variable's name must stand before '~', or several as (x, y).")
        return items

    def _drop_own_variable(self, items: list[Tree]) -> None:
        """N(θ | 0, 1) and Beta(θ; a, b) are N(0, 1) and Beta(a, b)."""
        if items[1:] or items[0].kind not in ("name", "^"):
            return
        own = [t.text for t in self.tokens if items[0].start <= t.start < items[0].end]
        for k in reversed(range(self.at, len(self.tokens) - len(own) - 2)):
            name, opener, *inner, mark = self.tokens[k : k + len(own) + 3]
            is_family = plain(name.text) in by_name() and opener.kind == "("
            is_head = self.tokens[k - 1].kind in (";", ",")
            is_own = [t.text for t in inner] == own and mark.kind in ("|", ";")
            if is_family and is_own and not is_head:
                del self.tokens[k + 2 : k + len(own) + 3]


def _said_by_a_probability(head: list[Token], items: list[Tree], right: Tree) -> list[Tree]:
    """P(X = k) = ... says that k is a whole number, and that X is another name for it."""
    kinds = [token.kind for token in head]
    if kinds[:5] != ["name", "(", "name", "=", "name"] or head[0].text not in ("P", "Pr", "p"):
        return []
    found = []
    call = right.as_call()
    if not (call and plain(call.value) in by_name()):
        found = [item.made("in", None, item, item.made("name", "Z")) for item in items]
    if head[2].text != head[4].text and head[2].text not in right.names():
        found.append(
            items[0].made("compare", ("=",), items[0].made("name", head[2].text), items[0])
        )
    return found


def _is_density(head: list[Token]) -> bool:
    """Whether it is a letter applied to something, as in p(θ | y)."""
    if len(head) < 4 or [head[0].kind, head[1].kind, head[-1].kind] != ["name", "(", ")"]:
        return False
    return Name.of(head[0].text).is_letter or head[0].text in _DENSITIES


def _subject(head: list[Token]) -> list[Token]:
    """The tokens of the variables, without what they are given."""
    if _is_density(head):
        head = head[1:]
    before = head[: next((k for k, t in enumerate(head) if t.kind in ("|", ";")), len(head))]
    if before and before[0].kind == "(":
        is_closed = sum((t.kind == "(") - (t.kind == ")") for t in before) == 0
        return before[1:-1] if is_closed and before[-1].kind == ")" else before[1:]
    return before


def _indexed(variable: Tree) -> Tree:
    """y_i as y[i], where the text has said that there are several."""
    if variable.kind != "name":
        return variable
    return variable.made("name", re.sub(r"_([ij])$", r"[\1]", variable.value))


def _sample(items: list[Tree]) -> tuple[Tree, Tree]:
    """y[i], and i in 1..n, from y_1, ..., y_n."""
    whole = replace(items[0], end=items[-1].end)
    names = [re.sub(r"\[(\w+)\]", r"_\1", i.value) if i.kind == "name" else "" for i in items]
    stem = re.sub(r"_?1$", "", names[0])
    counts = [name.removeprefix(stem).lstrip("_") for name in names]
    *first, dots, size = counts
    is_in_order = first == [str(k) for k in range(1, len(first) + 1)] and not dots
    if not (first and is_in_order and size and names[-1].startswith(stem)):
        raise whole.error("Write a sample as y_1, ..., y_n.")
    ends = whole.made("number", "1"), items[-1].made("number" if size.isdigit() else "name", size)
    extent = whole.made("in", None, whole.made("name", "i"), whole.made("..", None, *ends))
    return whole.made("name", f"{stem}[i]"), extent
