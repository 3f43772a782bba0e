"""Arguments that may each be a number, a symbol or a distribution."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.equations.refuting import refutation
from symprior.calculus.integrals.iterated import iterated
from symprior.calculus.integrals.methods import Method
from symprior.core.assumptions import Assumptions
from symprior.core.conventions import DECIMALS, Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import Expectation, free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import is_indexed, symbol
from symprior.notation.laws import read_law
from symprior.notation.ranges import described
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse
from symprior.verbs.common.arguments import read
from symprior.verbs.common.normalising import Normalisation, normalise


class Argument(NamedTuple):
    option: str  # the verb's keyword
    letter: str  # the name of its symbol, unless the user chooses one
    given: Any  # None leaves it a symbol
    allowed: Range


@record
class Inputs:
    """Each argument as a symbol: with a law, with a range of one point, or free."""

    symbols: tuple[Symbol, ...]
    ranges: dict[Symbol, Range]  # of those without a law
    as_read: dict[Symbol, Model]  # the laws, which are independent
    normalisations: dict[Symbol, Normalisation]
    stated: Domain  # before the laws were required to be proper
    assumptions: Assumptions
    conventions: Conventions

    @property
    def laws(self) -> dict[Symbol, Model]:
        return {x: normalisation.model for x, normalisation in self.normalisations.items()}

    def expectation(self, body: Expr) -> Expr:
        """The unevaluated average over all the laws."""
        density = sp.Mul(*(law.density for law in self.laws.values()))
        return Expectation(body, density, *(law.domain[x].limit(x) for x, law in self.laws.items()))


class Mean(NamedTuple):
    """The mean of an argument. Without a law, that is its number or its symbol."""

    symbol: Symbol
    value: Expr
    method: Method | None  # of the integral, if it has a law


def mean_of(x: Symbol, inputs: Inputs) -> Mean:
    law = inputs.laws.get(x)
    if law is None:
        return Mean(x, inputs.assumptions.domain.resolve(x), None)
    integral = iterated(x * law.density, [x], law.domain, exists=True)
    return Mean(x, integral.value, integral.stages[0].result.method)


def read_inputs(arguments: Sequence[Argument]) -> Inputs:
    meanings = _meanings(arguments)
    ranges = {x: meaning for x, meaning in meanings.items() if isinstance(meaning, Range)}
    sources = {x: meaning for x, meaning in meanings.items() if x not in ranges}
    reading = read(*sources.values())
    if clash := set(ranges) & set(reading.domain.ranges):
        raise NotationError(
            f"{min(clash, key=str)} is both an argument and a parameter of another. Rename one."
        )
    domain = reading.domain.with_ranges(ranges)
    for x, argument in zip(meanings, arguments, strict=True):
        _require_allowed(x, argument, domain.inside(*sources))
    conventions = reading.conventions
    if any(sign in str(argument.given) for argument in arguments for sign in ".%"):
        conventions |= DECIMALS
    as_read = dict(zip(sources, reading.models, strict=True))
    assumptions = Assumptions(domain)
    normalisations = {}
    for x, model in as_read.items():
        normalisations[x] = normalise(replace(model, domain=assumptions.domain), assumptions)
        assumptions = normalisations[x].assumptions
    return Inputs(
        tuple(meanings), ranges, as_read, normalisations, domain, assumptions, conventions
    )


def _meanings(arguments: Sequence[Argument]) -> dict[Symbol, Range | Model | str]:
    """Each argument's symbol, with its range or the source of its law."""
    meanings: dict[Symbol, Range | Model | str] = {}
    for argument in arguments:
        meaning: Range | Model | str
        if isinstance(argument.given, Derivation | Distribution):
            x, meaning = _from_result(argument)
        else:
            x, meaning = _from_text(argument)
        if x in meanings:
            raise NotationError(f"{x} names two of the arguments. Give each its own symbol.")
        meanings[x] = meaning
    return meanings


def _from_result(argument: Argument) -> tuple[Symbol, Model]:
    law = argument.given
    if isinstance(law, Derivation):
        law = law.distribution
    model = law.model
    if len(model.variables) > 1:
        raise NotationError(f"{argument.option} must be a distribution of one variable.")
    (old,) = model.variables
    x = symbol(argument.letter)
    domain = model.domain.with_ranges({x: model.domain[old]})
    return x, replace(model.renamed({old: x}), domain=domain)


def _from_text(argument: Argument) -> tuple[Symbol, Range | str]:
    option, letter, given, allowed = argument
    text = letter if given is None else str(given)
    trees = parse(text)
    if not trees:
        raise NotationError(f"{option} is empty. Give a number, a symbol or a distribution.")
    tree, *rest = trees
    if tree.kind == "~":
        variable = tree.parts[0]
        if variable.kind != "name" or any(other.kind == "~" for other in rest):
            raise tree.error(f"{option} must be a distribution of one variable.")
        return symbol(variable.value), text
    x = symbol(letter)
    if tree.as_call() and read_law(tree, [x], Scope()):
        return x, f"{x} ~ {text}"
    formula = Scope().formula(tree)
    is_a_symbol = formula.is_Symbol and not is_indexed(formula)
    if rest or (free(formula) and not is_a_symbol):
        raise tree.error(
            f"{option} must be a number, a symbol, or a distribution such as Beta(10, 4)."
        )
    if is_a_symbol:
        return formula, allowed
    return x, Range.point(formula)


def _require_allowed(x: Symbol, argument: Argument, domain: Domain) -> None:
    is_discrete = domain[x].integer or domain[x].atoms
    if is_discrete or refutation(sp.And(*argument.allowed.conditions(x)), domain) is not None:
        raise NotationError(
            f"{argument.option} must be a number or a continuous distribution with "
            f"{described(x, argument.allowed)}."
        )
