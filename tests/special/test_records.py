"""Each record is complete, and what it states is true at seeded points.

The expected values are SymPy's own, or come from mpmath's differences.
"""

import dataclasses
import math
import random
from functools import cache
from itertools import product

import numpy as np
import pytest
import sympy as sp
from flint import arb

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.asymptotics.expansions import by_rule
from symprior.core.building import build, by_definition, substitute
from symprior.core.conventions import PLAIN
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.public_form import public
from symprior.core.ranges import Range
from symprior.core.signs import as_mask
from symprior.core.symbols import symbol
from symprior.evaluation.balls.evaluator import Balls
from symprior.evaluation.floats.evaluator import Floats
from symprior.evaluation.precise.base import context
from symprior.evaluation.precise.point import Point
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex, Text
from symprior.special.additions import (
    BetaRegularized,
    Hyp1F1,
    Hyp2F1,
    HyperU,
    Phi,
    Polylog,
    ZetaDerivative,
)
from symprior.special.certified import ball_precision
from symprior.special.record import Form, Interval
from symprior.special.rounding import UNIT
from symprior.special.table import RECORDS
from symprior.syntax.formulas import Scope
from symprior.syntax.functions import FUNCTIONS
from symprior.syntax.parser import parse

SYMBOLS = tuple(map(symbol, "uvwx"))
POINTS = 6
R = sp.Rational

WITHOUT_SCIPY = {sp.besselj, ZetaDerivative}
WITHOUT_NAMES = {BetaRegularized, ZetaDerivative}


def each(test=lambda record: True):
    records = [record for record in RECORDS.values() if test(record)]
    return pytest.mark.parametrize("record", records, ids=lambda record: record.function.__name__)


def counts(record):
    """The numbers of arguments that are tried. The largest of one thing is no call."""
    return (2, 3) if record.function in (sp.Max, sp.Min) else record.counts


def unevaluated(record, args):
    return record.function(*args, evaluate=False)


def symbolic(record, args):
    """The call with symbols for these arguments, and their values. An order of derivative stays."""
    kept = 1 if record.printed.form is Form.PRIMED else 0
    values = dict(zip(SYMBOLS, args[kept:], strict=False))
    return build(record.function, *args[:kept], *values), values


@cache
def points(record):
    """Arguments within the domain. None is a whole number or a half, unless it must be."""
    rng = random.Random(record.function.__name__)
    chosen = []
    while len(chosen) < POINTS:
        count = counts(record)[len(chosen) % len(counts(record))]
        args = [R(2 * rng.randrange(-96, 160) + 1, 64) for _ in range(count)]
        if record.printed.form is Form.PRIMED:
            args[0] = sp.Integer(len(chosen) % 3 + (record.function is ZetaDerivative))
        if record.function is BetaRegularized:
            args[-1] %= 1
        if record.function is Polylog:  # SymPy's own is slow and complex below -1
            args[-1] %= R(3, 4)
        if record.function in (Hyp1F1, HyperU, Hyp2F1):  # where Euler's integral converges
            args[-3] = 1 + abs(args[-3])
            args[-2] = args[-3] + R(129, 128) + abs(args[-2])
        if all(record.needs(*args)):
            chosen.append(tuple(args))
    return chosen


def precise(expr, values=None):
    return Point(values or {}, 20)(expr)


@cache
def value_at(record, args):
    return precise(*symbolic(record, args))


def close(got, expected, tolerance=1e-17):
    return abs(got - expected) <= tolerance * abs(expected)


def is_within(value, interval):
    return all(
        margin > 0 or (is_closed and margin == 0)
        for margin, is_closed in interval.margins(sp.Float(value, 20))
    )


# Completeness.


@each()
def test_a_record_has_every_required_field(record):
    assert all(hasattr(record, field.name) for field in dataclasses.fields(record))
    assert issubclass(record.function, sp.Basic) and record.counts and record.printed.word
    assert isinstance(record.domain, Interval) or callable(record.domain)
    assert callable(record.mpmath.value)
    assert bool(record.names) != (record.function in WITHOUT_NAMES)
    assert bool(record.floats.value) != (record.function in WITHOUT_SCIPY)
    has_cases = record.has_kinks or record.has_jumps
    assert record.balls.value or has_cases or record.function is ZetaDerivative
    if record.function.__module__.startswith("symprior"):
        assert record.public


@each()
def test_fields_come_with_those_that_they_rest_on(record):
    if record.is_undone:
        assert record.inverses and (record.direction or record.period)
    if record.floats.scale or record.floats.bounded_near_one:
        assert record.floats.bounded
    if record.floats.sign:
        assert record.floats.log
    if record.real_between:
        has_open_end = not all(closed for _, closed in record.real_between.margins(SYMBOLS[0]))
        assert bool(record.poles) == has_open_end


