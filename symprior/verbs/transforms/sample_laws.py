"""The law of a statistic of a sample: Σ g(xᵢ), max g(xᵢ), min g(xᵢ), or both extremes together.

The law of one term g(xᵢ) comes first, by a change of variables. `sums` or `extremes` then combines
n such terms. What they cannot do may still be done for a few observations, written out one by one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.kinks import without_kinks
from symprior.core.assumptions import Assumptions
from symprior.core.domain import sample_size
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Aggregate, Largest, Smallest, Total, free
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.families import kin_of
from symprior.notation.premises import unreal
from symprior.results.distribution import Distribution
from symprior.verbs.common.naming import identify
from symprior.verbs.common.sample_formulas import WrittenOut, statistics_in, written_out
from symprior.verbs.transforms.change import Transformation, change_variables
from symprior.verbs.transforms.extremes import BothExtremes, Extreme, both_extremes, extreme
from symprior.verbs.transforms.maps import Maps
from symprior.verbs.transforms.sums import SumOfTerms, sum_of_terms

_MOST_WRITTEN_OUT = 3  # observations
_LETTERS = {Total: "sTW", Largest: "mMV", Smallest: "mLU"}
_LETTERS_OF_BOTH = {Largest: "vVM", Smallest: "uUL"}


@record
class StatisticLaw:
    sample: Model
    names: dict[Aggregate, Symbol]
    of_term: Transformation | None  # None if a term is the observation itself
    route: Extreme | BothExtremes | SumOfTerms
    law: Distribution
    assumptions: Assumptions

    @property
    def model(self) -> Model:
        return self.law.model

    def formula(self, expr: Basic) -> Basic:
        return _upright(expr, self.sample).xreplace(self.names)


def _upright(expr: Basic, sample: Model) -> Basic:
    """Σ log x as -Σ (-log x), if its terms are never positive. Families are of positive values."""
    inside = sample.domain.inside(*sample.variables)
    sums = [node for node in statistics_in(expr, sample) if isinstance(node, Total)]
    negative = [node for node in sums if inside.nonnegative(-node.body)]
    return expr.xreplace({node: -Total(-node.body, node.size) for node in negative})


def through_statistics(
    maps: Maps, sample: Model
) -> tuple[StatisticLaw | WrittenOut, Transformation | None]:
    """The law of the statistics in the maps, and the change of variables that remains, if any."""
    formulas = _upright(sp.Tuple(*maps.values()), sample)
    statistics = statistics_in(formulas, sample)
    are_the_result = len(maps) == len(statistics) and set(formulas) == set(statistics)
    wanted = dict(zip(formulas, maps, strict=True)) if are_the_result else {}
    statistic = law_for(formulas, sample, wanted, taken=list(maps))
    if are_the_result and isinstance(statistic, StatisticLaw):
        return statistic, None
    model = statistic.model
    rest = {y: without_kinks(statistic.formula(g), model.domain) for y, g in maps.items()}
    if len(rest) > len(model.variables):
        raise NotationError(
            "There are more new variables than statistics, so they have no density."
        )
    for g in rest.values():
        place = unreal(g, model.variables, model.domain)
        if place is not None:
            raise NotationError(
                f"The map is undefined on part of the support: it is not real{place}."
            )
    return statistic, change_variables(model, rest)


def law_for(
    expr: Basic, sample: Model, wanted: Mapping[Expr, Symbol], taken: Sequence[Symbol]
) -> StatisticLaw | WrittenOut:
    """A model in whose variables expr can be written. A statistic may have a `wanted` name."""
    try:
        return _statistic_law(
            _upright(expr, sample), sample, wanted, [*sample.domain.ranges, *taken]
        )
    except UndecidedError:
        size = sample.domain.resolve(sample_size(sample.domain))
        if not (size.is_Integer and size <= _MOST_WRITTEN_OUT):
            raise
    return written_out(sample, int(size))


def _statistic_law(
    expr: Basic, sample: Model, wanted: Mapping[Expr, Symbol], taken: list[Symbol]
) -> StatisticLaw:
    statistics = sorted(statistics_in(expr, sample), key=lambda node: isinstance(node, Largest))
    if not (_has_a_law(statistics) and free(expr).isdisjoint(sample.variables)):
        raise UndecidedError(
            "This needs a joint distribution that is not found. A formula in a sample may be a "
            "polynomial in sums, or else a function of one sum, or of the largest and the smallest."
        )
    names = {}
    letters = _LETTERS if len(statistics) == 1 else _LETTERS_OF_BOTH
    for node in statistics:
        names[node] = wanted.get(node) or fresh(letters[type(node)], taken)
        taken.append(names[node])
    first = statistics[0]
    of_term = _term_law(first.body, sample, fresh("zwy", taken))
    term = sample
    assumptions = Assumptions(sample.domain)
    if of_term:
        assumptions = of_term.assumptions
        term = replace(of_term.law.model, domain=assumptions.domain)
    route = _combined(first, term, list(names.values()))
    conditions = assumptions.conditions
    preferred = kin_of(term.family)
    if isinstance(route, BothExtremes):
        conditions &= route.assumptions.conditions
    elif isinstance(route, SumOfTerms):
        preferred = (route.family,)
    order = list(wanted.values()) or route.model.variables
    model = Model.of(order, route.model.density, route.model.domain, normalised=True)
    model = replace(model, conventions=sample.conventions)
    law = identify(model, S.true, sample.conventions, preferred)
    return StatisticLaw(sample, names, of_term, route, law, Assumptions(model.domain, conditions))


def _has_a_law(statistics: Sequence[Aggregate]) -> bool:
    kinds = [type(node) for node in statistics]
    if len(kinds) == 1:
        return kinds[0] in _LETTERS
    return kinds == [Smallest, Largest] and statistics[0].body == statistics[1].body


def _term_law(body: Expr, sample: Model, u: Symbol) -> Transformation | None:
    if sample.variables == (body,):
        return None
    change = change_variables(sample, {u: body})
    if change.law.model.image_of:
        raise UndecidedError("The terms of this statistic take scattered values.")
    return change


def _combined(
    statistic: Aggregate, term: Model, names: list[Symbol]
) -> Extreme | BothExtremes | SumOfTerms:
    if len(names) > 1:
        return both_extremes(term, statistic.size, *names)
    if isinstance(statistic, Total):
        return sum_of_terms(term, statistic.size, *names)
    return extreme(term, statistic.size, 1 if isinstance(statistic, Largest) else -1, *names)
