"""Numbers, sums, products and powers as a book sets them: x - μ, 1/(σ√(2π))."""

import re
from collections.abc import Sequence
from copy import copy
from typing import Self

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.symbol import Str

from symprior.core import nodes
from symprior.core.building import bare
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain
from symprior.core.matrices import Det, Entry, MultiGamma
from symprior.core.parts import size
from symprior.core.symbols import Indexed, is_index, is_indexed
from symprior.printing.decimals import as_decimal
from symprior.printing.joining import (
    APPLIED,
    ATOM,
    POWER,
    PRODUCT,
    SUM,
    Binding,
    Typeset,
    as_spelt,
    bracketed_below,
    joined,
    later_term,
    slashed,
)
from symprior.printing.ordering import Order, coefficient, has_minus, without_coefficient
from symprior.printing.quotients import as_quotient, reciprocal
from symprior.printing.spellings import outermost
from symprior.printing.styles import Text
from symprior.special.record import Form
from symprior.special.table import RECORDS, kinds, printed_as

_POSTFIX = printed_as(Form.POSTFIX)
_TAKING_POWERS = kinds(lambda record: record.printed.takes_power)
_FOLLOWING_BARE = (
    nodes.Shown,
    nodes.Abbreviation,
    nodes.Label,
    Det,
    Entry,
    MultiGamma,
    *kinds(lambda record: record.printed.follows_bare),
)
_CONSTANTS = {sp.pi: "pi", sp.E: "e", sp.EulerGamma: "gamma", sp.Catalan: "G"}
_INITIALS = {sp.EulerGamma: "E", sp.Catalan: "C"}  # mark a constant whose letter a symbol has

_LONGEST_EXPONENT = 9  # in size, beyond which eˣ is exp(x)
_FINEST_IN_EXPONENT = 4  # the denominator up to which an exponent is never a decimal
_ROUND_NUMBER = re.compile(r"([1-9])(0{7,})")
_TALL = re.compile(r"\\(left|frac|int|sum_)")
_KEPT_ON_TOP = (r"\sqrt", r"\Gamma", r"\psi", "B")  # of a fraction, however tall


