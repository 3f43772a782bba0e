"""Symbols that were given no range: those that are real by default, and the error for the rest."""

from collections.abc import Collection, Sequence

from sympy import Symbol

from symprior.core.errors import NotationError
from symprior.notation.formulas import Scope, unknown_name
from symprior.printing.names import Name

_IMAGINARY = ("i", "I")


def real_by_default(x: Symbol, scope: Scope) -> bool:
    """A letter is, unless it only ever stands as f does in f(x), or may be the imaginary unit."""
    return Name.of(x.name).is_letter and x in scope.unapplied and x.name not in _IMAGINARY


def require_ranges(
    used: Collection[Symbol], ranged: Collection[Symbol], scope: Scope, own: Sequence[Symbol] = ()
) -> None:
    """Name every symbol that has no range. `own` are variables, which need a support."""
    missing = [x for x in scope.places if x in used and x not in ranged]
    for x in missing:
        is_word = len(x.name) > 2 and not Name.of(x.name).is_letter
        if is_word and x not in (*scope.unapplied, *own) and not _as_product(x.name, ranged):
            raise unknown_name(scope.places[x], x.name)
    if missing:
        raise _no_range(missing, ranged, scope, own)


def _no_range(
    missing: list[Symbol], ranged: Collection[Symbol], scope: Scope, own: Sequence[Symbol]
) -> NotationError:
    *others, last = [x.name for x in missing]
    said = f"{', '.join(others)} and {last} have" if others else f"{last} has"
    hints = []
    for x in [x for x in missing if x in own][:1]:
        hints.append(f"A typed density needs its support, such as '{x} > 0' or '{x} in R'.")
    for x in (x for x in missing if x not in own):
        if (factors := _as_product(x.name, ranged))[1:]:
            hints.append(f"If {x} is a product, write '{' '.join(factors)}'.")
        elif x not in scope.unapplied:
            hints.append(f"There is no function {x}, so {x}(...) can only be a product.")
    if symbols := [x for x in missing if x not in own]:
        hints.append(f"Give a symbol its range as '{symbols[0]} > 0' or '{symbols[0]} in R'.")
    return scope.places[missing[0]].error(f"{said} no range. {' '.join(hints)}")


def _as_product(name: str, ranged: Collection[Symbol]) -> list[str]:
    known = sorted({x.name for x in ranged} | {"pi", "e"})
    found: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for word in known:
            if start in found and name.startswith(word, start):
                found.setdefault(start + len(word), [*found[start], word])
    return found.get(len(name), [])
