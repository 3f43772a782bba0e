"""Reads what `expect` and `probability` are asked: a formula or an event, and a model."""

from dataclasses import dataclass, field, replace
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.rounding import without_idle_roundings
from symprior.core.conventions import DECIMALS
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.symbols import stem
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.grammar import OPERATORS, conditions, parse_question, subjects
from symprior.verbs.common.sample_formulas import FormulaReader, statistics_in
from symprior.verbs.expectation.operators import Given, Kind, Operator, Question

_OF_TWO = (Kind.COVARIANCE, Kind.CORRELATION)


def read_question(subject: Any, source: Source, kind: Kind) -> Question:
    """The first statement of `subject` is what is asked, and any others range its symbols.

    A subject that is random stands inside an operator of this `kind`.
    """
    is_from_sympy = isinstance(subject, Basic)
    text = str(subject) if is_from_sympy else subject
    trees = parse_question(text, bars_mean_or=is_from_sympy)
    if not trees:
        raise NotationError("The formula or event is empty.")
    asked, *ranges = trees
    reading = read(source, ranges=ranges)
    asked, further = _without_ranges(asked, _Reader(reading))
    if further:
        reading = read(source, ranges=[*ranges, *further])
    reader = _Reader(reading)
    formula = reader.whole(asked, kind)
    reader.range_new_symbols(asked)
    domain = reading.domain
    operators = {name: _settled(operator, domain) for name, operator in reader.operators.items()}
    for operator in operators.values():
        domain = _with_whole_values(operator.given, reading.models[0].variables, domain)
    conventions = reading.conventions
    if "." in text.replace("..", ""):
        conventions |= DECIMALS
    model = replace(reading.models[0], domain=domain)
    made_whole = tuple(x for x in domain.ranges if domain[x] != reading.domain[x])
    outer = tuple(reader.met)
    return Question(formula, outer, operators, reader.means, made_whole, model, conventions)


@dataclass
class _Reader(FormulaReader):
    operators: dict[Symbol, Operator] = field(default_factory=dict)
    met: list[Symbol] = field(default_factory=list)  # inside the operator that is being read
    throughout: tuple[Tree, ...] = ()  # what every operator is given
    depth: int = 0  # of the operators that are being read

    def whole(self, tree: Tree, kind: Kind) -> Expr:
        if tree.kind == "given" and self._is_of_operators(tree, kind):
            self.throughout = tuple(conditions(tree))
            return self.formula(tree.left)
        if tree.kind == "given":
            return self._read(kind, tree)
        as_inside = tree.made("given", 1, tree)
        if kind is Kind.PROBABILITY and (tree.is_condition or "P" not in _operators_in(tree)):
            return self._read(kind, as_inside)
        formula = self.formula(tree)
        if self.met and not self._is_random(formula):
            return formula
        if kind is Kind.PROBABILITY:
            raise tree.error("A condition such as x < 1 is expected here.")
        return self._noted(Operator(kind, (formula,), Given(), tuple(self.met)), [])

    def _is_of_operators(self, given: Tree, kind: Kind) -> bool:
        """As in "Var(x) | x < 1", where nothing is left to average: it means Var(x | x < 1)."""
        subject, *others = subjects(given)
        if others or (kind is Kind.PROBABILITY and subject.is_condition):
            return False
        if kind is Kind.PROBABILITY and "P" not in _operators_in(subject):
            return False
        scratch = _Reader(self.reading)
        formula = scratch.formula(subject)
        return bool(scratch.met) and not scratch._is_random(formula)

    def operator(self, tree: Tree) -> Tree:
        kind = Kind(OPERATORS[tree.value])
        inside = tree.operand
        is_plain = len(inside.parts) == 1 and not inside.operand.is_condition
        if self.is_symbol(tree.value) and is_plain:
            if kind in (Kind.MEAN, Kind.PROBABILITY):
                return self.as_product(tree, "")
            raise tree.error(
                f"{tree.value} is also a symbol, so this is ambiguous. Write {tree.value} * "
                f"({inside}) for the product, or spell the operator otherwise."
            )
        return self.named(tree, self._read(kind, inside))

    def _read(self, kind: Kind, inside: Tree) -> Symbol:
        outside, self.met = self.met, []
        self.depth += 1
        parts = subjects(inside)
        count = 2 if kind in _OF_TWO else 1
        if kind is Kind.PROBABILITY:
            arguments = (sp.And(*map(self.condition, parts)),)
        elif len(parts) != count:
            raise inside.error(f"{kind.value} takes {count} arguments, not {len(parts)}.")
        else:
            arguments = tuple(map(self.formula, parts))
        items = [item for tree in conditions(inside) for item in self._given(tree)]
        items += self._given_throughout(items)
        self.depth -= 1
        given = Given(tuple(dict.fromkeys(items)))
        return self._noted(Operator(kind, arguments, given, tuple(self.met)), outside)

    def _given_throughout(self, own: list[Basic]) -> list[Basic]:
        """An operator within these conditions is not itself given them."""
        trees, self.throughout = self.throughout, ()
        items = [item for tree in trees for item in self._given(tree)]
        self.throughout = trees
        if self.depth == 1:
            return items
        # Given x, an event in x alone says nothing more, and the outer operator keeps to it.
        others = set(self.model.variables).difference(own)
        return [item for item in items if not item.has(*self.model.variables) or item.has(*others)]

    def _noted(self, operator: Operator, outside: list[Symbol]) -> Symbol:
        name = next((x for x, other in self.operators.items() if other == operator), None)
        if name is None:
            name = sp.Dummy(operator.kind.value, real=True)
            self.operators[name] = operator
        self.met = list(dict.fromkeys([*outside, name]))
        return name

    def _given(self, tree: Tree) -> list[Basic]:
        """A parameter is given in any case, so it is left out."""
        if tree.is_condition or tree.value in ("Eq", "Ne"):
            test = self.condition(tree)
            if test.is_Relational and not self._may_vary(test):
                raise tree.error("This holds no variable. Write it as a range, after ';'.")
            return [test]
        x = self.formula(tree)
        if x in self.model.variables:
            return [x]
        if x.is_Symbol and x in self.reading.domain.ranges:
            return []
        variables = ", ".join(x.name for x in self.model.variables)
        raise tree.error(
            f"Only a condition, or a variable of the model ({variables}), can be given. For an "
            "absolute value, close the bar or write abs(...)."
        )

    def _is_random(self, formula: Basic) -> bool:
        variables = {*self.model.variables, *self.means}
        return bool(free(formula) & variables or statistics_in(formula, self.model))

    def _may_vary(self, test: Basic) -> bool:
        return self._is_random(test) or test.has(*self.operators)

    def is_range(self, tree: Tree) -> bool:
        """Whether it is a condition on the parameters alone."""
        if not tree.is_condition:
            return False
        if any(part.kind in ("operator", "statistic") for part in tree.walk()):
            return False
        return not self._is_random(self.condition(tree))