class Arithmetic:
    """Sets expressions in one style. A method `_Kind` sets the nodes of that class.

    It sets them as in a display. Its twins `inline` and `in_exponent` set them in those places.
    """

    small = False  # in a sentence, a limit or an exponent, where a fraction takes a slash
    is_exponent = False  # where 1/2 is never 0.5

    def __init__(
        self,
        style: Text,
        domain: Domain,
        conventions: Conventions,
        variables: tuple[Symbol, ...] = (),
    ) -> None:
        self.style = style
        self.domain = domain
        self.conventions = conventions
        self.order = Order(domain, variables)
        # Breaking sets the same parts again and again. The twins share this.
        self._already_set: dict[tuple[Basic, bool, bool], Typeset] = {}

    @property
    def inline(self) -> Self:
        twin = copy(self)
        twin.small = True
        return twin

    @property
    def in_exponent(self) -> Self:
        twin = self.inline
        twin.is_exponent = True
        return twin

    def __call__(self, expr: Basic) -> str:
        return self.typeset(expr).text

    def typeset(self, expr: Basic) -> Typeset:
        if isinstance(expr, sp.MatrixBase):
            rows = [[self(entry) for entry in row] for row in expr.tolist()]
            return Typeset(self.style.matrix(rows), ATOM)
        key = expr, self.small, self.is_exponent
        if key not in self._already_set:
            self._already_set[key] = self._by_kind(expr)
        return self._already_set[key]

    def _by_kind(self, expr: Basic) -> Typeset:
        if isinstance(expr, Expr):
            expr = bare(expr)
        for kind in type(expr).__mro__:
            if method := getattr(self, f"_{kind.__name__}", None):
                return method(expr)
        raise TypeError(f"cannot set {expr!r}")

    def _tight(self, expr: Basic, least: Binding) -> str:
        return bracketed_below(least, self.typeset(expr), self.style)

    # Symbols and numbers.

    def _Symbol(self, x: Symbol) -> Typeset:
        definition = self.domain.definitions.get(x)
        if isinstance(definition, nodes.Aggregate) and x.name not in self.style.symbols:
            return self.typeset(definition)
        if (root := self._root_of(x)) is not None:
            return Typeset(self.style.superscript(root, "2"), POWER)
        if x.name in self.style.symbols:
            return as_spelt(self._letter(x))
        if is_indexed(x) and x.stem in self.style.symbols:
            is_raised = as_spelt(self.style.symbols[x.stem]).binding is POWER
            return Typeset(self._letter(x), POWER if is_raised else ATOM)
        return Typeset(self._letter(x), ATOM)

    def _is_taken(self, letter: str) -> bool:
        """Whether a symbol prints as this."""
        return any(self.style.symbol(x.name) == letter for x in self.domain.ranges)

    def _letter(self, x: Symbol) -> str:
        if is_index(x):
            return self.style.symbol(x.stem)
        if is_indexed(x) and x.name not in self.style.symbols:
            return self.style.element(x.stem, list(map(self, x.subscripts)))
        if x in self.domain.definitions:
            return self.style.statistic(x.name)
        return self.style.symbol(x.name)

    def _root_of(self, x: Expr) -> str | None:
        """σ, for the symbol that stands for σ²."""
        declared = self.domain.arrays.get(x.stem, x) if is_indexed(x) else x
        root = self.conventions.squares.get(declared)
        if root is None or x.name in self.style.symbols:
            return None
        if is_indexed(x):
            return self._letter(Indexed(root.partition("[")[0], *x.subscripts))
        return bracketed_below(ATOM, as_spelt(self.style.symbol(root)), self.style)

    def _Str(self, word: Str) -> Typeset:
        return Typeset(self.style.symbols.get(word.name) or self.style.word(word.name), ATOM)

    def _NumberSymbol(self, constant: Expr) -> Typeset:
        letter = self.style.word(_CONSTANTS[constant])
        if constant in _INITIALS and self._is_taken(letter):
            letter = self.style.subscript(letter, self.style.upright(_INITIALS[constant]))
        return Typeset(letter, ATOM)

    def _Number(self, number: Expr) -> Typeset:
        if number.is_extended_negative:
            return Typeset("-" + self(-number), SUM)
        if number.is_infinite:
            return Typeset(self.style.sign("∞"), ATOM)
        if number is S.NaN:
            return Typeset(self.style.words("undefined"), ATOM)
        if number.is_Float:
            return self._digits(str(number))
        stays_a_fraction = self.is_exponent and number.q <= _FINEST_IN_EXPONENT
        if digits := as_decimal(number, self.conventions.decimals and not stays_a_fraction):
            return self._digits(digits)
        if number.is_Integer:
            return self._digits(str(number))
        return self._over([_whole(number.p)], [_whole(number.q)])

    def _digits(self, digits: str) -> Typeset:
        if round_number := _ROUND_NUMBER.fullmatch(digits):
            leading, zeros = round_number.groups()
            digits = f"{leading}e{len(zeros)}"
        mantissa, _, exponent = digits.partition("e")
        if not exponent or not self.style.stacked:
            return Typeset(digits.rstrip("."), POWER if exponent else ATOM)
        scale = self.style.superscript("10", str(int(exponent)))
        if mantissa == "1":
            return Typeset(scale, PRODUCT)
        return Typeset(f"{mantissa} {self.style.sign('×')} {scale}", PRODUCT)

    # Sums.

    def _Add(self, total: Expr) -> Typeset:
        denominator = self._shared_denominator(total.args)
        if denominator == 1:
            return self._with_halves_together(total)
        below = [_whole(denominator)]
        if all(map(has_minus, total.args)):
            opposite = self._over([self.typeset(total * -denominator)], below)
            return Typeset("-" + opposite.text, SUM)
        return self._over([self.typeset(total * denominator)], below)

    def _with_halves_together(self, total: Expr) -> Typeset:
        """a + (n - 1)/2 for a + n/2 - 1/2."""
        halves = [term for term in total.args if self._shared_denominator([term]) == 2]
        if len(halves) < 2:
            return self._term_by_term(total)
        others = [term for term in self.terms(total) if term not in halves]
        numbers, symbols = sp.sift(others, lambda term: term.is_number, binary=True)
        first, *rest = map(self, [*symbols, sp.Add(*halves), *numbers])
        return Typeset(" ".join([first, *map(later_term, rest)]), SUM)

    def _shared_denominator(self, terms: Sequence[Expr]) -> int:
        """2 for n/2 + 1/2, which is set as (n + 1)/2. It is 1 unless all the terms are as plain."""
        denominators = set()
        for term in terms:
            is_decimal = term.is_Rational and as_decimal(
                term, self.conventions.decimals and term.q > 2
            )
            is_plain = coefficient(term).is_Rational and without_coefficient(term).is_Atom
            if is_decimal or not is_plain:
                return 1
            denominators.add(coefficient(bare(term)).q)
        if len(denominators) > 1:
            return 1
        return int(denominators.pop())

    def _Series(self, total: nodes.Series) -> Typeset:
        if len(total.args) == 1:
            return self.typeset(total.args[0])
        return self._term_by_term(total)

    def terms(self, total: Expr) -> list[Expr]:
        """In their order, but for a minus sign in front. A product may gain one as it is set."""
        terms = self.order.terms(total)
        ends_in_a_word = isinstance(total, nodes.Series) and _is_a_word(terms[-1])
        movable = terms[:-1] if ends_in_a_word else terms
        first = next((k for k, term in enumerate(movable) if not self(term).startswith("-")), 0)
        return [terms[first], *terms[:first], *terms[first + 1 :]]

    def _term_by_term(self, total: Expr) -> Typeset:
        first, *rest = map(self, self.terms(total))
        return Typeset(" ".join([first, *map(later_term, rest)]), SUM)

    # Products.

    def _Mul(self, product: Expr) -> Typeset:
        quotient = as_quotient(product, self.order, self.conventions)
        top, bottom = self._each(quotient.top), self._each(quotient.bottom)
        top[:-1] = map(_before_a_factor, top[:-1])
        bottom[:-1] = map(_before_a_factor, bottom[:-1])
        if bottom and not self.small:
            magnitude = self._beside_a_fraction(top, bottom)
        else:
            magnitude = self._over(top, bottom)
        if quotient.is_negative:
            return Typeset("-" + bracketed_below(PRODUCT, magnitude, self.style), SUM)
        return magnitude

    def _each(self, factors: list[Expr]) -> list[Typeset]:
        return [self.typeset(factor) for factor in factors]

    def _over(self, top: list[Typeset], bottom: list[Typeset]) -> Typeset:
        if not bottom:
            return joined(top, self.style)
        if self.small or not self.style.stacked:
            return slashed(top, bottom, self.style)
        above, below = (joined(side, self.style).text for side in (top, bottom))
        return Typeset(self.style.fraction(above, below), PRODUCT)

    def _beside_a_fraction(self, top: list[Typeset], bottom: list[Typeset]) -> Typeset:
        """Long factors read better beside a short fraction than on top of it."""
        leading = [f for f in top if f.text.startswith(r"\binom")]
        trailing = [f for f in _from_first_tall(top) if f not in leading]
        fraction = self._over([f for f in top if f not in leading + trailing], bottom)
        return joined([*leading, fraction, *trailing], self.style)

    def _Factors(self, product: nodes.Factors) -> Typeset:
        first, *rest = product.args
        if has_minus(first) and rest:
            return Typeset("-" + self._tight(nodes.Factors(-first, *rest), PRODUCT), SUM)
        parts = self._each([f for f in product.args if f != 1])
        if not self.style.stacked and len(parts) == 2 and isinstance(rest[0], nodes.Expectation):
            weight, mean = parts
            is_a_product = first.is_Pow or first.is_Mul or first.is_Rational
            if is_a_product and weight.binding is PRODUCT and "/" in weight.text:
                _, top, bottom = as_quotient(first, self.order, self.conventions)
                if bottom:  # E[y]/p², not (1/p²) E[y]
                    return self._over([*self._each(top), mean], self._each(bottom))
        return joined([*map(_before_a_factor, parts[:-1]), *parts[-1:]], self.style)

    # Powers.

    def _Pow(self, power: Expr) -> Typeset:
        base = power.base
        exponent = bare(power.exp)
        if exponent.is_Rational and exponent < 0:
            return self._over([], [self.typeset(reciprocal(base, exponent))])
        root = self._root_of(base)
        if root is not None and exponent == S.Half:
            return Typeset(root, ATOM)
        if root is not None and (2 * exponent).is_Integer:
            return Typeset(self.style.superscript(root, str(2 * exponent)), POWER)
        if exponent == S.Half:
            radicand = self.typeset(base)
            return Typeset(self.style.root(radicand.text, radicand.is_atom), POWER)
        if exponent.is_even and base.is_Add and self.order.reads_backwards(base):
            base = -base
        above = self.in_exponent.typeset(exponent)
        if isinstance(base, _TAKING_POWERS) and exponent.is_Integer:
            head = self.style.word(RECORDS[base.func].printed.word)
            return self._applied(self.style.superscript(head, above.text), base.args[0])
        if isinstance(base, (*_POSTFIX, *_TAKING_POWERS)):  # or the power might be the argument's
            return self.raised(self.style.brackets(self(base)), above)
        return self.raised(self._tight(base, ATOM), above)

    def _Raised(self, power: nodes.Raised) -> Typeset:
        base, exponent = power.args
        return self.raised(self._tight(base, ATOM), self.in_exponent.typeset(exponent))

    def _exp(self, call: Expr) -> Typeset:
        (exponent,) = call.args
        if size(exponent) > _LONGEST_EXPONENT:
            return Typeset(self.style.word("exp") + self.style.brackets(self(exponent)), ATOM)
        return self.raised("e", self.inline.typeset(exponent))

    def raised(self, base: str, exponent: Typeset) -> Typeset:
        return Typeset(self.style.superscript(base, exponent.text, exponent.is_atom), POWER)

    def _applied(self, head: str, argument: Expr) -> Typeset:
        """log x, but log(1 - x)."""
        text, binding, _ = self.typeset(argument)
        if isinstance(argument, Det) and (matrix := self.typeset(argument.matrix)).is_atom:
            text = f"{self.style.word('det')} {matrix.text}"
        is_bare = argument.is_Atom or isinstance(argument, _FOLLOWING_BARE)
        if binding is ATOM and is_bare and not text.startswith("("):
            return Typeset(f"{head} {text}", APPLIED, is_open=True)
        return Typeset(head + self.style.brackets(text), ATOM)


def _whole(number: int) -> Typeset:
    return Typeset(str(number), ATOM)


def _from_first_tall(factors: list[Typeset]) -> list[Typeset]:
    """None if that one is a sum, which needs no brackets on top of a fraction."""
    for k, factor in enumerate(factors):
        if _TALL.search(factor.text) and not factor.text.startswith(_KEPT_ON_TOP):
            if factor.binding is SUM:
                return []
            return factors[k:]
    return []


def _before_a_factor(part: Typeset) -> Typeset:
    """In a/b c, the slash could take in the c, so a/b is as loose as a sum."""
    if part.binding is PRODUCT and "/" in outermost(part.text):
        return Typeset(part.text, SUM)
    return part


def _is_a_word(term: Expr) -> bool:
    """Such as the "const" that ends a logarithm."""
    label = term.appearance if isinstance(term, nodes.Shown) else None
    return isinstance(label, nodes.Label) and label == nodes.Label.of(label.name)
