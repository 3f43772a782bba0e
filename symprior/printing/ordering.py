"""The order in which a book writes terms and factors: a + n + y, x² - 2x + 1, b x log x.

Symbols keep the order of their declaration, but constants come first, then counts and statistics,
and then variables. In the keys below, False sorts before True.
"""

from enum import IntEnum, auto
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from symprior.core import nodes
from symprior.core.digits import shortened
from symprior.core.domain import Domain
from symprior.core.matrices import Quadratic, Trace
from symprior.core.nodes import free
from symprior.core.parts import size
from symprior.core.symbols import is_indexed
from symprior.special.record import Form
from symprior.special.table import printed_as

Key = tuple[object, ...]

_APPLIED = printed_as(Form.APPLIED)
_CHOOSE = printed_as(Form.CHOOSE)
_OPERATORS = (sp.Integral, sp.Sum, nodes.Expectation, nodes.Aggregate, nodes.Over, nodes.DataSum)
_SHORT_TERM = 3  # in size


class _Rank(NamedTuple):
    role: int  # 0 for a constant, 1 for a variable, 2 for an observation of a sample
    is_statistic: bool
    is_count: bool
    declared: int


class _Kind(IntEnum):
    """Of a factor, in the order in which they are written."""

    NUMBER = auto()
    BINOMIAL = auto()
    CONSTANT = auto()
    SYMBOLIC = auto()
    SUM = auto()
    ROOT = auto()
    EXPONENTIAL = auto()
    CALL = auto()
    OPERATOR = auto()


def coefficient(term: Expr) -> Expr:
    return term.as_coeff_Mul()[0]


def without_coefficient(term: Expr) -> Expr:
    return term.as_coeff_Mul()[1]


def has_minus(term: Expr) -> bool:
    """Whether it is written with a minus sign in front."""
    if isinstance(term, nodes.Factors):
        return has_minus(term.args[0])
    return bool(coefficient(term).is_extended_negative)


