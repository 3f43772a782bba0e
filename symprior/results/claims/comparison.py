"""What became of a claim."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from sympy import Basic, Expr

from symprior.core.expressions import public, typed
from symprior.evaluation.points.draws import Values


@dataclass(frozen=True)
class Comparison:
    """True if the claim holds: it is equal or, for a prior or a kernel, proportional."""

    verdict: Literal["equal", "proportional", "different"]
    holds: bool
    message: str
    factor: Expr | None = None  # claim / result
    point: dict[str, Any] | None = None
    derived: Any = None
    claimed: Any = None
    entry: tuple[int, int] | None = None  # row and column, from 1
    proved: bool = False  # to be equal or proportional; else no counterexample was found

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return f"{self.verdict}: {self.message}"

    __repr__ = __str__


def equal(proved: bool) -> Comparison:
    message = f"the claim agrees with the result ({_grounds(proved)})."
    return Comparison("equal", True, message, proved=proved)


def proportional(factor: Expr, proved: bool, holds: bool) -> Comparison:
    message = f"the claim is {typed(factor)} times the result ({_grounds(proved)})."
    return Comparison("proportional", holds, message, public(factor), proved=proved)


def unproved(found: Comparison) -> Comparison:
    """The same verdict of equal or proportional, with no proof behind it."""
    if found.factor is None:
        return equal(proved=False)
    return replace(found, proved=False, message=proportional(found.factor, False, True).message)


def different(
    message: str, values: Values | None = None, derived: Any = None, claimed: Any = None
) -> Comparison:
    point = None if values is None else public_point(values)
    return Comparison("different", False, message, None, point, derived, claimed)


def public_point(values: Values) -> dict[str, Any]:
    return {x.name: public(v) if isinstance(v, Basic) else v for x, v in values.items()}


def _grounds(proved: bool) -> str:
    return "proved" if proved else "not proved, but no counterexample was found"
