"""Draws and the mode of a joint density, whose links are each given those after them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import Expr, Rational, Symbol, true

from symprior.calculus.matrices.algebra import content, scaled
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Matrix, holds
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import split
from symprior.core.records import record
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.evaluation.floats.lambdified import Function
from symprior.results.distribution import Distribution
from symprior.results.matrices.links import Link, MatrixLink, ScalarLink

Array = np.ndarray
Generator = np.random.Generator


@record
class _Scaled:
    """A law that depends on a later scalar only by a factor of its scale, as β does on σ."""

    unscaled: MatrixLink
    x: Symbol
    factor: Expr

    @staticmethod
    def of(link: Link, later: Sequence[Link]) -> "_Scaled | None":
        if not isinstance(link, MatrixLink) or not link.member.is_elliptical:
            return None
        *others, scale = link.member.arguments
        scalars = [other.x for other in later if isinstance(other, ScalarLink)]
        scalar, rest = content(scale)
        constant, factor = split(scalar, *scalars)
        arguments = (*others, scaled(constant, rest))
        variables = [other.x for other in later]
        if len(free(factor)) != 1 or any(holds(value, *variables) for value in arguments):
            return None
        (x,) = free(factor)
        return _Scaled(replace(link, member=replace(link.member, arguments=arguments)), x, factor)

    @property
    def location(self) -> Matrix:
        location: Matrix = self.unscaled.member.arguments[-2]
        return location

    def draws(self, known: KnownMatrices, outer: Array, generator: Generator) -> Array:
        known.require(*self.unscaled.held)
        roots = np.exp(Function(self.factor, Domain(), log=True)(outer) / 2)
        steps = self.unscaled.steps(known.arrays, len(outer), generator)
        return known.arrays(self.location).T + roots[:, None] * steps


def joint_draws(
    links: Sequence[Link], known: KnownMatrices, count: int, generator: Generator
) -> dict[Symbol, Array]:
    draws: dict[Symbol, Array] = {}
    for k in reversed(range(len(links))):
        link = links[k]
        if not any(holds(value, *draws) for value in link.held):
            known.require(*link.held)
            draws[link.x] = link.draws(known, count, generator)
        elif form := _Scaled.of(link, links[k + 1 :]):
            draws[link.x] = form.draws(known, draws[form.x], generator)
        else:
            draws[link.x] = _one_at_a_time(link, known, draws, count, generator)
    return draws


def _one_at_a_time(
    link: Link, known: KnownMatrices, later: dict[Symbol, Array], count: int, generator: Generator
) -> Array:
    rows = []
    for k in range(count):
        state = {x: drawn[k] for x, drawn in later.items()}
        here = known.with_values(state)
        here.require(*link.held)
        rows.append(link.draws(here, 1, generator)[0])
        known.arrays.share(here.arrays, state)
    return np.array(rows)


def joint_mode(links: Sequence[Link], known: KnownMatrices) -> dict[Symbol, Any]:
    """The vector is at its location, where its density goes as the factor to the power -k/2."""
    inner, *later = links
    form = _Scaled.of(inner, later)
    outer = later[0]
    if form is None or len(later) > 1 or not isinstance(outer, ScalarLink):
        raise UndecidedError(
            "No formula gives the mode of this joint density. Each marginal has its own: "
            f".marginal({inner.x.name!r}).mode()."
        )
    known.require(*form.unscaled.held, *outer.held)
    size = known.arrays.size(form.location.rows)
    model = outer.at(known).model
    ridge = model.density * power(form.factor, -Rational(size, 2))
    # Only the place of its peak matters, so the ridge need not have mass 1.
    along = Distribution(Model.of([outer.x], ridge, model.domain, normalised=True), true)
    return {inner.x: np.array(known.arrays(form.location)[:, 0]), outer.x: along.mode()}
