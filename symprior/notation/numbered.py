"""Names such as x_1 and X1, which beside a random array may mean one of its elements."""

import re
from collections.abc import Collection, Sequence

from sympy import Expr, Integer, Symbol

from symprior.core.model import Factor, Model
from symprior.core.nodes import free
from symprior.core.symbols import is_indexed, stem, symbol
from symprior.syntax.formulas import Scope

_NUMBER = re.compile(r"_?([1-9][0-9]*)|\[([1-9][0-9]*)\]")  # no index is ever 0
_INDEX_LETTERS = "ijk"


def element_named(name: str, model: Model) -> tuple[Symbol, Expr] | None:
    """The array, and the place in it: a number, the array's size, or a letter such as j."""
    for x in filter(is_indexed, model.variables):
        if len(x.subscripts) > 1 or not name.startswith(x.stem):
            continue
        ending = name.removeprefix(x.stem)
        if number := _NUMBER.fullmatch(ending):
            return x, Integer(number[1] or number[2])
        for place in (model.domain[x.indices[0]].upper, *map(symbol, _INDEX_LETTERS)):
            if ending == f"_{place}":
                return x, place
    return None


def require_no_hidden_element(
    models: Sequence[Model], stated: Collection[str], scope: Scope
) -> None:
    """Taken for a constant, it would be independent of its own array. A name is the user's own if
    a statement is about it, or if the array's distribution rests on it."""
    variables = [x for model in models for x in model.variables]
    for name, place in scope.places.items():
        is_own = name in variables or name.name in (*stated, *scope.spelling.squares.values())
        if scope.is_hierarchical and not is_own:
            _require_no_mean(name, models, scope)
        elements = [each for model in models if (each := element_named(name.name, model))]
        if is_own or is_indexed(name) or not elements:
            continue
        x, number = elements[0]
        if name in _ancestors(x, models):
            continue
        can_be_written = scope.is_hierarchical and number.is_Integer
        hint = f"Write {stem(x)}[{number}] for that. " if can_be_written else ""
        raise place.error(
            f"{name} may mean an element of {x}. {hint}For a constant, rename it, or give it a "
            f"range, as in '{name} in R'."
        )


def _require_no_mean(name: Symbol, models: Sequence[Model], scope: Scope) -> None:
    for x in (x for model in models for x in model.variables if is_indexed(x)):
        if name.name in (f"{x.stem}bar", f"{x.stem}_bar") and name not in _ancestors(x, models):
            raise scope.places[name].error(
                f"{name} may mean the mean of {x}, but no variable can depend on a sum over random "
                f"elements. For a constant, rename it, or give it a range, as in '{name} in R'."
            )


def _ancestors(x: Symbol, models: Sequence[Model]) -> set[Symbol]:
    """All that its distribution rests on."""
    owners: dict[str, tuple[Factor, Model]] = {
        stem(y): (factor, model)
        for model in models
        for factor in model.factors
        for y in factor.variables
    }
    reached = [x]
    for y in reached:
        if stem(y) in owners:
            factor, model = owners[stem(y)]
            ends = (end for z in factor.variables for end in model.domain[z].symbols)
            reached += {*free(factor.density), *ends}.difference(reached)
    return set(reached)
