"""Chooses the member of a family that meets the beliefs, or comes closest.

A probability of 0 or 1 gives no equation: it only rules out solutions by their support. The other
beliefs are solved exactly where they can be, and otherwise by a search. Of several solutions the
most concentrated is taken: the one of least variance or, where none has a variance, of the
narrowest central 99% interval. Quartiles would mislead, as Beta(0.01, 0.7) has both next to 0.
"""

import math
from collections.abc import Sequence
from functools import cmp_to_key
from typing import Any, NamedTuple

from symprior.core.errors import NotationError
from symprior.core.records import record
from symprior.evaluation.precise.point import Point
from symprior.results.distribution import Distribution
from symprior.verbs.elicitation.beliefs import Belief, Kind, as_float, listed
from symprior.verbs.elicitation.candidates import PARAMETER_DIGITS, Candidates, Values, law_at
from symprior.verbs.elicitation.exact_fit import ExactFit, exact_fit, invert, refusal
from symprior.verbs.elicitation.formulas import formula_of, moment
from symprior.verbs.elicitation.numerical_fit import Outcome, Search, search

_FLOAT_DIGITS = 17
_SOLVED_DIGITS = 10
_SPREAD_DIGITS = 12
_EQUAL_SPREADS = 1e-8  # their relative difference

_REFUSALS = {
    Outcome.NO_SOLUTION: (
        "No distribution of this family was found to meet {}. Change a belief, or the family."
    ),
    Outcome.MANY_SOLUTIONS: (
        "Many distributions of this family meet {}. Add a belief that says something new, such as "
        "one about the spread."
    ),
    Outcome.NO_BEST_COMPROMISE: (
        "No distribution of this family meets {}, and no single one comes closest. Change a "
        "belief, or add one about the spread."
    ),
}


class Attempt(NamedTuple):
    """Values of the parameters, and what they give in place of some stated values."""

    values: Values
    attained: dict[Belief, float]


class Forecast(NamedTuple):
    """What the fitted prior predicts of one observation."""

    law: Distribution
    interval: tuple[float, float]  # central, of 90%


@record
class Fit:
    family: Candidates
    beliefs: list[Belief]  # those that give equations
    certain: list[Belief]
    exact: ExactFit | None
    search: Search  # an exact fit stands as its one solution
    chosen: Attempt  # an exact fit has nothing attained to report
    others: list[Values]  # that meet the beliefs too
    rival: Attempt | None  # of a compromise: what the first beliefs alone give for the rest
    law: Distribution
    forecast: Forecast | None

    @property
    def is_compromise(self) -> bool:
        return self.search.outcome is Outcome.COMPROMISE

    @property
    def digits(self) -> int | None:
        """Those of the parameters that can be relied on, or None if they are exact."""
        if self.exact:
            return None
        return PARAMETER_DIGITS if self.is_compromise else _SOLVED_DIGITS

    @property
    def quantities(self) -> dict[str, Any]:
        values, attained = self.chosen
        quantities: dict[str, Any] = {p.name: value for p, value in values.items()}
        quantities["fitted"] = {str(belief.tree): value for belief, value in attained.items()}
        quantities["other solutions"] = tuple(
            {p.name: as_float(value) for p, value in other.items()} for other in self.others
        )
        if self.forecast:
            quantities["predictive"] = self.forecast.law
        return quantities


def fit_to(stated: list[Belief], family: Candidates) -> Fit:
    beliefs = [belief for belief in stated if not belief.is_certain]
    certain = [belief for belief in stated if belief.is_certain]
    _require_enough(family, beliefs, certain)
    exact, solved = _solve(family, beliefs)
    values, *others = _by_concentration(family, _allowed(family, solved.solutions, certain))
    rival = None
    if exact:
        chosen = Attempt(values, {})
    elif solved.outcome is Outcome.MET:
        chosen = Attempt(values, {belief: belief.number for belief in beliefs})
    else:
        chosen = _attempt(family, values, beliefs)
        rival = _rival(family, beliefs)
    law = family.at(values)
    forecast = _forecast(family, values)
    return Fit(family, beliefs, certain, exact, solved, chosen, others, rival, law, forecast)


