"""The divergence from a base model that has vectors or matrices."""

from dataclasses import replace

from sympy import Expr, Symbol

from symprior.calculus.matrices.rewriting import put
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Block, holds, measures_in
from symprior.core.matrix_model import MatrixFactor
from symprior.core.nodes import Over
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.verbs.complexity.bases import Base, FromBase, nearing_symbol
from symprior.verbs.divergences.with_matrices import derived, require_single_factors
from symprior.verbs.matrices.sources import Given


def matrix_from_base(given: Given, base: Base) -> FromBase:
    """The divergence must be a formula in scalars and sizes."""
    model, nearing, value = given.model, None, base.value
    require_single_factors(model, 1)
    if base.side:
        nearing, domain = nearing_symbol(base, model.space.domain)
        model = replace(model, space=replace(model.space, domain=domain))
        value = nearing.variable
    (factor,) = model.factors
    if any(holds(block, base.theta) for block in factor.density.atoms(Block)):
        raise _within_matrices()
    pair = replace(model, factors=(factor, _at(factor, base.theta, value)))
    divergence = derived(pair, KnownMatrices.of(pair.space).with_values(given.known.values))
    if measures_in(divergence.value) or divergence.value.has(Over):
        raise _within_matrices()
    return FromBase(divergence, nearing)


def _at(factor: MatrixFactor, theta: Symbol, value: Expr) -> MatrixFactor:
    single, density = (put(each, {theta: value}) for each in (factor.single, factor.density))
    statement = factor.statement.xreplace({theta: value})
    return replace(factor, single=single, density=density, statement=statement, entrywise=None)


def _within_matrices() -> UndecidedError:
    return UndecidedError(
        "The divergence from the base model holds matrices, so its distance is not taken. Write "
        "the model in scalars, as (x, y) ~ BivariateNormal(0, 0, 1, 1, rho)."
    )
