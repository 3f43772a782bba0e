"""The error function and its kin, with the normal distribution function Φ(z) = erfc(-z/√2)/2.

The tail is erfc z ~ e^(-z²)/(z√π) · Σ (½)ₖ (-1/z²)ᵏ, and erfc(-z) = 2 - erfc z.
"""

from typing import Any

import numpy as np
import sympy as sp
from flint import arb
from sympy import Expr, S

from symprior.special import in_scipy
from symprior.special.additions import Phi
from symprior.special.certified import Number, TooLargeError, mpmath_own
from symprior.special.record import (
    FALLING,
    LINE,
    ODD,
    RISING,
    AsPhi,
    Definition,
    Expansions,
    InBalls,
    InFloats,
    InMpmath,
    Interval,
    Meaning,
    Nearing,
    Printed,
    Record,
    Truncated,
)
from symprior.special.rounding import probed, smooth

_FAR = 2**100  # beyond this, erfc is out of mpmath's reach


def _far_erfc(near: Nearing, z: Expr) -> Truncated:
    head = sp.exp(-(z**2)) / (z * sp.sqrt(sp.pi))
    tail = Truncated.series(head, lambda k: sp.rf(S.Half, k), -1 / z**2, near.depth)
    return Truncated(1 - sp.sign(near.centre) + tail.formula, tail.error)


def _erfc(ctx: Any, x: Number) -> Number:
    if x > _FAR:
        raise TooLargeError("overflow")
    return ctx.erfc(x) if x > -_FAR else ctx.mpf(2)


def _far_log_erfc(ctx: Any, x: Number) -> Number | None:
    if not x > _FAR:
        return None
    return -x * x - ctx.ln(x * ctx.sqrt(ctx.pi))


def _far_log_phi(ctx: Any, z: Number) -> Number | None:
    log = _far_log_erfc(ctx, -z * ctx.sqrt(0.5))
    return None if log is None else log - ctx.ln2


_ERF = Record(
    function=sp.erf,
    names=("erf",),
    printed=Printed("erf"),
    meaning=Meaning("the error function"),
    domain=LINE,
    image=Interval.open(-1, 1),
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.erfinv(y)],
    definition=Definition(lambda build, z: 1 - sp.erfc(z, evaluate=False)),
    by_remainder=lambda build, z: 1 - sp.erfc(z),
    as_phi=AsPhi(-1, 2, sp.sqrt(2)),
    floats=InFloats(in_scipy.erf, bounded=smooth(in_scipy.erf, lambda x, y: 2 * np.exp(-x * x))),
    mpmath=InMpmath(mpmath_own("erf")),
    balls=InBalls(arb.erf),
)

_ERFC = Record(
    function=sp.erfc,
    names=("erfc",),
    printed=Printed("erfc"),
    meaning=Meaning("the complementary error function"),
    domain=LINE,
    image=Interval.open(0, 2),
    direction=FALLING,
    inverses=lambda build, y: [sp.erfinv(1 - y)],
    as_phi=AsPhi(0, 2, -sp.sqrt(2)),
    expansions=Expansions(_far_erfc, _far_erfc),
    floats=InFloats(
        in_scipy.erfc,
        log=lambda z: in_scipy.log_ndtr(-np.sqrt(2) * z) + np.log(2),
        bounded=smooth(in_scipy.erfc, lambda x, y: 2 * np.exp(-x * x), own=2000),
    ),
    mpmath=InMpmath(_erfc, growth=2, far_log=_far_log_erfc),
    balls=InBalls(arb.erfc),
)

_PHI = Record(
    function=Phi,
    names=("Phi",),
    printed=Printed("Phi"),
    meaning=Meaning("the standard normal distribution function"),
    public=lambda z: sp.erfc(-z / sp.sqrt(2)) / 2,
    domain=LINE,
    image=Interval.open(0, 1),
    direction=RISING,
    inverses=lambda build, y: [sp.sqrt(2) * sp.erfinv(2 * y - 1)],
    definition=Definition(lambda build, z: sp.erfc(-z / sp.sqrt(2), evaluate=False) / 2),
    by_remainder=lambda build, z: 1 - sp.erfc(z / sp.sqrt(2)) / 2,
    as_phi=AsPhi(0, 1, S.One),
    floats=InFloats(
        in_scipy.ndtr,
        log=in_scipy.log_ndtr,
        bounded=smooth(in_scipy.ndtr, lambda x, y: np.exp(-x * x / 2), own=4000),
    ),
    mpmath=InMpmath(
        lambda ctx, z: _erfc(ctx, -z / ctx.sqrt(2)) / 2, growth=2, far_log=_far_log_phi
    ),
    balls=InBalls(lambda z: (-z / arb(2).sqrt()).erfc() / 2),
)

_ERFINV = Record(
    function=sp.erfinv,
    names=("erfinv",),
    printed=Printed("erfinv"),
    meaning=Meaning("the inverse error function"),
    domain=Interval.open(-1, 1),
    poles=lambda z: [1 - z**2],
    parity=ODD,
    direction=RISING,
    inverses=lambda build, y: [sp.erf(y)],
    is_undone=True,
    floats=InFloats(in_scipy.erfinv, bounded=probed(in_scipy.erfinv, 100)),
    mpmath=InMpmath(mpmath_own("erfinv"), is_steep_at_one=True),
    balls=InBalls(arb.erfinv),
)

_ERFI = Record(
    function=sp.erfi,
    names=("erfi",),
    printed=Printed("erfi"),
    meaning=Meaning("the imaginary error function"),
    domain=LINE,
    parity=ODD,
    direction=RISING,
    floats=InFloats(in_scipy.erfi),
    mpmath=InMpmath(mpmath_own("erfi")),
    balls=InBalls(arb.erfi),
)

RECORDS = (_ERF, _ERFC, _PHI, _ERFINV, _ERFI)
