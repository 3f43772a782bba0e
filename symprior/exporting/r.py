"""A program in R. An innermost loop is one vectorised call, and any other runs through sapply."""

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.exporting.printer import Printer, wrapped
from symprior.exporting.program import Assignment, Choice, Element, Loop

_PICK = "function(test, a, b) ifelse(rep_len(test, max(lengths(list(test, a, b)))), a, b)"


class R(Printer):
    def source(self) -> list[str]:
        program = self.program
        self._vector: Loop | None = None  # the loop whose index stands for all its values
        self._recycles = False
        scalars = [str(slot.symbol) for slot in program.arguments if not slot.shape]
        formulas = sp.Tuple(program.value, *program.tests, *(p.value for p in program.parts))
        self._is_pointwise = program.has_matrices or formulas.has(Loop)
        given = [line for each in program.given for line in self._assign(each, "  ")]
        body = self._at_a_point() if self._is_pointwise else self._at_each_point()
        if self._recycles:
            given += wrapped(f"{self.unused('pick')} <- {_PICK}", "  ")
        head = f"function({', '.join(str(slot.symbol) for slot in program.arguments)}) {{"
        end = ["}"]
        if self._is_pointwise and not program.has_matrices:
            names = ", ".join(f'"{name}"' for name in scalars)
            head, end = f"Vectorize({head}", wrapped(f"}}, c({names}))", "")
        start = wrapped(f"log_{program.name} <- {head}", "")
        routines = [line for lines in self.routines() for line in (*lines, "")]
        return [*routines, *self.comment(), *start, *given, *body, *end]

    @property
    def prefix(self) -> str:
        return "."

    def usage(self) -> str:
        names = ", ".join(str(slot.symbol) for slot in self.program.arguments)
        how = "It takes one point" if self.program.has_matrices else "Single numbers may be vectors"
        return f"{how}: log_{self.program.name}({names})"

    def _at_a_point(self) -> list[str]:
        program = self.program
        lines = []
        if program.tests:
            lines += wrapped(f"if (!({self.joined(program.tests, '&&')})) return(-Inf)", "  ")
        lines += [line for each in program.parts for line in self._assign(each, "  ")]
        return lines + wrapped(self.bare(program.value), "  ")

    def _at_each_point(self) -> list[str]:
        """Outside the ranges R warns of each NaN, although none is kept."""
        program = self.program
        if not program.tests:
            return self._at_a_point()
        inside, value = self.unused("inside"), self.unused("value")
        lines = wrapped(f"{inside} <- {self.joined(program.tests, '&')}", "  ")
        lines.append(f"  {value} <- suppressWarnings({{")
        lines += [line for each in program.parts for line in self._assign(each, "    ")]
        lines += [*wrapped(self.bare(program.value), "    "), "  })"]
        held = {slot.symbol for slot in program.arguments}
        choose = self._chooser(held <= sp.Tuple(*program.tests).free_symbols)
        return [*lines, f"  {choose}({inside}, {value}, -Inf)"]

    def _chooser(self, is_long_enough: bool) -> str:
        """ifelse gives only as many values as its test has."""
        self._recycles |= not is_long_enough
        return "ifelse" if is_long_enough else self.unused("pick")

    def _assign(self, each: Assignment, indent: str) -> list[str]:
        value = each.value
        if not isinstance(value, np.ndarray):
            return wrapped(f"{each.slot.symbol} <- {self.bare(value)}", indent)
        numbers = self.numbers(value.ravel(order="F"), "c(", ")")
        if value.ndim > 1:
            numbers = f"array({numbers}, {self.numbers(np.array(value.shape), 'c(', ')')})"
        return wrapped(f"{each.slot.symbol} <- {numbers}", indent)

    def _print_Choice(self, node: Choice) -> str:
        test, *branches = node.args
        varying = sp.Tuple(*branches).free_symbols
        if self._is_pointwise:
            varying &= {self._vector.index} if self._vector else set()
        choose = self._chooser(varying <= test.free_symbols)
        return f"{choose}({self._print(test)}, {', '.join(map(self.bare, branches))})"

    def _print_Loop(self, node: Loop) -> str:
        outer = self._vector
        self._vector = None if node.body.has(Loop) else node
        values = self.bare(node.body)
        if self._vector is None:
            values = f"sapply(seq_len({self.bare(node.size)}), function({node.index}) {values})"
        self._vector = outer
        return f"({values})" if node.name == "vector" else f"{node.name}({values})"

    def _print_Symbol(self, x: Symbol) -> str:
        if self._vector is not None and x == self._vector.index:
            return f"seq_len({self.bare(self._vector.size)})"
        return str(x.name)

    def _print_Element(self, node: Element) -> str:
        index = None if self._vector is None else self._vector.index
        if node.subscripts == (index,):
            return str(node.array)
        places = ", ".join(self._place(s, index) for s in node.subscripts)
        if sum(index in s.free_symbols for s in node.subscripts) > 1:
            places = f"cbind({', '.join(map(self.bare, node.subscripts))})"
        return f"{node.array}[{places}]"

    def _place(self, subscript: Expr, index: Symbol | None) -> str:
        return "" if subscript == index else self.bare(subscript)
