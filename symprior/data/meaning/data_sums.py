"""Σ g(yᵢ, θ) as one `DataSum` node, which keeps the distinct rows and their counts as arrays."""

from collections.abc import Mapping

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.core.building import rewrite
from symprior.core.domain import Domain
from symprior.core.nodes import DataSum, Terms, free
from symprior.core.parts import coefficients
from symprior.core.signs import ANY, is_mixed
from symprior.data.meaning.decimals import Array


def data_sum(body: Expr, columns: Mapping[Symbol, Array], domain: Domain) -> DataSum:
    """`columns` are those that the body holds. Its other symbols are the parameters."""
    signs = domain.signs(body)
    if is_mixed(signs):
        signs = ANY
    body = _with_squares(body, next(iter(columns)))
    table = np.column_stack(list(columns.values()))
    rows, counts = np.unique(table, axis=0, return_counts=True)
    distinct = {y: np.ascontiguousarray(rows[:, k]) for k, y in enumerate(columns)}
    parameters = tuple(domain.ordered(free(body) - set(columns)))
    return DataSum(Terms(body, parameters, distinct, counts.astype(float), signs), *parameters)


def _with_squares(body: Expr, y: Symbol) -> Expr:
    """m² - 2my + y² + s² as (y - m)² + s², which does not cancel."""

    def completed(node: Expr) -> Expr:
        if not node.is_Add:
            return node
        polynomial = coefficients(node, y)
        if polynomial is None or len(polynomial) != 3:
            return node
        constant, linear, quadratic = polynomial
        if linear == 0:
            return node
        centre = sp.cancel(-linear / (2 * quadratic))
        return quadratic * (y - centre) ** 2 + sp.factor(constant - quadratic * centre**2)

    return rewrite(body, completed)
