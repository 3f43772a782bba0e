"""Arguments that may each be a number, a symbol or a distribution."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.integrals.iterated import iterated
from symprior.core.conventions import DECIMALS
from symprior.core.errors import NotationError
from symprior.core.model import Model
from symprior.core.nodes import Expectation, Statement, free
from symprior.core.ranges import Range
from symprior.core.steps import Link, Work
from symprior.core.symbols import is_indexed, symbol
from symprior.notation.formulas import Scope
from symprior.notation.laws import read_law
from symprior.notation.parser import parse
from symprior.notation.ranges import described
from symprior.notation.refuting import refutation
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.verbs.common.arguments import read
from symprior.verbs.common.normalising import normalise
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.common.steps.densities import write_normalisation
from symprior.verbs.common.steps.method_words import in_words


class Quantities:
    """Each argument as a symbol: with a law, with a range of one point, or free."""

    def __init__(self, given: dict[str, tuple[str, Any, Range]]) -> None:
        self.symbols: dict[str, Symbol] = {}
        sources, ranges = {}, {}
        for option, (name, value, where) in given.items():
            x, source = self._read(option, symbol(name), name if value is None else value)
            if x in self.symbols.values():
                raise NotationError(f"{x} names two of the arguments. Give each its own symbol.")
            self.symbols[option] = x
            if isinstance(source, Expr | None):
                ranges[x] = where if source is None else Range.point(source)
            else:
                sources[x] = source
        reading = read(*sources.values())
        if clash := set(ranges) & set(reading.domain.ranges):
            raise NotationError(
                f"{min(clash, key=str)} is both an argument and a parameter of another. Rename one."
            )
        self.work = Work(reading.domain.with_ranges(ranges), reading.conventions)
        if any("." in str(value) or "%" in str(value) for _, value, _ in given.values()):
            self.work.conventions |= DECIMALS
        for (option, x), (_, _, where) in zip(self.symbols.items(), given.values(), strict=True):
            if (
                self.work.domain[x].integer
                or self.work.domain[x].atoms
                or refutation(sp.And(*where.conditions(x)), self.work.domain.inside(*sources))
                is not None
            ):
                raise NotationError(
                    f"{option} must be a number or a continuous distribution with "
                    f"{described(x, where)}."
                )
        said = [s for model in reading.models for s in model.statements]
        said += [
            Statement.of(x, "=", r.lower) if r.is_point else r.shown(x) for x, r in ranges.items()
        ]
        self.work.remark("Here ", said, ", independently" * (len(sources) > 1), ".")
        self.as_read = dict(zip(sources, reading.models, strict=True))
        self.laws: dict[Symbol, Model] = {}
        for x, model in self.as_read.items():
            normalisation = normalise(
                replace(model, domain=self.work.domain), self.work.assumptions
            )
            write_normalisation(self.work, normalisation)
            self.work = self.work.under(normalisation.assumptions)
            self.laws[x] = normalisation.model
        self.has_numbers = any(r.is_point for r in ranges.values())

    @staticmethod
    def _read(option: str, x: Symbol, value: Any) -> tuple[Symbol, Any]:
        """The symbol, and None, a number, or the source of a model."""
        if isinstance(value, Derivation | Distribution):
            model = (value.distribution if isinstance(value, Derivation) else value).model
            if len(model.variables) > 1:
                raise NotationError(f"{option} must be a distribution of one variable.")
            (old,) = model.variables
            domain = model.domain.with_ranges({x: model.domain[old]})
            return x, replace(model.renamed({old: x}), domain=domain)
        text = str(value)
        trees = parse(text)
        if not trees:
            raise NotationError(f"{option} is empty. Give a number, a symbol or a distribution.")
        if trees[0].kind == "~":
            if trees[0].parts[0].kind != "name" or sum(t.kind == "~" for t in trees) > 1:
                raise trees[0].error(f"{option} must be a distribution of one variable.")
            return symbol(trees[0].parts[0].value), text
        if trees[0].as_call() and read_law(trees[0], [x], Scope()):
            return x, f"{x} ~ {text}"
        found = Scope().formula(trees[0])
        if trees[1:] or (free(found) and not found.is_Symbol) or is_indexed(found):
            raise trees[0].error(
                f"{option} must be a number, a symbol, or a distribution such as Beta(10, 4)."
            )
        return (found, None) if found.is_Symbol else (x, found)

    def mean(self, x: Symbol) -> Expr:
        """The mean, with its step if x has a law."""
        if x not in self.laws:
            return self.work.domain.resolve(x)
        law = self.laws[x]
        found = iterated(x * law.density, [x], law.domain, exists=True)
        how = in_words(found.stages[0].result.method)
        state_number(self.work, law.expectation(x), Link(found.value, how))
        return found.value

    def expectation(self, body: Expr) -> Expr:
        density = sp.Mul(*(law.density for law in self.laws.values()))
        return Expectation(body, density, *(law.domain[x].limit(x) for x, law in self.laws.items()))
