"""The law of Ax + b: a location m and a scale V become Am + b and AVA'."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import plus, times, turned, zero
from symprior.calculus.matrices.differentials import affine, as_matrix
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.checking.matrices.points import Points
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import Letter, Matrix, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.families.matrices.table import MatrixMember
from symprior.results.matrices.links import MatrixLink
from symprior.verbs.matrices.averages import laws_in
from symprior.verbs.matrices.conditioning import (
    Conditioning,
    condition_on,
    names_for,
)


@record
class Image:
    formula: Expr
    links: list[MatrixLink]  # of the old variables
    location: Matrix
    scale: Matrix
    condition: Boolean  # for it to have a density
    law: Conditioning


def image_of(z: sp.Symbol, formula: Expr, model: MatrixModel) -> Image:
    links = laws_in(model, sp.Tuple(formula))
    member = _image(as_matrix(formula), links, model)
    *_, location, scale = member.arguments
    condition = Knowledge(model.space).needs_definite(scale)
    if not scale.terms:
        raise NotationError("The map is constant, so its value has no density.")
    if _is_never_met(condition, model):
        raise NotationError(
            f"The map is singular: some entries of {z} follow from the others, so it has no "
            "density. Keep fewer entries, or ask expect for its mean and its Var."
        )
    own = _with_only(z, member, model, condition)
    return Image(
        formula, links, location, scale, condition, condition_on(own, (z,), (), names_for(own))
    )


def _is_never_met(condition: Boolean, model: MatrixModel) -> bool:
    """A rank that is not full at random points, whatever their sizes, is not full anywhere."""
    if condition in (S.true, S.false):
        return bool(condition == S.false)
    return not Points(model.space, condition, 1).each and bool(Points(model.space, S.true, 1).each)


def _image(vector: Matrix, links: list[MatrixLink], model: MatrixModel) -> MatrixMember:
    """An affine map keeps a normal or a t in its family, as a sum of independent normals does."""
    variables = [link.x for link in links]
    if not links:
        raise NotationError("The map is constant: it holds no variable of the model.")
    members = [link.member for link in links]
    is_closed = all(m.is_normal for m in members) or (len(links) == 1 and members[0].is_elliptical)
    are_independent = not any(holds(sp.Tuple(*m.arguments), *variables) for m in members)
    scale = zero(vector.rows, vector.rows)
    for link in links:
        line = affine(vector, link.letter) if vector.columns == 1 else None
        if line is None or holds(line.slope, *variables) or not (is_closed and are_independent):
            raise UndecidedError(
                "Beside matrices, a map must be affine, and of one normal or t vector, or of "
                "independent normals."
            )
        *_, location, spread = link.member.arguments
        vector = plus(times(line.slope, location), line.intercept)
        scale = plus(scale, times(line.slope, spread, turned(line.slope)))
    return replace(members[0], arguments=(*members[0].arguments[:-2], vector, scale))


def _with_only(
    z: sp.Symbol, member: MatrixMember, model: MatrixModel, condition: Boolean
) -> MatrixModel:
    """The model whose one factor is the law of z."""
    space = model.space
    size = member.arguments[-1].rows
    letters = {} if size == 1 else {z: Letter(z, size, S.One)}
    density = member.density(as_matrix(letters.get(z, z)))
    space = replace(
        space,
        domain=space.domain.with_ranges({z: Range()}),
        letters={**space.letters, **letters},
        premises=space.premises & condition,
    )
    factor = MatrixFactor.of((z,), density, is_named=True)
    return MatrixModel((factor,), space, model.conventions)
