"""The determinant of a trailing block of an information matrix, which must not vanish.

It is expanded with a symbol for each entry that is not 0, by Berkowitz's method, which never
divides. The entries go in afterwards, so the page can show the expansion by their names.
"""

from collections.abc import Callable
from itertools import islice

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.decisions import is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.core import limits
from symprior.core.assumptions import Assumptions
from symprior.core.errors import NonRegularError, UndecidedError
from symprior.core.parts import size, subexpressions
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.evaluation.points.draws import draws
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError
from symprior.verbs.information.matrix import Information
from symprior.verbs.information.scores import Place

# A formula is unwieldy beyond both of these.
_MOST_INTEGRALS = 2
_LONGEST = 400

_POINTS = 2  # at which a determinant is tried for 0
_DIGITS = 15


@record
class Determinant:
    start: int  # the first row and column of the block
    expansion: Expr  # a polynomial in the symbols of `places`
    places: dict[Symbol, Place]
    value: Expr

    def in_terms_of(self, entry: Callable[[int, int], Expr]) -> Expr:
        """The expansion, with `entry(j, k)` for each entry."""
        return self.expansion.xreplace({s: entry(j, k) for s, (j, k) in self.places.items()})


def determinant(fisher: Information, start: int, assumptions: Assumptions) -> Determinant:
    """That of the block of the parameters from `start` on. Raises if it is singular."""
    matrix = fisher.matrix
    symbols = {(j, k): _entry_symbol(j - start, k - start) for j, k in fisher.places if j >= start}

    def entry(j: int, k: int) -> Expr:
        if matrix[j, k] == 0:
            return S.Zero
        return symbols[min(j, k), max(j, k)]

    rows = range(start, matrix.rows)
    block = sp.Matrix([[entry(j, k) for k in rows] for j in rows])
    expansion = sp.expand(block.det(method="berkowitz"))
    value = expansion.xreplace({s: matrix[place] for place, s in symbols.items()})
    if len(rows) > 1 and not is_unwieldy(value):
        value = tidy(value, assumptions.domain)
    _require_nonzero(value, fisher.parameters, assumptions)
    return Determinant(start, expansion, {s: place for place, s in symbols.items()}, value)


def _entry_symbol(j: int, k: int) -> Symbol:
    """With a fixed index, so that SymPy's cache serves the next matrix of this shape."""
    return sp.Dummy(f"{j} {k}", dummy_index=j * limits.PARAMETERS + k)


def is_unwieldy(formula: Expr) -> bool:
    """Several integrals multiplied out say less than the entries that hold them."""
    integrals = subexpressions(formula, sp.Integral, sp.Sum)
    return len(integrals) > _MOST_INTEGRALS and size(formula) > _LONGEST


def _require_nonzero(value: Expr, parameters: list[Symbol], assumptions: Assumptions) -> None:
    subject = f"The information matrix for {typed(parameters)[1:-1]}"
    remedy = "Fix a parameter, or leave one out with wrt."
    if not is_unwieldy(value) and is_zero(value, assumptions.domain):
        raise NonRegularError(
            f"{subject} is singular, so the model is not identifiable and has no such prior. "
            + remedy
        )
    if _seems_to_vanish(value, assumptions):
        raise UndecidedError(
            f"{subject} is singular at each point tried, so the model seems not to be "
            f"identifiable. {remedy}"
        )


def _seems_to_vanish(value: Expr, assumptions: Assumptions) -> bool:
    """Functions and integrals may cancel by an identity that the algebra does not know."""
    if not value.has(sp.Function, sp.Integral, sp.Sum):
        return False
    try:
        points = list(islice(draws(assumptions.domain, value, assumptions.conditions), _POINTS))
        return bool(points) and all(Point(point, _DIGITS)(value) == 0 for point in points)
    except NoValueError:
        return False
