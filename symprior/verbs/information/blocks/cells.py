"""The Fisher information of a model with vectors or matrices, one block for each two parameters.

Where each entry of y follows a scalar model in some inputs η, the scalar engine gives the
information w in those, and the chain rule gives Σ J' diag(w) J, with J the Jacobian of an input.
For a family of vectors, u'Iv is minus the expected second differential of log f along u and v.

The coordinates of a simplex are all its parts but the last, and those of a symmetric matrix are its
lower triangle, by columns.
"""

from dataclasses import replace
from itertools import combinations_with_replacement, product

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.matrices.algebra import (
    block,
    content,
    of,
    ones,
    plus,
    scaled,
    times,
    transposed,
    turned,
    zero,
)
from symprior.calculus.matrices.differentials import (
    Differential,
    Variable,
    as_matrix,
    between,
    coefficients_of,
    direction_for,
    jacobian,
)
from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.measures import det, diagonal, stacked, total, trace
from symprior.calculus.matrices.moments import collected
from symprior.calculus.matrices.names import Names
from symprior.calculus.matrices.rewriting import with_open_traces
from symprior.core import limits
from symprior.core import matrices as nodes
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.matrices import DefiniteLetter, Letter, Matrix, Word, holds
from symprior.core.matrix_model import MatrixFactor, MatrixModel, Space
from symprior.core.nodes import free, indices_in
from symprior.core.parts import conjuncts, is_open, split
from symprior.core.records import record
from symprior.families.matrices.masters import with_totals
from symprior.families.matrices.table import product_over
from symprior.results.matrices.links import MatrixLink
from symprior.verbs.information import matrix as scalar
from symprior.verbs.matrices.conditioning import names_for, with_mass_known
from symprior.verbs.matrices.laws import law_of, moments_of, setting_for

Cells = dict[tuple[Symbol, Symbol], Matrix]


@record
class OfEntries:
    factor: MatrixFactor
    count: Expr
    scalar: scalar.Information
    inputs: list[Expr]  # what its parameters mean, at the index
    weights: sp.ImmutableMatrix  # the information in those, at the index
    cells: Cells


@record
class Curvature:
    """The expected second differential of log f, along a direction for each parameter."""

    parameters: tuple[Symbol, Symbol]
    directions: tuple[Letter | None, Letter | None]  # a scalar moves by 1
    expected: Expr


@record
class OfFamily:
    factor: MatrixFactor  # of one observation
    count: Expr
    law: MatrixLink
    logarithm: Expr
    curvatures: list[Curvature]
    cells: Cells


@record
class Information:
    model: MatrixModel  # with one observation in place of a sample of vectors
    parameters: tuple[Symbol, ...]
    parts: list[OfEntries | OfFamily]
    cells: list[list[Matrix]]
    own_determinants: list[Expr]  # of the blocks on the diagonal
    conditions: Boolean
    names: Names

    @property
    def matrix(self) -> Matrix:
        return block(self.cells)

    @property
    def value(self) -> Expr:
        return trace(self.matrix) if self.matrix.shape == (1, 1) else self.matrix


def default_parameters(model: MatrixModel) -> tuple[Symbol, ...]:
    """Designs are data, and so is whatever else has a row for each observation."""
    space = model.space
    held = free(sp.Tuple(*(factor.density for factor in model.factors))) - set(model.variables)
    letters = [letter for x, letter in space.letters.items() if x in held]
    designs = [x for x in letters if x.columns != 1 and not isinstance(x, DefiniteLetter)]
    rows = {x.rows for x in designs if x.rows != x.columns}
    covariates = {
        node.matrix.word[0].atom
        for factor in model.factors
        for node in factor.density.atoms(nodes.Trace)
        if factor.entrywise and isinstance(node.matrix.word[0], nodes.Transposed)
    }
    data = {x.symbol for x in letters if x in designs or x.rows in rows or x in covariates}
    parameters = [
        x for x in space.symbols_of(*held) if x not in data and not space.domain[x].integer
    ]
    counts = {space.domain[f.index].upper for f in model.factors if f.entrywise and f.index}
    for_each_observation = {x.symbol for x in letters if x.rows in counts}
    shared = [x for x in parameters if x not in for_each_observation]
    return tuple(shared or parameters)