def test_no_name_is_taken_twice():
    names = [name for record in RECORDS.values() for name in record.names]
    assert len(names) == len(set(names))
    for record in RECORDS.values():
        for name in record.names:
            call, _ = symbolic(record, points(record)[0])
            assert FUNCTIONS[name].formula(*call.args) == call


def test_every_function_that_the_notation_produces_has_a_record():
    for name, entry in FUNCTIONS.items():
        for count in entry.counts[:4]:
            args = (sp.S.One, SYMBOLS[0]) if name == "polygamma" else SYMBOLS[:count]
            calls = entry.formula(*args).atoms(sp.Function, sp.Max, sp.Min)
            assert {call.func for call in calls} <= set(RECORDS), name


# Values.


@each()
def test_mpmath_agrees_with_sympy(record):
    for args in points(record)[:3]:
        if record.function is ZetaDerivative:  # SymPy is slow to add up its series
            expected = context(80).zeta(precise(args[1]), 1, int(args[0]))
        else:
            expected = public(unevaluated(record, args)).evalf(25)
        assert close(value_at(record, args), expected)


@each(lambda record: record.floats.value)
def test_scipy_agrees_with_mpmath(record):
    floats = record.floats
    compared = 0
    for args in points(record):
        numbers = [np.float64(a) for a in args]
        expected = float(value_at(record, args))
        with np.errstate(all="ignore"):
            value = floats.value(*numbers)
            log = floats.log(*numbers) if floats.log else math.nan
        if not math.isnan(value):
            assert close(value, expected, 1e-11)
            compared += 1
        if not math.isnan(log):
            sign = floats.sign(*numbers) if floats.sign else 1
            assert close(sign * math.exp(log), expected, 1e-11)
    assert compared


@each(lambda record: record.floats.bounded or record.gamma_factors)
def test_the_bound_on_the_error_holds(record):
    candidates = [*points(record), *([(sp.S.One, R(3, 4))] if record.function is sp.expint else [])]
    compared = 0
    for args in candidates:
        call, values = symbolic(record, args)
        with np.errstate(all="ignore"):
            value, error = Floats({x: np.float64(v) for x, v in values.items()}, {}).value(call)
        if not np.isnan(value + error):
            assert abs(float(value) - value_at(record, args)) <= UNIT * float(error)
            compared += 1
    assert compared


@each(lambda record: record.function is not ZetaDerivative)
def test_the_ball_holds_the_value(record):
    for args in points(record):
        call, values = symbolic(record, args)
        with ball_precision(100):
            ball = arb(Balls(values, approximate=None)(call))
            gap = abs(ball - arb(str(value_at(record, args))))
            assert gap <= 1e-17 * abs(ball)


@each(lambda record: record.balls.exact)
def test_whole_arguments_give_a_rational(record):
    args = (sp.Integer(7), sp.Integer(3))[: record.counts[0]]
    call, values = symbolic(record, args)
    assert Balls(values, approximate=None)(call) == int(record.function(*args))


@each(lambda record: record.mpmath.far_log)
def test_the_far_logarithm_is_that_of_a_normal_tail(record):
    _, _, slope = record.as_phi
    x = -(sp.Integer(2) ** 110) * sp.sign(slope)
    log = Point({SYMBOLS[0]: x}, 20).log(record.function(SYMBOLS[0]))
    assert close(log, precise(-((slope * x) ** 2) / 2))


# Shape.


@each()
def test_the_image_and_the_sign_hold(record):
    for args in points(record):
        value = value_at(record, args)
        assert is_within(value, record.image)
        enclosure = record.enclosure(*args) if record.enclosure else None
        assert enclosure is None or is_within(value, enclosure)
        call, values = symbolic(record, args)
        near = Domain({x: Range(v - R(1, 999), v + R(1, 999)) for x, v in values.items()})
        assert near.signs(call) & as_mask(int(sp.sign(value)))


@each(lambda record: record.direction)
def test_a_monotone_function_is_so(record):
    values = [record.direction * value_at(record, args) for args in sorted(points(record))]
    assert values == sorted(values)


@each()
def test_the_symmetries_hold(record):
    for args in points(record)[:2]:
        value = value_at(record, args)
        if record.parity:
            assert close(record.parity * value_at(record, (-args[0],)), value)
        if record.is_symmetric:
            assert close(value_at(record, args[::-1]), value)
        if record.period is not None:
            assert close(value_at(record, (args[0] + record.period,)), value)
        if record.phase is not None:
            assert close(precise(sp.sin(args[0] + record.phase)), value)


@each(lambda record: record.inverses)
def test_the_inverses_are_solutions_and_hold_the_argument(record):
    y = SYMBOLS[0]
    inverses = list(record.inverses(build, y))
    for args in points(record)[:3]:
        value = value_at(record, args)
        solutions = [precise(inverse, {y: value}) for inverse in inverses]
        assert any(close(z, precise(args[0]), 1e-12) for z in solutions)
        assert all(close(precise(record.function(y), {y: z}), value, 1e-12) for z in solutions)


