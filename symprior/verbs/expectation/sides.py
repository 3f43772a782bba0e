"""Carries out the derivatives, integrals and sums in the sides of an equation."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.series import limit
from symprior.calculus.equations.solving import ends
from symprior.calculus.integrals.convergence import Convergence, convergence
from symprior.calculus.integrals.integration import integrate
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import build, power, rewrite, subexpressions, substitute
from symprior.core.nodes import Partial, free
from symprior.core.ranges import Range
from symprior.core.steps import Work
from symprior.evaluation.points.draws import Values
from symprior.results.claims.places import witnesses
from symprior.results.claims.search import Side
from symprior.verbs.common.steps.method_words import in_words


class DivergenceError(Exception):
    """The integral or sum `total` diverges at these values of the equation's symbols."""

    def __init__(self, total: Expr, values: Values, domain: Domain, argument: Convergence) -> None:
        self.total, self.values, self.domain, self.argument = total, values, domain, argument


@dataclass
class Calculation:
    """Writes a step for each closed form, and notes what the closed forms do not show."""

    work: Work
    equation: sp.Tuple
    slopes: list[tuple[Expr, Symbol]] = field(default_factory=list)  # taken, so they must exist
    delicate: list[Values] = field(default_factory=list)  # convergence is at best conditional here
    may_diverge: bool = False

    def side(self, formula: Expr, cancelled: tuple[Expr, ...]) -> Side:
        earlier = len(self.slopes)
        value = self.carried_out(formula, self.work.domain)
        symbols = free(self.equation)
        slopes = [pair for pair in self.slopes[earlier:] if free(sp.Tuple(*pair)) <= symbols]
        return Side(value, formula, cancelled, tuple(slopes))

    def carried_out(self, expr: Expr, domain: Domain, reached: Any = S.true) -> Expr:
        """`reached` is the condition under which this part of a side is used."""
        if not expr.has(sp.Integral, sp.Sum, Partial):
            return expr
        if isinstance(expr, Partial):
            return self._derivative(expr, domain, reached)
        if isinstance(expr, sp.Piecewise):
            return self._by_cases(expr.args, domain, reached)
        if isinstance(expr, sp.Integral | sp.Sum):
            return self._oriented(expr, domain, reached)
        return build(expr.func, *(self.carried_out(a, domain, reached) for a in expr.args))

    def _derivative(self, expr: Partial, domain: Domain, reached: Any) -> Expr:
        body, *variables = expr.args
        function = value = self.carried_out(body, domain, reached)
        for x in variables:
            self.slopes.append((sp.Piecewise((value, reached), (0, True)), x))
            value = derivative(value, x)
        # A case that holds at a single point says nothing of the slope there.
        tests = [t for t in subexpressions(function, sp.Rel) if free(t) <= free(expr)]
        seams = sp.Or(*(sp.Eq(t.lhs, t.rhs) for t in tests if not free(t).isdisjoint(variables)))
        return sp.Piecewise((Partial(function, *variables), seams), (tidy(value, domain), True))

    def _by_cases(self, cases: Any, domain: Domain, reached: Any) -> Expr:
        rows = []
        for value, test in cases:
            here = reached & test
            if domain.truth(here) is not False:
                rows.append((self.carried_out(value, domain.assuming(here), here), test))
            reached &= sp.to_nnf(~test, simplify=False)
        return sp.Piecewise(*rows)

    def _oriented(self, total: Any, domain: Domain, reached: Any) -> Expr:
        """The integral or sum, by cases if its limits may come in either order."""
        *inner, (x, lower, upper) = total.limits
        integer = isinstance(total, sp.Sum)
        if integer and not all(e.is_infinite or domain.is_integer(e) for e in (lower, upper)):
            raise NotationError(
                "The limits of a sum must be whole numbers. Range their symbols like 'n in 1..oo'."
            )
        body = total.func(total.function, *inner) if inner else total.function
        if x in free(lower) | free(upper) or lower is sp.oo or upper is -sp.oo:
            self.may_diverge = True
            return total
        where = Range(lower, upper, integer)
        if where.length.is_infinite or domain.nonnegative(where.length + int(integer)):
            return self._total(body, x, where, domain, reached)
        rows = []
        ways = [(1, where, upper >= lower if integer else upper > lower)]
        if not integer:
            ways.append((-1, Range(upper, lower), upper < lower))
        for sign, interval, test in ways:
            if domain.truth(test) is not False:
                value = self._total(body, x, interval, domain.assuming(test), reached & test)
                rows.append((sign * value, test))
        if len(rows) == 2 and rows[0][0] == rows[1][0] and _vanishes_with(rows[0][0], where):
            return rows[0][0]
        return sp.Piecewise(*rows, (0, True))

    def _total(self, body: Expr, x: Symbol, where: Range, domain: Domain, reached: Any) -> Expr:
        inside = domain.with_ranges({x: where})
        has_terms = where.upper >= where.lower if where.integer else where.upper > where.lower
        if where.length.is_infinite or domain.truth(has_terms):
            has_terms = S.true
        body = self.carried_out(body, inside, reached & has_terms)
        total = where.total(body, x)
        found = integrate(body, x, inside)
        if found.argument and found.argument.condition != S.true:
            self._look_for_divergence(total, inside, reached & has_terms, found.argument)
        is_finite_sum = where.integer and not where.length.is_infinite
        if found.condition != S.true and not is_finite_sum:
            self.may_diverge = self.may_diverge or not found.argument or bool(found.doubt)
        if not found.closed or found.condition in (None, S.false):
            return total
        known = domain.assuming(found.condition)
        value = tidy(found.value, known)
        conditions = found.condition & reached
        if conditions == S.true:
            self.work.state(total, value, in_words(found.method), domain=known)
        else:
            reason = (
                [in_words(found.method), ("if ", conditions)]
                if in_words(found.method)
                else ("if ", conditions)
            )
            self.work.state(total, value, reason, domain=known, conditions=conditions)
        return sp.Piecewise((value, found.condition), (total, True))

    def _look_for_divergence(
        self, total: Expr, inside: Domain, reached: Any, argument: Convergence
    ) -> None:
        failing = reached & sp.to_nnf(~argument.condition, simplify=False)
        if not free(failing) <= free(self.equation):
            self.may_diverge = True
            return
        doubtful = []
        for values in islice(witnesses(failing, self.equation, self.work.domain), 40):
            here = _convergence_at(total, values, inside) or argument
            if here.condition != S.true and _diverges(total, values, inside):
                raise DivergenceError(total, values, inside, here)
            doubtful.append(values)
        self.delicate += doubtful[:6]
        self.may_diverge = self.may_diverge or bool(doubtful)


