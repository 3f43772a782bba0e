"""A family's entry, read into formulas."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.expressions import substitute
from symprior.core.nodes import Label, Statement
from symprior.core.ranges import Range
from symprior.core.symbols import symbol
from symprior.families import Family
from symprior.notation.formulas import Scope
from symprior.notation.parser import parse
from symprior.notation.trees import Tree

X = symbol("x")


@dataclass(frozen=True)
class Form:
    """A set of keywords: their ranges, and the family's own parameters in terms of them."""

    ranges: dict[Symbol, Range]
    values: dict[Symbol, Expr]


@dataclass(frozen=True)
class Template:
    family: Family
    density: Expr
    support: Range
    forms: tuple[Form, ...]  # the positional one first
    defaults: dict[Symbol, Expr]
    limits: dict[Symbol, tuple[Expr, ...]]

    @property
    def parameters(self) -> list[Symbol]:
        return list(self.forms[0].ranges)

    @property
    def domain(self) -> Domain:
        return Domain({X: self.support, **self.forms[0].ranges})

    @property
    def has_variance(self) -> bool:
        return any(symbol("var") in form.ranges for form in self.forms)

    def label(self, values: list[Expr], variances: bool = False) -> Label:
        """The family with these arguments, as a user could type it."""
        given = dict(zip(self.parameters, values, strict=True))
        is_usual = all(given[p] == value for p, value in self.defaults.items())
        arguments: list[Any] = []
        for (p, value), word in zip(given.items(), self.family.keywords, strict=True):
            is_spread = p.name == self.family.spread
            if is_spread and variances and self.has_variance:
                arguments.append(with_keyword("var", value**2))
            elif self.family.keywords_only or (is_spread and _shows_square(value)):
                arguments.append(with_keyword(word, value))
            else:
                arguments.append(value)
        return Label.of(self.family.name, arguments[: len(values) - is_usual * len(self.defaults)])


def with_keyword(word: str, value: Expr) -> Statement:
    return Statement.of(Label.of(word), ":", value)


def _shows_square(value: Expr) -> bool:
    if value.is_Pow:
        return abs(value.exp) == 2 or (value.exp == -1 and _shows_square(value.base))
    return (value.is_Add or value.is_Mul) and any(map(_shows_square, value.args))


def _read(text: str) -> Form:
    scope, form = Scope(), Form({}, {})
    for tree in parse(text):
        if tree.value == ("=",):
            form.values[scope.formula(tree.parts[0])] = scope.formula(tree.parts[1])
        elif ranged := scope.ranged(tree):
            form.ranges[ranged[0]] = ranged[1]
    return form


@cache
def template(family: Family) -> Template:
    stated = _read(family.ranges).ranges
    own = {symbol(name): stated[symbol(name)] for name in family.parameters}
    forms = [Form(own, {})]
    for other in map(_read, family.forms):
        forms.append(
            Form(
                {**{p: r for p, r in own.items() if p not in other.values}, **other.ranges},
                other.values,
            )
        )
    density = Scope().formula(parse(family.density)[0])
    limits: dict[Symbol, tuple[Expr, ...]] = {}
    for statement in family.limits.split(";"):
        for p, end in _read(statement).values.items():
            limits[p] = (*limits.get(p, ()), end)
    return Template(family, density, stated[X], tuple(forms), _read(family.defaults).values, limits)


def keyword(tree: Tree) -> tuple[str | None, Tree]:
    """(the keyword, the value) of an argument."""
    if tree.value == ("=",) and tree.parts[0].kind == "name":
        return tree.parts[0].value, tree.parts[1]
    return None, tree


def scipy_call(
    family: Family, values: dict[Symbol, Expr]
) -> tuple[str, list[Expr], dict[str, Expr]]:
    """The name in scipy.stats, with its positional and keyword arguments."""
    call = parse(family.scipy)[0].as_call()
    assert call is not None
    arguments = [
        (word, substitute(Scope().formula(tree), values)) for word, tree in map(keyword, call.parts)
    ]
    return (
        call.value,
        [sp.S(v) for word, v in arguments if not word],
        {word: v for word, v in arguments if word},
    )
