"""Functions that SymPy lacks, or has in a form that does not serve."""

from typing import Any

import sympy as sp
from sympy import Expr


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
