"""A family's entry, read into formulas, and its arguments matched to its parameters."""

from dataclasses import dataclass
from functools import cache

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.domain import Domain
from symprior.core.expressions import substitute
from symprior.core.nodes import Label, Statement, symbol
from symprior.core.ranges import Range
from symprior.families import Family, plain
from symprior.notation.formulas import Scope
from symprior.notation.parser import Tree, parse

X = symbol("x")
_SYNONYMS = {"variance": "var", "sigma2": "var", "prec": "precision", "tau": "precision",
    "phi": "precision",
             "kappa": "precision", "concentration": "precision", "mu": "mean",
             "theta": "scale"}  # fmt: skip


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

    @property
    def parameters(self) -> list[Symbol]:
        return list(self.forms[0].ranges)

    @property
    def domain(self) -> Domain:
        return Domain({X: self.support, **self.forms[0].ranges})

    def label(self, values: list[Expr]) -> Label:
        """The family with these arguments, as a user could type it."""
        if self.family.keywords_only:
            return Label.of(
                self.family.name,
                [
                    Statement.of(Label.of(k), ":", v)
                    for k, v in zip(self.family.keywords, values, strict=True)
                ],
            )
        optional = [
            (p, v) for p, v in zip(self.parameters, values, strict=True) if p in self.defaults
        ]
        usual = all(v == self.defaults[p] for p, v in optional)
        return Label.of(self.family.name, values[: len(values) - usual * len(optional)])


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
    return Template(family, density, stated[X], tuple(forms), _read(family.defaults).values)


def keyword(tree: Tree) -> tuple[str | None, Tree]:
    """(the keyword, the value) of an argument."""
    if tree.value == ("=",) and tree.parts[0].kind == "name":
        return tree.parts[0].value, tree.parts[1]
    return None, tree


def match_arguments(family: Family, call: Tree) -> tuple[Form, dict[Symbol, Tree]]:
    """The form that the call uses, and the argument for each of its keywords."""
    model = template(family)
    usage = f"{family.name}({', '.join(k + '=...' for k in family.keywords)})"
    extra = {
        p.name: p for form in model.forms[1:] for p in form.ranges if p not in model.parameters
    }
    names = {
        plain(word): symbol(p)
        for p, words in family.parameters.items()
        for word in (p, *words.split())
    }
    names = {
        **{old: extra[new] for old, new in _SYNONYMS.items() if new in extra},
        **names,
        **extra,
    }
    given: dict[Symbol, Tree] = {}
    for k, (word, value) in enumerate(map(keyword, call.parts)):
        if word is None and family.keywords_only:
            raise call.error(
                f"Books and software disagree on the order of these parameters. Write {usage}."
            )
        if word is None and (
            k >= len(model.parameters) or any(keyword(p)[0] for p in call.parts[:k])
        ):
            raise value.error(f"This argument has no place. Write {usage}.")
        if word is not None and plain(word) not in names:
            raise call.parts[k].error(
                f"{family.name} has no parameter {word}. It takes "
                f"{', '.join([*family.keywords, *extra])}."
            )
        parameter = names[plain(word)] if word else model.parameters[k]
        if parameter in given:
            raise call.parts[k].error("This parameter is given twice.")
        if (
            word is None
            and "var" in extra
            and parameter == model.parameters[-1]
            and _is_square(value)
        ):
            raise value.error(
                f"This is ambiguous: in this place {family.name} takes a standard deviation. "
                f"Write var={value} for a variance, or {family.keywords[-1]}={value}."
            )
        given[parameter] = value
    for form in model.forms:
        if set(form.ranges) - set(model.defaults) <= set(given) <= set(form.ranges):
            return form, given
    raise call.error(f"These arguments do not fix a {family.name} distribution. Write {usage}.")


def _is_square(tree: Tree) -> bool:
    if tree.kind == "^":
        return str(tree.parts[1]).strip("(){}") in ("2", "²")
    if tree.kind == "name":
        return plain(tree.value) in ("sigma2", "sigmasq", "var", "variance")
    return tree.kind in ("*", "beside", "+", "group") and any(map(_is_square, tree.parts))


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
