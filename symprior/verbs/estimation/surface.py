"""A height at the data, as a function of floats, and the places from which to climb it."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.core.domain import RELATIONS, Domain
from symprior.core.nodes import DataSum, Terms, Total, free
from symprior.core.parts import subexpressions
from symprior.core.signs import ANY
from symprior.data.meaning.observations import Data
from symprior.evaluation.precise.point import Point
from symprior.evaluation.quadrature import data_sums
from symprior.evaluation.quadrature.signed_logs import Log
from symprior.special.certified import NoValueError, Number
from symprior.special.rounding import Array
from symprior.verbs.estimation.climbing import Chart
from symprior.verbs.estimation.profile import Stage

FLOAT_DIGITS = 17  # the most for which a sum over the data is taken in floats
_SEEDS = 24
_QUANTILES = (0.5, 0.1, 0.25, 0.75, 0.9, 0, 1)


class ScalarSurface:
    """Sums over the data are taken in floats, and all else in mpmath, as statistics may cancel."""

    def __init__(self, stage: Stage, data: Data | None, of_terms: Domain) -> None:
        self.stage = stage
        self.unknowns = stage.unknowns
        self._data = data
        self._of_terms = of_terms
        self.formula = self.with_arrays(stage.height)
        self.base: Number = 0
        domain = stage.domain
        tests = [t for x in self.unknowns if domain[x].symbols for t in domain[x].conditions(x)]
        tests += [RELATIONS[signs](fact, 0) for fact, signs in domain.facts]
        self.constraints = sp.And(*(test for test in tests if free(test) <= set(self.unknowns)))

    def of(self, stage: Stage) -> "ScalarSurface":
        """Another height at the same data, measured from the same level."""
        other = ScalarSurface(stage, self._data, self._of_terms)
        other.base = self.base
        return other

    def measured_from(self, x: Array) -> "ScalarSurface":
        """With the height 0 here, as a float cannot tell apart heights that are all huge."""
        other = copy(self)
        other.base = self._point(x)(self.formula)
        return other

    def with_arrays(self, formula: Expr) -> Expr:
        sums = {}
        for node in subexpressions(formula, Total) if self._data else ():
            assert self._data is not None
            if free(node):
                sums[node] = self._data.as_function(node, {}, self._of_terms)
            else:
                sums[node] = self._data.evaluate(node, {})
        return formula.xreplace(sums)

    @cached_property
    def chart(self) -> Chart:
        """An end that holds another unknown is left to the constraints."""
        ranges = [self.stage.domain[x] for x in self.unknowns]
        lower = [-np.inf if free(where.lower) else float(where.lower) for where in ranges]
        upper = [np.inf if free(where.upper) else float(where.upper) for where in ranges]
        return Chart(np.array(lower), np.array(upper))

    @cached_property
    def gradient(self) -> list[Expr]:
        return [self.with_arrays(self.stage.score(x)) for x in self.unknowns]

    @cached_property
    def hessian(self) -> sp.ImmutableMatrix:
        count = len(self.unknowns)
        entries = {}
        for j, k in combinations_with_replacement(range(count), 2):
            second = derivative(self.stage.score(self.unknowns[j]), self.unknowns[k])
            entries[j, k] = entries[k, j] = self.with_arrays(second)
        return sp.ImmutableMatrix(count, count, lambda j, k: entries[int(j), int(k)])

    def _point(self, x: Array) -> Point:
        return Point(dict(zip(self.unknowns, x.tolist(), strict=True)), FLOAT_DIGITS)

    def height(self, x: Array) -> float:
        point = self._point(x)
        try:
            is_inside = point.holds(self.constraints)
            return float(point(self.formula) - self.base) if is_inside else -np.inf
        except NoValueError:
            return -np.inf

    @property
    def terms(self) -> int:
        """How many the height adds up."""
        return 1 + sum(len(node.terms.counts) for node in self.formula.atoms(DataSum))

    @np.errstate(all="ignore")
    def heights(self, places: Array) -> Array:
        """At each row, in plain floats and with no regard to the constraints."""

        def total(body: Expr, columns: dict[Symbol, Array]) -> Array:
            terms = Terms(body, tuple(columns), {}, np.ones(1), ANY)
            return data_sums.total(terms, [(v, Log.of(v)) for v in columns.values()])

        columns = dict(zip(self.unknowns, places.T, strict=True))
        names = {node: sp.Dummy(real=True) for node in subexpressions(self.formula, DataSum)}
        sums = {}
        for node, name in names.items():
            arguments = [total(argument, columns) for argument in node.arguments]
            sums[name] = data_sums.total(node.terms, [(v, Log.of(v)) for v in arguments])
        levels = total(self.formula.xreplace(names), columns | sums) - float(self.base)
        return np.where(np.isfinite(levels), levels, -np.inf)

    def slopes(self, x: Array) -> tuple[Array, Array]:
        point = self._point(x)
        count = len(x)
        try:
            gradient = [float(point(self._with_zeros(entry, point))) for entry in self.gradient]
            hessian = [float(point(entry)) for entry in self.hessian]
        except NoValueError:
            return np.full(count, np.nan), np.full((count, count), np.nan)
        return np.array(gradient), np.reshape(hessian, (count, count))

    @np.errstate(all="ignore")
    def _with_zeros(self, score: Expr, point: Point) -> Expr:
        """At a summit a sum may cancel to 0, which a point would redo in mpmath as an underflow."""
        zeros = {}
        for node in (node for node in score.atoms(DataSum) if node.terms.signs == ANY):
            terms = node.terms
            numbers = (np.float64(point(argument)) for argument in node.arguments)
            arguments = [(number, Log.of(number)) for number in numbers]
            if data_sums.total(terms, arguments)[0] != 0:
                continue
            sizes = Terms(
                sp.Abs(terms.body, evaluate=False),
                terms.parameters,
                terms.columns,
                terms.counts,
                ANY,
            )
            if data_sums.total(sizes, arguments)[0] > data_sums.TINY:
                zeros[node] = S.Zero
        return score.xreplace(zeros)


@np.errstate(all="ignore")
def typical_numbers(sample: Array) -> tuple[list[float], list[float]]:
    """Where a location is likely to lie, and where a scale, a rate or a shape is."""
    places = np.quantile(sample, _QUANTILES).tolist()
    middle, spread = np.median(sample), np.std(sample)
    sizes = [np.median(np.abs(sample - middle)), spread, abs(middle), spread**2]
    sizes += [1 / size for size in sizes] + [abs(middle) / spread]
    return [*places, np.log(abs(middle))], [float(size) for size in sizes if 0 < size < np.inf]


def seeds_for(chart: Chart, places: Sequence[float], sizes: Sequence[float]) -> list[Array]:
    """Starting points in t: the plainest, those of the data, and seeded mixtures of them."""
    logs = np.log(sizes).tolist()
    choices = []
    for lower, upper in zip(chart.lower, chart.upper, strict=True):
        own = Chart(np.array(lower), np.array(upper))
        at_places = [t for t in own.coordinates(np.array(places)).tolist() if np.isfinite(t)]
        if np.isfinite(lower) and np.isfinite(upper):
            choices.append([0.0, *at_places, -1.5, 1.5, -4.0, 4.0])
        elif own.has_an_end:
            way = 1 if np.isfinite(lower) else -1
            choices.append([0.0, *(way * t for t in logs), *at_places[:3], -2.0, 2.0])
        else:
            choices.append([0.0, *at_places, -1.0, 1.0])
    random = np.random.default_rng(0)
    seeds = [tuple(own[k % len(own)] for own in choices) for k in range(max(map(len, choices)))]
    seeds += [tuple(random.choice(own) for own in choices) for _ in range(_SEEDS)]
    return [np.array(seed) for seed in dict.fromkeys(seeds)]
