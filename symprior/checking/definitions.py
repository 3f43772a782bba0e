"""Holds a result against its definition at many points, without the steps that led to it.

A verb writes each `Definition` from its input as it was read, with no calculus, so a mistake in a
step, in a support or in a constant is not repeated here. The points are on many scales, at and
beside each number of the input, at closed ends, and on both sides of each end of a support.

Integrals are taken in floats, for all the points at once. Where that leaves the sides apart, or
gives no value, mpmath has the last word. A `_Tally` keeps the account of one definition.
"""

import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.convergence import DIGITS, check_convergence, divergence, in_words
from symprior.checking.equations import FLOAT_DIGITS, Sides, compared, settled
from symprior.checking.estimates import Supplied, has_estimate, plant, plant_integrals
from symprior.checking.joint import check_joint_convergence
from symprior.checking.nesting import depth, integrals_in
from symprior.checking.points import is_beside_an_end, is_moderate
from symprior.checking.report import NO_POINT, Finding, failed, inconclusive, no_value, passed
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError, UndecidedError
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.records import record
from symprior.core.steps import Step
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.points.moderation import Reach
from symprior.evaluation.points.probes import probes
from symprior.evaluation.precise.integrals import parts
from symprior.evaluation.precise.point import Point
from symprior.evaluation.quadrature.integrands import dimensions, plain
from symprior.special.certified import NoValueError

POINTS = 20
_POINTS_BY_DIMENSIONS = {0: POINTS, 1: POINTS, 2: 8}
_A_FEW = 3  # points that agree, after which more are not worth a wait, or that are out of reach
_PLAIN = 30  # values within this span are quick in mpmath, and in several variables
_TRIES_FOR_PLAIN = 60
_FITTABLE = 100  # the span of values within which a fit of growth is trusted
_NEAR_MISS = 7  # digits, at which a difference is more likely to be that of floats
_SECONDS_A_POINT = 3.0
_SECONDS_TO_SPARE = 2.0  # for further points in mpmath, once a few have agreed
_UNDERFLOW = 690  # the logarithm at which floats give out
_VAST = 1e15  # a logarithm that has no decimals left
_SUMMED_IN_FLOATS = 1e-13  # the relative error of a logarithm that is a sum over data
_HAIR = sp.Rational(1, 2**44)
_BESIDE = sp.Rational(1, 2**30)


@record
class Definition:
    """`meaning` is built from the input as it was read, and must equal `result`.

    A result that is a condition says where the meaning, an integral, is finite.
    """

    name: str
    meaning: Expr
    result: Expr | Boolean
    domain: Domain
    conditions: Boolean = S.true
    variables: tuple[Symbol, ...] = ()  # of a density, whose value at a jump is a convention
    nudge: Expr = _HAIR  # by which they are moved off any round number
    ends: tuple[tuple[Symbol, Expr], ...] = ()  # of a support, each to be tried from both sides
    numbers: tuple[Basic, ...] = ()  # of the input, beyond those in the sides
    supplied: Supplied = field(default_factory=dict)  # quantities that a function works out
    uses: tuple[Symbol, ...] = ()  # the symbols that those need
    points: int = POINTS
    converges_absolutely: bool = True  # as an expectation must, and an alternating sum need not
    refutes_only: bool = False  # the steps have to stand in where it is out of reach
    is_one_density: bool = False  # only the function that is averaged differs between points

    @property
    def sides(self) -> sp.Tuple:
        return sp.Tuple(self.meaning, self.result)

    @property
    def is_equation(self) -> bool:
        return isinstance(self.result, Expr)

    def covers(self, step: Step) -> bool:
        """Whether the step is this very condition for convergence, and needs no check besides."""
        if step.relation != "⇔" or step.expression != self.result or self.refutes_only:
            return False
        f, limit, _ = parts(step.left)
        own_f, own_limit, _ = parts(self.meaning)
        return plain(f) == own_f and limit == own_limit


