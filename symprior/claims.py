"""Holds someone's formula, matrix, family, condition or number against a derived one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any, Literal

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.conditions import simplest
from symprior.calculus.simplify import simplified
from symprior.calculus.tidy import tidy
from symprior.checking.steps import agreement, depth
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import (
    alternatives,
    is_open,
    public,
    subexpressions,
    substitute,
    typed,
)
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.notation.formulas import Scope
from symprior.notation.laws import read_law
from symprior.notation.parser import Tree, parse
from symprior.precise.draws import Values, describe, draws
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError


@dataclass(frozen=True)
class Comparison:
    """True if the claim holds: it is equal or, for a prior or a kernel, proportional."""

    verdict: Literal["equal", "proportional", "different"]
    holds: bool
    message: str
    factor: Expr | None = None  # claim / result
    point: dict[str, Any] | None = None
    derived: Any = None
    claimed: Any = None
    entry: tuple[int, int] | None = None  # row and column, from 1

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return f"{self.verdict}: {self.message}"

    __repr__ = __str__


EQUAL = Comparison("equal", True, "the claim agrees with the result.")


def probes(expr: sp.Basic, domain: Domain, conditions: Any, count: int) -> Iterator[Values]:
    """Points at many scales, and on each side of every kink or change of formula."""
    yield from islice(draws(domain, expr, conditions, wide=True), count)
    switches = [node.args[0] for node in subexpressions(expr, sp.Abs, sp.sign)]
    switches += [
        node.args[0] - node.args[1] for node in subexpressions(expr, sp.Rel, sp.Max, sp.Min)
    ]
    for switch in (s for s in switches[:8] if free(s) <= free(expr)):
        for side in (switch > 0, switch < 0, sp.Eq(switch, 0)):
            if not isinstance(side, sp.Eq) or domain.is_integer(switch):
                yield from islice(draws(domain.assuming(side), expr, conditions & side), 2)


def difference(
    derived: Expr,
    claimed: Expr,
    domain: Domain,
    conditions: Any = S.true,
    words: tuple[str, str] = ("result", "claim"),
    total: bool = False,
) -> Comparison | None:
    """A point where two formulas differ, if any. If `total`, the first must be real too."""
    both, tried = sp.Tuple(derived, claimed), 0
    nesting = depth(both)
    digits = (60, 20, 6)[min(nesting, 2)]
    for values in probes(both, domain, conditions, (60, 12, 2)[min(nesting, 2)]):
        for extra in (2, 4 if nesting > 1 else 20):  # look closer before calling them different
            left, right = (_value(e, Point(values, digits + extra)) for e in both)
            if (
                isinstance(left, str)
                or isinstance(right, str)
                or agreement(left, right) >= digits - 2
            ):
                break
        if "unknown" in (left, right) or (isinstance(left, str) and not total):
            continue
        tried += 1
        unreal = isinstance(left, str) or isinstance(right, str)
        if unreal or agreement(left, right) < digits - 2:
            places = 6 if unreal else max(6, int(agreement(left, right)) + 3)
            shown = [v if isinstance(v, str) else v.context.nstr(v, places) for v in (left, right)]
            message = (
                f"the {words[0]} is {shown[0]} and the {words[1]} is {shown[1]}{describe(values)}."
            )
            first, second = (None if isinstance(v, str) else float(v) for v in (left, right))
            return Comparison("different", False, message, None, _public(values), first, second)
    if not tried:
        raise UndecidedError(
            "The two sides could not be evaluated at any point, so they were not compared."
        )
    return None


def _value(expr: Expr, point: Point) -> Any:
    try:
        return point(expr)
    except NoValueError as error:
        return "not a real number" if "real" in str(error) else "unknown"


def _public(values: Values) -> dict[str, Any]:
    return {x.name: public(v) if isinstance(v, sp.Basic) else v for x, v in values.items()}


def compare(
    value: Any, claim: Any, domain: Domain, conditions: Any, density: Model | None
) -> Comparison:
    text = _as_text(claim)
    trees = parse(text)
    if len(trees) != 1:
        raise NotationError.at(
            text, 0, len(text), "A claim is one formula, matrix, family, condition or number."
        )
    tree = trees[0]
    scope = Scope({s.name for s in domain.ranges})

    def ranged(expr: Any) -> Any:
        scope.require_ranges(free(expr), domain.ranges)
        return expr

    if isinstance(value, sp.MatrixBase):
        rows = (tree.as_call().parts[0] if tree.as_call() else tree).parts  # type: ignore[union-attr]
        if (
            tuple(len(row.parts) * (row.kind == "group") for row in rows)
            != (value.cols,) * value.rows
        ):
            raise tree.error(
                f"The result is a {value.rows} by {value.cols} matrix. Write the claim as [[a, "
                "b], [c, d]]."
            )
        for j, k in ((j, k) for j in range(value.rows) for k in range(value.cols)):
            found = _formulas(
                value[j, k],
                rows[j].parts[k],
                ranged(scope.formula(rows[j].parts[k])),
                domain,
                conditions,
                (),
            )
            if found.verdict != "equal":
                return replace(
                    found,
                    verdict="different",
                    message=f"in row {j + 1}, column {k + 1}, {found.message}",
                    entry=(j + 1, k + 1),
                )
        return EQUAL
    if not isinstance(value, Expr):
        return _conditions(value, ranged(scope.condition(tree)), domain)
    if density:
        tree = tree.parts[1] if tree.kind == "~" else tree
        if law := read_law(tree, list(density.variables), scope):
            if any(not _same_range(law.supports[x], domain[x], domain) for x in law.supports):
                return Comparison(
                    "different", False, "the claimed family has another support than the result."
                )
            return _formulas(
                value, tree, ranged(law.density(domain)), domain, conditions, density.variables
            )
    return _formulas(
        value,
        tree,
        ranged(scope.formula(tree)),
        domain,
        conditions,
        density.variables if density else (),
    )


def _same_range(a: Any, b: Any, domain: Domain) -> bool:
    ends = [(a.lower, b.lower), (a.upper, b.upper)]
    return a.integer == b.integer and all(
        p == q or not (p.is_infinite or q.is_infinite or difference(p, q, domain) is not None)
        for p, q in ends
    )


def _as_text(claim: Any) -> str:
    if isinstance(claim, sp.MatrixBase) or hasattr(claim, "tolist"):
        claim = claim.tolist()
    if isinstance(claim, list | tuple):
        return "[" + ", ".join(map(_as_text, claim)) + "]"
    return str(claim)


def _last_place(tree: Tree) -> int | None:
    """The power of ten of the last digit, if the claim is a decimal or a percentage."""
    tree = tree.parts[0] if tree.kind == "negate" else tree
    percent = tree.kind == "%"
    tree = tree.parts[0] if percent else tree
    if tree.kind != "number" or "/" in tree.value or (tree.value.isdigit() and not percent):
        return None
    return int(Decimal(tree.value).as_tuple().exponent) - 2 * percent


def _formulas(
    value: Expr,
    tree: Tree,
    claimed: Expr,
    domain: Domain,
    conditions: Any,
    variables: tuple[Symbol, ...],
) -> Comparison:
    if not free(value) and (unit := _last_place(tree)) is not None:
        return _rounded(value, claimed, unit)
    found = difference(value, claimed, domain, conditions)
    if found is None:
        return EQUAL
    moving = list(variables) or domain.ordered(free(sp.Tuple(value, claimed)))
    factor = (
        _factor(value, claimed, moving, domain, conditions)
        if moving and value != 0 and claimed != 0
        else None
    )
    if factor is None:
        return found
    return replace(
        found,
        verdict="proportional",
        holds=bool(variables),
        factor=public(factor),
        message=f"the claim is {typed(factor)} times the result.",
    )


def _factor(
    value: Expr, claimed: Expr, moving: list[Symbol], domain: Domain, conditions: Any
) -> Expr | None:
    """The positive factor, free of the moving symbols, that turns the value into the claim."""
    anchors: dict[Symbol, Expr] = {}
    for x in sorted(moving, key=lambda x: len(domain.ancestors(x))):
        where = domain[x].substitute(anchors)
        anchors[x] = (
            where.lower if where.integer and not where.lower.is_infinite else where.inner_point
        )
    ratio = claimed / value
    factor = substitute(ratio, anchors)
    try:
        positive = all(
            Point(values, 10)(factor) > 0 for values in islice(draws(domain, factor, conditions), 3)
        )
        if not positive or difference(factor * value, claimed, domain, conditions) is not None:
            return None
    except (UndecidedError, NoValueError):
        return None
    exact = ratio if is_open(ratio) else simplified(ratio, domain).expr
    return tidy(exact if free(exact).isdisjoint(moving) else factor, domain)


def _rounded(value: Expr, claimed: Expr, exponent: int) -> Comparison:
    point = Point({}, 25 + max(0, -exponent) * (depth(value) == 0) if depth(value) < 2 else 8)
    exact, unit = point(value), point.ctx.mpf(10) ** exponent
    if abs(exact - point(claimed)) <= unit * 0.5000001:
        return Comparison("equal", True, "the claim is the result, rounded to the digits given.")
    places = Decimal(int(point.ctx.nint(exact / unit))).scaleb(exponent)
    message = (
        f"the result is {places} to those digits ({point.ctx.nstr(exact, 8)}), and the "
        f"claim is {float(claimed):g}."
    )
    return Comparison("different", False, message, None, {}, float(exact), float(claimed))


def _conditions(derived: Any, claimed: Any, domain: Domain) -> Comparison:
    apart = simplest(sp.to_nnf(sp.Xor(derived, claimed), simplify=False), domain)
    if apart == S.false:
        return EQUAL
    values = witness(apart, sp.Tuple(derived, claimed), domain)
    if values is None:
        raise UndecidedError(
            f"The conditions differ only where {typed(apart)}, and no such point was found."
        )
    truth = Point(values).holds(derived)
    return Comparison(
        "different",
        False,
        f"the result is {truth} and the claim is {not truth}{describe(values)}.",
        None,
        _public(values),
        truth,
        not truth,
    )


def witness(condition: Any, expr: sp.Basic, domain: Domain) -> Values | None:
    """A point for the symbols of expr at which the condition holds."""
    options = alternatives(condition)
    return next(
        (values for case in options for values in draws(domain.assuming(case), expr, case)), None
    )
