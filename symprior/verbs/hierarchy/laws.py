"""From the pieces that hold the targets to their normalised density, with its family.

A variable with a few values gets their chances one by one. Any other kernel has its square
completed if it has one, and goes to the calculus and to the table of families.
"""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.removable import with_special_cases
from symprior.calculus.integrals.iterated import Iterated
from symprior.core.building import power, substitute
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.nodes import Label, free, indicator
from symprior.core.parts import conjuncts, size, split
from symprior.core.ranges import Range
from symprior.core.records import record
from symprior.core.signs import NONNEGATIVE
from symprior.families import common_families, family_named
from symprior.families.members import Member, with_keyword
from symprior.families.recognition import recognise_model
from symprior.families.variants import Variant, mapped, variant_of
from symprior.results.indexed.verdict import Verdict
from symprior.verbs.hierarchy.elimination import listed_values
from symprior.verbs.hierarchy.integrals import Integration, Region, integral_of, region_of
from symprior.verbs.hierarchy.kernels import (
    for_each_value,
    kernels_of,
    reduced,
    supports,
    within,
)
from symprior.verbs.hierarchy.letters import Letters
from symprior.verbs.hierarchy.pieces import Piece
from symprior.verbs.hierarchy.squares import Square, completed, normal_kernel


@record
class Law:
    """The density of the targets, where the test holds."""

    test: Boolean
    kernel: Expr
    square: Square | None
    integration: Integration
    condition: Boolean | None  # for the density to hold, which is then proper
    verdict: Verdict  # on the kernel's mass
    density: Expr  # the kernel, unless the mass may be finite
    member: Member | None = None
    variant: Variant | None = None
    weights: tuple[Expr, ...] = ()  # the kernel at each of a few values

    @property
    def ranges(self) -> dict[Symbol, Range]:
        return self.integration.region.ranges


