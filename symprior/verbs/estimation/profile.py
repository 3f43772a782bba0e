"""Maximises in one unknown at a time, since max h(x, z) = max over z of (max over x of h).

Each move finds the highest point in x for every value of the unknowns that are left, so the last
move ends on the global maximum. What a move leaves is the profile. There are four kinds.

    STATIONARY   the score has one zero, and falls through it
    EDGE         the score keeps one sign, up to an end that the range or the data set
    FLAT         the score is 0 between two ends that the data set
    MEDIAN       the height falls with Σ |yᵢ - x|

A score that keeps its sign up to any other end shows that there is no maximum.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.continuity import has_kink, is_continuous
from symprior.calculus.algebra.decisions import decide
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat, normal, powers
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.asymptotics.limits import ends, limit
from symprior.calculus.asymptotics.series import ZeroSeriesError
from symprior.calculus.equations.inverses import Preimage, inverted, is_excluded, occurrences
from symprior.core.assumptions import Assumptions
from symprior.core.building import power, substitute
from symprior.core.domain import RELATIONS, Domain
from symprior.core.errors import TimeLimitError, UndecidedError
from symprior.core.nodes import Median, Series, Total, free
from symprior.core.parts import (
    coefficients,
    conjuncts,
    is_open,
    multiply_out,
    size,
    split,
    subexpressions,
)
from symprior.core.ranges import Approach, Range
from symprior.core.records import record
from symprior.core.signs import NEGATIVE, NONZERO, POSITIVE, is_mixed
from symprior.core.symbols import fresh, is_indexed, stem
from symprior.special.table import PERIODIC, record_of

_LONGEST_SOLVED = 400  # the size of a score
_MOST_PARTS = 3  # distinct powers and calls of an unknown, in an equation for it


class Kind(Enum):
    STATIONARY = auto()
    EDGE = auto()
    FLAT = auto()
    MEDIAN = auto()


@record
class Stage:
    """A height, and the unknowns that are left in it."""

    height: Expr
    unknowns: tuple[Symbol, ...]
    assumptions: Assumptions

    @property
    def domain(self) -> Domain:
        return self.assumptions.domain

    def score(self, x: Symbol) -> Expr:
        return derivative(self.height, x)


@record
class Move:
    x: Symbol
    kind: Kind
    value: Expr  # in the unknowns that are left
    condition: Boolean  # on the other symbols
    before: Stage
    after: Stage
    rises: bool = False  # towards an edge


@record
class Escape:
    """The height rises all the way as an unknown nears an end that it cannot reach."""

    approach: Approach
    is_unbounded: bool | None


@record
class Ridge:
    """The height does not depend on an unknown."""

    x: Symbol


@record
class Profile:
    moves: tuple[Move, ...]
    left: Stage
    obstacle: Escape | Ridge | None = None


def profiled(stage: Stage, declared: Domain) -> Profile:
    """As many moves as have closed forms. `declared` has the ranges before any data."""
    moves: list[Move] = []
    while (found := next(_findings(stage, declared), None)) is not None:
        if not isinstance(found, Move):
            return Profile(tuple(moves), stage, found)
        moves.append(found)
        stage = found.after
    return Profile(tuple(moves), stage)


def _findings(stage: Stage, declared: Domain) -> Iterator[Move | Escape | Ridge]:
    """Locations go first, as the best scale is found from their residuals."""
    domain = stage.domain
    for x in sorted(stage.unknowns, key=lambda x: not declared[x].is_line):
        if _is_tied(x, stage):
            continue
        try:
            found = _in_one(x, stage, domain.inside(*stage.unknowns), declared)
        except TimeLimitError:
            raise
        except (UndecidedError, ZeroSeriesError):
            continue
        if found is not None:
            yield found


def _is_tied(x: Symbol, stage: Stage) -> bool:
    """Whether more than its own range limits it."""
    domain = stage.domain
    if any(x in domain[other].symbols for other in stage.unknowns):
        return True
    by_ranges = replace(domain, facts=()).inside(*stage.unknowns)
    return any(x in free(fact) and by_ranges.signs(fact) & ~signs for fact, signs in domain.facts)


def _in_one(
    x: Symbol, stage: Stage, domain: Domain, declared: Domain
) -> Move | Escape | Ridge | None:
    height = stage.height
    if has_kink(height, x):
        return _at_the_median(x, stage, domain)
    score = stage.score(x)
    if size(score) > _LONGEST_SOLVED or is_open(score) or not is_continuous(height, x, domain):
        return None
    if any(x in free(total) for total in subexpressions(score, Total)):
        return None
    crossing = _with_the_sign_of(score, domain)
    if crossing == 0:
        return _flat(x, stage, declared)
    signs = domain.signs(crossing)
    if signs in (POSITIVE, NEGATIVE):
        return _monotone(x, signs == POSITIVE, S.true, stage, declared)
    if free(crossing).isdisjoint(stage.unknowns) and not is_mixed(signs):
        is_strict = RELATIONS[signs & NONZERO](crossing, 0)
        return _monotone(x, bool(signs & POSITIVE), is_strict, stage, declared)
    if not _is_worth_solving(crossing, x):
        return None
    zeros = inverted(crossing, x, S.Zero, domain)
    if zeros is None or not is_continuous(crossing, x, domain):
        return None
    possible = [zero for zero in zeros if not _is_outside(zero, x, domain)]
    if not possible:
        sign = decide(substitute(crossing, {x: domain[x].inner_point}), domain)
        return _monotone(x, sign > 0, S.true, stage, declared) if sign else None
    return _stationary(x, crossing, possible, stage, domain)


def _is_worth_solving(crossing: Expr, x: Symbol) -> bool:
    """The solver is slow to give up on a long polynomial, or on a special function."""
    if any(x in free(call) for call in subexpressions(crossing, *PERIODIC)):
        return False  # it lists only the solutions near 0
    if occurrences(crossing, x) == 1:
        return True
    parts = [p for p in subexpressions(crossing, sp.Pow, sp.Function) if x in free(p)]
    return len(parts) <= _MOST_PARTS and is_elementary(crossing, x)


def is_elementary(formula: Expr, x: Symbol) -> bool:
    calls = [call for call in subexpressions(formula, sp.Function) if x in free(call)]
    records = [record_of(call.func) for call in calls if not isinstance(call, sp.Abs)]
    return not is_open(formula) and all(record and record.is_elementary for record in records)


def _with_the_sign_of(score: Expr, domain: Domain) -> Expr:
    """The score without the factors that keep one sign."""
    product = powers(score, domain)
    if product.number == 0:
        return S.Zero
    crossing = S(domain.sign(product.number))
    for base, exponent in product.exponents.items():
        factor = power(base, exponent)
        signs = domain.signs(factor)
        if signs == NEGATIVE:
            crossing = -crossing
        elif signs != POSITIVE:
            crossing *= factor
    return crossing


def _is_outside(zero: Preimage, x: Symbol, domain: Domain) -> bool:
    """A formula that divides by 0 may stand for a solution that has another formula."""
    if any(signs == NONZERO and not domain.signs(need) & NONZERO for need, signs in zero.needs):
        raise UndecidedError("The equation is degenerate.")
    return not zero.is_defined or is_excluded(zero, domain[x], domain)


def _stationary(
    x: Symbol, crossing: Expr, zeros: list[Preimage], stage: Stage, domain: Domain
) -> Move | None:
    slope = derivative(crossing, x)
    slopes = {zero: normal(substitute(slope, {x: zero.value}), domain) for zero in zeros}
    falling = [zero for zero in zeros if domain.signs(slopes[zero]) & NEGATIVE]
    if len(falling) != 1:
        return None
    (zero,) = falling
    polynomial = coefficients(crossing, x) or []
    if len(polynomial) == 3 and free(zero.value):
        # A quadratic that falls from one end to the other has just one zero between them.
        first, last = (limit(crossing, end, domain) for end in ends(x, domain[x]))
        tests = [sp.Ne(polynomial[2], 0), first > 0, last < 0]
    elif len(zeros) == 1:
        tests = [RELATIONS[signs](need, 0) for need, signs in zero.needs]
        tests += domain[x].conditions(normal(zero.value, domain))
        if domain.signs(slope) != NEGATIVE:
            tests.append(slopes[zero] < 0 if x in free(slope) else multiply_out(slope) < 0)
    else:
        return None
    return _moved(x, Kind.STATIONARY, zero.value, sp.And(*tests), stage)


def _monotone(
    x: Symbol, rises: bool, condition: Boolean, stage: Stage, declared: Domain
) -> Move | Escape | None:
    where = stage.domain[x]
    approach = ends(x, where)[rises]
    end = approach.point
    if isinstance(end, sp.Max | sp.Min) and _ends(declared[x])[rises] in end.args:
        # The data must go beyond the end that was declared.
        own = _ends(declared[x])[rises]
        end = end.func(*(part for part in end.args if part != own))
        condition &= end < own if rises else end > own
        approach = replace(approach, point=end)
    domain = stage.domain.inside(*stage.unknowns).assuming(condition)
    is_reached = _is_reached(x, rises, where, declared)
    if is_reached:
        apart = [base > 0 for base in _logged(stage.height, x, end) if free(base)]
        condition = sp.And(condition, *apart)
        domain = domain.assuming(condition)
    try:
        top = limit(stage.height, approach, domain)
    except TimeLimitError:
        raise
    except (UndecidedError, ZeroSeriesError):
        top = None
    if not is_reached or top == sp.oo:
        is_unbounded = None if top is None else top == sp.oo
        return Escape(approach, is_unbounded) if condition == S.true else None
    if top is None:
        return None
    move = _moved(x, Kind.EDGE, end, condition, stage)
    return move and replace(move, rises=rises)


def _logged(height: Expr, x: Symbol, end: Expr) -> list[Expr]:
    """What must be positive at an end, as max y - min y must for a uniform."""
    arguments = [log.args[0] for log in subexpressions(height, sp.log) if x in free(log)]
    return [substitute(argument, {x: end}) for argument in arguments]


def _ends(where: Range) -> tuple[Expr, Expr]:
    return where.lower, where.upper


def _is_reached(x: Symbol, is_upper: bool, where: Range, declared: Domain) -> bool:
    """An end that an observation sets counts, since a density's value at its own end is free."""
    is_closed = where.upper_closed if is_upper else where.lower_closed
    return is_closed or _is_set_by_data(x, is_upper, where, declared)


