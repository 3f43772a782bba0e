"""The density that is exported, and the program that computes its logarithm."""

from collections.abc import Mapping
from dataclasses import field
from enum import Enum, auto
from typing import Any

from sympy import Basic, Expr, Function, S, Symbol
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from symprior.core.domain import Domain
from symprior.core.matrices import Letter
from symprior.core.records import record

Shape = tuple[Expr | None, ...]  # None for a size that no symbol names


@record
class Input:
    """A symbol of the density. With a shape, it stands for the whole array."""

    symbol: Symbol
    name: str
    shape: Shape = ()


@record
class Density:
    value: Expr
    domain: Domain
    variables: tuple[Symbol, ...]
    inputs: list[Input]  # the variables first
    conditions: Boolean
    title: str
    notes: list[str]
    known: list[tuple[Input, Any]] = field(default_factory=list)  # a number or an array for each
    letters: Mapping[Symbol, Letter] = field(default_factory=dict)
    totals: Mapping[Symbol, Expr] = field(default_factory=dict)


class Kind(Enum):
    REAL = auto()
    WHOLE = auto()
    INDEX = auto()  # a size or a subscript


@record
class Slot:
    """A name in a program."""

    symbol: Symbol
    kind: Kind = Kind.REAL
    shape: Shape = ()


@record
class Assignment:
    slot: Slot
    value: Any  # a formula, or an array of data


@record
class Program:
    name: str
    arguments: list[Slot]
    variables: list[tuple[Slot, Expr, Expr]]  # each with the ends of its range
    given: list[Assignment]  # data and sizes, which the tests may use
    tests: list[Boolean]  # the value is -∞ unless they all hold
    parts: list[Assignment]
    value: Expr
    comment: list[str]
    has_matrices: bool
    with_masses: list[Slot]  # the variables that have point masses within an interval


class _Ratio(Function):
    """A quotient in a density that is 1 where its argument is 0. Each language has a routine."""

    @classmethod
    def eval(cls, u: Expr) -> Expr | None:
        return S.One if u == 0 else None


class Exprel(_Ratio):
    """(eᵘ - 1)/u."""


class Log1pRatio(_Ratio):
    """log(1 + u)/u."""


class Operation(Expr):
    """A node of a program, which SymPy's algebra leaves alone."""

    is_commutative = True
    is_number = False

    @property
    def name(self) -> str:
        return str(self.args[0].name)


class Call(Operation):
    """Call(name, *arguments): a row of functions.toml."""

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return tuple(self.args[1:])


class ArrayCall(Call):
    """One whose value is a vector or a matrix."""


class Loop(Operation):
    """Loop(name, body, index, size): the sum, max, min or vector of the body over 1..size."""

    @property
    def body(self) -> Expr:
        return self.args[1]

    @property
    def index(self) -> Symbol:
        return self.args[2]

    @property
    def size(self) -> Expr:
        return self.args[3]

    @property
    def free_symbols(self) -> set[Basic]:
        return (self.body.free_symbols - {self.index}) | self.size.free_symbols


class Element(Operation):
    """Element(array, *subscripts), which count from 1."""

    @property
    def array(self) -> Symbol:
        return self.args[0]

    @property
    def subscripts(self) -> tuple[Expr, ...]:
        return tuple(self.args[1:])


class Choice(Operation):
    """Choice(test, value, otherwise). SymPy's Piecewise would rewrite the test."""


def call(name: str, *arguments: Expr) -> Call:
    return Call(Str(name), *map(S, arguments))


def array_call(name: str, *arguments: Expr) -> ArrayCall:
    return ArrayCall(Str(name), *map(S, arguments))


def loop(name: str, body: Expr, index: Symbol, size: Expr) -> Expr:
    if index in body.free_symbols:
        return Loop(Str(name), body, index, size)
    if name == "vector":
        return body * array_call("ones", size)
    return size * body if name == "sum" else body


def comparison(kind: type, left: Expr, right: Expr | int) -> Boolean:
    return kind(left, S(right), evaluate=False)


MINUS_INFINITY = -call("infinity")
