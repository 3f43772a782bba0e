"""A program in Stan. Loops are statements, and whole numbers must not be divided as such."""

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.exporting.printer import Printer, wrapped
from symprior.exporting.program import Assignment, Call, Choice, Element, Kind, Loop, Slot, call

_STARTS = {"sum": "0", "max": "negative_infinity()", "min": "positive_infinity()"}
_WHOLE_VALUED = ("length", "rows", "columns", "abs")


class Stan(Printer):
    comment_mark = "//"
    conjunction, disjunction = "&&", "||"

    def source(self) -> list[str]:
        program = self.program
        self._lines: list[str] = []
        self._indent = "    "
        self._totals = 0
        for each in program.given:
            self._assign(each)
        whole = [slot for slot in program.arguments if slot.kind is not Kind.REAL]
        tests = [t for t in program.tests if not any(_floors(t, slot) for slot in whole)]
        if tests:
            self._write(f"if (!({self.joined(tests, '&&')})) {{")
            self._lines += ["      return negative_infinity();", "    }"]
        for each in program.parts:
            self._assign(each)
        self._write(f"return {self.bare(program.value)};")
        arguments = ", ".join(f"{_type(slot)} {slot.symbol}" for slot in program.arguments)
        head = wrapped(f"real {self._name}({arguments}) {{", "  ")
        routines = [f"  {line}".rstrip() for lines in self.routines() for line in (*lines, "")]
        return ["functions {", *routines, *self.comment("  "), *head, *self._lines, "  }", "}"]

    @property
    def _name(self) -> str:
        is_mass = self.program.arguments[0].kind is not Kind.REAL
        return f"{self.program.name}_{'lpmf' if is_mass else 'lpdf'}"

    @property
    def prefix(self) -> str:
        return f"{self.program.name}_"

    def usage(self) -> str:
        first, *others = (str(slot.symbol) for slot in self.program.arguments)
        given = f" {', '.join(others)}" if others else ""
        if self.program.with_masses:
            return self.without_a_sampler(f"For its value: {self._name}({first} |{given})")
        return f"In the model block: target += {self._name}({first} |{given});"

    def _write(self, line: str) -> None:
        self._lines += wrapped(line, self._indent)

    def _assign(self, each: Assignment) -> None:
        slot, value = each.slot, each.value
        if isinstance(value, Loop):
            self._loop(value, str(slot.symbol))
        elif isinstance(value, np.ndarray):
            is_real = slot.kind is Kind.REAL and value.ndim < 3
            numbers = self.numbers(value, *("[]" if is_real else "{}"))
            mark = "'" if is_real and value.ndim == 1 else ""
            self._write(
                f"{_type(slot, list(map(str, value.shape)))} {slot.symbol} = {numbers}{mark};"
            )
        else:
            sizes = [self.bare(size) for size in slot.shape]
            self._write(f"{_type(slot, sizes)} {slot.symbol} = {self.bare(value)};")

    def _loop(self, node: Loop, name: str) -> None:
        size, index = self.bare(node.size), node.index
        is_vector = node.name == "vector"
        self._write(
            f"vector[{size}] {name};" if is_vector else f"real {name} = {_STARTS[node.name]};"
        )
        self._write(f"for ({index} in 1:{size}) {{")
        self._indent += "  "
        self.slots[index] = Slot(index, Kind.INDEX)
        body = self.bare(node.body)
        if is_vector:
            self._write(f"{name}[{index}] = {body};")
        elif node.name == "sum":
            self._write(f"{name} += {body};")
        else:
            self._write(f"{name} = f{node.name}({name}, {body});")
        self._indent = self._indent[:-2]
        self._write("}")

    def _print_Loop(self, node: Loop) -> str:
        self._totals += 1
        name = self.unused(f"over_{node.index}{self._totals}")
        self._loop(node, name)
        return name

    def _print_Element(self, node: Element) -> str:
        return f"{node.array}[{', '.join(map(self.bare, node.subscripts))}]"

    def _print_Choice(self, node: Choice) -> str:
        test, value, otherwise = node.args
        return f"({self._print(test)} ? {self.bare(value)} : {self.bare(otherwise)})"

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        """Stan would round a quotient of whole numbers, and let their product overflow."""
        leading = above[:2] if len(above) > 1 else [*above, *below]
        is_halved = len(above) == len(below) == 1 and below[0].is_Integer
        if is_halved:
            return super().quotient(
                above, [sp.Float(below[0])] if self._is_whole(above[0]) else below
            )
        if all(map(self._is_whole, leading)) and len([*above, *below]) + (not above) > 1:
            is_number = bool(above) and above[0].is_Number
            above = [sp.Float(above[0]), *above[1:]] if is_number else [sp.Float(1), *above]
        return super().quotient(above, below)

    def _is_whole(self, expr: Expr) -> bool:
        if expr.is_Add or expr.is_Mul:
            return all(map(self._is_whole, expr.args))
        if isinstance(expr, Choice):
            return all(map(self._is_whole, expr.args[1:]))
        if isinstance(expr, Call):
            return expr.name in _WHOLE_VALUED
        slot = self.slots.get(expr.array if isinstance(expr, Element) else expr)
        return bool(expr.is_Integer) or (slot is not None and slot.kind is not Kind.REAL)


def _floors(test: sp.Basic, slot: Slot) -> bool:
    """Whether it asks a whole number to be whole."""
    if slot.shape:
        return any(c.name == "floor" and c.has(slot.symbol) for c in test.atoms(Call))
    return bool(test.args == (slot.symbol, call("floor", slot.symbol)))


def _type(slot: Slot, sizes: list[str] | None = None) -> str:
    """Without sizes, as an argument has it."""
    axes = len(slot.shape)
    entry = "real" if slot.kind is Kind.REAL else "int"
    if not axes:
        return entry
    if entry == "real" and axes < 3:
        return ("vector", "matrix")[axes - 1] + (f"[{', '.join(sizes)}]" if sizes else "")
    return f"array[{', '.join(sizes) if sizes else ',' * (axes - 1)}] {entry}"
