"""The family that a prior is chosen from, and what each belief means in its parameters."""

from functools import cached_property, lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.derivatives import derivative, log_terms
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import preimages
from symprior.calculus.integrals.integration import integrate
from symprior.core.conventions import DECIMALS
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import substitute
from symprior.core.model import Factor, Model
from symprior.core.nodes import Statement
from symprior.core.ranges import Range
from symprior.core.steps import Work
from symprior.families.recognition import Member, recognise
from symprior.results.distribution import Distribution, tail
from symprior.verbs.common.arguments import Source, read
from symprior.verbs.common.averaging import average_over
from symprior.verbs.common.normalising import as_likelihood, normalise
from symprior.verbs.common.steps.averaging import write_average
from symprior.verbs.common.steps.decimals import rounded
from symprior.verbs.common.steps.densities import introduce_normalised, write_premise
from symprior.verbs.common.steps.page import introduce
from symprior.verbs.elicitation.beliefs import Belief

# Two members of one of these have distribution functions that cross at most once. Either the
# family has a location and a scale, on some axis, or the log-ratio of two densities has one turn.
_CROSSING_ONCE = {
    "Beta", "Gamma", "InverseGamma", "Normal", "LogNormal", "LogitNormal", "Cauchy", "Logistic",
    "Laplace", "Gumbel", "Weibull",
}  # fmt: skip


