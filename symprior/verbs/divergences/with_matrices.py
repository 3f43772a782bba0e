"""`kl` and `entropy`, for a model with matrices."""

from dataclasses import replace

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrix_model import MatrixModel
from symprior.core.steps import phrase
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.divergences.matrices import ByEntries, log_mean
from symprior.verbs.divergences.matrix_definitions import of_entries, of_family
from symprior.verbs.divergences.rivals import unprimed
from symprior.verbs.divergences.steps.matrices import write_log_mean
from symprior.verbs.matrices.sources import read_given

_LARGEST_SIZE = 3  # at which a result is checked


def matrix_entropy(source: Source) -> MatrixDerivation:
    given = read_given(source)
    require_single_factors(given.model, 1)
    return derived(given.model, given.known)


def matrix_kl(p: Source, q: Source) -> MatrixDerivation:
    given = read_given(p, q, rivals=True)
    require_single_factors(given.model, 2)
    first, second = given.model.factors
    if first.variables != tuple(map(unprimed, second.variables)):
        raise NotationError("Give the two densities the same variable.")
    plain = second.statement.xreplace(dict(zip(second.variables, first.variables, strict=True)))
    model = replace(given.model, factors=(first, replace(second, statement=plain)))
    return derived(model, given.known)


def require_single_factors(model: MatrixModel, count: int) -> None:
    if model.counts != (1,) * count or any(len(f.variables) > 1 for f in model.factors):
        raise UndecidedError(
            "Beside matrices, a density here is of one vector or matrix. Of a joint density, take "
            "a marginal first."
        )


def derived(model: MatrixModel, known: KnownMatrices) -> MatrixDerivation:
    result = log_mean(model)
    work, headline = write_log_mean(result)
    first, *others = (factor.statement for factor in model.factors)
    title = phrase("Entropy of ", first)
    if others:
        title = phrase("Kullback-Leibler divergence of ", first, " from ", others[0])
    basis = Basis(result.model, known, result.conditions, _LARGEST_SIZE)
    derivation = MatrixDerivation(title, work, result.value, headline, basis=basis)
    return derivation.claiming(of_entries if isinstance(result, ByEntries) else of_family, result)
