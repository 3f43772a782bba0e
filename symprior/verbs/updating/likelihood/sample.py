"""The likelihood of a symbolic sample, through its statistics.

Write one observation's density as f(y | θ) = h(y) exp(Σⱼ cⱼ(θ) tⱼ(y)). Then

    Π f(yᵢ | θ) = Π h(yᵢ) · exp(Σⱼ cⱼ(θ) Σᵢ tⱼ(yᵢ)),

so the sums Σ tⱼ(yᵢ) are sufficient, by the factorisation theorem. Where a term does not split into
c(θ) t(y), its sum keeps θ inside, and stays in the kernel as a sum.

If the support of y is a(θ) < y < b(θ), then L is 0 unless a(θ) < min y and max y < b(θ). Those
tests are solved for θ, and become its range.
"""

from dataclasses import replace
from itertools import permutations

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import Powers, separate
from symprior.calculus.algebra.tidy import spelt
from symprior.calculus.equations.regions import confined, innermost
from symprior.calculus.integrals.expectations import by_cases
from symprior.core.assumptions import Assumptions
from symprior.core.building import build, power, substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import Product, free, indicator
from symprior.core.parts import multiply_out, size
from symprior.core.records import record
from symprior.core.symbols import is_indexed
from symprior.core.typed_form import typed
from symprior.special.additions import Pochhammer
from symprior.verbs.common.statistics import Sample
from symprior.verbs.updating.likelihood.indexing import SampleModel


@record
class SampleLikelihood:
    """The statistics are symbols, which the domain defines."""

    kernel: Expr
    constant: Expr
    assumptions: Assumptions
    as_read: Model  # of one observation
    model: Model  # the same, without cases for the gaps in its support
    statistics: tuple[Symbol, ...]  # those of the kernel, then those that only the constant needs
    tests: tuple[Boolean, ...]  # of the extreme observations: L is 0 where one fails
    spreads: tuple[Expr, ...]  # each is 0 if the observations are all equal, and otherwise positive

    @property
    def domain(self) -> Domain:
        return self.assumptions.domain

    @property
    def size(self) -> Expr:
        return sample_size(self.domain)


def of_sample(indexed: SampleModel, unknowns: list[Symbol], awaits_data: bool) -> SampleLikelihood:
    """If it `awaits_data`, then whether the sample is possible is left for them to decide."""
    model = indexed.model.with_density(indexed.model.positive_part)
    if len(unknowns) > 1 or not awaits_data:
        _refuse_moving_gaps(model.density, unknowns)
    assumptions, tests = _support(model, unknowns, indexed.assumptions, awaits_data)
    sample = Sample(assumptions.domain)
    # The normal form needs the support as the model states it: y < θ, not θ > max y.
    base, logarithm = _log_density(model.density, unknowns, model.domain.inside(*unknowns))
    parts = _without_cancellation(sample.parts(logarithm), unknowns, sample)
    parts = _with_rising_factorials(parts, unknowns, sample)
    kernel = _kernel(parts, unknowns, sample)
    of_kernel = sample.domain.definitions
    constant = _product(base, parts, sample)
    statistics = [x for x in sample.domain.definitions if x in free(kernel) or x not in of_kernel]
    return SampleLikelihood(
        kernel,
        constant,
        assumptions.on(sample.domain),
        indexed.model,
        model,
        tuple(statistics),
        tuple(tests),
        tuple(sample.spreads),
    )


def _without_cancellation(
    parts: dict[Expr, Expr], unknowns: list[Symbol], sample: Sample
) -> dict[Expr, Expr]:
    """a log s - a log(s + y) as -a log(1 + y/s). It is shorter, and keeps its digits as a grows."""
    for t, c in list(parts.items()):
        is_open_sum = isinstance(t, sp.log) and all(free(e) & {*unknowns} for e in (t, c))
        terms = sp.Add.make_args(t.args[0]) if is_open_sum else ()
        options = [parts]
        for large, small in permutations(terms, 2) if len(terms) == 2 else ():
            if not sample.domain.inside(*unknowns).positive(large):
                continue
            option = {other: own for other, own in parts.items() if other != t}
            for other, own in sample.parts(c * sp.log(large)).items():
                option[other] = multiply_out(option.get(other, S.Zero) + own)
            option[sp.log(1 + small / large)] = c
            options.append({other: own for other, own in option.items() if own != 0})
        parts = min(options, key=_size_of_coefficients)
    return parts


def _with_rising_factorials(
    parts: dict[Expr, Expr], unknowns: list[Symbol], sample: Sample
) -> dict[Expr, Expr]:
    """log Γ(a + y) - log Γ(a) as one term, as the two cancel where a is large."""
    for t, c in list(parts.items()):
        if not (isinstance(t, sp.log) and isinstance(t.args[0], sp.gamma)):
            continue
        k, a = t.args[0].args[0].as_independent(*unknowns, as_Add=True)
        fixed = parts.get(S.One, S.Zero)
        rest = multiply_out(fixed + c * sp.log(build(sp.gamma, a)))
        if a != 0 and size(rest) < size(fixed) and sample.domain.inside(*unknowns).positive(a):
            parts = {other: own for other, own in parts.items() if other != t}
            parts |= {S.One: rest, sp.log(Pochhammer(a, k)): c}
    return parts


