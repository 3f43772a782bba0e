"""Breaks a long formula into lines: between terms, then between factors, then inside brackets.

`pieces` cuts a formula at its loosest joints, and goes deeper only into the parts that are still
too wide. `filled` then packs those pieces into lines, as words are packed into a paragraph.
"""

from collections.abc import Sequence

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symprior.core import nodes
from symprior.core.building import bare
from symprior.core.matrices import Atom, Matrix, Minimiser, Term, Trace
from symprior.core.symbols import symbol
from symprior.printing.formula import Formula
from symprior.printing.joining import PRODUCT, later_term
from symprior.printing.matrices import in_order
from symprior.printing.ordering import has_minus
from symprior.special.record import Form
from symprior.special.table import printed_as

_SUMS = (sp.Sum, nodes.Total, nodes.SumOver)
_PRIMED = printed_as(Form.PRIMED)
# Shares of the room: for a piece, which may get a sign, and for a line that is indented.
_PIECE = 0.9
_LATER_LINE = 0.93


class Breaker:
    """`room` is a width, in the units of the formula's style."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.style = formula.style

    def lines(self, expr: Basic, room: float) -> list[str]:
        return self.filled(self.pieces(expr, room * _PIECE), room)

    def filled(self, pieces: list[str], room: float) -> list[str]:
        lines = pieces[:1]
        available = room
        for piece in pieces[1:]:
            longer = f"{lines[-1]} {piece}"
            if self.style.width(longer) <= available:
                lines[-1] = longer
            else:
                lines.append(piece)
                available = room * _LATER_LINE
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
            case sp.Integral() | sp.Sum() | nodes.Total() | nodes.Product() | nodes.Over():
                return self._operator(expr, room)
            case sp.Piecewise():
                return [p for value, test in expr.args for p in self._case(value, test, room)]
            case sp.MatrixBase():
                rows = [sp.Tuple(*row) for row in expr.tolist()]
                return self._enclosed(rows, room, pair="[]", separator=";")
            case sp.Tuple():
                return self._separated(expr.args, room, ",")
            case sp.And():
                return self._separated(expr.args, room, self.style.words(" and") + self.style.space)
            case sp.Or():
                return self._separated(expr.args, room, self.style.words(", or") + self.style.space)
            case nodes.Statement():
                return self._relation(whole, expr.left, expr.right, room)
            case sp.Rel():
                return self._relation(whole, expr.lhs, expr.rhs, room)
            case nodes.Label() if expr.arguments:
                return self._enclosed(expr.arguments, room, self.style.word(expr.name))
        if expr.is_Function or isinstance(expr, sp.Max | sp.Min):
            return self._call(expr, room)
        return [whole]

    def _width(self, expr: Basic) -> float:
        return self.style.width(self.formula(expr))

    def _sum(self, total: Expr, room: float) -> list[str]:
        return self._terms(self.formula.order.terms(total), room)

    def _word(self, term: Term, room: float) -> list[str]:
        scalar = [] if term.coefficient == 1 else [term.coefficient]
        return [piece for factor in (*scalar, *term.word) for piece in self._factor(factor, room)]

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
        first, *rest = self._factor(body, room - self.style.width(before))
        if not rest:
            return [before + first, after]
        return [before + first, *rest[:-1], rest[-1] + after]

    def _call(self, call: Expr, room: float) -> list[str]:
        """Its head is read off the same call on stand-ins that need brackets."""
        start = 1 if isinstance(call, _PRIMED) else 0
        order = call.args[:start]
        arguments = call.args[start:]
        stand_ins = [symbol("a") + symbol("b")] * len(arguments)
        short = self.formula(call.func(*order, *stand_ins, evaluate=False))
        head, bracket, _ = short.partition("(")
        if not bracket:
            head = self.style.word(call.func.__name__)
        return self._enclosed(arguments, room, head)

    def _relation(self, whole: str, left: Basic, right: Basic, room: float) -> list[str]:
        sign = whole[len(self.formula(left)) : -len(self.formula(right))].strip()
        return [*self.pieces(left, room), sign, *self.pieces(right, room)]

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
        """In brackets of a fixed size, as those that grow cannot span lines."""
        opening, closing = tuple(pair)
        if self.style.stacked:
            opening = rf"\Bigl{opening}"
            closing = rf"\Bigr{closing}"
        pieces = self._separated(items, room - self.style.width(head + "(x)"), separator)
        pieces[0] = head + opening + pieces[0]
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
            has_sum = any(isinstance(f, _SUMS) for f in sp.Mul.make_args(group))
            if has_sum and group is not groups[-1]:  # a Σ would take in the factors that follow it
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
            if may_join and self._width(groups[-1] * factor) <= room * _PIECE:
                groups[-1] *= factor
            else:
                groups.append(factor)
        return groups


def _opposite(product: Expr) -> Expr:
    if isinstance(product, nodes.Factors):
        first, *rest = product.args
        return nodes.Factors(-first, *rest)
    return -product
