"""Breaks a long formula into lines: between terms, then between factors, then inside brackets."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import S

from symprior.core import nodes
from symprior.core.expressions import bare
from symprior.core.symbols import symbol
from symprior.printing.arithmetic import PRODUCT
from symprior.printing.formula import Formula
from symprior.special.record import Form
from symprior.special.table import printed_as

_PRIMED = printed_as(Form.PRIMED)


class Breaker:
    def __init__(self, formula: Formula, measure: Callable[[str], float]) -> None:
        self.formula, self.measure = formula, measure
        self.opening, self.closing = (r"\Bigl", r"\Bigr") if formula.style.stacked else ("", "")

    def lines(self, expr: Any, room: float) -> list[str]:
        return self.filled(self.pieces(expr, room * 0.9), room)

    def filled(self, pieces: list[str], room: float) -> list[str]:
        lines = [pieces[0]]
        for piece in pieces[1:]:
            if self.measure(f"{lines[-1]} {piece}") <= room * (1 if len(lines) == 1 else 0.93):
                lines[-1] += " " + piece
            else:
                lines.append(piece)
        return lines

    def pieces(self, expr: Any, room: float) -> list[str]:
        """The formula as a run of pieces that each fit, where that can be done."""
        formula, style = self.formula, self.formula.style
        whole = formula(expr)
        if self.measure(whole) <= room:
            return [whole]
        expr = bare(expr) if isinstance(expr, sp.Expr) else expr
        if isinstance(expr, nodes.Shown):
            return self.pieces(expr.args[0], room)
        if isinstance(expr, sp.Add | nodes.Series):
            found: list[str] = []
            for term in formula.terms(expr):
                first, *rest = self.pieces(term, room)
                minus = first.startswith("-")
                found += [f"{'-' if minus else '+'} {first[minus:]}" if found else first, *rest]
            return found
        if isinstance(expr, sp.Mul | nodes.Factors):
            return self._product(expr, room)
        if isinstance(expr, sp.exp):
            return self._wrapped(expr.args[0], room, style.word("exp"))
        if isinstance(expr, sp.Pow):
            if self.measure(formula(expr.exp)) > room / 2:
                return self.pieces(
                    sp.exp(
                        nodes.Factors(expr.exp, sp.log(expr.base, evaluate=False)), evaluate=False
                    ),
                    room,
                )
            found = self._wrapped(expr.base, room - self.measure(formula(expr.exp)))
            above, holds = formula.inline(expr.exp)
            return [*found[:-1], style.superscript(found[-1], above, holds > PRODUCT + 2)]
        if isinstance(expr, nodes.Expectation):
            return self._wrapped(expr.args[0], room, style.sign("E"), "[]")
        if isinstance(expr, sp.Integral | sp.Sum | nodes.Total | nodes.Product):
            marker = symbol("body")
            before, after = formula(expr.func(marker, *expr.args[1:])).split(formula(marker))
            found = self._factor(expr.args[0], room - self.measure(before))
            return [
                before + found[0],
                *found[1:-1],
                *([found[-1] + after] if found[1:] else [after]),
            ]
        if isinstance(expr, sp.Piecewise):
            return [p for value, test in expr.args for p in self._case(value, test, room)]
        if isinstance(expr, sp.MatrixBase):
            return self._listed([sp.Tuple(*row) for row in expr.tolist()], room, "", "[]", ";")
        if isinstance(expr, sp.Tuple):
            return self._separated(list(expr.args), room, ",")
        if isinstance(expr, sp.And | sp.Or):
            return self._separated(
                list(expr.args), room, style.words(" and" if isinstance(expr, sp.And) else ", or")
            )
        if isinstance(expr, nodes.Statement | sp.Rel):
            left, right = expr.args[0], expr.args[-1]
            sign = whole[len(formula(left)) : -len(formula(right))].strip()
            return [*self.pieces(left, room), sign, *self.pieces(right, room)]
        if isinstance(expr, nodes.Label) and expr.args[1]:
            return self._listed(list(expr.args[1]), room, style.word(expr.args[0].name), "()", ",")
        if expr.is_Function or isinstance(expr, sp.Max | sp.Min):
            inner = expr.args[1:] if isinstance(expr, _PRIMED) else expr.args
            stand_in = formula(
                expr.func(
                    *expr.args[: -len(inner)],
                    *[symbol("a") + symbol("b")] * len(inner),
                    evaluate=False,
                )
            )
            return self._listed(
                list(inner),
                room,
                stand_in.split("(")[0] if "(" in stand_in else style.word(expr.func.__name__),
                "()",
                ",",
            )
        return [whole]

    def _case(self, value: Any, test: Any, room: float) -> list[str]:
        words = self.formula.style.words
        tail = (
            [words(" otherwise")]
            if test == S.true
            else [words(" if "), *self._separated([test], room, "")]
        )
        return [
            *self.pieces(value, room),
            *tail[:-1],
            tail[-1] + ("" if test == S.true else "; " + self.formula.style.space),
        ]

    def _separated(self, items: list[Any], room: float, mark: str) -> list[str]:
        found: list[str] = []
        for item in items:
            if found:
                found[-1] += mark + self.formula.style.space * (len(mark) > 1)
            found += self.pieces(item, room)
        return found

    def _listed(self, items: list[Any], room: float, head: str, pair: str, mark: str) -> list[str]:
        found = self._separated(items, room - self.measure(head + "(x)"), mark)
        found[0] = f"{head}{self.opening}{pair[0]}{found[0]}"
        found[-1] += self.closing + pair[1]
        return found

    def _wrapped(self, inner: Any, room: float, head: str = "", pair: str = "()") -> list[str]:
        return self._listed([inner], room, head, pair, "")

    def _factor(self, factor: Any, room: float) -> list[str]:
        return (
            self._wrapped(factor, room)
            if self.formula.set(factor)[1] < PRODUCT or isinstance(factor, sp.Piecewise)
            else self.pieces(factor, room)
        )

    def _product(self, product: Any, room: float) -> list[str]:
        formula, sign = self.formula, ""
        if formula.negative(product):
            sign = "-"
            product = (
                nodes.Factors(-product.args[0], *product.args[1:])
                if isinstance(product, nodes.Factors)
                else -product
            )
        factors = (
            list(product.args)
            if isinstance(product, nodes.Factors)
            else sorted(sp.Mul.make_args(product), key=formula.factor_key)
        )
        groups: list[Any] = []
        if not isinstance(
            product, nodes.Factors
        ):  # what is below the line goes first, with the short factors
            factors.sort(
                key=lambda f: (
                    not (f.is_Number or (f.is_Pow and formula.negative(f.exp)))
                    or self.measure(formula(f)) > room / 2
                )
            )
        for factor in (f for f in factors if f != 1):
            together = (
                groups
                and not isinstance(product, nodes.Factors)
                and not factor.is_Add
                and not groups[-1].is_Add
            )
            if together and self.measure(formula(groups[-1] * factor)) <= room * 0.9:
                groups[-1] *= factor
            else:
                groups.append(factor)
        found: list[str] = []
        for group in groups:
            # Without brackets, a Σ would take in the factors that follow it.
            reaching = any(isinstance(f, sp.Sum | nodes.Total) for f in sp.Mul.make_args(group))
            first, *rest = (
                self._wrapped(group, room)
                if reaching and group is not groups[-1]
                else self._factor(group, room)
                if group != product or group.is_Add
                else [formula(group)]
                if group.is_Mul
                else self.pieces(group, room)
            )
            found += [f"{formula.style.sign('×')} {first}" if found else sign + first, *rest]
        return found
