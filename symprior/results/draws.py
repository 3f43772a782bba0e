"""Independent draws from a density, one variable after another.

    p(x, y, z) = p(x) p(y | x) p(z | x, y)

The first variable is drawn by inverting its marginal distribution function. Each later one is drawn
from its conditional, whose kernel is the marginal of it and the earlier ones. Whole numbers go
first: their draws repeat, so each distinct value is put into the formula, and what is left is
a density in fewer variables.
"""

from collections.abc import Callable

import numpy as np
import sympy as sp
from numpy.random import Generator
from sympy import Symbol

from symprior.calculus.equations.regions import innermost
from symprior.core.building import substitute
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.parts import split
from symprior.data.meaning.fixed_numbers import pinned
from symprior.evaluation.floats.lambdified import Function
from symprior.results.marginals import marginal_of
from symprior.results.requirements import normalised, require_numerical
from symprior.results.summaries.conditional import conditional_draws
from symprior.results.summaries.density import Density
from symprior.special.rounding import Array


def draws_from(
    model: Model, density_of: Callable[[Symbol], Density], count: int, generator: Generator
) -> Array:
    """From a model with mass 1. The variables of a joint density fill the second axis.

    `density_of` gives the marginal of a variable, which the caller may have resolved already.
    """
    if model.image_of:
        source, g = model.image_of
        wholes = _fresh_draws(normalised(source), count, generator)
        return Function(g, source.domain, source.variables)(wholes)
    order = sorted(model.nested, key=lambda x: not model.domain[x].integer)
    first = order[0]
    firsts = density_of(first).draws(count, generator)
    if len(order) == 1:
        return firsts
    if model.domain[first].integer:
        return _given_whole_numbers(model, first, firsts, generator)
    return _in_turn(model, order, firsts, generator)


def _fresh_draws(model: Model, count: int, generator: Generator) -> Array:
    def density_of(x: Symbol) -> Density:
        is_marginal = len(model.variables) > 1
        single = marginal_of(model, [x]).model if is_marginal else model
        require_numerical(single)
        return Density(single, is_marginal)

    return draws_from(model, density_of, count, generator)


def _in_turn(model: Model, order: list[Symbol], firsts: Array, generator: Generator) -> Array:
    """Draws of continuous variables, from those of the first."""
    drawn = {order[0]: firsts}
    for x in order[1:]:
        so_far = model if x == order[-1] else marginal_of(model, [*drawn, x]).model
        where = so_far.domain[x]
        if where.atoms:
            raise UndecidedError(f"Draws of {x} given the others cannot have point masses.")
        _, kernel = split(so_far.density, x)
        drawn[x] = conditional_draws(kernel, x, where, drawn, generator.random(len(firsts)))
    return np.column_stack([drawn[x] for x in model.variables])


def _given_whole_numbers(model: Model, k: Symbol, wholes: Array, generator: Generator) -> Array:
    """Draws of all the variables, from those of k."""
    others = [x for x in model.variables if x != k]
    domain, _ = innermost(others, [k], model.domain)
    draws = np.empty((len(wholes), len(others)))
    for value in np.unique(wholes):
        fixed = {k: sp.Integer(int(value))}
        # Its mass is not 1, but no draw depends on the constant.
        kernel = substitute(model.density, fixed)
        given = Model.of(others, kernel, pinned(domain, fixed), normalised=True)
        has_value = wholes == value
        rows = _fresh_draws(given, int(has_value.sum()), generator)
        draws[has_value] = rows.reshape(-1, len(others))
    return np.insert(draws, model.variables.index(k), wholes, axis=1)