class Candidates:
    """What does not depend on the beliefs, kept for the next call with the same family."""

    def __init__(self, prior: Source, likelihood: Source | None) -> None:
        model, *data = read(prior, *[likelihood] * (likelihood is not None)).models
        (x, *others), self.parameters = model.variables, model.parameters
        if others or model.domain[x].integer or model.domain[x].atoms:
            raise NotationError(
                "A prior to be fitted must be a continuous density in one variable."
            )
        if not 1 <= len(self.parameters) <= 2 or any(
            model.domain[p].integer for p in self.parameters
        ):
            raise NotationError(
                f"The family has {len(self.parameters)} free parameters, and needs one or two "
                "continuous ones. Put numbers for the rest."
            )
        work = Work(model.domain, model.conventions)
        normalisation = normalise(model, work.assumptions)
        introduce_normalised(work, normalisation, "gh", given=())
        self.work = work.under(normalisation.assumptions)
        self.prior = normalisation.model
        self.member = recognise(
            self.prior.density, x, self.prior.domain, (model.family,), model.conventions
        )
        self.models = {x: self.prior}
        for other in data:
            if len(other.variables) > 1 or other.is_sample or set(other.parameters) != {x}:
                raise NotationError(
                    f"The likelihood must be of one observation, with {x} as its only symbol, as "
                    f"in 'y ~ Binomial(20, {x})'."
                )
            unit_mass = as_likelihood(other)
            average = average_over(
                unit_mass.model, self.prior, self.work.assumptions, model.conventions
            )
            introduce(self.work, other)
            write_premise(self.work, unit_mass)
            write_average(self.work, average)
            self.work = self.work.under(average.assumptions)
            self.predictive = average.law
            self.models[other.variables[0]] = self.predictive.model
        self.tails = lru_cache(lambda variable, upper: tail(self.models[variable], upper))
        self.summary = lru_cache(self._summary)

    @cached_property
    def locations(self) -> list[Symbol]:
        """The parameters that, moved together, move the density and leave its shape."""
        (x,), density = self.prior.variables, self.prior.density
        where = self.prior.domain[x]
        for chosen in (*([p] for p in self.parameters), self.parameters):
            moved = {s: s + 1 for s in (x, *chosen)}
            ends_move = all(substitute(e, moved) == e + 1 for e in (where.lower, where.upper))
            if ends_move and substitute(density, moved) == density:
                return chosen
        return []

    @cached_property
    def is_fixed_by_two_quantiles(self) -> bool:
        if self.member is None or self.member.name not in _CROSSING_ONCE:
            return False
        return len(self.parameters) == 2 and {*self.member.params.values()} == {*self.parameters}

    def at(self, values: dict[Symbol, Expr]) -> Distribution:
        return instance(self.prior, self.member, values)

    def _summary(self, kind: str, x: Symbol) -> tuple[Expr, Any, Expr]:
        """(the formula in the parameters, where it holds, the definition that it is checked by)."""
        model, domain = self.models[x], self.models[x].domain.inside(x)
        if kind == "mode":
            slope = tidy(
                sp.Add(*(derivative(t, x) for t in log_terms(model.density, domain))), domain
            )
            roots = [
                r
                for r in preimages(slope, x, S.Zero, domain) or []
                if not any(domain.truth(c) is False for c in domain[x].conditions(r))
            ]
            if len(roots) != 1 or domain[x].integer:
                raise UndecidedError(
                    f"No formula was found for the mode of {x}. State the median or the mean "
                    "instead."
                )
            mode = tidy(roots[0], domain)
            peaked = sp.And(
                *domain[x].conditions(mode), substitute(derivative(slope, x), {x: mode}) < 0
            )
            return mode, peaked, mode
        moments = [
            integrate(x**k * model.density, x, domain) for k in (1, 2)[: 1 if kind == "mean" else 2]
        ]
        if moments[-1].condition in (S.false, None):
            raise NotationError(
                f"The {kind} of {x} does not exist in this family. State quantiles instead."
            )
        value = moments[0].value if kind == "mean" else moments[1].value - moments[0].value ** 2
        definition = (
            model.expectation(x)
            if kind == "mean"
            else model.expectation(x**2) - model.expectation(x) ** 2
        )
        return (
            tidy(value, domain.assuming(moments[-1].condition)),
            moments[-1].condition,
            definition,
        )

    def formula(self, belief: Belief, complement: bool = False) -> tuple[Expr, Any]:
        """The quantity in the parameters, or 1 less it, and where that formula holds."""
        if complement not in belief.formulas:
            belief.formulas[complement] = self._formula(belief, complement)
        return belief.formulas[complement]

    def _formula(self, belief: Belief, complement: bool) -> tuple[Expr, Any]:
        x = belief.variable
        if belief.kind != "P":
            value, condition, _ = self.summary("var" if belief.kind == "sd" else belief.kind, x)
            return sp.sqrt(value) if belief.kind == "sd" else value, condition

        def beyond(end: Expr, upper: bool) -> Expr:
            if end.is_infinite:
                return S.One if (end is S.NegativeInfinity) == upper else S.Zero
            where = self.models[x].domain[x]
            if (
                where.integer
                and not where.lower.is_infinite
                and (not upper or where.upper.is_infinite)
            ):
                below = Range(where.lower, end, True).total(self.models[x].density, x)
                return 1 - below if upper else below
            value, t, _ = self.tails(x, upper)
            inside = substitute(value, {t: end})
            if not where.symbols:
                return inside
            return sp.Piecewise(
                (int(upper), end <= where.lower),
                (int(not upper), end >= where.upper),
                (inside, True),
            )

        if complement:
            return beyond(belief.lower, False) + beyond(belief.upper, True), S.true
        if belief.upper.is_infinite:
            return beyond(belief.lower, True), S.true
        return beyond(belief.upper, False) - beyond(belief.lower, False), S.true


def instance(model: Model, named: Member | None, values: dict[Symbol, Expr]) -> Distribution:
    (x,) = model.variables
    domain = Domain({x: model.domain[x].substitute(values)})
    if named:
        named = Member(
            named.name,
            {k: substitute(v, values) for k, v in named.params.items()},
            named.label.xreplace(
                {p: v if v.is_Rational else rounded(float(v), 7) for p, v in values.items()}
            ),
        )
    statements = (Statement.of(x, "~", named.label),) if named else ()
    density = substitute(model.density, values, small=6)
    factor = Factor((x,), density, statements, named.name if named else None)
    return Distribution(Model((factor,), domain, DECIMALS, normalised=True), S.true, named)
