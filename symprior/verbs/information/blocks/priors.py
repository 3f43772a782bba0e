"""The priors that follow from an information in blocks.

Where the information is block diagonal, and each block's determinant is a factor in its own
parameter times a factor in the others, the reference prior is the product of the roots of the own
factors, in any order (Datta and Ghosh, 1996). Each vector or matrix counts as one group.
"""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import det, on_the_diagonal
from symprior.core.building import power
from symprior.core.errors import ImproperError, NonRegularError, UndecidedError
from symprior.core.matrices import holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.records import record
from symprior.verbs.information.blocks.cells import Information
from symprior.verbs.matrices.conditioning import Conditioning, condition_on
from symprior.verbs.matrices.elimination import Setting


@record
class Prior:
    fisher: Information
    roots: list[Expr]  # one, or one for each parameter
    conditions: Boolean
    normalised: Conditioning | None  # if it is always proper
    propriety: Boolean | None

    @property
    def kernel(self) -> Expr:
        return sp.Mul(*self.roots)


def prior_from(fisher: Information, by_blocks: bool) -> Prior:
    parameters = fisher.parameters
    is_diagonal = by_blocks or on_the_diagonal(fisher.cells) is not None
    conditions = fisher.conditions & _regularity(fisher, is_diagonal)
    setting = Setting(
        Knowledge(fisher.model.space, conditions), fisher.names, fisher.model.conventions
    )
    if by_blocks:
        pairs = zip(parameters, fisher.own_determinants, strict=True)
        roots = [_own_root(determinant, [p], setting, parameters) for p, determinant in pairs]
    else:
        determinant = sp.Mul(*fisher.own_determinants) if is_diagonal else det(fisher.matrix)
        roots = [_own_root(determinant, list(parameters), setting, parameters)]
    return Prior(fisher, roots, conditions, *_normalised(sp.Mul(*roots), fisher, conditions))


def _regularity(fisher: Information, is_diagonal: bool) -> Boolean:
    knowledge = Knowledge(fisher.model.space, fisher.conditions)
    blocks = [
        fisher.cells[k][k]
        for k, p in enumerate(fisher.parameters)
        if p not in fisher.model.space.totals
    ]
    condition = sp.And(*map(knowledge.needs_definite, blocks if is_diagonal else [fisher.matrix]))
    if condition == S.false:
        raise NonRegularError("The information is singular, so it gives no prior.")
    return condition


def _own_root(
    determinant: Expr, own: list[Symbol], setting: Setting, parameters: tuple[Symbol, ...]
) -> Expr:
    """The factors of its root that hold these parameters."""
    root = setting.kernel(power(determinant, S.Half)).split(*own)[1].expr
    if others := [p for p in parameters if p not in own and holds(root, p)]:
        raise UndecidedError(
            f"The information in {own[0]} does not factorise from {others[0]}, so they have no "
            "priors of their own."
        )
    return root


def _normalised(
    kernel: Expr, fisher: Information, conditions: Boolean
) -> tuple[Conditioning | None, Boolean | None]:
    """Its laws if it is always proper, and what is known of its propriety."""
    parameters = fisher.parameters
    space = fisher.model.space
    factor = MatrixFactor.of(parameters, kernel, is_named=False)
    model = MatrixModel(
        (factor,), replace(space, premises=space.premises & conditions), fisher.model.conventions
    )
    try:
        result = condition_on(model, parameters, (), fisher.names)
    except ImproperError:
        return None, S.false
    if result.is_closed and result.conditions == S.true:
        return result, S.true
    return None, result.propriety
