"""What the languages share: arithmetic, calls by their table, comments and long lines."""

import re
import textwrap
from abc import ABC, abstractmethod
from decimal import Decimal

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S
from sympy.core.relational import Relational
from sympy.printing.codeprinter import CodePrinter
from sympy.printing.precedence import PRECEDENCE

from symprior.exporting.languages import Language
from symprior.exporting.plain_text import in_ascii
from symprior.exporting.program import Call, Program, Slot

WIDTH = 88
_BREAKS = re.compile(r"(?:[-+&|?:,*/@]|&&|\|\||%\*%|\band|\bor) ")  # a line may end with one
_DECIMALS = 15
_ROUTINE = re.compile(r"\bown_(\w+)")


class _Argument:
    """In a spelling, {0} is this as it stands, and {0:p} is the same as a factor."""

    def __init__(self, printer: "Printer", expr: Expr) -> None:
        self._printer, self._expr = printer, expr

    def __format__(self, option: str) -> str:
        return self._printer.factor(self._expr) if option else self._printer.bare(self._expr)


class Printer(CodePrinter, ABC):
    comment_mark = "#"
    power_sign = "^"
    conjunction, disjunction = "&", "|"

    def __init__(self, language: Language, program: Program) -> None:
        super().__init__()
        self.language = language
        self._routines: list[str] = []  # the names of those in use, each after those that it calls
        self.program = program
        every = [*program.arguments, *(a.slot for a in (*program.given, *program.parts))]
        self.slots: dict[Basic, Slot] = {slot.symbol: slot for slot in every}

    @abstractmethod
    def source(self) -> list[str]: ...

    @abstractmethod
    def usage(self) -> str: ...

    @property
    @abstractmethod
    def prefix(self) -> str:
        """Of a routine's name, which no argument and no other exported function may have."""

    def routines(self) -> list[list[str]]:
        """The lines of each that has been called so far."""
        sources = [self.language.routines[name] for name in self._routines]
        return [_ROUTINE.sub(rf"{self.prefix}\1", text).splitlines() for text in sources]

    def _with_routines(self, text: str, caller: str = "") -> str:
        for name in _ROUTINE.findall(text):
            if name != caller and name not in self._routines:
                self._with_routines(self.language.routines[name], name)
                self._routines.append(name)
        return _ROUTINE.sub(rf"{self.prefix}\1", text)

    def without_a_sampler(self, call: str) -> str:
        names = " and ".join(str(slot.symbol) for slot in self.program.with_masses)
        return f"A gradient sampler cannot draw {names}: it would miss the point masses.\n{call}"

    def unused(self, name: str) -> str:
        while sp.Symbol(name) in self.slots:
            name += "0"
        return name

    def comment(self, indent: str = "") -> list[str]:
        """Each line is a comment by itself, so no text can end it."""
        mark = f"{indent}{self.comment_mark} "
        texts = [*self.program.comment, "Outside these ranges it is minus infinity."]
        texts[-2:] = [" ".join(texts[-2:])]
        plain = map(in_ascii, texts)
        lines = [
            line
            for text in plain
            for line in textwrap.wrap(text, WIDTH - len(mark), break_on_hyphens=False)
        ]
        return [mark + line for line in (*lines, *self.usage().splitlines())]

    # Formulas.

    def bare(self, expr: Basic) -> str:
        """Without brackets round the whole."""
        text = str(self._print(expr))
        return text[1:-1] if _is_bracketed(text) else text

    def factor(self, expr: Basic) -> str:
        text = str(self._print(expr))
        is_plain = expr.is_Symbol or re.fullmatch(r"[\d.]+", text)
        is_compound = expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Number
        return f"({text})" if is_compound and not is_plain else text

    def _print_Symbol(self, x: sp.Symbol) -> str:
        return str(x.name)

    def _print_Call(self, node: Call) -> str:
        spelling = self._with_routines(self.language.spellings[node.name])
        return spelling.format(*(_Argument(self, a) for a in node.arguments))

    _print_ArrayCall = _print_Call

    def _print_Integer(self, number: sp.Integer) -> str:
        return str(number.p)

    def _print_Rational(self, number: sp.Rational) -> str:
        if 10**_DECIMALS % number.q == 0:
            return repr(float(Decimal(number.p) / number.q))
        return f"{number.p}.0 / {number.q}"

    def _print_Float(self, number: sp.Float) -> str:
        return repr(float(number))

    def _print_Add(self, total: Expr, order: None = None) -> str:
        """Positive terms lead, and numbers come last."""
        terms = sorted(total.as_ordered_terms(), key=lambda term: not term.free_symbols)
        first = next((term for term in terms if not _is_negative(term)), terms[0])
        if not first.free_symbols and len(terms) > 2:
            first = terms[0]
        terms.remove(first)
        text = str(self._print(first))
        for term in terms:
            sign = "-" if _is_negative(term) else "+"
            size = -term if sign == "-" else term
            text += f" {sign} {self.parenthesize(size, PRECEDENCE['Add'])}"
        return text

    def _print_Mul(self, product: Expr) -> str:
        number, rest = product.as_coeff_Mul()
        if number < 0:
            return (
                "-" + self.parenthesize(-product, PRECEDENCE["Add"])
                if not rest.is_Add
                else f"-{self.factor(-product)}"
            )
        factors = rest.as_ordered_factors()
        below = [1 / f for f in factors if f.is_Pow and f.exp.is_Number and f.exp < 0]
        above = [f for f in factors if not (f.is_Pow and f.exp.is_Number and f.exp < 0)]
        if (number.is_Rational and number.q < 100) or (
            number.is_Rational and 10**_DECIMALS % number.q
        ):
            above, below = [S(number.p), *above], [S(number.q), *below]
        else:
            above = [number, *above]
        return self.quotient([f for f in above if f != 1], [f for f in below if f != 1])

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        top, bottom = (" * ".join(map(self._in_a_product, part)) for part in (above, below))
        if not below:
            return top
        return f"{top or 1} / ({bottom})" if len(below) > 1 else f"{top or 1} / {bottom}"

    def _in_a_product(self, factor: Expr) -> str:
        return str(self._print(factor)) if factor.is_Pow or factor.is_Float else self.factor(factor)

    def _print_Pow(self, power: Expr) -> str:
        if power.exp.is_Number and power.exp < 0:
            return self.quotient([], [1 / power])
        return f"{self.factor(power.base)}{self.power_sign}{self.factor(power.exp)}"

    def _print_Relational(self, test: Relational) -> str:
        return f"{self._print(test.lhs)} {test.rel_op} {self._print(test.rhs)}"

    def _print_And(self, test: Basic) -> str:
        return self.joined(list(test.args), self.conjunction)

    def _print_Or(self, test: Basic) -> str:
        return self.joined(list(test.args), self.disjunction)

    def joined(self, tests: list[Basic], sign: str) -> str:
        if len(tests) == 1:
            return str(self._print(tests[0]))
        return f" {sign} ".join(map(self.clause, tests))

    def clause(self, test: Basic) -> str:
        return str(self._print(test)) if test.is_Relational else f"({self._print(test)})"

    def numbers(self, array: np.ndarray, start: str, end: str) -> str:
        if array.ndim > 1:
            return start + ", ".join(self.numbers(row, start, end) for row in array) + end
        return start + ", ".join(map(repr, array.tolist())) + end


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _is_bracketed(text: str) -> bool:
    depths = _depths(text)
    return text.startswith("(") and text.endswith(")") and min(depths[:-1]) > 0


def _depths(text: str) -> list[int]:
    return np.cumsum([(c in "([{") - (c in ")]}") for c in text]).tolist()


def wrapped(line: str, indent: str) -> list[str]:
    """Broken after the outermost sign that leaves a fair line."""
    lines, margin = [], indent
    depths = _depths(line)
    start = 0
    while len(margin) + len(line) - start > WIDTH:
        room = WIDTH - len(margin)
        places = [m.end() for m in _BREAKS.finditer(line, start + room // 3, start + room + 1)]
        if not places:
            following = _BREAKS.search(line, start + room)
            if following is None:
                break
            places = [following.end()]
        end = min(reversed(places), key=lambda k: (depths[k - 1], line[k - 2] in "*/@%"))
        lines.append(margin + line[start:end].rstrip())
        start, margin = end, indent + "    "
    return [*lines, margin + line[start:]]
