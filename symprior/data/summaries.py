"""A sample of which only some statistics are known."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError
from symprior.core.expressions import build, multiply_out, split, substitute, typed
from symprior.core.nodes import Aggregate, Largest, Product, Series, Smallest, Total, free
from symprior.core.symbols import is_indexed, stem, symbol
from symprior.data.names import meant, suggestion
from symprior.data.observed import Data, same_number
from symprior.data.ranges import exact_value


def usual_statistics(domain: Domain, columns: Sequence[Symbol]) -> dict[Symbol, Expr]:
    """The domain's statistics, and those that any sample has, each after those that it holds."""
    size, statistics = sample_size(domain), dict(domain.definitions)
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
    return statistics


def require_agreement(
    stated: Mapping[str, Any], data: Data, domain: Domain, known: Mapping[Symbol, Expr]
) -> None:
    """Statistics that are given beside the observations must be theirs."""
    definitions = usual_statistics(domain, list(data.columns))
    size = sample_size(domain) if free(sample_size(domain)) else symbol("n")
    definitions[size] = sp.Integer(len(data))
    means = {x: d for x, d in definitions.items() if not isinstance(d, Series) and x != size}
    for x, definition in definitions.items():
        if x.name in stated:
            value = exact_value(x.name, stated[x.name])
            inner = {s: data.statistic(means[s], known) for s in free(definition) & means.keys()}
            found = data.statistic(definition, {**inner, **known})
            if not same_number(value, found):
                raise NotationError(
                    f"{x} is {typed(value)}, but the observations make it {typed(found)}."
                )


class Summary:
    """It keeps plain sums, so that ȳ and S give Σy and Σy², and the other way round."""

    def __init__(self, domain: Domain, columns: Sequence[Symbol]) -> None:
        self.domain, self.columns = domain, columns
        self.definitions = usual_statistics(domain, columns)
        self.size: Expr | None = sample_size(domain) if S(sample_size(domain)).is_Integer else None
        self.sums: dict[Expr, Expr] = {}  # by the term that is summed
        self.extremes: dict[tuple[type, Symbol], Expr] = {}
        self.stated: dict[Symbol, Expr] = {}

    def learn(self, stated: Mapping[str, Any], needs: str) -> None:
        """`needs` is a sentence that says which statistics the model takes."""
        size = sample_size(self.domain)
        names = {x.name: x for x in (*free(size), *self.definitions)}
        values: dict[Symbol, Expr] = {}
        for spelling, value in stated.items():
            name = meant(spelling, names)
            if name is None and spelling == "n" and not free(size):
                name, names["n"] = "n", size
            if name is None:
                raise NotationError(
                    f"{spelling} is not a column or a statistic of this model."
                    f"{suggestion(spelling, names)} {needs}"
                )
            if names[name] in values:
                raise NotationError(f"The data give {name} twice.")
            values[names[name]] = exact_value(name, value)
        if size in values:
            self._learn_size(values.pop(size))
        # A sum about the mean needs the mean first.
        for x in sorted(values, key=lambda x: isinstance(self.definitions[x], Series)):
            self._learn(x, values[x], needs)
            self.stated[x] = values[x]

    def _learn_size(self, value: Expr) -> None:
        if not (value.is_Integer and value > 0) or self.size not in (None, value):
            wanted = "a positive whole number" if self.size is None else self.size
            raise NotationError(f"The size of the sample must be {wanted}, not {typed(value)}.")
        self.size = self.sums[S.One] = value

    def _learn(self, x: Symbol, value: Expr, needs: str) -> None:
        definition = self.definitions[x]
        if (implied := self.value_of(definition)) is not None:
            if not same_number(value, implied):
                raise NotationError(
                    f"{x} is {typed(value)}, but the other statistics make it {typed(implied)}."
                )
        elif isinstance(definition, Largest | Smallest):
            self.extremes[type(definition), definition.args[0]] = value
        else:
            (total,) = definition.atoms(Total)
            is_mean = definition.is_Mul
            scale = self.value_of(definition / total) if is_mean else S.One
            body = self._with_statistics(total.args[0])
            terms = [] if body is None else _terms(body)
            new = [(factor, term) for factor, term in terms if self._sum(term) is None]
            if scale is None or len(new) != 1:
                raise NotationError(f"{x} needs the size of the sample and its mean. {needs}")
            ((factor, term),) = new
            others = sp.Add(*(c * self._sum(t) for c, t in terms if t != term))
            self.sums[term] = (value / scale - others) / factor

    def _sum(self, term: Expr) -> Expr | None:
        return self.size if term == 1 else self.sums.get(term)

    def total(self, body: Expr) -> Expr | None:
        """Σ body, if the statistics fix it."""
        parts = [(factor, self._sum(term)) for factor, term in _terms(body) if factor != 0]
        if any(total is None for _, total in parts):
            return None
        return sp.Add(*(factor * total for factor, total in parts))

    def _with_statistics(self, expr: Expr) -> Expr | None:
        values = {
            x: self.value_of(x) for x in free(expr) & {sample_size(self.domain), *self.definitions}
        }
        return None if None in values.values() else substitute(expr, values)

    def value_of(self, expr: Expr) -> Expr | None:
        """A formula in statistics and sums over the sample, if what was stated fixes it."""
        if expr.is_Symbol and expr == sample_size(self.domain):
            return self.size
        if expr in self.stated:
            return self.stated[expr]
        if expr in self.definitions:
            return self.value_of(self.definitions[expr])
        if isinstance(expr, Largest | Smallest):
            return self.extremes.get((type(expr), expr.args[0]))
        if isinstance(expr, Aggregate):
            body = self._with_statistics(expr.args[0])
            if body is None or not isinstance(expr, Product):
                return None if body is None else self.total(body)
            powers = [factor.as_base_exp() for factor in sp.Mul.make_args(body)]
            if not all(self.domain.positive(base) for base, _ in powers):
                return None
            logarithm = self.total(sp.Add(*(k * sp.log(base) for base, k in powers)))
            return None if logarithm is None else build(sp.exp, logarithm)
        if not expr.has(Aggregate):
            return self._with_statistics(expr)
        parts = [self.value_of(part) for part in expr.args]
        if None in parts:
            return None
        return build(sp.Add if isinstance(expr, Series) else expr.func, *parts)


def _terms(body: Expr) -> list[tuple[Expr, Expr]]:
    """Each as a constant factor and what varies over the sample."""
    columns = list(filter(is_indexed, free(body)))
    factors: dict[Expr, Expr] = {}
    for part in sp.Add.make_args(multiply_out(body)):
        factor, term = split(part, *columns)
        factors[term] = factors.get(term, S.Zero) + factor
    return [(factor, term) for term, factor in factors.items()]
