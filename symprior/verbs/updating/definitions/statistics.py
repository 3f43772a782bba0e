"""A likelihood that is known through its statistics, and what ties it to the raw density."""

from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.domain import sample_size
from symprior.core.model import Model
from symprior.core.nodes import Factors, Product, free
from symprior.evaluation.precise.point import Point
from symprior.evaluation.precise.quadrature import Estimate
from symprior.verbs.common.definitions import copies, on_support, renamed, with_copies
from symprior.verbs.updating.likelihood import Reduction


@dataclass(frozen=True)
class Summarised:
    """There are no raw data to multiply out, so the check has two halves.

    On samples of its own, the formula must be the product of the densities. At the stated
    statistics, it then stands for that product.
    """

    reduction: Reduction

    def _where_possible(self, formula: Expr) -> Expr:
        inside = sp.And(*self.reduction.tests)
        if inside == S.true:
            return formula
        return sp.Piecewise((formula, inside), (0, True), evaluate=False)

    @cached_property
    def _stated(self) -> Expr:
        """With a number for each product over the sample that the statistics fix."""
        reduction = self.reduction
        constant = S.One if reduction.constant is None else reduction.constant
        constant = constant.xreplace(reduction.products)
        return self._where_possible(Factors(constant, reduction.kernel))

    @property
    def symbols(self) -> frozenset[Symbol]:
        values = self.reduction.values
        return free(sp.Tuple(self._stated, *values.values())) - set(values)

    def likelihood(self, point: Point) -> Estimate:
        value = Point({**point.values, **self.reduction.values}, point.digits)(self._stated)
        return Estimate(value, value)

    def sufficiency(self, sample: Model, prior: Model) -> Definition:
        """Without the likelihood's constant, the ratio between two points is held."""
        unknowns = prior.variables
        domain = self.reduction.domain.with_ranges({x: prior.domain[x] for x in unknowns})
        product = Product(on_support(sample), sample_size(sample.domain))
        name = "the statistics are sufficient"
        constant, kernel = self.reduction.constant, self._where_possible(self.reduction.kernel)
        if constant is not None:
            return Definition(name, product, Factors(constant, kernel), domain, variables=unknowns)
        names = copies(unknowns, domain)
        return Definition(
            name,
            Factors(product, renamed(kernel, names)),
            Factors(renamed(product, names), kernel),
            with_copies(domain, domain, names),
            variables=(*unknowns, *names.values()),
        )
