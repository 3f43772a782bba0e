"""Reads the arguments of a verb whose model has vectors or matrices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sympy import Add, Expr, Symbol

from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import DefiniteLetter, Matrix, Ones, holds
from symprior.core.matrix_model import MatrixModel
from symprior.core.nodes import free
from symprior.core.records import record
from symprior.data.meaning.matrix_labels import with_labels
from symprior.data.meaning.matrix_values import KnownMatrices
from symprior.notation.matrices.reading import read_matrices
from symprior.results.derivation import Derivation
from symprior.results.matrices.distribution import MatrixDistribution
from symprior.syntax.parser import parse
from symprior.syntax.spelling import name_among
from symprior.syntax.trees import Tree
from symprior.verbs.common.arguments import Source, words_of
from symprior.verbs.matrices.conditioning import as_joint_density


@record
class Given:
    model: MatrixModel
    known: KnownMatrices
    values: tuple[Expr, ...] = ()  # of the further formulas


def read_given(
    *sources: Source,
    formulas: Sequence[Tree] = (),
    ranges: Sequence[Tree] = (),
    named: Any = None,
    rivals: bool = False,
) -> Given:
    """An earlier result brings the values that it was given."""
    each = list(map(_text_or_law, sources))
    laws = [source for source in each if isinstance(source, MatrixDistribution)]
    texts = [s.as_model() if isinstance(s, MatrixDistribution) else s for s in each]
    squared = [tree for word in words_of(named or []) for tree in parse(word)]
    sizes = {x: size for law in laws for x, size in law.known.sizes.items()}
    reading = read_matrices(texts, formulas, ranges, squared, sizes, rivals)
    model = reading.model
    if rivals and len(laws) > 1:
        raise UndecidedError("Beside matrices, give one of the two densities as text.")
    known = KnownMatrices.of(model.space)
    for law in laws:
        held = set(law.as_model().space.domain.ranges) - set(law.model.variables)
        known = known.with_values({x: v for x, v in law.known.values.items() if x in held})
        labels = {size: own for size, own in law.known.labels.items() if free(size) <= held}
        known = replace(known, labels=with_labels(known.labels, labels.items()))
    return Given(model, known, reading.values)


def _text_or_law(source: Source) -> str | MatrixDistribution:
    if isinstance(source, list | tuple) and all(isinstance(each, str) for each in source):
        return "\n".join(source)
    if isinstance(source, Derivation):
        source = source.distribution
    if isinstance(source, str | MatrixDistribution):
        return source
    raise UndecidedError("Beside matrices, give this part of the model as text.")


def read_with_data(
    data: Any, *sources: Source, observed: Any = None, wrt: Any = None
) -> tuple[MatrixModel, KnownMatrices, tuple[Symbol, ...]]:
    """With the variables that are named as observed, or that the data give."""
    given = read_given(*sources, named=wrt)
    model, known = as_joint_density(given.model), given.known
    named = () if observed is None else variables_named(observed, model, known)
    if data is not None:
        parents = {x for factor in model.factors for x in model.parents(factor)}
        leaves = [x for x in model.variables if x not in parents]
        known = known.with_values(known.of_data(data, named or leaves, bare_designs(model)))
    return model, known, tuple(x for x in model.variables if x in named or x in known.values)


def bare_designs(model: MatrixModel) -> list[Symbol]:
    """The designs to which the model adds no intercept."""
    return [
        x
        for x, letter in model.space.letters.items()
        if letter.columns != 1
        and not isinstance(letter, DefiniteLetter)
        and x not in model.variables
        and not _has_intercept(x, model)
    ]


def _has_intercept(design: Symbol, model: MatrixModel) -> bool:
    for factor in model.factors:
        for total in factor.single.atoms(Matrix):
            words = [term.word for term in total.terms if free(term.coefficient)]
            if holds(total, design) and (Ones(total.rows),) in words:
                return True
        for meaning in factor.entrywise.meanings.values() if factor.entrywise else ():
            terms = [term for term in Add.make_args(meaning) if free(term)]
            if holds(meaning, design) and not all(holds(term, factor.index) for term in terms):
                return True
    return False


def variables_named(names: Any, model: MatrixModel, known: KnownMatrices) -> tuple[Symbol, ...]:
    symbols = symbols_named(names, known)
    for x in set(symbols).difference(model.variables):
        offer = ", ".join(map(str, model.variables))
        raise NotationError(f"{x} has no distribution in the model. The variables are: {offer}.")
    return symbols


def symbols_named(names: Any, known: KnownMatrices) -> tuple[Symbol, ...]:
    """Each by its name, with or without its index."""
    if isinstance(names, list | tuple):
        names = ", ".join(map(str, names))
    words = words_of(re.sub(r"\s+and\s+|[()$]", " ", str(names)))
    symbols = tuple(known.symbol_meant(_plain(word, known)) for word in words)
    if not symbols or len(set(symbols)) < len(symbols):
        raise NotationError(f"Name each symbol once. The model has: {', '.join(known.names)}.")
    return symbols


def _plain(word: str, known: KnownMatrices) -> str:
    indices = "|".join(index.stem for index in known.space.domain.indices)
    if re.search(r"\[\d+\]", word):
        raise NotationError(f"Ask for the whole of it, and then take .marginal({word!r}).")
    own = re.sub(rf"(\[({indices})\]|_({indices})|[ᵢⱼ])$", "", word)
    return name_among(own, known.names)
