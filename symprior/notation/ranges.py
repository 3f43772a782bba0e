"""From stated and implied ranges to one Domain, with contradictions reported at their place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.calculus.algebra.conditions import cases, feasible
from symprior.calculus.algebra.normal_form import resolve_kink, without_kinks
from symprior.calculus.algebra.rounding import without_idle_roundings
from symprior.calculus.equations.solving import crossings
from symprior.core.domain import Domain, as_signs
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.expressions import (
    alternatives,
    conjuncts,
    linear,
    split,
    subexpressions,
    substitute,
    typed,
)
from symprior.core.nodes import free
from symprior.core.ranges import POSITIVE_REALS, Range
from symprior.notation.laws import Need
from symprior.notation.refuting import counterexample, refutation
from symprior.notation.trees import Tree
from symprior.special.table import RECORDS

# The logarithm is taken apart from these, with the roots.
_REAL_BETWEEN = {
    function: record.real_between
    for function, record in RECORDS.items()
    if record.real_between and function is not sp.log
}


def described(value: Expr, where: Range) -> str:
    if where.integer:
        return f"{typed(value)} in {typed(where.lower)}..{typed(where.upper)}"
    if where.is_line:
        return f"{typed(value)} in R"
    return typed(
        sp.And(*(c.func(*c.args, evaluate=False) for c in where.conditions(sp.Dummy("\0"))))
    ).replace("\0", typed(value))


@dataclass
class Ranges:
    """Each symbol's ranges, to be intersected, and the comparisons that range no one symbol."""

    of: dict[Symbol, list[tuple[Range, Tree | None]]] = field(default_factory=dict)
    constraints: list[tuple[Any, Tree | None]] = field(default_factory=list)

    def add(self, x: Symbol, where: Range, tree: Tree | None) -> None:
        if x in where.symbols:
            self.constraints += [(condition, tree) for condition in where.conditions(x)]
            where = Range(integer=where.integer)
        self.of.setdefault(x, []).append((where, tree))

    def imply(self, need: Need) -> None:
        """Range an argument's only symbol without a range, if just one reading is natural."""
        missing = [s for s in free(need.value) if s not in self.of]
        if need.range.interior == POSITIVE_REALS and (missing[1:] or need.value.is_Add):
            for x in (x for x in _scales(need.value) if x in missing and x not in self.of):
                self.add(x, POSITIVE_REALS, need.tree)
        if len(missing) != 1 or missing[0] in self.of:
            return
        (x,), where = missing, need.range
        known = Domain({s: ranges[0][0] for s, ranges in self.of.items()})
        scale, rest = split(need.value, x)
        line = linear(need.value, x)
        if (
            line
            and (known.positive(line[1]) or known.positive(-line[1]))
            and not where.integer
            and x not in where.symbols
        ):
            ends = [
                (end - line[0]) / line[1]
                if not end.is_infinite
                else end * (1 if known.positive(line[1]) else -1)
                for end in (where.lower, where.upper)
            ]
            self.add(x, Range(*ends[:: 1 if known.positive(line[1]) else -1]), need.tree)
        elif (
            where.interior == POSITIVE_REALS
            and known.positive(scale)
            and rest.is_Pow
            and rest.base == x
        ):
            self.add(x, POSITIVE_REALS, need.tree)

    def domain(self, order: list[Symbol], definitions: Mapping[Symbol, Expr]) -> Domain:
        graph = {
            x: set().union(*(r.symbols for r, _ in ranges)) & set(self.of)
            for x, ranges in self.of.items()
        }
        try:
            ready = list(
                TopologicalSorter(
                    {x: sorted(on, key=str) for x, on in graph.items()}
                ).static_order()
            )
        except CycleError as cycle:
            names = " and ".join(sorted({s.name for s in cycle.args[1]}))
            raise NotationError(
                f"The ranges of {names} each depend on the other. Range one of them by numbers "
                "alone."
            ) from None
        declared = {x: Range() for x in [*order, *self.of] if x in self.of}
        domain = Domain(declared, definitions=definitions)
        for x in ready:
            where = _intersection([r for r, _ in self.of[x]], domain)
            tree = next((t for _, t in reversed(self.of[x]) if t), None)
            if where.integer and not all(
                e.is_infinite or domain.is_integer(e) for e in (where.lower, where.upper)
            ):
                raise _error(
                    tree,
                    f"The ends of {x}'s range must be whole numbers. Range their symbols like 'n "
                    "in 1..oo'.",
                )
            room = (sp.Le if where.lower_closed and where.upper_closed else sp.Lt)(
                where.lower, where.upper
            )
            domain = _assumed(domain, room, tree, f"The range of {x} is empty.").with_ranges(
                {x: where}
            )
        for condition, tree in self.constraints:
            plain = without_idle_roundings(condition, domain)
            domain = _assumed(domain, plain, tree, "This contradicts the other ranges.")
        return domain


def _scales(value: Expr) -> list[Expr]:
    """The symbols that a positive quantity is a product of, as r t and s²/n + t² are."""
    found = []
    for term in sp.Add.make_args(value):
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(term)]
        is_variance = any(base.is_Symbol and exponent == 2 for base, exponent in powers)
        if is_variance or not value.is_Add:
            found += [base for base, _ in powers if base.is_Symbol]
    return found


