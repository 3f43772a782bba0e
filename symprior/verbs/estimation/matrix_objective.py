"""What is maximised in a model with matrices, and its unknowns as one list of floats."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.tidy import spelt
from symprior.calculus.matrices.kernels import Kernel
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import total
from symprior.calculus.matrices.names import Names
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import DefiniteLetter, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.parts import size
from symprior.core.records import record
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.evaluation.floats.matrices import Arrays
from symprior.special.rounding import Array
from symprior.verbs.estimation.climbing import Chart
from symprior.verbs.estimation.objective import logarithm
from symprior.verbs.matrices.elimination import Setting


@record
class MatrixObjective:
    model: MatrixModel
    known: KnownMatrices
    unknowns: tuple[Symbol, ...]
    has_prior: bool
    names: Names

    def __post_init__(self) -> None:
        space = self.model.space
        for x in self.unknowns:
            if x in self.known.values or not holds(self.joint, x):
                raise NotationError(
                    f"{x} cannot be estimated: the data give it, or it plays no part."
                )
            if space.domain[x].integer or space.domain[x].symbols:
                raise UndecidedError(f"Beside matrices, {x} must range over a fixed interval.")
            if holds(space.premises, x) or any(holds(fact, x) for fact, _ in space.domain.facts):
                raise UndecidedError(
                    f"An argument of a family may leave its range as {x} varies. Write it so that "
                    "it cannot, as with exp(X beta) for a rate."
                )
            if any(x in space.domain[y].symbols for y in self.model.variables):
                raise UndecidedError(f"Beside matrices, a support cannot depend on {x}.")

    @property
    def subject(self) -> str:
        return "posterior density" if self.has_prior else "likelihood"

    @property
    def joint(self) -> Expr:
        """As it was read."""
        return sp.Mul(*(factor.density for factor in self.model.factors))

    @property
    def factors(self) -> list[MatrixFactor]:
        return [factor for factor in self.model.factors if holds(factor.density, *self.unknowns)]

    @cached_property
    def setting(self) -> Setting:
        return Setting(Knowledge(self.model.space), self.names, self.model.conventions)

    @cached_property
    def kernel(self) -> Kernel:
        """With its constant."""
        kernel = Kernel()
        for factor in self.model.factors:
            kernel *= self.setting.kernel(factor.density)
        return kernel

    @cached_property
    def height(self) -> Expr:
        """The logarithm, without its constant."""
        terms = [t for factor in self.factors for t in sp.Add.make_args(self._logarithm(factor))]
        return sp.Add(*(term for term in terms if holds(term, *self.unknowns)))

    def _logarithm(self, factor: MatrixFactor) -> Expr:
        """The normal form of one entry may be shorter, as yη - log(1 + e^η) is."""
        as_read = self.setting.kernel(factor.density).split(*self.unknowns)[1].logarithm
        if factor.entrywise is None or factor.index is None:
            return as_read
        own, meanings = factor.entrywise.model, factor.entrywise.meanings
        if own.density.has(sp.Piecewise):
            return as_read
        domain = own.domain.inside(*own.parameters)
        log = logarithm(spelt(powers(own.density, domain), domain), domain)
        count = self.model.space.domain[factor.index].upper
        terms = (term.xreplace(meanings) for term in sp.Add.make_args(log))
        sums = [total(term, factor.index, count) for term in terms if holds(term, *self.unknowns)]
        return min(as_read, sp.Add(*sums), key=size)

    @property
    def lacking(self) -> list[Symbol]:
        return [x for x in self.known.lacks(self.joint) if x not in self.unknowns]


@record
class Layout:
    """The entries of the unknowns in order. A symmetric matrix gives its lower triangle."""

    space: Space
    unknowns: tuple[Symbol, ...]
    arrays: Arrays  # with the sizes

    def rows(self, x: Symbol) -> int:
        return self.arrays.size(self.space.letters[x].rows) if x in self.space.letters else 1

    def _count(self, x: Symbol) -> int:
        rows = self.rows(x)
        return rows * (rows + 1) // 2 if self._is_definite(x) else rows

    def _is_definite(self, x: Symbol) -> bool:
        return isinstance(self.space.letters.get(x), DefiniteLetter)

    @cached_property
    def slices(self) -> dict[Symbol, slice]:
        ends = np.cumsum([0, *map(self._count, self.unknowns)]).tolist()
        return {x: slice(ends[k], ends[k + 1]) for k, x in enumerate(self.unknowns)}

    @property
    def names(self) -> list[str]:
        return [
            f"{x}[{k + 1}]" if x in self.space.letters else x.name
            for x in self.unknowns
            for k in range(self._count(x))
        ]

    @cached_property
    def chart(self) -> Chart:
        ranges = [self.space.domain[x] for x in self.unknowns for _ in range(self._count(x))]
        lower = np.array([float(where.lower) for where in ranges])
        return Chart(lower, np.array([float(where.upper) for where in ranges]))

    def packed(self, values: Mapping[Symbol, Any]) -> Array:
        parts = [
            values[x][np.tril_indices(self.rows(x))]
            if self._is_definite(x)
            else np.ravel(values[x])
            for x in self.unknowns
        ]
        return np.concatenate(parts).astype(float)

    def unpacked(self, entries: Array) -> dict[Symbol, Any]:
        values: dict[Symbol, Any] = {}
        for x, place in self.slices.items():
            own = entries[place]
            if x not in self.space.letters:
                values[x] = sp.Rational(float(own[0]))
            elif self._is_definite(x):
                triangle = np.zeros((self.rows(x),) * 2)
                triangle[np.tril_indices(self.rows(x))] = own
                values[x] = triangle + np.tril(triangle, -1).T
            else:
                values[x] = (own / own.sum() if x in self.space.totals else own)[:, None]
        return values

    def at(self, entries: Array) -> Arrays:
        return self.arrays.at(self.unpacked(entries))
