"""Checks a user's own equation over its stated ranges.

It is false at a point where the sides differ, where only one has a value, where one is not real,
or where an integral or a sum diverges. A pole that both sides share is passed over, unless it lies
at a closed end of a range.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy as sp
from flint import fmpq
from sympy import Expr, S

from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import is_open, subexpressions, substitute
from symprior.core.nodes import Label, Partial, Statement, free
from symprior.core.ranges import Range
from symprior.core.steps import Phrase, Step, Work, phrase
from symprior.evaluation.points.draws import Values, describe
from symprior.evaluation.precise.point import Point
from symprior.notation.functions import BINDERS, function_name
from symprior.notation.models import Reading
from symprior.notation.parser import parse
from symprior.notation.trees import Tree
from symprior.results.claims.balls import UndefinedError
from symprior.results.claims.comparison import public_point
from symprior.results.claims.proof import doubts, proves_equal
from symprior.results.claims.search import (
    Counterexample,
    Search,
    Side,
    decimal,
    require_evidence,
    search,
)
from symprior.results.derivation import Derivation
from symprior.special.certified import NoValueError
from symprior.verbs.common.arguments import read
from symprior.verbs.common.running import run
from symprior.verbs.expectation.definitions import of_identity
from symprior.verbs.expectation.sides import Calculation, DivergenceError

_KINKED = (sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.Max, sp.Min, sp.Piecewise)


def identity(
    equation: str, *, timeout: float | None = limits.SECONDS, check: bool = True
) -> Derivation:
    """Whether "lhs = rhs; ranges" holds. If not, `.counterexample` has a point where it fails.

    `.quantities["proved"]` is True if it was proved. If it holds without that, then all that is
    known is that no counterexample was found.
    """
    return run(lambda: _identity(equation), timeout, check)


def _identity(text: str) -> Derivation:
    trees = parse(text)
    if not trees or trees[0].value != ("=",):
        raise NotationError.at(
            text, 0, len(text), "Write the equation first, with one '=', and then the ranges."
        )
    reading = read(ranges=trees[1:])
    formulas = [reading.formula(tree) for tree in trees[0].parts]
    return _judged(trees[0], formulas, reading).defined_by(of_identity, *formulas, reading.domain)


def _judged(typed: Tree, formulas: list[Expr], reading: Reading) -> Derivation:
    parts = [
        _cancelled(tree, formula, reading)
        for tree, formula in zip(typed.parts, formulas, strict=True)
    ]
    equation = sp.Tuple(*formulas, *parts[0], *parts[1])
    domain, work = reading.domain, Work(reading.domain, reading.conventions)
    title = phrase("The identity ", Statement.of(formulas[0], "=", formulas[1]))
    if ranges := [domain[x].shown(x) for x in domain.ordered(free(equation))]:
        work.remark("The ranges are ", ranges, ".")
    calculation, sides = Calculation(work, equation), []
    try:
        for formula, cancelled in zip(formulas, parts, strict=True):
            sides.append(calculation.side(formula, cancelled))
    except DivergenceError as error:
        return _divergent(title, work, error)
    # Closed forms reach scales that quadrature cannot, and the check holds them to the sides.
    found = search(sides[0], sides[1], domain, total=True, first=calculation.delicate)
    if found.counterexample:
        _audit_values(work, formulas, found.counterexample)
        words = found.counterexample.in_words("left side", "right side")
        return _refuted(title, work, words, found.counterexample.values)
    proved = found.is_exhaustive or _is_proved(sides, calculation)
    if not proved:
        require_evidence(found)
    if not proved and calculation.may_diverge and found.unsettled is not None:
        raise UndecidedError(
            f"A side could not be evaluated{describe(found.unsettled)}, and it may diverge there."
        )
    return _upheld(title, work, sides, found, proved)


def _cancelled(tree: Tree, formula: Expr, reading: Reading) -> tuple[Expr, ...]:
    """The parts that may be undefined and were lost in reading, as 1/x is in x/x."""
    found = []
    for part in _operations(tree):
        try:
            value = reading.formula(part)
        except NotationError:
            continue  # it has no meaning of its own, or its symbol has cancelled and has no range
        risks = subexpressions(value, sp.Pow, sp.Function)
        is_lost = not all(formula.has(risk) for risk in risks)
        if is_lost and not is_open(value) and not value.has(Partial):
            found.append(value)
    return tuple(dict.fromkeys(found))


def _operations(tree: Tree) -> Iterator[Tree]:
    """Divisions, powers and calls, outside integrals, sums, derivatives and cases."""
    if tree.kind == "call" and function_name(tree.value) in BINDERS:
        return
    if tree.kind in ("invert", "^", "call", "!"):
        yield tree
    for part in tree.parts:
        yield from _operations(part)


def _is_proved(sides: list[Side], calculation: Calculation) -> bool:
    """The sides are equal wherever both have values, and both have them but for shared poles."""
    domain = calculation.work.domain
    if calculation.may_diverge or any(function.has(*_KINKED) for function, _ in calculation.slopes):
        return False
    if not proves_equal(sides[0].value, sides[1].value, domain):
        return False
    left, right = (
        doubts(sp.Tuple(side.value, *side.parts, *(f for f, _ in side.slopes)), domain)
        for side in sides
    )
    if any(is_open(side.typed) for side in sides):  # a closed form may have poles of its own
        return not left and not right
    return left == right and all(isinstance(need, sp.Ne) for need in left)


def _upheld(
    title: Phrase, work: Work, sides: list[Side], found: Search, proved: bool
) -> Derivation:
    steps = [line for line in work.lines if isinstance(line, Step)]
    stated = [(step.left, step.expression) for step in steps if step.conditions == S.true]
    for side in sides:
        is_new = side.typed != side.value and all(step.left != side.typed for step in steps)
        if is_new and not side.value.has(sp.Integral, sp.Sum, Partial):
            work.state(side.typed, side.value)
            stated.append((side.typed, side.value))
    left, right = (side.typed for side in sides)
    if found.is_exhaustive:
        reason = "by exact arithmetic"
    elif proved:
        reason = "the difference simplifies to 0"
    else:
        reason = "the sides agree at every point tried"
    if (left, right) not in stated:
        work.state(left, right, reason)
    if found.shared_pole is not None:
        work.remark(f"Neither side is defined{describe(found.shared_pole)}, which is passed over.")
    if proved:
        work.remark("So the identity holds: it is proved.")
        return _verdict(title, work, "true (proved)", proved=True)
    evidence = f" at {found.agreed} points" if found.agreed > 1 else ""
    if found.digits is not None:
        evidence += f", with integrals and sums taken to {found.digits} digits"
    work.remark(f"The identity is not proved, but no counterexample was found{evidence}.")
    return _verdict(title, work, "true (not proved: no counterexample found)")


def _divergent(title: Phrase, work: Work, error: DivergenceError) -> Derivation:
    values, total = error.values, error.total
    x = total.limits[0][0]
    domain, argument = _at(values, error.domain), error.argument
    approaches = tuple(dict.fromkeys(row.approach for row in argument.rows))
    work.audit(total, S.false, relation="⇔", domain=domain, approaches=approaches)
    kind = "sum" if isinstance(total, sp.Sum) else "integral"
    place = f",{describe(values)}" if values else ""
    words = f"the {kind} over {x} diverges {argument.culprit()}{place}."
    return _refuted(title, work, words, values)


def _at(values: Values, domain: Domain) -> Domain:
    """The domain with these symbols held to their values."""
    points = {x: Range.point(value, domain[x].integer) for x, value in values.items()}
    return replace(domain, ranges={**domain.ranges, **points}, facts=())


def _audit_values(work: Work, formulas: list[Expr], seen: Counterexample) -> None:
    """Have the check confirm each side's value, or that of the part which leaves it with none."""
    for formula, value in zip(formulas, (seen.left, seen.right), strict=True):
        if isinstance(value, UndefinedError):
            formula, value = value.culprit, value.value
        if not formula.has(Partial):
            formula = substitute(formula, seen.values)  # exactly, as it may lie on a jump
        try:
            Point(seen.values, 8)(formula)
        except NoValueError:
            continue  # beyond mpmath's reach
        domain = _at(seen.values, work.domain)
        if isinstance(value, fmpq) and value.height_bits() < 100:
            work.audit(formula, sp.Rational(int(value.p), int(value.q)), domain=domain)
        else:
            work.audit(formula, sp.Float(decimal(value, 6), 6), relation="≈", domain=domain)


def _refuted(title: Phrase, work: Work, words: str, values: Values) -> Derivation:
    work.remark(f"So the identity is false: {words}")
    return _verdict(title, work, "false", counterexample=public_point(values))


def _verdict(
    title: Phrase,
    work: Work,
    words: str,
    proved: bool = False,
    counterexample: dict[str, Any] | None = None,
) -> Derivation:
    return Derivation(
        title,
        work,
        S(counterexample is None),
        Statement.of(Label.of("identity"), "⇔", Label.of(words)),
        extras={"proved": proved},
        counterexample=counterexample,
    )
