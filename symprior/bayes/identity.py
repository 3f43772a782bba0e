"""Checks a user's own equation over its stated ranges."""

from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.bayes.verb import read, run
from symprior.calculus.derivatives import derivative
from symprior.calculus.integration import integrate
from symprior.calculus.simplify import is_zero
from symprior.calculus.tidy import tidy
from symprior.claims import difference, witness
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError
from symprior.core.expressions import build, is_open, public, subexpressions
from symprior.core.nodes import Label, Partial, Statement, free
from symprior.core.ranges import Range
from symprior.core.steps import Work, phrase
from symprior.derivation import Derivation
from symprior.notation.parser import parse
from symprior.precise.draws import Values, describe
from symprior.precise.point import Point


class _DivergenceError(Exception):
    def __init__(self, words: str, values: Values) -> None:
        self.words, self.values = words, values


def identity(
    equation: str, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """Whether "lhs = rhs; ranges" holds. If not, `.counterexample` has a point where it fails."""
    return run(lambda: _identity(equation), timeout, check)


def _identity(text: str) -> Derivation:
    trees = parse(text)
    if not trees or trees[0].value != ("=",):
        raise NotationError.at(
            text, 0, len(text), "Write the equation first, with one '=', and then the ranges."
        )
    reading = read(ranges=trees[1:])
    sides = [reading.formula(part) for part in trees[0].parts]
    work = Work(reading.domain)
    title = phrase("The identity ", Statement.of(sides[0], "=", sides[1]))
    if ranges := [
        reading.domain[x].shown(x) for x in reading.domain.ordered(free(sp.Tuple(*sides)))
    ]:
        work.remark("The ranges are ", ranges, ".")
    try:
        values = [_evaluated(side, work.domain, work, sp.Tuple(*sides)) for side in sides]
    except _DivergenceError as found:
        return _verdict(
            title, work, found.words, {x.name: public(v) for x, v in found.values.items()}
        )
    # Closed forms reach scales that quadrature cannot, and the check holds them to the sides.
    apart = difference(
        values[0], values[1], work.domain, words=("left side", "right side"), total=True
    )
    for side, value in zip(sides, values, strict=True):
        if (
            side != value
            and not is_open(value)
            and side.has(sp.Integral, sp.Sum, Partial)
            and not any(getattr(line, "left", None) == side for line in work.lines)
        ):
            work.state(side, value)
    if apart is not None:
        return _verdict(title, work, apart.message, apart.point)
    same = not is_open(values[0] - values[1]) and is_zero(values[0] - values[1], work.domain)
    stated = any(
        (getattr(line, "left", None), getattr(line, "expression", None)) == tuple(sides)
        for line in work.lines
    )
    if not stated:
        work.state(
            sides[0],
            sides[1],
            "the difference simplifies to 0" if same else "the sides agree at every point tried",
        )
    return _verdict(title, work, "", None)


def _verdict(title: Any, work: Work, words: str, point: dict[str, Any] | None) -> Derivation:
    work.remark("So the identity holds." if point is None else f"So the identity is false: {words}")
    return Derivation(
        title,
        work,
        S(point is None),
        Statement.of(Label.of("identity"), "⇔", Label.of(str(point is None).lower())),
        counterexample=point,
    )


def _evaluated(expr: Expr, domain: Domain, work: Work, whole: sp.Tuple) -> Expr:
    """The expression with each derivative, integral and sum carried out where that can be done."""
    if not expr.has(sp.Integral, sp.Sum, Partial):
        return expr
    if isinstance(expr, Partial):
        value = _evaluated(expr.args[0], domain, work, whole)
        for x in expr.args[1:]:
            value = derivative(value, x)
        return tidy(value, domain)
    if not isinstance(expr, sp.Integral | sp.Sum):
        return build(expr.func, *(_evaluated(a, domain, work, whole) for a in expr.args))
    *inner, (x, lower, upper) = expr.limits
    integer = isinstance(expr, sp.Sum)
    if integer and not all(e.is_infinite or domain.is_integer(e) for e in (lower, upper)):
        raise NotationError(
            "The limits of a sum must be whole numbers. Range their symbols like 'n in 1..oo'."
        )
    ordered = (
        lower == -sp.oo
        or upper == sp.oo
        or (
            not (lower.is_infinite or upper.is_infinite)
            and domain.nonnegative(upper - lower + int(integer))
        )
    )
    if not ordered or x in free(lower) | free(upper):
        return expr
    inside = domain.with_ranges({x: Range(lower, upper, integer)})
    body = _evaluated(
        expr.func(expr.function, *inner) if inner else expr.function, inside, work, whole
    )
    found = integrate(body, x, inside)
    converges = found.argument.condition if found.argument else S.true
    if converges != S.true and found.argument and free(converges) <= free(whole):
        values = witness(sp.to_nnf(~converges, simplify=False), whole, work.domain)
        # A sum whose terms alternate may converge although that of their sizes does not.
        alternating = [
            p.base
            for p in subexpressions(body, sp.Pow)
            if x in free(p.exp) and x not in free(p.base)
        ]
        if values is not None and not any(Point(values)(base) == -1 for base in alternating):
            raise _DivergenceError(
                f"the {'sum' if integer else 'integral'} over {x} diverges "
                f"{found.argument.culprit()}{',' * bool(values)}{describe(values)}.",
                values,
            )
    if not found.closed or found.condition != S.true:
        return expr.func(body, (x, lower, upper))
    value = tidy(found.value, domain)
    work.state(expr.func(body, (x, lower, upper)), value, found.how, domain=domain)
    return value
