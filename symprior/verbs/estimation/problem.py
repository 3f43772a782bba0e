"""Reads a likelihood that has no prior, and settles which of its symbols are unknown."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import S, Symbol

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.symbols import is_indexed, symbol
from symprior.data.reading.sources import names_in
from symprior.verbs.common.arguments import Source, chosen, read
from symprior.verbs.common.latent import observed_names, without_latent
from symprior.verbs.common.normalising import as_likelihood
from symprior.verbs.updating.problem import (
    Preparation,
    Problem,
    problem_with,
    refuse_column_for_constant,
)


def read_likelihood(likelihood: Source, data: Any, wrt: Any) -> Problem:
    """A flat prior only carries the unknowns and their ranges. It is never shown."""
    (model,) = read(likelihood, named=wrt, censored=True).models
    if data is not None and isinstance(likelihood, str):
        refuse_column_for_constant(likelihood, model, data)
    unknowns = _unknowns(model, data, wrt)
    unit_mass = as_likelihood(replace(model, domain=model.domain.inside(*unknowns)))
    joint = replace(unit_mass.model, domain=model.domain)
    marginal = without_latent(joint, observed_names(model, None, data))
    flat = Model.of(unknowns, S.One, model.domain)
    return problem_with(Preparation(model, flat, None, unit_mass, marginal), data)


def _unknowns(model: Model, data: Any, wrt: Any) -> list[Symbol]:
    """By default, the continuous parameters that neither the data nor the design give."""
    domain = model.domain
    continuous = [
        p
        for p in model.parameters
        if not (domain[p].integer or is_indexed(p) or p in domain.definitions)
    ]
    names = None if data is None else names_in(data, [p.name for p in model.parameters])
    given = [p for p in continuous if p.name in (names or [])]
    if wrt is not None:
        unknowns = chosen(wrt, continuous, "wrt")
        for x in set(unknowns).intersection(given):
            raise NotationError(f"{x} is in wrt, so it is unknown, but the data give it too.")
        return unknowns
    censoring = free(sp.Tuple(*(atom for y in model.variables for atom in domain[y].atoms)))
    means = {symbol(f"{x.stem}bar") for x in model.parameters if is_indexed(x)}
    unknowns = [p for p in continuous if p not in {*given, *censoring, *means}]
    if not unknowns:
        raise NotationError(
            "The model has no continuous parameter to estimate. Put a symbol in place of a number, "
            "or write an array of parameters as a vector."
        )
    return unknowns


def require_continuous(prior: Model) -> None:
    for x in prior.variables:
        if prior.domain[x].integer or prior.domain[x].atoms:
            raise UndecidedError(
                f"The prior of {x} has point masses, so the posterior has no curvature. Use "
                "posterior."
            )
