"""A family with its arguments: how it is written, and what it is in SciPy."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.calculus.algebra.normal_form import gamma
from symprior.calculus.algebra.tidy import in_terms
from symprior.core.building import substitute
from symprior.core.domain import Domain
from symprior.core.nodes import Label, Statement, free
from symprior.core.parts import size
from symprior.core.records import record
from symprior.families import family_named
from symprior.families.entries import X
from symprior.families.family import Family
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse

_LARGEST_WORKED_OUT = 6  # so a member's density has 24 for Γ(5), but keeps Γ(50) in view


@record
class Member:
    """A family with its arguments."""

    name: str
    params: dict[str, Expr]
    label: Label
    density: Expr | None = None  # the family's own formula, with these parameters

    @property
    def crosses_once(self) -> bool:
        """Whether its distribution function crosses that of any other member at most once."""
        family = family_named(self.name)
        return family is not None and family.crosses_once


class ScipyCall(NamedTuple):
    name: str  # in scipy.stats
    arguments: list[Expr]
    keywords: dict[str, Expr]
    counts: list[int]  # the places of the arguments that are whole-number parameters


def member_of(
    name: str,
    values: Sequence[Expr],
    x: Symbol,
    keyword: str | None = None,
    sign: int | None = None,
    domain: Domain | None = None,
) -> Member:
    """Of a family in the table, with the `sign` of its shape if that is known.

    Its spread is written by the `keyword` var or precision if it can be, and on a `domain` tidily.
    """
    family = family_named(name)
    assert family is not None
    given = dict(zip(family.symbols, values, strict=True))
    formula = family.formula if sign is None else family.forms_by_sign[sign].formula
    density = substitute(formula, {X: x, **given}, small=_LARGEST_WORKED_OUT)
    # A parameter that is 1 may leave Γ(x + 1) over x!.
    density = density.xreplace({gamma(f.args[0] + 1): f for f in density.atoms(sp.factorial)})
    params = dict(zip(family.keywords, values, strict=True))
    return Member(family.name, params, _label(family, given, keyword, domain), density)


def with_keyword(word: str, value: Expr) -> Statement:
    """word=value, as an argument in a label."""
    return Statement.of(Label.of(word), ":", value)


def _label(
    family: Family, given: dict[Symbol, Expr], keyword: str | None, domain: Domain | None
) -> Label:
    """The family with these arguments, as a user could type it."""
    defaults = family.default_values
    are_last = family.symbols[-1] in defaults  # or the others would lose their places
    are_all_usual = are_last and all(given[p] == value for p, value in defaults.items())
    arguments: list[Basic] = []
    for (p, value), word in zip(given.items(), family.keywords, strict=True):
        if are_all_usual and p in defaults:
            continue
        is_spread = p.name == family.spread
        if is_spread and keyword in ("var", "precision") and keyword in family.further_keywords:
            order = 2 if keyword == "var" else -2
            arguments.append(with_keyword(keyword, _shortest(value**order, domain)))
            continue
        if is_spread and _has_roots(value) and free(value):
            value = sp.Pow(_shortest(value**2, domain), S.Half, evaluate=False)
        if family.keywords_only or (is_spread and _shows_square(value)):
            arguments.append(with_keyword(word, value))
        else:
            arguments.append(value)
    return Label.of(family.name, arguments)


def _has_roots(value: Expr) -> bool:
    """Whether it is a product of several roots, which read better as one."""
    factors = [f for f in sp.Mul.make_args(value) if not f.is_Rational]
    return len(factors) > 1 and all(f.is_Pow and abs(f.exp) == S.Half for f in factors)


def _shortest(square: Expr, domain: Domain | None) -> Expr:
    """σ² + 1/P, and not (1 + σ²P)/P."""
    return square if domain is None else min(square, in_terms(square, domain), key=size)


def _shows_square(value: Expr) -> bool:
    """Whether, without its keyword, it would be taken for a variance."""
    if value.is_Pow:
        return abs(value.exp) == 2 or (value.exp == -1 and _shows_square(value.base))
    return (value.is_Add or value.is_Mul) and any(map(_shows_square, value.args))


def scipy_call(member: Member) -> ScipyCall | None:
    """The same distribution in scipy.stats, if that has it."""
    family = family_named(member.name)
    if family is None or not family.scipy:
        return None
    (tree,) = parse(family.scipy)
    call = tree.as_call()
    assert call is not None
    values = dict(zip(family.symbols, member.params.values(), strict=True))
    whole = [p for p, where in family.parameter_ranges.items() if where.integer]
    peer = ScipyCall(call.value, [], {}, [])
    for k, (keyword, argument) in enumerate(call.arguments):
        formula = Scope().formula(argument)
        if keyword:
            peer.keywords[keyword] = substitute(formula, values)
            continue
        peer.arguments.append(substitute(formula, values))
        if formula in whole:
            peer.counts.append(k)
    return peer
