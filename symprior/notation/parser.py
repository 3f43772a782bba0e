"""Tokens to syntax trees, by recursive descent."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.notation import latex
from symprior.notation.functions import BRACKETLESS, counts, function_name, with_order
from symprior.notation.slips import refuse_slips
from symprior.notation.tokens import (
    CLOSERS,
    COMPARISONS,
    OPENERS,
    OPERAND_STARTS,
    Token,
    in_context,
    scanned,
)
from symprior.notation.trees import Tree

_CLOSERS = {"(": ")]", "[": "])", "{": "}"}
_SQUARE_CALLS = ("U", "Unif", "Uniform")  # as in U[0, 1]
_INDICATORS = ("I", "ind", "indicator", "Ind", "Indicator")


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
    found = in_context(latex.translated(text) if latex.is_latex(text) else [*scanned(text)], text)
    refuse_slips(found, text)
    return found


class Parser:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens = text, tokens
        self.at = self.depth = self.bars = self.integrals = 0
        # These stand somewhere with no argument after them, so they are not functions.
        self.symbols = {
            a.text for a, b in pairwise(tokens) if b.kind not in ("(", "^", "raised", "'")
        }

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def ahead(self, steps: int) -> Token:
        return self.tokens[min(self.at + steps, len(self.tokens) - 1)]

    @property
    def is_glued(self) -> bool:
        """Whether the next token follows with no space."""
        return self.next.start == self.tokens[self.at - 1].end

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.at += 1
        return self.tokens[self.at - 1]

    def tree(self, kind: str, value: Any, start: int, *parts: Tree) -> Tree:
        return Tree(kind, value, parts, self.text, start, self.tokens[self.at - 1].end)

    def since(self, start: int) -> str:
        return " ".join(self.text[start : self.tokens[self.at - 1].end].split())

    def fail(self, message: str, token: Token | None = None) -> NotationError:
        token = token or self.next
        return NotationError.at(self.text, token.start, token.end, message)

    def statements(self) -> list[Tree]:
        found: list[Tree] = []
        while self.next.kind != "end":
            if self.take(";", ","):
                continue
            if self.next.text == "0" and self.ahead(1).kind == "otherwise":
                self.at += 2
                continue
            found += self.statement()
            if not self.take("if") and self.next.kind not in (";", ",", "end"):
                raise self.fail(
                    "This bracket closes nothing."
                    if self.next.kind in CLOSERS
                    else f"{self.next.text!r} cannot stand here. Separate statements with ';'."
                )
        return found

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
        if not (tree.kind == "in" or tree.value == ("=",)) or tree.parts[0].kind != "name":
            return tree
        items, back = [tree.parts[1]], self.at
        while self.next.kind in (",", "..") and not self._list_is_over(items):
            before = self.at
            self.take(",")
            if dots := self.take(".."):
                items.append(self.tree("..", None, dots.start))
                if self.next.kind not in ("name", "number"):
                    continue
                before = self.at
            is_last = items[-1].kind == ".."
            if not (self.next.kind in ("number", "-") or (is_last and self.next.kind == "name")):
                self.at = before
                break
            item = self.span()
            if self.next.kind not in (",", ";", "..", "end"):  # it opens another statement
                self.at = before
                break
            items.append(item)
        has_dots = any(item.kind == ".." for item in items)
        if not items[1:] or not (has_dots or self.is_variable(tree.parts[0].value)):
            self.at = back
            return tree
        listed = self.tree("group", "{}", items[0].start, *items)
        return self.tree("in", None, tree.start, tree.parts[0], listed)

    @staticmethod
    def _list_is_over(items: list[Tree]) -> bool:
        has_end = any(item.kind == ".." and item.parts for item in items)
        return has_end or any(item.kind == ".." for item in items[:-1])

    def is_variable(self, name: str) -> bool:
        """Whether the name has been given a distribution."""
        return False

    def logic(self, operators: tuple[str, ...] = ("or", "and")) -> Tree:
        if not operators:
            return self.negation()
        parts = [self.logic(operators[1:])]
        while self.take(operators[0]) or (operators[0] == "or" and self._bar_as_or(parts[-1])):
            parts.append(self.logic(operators[1:]))
        return self.tree(operators[0], None, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def _bar_as_or(self, before: Tree) -> bool:
        """SymPy writes (x > 1) | (x < 0). Without the brackets, a bar would mean "given"."""
        if self.bars or self.next.kind != "|":
            return False
        if not all(p.kind in ("group", "call") for p in _joined_by_and(before)):
            raise self.fail("This is ambiguous. Write 'or', as a bar can also mean 'given'.")
        return bool(self.take("|"))

    def negation(self) -> Tree:
        start, is_negated = self.next.start, False
        while self.take("not"):
            is_negated = not is_negated
        tree = self.comparison()
        return self.tree("not", None, start, tree) if is_negated else tree

    def comparison(self) -> Tree:
        parts, operators = [self.span()], []
        if self.take("in"):
            if self.next.text == "R" and self.ahead(1).kind in ("+", "^"):
                raise self.fail(f"Write {parts[0]} > 0 or {parts[0]} >= 0.")
            return self.tree("in", None, parts[0].start, parts[0], self.span())
        while operator := self.take(*COMPARISONS):
            operators.append(operator.kind)
            parts.append(self.span())
        if operators and operators != ["="]:
            _refuse_equation_number(parts[-1])
        if operators == ["="] and parts[1].kind == "..":
            return self.tree("in", None, parts[0].start, *parts)
        if operators:
            return self.tree("compare", tuple(operators), parts[0].start, *parts)
        return parts[0]

    def span(self) -> Tree:
        first = self.sum()
        if self.next.kind == ".." and self.ahead(1).kind in (*OPERAND_STARTS, "-", "+"):
            self.take("..")
            return self.tree("..", None, first.start, first, self.sum())
        return first

    def sum(self) -> Tree:
        parts = [self.product()]
        while self.next.kind in ("+", "-"):
            parts.append(self.product())
        return self.tree("+", None, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def product(self) -> Tree:
        start, parts = self.next.start, [self.signed(self.beside)]
        while self.next.kind in ("*", "/", "%") or self._is_mod():
            top, operator = self.since(start), self.next
            self.at += 1
            right = self.signed(self.beside)
            inner = right.parts[0] if right.kind == "negate" else right
            if operator.kind != "*" and inner.kind == "beside":
                sign = "/" if operator.kind == "/" else " % "
                rest = " ".join(self.text[inner.parts[1].start : inner.end].split())
                raise right.error(
                    f"This is ambiguous. Write {top}{sign}({right}) or "
                    f"{top}{sign}{self.text[right.start : inner.parts[0].end]} * {rest}."
                )
            if operator.kind in ("*", "/"):
                parts.append(right.made("invert", None, right) if operator.kind == "/" else right)
            else:
                parts = [
                    self.tree("call", "mod", start, self.tree("*", None, start, *parts), right)
                ]
        return self.tree("*", None, start, *parts) if len(parts) > 1 else parts[0]

    def _is_mod(self) -> bool:
        return self.next.text == "mod" and self.ahead(1).kind in ("name", "number")

    def signed(self, operand: Callable[[], Tree]) -> Tree:
        start, negative = self.next.start, False
        while sign := self.take("+", "-"):
            negative ^= sign.kind == "-"
        tree = operand()
        return self.tree("negate", None, start, tree) if negative else tree

    def starts_factor(self, before: Tree) -> bool:
        if self.next.kind == "|":
            is_test = before.is_condition or before.value in ("Eq", "Ne")
            bars = sum(token.kind == "|" for token in self.tokens[self.at :])
            return not self.bars and not is_test and bars > 1
        if self._is_mod() or (self.integrals and self._differential()):
            return False
        return self.next.kind in OPERAND_STARTS

    def beside(self) -> Tree:
        parts = [self.power()]
        while self.starts_factor(parts[-1]):
            is_indicator = self.next.text == "1" and self.ahead(1).kind in OPENERS
            if self.next.kind == "number" and parts[-1].kind == "number" and not is_indicator:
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
        while not self._is_remainder(base) and (mark := self.take("!", "%", "raised")):
            if mark.kind == "!" and base.kind == "!":
                raise self.fail(
                    "A double factorial is not supported. Write (n!)! or use Gamma.", mark
                )
            digits = mark.text.strip("()")
            raised = [self.tree("number", digits, mark.start)] if mark.kind == "raised" else []
            base = self.tree("^" if raised else mark.kind, None, base.start, base, *raised)
        if self.take("^"):
            exponent = self.signed(self.power)
            self._require_plain_end(base, exponent)
            base = self.tree("^", None, base.start, base, exponent)
        self.depth -= 1
        return base

    def _is_remainder(self, base: Tree) -> bool:
        """x % 2 is a remainder, and 10% x a percentage."""
        after = self.ahead(1)
        if self.next.kind != "%" or after.kind not in OPERAND_STARTS:
            return False
        is_like_percent = self.is_glued and after.start > self.next.end
        if base.kind == "number" and is_like_percent and after.kind != "number":
            return False
        if base.kind == "number" or is_like_percent:
            raise self.fail(f"This is ambiguous. Write {base}/100 * ... or mod({base}, ...).")
        return True

    def _require_plain_end(self, base: Tree, exponent: Tree) -> None:
        """In e^-2x, e^-x/2 and x^1/2, the exponent could end in either of two places."""
        if exponent.kind == "group" or not self.is_glued:
            return
        is_signed, kind = exponent.kind == "negate", self.next.kind
        if kind == "name":
            is_unclear = is_signed or exponent.kind in ("number", "name")
        elif kind == "/":
            is_unclear = is_signed or exponent.kind == "^" or exponent.value == "1"
            is_unclear &= not self._is_plain_divisor(base, exponent)
        elif kind == "*":
            is_unclear = is_signed and bool(exponent.names())
        else:
            is_unclear = is_signed and kind in ("(", "+", "-")
        if not is_unclear:
            return
        after = self._following(exponent.end)
        joint = " * " if kind in ("name", "(") else ""
        raise self.fail(
            f"This is ambiguous. Write {base}^({exponent}{' ' * bool(joint)}{after}) or "
            f"{base}^({exponent}){joint}{after}."
        )

    def _is_plain_divisor(self, base: Tree, exponent: Tree) -> bool:
        """In y^-s/zeta(s), e^-r/y! and x^-a/(1 + x), the divisor is not in the exponent."""
        divisor = self.ahead(1)
        if divisor.kind == "(":
            return base.kind == "name" and base.value != "e" and bool(exponent.names())
        is_call = function_name(divisor.text) and self.ahead(2).kind == "("
        return divisor.kind == "name" and bool(is_call or self.ahead(2).kind == "!")

    def _following(self, start: int) -> str:
        """The text from here to the end of the next word, with its brackets whole."""
        depth, rest = 0, self.text[start:]
        for k, character in enumerate(rest):
            depth += (character in OPENERS) - (character in CLOSERS)
            is_gap = character.isspace() and rest[:k].strip(" /")
            if depth < 0 or (depth == 0 and (is_gap or character in ";,")):
                return rest[:k]
        return rest

    def primary(self) -> Tree:
        if token := self.take("number"):
            return self.tree("number", token.text, token.start)
        if token := self.take("name"):
            return self.named(token)
        if token := self.take("∫", "Σ"):
            return self.operator(token)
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
        name, function = self.tree("name", token.text, token.start), function_name(token.text)
        is_function = function in BRACKETLESS or token.text not in self.symbols
        if function == "psi" and self.next.kind == "'":
            return self._polygamma(token)
        if function and is_function and self.next.kind in ("^", "raised"):
            return self._power_of_function(token) or name
        ordered = with_order(token.text)
        if ordered and is_function and self.next.kind == "(":
            called, order = ordered
            first = name.made("number" if order.isdigit() else "name", order)
            return self.tree("call", called, token.start, first, *self.group().parts)
        if self.next.kind in OPENERS:
            count, is_condition = self._look_inside()
            if token.text in _INDICATORS and is_condition and is_function:
                return self.group()
            is_call = count > 1 or (function and 1 in counts(function))
            is_bracketed = self.next.kind == "(" or (count > 1 and token.text in _SQUARE_CALLS)
            if is_call and (is_bracketed or function in BRACKETLESS):
                return self.tree("call", token.text, token.start, *self.group().parts)
        elif function in BRACKETLESS and self.next.kind in ("name", "number", "|"):
            return self.tree("call", token.text, token.start, self._bare_argument(token))
        return name

    def _look_inside(self) -> tuple[int, bool]:
        """The items of the next bracket, and whether it compares. To parse twice would be slow."""
        depth, count, compares = 0, 1, False
        for ahead in self.tokens[self.at :]:
            depth += (ahead.kind in OPENERS) - (ahead.kind in CLOSERS)
            count += depth == 1 and ahead.kind == ","
            compares |= depth == 1 and ahead.kind in ("in", *COMPARISONS)
            if depth == 0:
                break
        return count, compares

    def _bare_argument(self, token: Token) -> Tree:
        argument = self.power()
        if self.text[token.start] == "√":
            is_unclear = self.is_glued and self.next.kind == "name" and self.next.text != "sqrt"
        else:
            is_divided = self.next.kind == "/"
            following = self.ahead(is_divided)
            is_unclear = is_divided or self.starts_factor(argument)
            is_unclear &= not (following.kind == "name" and function_name(following.text))
        if is_unclear:
            rest = self._following(argument.end)
            head = self.text[token.start : token.end]
            raise self.fail(
                f"This is ambiguous. Write {head}({argument}{rest}) or {head}({argument}){rest}.",
                token,
            )
        return argument

    def _polygamma(self, token: Token) -> Tree:
        order = 0
        while self.take("'"):
            order += 1
        if self.next.kind != "(":
            raise self.fail("The argument of ψ' needs brackets.")
        first = self.tree("number", str(order), token.start)
        return self.tree("call", "polygamma", token.start, first, *self.group().parts)

    def _power_of_function(self, token: Token) -> Tree | None:
        """log² x, Γ²(a), Φ⁻¹(p) and ψ⁽³⁾(a). None for a symbol's power, as in gamma^2."""
        function, back = function_name(token.text), self.at
        if mark := self.take("raised"):
            exponent = self.tree("number", mark.text.strip("()"), mark.start)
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
        if written.strip("()") == "-1" and function == "Phi":
            return self.tree("call", "probit", token.start, *arguments)
        if written.strip("()") == "-1":
            raise self.fail(f"This is ambiguous. Write 1/{token.text}(x), or the inverse's name.")
        call = self.tree("call", token.text, token.start, *arguments)
        return self.tree("^", None, token.start, call, exponent)

    def operator(self, token: Token) -> Tree:
        """∫_a^b f dx and Σ_{k=a}^b f."""
        example = "∫_a^b f dx" if token.kind == "∫" else "Σ_{k=a}^b f"
        usage = self.fail(f"Write this with both its limits, as {example}.", token)
        if not self.take("_"):
            raise usage
        lower = self._limit()
        if mark := self.take("raised"):
            upper = self.tree("number", mark.text, mark.start)
        elif self.take("^"):
            upper = self._limit()
        else:
            raise usage
        if token.kind == "Σ":
            if lower.value != ("=",):
                raise usage
            return self.tree("call", "sum", token.start, self.product(), *lower.parts, upper)
        self.integrals += 1
        body = self.tree("number", "1", token.start) if self._differential() else self.sum()
        self.integrals -= 1
        if not (length := self._differential()):
            raise usage
        self.at += length
        name = self.tokens[self.at - 1].text[2 - length :]
        variable = self.tree("name", name, self.tokens[self.at - 1].start)
        return self.tree("call", "integral", token.start, body, variable, lower, upper)

    def _limit(self) -> Tree:
        if token := self.take("name", "number"):
            return self.tree(token.kind, token.text, token.start)
        return self.signed(self.primary).unbracketed

    def _differential(self) -> int:
        """The number of tokens in a dx that comes next."""
        if self.next.text == "d" and self.ahead(1).kind == "name":
            return 2
        return int(self.next.kind == "name" and bool(re.fullmatch(r"d[A-Za-z]", self.next.text)))

    def group(self) -> Tree:
        opener, outer = self.next, (self.bars, self.integrals)
        self.at += 1
        self.bars = self.integrals = 0
        parts: list[Tree] = []
        while self.next.kind not in (*CLOSERS, "end", ";", "if"):
            dots = self.take("..")
            parts.append(self.tree("..", None, dots.start) if dots else self.logic())
            if not (self.take(",") or dots or self.next.kind == ".."):
                break
        kind = "group"
        if self.next.kind == "if" and len(parts) == 1:
            kind, parts = "cases", self.cases(parts[0])
        closer = self.take(*_CLOSERS[opener.kind])
        if not closer:
            raise self.fail("This bracket is not closed.", opener)
        self.bars, self.integrals = outer
        return self.tree(kind, opener.kind + closer.kind, opener.start, *parts)

    def cases(self, value: Tree) -> list[Tree]:
        """Values and their conditions in turn, from {a if x < 1; b otherwise}."""
        parts = []
        while True:
            while self.take(",", "if") or (
                self.tokens[self.at - 1].kind == "if" and self.take(";")
            ):
                continue
            if self.take("otherwise") or (self.next.text == "else" and self.take("name")):
                parts += [value, self.tree("name", "True", value.end)]
            else:
                parts += [value, self.logic()]
            while self.take(",", ";"):
                continue
            if self.next.kind in (*CLOSERS, "end"):
                return parts
            value = self.sum()


def _refuse_equation_number(bound: Tree) -> None:
    if bound.kind != "beside":
        return
    before, last = bound.parts[-2:]
    if last.value == "()" and last.unbracketed.kind == "number" and before.end < last.start:
        raise last.error("This may be the number of an equation. Remove it, or write * before it.")


def _joined_by_and(tree: Tree) -> tuple[Tree, ...]:
    return tree.parts if tree.kind == "and" else (tree,)
