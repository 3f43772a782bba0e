"""A likelihood that is known through its statistics, and what ties it to the raw density."""

from functools import cached_property

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.definitions import Definition
from symprior.core.model import Model
from symprior.core.nodes import Factors, Product, free
from symprior.core.records import record
from symprior.evaluation.precise.estimate import Estimate
from symprior.evaluation.precise.point import Point
from symprior.verbs.common.definitions import copies, on_support, renamed, with_copies, zero_unless
from symprior.verbs.updating.likelihood.data import Stated
from symprior.verbs.updating.likelihood.sample import SampleLikelihood


@record
class Summarised:
    """There are no raw data to multiply out, so the check has two halves.

    On samples of its own, the formula must be the product of the densities. At the stated
    statistics, it then stands for that product.
    """

    formula: SampleLikelihood
    values: dict[Symbol, Expr]  # of its statistics
    stated: Stated

    def _where_possible(self, formula: Expr) -> Expr:
        return zero_unless(sp.And(*self.stated.tests), formula)

    @cached_property
    def _with_products(self) -> Expr:
        """With a number for each product over the sample, if the statistics fix them."""
        constant = S.One
        if self.stated.products is not None:
            constant = self.formula.constant.xreplace(self.stated.products)
        return self._where_possible(Factors(constant, self.formula.kernel))

    @property
    def symbols(self) -> frozenset[Symbol]:
        return free(sp.Tuple(self._with_products, *self.values.values())) - set(self.values)

    def likelihood(self, point: Point) -> Estimate:
        value = Point({**point.values, **self.values}, point.digits)(self._with_products)
        return Estimate(value, value)

    def scales(self) -> list[float]:
        """Numbers near which a location, a scale or a rate is likely to lie."""
        size = float(self.values.get(self.formula.size, 1))
        values = [float(Point({})(value)) for value in self.values.values() if not free(value)]
        means = [value / size for value in values if value]
        rates = [1 / mean for mean in means]
        roots = [abs(mean) ** 0.5 for mean in means]
        return values + means + rates + roots

    def sufficiency(self, prior: Model) -> Definition:
        """Without the likelihood's constant, the ratio between two points is held."""
        unknowns = prior.variables
        domain = self.formula.domain.with_ranges({x: prior.domain[x] for x in unknowns})
        product = Product(on_support(self.formula.as_read), self.formula.size)
        name = "the statistics are sufficient"
        kernel = self._where_possible(self.formula.kernel)
        if self.stated.products is not None:
            reduced = Factors(self.formula.constant, kernel)
            return Definition(name, product, reduced, domain, variables=unknowns)
        names = copies(unknowns, domain)
        return Definition(
            name,
            Factors(product, renamed(kernel, names)),
            Factors(renamed(product, names), kernel),
            with_copies(domain, domain, names),
            variables=(*unknowns, *names.values()),
        )
