"""A formula, and its logarithm, in the forms that keep their digits in floats.

`log` is for what is known to be positive, as a density is on its support. It takes products and
powers apart, so that nothing overflows on the way.
"""

from collections.abc import Callable

import numpy as np
import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprior.core.building import bare
from symprior.core.domain import Domain
from symprior.core.errors import UndecidedError
from symprior.core.matrices import Atom, Det, Measure, MultiGamma
from symprior.core.nodes import (
    Abbreviation,
    Aggregate,
    DataSum,
    Largest,
    MaxOver,
    MinOver,
    Over,
    Product,
    ProductOver,
    Smallest,
    SumOver,
    Total,
    bound,
    free,
)
from symprior.core.parts import is_open, size
from symprior.core.ranges import POSITIVE_REALS
from symprior.core.signs import NONNEGATIVE, ZERO
from symprior.core.symbols import Index, Indexed, is_index, is_indexed
from symprior.evaluation.precise.point import Point
from symprior.exporting.bridges import Bridge, bridges, in_one_symbol
from symprior.exporting.cancelling import far_series
from symprior.exporting.matrices import Matrices
from symprior.exporting.moments import scaled_sums
from symprior.exporting.program import (
    MINUS_INFINITY,
    Assignment,
    Choice,
    Element,
    Exprel,
    Kind,
    Log1pRatio,
    Slot,
    call,
    comparison,
    loop,
)
from symprior.exporting.scope import Scope
from symprior.exporting.sizes import (
    SUMS,
    WIDE,
    in_the_case,
    is_number,
    is_wide,
    never_negative,
    number_and_rest,
    plain,
    sign_and_log,
    spread,
    wide_and_rest,
)
from symprior.exporting.special import special_log, special_value
from symprior.exporting.sums import in_better_form, log_beyond_underflow, log_of_sum

_LOOPS = {
    Total: "sum", SumOver: "sum", Largest: "max", MaxOver: "max", Smallest: "min", MinOver: "min",
}  # fmt: skip
_NOT_SMOOTH = (
    sp.Piecewise,
    Aggregate,
    DataSum,
    Over,
    Atom,
    Exprel,
    Log1pRatio,
    sp.Integral,
    sp.Sum,
)
_NEUTRAL = {"sum": S.Zero, "max": MINUS_INFINITY, "min": -MINUS_INFINITY}
_LARGEST_EXACT = 10**9  # a numerator or a denominator
_LARGEST_LOG = 700  # of a float
_LONGEST_EXACT = 6  # the size of a number that is left as a formula


