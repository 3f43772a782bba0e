"""Holds a result against its definition at many points, without the steps that led to it.

Integrals are taken in floats, for all the points at once. Where that leaves the sides apart, or
gives no value, mpmath has the last word.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.checking.equations import Sides, Verdict, compared, settled
from symprior.checking.estimates import Supplied, integrals_in, plant, plant_integrals
from symprior.checking.growth import check_convergence, diverges_somewhere, is_moderate
from symprior.checking.joint import check_joint_convergence
from symprior.checking.report import Finding
from symprior.checking.steps import FLOAT_DIGITS, depth
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import TimeLimitError, UndecidedError
from symprior.core.expressions import is_open
from symprior.core.nodes import free
from symprior.core.steps import Step
from symprior.evaluation.arrays.trees import dimensions, plain
from symprior.evaluation.floats.fallback import exactly
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.points.probes import probes
from symprior.evaluation.points.reach import Reach
from symprior.evaluation.precise.integrals import parts
from symprior.evaluation.precise.point import Point
from symprior.special.certified import NoValueError

POINTS = 20
_POINTS_BY_DIMENSIONS = {0: POINTS, 1: POINTS, 2: 8}
_PLAIN = 30  # values within this span are quick in mpmath, and in several variables
_NEAR_MISS = 7  # digits, at which a difference is more likely to be that of floats
_SECONDS_A_POINT = 3.0
_SECONDS_TO_SPARE = 2.0  # for further points in mpmath, once a few have agreed
_UNDERFLOW = 690  # the logarithm at which floats give out
_VAST = 1e15  # a logarithm that has no decimals left
_HAIR = sp.Rational(1, 2**44)
_BESIDE = sp.Rational(1, 2**30)


@dataclass(frozen=True)
class Definition:
    """`meaning` is built from the input as it was read, and must equal `result`.

    A result that is a condition says where the meaning, an integral, is finite.
    """

    name: str
    meaning: Any
    result: Any
    domain: Domain
    conditions: Any = S.true
    variables: tuple[Symbol, ...] = ()  # of a density, whose value at a jump is a convention
    nudge: Expr = _HAIR  # by which they are moved off any round number
    ends: tuple[tuple[Symbol, Expr], ...] = ()  # of a support, each to be tried from both sides
    numbers: tuple[Any, ...] = ()  # of the input, beyond those in the sides
    supplied: Supplied = field(default_factory=dict)  # quantities that a function works out
    uses: tuple[Symbol, ...] = ()  # the symbols that those need
    points: int = POINTS
    converges_absolutely: bool = True  # as an expectation must, and an alternating sum need not
    refutes_only: bool = False  # the steps have to stand in where it is out of reach
    is_one_density: bool = False  # only the function that is averaged differs between points

    @property
    def sides(self) -> sp.Tuple:
        return sp.Tuple(self.meaning, self.result)

    def covers(self, step: Step) -> bool:
        """Whether the step is this very condition for convergence, and needs no check besides."""
        if step.relation != "⇔" or step.expression != self.result or self.refutes_only:
            return False
        (f, limit, _), own = parts(step.left), parts(self.meaning)
        return (plain(f), limit) == own[:2]


@dataclass
class _Tally:
    definition: Definition
    agreed: int = 0
    is_sharp: bool = False  # some point agreed to all the digits
    blurred: list[Values] = field(default_factory=list)
    unreached: list[Values] = field(default_factory=list)
    problem: Finding | None = None
    trouble: str = "No point meets the conditions."


def check_definitions(definitions: Sequence[Definition]) -> Iterator[Finding]:
    for definition, finding in chain(_equations(definitions), _conditions(definitions)):
        if finding.verdict != "inconclusive" or not definition.refutes_only:
            yield replace(finding, subject=definition.name)


def _conditions(definitions: Sequence[Definition]) -> Iterator[tuple[Definition, Finding]]:
    for d in (d for d in definitions if not isinstance(d.result, Expr)):
        step = Step(d.meaning, "⇔", d.result, (), d.domain, d.conditions)
        if len(d.meaning.limits) > 1:
            yield d, check_joint_convergence(step, is_sole_check=not d.refutes_only)
        else:
            yield d, check_convergence(step, d.points // 4)


def _equations(definitions: Sequence[Definition]) -> Iterator[tuple[Definition, Finding]]:
    """Definitions on one domain share their points, and so their integrals."""
    groups: dict[Any, list[Definition]] = {}
    for d in (d for d in definitions if isinstance(d.result, Expr)):
        wanted = min(d.points, _POINTS_BY_DIMENSIONS.get(dimensions(d.sides), 1))
        key = (d.domain, d.conditions, d.variables, d.ends, tuple(d.supplied), wanted)
        groups.setdefault(key, []).append(d)
    for (*_, wanted), group in groups.items():
        tallies = [_Tally(definition) for definition in group]
        _in_floats(tallies, wanted)
        for tally in tallies:
            yield tally.definition, _concluded(tally, wanted)


def _places(group: list[Definition], wanted: int) -> tuple[list[Values], Iterator[Values]]:
    """The points beside the ends of a support, and the others."""
    first = group[0]
    held = sp.Tuple(*(d.sides for d in group), *first.uses)
    given = dict.fromkeys(first.supplied, S.Zero)  # to be overruled at each point
    stream = probes(first.domain, held, first.conditions, numbers=first.numbers, given=given)
    if dimensions(held) > 1:
        mild = (values for values in islice(stream, 60) if is_moderate(Point(values), _PLAIN))
        stream = chain(list(islice(stream, 1)), mild)
    stream = (
        _off_jumps({x: v for x, v in values.items() if x not in given}, first) for values in stream
    )
    if first.supplied:
        ones = dict.fromkeys(first.supplied, S.One)
        stream = Reach(first.sides, first.domain, first.conditions, first.numbers, ones).each(
            stream
        )
    starts = list(islice(stream, min(wanted, 3)))
    beside = [
        {**values, x: end + way * _step(x, end, first.domain)}
        for values in (starts[::2] if dimensions(held) < 2 else [])
        for x, end in first.ends
        for way in (-1, 1)
        if free(end) <= set(values)
    ]
    return beside, chain(starts, stream)


def _step(x: Symbol, place: Expr, domain: Domain) -> Expr:
    if domain[x].integer:
        return S.One
    return _BESIDE * sp.Piecewise((1, sp.Eq(place, 0)), (place, True))


def _off_jumps(values: Values, definition: Definition) -> Values:
    moved, point = dict(values), Point(values, 15)
    for x in definition.variables:
        where = definition.domain[x]
        if x in values and not where.integer and all(point(x) != point(a) for a in where.atoms):
            moved[x] = values[x] * (1 - definition.nudge) if point(x) else definition.nudge
    return moved


def _in_floats(tallies: list[_Tally], wanted: int) -> None:
    """Fresh points make up for those that floats do not reach, while there is time to spare."""
    definitions = [tally.definition for tally in tallies]
    extra, stream = _places(definitions, wanted)
    is_nested = dimensions(definitions[0].sides) > 1
    is_one_by_one = is_nested and not all(d.is_one_density for d in definitions)
    stream, deadline = islice(stream, 3 * wanted), time.process_time() + _SECONDS_TO_SPARE / 2
    while pending := [t for t in tallies if t.problem is None and t.agreed < wanted]:
        missing = wanted - min(tally.agreed for tally in pending)
        batch = [*islice(stream, 1 if is_one_by_one else missing + wanted // 10), *extra]
        points = [_supplied(Point(values, 12), definitions[0]) for values in batch]
        if not points:
            return
        plant_integrals(points, [tally.definition.sides for tally in pending])
        for tally, point in product(pending, points):
            if tally.problem is None:
                _try(tally, point)
        has_some, extra = all(tally.agreed for tally in pending), []
        if (has_some and time.process_time() > deadline) or not (has_some or is_one_by_one):
            return


def _supplied(point: Point, definition: Definition) -> Point:
    for x, work_out in definition.supplied.items():
        try:
            plant(point, x, work_out(point))
        except NoValueError:
            plant(point, x, None)
    return point


def _try(tally: _Tally, point: Point) -> None:
    definition, values = tally.definition, dict(point.values)
    try:
        _take_limit(point, definition)
        sides = compared(point, definition.meaning, definition.result, FLOAT_DIGITS)
    except NoValueError as error:
        tally.trouble = f"No value: {error}{describe(values)}."
        tally.unreached.append(values)
        _require_convergence(tally, point)
        return
    if sides.verdict is not Verdict.DIFFER or depth(definition.sides) > 3:
        _record(tally, sides, values)
    elif _is_beyond_reach(sides, definition, point):
        tally.unreached.append(values)
    elif sides.digits >= _NEAR_MISS and dimensions(definition.sides):
        tally.unreached.insert(0, values)
    elif not is_moderate(point):
        _settle(tally, values, _SECONDS_A_POINT / 2)
    elif not _settle(tally, values, 4 * _SECONDS_A_POINT):
        words = f"The sides seem to be {sides.in_words()}{describe(values)}."
        tally.problem = Finding("inconclusive", detail=words)


def _take_limit(point: Point, definition: Definition) -> None:
    """Where the result is 0/0, users get its limit, so that is what must be right."""
    result = definition.result
    if is_open(result) or not free(result).isdisjoint(definition.supplied):
        return
    try:
        point(result)
    except NoValueError:
        try:
            limit = exactly(result, dict(point.values), definition.domain, point.digits, log=False)
        except UndecidedError as error:
            raise NoValueError("the result is undefined") from error
        point.memo[result] = point.ctx.mpf(limit)


def _record(tally: _Tally, sides: Sides, values: Values) -> None:
    if sides.verdict is Verdict.DIFFER:
        words = f"The definition and the result are {sides.in_words()}{describe(values)}."
        tally.problem = Finding("failed", int(max(sides.digits, 0)), tally.agreed + 1, words)
        return
    tally.agreed += 1
    if sides.verdict is Verdict.AGREE:
        tally.is_sharp = True
    else:
        tally.blurred.append(values)


def _settle(tally: _Tally, values: Values, seconds: float) -> bool:
    """Put the point to mpmath. False if that has no answer either."""
    definition = tally.definition
    is_nested = depth(definition.sides) > 1

    def work() -> Sides:
        precisions = (8, 11) if is_nested else (12, 24)
        points = [_supplied(Point(values, digits), definition) for digits in precisions]
        for point in points:
            _take_limit(point, definition)
        digits = 6 if is_nested else FLOAT_DIGITS
        sides = settled(points, definition.meaning, definition.result, digits)
        if sides.verdict is Verdict.DIFFER and _is_beyond_reach(sides, definition, points[0]):
            raise NoValueError("a side cancels to nothing at this scale")
        return sides

    def attempt() -> Sides | NoValueError:
        try:
            return work()
        except NoValueError as error:
            return error

    try:
        found = limits.within(seconds if values else None, attempt)
    except TimeLimitError:
        found = NoValueError("it takes too long")
    if isinstance(found, NoValueError):
        tally.trouble = f"No value: {found}{describe(values)}."
        return False
    _record(tally, found, values)
    return True


def _is_beyond_reach(sides: Sides, definition: Definition, point: Point) -> bool:
    """Whether the sides are so far from 1 that their difference says nothing."""
    logs = [side.context.ln(abs(side)) for side in (sides.left, sides.right) if side]
    if min(map(abs, logs)) > _VAST:
        return True
    if len(logs) == 2 and definition.supplied and abs(logs[0] - logs[1]) < 1e-13 * abs(logs[0]):
        return True  # the data were summed in floats
    if len(logs) == 2 or definition.supplied:  # a likelihood of 1e-1000 still shows the support
        return False
    if is_moderate(point):
        return bool(logs[0] < -_UNDERFLOW and dimensions(definition.meaning))
    return bool(abs(logs[0]) > _UNDERFLOW)


def _require_convergence(tally: _Tally, point: Point) -> None:
    """A definition that diverges where the result is a number shows a missing condition."""
    definition = tally.definition
    if not (is_moderate(point, 100) and definition.converges_absolutely):
        return
    for node in integrals_in(definition.meaning):
        if point.memo.get(("estimate", node)) is None and dimensions(node) == 1:
            try:
                place = diverges_somewhere(node, Point(point.values, 15))
            except NoValueError:
                continue
            if place:
                words = f"The definition diverges {place}{describe(dict(point.values))}."
                tally.problem = Finding("failed", None, tally.agreed + 1, words)


def _concluded(tally: _Tally, wanted: int) -> Finding:
    definition = tally.definition
    is_affordable = depth(definition.sides) < 3 or not definition.refutes_only
    # Extreme scales go to mpmath last, as they are slow there too.
    waiting = sorted(tally.unreached, key=lambda values: not is_moderate(Point(values)))
    misses, deadline = 0, time.process_time() + _SECONDS_TO_SPARE
    for k, values in enumerate(waiting if is_affordable else []):
        is_needed = tally.agreed < wanted or (k < 2 and is_moderate(Point(values), _PLAIN))
        is_late = tally.agreed > 2 and time.process_time() > deadline
        if tally.problem or misses > 2 or is_late or not is_needed:
            break
        patience = _SECONDS_A_POINT * (0.2 if tally.agreed > 2 else 3)
        misses += not _settle(tally, values, patience)
    is_zero = definition.result == 0
    if not (tally.problem or tally.is_sharp or is_zero) and depth(definition.sides) < 2:
        for values in tally.blurred[:1]:
            if _settle(tally, values, _SECONDS_A_POINT):
                tally.agreed -= 1  # it has now been counted twice
    if tally.problem:
        return tally.problem
    if not tally.agreed:
        return Finding("inconclusive", detail=tally.trouble)
    return Finding("passed", None, tally.agreed)