def _is_set_by_data(x: Symbol, is_upper: bool, where: Range, declared: Domain) -> bool:
    end = _ends(where)[is_upper]
    return not end.is_infinite and end != _ends(declared[x])[is_upper]


def _flat(x: Symbol, stage: Stage, declared: Domain) -> Move | Ridge | None:
    where = stage.domain[x]
    if all(_is_set_by_data(x, is_upper, where, declared) for is_upper in (False, True)):
        return _moved(x, Kind.FLAT, where.inner_point, S.true, stage)
    return Ridge(x)


def _at_the_median(x: Symbol, stage: Stage, domain: Domain) -> Move | None:
    _, own = stage.height.as_independent(x, as_Add=True)
    weight, total = split(own, x)
    observed = [y for y in free(getattr(total, "body", S.Zero)) if is_indexed(y)]
    if not (isinstance(total, Total) and len(observed) == 1 and domain[x].is_line):
        return None
    (y,) = observed
    if total.body not in (sp.Abs(y - x), sp.Abs(x - y)) or domain.signs(weight) != NEGATIVE:
        return None
    median = fresh([f"median_{stem(y)}"], domain.ranges)
    distance = fresh(["D"], domain.ranges)
    deviations = Series(Total(sp.Abs(y - median), total.size))
    wider = stage.domain.defining(median, Median(y, total.size), Range())
    wider = wider.defining(distance, deviations, Range(S.Zero, lower_closed=True))
    others = tuple(other for other in stage.unknowns if other != x)
    after = Stage(stage.height.xreplace({total: distance}), others, stage.assumptions.on(wider))
    return Move(x, Kind.MEDIAN, median, S.true, stage, after)


