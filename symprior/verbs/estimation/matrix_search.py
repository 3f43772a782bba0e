"""Climbs to a maximum with matrices, and says why it is the global one, or why there is none."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symprior.calculus.matrices.algebra import lifted, of
from symprior.calculus.matrices.differentials import (
    Differential,
    affine,
    direction_for,
    gradient,
    jacobian,
    symbol_of,
)
from symprior.calculus.matrices.kernels import terms_of
from symprior.calculus.matrices.measures import stacked
from symprior.calculus.matrices.squares import squares_in
from symprior.core.errors import ImproperError, SympriorError, TimeLimitError, UndecidedError
from symprior.core.matrices import Letter, Matrix, holds
from symprior.core.matrix_model import MatrixFactor
from symprior.core.nodes import Terms, free
from symprior.core.signs import ANY
from symprior.evaluation.floats.matrices import Arrays
from symprior.evaluation.quadrature import data_sums
from symprior.evaluation.quadrature.signed_logs import Log
from symprior.special.certified import NoValueError
from symprior.special.rounding import Array
from symprior.verbs.estimation.climbing import Climb, climb
from symprior.verbs.estimation.concavity import grounds_in_some_chart, is_concave
from symprior.verbs.estimation.matrix_objective import Layout, MatrixObjective
from symprior.verbs.estimation.maximum import SEPARATED
from symprior.verbs.estimation.objective import logarithm
from symprior.verbs.estimation.search import (
    Grounds,
    NoSummitError,
    Search,
    climbs_from,
    concluded,
    stalled,
)
from symprior.verbs.estimation.surface import typical_numbers
from symprior.verbs.matrices.separation import separation_in

_RESTARTS = 4
_AFIELD = 3.0  # standard deviations from the first summit, at which the others start
_FAILURES = (NoValueError, np.linalg.LinAlgError, ZeroDivisionError, OverflowError)


class _QuickArrays(Arrays):
    """A climb needs each term only to within the rounding of its sum, so none goes to mpmath."""

    @np.errstate(all="ignore")
    def elementwise(self, formula: Expr, numbers: Mapping[Symbol, Any], log: bool) -> Array:
        symbols = tuple(sorted(free(formula), key=str))
        if log or not symbols:
            return super().elementwise(formula, numbers, log)
        columns = np.broadcast_arrays(*(np.array(numbers[x], float, ndmin=1) for x in symbols))
        one_term = Terms(formula, symbols, {}, np.ones(1), ANY)
        return data_sums.total(one_term, [(column, Log.of(column)) for column in columns])


class MatrixSurface:
    """A term whose derivatives are no matrices is differentiated along each axis in turn."""

    def __init__(self, objective: MatrixObjective) -> None:
        space, unknowns = objective.model.space, objective.unknowns
        self.layout = Layout(space, unknowns, _QuickArrays(objective.known.values))
        self.formula = objective.height
        self._variables = [space.letters.get(x, x) for x in unknowns]
        self._in_blocks: list[tuple[list[Matrix], list[list[Matrix]]]] = []
        others = []
        for term in sp.Add.make_args(self.formula):
            try:
                firsts = [gradient(term, x) for x in self._variables]
                seconds = [[jacobian(g, x) for x in self._variables] for g in firsts]
            except TimeLimitError:
                raise
            except UndecidedError:
                others.append(term)
            else:
                self._in_blocks.append((firsts, seconds))
        self._others = sp.Add(*others)

    def height(self, x: Array) -> float:
        try:
            level = float(self.layout.at(x).number(self.formula))
        except _FAILURES:
            return -np.inf
        return level if np.isfinite(level) else -np.inf

    def slopes(self, x: Array) -> tuple[Array, Array]:
        arrays = self.layout.at(x)
        try:
            first, second = self._along_axes(arrays, len(x))
            for firsts, seconds in self._in_blocks:
                first += np.vstack([arrays(part) for part in firsts])[:, 0]
                second += np.block([[arrays(part) for part in row] for row in seconds])
        except _FAILURES:
            return np.full(len(x), np.nan), np.full((len(x), len(x)), np.nan)
        return first, (second + second.T) / 2

    @cached_property
    def _differentials(self) -> tuple[Layout, Expr, Layout, Expr]:
        """The first along u, and the second along u and v, with the layouts of those."""
        formula, found = self._others, []
        for _ in range(2):
            directions = [direction_for(x) for x in self._variables]
            steps = (of(u) if isinstance(u, Letter) else u for u in directions)
            pairs = zip(self.layout.unknowns, steps, strict=True)
            formula = sp.Add(*(Differential(x, step)(formula) for x, step in pairs))
            letters = {u.symbol: u for u in directions if isinstance(u, Letter)}
            space = replace(self.layout.space, letters=letters)
            found += [Layout(space, tuple(map(symbol_of, directions)), self.layout.arrays), formula]
        return found[0], found[1], found[2], found[3]

    def _along_axes(self, arrays: Arrays, count: int) -> tuple[Array, Array]:
        first, second = np.zeros(count), np.zeros((count, count))
        if self._others == 0:
            return first, second
        of_u, once, of_v, twice = self._differentials
        axes = np.eye(count)
        for j in range(count):
            along = arrays.at(of_u.unpacked(axes[j]))
            first[j] = float(along.number(once))
            for k in range(j + 1):
                both = along.at(of_v.unpacked(axes[k]))
                second[j, k] = second[k, j] = float(both.number(twice))
                along.share(both, dict.fromkeys(of_v.unknowns))
            arrays.share(along, dict.fromkeys(of_u.unknowns))
        return first, second


def require_smooth_vectors(objective: MatrixObjective) -> None:
    """For the score equations to say where a maximum may be."""
    _require_vectors(objective)
    if objective.joint.has(sp.Abs, sp.Piecewise):
        raise UndecidedError(
            "The maximum has no closed form, and may be at a kink, where no score is 0."
        )


def _require_vectors(objective: MatrixObjective) -> None:
    space = objective.model.space
    for x in objective.unknowns:
        letter = space.letters.get(x)
        if letter and (letter.columns != 1 or x in space.totals):
            raise UndecidedError(
                f"The maximum in {x} has no closed form, and no search moves its tied entries."
            )


def require_searchable(objective: MatrixObjective) -> None:
    _require_vectors(objective)
    if objective.lacking:
        sizes = set(objective.model.space.size_symbols)
        names = [x.name for x in objective.lacking if x not in sizes] or objective.lacking
        raise UndecidedError(
            f"The maximum has no closed form, so it needs data. Give {', '.join(map(str, names))}."
        )


@np.errstate(all="ignore")
def searched(objective: MatrixObjective, surface: MatrixSurface) -> Search:
    chart = surface.layout.chart
    grounds = grounds_of(objective)

    def in_words(last: Climb | None) -> str:
        return stalled(last, chart, surface.layout.names, objective.subject)

    climbs = climbs_from(surface, chart, _seeds(objective, surface.layout), is_single=True)
    try:
        search = concluded(climbs, grounds, in_words)
        if grounds is not Grounds.NONE:
            return search
        (best, *_), random = search.summits, np.random.default_rng(0)
        assert best.spreads is not None
        moves = _AFIELD * best.spreads * random.normal(size=(_RESTARTS, len(best.t)))
        climbs += [climb(surface, chart, best.t + move) for move in moves]
        return concluded(climbs, grounds, in_words)
    except NoSummitError as error:
        raise _explained(error, objective) from None


def _seeds(objective: MatrixObjective, layout: Layout) -> list[Array]:
    """The coefficients start at 0, and the scales at 1 or at those of the observations."""
    chart = layout.chart
    sample = np.ravel(objective.known.values[objective.model.variables[0]]).astype(float)
    _, sizes = typical_numbers(sample)
    is_scale = np.isfinite(chart.lower) & np.isinf(chart.upper)
    logs = [0.0, *np.log(sizes)] if is_scale.any() else [0.0]
    return [np.where(is_scale, log, 0.0) for log in logs]


def _explained(error: NoSummitError, objective: MatrixObjective) -> SympriorError:
    if objective.joint.has(sp.Abs):
        return UndecidedError(
            f"No smooth maximum was found. The {objective.subject} has kinks, and its highest "
            "point may be at one of them."
        )
    if not objective.has_prior and grounds_of(objective) is Grounds.CONCAVE:
        separation = separation_in(objective.model, objective.factors, objective.unknowns)
        if separation and separation.at(objective.known):
            return ImproperError(SEPARATED)
    return UndecidedError(str(error))


def grounds_of(objective: MatrixObjective) -> Grounds:
    factors = objective.factors
    if all(_is_concave(factor, objective) for factor in factors):
        return Grounds.CONCAVE
    moving = linear_symbols(factors[0], objective) if len(factors) == 1 else None
    if moving is None or factors[0].entrywise is None:
        return Grounds.NONE
    # A change of parameters scales the coefficients, so a predictor must hold nothing else.
    own, domain = factors[0].entrywise, objective.model.space.domain
    scales = [x for x in objective.unknowns if not domain[x].is_line]
    predictors = [x for x in moving if x not in scales]
    if any(x in own.meanings for x in scales) or not all(
        own.model.domain[x].is_line and not holds(own.meanings.get(x, x), *scales)
        for x in predictors
    ):
        return Grounds.NONE
    inside = own.model.domain.inside(*moving)
    return grounds_in_some_chart([logarithm(own.model.density, inside)], moving, inside)


def _is_concave(factor: MatrixFactor, objective: MatrixObjective) -> bool:
    if factor.entrywise and (moving := linear_symbols(factor, objective)):
        model = factor.entrywise.model
        inside = model.domain.inside(*moving)
        return is_concave(logarithm(model.density, inside), moving, inside)
    x, *others = (x for x in objective.unknowns if holds(factor.density, x))
    setting = objective.setting
    _, own = setting.kernel(factor.density).split(x)
    terms = [term for term in terms_of(-2 * sp.Add(*own.terms), x) if holds(term, x)]
    variable = objective.model.space.letters.get(x, x)
    return not (others or own.powers) and bool(squares_in(terms, variable, setting.knowledge))


def linear_symbols(factor: MatrixFactor, objective: MatrixObjective) -> list[Symbol] | None:
    """The symbols of one entry's density that hold unknowns, if each is linear in them."""
    if factor.entrywise is None:
        return None
    space, unknowns = objective.model.space, objective.unknowns
    own, meanings = factor.entrywise.model, factor.entrywise.meanings
    moving = [x for x in (*own.variables, *own.parameters) if holds(meanings.get(x, x), *unknowns)]
    for meaning in (meanings[x] for x in moving if x in meanings):
        if factor.index is None:
            vector = lifted(meaning)
        else:
            vector = stacked(meaning, factor.index, space.domain[factor.index].upper)
        lines = [affine(vector, space.letters.get(x, x)) for x in unknowns]
        if any(line is None or holds(line.slope, *unknowns) for line in lines):
            return None
    return moving
