"""The exponential, the logarithm, and the circular and hyperbolic functions with their inverses."""

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, S

from symprior.special.certified import mpmath_own
from symprior.special.record import (
    EVEN,
    FALLING,
    LINE,
    ODD,
    RISING,
    Definition,
    Expansions,
    Form,
    InBalls,
    InFloats,
    InMpmath,
    Interval,
    Nearing,
    Opened,
    Printed,
    Record,
    Sign,
    Truncated,
)
from symprior.special.rounding import smooth

_RIGHT_ANGLE = sp.pi / 2

# The solutions of a circular equation that are listed, nearest first.
_TURNS = (0, 1, -1, 2, -2, 3, -3, 4, -4)
_HALF_TURNS = (*_TURNS, 5, -5, 6, -6, 7, -7, 8, -8)


def _oscillation(near: Nearing, z: Expr) -> Truncated:
    return Truncated(S.Zero, S.One)


def _far_arctangent(near: Nearing, z: Expr) -> Truncated:
    """arctan z = ±π/2 - arctan(1/z)."""
    rest = sp.Add(*((-1) ** k / ((2 * k + 1) * z ** (2 * k + 1)) for k in range(near.depth)))
    return Truncated(sp.sign(near.centre) * _RIGHT_ANGLE - rest, z ** (-2 * near.depth - 1))


_EXP = Record(
    function=sp.exp,
    names=("exp",),
    printed=Printed("exp", Form.EXPONENTIAL),
    domain=LINE,
    image=Interval.open(0),
    direction=RISING,
    inverses=lambda build, y: [sp.log(y)],
    is_elementary=True,
    floats=InFloats(np.exp),
    mpmath=InMpmath(mpmath_own("exp"), growth=1),
    balls=InBalls(arb.exp),
)

_LOG = Record(
    function=sp.log,
    names=("log", "ln"),
    printed=Printed("log", Form.APPLIED, takes_power=True),
    domain=Interval.open(0),
    poles=lambda z: [z],
    sign=lambda z: Sign(z - 1),
    direction=RISING,
    inverses=lambda build, y: [build(sp.exp, y)],
    is_elementary=True,
    floats=InFloats(np.log),
    mpmath=InMpmath(mpmath_own("ln")),
    balls=InBalls(arb.log),
)

_SIN = Record(
    function=sp.sin,
    names=("sin",),
    printed=Printed("sin", Form.APPLIED, takes_power=True),
    domain=LINE,
    image=Interval.closed(-1, 1),
    parity=ODD,
    period=2 * sp.pi,
    phase=S.Zero,
    inverses=lambda build, y: ((-1) ** k * sp.asin(y) + k * sp.pi for k in _HALF_TURNS),
    is_elementary=True,
    expansions=Expansions(_oscillation, _oscillation),
    floats=InFloats(np.sin, bounded=smooth(np.sin, lambda x, y: 1)),
    mpmath=InMpmath(mpmath_own("sin"), growth=1, cancels_at_zeros=True),
    balls=InBalls(arb.sin),
)

_COS = Record(
    function=sp.cos,
    names=("cos",),
    printed=Printed("cos", Form.APPLIED, takes_power=True),
    domain=LINE,
    image=Interval.closed(-1, 1),
    parity=EVEN,
    period=2 * sp.pi,
    phase=_RIGHT_ANGLE,
    inverses=lambda build, y: (way * sp.acos(y) + 2 * k * sp.pi for k in _TURNS for way in (1, -1)),
    is_elementary=True,
    expansions=Expansions(_oscillation, _oscillation),
    floats=InFloats(np.cos, bounded=smooth(np.cos, lambda x, y: 1)),
    mpmath=InMpmath(mpmath_own("cos"), growth=1, cancels_at_zeros=True),
    balls=InBalls(arb.cos),
)

_TAN = Record(
    function=sp.tan,
    names=("tan",),
    printed=Printed("tan", Form.APPLIED, takes_power=True),
    domain=lambda z: [sp.Ne(sp.cos(z), 0)],
    poles=lambda z: [sp.cos(z)],
    sign=lambda z: Sign(sp.sin(z) / sp.cos(z)),
    parity=ODD,
    period=sp.pi,
    inverses=lambda build, y: (sp.atan(y) + k * sp.pi for k in _HALF_TURNS),
    is_undone=True,
    is_elementary=True,
    definition=Definition(lambda build, z: sp.sin(z) / sp.cos(z), Opened.IN_INTEGRALS),
    floats=InFloats(np.tan, bounded=smooth(np.tan, lambda x, y: 1 + y * y)),
    mpmath=InMpmath(mpmath_own("tan"), cancels_at_zeros=True),
    balls=InBalls(arb.tan),
)

_ASIN = Record(
    function=sp.asin,
    names=("asin", "arcsin"),
    printed=Printed("arcsin"),
    domain=Interval.closed(-1, 1),
    image=Interval.closed(-_RIGHT_ANGLE, _RIGHT_ANGLE),
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.sin(y)],
    is_undone=True,
    is_elementary=True,
    definition=Definition(lambda build, z: 2 * sp.atan(z / (1 + sp.sqrt(1 - z**2)))),
    floats=InFloats(np.arcsin, bounded=smooth(np.arcsin, lambda x, y: (1 - x * x) ** -0.5)),
    mpmath=InMpmath(mpmath_own("asin"), is_steep_at_one=True),
    balls=InBalls(arb.asin),
)

