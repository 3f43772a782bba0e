"""A prior fitted to stated beliefs."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from scipy.special import ndtri
from sympy import Expr, S, Symbol

from symprior.bayes.beliefs import Belief, read_beliefs
from symprior.bayes.data import exact
from symprior.bayes.mass import as_likelihood, normalised
from symprior.bayes.predictive import average_over
from symprior.bayes.verb import Source, approximate, introduce, read, rounded, run
from symprior.calculus.conditions import simplest
from symprior.calculus.derivatives import derivative, log_terms
from symprior.calculus.integration import integrate
from symprior.calculus.solving import preimages, solutions
from symprior.calculus.tidy import tidy
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import is_open, size, subexpressions, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Expectation, Label, Shown, Statement, free, fresh
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.steps import Work, phrase
from symprior.derivation import Derivation
from symprior.distribution import Distribution, tail
from symprior.numeric.fitting import fit, polish
from symprior.numeric.floats import UNIT, Floats, Value
from symprior.numeric.quantiles import unfolded
from symprior.plots import Curve, draw
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError
from symprior.recognition import Named, recognise


def elicit(
    prior: Source,
    beliefs: str,
    *,
    likelihood: Source | None = None,
    timeout: float | None = limits.SECONDS,
    check: bool = True,
) -> Derivation:
    """The member of a family that meets the beliefs, or comes closest.

    With a likelihood, beliefs may be about the data, and the result shows what the prior predicts.
    """
    prepare = (
        _prepared if isinstance(prior, str) and isinstance(likelihood, str | None) else _Family
    )
    return run(lambda: _elicit(prepare(prior, likelihood), beliefs), timeout, check)


class _Family:
    """What does not depend on the beliefs, kept for the next call with the same family."""

    def __init__(self, prior: Source, likelihood: Source | None) -> None:
        model, *data = read(prior, *[likelihood] * (likelihood is not None)).models  # type: ignore[arg-type,list-item]
        (x, *others), self.parameters = model.variables, model.parameters
        if others or model.domain[x].integer or model.domain[x].atoms:
            raise NotationError(
                "A prior to be fitted must be a continuous density in one variable."
            )
        if not 1 <= len(self.parameters) <= 2 or any(
            model.domain[p].integer for p in self.parameters
        ):
            raise NotationError(
                f"The family has {len(self.parameters)} free parameters, and needs one or two continuous ones. Put numbers for the rest."
            )
        self.work = Work(model.domain)
        introduce(model, self.work, "gh", given=())
        self.prior = normalised(model, self.work, "g")
        self.named = recognise(self.prior.density, x, self.prior.domain, (model.family,))
        self.models = {x: self.prior}
        for other in data:
            if len(other.variables) > 1 or other.is_sample or set(other.parameters) != {x}:
                raise NotationError(
                    f"The likelihood must be of one observation, with {x} as its only symbol, as in 'y ~ Binomial(20, {x})'."
                )
            introduce(other, self.work)
            self.predictive = average_over(as_likelihood(other), self.prior, self.work, [])[0]
            self.models[other.variables[0]] = self.predictive.model
        self.tails = lru_cache(lambda variable, upper: tail(self.models[variable], upper))
        self.summary = lru_cache(self._summary)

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
                    f"No formula was found for the mode of {x}. State the median or the mean instead."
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

    def sides(self, belief: Belief) -> tuple[Expr, Expr, Any]:
        """The quantity, 1 less it if it is a probability, and where the formulas hold."""
        if belief.formulas is None:
            belief.formulas = self._sides(belief)
        return belief.formulas

    def _sides(self, belief: Belief) -> tuple[Expr, Expr, Any]:
        x = belief.variable
        if belief.kind != "P":
            value, condition, _ = self.summary("var" if belief.kind == "sd" else belief.kind, x)
            return sp.sqrt(value) if belief.kind == "sd" else value, S.One, condition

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
            return substitute(value, {t: end})

        inside = (
            beyond(belief.lower, True)
            if belief.upper.is_infinite
            else beyond(belief.upper, False) - beyond(belief.lower, False)
        )
        return inside, beyond(belief.lower, False) + beyond(belief.upper, True), S.true


_prepared = lru_cache(maxsize=64)(_Family)


def _elicit(family: _Family, text: str) -> Derivation:
    prior, parameters = family.prior, family.parameters
    (x,) = prior.variables
    work = replace(family.work, lines=list(family.work.lines), audits=list(family.work.audits))
    work.domain = (
        replace(work.domain, decimals=True)
        if isinstance(text, str) and ("." in text or "%" in text)
        else work.domain
    )
    beliefs = read_beliefs(text, list(family.models), work.domain)
    if len(beliefs) < len(parameters):
        raise NotationError(
            f"The family has {len(parameters)} free parameters, so it needs as many different beliefs, not {len(beliefs)}."
        )
    surplus = len(beliefs) > len(parameters)
    values = (
        None if surplus or any(b.kind == "P" for b in beliefs) else _solved(family, beliefs, work)
    )
    solved = values is not None
    if values is None:
        values, miss = _fitted(family, beliefs)
        if (not surplus and miss > 1e-9) or not np.isfinite(miss):
            raise NotationError(
                f"No distribution of this family was found to meet {' and '.join(map(str, beliefs))}. Change a belief, or the family."
            )
        surplus = surplus and miss > 1e-9
        for k, (p, value) in enumerate(values.items()):
            work.state(
                Shown(p, value),
                rounded(float(value), 7),
                ("the best compromise" if surplus else "solved numerically") * (k == 0),
                relation="≈",
            )
    fitted = {str(b.tree): _report(family, b, values, work, surplus) for b in beliefs if not solved}
    if surplus:
        _clash(family, beliefs, work)
    law = _instance(prior, family.named, values)
    statement = (
        Statement.of(x, "~", law.named.label)
        if law.named
        else Statement.of(Label.of("g", [x]), "=", law.model.density)
    )
    extras: dict[str, Any] = {**{p.name: v for p, v in values.items()}, "fitted": fitted}
    work.remark("So ", statement, ".")
    if len(family.models) > 1:
        extras["predictive"] = predicted = _instance(
            family.predictive.model, family.predictive.named, values
        )
        (y,), ends = (
            predicted.model.variables,
            [rounded(float(e), 4) if e % 1 else sp.Integer(e) for e in predicted.interval(0.9)],
        )
        named = (
            phrase(Statement.of(y, "~", predicted.named.label), ", with ")
            if predicted.named
            else ()
        )
        work.remark(
            "It predicts ",
            named,
            Range(*ends, False, True, True).shown(y),
            " as the central 90% interval.",
        )
    marks = [(float(end), str(b.tree).replace("$", "")) for b in beliefs if b.variable == x and b.kind not in ("sd", "var")
             for end in ([b.value] if b.kind != "P" else [e for e in (b.lower, b.upper) if not e.is_infinite])]  # fmt: skip
    work.domain = work.domain.with_ranges({x: law.model.domain[x]})
    return Derivation(
        phrase("A prior for ", x, " from stated beliefs"),
        work,
        law.model.density,
        statement,
        (x,),
        law,
        extras,
        lambda ax: draw([Curve(law)], ax, marks),
    )


def _instance(model: Model, named: Named | None, values: dict[Symbol, Expr]) -> Distribution:
    (x,) = model.variables
    domain = Domain({x: model.domain[x].substitute(values)}, decimals=True)
    if named:
        named = Named(
            named.name,
            {k: substitute(v, values) for k, v in named.params.items()},
            named.label.xreplace(
                {p: v if v.is_Rational else rounded(float(v), 7) for p, v in values.items()}
            ),
        )
    statements = (Statement.of(x, "~", named.label),) if named else ()
    return Distribution(
        Model(
            (x,),
            substitute(model.density, values, small=6),
            domain,
            statements,
            True,
            named and named.name,
        ),
        S.true,
        named,
    )


def _solved(family: _Family, beliefs: list[Belief], work: Work) -> dict[Symbol, Expr] | None:
    """Solve for the parameters in terms of the stated moments, if that can be done."""
    domain, stated, equations, needs = work.domain, {}, [], []
    for belief in beliefs:
        formula, condition, _ = family.summary(
            "var" if belief.kind == "sd" else belief.kind, belief.variable
        )
        where = (
            POSITIVE_REALS
            if belief.kind in ("sd", "var")
            else replace(domain[belief.variable].interior, integer=False)
        )
        m = fresh({"sd": "s", "var": "v", "mode": "cM"}.get(belief.kind, "mM"), domain.ranges)
        domain, stated[m] = (
            domain.with_ranges({m: Range() if where.symbols else where}),
            belief.value,
        )
        equations.append(formula - (m**2 if belief.kind == "sd" else m))
        needs.append(condition)
    options = (
        []
        if is_open(sp.Tuple(*equations))
        else [
            s for s in solutions(equations, family.parameters, domain) if len(s) == len(equations)
        ]
    )
    if not options or any(v.has(sp.I) for s in options for v in s.values()):
        return None
    valid = [
        sp.And(
            *(substitute(c, s) for c in (*needs, *(c for p in s for c in domain[p].conditions(p))))
        )
        for s in options
    ]
    found = next(
        (s for s, test in zip(options, valid, strict=True) if substitute(test, stated) == S.true),
        None,
    )
    if found is None:
        meaning = ", ".join(f"{m} is the {b.kind}" for m, b in zip(stated, beliefs, strict=True))
        bound = simplest(valid[0], domain) if len(options) == 1 else S.false
        broken = (
            f": it needs {typed(bound)}, where {meaning}" if bound not in (S.true, S.false) else ""
        )
        raise NotationError(
            f"No distribution of this family has {' and '.join(map(str, beliefs))}{broken}."
        )
    for m, belief in zip(stated, beliefs, strict=True):
        formula, condition, definition = family.summary(
            "var" if belief.kind == "sd" else belief.kind, belief.variable
        )
        words = "the variance" if belief.kind in ("sd", "var") else f"the {belief.kind}"
        work.state(
            Shown(m**2 if belief.kind == "sd" else m, definition),
            formula,
            words,
            domain=work.domain.assuming(condition),
            conditions=condition,
        )
    pinned = domain.with_ranges({m: Range.point(value) for m, value in stated.items()})
    found = {p: tidy(found[p], domain) for p in family.parameters}
    total = tidy(sp.Add(*found.values()), domain)
    if len(found) > 1 and size(total) < min(map(size, found.values())):
        work.state(
            Shown(sp.Add(*found), sp.Add(*found.values())), total, "solving these", domain=pinned
        )
    values = {p: tidy(substitute(value, stated), domain) for p, value in found.items()}
    for p, value in found.items():
        work.state(Shown(p, value), value, domain=pinned)
        work.then(
            values[p], [Statement.of(m, "=", v) for m, v in stated.items() if m in free(value)]
        )
        approximate(work, values[p])
    for equation in equations:
        work.audit(substitute(equation, {**values, **stated}) + 1, S.One, "the stated moment")
    return values


def _vectorised(expr: Any, parameters: list[Symbol]) -> Callable[[Floats, list[Any]], Any]:
    """Quick floats, with no bound on their error: the fit is verified afterwards."""
    sums = {
        s: sp.Dummy()
        for s in subexpressions(expr, sp.Sum)
        if (s.limits[0][2] - s.limits[0][1]).is_Integer
    }
    outer = expr.xreplace(sums) if sums else expr
    slow, numbers = (
        is_open(outer),
        {r: Value(np.float64(r.p / r.q), 0.0) for r in subexpressions(expr, sp.Rational)},
    )

    def at(floats: Floats, columns: list[Any]) -> Any:
        floats.values |= numbers
        if slow:
            return np.array(
                [
                    _slowly(expr, dict(zip(parameters, map(float, row), strict=True)))
                    for row in zip(*columns, strict=True)
                ]
            )
        for total, dummy in sums.items():
            k, first, last = total.limits[0]
            inputs = {
                k: np.arange(int(first), int(last) + 1.0)[:, None],
                **dict(zip(parameters, columns, strict=True)),
            }
            floats.values[dummy] = Value(
                Floats(inputs, floats.constants).value(total.function).value.sum(axis=0), 0.0
            )
        return floats.value(outer).value

    return at


def _slowly(expr: Expr, values: dict[Symbol, float]) -> float:
    try:
        return float(Point(values, 13)(expr))
    except NoValueError:
        return np.nan


def _fitted(family: _Family, beliefs: list[Belief]) -> tuple[dict[Symbol, Expr], float]:
    """Least squares: probabilities on the probit scale, and other beliefs by their relative miss."""
    parameters, domain, constants = family.parameters, family.prior.domain, {}  # type: ignore[var-annotated]
    sides = [family.sides(b) for b in beliefs]
    # The smaller side of a probability keeps its digits.
    flipped = [b.kind == "P" and float(b.value) > 0.5 for b in beliefs]
    functions = [
        _vectorised(side[flip], parameters) for side, flip in zip(sides, flipped, strict=True)
    ]
    targets = [
        float(1 - b.value if flip else b.value) for b, flip in zip(beliefs, flipped, strict=True)
    ]
    numbers = [
        float(v)
        for b in beliefs
        for v in ([b.value] if b.kind != "P" else (b.lower, b.upper))
        if not v.is_infinite
    ]
    spread = float(np.ptp(numbers)) or abs(numbers[0]) or 1.0
    spread = next(
        (
            float(b.value) ** (1 if b.kind == "sd" else 0.5)
            for b in beliefs
            if b.kind in ("sd", "var")
        ),
        spread,
    )
    units = [
        spread if domain[p].is_line and domain[family.prior.variables[0]].is_line else 1.0
        for p in parameters
    ]

    fixed_ends = {
        e: float(e) for p in parameters for e in (domain[p].lower, domain[p].upper) if not free(e)
    }

    def columns(points: Any) -> list[Any]:
        found: dict[Symbol, Any] = {}
        for p, unit, t in zip(parameters, units, points.T, strict=True):
            lower, upper = (
                fixed_ends[e] if e in fixed_ends else Floats(found, constants).value(e).value
                for e in (domain[p].lower, domain[p].upper)
            )
            found[p] = (
                unit * t
                if domain[p].is_line
                else lower + np.exp(t)
                if domain[p].upper is sp.oo
                else unfolded(t, (lower, upper))
            )
        return list(found.values())

    def residuals(points: Any) -> Any:
        values = columns(points)
        floats, rows = (
            Floats(dict(zip(parameters, values, strict=True)), constants),
            np.empty((len(points), len(beliefs))),
        )
        for k, (belief, function, target, side) in enumerate(
            zip(beliefs, functions, targets, sides, strict=True)
        ):
            value = function(floats, values)
            miss = (
                ndtri(value) - ndtri(target)
                if belief.kind == "P"
                else np.log(value / target)
                if belief.kind in ("sd", "var")
                else (value - target) / spread
            )
            rows[:, k] = (
                miss if side[2] is S.true else np.where(floats.holds(side[2])[0], miss, np.nan)
            )
        return rows

    sizes = {
        abs(v) ** k
        for v in (*numbers, spread, *(1 - v for v in numbers if 0.9 < v < 1))
        if v
        for k in (1, -1)
    }
    few = any(s[0].has(sp.Integral) for s in sides)
    guesses = []
    for p, unit in zip(parameters, units, strict=True):
        where = domain[p]
        if where.is_line:
            guesses.append(
                sorted(
                    {
                        0.0,
                        *(v / unit for v in (*numbers, min(numbers) - spread)),
                        *(np.log(v) for v in numbers if v > 0 and unit == 1),
                    }
                )
            )
        else:
            tries = {
                0.3,
                1.5,
                6.0,
                *sizes,
                *(
                    ()
                    if few
                    else (
                        spread**2,
                        spread**-2,
                        0.03,
                        40.0,
                        min(np.abs(numbers)) / 2 or 1,
                        3 * spread,
                    )
                ),
            }
            guesses.append(
                sorted(
                    {-2.0, 0.0, 2.0}
                    if not where.upper.is_infinite and not where.lower.is_infinite
                    else {float(np.log(v)) for v in tries}
                )
            )
    point, miss = fit(residuals, guesses, exact=len(beliefs) == len(parameters))
    found = [float(column[0]) for column in columns(point[None])]
    values = {
        p: _tidied(v * (abs(v) > 1e-14 * unit or not domain[p].is_line))
        for p, v, unit in zip(parameters, found, units, strict=True)
    }
    if len(beliefs) > len(parameters) or not miss < 1e-3:
        return values, miss
    formulas = [side[flip] for side, flip in zip(sides, flipped, strict=True)]
    floats = Floats(dict(zip(parameters, map(np.float64, found), strict=True)), constants)
    with np.errstate(all="ignore"):
        if miss < 1e-12 and all(
            is_open(f) or floats.value(f).error * UNIT < 1e-11 * abs(t)
            for f, t in zip(formulas, targets, strict=True)
        ):
            return values, miss
    wanted = [1 - b.value if flip else b.value for b, flip in zip(beliefs, flipped, strict=True)]
    return polish([(f - t) / (t or 1) for f, t in zip(formulas, wanted, strict=True)], values)


def _tidied(value: float) -> Expr:
    """A value that is round to within the solver's error is meant to be round."""
    short = float(f"{value:.8g}")
    return (
        exact(short if abs(short - value) <= 4e-15 * abs(value) else value)
        if np.isfinite(value)
        else S.Zero
    )


