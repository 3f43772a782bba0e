"""What a computation may take for granted, and so where its result holds."""

from sympy import S
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.records import record


@record
class Assumptions:
    """The domain, and the conditions that a derivation has added to the user's ranges.

    The domain decides signs, but cannot hold every condition (a > 1 or b > 1), and does not tell
    what was added from what the user stated. So the conditions are kept beside it.
    """

    domain: Domain
    conditions: Boolean = S.true

    def requiring(self, condition: Boolean) -> "Assumptions":
        """With one more condition, which also narrows the domain."""
        return Assumptions(self.domain.assuming(condition), self.conditions & condition)

    def on(self, domain: Domain) -> "Assumptions":
        """The same conditions, on another domain."""
        return Assumptions(domain, self.conditions)
