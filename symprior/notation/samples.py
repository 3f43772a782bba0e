"""The limits on indices: all the texts together have one sample, whose index runs from 1 to n."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from symprior.core.errors import HierarchyError, NotationError
from symprior.core.model import Model
from symprior.core.ranges import Range
from symprior.core.symbols import Index, is_index, is_indexed
from symprior.evaluation.points.draws import needed
from symprior.notation.defaults import POSITIVE_COUNTS
from symprior.notation.ranges import Ranges
from symprior.notation.texts import Declaration
from symprior.syntax.formulas import Scope
from symprior.syntax.trees import Tree


def used_by(model: Model) -> set[Symbol]:
    """The symbols that a model from an earlier derivation still needs."""
    return set(needed(model.domain, {*model.variables, *model.parameters}))


def range_sample(
    known: Ranges, declarations: list[Declaration], earlier: Sequence[Model], scope: Scope
) -> Expr | None:
    """Note the range of the sample's size. Return that size, which may be an earlier model's."""
    indexed = [x for x in scope.places if is_indexed(x)]
    if indexed:
        place = scope.places[indexed[0]]
        _require_one_sample(indexed, scope)
        index = _only_index(indexed, known, place)
        _require_no_earlier_sample(earlier, place)
        for declaration in declarations:
            _require_indexed_variables(declaration, index)
        range_size(known.first(index).upper, known, place)
    return next((known.first(x).upper for x in known.of if is_index(x)), None)


def _require_one_sample(indexed: list[Symbol], scope: Scope) -> None:
    for x in indexed:
        if x.subscripts != indexed[0].indices[:1]:
            raise beyond_one_sample(scope.places[x], "A sample needs one index.")


def beyond_one_sample(place: Tree, cause: str) -> NotationError:
    advice = "For a hierarchical model, use conditional, marginal or gibbs."
    return HierarchyError.at(place.text, place.start, place.end, f"{cause} {advice}")


def _only_index(indexed: list[Symbol], known: Ranges, place: Tree) -> Index:
    (index,) = indexed[0].indices
    ranges = {where for where, _ in known.of.get(index, [])}
    if len(ranges) != 1 or not counts_from_one(*ranges):
        raise place.error(f"A sample needs one index with a range, such as '{index.stem} in 1..n'.")
    return index


def counts_from_one(where: Range) -> bool:
    return where.integer and where.lower == 1 and not where.upper.is_infinite


def _require_no_earlier_sample(earlier: Sequence[Model], place: Tree) -> None:
    if any(used_by(model) & set(model.domain.definitions) for model in earlier):
        raise place.error(
            "One sample of symbolic size is the limit, and the prior already rests on one. "
            "Pass data instead."
        )


def _require_indexed_variables(declaration: Declaration, index: Index) -> None:
    varies = any(map(is_indexed, declaration.symbols))
    if varies and not all(map(is_indexed, declaration.variables)):
        raise declaration.tree.error(
            f"This varies with {index.stem}, so its variable needs the index too: "
            f"y[{index.stem}] ~ ..."
        )


def range_size(size: Expr, known: Ranges, place: Tree) -> None:
    if size.is_Symbol:
        known.add(size, POSITIVE_COUNTS, place)
    elif not (size.is_Integer and size > 0):
        raise place.error("A sample's size must be a symbol or a positive whole number.")
