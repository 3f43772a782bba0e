"""By how much the members of a family miss the beliefs, as a function for a solver.

If a member gives v where w was stated, the miss is

    Φ⁻¹(v) - Φ⁻¹(w)    for a probability,
    log(v/w)           for a standard deviation or a variance,
    (v - w)/spread     for a mean or a mode.

None has a unit, so their squares may be added. A probability above 1/2 is replaced by its
complement, which keeps more digits.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import sympy as sp
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprior.core.building import substitute
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.precise.point import Point
from symprior.special import in_scipy
from symprior.special.certified import NoValueError
from symprior.special.rounding import UNIT
from symprior.verbs.elicitation.beliefs import Belief, as_float
from symprior.verbs.elicitation.candidates import Candidates, Values
from symprior.verbs.elicitation.coordinates import Coordinates, frame_of
from symprior.verbs.elicitation.formulas import complement_of, formula_of, summary_of
from symprior.verbs.elicitation.solver import Array
from symprior.verbs.elicitation.vectorised import QUADRATURE_DIGITS, Vectorised

TOLERANCE = 2e-11  # of a belief that is met, relative to its value or its smaller tail


@record
class Equation:
    """A belief as formula = wanted, for the parameters that meet the condition."""

    belief: Belief
    formula: Expr
    wanted: Expr
    condition: Boolean = S.true

    @cached_property
    def target(self) -> float:
        return as_float(self.wanted)

    @cached_property
    def function(self) -> Vectorised:
        return Vectorised(self.formula)

    @cached_property
    def is_slow(self) -> bool:
        return bool(self.formula.has(sp.Integral))


def _equation(belief: Belief, family: Candidates) -> Equation:
    if belief.is_likely:
        return Equation(belief, complement_of(belief, family), 1 - belief.value)
    formula = formula_of(belief, family)
    if belief.is_probability:
        return Equation(belief, formula, belief.value)
    return Equation(belief, formula, belief.value, summary_of(belief, family).condition)


def _measured_from(origin: Expr, beliefs: Sequence[Belief], family: Candidates) -> list[Equation]:
    """The equations for the locations less the origin.

    The beliefs move where they can, and not the formulas, in which large numbers would cancel.
    """
    moved = {p: origin + p for p in family.locations}
    equations = []
    for belief in beliefs:
        shift = origin if belief.kind.is_place else S.Zero
        if belief.variable == family.variable:
            nearer = replace(belief, lower=belief.lower - origin, upper=belief.upper - origin)
            equation = _equation(nearer, family)
            formula = equation.formula
        else:
            equation = _equation(belief, family)
            formula = substitute(equation.formula, moved) - shift
        condition = substitute(equation.condition, moved)
        equations.append(Equation(belief, formula, equation.wanted - shift, condition))
    # The coordinate of such a location runs over the whole line, so one equation holds its range.
    domain = family.prior.domain
    ends = [end for p in moved if not domain[p].symbols for end in domain[p].conditions(moved[p])]
    first, *others = equations
    return [replace(first, condition=sp.And(first.condition, *ends)), *others]


class Misses:
    def __init__(self, family: Candidates, beliefs: Sequence[Belief]) -> None:
        frame = frame_of(beliefs, family)
        self.spread = frame.spread
        if frame.origin == 0:
            self.equations = [_equation(belief, family) for belief in beliefs]
        else:
            self.equations = _measured_from(frame.origin, beliefs, family)
        self.is_slow = any(equation.is_slow for equation in self.equations)
        self.coordinates = Coordinates(family, frame, self.is_slow)

    def residuals(self, points: Array, among: Sequence[Equation] | None = None) -> Array:
        """A row for each point, and a column for each equation, or for each of these."""
        if among is None:
            among = self.equations
        rows = np.empty((len(points), len(among)))
        if not len(points):
            return rows
        columns = self.coordinates.columns(points)
        floats = Floats(columns, self.coordinates.constants)
        for k, equation in enumerate(among):
            miss = self._miss(equation, equation.function(floats, columns))
            if equation.condition is not S.true:
                holds, _ = floats.holds(equation.condition)
                miss = np.where(holds, miss, np.nan)
            rows[:, k] = miss
        return rows

    def _miss(self, equation: Equation, values: Array) -> Array:
        if equation.belief.is_probability:
            return in_scipy.ndtri(np.minimum(np.maximum(values, 0), 1)) - in_scipy.ndtri(
                equation.target
            )
        if equation.belief.kind.is_spread:
            return np.log(values / equation.target)
        return (values - equation.target) / self.spread

    def relative_errors(self) -> list[Expr]:
        spread = sp.Rational(self.spread)
        return [(e.formula - e.wanted) / (e.wanted or spread) for e in self.equations]

    def is_met(self, values: Values) -> bool:
        """Whether these values are seen to meet the beliefs, to the promised digits."""
        if any(is_open(equation.formula) for equation in self.equations):
            point = Point(values, QUADRATURE_DIGITS)
            try:
                return all(abs(point(error)) < TOLERANCE for error in self.relative_errors())
            except NoValueError:
                return False
        numbers = {p: np.float64(as_float(value)) for p, value in values.items()}
        floats = Floats(numbers, self.coordinates.constants)
        return all(self._is_within_tolerance(equation, floats) for equation in self.equations)

    def _is_within_tolerance(self, equation: Equation, floats: Floats) -> bool:
        value, error = floats.value(equation.formula)
        allowed = TOLERANCE * (abs(equation.target) or self.spread)
        return bool(abs(value - equation.target) + error * UNIT < allowed)
