"""Functions that are straight lines in cases: |x|, sign, floor, ceiling, max and min.

They have no balls here, because a ball's case has to be decided first. Splitting into those cases
is the work of each algorithm, as it is for a Piecewise.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
import sympy as sp
from sympy import Expr, S

from symprior.special.certified import mpmath_own
from symprior.special.record import (
    EVEN,
    LINE,
    ODD,
    Form,
    Guard,
    InBalls,
    InFloats,
    InMpmath,
    Interval,
    Printed,
    Record,
    Sign,
)
from symprior.special.rounding import UNIT, Array, Value, smooth

_COUNTS_OF_AN_EXTREME = tuple(range(1, 9))


def _flat(k: int, z: Expr) -> Expr:
    return S.Zero


def _bounded_sign(x: Value) -> Value:
    is_clear = np.abs(x.value) >= UNIT * x.error
    return Value(np.sign(x.value), np.where(is_clear, 0, np.nan))


def _extreme_in_floats(pick: Callable[[Array, Array], Array]) -> InFloats:
    def value(*args: Array) -> Array:
        return reduce(pick, args)

    def bounded(*args: Value) -> Value:
        return Value(value(*(a.value for a in args)), sum(a.error for a in args))

    return InFloats(value, bounded=bounded)


_ABS = Record(
    function=sp.Abs,
    names=("abs",),
    printed=Printed("abs", Form.BARS, follows_bare=True),
    public=lambda z: sp.Abs(z, evaluate=False),
    guard=Guard.FORMULAS,
    domain=LINE,
    has_kinks=True,
    image=Interval.closed(0),
    sign=lambda z: Sign(zero_with=z),
    parity=EVEN,
    inverses=lambda build, y: [y, -y],
    is_elementary=True,
    derivative=lambda k, z: sp.sign(z, evaluate=False),
    floats=InFloats(np.abs, bounded=smooth(np.abs, lambda x, y: 1, own=0)),
    mpmath=InMpmath(lambda ctx, x: abs(x)),
    balls=InBalls(None),
)

_SIGN = Record(
    function=sp.sign,
    names=("sign", "sgn"),
    printed=Printed("sgn"),
    guard=Guard.FORMULAS,
    domain=LINE,
    has_kinks=True,
    has_jumps=True,
    image=Interval.closed(-1, 1),
    sign=lambda z: Sign(z),
    parity=ODD,
    is_elementary=True,
    derivative=_flat,
    floats=InFloats(np.sign, bounded=_bounded_sign),
    mpmath=InMpmath(mpmath_own("sign")),
    balls=InBalls(None),
)

_FLOOR = Record(
    function=sp.floor,
    names=("floor",),
    printed=Printed("floor"),
    domain=LINE,
    has_jumps=True,
    is_elementary=True,
    derivative=_flat,
    floats=InFloats(np.floor),
    mpmath=InMpmath(mpmath_own("floor")),
    balls=InBalls(None),
)

_CEILING = Record(
    function=sp.ceiling,
    names=("ceiling", "ceil"),
    printed=Printed("ceiling"),
    domain=LINE,
    has_jumps=True,
    is_elementary=True,
    derivative=_flat,
    floats=InFloats(np.ceil),
    mpmath=InMpmath(mpmath_own("ceil")),
    balls=InBalls(None),
)

_MAX = Record(
    function=sp.Max,
    names=("max",),
    counts=_COUNTS_OF_AN_EXTREME,
    printed=Printed("max"),
    domain=LINE,
    has_kinks=True,
    is_elementary=True,
    floats=_extreme_in_floats(np.maximum),
    mpmath=InMpmath(lambda ctx, *args: max(args)),
    balls=InBalls(None),
)

_MIN = Record(
    function=sp.Min,
    names=("min",),
    counts=_COUNTS_OF_AN_EXTREME,
    printed=Printed("min"),
    domain=LINE,
    has_kinks=True,
    is_elementary=True,
    floats=_extreme_in_floats(np.minimum),
    mpmath=InMpmath(lambda ctx, *args: min(args)),
    balls=InBalls(None),
)

RECORDS = (_ABS, _SIGN, _FLOOR, _CEILING, _MAX, _MIN)
