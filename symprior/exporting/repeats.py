"""Gives a name to each part of a program that is repeated or long, and puts the parts in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from graphlib import TopologicalSorter

from sympy import Basic, Expr, Symbol

from symprior.exporting.program import ArrayCall, Assignment, Call, Choice, Loop, Slot
from symprior.exporting.scope import Scope

_SHORT = 4  # nodes, up to which arithmetic is repeated sooner than named
_LONG = 24  # from which the argument of a function gets a line of its own
_STANDS_ALONE = ("trigamma", "digamma", "erf", "sign")  # some are long


def with_names(value: Expr, scope: Scope) -> tuple[Expr, list[Assignment]]:
    parts = list(scope.parts.values())
    arrays = {s.symbol for s in (*scope.slots.values(), *(p.slot for p in parts)) if s.shape}
    while chosen := _next_to_name([value, *(part.value for part in parts)], arrays):
        name = scope.fresh(_name_for(chosen))
        parts = [replace(part, value=part.value.xreplace({chosen: name})) for part in parts]
        parts.append(Assignment(Slot(name), chosen))
        value = value.xreplace({chosen: name})
    return value, _in_order(parts, value)


def _next_to_name(wholes: list[Expr], arrays: set[Symbol]) -> Expr | None:
    """Only what is worked out in any case, as a branch that is not taken may have no value."""
    counts = Counter(node for whole in wholes for node in _nodes(whole))
    for whole in wholes:
        for node, parent in _unconditional(whole, None, frozenset()):
            if node in wholes or not _is_scalar(node, arrays) or not node.free_symbols:
                continue
            size = sum(1 for _ in _nodes(node))
            is_repeated = counts[node] > 1 and (isinstance(node, Call | Loop) or size > _SHORT + 1)
            is_long = (size > _LONG and isinstance(parent, Call)) or isinstance(node, Choice)
            if is_repeated or is_long or (isinstance(node, Call) and node.name in _STANDS_ALONE):
                return node
    return None


def _nodes(node: Basic) -> Iterator[Basic]:
    if isinstance(node, Expr):
        yield node
    for part in node.args:
        yield from _nodes(part)


def _unconditional(
    node: Basic, parent: Basic | None, running: frozenset[Symbol]
) -> Iterator[tuple[Expr, Basic | None]]:
    """Outer ones first. Those that vary within a loop are left out."""
    if isinstance(node, Expr) and node.args and node.free_symbols.isdisjoint(running):
        yield node, parent
    if isinstance(node, Loop):
        running |= {node.index}
    for part in node.args[:1] if isinstance(node, Choice) else node.args:
        yield from _unconditional(part, node, running)
    if isinstance(node, Choice):
        first, second = (_unconditional(branch, node, running) for branch in node.args[1:])
        shared = {part for part, _ in second}
        yield from (pair for pair in first if pair[0] in shared)


def _is_scalar(node: Expr, arrays: set[Symbol]) -> bool:
    if node.is_Add or node.is_Mul:
        return all(_is_scalar(part, arrays) for part in node.args)
    if isinstance(node, Call) and node.name == "length":
        return False  # it is a whole number, and short
    is_vector = isinstance(node, Loop) and node.name == "vector"
    return not (is_vector or isinstance(node, ArrayCall) or node in arrays)


def _name_for(node: Expr) -> str:
    if not isinstance(node, Call):
        return "u"
    symbols = sorted(map(str, node.free_symbols))
    return "_".join([node.name, *symbols]) if len(symbols) < 3 else f"{node.name}_term"


def _in_order(parts: list[Assignment], value: Expr) -> list[Assignment]:
    """Each after those that it needs, and none that is not needed."""
    by_name = {part.slot.symbol: part for part in parts}

    def needs(expr: Expr) -> list[Symbol]:
        return [name for name in by_name if name in expr.free_symbols]

    graph = {name: needs(part.value) for name, part in by_name.items()}
    needed, waiting = set(), needs(value)
    while waiting:
        needed.add(name := waiting.pop())
        waiting += graph[name]
    return [by_name[name] for name in TopologicalSorter(graph).static_order() if name in needed]
