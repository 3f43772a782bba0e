"""Stated beliefs: reading them, and finding those that cannot hold."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.expressions import bare
from symprior.core.nodes import Label, Statement, free
from symprior.core.ranges import Range
from symprior.notation.formulas import Scope
from symprior.notation.ranges import described
from symprior.notation.trees import Tree
from symprior.verbs.elicitation.percentiles import statements

_KINDS = {"mean": "mean", "e": "mean", "sd": "sd", "std": "sd", "var": "var", "variance": "var",
    "mode": "mode",
          "median": "median", "p": "P", "pr": "P", "prob": "P"}  # fmt: skip


@dataclass
class Belief:
    """kind is "mean", "sd", "var" or "mode", or "P" for the probability of lower < x ≤ upper."""

    kind: str
    variable: Symbol
    value: Expr
    label: Label
    tree: Tree
    lower: Expr = -sp.oo
    upper: Expr = sp.oo
    formulas: dict[bool, tuple[Expr, Any]] = field(default_factory=dict)  # see Candidates.formula

    @property
    def number(self) -> float:
        return as_float(self.value)

    @property
    def is_likely(self) -> bool:
        """Whether it is a probability whose complement is the smaller, and keeps more digits."""
        return self.kind == "P" and self.number > 0.5

    @property
    def is_certain(self) -> bool:
        """Whether it is a probability of 0 or 1, which speaks only of the support."""
        return self.kind == "P" and self.value in (sp.S.Zero, sp.S.One)

    @property
    def places(self) -> list[Expr]:
        """The values of the variable that it mentions."""
        if self.kind == "P":
            return [end for end in (self.lower, self.upper) if not end.is_infinite]
        return [self.value] if self.kind in ("mean", "mode") else []

    def allows(self, support: Range) -> bool:
        """Whether a certain belief holds on a support whose ends are numbers."""
        first, last = support.lower - int(support.integer), support.upper
        if self.value == 1:
            return bool(self.lower <= first and last <= self.upper)
        return bool(self.upper <= first or last <= self.lower or self.upper <= self.lower)

    def __str__(self) -> str:
        return f"'{self.tree}'"


def read_beliefs(
    text: str, variables: list[Symbol], domain: Domain, conventions: Conventions
) -> list[Belief]:
    """`variables` holds the prior's variable, then that of the data if there is a likelihood."""
    scope = Scope.of(domain, conventions)
    beliefs = [
        _belief(scope.spelling(tree), variables, scope, domain)
        for whole in statements(text, variables, domain)
        for tree in (whole.parts if whole.kind == "and" else [whole])
    ]
    for belief in beliefs:
        _require_possible(belief, domain)
    for a, b in combinations([b for b in beliefs if not b.is_certain], 2):
        if a.variable == b.variable and (_clash(a, b, domain) or _clash(b, a, domain)):
            raise b.tree.error(
                f"The beliefs {a} and {b} contradict each other. Change one of them."
            )
    return list({(b.kind, b.variable, b.lower, b.upper, b.value): b for b in beliefs}.values())


def listed(beliefs: list[Belief]) -> str:
    return " and ".join(map(str, beliefs))


def _number(tree: Tree, scope: Scope) -> Expr:
    value = bare(scope.formula(tree))
    if free(value):
        raise tree.error("A belief needs a number here.")
    return value


