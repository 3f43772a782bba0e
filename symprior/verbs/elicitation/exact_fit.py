"""The parameters of a family as formulas in the stated moments."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import simplest
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.solving import solutions
from symprior.core.errors import NotationError
from symprior.core.expressions import is_open, size, substitute, typed
from symprior.core.nodes import Shown, Statement, free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.steps import Link, Work
from symprior.core.symbols import fresh
from symprior.verbs.common.steps.decimals import state_number
from symprior.verbs.elicitation.beliefs import Belief, listed
from symprior.verbs.elicitation.candidates import Candidates
from symprior.verbs.elicitation.numerical_fit import fitted


def solved(family: Candidates, beliefs: list[Belief], work: Work) -> dict[Symbol, Expr] | None:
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
    truths = [substitute(test, stated) for test in valid]
    possible = [s for s, truth in zip(options, truths, strict=True) if truth != S.false]
    if len(possible) > 1 or (possible and S.true not in truths):
        return None  # the numerical search tells them apart
    if not possible:
        if fitted(family, beliefs).solutions:  # the formulas may divide by 0 at these values
            return None
        meaning = ", ".join(f"{m} is the {b.kind}" for m, b in zip(stated, beliefs, strict=True))
        bound = simplest(valid[0], domain) if len(options) == 1 else S.false
        broken = (
            f": it needs {typed(bound)}, where {meaning}" if bound not in (S.true, S.false) else ""
        )
        raise NotationError(f"No distribution of this family has {listed(beliefs)}{broken}.")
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
    found = {p: tidy(possible[0][p], domain) for p in family.parameters}
    total = tidy(sp.Add(*found.values()), domain)
    if len(found) > 1 and size(total) < min(map(size, found.values())):
        work.state(
            Shown(sp.Add(*found), sp.Add(*found.values())), total, "solving these", domain=pinned
        )
    values = {p: tidy(substitute(value, stated), domain) for p, value in found.items()}
    for p, value in found.items():
        cited = [Statement.of(m, "=", v) for m, v in stated.items() if m in free(value)]
        at_stated = work.under(work.assumptions.on(pinned))
        state_number(at_stated, Shown(p, value), Link(value), Link(values[p], cited))
    for equation in equations:
        work.audit(substitute(equation, {**values, **stated}) + 1, S.One, "the stated moment")
    return values
