"""Carries out the derivatives, integrals and sums in the sides of an equation.

Each is replaced, from the inside out, by its closed form where that holds, and stays as it is
elsewhere. A closed form can hide that a side has no value, so the calculation also notes which
derivatives it took, and tries each total at points where it fails to converge absolutely.

Throughout, `reached` is the condition under which a part of a side is used at all.
"""

from dataclasses import dataclass, field
from itertools import islice

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.integrals.convergence import Convergence
from symprior.calculus.integrals.integration import integrate
from symprior.calculus.integrals.methods import Method
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, substitute
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Partial, free
from symprior.core.parts import subexpressions
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.evaluation.points.draws import Values
from symprior.results.claims.places import witnesses
from symprior.results.claims.sides import Side
from symprior.special.table import KINKED, STEPPED
from symprior.verbs.expectation.divergence import Divergence, divergence_at
from symprior.verbs.expectation.equation import Equation

# Of the points at which a total does not converge absolutely:
_MOST_TRIED = 40
_MOST_HANDED_ON = 6  # to the search for a counterexample


@record
class ClosedForm:
    total: Expr  # an integral or a sum
    value: Expr
    method: Method
    assumptions: Assumptions


@record
class Calculation:
    closed_forms: tuple[ClosedForm, ...]
    divergence: Divergence | None = None  # which ended it, so that the rest is missing
    sides: tuple[Side, ...] = ()
    delicate: tuple[Values, ...] = ()  # convergence is at best conditional here
    may_diverge: bool = False
    may_lack_a_slope: bool = False  # a function with a kink or a jump was differentiated


def carry_out(equation: Equation) -> Calculation:
    walk = _Walk(equation)
    try:
        sides = tuple(map(walk.side, equation.formulas, equation.cancelled))
    except _DivergenceError as error:
        return Calculation(tuple(walk.closed_forms), error.divergence)
    return Calculation(
        tuple(walk.closed_forms),
        sides=sides,
        delicate=tuple(walk.delicate),
        may_diverge=walk.may_diverge,
        may_lack_a_slope=any(f.has(*KINKED, *STEPPED, sp.Piecewise) for f, _ in walk.slopes),
    )


class _DivergenceError(Exception):
    def __init__(self, divergence: Divergence) -> None:
        self.divergence = divergence


