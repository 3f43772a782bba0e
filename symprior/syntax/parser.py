"""Tokens to syntax trees, by recursive descent.

Each rule is the method of that name. From the loosest binding to the tightest:

    statements   statement; statement, ...
    statement    logic  |  logic ~ sum  |  a listing, as i = 1, ..., n
    logic        negations joined by "and", and those by "or"
    negation     not comparison
    comparison   span < span <= ...  |  span in span
    span         sum .. sum
    sum          product + product - ...
    product      ±beside * ±beside / ±beside % ...
    beside       power power ...
    power        primary! primary% primary² primary^±power
    primary      number  |  name  |  call  |  (group)  |  |sum|  |  ∫ ...  |  Σ ...
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.syntax import ambiguities, latex
from symprior.syntax.cursor import Cursor
from symprior.syntax.family_names import names_before_intervals
from symprior.syntax.functions import BRACKETLESS, counts, function_name, with_order
from symprior.syntax.slips import refuse_slips
from symprior.syntax.tokens import (
    CLOSERS,
    COMPARISONS,
    OPENERS,
    OPERAND_STARTS,
    Token,
    in_context,
    scanned,
)
from symprior.syntax.trees import Tree

_CLOSERS_OF = {"(": ")]", "[": "])", "{": "}"}
_INDICATORS = ("I", "ind", "indicator", "Ind", "Indicator")
_OPERATOR_EXAMPLES = {"∫": "∫_a^b f dx", "Σ": "Σ_{k=a}^b f"}


def parse(text: Any) -> list[Tree]:
    """The statements of a text."""
    return Parser(text, tokens(text)).statements()


def tokens(text: Any) -> list[Token]:
    if not isinstance(text, str):
        raise NotationError(
            f"Expected text in the notation, such as 'y ~ Poisson(r)', not {type(text).__name__}."
        )
    if len(text) > limits.CHARACTERS:
        raise NotationError(
            f"The text has {len(text)} characters, and the limit is {limits.CHARACTERS}."
        )
    raw = latex.translated(text) if latex.is_latex(text) else list(scanned(text))
    resolved = in_context(raw, text)
    refuse_slips(resolved, text)
    return resolved


class Parser(Cursor):
    def __init__(self, text: str, tokens: list[Token]) -> None:
        super().__init__(text, tokens)
        self.depth = 0
        # Those that are open inside the innermost bracket.
        self.bars = 0
        self.integrals = 0
        # These stand somewhere with no argument after them, so they are not functions.
        self.symbols = {
            a.text for a, b in pairwise(tokens) if b.kind not in ("(", "^", "raised", "'")
        }

    def statements(self) -> list[Tree]:
        trees: list[Tree] = []
        while self.next.kind != "end":
            if self.take(";", ","):
                continue
            if self.next.text == "0" and self.ahead(1).kind == "otherwise":
                self.at += 2
                continue
            trees += self.statement()
            if not self.take("if"):
                self._require_end_of_statement()
        return trees

    def _require_end_of_statement(self) -> None:
        if self.next.kind in CLOSERS:
            raise self.fail("This bracket closes nothing.")
        if self.next.kind not in (";", ",", "end"):
            raise self.fail(f"{self.next.text!r} cannot stand here. Separate statements with ';'.")

    def statement(self) -> list[Tree]:
        """One tree, or one for each name in "a, b > 0"."""
        shared = []
        while [self.ahead(k).kind for k in range(3)] == ["name", ",", "name"]:
            shared.append(self.primary())
            self.take(",")
        tree = self.listing(self.logic())
        if self.take("~"):
            tree = self.tree("~", None, tree.start, tree, self.sum())
        if shared and tree.kind not in ("compare", "in"):
            raise shared[0].error("Put the variables of a joint density in brackets: (x, y) ~ ...")
        alike = [replace(tree, parts=(name, *tree.parts[1:]), start=name.start) for name in shared]
        return [*alike, tree]

    def listing(self, tree: Tree) -> Tree:
        """i = 1, ..., n and y = 0, 1, 2, ... are ranges."""
        if not (tree.kind == "in" or tree.is_equation) or tree.left.kind != "name":
            return tree
        back = self.at
        items = self._list_from(tree.right)
        has_dots = any(item.kind == ".." for item in items)
        if len(items) == 1 or not (has_dots or self.is_variable(tree.left.value)):
            self.at = back
            return tree
        listed = self.tree("group", "{}", items[0].start, *items)
        return self.tree("in", None, tree.start, tree.left, listed)

    def _list_from(self, first: Tree) -> list[Tree]:
        items = [first]
        while self.next.kind in (",", "..") and not _is_whole_list(items):
            back = self.at
            self.take(",")
            if dots := self.take(".."):
                items.append(self.tree("..", None, dots.start))
                if self.next.kind not in ("name", "number"):
                    continue
                back = self.at
            item = self._list_item(is_after_dots=items[-1].kind == "..")
            if item is None:
                self.at = back
                break
            items.append(item)
        return items

    def _list_item(self, is_after_dots: bool) -> Tree | None:
        """None if what comes next opens another statement."""
        is_size = is_after_dots and self.next.kind == "name"
        if not (is_size or self.next.kind in ("number", "-")):
            return None
        item = self.span()
        if self.next.kind not in (",", ";", "..", "end"):
            return None
        return item

    def is_variable(self, name: str) -> bool:
        """Whether the name has been given a distribution."""
        return False

    def logic(self) -> Tree:
        parts = [self._conjunction()]
        while self.take("or") or self._take_bar_as_or(parts[-1]):
            parts.append(self._conjunction())
        return self.joined("or", parts[0].start, parts)

    def _take_bar_as_or(self, before: Tree) -> Token | None:
        if self.bars or self.next.kind != "|":
            return None
        ambiguities.require_bar_as_or(self, before)
        return self.take("|")

    def _conjunction(self) -> Tree:
        parts = [self.negation()]
        while self.take("and"):
            parts.append(self.negation())
        return self.joined("and", parts[0].start, parts)

    def negation(self) -> Tree:
        start = self.next.start
        negations = self.skip("not")
        tree = self.comparison()
        if negations % 2:
            return self.tree("not", None, start, tree)
        return tree

    def comparison(self) -> Tree:
        first = self.span()
        if self.take("in"):
            if self.next.text == "R" and self.ahead(1).kind in ("+", "^"):
                raise self.fail(f"Write {first} > 0 or {first} >= 0.")
            return self.tree("in", None, first.start, first, self.span())
        sides = [first]
        signs = []
        while sign := self.take(*COMPARISONS):
            signs.append(sign.kind)
            sides.append(self.span())
        if not signs:
            return first
        if signs != ["="]:
            ambiguities.refuse_equation_number(sides[-1])
        elif sides[-1].kind == "..":
            return self.tree("in", None, first.start, *sides)
        return self.tree("compare", tuple(signs), first.start, *sides)

    def span(self) -> Tree:
        first = self.sum()
        if self.next.kind == ".." and self.ahead(1).kind in (*OPERAND_STARTS, "-", "+"):
            self.take("..")
            return self.tree("..", None, first.start, first, self.sum())
        return first

    def sum(self) -> Tree:
        terms = [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product())
        return self.joined("+", terms[0].start, terms)

    def product(self) -> Tree:
        start = self.next.start
        factors = [self.signed(self.beside)]
        while self.next.kind in ("*", "/", "%") or self._is_at_mod():
            top = self.since(start)
            operator = self.next
            self.at += 1
            right = self.signed(self.beside)
            if operator.kind == "*":
                factors.append(right)
                continue
            ambiguities.require_one_divisor(top, operator, right)
            if operator.kind == "/":
                factors.append(right.made("invert", None, right))
            else:
                dividend = self.tree("*", None, start, *factors)
                factors = [self.tree("call", "mod", start, dividend, right)]
        return self.joined("*", start, factors)

    def _is_at_mod(self) -> bool:
        return self.next.text == "mod" and self.ahead(1).kind in ("name", "number")

    def signed(self, operand: Callable[[], Tree]) -> Tree:
        start = self.next.start
        is_negative = False
        while sign := self.take("+", "-"):
            is_negative ^= sign.kind == "-"
        tree = operand()
        if is_negative:
            return self.tree("negate", None, start, tree)
        return tree

    def beside(self) -> Tree:
        factors = [self.power()]
        while self._starts_factor(factors[-1]):
            is_indicator = self.next.text == "1" and self.ahead(1).kind in OPENERS
            if self.next.kind == "number" and factors[-1].kind == "number" and not is_indicator:
                raise self.fail(
                    "Two numbers stand side by side. Put '*' between them, or remove the space."
                )
            factors.append(self.power())
        return self.joined("beside", factors[0].start, factors)

    def _starts_factor(self, before: Tree) -> bool:
        if self.next.kind == "|":
            is_test = before.is_condition or before.value in ("Eq", "Ne")
            bars_left = sum(token.kind == "|" for token in self.tokens[self.at :])
            return not self.bars and not is_test and bars_left > 1
        if self._is_at_mod() or (self.integrals and self._is_at_differential()):
            return False
        return self.next.kind in OPERAND_STARTS

    def power(self) -> Tree:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.fail(f"The formula is nested more than {limits.NESTING} deep.")
        base = self._with_marks(self.primary())
        if self.take("^"):
            exponent = self.signed(self.power)
            ambiguities.require_plain_exponent(self, base, exponent)
            base = self.tree("^", None, base.start, base, exponent)
        self.depth -= 1
        return base

    def _with_marks(self, base: Tree) -> Tree:
        """n!, 10% and x²."""
        while not ambiguities.is_remainder(self, base):
            mark = self.take("!", "%", "raised")
            if mark is None:
                break
            if mark.kind == "!" and base.kind == "!":
                raise self.fail(
                    "A double factorial is not supported. Write (n!)! or use Gamma.", mark
                )
            if mark.kind == "raised":
                base = self.tree("^", None, base.start, base, self._raised_number(mark))
            else:
                base = self.tree(mark.kind, None, base.start, base)
        return base

    def _raised_number(self, mark: Token) -> Tree:
        return self.tree("number", mark.text.strip("()"), mark.start)

    def primary(self) -> Tree:
        if token := self.take("number"):
            return self.tree("number", token.text, token.start)
        if token := self.take("name"):
            return self._named(token)
        if token := self.take("∫"):
            return self._integral(token)
        if token := self.take("Σ"):
            return self._summation(token)
        if self.next.kind in OPENERS:
            return self.group()
        if token := self.take("|"):
            self.bars += 1
            inner = self.sum()
            self.bars -= 1
            if not self.take("|"):
                raise self.fail("This bar is not closed.", token)
            return self.tree("call", "abs", token.start, inner)
        raise self.fail("A number, a name or a bracket is missing here.")

    def _named(self, token: Token) -> Tree:
        """A name, or the call that it opens."""
        name = self.tree("name", token.text, token.start)
        function = function_name(token.text)
        may_be_function = function in BRACKETLESS or token.text not in self.symbols
        if function == "psi" and self.next.kind == "'":
            return self._polygamma(token)
        if function and may_be_function and self.next.kind in ("^", "raised"):
            return self._power_of_function(token) or name
        ordered = with_order(token.text)
        if ordered and may_be_function and self.next.kind == "(":
            called, order = ordered
            arguments = (name_or_number(name, order), *self.group().parts)
            return self.tree("call", called, token.start, *arguments)
        if self.next.kind in OPENERS:
            count, compares = self.look_inside()
            if token.text in _INDICATORS and compares and may_be_function:
                return self.group()
            if self._opens_arguments(token, count):
                return self.tree("call", token.text, token.start, *self.group().parts)
        elif function in BRACKETLESS and self.next.kind in ("name", "number", "|"):
            return self.tree("call", token.text, token.start, self._bare_argument(token))
        return name

    def _opens_arguments(self, name: Token, count: int) -> bool:
        """Whether the next bracket, which has `count` items, is no mere factor after the name."""
        function = function_name(name.text)
        takes_one = function is not None and 1 in counts(function)
        if count == 1 and not takes_one:
            return False
        is_interval = count > 1 and name.text in names_before_intervals()
        return self.next.kind == "(" or is_interval or function in BRACKETLESS

    def _bare_argument(self, function: Token) -> Tree:
        argument = self.power()
        ambiguities.require_plain_argument(self, function, argument, self._starts_factor(argument))
        return argument

    def _polygamma(self, token: Token) -> Tree:
        primes = self.skip("'")
        if self.next.kind != "(":
            raise self.fail("The argument of ψ' needs brackets.")
        order = self.tree("number", str(primes), token.start)
        return self.tree("call", "polygamma", token.start, order, *self.group().parts)

    def _power_of_function(self, token: Token) -> Tree | None:
        """log² x, Γ²(a), Φ⁻¹(p) and ψ⁽³⁾(a). None for a symbol's power, as in gamma^2."""
        function = function_name(token.text)
        back = self.at
        if mark := self.take("raised"):
            exponent = self._raised_number(mark)
        elif self.ahead(1).kind in ("number", "-", "{", "("):
            self.take("^")
            exponent = self.signed(self.primary)
        else:
            return None
        written = "".join(t.text for t in self.tokens[back : self.at]).strip("^{}")
        if function not in BRACKETLESS and not (self.next.kind == "(" and self.is_glued):
            self.at = back
            return None
        if self.next.kind in OPENERS:
            arguments = self.group().parts
        else:
            arguments = (self._bare_argument(token),)
        if function == "psi" and written.startswith("("):
            return self.tree("call", "polygamma", token.start, exponent, *arguments)
        if written.strip("()") != "-1":
            call = self.tree("call", token.text, token.start, *arguments)
            return self.tree("^", None, token.start, call, exponent)
        if function == "Phi":
            return self.tree("call", "probit", token.start, *arguments)
        raise self.fail(f"This is ambiguous. Write 1/{token.text}(x), or the inverse's name.")

    def _summation(self, sign: Token) -> Tree:
        lower, upper = self._limits(sign)
        if not lower.is_equation:
            raise self._usage(sign)
        return self.tree("call", "sum", sign.start, self.product(), *lower.parts, upper)

    def _integral(self, sign: Token) -> Tree:
        lower, upper = self._limits(sign)
        if self._is_at_differential():
            body = self.tree("number", "1", sign.start)
        else:
            self.integrals += 1
            body = self.sum()
            self.integrals -= 1
        if not self._is_at_differential():
            raise self._usage(sign)
        return self.tree("call", "integral", sign.start, body, self._differential(), lower, upper)

    def _limits(self, sign: Token) -> tuple[Tree, Tree]:
        if not self.take("_"):
            raise self._usage(sign)
        lower = self._limit()
        if mark := self.take("raised"):
            return lower, self.tree("number", mark.text, mark.start)
        if self.take("^"):
            return lower, self._limit()
        raise self._usage(sign)

    def _limit(self) -> Tree:
        if token := self.take("name", "number"):
            return self.tree(token.kind, token.text, token.start)
        return self.signed(self.primary).unbracketed

    def _usage(self, sign: Token) -> NotationError:
        example = _OPERATOR_EXAMPLES[sign.kind]
        return self.fail(f"Write this with both its limits, as {example}.", sign)

    def _is_at_differential(self) -> bool:
        if self.next.text == "d":
            return self.ahead(1).kind == "name"
        return self.next.kind == "name" and bool(re.fullmatch(r"d[A-Za-z]", self.next.text))

    def _differential(self) -> Tree:
        """The x of a dx, which may be one token or two."""
        name = self.next.text.removeprefix("d")
        self.at += 1
        if not name:
            name = self.next.text
            self.at += 1
        return self.tree("name", name, self.last.start)

    def group(self) -> Tree:
        opener = self.next
        self.at += 1
        outer = (self.bars, self.integrals)
        self.bars = self.integrals = 0
        kind = "group"
        parts = self._group_items()
        if self.next.kind == "if" and len(parts) == 1:
            kind = "cases"
            parts = self._cases(parts[0])
        closer = self.take(*_CLOSERS_OF[opener.kind])
        if not closer:
            raise self.fail("This bracket is not closed.", opener)
        self.bars, self.integrals = outer
        return self.tree(kind, opener.kind + closer.kind, opener.start, *parts)

    def _group_items(self) -> list[Tree]:
        items = []
        while self.next.kind not in (*CLOSERS, "end", ";", "if"):
            if dots := self.take(".."):
                items.append(self.tree("..", None, dots.start))
            else:
                items.append(self.logic())
            if not (self.take(",") or dots or self.next.kind == ".."):
                break
        return items

    def _cases(self, value: Tree) -> list[Tree]:
        """Values and their conditions in turn, from {a if x < 1; b otherwise}."""
        parts = []
        while True:
            parts += [value, self._condition_of(value)]
            self.skip(",", ";")
            if self.next.kind in (*CLOSERS, "end"):
                return parts
            value = self.sum()

    def _condition_of(self, value: Tree) -> Tree:
        self.skip(",", "if")
        while self.last.kind == "if" and self.take(";"):
            self.skip(",", "if")
        if self.next.kind == "otherwise" or self.next.text == "else":
            self.at += 1
            return self.tree("name", "True", value.end)
        return self.logic()


def name_or_number(place: Tree, word: str) -> Tree:
    """The tree of a subscript, such as the 0 of I_0 or the n of y_n."""
    return place.made("number" if word.isdigit() else "name", word)


def _is_whole_list(items: list[Tree]) -> bool:
    """Whether it has reached the item after its dots."""
    has_span = any(item.kind == ".." and item.parts for item in items)
    return has_span or any(item.kind == ".." for item in items[:-1])
