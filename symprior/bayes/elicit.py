"""A prior fitted to stated beliefs."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, S, Symbol

from symprior.bayes.beliefs import Belief, as_float, read_beliefs
from symprior.bayes.candidates import Candidates
from symprior.bayes.definitions.expectations import of_fitted_prior
from symprior.bayes.matching import fitted_values
from symprior.bayes.verb import Source, approximate, rounded, run
from symprior.calculus.conditions import simplest
from symprior.calculus.solving import solutions
from symprior.calculus.tidy import tidy
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.expressions import is_open, size, substitute, typed
from symprior.core.model import Model
from symprior.core.nodes import Expectation, Label, Shown, Statement, free, fresh
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.steps import Work, phrase
from symprior.derivation import Derivation
from symprior.distribution import Distribution
from symprior.plots import Curve, draw
from symprior.precise.point import Point
from symprior.recognition import Named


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
        _prepared if isinstance(prior, str) and isinstance(likelihood, str | None) else Candidates
    )
    return run(lambda: _elicit(prepare(prior, likelihood), beliefs), timeout, check)


_prepared = lru_cache(maxsize=64)(Candidates)


def _elicit(family: Candidates, text: str) -> Derivation:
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
            f"The family has {len(parameters)} free parameters, so it needs as many different "
            f"beliefs, not {len(beliefs)}."
        )
    surplus = len(beliefs) > len(parameters)
    values = (
        None if surplus or any(b.kind == "P" for b in beliefs) else _solved(family, beliefs, work)
    )
    solved = values is not None
    if values is None:
        values, miss = fitted_values(family, beliefs)
        if (not surplus and miss > 1e-9) or not np.isfinite(miss):
            raise NotationError(
                "No distribution of this family was found to meet "
                f"{' and '.join(map(str, beliefs))}. Change a belief, or the family."
            )
        surplus = surplus and miss > 1e-9
        for k, (p, value) in enumerate(values.items()):
            work.state(
                Shown(p, value),
                rounded(as_float(value), 7),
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
            Range(ends[0], ends[1], False, True, True).shown(y),
            " as the central 90% interval.",
        )
    marks = [
        (as_float(end), str(b.tree).replace("$", ""))
        for b in beliefs
        if b.variable == x and b.kind not in ("sd", "var")
        for end in (
            [b.value] if b.kind != "P" else [e for e in (b.lower, b.upper) if not e.is_infinite]
        )
    ]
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
    ).defined_by(of_fitted_prior, beliefs, surplus)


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
            named.name if named else None,
        ),
        S.true,
        named,
    )


def _solved(family: Candidates, beliefs: list[Belief], work: Work) -> dict[Symbol, Expr] | None:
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


def _report(
    family: Candidates, belief: Belief, values: dict[Symbol, Expr], work: Work, surplus: bool
) -> float:
    """The fitted value beside the stated one. The check finds a probability again by quadrature."""
    domain = work.domain.with_ranges({p: Range.point(value) for p, value in values.items()})
    x, value = belief.variable, belief.number
    if surplus:
        value = float(Point(values, 12)(family.formula(belief)[0]))
    if belief.kind == "P":
        model, where = family.models[x], domain[x]
        lower = where.lower if belief.lower.is_infinite else belief.lower + int(where.integer)
        part = Range(
            lower, where.upper if belief.upper.is_infinite else belief.upper, where.integer
        )
        definition = Expectation(S.One, model.density, part.limit(x))
        if not surplus and belief.is_likely:
            rest = family.formula(belief, complement=True)[0]
            work.audit(rest, 1 - belief.value, "the smaller tail", digits=10, domain=domain)
    else:
        definition = family.formula(belief)[0]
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


def _clash(family: Candidates, beliefs: list[Belief], work: Work) -> None:
    """Show what the first beliefs alone imply for the others."""
    count = len(family.parameters)
    values, miss = fitted_values(family, beliefs[:count])
    if miss < 1e-9:
        work.remark(
            "No member of the family meets all the beliefs. The first ",
            ("one", "two")[count - 1],
            " alone would give ",
            [Statement.of(p, "≈", rounded(float(v), 4)) for p, v in values.items()],
            ", and then:",
        )
        for belief in beliefs[count:]:
            _report(family, belief, values, work, surplus=True)
