"""Breaks a long formula into lines: between terms, then between factors, then inside brackets.

`pieces` cuts a formula at its loosest joints, and goes deeper only into the parts that are still
too wide. `filled` then packs those pieces into lines, as words are packed into a paragraph.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symprior.core import nodes
from symprior.core.building import bare
from symprior.core.matrices import Atom, Det, Matrix, Minimiser, Quadratic, Term, Trace
from symprior.core.symbols import symbol
from symprior.printing.formula import Formula, printed_form
from symprior.printing.joining import PRODUCT, later_term
from symprior.printing.matrices import abs_of, in_order, word_of
from symprior.printing.ordering import has_minus
from symprior.printing.spellings import outermost
from symprior.special.record import Form

_OPEN_ENDED = (sp.Sum, nodes.Aggregate, nodes.Over, nodes.DataSum)
# What a break costs, in lines: for each pair of brackets that it falls in, and between factors.
_INSIDE_BRACKETS = 0.6
_INSIDE_A_TERM = 0.1


class Breaker:
    """`room` is a width, in the units of the formula's style."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.style = formula.style

    def lines(self, expr: Basic, room: float, indent: float = 0) -> list[str]:
        """The lines after the first have less room, by `indent`."""
        if self._width(expr) <= room:
            return [self.formula(expr)]
        return self.filled(self.pieces(expr, room - indent - self.style.width("+ ")), room, indent)

    def filled(self, pieces: list[str], room: float, indent: float = 0) -> list[str]:
        """In few lines, with few breaks inside brackets, and the earlier lines the fuller."""
        gap = self.style.width(" ")
        ends = list(accumulate((self.style.width(piece) + gap for piece in pieces), initial=0))
        depths = accumulate(map(_brackets_opened, pieces), initial=0)
        times = self.style.sign("×")
        before = [
            _INSIDE_BRACKETS * depth + _INSIDE_A_TERM * piece.startswith(times)
            for depth, piece in zip(depths, [*pieces, ""], strict=True)
        ]
        count = len(pieces)
        best = {count: (0.0, count)}  # from each piece on: the cost, and where its line stops
        for start in reversed(range(count)):
            limit = ends[start] + gap + room - (indent if start else 0)
            stops = range(max(bisect_right(ends, limit) - 1, start + 1), start, -1)
            costs = {k: best[k][0] + 1 + before[k] for k in stops}
            stop = min(stops, key=lambda k: round(costs[k], 6))
            best[start] = costs[stop], stop
        lines = []
        start = 0
        while start < count:
            _, stop = best[start]
            lines.append(" ".join(pieces[start:stop]))
            start = stop
        return lines

    def pieces(self, expr: Basic, room: float) -> list[str]:
        """The formula as a run of pieces that each fit, where that can be done."""
        whole = self.formula(expr)
        if self.style.width(whole) <= room:
            return [whole]
        if isinstance(expr, Expr):
            expr = bare(expr)
        match expr:
            case nodes.Shown():
                return self.pieces(expr.appearance, room)
            case Matrix() if len(expr.terms) > 1:
                return self._terms(in_order(expr), room)
            case Matrix() if expr.terms:
                return self.pieces(expr.terms[0], room)
            case Term() if expr.word:
                return self._word(expr, room)
            case Minimiser() | Trace() if expr.matrix.columns == 1:
                return self.pieces(expr.matrix, room)
            case Trace() | Det():
                head = self.style.word("tr" if isinstance(expr, Trace) else "det")
                return self._enclosed([expr.matrix], room, head)
            case Quadratic():
                return self._word(Term(S.One, *word_of(expr)), room)
            case Atom():
                return [whole]
            case sp.Add() | nodes.Series():
                return self._sum(expr, room)
            case sp.Mul() | nodes.Factors():
                return self._product(expr, room)
            case sp.exp():
                return self._enclosed(expr.args, room, self.style.word("exp"))
            case sp.Pow():
                return self._power(expr, room)
            case nodes.Expectation():
                return self._enclosed([expr.body], room, self.style.sign("E"), "[]")
            case sp.Integral() | sp.Sum():
                return self._operator(expr, room)
            case nodes.Total() | nodes.Product() | nodes.Over():
                return self._between(self.formula.sign_of(expr) + " ", expr.body, "", room)
            case sp.Symbol() if isinstance(self.formula.domain.definitions.get(expr), nodes.Total):
                return self.pieces(self.formula.domain.definitions[expr], room)
            case sp.Piecewise():
                return [p for value, test in expr.args for p in self._case(value, test, room)]
            case sp.MatrixBase():
                rows = [sp.Tuple(*row) for row in expr.tolist()]
                return self._enclosed(rows, room, pair="[]", separator=";")
            case sp.Tuple():
                return self._separated(expr.args, room, ",")
            case sp.And():
                return self._connected(expr.args, room, " and ")
            case sp.Or():
                return self._connected(expr.args, room, " or ")
            case nodes.Statement() if expr.sign != " ":
                return self._relation(whole, expr.left, expr.right, room)
            case sp.Rel() if not isinstance(expr.lhs, nodes.Overlap):
                return self._relation(whole, expr.lhs, expr.rhs, room)
            case nodes.Label() if expr.arguments:
                return self._label(expr, room)
        if expr.is_Function or isinstance(expr, sp.Max | sp.Min):
            return self._call(expr, room)
        return [whole]

    def _width(self, expr: Basic) -> float:
        return self.style.width(self.formula(expr))

    def _sum(self, total: Expr, room: float) -> list[str]:
        return self._terms(self.formula.terms(total), room)

    def _word(self, term: Term, room: float) -> list[str]:
        scalar = abs_of(term.coefficient)
        pieces = [piece for factor in term.word for piece in self._factor(factor, room)]
        if scalar != 1:  # after a slash, the matrices would seem to be below the line
            has_slash = "/" in outermost(self.formula(scalar))
            in_front = self._enclosed([scalar], room) if has_slash else self._factor(scalar, room)
            pieces = in_front + pieces
        if has_minus(term.coefficient):
            pieces[0] = "-" + pieces[0]
        return pieces

    def _terms(self, terms: Sequence[Basic], room: float) -> list[str]:
        opening, *later = terms
        pieces = self.pieces(opening, room)
        for term in later:
            first, *rest = self.pieces(term, room)
            pieces += [later_term(first), *rest]
        return pieces

    def _power(self, power: sp.Pow, room: float) -> list[str]:
        above = self._width(power.exp)
        if above > room / 2:  # an exponent cannot be broken, but the argument of exp can
            logarithm = nodes.Factors(power.exp, sp.log(power.base, evaluate=False))
            return self.pieces(sp.exp(logarithm, evaluate=False), room)
        *pieces, last = self._enclosed([power.base], room - above)
        return [*pieces, self.formula.raised(last, self.formula.inline.typeset(power.exp)).text]

    def _operator(self, node: Expr, room: float) -> list[str]:
        """Its sign and its differential are read off the same operator on a stand-in."""
        body, *limits = node.args
        stand_in = symbol("body")
        before, after = self.formula(node.func(stand_in, *limits)).split(self.formula(stand_in))
        return self._between(before, body, after, room)

    def _between(self, before: str, body: Expr, after: str, room: float) -> list[str]:
        pieces = self._factor(body, room - max(map(self.style.width, (before, after))))
        pieces[0] = before + pieces[0]
        if self.style.width(pieces[-1] + after) > room and after:
            return [*pieces, after]
        pieces[-1] += after
        return pieces

    def _call(self, call: Expr, room: float) -> list[str]:
        head, arguments = self.formula.head_and_arguments(call)
        match printed_form(call).form:
            case Form.BARS:
                return self._enclosed(arguments, room, pair="||")
            case Form.POSTFIX:
                *pieces, last = self._enclosed(arguments, room - self.style.width("!"))
                return [*pieces, last + "!"]
            case Form.CHOOSE:
                return self._enclosed(arguments, room, "C")
            case Form.HYPERGEOMETRIC:
                *upper, lower, z = arguments
                return self._enclosed([sp.Tuple(*upper), lower, z], room, head, separator=";")
        return self._enclosed(arguments, room, head)

    def _label(self, label: nodes.Label, room: float) -> list[str]:
        head = self.formula.head_of(label)
        pair = "[]" if label.name == "E" else "()"
        if not label.given:
            return self._enclosed(label.arguments, room, head, pair)
        sides = [sp.Tuple(*label.arguments), sp.Tuple(*label.given)]
        return self._enclosed(sides, room, head, pair, f" {self.style.sign('|')}")

    def _relation(self, whole: str, left: Basic, right: Basic, room: float) -> list[str]:
        sign = whole[len(self.formula(left)) : -len(self.formula(right))].strip()
        return [*self.pieces(left, room), sign, *self.pieces(right, room)]

    def _connected(self, tests: Sequence[Boolean], room: float, word: str) -> list[str]:
        pieces: list[str] = []
        for test in tests:
            if pieces:
                pieces.append(self.style.words(word).strip())
            is_loose = isinstance(test, sp.And | sp.Or)
            pieces += self._enclosed([test], room) if is_loose else self.pieces(test, room)
        return pieces

    def _case(self, value: Expr, test: Boolean, room: float) -> list[str]:
        if test == S.true:
            return [*self.pieces(value, room), self.style.words(" otherwise")]
        pieces = [*self.pieces(value, room), self.style.words(" if "), *self.pieces(test, room)]
        pieces[-1] += "; " + self.style.space
        return pieces

    def _separated(self, items: Sequence[Basic], room: float, separator: str) -> list[str]:
        pieces: list[str] = []
        for item in items:
            if pieces:
                pieces[-1] += separator
            pieces += self.pieces(item, room)
        return pieces

    def _enclosed(
        self,
        items: Sequence[Basic],
        room: float,
        head: str = "",
        pair: str = "()",
        separator: str = ",",
    ) -> list[str]:
        """If it is broken, in brackets of a fixed size, as those that grow cannot span lines."""
        whole = head + self.style.brackets(f"{separator} ".join(map(self.formula, items)), pair)
        if self.style.width(whole) <= room:
            return [whole]
        opening, closing = tuple(pair)
        if self.style.stacked and not self.formula.small:
            opening = rf"\Bigl{opening}"
            closing = rf"\Bigr{closing}"
        first, *others = items
        room -= self.style.width(closing)
        pieces = self.pieces(first, room)
        if self.style.width(head + opening + pieces[0]) > room:
            pieces = self.pieces(first, room - self.style.width(head + opening))
        pieces[0] = head + opening + pieces[0]
        if others:
            pieces[-1] += separator
            pieces += self._separated(others, room, separator)
        pieces[-1] += closing
        return pieces

    def _factor(self, factor: Expr, room: float) -> list[str]:
        if self.formula.typeset(factor).binding < PRODUCT or isinstance(factor, sp.Piecewise):
            return self._enclosed([factor], room)
        return self.pieces(factor, room)

    def _product(self, product: Expr, room: float) -> list[str]:
        lead = ""
        if has_minus(product):
            lead = "-"
            product = _opposite(product)
        groups = self._groups(product, room)
        pieces = []
        for group in groups:
            has_sum = any(isinstance(f, _OPEN_ENDED) for f in sp.Mul.make_args(group))
            text, _, ends_open = self.formula.typeset(group)
            is_open = has_sum or ends_open or "/" in outermost(text)
            if is_open and group is not groups[-1]:  # it would take in the factors that follow
                first, *rest = self._enclosed([group], room)
            elif group != product or group.is_Add:
                first, *rest = self._factor(group, room)
            elif group.is_Mul:  # it is the whole product, so there is nothing to cut
                first, *rest = [self.formula(group)]
            else:
                first, *rest = self.pieces(group, room)
            pieces += [lead + first, *rest]
            lead = f"{self.style.sign('×')} "
        return pieces

    def _groups(self, product: Expr, room: float) -> list[Expr]:
        """The factors, multiplied together as far as they fit and may be reordered."""
        if isinstance(product, nodes.Factors):
            return [factor for factor in product.args if factor != 1]

        def goes_first(factor: Expr) -> bool:
            """What is below the line does, with the numbers, if it is short."""
            is_below = factor.is_Pow and has_minus(factor.exp)
            return bool(factor.is_Number or is_below) and self._width(factor) <= room / 2

        factors = self.formula.order.factors([f for f in sp.Mul.make_args(product) if f != 1])
        groups: list[Expr] = []
        for factor in sorted(factors, key=lambda factor: not goes_first(factor)):
            may_join = groups and not factor.is_Add and not groups[-1].is_Add
            if may_join and self._width(groups[-1] * factor) <= room:
                groups[-1] *= factor
            else:
                groups.append(factor)
        return groups


def _brackets_opened(piece: str) -> int:
    return sum(map(piece.count, "([")) - sum(map(piece.count, ")]"))


def _opposite(product: Expr) -> Expr:
    if isinstance(product, nodes.Factors):
        first, *rest = product.args
        return nodes.Factors(-first, *rest)
    return -product
