"""One domain for the symbols and the statistics of both models."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.tidy import tidy
from symprior.core.assumptions import Assumptions
from symprior.core.building import power
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.nodes import Product, Series, Total, free
from symprior.core.parts import conjuncts, split
from symprior.core.ranges import Range
from symprior.core.symbols import is_indexed
from symprior.verbs.common.statistics import Sample


def clashing_statistics(one: Domain, zero: Domain) -> list[Symbol]:
    """The names that mean one statistic in the first model, and another in the second."""
    shared = [x for x in zero.definitions if x in one.definitions]
    return [x for x in shared if one.definitions[x] != zero.definitions[x]]


def common_ground(one: Assumptions, zero: Assumptions, unknowns: Collection[Symbol]) -> Assumptions:
    """Where both results hold. The unknowns are integrated out, so they keep only their names."""
    first, second = (_without_ties(each.domain, unknowns) for each in (one, zero))
    ranges = dict(first.ranges)
    tests = []
    for x, where in second.ranges.items():
        own = ranges.get(x, Range())
        if own == Range():
            ranges[x] = where
        elif own != where:
            ranges[x] = replace(own, integer=own.integer or where.integer)
            tests += where.conditions(x)
    facts = tuple(dict.fromkeys((*first.facts, *second.facts)))
    domain = Domain(ranges, facts, {**first.definitions, **second.definitions})
    for x, formula in about_the_means(domain).items():
        tests += domain[x].conditions(formula)
    further = [test for test in conjuncts(zero.conditions) if not first.truth(test)]
    for test in (*tests, *further):
        if domain.truth(test) is False:
            raise NotationError(
                "No value of the symbols suits both models, so they have no common formula. Pass "
                "data, or widen the ranges."
            )
        domain = domain if domain.truth(test) else domain.assuming(test)
    return Assumptions(domain, sp.And(one.conditions, *further))


def within_both_supports(
    both: Assumptions, one: Domain, zero: Domain, observed: Collection[Symbol]
) -> Assumptions:
    """Outside the support of one model its evidence is 0, whatever its formula says."""
    domain, tests = both.domain, []
    for y, (own, other) in product(observed, ((one, zero), (zero, one))):
        where = own[y].interior if own[y].atoms else own[y]
        for side in (replace(where, upper=sp.oo), replace(where, lower=-sp.oo)):
            if all(map(other.inside(y).truth, side.conditions(y))):
                continue
            extreme = y
            if is_indexed(y):
                sample = Sample(domain)
                extreme = sample.smallest(y) if side.upper.is_infinite else sample.largest(y)
                domain = sample.domain
            tests += side.conditions(extreme)
    return both.on(domain).requiring(sp.And(*tests))


def _without_ties(domain: Domain, unknowns: Collection[Symbol]) -> Domain:
    ranges = {x: Range() if x in unknowns else where for x, where in domain.ranges.items()}
    facts = tuple(fact for fact in domain.facts if free(fact[0]).isdisjoint(unknowns))
    return replace(domain, ranges=ranges, facts=facts)


def about_the_means(domain: Domain) -> dict[Symbol, Expr]:
    """Σ t = n t̄ and Σ t² = S + n t̄², where one model has the sums and the other t̄ and S."""
    names = {definition: x for x, definition in domain.definitions.items()}
    sums = {}
    for definition, mean in names.items():
        for total in definition.atoms(Total):
            t, n = total.body, total.size
            if definition != total / n:
                continue
            if total in names:
                sums[names[total]] = n * mean
            spread = names.get(Series(Total((t - mean) ** 2, n)))
            if spread and Total(t**2, n) in names:
                sums[names[Total(t**2, n)]] = spread + n * mean**2
    return sums


def with_one_product(formula: Expr, domain: Domain) -> Expr:
    """Π f / Π g as Π f/g, with what is the same for each observation taken outside."""
    factors = [factor.as_base_exp() for factor in sp.Mul.make_args(formula)]
    products = [(base, k) for base, k in factors if isinstance(base, Product) and k.is_Integer]
    if not products:
        return formula
    n = products[0][0].size
    body = tidy(sp.Mul(*(node.body**k for node, k in products)), domain)
    fixed, varying = split(body, *filter(is_indexed, free(body)))
    if not domain.positive(fixed):
        return formula
    rest = formula / sp.Mul(*(node**k for node, k in products))
    return rest * power(fixed, n) * (S.One if varying == 1 else Product(varying, n))
