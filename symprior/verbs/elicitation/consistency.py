"""Refuses beliefs that no distribution can meet, if it is positive throughout its support.

Each belief is held against the support (l, u), and each pair against the rules of probability:

- If A ⊂ B then P(A) < P(B). If A and B are apart then P(A) + P(B) < 1, and if they cover the
  support then P(A) + P(B) > 1. Where they split it exactly, the sum is 1.
- If P(x ≤ c) = q, then q l + (1 - q) c < E[x] < q c + (1 - q) u. This is Markov's inequality, from
  either end.

Beliefs that pass may still be beyond the family, which the fit finds out.
"""

import math
from fractions import Fraction
from itertools import combinations

from sympy import Expr

from symprior.core.domain import Domain
from symprior.core.ranges import Range
from symprior.notation.ranges import described
from symprior.verbs.elicitation.beliefs import Belief, Kind


def require_consistent(beliefs: list[Belief], domain: Domain) -> None:
    for belief in beliefs:
        _require_possible(belief, domain[belief.variable])
    for a, b in combinations([belief for belief in beliefs if not belief.is_certain], 2):
        support = domain[a.variable]
        if a.variable == b.variable and (_clash(a, b, support) or _clash(b, a, support)):
            raise b.tree.error(
                f"The beliefs {a} and {b} contradict each other. Change one of them."
            )


def comparable(number: Expr) -> Fraction | float:
    """A number of Python's, which is quick to compare, and exact if it is rational."""
    if number.is_Rational:
        return Fraction(number.p, number.q)
    return float(number)


def _require_possible(belief: Belief, support: Range) -> None:
    x = belief.variable
    if belief.is_certain:
        if not support.symbols and not belief.allows(support):
            raise belief.tree.error(
                f"This cannot hold, as the support is {described(x, support)}. Truncate the "
                "family, or state a probability strictly between 0 and 1."
            )
        return
    if belief.is_probability and not 0 < comparable(belief.value) < 1:
        raise belief.tree.error(
            "A stated probability must lie between 0 and 1. For a percentage, write 90%."
        )
    if belief.kind.is_spread and belief.value <= 0:
        raise belief.tree.error(f"The {belief.kind.value} must be positive.")
    if _is_all_or_nothing(belief) or any(_is_outside(place, support) for place in belief.places):
        raise belief.tree.error(f"This cannot hold, as the support is {described(x, support)}.")


def _is_all_or_nothing(belief: Belief) -> bool:
    """Whether it is about an event that is the whole support, or is empty."""
    if not belief.is_probability:
        return False
    return not belief.places or comparable(belief.lower) >= comparable(belief.upper)


def _is_outside(place: Expr, support: Range) -> bool:
    """The end of an interval counts as outside, and one that is a parameter tells nothing."""
    to_ends = (place - support.lower, support.upper - place)
    gaps = [comparable(gap) for gap in to_ends if gap.is_number]
    return any(gap < 0 or (gap == 0 and not support.integer) for gap in gaps)


def _clash(a: Belief, b: Belief, support: Range) -> bool:
    """The rules are not symmetric, so each pair is tried in both orders."""
    if not b.is_probability:
        return a.kind is b.kind and bool(a.value != b.value)
    if a.is_probability:
        return _probabilities_clash(a, b, support)
    return a.kind is Kind.MEAN and _breaks_markov(comparable(a.value), b, support)


def _probabilities_clash(a: Belief, b: Belief, support: Range) -> bool:
    p, a_lower, a_upper = map(comparable, (a.value, a.lower, a.upper))
    q, b_lower, b_upper = map(comparable, (b.value, b.lower, b.upper))
    if (a_lower, a_upper) == (b_lower, b_upper):
        return p != q
    inside = b_lower <= a_lower and a_upper <= b_upper
    apart = a_upper <= b_lower
    covering = math.isinf(a_lower) and math.isinf(b_upper) and b_lower <= a_upper
    if apart and covering:
        return p + q != 1
    if support.symbols:  # what lies between the events may be outside the support
        return (inside and p > q) or (apart and p + q > 1) or (covering and p + q < 1)
    return (inside and p >= q) or (apart and p + q >= 1) or (covering and p + q <= 1)


def _breaks_markov(mean: Fraction | float, tail: Belief, support: Range) -> bool:
    if support.symbols or len(tail.places) != 1:
        return False
    cut = comparable(tail.places[0])
    below = comparable(tail.value)
    if tail.upper.is_infinite:
        below = 1 - below
    least = below * comparable(support.lower) + (1 - below) * cut
    most = below * cut + (1 - below) * comparable(support.upper)
    if support.integer and support.length == 1:  # each side of the cut is a single point
        return mean != most
    return not least < mean < most