def information_of(model: MatrixModel, parameters: tuple[Symbol, ...]) -> Information:
    _require_parameters(model, parameters)
    factors = [
        with_mass_known(f, model, is_likelihood=True) if not f.entrywise else f
        for f in model.factors
    ]
    counts = [model.space.domain[f.index].upper if f.index else S.One for f in factors]
    model = of_one_observation(replace(model, factors=tuple(factors)))
    names = names_for(model)
    parts: list[OfEntries | OfFamily] = []
    for factor, count in zip(model.factors, counts, strict=True):
        if holds(factor.density, *parameters):
            find = _of_entries if factor.entrywise else _of_family
            parts.append(find(factor, count, parameters, model, names))
    cells = [[plus(*(part.cells[p, q] for part in parts)) for q in parameters] for p in parameters]
    conditions = sp.And(*(_conditions_of(part, model.space) for part in parts))
    determinants = [det(cells[k][k]) for k in range(len(parameters))]
    for k, p in enumerate(parameters):
        if p in model.space.totals:
            cells[k][k], determinants[k] = _on_the_simplex(cells, k, Knowledge(model.space))
    sizes = [cells[k][k].rows for k in range(len(parameters))]
    for j, k in product(range(len(parameters)), repeat=2):
        cells[j][k] = cells[j][k] if cells[j][k].terms else zero(sizes[j], sizes[k])
    return Information(model, parameters, parts, cells, determinants, conditions, names)


def _require_parameters(model: MatrixModel, parameters: tuple[Symbol, ...]) -> None:
    space = model.space
    if any(map(model.parents, model.factors)):
        raise UndecidedError("Beside matrices, the information needs a model of one level.")
    if not parameters:
        raise NotationError("The model has no continuous parameter. Name one with wrt.")
    if len(parameters) > limits.PARAMETERS:
        raise UndecidedError(f"The limit is {limits.PARAMETERS} parameters. Name some with wrt.")
    for p in parameters:
        is_held = any(holds(factor.density, p) for factor in model.factors)
        if p in model.variables or space.domain[p].integer or not is_held:
            raise NotationError(f"{p} is not a continuous parameter of the model.")
        letter = space.letters.get(p)
        if letter and letter.columns != 1 and not isinstance(letter, DefiniteLetter):
            raise UndecidedError(
                f"A parameter is a scalar, a vector or a covariance, and {p} is not."
            )


def of_one_observation(model: MatrixModel) -> MatrixModel:
    letters = dict(model.space.letters)
    factors = []
    for factor in model.factors:
        if factor.index and not factor.entrywise:
            (y,) = factor.variables
            rows = model.space.letters[y]
            one = Letter(y, rows.columns, S.One)
            single = factor.single.xreplace({nodes.Row(rows, factor.index): one})
            if indices_in(single):
                raise UndecidedError("These vectors must be alike, without covariates.")
            letters[y] = one
            factor = replace(factor, single=single, density=single)
        factors.append(factor)
    return replace(model, factors=tuple(factors), space=replace(model.space, letters=letters))


def _of_entries(
    factor: MatrixFactor,
    count: Expr,
    parameters: tuple[Symbol, ...],
    model: MatrixModel,
    names: Names,
) -> OfEntries:
    assert factor.entrywise is not None
    meanings = factor.entrywise.meanings
    own = factor.entrywise.model
    symbols = [x for x in own.parameters if holds(meanings.get(x, x), *parameters)]
    fisher = scalar.information(own, [x.name for x in symbols])
    inputs = [meanings.get(x, x) for x in symbols]
    weights = sp.ImmutableMatrix(fisher.single.xreplace(meanings))
    if factor.index and is_open(weights):
        raise UndecidedError("The information in one observation has no closed form.")

    def whole(value: Expr) -> Matrix:
        return stacked(value, factor.index, count) if factor.index else as_matrix(value)

    def weight(j: int, k: int) -> Matrix:
        if not factor.index:
            return as_matrix(weights[j, k])
        wanted = ["W", "V"] if len(inputs) == 1 else [f"W_{min(j, k) + 1}{max(j, k) + 1}"]
        return names.matrix(wanted, diagonal(weights[j, k], factor.index, count))

    slopes = {
        p: [jacobian(whole(value), _variable(p, model.space)) for value in inputs]
        for p in parameters
    }
    cells = {}
    for p, q in product(parameters, repeat=2):
        pairs = product(range(len(inputs)), repeat=2)
        cells[p, q] = _plain(
            plus(*(times(turned(slopes[p][j]), weight(j, k), slopes[q][k]) for j, k in pairs))
        )
    return OfEntries(factor, count, fisher, inputs, weights, cells)


def _plain(cell: Matrix) -> Matrix:
    return as_matrix(trace(cell)) if cell.shape == (1, 1) else cell


def _variable(p: Symbol, space: Space) -> Variable:
    return space.letters.get(p, p)


