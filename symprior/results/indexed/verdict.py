"""What is known of a density's propriety, at every value of the other symbols."""

from collections.abc import Callable

from sympy import Basic, S
from sympy.logic.boolalg import Boolean

from symprior.core.records import record


@record
class Verdict:
    """It is proper if `enough` holds, and improper unless `needed` does. The default is silent."""

    enough: Boolean = S.false
    needed: Boolean = S.true

    @staticmethod
    def exactly(condition: Boolean) -> "Verdict":
        return Verdict(condition, condition)

    @property
    def condition(self) -> Boolean | None:
        """The exact one, if it is known."""
        if self.needed == S.false:
            return S.false
        return self.enough if self.enough in (S.true, self.needed) else None

    def mapped(self, change: Callable[[Basic], Basic]) -> "Verdict":
        return Verdict(change(self.enough), change(self.needed))
