"""What is known about the symbols of a model.

To restrict a domain to a sign of some expression is to note that as a fact. If the expression is a
line in one symbol, the fact also cuts that symbol's range, which the sign rules use far better.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symprior.core.building import bare, substitute
from symprior.core.errors import UndecidedError
from symprior.core.nodes import Abbreviation, Aggregate, Over, free
from symprior.core.parts import conjuncts, linear, multiply_out
from symprior.core.ranges import Range
from symprior.core.sign_rules import signs_of
from symprior.core.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    SINGLE,
    ZERO,
    as_mask,
    negated,
    plus,
)
from symprior.core.symbols import Index, Indexed, is_index, is_indexed
from symprior.core.trial_points import TrialPoint
from symprior.core.typed_form import typed

P = ParamSpec("P")
T = TypeVar("T")

RELATIONS = {
    NEGATIVE: sp.Lt, ZERO: sp.Eq, POSITIVE: sp.Gt,
    NONPOSITIVE: sp.Le, NONZERO: sp.Ne, NONNEGATIVE: sp.Ge,
}  # fmt: skip
_SIGNS = {relation: signs for signs, relation in RELATIONS.items()}

_TRIAL_POINTS = 8


def as_signs(relation: Relational) -> tuple[Expr, int]:
    """A comparison as (difference, the signs of it that make the comparison true)."""
    return relation.lhs - relation.rhs, _SIGNS[relation.func]


class UnknownSignError(UndecidedError):
    """The answer depends on a sign that the ranges leave open. `cases` catches this and forks."""

    def __init__(self, expr: Expr, ways: tuple[int, ...] = (POSITIVE, ZERO, NEGATIVE)) -> None:
        super().__init__(expr)
        self.expr = expr
        self.ways = ways

    def __str__(self) -> str:
        return f"The answer depends on the sign of {typed(self.expr)}. Narrow the ranges to fix it."


@dataclass(frozen=True, eq=False)
class Domain:
    """Each symbol's range in the declared order, and what else is known of the symbols.

    A fact is an expression with the signs that it may have. A definition makes a symbol stand
    for a formula, as ȳ does for Σ y[i]/n. The index of a sample is a symbol with the range 1..n.
    """

    ranges: Mapping[Symbol, Range] = field(default_factory=dict)
    facts: tuple[tuple[Expr, int], ...] = ()
    definitions: Mapping[Symbol, Expr] = field(default_factory=dict)
    # What it says of the data that a statistic is below its range: "the x are all equal".
    causes: Mapping[Symbol, str] = field(default_factory=dict)

    @cached_property
    def _memo(self) -> dict[Any, Any]:
        return {}

    @cached_property
    def indices(self) -> list[Index]:
        return [x for x in self.ranges if isinstance(x, Index)]

    @cached_property
    def arrays(self) -> dict[str, Indexed]:
        """By its stem, the element of each array whose range all the others share."""
        return {x.stem: x for x in reversed(list(self.ranges)) if is_indexed(x) and not is_index(x)}

    def __getitem__(self, x: Symbol) -> Range:
        if where := self.ranges.get(x):
            return where
        if is_indexed(x) and not is_index(x) and (declared := self.arrays.get(x.stem)):
            subscripts = zip(declared.subscripts, x.subscripts, strict=True)
            return self.ranges[declared].substitute({i: s for i, s in subscripts if i.is_Symbol})
        return Range()

    def ordered(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """These symbols as declared."""
        wanted = set(symbols)
        return [s for s in self.ranges if s in wanted] + sorted(wanted - set(self.ranges), key=str)

    def ancestors(self, x: Symbol) -> frozenset[Symbol]:
        """The symbols that the range of x depends on, directly or not."""
        ancestors: set[Symbol] = set()
        waiting = [x]
        while waiting:
            new = self[waiting.pop()].symbols - ancestors
            ancestors |= new
            waiting += new
        return frozenset(ancestors)

    def with_ranges(self, ranges: Mapping[Symbol, Range]) -> "Domain":
        key = ("ranges", *ranges.items())
        if key not in self._memo:
            if all(self.ranges.get(x) == r for x, r in ranges.items()):
                self._memo[key] = self
            else:
                self._memo[key] = replace(self, ranges={**self.ranges, **ranges})
        return self._memo[key]

    def without(self, symbols: Collection[Symbol]) -> "Domain":
        """With no range or definition for these symbols."""
        return replace(
            self,
            ranges={x: where for x, where in self.ranges.items() if x not in symbols},
            definitions={x: d for x, d in self.definitions.items() if x not in symbols},
        )

    def defining(self, x: Symbol, definition: Expr, where: Range) -> "Domain":
        """With a new symbol that stands for a formula."""
        ranged = self.with_ranges({x: where})
        return replace(ranged, definitions={**self.definitions, x: definition})

    def with_fact(self, positive: Expr) -> "Domain":
        return replace(self, facts=(*self.facts, (multiply_out(positive), POSITIVE)))

    def inside(self, *variables: Symbol) -> "Domain":
        """Without the ends of these variables' intervals, unless they have point masses."""
        return self.with_ranges({x: self[x].interior for x in variables if not self[x].atoms})

    def changes_sign(self, total: Expr) -> bool:
        """True only if the sum is seen to take both signs."""
        return {-1, 1} <= {point.sign(total) for point in self._trial_points}

    def is_seen_positive(self, total: Expr) -> bool:
        """True only if it is positive somewhere, which is quicker to see than its signs."""
        return any(point.sign(total) == 1 for point in self._trial_points)

    @cached_property
    def _trial_points(self) -> list[TrialPoint]:
        points = [TrialPoint(self.__getitem__, seed) for seed in range(_TRIAL_POINTS)]
        return [
            point
            for point in points
            if all(signs & as_mask(point.sign(fact)) for fact, signs in self.facts)
        ]

    def signs(self, expr: Expr) -> int:
        """The signs that expr may take, as a mask from `symprior.core.signs`."""
        if expr not in self._memo:
            if expr in self._known_signs:
                return self._known_signs[expr]
            self._memo[expr] = ANY  # a method that comes back to this question learns nothing
            try:
                self._memo[expr] = self._with_facts(expr, signs_of(expr, self))
            except BaseException:
                del self._memo[expr]
                raise
        return self._memo[expr]

    @cached_property
    def _known_signs(self) -> dict[Expr, int]:
        """The facts that leave one sign, and their negatives. No proof could say more of these."""
        known = {fact: signs for fact, signs in self.facts if signs in SINGLE}
        return known | {-fact: negated(signs) for fact, signs in known.items()}

    def _with_facts(self, expr: Expr, signs: int) -> int:
        """Narrow the signs by writing expr as a multiple of each fact, and a remainder."""
        for fact, fact_signs in self.facts:
            if signs in SINGLE or free(fact).isdisjoint(free(expr)):
                continue
            flat = multiply_out(expr)
            scale, leading = next(t for t in sp.Add.make_args(fact) if free(t)).as_coeff_Mul()
            ratio = flat.as_coefficients_dict().get(leading, S.Zero) / scale
            if ratio != 0:
                multiple = fact_signs if ratio > 0 else negated(fact_signs)
                remainder = self._without_facts.signs(multiply_out(flat - ratio * fact))
                signs &= plus(multiple, remainder)
        return signs or ANY

    @cached_property
    def _without_facts(self) -> "Domain":
        return replace(self, facts=())

    def positive(self, expr: Expr) -> bool:
        return self.signs(expr) == POSITIVE

    def nonnegative(self, expr: Expr) -> bool:
        return not self.signs(expr) & NEGATIVE

    def sign(self, expr: Expr) -> int:
        """-1, 0 or 1, or UnknownSignError."""
        signs = self.signs(expr)
        if signs not in SINGLE:
            raise UnknownSignError(expr)
        return SINGLE.index(signs) - 1

    def is_integer(self, expr: Expr) -> bool:
        expr = bare(expr)
        if expr.is_Add or expr.is_Mul or isinstance(expr, sp.Max | sp.Min):
            return all(map(self.is_integer, expr.args))
        if expr.is_Pow:
            return self.is_integer(expr.base) and bool(expr.exp.is_Integer and expr.exp > 0)
        if isinstance(expr, Over | Abbreviation):
            return self.is_integer(expr.body)
        rounded = isinstance(expr, sp.floor | sp.ceiling)
        return bool(expr.is_Integer or rounded or (expr.is_Symbol and self[expr].integer))

    def truth(self, condition: Boolean) -> bool | None:
        """Whether a condition holds everywhere or nowhere, or None if that is not plain."""
        if condition in (S.true, S.false):
            return bool(condition)
        if condition.is_Relational:
            difference, wanted = as_signs(condition)
            signs = self.signs(difference)
            if not signs & ~wanted:
                return True
            if signs & wanted:
                return None
            return False
        if isinstance(condition, sp.Not):
            opposite = self.truth(condition.args[0])
            return None if opposite is None else not opposite
        if not isinstance(condition, sp.And | sp.Or):
            return None
        each = [self.truth(part) for part in condition.args]
        decisive = isinstance(condition, sp.Or)
        if decisive in each:
            return decisive
        if None in each:
            return None
        return not decisive

    def resolve(self, expr: Basic) -> Basic:
        """Put in the value of each symbol whose range is a single point."""
        while values := {s: self[s].lower for s in free(expr) if self[s].is_point}:
            expr = substitute(expr, values)
        return expr

    def assuming(self, condition: Boolean) -> "Domain":
        """The part of this domain where a conjunction of comparisons holds.

        Alternatives say nothing that a range can hold, so they are passed over.
        """
        key = ("assuming", condition)
        if key not in self._memo:
            domain = self
            for part in conjuncts(condition):
                if part.is_Relational:
                    domain = domain.restricted(*as_signs(part))
            self._memo[key] = domain
        return self._memo[key]

    def restricted(self, expr: Expr, signs: int) -> "Domain":
        """The part of this domain where expr has one of these signs."""
        expr = multiply_out(self.resolve(expr))
        possible = self.signs(expr)
        if not possible & ~signs or not free(expr):
            return self
        signs = signs & possible or signs
        noted = replace(self, facts=(*self.facts, (expr, signs)))
        if signs == NONZERO or not possible & signs:
            return noted
        for x in reversed(self.ordered(free(expr))):
            if narrowed := self._solved_for(x, expr, signs):
                cut = noted.with_ranges({x: narrowed})
                for width, wanted in _widths(self[x], narrowed):
                    outer = replace(cut, facts=self.facts).restricted(width, wanted)
                    cut = replace(outer, facts=(*outer.facts, (expr, signs)))
                return cut
        return noted

    def _solved_for(self, x: Symbol, expr: Expr, signs: int) -> Range | None:
        """The range of x on which expr has these signs, if expr is a line in x that can end it."""
        line = linear(expr, x)
        if not line:
            return None
        intercept, slope = line
        if self.signs(slope) not in (NEGATIVE, POSITIVE):
            return None
        end = multiply_out(-intercept / slope)
        is_circular = any(x in self.ancestors(s) for s in free(end))
        has_loose_index = not is_indexed(x) and any(map(is_indexed, free(end)))
        if is_circular or has_loose_index or end.has(Aggregate):
            return None
        side = signs if self.positive(slope) else negated(signs)
        return self._narrowed(self[x], end, side)

    def _narrowed(self, old: Range, end: Expr, side: int) -> Range | None:
        """The range cut at `end`, unless it is unclear which of two ends is the nearer."""
        if side == ZERO:
            if old.integer and not self.is_integer(end):
                return None
            return Range.point(end, old.integer)
        closed = bool(side & ZERO)
        way = 1 if side & POSITIVE else -1
        if old.integer:
            end = self._first_whole(end, way, closed)
            if end is None:
                return None
        previous = old.lower if way == 1 else old.upper
        if not previous.is_infinite and not self.nonnegative(way * (end - previous)):
            return None
        if way == 1:
            return replace(old, lower=end, lower_closed=closed)
        return replace(old, upper=end, upper_closed=closed)

    def _first_whole(self, end: Expr, way: int, closed: bool) -> Expr | None:
        """The first whole number from `end`, upwards if `way` is 1 and downwards if it is -1."""
        if end.is_number:
            whole = way * sp.ceiling(way * end)
        elif self.is_integer(end):
            whole = end
        else:
            return None
        if whole == end and not closed:
            return whole + way
        return whole


def _widths(old: Range, new: Range) -> Iterator[tuple[Expr, int]]:
    """From each old end to the opposite new one, with the signs that leave the range not empty."""
    for first, last in ((old, new), (new, old)):
        if not (first.lower.is_infinite or last.upper.is_infinite):
            may_touch = first.lower_closed and last.upper_closed
            yield last.upper - first.lower, NONNEGATIVE if may_touch else POSITIVE


def sample_size(domain: Domain) -> Expr | None:
    """The n of 'i in 1..n', if the domain has one sample and no other index."""
    if len(domain.indices) != 1:
        return None
    return domain[domain.indices[0]].upper


def per_domain(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the results of a function for as long as its last argument, a domain, lives."""

    @wraps(function)
    def remembered(*arguments: Any) -> T:
        memo = arguments[-1]._memo
        key = (function, *arguments[:-1])
        if key not in memo:
            memo[key] = function(*arguments)  # type: ignore[call-arg]
        result: T = memo[key]
        return result

    return remembered  # type: ignore[return-value]
