"""Expression nodes that SymPy lacks. They stay unevaluated, for the printer and the checker."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from symprior.core.symbols import Index, Indexed, is_indexed

_MOST_REMEMBERED = 200_000
# By identity, as SymPy is slow to find two trees equal. An entry keeps its tree, and so its id.
_free_by_id: dict[int, tuple[Basic, frozenset[Symbol]]] = {}


def free(expr: Basic) -> frozenset[Symbol]:
    """The free symbols, remembered."""
    known = _free_by_id.get(id(expr))
    if known is None:
        if len(_free_by_id) > _MOST_REMEMBERED:
            _free_by_id.clear()
        known = _free_by_id[id(expr)] = expr, _free(expr)
    return known[1]


def _free(expr: Basic) -> frozenset[Symbol]:
    if isinstance(expr, Indexed):
        return frozenset([expr]).union(*map(free, expr.selectors))
    if isinstance(expr, Symbol):
        return frozenset([expr])
    if isinstance(expr, Over):
        return _free_beside_index(expr)
    if isinstance(expr, Label):
        return frozenset()
    if isinstance(expr, Shown | Abbreviation):
        return free(expr.body)
    return frozenset().union(*map(free, expr.args)).difference(bound(expr))


def bound(expr: Basic) -> list[Symbol]:
    """The symbols that this node binds."""
    if isinstance(expr, sp.Integral | sp.Sum | Expectation):
        return [limit[0] for limit in expr.limits]
    if isinstance(expr, Aggregate):
        return [s for s in free(expr.body) if is_indexed(s)]
    if isinstance(expr, Over):
        held = free(expr.body) | free(expr.restriction)
        return [s for s in held if is_indexed(s) and expr.index in s.indices]
    return []


def _free_beside_index(node: "Over") -> frozenset[Symbol]:
    """Σᵢ y[i, j] depends on the array y, and varies with j."""
    elements = bound(node)
    arrays = {y.array for y in elements if y != node.index}
    other_indices = {i for y in elements for i in y.indices} - {node.index}
    held = (free(node.body) | free(node.restriction)).difference(elements)
    return held | arrays | other_indices | free(node.size)


@lru_cache(maxsize=200_000)
def indices_in(expr: Basic) -> frozenset[Index]:
    """Those with which it varies."""
    return frozenset(i for x in free(expr) if is_indexed(x) for i in x.indices)


class Numeral(sp.AtomicExpr):
    """A positive rational that SymPy must not compute with, as in Γ(10⁸) or 3^1.4064187."""

    is_number = is_positive = is_real = is_commutative = is_finite = True

    def __new__(cls, value: sp.Rational) -> "Numeral":
        self: Numeral = super().__new__(cls)
        self.value = value
        return self

    def __getnewargs__(self) -> tuple[sp.Rational]:
        return (self.value,)

    def _hashable_content(self) -> tuple[sp.Rational]:
        return (self.value,)

    def _eval_evalf(self, precision: int) -> sp.Float:
        return self.value._eval_evalf(precision)

    def _sympystr(self, printer: StrPrinter) -> str:
        if self.value.is_Integer:
            return str(self.value)
        return f"({self.value})"


class Node(Expr):
    """An expression whose value is a real number."""

    is_commutative = is_real = True
    is_number = False

    @property
    def free_symbols(self) -> set[Symbol]:
        return set(free(self))


class Label(Node):
    """A name such as f(y | p) or I₁₂. It has no value of its own: see `Shown`."""

    @staticmethod
    def of(
        name: str, of: Iterable[Any] = (), given: Iterable[Any] = (), below: Iterable[Any] = ()
    ) -> "Label":
        groups = ([Str(i) if isinstance(i, str) else i for i in g] for g in (of, given, below))
        return Label(Str(name), *(sp.Tuple(*group) for group in groups))

    @property
    def name(self) -> str:
        return str(self.args[0].name)

    @property
    def arguments(self) -> tuple[Basic, ...]:
        return tuple(self.args[1])

    @property
    def given(self) -> tuple[Basic, ...]:
        """What stands after the bar."""
        return tuple(self.args[2])

    @property
    def below(self) -> tuple[Basic, ...]:
        """The subscripts."""
        return tuple(self.args[3])


class Shown(Node):
    """Shown(appearance, body) prints as the first and has the value of the second."""

    @property
    def appearance(self) -> Expr:
        return self.args[0]

    @property
    def body(self) -> Expr:
        return self.args[1]

    def _sympystr(self, printer: StrPrinter) -> str:
        return str(printer.parenthesize(self.body, 100))


def named(name: str, body: Expr, of: Iterable[Any] = (), given: Iterable[Any] = ()) -> Shown:
    return Shown(Label.of(name, of, given), body)


class Partial(Node):
    """Partial(f, a, b) is ∂²f/∂a∂b."""

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def wrt(self) -> tuple[Symbol, ...]:
        """The variables, each as often as it is differentiated in."""
        return tuple(self.args[1:])


class Series(Node):
    """A sum whose terms keep their order."""


class Factors(Node):
    """A product whose factors keep their order and are not merged."""


class Raised(Node):
    """A power that keeps its exponent in view, as p^(-1/2) does in a beta kernel."""


class Expectation(Node):
    """Expectation(g, density, *limits), each limit (x, lower, upper, integer, atoms)."""

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def density(self) -> Expr:
        return self.args[1]

    @property
    def limits(self) -> tuple[sp.Tuple, ...]:
        return tuple(self.args[2:])


class Aggregate(Node):
    """Aggregate(g, n) combines g over the n observations of a sample."""

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def size(self) -> Expr:
        return self.args[1]


class Total(Aggregate):
    """Σ g."""


class Product(Aggregate):
    """Π g."""


class Largest(Aggregate):
    """max g."""


class Smallest(Aggregate):
    """min g."""


class Median(Aggregate):
    """The middle value of g, or the mean of the two middle ones."""


class MostTies(Aggregate):
    """The largest number of observations that share one value of g."""


class Overlap(Aggregate):
    """1 if no direction d ≠ 0 has row · d ≤ 0 wherever that row's test holds, and otherwise 0.

    Its body is a tuple of tuples (test, *row).
    """


class Sealed(Node):
    """SymPy lifts the cases of an integrand or a test to its top, but not out of such a node."""

    def has(self, *patterns: Any) -> bool:
        return patterns != (sp.Piecewise,) and bool(super().has(*patterns))


class Over(Sealed):
    """Over(g, i, n, restriction) combines g over those i in 1..n that meet the restriction.

    Unlike an `Aggregate` it names its index, so others may stay free, and such nodes may nest. No
    evaluator of plain formulas takes one: it is first written out, or summed over arrays.
    """

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def index(self) -> Index:
        index: Index = self.args[1]
        return index

    @property
    def size(self) -> Expr:
        return self.args[2]

    @property
    def restriction(self) -> Boolean:
        return self.args[3]

    def of(self, body: Expr) -> "Over":
        """The same operation on another body."""
        return type(self)(body, *self.args[1:])


class SumOver(Over):
    """Σᵢ g."""


class ProductOver(Over):
    """Πᵢ g."""


class MaxOver(Over):
    """maxᵢ g."""


class MinOver(Over):
    """minᵢ g."""


class Abbreviation(Sealed):
    """Abbreviation(name, body, signs) prints as the name. Unlike a `Shown`, algebra keeps it whole.

    `signs` is the mask of those that the body has, wherever the name is used.
    """

    @property
    def name(self) -> Expr:
        return self.args[0]

    @property
    def body(self) -> Expr:
        return self.args[1]

    @property
    def signs(self) -> int:
        return int(self.args[2])


class Terms(sp.Atom):
    """A formula in some parameters and columns, with the distinct rows of data and their counts."""

    def __new__(
        cls,
        body: Expr,
        parameters: tuple[Symbol, ...],
        columns: dict[Symbol, np.ndarray],
        counts: np.ndarray,
        signs: int,
    ) -> "Terms":
        from hashlib import blake2b  # slow to import

        self: Terms = super().__new__(cls)
        self.body = body
        self.parameters = parameters
        self.columns = columns
        self.counts = counts
        self.signs = signs
        content = b"".join(a.tobytes() for a in (*columns.values(), counts))
        self.digest = blake2b(content).hexdigest()
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.body, self.parameters, self.columns, self.counts, self.signs

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.body, *self.parameters, self.digest

    def _sympystr(self, printer: StrPrinter) -> str:
        return str(printer.doprint(self.body))

    def rows(self) -> Iterator[tuple[dict[Symbol, Expr], int]]:
        """Each value is the decimal that it prints as."""
        for k, count in enumerate(self.counts):
            yield {y: sp.Rational(repr(float(c[k]))) for y, c in self.columns.items()}, int(count)


class DataSum(Node):
    """DataSum(terms, *arguments) sums over the data. To the calculus it is an unknown function."""

    @property
    def terms(self) -> Terms:
        terms: Terms = self.args[0]
        return terms

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return tuple(self.args[1:])

    @property
    def body(self) -> Expr:
        values = dict(zip(self.terms.parameters, self.arguments, strict=True))
        return self.terms.body.xreplace(values)


class Within(Basic):
    """Within(x, lower, upper, integer, lower closed, upper closed): a range, to be printed."""

    @property
    def variable(self) -> Symbol:
        return self.args[0]

    @property
    def lower(self) -> Expr:
        return self.args[1]

    @property
    def upper(self) -> Expr:
        return self.args[2]

    @property
    def integer(self) -> bool:
        return bool(self.args[3])

    @property
    def lower_closed(self) -> bool:
        return bool(self.args[4])

    @property
    def upper_closed(self) -> bool:
        return bool(self.args[5])


class Statement(Basic):
    """Statement(left, Str(sign), right): mathematics inside a sentence, such as y ~ Beta(a, b)."""

    @staticmethod
    def of(left: Any, sign: str, right: Any) -> "Statement":
        return Statement(sp.sympify(left, strict=True), Str(sign), sp.sympify(right, strict=True))

    @property
    def left(self) -> Basic:
        return self.args[0]

    @property
    def sign(self) -> str:
        return str(self.args[1].name)

    @property
    def right(self) -> Basic:
        return self.args[2]


def indicator(condition: Boolean) -> Expr:
    return sp.Piecewise((1, condition), (0, True))
