"""`expect`, for a model with matrices."""

from typing import Any

from symprior.core.errors import NotationError
from symprior.core.nodes import Statement
from symprior.core.steps import phrase
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.syntax.matrices import parse_with_matrices
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source
from symprior.verbs.matrices.averages import average
from symprior.verbs.matrices.conditioning import as_joint_density
from symprior.verbs.matrices.definitions import of_average
from symprior.verbs.matrices.sources import read_given
from symprior.verbs.matrices.steps.averages import write_average

_OPERATORS = {"e": "E", "var": "Var", "cov": "Cov", "sd": "SD"}
_LARGEST_IN_A_CUBATURE = 3


def matrix_expect(formula: Any, source: Source) -> MatrixDerivation:
    if not isinstance(formula, str) or "|" in formula:
        raise NotationError("Beside matrices, the formula is text with no bar. Condition first.")
    tree, *ranges = parse_with_matrices(formula)
    operator, operands = _operator(tree)
    given = read_given(source, formulas=operands, ranges=ranges)
    model = as_joint_density(given.model)
    is_variance = operator != "E" and len(operands) == 1
    result = average(list(given.values) * (2 if is_variance else 1), model)
    if operator == "SD":
        result = result.root()
    sheet, label = write_average(model, operator, given.values, result)
    derivation = MatrixDerivation(
        phrase("Expectation of ", given.values[0]) if operator == "E" else phrase(label),
        sheet.under(model.space.premises & result.conditions),
        result.value,
        Statement.of(label, "=", result.value),
        basis=Basis(model, given.known, result.conditions, _LARGEST_IN_A_CUBATURE),
    )
    return derivation.claiming(of_average, result)


def _operator(tree: Tree) -> tuple[str, tuple[Tree, ...]]:
    """E, Var, SD or Cov may stand around the whole formula."""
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
