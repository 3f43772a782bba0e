"""Expectations as a textbook takes them: standardise, use linearity, and find each moment once."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.derivatives import derivative
from symprior.calculus.algebra.normal_form import normal, powers
from symprior.calculus.algebra.recurrences import terms
from symprior.calculus.algebra.tidy import spelt, tidy
from symprior.calculus.equations.removable import BY_LIMIT, with_special_cases
from symprior.calculus.integrals.bounded import is_bounded
from symprior.calculus.integrals.envelopes import envelope, magnitude
from symprior.calculus.integrals.iterated import Iterated, iterated
from symprior.calculus.integrals.substitutions import standard_form
from symprior.core.errors import ImproperError
from symprior.core.expressions import build, is_open, linear, size, split, substitute
from symprior.core.model import Model
from symprior.core.nodes import Series, Shown, Statement, free, indicator, named
from symprior.core.steps import Link, Phrase, Work, phrase, without_repeats
from symprior.verbs.common.steps.integrals import write_integral
from symprior.verbs.common.steps.method_words import in_words
from symprior.verbs.expectation.by_score import determined, mean_zero


def by_cases(expr: Expr) -> Expr:
    """A piecewise formula as a sum of indicators, each times its branch."""
    if not isinstance(expr, sp.Piecewise):
        return expr
    total, earlier = S.Zero, S.true
    for value, test in expr.args:
        total += value * indicator(sp.to_nnf(earlier & test, simplify=False))
        earlier &= ~test
    return total


def _as_integral(body: Expr, model: Model) -> Expr:
    if any(model.domain[x].atoms for x in model.variables) or model.density.has(sp.Piecewise):
        return model.total(body * model.density)
    outside, varying = split(
        tidy(body * model.density, model.domain.inside(*model.variables)), *model.variables
    )
    return outside * model.total(varying)


def is_dominated(body: Expr, model: Model) -> bool:
    """Whether body is bounded, or bounded by a function whose expectation exists."""
    variables = list(model.variables)
    inside = model.domain.inside(*variables)
    if is_bounded(body, variables, inside):
        return True
    bounds = envelope(body, variables, inside)
    if bounds is None or bounds == [body]:
        return False
    return all(term == 1 or _has_finite_size(term, model) for term in bounds)


def _has_finite_size(term: Expr, model: Model) -> bool:
    variables = list(model.variables)
    # A square has no kink, so it is the easier to integrate.
    for bound in (term**2, magnitude(term, model.domain.inside(*variables))):
        found = iterated(bound * model.density, variables, model.domain, value=False)
        if found.condition == S.true:
            return True
    return False


@dataclass
class Average:
    """E[body], with the steps after its first."""

    value: Expr
    chain: list[tuple[Expr, Phrase]]

    def links(self, left: Expr) -> list[Link]:
        """The chain from `left`, without the steps that would say nothing."""
        links = [Link(left)]
        for expression, reason in self.chain:
            if isinstance(expression, Series) and len(expression.args) == 1:
                expression = expression.args[0]
            links.append(Link(expression, reason))
        return without_repeats(links)[1:]


class Averager:
    """Takes expectations under one model, and writes the moments that they need into `work`."""

    def __init__(
        self, model: Model, work: Work, bodies: list[Expr], *, regular: bool = False
    ) -> None:
        self.original, self.model, self.work, self.regular = model, model, work, regular
        self.inverse: dict[Any, Expr] = {}
        self.moments: dict[Expr, Iterated] = {}
        self.written: set[Expr] = set()
        self.equations: list[dict[Expr, Expr]] | None = None
        self.doubt = ""  # why an expectation that was left as an integral is not known to exist
        (x, *others), domain = model.variables, model.domain
        smooth = not (
            others
            or domain[x].integer
            or domain[x].atoms
            or model.density.has(sp.Piecewise)
            or model.density.is_Add
        )
        if smooth and any(
            x in free(b)
            and (regular or not b.is_polynomial(x) or domain[x].is_line)
            and not b.has(sp.Piecewise)
            for b in bodies
        ):
            self._standardise(bodies)

    def _standardise(self, bodies: list[Expr]) -> None:
        model, (x,) = self.model, self.model.variables
        found = standard_form(model.density, x, model.domain)
        if found is None:
            return
        change, density = found
        (branch,) = change.branches
        domain = model.domain.with_ranges({change.u: branch.image})
        before = sum(size(m) for b in bodies for m in terms(b, [x], domain.inside(x)))
        after = sum(
            size(m)
            for b in bodies
            for m in terms(substitute(b, {x: branch.inverse}), [change.u], domain)
        )
        if after > before and not self.regular:
            return
        density, g = tidy(density, domain), tidy(change.g, domain)
        self.model, self.inverse = Model.of((change.u,), density, domain), {x: branch.inverse}
        self.work.domain = self.work.domain.with_ranges({change.u: branch.image})
        self.work.add_variables([change.u])
        self.work.state(Shown(change.u, g), g, "substitution")
        self.work.state(
            named("p" if "p" not in map(str, domain.ranges) else "q", density, [change.u]),
            density,
            "its density, for ",
            branch.image.shown(change.u),
        )
        self.work.audit(
            substitute(density, {change.u: g}) * branch.sign * derivative(g, x),
            model.density,
            "the substitution",
        )

    def _integral(self, body: Expr) -> Iterated:
        model, joint = self.model, len(self.model.variables) > 1

        def of(integrand: Expr, exists: bool = False) -> Iterated:
            f, compact = integrand * model.density, joint and not self.regular
            return iterated(f, list(model.variables), model.domain, exists=exists, compact=compact)

        found = of(body, exists=joint and self.regular)
        if found.envelope is not None:
            return found
        is_in_doubt = found.condition is None and found.needs_nothing
        needs_absolute = joint and found.condition == S.true and not model.domain.nonnegative(body)
        if not self.regular and (is_in_doubt or needs_absolute) and is_dominated(body, model):
            return replace(found, condition=S.true, doubt="")
        settled = self.regular or found.condition in (S.false, None)
        # Inner integrals may cancel, so E[m] exists only where E|m| does, which E[m²] implies.
        if (
            not joint
            or settled
            or model.domain.nonnegative(body)
            or of(body**2).condition == S.true
        ):
            return found
        absolute = of(build(sp.Abs, body))
        if absolute.condition == S.false:
            return absolute
        return replace(found, condition=absolute.condition, doubt=absolute.doubt)

    def _moment(self, monomial: Expr) -> Iterated:
        if monomial not in self.moments:
            self.moments[monomial] = self._integral(monomial)
        return self.moments[monomial]

    def _by_scores(self, monomial: Expr) -> Expr | None:
        model = self.model
        if self.equations is None:
            self.equations, inside = [], model.domain.inside(*model.variables)
            for body in mean_zero(self.original):
                parts = terms(substitute(body, self.inverse), model.variables, inside)
                if len(parts) <= 5:
                    known = {
                        m: self._moment(m).value if m != 1 else m
                        for m in parts
                        if m == 1
                        or (self._moment(m).closed and self._moment(m).condition == S.true)
                    }
                    self.equations.append(
                        {
                            **{m: c for m, c in parts.items() if m not in known},
                            S.One: sp.Add(*(parts[m] * v for m, v in known.items())),
                        }
                    )
        value = determined(self.equations, monomial, model)
        return None if value is None else tidy(value, model.domain)

    def _expectation(self, monomial: Expr) -> Expr:
        return self.model.expectation(spelt(powers(monomial, self.model.domain), self.model.domain))

    def __call__(self, body: Expr) -> Average:
        average = self._average(body)
        if self.regular:
            return average
        value = with_special_cases(average.value, self.work.domain)
        if value == average.value:
            return average
        return Average(value, [*average.chain, (value, (BY_LIMIT,))])

    def _average(self, body: Expr) -> Average:
        model, inside = self.model, self.model.domain.inside(*self.model.variables)
        moved = substitute(by_cases(body), self.inverse)
        parts = terms(moved, model.variables, inside)
        moments = {m: self._moment(m) for m in parts if m != 1}
        if not moments:
            value = tidy(parts.get(S.One, S.Zero), model.domain)
            return Average(
                value, [(value, phrase("it does not depend on ", list(self.original.variables)))]
            )
        if self._is_one_integral(parts, list(moments.values())):
            return self._whole(normal(moved, inside))
        known = {m: found.value for m, found in moments.items() if found.closed}
        for m in (m for m in moments if m not in known and size(m) < 8):
            if (
                not m.has(sp.Abs, sp.Max, sp.Min, sp.Piecewise)
                and (value := self._by_scores(m)) is not None
            ):
                known[m] = value
        doubts = [found.doubt for found in moments.values() if found.condition is None]
        self.doubt = self.doubt or next(iter(doubts), "")
        rest = sp.Add(*(parts[m] * m for m in moments if m not in known))
        if doubts and len(moments) - len(known) > 1:  # apart, they might diverge
            parts, known, rest = {}, {}, moved
        weights = {m: tidy(c, model.domain) for m, c in parts.items() if m == 1 or m in known}
        return self._by_linearity(moved, weights, known, tidy(rest, inside))

    def _is_one_integral(self, parts: dict[Expr, Expr], moments: list[Iterated]) -> bool:
        """Terms may diverge although their sum does not, and a lone term needs no table."""
        if len(parts) > 1:
            return any(found.condition not in (S.true, None) for found in moments)
        lone = moments[0].closed and not self.inverse and not self.regular
        return lone or bool(moments[0].condition != S.true)

    def _by_linearity(
        self, body: Expr, weights: dict[Expr, Expr], known: dict[Expr, Expr], rest: Expr
    ) -> Average:
        """E[Σ weight · monomial + rest], where `rest` has no closed form."""
        model, (x, *others), domain = self.model, self.model.variables, self.model.domain
        spread = [c * (self._expectation(m) if m != 1 else 1) for m, c in weights.items()]
        values = [c * known.get(m, S.One) for m, c in weights.items()]
        value, cited = tidy(sp.Add(*values), domain), self._cite(known)
        if rest != 0:
            outside, varying = split(rest, *model.variables)
            spread.append(outside * model.expectation(varying))
            value += outside * _as_integral(varying, model)
            cited = phrase([cited] * bool(cited) + ["no closed form found"])
        first: Expr = Series(*spread)
        if list(known) == [x] and rest == 0 and not self.inverse and not others and linear(body, x):
            first = body.xreplace({x: model.expectation(x)})  # in place, as the body was written
            values = [substitute(t, {x: known[x]}) for t in sp.Add.make_args(body)]
        reasons = ["linearity"] * (len(first.args) > 1) + [phrase("in ", x)] * bool(self.inverse)
        chain: list[tuple[Expr, Phrase]] = [(first, phrase(reasons))]
        between = [tidy(v, domain) for v in values if v != 0] if rest == 0 else []
        if len(between) > 1 and sp.Add(*between) != value and size(Series(*between)) < 90:
            return Average(value, [*chain, (Series(*between), cited), (value, ())])
        return Average(value, [*chain, (value, cited)])

    def _cite(self, closed: dict[Expr, Expr]) -> Phrase:
        """Write the moments that are new. A lone short one goes into the reason instead."""
        for monomial, value in closed.items():
            how = phrase(
                [in_words(stage.result.method) for stage in self.moments[monomial].stages][:1]
                if len(self.model.variables) == 1
                else "one variable at a time"
            )
            how = (
                how
                if self.moments[monomial].closed
                else ("the mass is 1, so its derivatives are 0",)
            )
            if len(closed) == 1 and how[:1] == ("sum over ",):
                self.work.audit(self._expectation(monomial), value)
                return (Statement.of(self._expectation(monomial), "=", value),)
            if monomial not in self.written:
                self.written.add(monomial)
                self.work.state(self._expectation(monomial), value, how)
        if len(closed) == 1:
            ((monomial, value),) = closed.items()
            return (
                (Statement.of(self._expectation(monomial), "=", value),)
                if size(value) < 10
                else ("the moment above",)
            )
        return ("the moments above",) if closed else ()

    def _whole(self, body: Expr) -> Average:
        """E[body] as a single integral, with the condition under which it exists."""
        found, model = self._integral(body), self.model
        if found.condition is None:
            self.doubt = found.doubt
        if found.condition == S.false:
            raise ImproperError(
                f"The expectation does not exist: its integral diverges {found.culprit()}."
            )
        if found.condition not in (S.true, None) and found.stages:
            self.work.add_variables(model.variables)
            if len(found.stages) > 1 or found.stages[0].result.argument:
                first = replace(
                    found.stages[0],
                    integrand=tidy(
                        found.stages[0].integrand, model.domain.inside(*model.variables)
                    ),
                )
                write_integral(
                    self.work,
                    replace(found, stages=(first, *found.stages[1:])),
                    values=len(found.stages) > 1,
                )
            self.work.require(simplest(found.condition, self.work.domain))
        if found.doubt and found.condition is not None:
            self.work.remark(
                "The condition ",
                found.condition,
                " is sufficient, and is not known to be necessary.",
            )
        chain: list[tuple[Expr, Phrase]] = []
        if self.inverse:
            chain.append(
                (model.expectation(tidy(body, model.domain)), phrase("in ", model.variables[0]))
            )
        elif (
            len(found.stages) == 1
            and not model.domain[model.variables[0]].atoms
            and not body.has(sp.Piecewise)
        ):
            chain.append(
                (model.total(tidy(body * model.density, model.domain.inside(*model.variables))), ())
            )
        how = (
            in_words(found.stages[0].result.method)
            if len(found.stages) == 1
            else ("one variable at a time" if found.stages else "no closed form found",)
        )
        if (
            is_open(found.value)
            and chain
            and not self.inverse
            and found.stages
            and not found.closed
        ):
            return Average(chain[0][0], [(chain[0][0], how)])
        return Average(found.value, [*chain, (found.value, how)])

    def write(self, left: Expr, average: Average) -> None:
        """Write an average's steps, from `left`: that of the last step, or a new left side."""
        for expression, reason, _ in average.links(left):
            last = self.work.lines[-1]
            self.work.state(
                left, expression, reason, continues=getattr(last, "expression", None) == left
            )
            left = expression
