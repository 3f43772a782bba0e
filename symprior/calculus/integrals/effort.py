"""The work that the search for one closed form may take, over all its cases.

Work is counted as the total size of the integrands that are tried, so it is the same on every
machine. A search that runs out leaves its integral standing, which has the same value.
"""

from dataclasses import dataclass

from sympy import Expr

from symprior.core.errors import UndecidedError
from symprior.core.parts import size

_MOST_WORK = 100000


class NoClosedFormError(UndecidedError):
    """The search has failed in one case, or run out of effort. The other cases are then no use."""


@dataclass
class Effort:
    is_last_resort: bool = False  # hypergeometric functions and polylogarithms may be the value
    spent: int = 0

    @property
    def depth(self) -> int:
        """How many substitutions may be made in a row."""
        return 2 if self.is_last_resort else 3

    def spend_on(self, integrand: Expr) -> None:
        self.spent += size(integrand)
        if self.spent > _MOST_WORK:
            raise NoClosedFormError("No closed form was found.")