_ACOS = Record(
    function=sp.acos,
    names=("acos", "arccos"),
    printed=Printed("arccos"),
    domain=Interval.closed(-1, 1),
    image=Interval.closed(0, sp.pi),
    sign=lambda z: Sign(zero_with=z - 1),
    direction=FALLING,
    inverses=lambda build, y: [sp.cos(y)],
    is_undone=True,
    is_elementary=True,
    definition=Definition(lambda build, z: _RIGHT_ANGLE - sp.asin(z)),
    by_remainder=lambda build, z: _RIGHT_ANGLE - sp.asin(z),
    floats=InFloats(np.arccos, bounded=smooth(np.arccos, lambda x, y: (1 - x * x) ** -0.5)),
    mpmath=InMpmath(mpmath_own("acos"), is_steep_at_one=True, cancels_at_zeros=True),
    balls=InBalls(arb.acos),
)

_ATAN = Record(
    function=sp.atan,
    names=("atan", "arctan"),
    printed=Printed("arctan"),
    domain=LINE,
    image=Interval.open(-_RIGHT_ANGLE, _RIGHT_ANGLE),
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.tan(y)],
    is_elementary=True,
    expansions=Expansions(_far_arctangent, _far_arctangent),
    floats=InFloats(np.arctan, bounded=smooth(np.arctan, lambda x, y: 1 / (1 + x * x))),
    mpmath=InMpmath(mpmath_own("atan")),
    balls=InBalls(arb.atan),
)

_SINH = Record(
    function=sp.sinh,
    names=("sinh",),
    printed=Printed("sinh", Form.APPLIED, takes_power=True),
    domain=LINE,
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.asinh(y)],
    is_elementary=True,
    definition=Definition(lambda build, z: (sp.exp(z) - sp.exp(-z)) / 2, Opened.IN_INTEGRALS),
    floats=InFloats(
        np.sinh,
        log=lambda z: np.abs(z) + np.log(-np.expm1(-2 * np.abs(z)) / 2),
        sign=np.sign,
        bounded=smooth(np.sinh, lambda x, y: 1 + np.abs(y)),
    ),
    mpmath=InMpmath(mpmath_own("sinh"), growth=1),
    balls=InBalls(arb.sinh),
)

_COSH = Record(
    function=sp.cosh,
    names=("cosh",),
    printed=Printed("cosh", Form.APPLIED, takes_power=True),
    domain=LINE,
    image=Interval.closed(1),
    parity=EVEN,
    inverses=lambda build, y: [sp.acosh(y), -sp.acosh(y)],
    is_elementary=True,
    definition=Definition(lambda build, z: (sp.exp(z) + sp.exp(-z)) / 2, Opened.IN_INTEGRALS),
    floats=InFloats(
        np.cosh,
        log=lambda z: np.logaddexp(z, -z) - np.log(2),
        bounded=smooth(np.cosh, lambda x, y: y),
    ),
    mpmath=InMpmath(mpmath_own("cosh"), growth=1),
    balls=InBalls(arb.cosh),
)

_TANH = Record(
    function=sp.tanh,
    names=("tanh",),
    printed=Printed("tanh", Form.APPLIED),
    domain=LINE,
    image=Interval.open(-1, 1),
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.atanh(y)],
    is_elementary=True,
    definition=Definition(
        lambda build, z: (sp.exp(2 * z) - 1) / (sp.exp(2 * z) + 1), Opened.IN_INTEGRALS
    ),
    floats=InFloats(np.tanh, bounded=smooth(np.tanh, lambda x, y: 1 - y * y)),
    mpmath=InMpmath(mpmath_own("tanh")),
    balls=InBalls(arb.tanh),
)

_ASINH = Record(
    function=sp.asinh,
    names=("asinh", "arcsinh", "arsinh"),
    printed=Printed("arsinh"),
    domain=LINE,
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.sinh(y)],
    is_undone=True,
    is_elementary=True,
    definition=Definition(lambda build, z: sp.log(z + sp.sqrt(z**2 + 1))),
    floats=InFloats(np.arcsinh, bounded=smooth(np.arcsinh, lambda x, y: 1)),
    mpmath=InMpmath(mpmath_own("asinh")),
    balls=InBalls(arb.asinh),
)

_ACOSH = Record(
    function=sp.acosh,
    names=("acosh", "arccosh", "arcosh"),
    printed=Printed("arcosh"),
    domain=Interval.closed(1),
    image=Interval.closed(0),
    sign=lambda z: Sign(zero_with=z - 1),
    direction=RISING,
    inverses=lambda build, y: [sp.cosh(y)],
    is_undone=True,
    is_elementary=True,
    definition=Definition(lambda build, z: sp.log(z + sp.sqrt(z**2 - 1))),
    floats=InFloats(np.arccosh),
    mpmath=InMpmath(mpmath_own("acosh"), is_steep_at_one=True),
    balls=InBalls(arb.acosh),
)

_ATANH = Record(
    function=sp.atanh,
    names=("atanh", "arctanh", "artanh"),
    printed=Printed("artanh"),
    domain=Interval.open(-1, 1),
    poles=lambda z: [1 - z**2],
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.tanh(y)],
    is_undone=True,
    is_elementary=True,
    definition=Definition(lambda build, z: sp.log((1 + z) / (1 - z)) / 2),
    floats=InFloats(np.arctanh, by_definition=True),
    mpmath=InMpmath(mpmath_own("atanh"), is_steep_at_one=True),
    balls=InBalls(arb.atanh),
)

_CIRCULAR = (_SIN, _COS, _TAN, _ASIN, _ACOS, _ATAN)
_HYPERBOLIC = (_SINH, _COSH, _TANH, _ASINH, _ACOSH, _ATANH)
RECORDS = (_EXP, _LOG, *_CIRCULAR, *_HYPERBOLIC)
