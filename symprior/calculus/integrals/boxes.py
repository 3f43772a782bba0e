"""A polynomial over a box in several variables, all at once.

    ∫ Σ c Π xⱼ^kⱼ = Σ c Π (uⱼ^(kⱼ+1) - lⱼ^(kⱼ+1))/(kⱼ + 1)

FLINT multiplies it out in exact fractions. Taken one variable at a time, a high power would leave
thousands of terms to be tidied and printed, only for the next integral to add them up.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from sympy import Expr, Symbol

from symprior.calculus.algebra.normal_form import powers
from symprior.calculus.algebra.products import separate
from symprior.core.building import bare
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.ranges import Range
from symprior.core.records import record

_LOW_DEGREE = 12  # of the factors that tie the variables, up to which the steps are worth showing
_HIGHEST_DEGREE = 400  # in one symbol
_MOST_TERMS = 200_000


@record
class OnABox:
    """constant · Π factor^power. The factors' symbols are the variables, and then the `others`."""

    constant: Expr
    factors: list[tuple[sp.Poly, int]]
    ranges: list[Range]
    others: list[Symbol]

    @staticmethod
    def of(f: Expr, variables: Sequence[Symbol], domain: Domain) -> "OnABox | None":
        """None unless f is a polynomial that ties the variables together in a high degree."""
        ranges = [domain[x] for x in variables]
        if len(variables) < 2 or not all(map(_is_between_fractions, ranges)):
            return None
        constant, kernel = separate(powers(f, domain.inside(*variables)), variables)
        others = domain.ordered(free(kernel.expr) - set(variables))
        factors = []
        tied_degree = 0
        for base, exponent in kernel.exponents.items():
            if not (exponent.is_Integer and exponent > 0 and base.is_polynomial()):
                return None
            factor = sp.Poly(bare(base), *variables, *others)
            if not (factor.domain.is_ZZ or factor.domain.is_QQ):
                return None
            factors.append((factor, int(exponent)))
            if len(free(base).intersection(variables)) > 1:
                tied_degree += exponent * max(factor.degree_list())
        if tied_degree <= _LOW_DEGREE:
            return None
        each = ([power * d for d in factor.degree_list()] for factor, power in factors)
        degrees = [sum(column) for column in zip(*each, strict=True)]
        if max(degrees) > _HIGHEST_DEGREE or math.prod(d + 1 for d in degrees) > _MOST_TERMS:
            return None
        return OnABox(constant.expr, factors, ranges, others)

    def integral(self) -> Expr:
        count = len(self.ranges)
        means = [_integrals_of_powers(where) for where in self.ranges]
        totals: dict[tuple[int, ...], fmpq] = defaultdict(fmpq)
        for degrees, coefficient in self._multiplied_out().terms():
            weights = (each[k] for each, k in zip(means, degrees, strict=False))
            totals[degrees[count:]] += math.prod(weights, start=coefficient)
        terms = (
            sp.Rational(int(total.p), int(total.q))
            * sp.Mul(*(s ** int(k) for s, k in zip(self.others, degrees, strict=True)))
            for degrees, total in totals.items()
        )
        return self.constant * sp.Add(*terms)

    def _multiplied_out(self) -> fmpq_mpoly:
        ring = fmpq_mpoly_ctx.get(("x", len(self.ranges) + len(self.others)), "lex")
        product = ring.constant(1)
        for factor, power in self.factors:
            product *= ring.from_dict({k: fmpq(c.p, c.q) for k, c in factor.terms()}) ** power
        return product


def _is_between_fractions(where: Range) -> bool:
    if where.integer or where.atoms:
        return False
    return bool(where.lower.is_Rational and where.upper.is_Rational and where.lower < where.upper)


def _integrals_of_powers(where: Range) -> list[fmpq]:
    lower, upper = (fmpq(end.p, end.q) for end in (where.lower, where.upper))
    return [(upper**k - lower**k) / k for k in range(1, _HIGHEST_DEGREE + 2)]
