"""The record of one function: how it is written, how it behaves, and how its values are found.

A field that is left out claims nothing, and the code that would have used it does without.

A formula that may put a large number into a function is given `build`, the constructor that keeps
SymPy from multiplying out Γ(10⁸).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpq
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.special.certified import Number
from symprior.special.rounding import Array, Value

Build = Callable[..., Expr]  # build(function, *args)

EVEN, ODD = 1, -1
RISING, FALLING = 1, -1


class Form(Enum):
    """How a call is set."""

    CALL = auto()  # f(x, y)
    APPLIED = auto()  # sin x
    EXPONENTIAL = auto()  # eˣ
    PRIMED = auto()  # ψ'(x), where the first argument is a whole number
    FIRST_BELOW = auto()  # K₀(x)
    LAST_BELOW = auto()  # Iₓ(a, b)
    HYPERGEOMETRIC = auto()  # ₂F₁(a, b; c; z), with one lower parameter
    BARS = auto()  # |x|
    POSTFIX = auto()  # n!
    CHOOSE = auto()  # one argument above the other


class Printed(NamedTuple):
    word: str  # the name of a Greek letter is set as that letter
    form: Form = Form.CALL
    takes_power: bool = False  # sin² x, and not (sin x)²
    follows_bare: bool = False  # log Γ(a), and not log(Γ(a))


class Meaning(NamedTuple):
    """What a page says of a function that a reader may not know by its letter."""

    words: str  # they follow "ψ is"
    letters: tuple[str, ...] = ()  # for its arguments, where its name alone could be another's


class Guard(Enum):
    """How SymPy is kept from evaluating a call."""

    NONE = auto()
    NUMBERS = auto()  # it would multiply out a large number in any argument
    ORDER = auto()  # it would expand all but the smallest first arguments into a sum
    FORMULAS = auto()  # it would bring in real and imaginary parts, unless given a number
    ALWAYS = auto()  # its constructor is passed by


class Interval(NamedTuple):
    lower: Expr = S.NegativeInfinity
    upper: Expr = S.Infinity
    lower_closed: bool = False
    upper_closed: bool = False

    @staticmethod
    def open(lower: Expr | int, upper: Expr | int = S.Infinity) -> "Interval":
        return Interval(S(lower), S(upper))

    @staticmethod
    def closed(lower: Expr | int, upper: Expr | int = S.Infinity) -> "Interval":
        return Interval(S(lower), S(upper), True, upper is not S.Infinity)

    @property
    def ends(self) -> list[Expr]:
        """Those that are finite."""
        return [end for end in (self.lower, self.upper) if not end.is_infinite]

    def margins(self, z: Expr) -> list[tuple[Expr, bool]]:
        """How far z is inside each finite end, and whether that end is closed."""
        margins = []
        if not self.lower.is_infinite:
            margins.append((z - self.lower, self.lower_closed))
        if not self.upper.is_infinite:
            margins.append((self.upper - z, self.upper_closed))
        return margins

    def room(self, z: Expr) -> Expr:
        """A quantity that is positive inside, zero at the ends and negative outside."""
        if len(self.ends) == 1:
            margin, _ = self.margins(z)[0]
            return margin
        middle = (self.lower + self.upper) / 2
        return (self.upper - middle) ** 2 - (z - middle) ** 2


LINE = Interval()


class Sign(NamedTuple):
    """The call has the sign of `like`, if the provisos hold."""

    like: Expr = S.One
    if_positive: Sequence[Expr] = ()
    if_nonnegative: Sequence[Expr] = ()
    zero_with: Expr | None = None  # but the call is zero where this is


class Opened(Enum):
    """Where a call gives way to its definition. Each includes those after it."""

    ALWAYS = auto()  # in the normal form
    IN_INTEGRALS = auto()  # and in proofs
    IN_SERIES = auto()


class Definition(NamedTuple):
    formula: Callable[..., Expr]  # (build, *args) → the call, in more basic functions
    opened: Opened = Opened.IN_SERIES


class AsPhi(NamedTuple):
    """f(x) = constant + scale · Φ(slope · x)."""

    constant: int
    scale: int
    slope: Expr


class Recurrence(NamedTuple):
    """Ties together the calls whose last arguments, or orders, differ by whole numbers."""

    # (build, steps, *args) → the call, in terms of those at its home, which is `steps` below it
    shifted: Callable[..., Expr]
    in_order: bool = False  # it steps the first argument, and not the last
    home_of_halves: Expr | None = None  # the half-integer at which there is a closed form
    is_movable: bool = False  # a symbolic home need not be that of a call in the formula
    may_gain: Callable[..., bool] = lambda *args: True  # from a trial of the next home too

    @property
    def position(self) -> int:
        return 0 if self.in_order else -1


class Nearing(NamedTuple):
    """An argument z on its way to `centre`, which may be infinite."""

    z: Symbol
    centre: Expr
    depth: int  # the number of terms wanted
    decide: Callable[[Expr], int]  # the sign of a constant: -1, 0 or 1
    build: Build


class Truncated(NamedTuple):
    """formula + O(error)."""

    formula: Expr
    error: Expr

    @staticmethod
    def series(head: Expr, weight: Callable[[int], Expr], step: Expr, depth: int) -> "Truncated":
        """head · Σ weight(k) stepᵏ, over k < depth."""
        total = sp.Add(*(weight(k) * step**k for k in range(depth)))
        return Truncated(head * total, head * step**depth)

    def taken_from(self, whole: Expr) -> "Truncated":
        return Truncated(whole - self.formula, self.error)


class Expansions(NamedTuple):
    """Where Taylor's theorem fails. Each is (nearing, *args) → Truncated, or None for no rule.

    All but the last are for the last argument.
    """

    at_infinity: Callable[..., Truncated | None] | None = None
    at_minus_infinity: Callable[..., Truncated | None] | None = None
    at_point: Callable[..., Truncated | None] | None = None
    in_parameter: Callable[..., Truncated | None] | None = None  # another, at a finite point


_TAYLOR_ONLY = Expansions()


class InFloats(NamedTuple):
    """Values on arrays. What is missing here, or comes out as NaN, is left to mpmath."""

    value: Callable[..., Array] | None
    log: Callable[..., Array] | None = None  # log|f|, if f can leave the range of a float
    sign: Callable[..., Array] | None = None  # beside `log`, unless f is positive
    turning_point: float = 0.0  # f and its slope are monotone in each argument on both sides of it
    bounded: Callable[..., Value] | None = None  # from Values to a Value: see `rounding.py`
    scale: Callable[..., Expr] | None = None  # `bounded` gives f divided by this formula
    bounded_near_one: Callable[..., Value] | None = None  # its last argument is 1 - x
    # Quadrature takes its definition, as beside a pole it knows the distance better than the place.
    by_definition: bool = False
    # Quadrature takes this where a parameter varies, as the corners of a cell then bound nothing.
    as_integral: Callable[..., Expr] | None = None


class InMpmath(NamedTuple):
    value: Callable[..., Number]  # (context, *args)
    growth: int = 0  # rounding a large x costs as many bits as this power of x has
    is_steep_at_one: bool = False  # so digits are lost where the last argument is near ±1
    cancels_at_zeros: bool = False  # it has zeros away from 0, near which digits are lost
    far_log: Callable[..., Number | None] | None = None  # log f, where f itself is out of reach


class InBalls(NamedTuple):
    value: Callable[..., arb | None] | None  # where it gives None, mpmath's value stands in
    is_by_series: bool = False  # FLINT can take minutes if any argument but the last is large
    exact: Callable[..., fmpq | None] | None = None  # of rationals, if the value is one


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Record:
    """Unless its comment says otherwise, a callable field takes the arguments of a call."""

    function: Any  # the SymPy class

    # How it is written.
    names: tuple[str, ...]  # that users type, the usual one first
    counts: tuple[int, ...] = (1,)  # of its arguments
    printed: Printed
    meaning: Meaning | Callable[..., Meaning] | None = None
    public: Callable[..., Expr] | None = None  # the plain SymPy that users get, if not the call
    guard: Guard = Guard.NONE

    # Where it has values. The domain is the whole interval on which it is real, whose open ends
    # are poles, or else conditions that are enough for a finite real value.
    domain: Interval | Callable[..., list[Boolean]]
    poles: Callable[..., list[Expr]] | None = None  # it is infinite where one of these is zero
    possible_poles: Callable[..., list[Expr]] | None = None  # likewise, for some parameters
    first_pole: int | None = None  # of the last argument, with one at each whole number below
    has_kinks: bool = False  # its formula changes with a sign
    has_jumps: bool = False  # it is constant between them

    # Its shape.
    image: Interval = LINE  # holds all its values
    enclosure: Callable[..., Interval | None] | None = None  # if the last argument is positive
    sign: Callable[..., Sign | None] | None = None  # if it does not follow from the other fields
    parity: int = 0  # EVEN or ODD
    is_symmetric: bool = False  # in its arguments
    direction: int = 0  # RISING or FALLING, strictly, on the whole domain
    period: Expr | None = None
    phase: Expr | None = None  # f(z) = sin(z + phase)
    inverses: Callable[..., Iterable[Expr]] | None = None  # (build, y), the principal one first
    is_undone: bool = False  # f(z) is compared with a number through z and the inverse

    # What is worth trying.
    is_elementary: bool = False
    is_opaque: bool = False  # the sign of a long formula in it is no use as a condition
    resists_substitution: bool = False  # an integrand that holds it is left to the master rules
    is_last_resort: bool = False  # any other closed form is better than one that holds it

    # Formulas.
    derivative: Callable[..., Expr | None] | None = None  # (k, *args), where SymPy's does not serve
    definition: Definition | None = None
    gamma_factors: Callable[..., list[tuple[Expr, int]]] | None = None  # f = Π Γ(z)^(±1)
    by_remainder: Callable[..., Expr] | None = None  # (build, *args) → its limit and the small rest
    as_phi: AsPhi | None = None
    recurrence: Recurrence | None = None
    expansions: Expansions = _TAYLOR_ONLY

    # Values.
    floats: InFloats
    mpmath: InMpmath
    balls: InBalls

    @cached_property
    def real_between(self) -> Interval | None:
        """The domain, if it is an interval with an end."""
        if isinstance(self.domain, Interval) and self.domain != LINE:
            return self.domain
        return None

    def needs(self, *args: Expr) -> list[Boolean]:
        """What is enough for a finite real value. A need that only avoids a pole is a `Ne`."""
        if not isinstance(self.domain, Interval):
            return self.domain(*args)
        margins = self.domain.margins(args[0])
        inside = [margin >= 0 for margin, _ in margins]
        off_poles = [sp.Ne(margin, 0) for margin, is_closed in margins if not is_closed]
        return inside + off_poles

    def singularities(self, *args: Expr) -> list[Expr]:
        """The quantities at whose zeros it may be infinite, but for a row of poles."""
        rules = (self.poles, self.possible_poles)
        return [quantity for rule in rules if rule for quantity in rule(*args)]

    def rows_of_poles(self, *args: Expr) -> list[tuple[Expr, int]]:
        """Each argument that has a pole at a whole number and all below it, with that number."""
        if self.first_pole is None:
            return []
        return [(z, self.first_pole) for z in (args if self.is_symmetric else args[-1:])]

    def sign_of(self, *args: Expr) -> Sign | None:
        if self.sign:
            return self.sign(*args)
        if self.parity == ODD and self.direction == RISING:
            return Sign(args[0])
        return Sign() if self._is_positive else None

    @cached_property
    def _is_positive(self) -> bool:
        lowest = self.image.lower
        return bool(lowest > 0 or (lowest == 0 and not self.image.lower_closed))

    def inverse(self, build: Build, y: Expr) -> Expr:
        """The principal solution of f(z) = y."""
        assert self.inverses is not None
        return next(iter(self.inverses(build, y)))
