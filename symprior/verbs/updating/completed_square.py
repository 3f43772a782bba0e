"""Completes the square of a Gaussian kernel, with symbols for its long coefficients.

    exp(a x² + b x + c) = exp(-P (x - μ)²/2) · exp(c - b²/(4a)),  P = -2a,  μ = -b/(2a).

The last factor may hold other unknowns, such as a variance. The rest of it is dropped. A long P, μ
or remainder becomes a symbol that the domain defines, which keeps the integrals after it small.
"""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.core.building import build, substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.nodes import Series, free
from symprior.core.parts import coefficients, size, split
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.records import record
from symprior.core.symbols import fresh
from symprior.results.distribution import Distribution

Meanings = dict[Symbol, Expr]  # symbols such as μₙ stand on the page, and never in a result

_SHORT = 6  # the size of a coefficient that needs no symbol


class Coefficient(Enum):
    PRECISION = auto()
    CENTRE = auto()
    REMAINDER = auto()


@record
class NamedCoefficient:
    symbol: Symbol
    meaning: Expr
    of: Coefficient


@record
class CompletedSquare:
    kernel: Expr
    dropped: Expr  # the constant factor
    abbreviations: tuple[NamedCoefficient, ...]
    domain: Domain  # which defines them


class _Quadratic(NamedTuple):
    """a x² + b x + c."""

    x: Symbol
    a: Expr
    b: Expr
    c: Expr


def complete_square(kernel: Expr, unknowns: list[Symbol], domain: Domain) -> CompletedSquare | None:
    """In the first unknown in which the kernel is Gaussian and not yet centred, if there is one."""
    inside = domain.inside(*unknowns)
    others = dict(powers(kernel, inside).exponents)
    exponent = others.pop(S.Exp1, S.Zero)
    quadratic = _off_centre_quadratic(exponent, unknowns, inside)
    if quadratic is None:
        return None
    x, a, b, c = quadratic
    leftover = powers(sp.exp(c - b**2 / (4 * a), evaluate=False), inside)
    dropped, kept = separate(leftover, unknowns)
    values = {
        Coefficient.PRECISION: -2 * a,
        Coefficient.CENTRE: -b / (2 * a),
        Coefficient.REMAINDER: -kept.exponents.get(S.Exp1, S.Zero),
    }
    short, abbreviations, domain = _abbreviated(values, x, unknowns, domain)
    precision, centre, remainder = short
    rest = spelt(Powers(S.One, others), inside) * build(sp.exp, -remainder)
    completed = rest * build(sp.exp, -precision * (x - centre) ** 2 / 2)
    return CompletedSquare(completed, dropped.expr, tuple(abbreviations), domain)


def _off_centre_quadratic(
    exponent: Expr, unknowns: list[Symbol], domain: Domain
) -> _Quadratic | None:
    """The exponent as a quadratic with a < 0 and b ≠ 0, in an unknown that runs over the line."""
    for x in unknowns:
        if not domain[x].is_line:
            continue
        polynomial = coefficients(exponent, x)
        if polynomial and len(polynomial) == 3:
            c, b, a = polynomial
            if b != 0 and domain.positive(-a):
                return _Quadratic(x, a, b, c)
    return None


def _abbreviated(
    values: dict[Coefficient, Expr], x: Symbol, unknowns: list[Symbol], domain: Domain
) -> tuple[list[Expr], list[NamedCoefficient], Domain]:
    """Each value, with a symbol for its factor that is free of the unknowns, if that is long."""
    stems = {
        Coefficient.PRECISION: ["P", "Q"],
        Coefficient.CENTRE: [x.name],
        Coefficient.REMAINDER: ["b", "c", "d"],
    }
    suffix = "_n" if str(sample_size(domain)) == "n" else "_1"
    short, abbreviations = [], []
    for coefficient, value in values.items():
        constant, rest = split(tidy(value, domain), *unknowns)
        is_positive = domain.positive(constant)
        is_long = size(constant) > _SHORT and bool(free(constant))
        if is_long and (is_positive or rest == 1):
            name = fresh([stem + suffix for stem in stems[coefficient]], domain.ranges)
            where = POSITIVE_REALS if is_positive else Range()
            domain = domain.defining(name, Series(constant), where)
            abbreviations.append(NamedCoefficient(name, constant, coefficient))
            constant = name
        short.append(constant * rest)
    return short, abbreviations, domain


def spelt_out(law: Distribution, meanings: Meanings) -> Distribution:
    """The law with each abbreviation replaced by its meaning."""
    if not meanings:
        return law
    model, member = law.model, law.member
    if member:
        params = {
            name: tidy(substitute(value, meanings), model.domain)
            for name, value in member.params.items()
        }
        member = replace(member, params=params, label=member.label.xreplace(meanings))
    statements = [statement.xreplace(meanings) for statement in model.statements]
    written = model.with_density(substitute(model.density, meanings))
    return replace(law, model=written.stated_as(*statements, family=model.family), member=member)


def as_a_square(kernel: Expr, x: Symbol, domain: Domain) -> Expr:
    """exp(-nθ(θ - 2ȳ)/(2σ²)) is a multiple of exp(-n(θ - ȳ)²/(2σ²))."""
    terms = coefficients(kernel.exp, x) if isinstance(kernel, sp.exp) else None
    if not terms or len(terms) != 3 or not domain.positive(-terms[2]):
        return kernel
    _, slope, bend = terms
    centre = tidy(-slope / (2 * bend), domain)
    return build(sp.exp, tidy(bend, domain) * (x - centre) ** 2)
