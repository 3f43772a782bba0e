"""What became of a claim. The verdicts are spelled here alone.

"different" is a refutation. "equal" and "proportional" are proofs only where `proved` says so.
"""

from dataclasses import replace
from typing import Any, Literal

from sympy import Basic, Expr

from symprior.core.public_form import public
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.evaluation.points.draws import Values


@record
class Comparison:
    """The answer of `Derivation.compare`. It is true if the claim holds.

    Attributes
    ----------
    verdict : {"equal", "proportional", "different"}
        How the claim stands to the result.
    holds : bool
        Whether it is equal or, for a prior or a kernel, proportional.
    message : str
        The grounds for the verdict, in words.
    factor : Expr or None
        The claim divided by the result, if they are proportional.
    point : dict or None
        Values by name, at which the two are not equal.
    derived, claimed : float, bool or None
        The result and the claim at that point. None stands for no value.
    entry : tuple of int or None
        For a matrix, the row and the column that differ, counted from 1.
    proved : bool
        Whether they were proved equal or proportional. If the claim holds without that, all that
        is known is that no counterexample was found.

    Examples
    --------
    >>> from symprior import fisher
    >>> information = fisher("y ~ Bernoulli(p)")
    >>> information.compare("1/p + 1/(1 - p)")
    equal: the claim agrees with the result (proved).
    >>> doubled = information.compare("2/(p(1 - p))")
    >>> doubled.verdict, doubled.factor, bool(doubled)
    ('proportional', 2, False)
    """

    verdict: Literal["equal", "proportional", "different"]
    holds: bool
    message: str
    factor: Expr | None = None
    point: dict[str, Any] | None = None
    derived: float | None = None
    claimed: float | None = None
    entry: tuple[int, int] | None = None
    proved: bool = False

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return f"{self.verdict}: {self.message}"

    __repr__ = __str__


def equal(proved: bool) -> Comparison:
    message = f"the claim agrees with the result ({_grounds(proved)})."
    return Comparison("equal", True, message, proved=proved)


def equal_when_rounded(proved: bool) -> Comparison:
    grounds = "proved" if proved else "not proved: numerical"
    message = f"the claim is the result, rounded to the digits given ({grounds})."
    return Comparison("equal", True, message, proved=proved)


def proportional(factor: Expr, proved: bool, holds: bool) -> Comparison:
    message = f"the claim is {typed(factor)} times the result ({_grounds(proved)})."
    return Comparison("proportional", holds, message, public(factor), proved=proved)


def unproved(comparison: Comparison) -> Comparison:
    """The same verdict of equal or proportional, with no proof behind it."""
    if comparison.factor is None:
        return equal(proved=False)
    message = proportional(comparison.factor, proved=False, holds=True).message
    return replace(comparison, proved=False, message=message)


def different(
    message: str,
    values: Values | None = None,
    derived: float | None = None,
    claimed: float | None = None,
) -> Comparison:
    if values is None:
        return Comparison("different", False, message)
    point = public_point(values)
    return Comparison("different", False, message, point=point, derived=derived, claimed=claimed)


def different_entry(comparison: Comparison, row: int, column: int) -> Comparison:
    """Of two matrices, from that of an entry which is not equal."""
    message = f"in row {row}, column {column}, {comparison.message}"
    entry = (row, column)
    return replace(comparison, verdict="different", message=message, entry=entry, proved=False)


def public_point(values: Values) -> dict[str, Any]:
    return {x.name: public(v) if isinstance(v, Basic) else v for x, v in values.items()}


def _grounds(proved: bool) -> str:
    if proved:
        return "proved"
    return "not proved, but no counterexample was found"
