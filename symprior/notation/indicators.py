"""A support that a density states inside itself, as 2x 1(0 < x < 1) and its cases form do."""

from symprior.notation.formulas import range_target
from symprior.notation.trees import Tree
from symprior.notation.weighted import factors_of


def with_stated_supports(text: list[Tree], elsewhere: set[str]) -> list[Tree]:
    """The statements, with a range for each variable that has none here or `elsewhere`."""
    ranged = elsewhere | {target.value for target in map(range_target, text) if target}
    found = []
    for tree in text:
        is_open = tree.kind == "~" and ranged.isdisjoint(tree.parts[0].names())
        found += _lifted(tree) if is_open else [tree]
    return found


def _lifted(tree: Tree) -> list[Tree]:
    left, right = tree.parts
    variables, cases = set(left.names()), right.unbracketed
    if cases.kind == "cases":
        values, tests = list(cases.parts[::2]), list(cases.parts[1::2])
        if values[-1].value == "0":
            values, tests = values[:-1], tests[:-1]
        if not tests or not all(_bounds(test, variables) for test in tests):
            return [tree]
        if tests[1:] and any(test.kind == "in" for test in tests):
            return [tree]
        if tests[1:]:
            lines = [
                left.made("in", None, left.made("name", x), _reals(left)) for x in left.names()
            ]
            return [tree, *lines]
    else:
        factors = factors_of(right)
        tests = [f for f in factors if f.kind == "group" and _bounds(f, variables)]
        values = [factor for factor in factors if factor not in tests]
        if not tests:
            return [tree]
    density = right.made("*", None, right.made("number", "1"), *values)
    return [tree.made("~", None, left, density), *(c for test in tests for c in _conjuncts(test))]


def _reals(place: Tree) -> Tree:
    return place.made("name", "R")


def _conjuncts(test: Tree) -> list[Tree]:
    test = test.unbracketed
    return [c for part in test.parts for c in _conjuncts(part)] if test.kind == "and" else [test]


def _bounds(test: Tree, variables: set[str]) -> bool:
    """Whether it is made of ranges and inequalities, and speaks of a variable."""
    is_interval = all(
        part.kind == "in" or (part.kind == "compare" and {"=", "!="}.isdisjoint(part.value))
        for part in _conjuncts(test)
    )
    return is_interval and not variables.isdisjoint(test.names())
