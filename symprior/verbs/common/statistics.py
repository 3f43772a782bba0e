"""Sums over a sample, reduced to statistics that later steps treat as symbols."""

import re
from dataclasses import replace
from itertools import permutations

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import flat, normal, opened_angles
from symprior.calculus.algebra.recurrences import terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import preimages
from symprior.calculus.integrals.integration import integrate
from symprior.core.domain import sample_size
from symprior.core.expressions import substitute, typed
from symprior.core.nodes import Largest, Series, Smallest, Total, free
from symprior.core.ranges import Range
from symprior.core.signs import NEGATIVE, POSITIVE, ZERO
from symprior.core.steps import Work
from symprior.core.symbols import fresh, is_index, is_indexed, stem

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


def _name(body: Expr) -> str:
    """sum_log_y for Σ log yᵢ, and count_y_eq_0 for the number of zeros."""
    inverse = body.is_Pow and body.exp.is_negative
    kind, text = "sum", f"1/{typed(1 / body)}" if inverse else typed(body)
    if isinstance(body, sp.Piecewise):
        kind, text = "count", typed(body.args[0][1])
    for sign, word in _WORDS.items():
        text = text.replace(sign, f" {word} ")
    text = re.sub(r"\[\w\]|Piecewise\(\(1,|\(0, True\)", " ", text)
    return "_".join([kind, *re.findall(r"[A-Za-z0-9]+", text)[:4]])