@record
class Normaliser:
    targets: tuple[Symbol, ...]
    domain: Domain
    letters: Letters
    conventions: Conventions
    is_finite: bool  # for almost all values of the other variables
    has_mass_one: bool  # the pieces are the density itself
    prefer: tuple[str | None, ...]

    def laws(self, pieces: Sequence[Piece]) -> list[Law]:
        """One, or one for each value of a 0-1 symbol that decides the support."""
        switch = self._switch(pieces)
        if switch is None:
            return [self._law(pieces, S.true)]
        cases = [[self._with_tests(p.substitute({switch: v})) for p in pieces] for v in (1, 0)]
        return [self._law(case, sp.Eq(switch, v)) for case, v in zip(cases, (1, 0), strict=True)]

    def _switch(self, pieces: Sequence[Piece]) -> Symbol | None:
        for piece in pieces:
            own = [y for y in piece.variables if y not in self.targets]
            if piece.spans or len(own) != 1 or listed_values(self.domain[own[0]]) != [0, 1]:
                continue
            if all(self._with_tests(piece.substitute({own[0]: v})).density == 1 for v in (0, 1)):
                return own[0]
        return None

    def _with_tests(self, piece: Piece) -> Piece:
        """An indicator of the targets as a support."""
        density = piece.density
        if piece.spans or piece.guard != S.true or not density.is_Piecewise:
            return piece
        event = density.args[0].cond
        is_bound = all(isinstance(t, sp.Lt | sp.Le | sp.Gt | sp.Ge) for t in conjuncts(event))
        if density != indicator(event) or not is_bound or free(event).isdisjoint(self.targets):
            return piece
        return replace(piece, density=S.One, tests=(*piece.tests, *conjuncts(event)))

    def _law(self, pieces: Sequence[Piece], test: Boolean) -> Law:
        x, *others = self.targets
        domain = self.domain
        tests, _ = supports(pieces, self.targets, domain)
        if not others and not tests and (values := listed_values(domain[x])):
            return self._one_by_one(pieces, values, test)
        inside = within(self.targets, pieces, domain)
        normal = None if others else normal_kernel(pieces, x, inside, self.letters)
        square = None
        if normal is not None:
            square = completed(normal, self.letters, self.conventions.spread == "precision")
        # On a shorter range it may be proper without a square.
        if normal and square and (square.condition == S.true or (domain[x].is_line and not tests)):
            kernel = normal.shown
            region = region_of(square.kernel(x), [x], tests, domain.assuming(square.condition))
        else:
            square = None
            factors = map(self.letters.with_named_counts, kernels_of(pieces, self.targets, inside))
            kernel = _multiplied(list(factors), self.targets, inside)
            region = region_of(kernel, self.targets, tests, domain)
        integration, condition, verdict = self._mass(region)
        if square is not None and condition is not None:
            condition &= square.condition
            verdict = verdict.mapped(lambda own: own & square.condition)
        law = Law(test, kernel, square, integration, condition, verdict, region.kernel)
        if condition in (None, S.false):
            return law
        return self._named(replace(law, density=self._density(pieces, integration)))

    def _mass(self, region: Region) -> tuple[Integration, Boolean | None, Verdict]:
        exists = self.is_finite and not region.has_formula
        integration = integral_of(region, exists=exists)
        if (exists and not region.is_finite) or (self.is_finite and integration.condition is None):
            return integration, S.true, Verdict()  # for almost all values, which need not be these
        return integration, integration.condition, integration.verdict

    def _density(self, pieces: Sequence[Piece], integration: Integration) -> Expr:
        if not self.has_mass_one:
            return self._quotient(integration)
        inside = within(self.targets, pieces, self.domain)
        whole = sp.Mul(*(reduced(piece, self.targets, inside) for piece in pieces))
        if not integration.is_closed or (whole.is_Add and not whole.has(sp.Piecewise)):
            return whole  # a mixture keeps its terms
        return self._quotient(integration)

    def _quotient(self, integration: Integration) -> Expr:
        region = integration.region
        if not integration.is_closed:
            return region.kernel / integration.value
        quotient = region.integrand.density / integration.integral.value
        if any(where.atoms for where in region.ranges.values()):
            return region.plain.restored(quotient)
        inside = _where_finite(integration).inside(*region.integrand.variables)
        mass = with_special_cases(integration.integral.value, inside)
        if mass == integration.integral.value:
            return region.plain.restored(tidy(quotient, inside))
        # A mass such as (1 - m^(1 - n))/(n - 1) is 0/0 at n = 1.
        cases = [(tidy(region.integrand.density / own, inside), test) for own, test in mass.args]
        return region.plain.restored(sp.Piecewise(*cases))

    def _named(self, law: Law) -> Law:
        region = law.integration.region
        if not region.has_formula:
            return law
        restored = region.plain.restored
        model = replace(region.integrand, domain=_where_finite(law.integration))
        member = recognise_model(model, (*self.prefer, *common_families()))
        if member is not None:
            member = mapped(self._in_the_users_terms(member), restored)
            return replace(law, member=member, density=member.density)
        x, *others = model.variables
        variant = None if others else variant_of(model.density, x, model.domain)
        if variant is None:
            return law
        variant = replace(variant, base=self._in_the_users_terms(variant.base)).mapped(restored)
        return replace(law, member=variant.member(law.density), variant=variant)

    def _in_the_users_terms(self, member: Member) -> Member:
        """A variance or a precision goes in, and the same comes out."""
        keyword = self.conventions.keyword
        family = family_named(member.name)
        if keyword is None or family is None or keyword not in family.further_keywords:
            return member
        *first, spread = member.params.values()
        value = spread**2 if keyword == "var" else 1 / spread**2
        return replace(member, label=Label.of(member.name, [*first, with_keyword(keyword, value)]))

    def _one_by_one(self, pieces: Sequence[Piece], values: list[Expr], test: Boolean) -> Law:
        (x,) = self.targets
        _, kernel = split(for_each_value(pieces, x, self.domain), x)
        kernel = self.letters.with_named_counts(kernel)
        region = region_of(kernel, [x], (), self.domain)
        weights = [substitute(kernel, {x: value}) for value in values]
        if sp.Add(*weights) != 1:
            weights = list(map(self._weight, weights, values))
        mass = sp.Add(*weights)
        chances = [weight / mass for weight in weights]
        cases = [(p, sp.Eq(x, value)) for p, value in zip(chances[:-1], values, strict=False)]
        density = sp.Piecewise(*cases, (chances[-1], True))
        member = None
        if values == [0, 1]:
            member = Member(
                "Bernoulli", {"p": chances[1]}, Label.of("Bernoulli", chances[1:]), density
            )
        elif values[0] == 1:
            params = {f"p{k}": chance for k, chance in enumerate(chances, 1)}
            member = Member("Categorical", params, Label.of("Categorical", chances), density)
        integration = Integration(region, Iterated((), mass, S.true))
        law = Law(test, kernel, None, integration, S.true, Verdict(S.true), density, member)
        return replace(law, weights=tuple(weights))

    def _weight(self, kernel: Expr, value: Expr) -> Expr:
        if size(kernel) <= _SHORT_WEIGHT or not kernel.has(Symbol):
            return kernel
        names = [f"{letter}_{value}" for letter in "qQhH"]
        return self.letters.abbreviation(names, kernel, NONNEGATIVE)


_SHORT_WEIGHT = 4  # the size of one that needs no name


def _multiplied(factors: list[Expr], targets: Sequence[Symbol], domain: Domain) -> Expr:
    """With one power of each base, and one term of the exponential for each function of x."""
    exponents: dict[Expr, Expr] = {}
    for factor in sp.Mul.make_args(sp.Mul(*factors)):
        base, exponent = factor.as_base_exp()
        exponents[base] = exponents.get(base, S.Zero) + exponent
    by_function: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(exponents.get(S.Exp1, S.Zero)):
        coefficient, function = split(term, *targets)
        by_function[function] = by_function.get(function, S.Zero) + coefficient
    exponents[S.Exp1] = sp.Add(*(tidy(c, domain) * f for f, c in by_function.items()))
    return sp.Mul(*(power(base, exponent) for base, exponent in exponents.items()))


def _where_finite(integration: Integration) -> Domain:
    domain = integration.region.integrand.domain
    condition = integration.integral.condition
    return domain if condition is None else domain.assuming(condition)
