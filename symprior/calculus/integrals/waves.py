"""A product of sines and cosines as a sum of single ones, each of which a master integral takes.

With cos θ = (e^(iθ) + e^(-iθ))/2 and sin θ = (e^(iθ) - e^(-iθ))/2i, the product is Σ c e^(iα) over
sums α of the angles. As it is real, it is also Σ (Re c cos α - Im c sin α).
"""

from collections import defaultdict
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.products import Powers
from symprior.core.parts import linear, multiply_out

_MOST_WAVES = 8  # counted by their powers


class SingleWaves(NamedTuple):
    """A kernel as total · rest."""

    total: Expr
    rest: Expr


def as_single_waves(kernel: Powers, x: Symbol) -> SingleWaves | None:
    """None unless the kernel has several waves, or a power of one."""
    waves = {
        base: int(exponent)
        for base, exponent in kernel.exponents.items()
        if isinstance(base, sp.sin | sp.cos) and linear(base.args[0], x)
        if exponent.is_Integer and exponent > 0
    }
    if not 1 < sum(waves.values()) <= _MOST_WAVES:
        return None
    spectrum = {S.Zero: S.One}
    for wave, times in waves.items():
        for _ in range(times):
            spectrum = _times_wave(spectrum, wave)
    total = sp.Add(*(sp.re(c) * sp.cos(a) - sp.im(c) * sp.sin(a) for a, c in spectrum.items()))
    rest = Powers(kernel.number, {b: e for b, e in kernel.exponents.items() if b not in waves})
    return SingleWaves(total, rest.expr)


def _times_wave(spectrum: dict[Expr, Expr], wave: Expr) -> dict[Expr, Expr]:
    product: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for angle, c in spectrum.items():
        for way in (1, -1):
            weight = S.Half if isinstance(wave, sp.cos) else way / (2 * sp.I)
            product[multiply_out(angle + way * wave.args[0])] += c * weight
    return product
