"""Reads a verb's arguments: models from text or from earlier results, and names of symbols."""

import re
from collections.abc import Sequence
from typing import Any

from sympy import Symbol

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.notation.models import Parsed, Reading
from symprior.results.derivation import Derivation
from symprior.results.distribution import Distribution
from symprior.syntax.matrices import mentions_matrices
from symprior.syntax.parser import parse
from symprior.syntax.spelling import name_among
from symprior.syntax.trees import Tree

Source = str | Derivation | Distribution | Sequence[str | Derivation | Distribution]


def read(
    *sources: Any,
    ranges: Sequence[Tree] = (),
    named: Any = None,
    censored: bool = False,
    hierarchical: bool = False,
) -> Reading:
    """A model for each source, all on one domain.

    `named` are parameters, as in wrt=. A square among them becomes a symbol.
    """
    if has_matrices(*sources):
        raise UndecidedError(
            "This verb does not take vectors or matrices. Derive a scalar's density with "
            "conditional or transform, give it numbers, and use that."
        )
    squared = [tree for word in words_of(named or []) for tree in parse(word)]
    texts = [text_or_model(source) for source in sources]
    return Reading(texts, ranges, squared, censored, hierarchical)


def has_matrices(*sources: Any) -> bool:
    for source in sources:
        law = source.law if isinstance(source, Derivation) else source
        if isinstance(law, Distribution) and law.has_matrices:
            return True
        if mentions_matrices(source) or (
            isinstance(source, list | tuple) and has_matrices(*source)
        ):
            return True
    return False


def text_or_model(source: Any) -> Any:
    if isinstance(source, list | tuple) and not isinstance(source, Parsed):
        return _independent(source)
    if isinstance(source, Derivation):
        source = source.distribution
    if not isinstance(source, Distribution):
        return source
    source = source.without_indices()
    if source.model.image_of:
        raise UndecidedError(
            "This variable takes scattered values. Work with the whole numbers that it comes from."
        )
    return source.model


def _independent(sources: Sequence[Any]) -> Model:
    """The joint density of several results or models."""
    models = read(*sources).models
    variables = [x for model in models for x in model.variables]
    if not models or len(set(variables)) < len(variables):
        raise NotationError("Each result in a list needs a variable of its own. Rename one.")
    if any(set(model.parameters) & set(variables) for model in models):
        raise NotationError("The results in a list must be independent, but one rests on another.")
    results = [source for source in map(text_or_model, sources) if isinstance(source, Model)]
    if sum(map(_holds_statistics, results)) > 1:
        raise NotationError("One sample of symbolic size is the limit. Pass data instead.")
    factors = tuple(factor for model in models for factor in model.factors)
    normalised = all(model.normalised for model in models)
    return Model(factors, models[0].domain, models[0].conventions, normalised)


def _holds_statistics(model: Model) -> bool:
    return any(p in model.domain.definitions for p in model.parameters)


def words_of(names: Any) -> list[str]:
    if isinstance(names, str):
        return re.sub(r"\s*(\^|\*\*)\s*", "^", names).replace(",", " ").split()
    if isinstance(names, list | tuple):
        return [str(name) for name in names]
    return [str(names)]


def chosen(
    names: Any, among: Sequence[Symbol], option: str, kind: str = "continuous parameter"
) -> list[Symbol]:
    """The symbols that an option such as wrt= names."""
    if not isinstance(names, str | Symbol | list | tuple):
        raise NotationError(f"{option} must be a name or a list of names.")
    by_name = {s.name: s for s in among}
    wanted = [name_among(word, by_name) for word in words_of(names)]
    offer = f"The {kind.split()[-1]}s are: {', '.join(by_name) or 'none'}."
    for name in wanted:
        if name not in by_name:
            raise NotationError(f"In {option}, {name} is not a {kind} of the model. {offer}")
    if not wanted or len(set(wanted)) < len(wanted):
        raise NotationError(f"In {option}, name each {kind} once. {offer}")
    return [by_name[name] for name in wanted]
