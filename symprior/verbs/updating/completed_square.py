"""Completes the square of a Gaussian kernel, with short names for its long coefficients."""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.normal_form import Powers, powers, separate
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.core.domain import sample_size
from symprior.core.expressions import build, coefficients, size, split, substitute
from symprior.core.nodes import Series, free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.steps import Work
from symprior.core.symbols import fresh
from symprior.results.distribution import Distribution


class Abbreviations:
    """Symbols such as μₙ that stand for long formulas on the page, and never in a result."""

    def __init__(self, work: Work) -> None:
        self.work, self.meanings = work, dict[Symbol, Expr]()

    def __call__(self, names: list[str], value: Expr, unknowns: list[Symbol], reason: str) -> Expr:
        """The value, with a name for its factor that is free of the unknowns, if that is long."""
        work = self.work
        constant, rest = split(tidy(value, work.domain), *unknowns)
        positive = work.domain.positive(constant)
        if size(constant) <= 6 or not free(constant) or not (positive or rest == 1):
            return constant * rest
        suffix = "_n" if str(sample_size(work.domain)) == "n" else "_1"
        name = fresh([n + suffix for n in names], work.domain.ranges)
        where = POSITIVE_REALS if positive else Range()
        work.domain = work.domain.defining(name, Series(constant), where)
        self.meanings[name] = constant
        work.state(name, constant, reason)
        return name * rest

    def expanded(self, expr: Any) -> Any:
        return substitute(expr, self.meanings) if self.meanings else expr

    def law(self, law: Distribution) -> Distribution:
        if not self.meanings:
            return law
        model, named = law.model, law.member
        statements = tuple(s.xreplace(self.meanings) for s in model.statements)
        if named:
            params = {
                key: tidy(self.expanded(value), model.domain) for key, value in named.params.items()
            }
            named = replace(named, params=params, label=named.label.xreplace(self.meanings))
        return replace(
            law,
            model=model.with_density(self.expanded(model.density)).stated_as(
                *statements, family=model.family
            ),
            member=named,
        )


def completed_square(
    kernel: Expr, unknowns: list[Symbol], name: Abbreviations
) -> tuple[Expr, Expr] | None:
    """A Gaussian kernel with its square completed, and the constant factor that this drops."""
    domain = name.work.domain.inside(*unknowns)
    exponents = dict(powers(kernel, domain).exponents)
    exponent = exponents.pop(S.Exp1, S.Zero)
    for x in (x for x in unknowns if domain[x].is_line):
        polynomial = coefficients(exponent, x)
        if (
            polynomial
            and len(polynomial) == 3
            and polynomial[1] != 0
            and domain.positive(-polynomial[2])
        ):
            c, b, a = polynomial
            dropped, rest = separate(
                powers(sp.exp(c - b**2 / (4 * a), evaluate=False), domain), unknowns
            )
            precision = name(["P", "Q"], -2 * a, unknowns, "the precision")
            centre = name([x.name], -b / (2 * a), unknowns, "the centre")
            remainder = name(
                ["b", "c", "d"], -rest.exponents.get(S.Exp1, S.Zero), unknowns, "what is left over"
            )
            others = spelt(Powers(S.One, exponents), domain) * build(sp.exp, -remainder)
            return others * build(sp.exp, -precision * (x - centre) ** 2 / 2), dropped.expr
    return None