def _conditions_of(part: OfEntries | OfFamily, space: Space) -> Boolean:
    """What the scalar engine needs, for each entry."""
    if not isinstance(part, OfEntries) or part.factor.entrywise is None:
        return S.true
    index = part.factor.index
    needs = []
    for test in conjuncts(part.scalar.assumptions.conditions):
        own = test.xreplace(part.factor.entrywise.meanings)
        if index is None or not holds(own, index):
            needs.append(own)
        elif isinstance(own, sp.Gt | sp.Lt):
            margins = stacked(own.gts - own.lts, index, part.count)
            needs.append(Knowledge(space).needs_positive(margins))
        else:
            raise UndecidedError("The information in one observation is not finite throughout.")
    return sp.And(*needs)


def _of_family(
    factor: MatrixFactor,
    count: Expr,
    parameters: tuple[Symbol, ...],
    model: MatrixModel,
    names: Names,
) -> OfFamily:
    setting = setting_for(model, names)
    law = law_of(factor, setting)
    moments = moments_of(law)
    _require_no_vector_on_a_diagonal(factor, parameters, model.space)
    logarithm = setting.kernel(factor.single).logarithm
    curvatures = []
    cells = {}
    for p, q in combinations_with_replacement(parameters, 2):
        u, v = (_direction(x, model.space) for x in (p, q))
        second = Differential(q, _moved(v))(Differential(p, _moved(u))(logarithm))
        expected = collected(with_open_traces(moments.expected(second), _has_a_direction))
        curvatures.append(Curvature((p, q), (u, v), expected))
        cell = _plain(scaled(-count, _as_block(expected, u, v)))
        cells[q, p] = transposed(cell)
        cells[p, q] = cell
    return OfFamily(factor, count, law, logarithm, curvatures, cells)


def _require_no_vector_on_a_diagonal(
    factor: MatrixFactor, parameters: tuple[Symbol, ...], space: Space
) -> None:
    diagonals = sp.Tuple(*factor.single.atoms(nodes.Diagonal))
    for p in parameters:
        if p in space.letters and holds(diagonals, p):
            raise UndecidedError(
                f"The information in {p} has no short form while it stands within diag(...). Write "
                "independent entries with a scalar family, as in y ~ Normal(m, var=v)."
            )


def _direction(p: Symbol, space: Space) -> Letter | None:
    return direction_for(space.letters[p]) if p in space.letters else None


def _moved(u: Letter | None) -> Expr:
    return S.One if u is None else of(u)


def _has_a_direction(node: sp.Basic) -> bool:
    return any(x.is_Dummy for x in free(node))


def _as_block(form: Expr, u: Letter | None, v: Letter | None) -> Matrix:
    """The M of u'Mv. For symmetric directions the form must be tr(WUWV)."""
    if not isinstance(u, DefiniteLetter) and not isinstance(v, DefiniteLetter):
        if u is not None:
            return coefficients_of(form, u) if v is None else between(form, u, v)
        return as_matrix(form) if v is None else transposed(coefficients_of(form, v))
    if form == 0:
        return zero(S.One)
    scalar_part, node = split(form, *(own.symbol for own in (u, v) if own is not None))
    word: Word = ()
    if isinstance(node, nodes.Trace):
        word = node.matrix.word or ()
    others = [atom for atom in word if atom not in (u, v)]
    alternates = len(word) == 4 and {u, v} in (set(word[::2]), set(word[1::2]))
    if not alternates or others[0] != others[1]:
        raise UndecidedError(
            "The information between a covariance and another parameter of that covariance has no "
            "short form. Leave one of them out with wrt."
        )
    return scaled(scalar_part, of(nodes.Duplicated(of(others[0]))))


def _on_the_simplex(cells: list[list[Matrix]], k: int, knowledge: Knowledge) -> tuple[Matrix, Expr]:
    """diag(w) becomes diag(w₁, ..., wₖ₋₁) + wₖ 11', whose determinant is Πw Σ(1/w)."""
    scalar_part, rest = content(cells[k][k])
    weights = rest.atom
    if not isinstance(weights, nodes.Diagonal) or any(
        c.terms for j, c in enumerate(cells[k]) if j != k
    ):
        raise UndecidedError("The information in these chances has no short form.")
    body, j, size = scalar_part * weights.body, weights.index, weights.size
    shared = times(ones(size - 1), transposed(ones(size - 1)))
    matrix = plus(diagonal(body, j, size - 1), scaled(body.xreplace({j: size}), shared))
    return matrix, product_over(body, j, size) * with_totals(total(1 / body, j, size), knowledge)
