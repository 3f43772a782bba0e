"""Sums over a sample, reduced to statistics that later steps treat as symbols.

A sum Σ t(yᵢ) that holds no parameter becomes a symbol, with its definition and its range in the
domain. Whether a posterior is proper turns on the ties between such statistics, so the ranges
record them:

- Σ t and Σ t² become a mean t̄ and a spread S = Σ (t - t̄)² ≥ 0, with Σ t² = S + n t̄².
- If b = φ(a) with φ convex, then Σ b ≥ n φ(Σ a / n) by Jensen's inequality. A concave φ turns it.
- If m rises, then n m(min y) ≤ Σ m ≤ n m(max y). A falling m turns that.

Each is an equality exactly when the observations are all equal. The gaps are the `spreads`.
"""

import re
from dataclasses import replace
from itertools import permutations

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.monomials import terms
from symprior.calculus.algebra.normal_form import flat, normal, opened_angles
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.inverses import preimages
from symprior.calculus.integrals.integration import integrate
from symprior.core.building import substitute
from symprior.core.domain import Domain, sample_size
from symprior.core.nodes import Largest, Series, Smallest, Total, free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.core.symbols import fresh, is_index, is_indexed, stem
from symprior.core.typed_form import typed

Sums = dict[Expr, Expr]  # t → Σ t

_WORDS = {
    "1/": "inverse",
    "/": "over",
    "<=": "le",
    ">=": "ge",
    "!=": "ne",
    "=": "eq",
    "<": "lt",
    ">": "gt",
}
_MOST_WORDS = 4  # of a formula, in the name of its sum


