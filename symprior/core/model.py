"""A model: a list of factors, each the density of some variables, on one domain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from operator import mul

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.building import substitute
from symprior.core.conventions import PLAIN, Conventions
from symprior.core.domain import Domain
from symprior.core.nodes import Expectation, Label, Statement, free
from symprior.core.pickling import Picklable
from symprior.core.records import record
from symprior.core.symbols import Index, is_indexed


@record
class Factor:
    """One '~': the density of some variables, given the other symbols that it holds."""

    variables: tuple[Symbol, ...]
    density: Expr  # at one value of the indices
    statements: tuple[Statement, ...] = ()  # as read, for titles
    family: str | None = None  # the name that it was given by
    event: Symbol | None = None  # under censoring by a column: 1 for an event, 0 if censored
    is_named: bool = False  # by a family or a combination of them, so its mass is 1

    @property
    def indices(self) -> tuple[Index, ...]:
        """The factor is repeated, independently, for each value of these."""
        return tuple(dict.fromkeys(i for x in self.variables if is_indexed(x) for i in x.indices))

    @property
    def last_part(self) -> Symbol | None:
        """The c of (a, b, c) ~ Multinomial, which is named but is what the others leave."""
        for statement in self.statements:
            names = statement.left.arguments if isinstance(statement.left, Label) else ()
            if names[:-1] == self.variables:
                return names[-1]
        return None

    def renamed(self, names: Mapping[Symbol, Symbol]) -> "Factor":
        variables = tuple(names.get(x, x) for x in self.variables)
        statements = tuple(statement.xreplace(names) for statement in self.statements)
        event = names.get(self.event, self.event)
        density = substitute(self.density, names)
        return Factor(variables, density, statements, self.family, event, self.is_named)


@record
class Model(Picklable):
    """The joint density of the factors' variables. The domain holds their supports."""

    factors: tuple[Factor, ...]
    domain: Domain
    conventions: Conventions = PLAIN
    normalised: bool = False  # known to have mass 1
    image_of: "tuple[Model, Expr] | None" = None  # for a map of whole numbers onto other values

    @staticmethod
    def of(
        variables: Sequence[Symbol], density: Expr, domain: Domain, *, normalised: bool = False
    ) -> "Model":
        """A model with one factor, as a derived density is."""
        return Model((Factor(tuple(variables), density),), domain, normalised=normalised)

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(x for factor in self.factors for x in factor.variables)

    @cached_property
    def density(self) -> Expr:
        """The joint density: of one observation, if the model is of a sample."""
        return reduce(mul, (factor.density for factor in self.factors))

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(statement for factor in self.factors for statement in factor.statements)

    @property
    def family(self) -> str | None:
        """The name that a model of one factor was given by."""
        if len(self.factors) > 1:
            return None
        return self.factors[0].family

    def parents(self, factor: Factor) -> list[Symbol]:
        """The variables of other factors on which this one's density or support depends."""
        used = free(factor.density).union(*(self.domain[x].symbols for x in factor.variables))
        return [x for x in self.variables if x in used and x not in factor.variables]

    def with_each_density(self, change: Callable[[Expr], Expr]) -> "Model":
        """With the same change made to each factor's density, so that the factors stay apart."""
        factors = tuple(replace(factor, density=change(factor.density)) for factor in self.factors)
        return replace(self, factors=factors)

    def with_density(self, density: Expr) -> "Model":
        """The same variables under another joint density, which is then their only factor."""
        if density == self.density:
            return self
        joint = Factor(self.variables, density, self.statements, self.family)
        return replace(self, factors=(joint,))

    def stated_as(self, *statements: Statement, family: str | None = None) -> "Model":
        """The same joint density, as one factor with a name."""
        return replace(self, factors=(Factor(self.variables, self.density, statements, family),))

    def renamed(self, names: Mapping[Symbol, Symbol]) -> "Model":
        """With new symbols in its factors. The caller gives them their ranges."""
        return replace(self, factors=tuple(factor.renamed(names) for factor in self.factors))

    @property
    def parameters(self) -> list[Symbol]:
        """Every other symbol that the density or its support depends on, as declared."""
        used = free(self.density).union(*(self.domain[x].symbols for x in self.variables))
        return self.domain.ordered(used - set(self.variables))

    @property
    def is_sample(self) -> bool:
        return any(factor.indices for factor in self.factors)

    @property
    def nested(self) -> list[Symbol]:
        """The variables from the outermost integral to the innermost."""
        return sorted(
            self.variables, key=lambda x: len(self.domain.ancestors(x) & {*self.variables})
        )

    @property
    def positive_part(self) -> Expr:
        """The density without its cases for gaps in the support, where it has no logarithm."""
        if not isinstance(self.density, sp.Piecewise):
            return self.density
        cases = self.density.args
        kept = [case for case in cases if case.expr != 0]
        has_gaps = 0 < len(kept) < len(cases)
        are_fixed = all(free(case.cond) <= set(self.variables) for case in cases)
        if not (has_gaps and are_fixed):
            return self.density
        *first, last = kept
        return sp.Piecewise(*first, (last.expr, True))

    def expectation(self, body: Expr) -> Expr:
        """The unevaluated integral of `body` times the density."""
        return Expectation(body, self.density, *(self.domain[x].limit(x) for x in self.nested))

    def total(self, body: Expr) -> Expr:
        """The unevaluated integral of `body` over the support."""
        for x in reversed(self.nested):
            body = self.domain[x].total(body, x)
        return body
