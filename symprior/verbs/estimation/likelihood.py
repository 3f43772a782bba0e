"""The likelihood in its statistics, and what the data make of those."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError
from symprior.core.nodes import Product, free
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.data.meaning.observations import Data
from symprior.data.meaning.stated_statistics import require_agreement
from symprior.data.meaning.vanishing import or_zero
from symprior.verbs.estimation.least_squares import least_squares, require_a_design
from symprior.verbs.updating.definitions.statistics import Summarised
from symprior.verbs.updating.likelihood import ValueLikelihood, likelihood_of
from symprior.verbs.updating.likelihood.data import (
    Stated,
    assumptions_at,
    at_statistics,
    observations_of,
)
from symprior.verbs.updating.likelihood.indexing import SampleModel, as_sample
from symprior.verbs.updating.likelihood.sample import SampleLikelihood, of_sample
from symprior.verbs.updating.problem import Problem

Values = Mapping[Symbol, Expr]

MOST_IN_FORMULAS = 4  # unknowns, beyond which the data come before any solving


@record
class Observed:
    source: Data | Summarised
    values: Values  # of the size and the statistics
    assumptions: Assumptions  # on the symbols that are left

    @property
    def data(self) -> Data | None:
        return self.source if isinstance(self.source, Data) else None

    def with_statistics(self, domain: Domain) -> "Observed":
        """With a value for each further statistic that the domain defines."""
        values = dict(self.values)
        for x, definition in domain.definitions.items():
            if self.data is not None and x not in {*values, *self.assumptions.domain.definitions}:
                values[x] = self.data.statistic(definition, values)
                if x in domain.causes:
                    values[x] = or_zero(values[x], definition, self.data, values)
                    require_a_design(domain, values)  # before a later statistic divides by it
        return replace(self, values=values)

    def put_in(self, formula: Basic) -> Basic:
        return substitute(formula, self.values)

    def summed(self, formula: Expr) -> Expr:
        """With each sum and product over the sample carried out too."""
        if isinstance(self.source, Data):
            return self.source.evaluate(formula, self.values)
        return self.put_in(formula.xreplace(self.source.stated.products or {}))

    @property
    def has_decimals(self) -> bool:
        if self.data is None:
            return not all(value.is_Integer for value in self.values.values())
        return any(np.any(column % 1) for column in self.data.columns.values())


def reduced(problem: Problem) -> tuple[SampleLikelihood | ValueLikelihood, Observed | None]:
    if not problem.has_sample:
        likelihood = likelihood_of(problem)
        assert isinstance(likelihood, ValueLikelihood)
        return likelihood, None
    supplied, unknowns = problem.data, problem.unknowns
    sample = as_sample(problem.model, supplied.varying if supplied else (), problem.assumptions)
    symbolic = _unreduced(problem, sample) or least_squares(problem, sample)
    if symbolic is None:
        symbolic = of_sample(sample, unknowns, awaits_data=supplied is not None)
    if supplied is None:
        return symbolic, None
    if not supplied.columns:
        stated = at_statistics(symbolic, supplied, problem)
        require_a_design(symbolic.domain, stated.values)
        assert isinstance(stated.source, Stated)
        source = Summarised(symbolic, stated.values, stated.source)
        return symbolic, Observed(source, stated.values, stated.assumptions)
    data = observations_of(supplied, sample, unknowns)
    data = data.for_statistics(symbolic.domain.definitions.values())
    count = dict.fromkeys(free(symbolic.size), sp.Integer(len(data)))
    values = dict(
        Observed(data, count, problem.assumptions).with_statistics(symbolic.domain).values
    )
    if any(value.has(S.NaN, sp.zoo, sp.oo, -sp.oo) for value in values.values()):
        raise NotationError(
            "The likelihood of these data is zero or undefined. Check for values at the ends of "
            "the support."
        )
    require_agreement(supplied.statistics, data, symbolic.domain, values)
    assumptions = assumptions_at(symbolic, values, symbolic.tests, problem)
    return symbolic, Observed(data, values, assumptions)


def _unreduced(problem: Problem, sample: SampleModel) -> SampleLikelihood | None:
    """The bare product, for data on a regression whose statistics would be too many to name."""
    model = sample.model.with_density(sample.model.positive_part)
    has_columns = problem.data is not None and bool(problem.data.columns)
    has_fixed_support = not any(model.domain[y].symbols for y in model.variables)
    is_large = len(problem.unknowns) > MOST_IN_FORMULAS and any(map(is_indexed, model.parameters))
    if not (has_columns and has_fixed_support and is_large):
        return None
    product = Product(model.density, sample_size(model.domain))
    return SampleLikelihood(product, S.One, sample.assumptions, sample.model, model, (), (), ())