def _belief(tree: Tree, variables: list[Symbol], scope: Scope, domain: Domain) -> Belief:
    left = tree.parts[0] if tree.value == ("=",) else tree
    head, inner = (
        (left.parts[0], left.parts[1].parts)
        if left.kind == "beside" and len(left.parts) == 2 and left.parts[1].kind == "group"
        else (left, ())
    )
    kind = _KINDS.get(head.value.lower()) if head.kind == "name" else None
    if tree.value != ("=",) or kind is None or len(inner) > 1 or (kind == "P" and not inner):
        raise tree.error(
            "Write a belief as 'mean = 0.2', 'sd = 0.1', 'mode = 0.1', 'median = 0.1', "
            f"'P({variables[0]} < 0.25) = 0.9' or '95% interval = (0.1, 0.4)'."
        )
    value = _number(tree.parts[1], scope)
    subject = (
        scope.ranged(inner[0])
        if kind == "P"
        else (scope.formula(inner[0]) if inner else variables[0], None)
    )
    if kind == "P" and inner[0].value == ("=",):
        subject = (scope.formula(inner[0].parts[0]), None)
    if subject is None or subject[0] not in variables:
        hint = "" if variables[1:] else " For beliefs about data, pass a likelihood."
        raise inner[0].error(
            f"A belief must be about {' or '.join(map(str, variables))}, as in P({variables[0]} "
            f"< 0.25).{hint}"
        )
    x, where = subject
    if kind == "median":
        if domain[x].integer:
            raise tree.error(
                f"A median does not fix a probability for whole numbers. Write P({x} <= {value}) "
                "= 0.5."
            )
        return Belief(
            "P", x, sp.S.Half, Label.of("P", [_event(x, -sp.oo, value, False)]), tree, upper=value
        )
    if kind != "P":
        return Belief(kind, x, value, Label.of(kind, [x]), tree)
    if where is None:
        if not domain[x].integer:
            raise inner[0].error(f"A single value of {x} has probability 0. State an interval.")
        lower, upper = _number(inner[0].parts[1], scope) - 1, _number(inner[0].parts[1], scope)
    elif where.symbols:
        raise inner[0].error("A belief needs numbers here.")
    elif domain[x].integer:
        lower = sp.ceiling(where.lower) - 1 if where.lower_closed else sp.floor(where.lower)
        upper = sp.floor(where.upper) if where.upper_closed else sp.ceiling(where.upper) - 1
    else:
        lower, upper = where.lower, where.upper
    own = domain[x]
    if value in (sp.S.Zero, sp.S.One):
        as_stated = Label.of("P", [_event(x, lower, upper, own.integer)])
        return Belief("P", x, value, as_stated, tree, lower, upper)
    lower = (
        -sp.oo
        if own.lower.is_number and _fraction(lower) <= _fraction(own.lower) - own.integer
        else lower
    )
    upper = sp.oo if own.upper.is_number and _fraction(upper) >= _fraction(own.upper) else upper
    return Belief(
        "P", x, value, Label.of("P", [_event(x, lower, upper, own.integer)]), tree, lower, upper
    )


def _event(x: Symbol, lower: Expr, upper: Expr, integer: bool) -> sp.Basic:
    if integer and lower + 1 == upper:
        return Statement.of(x, "=", upper)
    return Range(lower + int(integer), upper, False, integer, integer).shown(x)


def _require_possible(belief: Belief, domain: Domain) -> None:
    x, where = belief.variable, domain[belief.variable]
    if belief.is_certain:
        if not where.symbols and not belief.allows(where):
            raise belief.tree.error(
                f"This cannot hold, as the support is {described(x, where)}. Truncate the "
                "family, or state a probability strictly between 0 and 1."
            )
        return
    if belief.kind == "P" and not 0 < _fraction(belief.value) < 1:
        raise belief.tree.error(
            "A stated probability must lie between 0 and 1. For a percentage, write 90%."
        )
    if belief.kind in ("sd", "var") and belief.value <= 0:
        raise belief.tree.error(f"The {belief.kind} must be positive.")
    places = belief.places
    gaps = [
        _fraction(gap)
        for p in places
        for gap in (p - where.lower, where.upper - p)
        if gap.is_number
    ]
    if (
        belief.kind == "P" and (not places or _fraction(belief.lower) >= _fraction(belief.upper))
    ) or any(gap < 0 or (gap == 0 and not where.integer) for gap in gaps):
        raise belief.tree.error(f"This cannot hold, as the support is {described(x, where)}.")


def _clash(a: Belief, b: Belief, domain: Domain) -> bool:
    """Whether no distribution that is positive throughout its support can meet both."""
    if a.kind == b.kind != "P":
        return bool(a.value != b.value)
    if b.kind != "P" or a.kind not in ("P", "mean"):
        return False
    (p, a_low, a_high), (q, low, high) = (
        map(_fraction, (c.value, c.lower, c.upper)) for c in (a, b)
    )
    if a.kind == "mean":  # Markov's inequality, from either end of the support
        where = domain[a.variable]
        if where.symbols or math.isinf(low) == math.isinf(high):
            return False
        cut, below = (high, q) if math.isinf(low) else (low, 1 - q)
        return (
            not below * _fraction(where.lower) + (1 - below) * cut
            < p
            < below * cut + (1 - below) * _fraction(where.upper)
        )
    if (a_low, a_high) == (low, high):
        return p != q
    inside, apart = low <= a_low and a_high <= high, a_high <= low
    covering = math.isinf(a_low) and math.isinf(high) and low <= a_high
    if apart and covering:
        return p + q != 1
    if domain[a.variable].symbols:  # what lies between the events may be outside the support
        return (inside and p > q) or (apart and p + q > 1) or (covering and p + q < 1)
    return (inside and p >= q) or (apart and p + q >= 1) or (covering and p + q <= 1)


def as_float(number: Expr) -> float:
    """As float(), without the trip through mpmath for a rational."""
    return float(number.p / number.q if number.is_Rational else number)


def _fraction(number: Expr) -> Fraction | float:
    return Fraction(number.p, number.q) if number.is_Rational else float(number)
