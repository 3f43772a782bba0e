"""A model with vectors and matrices: its factors, and the space in which each symbol lies."""

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property

from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.matrices import Letter
from symprior.core.model import Model
from symprior.core.nodes import Label, Statement, free
from symprior.core.pickling import Picklable
from symprior.core.records import record
from symprior.core.symbols import Index


@record
class Entrywise:
    """The scalar model of a scalar, or of each independent entry of a vector."""

    model: Model
    meanings: Mapping[Symbol, Expr]  # of its symbols that are entries or products, at the index


@record
class MatrixFactor:
    """One '~'."""

    variables: tuple[Symbol, ...]
    single: Expr  # the density at one value of the index, if there is one
    density: Expr
    statement: Statement
    is_named: bool  # so its mass is 1
    index: Index | None = None
    entrywise: Entrywise | None = None
    is_sample: bool = False  # it was written with its index, as y[i] is

    @staticmethod
    def of(
        variables: tuple[Symbol, ...], density: Expr, is_named: bool, label: Label | None = None
    ) -> "MatrixFactor":
        """Of a density that was derived."""
        subject = variables[0] if len(variables) == 1 else Label.of("", variables)
        statement = Statement.of(subject, "~", density if label is None else label)
        return MatrixFactor(variables, density, density, statement, is_named)


@record
class Space:
    """What the symbols may be. The domain has the range of each entry of a vector."""

    domain: Domain
    letters: Mapping[Symbol, Letter]
    totals: Mapping[Symbol, Expr] = field(default_factory=dict)  # of vectors that split a whole
    premises: Boolean = S.true  # what the model's text takes for granted
    sizes: Mapping[Symbol, Expr] = field(default_factory=dict)  # that the text gave as numbers

    @cached_property
    def size_symbols(self) -> list[Symbol]:
        sizes = [size for letter in self.letters.values() for size in letter.shape]
        return self.domain.ordered(x for size in sizes for x in free(size))

    def index_over(self, size: Expr) -> Index:
        return next(i for i in self.domain.indices if self.domain[i].upper == size)

    def symbols_of(self, *formulas: Basic) -> list[Symbol]:
        """Those that need values."""
        held = frozenset().union(*map(free, formulas))
        return self.domain.ordered(held.difference(self.domain.indices))


@record
class MatrixModel(Picklable):
    factors: tuple[MatrixFactor, ...]
    space: Space
    conventions: Conventions
    counts: tuple[int, ...] = ()  # of the factors of each text

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(x for factor in self.factors for x in factor.variables)

    def parents(self, factor: MatrixFactor) -> list[Symbol]:
        held = free(factor.density)
        return [x for x in self.variables if x in held and x not in factor.variables]
