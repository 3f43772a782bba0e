"""Ranges as typed: a set such as [0, 1] or {0, 1, ..., n}, or a chain such as 0 < x <= 1."""

from dataclasses import replace
from itertools import pairwise
from typing import Protocol

from sympy import Expr, S

from symprior.core.nodes import free
from symprior.core.ranges import COUNTS, Range
from symprior.syntax.trees import Tree, without_spans

_REALS = ("r", "reals", "real")
_INTEGERS = ("z", "integers")


class FormulaOf(Protocol):
    def __call__(self, tree: Tree, infinite: bool = False) -> Expr: ...


def range_target(tree: Tree) -> Tree | None:
    """The name that a statement would range.

    That is a chain's middle, or a single comparison's left side if that is a name, else its right.
    """
    if tree.kind == "in":
        return tree.left if tree.left.kind == "name" else None
    if tree.kind != "compare" or len(tree.parts) > 3 or {"=", "!="} & set(tree.value):
        return None
    sides = tree.parts[1:2] if len(tree.parts) == 3 else tree.parts
    return next((side for side in sides if side.kind == "name" and not side.is_infinity), None)


def ranged_names(statements: list[Tree]) -> set[str]:
    return {target.value for target in map(range_target, statements) if target}


def chain_range(chain: Tree, target: Tree, formula: FormulaOf) -> Range:
    """The range that one or two inequalities give to the target among their sides."""
    at = chain.parts.index(target)
    where = Range()
    bounded_above = set()
    for k, sign in enumerate(chain.value):
        is_after = k >= at
        end = formula(chain.parts[k + 1 if is_after else k], infinite=True)
        is_upper = sign.startswith("<") == is_after
        if is_upper in bounded_above:
            raise chain.error("The comparisons of a chain must point the same way.")
        bounded_above.add(is_upper)
        if is_upper:
            where = replace(where, upper=end, upper_closed=sign.endswith("="))
        else:
            where = replace(where, lower=end, lower_closed=sign.endswith("="))
    return where


def set_range(tree: Tree, formula: FormulaOf) -> Range:
    """The range that stands after 'in'."""
    if tree.kind == "name" and tree.value.lower() in (*_REALS, *_INTEGERS):
        return Range(integer=tree.value.lower() in _INTEGERS)
    if tree.kind == "..":
        lower, upper = (formula(end, infinite=True) for end in tree.parts)
        return Range(lower, upper, integer=True)
    if tree.kind == "group" and tree.value == "{}" and tree.parts:
        return _listed(tree, formula)
    if tree.kind == "group" and len(tree.parts) == 2:
        lower, upper = (formula(end, infinite=True) for end in tree.parts)
        opener, closer = tree.value
        return Range(lower, upper, lower_closed=opener == "[", upper_closed=closer == "]")
    if tree.value in ("N0", "N_0"):
        return COUNTS
    if tree.value == "N":
        raise tree.error("N may or may not hold 0. Write 0..oo or 1..oo.")
    raise tree.error("Write a range as R, Z, (0, 1), [0, 1], 0..n or {0, 1}.")


def _listed(tree: Tree, formula: FormulaOf) -> Range:
    """Consecutive whole numbers: a head in any order, and perhaps dots and a tail."""
    items = without_spans(tree.parts)
    dots = next((k for k, item in enumerate(items) if item.kind == ".."), len(items))
    head = [formula(item) for item in items[:dots]]
    tail = [formula(item, infinite=True) for item in items[dots + 1 :]]
    least = _least_of_run(head)
    if least is None or any(b - a != 1 for a, b in pairwise(tail)):
        raise tree.error(
            "A set must list consecutive whole numbers, such as {0, 1} or {0, 1, ..., n}."
        )
    if dots == len(items):
        return Range(least, least + len(head) - 1, integer=True)
    return Range(least, tail[-1] if tail else S.Infinity, integer=True)


def _least_of_run(values: list[Expr]) -> Expr | None:
    """The least of some values, if they may be whole and are consecutive once sorted."""
    if not values or not (values[0].is_Integer or free(values[0])):
        return None
    steps = [value - values[0] for value in values]
    if not all(step.is_Integer for step in steps):
        return None
    if any(b - a != 1 for a, b in pairwise(sorted(steps))):
        return None
    return values[0] + min(steps)