def _report(
    family: _Family, belief: Belief, values: dict[Symbol, Expr], work: Work, surplus: bool
) -> float:
    """The fitted value beside the stated one. The check finds a probability again by quadrature."""
    domain = work.domain.with_ranges({p: Range.point(value) for p, value in values.items()})
    x, (formula, rest, _) = belief.variable, family.sides(belief)
    definition, value = formula, float(Point(values, 12)(formula) if surplus else belief.value)
    if belief.kind == "P":
        model, where = family.models[x], domain[x]
        lower = where.lower if belief.lower.is_infinite else belief.lower + int(where.integer)
        part = Range(
            lower, where.upper if belief.upper.is_infinite else belief.upper, where.integer
        )
        definition = Expectation(S.One, model.density, part.limit(x))
        if not surplus and value > 0.5:
            work.audit(rest, 1 - belief.value, "the smaller tail", digits=10, domain=domain)
    if surplus:
        work.state(
            Shown(belief.label, definition),
            rounded(value, 4),
            "stated: ",
            belief.value,
            relation="≈",
            domain=domain,
        )
    else:
        work.state(
            Shown(belief.label, definition), belief.value, "as stated", digits=10, domain=domain
        )
    return value


def _clash(family: _Family, beliefs: list[Belief], work: Work) -> None:
    """Show what the first beliefs alone imply for the others."""
    count = len(family.parameters)
    values, miss = _fitted(family, beliefs[:count])
    if miss < 1e-9:
        work.remark("No member of the family meets all the beliefs. The first ", ("one", "two")[count - 1], " alone would give ",
                    [Statement.of(p, "≈", rounded(float(v), 4)) for p, v in values.items()], ", and then:")  # fmt: skip
        for belief in beliefs[count:]:
            _report(family, belief, values, work, surplus=True)
