"""A formula, and its logarithm, in the forms that keep their digits in floats.

`log` is for what is known to be positive, as a density is on its support. It takes products and
powers apart, so that nothing overflows on the way.
"""

from functools import reduce

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import bare, build
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Atom, Det, Measure, MultiGamma
from symprior.core.nodes import (
    Abbreviation,
    Aggregate,
    DataSum,
    Factors,
    Largest,
    MaxOver,
    MinOver,
    Over,
    Product,
    ProductOver,
    Raised,
    Series,
    Shown,
    Smallest,
    SumOver,
    Total,
    bound,
    free,
)
from symprior.core.parts import is_open, size
from symprior.core.signs import NONNEGATIVE, ZERO
from symprior.core.symbols import Index, Indexed, is_index, is_indexed
from symprior.evaluation.precise.point import Point
from symprior.exporting.cancelling import Bridge, bridges, far_series, with_a_square
from symprior.exporting.matrices import Matrices
from symprior.exporting.program import (
    MINUS_INFINITY,
    Assignment,
    Choice,
    Element,
    Kind,
    Slot,
    call,
    comparison,
    loop,
)
from symprior.exporting.scope import Scope
from symprior.exporting.special import BESSELS, WIDE, scaled_bessel, special_log, special_value
from symprior.special.additions import Phi

_LOOPS = {
    Total: "sum", SumOver: "sum", Largest: "max", MaxOver: "max", Smallest: "min", MinOver: "min",
}  # fmt: skip
_NEUTRAL = {"sum": S.Zero, "max": MINUS_INFINITY, "min": -MINUS_INFINITY}
_LARGEST_EXACT = 10**9  # a numerator or a denominator
_LONGEST_EXACT = 6  # the size of a number that is left as a formula


