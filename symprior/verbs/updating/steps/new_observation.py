"""The page has ỹ for a new observation and y for the data, where the result has only y."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import sympy as sp
from sympy import Basic, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import Label
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.verbs.updating.problem import Problem
from symprior.verbs.updating.steps.problem import observed

DATA = Label.of("data")  # it stands for y until the new observation has its own name

Formula = TypeVar("Formula", bound=Basic)


@record
class Renaming:
    names: dict[Basic, Basic]

    @staticmethod
    def of(new: Sequence[Symbol], domain: Domain, problem: Problem) -> "Renaming":
        names = {y: fresh([f"{y}tilde", f"{y}_new"], domain.ranges) for y in new}
        data = observed(problem)
        return Renaming(names | {DATA: sp.Tuple(*data) if len(data) > 1 else data[0]})

    def __call__(self, formula: Formula) -> Formula:
        return formula.xreplace(self.names)

    def in_domain(self, domain: Domain) -> Domain:
        ranges = {self(x): where.substitute(self.names) for x, where in domain.ranges.items()}
        facts = tuple((self(fact), signs) for fact, signs in domain.facts)
        return replace(domain, ranges=ranges, facts=facts)
