"""The global maximum in a model with matrices, in closed form or by a search."""

from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import block, zero
from symprior.calculus.matrices.differentials import as_matrix
from symprior.core.assumptions import Assumptions
from symprior.core.building import substitute
from symprior.core.errors import ImproperError, NonRegularError, UndecidedError
from symprior.core.matrices import Matrix
from symprior.core.records import record
from symprior.data.meaning.decimals import exact
from symprior.results.matrices.values import value_of
from symprior.special.rounding import Array
from symprior.verbs.estimation.matrix_objective import Layout, MatrixObjective
from symprior.verbs.estimation.matrix_profile import (
    Form,
    MatrixMove,
    back_substituted,
    closed_moves,
    variance_blocks,
)
from symprior.verbs.estimation.matrix_search import MatrixSurface, require_searchable, searched
from symprior.verbs.estimation.maximum import refuse_obstacle
from symprior.verbs.estimation.profile import Stage, profiled
from symprior.verbs.estimation.search import Grounds, Search


@record
class Formulas:
    moves: list[MatrixMove]
    point: dict[Symbol, Expr]  # in the order of the unknowns
    blocks: dict[Symbol, Matrix] | None  # of the variance, if it is block diagonal

    @property
    def variance(self) -> Matrix | None:
        if self.blocks is None:
            return None
        parts = [self.blocks[x] for x in self.point]
        return block(
            [
                [own if j == k else zero(own.rows, other.rows) for k, other in enumerate(parts)]
                for j, own in enumerate(parts)
            ]
        )


@record
class Numbers:
    layout: Layout
    entries: Array
    variance: Array | None


@record
class MatrixMaximum:
    objective: MatrixObjective
    conditions: Boolean
    formulas: Formulas | None
    numbers: Numbers | None  # if the data give all that it needs
    search: Search | None = None

    @property
    def is_global(self) -> bool:
        return self.search is None or self.search.grounds is not Grounds.NONE


def matrix_maximum(objective: MatrixObjective) -> MatrixMaximum | None:
    """None if there is no closed form, and there are no data."""
    moves = closed_moves(objective)
    if moves is None:
        return (
            _by_search(objective)
            if objective.known.values.keys() & objective.model.variables
            else None
        )
    for move in moves:
        _require_condition(move, objective)
    values = back_substituted(moves)
    point = {x: values[x] for x in objective.unknowns}
    formulas = Formulas(moves, point, variance_blocks(moves, values))
    conditions = sp.And(*(move.condition for move in moves))
    numbers = None
    if not objective.known.lacks(*point.values(), *(formulas.blocks or {}).values()):
        numbers = _at_the_data(formulas, objective)
    return MatrixMaximum(objective, conditions, formulas, numbers)


def _require_condition(move: MatrixMove, objective: MatrixObjective) -> None:
    known = objective.known
    test = S.false if move.condition == S.false else known.failing(move.condition)
    if test is None:
        return
    needs = "more data." if test == S.false else f"that {known.why_not(test)}"
    if move.form is Form.SQUARE:
        raise NonRegularError(f"{move.x} is not identified. That needs {needs}")
    if move.plain is None:
        raise ImproperError(f"There is no maximum inside the range of {move.x}. That needs {needs}")
    numbers = {
        q: exact(float(known.arrays.number(meaning)))
        for q, meaning in move.plain.meanings.items()
        if not known.lacks(meaning)
    }
    height = substitute(move.plain.formulas[0], {**known.sizes, **numbers})
    stage = Stage(height, (move.x,), Assumptions(move.plain.domain))
    refuse_obstacle(profiled(stage, move.plain.domain), objective.has_prior)
    raise UndecidedError(f"The closed form for {move.x} needs {needs}")


def _at_the_data(formulas: Formulas, objective: MatrixObjective) -> Numbers:
    known = objective.known
    layout = Layout(objective.model.space, objective.unknowns, known.arrays)
    entries = layout.packed({x: value_of(value, known) for x, value in formulas.point.items()})
    variance = None
    if formulas.variance is not None:
        variance = np.atleast_2d(value_of(formulas.variance, known))
    elif all(move.variance is not None for move in formulas.moves) and not objective.lacking:
        variance = _variance(MatrixSurface(objective), entries)
    return Numbers(layout, entries, variance)


def _by_search(objective: MatrixObjective) -> MatrixMaximum:
    require_searchable(objective)
    surface = MatrixSurface(objective)
    search = searched(objective, surface)
    entries = search.summits[0].place
    numbers = Numbers(surface.layout, entries, _variance(surface, entries))
    return MatrixMaximum(objective, S.true, None, numbers, search)


def _variance(surface: MatrixSurface, entries: Array) -> Array:
    _, hessian = surface.slopes(entries)
    return inverse_in_floats(-hessian)


def inverse_in_floats(definite: Array) -> Array:
    """With its diagonal scaled to 1 first, as the unknowns may have very different units."""
    roots = np.sqrt(np.diag(definite))
    scales = np.outer(roots, roots)
    inverse = np.linalg.inv(definite / scales) / scales
    return (inverse + inverse.T) / 2


def as_column(point: dict[Symbol, Expr]) -> Expr:
    """A matrix cannot go into a column, so it stands beside the vector."""
    first, *others = point.values()
    if not others:
        return first
    parts = [as_matrix(value) for value in point.values()]
    if all(part.columns == 1 for part in parts):
        return block([[part] for part in parts])
    if len({part.rows for part in parts}) > 1:
        raise UndecidedError("These estimates have different shapes. Name some of them with wrt.")
    return block([parts])


def in_floats(maximum: MatrixMaximum) -> dict[Symbol, Any]:
    """A float, a flat vector or a matrix for each unknown."""
    assert maximum.numbers is not None
    values = maximum.numbers.layout.unpacked(maximum.numbers.entries)
    return {
        x: float(v) if isinstance(v, Expr) else v[:, 0] if v.shape[1] == 1 else v
        for x, v in values.items()
    }
