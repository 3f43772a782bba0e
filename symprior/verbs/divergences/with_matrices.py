"""`kl`, `entropy` and the distance of `pc_prior`, for a model with matrices."""

from dataclasses import replace

from sympy import Expr, Symbol

from symprior.calculus.matrices.rewriting import put
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import measures_in
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.core.nodes import Over
from symprior.core.steps import phrase
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.results.matrices.derivation import Basis, MatrixDerivation
from symprior.verbs.common.arguments import Source
from symprior.verbs.divergences.bases import Base, FromBase, nearing_symbol
from symprior.verbs.divergences.matrices import ByEntries, log_mean
from symprior.verbs.divergences.matrix_definitions import of_entries, of_family
from symprior.verbs.divergences.steps.matrices import write_log_mean
from symprior.verbs.matrices.sources import Given, read_given

_LARGEST_SIZE = 3  # at which a result is checked


def matrix_entropy(source: Source) -> MatrixDerivation:
    given = read_given(source)
    _require_single_factors(given.model, 1)
    return _derived(given.model, given.known)


def matrix_kl(p: Source, q: Source) -> MatrixDerivation:
    given = read_given(p, q, rivals=True)
    _require_single_factors(given.model, 2)
    first, second = given.model.factors
    if first.variables != second.variables:
        raise NotationError("Give the two densities the same variable.")
    return _derived(given.model, given.known)


def _require_single_factors(model: MatrixModel, count: int) -> None:
    if model.counts != (1,) * count or any(len(f.variables) > 1 for f in model.factors):
        raise UndecidedError(
            "Beside matrices, a density here is of one vector or matrix. Of a joint density, take "
            "a marginal first."
        )


def _derived(model: MatrixModel, known: KnownMatrices) -> MatrixDerivation:
    result = log_mean(model)
    work, headline = write_log_mean(result)
    first, *others = (factor.statement for factor in model.factors)
    title = phrase("Entropy of ", first)
    if others:
        title = phrase("Kullback-Leibler divergence of ", first, " from ", others[0])
    basis = Basis(result.model, known, result.conditions, _LARGEST_SIZE)
    derivation = MatrixDerivation(title, work, result.value, headline, basis=basis)
    return derivation.claiming(of_entries if isinstance(result, ByEntries) else of_family, result)


def matrix_from_base(given: Given, base: Base) -> FromBase:
    """The divergence must be a formula in scalars and sizes."""
    model, nearing, value = given.model, None, base.value
    _require_single_factors(model, 1)
    if base.side:
        nearing, domain = nearing_symbol(base, model.space.domain)
        model = replace(model, space=replace(model.space, domain=domain))
        value = nearing.variable
    (factor,) = model.factors
    pair = replace(model, factors=(factor, _at(factor, base.theta, value)))
    divergence = _derived(pair, KnownMatrices.of(pair.space).with_values(given.known.values))
    if measures_in(divergence.value) or divergence.value.has(Over):
        raise UndecidedError(
            "The divergence from the base model holds matrices, so its distance is not taken. "
            "Write the model in scalars, as y[i] ~ Normal(b x[i], sigma)."
        )
    return FromBase(divergence, nearing)


def _at(factor: MatrixFactor, theta: Symbol, value: Expr) -> MatrixFactor:
    single, density = (put(each, {theta: value}) for each in (factor.single, factor.density))
    statement = factor.statement.xreplace({theta: value})
    return replace(factor, single=single, density=density, statement=statement, entrywise=None)
