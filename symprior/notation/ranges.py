"""From stated and implied ranges to one Domain, with contradictions reported at their place.

The ends of a range may hold other symbols, so the symbols are taken in an order in which those
come first. Each gets the intersection of its ranges, and that this is not empty becomes a fact.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.elimination import feasible
from symprior.calculus.algebra.kinks import resolve_kink, without_kinks
from symprior.calculus.algebra.rounding import without_idle_roundings
from symprior.core.domain import Domain, as_signs
from symprior.core.errors import NotationError
from symprior.core.nodes import free
from symprior.core.parts import conjuncts, linear, split
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.core.typed_form import typed
from symprior.notation.calls import Need
from symprior.syntax.trees import Tree

_UP = 1
_DOWN = -1


class Constraint(NamedTuple):
    """A comparison that ranges no one symbol."""

    condition: Boolean
    tree: Tree | None  # an earlier model's has no place


class Comparison(NamedTuple):
    """A constraint that a text puts on a variable."""

    condition: Boolean
    tree: Tree


class _Placed(NamedTuple):
    range: Range
    tree: Tree | None


class _End(NamedTuple):
    value: Expr
    closed: bool


def described(value: Expr, where: Range) -> str:
    """That the value is in the range, as a user could type it."""
    if where.integer:
        return f"{typed(value)} in {typed(where.lower)}..{typed(where.upper)}"
    if where.is_line:
        return f"{typed(value)} in R"
    blank = "\0"  # SymPy would decide or rearrange a comparison of the value itself
    tests = [c.func(*c.args, evaluate=False) for c in where.conditions(sp.Dummy(blank))]
    return typed(sp.And(*tests)).replace(blank, typed(value))


@dataclass(eq=False, repr=False)
class Ranges:
    """Each symbol's ranges, to be intersected, and the constraints."""

    of: dict[Symbol, list[_Placed]] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)

    def add(self, x: Symbol, where: Range, tree: Tree | None = None) -> None:
        if x in where.symbols:
            self.constrain(x, where, tree)
            where = Range(integer=where.integer)
        self.of.setdefault(x, []).append(_Placed(where, tree))

    def add_if_new(self, x: Symbol, where: Range) -> None:
        if x not in self.of:
            self.add(x, where)

    def constrain(self, value: Expr, where: Range, tree: Tree | None) -> None:
        self.constraints += [Constraint(test, tree) for test in where.conditions(value)]

    def take_constraints_on(self, variables: set[Symbol]) -> list[Comparison]:
        """Remove and return those that a text puts on these variables."""
        taken = [
            Comparison(c, tree) for c, tree in self.constraints if tree and free(c) & variables
        ]
        self.constraints = [c for c in self.constraints if c not in taken]
        return taken

    def first(self, x: Symbol) -> Range:
        return self.of[x][0].range

    def _in_ends_of(self, x: Symbol) -> set[Symbol]:
        return {s for where, _ in self.of[x] for s in where.symbols}

    def symbols_in_ends(self) -> set[Symbol]:
        return {s for x in self.of for s in self._in_ends_of(x)}

    def symbols(self) -> set[Symbol]:
        """Those that the ranges and the constraints speak of."""
        return self.symbols_in_ends().union(*(free(c.condition) for c in self.constraints))

    def imply(self, need: Need) -> None:
        """Range the symbols of an argument that have no range, if just one reading is natural."""
        missing = [x for x in free(need.value) if x not in self.of]
        is_positive = need.range.interior == POSITIVE_REALS
        if is_positive and (len(missing) > 1 or need.value.is_Add):
            for x in _scales(need.value):
                if x not in self.of:
                    self.add(x, POSITIVE_REALS, need.tree)
        if len(missing) != 1 or missing[0] in self.of:
            return
        (x,) = missing
        so_far = Domain({s: self.first(s) for s in self.of})
        if where := _range_in_line(x, need, so_far):
            self.add(x, where, need.tree)
        elif is_positive and _is_multiple_of_power(need.value, x, so_far):
            self.add(x, POSITIVE_REALS, need.tree)

    def domain(self, order: list[Symbol], definitions: Mapping[Symbol, Expr]) -> Domain:
        """With the symbols declared in this order, as far as it goes."""
        declared = {x: Range() for x in [*order, *self.of] if x in self.of}
        domain = Domain(declared, definitions=definitions)
        for x in self._ends_first():
            domain = self._with_range_of(x, domain)
        for condition, tree in self.constraints:
            plain = without_idle_roundings(condition, domain)
            domain = _assumed(domain, plain, tree, "This contradicts the other ranges.")
        return domain

    def _ends_first(self) -> list[Symbol]:
        graph = {x: sorted(self._in_ends_of(x) & set(self.of), key=str) for x in self.of}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            _, cycle = error.args
            names = " and ".join(sorted({x.name for x in cycle}))
            raise NotationError(
                f"The ranges of {names} each depend on the other. Range one of them by numbers "
                "alone."
            ) from None

    def _with_range_of(self, x: Symbol, domain: Domain) -> Domain:
        where = _intersection([where for where, _ in self.of[x]], domain)
        tree = next((tree for _, tree in reversed(self.of[x]) if tree), None)
        ends = (where.lower, where.upper)
        if where.integer and not all(end.is_infinite or domain.is_integer(end) for end in ends):
            raise _error(
                tree,
                f"The ends of {x}'s range must be whole numbers. Range their symbols like 'n "
                "in 1..oo'.",
            )
        may_be_point = where.lower_closed and where.upper_closed
        has_room = sp.Le(*ends) if may_be_point else sp.Lt(*ends)
        domain = _assumed(domain, has_room, tree, f"The range of {x} is empty.")
        return domain.with_ranges({x: where})


