"""The model with one more observation, for a predictive.

After a sample y[i] it is one y_new, with x_new for each row or entry that the sample's own had.
After a vector y it is a vector y_new, whose design X_new has any number of rows.
"""

from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.matrices.algebra import of, of_word, times, transposed
from symprior.calculus.matrices.measures import trace
from symprior.core import matrices as nodes
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import Letter, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.ranges import Range
from symprior.core.symbols import Index, fresh, symbol
from symprior.notation.defaults import POSITIVE_COUNTS

_NEW = "_new"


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
    new = symbol(x.name + _NEW)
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
    has_design = size.is_Symbol and not any(holds(x, size) for x in unknowns)
    own = [x for x in held if x.symbol == y or (has_design and x.rows == size)]
    if any(isinstance(x, nodes.DefiniteLetter) and x.symbol != y for x in own):
        raise UndecidedError(
            "With correlated errors, a new observation needs its covariance with the old ones, "
            "which the model does not give."
        )
    names = {x.symbol: _renamed(x.symbol, space) for x in own}
    total = space.totals.get(y, S.One)
    if total.is_Symbol:
        names[total] = _renamed(total, space)
    changes: dict[Basic, Basic] = dict(names)
    ranges = {}
    if has_design:
        changes[size] = rows = fresh("mMN", space.domain.ranges)
        taken = {index.stem for index in space.domain.indices}
        index = Index(next(letter for letter in "lrstuvw" if letter not in taken))
        changes[space.index_over(size)] = index
        ranges = {rows: POSITIVE_COUNTS, index: Range(S.One, rows, integer=True)}
    space = _with(space, names, [x.xreplace(changes) for x in own])
    single, density, statement = sp.Tuple(factor.single, factor.density, factor.statement).xreplace(
        changes
    )
    new = MatrixFactor(
        (names[y],), single, density, statement, True, changes.get(factor.index, factor.index)
    )
    return new, replace(space, domain=space.domain.with_ranges(ranges))
