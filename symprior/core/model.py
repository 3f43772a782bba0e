"""A model: variables, their joint density, and the domain of every symbol."""

from dataclasses import dataclass

import sympy as sp
from sympy import Basic, Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.nodes import Expectation, Statement, free, is_observed
from symprior.core.pickling import Picklable


@dataclass(frozen=True)
class Model(Picklable):
    variables: tuple[Symbol, ...]
    density: Expr  # of one observation, if the model is of a sample
    domain: Domain
    statements: tuple[Statement, ...] = ()  # as read, for titles
    normalised: bool = False  # known to have mass 1
    family: str | None = None  # the name that it was given by
    image_of: "tuple[Model, Expr] | None" = None  # for a map of whole numbers onto other values

    @property
    def parameters(self) -> list[Symbol]:
        """Every other symbol that the density or its support depends on, as declared."""
        used = free(self.density).union(*(self.domain[x].symbols for x in self.variables))
        return self.domain.ordered(used - set(self.variables))

    @property
    def is_sample(self) -> bool:
        return any(map(is_observed, self.variables))

    @property
    def nested(self) -> list[Symbol]:
        """The variables from the outermost integral to the innermost."""
        return sorted(
            self.variables, key=lambda x: len(self.domain.ancestors(x) & {*self.variables})
        )

    @property
    def positive_part(self) -> Expr:
        """The density without its cases for gaps in the support, where it has no logarithm."""
        rows = self.density.args if isinstance(self.density, sp.Piecewise) else ()
        kept = [row for row in rows if row[0] != 0]
        if not 0 < len(kept) < len(rows) or any(free(t) - set(self.variables) for _, t in rows):
            return self.density
        return sp.Piecewise(*kept[:-1], (kept[-1][0], True))

    def expectation(self, body: Expr) -> Expr:
        return Expectation(body, self.density, *(self.domain[x].limit(x) for x in self.nested))

    def ranges_shown(self) -> list[Basic]:
        return [
            self.domain[x].shown(x)
            for x in (*self.variables, *self.parameters)
            if x not in self.domain.statistics
        ]

    def total(self, body: Expr) -> Expr:
        """The unevaluated integral of `body` over the support."""
        for x in reversed(self.nested):
            body = self.domain[x].total(body, x)
        return body