class Formulas:
    def __init__(self, scope: Scope, domain: Domain) -> None:
        self.scope = scope
        self.domain = domain
        self.data: list[Assignment] = []  # the columns of sums over data
        self.matrices = Matrices(self)

    # Values.

    def value(self, expr: Expr) -> Expr:
        expr = _plain(expr)
        if _is_number(expr) and (number := self._number(expr)) is not None:
            return number
        if isinstance(expr, Symbol):
            return self._symbol(expr)
        if isinstance(expr, Abbreviation):
            return self.scope.named(_name_of(expr.name), self.value(expr.body))
        if isinstance(expr, Product | ProductOver | Det | MultiGamma):
            return call("exp", self.log(expr))
        if isinstance(expr, Measure):
            return self.matrices.measure(expr)
        if isinstance(expr, Aggregate | Over | DataSum):
            return self._loop(expr)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul:
            return self._product(expr)
        if expr.is_Pow:
            return self._power(expr)
        if isinstance(expr, sp.Piecewise):
            return self._choice([(self.value(f), test) for f, test in expr.args])
        if isinstance(expr, sp.log):
            return self.log(expr.args[0])
        if is_open(expr):
            kind = "an integral" if expr.has(sp.Integral) else "a sum"
            raise UndecidedError(
                f"This density holds {kind} with no closed form, which is not exported. Its "
                "lambdified function evaluates it."
            )
        return special_value(expr, self)

    def _number(self, expr: Expr) -> Expr | None:
        """None if it is short enough to be left as a formula."""
        expr = bare(expr)
        if expr.is_Rational and max(abs(expr.p), expr.q) <= _LARGEST_EXACT:
            return expr
        if expr is sp.pi:
            return call("pi")
        calls = expr.atoms(sp.Function, sp.NumberSymbol) - expr.atoms(sp.log) - {sp.pi}
        are_small = all(max(abs(r.p), r.q) <= _LARGEST_EXACT for r in expr.atoms(sp.Rational))
        if are_small and not calls and size(expr) <= _LONGEST_EXACT:
            return None
        return sp.Float(Point({}, 17)(expr), 17)

    def _symbol(self, x: Symbol) -> Expr:
        scope = self.scope
        if is_index(x) and x in scope.running:
            return scope.running[x]
        runs = is_indexed(x) and any(i in scope.running for i in x.indices)
        if x in scope.slots and not runs:
            return scope.slots[x].symbol
        if is_indexed(x) and x.stem in scope.slots:
            array = scope.slots[x.stem]
            subscripts = map(self.value, x.subscripts)
            return Element(array.symbol, *subscripts) if array.shape else array.symbol
        if x in self.domain.definitions:
            return scope.named(x.name, self.value(self.domain.definitions[x]))
        if self.domain[x].is_point:
            return self.value(self.domain[x].lower)
        raise UndecidedError(f"The function would have no value for {x}.")

    def _sum(self, total: Expr) -> Expr:
        total = _by_complement(with_a_square(total, self.domain))
        if not total.is_Add:
            return self.value(total)
        constant, rest = total.as_coeff_Add()
        weight, inner = rest.as_coeff_Mul()
        if isinstance(inner, sp.exp) and weight == -constant:
            return self.value(weight) * call("expm1", self.value(inner.exp))
        direct = sp.Add(*map(self.value, total.args))
        far = far_series(total, self.domain)
        if far is None:
            return direct
        x = self.value(far.x)
        terms = (self.value(c) / x ** (far.order + k) for k, c in enumerate(far.coefficients))
        return Choice(comparison(sp.Gt, x, far.threshold), sp.Add(*terms), direct)

    def _product(self, product: Expr) -> Expr:
        """Factors that might overflow on their way to a moderate product meet as logarithms."""
        wide = [f for f in product.args if _is_wide(f) and self.domain.nonnegative(f)]
        if len(wide) < 2:
            return sp.Mul(*map(self.value, product.args))
        others = [self.value(f) for f in product.args if f not in wide]
        return sp.Mul(*others, call("exp", sp.Add(*map(self.log, wide))))

    def _power(self, power: Expr) -> Expr:
        base, exponent = self.value(power.base), self.value(power.exp)
        if exponent.is_Rational and exponent.q == 2:
            if power.base.has(sp.log, sp.polygamma) and not self.domain.nonnegative(power.base):
                base = call("abs", base)  # where it cancels, rounding may take it below 0
            return call("sqrt", base) ** exponent.p
        if base.is_Number and exponent.is_Number:
            return sp.Float(base, 17) ** exponent
        return sp.Pow(base, exponent)

    def _choice(self, rows: list[tuple[Expr, Boolean]]) -> Expr:
        *earlier, (chosen, _) = rows
        for value, test in reversed(earlier):
            chosen = Choice(self.test(test), value, chosen)
        return chosen

    def test(self, test: Boolean) -> Boolean:
        test = sp.to_nnf(test, simplify=False)
        if test.is_Relational:
            return comparison(test.func, self.value(test.lhs), self.value(test.rhs))
        if not isinstance(test, sp.And | sp.Or):
            raise UndecidedError("This density has a condition that is not exported.")
        return test.func(*map(self.test, test.args), evaluate=False)

    def _loop(self, node: Expr, log: bool = False) -> Expr:
        """With `log`, the sum of the logarithms of a product's factors."""
        kind = "sum" if log or isinstance(node, DataSum) else _LOOPS.get(type(node))
        if kind is None:
            raise UndecidedError("This density has a statistic that is not exported.")
        lower = self.log_of_size if log else self.value
        if isinstance(node, DataSum):
            return self._data_sum(node)
        if isinstance(node, Over):
            index, count, restriction = node.index, self.value(node.size), node.restriction
        else:
            elements = self.domain.ordered(bound(node))
            index, restriction = self.domain.indices[0], S.true
            arrays = [self.scope.slots[y.stem].symbol for y in elements if not is_index(y)]
            count = call("length", arrays[0]) if arrays else self.value(node.size)
        if count.has(Element):
            raise UndecidedError("Groups of unequal size are exported with a selector, as g[i].")
        with self.scope.looping(index) as i:
            body = lower(node.body)
            if restriction != S.true:
                body = Choice(self.test(restriction), body, _NEUTRAL[kind])
        return self.scope.named("total" if kind == "sum" else "extreme", loop(kind, body, i, count))

    def _data_sum(self, node: DataSum) -> Expr:
        """Its distinct rows become arrays of the program."""
        terms, index = node.terms, Index("i")
        elements = {y: self._column(y.name, column, index) for y, column in terms.columns.items()}
        body = node.body.xreplace(elements)
        if (terms.counts != 1).any():
            body = self._column("count", terms.counts, index) * body
        return self._loop(SumOver(body, index, S(len(terms.counts)), S.true))

    def _column(self, name: str, column: np.ndarray, index: Index) -> Indexed:
        key = f"column {column.astype(float).tobytes().hex()}"
        if key not in self.scope.slots:
            slot = self.scope.declare(key, name.partition("[")[0], Kind.REAL, (S(len(column)),))
            self.data.append(Assignment(slot, column.astype(float)))
        return Indexed(key, index)

    # Logarithms.

    def log(self, expr: Expr) -> Expr:
        expr = _plain(expr)
        if expr == 0:
            return MINUS_INFINITY
        if _is_number(expr):
            return self._log_of_number(expr)
        if isinstance(expr, sp.exp):
            return self.value(expr.exp)
        if isinstance(expr, sp.Piecewise):
            return self._choice([(self.log(f), test) for f, test in expr.args])
        if isinstance(expr, Product | ProductOver):
            return self._loop(expr, log=True)
        if isinstance(expr, Det | MultiGamma):
            return self.matrices.log(expr)
        if isinstance(expr, WIDE):
            return special_log(expr, self)
        if expr.is_Mul:
            return self._log_of_product(expr)
        if expr.is_Pow:
            return self._log_of_power(expr)
        if expr.is_Add:
            return self._log_of_sum(expr)
        if isinstance(expr, sp.Abs):
            return self.log_of_size(expr.args[0])
        return call("log", self.value(expr))

    def log_of_size(self, expr: Expr) -> Expr:
        expr = _plain(expr)
        is_unsigned = (*WIDE, Det, MultiGamma, Product, ProductOver, sp.Abs, sp.exp)
        if self.domain.nonnegative(expr) or expr.is_Pow or isinstance(expr, is_unsigned):
            return self.log(expr)
        if self.domain.nonnegative(-expr):
            if expr.is_Add or _is_number(expr):
                return self.log(-expr)
            if not expr.is_Mul:
                return call("log", -self.value(expr))
        if expr.is_Mul:
            return sp.Add(*map(self.log_of_size, expr.args))
        if isinstance(expr, sp.Piecewise):
            return self._choice([(self.log_of_size(f), test) for f, test in expr.args])
        return call("log", call("abs", self.value(expr)))

    def _log_of_number(self, number: Expr) -> Expr:
        if number == 1:
            return S.Zero
        if number.is_Rational and number.p == 1:
            return -self._log_of_number(1 / number)
        if number.is_Pow and number.exp.is_Rational:
            return number.exp * self._log_of_number(number.base)
        if self._number(sp.log(number, evaluate=False)) is None:
            return call("log", self.value(number))
        return sp.Float(Point({}, 17).log(number), 17)

    def _log_of_product(self, product: Expr) -> Expr:
        numbers = [f for f in product.args if _is_number(f)]
        factors = [f for f in product.args if f not in numbers]
        terms = [self.log_of_size(sp.Mul(*numbers))]
        for x in self.domain.ordered(free(product)):
            own = [f for f in factors if free(f) == {x} and _is_smooth(f)]
            if spans := bridges(sp.Mul(*own), x, self.domain):
                terms.append(self._bridged(own, x, spans))
                factors = [f for f in factors if f not in own]
        signed = [f for f in product.args if not (self.domain.nonnegative(f) or _is_root(f))]
        logs = (self.log(f) if signed == [f] else self.log_of_size(f) for f in factors)
        return sp.Add(*terms, *logs)

    def _bridged(self, factors: list[Expr], x: Symbol, spans: list[Bridge]) -> Expr:
        chosen = sp.Add(*map(self.log_of_size, factors))
        for place, width, coefficients in spans:
            gap = self.scope.named("gap", self.value(x - place))
            terms = (sp.Float(f"{c:.14g}", 15) * gap**k for k, c in enumerate(coefficients) if c)
            chosen = Choice(comparison(sp.Lt, call("abs", gap), width), sp.Add(*terms), chosen)
        return self.scope.named("smoothed", chosen)

    def _log_of_power(self, power: Expr) -> Expr:
        base, exponent = power.args
        is_signed = self.domain.is_integer(exponent) or not exponent.is_number
        log = self.log_of_size(base) if is_signed else self.log(base)
        weight = self.value(exponent)
        may_vanish = self.domain.signs(base) == NONNEGATIVE and self.domain.signs(exponent) & ZERO
        if may_vanish and not _is_wide(base):  # 0⁰ is 1
            return Choice(comparison(sp.Eq, weight, 0), S.Zero, weight * log)
        return sp.Mul(weight, log)

    def _log_of_sum(self, total: Expr) -> Expr:
        total = _by_complement(_over_one_denominator(with_a_square(total, self.domain)))
        if not total.is_Add:
            return self.log(total)
        if (scaled := self._without_common_growth(total)) is not None:
            return scaled
        above = [term for term in total.args if self.domain.nonnegative(term)]
        below = [-term for term in total.args if self.domain.nonnegative(-term)]
        if any(map(_is_wide, total.args)):
            if len(above) == len(total.args):
                return reduce(_log_sum_exp, map(self.log, above))
            if len(above) == len(below) == 1 and len(total.args) == 2:
                larger, smaller = self.log(above[0]), self.log(below[0])
                return larger + call("log1m_exp", sp.expand_mul(smaller - larger, deep=False))
        if S.One in total.args:
            return call("log1p", self.value(total - 1))
        return call("log", self.value(total))

    def _without_common_growth(self, total: Expr) -> Expr | None:
        """The logarithm of a sum of products of Bessel functions that all grow alike."""
        calls = total.atoms(*BESSELS)
        growths = {_growth(term) for term in total.args}
        if not calls or len(growths) > 1 or None in growths:
            return None
        names = {node: sp.Dummy(positive=True) for node in calls}
        for node, name in names.items():
            scaled = self.scope.named(node.func.__name__, scaled_bessel(node, self))
            if not scaled.is_Symbol:
                return None
            self.scope.slots[name] = Slot(scaled)
        return self.value(growths.pop()) + call("log", self.value(total.xreplace(names)))