def _moved(x: Symbol, kind: Kind, value: Expr, needs: Boolean, stage: Stage) -> Move | None:
    """None if the move holds only for some values of the unknowns that are left."""
    others = tuple(other for other in stage.unknowns if other != x)
    condition = simplest(needs, stage.domain.inside(*stage.unknowns))
    if condition == S.false or not free(condition).isdisjoint(stage.unknowns):
        return None
    condition = sp.And(*(_readable(test, stage.domain) for test in conjuncts(condition)))
    facts = tuple(fact for fact in stage.domain.facts if x not in free(fact[0]))
    assumptions = stage.assumptions.on(replace(stage.domain, facts=facts)).requiring(condition)
    # The tests follow from the condition, but not in a way that the rules for signs can see.
    implied = [t for t in conjuncts(needs) if isinstance(t, sp.Lt) and _is_a_line(t, stage)]
    assumptions = assumptions.on(assumptions.domain.assuming(sp.And(*implied)))
    domain = assumptions.domain.inside(*others)
    value = tidy(value, domain)
    height = tidied_by_terms(substitute(stage.height, {x: value}), domain)
    return Move(x, kind, value, condition, stage, Stage(height, others, assumptions))


def _is_a_line(test: sp.Lt, stage: Stage) -> bool:
    is_linear = all(len(free(term)) < 2 for term in sp.Add.make_args(test.lhs))
    return bool(is_linear and test.rhs == 0 and free(test).isdisjoint(stage.unknowns))


def tidied_by_terms(height: Expr, domain: Domain, with_rest: bool = True) -> Expr:
    """Each logarithm stays whole. Over one denominator, they would take long to factorise."""
    weights: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(height):
        factors = sp.Mul.make_args(term)
        log = next((factor for factor in factors if isinstance(factor, sp.log)), S.One)
        weight = term / log
        if log != 1:
            base, exponent = tidy(log.args[0], domain).as_base_exp()
            if not (free(exponent) and domain.positive(base)):
                base, exponent = power(base, exponent), S.One
            log, weight = sp.log(base), weight * exponent
        weights[log] = weights.get(log, S.Zero) + weight
    rest = weights.pop(S.One, S.Zero)
    if with_rest:
        rest = min(tidy(rest, domain), flat(rest, domain), key=size)
    shortest = {log: min(multiply_out(w), tidy(w, domain), key=size) for log, w in weights.items()}
    return sp.Add(rest, *(weight * log for log, weight in shortest.items()))


def _readable(test: Boolean, domain: Domain) -> Boolean:
    """A sum of squares comes back from the case analysis multiplied out."""
    if not isinstance(test, sp.Gt | sp.Lt):
        return test
    return min(test, sp.Gt(tidy(test.gts - test.lts, domain), 0), key=size)
