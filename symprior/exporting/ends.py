"""The ends of a variable's range at which its density is plainly defined.

A derivation keeps no account of single points, so it may leave open an end that the model includes,
as it does the limits of a truncation. Data can lie exactly there.
"""

from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.nodes import free
from symprior.core.signs import ZERO
from symprior.special.table import record_of


def with_closed_ends(density: Expr, variables: list[Symbol], domain: Domain) -> Domain:
    for x in variables:
        where = domain[x]
        lower = where.lower_closed or _is_defined_at(where.lower, density, x, domain)
        upper = where.upper_closed or _is_defined_at(where.upper, density, x, domain)
        domain = domain.with_ranges({x: replace(where, lower_closed=lower, upper_closed=upper)})
    return domain


def _is_defined_at(end: Expr, density: Expr, x: Symbol, domain: Domain) -> bool:
    if end.is_infinite:
        return False
    with suppress(UndecidedError):
        for node in sp.preorder_traversal(density):
            for quantity in _singularities(node):
                if x in free(quantity) and domain.signs(substitute(quantity, {x: end})) & ZERO:
                    return False
        return True
    return False


def _singularities(node: sp.Basic) -> list[Expr]:
    """The quantities at whose zeros it may have no value."""
    if isinstance(node, sp.Pow):
        return [] if node.exp.is_Integer and node.exp > 0 else [node.base]
    record = record_of(node.func)
    if record is None:
        return []
    needs = [need.lhs - need.rhs for need in record.needs(*node.args) if need.is_Relational]
    poles = [z - first for z, first in record.rows_of_poles(*node.args)]
    return [*needs, *poles, *record.singularities(*node.args)]
