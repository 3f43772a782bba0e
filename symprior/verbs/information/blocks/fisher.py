"""`fisher`, for a model with matrices."""

from typing import Any

from symprior.core.errors import UndecidedError
from symprior.core.nodes import Statement
from symprior.core.steps import phrase
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.information.blocks.cells import Information, default_parameters, information_of
from symprior.verbs.information.blocks.definitions import of_information
from symprior.verbs.information.blocks.steps import write_information
from symprior.verbs.matrices.sources import Given, read_given, symbols_named


def read_information(source: Source, wrt: Any, observed: Any) -> tuple[Given, Information]:
    given = read_given(source, named=wrt)
    model = given.model
    if observed is not None and set(symbols_named(observed, given.known)) != set(model.variables):
        raise UndecidedError("Beside matrices, the information needs every variable observed.")
    parameters = default_parameters(model) if wrt is None else symbols_named(wrt, given.known)
    return given, information_of(model, parameters)


def matrix_fisher(source: Source, wrt: Any, observed: Any) -> MatrixDerivation:
    given, fisher = read_information(source, wrt, observed)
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