class Sample:
    """Collects the statistics that some sums need. Its `domain` gains each as it arises."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.size: Expr = sample_size(domain)
        self.spreads: list[Expr] = []  # each is 0 if the observations are all equal, or else > 0

    def parts(self, body: Expr) -> dict[Expr, Expr]:
        """body as Σ c t, with each c the same for all observations: {t: c}."""
        observed = [s for s in self.domain.ordered(free(body)) if is_indexed(s)]
        body = opened_angles(body)
        if not observed:
            return {S.One: body}
        return terms(body, observed, self.domain)

    def total(self, body: Expr) -> Expr:
        """Σ body, with what does not vary over the sample taken outside."""
        value = sp.Add(*(c * self._sum_of(t) for t, c in self.parts(body).items()))
        return tidy(value, self.domain)

    def reduce(self, monomials: list[Expr]) -> Sums:
        """Σ of each monomial, with the ties between them."""
        sums: Sums = {}
        for t in monomials:
            if self._is_centred(t, monomials):
                sums |= self._about_the_mean(t, with_square=t**2 in monomials)
        plain = [t for t in monomials if t not in sums]
        sums |= {t: self._sum_of(t) for t in plain}
        single = [t for t in plain if len(free(t)) == 1 and sums[t].is_Symbol]
        for a, b in permutations(single, 2):
            if not self.spreads and _is_natural_argument(a, b):
                self._tie_by_jensen(a, b, sums)
        for t in plain:
            if isinstance(sums[t], Total):
                self._tie_to_extreme(t, sums)
        return sums

    def smallest(self, y: Symbol) -> Symbol:
        where = replace(self.domain[y], atoms=())
        largest = self._defined_as(Largest(y, self.size))
        if largest is not None:
            where = replace(where, upper=largest, upper_closed=True)
        return self._define(f"min_{stem(y)}", Smallest(y, self.size), where)

    def largest(self, y: Symbol) -> Symbol:
        where = replace(self.domain[y], atoms=())
        smallest = self._defined_as(Smallest(y, self.size))
        if smallest is not None:
            where = replace(where, lower=smallest, lower_closed=True)
        return self._define(f"max_{stem(y)}", Largest(y, self.size), where)

    def _defined_as(self, definition: Expr) -> Symbol | None:
        return next((x for x, d in self.domain.definitions.items() if d == definition), None)

    def _define(self, name: str, definition: Expr, where: Range) -> Symbol:
        x = self._defined_as(definition)
        if x is None:
            x = fresh([name], self.domain.ranges)
            self.domain = self.domain.defining(x, definition, where)
        return x

    def _sum_of(self, body: Expr) -> Expr:
        """Σ body: a statistic, unless it involves a parameter."""
        observed = [s for s in free(body) if is_indexed(s)]
        if len(observed) == 1 and is_index(observed[0]):
            return self._over_index(body, observed[0])
        counts_an_atom = isinstance(body, sp.Piecewise) and isinstance(_first_test(body), sp.Eq)
        if not counts_an_atom:
            if not observed:
                return self.size * body
            if len(observed) < len(free(body)):
                return Total(body, self.size)
        return self._define(sum_name(body), Total(body, self.size), self._range(body, self.size))

    def _over_index(self, body: Expr, index: Symbol) -> Expr:
        """Σ i needs no data: it is n(n + 1)/2."""
        k = fresh([stem(index)], self.domain.ranges)
        domain = self.domain.with_ranges({k: self.domain[index]})
        return tidy(integrate(substitute(body, {index: k}), k, domain, exists=True).value, domain)

    def _range(self, body: Expr, count: Expr) -> Range:
        """The range of `count` times an average of the body."""
        if body.is_Symbol:
            own = self.domain[body]
            if not any(map(is_indexed, own.symbols)):
                return _scaled(own, count)
            if count != 1 and own.lower == 0 and own.upper.is_Symbol:
                # As with Σ yᵢ ≤ Σ mᵢ for binomials of several sizes.
                return replace(own, upper=self._sum_of(own.upper), atoms=())
        signs = self.domain.signs(body)
        lower = -sp.oo if signs & NEGATIVE else S.Zero
        upper = sp.oo if signs & POSITIVE else S.Zero
        is_whole = self.domain.is_integer(body)
        if _is_indicator(body):
            upper = count
            is_whole = True
        may_vanish = bool(signs & ZERO)
        return Range(lower, upper, is_whole and count != 1, may_vanish, may_vanish)

    def _is_centred(self, t: Expr, monomials: list[Expr]) -> bool:
        """Whether Σ t is better written by its mean: beside Σ t², or on the whole line."""
        if len(free(t)) != 1 or t.has(sp.Piecewise):
            return False
        return t**2 in monomials or (t.is_Symbol and self.domain[t].is_line)

    def _about_the_mean(self, t: Expr, with_square: bool) -> Sums:
        n = self.size
        name = f"{stem(t)}bar" if t.is_Symbol else "m"
        mean = self._define(name, Total(t, n) / n, self._range(t, S.One))
        if not with_square:
            return {t: n * mean}
        squares = Series(Total((t - mean) ** 2, n))
        spread = self._define("S", squares, Range(S.Zero, lower_closed=True))
        self.spreads.append(spread)
        return {t: n * mean, t**2: spread + n * mean**2}

    def _tie_by_jensen(self, a: Expr, b: Expr, sums: Sums) -> None:
        """If b = φ(a) with φ convex or concave, then Σ b is bounded by n φ(Σ a / n)."""
        (y,) = free(a)
        w = sp.Dummy("w", real=True)
        domain = self.domain.with_ranges({w: self._range(a, S.One)})
        inverses = preimages(a, y, w, domain) or []
        if len(inverses) != 1 or b.has(sp.Piecewise, sp.gamma):
            return
        phi = normal(substitute(b, {y: inverses[0]}), domain)
        curvature = domain.signs(normal(derivative(derivative(phi, w), w), domain))
        if curvature in (POSITIVE, NEGATIVE):
            n = self.size
            bound = flat(n * substitute(phi, {w: sums[a] / n}), self.domain)
            self._bound(sums[b], bound, from_below=curvature == POSITIVE)

    def _tie_to_extreme(self, body: Expr, sums: Sums) -> None:
        """A sum such as Σ y^k grows like its largest term, so an extreme observation matters."""
        observed = [s for s in free(body) if is_indexed(s)]
        if len(observed) != 1:
            return
        (y,) = observed
        domain = self.domain
        slope = domain.signs(derivative(body, y))
        if slope not in (POSITIVE, NEGATIVE) or not domain.positive(body):
            return
        extreme = self.largest(y) if slope == POSITIVE else self.smallest(y)
        for t, statistic in sums.items():
            if self.spreads or not statistic.is_Symbol or free(t) != {y}:
                continue
            own_slope = domain.signs(derivative(t, y))
            if own_slope in (POSITIVE, NEGATIVE):
                bound = self.size * substitute(t, {y: extreme})
                self._bound(statistic, bound, from_below=own_slope != slope)

    def _bound(self, statistic: Symbol, bound: Expr, from_below: bool) -> None:
        if from_below:
            where = Range(bound, lower_closed=True)
            self.spreads.append(statistic - bound)
        else:
            where = Range(upper=bound, upper_closed=True)
            self.spreads.append(bound - statistic)
        self.domain = self.domain.with_ranges({statistic: where})


def _is_natural_argument(a: Expr, b: Expr) -> bool:
    """Whether to write b as a function of a: log y as one of y, and not the other way."""
    if free(a) != free(b) or isinstance(a, sp.log):
        return False
    return bool(a.is_Symbol or not b.is_Symbol)


def _scaled(where: Range, count: Expr) -> Range:
    """The range of `count` times an average of values from `where`."""
    lower, upper = (end if end.is_infinite else end * count for end in (where.lower, where.upper))
    return Range(lower, upper, where.integer and count != 1, where.lower_closed, where.upper_closed)


def _is_indicator(body: Expr) -> bool:
    return isinstance(body, sp.Piecewise) and [case.expr for case in body.args] == [1, 0]


def _first_test(body: sp.Piecewise) -> sp.Basic:
    return body.args[0].cond


def sum_name(body: Expr) -> str:
    """sum_log_y for Σ log yᵢ, and count_y_eq_0 for the number of zeros."""
    if isinstance(body, sp.Piecewise):
        return _in_words("count", typed(_first_test(body)))
    if body.is_Pow and body.exp.is_negative:
        return _in_words("sum", f"1/{typed(1 / body)}")
    return _in_words("sum", typed(body))


def _in_words(kind: str, text: str) -> str:
    for sign, word in _WORDS.items():
        text = text.replace(sign, f" {word} ")
    text = re.sub(r"\[\w\]|Piecewise\(\(1,|\(0, True\)", " ", text)
    return "_".join([kind, *re.findall(r"[A-Za-z0-9]+", text)[:_MOST_WORDS]])
