"""Whether a condition holds at one point, for any evaluator that can tell a sign."""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symprior.core.domain import as_signs
from symprior.core.signs import as_mask

_as_signs = lru_cache(maxsize=10_000)(as_signs)


def holds(condition: Boolean, sign: Callable[[Expr], int]) -> bool:
    """A part that is not needed is not evaluated, so it need not have a value."""
    if condition.is_Relational:
        difference, wanted = _as_signs(condition)
        return bool(wanted & as_mask(sign(difference)))
    if isinstance(condition, sp.And):
        return all(holds(part, sign) for part in condition.args)
    if isinstance(condition, sp.Or):
        return any(holds(part, sign) for part in condition.args)
    if isinstance(condition, sp.Not):
        return not holds(condition.args[0], sign)
    if isinstance(condition, sp.ITE):
        test, if_true, if_false = condition.args
        return holds(if_true if holds(test, sign) else if_false, sign)
    return bool(condition)
