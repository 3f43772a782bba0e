"""The model with one more observation, for a predictive.

After a sample y[i] it is one y_new, with x_new for each row or entry that the sample's own had.
After a vector y it is a vector y_new, whose design X_new has any number of rows. What the
likelihood takes from the whole sample, such as n or mean(x), keeps its old value.
"""

from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.matrices.algebra import of, of_word, times, transposed
from symprior.calculus.matrices.independence import independent_normals
from symprior.calculus.matrices.measures import trace
from symprior.core import matrices as nodes
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import Letter, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.nodes import Over, Statement, free
from symprior.core.ranges import Range
from symprior.core.symbols import Index, fresh, symbol
from symprior.families.matrices.table import MatrixMember, product_over
from symprior.notation.defaults import POSITIVE_COUNTS
from symprior.verbs.matrices.new_rows import NewRows

NEW = "_new"


def with_new_observation(
    model: MatrixModel, seen: tuple[Symbol, ...]
) -> tuple[MatrixModel, tuple[Symbol, ...]]:
    factor, *others = model.factors[: model.counts[0]]
    if others or factor.variables != seen:
        raise UndecidedError(
            "It is not clear what a new observation rests on. Add it to the model under a name of "
            "its own, and use conditional."
        )
    new, space = (_one_more if factor.is_sample else _another_vector)(factor, model)
    return replace(model, factors=(*model.factors, new), space=space), new.variables


def _renamed(x: Symbol, space: Space) -> Symbol:
    new = symbol(x.name + NEW)
    if new in space.domain.ranges:
        raise NotationError(f"The new observation needs the name {new}. Rename that symbol.")
    return new


def _with(space: Space, names: dict[Symbol, Symbol], letters: list[Letter]) -> Space:
    ranges = {new: space.domain[x].substitute(names) for x, new in names.items()}
    totals = {names[x]: whole.xreplace(names) for x, whole in space.totals.items() if x in names}
    return replace(
        space,
        domain=space.domain.with_ranges(ranges),
        letters={**space.letters, **{letter.symbol: letter for letter in letters}},
        totals={**space.totals, **totals},
    )


def _one_more(factor: MatrixFactor, model: MatrixModel) -> tuple[MatrixFactor, Space]:
    space = model.space
    names: dict[Symbol, Symbol] = {}
    letters: list[Letter] = []
    changes: dict[Basic, Expr] = {}
    for node in sorted(factor.single.atoms(nodes.Entry, nodes.Row), key=str):
        if not holds(node, factor.index):
            continue
        first, *rest = (node.letter,) if isinstance(node, nodes.Row) else node.matrix.word
        if not isinstance(first, Letter) or first.symbol in set(model.variables) - set(
            factor.variables
        ):
            raise UndecidedError("A new observation needs covariates that are data.")
        new = names.setdefault(first.symbol, _renamed(first.symbol, space))
        if first.columns == 1:
            changes[node] = new
            continue
        letters.append(Letter(new, first.columns, S.One))
        row = transposed(of(letters[-1]))
        is_row = isinstance(node, nodes.Row)
        changes[node] = letters[-1] if is_row else trace(times(row, of_word(tuple(rest), S.One)))
    # What runs over the whole sample is kept as it is, which hides its entries from `xreplace`.
    changes |= {node: node for node in factor.single.atoms(Over) if not holds(node, factor.index)}
    density = factor.single.xreplace(changes)
    variables = tuple(names[y] for y in factor.variables)
    new_factor = MatrixFactor(variables, density, density, factor.statement.xreplace(changes), True)
    return new_factor, _with(space, names, letters)


def _another_vector(factor: MatrixFactor, model: MatrixModel) -> tuple[MatrixFactor, Space]:
    space = model.space
    (y,) = factor.variables
    if y not in space.letters:
        raise UndecidedError("Add the new observation to the model by a name, and use conditional.")
    size = space.letters[y].rows
    held = [space.letters[x] for x in space.symbols_of(factor.density) if x in space.letters]
    unknowns = [x for x in held if x.symbol in model.variables and x.symbol != y]
    if any(size in x.shape or holds(x, *free(size)) for x in unknowns):
        return _replicate(factor, space)
    if size.is_Symbol:
        return _at_new_rows(factor, space)
    if factor.entrywise is None and any(x.rows == size != x.columns != 1 for x in held):
        _mean_and_diagonal(factor, space.letters[y])
    return _replicate(factor, space)


def _mean_and_diagonal(factor: MatrixFactor, y: Letter) -> tuple[nodes.Matrix, nodes.Matrix]:
    moments = independent_normals(factor.density, y)
    if moments is None:
        raise UndecidedError(
            "With correlated errors, or others that are not independent, a new observation needs "
            "its covariance with the old ones, which the model does not give. Write what they "
            "share as a latent variable, as in y ~ Normal(X beta + Z u, sigma)."
        )
    return moments


def _replicate(factor: MatrixFactor, space: Space) -> tuple[MatrixFactor, Space]:
    """Another draw of the whole vector, or of more counts."""
    (y,) = factor.variables
    names = {y: _renamed(y, space)}
    total = space.totals.get(y, S.One)
    if total.is_Symbol:
        names[total] = _renamed(total, space)
    parts = sp.Tuple(factor.single, factor.density, factor.statement)
    single, density, statement = parts.xreplace(names)
    new = MatrixFactor((names[y],), single, density, statement, True, factor.index)
    return new, _with(space, names, [space.letters[y].xreplace(names)])


def _at_new_rows(factor: MatrixFactor, space: Space) -> tuple[MatrixFactor, Space]:
    (y,) = factor.variables
    old = space.letters[y]
    count = fresh("mMN", space.domain.ranges)
    taken = {index.stem for index in space.domain.indices}
    index = Index(next(letter for letter in "lrstuvw" if letter not in taken))
    rows = NewRows(old.rows, space.index_over(old.rows), count, index, lambda x: _renamed(x, space))
    new_y = rows.matrix(of(old))
    if factor.entrywise:
        single = rows.within(factor.single)
        density = product_over(single, index, count)
        statement = rows.within(factor.statement)
    else:
        mean, covariance = map(rows.matrix, _mean_and_diagonal(factor, old))
        member = MatrixMember("MultivariateNormal", (mean, covariance), index)
        single = density = member.density(new_y)
        statement = Statement.of(new_y, "~", member.label)
    for x in space.domain[y].symbols.intersection(space.letters):
        rows.matrix(of(space.letters[x]))  # a bound for each entry has new rows too
    names = {x: letter.symbol for x, letter in rows.letters.items()}
    space = _with(space, names, list(rows.letters.values()))
    ranges = {count: POSITIVE_COUNTS, index: Range(S.One, count, integer=True)}
    new = MatrixFactor((names[y],), single, density, statement, True, factor.index and index)
    return new, replace(space, domain=space.domain.with_ranges(ranges))