def _growth(term: Expr) -> Expr | None:
    """The exponent with which its Bessel functions grow, if those are all plain factors."""
    pairs = [f.as_base_exp() for f in sp.Mul.make_args(term) if f.has(*BESSELS)]
    if not all(base.func in BESSELS for base, _ in pairs):
        return None
    return sp.Add(*(BESSELS[base.func] * power * base.args[1] for base, power in pairs))


def _log_sum_exp(first: Expr, second: Expr) -> Expr:
    if 0 in (first, second):
        return call("log1p_exp", first + second)
    return call("log_sum_exp", first, second)


def _plain(expr: Expr) -> Expr:
    """Without the nodes that only steer the printing."""
    if isinstance(expr, Shown):
        return _plain(expr.body)
    for node, kind in ((Series, sp.Add), (Factors, sp.Mul), (Raised, sp.Pow)):
        if isinstance(expr, node):
            return build(kind, *map(_plain, expr.args))
    return expr


def _is_number(expr: Basic) -> bool:
    return not free(expr) and not expr.has(Aggregate, DataSum, Atom, Over, sp.Integral, sp.Sum)


def _is_root(factor: Expr) -> bool:
    return bool(factor.is_Pow and not factor.exp.is_Integer)


def _is_smooth(factor: Expr) -> bool:
    """An exponential is left out, as a distance in it may have a kink."""
    return not isinstance(factor, sp.exp) and not factor.has(sp.Piecewise, Aggregate, DataSum, Over)