def _require_enough(family: Candidates, beliefs: list[Belief], certain: list[Belief]) -> None:
    count = len(family.parameters)
    if len(beliefs) >= count:
        return
    hint = ""
    if any(family.models[b.variable].domain[b.variable].symbols for b in certain):
        hint = (
            " A probability of 0 or 1 only bounds an end. To fix one, put its number in the family."
        )
    elif certain:
        hint = " A probability of 0 or 1 does not count, as it holds for the whole family."
    raise NotationError(
        f"The family has {count} free parameters, so it needs as many different beliefs, not "
        f"{len(beliefs)}.{hint}"
    )


def _solve(family: Candidates, beliefs: list[Belief]) -> tuple[ExactFit | None, Search]:
    """At least one solution or a compromise, or else the reason as an error."""
    inversion = invert(family, beliefs)
    if inversion and (exact := exact_fit(inversion, family)):
        return exact, Search(Outcome.MET, [exact.values])
    # Even formulas that rule these values out may only divide by 0 at them, so the search decides.
    searched = search(family, beliefs)
    if searched.solutions:
        return None, searched
    if searched.outcome is Outcome.NO_SOLUTION and inversion and not inversion.possible:
        raise refusal(inversion)
    raise NotationError(_REFUSALS[searched.outcome].format(listed(beliefs)))


def _allowed(
    family: Candidates, solutions: Sequence[Values], certain: list[Belief]
) -> Sequence[Values]:
    """The solutions whose support agrees with the probabilities of 0 and 1."""
    for belief in certain:
        support = family.models[belief.variable].domain[belief.variable]
        solutions = [values for values in solutions if belief.allows(support.substitute(values))]
        if not solutions:
            raise NotationError(
                f"The distribution that fits the other beliefs does not have {belief}. Change a "
                "belief, or the family."
            )
    return solutions


def _by_concentration(family: Candidates, solutions: Sequence[Values]) -> Sequence[Values]:
    """The most concentrated first. Of equals, the one with the greater parameters is first."""
    if len(solutions) < 2:
        return solutions
    spreads = [_variance(family, values) for values in solutions]
    if min(spreads) == math.inf:
        spreads = [_width(family, values) for values in solutions]
    numbers = [list(map(as_float, values.values())) for values in solutions]

    def order(first: int, second: int) -> int:
        if math.isclose(spreads[first], spreads[second], rel_tol=_EQUAL_SPREADS):
            is_first = numbers[first] > numbers[second]
        else:
            is_first = spreads[first] < spreads[second]
        return -1 if is_first else 1

    return [solutions[k] for k in sorted(range(len(solutions)), key=cmp_to_key(order))]


def _variance(family: Candidates, values: Values) -> float:
    variance = moment(family, family.variable, Kind.VARIANCE)
    point = Point(values, _SPREAD_DIGITS)
    if variance and point.holds(variance.condition):
        return float(point(variance.formula))
    return math.inf


def _width(family: Candidates, values: Values) -> float:
    lower, upper = family.at(values).interval(0.99)
    return upper - lower


def _attempt(family: Candidates, values: Values, beliefs: list[Belief]) -> Attempt:
    point = Point(values, _FLOAT_DIGITS)
    return Attempt(values, {b: float(point(formula_of(b, family))) for b in beliefs})


def _rival(family: Candidates, beliefs: list[Belief]) -> Attempt | None:
    """None if the first beliefs cannot be met either, or leave a parameter free."""
    count = len(family.parameters)
    solutions = search(family, beliefs[:count]).solutions
    if not solutions:
        return None
    return _attempt(family, _by_concentration(family, solutions)[0], beliefs[count:])


def _forecast(family: Candidates, values: Values) -> Forecast | None:
    if family.prediction is None:
        return None
    predictive = family.prediction.average.law
    law = law_at(predictive.model, predictive.member, values)
    return Forecast(law, law.interval(0.9))
