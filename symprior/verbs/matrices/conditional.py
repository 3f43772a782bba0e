"""`conditional` and `marginal`, for a model with matrices."""

import re
from typing import Any

from sympy import Symbol

from symprior.core.errors import NotationError
from symprior.core.matrix_model import MatrixModel
from symprior.core.steps import phrase
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.results.derivation import Derivation
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse
from symprior.verbs.common.arguments import Source
from symprior.verbs.common.questions import sides_of_the_bar
from symprior.verbs.matrices.conditioning import (
    condition_on,
    names_for,
    require_finite_mass,
)
from symprior.verbs.matrices.sources import read_with_data, symbols_named, variables_named
from symprior.verbs.matrices.steps.results import derivation_of


def matrix_conditional(
    target: Any, source: Source, data: Any, is_marginal: bool = False
) -> Derivation:
    model, known, seen = read_with_data(data, source)
    asked, after = sides_of_the_bar(target)
    targets = variables_named(asked, model, known)
    given = tuple(x for x in model.variables if x not in targets)
    if is_marginal and (after is not None or seen):
        raise NotationError("A marginal is given no variable. Use conditional('x | y', ...).")
    if is_marginal:
        given = ()
    elif after is not None:
        given, known = _after_the_bar(after, seen, model, known)
    for x in set(targets).intersection([*given, *known.values]):
        raise NotationError(f"{x} is asked for, so it cannot be given too.")
    for x in set(seen).difference(given):
        raise NotationError(f"The data give {x}, which is integrated out. Put it after the bar.")
    if not given:
        require_finite_mass(model)
    result = condition_on(model, targets, given, names_for(model))
    kind = "Marginal density of" if is_marginal else "Density of"
    if after is None and not is_marginal:
        kind = "Full conditional of"
    reason = (
        "the joint density" if result.latents else phrase("the factors that hold ", list(targets))
    )
    return derivation_of(result, known, kind, reason)


def _after_the_bar(
    text: str, seen: tuple[Symbol, ...], model: MatrixModel, known: KnownMatrices
) -> tuple[tuple[Symbol, ...], KnownMatrices]:
    """Symbols that have no distribution may stand there too, and so may values."""
    given: list[Symbol] = []
    for item in re.split(r",|\s+and\s+", text):
        name, _, value = item.partition("=")
        if name.strip() == "data" and "data" not in known.names:
            given += seen
            continue
        symbols = symbols_named(name, known)
        given += [x for x in symbols if x in model.variables]
        if value:
            (tree,) = parse(value)
            known = known.with_values({symbols[-1]: Scope().formula(tree)})
    return tuple(dict.fromkeys(given)), known