def _error(tree: Tree | None, message: str) -> NotationError:
    return tree.error(message) if tree else NotationError(message)


def _assumed(domain: Domain, condition: Any, tree: Tree | None, message: str) -> Domain:
    parts = conjuncts(condition)
    if any(not p.is_Relational and p not in (S.true, S.false) for p in parts):
        raise _error(tree, "A range must be a single interval, without 'or'.")
    if domain.truth(condition) is False or not feasible(
        tuple(as_signs(p) for p in parts if p.is_Relational), domain
    ):
        raise _error(tree, message)
    return domain.assuming(condition)


def _intersection(ranges: list[Range], domain: Domain) -> Range:
    integer, ends = any(r.integer for r in ranges), {}
    for end, pick, way in (("lower", sp.Max, 1), ("upper", sp.Min, -1)):
        bounds = [
            (without_kinks(getattr(r, end), domain), getattr(r, f"{end}_closed")) for r in ranges
        ]
        if integer:
            bounds = [(_whole(value, closed, way), True) for value, closed in bounds]
        ends[end] = resolve_kink(pick(*(value for value, _ in bounds)), domain)
        ends[f"{end}_closed"] = all(closed for value, closed in bounds if value == ends[end])
    atoms = ranges[0].atoms
    apart = len(atoms) > 1 and all(domain.truth(sp.Ne(a, b)) for a, b in combinations(atoms, 2))
    return replace(Range(**ends), integer=integer, atoms=atoms, atoms_apart=apart)


def _whole(end: Expr, closed: bool, way: int) -> Expr:
    if end.is_infinite:
        return end
    if end.is_number:
        return way * (sp.ceiling(way * end) if closed else sp.floor(way * end) + 1)
    return end if closed else end + way


def negative(expr: Expr, variables: Sequence[Symbol], domain: Domain) -> str | None:
    """Words for a point where expr is negative: a seeded one, or one between its zeros."""
    inside, test = domain.inside(*variables), sp.Ge(expr, 0, evaluate=False)
    if inside.nonnegative(expr):
        return None
    if (place := refutation(test, inside, tries=60, poles=True)) is not None:
        return place
    for x in (x for x in variables if not domain[x].integer and not expr.has(sp.Piecewise)):
        try:
            layouts = cases(partial(_cuts, expr, x), inside)
        except (UndecidedError, ArithmeticError):
            continue
        for case, cuts in (layout for layout in layouts if len(layout[1]) > 2):
            for a, b in pairwise(cuts):
                piece = inside.assuming(alternatives(case)[0]).with_ranges({x: Range(a, b)})
                if (
                    place := counterexample(sp.Or(test, ~case), piece, tries=3, poles=True)
                ) is not None:
                    return place
    return None


def _cuts(expr: Expr, x: Symbol, domain: Domain) -> tuple[Expr, ...]:
    return domain[x].lower, *crossings(domain.resolve(expr), x, domain), domain[x].upper


def unreal(expr: Expr, variables: Sequence[Symbol], domain: Domain) -> str | None:
    """Words for a point where a root, a logarithm or an inverse function leaves its domain."""
    if expr.has(sp.Piecewise, sp.Integral, sp.Sum):
        return None
    inner = [node.args[0] for node in subexpressions(expr, sp.log)]
    inner += [node.base for node in subexpressions(expr, sp.Pow) if not domain.is_integer(node.exp)]
    inner += [
        _REAL_BETWEEN[call.func].room(*call.args) for call in subexpressions(expr, *_REAL_BETWEEN)
    ]
    return next(
        (
            place
            for part in reversed(inner)
            if (place := negative(part, variables, domain)) is not None
        ),
        None,
    )


def undefined(event: Any, variables: Sequence[Symbol], domain: Domain) -> str | None:
    """Words for a point where an event has no truth. In 'x > 0 and log(x) < 1', x > 0 guards it."""
    if event.is_Relational:
        return unreal(event.lhs - event.rhs, variables, domain)
    plain = [p for p in event.args if p.is_Relational and (p.lhs - p.rhs).is_polynomial()]
    guards = [~part for part in plain] if isinstance(event, sp.Or) else plain
    for part in (p for p in event.args if p not in plain):
        if (place := undefined(part, variables, domain.assuming(sp.And(*guards)))) is not None:
            return place
    return None


def verify(need: Need, domain: Domain, hint: str = "") -> None:
    """An end of an interval is no harm, unless it is a point mass."""
    symbols = domain.ordered(free(need.value))
    inside = domain.with_ranges({x: domain[x].interior for x in symbols})
    allowed = sp.And(*need.range.conditions(need.value))
    if any(domain[x].integer or domain[x].atoms for x in symbols):
        allowed = sp.Or(allowed, *(sp.Eq(need.value, end) for end in need.limits))
    place = unreal(need.value, symbols, domain)
    if place is None:
        place = refutation(allowed, inside)
    masses = [(x, atom) for x in symbols for atom in domain[x].atoms]
    for x, atom in masses:
        if place is None and refutation(substitute(allowed, {x: atom}), inside) is not None:
            place = f" at the point mass {x} = {typed(atom)}"
    if place is None and need.range.integer and not domain.is_integer(need.value):
        place = ""
    if place is not None:
        raise need.tree.error(
            f"This argument needs {described(need.value, need.range)}, which fails{place}.{hint}"
        )
