"""An expression as a user would type it, for messages."""

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational
from sympy.printing.str import StrPrinter

from symprior.core.digits import shortened
from symprior.core.nodes import Abbreviation, Over
from symprior.core.symbols import Index

_LONGEST_TYPED = 10**30  # numerator times denominator, past which a message rounds a number
_TYPED_DIGITS = 7
_TIGHTEST = 100  # SymPy's precedence of an atom is higher


def _is_unwieldy(number: Expr) -> bool:
    return bool(number.is_Rational and abs(number.p) * number.q > _LONGEST_TYPED)


class _Notation(StrPrinter):
    def _print_And(self, expr: Basic) -> str:
        return " and ".join(
            f"({self._print(a)})" if a.func is sp.Or else self._print(a) for a in expr.args
        )

    def _print_Or(self, expr: Basic) -> str:
        return " or ".join(map(self._print, expr.args))

    def _print_Relational(self, expr: Relational) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op.replace('==', '=')} {self._print(expr.rhs)}"

    def _print_Mul(self, expr: Expr) -> str:
        number, rest = expr.as_coeff_Mul()
        if _is_unwieldy(number):
            expr = number.evalf(_TYPED_DIGITS) * rest
        return str(super()._print_Mul(expr))

    def _print_Rational(self, expr: Expr) -> str:
        if _is_unwieldy(expr):
            return str(expr.evalf(_TYPED_DIGITS))
        return str(super()._print_Rational(expr))

    def _print_Index(self, index: Index) -> str:
        return index.stem

    def _print_Abbreviation(self, name: Abbreviation) -> str:
        return str(self.parenthesize(name.body, _TIGHTEST))

    def _print_Over(self, node: Over) -> str:
        body = self._print(node.body)
        if node.restriction != sp.true:
            body += f" if {self._print(node.restriction)}"
        word = type(node).__name__.removesuffix("Over").lower()
        return f"{word}({body}, {node.index.stem}, 1, {self._print(node.size)})"

    def _print_Dummy(self, expr: Symbol) -> str:
        return str(expr.name)


def typed(expr: Basic) -> str:
    """An expression as a user would type it, for messages."""
    expr = shortened(expr, _TYPED_DIGITS)
    printer = _Notation()
    if isinstance(expr, Basic):
        # SymPy would evaluate these to order the terms of a sum, which is slow and may fail.
        numbers = [node for node in expr.atoms(sp.Integral, sp.Sum) if node.is_number]
        expr = expr.xreplace({node: Symbol(printer.doprint(node)) for node in numbers})
    return str(printer.doprint(expr)).replace("**", "^")
