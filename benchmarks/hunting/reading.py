"""How a probe reads a number from a derivation, through the public interface alone."""

import inspect
from functools import lru_cache
from typing import Any

import numpy as np
import sympy

import symprior

__all__ = ["at", "holds", "np", "quantity"]


@lru_cache(maxsize=1)
def function_of(derivation: Any) -> Any:
    return derivation.lambdify()


def substitute(condition: Any, point: dict[str, float]) -> Any:
    exact = {sympy.Symbol(name): sympy.Rational(repr(number)) for name, number in point.items()}
    return sympy.S(condition).subs(exact, simultaneous=True)


def require_conditions(derivation: Any, point: dict[str, float]) -> None:
    """A result that excludes a point openly has refused it, and has said nothing false."""
    if substitute(derivation.conditions, point) == sympy.false:
        raise symprior.UndecidedError(f"The result needs {derivation.conditions}.")


def at(derivation: Any, /, **point: float) -> float:
    require_conditions(derivation, point)
    function = function_of(derivation)
    names = inspect.signature(function).parameters  # a symbol may have cancelled
    return float(function(**{name: point[name] for name in names}))


def holds(derivation: Any, /, **point: float) -> bool:
    require_conditions(derivation, point)
    return bool(substitute(derivation.result, point))


def quantity(derivation: Any, name: str) -> float:
    digits, *_caveat = derivation.number(12, name).split()
    return float(digits)
