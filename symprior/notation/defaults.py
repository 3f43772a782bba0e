"""Symbols that were given no range: those that have one by default, and the error for the rest."""

from collections.abc import Collection, Sequence

from sympy import S, Symbol

from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.typed_form import typed
from symprior.notation.ranges import Ranges
from symprior.notation.texts import Declaration
from symprior.printing.names import Name
from symprior.syntax.formulas import Scope, unknown_name

POSITIVE_COUNTS = Range(S.One, integer=True)
_IMAGINARY = ("i", "I")


def real_by_default(x: Symbol, scope: Scope) -> bool:
    """A letter is, unless it only ever stands as f does in f(x), or may be the imaginary unit."""
    return Name.of(x.name).is_letter and x in scope.unapplied and x.name not in _IMAGINARY


def hint_on_reals(reals: list[Symbol]) -> str:
    """What to add to an error that the default may have caused."""
    if not reals:
        return ""
    return f" With no range, {typed(reals)[1:-1]} can be any real number."


def range_by_default(
    known: Ranges, used: Collection[Symbol], declarations: list[Declaration], scope: Scope
) -> list[Symbol]:
    """Range what has no range yet, or say all that cannot be. Return those made real."""
    variables = [x for declaration in declarations for x in declaration.variables]
    in_ends = known.symbols_in_ends()
    _range_ends(known, variables)
    # A density that is only an unknown letter is more likely to be a family, such as t_3.
    doubtful = set(variables)
    for declaration in declarations:
        for x in declaration.variables:
            if declaration.is_flat or _is_flat_in(x, declarations):
                known.add_if_new(x, Range())
        if free(declaration.formula).isdisjoint(declaration.variables):
            doubtful |= free(declaration.formula) - in_ends
    unranged = [x for x in scope.places if x in used and x not in known.of]
    reals = [x for x in unranged if x not in doubtful and real_by_default(x, scope)]
    for x in reals:
        known.add(x, Range())
    require_ranges(used, known.of, scope, variables)
    return reals


def _is_flat_in(x: Symbol, declarations: list[Declaration]) -> bool:
    """Whether it is a family's argument, and no typed density holds it: the b of (b, s) ~ 1/s."""
    is_argument = any(x in each.symbols for each in declarations if each.call)
    return is_argument and not any(x in free(each.formula) for each in declarations)


def _range_ends(known: Ranges, variables: list[Symbol]) -> None:
    """The n of 0..n counts from 1. Other ends of whole numbers are whole, and of intervals real."""
    for stated in list(known.of.values()):
        integer = any(where.integer for where, _ in stated)
        for where, tree in stated:
            is_bounded = not (where.lower.is_infinite or where.upper.is_infinite)
            for end in (where.lower, where.upper):
                if not end.is_Symbol or end in known.of:
                    continue
                if integer and end == where.upper and end not in variables:
                    known.add(end, POSITIVE_COUNTS, tree)
                elif integer or is_bounded:
                    known.add(end, Range(integer=integer), tree)


def require_ranges(
    used: Collection[Symbol],
    ranged: Collection[Symbol],
    scope: Scope,
    variables: Sequence[Symbol] = (),
) -> None:
    """Name every symbol that has no range. For the `variables`, that is their support."""
    missing = [x for x in scope.places if x in used and x not in ranged]
    for x in missing:
        is_word = len(x.name) > 2 and not Name.of(x.name).is_letter
        is_only_applied = x not in scope.unapplied and x not in variables
        if is_word and is_only_applied and not _as_product(x.name, ranged):
            raise unknown_name(scope.places[x], x.name)
    if missing:
        raise _no_range(missing, ranged, scope, variables)


def _no_range(
    missing: list[Symbol], ranged: Collection[Symbol], scope: Scope, variables: Sequence[Symbol]
) -> NotationError:
    unsupported = [x for x in missing if x in variables]
    symbols = [x for x in missing if x not in variables]
    *others, last = [x.name for x in missing]
    if others:
        sentences = [f"{', '.join(others)} and {last} have no range."]
    else:
        sentences = [f"{last} has no range."]
    if unsupported:
        x = unsupported[0]
        sentences.append(f"A typed density needs its support, such as '{x} > 0' or '{x} in R'.")
    for x in symbols:
        factors = _as_product(x.name, ranged)
        if len(factors) > 1:
            sentences.append(f"If {x} is a product, write '{' '.join(factors)}'.")
        elif x not in scope.unapplied:
            sentences.append(f"There is no function {x}, so {x}(...) can only be a product.")
    if symbols:
        x = symbols[0]
        sentences.append(f"Give a symbol its range as '{x} > 0' or '{x} in R'.")
    return scope.places[missing[0]].error(" ".join(sentences))


def _as_product(name: str, ranged: Collection[Symbol]) -> list[str]:
    """Known names that spell this one in a row, if there are any."""
    known = sorted({x.name for x in ranged} | {"pi", "e"})
    up_to: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for word in known:
            if start in up_to and name.startswith(word, start):
                up_to.setdefault(start + len(word), [*up_to[start], word])
    return up_to.get(len(name), [])
