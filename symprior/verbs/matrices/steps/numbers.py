"""Writes what the data make of the names on a page."""

import numpy as np
import sympy as sp
from sympy import Expr

from symprior.calculus.matrices.algebra import block, lifted
from symprior.core.digits import rounded
from symprior.core.matrices import Atom
from symprior.core.nodes import Statement
from symprior.core.steps import listed
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.verbs.matrices.steps.page import Sheet

_MOST_ENTRIES = 6
_DIGITS = 4


def write_numbers(sheet: Sheet, known: KnownMatrices) -> None:
    space = known.space
    sizes = [x for x in space.size_symbols if x in known.values and x not in space.sizes]
    statements = [Statement.of(x, "=", known.values[x]) for x in sizes]
    for name in sorted(
        sheet.explained, key=lambda node: (not isinstance(node, Atom), str(node.name))
    ):
        if not known.lacks(name) and (value := _short_value(name, known)) is not None:
            statements.append(Statement.of(name, "≈", value))
    if statements:
        sheet.work.remark("With the data, ", listed(statements), ".")


def _short_value(name: Expr, known: KnownMatrices) -> Expr | None:
    arrays = known.arrays
    if not isinstance(name, Atom):
        return rounded(float(arrays.number(name)), _DIGITS)
    if name.columns != 1 or arrays.size(name.rows) > _MOST_ENTRIES:
        return None
    entries = [rounded(float(value), _DIGITS) for value in np.ravel(arrays(name))]
    return block([[lifted(entry if entry else sp.S.Zero)] for entry in entries])