@each(lambda record: record.poles)
def test_it_grows_towards_a_pole(record):
    z = SYMBOLS[-1]
    args = (*points(record)[0][:-1], z) if record.function is not sp.zeta else (z,)
    call = build(record.function, *args)
    (gap,) = record.poles(*args)
    pole = next(place for place in (0, 1, sp.pi / 2) if gap.subs(z, place) == 0)
    side = 1 if all(record.needs(*args[:-1], pole + R(1, 100))) else -1
    near, nearer = (abs(precise(call, {z: pole + side * R(1, 10**k)})) for k in (3, 12))
    assert nearer > 2 * near > 2


@each(lambda record: record.first_pole is not None)
def test_a_row_of_poles_starts_where_it_is_said_to(record):
    def size(place):
        return abs(value_at(record, (*points(record)[0][:-1], place + R(1, 10**12))))

    assert size(record.first_pole) > 20 > size(record.first_pole + 1)


# Formulas.


@each()
def test_the_derivative_agrees_with_a_difference(record):
    step = R(1, 10**7)
    for args in points(record)[:2]:
        call, values = symbolic(record, args)
        for x, at in values.items():
            try:
                slope = derivative(call, x)
            except UndecidedError:
                assert x != list(values)[-1]  # only a parameter may lack one
                continue
            before, after = (precise(call, {**values, x: at + move}) for move in (-step, step))
            assert close(precise(slope, values), (after - before) / precise(2 * step), 1e-9)


@each()
def test_each_rewrite_keeps_the_value(record):
    for args in points(record)[:3]:
        call, values = symbolic(record, args)
        rewrites = []
        if record.definition:
            rewrites.append(by_definition(call))
        if record.by_remainder:
            rewrites.append(record.by_remainder(build, *call.args))
        if record.gamma_factors:
            factors = record.gamma_factors(*call.args)
            rewrites.append(sp.Mul(*(sp.gamma(z) ** way for z, way in factors)))
        if record.as_phi:
            constant, scale, slope = record.as_phi
            rewrites.append(constant + scale * Phi(slope * call.args[0]))
        if record.recurrence:
            rewrites += [record.recurrence.shifted(build, k, *call.args) for k in (-2, 0, 1, 3)]
        for rewritten in rewrites:
            assert close(precise(rewritten, values), value_at(record, args), 1e-15)


@each(lambda record: record.recurrence and record.recurrence.home_of_halves is not None)
def test_the_closed_forms_at_halves(record):
    recurrence = record.recurrence
    for steps in (0, 1, 2):
        args = [sp.Integer(2), sp.Integer(2)]
        args[recurrence.position] = recurrence.home_of_halves + steps
        closed = recurrence.shifted(build, steps, *args)
        assert not closed.has(record.function)
        assert close(precise(closed), value_at(record, tuple(args)))


# Each centre, with a place near it and one that is nearer.
APPROACHES = {
    sp.oo: (30, 300),
    -sp.oo: (-30, -300),
    sp.S.Zero: (R(1, 100), R(1, 10**4)),
    sp.S.One: (1 - R(1, 100), 1 - R(1, 10**4)),
}


def share_of_error(call, expansion, values):
    """What the expansion misses, over the order of error that it states."""
    point = Point(values, 30)
    missed = abs(point(call) - point(expansion.formula))
    if missed <= 1e-28 * abs(point(call)):
        return 0
    return missed / abs(point(expansion.error))


@each(lambda record: any(record.expansions))
def test_an_expansion_errs_by_the_order_that_it_states(record):
    z = symbol("z")
    first = 1 if record.printed.form is Form.PRIMED else 0
    calls = [
        unevaluated(record, (*args[:k], z, *args[k + 1 :]))
        for args in points(record)[:4]
        for k in range(first, len(args))
    ]
    compared = 0
    for call, (centre, places) in product(calls, APPROACHES.items()):
        if expansion := by_rule(call, z, centre, 3, Domain()):
            near, nearer = (share_of_error(call, expansion, {z: sp.S(at)}) for at in places)
            assert nearer <= max(1, 3 * near), (call, centre)
            compared += 1
    assert compared


# Writing.


def printed(call, style):
    return Formula(style, Domain(), PLAIN)(call)


@each(lambda record: record.names)
def test_the_printed_form_reads_back(record):
    call, _ = symbolic(record, points(record)[0])
    if record.printed.form is Form.FIRST_BELOW:
        call = substitute(call, {call.args[0]: 2})
    for style in (Text(), Latex()):
        text = printed(call, style)
        if record.function is sp.lowergamma:  # γ(a, x) is refused, as it looks like Γ(a, x)
            text = printed(call, Text()).replace("γ", "lowergamma")
        (tree,) = parse(text)
        assert Scope().formula(tree) == call, text
