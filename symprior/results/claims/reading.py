"""Reads a claim as the kind of thing that the result is, and has it compared."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import Any

import sympy as sp
from sympy import Expr, S

from symprior.calculus.algebra.conditions import simplest
from symprior.checking.steps import depth
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import is_open, typed
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.evaluation.points.draws import describe
from symprior.evaluation.precise.point import Point
from symprior.notation.defaults import require_ranges
from symprior.notation.laws import read_law
from symprior.results.claims.comparison import Comparison, different, equal
from symprior.results.claims.formulas import proportion
from symprior.results.claims.laws import Measure, compare_kernel, compare_law
from symprior.results.claims.places import witnesses
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse
from symprior.syntax.statements import parse_model
from symprior.syntax.trees import Tree


def compare(
    value: Any,
    claim: Any,
    domain: Domain,
    conventions: Conventions,
    conditions: Any,
    density: Model | None,
) -> Comparison:
    text = _as_text(claim)
    trees = parse_model(text) if density else parse(text)
    if len(trees) != 1:
        raise NotationError.at(
            text, 0, len(text), "A claim is one formula, matrix, family, condition or number."
        )
    scope = Scope.of(domain, conventions)
    tree = scope.spelling(trees[0])

    def ranged(expr: Any) -> Any:
        require_ranges(free(expr), domain.ranges, scope)
        return expr

    def formula(derived: Expr, tree: Tree) -> Comparison:
        claimed = ranged(scope.formula(tree))
        if not free(derived) and (unit := _last_place(tree)) is not None:
            return _rounded(derived, claimed, unit)
        return proportion(derived, claimed, domain, conditions)[0]

    if isinstance(value, sp.MatrixBase):
        return _matrices(value, tree, formula)
    if not isinstance(value, Expr):
        return _conditions(value, ranged(scope.condition(tree)), domain)
    if density is None:
        return formula(value, tree)
    model = density.with_density(value)
    tree = tree.parts[1] if tree.kind == "~" else tree
    if law := read_law(tree, list(model.variables), scope):
        for where in law.supports.values():
            ranged(sp.Tuple(*where.symbols))
        claimed = Measure(ranged(law.density(domain)), law.supports)
        return compare_law(model, claimed, domain, conditions)
    is_decimal = not free(value) and _last_place(tree) is not None
    if is_decimal and (rounded := formula(value, tree)):
        return rounded
    return compare_kernel(model, ranged(scope.formula(tree)), domain, conditions)


def _matrices(
    matrix: sp.MatrixBase, tree: Tree, formula: Callable[[Expr, Tree], Comparison]
) -> Comparison:
    rows = (tree.as_call() or tree).parts
    if tree.as_call():
        rows = rows[0].parts if rows else ()
    widths = [len(row.parts) for row in rows if row.kind == "group"]
    if len(rows) != matrix.rows or widths != [matrix.cols] * matrix.rows:
        raise tree.error(
            f"The result is a {matrix.rows} by {matrix.cols} matrix. Write the claim as [[a, b], "
            "[c, d]]."
        )
    proved = True
    for j, row in enumerate(rows):
        for k, entry in enumerate(row.parts):
            found = formula(matrix[j, k], entry)
            if found.verdict != "equal":
                message = f"in row {j + 1}, column {k + 1}, {found.message}"
                place = (j + 1, k + 1)
                return replace(
                    found, verdict="different", message=message, entry=place, proved=False
                )
            proved = proved and found.proved
    return equal(proved)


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


def _rounded(value: Expr, claimed: Expr, exponent: int) -> Comparison:
    point = Point({}, 25 + max(0, -exponent) * (depth(value) == 0) if depth(value) < 2 else 8)
    exact, unit = point(value), point.ctx.mpf(10) ** exponent
    if abs(exact - point(claimed)) <= unit * 0.5000001:
        if is_open(value):
            message = (
                "the claim is the result, rounded to the digits given (not proved: numerical)."
            )
            return Comparison("equal", True, message)
        message = "the claim is the result, rounded to the digits given (proved)."
        return Comparison("equal", True, message, proved=True)
    places = Decimal(int(point.ctx.nint(exact / unit))).scaleb(exponent)
    message = (
        f"the result is {places} to those digits ({point.ctx.nstr(exact, 8)}), and the "
        f"claim is {float(claimed):g}."
    )
    return different(message, {}, float(exact), float(claimed))


def _conditions(derived: Any, claimed: Any, domain: Domain) -> Comparison:
    apart = simplest(sp.to_nnf(sp.Xor(derived, claimed), simplify=False), domain)
    if apart == S.false:
        return equal(proved=True)
    values = next(witnesses(apart, sp.Tuple(derived, claimed), domain), None)
    if values is None:
        raise UndecidedError(
            f"The conditions differ only where {typed(apart)}, and no such point was found."
        )
    truth = Point(values).holds(derived)
    message = f"the result is {truth} and the claim is {not truth}{describe(values)}."
    return different(message, values, truth, not truth)