class Sample:
    """Adds statistics to the domain of `work` as they are needed."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.spreads: list[
            Expr
        ] = []  # each is zero if the observations are all equal, and otherwise positive

    @property
    def size(self) -> Expr:
        assert sample_size(self.work.domain) is not None
        return sample_size(self.work.domain)

    def _define(self, name: str, definition: Expr, where: Range) -> Symbol:
        domain = self.work.domain
        for known, other in domain.definitions.items():
            if other == definition:
                return known
        x = fresh([name], domain.ranges)
        self.work.domain = domain.defining(x, definition, where)
        return x

    def _range(self, body: Expr, count: Expr) -> Range:
        """The range of `count` times an average of the body."""
        domain = self.work.domain
        if body.is_Symbol and not any(map(is_indexed, domain[body].symbols)):
            own = domain[body]
            return Range(
                own.lower * (1 if own.lower.is_infinite else count),
                own.upper * (1 if own.upper.is_infinite else count),
                own.integer and count != 1,
                own.lower_closed,
                own.upper_closed,
            )
        signs = domain.signs(body)
        if body.is_Symbol and count != 1 and domain[body].lower == 0:
            most = domain[body].upper  # as with Σ yᵢ ≤ Σ mᵢ for binomials of several sizes
            if most.is_Symbol:
                return replace(domain[body], upper=self.sum_of(most), atoms=())
        counted = isinstance(body, sp.Piecewise) and [v for v, _ in body.args] == [1, 0]
        upper = count if counted else sp.oo if signs & POSITIVE else S.Zero
        return Range(
            -sp.oo if signs & NEGATIVE else S.Zero,
            upper,
            (counted or domain.is_integer(body)) and count != 1,
            bool(signs & ZERO),
            bool(signs & ZERO),
        )

    def sum_of(self, body: Expr) -> Expr:
        """Σ body: a statistic, unless it involves a parameter."""
        observed = [s for s in free(body) if is_indexed(s)]
        if len(observed) == 1 and is_index(observed[0]):
            return self._over_index(body, observed[0])
        at_atom = isinstance(body, sp.Piecewise) and isinstance(body.args[0][1], sp.Eq)
        if not all(map(is_indexed, free(body))) and not at_atom:
            return Total(body, self.size) if any(map(is_indexed, free(body))) else self.size * body
        if not free(body):
            return self.size * body
        return self._define(_name(body), Total(body, self.size), self._range(body, self.size))

    def _over_index(self, body: Expr, index: Symbol) -> Expr:
        """Σ i needs no data: it is n(n + 1)/2."""
        k = fresh([stem(index)], self.work.domain.ranges)
        domain = self.work.domain.with_ranges({k: self.work.domain[index]})
        return tidy(integrate(substitute(body, {index: k}), k, domain, exists=True).value, domain)

    def extreme(self, y: Symbol, largest: bool) -> Symbol:
        domain, kinds = self.work.domain, (Smallest, Largest)
        where = domain[y]
        other = next(
            (s for s, d in domain.definitions.items() if d == kinds[not largest](y, self.size)),
            None,
        )
        if other is not None:
            where = (
                replace(where, lower=other, lower_closed=True)
                if largest
                else replace(where, upper=other, upper_closed=True)
            )
        return self._define(
            ("max_" if largest else "min_") + stem(y),
            kinds[largest](y, self.size),
            replace(where, atoms=()),
        )

    def parts(self, body: Expr) -> dict[Expr, Expr]:
        observed = [s for s in self.work.domain.ordered(free(body)) if is_indexed(s)]
        body = opened_angles(body)
        return terms(body, observed, self.work.domain) if observed else {S.One: body}

    def total(self, body: Expr) -> Expr:
        """Σ body, with what does not vary over the sample taken outside."""
        value = sp.Add(*(c * self.sum_of(m) for m, c in self.parts(body).items()))
        return tidy(value, self.work.domain)

    def reduce(self, monomials: list[Expr]) -> dict[Expr, Expr]:
        """Σ of each monomial, with the ties between them that Jensen's inequality gives."""
        sums, n = {}, self.size
        for t in (
            m
            for m in monomials
            if m != 1
            and len(free(m)) == 1
            and not m.has(sp.Piecewise)
            and (m**2 in monomials or (self.work.domain[m].is_line and m.is_Symbol))
        ):
            mean = self._define(
                stem(t) + "bar" if t.is_Symbol else "m", Total(t, n) / n, self._range(t, S.One)
            )
            sums[t] = n * mean
            if t**2 not in monomials:
                continue
            spread = self._define(
                "S", Series(Total((t - mean) ** 2, n)), Range(S.Zero, lower_closed=True)
            )
            sums[t**2] = spread + n * mean**2
            self.spreads.append(spread)
        plain = [m for m in monomials if m not in sums]
        sums |= {m: self.sum_of(m) for m in plain}
        for a, b in permutations([m for m in plain if len(free(m)) == 1 and sums[m].is_Symbol], 2):
            if (
                free(a) == free(b)
                and not self.spreads
                and (a.is_Symbol or not b.is_Symbol)
                and not isinstance(a, sp.log)
            ):
                self._jensen(a, b, sums)
        for m in (m for m in plain if isinstance(sums[m], Total)):
            self._extremes(m, {k: v for k, v in sums.items() if v.is_Symbol})
        return sums

    def _jensen(self, a: Expr, b: Expr, sums: dict[Expr, Expr]) -> None:
        """If b = φ(a) with φ convex or concave, then Σ b is bounded by n φ(Σ a / n)."""
        (y,), w, n = free(a), sp.Dummy("w", real=True), self.size
        domain = self.work.domain.with_ranges({w: self._range(a, S.One)})
        inverses = preimages(a, y, w, domain) or []
        if len(inverses) == 1 and not b.has(sp.Piecewise, sp.gamma):
            phi = normal(substitute(b, {y: inverses[0]}), domain)
            way = {POSITIVE: 1, NEGATIVE: -1}.get(
                domain.signs(normal(derivative(derivative(phi, w), w), domain))
            )
            if way:
                self._bound(
                    sums[b], flat(n * substitute(phi, {w: sums[a] / n}), self.work.domain), way
                )

    def _bound(self, statistic: Symbol, bound: Expr, way: int) -> None:
        where = (
            Range(bound, lower_closed=True) if way > 0 else Range(upper=bound, upper_closed=True)
        )
        self.work.domain = self.work.domain.with_ranges({statistic: where})
        self.spreads.append(way * (statistic - bound))

    def _extremes(self, body: Expr, sums: dict[Expr, Expr]) -> None:
        """A sum such as Σ y^k grows like its largest term, so the largest observation matters."""
        observed = [s for s in free(body) if is_indexed(s)]
        domain = self.work.domain
        slope = domain.signs(derivative(body, observed[0]))
        if len(observed) == 1 and slope in (POSITIVE, NEGATIVE) and domain.positive(body):
            y, end = observed[0], self.extreme(observed[0], largest=slope == POSITIVE)
            for m, statistic in sums.items():
                rising = domain.signs(derivative(m, y))
                if free(m) == {y} and rising in (POSITIVE, NEGATIVE) and not self.spreads:
                    self._bound(
                        statistic, self.size * substitute(m, {y: end}), -1 if rising == slope else 1
                    )