def _is_wide(expr: Expr) -> bool:
    """Whether it may leave the range of a float at moderate values of its symbols."""
    if _is_number(expr):
        return False
    if expr.is_Pow:
        return not expr.exp.is_number or _is_wide(expr.base)
    if expr.is_Mul or expr.is_Add:
        return any(map(_is_wide, expr.args))
    return isinstance(expr, (*WIDE, sp.exp, Product, ProductOver, Det))


def _over_one_denominator(total: Expr) -> Expr:
    """1 - 1/(1 + e⁻ᶻ) is e⁻ᶻ/(1 + e⁻ᶻ)."""
    if not total.is_Add or len(total.args) != 2:
        return total
    constant, rest = total.as_coeff_Add()
    above, below = sp.fraction(rest)
    if not (constant and below.is_Add and _is_wide(below)):
        return total
    numerator = sp.expand_mul(constant * below + above, deep=False)
    return total if numerator.is_Add else numerator / below


def _by_complement(total: Expr) -> Expr:
    """2 - erfc(z) is erfc(-z), and likewise for erf and Φ, whose far tails would be lost."""
    if not total.is_Add or not total.has(sp.erf, sp.erfc, Phi):
        return total
    tails = {call: 1 - build(sp.erfc, *call.args) for call in total.atoms(sp.erf)}
    constant, rest = (in_tails := total.xreplace(tails)).as_coeff_Add()
    weight, inner = rest.as_coeff_Mul()
    whole = 2 if isinstance(inner, sp.erfc) else 1
    if isinstance(inner, sp.erfc | Phi) and constant == -whole * weight:
        return -weight * inner.func(-inner.args[0], evaluate=False)
    return in_tails if constant == 0 and len(total.args) == 2 else total


def _name_of(name: Expr) -> str:
    return str(name.name).partition("[")[0]