class Order:
    """`variables` are those of the densities on the page."""

    def __init__(self, domain: Domain, variables: tuple[Symbol, ...]) -> None:
        self.domain = domain
        self.variables = variables
        self._ranks = {x: self._declared_rank(x, k) for k, x in enumerate(domain.ranges)}

    def _declared_rank(self, x: Symbol, declared: int) -> _Rank:
        is_variable = x in self.variables
        role = 2 if is_indexed(x) else int(is_variable)
        is_count = self.domain[x].integer and not is_variable
        return _Rank(role, x in self.domain.definitions, is_count, declared)

    def _rank(self, x: Symbol) -> _Rank:
        if x in self._ranks:
            return self._ranks[x]
        return _Rank(int(x in self.variables), False, False, len(self._ranks))

    def position(self, expr: Basic) -> Key:
        """A key by the symbols alone."""
        return tuple(sorted((self._rank(x), x.name) for x in free(expr)))

    def has_variable(self, expr: Basic) -> bool:
        return not free(expr).isdisjoint(self.variables)

    def terms(self, total: Expr) -> list[Expr]:
        """The terms as declared, with numbers last, but never a minus sign first."""
        if isinstance(total, nodes.Series):
            return self._terms_of_series(total)
        ordered = sorted(total.args, key=lambda term: self._term_key(term, total))
        has_positive_constant = len(free(total)) == 1 and total.as_coeff_Add()[0] > 0
        if has_positive_constant and sum(map(has_minus, ordered)) > 1:
            return ordered[::-1]  # 1 - x - x², but x² - 2x + 1
        first = _opening_term(ordered)
        return [first, *(term for term in ordered if term is not first)]

    def _terms_of_series(self, series: nodes.Series) -> list[Expr]:
        terms = []
        for part in series.args:
            if part.is_Add:
                terms += self.terms(part)
            else:
                terms.append(part)
        return terms

    def _term_key(self, term: Expr, total: Expr) -> Key:
        number, rest = term.as_coeff_Mul()
        has_call = any(
            node.is_Function and not isinstance(node, sp.exp)
            for node in sp.preorder_traversal(rest)
        )
        is_fractional_constant = not free(total) and not number.is_Integer
        is_long = size(rest) > _SHORT_TERM and not has_call
        degree = _degree(rest) if len(free(total)) == 1 else 0
        return (
            not free(term),
            not has_call,
            has_minus(term),
            is_fractional_constant,
            is_long,
            -degree,
            self.position(rest),
            term.is_Rational,
            sp.default_sort_key(shortened(rest)),
        )

    def factors(self, factors: list[Expr]) -> list[Expr]:
        return sorted(factors, key=self._factor_key)

    def _factor_key(self, factor: Expr) -> Key:
        base, exponent = factor.as_base_exp()
        kind = self._kind(factor)
        # A function without brackets goes last, or it would seem to take in what follows.
        is_open_ended = isinstance(base, _APPLIED) and bool(exponent.is_Integer)
        is_of_kernel = self.has_variable(factor) and kind is not _Kind.BINOMIAL
        return (
            kind is _Kind.OPERATOR,
            is_open_ended,
            is_of_kernel and not exponent.is_Integer,
            kind,
            self.position(base),
            size(base),
            sp.default_sort_key(shortened(factor)),
        )

    def _kind(self, factor: Expr) -> _Kind:
        base, exponent = factor.as_base_exp()
        is_statistic = isinstance(self.domain.definitions.get(base), nodes.Aggregate)
        if isinstance(base, (*_OPERATORS, Quadratic, Trace)) or is_statistic:
            return _Kind.OPERATOR
        if isinstance(base, _CHOOSE):
            return _Kind.BINOMIAL
        if factor.is_Number:
            return _Kind.NUMBER
        if exponent == S.Half:
            return _Kind.ROOT
        if isinstance(factor, sp.exp):
            return _Kind.EXPONENTIAL
        if base.is_Function or isinstance(base, nodes.Shown):
            return _Kind.CALL
        if base.is_Add:
            return _Kind.SUM
        if free(base):
            return _Kind.SYMBOLIC
        return _Kind.CONSTANT

    def arguments(self, arguments: tuple[Expr, ...]) -> list[Expr]:
        """Of a symmetric function, by their constants as declared: B(a + y, b + n - y)."""

        def key(argument: Expr) -> Key:
            constant, _ = argument.as_independent(*self.variables, as_Add=True)
            return self.position(constant)[-1:], size(argument)

        return sorted(arguments, key=key)

    def reads_backwards(self, difference: Expr) -> bool:
        """(μ - x)² is better as (x - μ)²."""
        is_number = not free(difference)

        def key(term: Expr) -> Key:
            return (
                term.has(nodes.Abbreviation, nodes.Over),
                not self.has_variable(term),
                not any(map(is_indexed, free(term))),
                not (
                    is_indexed(without_coefficient(term))
                    and without_coefficient(term) in self.variables
                ),
                not (is_number and term == -1),
                not free(term),
                self.position(term),
            )

        leading = min(difference.args, key=key)
        if not has_minus(leading) or not (is_number or free(leading)):
            return False
        return not difference.as_coeff_Add()[0] > 0  # 1 - p stays


def _degree(monomial: Expr) -> Expr:
    exponents = (factor.as_base_exp()[1] for factor in sp.Mul.make_args(monomial))
    return sum(exponent for exponent in exponents if exponent.is_Rational)


def _opening_term(ordered: list[Expr]) -> Expr:
    ends_in_one = len(ordered) == 2 and ordered[1] == 1
    if ends_in_one and not without_coefficient(ordered[0]).is_Symbol:
        return ordered[1]  # 1 + x², but n + 1
    return next((term for term in ordered if not has_minus(term)), ordered[0])