def _size_of_coefficients(parts: dict[Expr, Expr]) -> int:
    return sum(size(multiply_out(c)) for c in parts.values())


def _kernel(parts: dict[Expr, Expr], unknowns: list[Symbol], sample: Sample) -> Expr:
    """exp(Σⱼ cⱼ Σᵢ tⱼ), from {tⱼ: cⱼ}."""
    sums = sample.reduce(list(parts))
    product = sp.Mul(*(sp.exp(c * sums[t], evaluate=False) for t, c in parts.items()))
    return spelt(powers(product, sample.domain.inside(*unknowns)), sample.domain)


def _product(base: Expr, parts: dict[Expr, Expr], sample: Sample) -> Expr:
    """Π h(yᵢ), in the statistics of the kernel's `parts` where it can be."""
    fixed, varying = base.as_independent(*filter(is_indexed, free(base)), as_Add=False)
    if isinstance(varying, sp.exp):  # as for a normal with known variance
        own = sample.parts(varying.exp)
        sums = sample.reduce(list(parts | own))
        varying = build(sp.exp, sp.Add(*(c * sums[t] for t, c in own.items())))
    elif varying != 1:
        varying = Product(varying, sample.size)
    return power(fixed, sample.size) * varying


def _log_density(density: Expr, unknowns: list[Symbol], domain: Domain) -> tuple[Expr, Expr]:
    """The factor h that is free of the unknowns, and the logarithm of the rest."""
    if _has_known_cases(density, unknowns):
        bases, logarithms = [], []
        for value, test in density.args:
            base, logarithm = _log_density(value, unknowns, domain)
            bases.append((base, test))
            logarithms.append((logarithm, test))
        return sp.Piecewise(*bases), _as_one_formula(logarithms)
    constant, kernel = separate(powers(density, domain), unknowns)
    logarithm = S.Zero
    for base, exponent in kernel.exponents.items():
        if exponent.is_Integer and domain.positive(-base):  # as t is in the density -1/t
            base = -base
            constant *= Powers(S.NegativeOne**exponent)
        logarithm += exponent * sp.log(base)
    return spelt(constant, domain), logarithm


def _refuse_moving_gaps(density: Expr, unknowns: list[Symbol]) -> None:
    """Where it is 0 it has no logarithm, and an extreme observation has to stand for the rest."""
    if not isinstance(density, sp.Piecewise) or all(case.expr != 0 for case in density.args):
        return
    for _, test in density.args:
        if free(test).intersection(unknowns) and any(map(is_indexed, free(test))):
            raise UndecidedError(
                f"The support is where {typed(test)}, and which of its ends moves is not known. "
                "State the sign of each parameter in that, or give the support as a range."
            )


def _has_known_cases(density: Expr, unknowns: list[Symbol]) -> bool:
    """Whether it has cases, and the unknowns have no say in which of them holds."""
    if not isinstance(density, sp.Piecewise):
        return False
    return all(free(case.cond).isdisjoint(unknowns) for case in density.args)


def _as_one_formula(cases: list[tuple[Expr, Boolean]]) -> Expr:
    """Cases as a sum. Point masses are corrections to the last case, as a book has them."""
    *points, (general, _) = cases
    total = general
    for value, test in points:
        y = next(filter(is_indexed, free(test)), None)
        if not isinstance(test, sp.Eq) or y not in test.args:
            return by_cases(sp.Piecewise(*cases))
        atom = test.lhs + test.rhs - y
        total += indicator(test) * substitute(value - general, {y: atom})
    if total.has(S.NaN, sp.zoo, sp.oo, -sp.oo):
        return by_cases(sp.Piecewise(*cases))
    return total


def possible_values(model: Model, unknowns: list[Symbol]) -> Domain:
    """The domain where each observation ranges over what some value of the unknowns allows."""
    domain, _ = innermost(unknowns, list(model.variables), model.domain)
    return domain


def _support(
    model: Model, unknowns: list[Symbol], assumptions: Assumptions, awaits_data: bool
) -> tuple[Assumptions, list[Boolean]]:
    """The tests that the extreme observations put to the support, and the ranges that follow."""
    possible = possible_values(model, unknowns)
    sample = Sample(assumptions.domain.with_ranges({y: possible[y] for y in model.variables}))
    tests = []
    for y in model.variables:
        where = model.domain[y]
        if _needs_a_test(where.lower, y, unknowns, awaits_data):
            tests += replace(where, upper=sp.oo).conditions(sample.smallest(y))
        if _needs_a_test(where.upper, y, unknowns, awaits_data):
            tests += replace(where, lower=-sp.oo).conditions(sample.largest(y))
    domain, outside = confined(unknowns, tests, sample.domain)
    if awaits_data:
        return assumptions.on(domain), tests
    return assumptions.on(domain).requiring(outside), tests


def _needs_a_test(end: Expr, y: Symbol, unknowns: list[Symbol], awaits_data: bool) -> bool:
    """An end that holds an unknown does. With data, so does one that holds any other symbol."""
    holds_unknown = not free(end).isdisjoint(unknowns)
    holds_observation = any(map(is_indexed, free(end)))
    if holds_unknown and holds_observation:
        raise UndecidedError(
            f"The support of {y} depends on both a parameter and another observed value."
        )
    return holds_unknown or (awaits_data and bool(free(end)) and not holds_observation)
