"""`expect` and `transform`, for a model with matrices."""

from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any

import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import minus, plus, times, transposed, turned, zero
from symprior.calculus.matrices.differentials import affine, as_matrix
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import trace
from symprior.calculus.matrices.moments import collected, degree
from symprior.calculus.matrices.rewriting import expanded, with_open_traces
from symprior.core.errors import ImproperError, NotationError, UndecidedError
from symprior.core.matrices import Letter, Matrix, Measure, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.nodes import Statement
from symprior.core.ranges import Range
from symprior.core.steps import phrase
from symprior.core.symbols import symbol
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.families.matrices.table import MatrixMember
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.results.matrices.links import MatrixLink
from symprior.syntax.matrices import parse_with_matrices
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source
from symprior.verbs.matrices.conditioning import as_joint_density, condition_on, names_for
from symprior.verbs.matrices.definitions import of_average, of_conditional, of_image
from symprior.verbs.matrices.laws import law_of, moments_of, setting_for
from symprior.verbs.matrices.results import distribution_of
from symprior.verbs.matrices.sources import read_given
from symprior.verbs.matrices.steps.averages import write_average, write_image

_OPERATORS = {"e": "E", "var": "Var", "cov": "Cov"}
_LARGEST_IN_A_CUBATURE = 3


def matrix_expect(formula: Any, source: Source) -> MatrixDerivation:
    if not isinstance(formula, str) or "|" in formula:
        raise NotationError("Beside matrices, the formula is text with no bar. Condition first.")
    tree, *ranges = parse_with_matrices(formula)
    operator, operands = _operator(tree)
    given = read_given(source, formulas=operands, ranges=ranges)
    model = as_joint_density(given.model)
    values = list(given.values) * (2 if operator != "E" and len(operands) == 1 else 1)
    links = _laws(model, sp.Tuple(*values))
    if operator == "E":
        body = values[0]
        value = _mean(body, links)
    else:
        body, value = _covariance(values, links)
    conditions = _existence(body, links)
    sheet, label = write_average(model, operator, given.values, links, value, conditions)
    order = max((degree(body, link.x) or 0 for link in links), default=0)
    derivation = MatrixDerivation(
        phrase("Expectation of " if operator == "E" else "", given.values[0] if operator == "E" else label),
        sheet.under(model.space.premises & conditions),
        value,
        Statement.of(label, "=", value),
        basis=Basis(model, given.known, conditions, _LARGEST_IN_A_CUBATURE),
    )
    return derivation.claiming(of_average, values, links, order)


def _operator(tree: Tree) -> tuple[str, tuple[Tree, ...]]:
    """E, Var or Cov may stand around the whole formula."""
    is_applied = tree.kind == "beside" and len(tree.parts) == 2 and tree.right.kind == "group"
    name, operands = (tree.left.value, tree.right.parts) if is_applied else (tree.value, tree.parts)
    operator = _OPERATORS.get(str(name).lower()) if is_applied or tree.kind == "call" else None
    if name == "e" or operator is None:
        operator, operands = "E", (tree,)
    for inner in (name for operand in operands for name in operand.names()):
        if inner in ("E", "Var", "Cov", "SD"):
            raise tree.error(f"Beside matrices, {inner} can only stand around the whole formula.")
    if not 1 <= len(operands) <= 1 + (operator == "Cov"):
        raise tree.error(f"{operator} does not take {len(operands)} arguments.")
    return operator, operands


def _laws(model: MatrixModel, formulas: sp.Tuple) -> list[MatrixLink]:
    """Of the variables that they hold, and of those variables' parents, from the top down."""
    factors = {x: factor for factor in model.factors for x in factor.variables}
    order = list(TopologicalSorter({x: model.parents(f) for x, f in factors.items()}).static_order())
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
    links = _laws(model, sp.Tuple(value))
    member = _image(as_matrix(value), links, model)
    *_, location, scale = member.arguments
    condition = Knowledge(model.space).needs_definite(scale)
    image = _with_only(z, member, model, condition)
    result = condition_on(image, (z,), (), names_for(image))
    known = KnownMatrices(image.space, given.known.arrays)
    law = replace(distribution_of(result, known), conditions=condition)
    sheet, headline = write_image(replace(model, space=replace(image.space, premises=model.space.premises)), z, value, links, result, condition)
    derivation = MatrixDerivation(
        phrase("Density of ", Statement.of(z, "=", value)),
        sheet.under(model.space.premises & condition),
        result.density,
        headline,
        (z,),
        law,
        basis=Basis(image, known, condition),
    )
    return derivation.claiming(of_image, value, links, location, scale).claiming(of_conditional, result)


def _image(vector: Matrix, links: list[MatrixLink], model: MatrixModel) -> MatrixMember:
    """An affine map keeps a normal or a t in its family, and so does a sum of independent normals."""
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


def _with_only(z: sp.Symbol, member: MatrixMember, model: MatrixModel, condition: Boolean) -> MatrixModel:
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
    factor = MatrixFactor((z,), density, density, Statement.of(z, "~", member.label), True)
    return MatrixModel((factor,), space, model.conventions)
