"""The ways that books state a distribution, each as `variables ~ formula`.

y | θ ~ ...                  p(μ, σ²) ∝ ...           f(y; θ) = ...
y_1, ..., y_n iid ~ ...      P(Y = y) = ...           θ ~ Inverse-Gamma(θ | a, b)

The head of such a statement is what stands before its ~ or =.
"""

import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from symprior.printing.names import GREEK, Name
from symprior.syntax.family_names import is_family, matrix_family
from symprior.syntax.functions import function_name
from symprior.syntax.parser import Parser, name_or_number, tokens
from symprior.syntax.slips import with_arrows
from symprior.syntax.subscripts import with_subscripts
from symprior.syntax.tokens import COMPARISONS, Token, nesting
from symprior.syntax.trees import Tree, without_spans

_INDEPENDENT = ("iid", "ind", "indep", "independent", "independently")
_FILLERS = (*_INDEPENDENT, "are", "is")
_LINKS = {"log": "exp", "ln": "exp", "logit": "expit", "probit": "Phi"}
_CUMULATIVE = {"F": "distribution", "S": "survival", "H": "cumulative hazard"}
_DENSITIES = ("Pr", "prior", "pdf", "pmf", "density")
_LONGEST_NAME = 8  # in tokens, as Scaled-Inv-χ^{2} is


def parse_model(text: Any) -> list[Tree]:
    return statements_of(ModelParser(text, model_tokens(text)))


def model_tokens(text: Any) -> list[Token]:
    words = with_subscripts(with_arrows(tokens(text), text), text)
    return _without_all(_with_whole_names(words))


def statements_of(parser: "ModelParser") -> list[Tree]:
    statements: list[Tree] = []
    for tree in parser.statements():
        statements += tree.parts if tree.kind == "and" else [tree]
    return [_solved(tree) if tree.is_equation else tree for tree in statements]


def _solved(equation: Tree) -> Tree:
    """log(μ) = η as μ = exp(η). Any other equation must give one name its value."""
    left, right = equation.parts
    if left.kind == "name" or left.squared_name:
        return equation
    is_of_a_name = left.kind == "call" and [part.kind for part in left.parts] == ["name"]
    if not (is_of_a_name and left.value.lower() in _LINKS):
        raise equation.error("Solve this for one name, and let that stand alone before '='.")
    value = right.made("call", _LINKS[left.value.lower()], right)
    return equation.made("compare", ("=",), left.operand, value)


def _with_whole_names(words: list[Token]) -> list[Token]:
    """Inverse-Gamma(, Half Normal( and χ²( each have one name."""
    joined = list(words)
    for end in reversed([k for k, token in enumerate(words) if token.kind == "("]):
        for start in range(max(end - _LONGEST_NAME, 0), end - 1):
            run = joined[start:end]
            first = run[0].text
            word = "".join(t.text for t in run if t.kind not in ("-", "^", "{", "}"))
            is_symbol = first in GREEK and [t.text for t in joined].count(first) > 1
            is_compound = len(first) > 2 and word != first
            if is_compound and not is_symbol and (is_family(word) or matrix_family(word)):
                joined[start:end] = [Token("name", word, run[0].start, run[-1].end)]
                break
    return joined


def _without_all(words: list[Token]) -> list[Token]:
    """'for all' as 'for'."""
    return [t for k, t in enumerate(words) if t.text != "all" or words[k - 1].text != "for"]


def _says_independent(token: Token) -> bool:
    return token.text.lower() in _INDEPENDENT


