"""The value of any expression at a point, to a stated number of digits."""

from collections import defaultdict

from sympy import Expr

from symprior.core.nodes import DataSum, Partial
from symprior.evaluation.precise import arithmetic, derivatives, in_floats, integrals, logarithms
from symprior.evaluation.precise.base import BasePoint, Rule
from symprior.special.certified import Number

_RULES: dict[type, Rule] = defaultdict(lambda: arithmetic.number_or_call)
_RULES |= {
    **arithmetic.RULES,
    **logarithms.RULES,
    **integrals.RULES,
    Partial: derivatives.by_differences,
    DataSum: in_floats.data_sum,
}


class Point(BasePoint):
    """Point(values, digits)(expr) is an mpmath number, or else raises NoValueError.

    Examples
    --------
    >>> import sympy as sp
    >>> x = sp.Symbol("x", real=True)
    >>> float(Point({x: sp.Rational(1, 10**50)})((1 - sp.cos(x)) / x**2))
    0.5
    """

    rules = _RULES

    def log(self, expr: Expr) -> Number:
        return self(logarithms.log_form(expr))
