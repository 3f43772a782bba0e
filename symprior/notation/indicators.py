"""A support that a density states inside itself, as 2x 1(0 < x < 1) and its cases form do."""

from symprior.syntax.sets import ranged_names
from symprior.syntax.trees import Tree


def with_stated_supports(text: list[Tree], elsewhere: set[str]) -> list[Tree]:
    """The statements, with a range for each variable that has none here or `elsewhere`."""
    ranged = elsewhere | ranged_names(text)
    statements = []
    for tree in text:
        if tree.kind != "~" or not ranged.isdisjoint(tree.left.names()):
            statements.append(tree)
        elif tree.right.unbracketed.kind == "cases":
            statements += _from_cases(tree)
        else:
            statements += _from_indicators(tree)
    return statements


def _from_indicators(tree: Tree) -> list[Tree]:
    factors = tree.right.factors
    tests = [f for f in factors if f.kind == "group" and _bounds(f, tree.left)]
    if not tests:
        return [tree]
    return _restated(tree, [factor for factor in factors if factor not in tests], tests)


def _from_cases(tree: Tree) -> list[Tree]:
    """One case is a density with its support. Several stay as they are, on the whole line."""
    variables = tree.left
    cases = tree.right.unbracketed.parts
    if cases[-2].value == "0":
        cases = cases[:-2]
    values, tests = list(cases[::2]), list(cases[1::2])
    if not tests or not all(_bounds(test, variables) for test in tests):
        return [tree]
    if len(tests) == 1:
        return _restated(tree, values, tests)
    if any(test.kind == "in" for test in tests):
        return [tree]
    reals = variables.made("name", "R")
    names = [variables.made("name", name) for name in variables.names()]
    return [tree, *(variables.made("in", None, name, reals) for name in names)]


def _restated(tree: Tree, factors: list[Tree], tests: list[Tree]) -> list[Tree]:
    """The statement with these factors as its density, and the tests as statements of their own."""
    distributed = tree.made("~", None, tree.left, tree.right.product_of(factors))
    return [distributed, *(part for test in tests for part in _conjuncts(test))]


def _conjuncts(test: Tree) -> list[Tree]:
    test = test.unbracketed
    if test.kind != "and":
        return [test]
    return [conjunct for part in test.parts for conjunct in _conjuncts(part)]


def _bounds(test: Tree, variables: Tree) -> bool:
    """Whether it is made of ranges and inequalities, and speaks of a variable."""
    is_interval = all(
        part.kind == "in" or (part.kind == "compare" and {"=", "!="}.isdisjoint(part.value))
        for part in _conjuncts(test)
    )
    return is_interval and not set(variables.names()).isdisjoint(test.names())
