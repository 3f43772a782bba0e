"""Syntax trees to SymPy expressions, conditions and ranges."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import sympy as sp
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core import limits
from symprior.core.building import bare, build, substitute
from symprior.core.conventions import Conventions
from symprior.core.domain import Domain, sample_size
from symprior.core.errors import NotationError
from symprior.core.nodes import (
    Largest,
    Partial,
    Product,
    ProductOver,
    Smallest,
    SumOver,
    Total,
    free,
    indicator,
)
from symprior.core.ranges import Range
from symprior.core.symbols import Indexed, is_index, is_indexed, symbol
from symprior.syntax.family_names import family_names, is_family, plain
from symprior.syntax.functions import FUNCTIONS, PRIMED, counts, function_name
from symprior.syntax.numbers import number, raised, require_workable
from symprior.syntax.sets import chain_range, range_target, set_range
from symprior.syntax.spelling import Spelling, symbol_spelt
from symprior.syntax.trees import Tree

_CONSTANTS = {
    "e": sp.E, "E": sp.E, "pi": sp.pi, "EulerGamma": sp.EulerGamma, "Catalan": sp.Catalan,
}  # fmt: skip
_OPERATORS: dict[str, Callable[..., Expr]] = {
    "+": sp.Add,
    "*": sp.Mul,
    "invert": lambda x: 1 / x,
    "!": lambda n: build(sp.factorial, n),
    "%": lambda x: x / 100,
}
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "!=": sp.Ne}
_CONNECTIVES = {"and": sp.And, "or": sp.Or}
_EQUALITIES = {"Eq": sp.Eq, "Ne": sp.Ne}
_EXTREMES = {"max": Largest, "min": Smallest}
_OVER_A_SAMPLE = {"sum": Total, "product": Product}
_OVER_AN_INDEX = {"sum": SumOver, "product": ProductOver}
_OVER_A_RANGE = {"sum": sp.Sum, "integral": sp.Integral}
# How to call a function whose name is a symbol too. For the rest, the letters change case.
_OTHER_SPELLINGS = {"gamma": "Gamma", "Gamma": "gamma", "psi": "digamma"}
_HIGHEST_ORDER = 20  # of a function such as polygamma
_LEAST_LIKENESS = 0.7  # of a name that is offered in place of an unknown one


def unknown_name(tree: Tree, name: str) -> NotationError:
    if is_family(name):
        return tree.error("A family must stand alone after '~', or in a sum with weights.")
    known = {plain(function): function for function in FUNCTIONS} | family_names()
    hint = "`symprior families` lists the families."
    import difflib  # only a mistake needs it

    if close := difflib.get_close_matches(plain(name), known, n=1, cutoff=_LEAST_LIKENESS):
        hint = f"Did you mean {known[close[0]]}?"
    return tree.error(f"{name} is not a known family or function. {hint}")


@dataclass(eq=False, repr=False)
class Scope:
    """What the names of some texts mean, and what has been seen of them so far."""

    symbols: set[str] = field(default_factory=set)  # these are no constants or functions
    definitions: dict[str, Tree | Expr] = field(default_factory=dict)  # these stand for formulas
    places: dict[Symbol, Tree] = field(default_factory=dict)  # where each symbol was first used
    unapplied: set[Symbol] = field(default_factory=set)  # seen other than as f is in f(x)
    spelling: Spelling = field(default_factory=Spelling)
    size: Expr | None = None  # of the sample
    variances: list[Tree] = field(default_factory=list)  # positional, as in N(0, s^2)
    plain_spreads: list[tuple[Tree, str]] = field(default_factory=list)  # each with its keyword
    spread_keywords: set[str] = field(default_factory=set)  # "var" and "precision", as they come
    is_hierarchical: bool = False

    @staticmethod
    def of(domain: Domain, conventions: Conventions) -> "Scope":
        """For text about a model that has been read."""
        scope = Scope({x.name for x in domain.ranges}, size=sample_size(domain))
        scope.spelling.inherit(domain, conventions)
        return scope

    def formula(self, tree: Tree, infinite: bool = False) -> Expr:
        """The expression, which may be ±∞ only if `infinite`."""
        value = self._value(tree, infinite)
        is_infinite = value.has(S.Infinity, S.NegativeInfinity) and value.is_infinite
        if value.has(S.NaN, S.ComplexInfinity) or (is_infinite and not infinite):
            raise tree.error("This is infinite or undefined.")
        require_workable(value, tree)
        return value

    def _value(self, tree: Tree, infinite: bool) -> Expr:
        kind = tree.kind
        if kind == "number":
            with tree.blamed():
                return number(tree.value)
        if kind == "name":
            return self._name(tree)
        if kind == "call":
            return self._call(tree)
        if kind == "group" and tree.is_condition:
            return indicator(self.condition(tree))
        if kind == "group" and len(tree.parts) == 1 and tree.value in ("()", "[]", "{}"):
            return self.formula(tree.operand, infinite)
        if kind == "cases":
            return self._cases(zip(tree.parts[::2], tree.parts[1::2], strict=True))
        if kind == "beside":
            factors = [self._factor(part, following) for part, following in pairwise(tree.parts)]
            return sp.Mul(*factors, self.formula(tree.right))
        if kind == "negate":
            return -self.formula(tree.operand, infinite)
        if kind == "^":
            return raised(self.formula(tree.left), self.formula(tree.right), tree)
        if kind in _OPERATORS:
            return _OPERATORS[kind](*map(self.formula, tree.parts))
        raise tree.error("A formula is expected here.")

    def _factor(self, tree: Tree, following: Tree) -> Expr:
        """A name before a bracket is a factor if it has a range, or else an unknown function."""
        bracket = following.left if following.kind == "^" else following
        is_close = bracket.start == tree.end or tree.value == "E"  # E[x] is no multiple of e
        if tree.kind == "name" and bracket.kind == "group" and is_close:
            return self._name(tree, is_applied=True)
        return self.formula(tree)

    def _cases(self, rows: Iterable[tuple[Tree, ...]]) -> Expr:
        pairs = [(self.formula(value), self.condition(test)) for value, test in rows]
        return sp.Piecewise(*pairs, (0, True))

    def _name(self, tree: Tree, is_applied: bool = False) -> Expr:
        name = tree.value
        if name in self.definitions:
            return self._defined(name)
        if name in self.spelling.squares:
            return sp.sqrt(self._name(tree.made("name", self.spelling.squares[name])))
        if tree.is_infinity:
            return S.Infinity
        is_expectation = is_applied and name == "E"
        if name in _CONSTANTS and name not in self.symbols and not is_expectation:
            return _CONSTANTS[name]
        if re.search(r"\[[0-9]+\]", name) and not self.is_hierarchical:
            raise tree.error(f"An index must be a letter. For one value, write {name[0]}_1.")
        x = symbol_spelt(name)
        meaning: Expr = x
        if is_indexed(x) and (element := self._defined_element(x)) is not None:
            meaning = element
        elif not is_applied:
            self.unapplied.add(x)
        for held in sorted(free(meaning), key=str):
            self.places.setdefault(held, tree)
        if len(self.places) > limits.SYMBOLS:
            raise tree.error(f"The text has more than {limits.SYMBOLS} symbols.")
        return meaning

    def _defined_element(self, x: Indexed) -> Expr | None:
        """m[g[i]], where m[j] stands for a formula."""
        for name in self.definitions:
            defined = symbol_spelt(name)
            if is_indexed(defined) and defined.array == x.array:
                if not defined.has_plain_subscripts or len(defined.indices) != len(x.subscripts):
                    raise NotationError(f"{x} does not fit the definition of {defined}.")
                places = dict(zip(defined.indices, x.subscripts, strict=True))
                return substitute(self._defined(name), places)
        return None

    def _defined(self, name: str) -> Expr:
        meaning = self.definitions[name]
        if isinstance(meaning, Tree):
            self.definitions[name] = S.NaN  # so that a circular definition is undefined
            self.definitions[name] = self.formula(meaning)
        return self.definitions[name]

    def _call(self, call: Tree) -> Expr:
        name = self._function_of(call)
        if name == "piecewise":
            if not all(row.kind == "group" and len(row.parts) == 2 for row in call.parts):
                raise call.error("Write Piecewise((formula, condition), ..., (formula, True)).")
            return self._cases(row.parts for row in call.parts)
        if name in ("integral", "sum", "product"):
            return self._total(name, call)
        if name in ("diff", "derivative"):
            return self._derivative(call)
        if name == "hyper":
            return self._hyper(call)
        if name not in FUNCTIONS:
            raise call.error("A formula is expected here, not a condition.")
        first, *rest = map(self.formula, call.parts)
        if name in PRIMED and not (first.is_Integer and 0 <= first <= _HIGHEST_ORDER):
            raise call.parts[0].error(
                f"The order of {name} must be a whole number from 0 to {_HIGHEST_ORDER}."
            )
        if name in _EXTREMES and not rest:
            return self._extreme(name, first, call)
        if call.value == "gamma" and rest:
            raise call.error("This is ambiguous. Write lowergamma(a, x) or uppergamma(a, x).")
        return FUNCTIONS[name].formula(first, *rest)

    def _hyper(self, call: Tree) -> Expr:
        """As SymPy prints ₁F₁, ₂F₁ and the ₂F₀ that stands for U: hyper((a, b), (c,), z)."""
        upper, lower, argument = call.parts
        shape = tuple(len(part.parts) for part in (upper, lower) if part.kind == "group")
        if shape not in ((1, 1), (2, 1), (2, 0)):
            raise call.error("Write hyp1f1(a, b, z), hyp2f1(a, b, c, z) or hyperu(a, b, z).")
        *parameters, z = map(self.formula, (*upper.parts, *lower.parts, argument))
        if lower.parts:
            return FUNCTIONS[f"hyp{len(upper.parts)}f1"].formula(*parameters, z)
        a, b = parameters
        return raised(-1 / z, a, call) * FUNCTIONS["hyperu"].formula(a, a - b + 1, -1 / z)

    def _function_of(self, call: Tree) -> str:
        """The key of the function that is called, which must take this many arguments."""
        word = call.value
        name = function_name(word)
        if name is None:
            raise unknown_name(call, word)
        if len(call.parts) not in counts(name):
            usual = " or ".join(map(str, counts(name)[:3]))
            raise call.error(f"{word} takes {usual} arguments, not {len(call.parts)}.")
        if word in self.symbols and len(call.parts) == 1:
            other = _OTHER_SPELLINGS.get(word, word.swapcase())
            raise call.error(
                f"{word} is also a symbol, so this is ambiguous. Write {word} * "
                f"({call.operand}) for the product, or {other}({call.operand}) for the function."
            )
        return name

    def _bound(self, tree: Tree) -> Symbol:
        variable = self.formula(tree)
        if not variable.is_Symbol:
            raise tree.error("The name of a variable is expected here.")
        return variable

    def _total(self, name: str, call: Tree) -> Expr:
        """As integral(f, x, a, b), or as SymPy prints it: Integral(f, (x, a, b), ...)."""
        body, *rest = call.parts
        is_grouped = all(part.kind == "group" and len(part.parts) > 1 for part in rest)
        spans = [part.parts for part in rest] if is_grouped else [tuple(rest)]
        if any(len(span) != 3 for span in spans):
            raise call.error(f"Write {name}(f, x, a, b), with both its limits.")
        total = self.formula(body)
        for variable, *ends in spans:
            x = self._bound(variable)
            lower, upper = (self.formula(end, infinite=True) for end in ends)
            is_over_sample = is_indexed(x) and any(map(is_indexed, free(total) - {x}))
            if self.is_hierarchical and is_over_sample and name in _OVER_AN_INDEX and lower == 1:
                total = _OVER_AN_INDEX[name](total, x, upper, S.true)
            elif is_over_sample and name in _OVER_A_SAMPLE and lower == 1:
                total = _OVER_A_SAMPLE[name](total, upper)
            elif not is_over_sample and name in _OVER_A_RANGE:
                k = symbol(x.stem) if is_index(x) else x
                total = build(_OVER_A_RANGE[name], total.xreplace({x: k}), (k, lower, upper))
            else:
                raise call.error("This can only run over a whole sample, from 1 to its size.")
        return total

    def _extreme(self, name: str, value: Expr, call: Tree) -> Expr:
        if self.size is None or not is_indexed(value):
            raise call.error(f"{name} takes two arguments or more, or a sample: {name}(y[i]).")
        return _EXTREMES[name](value, self.size)

    def _derivative(self, call: Tree) -> Expr:
        """As diff(f, x, 2), or as SymPy prints it: Derivative(f, (x, 2))."""
        body, first, *rest = call.parts
        is_grouped = first.kind == "group" and bool(first.parts)
        variable, *order = first.parts if is_grouped else (first, *rest)
        count = self.formula(order[0]) if order else S.One
        if count not in (1, 2, 3) or (is_grouped and rest):
            raise call.error("A derivative is in one variable, and its order is 1, 2 or 3.")
        return Partial(self.formula(body), *[self._bound(variable)] * int(count))

    def condition(self, tree: Tree) -> Boolean:
        tree = tree.unbracketed
        if tree.kind in _CONNECTIVES:
            return _CONNECTIVES[tree.kind](*map(self.condition, tree.parts))
        if tree.kind == "not":
            return sp.to_nnf(~self.condition(tree.operand), simplify=False)
        if tree.kind == "name" and tree.value.lower() in ("true", "false"):
            return S(tree.value.lower() == "true")
        if tree.kind == "call" and tree.value in _EQUALITIES and len(tree.parts) == 2:
            return _EQUALITIES[tree.value](*map(self.formula, tree.parts))
        if tree.kind == "in":
            return self._membership(self.formula(tree.left), tree.right)
        if tree.kind != "compare":
            raise tree.error("A condition such as x < 1 is expected here.")
        sides = [bare(self.formula(side, infinite=True)) for side in tree.parts]
        links = zip(tree.value, pairwise(sides), strict=True)
        return sp.And(*(_RELATIONS[sign](a, b) for sign, (a, b) in links))

    def _membership(self, x: Expr, members: Tree) -> Boolean:
        if members.value == "{}" and all(item.kind != ".." for item in members.parts):
            return sp.Or(*(sp.Eq(x, self.formula(item)) for item in members.parts))
        where = set_range(members, self.formula)
        if where.integer:
            return sp.And(sp.Eq(sp.floor(x), x), *where.conditions(x))
        return sp.And(*where.conditions(x))

    def ranged(self, tree: Tree) -> tuple[Symbol, Range] | None:
        """The symbol that a statement ranges, and its range; None for any other comparison."""
        target = range_target(tree)
        if target is None:
            return None
        x = self.formula(target)
        if tree.kind == "in":
            return (x, set_range(tree.right, self.formula)) if x.is_Symbol else None
        where = chain_range(tree, target, self.formula)
        if not x.is_Symbol or x in where.symbols:
            return None
        return x, where
