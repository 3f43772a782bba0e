"""Names for the matrices and scalars that a derivation finds: β̂, RSS, Pₙ."""

from collections.abc import Iterable, Sequence

from sympy import Expr, S, Symbol
from sympy.core.symbol import Str

from symprior.calculus.matrices.algebra import content, of, scaled
from symprior.core.matrices import Inverse, Letter, Matrix, Named
from symprior.core.nodes import Abbreviation
from symprior.core.signs import NONNEGATIVE
from symprior.core.symbols import fresh, symbol


class Names:
    """A formula keeps its name, and no two share one."""

    def __init__(self, taken: Iterable[Symbol]) -> None:
        self._taken = list(taken)
        self._given: dict[Expr, Symbol] = {}

    def copy(self) -> "Names":
        twin = Names(self._taken)
        twin._given = dict(self._given)
        return twin

    def _name(self, wanted: Sequence[str], body: Expr) -> Symbol:
        if body not in self._given:
            stem = wanted[0].removesuffix("_n")
            numbered = [f"{stem}_{k}" for k in range(1, len(self._taken) + 2)]
            self._given[body] = fresh([*wanted, *numbered], self._taken)
            self._taken += [self._given[body], symbol(self._given[body].name.replace("_", ""))]
        return self._given[body]

    def matrix(self, wanted: Sequence[str], body: Matrix, whole: bool = False) -> Matrix:
        """Unless it names the `whole`, a common factor stays outside. A letter needs no name."""
        scalar, rest = (S.One, body) if whole else content(body)
        if not rest.terms or rest.word == () or isinstance(rest.atom, Letter | Named | Inverse):
            return body
        return scaled(scalar, of(Named(Str(self._name(wanted, rest).name), rest)))

    def scalar(self, wanted: Sequence[str], body: Expr, signs: int = NONNEGATIVE) -> Expr:
        if body.is_Atom or isinstance(body, Abbreviation):
            return body
        return Abbreviation(self._name(wanted, body), body, S(signs))
