"""The indices and arrays of a hierarchical model.

Each index runs from 1 to its size. An array has one declared element, such as θ[j]: its range is
that of every other element, and its indices give the array's shape. Any other subscript must stay
within that shape.
"""

from dataclasses import replace

from sympy import Expr, S, Symbol

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import indices_in
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.symbols import Index, Indexed, is_index, is_indexed, stem
from symprior.notation.calls import Need
from symprior.notation.ranges import Ranges, described
from symprior.notation.samples import counts_from_one, range_size
from symprior.notation.texts import Declaration
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree

Declared = dict[Symbol, Symbol]  # every other element → the declared one of its array

_COARSENINGS = ("floor", "ceiling", "sign", "max", "min")


def with_indicators_as_variables(statements: list[Tree]) -> list[Tree]:
    """y = 1(z > 0) says how y is observed, if no other statement uses y."""
    return [_as_variable(tree, statements) for tree in statements]


def _as_variable(tree: Tree, statements: list[Tree]) -> Tree:
    if not tree.is_assignment:
        return tree
    event, *others = [f for f in tree.right.factors if f.value != "1"] or [tree.right]
    is_used = any(tree.left.value in other.names() for other in statements if other is not tree)
    if is_used:
        return tree
    if not others and event.is_condition:
        return tree.made("~", None, tree.left, event.made("call", "Point", event))
    if any(part.kind == "compare" or part.value in _COARSENINGS for part in tree.right.walk()):
        raise tree.error(
            "Nothing uses this, and only one indicator can be observed in this way. Give it a "
            "distribution, as in y[i] ~ Categorical(Phi(-m), Phi(c - m) - Phi(-m), 1 - Phi(c - m))."
        )
    return tree


def declared_elements(declarations: list[Declaration], scope: Scope) -> Declared:
    """An array is declared by its distribution, or else where it first has plain subscripts."""
    if not scope.is_hierarchical:
        return {}
    variables = [x for declaration in declarations for x in declaration.variables]
    elements = [x for x in scope.places if is_indexed(x) and not is_index(x)]
    first: dict[str, Indexed] = {}
    for x in sorted(elements, key=lambda x: (x not in variables, not x.has_plain_subscripts)):
        declared = first.setdefault(x.stem, x)
        if x in variables and x != declared:
            raise scope.places[x].error(f"{x.stem} is given a distribution twice.")
        if len(x.subscripts) != len(declared.subscripts):
            raise scope.places[x].error(f"This has not as many subscripts as {declared}.")
    for x, place in scope.places.items():
        if not is_indexed(x) and x.name in first:
            raise place.error(
                f"{x} has no subscript here, but is an array in {first[x.name]}. Add the "
                "subscript, or give one of them another name."
            )
    return {x: first[x.stem] for x in elements if x != first[x.stem]}


def as_declared(need: Need, declared: Declared) -> Need:
    """What is asked of one element is asked of its whole array."""
    if not declared:
        return need
    return replace(need, value=substitute(need.value, declared))


def range_indices(
    known: Ranges, declarations: list[Declaration], declared: Declared, scope: Scope
) -> None:
    """Note the ranges of the sizes, and of each selector that has none."""
    for x, place in scope.places.items():
        for index in x.indices if is_indexed(x) else ():
            _range_index(index, known, declarations, place)
    for declaration in declarations:
        _require_own_indices(declaration, known)
    for x, array in declared.items():
        for subscript, own in zip(x.subscripts, array.subscripts, strict=True):
            selector = declared.get(subscript, subscript)
            if is_index(own) and subscript in x.selectors and selector not in known.of:
                known.add(selector, known.first(own), scope.places[x])


def _range_index(index: Index, known: Ranges, declarations: list[Declaration], place: Tree) -> None:
    letter = index.stem
    if any(index in declaration.variables for declaration in declarations):
        raise place.error(f"{letter} is an index, so it cannot have a distribution.")
    # As an argument, such as the mean in Normal(k, 1), it also has a range that says nothing.
    ranges = {where for where, _ in known.of.get(index, [])} - {Range(), POSITIVE_REALS}
    if len(ranges) != 1 or not counts_from_one(*ranges):
        raise place.error(f"The index {letter} needs one range from 1, such as '{letter} in 1..n'.")
    known.of[index].sort(key=lambda stated: stated[0] not in ranges)
    size = known.first(index).upper
    if any(size in declaration.variables for declaration in declarations):
        raise place.error(f"{size} is the size of an array, so it cannot have a distribution.")
    range_size(size, known, place)


def _require_own_indices(declaration: Declaration, known: Ranges) -> None:
    """A variable has a value for each value of the indices that its distribution holds."""
    x, *others = declaration.variables
    left = declaration.tree.left
    own = indices_in(x)
    if is_indexed(x) and not x.has_plain_subscripts:
        raise left.error("Before '~', each subscript must be an index, and no two the same.")
    if any(indices_in(other) != own for other in others):
        raise left.error("The variables of a joint density need the same indices.")
    held = [*declaration.symbols, *(known.first(index).upper for index in own)]
    missing = sorted({i.stem for part in held for i in indices_in(part) - own})
    if missing:
        letters = ", ".join([*(i.stem for i in (x.indices if own else ())), *missing])
        raise declaration.tree.error(
            f"This varies with {missing[0]}, so its variable needs that index too: "
            f"{stem(x)}[{letters}] ~ ..."
        )


def require_within_arrays(domain: Domain, scope: Scope) -> None:
    for x, place in scope.places.items():
        if not is_indexed(x) or is_index(x) or x.stem not in domain.arrays:
            continue
        declared = domain.arrays[x.stem]
        for subscript, own in zip(x.subscripts, declared.subscripts, strict=True):
            if own.is_Integer or not counts_from_one(_values_of(own, domain)):
                raise place.error(_without_shape(own, declared))
            if not _stays_within(_values_of(subscript, domain), domain[own], domain):
                raise place.error(_out_of_range(subscript, own, declared, domain))


def _values_of(subscript: Expr, domain: Domain) -> Range:
    if subscript.is_Integer:
        return Range.point(subscript, integer=True)
    return domain[subscript]


def _stays_within(values: Range, allowed: Range, domain: Domain) -> bool:
    if not values.integer or values.lower.is_infinite or values.upper.is_infinite:
        return False
    return domain.nonnegative(values.lower - S.One) and domain.nonnegative(
        allowed.upper - values.upper
    )


def _without_shape(subscript: Expr, array: Indexed) -> str:
    if subscript.is_Integer:
        return f"An index must be a letter. For one value, write {array.stem}_{subscript}."
    return f"A subscript needs a range from 1, such as '{subscript} in 1..J'."


def _out_of_range(subscript: Expr, own: Expr, array: Indexed, domain: Domain) -> str:
    cause = f"This index may be out of range: {array} has {described(own, domain[own])}"
    if subscript.is_Integer:
        return f"{cause}."
    return f"{cause}, but {described(subscript, domain[subscript])}."
