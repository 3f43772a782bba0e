"""The rate λ of the exponential prior on the distance: as given, or fitted to a belief.

On a side whose distance reaches D, the share of its mass beyond the distance u is

    (e^(-λu) - e^(-λD)) / (1 - e^(-λD)),

which falls as λ grows, from 1 - u/D to 0. So a belief about the far tails fixes one rate, or none.
"""

from typing import Any

import mpmath
import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.algebra.decisions import compare, decide, is_zero
from symprior.calculus.algebra.tidy import tidy
from symprior.calculus.equations.pieces import smooth_pieces
from symprior.core.building import bare
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, UndecidedError
from symprior.core.nodes import free, indicator
from symprior.core.records import record
from symprior.core.typed_form import typed
from symprior.evaluation.precise.point import Point
from symprior.syntax.trees import Tree
from symprior.verbs.common.grammar import OPERATORS, parse_question
from symprior.verbs.complexity.distances import Distance, Side

DIGITS = 12  # of a rate that is found numerically
_WIDEST = 700  # the logarithm of the largest rate that is tried
_HALVINGS = 64


@record
class Belief:
    event: Boolean
    chance: Expr
    as_typed: str  # the chance


@record
class Fit:
    belief: Belief
    probability: Expr  # of its event, as a function of the rate
    rate: Expr
    is_exact: bool


@record
class _Tail:
    """The part of a side beyond a distance."""

    start: Expr
    reach: Expr

    def share(self, rate: Expr) -> Expr:
        beyond = sp.exp(-rate * self.reach) if self.reach.is_finite is not False else S.Zero
        return (sp.exp(-rate * self.start) - beyond) / (1 - beyond)

    @property
    def largest_share(self) -> Expr:
        return S.One if self.reach == sp.oo else 1 - self.start / self.reach


def parts_of_belief(text: Any) -> tuple[Tree, Tree, list[Tree]]:
    """The event, its chance, and any ranges that follow."""
    trees = parse_question(text) if isinstance(text, str) else []
    if trees and trees[0].is_equation:
        left, right = trees[0].parts
        is_chance = left.kind == "operator" and OPERATORS[left.value] == "P"
        if is_chance and len(left.operand.parts) == 1 and not any(t.is_equation for t in trees[1:]):
            return left.operand.operand, right, trees[1:]
    raise NotationError("One belief fixes the rate. Write it as 'P(sigma > 1) = 0.01'.")


def fitted(belief: Belief, distance: Distance, rate: Symbol) -> Fit:
    domain, chance = distance.assumptions.domain, bare(belief.chance)
    if distance.theta not in free(belief.event) or distance.theta in free(chance):
        raise NotationError(f"The belief must be about {distance.theta}.")
    if not (domain.positive(chance) and domain.positive(1 - chance)):
        raise NotationError("The probability in a belief must lie between 0 and 1.")
    weight = S.One / len(distance.sides)
    parts = [_on_a_side(belief.event, side, distance) for side in distance.sides]
    tails = [tail for _, _, tail in parts if tail]
    ways = {way for _, way, tail in parts if tail}
    least = weight * sum(whole for whole, _, _ in parts)
    if not tails:
        raise NotationError(f"That event has probability {typed(least)} at every rate.")
    if len(ways) > 1:
        raise _not_a_tail()
    (way,) = ways
    wanted = way * (chance - least) / weight  # the sum of the tails' shares
    most = sp.Add(*(tail.largest_share for tail in tails))
    if decide(wanted, domain) <= 0 or compare(wanted, most, domain) >= 0:
        low, high = sorted(
            [least, least + way * weight * most], key=lambda end: way * (end != least)
        )
        raise NotationError(
            f"No rate gives that probability. It must lie between {_in_words(low)} and "
            f"{_in_words(high)}."
        )
    shares = sp.Add(*(tail.share(rate) for tail in tails))
    probability = least + way * weight * shares
    if all(tail.reach == sp.oo and is_zero(tail.start - tails[0].start, domain) for tail in tails):
        value = sp.log(tidy(len(tails) / wanted, domain)) / tails[0].start
        return Fit(belief, probability, value, is_exact=True)
    return Fit(belief, probability, _root(shares - wanted, rate), is_exact=False)


def _in_words(number: Expr) -> str:
    if free(number) or number.is_Rational:
        return typed(number)
    return str(mpmath.nstr(Point({}, 15)(number), 6))


def _on_a_side(event: Boolean, side: Side, distance: Distance) -> tuple[int, int, _Tail | None]:
    """The event's share of a side is a whole number, plus or minus that of a tail."""
    domain: Domain = distance.on(side)
    pieces = smooth_pieces(indicator(event), distance.theta, domain, almost=True)[:: side.way]
    inside = [decide(value, domain) for _, value in pieces]
    changes = [k for k in range(1, len(pieces)) if inside[k] != inside[k - 1]]
    if not changes:
        return inside[0], 0, None
    if len(changes) > 1:
        raise _not_a_tail()
    where, _ = pieces[changes[0]]
    start = distance.at(where.lower if side.way == 1 else where.upper, side)
    return inside[0], inside[-1] - inside[0], _Tail(start, side.reach)


def _not_a_tail() -> UndecidedError:
    return UndecidedError(
        "Such a belief may fit two rates. State the probability of being far from the base, or of "
        "being near it."
    )


def _root(excess: Expr, rate: Symbol) -> Expr:
    """By bisection in the logarithm, as the excess falls."""
    if others := free(excess) - {rate}:
        raise UndecidedError(
            f"The rate has no closed form, so {min(others, key=str)} needs a value."
        )
    low, high = S(-_WIDEST), S(_WIDEST)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if Point({rate: sp.exp(middle)}, 5)(excess) > 0:
            low = middle
        else:
            high = middle
    return sp.Rational(mpmath.nstr(Point({}, 20)(sp.exp(low)), DIGITS))