class ModelParser(Parser):
    def __init__(self, text: str, words: list[Token]) -> None:
        super().__init__(text, words)
        self.variables: set[str] = set()

    def is_variable(self, name: str) -> bool:
        return name in self.variables

    def statement(self) -> list[Tree]:
        end = self._end_of_head()
        if end is None:
            return super().statement()
        first, *rest = self.tokens[self.at : end]
        head = [first, *(token for token in rest if token.text.lower() not in _FILLERS)]
        is_joint = self.tokens[end].kind == "=" or _is_density(head) or first.kind == "("
        self.at = end + 1
        said = [*rest, *self._take_independence()]
        items = self._items(_subject(head))
        self.variables.update(name for item in items for name in item.names())
        self._drop_own_variable(items)
        right = self.sum()
        said += self._take_independence(after_comma=True)

        def distributed(left: Tree) -> Tree:
            return self.tree("~", None, first.start, left, right)

        if any(item.kind == ".." for item in items):
            variable, extent = _sample(items)
            return [distributed(variable), extent]
        if any(map(_says_independent, said)):
            return [distributed(_indexed(item)) for item in items]
        if len(items) > 1 and not is_joint:
            raise items[0].error(
                "Put the variables of a joint density in brackets, as (x, y) ~ ..., or write iid."
            )
        return [distributed(_together(items)), *_said_by_a_probability(head, items, right)]

    def _take_independence(self, after_comma: bool = False) -> list[Token]:
        """The words such as iid that come next."""
        start = self.at
        while _says_independent(self.next) or (after_comma and self._ends_with_independent()):
            self.at += 1
        return self.tokens[start : self.at]

    def _ends_with_independent(self) -> bool:
        is_last = self.ahead(2).kind in (",", ";", "end")
        return self.next.kind == "," and _says_independent(self.ahead(1)) and is_last

    def _end_of_head(self) -> int | None:
        """The place of the ~ or = after the variables, if this statement gives a distribution."""
        depth = 0
        bars = 0
        for k, token in enumerate(self.tokens[self.at :], self.at):
            depth += nesting(token.kind)
            if depth != 0:
                continue
            bars += token.kind == "|"
            if token.kind == "~":
                return k if k > self.at else None
            if token.kind == "=" and self._defines_density(k):
                return k
            is_range = token.kind in ("in", *COMPARISONS) and bars != 1
            if is_range or token.kind == ";" or bars > 1:
                break
        return None

    def _defines_density(self, end: int) -> bool:
        head = self.tokens[self.at : end]
        if not _is_density(head) or function_name(head[0].text):
            return False
        if any(token.kind in ("+", "-", "*", "/") for token in head):
            return False
        name = head[0].text
        if kind := _CUMULATIVE.get(Name.of(name).stem):
            raise self.fail(f"{name} may be a {kind} function. Write the density, as f(x) = ...")
        if self._is_repeated(head):
            raise self.fail(f"A function cannot be defined. Write {name} = ..., and use that.")
        return True

    def _is_repeated(self, head: list[Token]) -> bool:
        wanted = [token.text for token in head]
        words = [token.text for token in self.tokens]
        return any(words[k : k + len(head)] == wanted for k in range(len(words)) if k != self.at)

    def _items(self, subject: list[Token]) -> list[Tree]:
        """The variables, and any dots between them."""
        place = subject or [self.next]
        start, end = place[0].start, place[-1].end
        bracketed = [Token("(", "(", start, start), *subject, Token(")", ")", end, end)]
        parser = Parser(self.text, [*bracketed, Token("end", "", end, end)])
        group = parser.group()
        items = []
        for part in group.parts:
            item = part.right if part.is_equation else part  # P(Y = y)
            items += without_spans((item,)) if item.kind == ".." else [item.unbracketed]
        if not items or parser.next.kind != "end":
            raise group.error("A variable's name must stand before '~', or several as (x, y).")
        return items

    def _drop_own_variable(self, items: list[Tree]) -> None:
        """N(θ | 0, 1) and Beta(θ; a, b) are N(0, 1) and Beta(a, b)."""
        variable, *others = items
        if others or variable.kind not in ("name", "^"):
            return
        own = [t.text for t in self.tokens if variable.start <= t.start < variable.end]
        for k in reversed(range(self.at, len(self.tokens) - len(own) - 2)):
            name, opener, *inner, mark = self.tokens[k : k + len(own) + 3]
            is_call = is_family(name.text) and opener.kind == "("
            is_head = self.tokens[k - 1].kind in (";", ",")
            is_own = [t.text for t in inner] == own and mark.kind in ("|", ";")
            if is_call and is_own and not is_head:
                del self.tokens[k + 2 : k + len(own) + 3]


def _together(items: list[Tree]) -> Tree:
    if len(items) == 1:
        return items[0]
    return _place_of(items).made("group", "()", *items)


def _place_of(items: list[Tree]) -> Tree:
    return replace(items[0], end=items[-1].end)


def _said_by_a_probability(head: list[Token], items: list[Tree], right: Tree) -> list[Tree]:
    """P(X = k) = ... says that k is a whole number, and that X is another name for it."""
    if [token.kind for token in head[:5]] != ["name", "(", "name", "=", "name"]:
        return []
    letter, _, variable, _, value = (token.text for token in head[:5])
    if letter not in ("P", "Pr", "p"):
        return []
    statements = []
    call = right.as_call()
    if not (call and is_family(call.value)):
        statements += [item.made("in", None, item, item.made("name", "Z")) for item in items]
    if variable != value and variable not in right.names():
        first = items[0]
        statements.append(first.made("compare", ("=",), first.made("name", variable), first))
    return statements


def _is_density(head: list[Token]) -> bool:
    """Whether it is a letter applied to something, as in p(θ | y)."""
    if len(head) < 4 or [head[0].kind, head[1].kind, head[-1].kind] != ["name", "(", ")"]:
        return False
    return Name.of(head[0].text).is_letter or head[0].text in _DENSITIES


def _subject(head: list[Token]) -> list[Token]:
    """The tokens of the variables, without what they are given."""
    if _is_density(head):
        head = head[1:]
    before = list(takewhile(lambda token: token.kind not in ("|", ";"), head))
    kinds = [token.kind for token in before]
    if kinds[:1] != ["("]:
        return before
    if kinds[-1] == ")" and kinds.count("(") == kinds.count(")"):
        return before[1:-1]
    return before[1:]


def _indexed(variable: Tree) -> Tree:
    """y_i as y[i], where the text has said that there are several."""
    if variable.kind != "name":
        return variable
    return variable.made("name", re.sub(r"_([ij])$", r"[\1]", variable.value))


def _sample(items: list[Tree]) -> tuple[Tree, Tree]:
    """y[i], and i in 1..n, from y_1, ..., y_n."""
    whole = _place_of(items)
    names = [re.sub(r"\[(\w+)\]", r"_\1", i.value) if i.kind == "name" else "" for i in items]
    stem = re.sub(r"_?1$", "", names[0])
    *before, size = [name.removeprefix(stem).lstrip("_") for name in names]
    expected = [*map(str, range(1, len(before))), ""]  # 1, 2, and nothing for the dots
    is_in_order = len(before) > 1 and before == expected
    if not (is_in_order and size and names[-1].startswith(stem)):
        raise whole.error("Write a sample as y_1, ..., y_n.")
    span = whole.made("..", None, whole.made("number", "1"), name_or_number(items[-1], size))
    extent = whole.made("in", None, whole.made("name", "i"), span)
    return whole.made("name", f"{stem}[i]"), extent
