"""A program for NumPy, or for PyTensor, which follows it.

Each open loop has one of the last axes, the innermost loop the very last. So an argument may be an
array of any shape, and within a loop it gets a further axis.
"""

from itertools import accumulate

import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.exporting.printer import Printer, wrapped
from symprior.exporting.program import Assignment, Call, Choice, Element, Kind, Loop, Slot, call

_IMPORTS = {
    "np.": "import numpy as np",
    "pt.": "import pytensor.tensor as pt",
    "special.": "from scipy import special",
}
_INDENT = "    "


class Python(Printer):
    power_sign = " ** "
    module = "np"

    def source(self) -> list[str]:
        program = self.program
        self._open: list[Loop] = []
        self._fixed = {each.slot.symbol for each in program.given}  # the same at every point
        body = [self._converted(slot) for slot in program.arguments]
        body = [_INDENT + line for line in body]
        body += [line for each in program.given for line in self._assign(each)]
        body += self._tested()
        names = ", ".join(str(slot.symbol) for slot in program.arguments)
        head = [*self._decorators(), *wrapped(f"def log_{program.name}({names}):", "")]
        routines = [line for lines in self.routines() for line in (*lines, "", "")]
        text = "\n".join([*routines, *head, *body])
        imports = [line for prefix, line in _IMPORTS.items() if prefix in text]
        return [*imports, "", "", *routines, *self.comment(), *head, *body]

    @property
    def prefix(self) -> str:
        return "_"

    def usage(self) -> str:
        names = ", ".join(str(slot.symbol) for slot in self.program.arguments)
        how = "It takes one point" if self.program.has_matrices else "Single numbers may be arrays"
        return f"{how}: log_{self.program.name}({names})"

    def _decorators(self) -> list[str]:
        return ['@np.errstate(all="ignore")']

    def _converted(self, slot: Slot) -> str:
        """Whole numbers would overflow. A size that is not whole becomes 0, which is refused."""
        x = slot.symbol
        if slot.kind is Kind.INDEX and not slot.shape:
            return f"{x} = np.where(np.mod({x}, 1) == 0, {x}, 0).astype(int)"
        kind = "int" if slot.kind is Kind.INDEX else "float"
        return f"{slot.symbol} = np.asarray({slot.symbol}, dtype={kind})"

    def _tested(self) -> list[str]:
        if not self.program.has_matrices:
            return self._chosen()
        tests = self.program.tests
        lines = []
        if tests:
            lines = wrapped(f"if not ({' and '.join(map(super().clause, tests))}):", _INDENT)
            lines.append(f"{_INDENT * 2}return -np.inf")
        return [*lines, *self._parts(), *self._statement("return", self.bare(self.program.value))]

    def _chosen(self) -> list[str]:
        program = self.program
        if not program.tests:
            return [*self._parts(), *self._statement("return", self.bare(program.value))]
        inside, value = self.unused("inside"), self.unused("value")
        lines = self._statement(f"{inside} =", self.joined(program.tests, "&"))
        lines += [*self._parts(), *self._statement(f"{value} =", self.bare(program.value))]
        return [*lines, f"{_INDENT}return {self._kept(inside, value)}"]

    def _kept(self, inside: str, value: str) -> str:
        return f"np.where({inside}, {value}, -np.inf)[()]"

    def _parts(self) -> list[str]:
        return [line for each in self.program.parts for line in self._assign(each)]

    def _assign(self, each: Assignment) -> list[str]:
        value = each.value
        if isinstance(value, np.ndarray):
            return self._statement(f"{each.slot.symbol} =", self._array(value))
        if value.free_symbols <= self._fixed:
            self._fixed.add(each.slot.symbol)
        return self._statement(f"{each.slot.symbol} =", self._typed(value, each.slot))

    def _typed(self, value: Expr, slot: Slot) -> str:
        return self.bare(value)

    def _array(self, values: np.ndarray) -> str:
        return f"np.array({self.numbers(values, '[', ']')})"

    def _statement(self, start: str, value: str) -> list[str]:
        lines = wrapped(f"{start} {value}", _INDENT)
        are_open = [line.count("(") > line.count(")") for line in accumulate(lines[:-1])]
        return lines if all(are_open) else wrapped(f"{start} ({value})", _INDENT)

    def clause(self, test: Basic) -> str:
        return f"({self._print(test)})"

    def _print_Choice(self, node: Choice) -> str:
        return f"{self.module}.where({', '.join(map(self.bare, node.args))})"

    def _print_Loop(self, node: Loop) -> str:
        self._open.append(node)
        body = self.bare(node.body)
        self._open.pop()
        return (
            f"({body})" if node.name == "vector" else f"{self.module}.{node.name}({body}, axis=-1)"
        )

    def _print_Symbol(self, x: Symbol) -> str:
        indices = [each.index for each in self._open]
        if x in indices:
            size = self._outside(self._open[indices.index(x)].size + 1)
            return self._widened(f"{self.module}.arange(1.0, {size})", indices[::-1].index(x))
        is_single = self.program.has_matrices or x in self._fixed or self.slots[x].shape
        return str(x.name) if is_single else self._widened(x.name, len(indices))

    def _outside(self, expr: Expr) -> str:
        """As it is printed where no loop is open."""
        loops, self._open = self._open, []
        text = self.bare(expr)
        self._open = loops
        return text

    def _widened(self, text: str, axes: int) -> str:
        return f"{text}[...{', None' * axes}]" if axes else text

    def _print_Element(self, node: Element) -> str:
        indices = tuple(each.index for each in self._open)
        count = len(node.subscripts)
        for start in range(len(indices) - count + 1):
            if indices[start : start + count] == node.subscripts:
                return self._widened(node.array.name, len(indices) - start - count)
        return f"{node.array}[{', '.join(map(self._place, node.subscripts))}]"

    def _place(self, subscript: Expr) -> str:
        indices = [each.index for each in self._open]
        if subscript not in indices:
            return self.bare(subscript - 1)
        size = self._outside(self._open[indices.index(subscript)].size)
        return self._widened(f"{self.module}.arange({size})", indices[::-1].index(subscript))


