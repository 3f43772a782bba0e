"""The means of a regression, and its sums of squares and products, under their usual names.

With an intercept the columns are centred, as in Sxy = Σ w (x - x̄)(y - ȳ). Without one they are
not, and a sum such as Σ xᵢyᵢ prints as itself. A formula such as log xᵢ gets a letter of its own,
as in ū and Suy.
"""

from enum import Enum, auto
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.domain import Domain, sample_size
from symprior.core.nodes import Series, Total
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.symbols import fresh, is_indexed, stem, symbol
from symprior.verbs.common.statistics import sum_name
from symprior.verbs.updating.regression.linear_model import LinearModel

NOT_NEGATIVE = Range(S.Zero, lower_closed=True)
_SPARE_LETTERS = "uvwzpq"


def with_typed_means(domain: Domain, parameters: list[Symbol], unknowns: list[Symbol]) -> Domain:
    """In a model with a covariate x, as in β (xᵢ - x̄), the symbol x̄ is its mean."""
    n = sample_size(domain)
    for x in filter(is_indexed, parameters):
        mean = symbol(f"{stem(x)}bar")
        is_unclaimed = mean not in unknowns and mean not in domain.definitions
        if mean in parameters and is_unclaimed and domain[mean].is_line:
            domain = domain.defining(mean, Total(x, n) / n, Range())
    return domain


class Role(Enum):
    STATISTIC = auto()
    PARTIAL_SPREAD = auto()  # of a covariate, about its fit on the earlier ones
    RESIDUAL_SPREAD = auto()
    LEAST_SQUARES = auto()
    PRECISION = auto()
    CENTRE = auto()
    REMAINDER = auto()
    RATE = auto()
    SCALE = auto()


class Name(NamedTuple):
    """A symbol that the domain defines. Unless it is a statistic, it stands only on the page."""

    symbol: Symbol
    role: Role
    shown: Expr  # its meaning, as the page gives it


class Sums:
    """Its `domain` and its `names` gain each statistic and abbreviation as that arises."""

    def __init__(self, model: LinearModel, domain: Domain) -> None:
        self.domain = domain
        self.size: Expr = sample_size(domain)
        self.names = [Name(x, Role.STATISTIC, meaning) for x, meaning in domain.definitions.items()]
        self.meanings: dict[Symbol, Expr] = {}  # of the abbreviations, in statistics alone
        self._weight = model.weight
        self._is_centred = model.intercept is not None
        self._columns = [model.regressors[b].column for b in model.slopes]
        self._columns.append(model.response.column)
        self.letters = _letters(self._columns, domain)

    def total_weight(self) -> Expr:
        if self._weight == 1:
            return self.size
        return self._statistic(sum_name(self._weight), self.total(S.One), POSITIVE_REALS)

    def total(self, body: Expr) -> Expr:
        return Total(self._weight * body, self.size)

    def mean(self, column: Expr) -> Symbol:
        name = f"{self.letters[column]}bar"
        if self._weight != 1:
            name += "_w"
        return self._statistic(name, self.total(column) / self.total_weight(), Range())

    def deviation(self, column: Expr) -> Expr:
        if self._is_centred:
            return column - self.mean(column)
        return column

    def product(self, first: Expr, second: Expr) -> Symbol:
        first, second = sorted((first, second), key=self._columns.index)
        total = self.total(self.deviation(first) * self.deviation(second))
        where = NOT_NEGATIVE if first == second else Range()
        if not self._is_centred:
            return self._statistic(sum_name(total.body), total, where)
        name = self.product_name(first, second)
        return self._statistic(name, Series(total), where)

    def product_name(self, first: Expr, second: Expr) -> str:
        letters = [self.letters[first], self.letters[second]]
        if all(len(letter) == 1 for letter in letters):
            return "".join(["S", *letters])
        return "_".join(["S", *letters])

    def of_squares(self, name: str, residual: Expr, role: Role, shown: Expr) -> Symbol:
        """Σ w residual², which is summed as it stands so that no digits cancel."""
        x = self._statistic(name, Series(self.total(self.spelt_out(residual) ** 2)), NOT_NEGATIVE)
        self.names[-1] = Name(x, role, shown)
        return x

    def abbreviation(self, names: list[str], meaning: Expr, role: Role, where: Range) -> Symbol:
        x = fresh(names, self.domain.ranges)
        self.domain = self.domain.defining(x, Series(meaning), where)
        self.meanings[x] = self.spelt_out(meaning)
        self.names.append(Name(x, role, meaning))
        return x

    def spelt_out(self, formula: Expr) -> Expr:
        return formula.xreplace(self.meanings)

    def _statistic(self, name: str, definition: Expr, where: Range) -> Symbol:
        for x, known in self.domain.definitions.items():
            if known == definition:
                return x
        x = fresh([name], self.domain.ranges)
        self.domain = self.domain.defining(x, definition, where)
        self.names.append(Name(x, Role.STATISTIC, definition))
        return x


def _letters(columns: list[Expr], domain: Domain) -> dict[Expr, str]:
    taken = [symbol(stem(x)) for x in domain.ranges]
    letters = {}
    for column in columns:
        if isinstance(column, sp.Symbol):
            letters[column] = stem(column)
        else:
            taken.append(fresh(_SPARE_LETTERS, taken))
            letters[column] = taken[-1].name
    return letters
