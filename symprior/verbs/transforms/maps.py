"""Reads a density, and the equations that give new variables in terms of its own."""

from dataclasses import replace

from sympy import Expr, Symbol

from symprior.calculus.algebra.kinks import without_kinks
from symprior.core.conventions import Conventions
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.symbols import symbol
from symprior.core.typed_form import typed
from symprior.notation.premises import unreal
from symprior.syntax.spelling import square_name
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.grammar import parse_question
from symprior.verbs.common.sample_formulas import FormulaReader, statistics_in

Maps = dict[Symbol, Expr]  # each new variable, in terms of the old


def read_maps(source: Source, text: str) -> tuple[Model, Maps]:
    trees = parse_question(text)
    equations = [tree for tree in trees if tree.value == ("=",)]
    if not equations:
        raise NotationError.at(
            text, 0, len(text), "A map is written as an equation, such as 'y = x^2'."
        )
    reading = read(source, ranges=[tree for tree in trees if tree not in equations])
    (model,) = reading.models
    reader = FormulaReader(reading)
    maps: Maps = {}
    squares = {}
    for equation in equations:
        left, right = equation.parts
        root = left.squared_name
        if root and symbol(root) not in model.domain.ranges:
            left = left.made("name", square_name(root))
            squares[symbol(left.value)] = root
        is_carried_over = str(left) == str(right) and len(equations) > 1
        y = _new_variable(left, model, maps, is_carried_over)
        g = reader.formula(right).xreplace(reader.means)
        reader.range_new_symbols(right)
        maps[y] = without_kinks(g, reading.domain)
        reading.scope.definitions[left.value] = reader.stand_in(maps[y])
        (model,) = reading.models  # its domain has gained the formula's symbols
        _require_a_map(maps[y], left, right, model)
    if len(maps) > len(model.variables) and not holds_statistics(maps, model):
        raise equations[-1].error(
            "There are more new variables than old, so they have no joint density."
        )
    conventions = Conventions(squares=squares) | model.conventions
    return replace(model, conventions=conventions), maps


def holds_statistics(maps: Maps, model: Model) -> bool:
    return any(statistics_in(g, model) for g in maps.values())


def _new_variable(left: Tree, model: Model, maps: Maps, is_carried_over: bool) -> Symbol:
    """Only a variable that is carried over, as in "u = x + y; y = y", may keep an old name."""
    if left.kind != "name" or left.value.endswith("]") or symbol(left.value) in maps:
        raise left.error("A new variable's name must stand alone before '='.")
    y = symbol(left.value)
    if y in model.parameters or (y in model.variables and not is_carried_over):
        raise left.error(
            f"{left} is already in the model. Give the new variable a name of its own."
        )
    return y


def _require_a_map(g: Expr, left: Tree, right: Tree, model: Model) -> None:
    if statistics_in(g, model):
        return  # where it is real is seen once they have a support
    if free(g).isdisjoint(model.variables):
        old = ", ".join(map(typed, model.variables))
        raise right.error(f"This is constant: it does not involve {old}, so {left} has no density.")
    place = unreal(g, model.variables, model.domain)
    if place is not None:
        raise right.error(
            f"The map is undefined on part of the support: it is not a real number{place}."
        )
