"""Means, variances and covariances of polynomials in vectors, one variable at a time."""

from dataclasses import replace
from graphlib import TopologicalSorter

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import minus, times, transposed, turned
from symprior.calculus.matrices.differentials import as_matrix
from symprior.calculus.matrices.measures import trace
from symprior.calculus.matrices.moments import collected, degree
from symprior.calculus.matrices.rewriting import expanded, with_open_traces
from symprior.core.errors import ImproperError, NotationError
from symprior.core.matrices import Matrix, Measure, holds
from symprior.core.matrix_model import MatrixModel
from symprior.core.records import record
from symprior.results.matrices.links import MatrixLink
from symprior.verbs.matrices.conditioning import names_for
from symprior.verbs.matrices.laws import law_of, moments_of, setting_for


@record
class Average:
    formulas: list[Expr]  # one for a mean, and two for a covariance
    links: list[MatrixLink]
    degree: int
    value: Expr
    conditions: Boolean
    is_root: bool = False  # of a variance

    def root(self) -> "Average":
        if isinstance(self.value, Matrix):
            raise NotationError("SD takes a scalar. For a vector, Var gives the covariance matrix.")
        return replace(self, value=sp.sqrt(self.value), is_root=True)


def average(formulas: list[Expr], model: MatrixModel) -> Average:
    links = laws_in(model, sp.Tuple(*formulas))
    body = formulas[0]
    if len(formulas) == 1:
        value = _mean(body, links)
    else:
        body, value = _covariance(formulas, links)
    order = sum(degree(body, link.x) or 0 for link in links)
    return Average(formulas, links, order, value, _existence(body, links))


def laws_in(model: MatrixModel, formulas: sp.Tuple) -> list[MatrixLink]:
    """Of the variables that they hold, and of those variables' parents, from the top down."""
    factors = {x: factor for factor in model.factors for x in factor.variables}
    order = list(
        TopologicalSorter({x: model.parents(f) for x, f in factors.items()}).static_order()
    )
    setting = setting_for(model, names_for(model))
    links: list[MatrixLink] = []
    for x in reversed(order):
        if holds(sp.Tuple(formulas, *(link.density for link in links)), x):
            links.insert(0, law_of(factors[x], setting))
    return links


def _mean(value: Expr, links: list[MatrixLink]) -> Expr:
    for link in reversed(links):
        value = moments_of(link).expected(value)
    return value


def _is_bracket(node: sp.Basic) -> bool:
    return isinstance(node, Matrix | Measure)


def _covariance(values: list[Expr], links: list[MatrixLink]) -> tuple[Expr, Expr]:
    """The product whose mean it takes, and E[ab'] - E[a]E[b]'."""
    first, second = map(as_matrix, values)
    if first.columns != 1 or second.columns != 1:
        raise NotationError("A variance or a covariance is of scalars or of vectors.")
    means = [as_matrix(_mean(value, links)) for value in values]
    product = times(first, turned(second))
    if product.shape == (1, 1):
        difference = _mean(trace(product), links) - trace(means[0]) * trace(means[1])
        return product, collected(with_open_traces(difference, _is_bracket))
    difference = minus(_mean(product, links), times(means[0], transposed(means[1])))
    return product, expanded(difference, _is_bracket)


def _existence(body: Expr, links: list[MatrixLink]) -> Boolean:
    conditions = []
    for link in links:
        moments = link.member.moments()
        order = degree(body, link.x) or int(len(links) > 1) * 2
        conditions += [moment.condition for moment in moments[:order] if moment]
    condition = conditions[-1] if len(links) == 1 and conditions else sp.And(*conditions)
    if condition == S.false:
        raise ImproperError("The expectation does not exist: there are too few degrees of freedom.")
    return condition
