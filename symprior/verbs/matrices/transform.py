"""`transform`, for a model with matrices."""

from dataclasses import replace
from typing import Any

from symprior.core.errors import NotationError
from symprior.core.nodes import Statement
from symprior.core.steps import phrase
from symprior.core.symbols import symbol
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.syntax.matrices import parse_with_matrices
from symprior.verbs.common.arguments import Source
from symprior.verbs.matrices.conditioning import as_joint_density
from symprior.verbs.matrices.definitions import of_conditional, of_image
from symprior.verbs.matrices.images import image_of
from symprior.verbs.matrices.sources import read_given
from symprior.verbs.matrices.steps.averages import write_image
from symprior.verbs.matrices.steps.results import distribution_of


def matrix_transform(source: Source, mapping: Any) -> MatrixDerivation:
    statements = parse_with_matrices(mapping)
    equations = [tree for tree in statements if tree.is_assignment]
    if len(equations) != 1:
        raise NotationError("Beside matrices, a map is one equation, such as 'z = A x + b'.")
    (equation,) = equations
    name = equation.left.value
    ranges = [tree for tree in statements if tree is not equation and name not in tree.names()]
    given = read_given(source, formulas=[equation.right], ranges=ranges)
    model, (value,) = as_joint_density(given.model), given.values
    z = symbol(name)
    if z in model.space.domain.ranges or name.endswith("]"):
        raise equation.left.error("The new variable needs a plain name of its own.")
    image = image_of(z, value, model)
    result, condition = image.law, image.condition
    known = replace(given.known, space=result.model.space)
    if (test := known.failing(condition)) is not None:
        raise NotationError(f"{z} has no density here. It requires that {known.why_not(test)}")
    sheet, headline = write_image(model, image)
    derivation = MatrixDerivation(
        phrase("Density of ", Statement.of(z, "=", value)),
        sheet.under(model.space.premises & condition),
        result.density,
        headline,
        (z,),
        replace(distribution_of(result, known), conditions=condition),
        basis=Basis(result.model, known, condition),
    )
    derivation.claiming(of_image, value, image.links, image.location, image.scale)
    return derivation.claiming(of_conditional, result)