class Formulas:
    def __init__(self, scope: Scope, domain: Domain) -> None:
        self.scope = scope
        self.domain = domain
        self.data: list[Assignment] = []  # the columns of sums over data
        self.matrices = Matrices(self)
        self._bridged: set[Symbol] = set()  # for which a polynomial is being put in

    # Values.

    def value(self, expr: Expr) -> Expr:
        expr = plain(expr)
        if is_number(expr) and (number := self._number(expr)) is not None:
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
            return self._choice(expr, self.value)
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
        if _is_short(expr):
            return None
        sign, log = sign_and_log(expr)
        if sign and abs(log) > _LARGEST_LOG:
            return sign * call("exp", sp.Float(log, 17))  # no literal can hold it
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
        total = in_better_form(total, self.domain)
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
        guards = [f for f in product.args if f.is_Piecewise and S.Zero in dict(f.args)]
        if guards:
            cases = guards[0]
            others = sp.Mul(*(f for f in product.args if f is not cases))  # which may be NaN there
            rows = [(others * formula, test) for formula, test in cases.args]
            return self._choice(sp.Piecewise(*rows, evaluate=False), self.value)
        wide, rest = wide_and_rest(product, self.domain)
        if wide and len(terms := spread(product, self.domain)) > 1:
            return sp.Add(*map(self.value, terms))
        if len(wide) > 1:
            return self.value(rest) * call("exp", sp.Add(*map(self.log, wide)))
        number, factors = number_and_rest(product)
        numbers = sp.Mul.make_args(number)
        if any(map(is_wide, numbers)):
            numbers = (number,)
        return sp.Mul(*map(self.value, (*numbers, *factors)))

    def _power(self, power: Expr) -> Expr:
        if _is_root(power) and power.exp.is_Rational and _is_smooth(power):
            for x in free(power) - self._bridged:
                if len(free(power)) == 1 and (spans := bridges(power, x, self.domain)):
                    return self._across(power, x, spans, log=False)
            if len(free(power)) == 2 and (parts := self._reduced(power, self.value)):
                return sp.Mul(*parts)
        base, exponent = self.value(power.base), self.value(power.exp)
        if exponent.is_Rational and exponent.q == 2:
            if power.base.has(sp.log, sp.polygamma) and not self.domain.nonnegative(power.base):
                base = call("abs", base)  # where it cancels, rounding may take it below 0
            return call("sqrt", base) ** exponent.p
        if base.is_Number and exponent.is_Number:
            return sp.Float(base, 17) ** exponent
        return sp.Pow(base, exponent)

    def _choice(self, cases: Expr, lower: Callable[[Expr], Expr]) -> Expr:
        (formula, test), *others = cases.args
        if not others:
            return lower(formula)
        lowered, rest = self.test(test), sp.Tuple(*others)
        # A case for a single point is there because the next formula has no value at it.
        ranges = [self.domain[x] for x in free(test)]
        is_gap = isinstance(test, sp.Eq) and not any(r.integer or r.atoms for r in ranges)
        whole = self.domain
        is_guarded = is_gap or _may_have_no_value(rest, test, whole)
        with self.scope.only_unless(lowered, whole.ordered(free(rest)) if is_guarded else []):
            self.domain = whole.assuming(~test) if is_gap else in_the_case(~test, whole)
            otherwise = self._choice(rest, lower)
            self.domain = whole
        is_infinite = is_gap and formula.has(sp.oo)  # a limit that is not always finite
        is_guarded = is_infinite or _may_have_no_value(formula, test, whole)
        with self.scope.only_unless(
            self.test(~test), whole.ordered(free(formula)) if is_guarded else []
        ):
            self.domain = in_the_case(test, whole)
            chosen = lower(formula)
            self.domain = whole
        return chosen if chosen == otherwise else Choice(lowered, chosen, otherwise)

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
            return self._loop(self.over_columns(node))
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

    def over_columns(self, node: DataSum) -> SumOver:
        """Its distinct rows become arrays of the program."""
        terms, index = node.terms, Index("i")
        elements = {y: self._column(y.name, column, index) for y, column in terms.columns.items()}
        body = node.body.xreplace(elements)
        if (terms.counts != 1).any():
            body = self._column("count", terms.counts, index) * body
        return SumOver(body, index, S(len(terms.counts)), S.true)

    def _column(self, name: str, column: np.ndarray, index: Index) -> Indexed:
        key = f"column {column.astype(float).tobytes().hex()}"
        if key not in self.scope.slots:
            slot = self.scope.declare(key, name.partition("[")[0], Kind.REAL, (S(len(column)),))
            self.data.append(Assignment(slot, column.astype(float)))
        return Indexed(key, index)

    # Logarithms.

    def log(self, expr: Expr) -> Expr:
        expr = plain(expr)
        if expr == 0:
            return MINUS_INFINITY
        if expr == sp.oo:
            return -MINUS_INFINITY
        if is_number(expr):
            return self._log_of_number(expr)
        if isinstance(expr, sp.exp):
            return self.value(expr.exp)
        if isinstance(expr, sp.Piecewise):
            return self._choice(expr, self.log)
        if isinstance(expr, Product | ProductOver):
            return self._loop(expr, log=True)
        if isinstance(expr, Det | MultiGamma):
            return self.matrices.log(expr)
        if isinstance(expr, WIDE):
            return special_log(expr, self)
        if expr.is_Mul or expr.is_Pow or expr.is_Add:
            return self._log_of_factors(expr, is_positive=True)
        if isinstance(expr, sp.Abs):
            return self.log_of_size(expr.args[0])
        if isinstance(expr, Abbreviation) and is_wide(expr):
            return self.scope.named(f"log_{_name_of(expr.name)}", self.log(expr.body))
        if isinstance(expr, SUMS) and (scaled := scaled_sums(expr, self)) != expr:
            return self.log(scaled)
        return log_beyond_underflow(self.value(expr))

    def log_of_size(self, expr: Expr) -> Expr:
        expr = plain(expr)
        is_unsigned = (*WIDE, Det, MultiGamma, Product, ProductOver, sp.Abs, sp.exp)
        if self._never_negative(expr) or isinstance(expr, is_unsigned):
            return self.log(expr)
        if is_number(expr):
            return self.log(-expr)
        if expr.is_Mul or expr.is_Pow or expr.is_Add:
            return self._log_of_factors(expr, is_positive=False)
        if isinstance(expr, sp.Piecewise):
            return self._choice(expr, self.log_of_size)
        if isinstance(expr, Abbreviation) and is_wide(expr):
            return self.log_of_size(expr.body)
        if isinstance(expr, SUMS) and (scaled := scaled_sums(expr, self)) != expr:
            return self.log_of_size(scaled)
        if self.domain.nonnegative(-expr):
            return call("log", -self.value(expr))
        return call("log", call("abs", self.value(expr)))

    def _log_of_number(self, number: Expr) -> Expr:
        if number == 1:
            return S.Zero
        if number.is_Rational and number.p == 1:
            return -self._log_of_number(1 / number)
        if number.is_Pow and number.exp.is_Rational and self._never_negative(number.base):
            return number.exp * self._log_of_number(number.base)
        if _is_short(sp.log(bare(number), evaluate=False)) and not is_wide(number):
            return call("log", self.value(number))
        return sp.Float(sign_and_log(number)[1], 17)

    def _log_of_factors(self, expr: Expr, is_positive: bool) -> Expr:
        """Those that hold the same one symbol are taken together, as they may be 0/0."""
        number, factors = number_and_rest(expr)
        terms = [self.log_of_size(number)]
        signed = [f for f in (number, *factors) if not (self._never_negative(f) or _is_root(f))]
        for x in self.domain.ordered(free(expr) - self._bridged):
            own = [f for f in factors if free(f) == {x} and _is_smooth(f)]
            if spans := bridges(sp.Mul(*own), x, self.domain):
                terms.append(self._across(sp.Mul(*own), x, spans, log=True))
                factors = [f for f in factors if f not in own]
        for pair in dict.fromkeys(free(f) for f in factors if len(free(f)) == 2):
            own = [f for f in factors if free(f) == pair and _is_smooth(f)]
            if own and (reduced := self._reduced(sp.Mul(*own), self.log_of_size)):
                terms += reduced
                factors = [f for f in factors if f not in own]
        for factor in factors:
            is_sure = factor not in signed or (is_positive and signed == [factor])
            if factor.is_Pow:
                terms.append(self._log_of_power(factor, is_sure))
            elif factor.is_Add:
                terms.append(self._log_of_sum(factor, is_sure))
            else:
                terms.append(self.log(factor) if is_sure else self.log_of_size(factor))
        return sp.Add(*terms)

    def _reduced(self, product: Expr, lower: Callable[[Expr], Expr]) -> list[Expr]:
        """The two factors of a formula in two symbols, if one can be bridged in a single symbol."""
        whole, t = self.domain, sp.Dummy("t", real=True)
        wider = whole.with_ranges({t: POSITIVE_REALS})
        found = in_one_symbol(product, t, wider)
        if found is None:
            return []
        self.scope.slots[t] = Slot(self.scope.named("t", self.value(found.definition)))
        self.domain = wider
        parts = [lower(found.rest), lower(found.shape)]
        self.domain = whole
        return parts

    def _across(self, expr: Expr, x: Symbol, spans: list[Bridge], log: bool) -> Expr:
        """Its value or its logarithm, with a polynomial for each stretch where it cancels."""
        rows = []
        for place, width, order, coefficients in spans:
            if place.is_infinite:
                gap = 1 / self.value(x)
                test = comparison(sp.Gt, sp.sign(place) * self.value(x), 1 / width)
            else:
                gap = self.scope.named("gap", self.value(x - place))
                test = comparison(sp.Lt, call("abs", gap), width)
            rows.append((test, gap, order, coefficients))
        self._bridged.add(x)
        with self.scope.only_unless(sp.Or(*(row[0] for row in rows), evaluate=False), [x]):
            chosen = self.log_of_size(expr) if log else self.value(expr)
        self._bridged.remove(x)
        for test, gap, order, coefficients in rows:
            if gap.is_Pow and self.scope.language.key == "pymc":
                gap = self.scope.named("gap", 1 / Choice(test, 1 / gap, S.One))  # x may be 0
            terms = (sp.Float(f"{c:.14g}", 15) * gap**k for k, c in enumerate(coefficients) if c)
            rest, length = sp.Add(*terms), call("abs", gap)
            near = order * call("log", length) + rest if log else length**order * call("exp", rest)
            chosen = Choice(test, near, chosen)
        return self.scope.named("smoothed" if log else "root", chosen)

    def _log_of_power(self, power: Expr, is_positive: bool) -> Expr:
        base, exponent = power.args
        if base == 0:  # as a point mass at 0 leaves it
            return Choice(comparison(sp.Eq, self.value(exponent), 0), S.Zero, MINUS_INFINITY)
        is_signed = self.domain.is_integer(exponent) or not exponent.is_number
        if is_positive and exponent.is_odd:
            is_signed = False
        log = self.log_of_size(base) if is_signed else self.log(base)
        weight = self.value(exponent)
        signs = self.domain.signs
        if signs(base) == NONNEGATIVE and signs(exponent) & ZERO:  # 0⁰ is 1
            test = comparison(sp.Eq, weight, 0)
            if not self.domain.is_integer(exponent):  # elsewhere it has a gradient in the exponent
                test = sp.And(test, comparison(sp.Eq, self.value(base), 0), evaluate=False)
            return Choice(test, S.Zero, weight * log)
        return sp.Mul(weight, log)

    def _log_of_sum(self, total: Expr, is_positive: bool) -> Expr:
        if not is_positive and self.domain.nonnegative(-total):
            return log_of_sum(-total, self, True)
        return log_of_sum(total, self, is_positive)

    def _never_negative(self, expr: Expr) -> bool:
        return never_negative(expr, self.domain)


def _is_short(number: Expr) -> bool:
    calls = number.atoms(sp.Function, sp.NumberSymbol) - number.atoms(sp.log) - {sp.pi}
    are_small = all(max(abs(r.p), r.q) <= _LARGEST_EXACT for r in number.atoms(sp.Rational))
    return are_small and not calls and size(number) <= _LONGEST_EXACT


def _may_have_no_value(formula: Basic, test: Boolean, domain: Domain) -> bool:
    """Whether it has a root or a logarithm of what only its case keeps from being negative."""
    bases = [
        node.args[0] for node in formula.atoms(sp.log, sp.Pow) if node.is_Function or _is_root(node)
    ]
    return any(free(base) & free(test) and not domain.nonnegative(base) for base in bases)


def _is_root(factor: Expr) -> bool:
    return bool(factor.is_Pow and not factor.exp.is_Integer)


def _is_smooth(factor: Expr) -> bool:
    """An exponential is left out, as a distance in it may have a kink."""
    return not isinstance(factor, sp.exp) and not factor.has(*_NOT_SMOOTH)


def _name_of(name: Expr) -> str:
    return str(name.name).partition("[")[0]
