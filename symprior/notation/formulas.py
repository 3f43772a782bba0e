"""Syntax trees to SymPy expressions, conditions and ranges."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr, S, Symbol

from symprior.core import limits
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError
from symprior.core.expressions import bare, build, is_open, power
from symprior.core.nodes import Largest, Partial, Product, Smallest, Total, free, indicator
from symprior.core.ranges import COUNTS, Range
from symprior.core.symbols import is_index, is_indexed, symbol
from symprior.evaluation.precise.point import Point
from symprior.families import by_name, plain
from symprior.notation.functions import FUNCTIONS, PRIMED, counts, function_name
from symprior.notation.spelling import Spelling, symbol_spelt
from symprior.notation.trees import Tree
from symprior.special.certified import NoValueError

_CONSTANTS = {
    "e": sp.E, "E": sp.E, "pi": sp.pi, "EulerGamma": sp.EulerGamma, "Catalan": sp.Catalan,
}  # fmt: skip
_INFINITE = ("oo", "inf", "infinity", "infty")
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "!=": sp.Ne}


def number(text: str) -> sp.Rational:
    """A decimal, as the exact rational that it spells."""
    if "/" in text:  # from a sign such as ½
        return sp.Rational(text)
    exponent = text.lower().partition("e")[2]
    if len(text) > limits.DIGITS or abs(int(exponent or 0)) > limits.DIGITS:
        raise NotationError(f"{text[:20]} has more than {limits.DIGITS} digits.")
    return sp.Rational(*Decimal(text).as_integer_ratio())


def unknown_name(tree: Tree, name: str) -> NotationError:
    if plain(name) in by_name():
        return tree.error("A family must stand alone after '~', or in a sum with weights.")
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
    unapplied: set[Symbol] = field(default_factory=set)  # seen other than as f is in f(x)
    spelling: Spelling = field(default_factory=Spelling)
    size: Expr | None = None  # of the sample
    variances: list[Tree] = field(default_factory=list)  # positional, as in N(0, s^2)
    plain_spreads: list[tuple[Tree, str]] = field(default_factory=list)  # each with its keyword

    @staticmethod
    def of(domain: Domain, conventions: Conventions) -> "Scope":
        """For text about a model that has been read."""
        scope = Scope({x.name for x in domain.ranges}, size=sample_size(domain))
        scope.spelling.inherit(domain, conventions)
        return scope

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
        if kind == "group" and tree.is_condition:
            return indicator(self.condition(tree))
        if kind == "group" and len(tree.parts) == 1 and tree.value in ("()", "[]", "{}"):
            return self.formula(tree.parts[0], infinite)
        if kind == "cases":
            return self._cases(zip(tree.parts[::2], tree.parts[1::2], strict=True))
        if kind not in ("+", "*", "beside", "negate", "invert", "^", "!", "%"):
            raise tree.error("A formula is expected here.")
        if kind == "beside":
            return sp.Mul(*map(self._factor, tree.parts, [*tree.parts[1:], tree]))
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
        if kind == "negate":
            return -parts[0]
        if kind == "invert":
            return 1 / parts[0]
        if kind == "%":
            return parts[0] / 100
        return sp.Add(*parts) if kind == "+" else sp.Mul(*parts)

    def _factor(self, tree: Tree, following: Tree) -> Expr:
        """A name before a bracket is a factor if it has a range, or else an unknown function."""
        bracket = following.parts[0] if following.kind == "^" else following
        is_close = bracket.start == tree.end or tree.value == "E"  # E[x] is no multiple of e
        if tree.kind == "name" and bracket.kind == "group" and bracket is not tree and is_close:
            return self._name(tree, is_applied=True)
        return self.formula(tree)

    def _cases(self, rows: Iterable[tuple[Tree, ...]]) -> Expr:
        pairs = [(self.formula(value), self.condition(test)) for value, test in rows]
        return sp.Piecewise(*pairs, (0, True))

    def _name(self, tree: Tree, is_applied: bool = False) -> Expr:
        name = tree.value
        if name in self.definitions:
            meaning = self.definitions[name]
            if isinstance(meaning, Tree):
                self.definitions[name] = S.NaN  # so that a circular definition is undefined
                meaning = self.definitions[name] = self.formula(meaning)
            return meaning
        if name in self.spelling.squares:
            return sp.sqrt(self._name(tree.made("name", self.spelling.squares[name])))
        if name.lower() in _INFINITE:
            return S.Infinity
        if name in _CONSTANTS and name not in self.symbols and not (is_applied and name == "E"):
            return _CONSTANTS[name]
        if re.search(r"\[[0-9]+\]", name):
            raise tree.error(f"An index must be a letter. For one value, write {name[0]}_1.")
        if not is_applied:
            self.unapplied.add(symbol_spelt(name))
        self.places.setdefault(symbol_spelt(name), tree)
        if len(self.places) > limits.SYMBOLS:
            raise tree.error(f"The text has more than {limits.SYMBOLS} symbols.")
        return symbol_spelt(name)

    def _call(self, tree: Tree) -> Expr:
        name, parts = function_name(tree.value), tree.parts
        if name is None:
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
            return self._cases(p.parts for p in parts)
        if name in ("integral", "sum", "product"):
            return self._total(name, tree)
        if name in ("diff", "derivative"):
            return self._derivative(tree)
        if name not in FUNCTIONS:
            raise tree.error("A formula is expected here, not a condition.")
        args = [self.formula(part) for part in parts]
        if name in PRIMED and not (args[0].is_Integer and 0 <= args[0] <= 20):
            raise parts[0].error(f"The order of {name} must be a whole number from 0 to 20.")
        if name in ("max", "min") and len(args) == 1:
            return self._extreme(name, args[0], tree)
        if name == "gamma" and args[1:] and tree.value == "gamma":
            raise tree.error("This is ambiguous. Write lowergamma(a, x) or uppergamma(a, x).")
        return FUNCTIONS[name].formula(*args)

    def _bound(self, tree: Tree) -> Symbol:
        variable = self.formula(tree)
        if not variable.is_Symbol:
            raise tree.error("The name of a variable is expected here.")
        return variable

    def _total(self, name: str, tree: Tree) -> Expr:
        """As integral(f, x, a, b), or as SymPy prints it: Integral(f, (x, a, b), ...)."""
        body, *rest = tree.parts
        is_grouped = all(part.kind == "group" and part.parts[1:] for part in rest)
        spans = [part.parts for part in rest] if is_grouped else [tuple(rest)]
        if any(len(span) != 3 for span in spans):
            raise tree.error(f"Write {name}(f, x, a, b), with both its limits.")
        total = self.formula(body)
        for first, *ends in spans:
            x, lower, upper = self._bound(first), *(self.formula(e, infinite=True) for e in ends)
            is_sampled = any(is_indexed(y) and y != x for y in free(total))
            if is_indexed(x) and is_sampled and name != "integral" and lower == 1:
                total = (Total if name == "sum" else Product)(total, upper)
            elif name == "product" or (is_indexed(x) and is_sampled):
                raise tree.error("This can only run over a whole sample, from 1 to its size.")
            else:
                k = symbol(x.stem) if is_index(x) else x
                kind = sp.Sum if name == "sum" else sp.Integral
                total = build(kind, total.xreplace({x: k}), (k, lower, upper))
        return total

    def _extreme(self, name: str, value: Expr, tree: Tree) -> Expr:
        if self.size is None or not (value.is_Symbol and is_indexed(value)):
            raise tree.error(f"{name} takes two arguments or more, or a sample: {name}(y[i]).")
        return (Largest if name == "max" else Smallest)(value, self.size)

    def _derivative(self, tree: Tree) -> Expr:
        body, *rest = tree.parts
        variable, *order = rest[0].parts if rest[0].kind == "group" else rest
        count = self.formula(order[0]) if order else S.One
        if count not in (1, 2, 3) or (rest[0].kind == "group" and rest[1:]):
            raise tree.error("A derivative is in one variable, and its order is 1, 2 or 3.")
        return Partial(self.formula(body), *[self._bound(variable)] * int(count))

    def condition(self, tree: Tree) -> Any:
        if tree.kind == "group" and len(tree.parts) == 1:
            return self.condition(tree.parts[0])
        if tree.kind in ("and", "or"):
            return (sp.And if tree.kind == "and" else sp.Or)(*map(self.condition, tree.parts))
        if tree.kind == "not":
            return sp.to_nnf(~self.condition(tree.parts[0]), simplify=False)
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
        if tree.value in ("N0", "N_0"):
            return COUNTS
        if tree.value == "N":
            raise tree.error("N may or may not hold 0. Write 0..oo or 1..oo.")
        raise tree.error("Write a range as R, Z, (0, 1), [0, 1], 0..n or {0, 1}.")

    def _listed(self, tree: Tree) -> Range:
        items = [item for part in tree.parts for item in _without_spans(part)]
        dots = next((k for k, item in enumerate(items) if item.kind == ".."), len(items))
        head = [self.formula(item) for item in items[:dots]]
        tail = [self.formula(item, infinite=True) for item in items[dots + 1 :]]
        steps = sorted(value - head[0] for value in head if (value - head[0]).is_Integer)
        is_whole = bool(head) and (head[0].is_Integer or bool(free(head[0])))
        is_ending = all(b - a == 1 for a, b in pairwise(tail))
        if not (is_whole and is_ending) or steps != [steps[0] + k for k in range(len(head))]:
            raise tree.error(
                "A set must list consecutive whole numbers, such as {0, 1} or {0, 1, ..., n}."
            )
        if dots == len(items):
            return Range(head[0] + steps[0], head[0] + steps[-1], True)
        return Range(head[0] + steps[0], tail[-1] if tail else S.Infinity, True)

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


def range_target(tree: Tree) -> Tree | None:
    """A chain's middle; a single comparison's left side if that is a name, else its right."""
    if tree.kind == "in":
        return tree.parts[0] if tree.parts[0].kind == "name" else None
    if tree.kind != "compare" or len(tree.parts) > 3 or {"=", "!="} & set(tree.value):
        return None
    options = tree.parts[1:2] if len(tree.parts) == 3 else tree.parts
    return next((p for p in options if p.kind == "name" and p.value.lower() not in _INFINITE), None)


def _without_spans(tree: Tree) -> tuple[Tree, ...]:
    """2...n as 2, ..., n."""
    if tree.kind == ".." and tree.parts:
        return tree.parts[0], tree.made("..", None), tree.parts[1]
    return (tree,)
