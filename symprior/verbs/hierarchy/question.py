"""Reads what is asked of a hierarchy: 'θ[j]', 'τ | y' or 'μ | τ = 5, y', and the data."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.core.symbols import Index, is_index, is_indexed, stem
from symprior.core.typed_form import typed
from symprior.data.meaning.arrays import Known, keywords_of, symbol_meant
from symprior.data.reading import sources
from symprior.data.reading.assignments import has_rows, read_with_rows
from symprior.data.reading.names import meant
from symprior.syntax.formulas import Scope
from symprior.syntax.spelling import square_name, symbol_spelt
from symprior.syntax.statements import parse_model
from symprior.syntax.subscripts import taken_apart
from symprior.syntax.trees import Tree
from symprior.verbs.common.questions import sides_of_the_bar
from symprior.verbs.hierarchy.models import Hierarchy

_OTHER_ELEMENTS = re.compile(r"_?[\[{(]\s*[-−]\s*[A-Za-z]\s*[\]})]")  # as in z[-i]


@record
class Question:
    targets: tuple[Symbol, ...]  # as declared, so θ[j] for one j
    given: tuple[Symbol, ...] | None  # an array, or its element; None for all the rest
    known: Known

    @property
    def fixed(self) -> tuple[Index, ...]:
        """The indices of the targets."""
        return tuple(dict.fromkeys(i for x in self.targets if is_indexed(x) for i in x.indices))


def read_question(text: Any, hierarchy: Hierarchy, data: Any) -> Question:
    asked, after = sides_of_the_bar(text)
    known = known_of(data, hierarchy)
    targets = variables_named(asked, hierarchy)
    for x in targets:
        if not is_indexed(x) and x in known.numbers:
            raise NotationError(f"{x} is asked for, but the data give it a value.")
    if after is None:
        return Question(targets, None, known)
    given, values = _given(after, targets, hierarchy, known)
    return Question(targets, given, known.with_values(values))


def variables_named(names: Any, hierarchy: Hierarchy) -> tuple[Symbol, ...]:
    """Each by its stem or by its declared element, in a text or in a list."""
    if isinstance(names, list | tuple):
        names = ", ".join(map(str, names))
    trees = _items(str(names), hierarchy)
    variables = tuple(_variable(tree, hierarchy) for tree in _without_implied(trees, hierarchy))
    if not variables or len(set(variables)) < len(variables):
        raise NotationError(f"Name each variable once. {_offer(hierarchy)}")
    return variables


def _without_implied(trees: list[Tree], hierarchy: Hierarchy) -> list[Tree]:
    """Beside w1 and w2, w3 = 1 - w1 - w2 says nothing more."""
    named = {tree.value for tree in trees}
    formulas = hierarchy.formulas.items()
    implied = {name for name, formula in formulas if {x.name for x in free(formula)} <= named}
    return [tree for tree in trees if tree.value not in implied]


def _items(text: str, hierarchy: Hierarchy) -> list[Tree]:
    scope = Scope.of(hierarchy.model.domain, hierarchy.model.conventions)
    scope.spelling.selectors = set(hierarchy.model.domain.arrays)
    # A comma within brackets parts subscripts, or the names of a tuple.
    trees = parse_model(re.sub(r"\s+and\s+|,(?![^\[({]*[\])}])", "; ", text))
    return [scope.spelling(item) for tree in trees for item in tree.items]


def _symbol(tree: Tree, hierarchy: Hierarchy) -> Symbol:
    name = square_name(tree.squared_name) if tree.squared_name else tree.value
    if tree.kind != "name" and not tree.squared_name:
        raise tree.error(f"The name of a variable is expected here. {_offer(hierarchy)}")
    names = keywords_of(hierarchy.model.domain)
    spelling, subscripts = taken_apart(name)
    own = meant(spelling, names)
    if own is None and meant(square_name(spelling), hierarchy.variables):
        raise tree.error(f"The variable of the model is {tree}^2.")
    if own is None and name in hierarchy.formulas:
        formula = typed(hierarchy.formulas[name])
        raise tree.error(f"{tree} stands for {formula}, so name the symbols of that instead.")
    if own is None:
        raise tree.error(f"{tree} is not in the model. {_offer(hierarchy)}")
    x = names[own]
    if subscripts and not is_indexed(x):
        raise tree.error(f"{x} has no subscript in the model.")
    if subscripts and symbol_spelt(name).subscripts != x.subscripts:
        raise tree.error(
            f"Write {x}, as the model does. For one element, give {x.indices[0].stem} a value in "
            "the data, or afterwards."
        )
    return x


def _variable(tree: Tree, hierarchy: Hierarchy) -> Symbol:
    x = _symbol(tree, hierarchy)
    if not hierarchy.is_random(x):
        raise tree.error(f"{stem(x)} has no distribution in the model. {_offer(hierarchy)}")
    return x


def _offer(hierarchy: Hierarchy) -> str:
    return f"The variables are: {', '.join(map(str, hierarchy.model.variables))}."


def _given(
    text: str, targets: tuple[Symbol, ...], hierarchy: Hierarchy, known: Known
) -> tuple[tuple[Symbol, ...], dict[Symbol, Expr]]:
    """y[j] is one element if j is an index of the target, and y is the whole array."""
    given: list[Symbol] = []
    values = {}
    for tree in _without_implied(_items(_OTHER_ELEMENTS.sub("", text), hierarchy), hierarchy):
        if tree.value == "data" and "data" not in keywords_of(known.domain):
            given += map(as_a_whole, _require_observed(tree, known, hierarchy))
            continue
        name = tree.left if tree.is_equation else tree
        x = _symbol(name, hierarchy)
        if tree.is_equation:
            values[x] = _number(tree.right)
        is_element = str(name.value).endswith("]")
        if x in targets and (is_element or not is_indexed(x)):
            raise tree.error(f"{x} stands on both sides of the bar.")
        if hierarchy.is_random(x):
            given.append(x if is_element else as_a_whole(x))
    if not given and not text.strip():
        raise NotationError("Nothing stands after the bar. For no variable, use marginal.")
    for x in observed_in(known, hierarchy):
        if x not in targets and {x, as_a_whole(x)}.isdisjoint(given):
            raise NotationError(
                f"The data give {stem(x)}, which is integrated out. Put it after the bar, or "
                "remove it from the data."
            )
    return tuple(given), values


def as_a_whole(x: Symbol) -> Symbol:
    return x.array if is_indexed(x) else x


def _require_observed(tree: Tree, known: Known, hierarchy: Hierarchy) -> list[Symbol]:
    if observed := observed_in(known, hierarchy):
        return observed
    raise tree.error(f"Name the variables that are observed. {_offer(hierarchy)}")


def _number(tree: Tree) -> Expr:
    value = Scope().formula(tree)
    if free(value):
        raise tree.error("A number is expected here.")
    return value


def observed_in(known: Known, hierarchy: Hierarchy) -> list[Symbol]:
    return [x for x in hierarchy.model.variables if x in known.numbers or stem(x) in known.arrays]


def known_of(data: Any, hierarchy: Hierarchy, observed: tuple[Symbol, ...] = ()) -> Known:
    """The sizes that the text fixes, and the data. A bare list is of the one observed variable."""
    domain = hierarchy.model.domain
    known = Known(domain, hierarchy.sizes)
    if data is None:
        return known
    if isinstance(data, str) and has_rows(data):
        data = read_with_rows(data)
    if not isinstance(data, Mapping):
        data = sources.read(data, list(keywords_of(domain)))
    if isinstance(data, np.ndarray):
        return known.with_values({_lone_variable(hierarchy, observed): data})
    return known.with_values(_by_name(data, domain))


def _lone_variable(hierarchy: Hierarchy, observed: tuple[Symbol, ...]) -> Symbol:
    parents = {stem(x) for factor in hierarchy.model.factors for x in hierarchy.parents(factor)}
    x, *others = observed or [x for x in hierarchy.model.variables if stem(x) not in parents]
    if others or not is_indexed(x):
        raise NotationError(f"Name the data, as in {{'{stem(x)}': ...}}.")
    return x


def _by_name(data: Any, domain: Domain) -> dict[Symbol, Any]:
    """A table may have other columns too, but each key of a mapping must be meant."""
    if isinstance(data, Mapping):
        return {symbol_meant(str(name), domain): value for name, value in data.items()}
    names = keywords_of(domain)
    places = {}
    for k, spelling in enumerate(data.names):
        name = meant(spelling, names) if spelling else None
        if name is not None and names[name] in places:
            raise NotationError(f"The data give {name} twice.")
        if name is not None:
            places[names[name]] = k
    if not places:
        raise NotationError(f"The data name no symbol of the model. It has: {', '.join(names)}.")
    values = {}
    for x, k in places.items():
        values[x] = data.single(k)
        is_array = is_indexed(x) and not is_index(x)
        if is_array and not data.is_number(k):
            (values[x],) = data.columns([k])
        elif values[x] is None:
            raise NotationError(_not_one_number(x))
    return values


def _not_one_number(x: Symbol) -> str:
    cause = f"The data have a column {stem(x)}, but in the model that is"
    if is_index(x):
        return f"{cause} an index. Rename the column, and use it as a group index, as in θ[g[i]]."
    return f"{cause} a single number. Give it a subscript, or remove the column."
