"""The comment above an exported function: what it is, what is left out, and its arguments."""

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.matrices import DefiniteLetter
from symprior.core.nodes import Aggregate, Largest, Median, Product, Smallest, Total, free
from symprior.core.ranges import Range
from symprior.core.symbols import array_name, is_indexed
from symprior.core.typed_form import typed
from symprior.exporting.program import Density, Input, Slot

_WORDS = {Total: "sum", Product: "prod", Largest: "max", Smallest: "min", Median: "median"}


def comment_for(density: Density, arguments: list[Slot], dropped: Expr) -> list[str]:
    lines = [f"{density.title}.", *density.notes]
    if dropped != 1:
        held = {array_name(x) for x in dropped.atoms(Symbol) if x in free(dropped) or is_indexed(x)}
        pairs = list(zip(density.inputs, arguments, strict=True))[len(density.variables) :]
        names = [str(slot.symbol) for each, slot in pairs if array_name(each.symbol) in held]
        kind = "an integral" if dropped.has(sp.Integral) else "a sum"
        words = f"Its normalising constant is {kind}, and is left out."
        lines.append(
            f"{words} That varies with {', '.join(names)}: keep those fixed." if names else words
        )
    ranges = [
        _described(each, slot, density)
        for each, slot in zip(density.inputs, arguments, strict=True)
    ]
    return [*lines, f"Arguments: {'; '.join(ranges)}."]


def _described(each: Input, slot: Slot, density: Density) -> str:
    x, name = each.symbol, Symbol(slot.symbol.name)
    where: Range = density.domain[x]
    if each.shape:
        sizes = " by ".join(_typed(size) for size in each.shape if size is not None)
        kind = "a vector" if len(each.shape) == 1 else "an array"
        if isinstance(density.letters.get(x), DefiniteLetter):
            kind = "a positive definite matrix"
        return f"{name}, {kind}" + (f" of size {sizes}" if sizes else "")
    if x in density.domain.definitions:
        return f"{name} = {_typed(density.domain.definitions[x])}"
    if where.integer:
        return f"{name} in {_typed(where.lower)}..{_typed(where.upper)}"
    if where.is_line:
        return f"{name} in R"
    below, above = ("<=" if closed else "<" for closed in (where.lower_closed, where.upper_closed))
    if where.upper.is_infinite:
        return f"{name} {below.replace('<', '>')} {_typed(where.lower)}"
    start = "" if where.lower.is_infinite else f"{_typed(where.lower)} {below} "
    return f"{start}{name} {above} {_typed(where.upper)}"


def _typed(expr: Expr) -> str:
    """With a statistic as the notation has it: max(y[i])."""

    def in_words(node: Aggregate) -> Expr:
        word = _WORDS.get(type(node), type(node).__name__.lower())
        return sp.Function(word)(node.body)

    return typed(expr.replace(lambda node: isinstance(node, Aggregate), in_words))
