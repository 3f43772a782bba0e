"""Reads a claim as the kind of thing that the result is, and has it compared.

Formulas go to `formulas`, and distributions to `laws`. Three kinds are settled here:

- A matrix is equal if every entry is, and is refuted by one entry that is not.
- A decimal holds if the result rounds to it. That is a proof unless the result needs quadrature.
- Two conditions are proved the same if "one but not the other" simplifies to false, and are
  refuted by a point at which it holds.
"""

from decimal import Decimal
from typing import Any

import sympy as sp
from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.conditions import simplest
from symprior.checking.nesting import depth
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.model import Model
from symprior.core.nodes import free
from symprior.core.parts import is_open
from symprior.core.typed_form import typed
from symprior.evaluation.points.draws import describe
from symprior.evaluation.precise.point import Point
from symprior.notation.defaults import require_ranges
from symprior.notation.laws import read_law
from symprior.results.claims.comparison import (
    Comparison,
    different,
    different_entry,
    equal,
    equal_when_rounded,
)
from symprior.results.claims.formulas import proportion
from symprior.results.claims.laws import Measure, compare_kernel, compare_law
from symprior.results.claims.places import witnesses
from symprior.syntax.formulas import Scope
from symprior.syntax.parser import parse
from symprior.syntax.statements import parse_model
from symprior.syntax.trees import Tree

_HALF_A_UNIT = 0.5000001  # a tie may be rounded either way
_DIGITS = 25
_NESTED_DIGITS = 8


def compare(
    value: Basic,
    claim: Any,
    domain: Domain,
    conventions: Conventions,
    conditions: Boolean,
    density: Model | None,
) -> Comparison:
    """Hold the claim against `value`. If that is a density, `density` is its model."""
    text = _as_text(claim)
    trees = parse_model(text) if density else parse(text)
    if len(trees) != 1:
        raise NotationError.at(
            text, 0, len(text), "A claim is one formula, matrix, family, condition or number."
        )
    reader = _Reader(domain, conventions, conditions)
    tree = reader.scope.spelling(trees[0])
    if isinstance(value, sp.MatrixBase):
        return reader.matrix(value, tree)
    if not isinstance(value, Expr):
        return reader.condition(value, tree)
    if density is None:
        return reader.formula(value, tree)
    return reader.distribution(value, density.with_density(value), tree)


def _as_text(claim: Any) -> str:
    if hasattr(claim, "tolist"):  # a matrix or an array
        claim = claim.tolist()
    if isinstance(claim, list | tuple):
        return "[" + ", ".join(map(_as_text, claim)) + "]"
    return str(claim)


class _Reader:
    """Each method reads the tree as one kind of thing, and compares it with the derived one."""

    def __init__(self, domain: Domain, conventions: Conventions, conditions: Boolean) -> None:
        self.domain = domain
        self.conditions = conditions
        self.scope = Scope.of(domain, conventions)

    def _ranged(self, expr: Basic) -> Basic:
        require_ranges(free(expr), self.domain.ranges, self.scope)
        return expr

    def formula(self, derived: Expr, tree: Tree) -> Comparison:
        claimed = self._ranged(self.scope.formula(tree))
        if not free(derived) and (place := _last_place(tree)) is not None:
            return _rounded(derived, claimed, place)
        return proportion(derived, claimed, self.domain, self.conditions).comparison

    def matrix(self, derived: sp.MatrixBase, tree: Tree) -> Comparison:
        rows = _rows(tree)
        widths = [len(row.parts) for row in rows if row.kind == "group"]
        if len(rows) != derived.rows or widths != [derived.cols] * derived.rows:
            raise tree.error(
                f"The result is a {derived.rows} by {derived.cols} matrix. Write the claim as "
                "[[a, b], [c, d]]."
            )
        proofs = []
        for j, row in enumerate(rows):
            for k, entry in enumerate(row.parts):
                comparison = self.formula(derived[j, k], entry)
                if not comparison.holds:
                    return different_entry(comparison, j + 1, k + 1)
                proofs.append(comparison.proved)
        return equal(proved=all(proofs))

    def distribution(self, density: Expr, model: Model, tree: Tree) -> Comparison:
        if tree.kind == "~":
            _, tree = tree.parts
        if law := read_law(tree, list(model.variables), self.scope):
            for where in law.supports.values():
                self._ranged(sp.Tuple(*where.symbols))
            claimed = Measure(self._ranged(law.density(self.domain)), law.supports)
            return compare_law(model, claimed, self.domain, self.conditions)
        if not free(density) and _last_place(tree) is not None:
            as_decimal = self.formula(density, tree)
            if as_decimal.holds:
                return as_decimal
        kernel = self._ranged(self.scope.formula(tree))
        return compare_kernel(model, kernel, self.domain, self.conditions)

    def condition(self, derived: Boolean, tree: Tree) -> Comparison:
        claimed = self._ranged(self.scope.condition(tree))
        apart = simplest(sp.to_nnf(sp.Xor(derived, claimed), simplify=False), self.domain)
        if apart == S.false:
            return equal(proved=True)
        values = next(witnesses(apart, sp.Tuple(derived, claimed), self.domain), None)
        if values is None:
            raise UndecidedError(
                f"The conditions differ only where {typed(apart)}, and no such point was found."
            )
        truth = Point(values).holds(derived)
        message = f"the result is {truth} and the claim is {not truth}{describe(values)}."
        return different(message, values, truth, not truth)


def _rows(tree: Tree) -> tuple[Tree, ...]:
    """Of [[a, b], [c, d]], or of Matrix([[a, b], [c, d]])."""
    call = tree.as_call()
    if call is None:
        return tree.parts
    if not call.parts:
        return ()
    return call.parts[0].parts


def _last_place(tree: Tree) -> int | None:
    """The power of ten of the last digit, if the claim is a decimal or a percentage."""
    if tree.kind == "negate":
        tree = tree.parts[0]
    is_percentage = tree.kind == "%"
    if is_percentage:
        tree = tree.parts[0]
    if tree.kind != "number" or "/" in tree.value:
        return None
    place = int(Decimal(tree.value).as_tuple().exponent)
    if is_percentage:
        return place - 2
    if tree.value.isdigit():  # a whole number is meant exactly
        return None
    return place


def _rounded(value: Expr, claimed: Expr, place: int) -> Comparison:
    point = Point({}, _digits_for(value, place))
    exact = point(value)
    unit = point.ctx.mpf(10) ** place
    if abs(exact - point(claimed)) <= unit * _HALF_A_UNIT:
        return equal_when_rounded(proved=not is_open(value))
    rounded = Decimal(int(point.ctx.nint(exact / unit))).scaleb(place)
    message = (
        f"the result is {rounded} to those digits ({point.ctx.nstr(exact, 8)}), and the "
        f"claim is {float(claimed):g}."
    )
    return different(message, {}, float(exact), float(claimed))


def _digits_for(value: Expr, place: int) -> int:
    """A closed form is taken beyond the claim's last place, and an integral as far as it can be."""
    nesting = depth(value)
    if nesting == 0:
        return _DIGITS + max(0, -place)
    if nesting == 1:
        return _DIGITS
    return _NESTED_DIGITS