class PyMC(Python):
    module = "pt"

    def usage(self) -> str:
        program = self.program
        names = ", ".join(str(slot.symbol) for slot in program.arguments)
        if program.with_masses:
            return self.without_a_sampler(f"For its value: log_{program.name}({names})")
        lines = [f"  {slot.symbol} = {_flat(slot, *ends)}" for slot, *ends in program.variables]
        potential = f'  pm.Potential("{program.name}", log_{program.name}({names}))'
        is_plain = all(len(s.shape) < 2 and s.kind is Kind.REAL for s, _, _ in program.variables)
        return "\n".join(["In a model:", *(lines if is_plain else []), potential])

    def _decorators(self) -> list[str]:
        return []

    def _converted(self, slot: Slot) -> str:
        x = slot.symbol
        if slot.kind is Kind.INDEX and not slot.shape:
            return f'{x} = pt.where(pt.eq(pt.mod({x}, 1), 0), {x}, 0).astype("int64")'
        kind = "int64" if slot.kind is Kind.INDEX else "float64"
        return f'{slot.symbol} = pt.as_tensor({slot.symbol}).astype("{kind}")'

    def _tested(self) -> list[str]:
        return self._chosen()

    def _kept(self, inside: str, value: str) -> str:
        return f"pt.where({inside}, {value}, -np.inf)"

    def _typed(self, value: Expr, slot: Slot) -> str:
        """PyTensor would take a plain number for a float of 32 bits."""
        if value.free_symbols or slot.kind is Kind.INDEX:
            return self.bare(value)
        return f'pt.constant({self.bare(value)}, dtype="float64")'

    def _array(self, values: np.ndarray) -> str:
        return f"pt.as_tensor({super()._array(values)})"

    def _print_Call(self, node: Call) -> str:
        if self.language.spellings[node.name].startswith("own_"):
            # Arithmetic on a plain number would be done in 32 bits.
            exact = (x if x.free_symbols else call("float", x) for x in node.arguments)
            node = call(node.name, *exact)
        text = super()._print_Call(node)
        is_number = not node.free_symbols and node.name in ("log", "sqrt")
        return text.replace("pt.", "np.") if is_number else text

    def _print_Relational(self, test: sp.Rel) -> str:
        if isinstance(test, sp.Eq | sp.Ne):
            name = "eq" if isinstance(test, sp.Eq) else "neq"
            return f"pt.{name}({self.bare(test.lhs)}, {self.bare(test.rhs)})"
        return super()._print_Relational(test)


def _flat(slot: Slot, lower: Expr, upper: Expr) -> str:
    """A variable of PyMC with this range, whose own density is constant."""
    name = f'"{slot.symbol}"'
    if slot.shape and lower == 0 and upper == 1:
        return f"pm.Dirichlet({name}, np.ones({slot.shape[0]}))"
    shape = f", shape={slot.shape[0]}" if slot.shape else ""
    if lower.is_Rational and upper.is_Rational:
        return f"pm.Uniform({name}, {lower}, {upper}{shape})"
    if lower.is_Rational and upper.is_infinite:
        return f"{lower} + " * (lower != 0) + f"pm.HalfFlat({name}{shape})"
    return f"pm.Flat({name}{shape})"