def _scales(value: Expr) -> Iterator[Symbol]:
    """The symbols that a positive quantity is a product of, as r t and s²/n + t² are."""
    for term in sp.Add.make_args(value):
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(term)]
        is_variance = any(base.is_Symbol and exponent == 2 for base, exponent in powers)
        if is_variance or not value.is_Add:
            yield from (base for base, _ in powers if base.is_Symbol)


def _range_in_line(x: Symbol, need: Need, domain: Domain) -> Range | None:
    """The x for which a + b x is in an interval, if the argument is that and b has a known sign."""
    line = linear(need.value, x)
    where = need.range
    if line is None or where.integer or x in where.symbols:
        return None
    intercept, slope = line

    def solved(end: Expr, sign: int) -> Expr:
        return sign * end if end.is_infinite else (end - intercept) / slope

    if domain.positive(slope):
        return Range(solved(where.lower, 1), solved(where.upper, 1))
    if domain.positive(-slope):
        return Range(solved(where.upper, -1), solved(where.lower, -1))
    return None


def _is_multiple_of_power(value: Expr, x: Symbol, domain: Domain) -> bool:
    """Whether it is c xᵏ with a positive c."""
    scale, rest = split(value, x)
    return bool(domain.positive(scale) and rest.is_Pow and rest.base == x)


def _error(tree: Tree | None, message: str) -> NotationError:
    if tree is None:
        return NotationError(message)
    return tree.error(message)


def _assumed(domain: Domain, condition: Boolean, tree: Tree | None, if_false: str) -> Domain:
    parts = conjuncts(condition)
    if any(not part.is_Relational and part not in (S.true, S.false) for part in parts):
        raise _error(tree, "A range must be a single interval, without 'or'.")
    signs = tuple(as_signs(part) for part in parts if part.is_Relational)
    if domain.truth(condition) is False or not feasible(signs, domain):
        raise _error(tree, if_false)
    return domain.assuming(condition)


def _intersection(ranges: list[Range], domain: Domain) -> Range:
    integer = any(where.integer for where in ranges)
    lower = _innermost([_End(r.lower, r.lower_closed) for r in ranges], _UP, integer, domain)
    upper = _innermost([_End(r.upper, r.upper_closed) for r in ranges], _DOWN, integer, domain)
    atoms = ranges[0].atoms
    apart = len(atoms) > 1 and all(domain.truth(sp.Ne(a, b)) for a, b in combinations(atoms, 2))
    return Range(lower.value, upper.value, integer, lower.closed, upper.closed, atoms, apart)


def _innermost(ends: list[_End], inwards: int, integer: bool, domain: Domain) -> _End:
    ends = [_End(without_kinks(value, domain), closed) for value, closed in ends]
    if integer:
        ends = [_End(_first_whole(end, inwards), True) for end in ends]
    extreme = sp.Max if inwards == _UP else sp.Min
    value = resolve_kink(extreme(*(end.value for end in ends)), domain)
    return _End(value, all(end.closed for end in ends if end.value == value))


def _first_whole(end: _End, inwards: int) -> Expr:
    """The first whole number inside an end. One that holds symbols must be whole itself."""
    value = end.value
    if value.is_infinite:
        return value
    if value.is_number and end.closed:
        return inwards * sp.ceiling(inwards * value)
    if value.is_number:
        return inwards * (sp.floor(inwards * value) + 1)
    if end.closed:
        return value
    return value + inwards