def check_definitions(definitions: Sequence[Definition]) -> Iterator[Finding]:
    equations = _check_equations([d for d in definitions if d.is_equation])
    conditions = ((d, _check_condition(d)) for d in definitions if not d.is_equation)
    for definition, finding in chain(equations, conditions):
        if finding.is_conclusive or not definition.refutes_only:
            yield replace(finding, subject=definition.name)


def _check_condition(definition: Definition) -> Finding:
    total = definition.meaning
    step = Step(total, "⇔", definition.result, (), definition.domain, definition.conditions)
    if len(total.limits) > 1:
        return check_joint_convergence(step, is_sole_check=not definition.refutes_only)
    return check_convergence(step, definition.points // 4)


def _check_equations(definitions: list[Definition]) -> Iterator[tuple[Definition, Finding]]:
    """Definitions on one domain share their points, and so their integrals."""
    groups: dict[Hashable, list[_Tally]] = {}
    for d in definitions:
        wanted = min(d.points, _POINTS_BY_DIMENSIONS.get(dimensions(d.sides), 1))
        key = (d.domain, d.conditions, d.variables, d.ends, tuple(d.supplied), wanted)
        groups.setdefault(key, []).append(_Tally(d, wanted))
    for tallies in groups.values():
        _try_in_floats(tallies)
        missed: list[Values] = []
        for tally in tallies:
            tally.missed = missed
            yield tally.definition, tally.concluded()


def _try_in_floats(tallies: list["_Tally"]) -> None:
    """Fresh points make up for those that floats do not reach, while there is time to spare."""
    group = [tally.definition for tally in tallies]
    wanted = tallies[0].wanted
    beside_ends, stream = _places(group, wanted)
    stream = islice(stream, 3 * wanted)
    is_one_by_one = dimensions(group[0].sides) > 1 and not all(d.is_one_density for d in group)
    deadline = time.process_time() + _SECONDS_TO_SPARE / 2
    while pending := [tally for tally in tallies if tally.wants_more]:
        missing = wanted - min(tally.agreed for tally in pending)
        count = 1 if is_one_by_one else missing + wanted // 10
        points = [_point(values, 12, group[0]) for values in (*islice(stream, count), *beside_ends)]
        beside_ends = []
        if not points:
            return
        plant_integrals(points, [tally.definition.sides for tally in pending])
        for tally, point in product(pending, points):
            if tally.problem is None:
                tally.try_in_floats(point)
        if all(tally.agreed for tally in pending):
            if time.process_time() > deadline:
                return
        elif not is_one_by_one:  # a whole batch was out of reach
            return


# The points.


def _places(group: list[Definition], wanted: int) -> tuple[list[Values], Iterator[Values]]:
    """The points beside the ends of a support, and the others."""
    first = group[0]
    held = sp.Tuple(*(d.sides for d in group), *first.uses)
    stream = _seeded(first, held)
    starts = list(islice(stream, min(wanted, 3)))
    beside_ends = []
    if dimensions(held) < 2:
        beside_ends = [moved for values in starts[::2] for moved in _beside_ends(values, first)]
    return beside_ends, chain(starts, stream)


def _seeded(definition: Definition, held: sp.Tuple) -> Iterator[Values]:
    """Values for all that is held, but for the supplied quantities."""
    domain, conditions, numbers = definition.domain, definition.conditions, definition.numbers
    zeros = dict.fromkeys(definition.supplied, S.Zero)  # to be overruled at each point
    stream = probes(domain, held, conditions, numbers=numbers, given=zeros)
    if dimensions(held) > 1:
        opening = list(islice(stream, 1))
        later = islice(stream, _TRIES_FOR_PLAIN)
        stream = chain(opening, (values for values in later if is_moderate(values, _PLAIN)))
    drawn = ({x: v for x, v in values.items() if x not in zeros} for values in stream)
    nudged = (_off_jumps(values, definition) for values in drawn)
    if not definition.supplied:
        return nudged
    ones = dict.fromkeys(definition.supplied, S.One)
    return Reach(definition.sides, domain, conditions, numbers, ones).each(nudged)


def _off_jumps(values: Values, definition: Definition) -> Values:
    point = Point(values, 15)
    moved = dict(values)
    for x in definition.variables:
        where = definition.domain[x]
        if x not in values or where.integer or any(point(x) == point(a) for a in where.atoms):
            continue
        if point(x) == 0:
            moved[x] = definition.nudge
        else:
            moved[x] *= 1 - definition.nudge
    return moved


def _beside_ends(values: Values, definition: Definition) -> Iterator[Values]:
    for x, end in definition.ends:
        if not free(end) <= set(values):
            continue
        if definition.domain[x].integer:
            step = S.One
        else:
            step = _BESIDE * sp.Piecewise((1, sp.Eq(end, 0)), (end, True))
        yield {**values, x: end - step}
        yield {**values, x: end + step}


def _point(values: Values, digits: int, definition: Definition) -> Point:
    """With the supplied quantities worked out."""
    point = Point(values, digits)
    for x, work_out in definition.supplied.items():
        try:
            plant(point, x, work_out(point))
        except NoValueError:
            plant(point, x, None)
    return point


# The account of one definition.


@dataclass(eq=False, repr=False)
class _Tally:
    definition: Definition
    wanted: int  # points
    agreed: int = 0
    is_sharp: bool = False  # some point agreed to all the digits
    blurred: list[Values] = field(default_factory=list)  # points that agreed only within errors
    unreached: list[Values] = field(default_factory=list)  # points that wait for mpmath
    missed: list[Values] = field(default_factory=list)  # by mpmath too, for any of its group
    problem: Finding | None = None  # ends the check
    trouble: str = NO_POINT

    @property
    def wants_more(self) -> bool:
        return self.problem is None and self.agreed < self.wanted

    def try_in_floats(self, point: Point) -> None:
        definition = self.definition
        values = dict(point.values)
        try:
            _take_limit(point, definition)
            sides = compared(point, definition.meaning, definition.result, FLOAT_DIGITS)
        except NoValueError as error:
            self.trouble = no_value(error, values)
            self.unreached.append(values)
            self._require_convergence(point)
            return
        if not sides.differ or depth(definition.sides) > 3:
            self._record(sides, values)
        elif _is_beyond_reach(sides, definition, values):
            self.unreached.append(values)
        elif sides.digits >= _NEAR_MISS and dimensions(definition.sides):
            self.unreached.insert(0, values)
        elif not is_moderate(values) or is_beside_an_end(values, definition.domain):
            self._settle(values, _SECONDS_A_POINT / 2)
        elif not self._settle(values, 4 * _SECONDS_A_POINT):
            words = f"The sides seem to be {sides.in_words()}{describe(values)}."
            self.problem = inconclusive(words)

    def concluded(self) -> Finding:
        nesting = depth(self.definition.sides)
        if nesting < 3 or not self.definition.refutes_only:
            self._settle_unreached()
        needs_sharp_point = not (self.problem or self.is_sharp or self.definition.result == 0)
        if needs_sharp_point and nesting < 2:
            self._sharpen()
        if self.problem:
            return self.problem
        if not self.agreed:
            return inconclusive(self.trouble)
        return passed(self.agreed)

    def _record(self, sides: Sides, values: Values) -> None:
        if sides.differ:
            words = f"The definition and the result are {sides.in_words()}"
            self.problem = failed(words, values, self.agreed + 1, sides.whole_digits)
            return
        self.agreed += 1
        if sides.agree:
            self.is_sharp = True
        else:
            self.blurred.append(values)

    def _require_convergence(self, point: Point) -> None:
        """A definition that diverges where the result is a number shows a missing condition."""
        values = dict(point.values)
        if not (is_moderate(values, _FITTABLE) and self.definition.converges_absolutely):
            return
        if is_beside_an_end(values, self.definition.domain, _FITTABLE):
            return
        for node in integrals_in(self.definition.meaning):
            if has_estimate(point, node) or dimensions(node) != 1:
                continue
            try:
                culprit = divergence(node, Point(values, DIGITS))
            except NoValueError:
                continue
            if culprit:
                words = f"The definition diverges {in_words(culprit)}"
                self.problem = failed(words, values, self.agreed + 1)

    def _settle(self, values: Values, seconds: float) -> bool:
        """Put the point to mpmath. False if that has no answer either."""
        outcome = _in_time(self.definition, values, seconds)
        if isinstance(outcome, NoValueError):
            self.trouble = no_value(outcome, values)
            return False
        self._record(outcome, values)
        return True

    def _settle_unreached(self) -> None:
        """Extreme scales go to mpmath last, as they are slow there too."""
        waiting = sorted(self.unreached, key=lambda values: not is_moderate(values))
        deadline = time.process_time() + _SECONDS_TO_SPARE
        misses = 0
        for k, values in enumerate(waiting):
            has_a_few = self.agreed >= _A_FEW
            is_needed = self.agreed < self.wanted or (k < 2 and is_moderate(values, _PLAIN))
            is_late = has_a_few and time.process_time() > deadline
            if self.problem or misses >= _A_FEW or is_late or not is_needed:
                return
            if has_a_few and values in self.missed:
                continue
            patience = 0.2 if has_a_few else 3
            if not self._settle(values, patience * _SECONDS_A_POINT):
                misses += 1
                self.missed.append(values)

    def _sharpen(self) -> None:
        """Agreement within the errors of floats may hide a small fault, so one point is redone."""
        if self.blurred and self._settle(self.blurred[0], _SECONDS_A_POINT):
            self.agreed -= 1  # it has now been counted twice


# The sides at one point.


def _in_time(definition: Definition, values: Values, seconds: float) -> Sides | NoValueError:
    """The sides in mpmath. Without symbols there is no other point to try, so there is no limit."""

    def attempt() -> Sides | NoValueError:
        try:
            return _in_mpmath(definition, values)
        except NoValueError as error:  # `within` would turn it into an UndecidedError
            return error

    try:
        return limits.within(seconds if values else None, attempt)
    except TimeLimitError:
        return NoValueError("it takes too long")


def _in_mpmath(definition: Definition, values: Values) -> Sides:
    if depth(definition.sides) > 1:
        digits = 6
        precisions = (8, 11)
    else:
        digits = FLOAT_DIGITS
        precisions = (12, 24)
    coarse, fine = (_point(values, precision, definition) for precision in precisions)
    _take_limit(coarse, definition)
    _take_limit(fine, definition)
    sides = settled(coarse, fine, definition.meaning, definition.result, digits)
    if sides.differ and _is_beyond_reach(sides, definition, values):
        raise NoValueError("a side cancels to nothing at this scale")
    return sides


def _take_limit(point: Point, definition: Definition) -> None:
    """Where the result is 0/0, users get its limit, so that is what must be right."""
    result = definition.result
    if is_open(result) or not free(result).isdisjoint(definition.supplied):
        return
    try:
        point(result)
    except NoValueError:
        from symprior.evaluation.floats.fallback import exactly

        try:
            limit = exactly(result, dict(point.values), definition.domain, point.digits, log=False)
        except UndecidedError as error:
            raise NoValueError("the result is undefined") from error
        point.memo[result] = point.ctx.mpf(limit)


def _is_beyond_reach(sides: Sides, definition: Definition, values: Values) -> bool:
    """Whether the sides are so far from 1 that their difference says nothing."""
    logs = [side.context.ln(abs(side)) for side in (sides.left, sides.right) if side]
    if min(map(abs, logs)) > _VAST:
        return True
    if len(logs) == 2:
        is_close = abs(logs[0] - logs[1]) < _SUMMED_IN_FLOATS * abs(logs[0])
        return bool(definition.supplied and is_close)
    # One side is 0, and the other may only have underflowed or overflowed.
    (log,) = logs
    if definition.supplied:  # a likelihood of 1e-1000 still shows the support
        return False
    if is_moderate(values):
        return bool(log < -_UNDERFLOW and dimensions(definition.meaning))
    return bool(abs(log) > _UNDERFLOW)
