"""The question, and the records of its answer."""

from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.calculus.integrals.convergence import Row
from symprior.core.domain import Domain
from symprior.core.nodes import free
from symprior.core.ranges import Approach
from symprior.core.records import record
from symprior.core.symbols import is_indexed


class Weight(NamedTuple):
    """|x|^order, whose integral is a moment."""

    x: Symbol
    order: Expr


@record
class Kernel:
    """prior × Π density. Without a sample, the density is 1."""

    prior: Expr
    unknowns: tuple[Symbol, ...]
    domain: Domain  # on which the unknowns' ranges are open
    density: Expr = S.One
    size: Expr = S.One
    weight: Weight | None = None

    @cached_property
    def columns(self) -> list[Symbol]:
        held = free(self.density)
        held = held.union(*(self.domain.ancestors(y) for y in held if is_indexed(y)))
        return self.domain.ordered(filter(is_indexed, held))


@record
class Orders:
    """An argument by the growth in `outer` of the integral over `inner`, if there is one."""

    outer: Symbol
    rows: tuple[Row, ...]
    inner: Symbol | None = None
    u: Symbol | None = None  # the variable in which the inner kernel is a gamma kernel
    chart: Expr | None = None  # `inner` in terms of u
    shape: Expr | None = None
    rate: Expr | None = None
    bends: tuple[Expr, ...] = ()  # the polynomials in u, of whose powers the rest is the order
    needs: Boolean = S.true  # for the inner integral to be finite


class Fall(Enum):
    NONE = auto()  # it nears a positive constant
    POWER = auto()
    FAST = auto()  # faster than any power


@record
class Tail:
    """Where `case` holds, g is of this order as z nears an end."""

    approach: Approach
    case: Boolean
    g: Expr
    order: Expr
    fall: Fall


@record
class Predictor:
    """The density is r^power g(z), with z = Σ slope · coordinate + a constant.

    The coordinates are the locations, each times r if `is_scaled`, and then r if there is a scale.
    """

    z: Symbol
    formula: Expr  # z, in the unknowns
    locations: tuple[Expr, ...]  # each an unknown, or its logarithm
    slopes: tuple[Expr, ...]
    scale: Symbol | None
    r: Expr  # in terms of the scale
    is_scaled: bool
    branches: tuple[tuple[Boolean, Expr, Expr], ...]  # each case with its power and its g
    tails: tuple[Tail, ...]


@record
class Ties:
    """An argument by the growth, in the scale, of the integral over a location."""

    predictor: Predictor
    rows: tuple[Row, ...]


@record
class Cone:
    """An argument by the directions in which no factor falls."""

    predictor: Predictor
    not_above: Boolean  # the observations that are lost as z → ∞
    not_below: Boolean  # and as z → -∞
    rows: tuple[Row, ...]  # for the scale, as r → 0
    has_prior_barriers: bool


@record
class Verdict:
    condition: Boolean
    argument: Orders | Ties | Cone
    domain: Domain  # with the statistics that those hold
    is_exact: bool = True  # or else the condition is only sufficient
