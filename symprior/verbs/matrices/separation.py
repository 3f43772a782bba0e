"""Propriety of a generalised linear model under a flat prior.

The scalar argument says, of one observation, at which ends of its predictor η its likelihood is
lost. The posterior is then proper exactly when the coefficients have no direction that moves no ηᵢ
towards such an end: when the data are not separated.
"""

import numpy as np
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.differentials import affine
from symprior.calculus.matrices.measures import stacked
from symprior.calculus.propriety.kernels import Cone, Kernel
from symprior.calculus.propriety.separation import is_separated
from symprior.core.domain import Domain
from symprior.core.matrices import DefiniteLetter, Matrix, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.symbols import Index, Indexed, fresh
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.evaluation.floats.lambdified import Function
from symprior.special.rounding import Array
from symprior.verbs.common.proofs import Proof, prove

_INDEX = Index("i")


@record
class Separation:
    proof: Proof  # for a sample with one η
    cone: Cone
    meaning: Expr  # of η
    designs: tuple[Matrix, ...]  # its slopes in each unknown
    columns: dict[Symbol, Matrix]  # the symbols of one observation, and their vectors

    def at(self, known: KnownMatrices) -> bool | None:
        """Whether these data are separated. None if some are missing, or it cannot be told."""
        tests = (self.cone.not_above, self.cone.not_below)
        held = [self.columns[y] for test in tests for y in free(test)]
        if known.lacks(*self.designs, *held):
            return None
        design = np.column_stack([known.arrays(matrix) for matrix in self.designs])
        design = design * (1 if self.cone.predictor.slopes[0] > 0 else -1)
        above, below = (self._rows_that_meet(test, known, len(design)) for test in tests)
        return is_separated(np.vstack([design[above], -design[below]]))

    def _rows_that_meet(self, test: Boolean, known: KnownMatrices, count: int) -> Array:
        if test in (S.true, S.false):
            return np.full(count, bool(test))
        names = {y: Symbol(f"column{k}", real=True) for k, y in enumerate(free(test))}
        values = {names[y]: known.arrays(self.columns[y]).ravel() for y in names}
        function = Function(test.xreplace(names), Domain())
        return np.asarray(function(*(values[x] for x in function.symbols)), bool)


def separation_in(
    model: MatrixModel, factors: list[MatrixFactor], unknowns: tuple[Symbol, ...]
) -> Separation | None:
    """None unless the unknowns are real, and only in one predictor of one sample."""
    space = model.space
    involved = [factor for factor in factors if holds(factor.density, *unknowns)]
    if len(involved) != 1 or not all(_is_real(x, space) for x in unknowns):
        return None
    (likelihood,) = involved
    if likelihood.entrywise is None or likelihood.index is None:
        return None
    own, meanings = likelihood.entrywise.model, likelihood.entrywise.meanings
    moving = [x for x in (*own.variables, *own.parameters) if holds(meanings.get(x, x), *unknowns)]
    if len(moving) != 1 or moving[0] in own.variables or moving[0] not in meanings:
        return None
    (eta,) = moving
    count = space.domain[likelihood.index].upper
    vectors = {x: stacked(meaning, likelihood.index, count) for x, meaning in meanings.items()}
    lines = [affine(vectors[eta], space.letters.get(x, x)) for x in unknowns]
    designs = tuple(line.slope for line in lines if line and not holds(line.slope, *unknowns))
    if len(designs) < len(unknowns) or not own.domain[eta].is_line:
        return None
    names = {x: Indexed(x.name, _INDEX) for x in meanings if x != eta}
    proof = prove(_sample_kernel(own, eta, names))
    cone = proof.verdict.argument if proof else None
    if proof is None or not isinstance(cone, Cone) or free(cone.predictor.slopes[0]):
        return None
    return Separation(proof, cone, meanings[eta], designs, {names[x]: vectors[x] for x in names})


def _is_real(x: Symbol, space: Space) -> bool:
    is_definite = isinstance(space.letters.get(x), DefiniteLetter)
    return space.domain[x].is_line and not is_definite and x not in space.totals


def _sample_kernel(one: Model, eta: Symbol, names: dict[Symbol, Symbol]) -> Kernel:
    size = fresh("nNm", one.domain.ranges)
    ranges = {size: Range(S.One, integer=True), _INDEX: Range(S.One, size, integer=True)}
    ranges |= {new: one.domain[x].substitute(names) for x, new in names.items()}
    return Kernel(S.One, (eta,), one.domain.with_ranges(ranges), one.renamed(names).density, size)
