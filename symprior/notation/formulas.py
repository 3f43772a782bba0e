"""Syntax trees to SymPy expressions, conditions and ranges."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core import limits
from symprior.core.errors import NotationError
from symprior.core.expressions import bare, build, is_open, power
from symprior.core.nodes import Partial, free, symbol
from symprior.core.ranges import Range
from symprior.families import by_name, plain
from symprior.notation.functions import FUNCTIONS, counts, function_name
from symprior.notation.parser import Tree
from symprior.precise.point import Point
from symprior.precise.quadrature import NoValueError

_CONSTANTS = {"e": sp.E, "pi": sp.pi, "EulerGamma": sp.EulerGamma, "Catalan": sp.Catalan}
_INFINITE = ("oo", "inf", "infinity", "infty")
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "!=": sp.Ne}


def number(text: str) -> sp.Rational:
    """A decimal, as the exact rational that it spells."""
    exponent = text.lower().partition("e")[2]
    if len(text) > limits.DIGITS or abs(int(exponent or 0)) > limits.DIGITS:
        raise NotationError(f"{text[:20]} has more than {limits.DIGITS} digits.")
    return sp.Rational(*Decimal(text).as_integer_ratio())


def unknown_name(tree: Tree, name: str) -> NotationError:
    known = {
        **{plain(n): n for n in FUNCTIONS},
        **{key: family.name for key, family in by_name().items()},
    }
    close = difflib.get_close_matches(plain(name), known, n=1, cutoff=0.7)
    hint = (
        f"Did you mean {known[close[0]]}?" if close else "`symprior families` lists the families."
    )
    return tree.error(f"{name} is not a known family or function. {hint}")


@dataclass
class Scope:
    """The names that are symbols, and those that stand for a formula."""

    symbols: set[str] = field(default_factory=set)
    definitions: dict[str, Tree | Expr] = field(default_factory=dict)
    places: dict[Symbol, Tree] = field(default_factory=dict)  # where each symbol was first used

    def formula(self, tree: Tree, infinite: bool = False) -> Expr:
        """The expression, which may be ±∞ only if `infinite`."""
        value = self._value(tree, infinite)
        if value.has(S.NaN, S.ComplexInfinity) or (value.is_infinite and not infinite):
            raise tree.error("This is infinite or undefined.")
        scale = value.as_coeff_Mul()[0]
        if scale.is_Rational and max(abs(scale.p), scale.q).bit_length() > 3.4 * limits.DIGITS:
            raise tree.error(f"This number has more than {limits.DIGITS} digits.")
        if value.args and not free(value) and not is_open(value):
            try:
                reach = abs(Point({}, 10).log(value))
            except NoValueError:
                raise tree.error("This is not a real number that can be computed.") from None
            if 1e12 < reach < float("inf"):
                raise tree.error("This number is too large or too small to work with.")
        return value

    def _value(self, tree: Tree, infinite: bool) -> Expr:
        kind = tree.kind
        if kind == "number":
            try:
                return number(tree.value)
            except NotationError as error:
                raise tree.error(str(error)) from None
        if kind == "name":
            return self._name(tree)
        if kind == "call":
            return self._call(tree)
        if kind == "group" and len(tree.parts) == 1 and tree.value in ("()", "[]", "{}"):
            return self.formula(tree.parts[0], infinite)
        if kind not in ("+", "*", "beside", "negate", "invert", "^", "!", "%"):
            raise tree.error("A formula is expected here.")
        if kind == "beside":
            self._note_calls(tree)
        parts = [self.formula(part, infinite and kind == "negate") for part in tree.parts]
        if kind == "^":
            base, exponent = map(bare, parts)
            if base.is_Rational and exponent.is_Rational and abs(base) not in (0, 1):
                if abs(exponent) * max(abs(base.p), base.q).bit_length() > 5 * limits.DIGITS:
                    raise tree.error(f"This number has more than {limits.DIGITS} digits.")
                return base**exponent if exponent.is_Integer else power(base, exponent)
            return power(base, exponent)
        if kind == "!":
            return build(sp.factorial, parts[0])
        if kind in ("negate", "invert", "%"):
            return (
                -parts[0]
                if kind == "negate"
                else 1 / parts[0]
                if kind == "invert"
                else parts[0] / 100
            )
        return sp.Add(*parts) if kind == "+" else sp.Mul(*parts)

    def _note_calls(self, tree: Tree) -> None:
        """Remember `name(...)`: if the name has no range, it is an unknown function."""
        for name, following in pairwise(tree.parts):
            inner = following.parts[0] if following.kind == "^" else following
            if name.kind == "name" and inner.value == "()" and len(name.value) > 2:
                self.places.setdefault(
                    symbol(name.value),
                    Tree("call", name.value, (), name.text, name.start, name.end),
                )

    def _name(self, tree: Tree) -> Expr:
        name = tree.value
        if name in self.definitions:
            meaning = self.definitions[name]
            if isinstance(meaning, Tree):
                self.definitions[name] = S.NaN  # so that a circular definition is undefined
                meaning = self.definitions[name] = self.formula(meaning)
            return meaning
        if name.lower() in _INFINITE:
            return S.Infinity
        if name in _CONSTANTS and name not in self.symbols:
            return _CONSTANTS[name]
        self.places.setdefault(symbol(name), tree)
        if len(self.places) > limits.SYMBOLS:
            raise tree.error(f"The text has more than {limits.SYMBOLS} symbols.")
        return symbol(name)

    def _call(self, tree: Tree) -> Expr:
        name, parts = function_name(tree.value), tree.parts
        if name is None:
            if plain(tree.value) in by_name():
                raise tree.error(
                    "A family must stand alone after '~'. To combine families, use Mixture."
                )
            raise unknown_name(tree, tree.value)
        if len(parts) not in counts(name):
            raise tree.error(
                f"{tree.value} takes {' or '.join(map(str, counts(name)[:3]))} arguments, not "
                f"{len(parts)}."
            )
        if tree.value in self.symbols and len(parts) == 1:
            other = {"gamma": "Gamma", "Gamma": "gamma", "psi": "digamma"}.get(
                tree.value, tree.value.swapcase()
            )
            raise tree.error(
                f"{tree.value} is also a symbol, so this is ambiguous. Write {tree.value} * "
                f"({parts[0]}) for the product, or {other}({parts[0]}) for the function."
            )
        if name == "piecewise":
            if not all(p.kind == "group" and len(p.parts) == 2 for p in parts):
                raise tree.error("Write Piecewise((formula, condition), ..., (formula, True)).")
            pairs = [(self.formula(p.parts[0]), self.condition(p.parts[1])) for p in parts]
            return sp.Piecewise(*pairs, (0, True))
        if name in ("integral", "sum", "diff"):
            return self._binder(name, tree)
        if name not in FUNCTIONS:
            raise tree.error("A formula is expected here, not a condition.")
        args = [self.formula(part) for part in parts]
        if name == "polygamma" and not (args[0].is_Integer and 0 <= args[0] <= 20):
            raise parts[0].error("The order of polygamma must be a whole number from 0 to 20.")
        return FUNCTIONS[name][1](*args)

    def _binder(self, name: str, tree: Tree) -> Expr:
        body, variable = self.formula(tree.parts[0]), self.formula(tree.parts[1])
        if not variable.is_Symbol:
            raise tree.parts[1].error(f"The second argument of {name} must be a symbol.")
        rest = [self.formula(part, infinite=True) for part in tree.parts[2:]]
        if name != "diff":
            return (sp.Sum if name == "sum" else sp.Integral)(body, (variable, *rest))
        if rest and rest[0] not in (1, 2, 3):
            raise tree.parts[2].error("The order of a derivative must be 1, 2 or 3.")
        return Partial(body, *[variable] * int(rest[0] if rest else 1))

    def condition(self, tree: Tree) -> Any:
        if tree.kind == "group" and len(tree.parts) == 1:
            return self.condition(tree.parts[0])
        if tree.kind in ("and", "or"):
            return (sp.And if tree.kind == "and" else sp.Or)(*map(self.condition, tree.parts))
        if tree.kind == "name" and tree.value.lower() in ("true", "false"):
            return S(tree.value.lower() == "true")
        if tree.kind == "call" and tree.value in ("Eq", "Ne") and len(tree.parts) == 2:
            return getattr(sp, tree.value)(*map(self.formula, tree.parts))
        if tree.kind == "in":
            x, listed = self.formula(tree.parts[0]), tree.parts[1]
            if listed.value == "{}" and all(p.kind != ".." for p in listed.parts):
                return sp.Or(*(sp.Eq(x, self.formula(p)) for p in listed.parts))
            where = self.set(listed)
            whole = sp.Eq(sp.floor(x), x) if where.integer else S.true
            return sp.And(whole, *where.conditions(x))
        if tree.kind != "compare":
            raise tree.error("A condition such as x < 1 is expected here.")
        sides = [bare(self.formula(part, infinite=True)) for part in tree.parts]
        return sp.And(
            *(
                _RELATIONS[sign](a, b)
                for sign, (a, b) in zip(tree.value, pairwise(sides), strict=True)
            )
        )

    def set(self, tree: Tree) -> Range:
        if tree.kind == "name" and tree.value.lower() in ("r", "reals", "real", "z", "integers"):
            return Range(integer=tree.value.lower() in ("z", "integers"))
        if tree.kind == "..":
            return Range(*(self.formula(p, infinite=True) for p in tree.parts), integer=True)  # type: ignore[misc]
        if tree.kind == "group" and tree.value == "{}" and tree.parts:
            return self._listed(tree)
        if tree.kind == "group" and len(tree.parts) == 2:
            lower, upper = (self.formula(p, infinite=True) for p in tree.parts)
            return Range(lower, upper, False, tree.value[0] == "[", tree.value[1] == "]")
        if tree.value == "N":
            raise tree.error("N may or may not hold 0. Write 0..oo or 1..oo.")
        raise tree.error("Write a range as R, Z, (0, 1), [0, 1], 0..n or {0, 1}.")

    def _listed(self, tree: Tree) -> Range:
        if len(tree.parts) == 1 and tree.parts[0].parts and tree.parts[0].kind == "..":
            return self.set(tree.parts[0])
        dots = next((k for k, p in enumerate(tree.parts) if p.kind == ".."), len(tree.parts))
        head = [self.formula(p) for p in tree.parts[:dots]]
        tail = [self.formula(p, infinite=True) for p in tree.parts[dots + 1 :]]
        if (
            not head
            or len(tail) > 1
            or not all(v.is_Integer for v in head)
            or sorted(head) != list(range(min(head), max(head) + 1))
        ):
            raise tree.error(
                "A set must list consecutive whole numbers, such as {0, 1} or {0, 1, ..., n}."
            )
        return Range(
            min(head),
            max(head) if dots == len(tree.parts) else tail[0] if tail else S.Infinity,
            True,
        )

    def ranged(self, tree: Tree) -> tuple[Symbol, Range] | None:
        """The symbol that a statement ranges, and its range; None for any other comparison."""
        target = range_target(tree)
        if target is None:
            return None
        x = self.formula(target)
        if tree.kind == "in":
            return (x, self.set(tree.parts[1])) if x.is_Symbol else None
        ends: dict[str, Any] = {}
        at = tree.parts.index(target)
        for k, sign in enumerate(tree.value):
            other = self.formula(tree.parts[k + (k >= at)], infinite=True)
            end = "upper" if (sign[0] == "<") == (k >= at) else "lower"
            if end in ends:
                raise tree.error("The comparisons of a chain must point the same way.")
            ends |= {end: other, f"{end}_closed": sign.endswith("=")}
        return (x, Range(**ends)) if x.is_Symbol and x not in Range(**ends).symbols else None

    def require_ranges(self, used: Iterable[Symbol], ranged: Iterable[Symbol]) -> None:
        known = {s.name for s in ranged}
        missing = [s for s in self.places if s in set(used) and s.name not in known]
        for s in sorted(missing, key=lambda s: self.places[s].kind != "call")[:1]:
            if self.places[s].kind == "call":
                raise unknown_name(self.places[s], s.name)
            hint = f"Give it one, such as '{s} > 0' or '{s} in R'."
            if factors := _as_product(s.name, known | {"pi", "e"}):
                hint = (
                    f"If you mean a product, write '{' '.join(factors)}'. Otherwise give it one, "
                    f"such as '{s} > 0'."
                    if len(factors) > 1
                    else hint
                )
            raise self.places[s].error(f"{s} has no range. {hint}")


def range_target(tree: Tree) -> Tree | None:
    """A chain's middle; a single comparison's left side if that is a name, else its right."""
    if tree.kind == "in":
        return tree.parts[0] if tree.parts[0].kind == "name" else None
    if tree.kind != "compare" or len(tree.parts) > 3 or {"=", "!="} & set(tree.value):
        return None
    options = tree.parts[1:2] if len(tree.parts) == 3 else tree.parts
    return next((p for p in options if p.kind == "name" and p.value.lower() not in _INFINITE), None)


def _as_product(name: str, known: set[str]) -> list[str] | None:
    found: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for word in sorted(known):
            if start in found and name.startswith(word, start):
                found.setdefault(start + len(word), [*found[start], word])
    return found.get(len(name))
