"""A sample of which only some statistics are known.

Each statistic is linear in plain sums such as Σ1, Σy and Σy², once the mean is known:

    ȳ = Σy / n        S = Σ(y - ȳ)² = Σy² - 2ȳ Σy + n ȳ²

So a stated value is solved for the one plain sum in it that is still unknown, and any other
statistic is then built from those sums. A product of positive powers is Π gᵏ = exp Σ k log g.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.building import build, substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError
from symprior.core.nodes import Aggregate, Largest, Product, Series, Smallest, Total, free
from symprior.core.parts import multiply_out, split
from symprior.core.symbols import is_indexed, stem, symbol
from symprior.core.typed_form import typed
from symprior.data.meaning.fixed_numbers import exact_value
from symprior.data.meaning.observations import Data, rebuilt
from symprior.data.meaning.precision import same_number
from symprior.data.reading.names import meant, suggestion


def usual_statistics(domain: Domain, columns: Sequence[Symbol]) -> dict[Symbol, Expr]:
    """The domain's statistics, and those that any sample has, each after those that it holds."""
    size = sample_size(domain)
    statistics = dict(domain.definitions)
    for y in columns:
        mean = Total(y, size) / size
        usual = {
            f"sum_{stem(y)}": Total(y, size),
            f"{stem(y)}bar": mean,
            f"sum_{stem(y)}_2": Total(y**2, size),
            f"min_{stem(y)}": Smallest(y, size),
            f"max_{stem(y)}": Largest(y, size),
        }
        if len(columns) == 1:
            usual["S"] = Series(Total((y - symbol(f"{stem(y)}bar")) ** 2, size))
        for name, definition in usual.items():
            if symbol(name) not in domain.ranges:
                statistics[symbol(name)] = definition
    if len(columns) > 1:
        for name, definition in _of_pairs(columns, size).items():
            if symbol(name) not in domain.ranges:
                statistics[symbol(name)] = definition
    return statistics


def _of_pairs(columns: Sequence[Symbol], size: Expr) -> dict[str, Expr]:
    """Sums of products, raw and about the means. The observations are the first column."""
    usual = {}
    for x, y in product(columns, repeat=2):
        if x != y:
            usual[f"sum_{stem(x)}_{stem(y)}"] = Total(x * y, size)
        centred = (x - symbol(f"{stem(x)}bar")) * (y - symbol(f"{stem(y)}bar"))
        usual[f"S{stem(x)}{stem(y)}"] = Series(Total(centred, size))
    observed, covariate, *others = map(stem, columns)
    if not others and covariate < observed:  # two spreads are numbered in the order of the alphabet
        usual["S"] = usual[f"S{covariate}{covariate}"]
        usual["S1"] = usual[f"S{observed}{observed}"]
    return usual


def require_agreement(
    stated: Mapping[str, Any], data: Data, domain: Domain, known: Mapping[Symbol, Expr]
) -> None:
    """Statistics that are given beside the observations must be theirs."""
    definitions = usual_statistics(domain, list(data.columns))
    size = sample_size(domain)
    if not free(size):
        size = symbol("n")
    definitions[size] = sp.Integer(len(data))
    means = {x: d for x, d in definitions.items() if not isinstance(d, Series) and x != size}
    for x, definition in definitions.items():
        if x.name not in stated:
            continue
        value = exact_value(x.name, stated[x.name])
        inner = {s: data.statistic(means[s], known) for s in free(definition) & means.keys()}
        actual = data.statistic(definition, {**inner, **known})
        if not same_number(value, actual):
            raise NotationError(
                f"{x} is {typed(value)}, but the observations make it {typed(actual)}."
            )