@dataclass
class _Walk:
    """Goes through the sides, and gathers what a `Calculation` holds."""

    equation: Equation
    closed_forms: list[ClosedForm] = field(default_factory=list)
    slopes: list[tuple[Expr, Symbol]] = field(default_factory=list)  # taken, so they must exist
    delicate: list[Values] = field(default_factory=list)
    may_diverge: bool = False

    def side(self, formula: Expr, cancelled: tuple[Expr, ...]) -> Side:
        earlier = len(self.slopes)
        value = self._carried_out(formula, self.equation.domain, S.true)
        symbols = free(self.equation.everything)
        slopes = [pair for pair in self.slopes[earlier:] if free(sp.Tuple(*pair)) <= symbols]
        return Side(value, formula, cancelled, tuple(slopes))

    def _carried_out(self, expr: Expr, domain: Domain, reached: Boolean) -> Expr:
        if not expr.has(sp.Integral, sp.Sum, Partial):
            return expr
        if isinstance(expr, Partial):
            return self._derivative(expr, domain, reached)
        if isinstance(expr, sp.Piecewise):
            return self._by_cases(expr, domain, reached)
        if isinstance(expr, sp.Integral | sp.Sum):
            return self._oriented(expr, domain, reached)
        return build(expr.func, *(self._carried_out(a, domain, reached) for a in expr.args))

    def _derivative(self, expr: Partial, domain: Domain, reached: Boolean) -> Expr:
        body, *variables = expr.args
        function = value = self._carried_out(body, domain, reached)
        for x in variables:
            self.slopes.append((sp.Piecewise((value, reached), (0, True)), x))
            value = derivative(value, x)
        # A case that holds at a single point says nothing of the slope there.
        tests = [t for t in subexpressions(function, sp.Rel) if free(t) <= free(expr)]
        seams = sp.Or(*(sp.Eq(t.lhs, t.rhs) for t in tests if not free(t).isdisjoint(variables)))
        return sp.Piecewise((Partial(function, *variables), seams), (tidy(value, domain), True))

    def _by_cases(self, expr: sp.Piecewise, domain: Domain, reached: Boolean) -> Expr:
        rows = []
        for value, test in expr.args:
            here = reached & test
            if domain.truth(here) is not False:
                rows.append((self._carried_out(value, domain.assuming(here), here), test))
            reached &= sp.to_nnf(~test, simplify=False)
        return sp.Piecewise(*rows)

    def _oriented(self, total: sp.Integral | sp.Sum, domain: Domain, reached: Boolean) -> Expr:
        """The integral or sum, by cases if its limits may come in either order."""
        *inner, (x, lower, upper) = total.limits
        integer = isinstance(total, sp.Sum)
        if integer and not all(e.is_infinite or domain.is_integer(e) for e in (lower, upper)):
            raise NotationError(
                "The limits of a sum must be whole numbers. Range their symbols like 'n in 1..oo'."
            )
        if x in free(lower) | free(upper) or lower is sp.oo or upper is -sp.oo:
            self.may_diverge = True
            return total
        body = total.function
        if inner:
            body = total.func(body, *inner)
        where = Range(lower, upper, integer)
        extent = where.length + 1 if integer else where.length
        if extent.is_infinite or domain.nonnegative(extent):
            return self._total(body, x, where, domain, reached)
        return self._either_way(body, x, where, domain, reached)

    def _either_way(
        self, body: Expr, x: Symbol, where: Range, domain: Domain, reached: Boolean
    ) -> Expr:
        """With its limits reversed, a sum is empty and an integral changes sign."""
        ways = [(1, where, _is_not_empty(where))]
        if not where.integer:
            ways.append((-1, Range(where.upper, where.lower), where.upper < where.lower))
        rows = []
        for sign, interval, test in ways:
            if domain.truth(test) is not False:
                value = self._total(body, x, interval, domain.assuming(test), reached & test)
                rows.append((sign * value, test))
        if len(rows) == 2:
            (forwards, _), (backwards, _) = rows
            if forwards == backwards and _vanishes_with(forwards, where):
                return forwards
        return sp.Piecewise(*rows, (0, True))

    def _total(self, body: Expr, x: Symbol, where: Range, domain: Domain, reached: Boolean) -> Expr:
        inside = domain.with_ranges({x: where})
        body_reached = reached
        if not where.length.is_infinite and not domain.truth(_is_not_empty(where)):
            body_reached &= _is_not_empty(where)
        body = self._carried_out(body, inside, body_reached)
        total = where.total(body, x)
        result = integrate(body, x, inside)
        if result.argument and result.argument.condition != S.true:
            self._look_for_divergence(total, inside, body_reached, result.argument)
        is_finite_sum = where.integer and not where.length.is_infinite
        is_condition_exact = result.argument and not result.doubt
        if result.condition != S.true and not is_finite_sum and not is_condition_exact:
            self.may_diverge = True
        if not result.closed or result.condition in (None, S.false):
            return total
        assumptions = Assumptions(domain, reached).requiring(result.condition)
        value = tidy(result.value, assumptions.domain)
        self.closed_forms.append(ClosedForm(total, value, result.method, assumptions))
        return sp.Piecewise((value, result.condition), (total, True))

    def _look_for_divergence(
        self, total: Expr, inside: Domain, reached: Boolean, argument: Convergence
    ) -> None:
        failing = reached & sp.to_nnf(~argument.condition, simplify=False)
        everything = self.equation.everything
        if not free(failing) <= free(everything):
            self.may_diverge = True
            return
        doubtful = []
        for values in islice(witnesses(failing, everything, self.equation.domain), _MOST_TRIED):
            if divergence := divergence_at(total, values, inside, argument):
                raise _DivergenceError(divergence)
            doubtful.append(values)
        if doubtful:
            self.delicate += doubtful[:_MOST_HANDED_ON]
            self.may_diverge = True


def _is_not_empty(where: Range) -> Boolean:
    if where.integer:
        return where.upper >= where.lower
    return where.upper > where.lower


def _vanishes_with(value: Expr, where: Range) -> bool:
    """Whether the value is plainly 0 when the ends meet."""
    for end, other in ((where.upper, where.lower), (where.lower, where.upper)):
        if end.is_Symbol and end not in free(other):
            return bool(substitute(value, {end: other}) == 0)
    return False
