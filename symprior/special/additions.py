"""Functions that SymPy lacks, or has in a form that does not serve."""

from collections.abc import Callable
from typing import Any, ClassVar

import mpmath
import sympy as sp
from sympy import Expr, S

from symprior.special import hypergeometric_values
from symprior.special.certified import Number

_GUARD_BITS = 60  # for the arguments of a function whose value SymPy asks for


class ZetaDerivative(sp.Function):
    """ZetaDerivative(n, s) is the nth derivative of ζ at s."""

    is_real = True

    def fdiff(self, argindex: int = 2) -> Expr:
        n, s = self.args
        return ZetaDerivative(n + 1, s)


class Phi(sp.Function):
    """The standard normal distribution function."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.exp(-(self.args[0] ** 2) / 2) / sp.sqrt(2 * sp.pi)

    def _eval_evalf(self, precision: int) -> Expr | None:
        """SymPy's Max needs a number's value."""
        z = self.args[0]
        if not z.is_number:
            return None
        return (sp.erfc(-z / sp.sqrt(2), evaluate=False) / 2)._eval_evalf(precision)


class Pochhammer(sp.Function):
    """Γ(a + k)/Γ(a), which keeps its digits where a is vast and the two would cancel."""

    def fdiff(self, argindex: int = 1) -> Expr:
        a, k = self.args
        return self * (sp.digamma(a + k) - (sp.digamma(a) if argindex == 1 else 0))

    def _eval_evalf(self, prec: int) -> Expr | None:
        a, k = self.args
        return (sp.gamma(a + k) / sp.gamma(a))._eval_evalf(prec)


class BetaRegularized(sp.Function):
    """BetaRegularized(a, b, x) is I_x(a, b), the distribution function of a beta."""

    is_real = True
    nargs = 3

    def __new__(cls, a: Expr, b: Expr, x: Expr, **_: Any) -> Expr:
        if x is sp.S.Zero or x is sp.S.One:
            return x
        # Fitting builds these by the call, and SymPy's constructor takes most of a millisecond.
        return Expr.__new__(cls, a, b, x)

    def fdiff(self, argindex: int = 3) -> Expr:
        a, b, x = self.args
        if argindex != 3:
            raise sp.core.function.ArgumentIndexError(self, argindex)
        return x ** (a - 1) * (1 - x) ** (b - 1) / sp.beta(a, b)


class _WithRoutine(sp.Function):
    """A function whose numbers come from its own routine, as mpmath's may take minutes."""

    is_real = True
    routine: ClassVar[Callable[..., Number]]

    def _eval_evalf(self, precision: int) -> Expr | None:
        numbers = [a._eval_evalf(precision + _GUARD_BITS) for a in self.args]
        if not all(number is not None and number.is_Number for number in numbers):
            return None
        context = mpmath.mp.clone()
        context.prec = precision
        args = [context.make_mpf(number._as_mpf_val(precision + _GUARD_BITS)) for number in numbers]
        try:
            return Expr._from_mpmath(type(self).routine(context, *args), precision)
        except (ArithmeticError, ValueError):
            return None

    def _require_last(self, argindex: int) -> None:
        if argindex != len(self.args):
            raise sp.core.function.ArgumentIndexError(self, argindex)


class Hyp1F1(_WithRoutine):
    """Hyp1F1(a, b, z) is Kummer's ₁F₁(a; b; z)."""

    nargs = 3
    routine = hypergeometric_values.kummer

    @classmethod
    def eval(cls, a: Expr, b: Expr, z: Expr) -> Expr | None:
        return S.One if z is S.Zero else None

    def fdiff(self, argindex: int = 3) -> Expr:
        self._require_last(argindex)
        a, b, z = self.args
        return a / b * Hyp1F1(a + 1, b + 1, z)


class HyperU(_WithRoutine):
    """HyperU(a, b, z) is Tricomi's U(a, b, z)."""

    nargs = 3
    routine = hypergeometric_values.tricomi

    def fdiff(self, argindex: int = 3) -> Expr:
        self._require_last(argindex)
        a, b, z = self.args
        return -a * HyperU(a + 1, b + 1, z)


class Hyp2F1(_WithRoutine):
    """Hyp2F1(a, b, c, z) is Gauss's ₂F₁(a, b; c; z)."""

    nargs = 4
    routine = hypergeometric_values.gauss

    @classmethod
    def eval(cls, a: Expr, b: Expr, c: Expr, z: Expr) -> Expr | None:
        return S.One if z is S.Zero or a is S.Zero else None

    def fdiff(self, argindex: int = 4) -> Expr:
        self._require_last(argindex)
        a, b, c, z = self.args
        return a * b / c * Hyp2F1(a + 1, b + 1, c + 1, z)


class Polylog(_WithRoutine):
    """Polylog(s, z) is Liₛ(z) = Σ zᵏ/kˢ. SymPy's own calls `simplify` whenever it is built."""

    nargs = 2
    routine = hypergeometric_values.polylog

    @classmethod
    def eval(cls, s: Expr, z: Expr) -> Expr | None:
        if z is S.Zero:
            return z
        if s is S.Zero:
            return z / (1 - z)
        if s is S.One:
            return -sp.log(1 - z)
        if z is S.One and (s - 1).is_positive:  # otherwise the series diverges there
            return sp.zeta(s)
        if z is S.NegativeOne and s.is_Integer:
            return (2 ** (1 - s) - 1) * sp.zeta(s)
        if (s, z) == (2, S.Half):
            return sp.pi**2 / 12 - sp.log(2) ** 2 / 2
        return None

    def fdiff(self, argindex: int = 2) -> Expr:
        self._require_last(argindex)
        s, z = self.args
        return Polylog(s - 1, z) / z