class Summary:
    """It keeps plain sums, so that ȳ and S give Σy and Σy², and the other way round."""

    def __init__(self, domain: Domain, columns: Sequence[Symbol]) -> None:
        self.domain = domain
        self.columns = columns
        self.definitions = usual_statistics(domain, columns)
        self.size: Expr | None = None
        if S(sample_size(domain)).is_Integer:
            self.size = sample_size(domain)
        self.sums: dict[Expr, Expr] = {}  # by the term that is summed
        self.extremes: dict[tuple[type, Symbol], Expr] = {}
        self.stated: dict[Symbol, Expr] = {}

    def learn(self, stated: Mapping[str, Any], needs: str) -> None:
        """`needs` is a sentence that says which statistics the model takes."""
        values = self._by_symbol(stated, needs)
        size = sample_size(self.domain)
        if size in values:
            self._learn_size(values.pop(size))
        for x in sorted(values, key=self._depth):
            self._learn(x, values[x], needs)
            self.stated[x] = values[x]

    def _depth(self, x: Symbol) -> int:
        """A sum about the mean needs the mean first, and one about a line needs its slope."""
        held = self.definitions[x].atoms(Symbol) & self.definitions.keys()
        return 1 + max(map(self._depth, held), default=0)

    def _by_symbol(self, stated: Mapping[str, Any], needs: str) -> dict[Symbol, Expr]:
        size = sample_size(self.domain)
        names = {x.name: x for x in (*free(size), *self.definitions)}
        values: dict[Symbol, Expr] = {}
        for spelling, value in stated.items():
            name = meant(spelling, names)
            if name is None and spelling == "n" and not free(size):  # as under i in 1..5
                name = "n"
                names[name] = size
            if name is None:
                raise NotationError(
                    f"{spelling} is not a column or a statistic of this model."
                    f"{suggestion(spelling, names)} {needs}"
                )
            if names[name] in values:
                raise NotationError(f"The data give {name} twice.")
            values[names[name]] = exact_value(name, value)
        return values

    def _learn_size(self, value: Expr) -> None:
        is_count = value.is_Integer and value > 0
        if not is_count or self.size not in (None, value):
            wanted = "a positive whole number" if self.size is None else self.size
            raise NotationError(f"The size of the sample must be {wanted}, not {typed(value)}.")
        self.size = self.sums[S.One] = value

    def _learn(self, x: Symbol, value: Expr, needs: str) -> None:
        definition = self.definitions[x]
        implied = self.value_of(definition)
        if implied is not None:
            if not same_number(value, implied):
                raise NotationError(
                    f"{x} is {typed(value)}, but the other statistics make it {typed(implied)}."
                )
        elif isinstance(definition, Largest | Smallest):
            self.extremes[type(definition), definition.body] = value
        else:
            self._learn_sum(x, value, needs)

    def _learn_sum(self, x: Symbol, value: Expr, needs: str) -> None:
        """Solve x = scale · Σ body for the one term of the body whose sum is unknown."""
        definition = self.definitions[x]
        (total,) = definition.atoms(Total)
        is_mean = definition.is_Mul
        scale = self.value_of(definition / total) if is_mean else S.One
        body = self._with_statistics(total.body)
        terms = {} if body is None else _terms(body)
        unknown = [term for term in terms if self._sum(term) is None]
        if scale is None or len(unknown) != 1:
            raise NotationError(f"{x} needs the size of the sample and its mean. {needs}")
        (new,) = unknown
        others = sp.Add(*(c * self._sum(term) for term, c in terms.items() if term != new))
        self.sums[new] = (value / scale - others) / terms[new]

    def _sum(self, term: Expr) -> Expr | None:
        return self.size if term == 1 else self.sums.get(term)

    def total(self, body: Expr) -> Expr | None:
        """Σ body, if the statistics fix it."""
        parts = [(factor, self._sum(term)) for term, factor in _terms(body).items() if factor != 0]
        if any(total is None for _, total in parts):
            return None
        return sp.Add(*(factor * total for factor, total in parts))

    def _with_statistics(self, expr: Expr) -> Expr | None:
        """expr with numbers for the statistics in it, if they are all known."""
        statistics = free(expr) & {sample_size(self.domain), *self.definitions}
        values = {x: self.value_of(x) for x in statistics}
        if None in values.values():
            return None
        value = substitute(expr, values)
        return None if value.has(S.NaN, S.ComplexInfinity) else value

    def value_of(self, expr: Expr) -> Expr | None:
        """A formula in statistics and sums over the sample, if what was stated fixes it."""
        if expr.is_Symbol and expr == sample_size(self.domain):
            return self.size
        if expr in self.stated:
            return self.stated[expr]
        if expr in self.definitions:
            return self.value_of(self.definitions[expr])
        if isinstance(expr, Aggregate):
            return self._aggregate(expr)
        if not expr.has(Aggregate):
            return self._with_statistics(expr)
        parts = [self.value_of(part) for part in expr.args]
        if None in parts:
            return None
        return rebuilt(expr, parts)

    def _aggregate(self, node: Aggregate) -> Expr | None:
        if isinstance(node, Largest | Smallest):
            return self.extremes.get((type(node), node.body))
        body = self._with_statistics(node.body)
        if body is None:
            return None
        if isinstance(node, Product):
            return self._product(body)
        return self.total(body)

    def _product(self, body: Expr) -> Expr | None:
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(body)]
        if not all(self.domain.positive(base) for base, _ in powers):
            return None
        logarithm = self.total(sp.Add(*(k * sp.log(base) for base, k in powers)))
        if logarithm is None:
            return None
        return build(sp.exp, logarithm)


def _terms(body: Expr) -> dict[Expr, Expr]:
    """The constant factor of each term that varies over the sample, and of 1."""
    columns = list(filter(is_indexed, free(body)))
    factors: dict[Expr, Expr] = {}
    for part in sp.Add.make_args(multiply_out(body)):
        factor, term = split(part, *columns)
        factors[term] = factors.get(term, S.Zero) + factor
    return factors
