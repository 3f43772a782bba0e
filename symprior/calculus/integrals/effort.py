"""The limits of the search for one closed form, over all its cases.

Work is counted as the total size of the integrands that are tried, so it is the same on every
machine. A search that runs out leaves its integral standing, which has the same value.
"""

from dataclasses import dataclass
from typing import NamedTuple

from sympy import Expr

from symprior.core.errors import UndecidedError
from symprior.core.parts import size


class Reach(NamedTuple):
    is_last_resort: bool  # hypergeometric functions and polylogarithms may be the value
    depth: int  # methods in a row
    substitutions: int  # how many of those, from the first on, may be substitutions
    breadth: int  # substitutions that are followed further
    first_growth: int  # in complexity, that the first substitution may bring
    most_work: int


# A search that succeeds seldom needs 200 units of work, each of which takes about a millisecond.
PLAIN = Reach(
    is_last_resort=False, depth=3, substitutions=3, breadth=2, first_growth=2, most_work=2000
)
LAST_RESORT = Reach(
    is_last_resort=True, depth=2, substitutions=1, breadth=4, first_growth=6, most_work=500
)


class NoClosedFormError(UndecidedError):
    """The search has failed in one case, or run out of effort. The other cases are then no use."""

    def __init__(self) -> None:
        super().__init__("No closed form was found.")


@dataclass
class Effort:
    reach: Reach
    spent: int = 0

    def spend_on(self, integrand: Expr) -> None:
        self.spent += size(integrand)
        if self.spent > self.reach.most_work:
            raise NoClosedFormError
