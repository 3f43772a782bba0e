"""`jeffreys` and `reference`, for a model with matrices."""

from dataclasses import replace
from typing import Any

from symprior.calculus.matrices.measures import on_the_diagonal
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Det
from symprior.core.model import Model
from symprior.core.steps import phrase
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.verbs.common.arguments import Source
from symprior.verbs.information.blocks.cells import Information
from symprior.verbs.information.blocks.definitions import of_information, of_prior
from symprior.verbs.information.blocks.fisher import read_information
from symprior.verbs.information.blocks.priors import prior_from
from symprior.verbs.information.blocks.steps import write_information, write_prior
from symprior.verbs.matrices.definitions import of_conditional
from symprior.verbs.matrices.sources import Given
from symprior.verbs.matrices.steps.results import distribution_of


def matrix_jeffreys(
    source: Source, wrt: Any, independent: bool = False, observed: Any = None
) -> MatrixDerivation:
    given, fisher = read_information(source, wrt, observed)
    if independent and len(fisher.parameters) > 1:
        return _prior(given, fisher, "Independence Jeffreys prior", by_blocks=True)
    return _prior(given, fisher, "Jeffreys prior", by_blocks=False)


def matrix_reference(source: Source, order: Any, observed: Any = None) -> MatrixDerivation:
    given, fisher = read_information(source, order, observed)
    if on_the_diagonal(fisher.cells) is None:
        raise UndecidedError(
            "Beside matrices, a reference prior needs a block diagonal information."
        )
    return _prior(given, fisher, "Reference prior", by_blocks=len(fisher.parameters) > 1)


def _prior(given: Given, fisher: Information, title: str, by_blocks: bool) -> MatrixDerivation:
    prior = prior_from(fisher, by_blocks)
    model, parameters, conditions = fisher.model, fisher.parameters, prior.conditions
    if prior.normalised is None:
        density = Model.of(parameters, prior.kernel, model.space.domain)
        law = MatrixDistribution(density, prior.propriety, conditions=conditions, known=given.known)
    else:
        law = replace(distribution_of(prior.normalised, given.known), conditions=conditions)
    sheet, label = write_information(given.model, fisher)
    headline = write_prior(sheet, prior, label)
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
    if prior.normalised is not None:
        derivation.claiming(of_conditional, prior.normalised)
    if not by_blocks:
        return derivation.claiming(of_prior, Det(fisher.matrix), parameters)
    for k, p in enumerate(parameters):
        derivation.claiming(of_prior, Det(fisher.cells[k][k]), (p,))
    return derivation