def _vanishes_with(value: Expr, where: Range) -> bool:
    """Whether the value is plainly 0 when the ends meet."""
    for end, other in ((where.upper, where.lower), (where.lower, where.upper)):
        if end.is_Symbol and end not in free(other):
            return bool(substitute(value, {end: other}) == 0)
    return False


def _convergence_at(total: Any, values: Values, inside: Domain) -> Convergence | None:
    """The argument at this point alone, where a factor may vanish, as a does in a exp(-ax)."""
    x = total.limits[0][0]
    known = {s: v for s, v in values.items() if s != x}
    ranges = {s: r.substitute(known) for s, r in inside.ranges.items() if s not in known}
    term = substitute(total.function, known)
    if term.has(S.NaN, S.ComplexInfinity):
        return None
    if term == 0:
        return Convergence(S.true, ())
    try:
        return convergence(term, x, Domain(ranges))
    except (UndecidedError, ArithmeticError):
        return None


def _diverges(total: Any, values: Values, inside: Domain) -> bool:
    """For a total that does not converge absolutely: signs that alternate may still save it."""
    k = total.limits[0][0]
    where = inside[k].substitute(values)
    term = substitute(total.function, {s: v for s, v in values.items() if s != k})
    if not where.integer or not where.length.is_infinite:
        return not (where.length.is_infinite and _has_waves(term, k))
    if term.has(S.NaN, S.ComplexInfinity):
        return True
    domain = Domain({s: r.substitute(values) for s, r in inside.ranges.items() if s not in values})
    domain = domain.with_ranges({k: where})
    flipping = [
        p
        for p in subexpressions(term, sp.Pow)
        if k in free(p.exp) and not domain.nonnegative(p.base)
    ]
    if not flipping and not _has_waves(term, k) and not _has_reflections(term, k, domain):
        return True
    magnitude = rewrite(term, lambda e: power(abs(e.base), e.exp) if e in flipping else e)
    with suppress(UndecidedError, ArithmeticError):
        far_ends = [end for end in ends(k, where) if end.point.is_infinite]
        return any(limit(magnitude, end, domain) != 0 for end in far_ends)
    return False


def _has_waves(term: Expr, k: Symbol) -> bool:
    return any(k in free(call) for call in subexpressions(term, sp.sin, sp.cos, sp.tan))


def _has_reflections(term: Expr, k: Symbol, domain: Domain) -> bool:
    """Γ(a - k), which a binomial coefficient can hide, alternates too."""
    if any(k in free(call) for call in subexpressions(term, sp.binomial)):
        return True
    calls = subexpressions(term, sp.gamma, sp.factorial)
    return any(not domain.nonnegative(derivative(call.args[0], k)) for call in calls)
