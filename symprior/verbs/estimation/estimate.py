"""All that the verb `mle` reports of a maximum."""

from typing import Any

import sympy as sp
from sympy import Basic, Expr, S

from symprior.calculus.algebra.continuity import has_kink
from symprior.core.building import power, substitute
from symprior.core.digits import rounded
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Aggregate, Numeral, free
from symprior.core.parts import is_open, size
from symprior.core.records import record
from symprior.evaluation.precise.point import Point
from symprior.verbs.estimation.maximum import Maximum
from symprior.verbs.estimation.profile import Kind
from symprior.verbs.estimation.solution import (
    Solution,
    back_substituted,
    inverse_of,
    neat,
)
from symprior.verbs.information.matrix import Information, information
from symprior.verbs.updating.likelihood.sample import SampleLikelihood

_LONGEST_EXACT = 25  # the size of a number that is kept in closed form
_LONGEST_FRACTION = 8
_DECIMAL_DIGITS = 20  # of one that is not


@record
class Estimate:
    maximum: Maximum
    variance: sp.ImmutableMatrix | None  # in the statistics
    variance_at_data: sp.ImmutableMatrix | None
    fisher: Information | None  # if the variance rests on it, and not on the curvature
    middle: tuple[Expr, Expr] | None  # the two middle observations, if a median lies between

    @property
    def is_unique(self) -> bool:
        """As far as is known. Without data a median may be."""
        search = self.maximum.search
        is_flat = any(move.kind is Kind.FLAT for move in self.maximum.moves)
        return not (is_flat or self.middle or (search and search.is_tied))

    @property
    def quantities(self) -> dict[str, Any]:
        maximum = self.maximum
        solution = maximum.solution
        assert solution is not None
        values: dict[str, Any] = {x.name: readable(value) for x, value in solution.point.items()}
        variance = self.variance_at_data if maximum.at_data else self.variance
        if variance is not None:
            values["variance"] = entry_or_matrix(variance.applyfunc(readable))
            values["standard error"] = entry_or_matrix(standard_errors(variance, solution))
        if maximum.at_data and (top := log_of_top(maximum)) is not None and not free(top):
            values["log likelihood"] = rounded(Point({}, 15)(top), 12)
        values["is global"] = maximum.is_global
        return values


def estimate_of(maximum: Maximum) -> Estimate:
    objective, formulas, at_data = maximum.objective, maximum.formulas, maximum.at_data
    kinds = {move.kind for move in maximum.moves}
    middle = _middle(maximum)
    if objective.has_moving_support or not kinds <= {Kind.STATIONARY, Kind.MEDIAN}:
        return Estimate(maximum, None, None, None, middle)
    if Kind.MEDIAN not in kinds:
        variance = formulas.variance if formulas else None
        return Estimate(maximum, variance, at_data.variance if at_data else None, None, middle)
    if formulas is None:
        return Estimate(maximum, None, None, None, middle)
    assert isinstance(objective.likelihood, SampleLikelihood)
    fisher = information(objective.likelihood.model, objective.unknowns)
    matrix = substitute(fisher.matrix, formulas.point)
    variance, _ = inverse_of(matrix, formulas.assumptions.domain)
    numbers = objective.observed.put_in(variance) if objective.observed else None
    return Estimate(maximum, variance, numbers, fisher, middle)


def _middle(maximum: Maximum) -> tuple[Expr, Expr] | None:
    observed = maximum.objective.observed
    for move in maximum.moves:
        if move.kind is Kind.MEDIAN and observed and observed.data:
            low, high = observed.data.middle_values(move.after.domain.definitions[move.value].body)
            return None if low == high else (low, high)
    return None


def constant_of(maximum: Maximum) -> Expr | None:
    """Lg/exp(height), at any data. None if stated statistics do not fix it."""
    objective = maximum.objective
    observed = objective.observed
    if observed is None:
        return objective.constant
    try:
        constant = observed.summed(objective.constant)
    except UndecidedError:
        return None
    is_known = not constant.has(Aggregate) and free(constant) <= set(
        observed.assumptions.domain.ranges
    )
    return constant if is_known else None


def log_of_top(maximum: Maximum) -> Expr | None:
    constant = constant_of(maximum)
    if constant is None or maximum.solution is None:
        return None
    return sp.log(constant, evaluate=False) + maximum.solution.height


def standard_errors(variance: sp.ImmutableMatrix, solution: Solution) -> sp.ImmutableMatrix:
    roots = [power(variance[k, k], S.Half) for k in range(variance.rows)]
    if solution.digits:
        return sp.ImmutableMatrix([sp.Float(root, solution.digits) for root in roots])
    return sp.ImmutableMatrix([readable(neat(r, solution.assumptions.domain)) for r in roots])


def ink(value: Expr) -> int:
    """Its size, with the digits of the numbers that are kept from SymPy."""
    return size(value) + sum(size(number.value) for number in value.atoms(Numeral))


def readable(value: Expr) -> Expr:
    """A long number as a decimal. Its statistics may have been rounded already."""
    longest = _LONGEST_FRACTION if value.is_Rational else _LONGEST_EXACT
    if free(value) or value.is_Float or is_open(value) or ink(value) <= longest:
        return value
    return rounded(Point({}, _DECIMAL_DIGITS + 5)(value), _DECIMAL_DIGITS)


def entry_or_matrix(matrix: sp.ImmutableMatrix) -> Basic:
    return matrix[0] if len(matrix) == 1 else matrix


def equations_of(maximum: Maximum) -> list[sp.Eq]:
    """A formula for each unknown that a move took, and the profile's score for each other one."""
    left = maximum.general.left
    kinked = [x for x in left.unknowns if has_kink(left.height, x)]
    kinked += [move.x for move in maximum.moves if move.kind is not Kind.STATIONARY]
    kinked += left.unknowns if maximum.objective.has_moving_support else []
    if kinked:
        raise UndecidedError(
            f"The maximum has no closed form, and may be at a kink or an edge in {kinked[0]}, "
            "where no score is 0."
        )
    values = back_substituted(maximum.general.moves, left.domain.inside(*left.unknowns))
    return [
        sp.Eq(x, values[x], evaluate=False)
        if x in values
        else sp.Eq(left.score(x), 0, evaluate=False)
        for x in maximum.objective.unknowns
    ]
