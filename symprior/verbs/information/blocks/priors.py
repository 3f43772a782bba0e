"""`fisher`, `jeffreys` and `reference`, for a model with matrices.

Where the information is block diagonal, and each block's determinant is a factor in its own
parameter times a factor in the others, the reference prior is the product of the roots of the own
factors, in any order (Datta and Ghosh, 1996). Each vector or matrix counts as one group.
"""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import det, on_the_diagonal
from symprior.core.building import power
from symprior.core.errors import ImproperError, NonRegularError, UndecidedError
from symprior.core.matrices import Det, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.model import Model
from symprior.core.nodes import Label, Statement
from symprior.core.steps import phrase
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.verbs.common.arguments import Source
from symprior.verbs.information.blocks.cells import Information, default_parameters, information_of
from symprior.verbs.information.blocks.definitions import of_information, of_prior
from symprior.verbs.information.blocks.steps import write_information, write_prior
from symprior.verbs.matrices.conditioning import Conditioning, condition_on
from symprior.verbs.matrices.definitions import of_conditional
from symprior.verbs.matrices.elimination import Setting
from symprior.verbs.matrices.results import distribution_of
from symprior.verbs.matrices.sources import Given, read_given, symbols_named


def _information(source: Source, wrt: Any, observed: Any) -> tuple[Given, Information]:
    given = read_given(source, named=wrt)
    model = given.model
    if observed is not None and set(symbols_named(observed, given.known)) != set(model.variables):
        raise UndecidedError("Beside matrices, the information needs every variable observed.")
    parameters = default_parameters(model) if wrt is None else symbols_named(wrt, given.known)
    return given, information_of(model, parameters)


def matrix_fisher(source: Source, wrt: Any, observed: Any) -> MatrixDerivation:
    given, fisher = _information(source, wrt, observed)
    sheet, label = write_information(given.model, fisher)
    derivation = MatrixDerivation(
        phrase("Fisher information for ", list(fisher.parameters)),
        sheet.under(given.model.space.premises & fisher.conditions),
        fisher.value,
        Statement.of(label, "=", fisher.value),
        fisher.parameters,
        basis=Basis(fisher.model, given.known, fisher.conditions),
    )
    return derivation.claiming(of_information, fisher, None)


def matrix_jeffreys(source: Source, wrt: Any, independent: bool = False, observed: Any = None) -> MatrixDerivation:
    given, fisher = _information(source, wrt, observed)
    if independent and len(fisher.parameters) > 1:
        return _prior(given, fisher, "Independence Jeffreys prior", by_blocks=True)
    return _prior(given, fisher, "Jeffreys prior", by_blocks=False)


def matrix_reference(source: Source, order: Any, observed: Any = None) -> MatrixDerivation:
    given, fisher = _information(source, order, observed)
    if on_the_diagonal(fisher.cells) is None:
        raise UndecidedError("Beside matrices, a reference prior needs a block diagonal information.")
    return _prior(given, fisher, "Reference prior", by_blocks=len(fisher.parameters) > 1)


def _prior(given: Given, fisher: Information, title: str, by_blocks: bool) -> MatrixDerivation:
    parameters = fisher.parameters
    is_diagonal = by_blocks or on_the_diagonal(fisher.cells) is not None
    conditions = fisher.conditions & _regularity(fisher, is_diagonal)
    knowledge = Knowledge(fisher.model.space, conditions)
    setting = Setting(knowledge, fisher.names, fisher.model.conventions)
    if by_blocks:
        pairs = zip(parameters, fisher.own_determinants, strict=True)
        roots = [_own_root(determinant, [p], setting, parameters) for p, determinant in pairs]
    else:
        determinant = sp.Mul(*fisher.own_determinants) if is_diagonal else det(fisher.matrix)
        roots = [_own_root(determinant, list(parameters), setting, parameters)]
    kernel = sp.Mul(*roots)
    result, propriety = _normalised(kernel, fisher, conditions)
    model = fisher.model
    if result is None:
        density = Model.of(parameters, kernel, model.space.domain)
        law = MatrixDistribution(density, propriety, conditions=conditions, known=given.known)
    else:
        law = replace(distribution_of(result, given.known), conditions=conditions)
    sheet, label = write_information(given.model, fisher)
    headline = write_prior(sheet, fisher, label, roots, law, result)
    derivation = MatrixDerivation(
        phrase(f"{title} for ", list(parameters)),
        sheet.under(model.space.premises & conditions),
        law.model.density,
        headline,
        parameters,
        law,
        basis=Basis(model, given.known, conditions),
    )
    derivation.claiming(of_information, fisher, fisher.value)
    if result is not None:
        derivation.claiming(of_conditional, result)
    if not by_blocks:
        return derivation.claiming(of_prior, Det(fisher.matrix), parameters)
    for k, p in enumerate(parameters):
        derivation.claiming(of_prior, Det(fisher.cells[k][k]), (p,))
    return derivation


def _regularity(fisher: Information, is_diagonal: bool) -> Boolean:
    knowledge = Knowledge(fisher.model.space, fisher.conditions)
    blocks = [fisher.cells[k][k] for k, p in enumerate(fisher.parameters) if p not in fisher.model.space.totals]
    condition = sp.And(*map(knowledge.needs_definite, blocks if is_diagonal else [fisher.matrix]))
    if condition == S.false:
        raise NonRegularError("The information is singular, so it gives no prior.")
    return condition


def _own_root(determinant: Expr, own: list[Symbol], setting: Setting, parameters: tuple[Symbol, ...]) -> Expr:
    """The factors of its root that hold these parameters."""
    root = setting.kernel(power(determinant, S.Half)).split(*own)[1].expr
    if others := [p for p in parameters if p not in own and holds(root, p)]:
        raise UndecidedError(
            f"The information in {own[0]} does not factorise from {others[0]}, so they have no priors "
            "of their own."
        )
    return root


def _normalised(kernel: Expr, fisher: Information, conditions: Boolean) -> tuple[Conditioning | None, Boolean | None]:
    """Its laws if it is always proper, and what is known of its propriety."""
    parameters = fisher.parameters
    space = fisher.model.space
    factor = MatrixFactor(parameters, kernel, kernel, Statement.of(Label.of("", parameters), "~", kernel), False)
    model = MatrixModel((factor,), replace(space, premises=space.premises & conditions), fisher.model.conventions)
    try:
        result = condition_on(model, parameters, (), fisher.names)
    except ImproperError:
        return None, S.false
    if result.is_closed and result.conditions == S.true:
        return result, S.true
    return None, result.propriety