def _operators_in(tree: Tree) -> set[str]:
    return {OPERATORS[part.value] for part in tree.walk() if part.kind == "operator"}


def _without_ranges(asked: Tree, reader: _Reader) -> tuple[Tree, list[Tree]]:
    """In "x > t | x > s, s > 0", the last condition is a range."""
    inside = asked.operand if asked.kind == "operator" else asked
    if inside.kind != "given":
        return asked, []
    ranges = [tree for tree in conditions(inside) if reader.is_range(tree)]
    kept = [tree for tree in conditions(inside) if tree not in ranges]
    rest = replace(inside, parts=(*subjects(inside), *kept))
    if asked.kind == "operator":
        return replace(asked, parts=(rest,)), ranges
    return rest, ranges


def _settled(operator: Operator, domain: Domain) -> Operator:
    """With its conditions in the form that the ranges give them."""
    given = Given(tuple(without_idle_roundings(item, domain) for item in operator.given.items))
    arguments = operator.arguments
    if operator.kind is Kind.PROBABILITY:
        arguments = tuple(without_idle_roundings(event, domain) for event in arguments)
    return replace(operator, arguments=arguments, given=given)


def _with_whole_values(given: Given, variables: tuple[Symbol, ...], domain: Domain) -> Domain:
    """Given x + y = n for whole numbers x and y, n is a whole number too."""
    for test in (item for item in given.items if isinstance(item, sp.Eq)):
        for value, side in (test.args, test.reversed.args):
            is_open = value in domain.ranges and value not in variables
            if is_open and domain.is_integer(side) and not domain[value].integer:
                domain = domain.with_ranges({value: _whole_numbers(value, domain[value])})
    return domain


def _whole_numbers(x: Symbol, where: Range) -> Range:
    if where.symbols:
        raise NotationError(f"{stem(x)} must be a whole number. Give it a range such as 0..n.")
    lower = sp.ceiling(where.lower) if where.lower_closed else sp.floor(where.lower) + S.One
    upper = sp.floor(where.upper) if where.upper_closed else sp.ceiling(where.upper) - S.One
    if lower > upper:
        raise NotationError(f"The given event has probability zero, as {stem(x)} is not whole.")
    return Range(lower, upper, integer=True)
