"""The first step of reading: one spelling for each name, and which names are symbols."""

from collections.abc import Sequence
from dataclasses import replace

from symprior.core.model import Model
from symprior.notation.indicators import with_stated_supports
from symprior.syntax.formulas import Scope
from symprior.syntax.functions import function_name
from symprior.syntax.sets import range_target
from symprior.syntax.spelling import Spelling
from symprior.syntax.trees import Tree

PRIME = "′"  # no typed name holds one


def spelling_of(trees: list[Tree], earlier: Sequence[Model], squared: Sequence[Tree]) -> Spelling:
    spelling = Spelling()
    for model in earlier:
        spelling.inherit(model.domain, model.conventions)
    spelling.learn(trees, squared)
    return spelling


def respelt(texts: list[list[Tree]], spelling: Spelling) -> list[list[Tree]]:
    """The texts in that spelling, and with each support as a statement of its own."""
    spelt = [list(map(spelling, text)) for text in texts]
    return [with_stated_supports(text, _names_beside(text, spelt)) for text in spelt]


def _names_beside(text: list[Tree], texts: list[list[Tree]]) -> set[str]:
    return {name for other in texts if other is not text for tree in other for name in tree.names()}


def primed(name: str) -> str:
    """x′ for x, and y′[i] for y[i]."""
    stem, bracket, subscripts = name.partition("[")
    return f"{stem}{PRIME}{bracket}{subscripts}"


def with_primed_variables(text: list[Tree]) -> list[Tree]:
    """So that a second density of the same variables can have a support of its own."""
    stems = {name.partition("[")[0] for t in text if t.kind == "~" for name in t.left.names()}

    def renamed(tree: Tree) -> Tree:
        if tree.kind == "name" and tree.value.partition("[")[0] in stems:
            return tree.made("name", primed(tree.value))
        if tree.kind == "call":
            return replace(tree, parts=tuple(map(as_argument, tree.parts)))
        return replace(tree, parts=tuple(map(renamed, tree.parts)))

    def as_argument(tree: Tree) -> Tree:
        if tree.is_assignment:  # a keyword may have a variable's name, as in Beta(a=1, b=2)
            return replace(tree, parts=(tree.left, renamed(tree.right)))
        return renamed(tree)

    return list(map(renamed, text))


def scope_of(trees: list[Tree], earlier: Sequence[Model], spelling: Spelling) -> Scope:
    """With the names that these statements make symbols, and those that they define."""
    scope = Scope({x.name for model in earlier for x in model.domain.ranges}, spelling=spelling)
    for tree in trees:
        if tree.kind == "~":
            scope.symbols |= {*tree.left.names(), *_symbols_among_arguments(tree.right)}
        elif tree.is_assignment:
            if tree.left.value in scope.definitions:
                raise tree.error(f"{tree.left} is given a value twice.")
            scope.definitions[tree.left.value] = tree.right
        elif target := range_target(tree):
            scope.symbols.add(target.value)
    return scope


def _symbols_among_arguments(right: Tree) -> set[str]:
    call = right.as_call()
    if call is None:
        return set()
    arguments = [part.right if part.is_equation else part for part in call.parts]
    names = {argument.value for argument in arguments if argument.kind == "name"} - {"e", "pi"}
    if "E" in call.names() and not function_name(call.value):  # as in Poisson(E theta)
        names.add("E")
    return names
