"""Reads an equation with its ranges, and keeps the parts of it that cancel as it is read."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import sympy as sp
from sympy import Expr

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Partial
from symprior.core.parts import is_open, subexpressions
from symprior.core.records import record
from symprior.notation.models import Reading
from symprior.syntax.functions import BINDERS, function_name
from symprior.syntax.parser import parse
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import read


@record
class Equation:
    formulas: tuple[Expr, ...]  # the left side and the right
    cancelled: tuple[tuple[Expr, ...], ...]  # from each
    domain: Domain
    conventions: Conventions

    @cached_property
    def everything(self) -> sp.Tuple:
        """All that needs a value at a point."""
        return sp.Tuple(*self.formulas, *chain(*self.cancelled))


def read_equation(text: str) -> Equation:
    trees = parse(text)
    if not trees or trees[0].value != ("=",):
        raise NotationError.at(
            text, 0, len(text), "Write the equation first, with one '=', and then the ranges."
        )
    equation, *ranges = trees
    reading = read(ranges=ranges)
    formulas = tuple(reading.formula(side) for side in equation.parts)
    cancelled = tuple(
        _cancelled(side, formula, reading)
        for side, formula in zip(equation.parts, formulas, strict=True)
    )
    return Equation(formulas, cancelled, reading.domain, reading.conventions)


def _cancelled(tree: Tree, formula: Expr, reading: Reading) -> tuple[Expr, ...]:
    """The parts that may be undefined and were lost in reading, as 1/x is in x/x."""
    lost = []
    for part in _operations(tree):
        try:
            value = reading.formula(part)
        except NotationError:
            continue  # it has no meaning of its own, or its symbol has cancelled and has no range
        risks = subexpressions(value, sp.Pow, sp.Function)
        is_lost = not all(formula.has(risk) for risk in risks)
        if is_lost and not is_open(value) and not value.has(Partial):
            lost.append(value)
    return tuple(dict.fromkeys(lost))


def _operations(tree: Tree) -> Iterator[Tree]:
    """Divisions, powers and calls, outside integrals, sums, derivatives and cases."""
    if tree.kind == "call" and function_name(tree.value) in BINDERS:
        return
    if tree.kind in ("invert", "^", "call", "!"):
        yield tree
    for part in tree.parts:
        yield from _operations(part)
